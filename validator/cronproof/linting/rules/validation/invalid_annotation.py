"""A Pod annotation that the API server reads has a value that it refuses.

These are the old AppArmor, seccomp and tolerations annotations, the deletion cost and the mark of a mirror
Pod. An AppArmor or seccomp annotation must also agree with the field that replaced it.
"""

import json
import re
from collections.abc import Iterator
from typing import Any

from cronproof.inputs.schema import check_schema
from cronproof.linting.context import Context
from cronproof.linting.policy import Policy
from cronproof.model.cronjob import POD, POD_METADATA, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import children_of
from cronproof.support.words import quoted

HARM = Harm.REFUSAL
HELP = """remove the annotation, and use the field if there is one:
  securityContext:
    appArmorProfile: {type: RuntimeDefault}"""

_APPARMOR = "container.apparmor.security.beta.kubernetes.io/"
_CONTAINER_SECCOMP = "container.seccomp.security.alpha.kubernetes.io/"
_POD_SECCOMP = "seccomp.security.alpha.kubernetes.io/pod"
_TYPES = {"runtime/default": "RuntimeDefault", "unconfined": "Unconfined"}
_NOT_IN_A_MIRROR = {
    *("secret", "secretName", "secretRef", "secretKeyRef", "nodePublishSecretRef", "imagePullSecrets"),
    *("serviceAccount", "serviceAccountName", "serviceAccountToken", "resourceClaims"),
}
_FREE_FORM = ("labels", "annotations", "matchLabels", "nodeSelector", "options", "volumeAttributes")


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for key, value in job.pod_metadata.get("annotations", {}).items():
        if "kubernetes.io/" in key and (fault := _fault(key, value, job, context.policy)):
            yield Problem((*POD_METADATA, "annotations", key), f"{fault}; the cluster refuses it")


def _fault(key: str, value: str, job: CronJob, policy: Policy) -> str | None:
    if key.startswith(_APPARMOR):
        return _apparmor_fault(key.removeprefix(_APPARMOR), value, job)
    if key == _POD_SECCOMP:
        return _seccomp_fault(value, job.pod_security.get("seccompProfile"))
    if key.startswith(_CONTAINER_SECCOMP):
        named = (each for each in job.containers if each.name == key.removeprefix(_CONTAINER_SECCOMP))
        return _seccomp_fault(value, next((each.security.get("seccompProfile") for each in named), None))
    if key == "controller.kubernetes.io/pod-deletion-cost":
        is_whole = (
            re.fullmatch("0|[1-9][0-9]{0,9}|-0*[0-9]{1,10}", value) and -(2**31) <= int(value[:99]) < 2**31
        )
        return None if is_whole else "the deletion cost must be a 32-bit whole number, with no leading zero"
    if key == "scheduler.alpha.kubernetes.io/tolerations" and value:
        return _tolerations_fault(value, policy.kube_minor)
    if key == "kubernetes.io/config.mirror":
        if not job.pod.get("nodeName"):
            return "a mirror Pod needs `nodeName`"
        if used := _NOT_IN_A_MIRROR.intersection(_fields_in(job.pod)):
            return f"a mirror Pod cannot have `{min(used)}`"
    return None


def _as_field(value: str) -> Mapping | None:
    if value.startswith("localhost/"):
        return {"type": "Localhost", "localhostProfile": value.removeprefix("localhost/")}
    return {"type": _TYPES[value]} if value in _TYPES else None


def _apparmor_fault(name: str, value: str, job: CronJob) -> str | None:
    container = next((each for each in job.containers if each.name == name), None)
    if container is None:
        return f"no container is named {quoted(name)}"
    if value and not _as_field(value):
        return f"the AppArmor profile {quoted(value)} must be runtime/default, unconfined or localhost/NAME"
    field = job.security_setting(container, "appArmorProfile")[1]
    differs = field and field != _as_field(value) and not job.is_windows
    return "the annotation and `appArmorProfile` name different profiles" if differs else None


def _seccomp_fault(value: str, field: Mapping | None) -> str | None:
    profile = _as_field("runtime/default" if value == "docker/default" else value)
    if not profile or value.startswith("localhost//") or ".." in value.split("/"):
        return f"the seccomp profile {quoted(value)} must be runtime/default, unconfined or localhost/PATH"
    return (
        "the annotation and `seccompProfile` name different profiles" if field and field != profile else None
    )


def _tolerations_fault(text: str, kube_minor: int | None) -> str | None:
    try:
        manifest: Any = {"tolerations": json.loads(text)}
    except (ValueError, RecursionError):
        return "the tolerations in this annotation are not JSON"
    for key in reversed(POD):
        manifest = {key: manifest}
    for rule, problem in check_schema(manifest, kube_minor).problems:
        if "tolerations" in problem.path and rule != "unknown-field":  # here the server overlooks those
            return f"in this annotation, {problem.message.partition(';')[0]}"
    return None


def _fields_in(node: Any) -> Iterator[str]:
    """The names of the fields that are set, at any depth."""
    for key, child in children_of(node):
        if child and key not in _FREE_FORM:
            yield str(key)
            yield from _fields_in(child)
