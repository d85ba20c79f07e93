"""The namespace enforces a Pod Security level that the job's Pods do not meet.

The CronJob gets only a warning when it is applied. After that every Pod is refused, and each Job waits with
none. The hardening rules name each setting that `restricted` wants. A Namespace that a chart makes only
because no namespace was given for its release counts under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described, enforced_level, own_namespace
from cronproof.linting.rules.hardening import pod_security
from cronproof.model.cronjob import EMPTY, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.unit import UnitView
from cronproof.support.keypaths import KeyPath
from cronproof.support.words import listing

HARM = Harm.LIKELY_FAILURE
HELP = "harden the Pod, or run the job in a namespace with a lower level"

_BASELINE_CAPABILITIES = {
    "AUDIT_WRITE",
    "CHOWN",
    "DAC_OVERRIDE",
    "FOWNER",
    "FSETID",
    "KILL",
    "MKNOD",
    "SETFCAP",
}
_BASELINE_CAPABILITIES |= {"NET_BIND_SERVICE", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"}


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    return refusals(job, context.unit)


def refusals(job: CronJob, unit: UnitView) -> Iterator[Problem]:
    """`preflight` asks too, since a dry run knows only the labels that the namespace has now."""
    namespace, level = own_namespace(unit), enforced_level(unit)
    if namespace and level in ("baseline", "restricted"):
        paths = [*_against_baseline(job), *(_against_restricted(job) if level == "restricted" else ())]
        if fields := list(dict.fromkeys(f"`{path[-1]}`" for path in paths if isinstance(path[-1], str))):
            yield Problem(
                paths[0],
                f"{described(namespace)} enforces `{level}`, "
                f"and refuses every Pod for its {listing(fields[:6])}",
            )


def _against_baseline(job: CronJob) -> Iterator[KeyPath]:
    for path, _ in pod_security.violations(job):
        if path[-3] != "volumes" or path[-1] == "hostPath":
            yield path if isinstance(path[-1], str) else path[:-1]
    for container in job.containers:
        base = (*container.path, "securityContext")
        if container.security.get("privileged"):
            yield (*base, "privileged")
        if set(container.security.get("capabilities", EMPTY).get("add", ())) - _BASELINE_CAPABILITIES:
            yield (*base, "capabilities")
        path, profile = job.security_setting(container, "seccompProfile")
        if profile and profile.get("type") == "Unconfined":
            yield path


def _against_restricted(job: CronJob) -> Iterator[KeyPath]:
    yield from (path for path, _ in pod_security.violations(job) if path[-3] == "volumes")
    for container in job.containers:
        base, capabilities = (
            (*container.path, "securityContext"),
            container.security.get("capabilities", EMPTY),
        )
        for field, is_refused in (
            ("runAsNonRoot", lambda value: not value),
            ("runAsUser", lambda value: value == 0),
        ):
            path, value = job.security_setting(container, field)
            if is_refused(value):
                yield path
        if job.is_windows:
            continue
        if container.security.get("allowPrivilegeEscalation", True):
            yield (*base, "allowPrivilegeEscalation")
        if "ALL" not in capabilities.get("drop", ()) or set(capabilities.get("add", ())) - {
            "NET_BIND_SERVICE"
        }:
            yield (*base, "capabilities")
        path, profile = job.security_setting(container, "seccompProfile")
        if not profile:
            yield path
