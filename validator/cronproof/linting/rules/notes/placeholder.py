"""Some values are placeholders, such as `${IMAGE}`, and were not checked.

Nor is what depends on them, such as a mount of a volume whose name is one. The rest of the CronJob is checked
as usual. A word such as `NAMESPACE` counts where a script in the repository replaces it with sed. Scripts are
not searched, since `${NAME}` is ordinary shell there. An image whose name and tag are written out
still needs a digest, whatever its registry will be.
"""

import re
from collections.abc import Iterator
from typing import Any

from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.origins.marked import MarkedOrigin
from cronproof.inputs.unrendered import (
    ANY_IMAGE,
    STAND_IN,
    placeholder_for,
    placeholder_in,
    placeholder_key,
    variables,
    without_default,
)
from cronproof.linting.rules import catalogue
from cronproof.linting.rules.containers.image_digest import unpinned
from cronproof.model.problems import Harm, Problem, Problems
from cronproof.registry.reference import has_valid_name
from cronproof.support.keypaths import KeyPath, children_of, value_at
from cronproof.support.lazy_regex import lazy_regex
from cronproof.support.words import first_few

HELP = "lint it with the values filled in:\n  envsubst < FILE | cronproof lint -"

_HOLD_FOR_ANY_VALUE = (
    "plain-secret",
    "shell-",
    "duplicate-name",
    "service-selects-pods",
    "env-reference",
    "not-checked",
)
_WHOLE = lazy_regex(rf"\$\{{[^{{}}\n]+\}}|\$?\{{\{{[^{{}}\n]+\}}\}}|<%=[^%\n]+%>|{STAND_IN}")
_IN_AN_IMAGE = lazy_regex(
    r"^ko://|(?<![^/])(?:[A-Z]+(?:[-_][A-Z]+)+|IMAGE|REGISTRY|REPOSITORY)(?![^/:@])"
    # A sentence that asks for one.
    r"|^(?i:set|put|insert|replace|change|use|add|specify|your|please) (?:[A-Za-z]+ ){2,}.*"
)
# No registry that is filled in can give this a digest. ko does, and a word in capitals may stand for one.
_UNPINNED_END = lazy_regex(r"(?!ko://).*/([a-z0-9][-a-z0-9._]*:[a-z0-9][-a-z0-9.]*)")
_PROGRAM = (
    "no-shell option-with-value shell-arguments shell-pipefail does-nothing never-exits unchecked-error "
    "env-reference heap-over-limit sidecar-never-exits"
)
_VARIABLES = "unset-variable env-reference no-api-token read-only-write"
_MOUNTS = "missing-program read-only-write no-api-token package-install"
# By a field and the one that holds it, the rules that read it to judge another field.
_READERS = {
    ("containers", "command"): _PROGRAM,
    ("containers", "args"): _PROGRAM,
    ("containers", "env"): _VARIABLES,
    ("containers", "envFrom"): _VARIABLES,
    ("env", "name"): _VARIABLES,
    ("env", "value"): "duplicate-env",
    ("envFrom", "secretRef"): _VARIABLES,
    ("envFrom", "configMapRef"): _VARIABLES,
    ("containers", "volumeMounts"): _MOUNTS,
    ("volumeMounts", "mountPath"): _MOUNTS,
    ("spec", "volumes"): "invalid-volumes",
    ("volumes", "name"): "invalid-volumes",
    ("containers", "ports"): "probe-kills-job",
    ("ports", "containerPort"): "probe-kills-job",
    ("containers", "restartPolicy"): "never-exits invalid-container sidecar-never-exits",
    ("spec", "resources"): "resources",
    ("resources", "requests"): "resources",
    ("resources", "limits"): "resources empty-dir-limit",
    ("spec", "securityContext"): "run-as-non-root seccomp volume-mode",
    ("containers", "securityContext"): "run-as-non-root seccomp",
    ("securityContext", "runAsNonRoot"): "run-as-non-root",
    ("securityContext", "runAsUser"): "run-as-non-root image-user",
    ("securityContext", "seccompProfile"): "seccomp",
    ("securityContext", "fsGroup"): "volume-mode",
    ("capabilities", "add"): "capabilities missing-capability",
    ("capabilities", "drop"): "capabilities",
    ("spec", "shareProcessNamespace"): "shell-sigterm",
    ("spec", "terminationGracePeriodSeconds"): "deadline-over-interval",
    ("spec", "suspend"): "never-exits schedule-never",
    ("spec", "concurrencyPolicy"): "deadline-over-interval",
    ("spec", "parallelism"): "retries-exceed-deadline",
    ("spec", "completionMode"): "indexed-job success-policy env-reference",
    ("spec", "backoffLimitPerIndex"): "indexed-job backoff-limit",
    ("rules", "onExitCodes"): "pod-failure-policy",
    ("rules", "onPodConditions"): "pod-failure-policy",
    ("onExitCodes", "values"): "pod-failure-policy",
    ("topologySpreadConstraints", "labelSelector"): "invalid-value",
    ("metadata", "annotations"): "misplaced-annotation sidecar-never-exits",
    ("metadata", "labels"): "job-never-starts",
    ("annotations", "sidecar.istio.io/nativeSidecar"): "sidecar-never-exits",
}


def outside_text(problems: Problems, sourced: SourcedObject) -> Problems:
    """In rendered output, braces that nothing will fill in are text, and their problems stand."""
    manifest, literal = sourced.manifest, sourced.source.literal
    has_variables = sourced.document.mentions("${") and "${" not in literal
    if not (has_variables or problems):
        return problems
    final = [
        entry
        for entry in (problems if literal else ())
        if (
            placeholder_in(value_at(manifest, entry[1].path))
            or placeholder_key((entry[1].path or ("",))[-1])
            or ""
        ).startswith(literal)
    ]
    others = [entry for entry in problems if entry not in final] if final else problems
    placeholders = dict(variables(manifest)) if has_variables else {}
    marks = [each for each in ("${", "{{", "<%", STAND_IN) if each not in literal]
    if others and any(map(sourced.document.mentions, marks)):
        unknown = {path: text for path, text in _unknown(manifest) if not text.startswith(literal)}
        independent = []
        for entry in others:
            causes = {path: text for path, text in unknown.items() if _depends(*entry, path, manifest)}
            placeholders |= causes
            independent += [] if causes else [entry]
        others = independent
    if isinstance(origin := sourced.source.origin, MarkedOrigin):
        others = [entry for entry in others if not _is_about_a_guess(*entry, origin, manifest)]
    return final + _in_place_of(others, sourced, placeholders)


def _unknown(node: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """Each value that is a placeholder, each name that holds one, and each key that stands for more keys."""
    if isinstance(node, str):
        is_name = path[-1] in ("name", "mountPath")
        if match := _WHOLE.search(node) if is_name else _WHOLE.fullmatch(node):
            yield path, match[0]
    for key, child in children_of(node):
        yield from _unknown(child, (*path, key))


def _depends(rule: str, problem: Problem, unknown: KeyPath, manifest: dict[str, Any]) -> bool:
    path = problem.path
    if not _WHOLE.fullmatch(str(unknown[-1])):
        return _reads(rule, path, unknown)
    holder = unknown[:-1]  # which may have any key that it lacks
    lacking = {key for _, key in _READERS} - value_at(manifest, holder).keys()
    is_absent = path[: len(holder)] == holder and value_at(manifest, path[: len(holder) + 1]) is None
    return is_absent or any(
        _reads(rule, path, each) for each in (holder, *((*holder, key) for key in lacking))
    )


def _reads(rule: str, path: KeyPath, unknown: KeyPath) -> bool:
    """One container's fields say nothing of another's."""
    is_in_containers = all(each[5:6] in (("containers",), ("initContainers",)) for each in (path, unknown))
    if is_in_containers and path[:7] != unknown[:7]:
        return False
    if rule == "invalid-env":
        return unknown[-1:] == ("value",) and path[: len(unknown) - 1] == unknown[:-1]
    if rule == "failure-policy-order":
        return "podFailurePolicy" in unknown
    holder, field = ["", "", *(key.replace("initC", "c") for key in unknown if isinstance(key, str))][-2:]
    return rule in _READERS.get((holder, field), "").split()


def _is_about_a_guess(rule: str, problem: Problem, origin: MarkedOrigin, manifest: dict[str, Any]) -> bool:
    """cronproof named these placeholders itself, so they are no variables of a script, and may differ."""
    if rule == "duplicate-name":  # and Terraform may send the two to different clusters
        return origin.dialect != "yaml" or any(variables(manifest.get("metadata")))
    is_about_script = rule != "secret-in-log" and _reads_scripts(rule) and not rule.startswith("shell-")
    return is_about_script and not set(re.findall(r"\$\{?(\w+)", problem.message)).isdisjoint(
        origin.placeholders
    )


def _token_for(rule: str, problem: Problem, sourced: SourcedObject) -> str | None:
    """A word that only a refusal shows to be no value, where there is a sign that a pipeline replaces it."""
    value = value_at(sourced.manifest, problem.path)
    if rule == "missing-field" and sourced.document.mentions("#{"):  # YAML took it for a comment
        token = re.search(rf"\b{problem.path[-1]}: *(#\{{[\w.]+\}}#?)", sourced.document.text)
        return token[1] if token else None
    tokens = sourced.source.deployment.tokens
    if not isinstance(value, str):
        return None
    if rule == "image-digest" and not has_valid_name(value):
        if token := _IN_AN_IMAGE.search(value):
            return token[0]
        if ANY_IMAGE in tokens and re.fullmatch(r"[-\w]+", value):
            return value
    elif rule not in catalogue() or catalogue()[rule].harm != Harm.REFUSAL:
        return None
    return min((each for each in tokens if each in value), default=None)


def _in_place_of(problems: Problems, sourced: SourcedObject, placeholders: dict[KeyPath, str]) -> Problems:
    """One note in place of every problem with a value that is not final."""
    may_gain_keys = []
    kept = []
    for rule, problem in problems:
        path = problem.path
        in_key = rule in ("unknown-field", "invalid-value") and placeholder_key(path[-1])
        value = value_at(sourced.manifest, path)
        text = in_key or (placeholder_for(path, value) if rule == "field-type" else placeholder_in(value))
        text = text or _token_for(rule, problem, sourced)
        if not text or rule.startswith(_HOLD_FOR_ANY_VALUE) or _reads_scripts(rule):
            kept.append((rule, problem))
            continue
        placeholders[path] = text
        if rule == "image-digest" and (end := _UNPINNED_END.fullmatch(value)):
            kept.append((rule, unpinned(path, f".../{end[1]}")))
        may_gain_keys += [path[:-1]] if in_key else []
    if not placeholders:
        return problems
    kept = [entry for entry in kept if entry[0] != "missing-field" or entry[1].path[:-1] not in may_gain_keys]
    return [*kept, ("placeholder", _note(placeholders))]


def _note(placeholders: dict[KeyPath, str]) -> Problem:
    """It names the user's own placeholders before the stand-ins that cronproof has put in."""
    own = {path: text for path, text in placeholders.items() if text != STAND_IN}
    if not own:
        message = "the files do not give this value, so a stand-in took its place and it was not checked"
        return Problem(
            next(iter(placeholders)), message, "to have it checked, pass the value with -f or --set"
        )
    names = list(dict.fromkeys(f"`{without_default(text)[:60]}`" for text in own.values()))
    message = f"{first_few(names)} {'look like placeholders' if names[1:] else 'looks like a placeholder'}"
    return Problem(next(iter(own)), f"{message}; values that hold one were not checked")


def _reads_scripts(rule: str) -> bool:
    """These rules tell a script's own variables from placeholders themselves."""
    return rule in catalogue() and catalogue()[rule].subject in ("commands", "neighbours")
