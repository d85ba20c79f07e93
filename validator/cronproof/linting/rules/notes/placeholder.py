"""Some values are placeholders, such as `${IMAGE}`, and were not checked.

The rest of the CronJob is checked as usual. Scripts are not searched, since `${NAME}` is ordinary shell
there.
"""

from typing import Any

from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.unrendered import (
    placeholder_for,
    placeholder_in,
    placeholder_key,
    variables,
    without_default,
)
from cronproof.linting.rules import catalogue
from cronproof.model.problems import Problem, Problems
from cronproof.support.keypaths import KeyPath, value_at
from cronproof.support.words import listing

HELP = "lint it with the values filled in:\n  envsubst < FILE | cronproof lint -"

_HOLD_FOR_ANY_VALUE = ("plain-secret", "shell-", "duplicate-name", "service-selects-pods", "env-reference")


def outside_text(problems: Problems, placed: SourcedObject) -> Problems:
    """In rendered output, braces that nothing will fill in are text, and their problems stand."""
    manifest, literal = placed.manifest, placed.source.literal
    has_variables = placed.document.mentions("${") and "${" not in literal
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
    return final + _in_place_of(others, manifest, has_variables=has_variables)


def _in_place_of(problems: Problems, manifest: dict[str, Any], *, has_variables: bool) -> Problems:
    """One note in place of every problem with a value that is not final."""
    placeholders: dict[KeyPath, str] = dict(variables(manifest)) if has_variables else {}
    may_gain_keys = []
    kept = []
    for rule, problem in problems:
        path = problem.path
        in_key = rule in ("unknown-field", "invalid-value") and placeholder_key(path[-1])
        value = value_at(manifest, path)
        text = in_key or (placeholder_for(path, value) if rule == "field-type" else placeholder_in(value))
        if not text or rule.startswith(_HOLD_FOR_ANY_VALUE) or _reads_scripts(rule):
            kept.append((rule, problem))
            continue
        placeholders[path] = text
        may_gain_keys += [path[:-1]] if in_key else []
    if not placeholders:
        return problems
    kept = [entry for entry in kept if entry[0] != "missing-field" or entry[1].path[:-1] not in may_gain_keys]
    names = list(dict.fromkeys(f"`{without_default(text)[:60]}`" for text in placeholders.values()))
    shown = listing([*names[:3], *([f"{len(names) - 3} more"] if names[3:] else [])])
    message = f"{shown} {'look like placeholders' if names[1:] else 'looks like a placeholder'}"
    return [
        *kept,
        (
            "placeholder",
            Problem(next(iter(placeholders)), f"{message}; values that hold one were not checked"),
        ),
    ]


def _reads_scripts(rule: str) -> bool:
    """These rules tell a script's own variables from placeholders themselves."""
    return rule in catalogue() and catalogue()[rule].subject in ("commands", "neighbours")
