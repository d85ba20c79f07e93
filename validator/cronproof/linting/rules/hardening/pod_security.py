"""The Pod reaches into its node in a way that Pod Security `restricted` refuses.

That covers host namespaces, ports and paths, other volume types that bypass claims, unsafe sysctls, and
loosened AppArmor, SELinux or /proc settings. Such settings are nearly always meant, so they are reported
under `strict` only, and not at all where the job's Namespace enforces `privileged`. Where it enforces a level
that refuses them, `enforced-pod-security` says so.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import enforced_level
from cronproof.model.cronjob import EMPTY, POD, Container, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import KeyPath, value_at

HARM = Harm.EXPOSURE
HELP = "remove it; for storage, use a claim:\n  persistentVolumeClaim:\n    claimName: my-data"

_VOLUME_FIELDS = {"name", "configMap", "csi", "downwardAPI", "emptyDir", "ephemeral", "image"}
_VOLUME_FIELDS |= {"persistentVolumeClaim", "projected", "secret"}
_SAFE_SYSCTL = re.compile(
    r"kernel.shm_rmid_forced|net.ipv4.(?:ip_local_port_range|ip_local_reserved_ports|ip_unprivileged_port_start"
    r"|ping_group_range|tcp_(?:syncookies|keepalive_time|fin_timeout|keepalive_intvl|keepalive_probes|rmem|wmem))"
)
_SELINUX_TYPES = (None, "", "container_t", "container_init_t", "container_kvm_t", "container_engine_t")
_RARE_SETTINGS = frozenset(("appArmorProfile", "procMount", "seLinuxOptions", "sysctls", "windowsOptions"))
_HANDLERS = frozenset(("livenessProbe", "readinessProbe", "startupProbe", "lifecycle"))


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for path, what in violations(job):
        yield Problem(
            path,
            f"{what}, so a namespace that enforces `restricted` refuses every Pod",
            shown="never" if enforced_level(context.unit) == "privileged" else "strict",
        )


def violations(job: CronJob) -> Iterator[tuple[KeyPath, str]]:
    for field in ("hostNetwork", "hostPID", "hostIPC"):
        if job.pod.get(field):
            yield (*POD, field), f"`{field}` shares a namespace with the node"
    for index, volume in enumerate(job.pod.get("volumes", ())):
        for source in sorted(volume.keys() - _VOLUME_FIELDS):
            yield (*POD, "volumes", index, source), f"`{source}` mounts storage directly"
    if not _RARE_SETTINGS.isdisjoint(job.pod_security):
        yield from _loosened(job.pod_security, (*POD, "securityContext"))
    for container in job.containers:
        if not _RARE_SETTINGS.isdisjoint(container.security):
            yield from _loosened(container.security, (*container.path, "securityContext"))
        for index, port in enumerate(container.spec.get("ports", ())):
            if port.get("hostPort"):
                yield (*container.path, "ports", index, "hostPort"), "`hostPort` opens a port on the node"
        if not _HANDLERS.isdisjoint(container.spec):
            yield from _foreign_hosts(container)


def _loosened(security: Mapping, path: KeyPath) -> Iterator[tuple[KeyPath, str]]:
    selinux = security.get("seLinuxOptions", EMPTY)
    if selinux.get("user") or selinux.get("role") or selinux.get("type") not in _SELINUX_TYPES:
        yield (*path, "seLinuxOptions"), "the SELinux label is a custom one"
    if security.get("appArmorProfile", EMPTY).get("type") == "Unconfined":
        yield (*path, "appArmorProfile"), "AppArmor is turned off"
    if security.get("procMount") == "Unmasked":
        yield (*path, "procMount"), "/proc is unmasked"
    if security.get("windowsOptions", EMPTY).get("hostProcess"):
        yield (*path, "windowsOptions", "hostProcess"), "the container is a host process"
    for index, sysctl in enumerate(security.get("sysctls", ())):
        if not _SAFE_SYSCTL.fullmatch(sysctl.get("name", "")):
            yield (*path, "sysctls", index), "this sysctl is not a safe one"


def _foreign_hosts(container: Container) -> Iterator[tuple[KeyPath, str]]:
    probes: list[KeyPath] = [(field,) for field in sorted(_HANDLERS - {"lifecycle"})]
    for handler in (*probes, ("lifecycle", "postStart"), ("lifecycle", "preStop")):
        for action in ("httpGet", "tcpSocket"):
            if value_at(container.spec, (*handler, action, "host")):
                yield (
                    (*container.path, *handler, action, "host"),
                    "`host` has the kubelet call another machine",
                )
