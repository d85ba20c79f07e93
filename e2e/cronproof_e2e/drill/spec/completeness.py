"""Whether the manifests hold what the job and the drill's commands need."""

import copy
from collections.abc import Collection, Iterator, Sequence

from cronproof.model.cronjob import CronJob
from cronproof.model.references import Reference, references_of
from cronproof.support.keypaths import value_at
from cronproof.support.words import listing
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.spec.drillfile import DrillFile, PodCommand
from cronproof_e2e.drill.spec.manifests import POD_TEMPLATES, Manifest

_MUST_BE_GIVEN = ("Secret", "ConfigMap")
_MAY_BE_EMPTY: dict[str, Object] = {
    "ServiceAccount": {},
    "PersistentVolumeClaim": {
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}
    },
}
_CONTROLLERS_LABELS = (
    "statefulset.kubernetes.io/",
    "apps.kubernetes.io/",
    "batch.kubernetes.io/",
    "job-name",
)


def check_pod_exists(
    file: DrillFile, command: PodCommand, target: Manifest, around: Sequence[Manifest]
) -> None:
    servers = (
        [server for server in around if _selects(target, server)] if target.kind == "Service" else [target]
    )
    if not servers:
        raise file.error((*command.key, "in"), "this Service selects no Pod of the manifests")
    names = [str(container.get("name")) for server in servers for _, container in server.containers()]
    if command.container and command.container not in names:
        raise file.error((*command.key, "container"), f"the Pod has only {listing(dict.fromkeys(names))}")


def missing_references(
    job: CronJob, around: Sequence[Manifest], replaced: Collection[str]
) -> Iterator[Reference]:
    """`replaced` are the variables that the drill file sets, which then need no source."""
    present = {(manifest.kind, manifest.name) for manifest in around}
    if any(kind == "RoleBinding" for kind, _ in present):
        return  # one of the Pods may make what is missing
    manifest = copy.deepcopy(job.manifest)
    for container in job.containers:
        for entry in value_at(manifest, (*container.path, "env")) or ():
            if entry.get("name") in replaced:
                entry.pop("valueFrom", None)
    for reference in references_of(CronJob(manifest)):
        if reference.kind in _MUST_BE_GIVEN and (reference.kind, reference.name) not in present:
            yield reference


def stand_ins(file: DrillFile, job: CronJob, around: Sequence[Manifest]) -> Iterator[Manifest]:
    """An empty claim, or an account with no rights, for each that the job names and the manifests lack."""
    named = {(one.kind, one.name) for one in references_of(job) if one.kind in _MAY_BE_EMPTY}
    for kind, name in sorted(named - {("ServiceAccount", "default"), *((m.kind, m.name) for m in around)}):
        data = {"apiVersion": "v1", "kind": kind, "metadata": {"name": name}, **_MAY_BE_EMPTY[kind]}
        yield Manifest(*file.object_at(data, "cronjob"))


def _selects(service: Manifest, server: Manifest) -> bool:
    if server.kind not in POD_TEMPLATES:
        return False
    labels = server.at(*POD_TEMPLATES[server.kind], "metadata", "labels")
    return all(
        str(key).startswith(_CONTROLLERS_LABELS) or (isinstance(labels, dict) and labels.get(key) == value)
        for key, value in service.at("spec", "selector").items()
    )
