"""A manifest less what the API server fills in or leaves out, so that it can be compared with a live one."""

from typing import Any

from cronproof.inputs.policies import facts
from cronproof.model.quantity import parse_quantity
from cronproof.registry.reference import split_reference

_USERS_OWN = ("labels", "annotations", "nodeSelector", "matchLabels", "volumeAttributes")


def without_defaults(node: Any, above: str = "") -> Any:
    if isinstance(node, list):
        return [without_defaults(item, above) for item in node]
    if not isinstance(node, dict) or above in _USERS_OWN:
        return node
    kept = {}
    for key, value in node.items():
        is_amount = above in ("limits", "requests") or key == "sizeLimit"
        plain = parse_quantity(str(value)) if is_amount else without_defaults(value, key)
        if plain not in (None, "", [], {}) and value != _default(node, above, key):
            kept["serviceAccountName" if key == "serviceAccount" else key] = plain
    return kept


def _default(mapping: dict[str, Any], above: str, key: str) -> Any:
    if key in ("imagePullPolicy", "pullPolicy"):
        return split_reference(str(mapping.get("image") or mapping.get("reference"))).default_pull_policy
    defaults = facts("api-defaults")
    return defaults.get(f"{above}.{key}", defaults.get(key))
