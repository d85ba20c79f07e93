"""What a container's kubectl commands ask of the API server."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from cronproof.inputs.policies import policy_file
from cronproof.linting.runtime.launch import Launch
from cronproof.shell.calls import Call

ALL_NAMESPACES = "*"
_LOGS_IN = r"KUBECONFIG|kubeconfig|\.kube\b|get-credentials|\b(?:oc|tsh) (?:kube )?login|kubectl config "


class Request(NamedTuple):
    verb: str
    group: str
    resource: str  # with its subresource, as in a Role
    name: str | None  # "" for a whole collection, None where it is not known
    namespace: str | None  # "" for the Pod's own, None where it is not known


@cache
def _facts() -> Any:
    return policy_file("kubectl.yaml")


@cache
def _resources() -> dict[str, tuple[str, str, bool]]:
    """By each of its names: the group, the name in a Role, and whether it is cluster-wide."""
    return {
        name: ("" if group == "core" else group, names.split()[0], scope == "cluster-wide")
        for scope in ("namespaced", "cluster-wide")
        for group, listed in _facts()[scope].items()
        for names in listed.split(",")
        for name in names.split()
    }


def _has_kubeconfig(launch: Launch) -> bool:
    folders = [mount.get("mountPath", "") for mount in launch.container.spec.get("volumeMounts", ())]
    return (
        launch.mentions(_LOGS_IN)
        or "KUBECONFIG" in launch.environment.variables
        or any(".kube" in folder for folder in folders)
    )


def uses_helm_as_the_pod(launch: Launch) -> bool:
    online = _facts()["helm"].split()
    is_used = any(call.words[1] in online for call in launch.calls_of("helm") if call.words[1:])
    return is_used and not _has_kubeconfig(launch) and not launch.mentions("--kube-")


def calls_as_the_pod(launch: Launch) -> Iterator[Call]:
    """The kubectl commands that reach the API server with the Pod's own token."""
    calls = launch.calls_of("kubectl", "oc")
    for call in calls if calls and not _has_kubeconfig(launch) else ():
        words = _operands(call)
        is_local = call.option("--dry-run", "--local") is not None or not words or "$" in words[0]
        is_foreign = any(word.partition("=")[0] in _facts()["foreign"].split() for word in _own_words(call))
        if not (is_local or is_foreign or words[0] in _facts()["offline"].split()):
            yield call


def _own_words(call: Call) -> tuple[str, ...]:
    return call.words[1 : call.words.index("--")] if "--" in call.words else call.words[1:]


def _operands(call: Call) -> list[str]:
    words, valued = _own_words(call), _facts()["valued"].split()
    return [
        word
        for before, word in zip(("", *words), words, strict=False)
        if word[:1] != "-" and before not in valued
    ]


def requests_of(call: Call) -> Iterator[Request]:
    """Those that it surely makes. Nothing for a command or a resource that is not known."""
    call = call._replace(words=(call.words[0], *_own_words(call)))
    command, *rest = _operands(call)
    namespace = call.option("-n", "--namespace") or ""
    if not {"-A", "--all-namespaces", "--all-namespaces=true"}.isdisjoint(call.words):
        namespace = ALL_NAMESPACES
    is_known = "$" not in namespace and not any(word.startswith("$") for word in rest[2:])
    for verb, kind, name in _needs(call, command, rest):
        verb, _, subresource = verb.partition("/")
        kind, _, stated_group = kind.lower().partition(".")
        group, resource, is_cluster_wide = _resources().get(kind, ("", "", False))
        if resource and stated_group in ("", group, f"v1.{group}"):
            yield Request(
                verb,
                group,
                f"{resource}/{subresource}".rstrip("/"),
                None if name is None or "$" in name else name,
                # A Role can grant its own Namespace.
                None
                if resource == "namespaces" and name != ""
                else ALL_NAMESPACES
                if is_cluster_wide
                else namespace
                if is_known
                else None,
            )


def _needs(call: Call, command: str, rest: list[str]) -> Iterator[tuple[str, str, str | None]]:
    if command in ("exec", "cp", "logs"):
        yield "get/log" if command == "logs" else "create/exec", "pods", None
        if command != "cp" and rest and "/" in rest[0]:
            yield "get", rest[0].partition("/")[0], rest[0].partition("/")[2]
    if command in ("cordon", "uncordon", "drain"):
        yield "patch", "nodes", None
    if command == "create" and "/" in (source := call.option("--from") or ""):
        yield "get", source.partition("/")[0], source.partition("/")[2]
    if command in ("rollout", "set") and rest:
        command, rest = f"{command} {rest[0]}", rest[1:]
    verbs = _facts()["subcommands"].get(command, "").split()
    if not rest or call.option("--subresource", "--current-replicas") is not None:
        return
    kinds, slash, name = rest[0].partition("/")
    name = name if slash else next((word for word in rest[1:2] if "=" not in word), "")
    if not name and (call.is_piped_to or "xargs" in call.words):
        return
    for kind in kinds.split(","):
        for verb in verbs if name or command != "delete" else ["read", *verbs]:
            if verb == "read":
                yield ("get", kind, name) if name else ("list", kind, "")
            else:
                yield verb, kind, "" if verb == "create" else name or None
