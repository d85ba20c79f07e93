"""The job mounts a claim that only one node can attach, and a workload holds it.

Whenever the job's Pod lands on another node, it waits with a multi-attach error until its deadline. A
`ReadWriteOncePod` claim cannot be shared even on one node. A job with a required Pod affinity, or tied to one
node, is left alone, and so are claims on local storage, on a file server, or on a volume that was made by
hand. A claim that names no storage class is reported under `strict` only, as the default may be local.
"""

import re
from collections.abc import Hashable, Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described, workloads
from cronproof.model.cronjob import EMPTY, POD, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import Member, UnitView
from cronproof.support.keypaths import list_at, mapping_at, mappings_at
from cronproof.support.words import quoted

HARM = Harm.MISTAKE
HELP = (
    "run beside the workload's Pod:\n  affinity:\n    podAffinity:\n"
    "      requiredDuringSchedulingIgnoredDuringExecution:\n        - topologyKey: kubernetes.io/hostname\n"
    "          labelSelector: {matchLabels: {app.kubernetes.io/name: my-app}}"
)

_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
# Storage classes whose volumes are on one node, or that any node can mount whatever the claim says.
_NOT_ATTACHED = r"local|host-?path|lvm|zfs|nfs|efs|cephfs|smb|file|manual"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for index, volume in enumerate(job.pod.get("volumes", ())):
        name = volume.get("persistentVolumeClaim", EMPTY).get("claimName")
        for holder, claim in (
            context.unit.look_up(_by_claim, name, (name.rpartition("-")[0],)) if name else ()
        ):
            modes = list_at(claim, "accessModes")
            if modes == ["ReadWriteOncePod"]:
                effect = "is ReadWriteOncePod, so the job's Pod is never scheduled"
            elif modes == ["ReadWriteOnce"] and _is_used(volume, job) and not _is_on_its_node(job, claim):
                effect = (
                    "is ReadWriteOnce, so on any other node the job's Pod waits with a multi-attach error"
                )
            else:
                continue
            path = (*POD, "volumes", index, "persistentVolumeClaim", "claimName")
            message = f"{described(holder)} holds the claim {quoted(name)}, which {effect}"
            is_likely = modes == ["ReadWriteOncePod"] or claim.get("storageClassName")
            part_of = f"{described(holder)} {effect}", quoted(name)
            yield Problem(path, message, shown="always" if is_likely else "strict", part_of=part_of)
            break


def _by_claim(unit: UnitView) -> Iterator[tuple[Hashable, tuple[Member, Mapping]]]:
    """Each workload with a claim's spec: by the claim's name, or by a StatefulSet's prefix in a tuple."""
    for workload in workloads(unit):
        member, spec = workload.member, mapping_at(workload.member.manifest, "spec")
        if spec.get("replicas") == 0:
            continue
        for volume in mappings_at(workload.pod, "volumes"):
            name = str(mapping_at(volume, "persistentVolumeClaim").get("claimName"))
            if claim := unit.named("PersistentVolumeClaim", name, member):
                yield name, (member, mapping_at(claim.manifest, "spec"))
        for template in mappings_at(spec, "volumeClaimTemplates"):
            prefix = f"{mapping_at(template, 'metadata').get('name')}-{member.name}"
            yield (prefix,), (member, mapping_at(template, "spec"))


def _is_used(volume: Mapping, job: CronJob) -> bool:
    """The kubelet does not wait for a volume that no container mounts."""
    uses = (
        use
        for each in job.containers
        for key in ("volumeMounts", "volumeDevices")
        for use in each.spec.get(key, ())
    )
    return any(use.get("name") == volume.get("name") for use in uses)


def _is_on_its_node(job: CronJob, claim: Mapping) -> bool:
    terms = mappings_at(job.pod, "affinity", "podAffinity", _REQUIRED)
    pins = (job.pod.get("nodeSelector"), mapping_at(job.pod, "affinity", "nodeAffinity", _REQUIRED))
    return bool(
        job.pod.get("nodeName")
        or any(term.get("topologyKey") == "kubernetes.io/hostname" for term in terms)
        or re.search(r"hostname|metadata\.name", str(pins))
        or re.search(_NOT_ATTACHED, str(claim.get("storageClassName")))
        or claim.get("storageClassName") == ""  # it binds a volume that was made by hand, most often NFS
        or claim.get("volumeName")
    )
