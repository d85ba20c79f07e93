"""What may be applied in a drill's namespace. Whatever reaches beyond it is refused."""

import base64
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import KeyPath, texts_in
from cronproof_e2e.drill.spec.drillfile import DrillFile
from cronproof_e2e.drill.spec.manifests import OWN_VOLUMES, POD_TEMPLATES, RENDER_NAMESPACE, Manifest

_Breaches = Iterator[tuple[KeyPath, str]]

_APPLIED = {
    "v1": {"Pod", "Service", "ConfigMap", "Secret", "ServiceAccount", "PersistentVolumeClaim"},
    "apps/v1": {"Deployment", "StatefulSet", "ReplicaSet"},
    "batch/v1": {"Job", "CronJob"},
    "rbac.authorization.k8s.io/v1": {"Role", "RoleBinding"},
}
# These would disturb a drill or widen its network, and no job needs them to run.
_NOT_NEEDED = {
    *("CronJob", "Namespace", "NetworkPolicy", "PodDisruptionBudget", "HorizontalPodAutoscaler"),
    *("ResourceQuota", "LimitRange", "PrometheusRule", "ServiceMonitor", "PodMonitor"),
}
_BASELINE_CAPABILITIES = {
    *("AUDIT_WRITE", "CHOWN", "DAC_OVERRIDE", "FOWNER", "FSETID", "KILL", "MKNOD", "NET_BIND_SERVICE"),
    *("SETFCAP", "SETGID", "SETPCAP", "SETUID", "SYS_CHROOT"),
}
_LABEL = r"[a-z0-9][a-z0-9-]{0,62}"
_SERVICE_ADDRESS = re.compile(rf"(?<![\w-])({_LABEL})\.({_LABEL})\.svc(?![\w-])", re.IGNORECASE)
_MAX_SHOWN = 20


def is_needed(manifest: Manifest) -> bool:
    is_helm_test = "test" in str(manifest.at("metadata", "annotations", "helm.sh/hook") or "")
    return manifest.kind not in _NOT_NEEDED and not is_helm_test


def stays_inside(manifest: Manifest) -> bool:
    return manifest.kind in _APPLIED.get(manifest.data["apiVersion"], ())


def outside_storage(manifest: Manifest) -> Iterator[str]:
    """As `leaveOut` names it. Each then gets an empty claim in its place."""
    if manifest.kind == "PersistentVolumeClaim" and any(_claim(manifest, ("spec",))):
        yield f"{manifest.kind}/{manifest.name}"
    yield from (f"Volume/{one.get('name')}" for one in manifest.outside_volumes())


def home_of(manifests: Sequence[Manifest]) -> str | None:
    """The one namespace that the manifests were written for. The drill's namespace takes its place."""
    named = (manifest.at("metadata", "namespace") for manifest in manifests)
    return next((str(name) for name in named if name and name != RENDER_NAMESPACE), None)


def check_confined(manifests: Sequence[Manifest], file: DrillFile, stood_in: Sequence[str]) -> None:
    """`stood_in` are the host names that lead to the drill's own servers and fakes."""
    homes = [home_of(manifests) or "default", RENDER_NAMESPACE]
    services = {(m.name, home) for m in manifests for home in homes if m.kind == "Service"}
    services |= {(found[1], found[2]) for host in stood_in if (found := _SERVICE_ADDRESS.match(host))}
    services.add(("kubernetes", "default"))
    problems = [
        manifest.problem(path, message)
        for manifest in manifests
        for path, message in (*_reaches(manifest, homes), *_addresses(manifest, services, file.env))
    ]
    if problems:
        advice = "Use a copy that is made for the drill, or name the object under `leaveOut`."
        lines = ["these manifests reach outside the drill's namespace:", *problems[:_MAX_SHOWN], advice]
        raise CronproofError("\n".join(lines))
    for path, text in file.texts:
        for problem in _foreign_addresses(text, services):
            raise file.error(path, f"{problem}, so it lies outside the drill's namespace")


def _reaches(manifest: Manifest, homes: list[str]) -> _Breaches:
    if not stays_inside(manifest):
        yield ("kind",), f"a {manifest.kind} of {manifest.data['apiVersion']} is not known to stay inside it"
        return
    if (namespace := manifest.at("metadata", "namespace")) and namespace not in homes:
        yield ("metadata", "namespace"), f"it is in {namespace}, while other objects are in {homes[0]}"
    if manifest.kind in POD_TEMPLATES:
        yield from _pod(manifest, (*POD_TEMPLATES[manifest.kind], "spec"))
    elif manifest.kind == "Service":
        for field in ("externalName", "externalIPs"):
            if manifest.at("spec", field):
                yield ("spec", field), "it names an address outside the namespace"
        if not manifest.at("spec", "selector") and not manifest.at("spec", "externalName"):
            yield ("spec",), "it has no selector, so it does not lead to Pods of the namespace"
    elif manifest.kind == "PersistentVolumeClaim":
        yield from _claim(manifest, ("spec",))
    elif manifest.kind == "RoleBinding":
        for path, subject in manifest.entries("subjects"):
            if subject.get("kind") != "ServiceAccount" or subject.get("namespace", homes[0]) not in homes:
                yield path, "it gives rights to someone outside the namespace"


def _pod(manifest: Manifest, pod: KeyPath) -> _Breaches:
    for field in ("hostNetwork", "hostPID", "hostIPC"):
        if manifest.at(*pod, field):
            yield (*pod, field), "it shares a namespace with the node"
    for path in ((*pod, "hostAliases"), (*pod, "dnsConfig", "nameservers"), (*pod, "dnsConfig", "searches")):
        if manifest.at(*path):
            yield path, "it can lead a name to a server outside the namespace"
    for path, volume in manifest.volumes():
        for source in sorted(volume.keys() - OWN_VOLUMES):
            remedy = f"for an empty claim in its place, name Volume/{volume.get('name')} under `leaveOut`"
            yield (*path, source), f"it mounts storage that is not the namespace's own; {remedy}"
        yield from _claim(manifest, (*path, "ephemeral", "volumeClaimTemplate", "spec"))
    for path, _ in manifest.containers():
        if manifest.at(*path, "securityContext", "privileged"):
            yield (*path, "securityContext", "privileged"), "it has the run of the node"
        added = (*path, "securityContext", "capabilities", "add")
        if isinstance(names := manifest.at(*added), list) and set(map(str, names)) - _BASELINE_CAPABILITIES:
            yield added, "it adds a capability that Pod Security `baseline` refuses"
        for port_path, port in manifest.entries(*path, "ports"):
            if port.get("hostPort"):
                yield (*port_path, "hostPort"), "it opens a port on the node"


def _claim(manifest: Manifest, spec: KeyPath) -> _Breaches:
    for field in ("volumeName", "selector", "dataSource", "dataSourceRef"):
        if manifest.at(*spec, field):
            yield (*spec, field), "it claims data that exists already"


def _addresses(manifest: Manifest, services: set[tuple[str, str]], replaced: Collection[str]) -> _Breaches:
    for path, text in texts_in(manifest.data):
        is_variable = (manifest.kind == "CronJob" or manifest.is_worker) and path[-3:-2] == ("env",)
        if "metadata" in path or (is_variable and manifest.at(*path[:-1], "name") in replaced):
            continue
        is_encoded = manifest.kind == "Secret" and path[0] == "data"
        for problem in _foreign_addresses(decoded(text) if is_encoded else text, services):
            yield path, problem


def _foreign_addresses(text: str, services: set[tuple[str, str]]) -> Iterator[str]:
    for match in _SERVICE_ADDRESS.finditer(text):
        if (match[1].lower(), match[2].lower()) not in services:
            yield f"{match[0]} is not a Service of these manifests"


def decoded(value: object) -> str:
    """The text of a Secret's value; empty for one that is not text."""
    with suppress(ValueError):
        return base64.b64decode(str(value)).decode()
    return ""
