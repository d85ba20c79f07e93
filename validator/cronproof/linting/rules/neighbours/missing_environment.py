"""A workload runs the job's image with settings that the job does not get.

The job then starts the same application without its database or its keys, or with the defaults of a
developer's machine. The rule fires where the workload reads a Secret or a ConfigMap and the job has no
settings at all. Under `strict` it also fires where the job has variables of its own, or only some of the
workload's `envFrom`. Public images, and jobs that run only common tools, are left alone.
"""

from collections.abc import Hashable, Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described, without_hash, workloads
from cronproof.linting.runtime.facts import UNKNOWN
from cronproof.model.cronjob import CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import Member, UnitView
from cronproof.registry.reference import split_reference
from cronproof.support.keypaths import mapping_at, mappings_at
from cronproof.support.words import listing, quoted

HARM = Harm.MISTAKE
HELP = "give the job the same settings:\n  envFrom:\n    - secretRef: {name: my-app}"

_HOLD_SETTINGS = {"configMap", "secret", "projected", "persistentVolumeClaim"}


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for launch in context.launches:
        spec = launch.container.spec
        if launch.image is not UNKNOWN or not launch.is_alone or launch.runs_only("clients", "local"):
            continue
        twins = context.unit.look_up(_by_image, split_reference(spec.get("image", "")).repository)
        has_files = any(not _HOLD_SETTINGS.isdisjoint(volume) for volume in job.pod.get("volumes", ()))
        is_bare = not (_imported(spec) or _picked(spec) or has_files)
        # Where the workloads differ among themselves, only what they all have is the application's.
        wanted = [_imported(twin) | (_picked(twin) if is_bare else set()) for _, twin in twins]
        if twins and (lacking := set.intersection(*wanted) - _imported(spec) - _picked(spec)):
            yield Problem(
                (*launch.container.path, "image"),
                f"{described(twins[0][0])} runs this image with {listing(sorted(lacking)[:3])}, "
                "which the job does not get",
                shown="always" if is_bare and "env" not in spec else "strict",
            )


def _by_image(unit: UnitView) -> Iterator[tuple[Hashable, tuple[Member, Mapping]]]:
    for workload in workloads(unit):
        for container in mappings_at(workload.pod, "containers"):
            yield split_reference(str(container.get("image"))).repository, (workload.member, container)


def _imported(container: Mapping) -> set[str]:
    return _named(mappings_at(container, "envFrom"), {"Secret": "secretRef", "ConfigMap": "configMapRef"})


def _picked(container: Mapping) -> set[str]:
    sources = [mapping_at(entry, "valueFrom") for entry in mappings_at(container, "env")]
    return _named(sources, {"Secret": "secretKeyRef", "ConfigMap": "configMapKeyRef"})


def _named(sources: list[Mapping], fields: dict[str, str]) -> set[str]:
    return {
        f"the {kind} {quoted(without_hash(str(name)))}"
        for source in sources
        for kind, field in fields.items()
        if (name := mapping_at(source, field).get("name"))
    }
