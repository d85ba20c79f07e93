"""Schema errors in plain words."""

import json
import re
from typing import Any

from cronproof.inputs.schema.definitions import Definitions, Schema
from cronproof.inputs.schema.releases import NEWEST_MINOR, FieldHistory
from cronproof.model.cronjob import POD_METADATA
from cronproof.model.problems import Edit, Fix, Problem, set_to
from cronproof.secrets import redact
from cronproof.support.keypaths import KeyPath
from cronproof.support.words import closest, count, listing, quoted

_TYPE_NAMES = {
    "string": "a string",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "array": "a list",
    "object": "a mapping",
}
_SHAPES = {"array": "\n    - ...", "object": "\n    key: value", "boolean": " true", "integer": " 1"}
_EXAMPLES = {
    "schedule": '"0 3 * * *"',
    "image": "registry.example.com/team/job@sha256:<digest>",
    "name": "my-job",
}


def _label(path: KeyPath) -> str:
    return f"`{path[-2]}[{path[-1]}]`" if isinstance(path[-1], int) else f"`{path[-1][:80]}`"


def _entry(path: KeyPath) -> str:
    return "-" if isinstance(path[-1], int) else f"{path[-1][:80]}:"


def _stage(path: KeyPath) -> str:
    if path[: len(POD_METADATA) + 1] == (*POD_METADATA, "finalizers"):
        return "the CronJob is accepted, but no Pod is ever created"
    if path[:3] == ("spec", "jobTemplate", "metadata") and len(path) > 4:
        return "the CronJob is accepted, but no Job is ever created"
    return "the cluster refuses it"


def type_problem(path: KeyPath, value: Any, wanted: str | list[str]) -> Problem:
    """Never shows the value, which may be a secret."""
    types = [wanted] if isinstance(wanted, str) else wanted
    found = {bool: "a boolean", int: "a number", float: "a decimal number", str: "a string", list: "a list"}
    message = (
        f"{_label(path)} must be {listing([_TYPE_NAMES[name] for name in types], 'or')}, "
        f"but this is {found.get(type(value), 'a mapping')}; the cluster refuses it"
    )
    if types == ["string"] and not isinstance(value, dict | list):
        why = " (y, n, yes, no, on and off are booleans)" if isinstance(value, bool) else ""
        hint = f'put it in quotes{why}:\n  {_entry(path)} "..."'
        return Problem(path, message, hint, Fix(Edit("quote", path), is_safe=True))
    if types == ["string"] and isinstance(value, dict) and isinstance(path[-1], int):
        return Problem(
            path, message, "a `: ` in it makes it a mapping, so put all of it in quotes:\n  - '...: ...'"
        )
    if (
        types == ["integer"]
        and isinstance(value, str)
        and value.isascii()
        and value.isdigit()
        and len(value) < 10
    ):
        fix = set_to(path, int(value), is_safe=True) if value[0] != "0" else None  # "0644" could mean either
        return Problem(path, message, f"drop the quotes:\n  {_entry(path)} {value}", fix)
    if types == ["boolean"] and value in ("true", "false"):
        fix = set_to(path, value == "true", is_safe=True)
        return Problem(path, message, f"drop the quotes:\n  {_entry(path)} {value}", fix)
    return Problem(path, message, f"write it in this form:\n  {_entry(path)}{_SHAPES.get(types[0], ' ...')}")


def version_problem(path: KeyPath, history: FieldHistory, kube_minor: int | None) -> Problem:
    kube_minor = kube_minor or NEWEST_MINOR
    first, label, hint = history.first_honoured, _label(path), f"remove `{path[-1]}`"
    if history.removed and history.removed <= kube_minor:
        return Problem(path, f"{label} was removed in Kubernetes 1.{history.removed}, which refuses it", hint)
    gate = f"the feature gate {history.gate}"
    need = f"Kubernetes 1.{first}" if first else f"{gate}, which no release up to 1.{NEWEST_MINOR} turns on"
    if history.exists_in(kube_minor):
        effect = f"silently drops it while {gate if first else 'the gate'} is off"
        hint += ", or ignore this finding if the cluster has the gate on"
    else:
        effect = "does not have the field and refuses it"
    hint += f", or upgrade the cluster and pass --kube-version 1.{first}" if first else ""
    return Problem(path, f"{label} needs {need}; 1.{kube_minor} {effect}", hint)


def constraint_problem(error: Any, path: KeyPath, schema: Definitions) -> tuple[str, Problem]:
    keyword, holder = error.kind.name, schema.holder_of(error.schema_path)
    if keyword == "required":
        return "missing-field", _missing((*path, error.kind.value), holder, schema)
    if keyword == "propertyNames":
        key = error.kind.error.instance
        holder = holder.get("propertyNames", holder)
        message = f"the key {quoted(key)} {holder['description']}; {_stage((*path, key))}"
        return "invalid-value", Problem(
            (*path, key), message, "use a key such as:\n  example.com/run-book: ..."
        )
    value = error.instance
    shown = (
        f" {quoted(redact(value[:1000]))}"
        if isinstance(value, str)
        else f" {value}"
        if isinstance(value, int)
        else ""
    )
    fix = None
    if keyword == "enum":
        demand = f"must be {listing(filter(None, holder['enum']), 'or')}"
        demand += f" ({holder['remark']})" if "remark" in holder else ""
        choice = closest(str(value), holder["enum"]) or next(filter(None, holder["enum"]))
        written = json.dumps(choice) if choice in ("True", "False") else choice
        hint = f"write, for example:\n  {_entry(path)} {written}"
        fix = set_to(path, choice) if choice.lower() == str(value).lower() else None
    else:
        demand = _bound(keyword, holder)
        hint = f"remove it:\n  # {_entry(path)} ..." if _forbids(keyword, holder) else ""
        hint = hint or f"write, for example:\n  {_entry(path)} {_nearest(value, keyword, holder)}"
    problem = Problem(path, f"{_label(path)}{shown} {demand}; {_stage(path)}", hint, fix)
    return holder.get("rule", "invalid-value"), problem


def _forbids(keyword: str, holder: Schema) -> bool:
    return keyword in ("not", "maxItems", "maxProperties") and not holder[keyword]


def _nearest(value: Any, keyword: str, holder: Schema) -> str:
    """A value like the refused one that would pass, where there is an obvious one."""
    if keyword in ("minimum", "maximum"):
        is_octal_mode = holder.get("maximum") == 0o777 and re.fullmatch("[0-7]{3}", str(value))
        return f"0{value}" if is_octal_mode else str(holder[keyword])
    if isinstance(value, str) and redact(value[:200]) == value[:200]:
        slug = re.sub(r"[^a-z0-9]+", "-", value.lower())[: holder.get("maxLength", 63)].strip("-")
        is_quantity = "quantity" in holder.get("description", "")
        unit = re.sub(r"(?i) ?([kmgt])i?b?$", lambda match: f"{match[1].upper()}i", value)
        for text in (unit,) if is_quantity else (value.strip(), value.strip("/"), slug):
            refused = re.search(holder.get("not", {}).get("pattern", "(?!)"), text)
            passes = re.search(holder.get("pattern", ""), text) and not refused and "format" not in holder
            if text and text != value and passes:
                return json.dumps(text[:200])
    return "..."


def _bound(keyword: str, holder: Schema) -> str:
    if "description" in holder:
        return str(holder["description"])
    match keyword:
        case "minimum":
            return f"must be at least {holder['minimum']}"
        case "maximum":
            return f"must be at most {holder['maximum']}"
        case "minItems":
            return f"needs at least {count(holder['minItems'], 'item')}"
        case "maxItems":
            return f"can have at most {count(holder['maxItems'], 'item')}"
        case "maxLength":
            return f"can have at most {count(holder['maxLength'], 'character')}"
        case "uniqueItems":
            return "has the same item twice"
    return "must not be empty"


def _missing(path: KeyPath, holder: Schema, schema: Definitions) -> Problem:
    node = schema.at(path)
    conditional = holder.get("description", "").startswith("is required")
    example = _EXAMPLES.get(str(path[-1])) or " | ".join(node.get("enum", ()))
    written = f" {example}" if example else _SHAPES.get(str(node.get("type")), " ...")
    return Problem(
        path,
        f"{_label(path)} {holder['description'] if conditional else 'is missing'}; the cluster refuses it",
        f"add:\n  {_entry(path)}{written}",
    )
