"""Two Pod settings that the API server does not accept together.

For example, a privileged container that forbids privilege escalation, or a Linux setting in a Windows Pod.
"""

from collections.abc import Iterator

from cronproof.inputs.schema.releases import is_at_least, is_on
from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, JOB, POD, Container, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import KeyPath, value_at
from cronproof.support.words import listing

HARM = Harm.REFUSAL
HELP = "remove one of the two, for example:\n  privileged: false\n  allowPrivilegeEscalation: false"

_Faults = Iterator[tuple[KeyPath, str]]

_LINUX_ONLY = """
allowPrivilegeEscalation appArmorProfile capabilities fsGroup fsGroupChangePolicy privileged procMount
readOnlyRootFilesystem runAsGroup runAsUser seLinuxChangePolicy seLinuxOptions seccompProfile
supplementalGroups supplementalGroupsPolicy sysctls
"""
_IPC_SYSCTLS = """
kernel.sem kernel.shm kernel.shmall kernel.shmmax kernel.shmmni kernel.shm_rmid_forced
kernel.msg kernel.msgmax kernel.msgmnb kernel.msgmni
"""
_MAX_SEARCH_LIST = 2048
# Few Pods have any of these, and each conflict of the Pod's own needs one.
_POD_FIELDS = frozenset(
    ("hostIPC", "hostNetwork", "hostPID", "hostUsers", "hostnameOverride", "os", "resourceClaims")
)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for path, fault in _faults(job, context.policy.kube_minor):
        yield Problem(path, f"{fault}; the cluster refuses it")


def _faults(job: CronJob, kube_minor: int | None) -> _Faults:
    pod = job.pod
    has_windows_options = "windowsOptions" in job.pod_security
    for container in job.containers:
        has_windows_options |= "windowsOptions" in container.security
        yield from _container_faults(container, pod)
    if has_windows_options:
        yield from _host_process_faults(job)
    if not _POD_FIELDS.isdisjoint(pod):
        yield from _host_faults(job, kube_minor)
        yield from _os_faults(job) if "os" in pod else ()
        yield from _repeats(pod, POD, "resourceClaims", "name")
    if "dnsConfig" in pod and len(" ".join(pod["dnsConfig"].get("searches", ()))) > _MAX_SEARCH_LIST:
        yield (*POD, "dnsConfig", "searches"), f"together these are longer than {_MAX_SEARCH_LIST} characters"
    if "topologySpreadConstraints" in pod:
        yield from _repeats(pod, POD, "topologySpreadConstraints", "topologyKey", "whenUnsatisfiable")
    if "sysctls" in job.pod_security:
        yield from _repeats(job.pod_security, (*POD, "securityContext"), "sysctls", "name")
    if "evictionResponders" in pod:
        yield from _repeats(pod, POD, "evictionResponders", "name")
    if "scheduling" in job.job:
        place = (*JOB, "scheduling", "schedulingPolicy", "gang", "minCount")
        if (value_at(job.manifest, place) or 0) > job.parallelism:
            yield place, "a gang's `minCount` cannot be above `parallelism`"


def _container_faults(container: Container, pod: Mapping) -> _Faults:
    security, path = container.security, container.path
    if security.get("allowPrivilegeEscalation") is False and (
        security.get("privileged") or "CAP_SYS_ADMIN" in security.get("capabilities", EMPTY).get("add", ())
    ):
        fault = "`allowPrivilegeEscalation` cannot be false with `privileged` or CAP_SYS_ADMIN"
        yield (*path, "securityContext", "allowPrivilegeEscalation"), fault
    if security.get("procMount") == "Unmasked" and pod.get("hostUsers", True):
        yield (*path, "securityContext", "procMount"), "Unmasked needs `hostUsers: false`"
    if "resizePolicy" in container.spec:
        yield from _repeats(container.spec, path, "resizePolicy", "resourceName")
    claims = container.spec.get("resources", EMPTY).get("claims", ())
    for index, claim in enumerate(claims):
        name, request = claim.get("name"), claim.get("request")
        earlier = [other.get("request") for other in claims[:index] if other.get("name") == name]
        if name not in [offered.get("name") for offered in pod.get("resourceClaims", ())]:
            yield (*path, "resources", "claims", index), "the claim is not in the Pod's `resourceClaims`"
        elif earlier and (not request or not all(earlier) or request in earlier):
            yield (*path, "resources", "claims", index), "the claim, or this request of it, is named twice"


def _host_faults(job: CronJob, kube_minor: int | None) -> _Faults:
    pod = job.pod
    if pod.get("shareProcessNamespace") and pod.get("hostPID"):
        yield (*POD, "shareProcessNamespace"), "`shareProcessNamespace` cannot be set with `hostPID`"
    if "hostnameOverride" in pod:
        for field in filter(pod.get, ("hostNetwork", "setHostnameAsFQDN")):
            yield (*POD, "hostnameOverride"), f"`hostnameOverride` cannot be set with `{field}`"
    if pod.get("hostUsers") is False:
        for field in filter(pod.get, ("hostNetwork", "hostPID", "hostIPC")):
            if field != "hostNetwork" or not is_on("UserNamespacesHostNetworkSupport", kube_minor):
                yield (*POD, field), f"`{field}` cannot be set with `hostUsers: false`"
        for container in job.containers:
            if container.spec.get("volumeDevices") and is_at_least(kube_minor, 34):
                yield (
                    (*container.path, "volumeDevices"),
                    "a block device cannot be used with `hostUsers: false`",
                )
    for index, sysctl in enumerate(job.pod_security.get("sysctls", ())):
        if (sharing := _shared_through(sysctl.get("name", ""))) and pod.get(sharing):
            yield (*POD, "securityContext", "sysctls", index), f"this sysctl cannot be set with `{sharing}`"


def _shared_through(sysctl: str) -> str | None:
    """The field that would make the sysctl the node's own."""
    if "/" in sysctl.partition(".")[0]:  # the other spelling, in which dots and slashes change places
        sysctl = sysctl.translate(str.maketrans("./", "/."))
    if sysctl.startswith("net."):
        return "hostNetwork"
    return "hostIPC" if sysctl.startswith("fs.mqueue.") or sysctl in _IPC_SYSCTLS.split() else None


def _os_faults(job: CronJob) -> _Faults:
    pod, foreign = job.pod, _LINUX_ONLY.split() if job.is_windows else ["windowsOptions"]
    contexts = [(POD, job.pod_security), *((each.path, each.security) for each in job.containers)]
    found = [
        (*path, "securityContext", field)
        for path, context in contexts
        for field in foreign
        if field in context and (field != "sysctls" or context[field])
    ]
    if job.is_windows:
        found += [
            (*POD, field) for field in ("hostUsers", "shareProcessNamespace", "resources") if field in pod
        ]
        found += [(*POD, field) for field in ("hostPID", "hostIPC") if pod.get(field)]
    return ((path, f"`{path[-1]}` does not apply to the Pod's `os`") for path in found)


def _host_process_faults(job: CronJob) -> _Faults:
    place = ("securityContext", "windowsOptions", "hostProcess")
    for_pod = value_at(job.pod, place)
    written = {(*each.path, *place): value_at(each.spec, place) for each in job.containers}
    if for_pod is None and not any(written.values()):
        return
    for path, value in written.items():
        if (for_pod is None and not value) or (for_pod is not None and value not in (None, for_pod)):
            yield path, "`hostProcess` must be the same for the Pod and all its containers"
    if for_pod is not False and not job.pod.get("hostNetwork"):
        yield (*POD, "hostNetwork"), "`hostProcess` needs `hostNetwork: true`"


def _repeats(owner: Mapping, path: KeyPath, field: str, *keys: str) -> _Faults:
    items = owner.get(field, ())
    if len({tuple(map(item.get, keys)) for item in items}) < len(items):
        yield (*path, field), f"two items of `{field}` have the same {listing(keys)}"
