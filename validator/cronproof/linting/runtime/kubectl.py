"""What a container's kubectl commands ask of the API server."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from cronproof.inputs.policies import policy_file
from cronproof.linting.runtime.facts import valued_options
from cronproof.linting.runtime.launch import Launch
from cronproof.shell.calls import Call
from cronproof.shell.options import parse_arguments

ALL_NAMESPACES = "*"
_LOGS_IN = r"KUBECONFIG|kubeconfig|\.kube\b|get-credentials"


class ApiRequest(NamedTuple):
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
    return (
        launch.has_word(_LOGS_IN)
        or any(call.operands[:1] == ("config",) for call in launch.calls_of("kubectl", "oc"))
        or any("login" in call.operands[:2] for call in launch.calls_of("oc", "tsh"))
        or "KUBECONFIG" in launch.environment.variables
        or any(".kube" in folder for folder in launch.mount_paths)
    )


def uses_helm_as_the_pod(launch: Launch) -> bool:
    online = _facts()["helm"].split()
    calls = (call for call in launch.calls_of("helm") if call.words[1:] and call.words[1] in online)
    is_used = any(not any(name.startswith("--kube-") for name in call.arguments.options) for call in calls)
    return is_used and not _has_kubeconfig(launch)


def calls_as_the_pod(launch: Launch) -> Iterator[Call]:
    """The kubectl commands that reach the API server with the Pod's own token."""
    calls = [*launch.calls_of("kubectl", "oc"), *filter(None, map(_behind, launch.calls_of("xargs")))]
    for call in calls if calls and not _has_kubeconfig(launch) else ():
        words = call.operands
        is_local = call.has("--dry-run", "--local") or not words or "$" in words[0]
        if not (
            is_local or call.has(*_facts()["foreign"].split()) or words[0] in _facts()["offline"].split()
        ):
            file = launch.file(call.option("-f", "--filename") or "-") if words[0] == "apply" else None
            yield call._replace(redirects=(("<<", file.text),)) if file and file.text else call


def _behind(xargs: Call) -> Call | None:
    """The kubectl that it runs, with a name that is not known."""
    if "kubectl" not in xargs.words:
        return None
    words = [word.replace("{}", "$") for word in xargs.words[xargs.words.index("kubectl") :]]
    return xargs.with_words((*words, "$"))._replace(valued=valued_options("kubectl"))


def requests_of(call: Call) -> Iterator[ApiRequest]:
    """Those that it surely makes. Nothing for a command or a resource that is not known."""
    command, *rest = call.operands
    namespace = call.option("-n", "--namespace") or ""
    if call.has("-A", "--all-namespaces"):
        namespace = ALL_NAMESPACES
    is_known = "$" not in namespace and not any(word.startswith("$") for word in rest[2:])
    if command == "apply":
        is_known &= "namespace:" not in _input_of(call) and call.fed_by is None
    for verb, kind, name in _applied(call) if command == "apply" else _needs(call, command, rest):
        verb, _, subresource = verb.partition("/")
        kind, _, stated_group = kind.lower().partition(".")
        group, resource, is_cluster_wide = _resources().get(kind, ("", "", False))
        if resource and stated_group in ("", group, f"v1.{group}"):
            yield ApiRequest(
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


def _input_of(call: Call) -> str:
    """The here-document that it reads, itself or through `cat`."""
    is_passed_on = call.fed_by and call.fed_by.words == ("cat",)
    redirects = call.fed_by.redirects if call.fed_by and is_passed_on else call.redirects
    return "".join(text for operator, text in redirects if operator.startswith("<<"))


def _applied(call: Call) -> Iterator[tuple[str, str, str | None]]:
    """Whether an object is then created, patched or left as it is depends on the cluster."""
    kinds = re.findall(r"(?m)^kind: *(\w+) *$", _input_of(call))
    if call.fed_by and call.fed_by.words[:1] == ("kubectl",):
        made = parse_arguments(call.fed_by.words[1:], call.valued).operands
        kinds += made[1:2] if made[:1] == ("create",) else ()
    for kind in kinds:
        yield "patch" if call.has("--server-side") else _facts()["subcommands"]["apply"], kind, None


def _needs(call: Call, command: str, rest: list[str]) -> Iterator[tuple[str, str, str | None]]:
    if command in ("exec", "cp", "logs"):
        yield "get/log" if command == "logs" else "create/exec", "pods", None
        if command == "cp" or (rest and "/" not in rest[0]):
            yield "get", "pods", None
        if command != "cp" and rest and "/" in rest[0]:
            yield "get", rest[0].partition("/")[0], rest[0].partition("/")[2]
    if command in ("cordon", "uncordon", "drain"):
        yield "patch", "nodes", None
        if rest and "$" not in rest[0]:
            yield "get", "nodes", None
    if command == "create" and "/" in (source := call.option("--from") or ""):
        yield "get", source.partition("/")[0], source.partition("/")[2]
    if command in ("rollout", "set") and rest:
        command, rest = f"{command} {rest[0]}", rest[1:]
    verbs = _facts()["subcommands"].get(command, "").split()
    if not rest or call.has("--subresource", "--current-replicas"):
        return
    kinds, slash, name = rest[0].partition("/")
    name = name if slash else next((word for word in rest[1:2] if "=" not in word), "")
    if not name and call.is_piped_to:
        return
    for kind in kinds.split(","):
        for verb in verbs if name or command != "delete" else ["read", *verbs]:
            if verb == "read":
                yield ("get", kind, name) if name else ("list", kind, "")
            else:
                yield verb, kind, "" if verb == "create" else name or None
