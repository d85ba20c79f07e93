"""A `kubernetes_cron_job` resource as the manifest that hashicorp/kubernetes sends to the cluster."""

import re
from typing import Any

from cronproof.inputs.origins.marked import Marked
from cronproof.inputs.policies import facts
from cronproof.inputs.rendering.unknowns import is_unknown, unknown
from cronproof.inputs.schema.definitions import Schema, definitions
from cronproof.inputs.terraform.values import Resource
from cronproof.inputs.untyped import as_text

API_VERSIONS = {"kubernetes_cron_job": "batch/v1beta1", "kubernetes_cron_job_v1": "batch/v1"}
_PROVIDER = facts("terraform")


def manifest_of(resource_type: str, settings: Resource) -> Marked:
    manifest: Marked = _converted(settings, definitions(None).root, "")
    manifest.update(apiVersion=API_VERSIONS[resource_type], kind="CronJob")
    manifest.marks.update(dict.fromkeys(("apiVersion", "kind"), settings.marks[""]))
    if isinstance(manifest.get("metadata"), dict):
        manifest["metadata"].setdefault("namespace", "default")
    return manifest


def _converted(value: Any, reference: Schema, field: str) -> Any:
    type_name, schema = definitions(None).resolve(reference)
    wanted = schema.get("type")
    if isinstance(value, list):
        if wanted == "array":
            return [_converted(each, schema["items"], field) for each in _items(value, field)]
        return _converted(value[0], reference, field) if value and isinstance(value[0], Resource) else value
    if isinstance(value, dict) and "properties" in schema:
        return _object(value, schema["properties"], type_name)
    if isinstance(value, dict):
        inner = schema.get("additionalProperties") or {}
        items = {key: _converted(each, inner, "") for key, each in value.items() if each is not None}
        return Marked(items, getattr(value, "marks", {}))
    return value if is_unknown(value) or value is None else _scalar(value, wanted, field)


def _items(items: list[Any], field: str) -> list[Any]:
    if field != "sources":
        return ["" if each is None else each for each in items]
    # One block of a projected volume may hold what are several sources to Kubernetes.
    return [
        Resource({key: [block]}, {key: block.marks[""]})
        for each in items
        if isinstance(each, Resource)
        for key, blocks in each.items()
        for block in (blocks if isinstance(blocks, list) else [])
        if isinstance(block, Resource)
    ]


def _object(settings: dict[str, Any], properties: Schema, type_name: str) -> Marked:
    by_letters = {key.lower(): key for key in properties}
    marks = getattr(settings, "marks", {})
    result = Marked(_PROVIDER["defaults"].get(type_name), {"": marks[""]} if "" in marks else {})
    for name, value in settings.items():
        letters = _PROVIDER["renamed"].get(name, name).replace("_", "").lower()
        field = by_letters.get(letters) or by_letters.get(f"{letters}s") or name
        if type_name in _PROVIDER["one-of"] and name in getattr(settings, "doubtful", ()):
            result[unknown(name)] = unknown(name)
            continue
        converted = _converted(value, properties.get(field, {}), field)
        if converted not in (None, "", []) and not (field in _PROVIDER["unset-by-zero"] and converted == 0):
            result[field] = converted
            result.marks.update({field: marks[name]} if name in marks else {})
    if type_name == "JobSpec":
        result.update({"completions": 1} if "parallelism" in result and "completions" not in result else {})
        if not (is_unknown(mode := result.get("completionMode")) or mode == "Indexed"):
            result.pop("backoffLimitPerIndex", None)
            result.pop("maxFailedIndexes", None)
    return result


def _scalar(value: Any, wanted: Any, field: str) -> Any:
    """Terraform converts between texts, numbers and booleans as the provider asks."""
    text = as_text(value)
    if field in _PROVIDER["octal"] and re.fullmatch("[0-7]{1,9}", text):
        return int(text, 8)
    if wanted == "boolean":
        return {"true": True, "false": False}.get(text, value)
    if (wanted == "integer" or field == "port") and re.fullmatch(r"-?[0-9]{1,18}", text):
        return int(text)
    return text if wanted == "string" else value
