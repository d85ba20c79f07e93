"""A proxy or mesh sidecar keeps the Pod running after the job is done.

A Job completes only when every ordinary container has exited. A native sidecar is stopped for you, but a
database's proxy that is a plain init container keeps the job from starting. Known images and injectors are
listed in `policies/sidecars.yaml`; a job that stops its sidecar itself is left alone. A mesh that the
Namespace turns on counts too. Recent meshes inject native sidecars by default, so a mesh is reported under
`strict` only, unless the Pod turns native sidecars off.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from cronproof.inputs.policies import policy_file
from cronproof.linting.context import Context
from cronproof.linting.runtime.containers import launches_of
from cronproof.model.cronjob import EMPTY, POD_METADATA, Container, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import Member, UnitView
from cronproof.registry.reference import split_reference
from cronproof.shell import script_of
from cronproof.support.keypaths import mapping_at, value_at
from cronproof.support.words import quoted

HARM = Harm.MISTAKE
HELP = (
    "make it a native sidecar (Kubernetes 1.29 and later):\n"
    "  initContainers:\n    - name: proxy\n      restartPolicy: Always"
)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if len(job.pod.get("containers", ())) > 1:
        yield from _listed(job, context.unit)
    for container in job.containers if "initContainers" in job.pod else ():
        if container.is_init and not container.is_sidecar and _is_proxy(container):
            message = (
                f"the init container {quoted(container.name)} never exits, so the job itself never starts"
            )
            yield Problem(container.path, message)
    namespace = context.unit.named("Namespace", job.namespace) if context.unit.has_any("Namespace") else None
    if namespace or "annotations" in job.pod_metadata or not _keys().isdisjoint(job.pod_labels):
        yield from _injected(job, namespace, context.unit)


@cache
def _known() -> Any:
    return policy_file("sidecars.yaml")


@cache
def _keys() -> frozenset[str]:
    return frozenset(injector["key"] for injector in _known()["injectors"])


def _listed(job: CronJob, unit: UnitView) -> Iterator[Problem]:
    ordinary = [container for container in job.containers if not container.is_init]
    servers = [
        container for container in ordinary if _is_server(container) and not script_of(container.spec, ())
    ]
    for container in ordinary:
        if container.spec.get("restartPolicy") == "Always":
            message = (
                "restartPolicy Always makes a sidecar only among `initContainers`; "
                "here the Job waits for it for ever"
            )
            yield Problem((*container.path, "restartPolicy"), message)
        elif container in servers and not _stops_sidecars(job, unit):
            yield Problem(
                container.path,
                f"the container {quoted(container.name)} never exits, so the Job never completes",
            )


def _is_server(container: Container) -> bool:
    program = split_reference(container.spec.get("image", "")).basename
    return program in _known()["images"] or container.name in _known()["names"]


def _is_proxy(container: Container) -> bool:
    """Unlike a mesh's or an agent's image, a database's proxy has no task that ends."""
    program = split_reference(container.spec.get("image", "")).basename
    return program in _known()["database-proxies"] and not script_of(container.spec, ())


def _injected(job: CronJob, namespace: Member | None, unit: UnitView) -> Iterator[Problem]:
    annotations = job.pod_metadata.get("annotations", EMPTY)
    for injector in _known()["injectors"]:
        key, remedy = injector["key"], injector["lets-finish"][0]
        group = "labels" if key in job.pod_labels else "annotations"
        own = job.pod_metadata.get(group, EMPTY).get(key)
        if own is None and namespace and _is_injected_in(namespace, injector.get("namespace", ())):
            path = (*POD_METADATA, "annotations", remedy)
            sidecar = f"the sidecar that the Namespace {quoted(namespace.name)} injects"
        elif own in ("true", "enabled"):
            path, sidecar = (*POD_METADATA, group, key), "the injected sidecar"
        else:
            continue
        inherited = mapping_at(namespace.manifest, "metadata", "annotations") if namespace else EMPTY
        stated = (
            each[name]
            for each in (annotations, inherited)
            for name in injector["lets-finish"]
            if name in each
        )
        if (setting := next(stated, None)) != "true" and not _stops_sidecars(job, unit):
            is_sure = setting == "false" or not injector.get("may-default-to-native")
            doubt = "" if is_sure else ", unless the injector defaults to native sidecars"
            yield Problem(
                path,
                f"{sidecar} never exits, so the Job never completes{doubt}",
                f'add, to the Pod:\n  annotations:\n    {remedy}: "true"',
                shown="always" if is_sure else "strict",
            )


def _is_injected_in(namespace: Member, keys: list[str]) -> bool:
    """The first of the keys that it has decides."""
    values = (
        value_at(namespace.manifest, ("metadata", group, key))
        for key in keys
        for group in ("labels", "annotations")
    )
    return next(filter(None, values), "disabled") != "disabled"


def _stops_sidecars(job: CronJob, unit: UnitView) -> bool:
    stoppers = "|".join(map(re.escape, _known()["stoppers"]))
    return any(launch.has_word(stoppers) for launch in launches_of(job, unit, every=True))
