"""Two Pod settings that the API server does not accept together.

For example, a privileged container that forbids privilege escalation.
"""

from collections.abc import Iterator

from cronproof.findings import Problem
from cronproof.policy import Policy
from cronproof.reading.types import KeyPath
from cronproof.view import EMPTY, POD, CronJob

HELP = "remove one of the two, for example:\n  privileged: false\n  allowPrivilegeEscalation: false"

_LINUX_ONLY = (
    *(
        "allowPrivilegeEscalation",
        "appArmorProfile",
        "capabilities",
        "fsGroup",
        "fsGroupChangePolicy",
        "privileged",
    ),
    *(
        "procMount",
        "readOnlyRootFilesystem",
        "runAsGroup",
        "runAsUser",
        "seLinuxChangePolicy",
        "seLinuxOptions",
    ),
    *("seccompProfile", "supplementalGroups", "supplementalGroupsPolicy", "sysctls"),
)


def check(job: CronJob, policy: Policy) -> Iterator[Problem]:
    for path, fault in _faults(job):
        yield Problem(path, f"{fault}; the cluster refuses it")


def _faults(job: CronJob) -> Iterator[tuple[KeyPath, str]]:
    pod = job.pod
    for container in job.containers:
        security = container.security
        if security.get("allowPrivilegeEscalation") is False and (
            security.get("privileged")
            or "CAP_SYS_ADMIN" in security.get("capabilities", EMPTY).get("add", ())
        ):
            path = (*container.path, "securityContext", "allowPrivilegeEscalation")
            yield path, "`allowPrivilegeEscalation` cannot be false with `privileged` or CAP_SYS_ADMIN"
        if security.get("procMount") == "Unmasked" and pod.get("hostUsers", True):
            yield (*container.path, "securityContext", "procMount"), "Unmasked needs `hostUsers: false`"
    if pod.get("shareProcessNamespace") and pod.get("hostPID"):
        yield (*POD, "shareProcessNamespace"), "`shareProcessNamespace` cannot be set with `hostPID`"
    if pod.get("hostUsers") is False:
        for field in filter(pod.get, ("hostNetwork", "hostPID", "hostIPC")):
            yield (*POD, field), f"`{field}` cannot be set with `hostUsers: false`"
    if "os" in pod:
        foreign = _LINUX_ONLY if job.is_windows else ("windowsOptions",)
        contexts = [(container.path, container.security) for container in job.containers]
        for path, context in ((POD, job.pod_security), *contexts):
            for field in (field for field in foreign if context.get(field, []) != []):
                yield (*path, "securityContext", field), f"`{field}` does not apply to the Pod's `os`"
    if "topologySpreadConstraints" in pod:
        keys = [
            (spread.get("topologyKey"), spread.get("whenUnsatisfiable"))
            for spread in pod["topologySpreadConstraints"]
        ]
        if len(set(keys)) < len(keys):
            yield (*POD, "topologySpreadConstraints"), "two constraints have the same key and action"
    if "sysctls" in job.pod_security:
        names = [sysctl.get("name") for sysctl in job.pod_security["sysctls"]]
        if len(set(names)) < len(names):
            yield (*POD, "securityContext", "sysctls"), "a sysctl is set twice"
