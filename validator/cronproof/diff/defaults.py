"""A manifest less what the API server fills in or leaves out, so that it can be compared with a live one."""

from typing import Any

from cronproof.model.quantity import parse_quantity
from cronproof.registry.reference import split_reference

# By the key above, if it matters, and the field's own. From the defaults of Kubernetes' core and batch APIs.
_DEFAULTS: dict[str, Any] = {
    "dnsPolicy": "ClusterFirst",
    "schedulerName": "default-scheduler",
    "spec.terminationGracePeriodSeconds": 30,
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
    "ports.protocol": "TCP",
    "fieldRef.apiVersion": "v1",
    "resourceFieldRef.divisor": "0",
    "defaultMode": 0o644,
    "serviceAccountToken.expirationSeconds": 3600,
    "spec.volumeMode": "Filesystem",
    "onPodConditions.status": "True",
    "httpGet.path": "/",
    "httpGet.scheme": "HTTP",
    "timeoutSeconds": 1,
    "periodSeconds": 10,
    "successThreshold": 1,
    "failureThreshold": 3,
    "initialDelaySeconds": 0,
    "hostPort": 0,
    # Only these are dropped when they are false. The others, such as `privileged`, are kept.
    **dict.fromkeys(
        ("readOnly", "stdin", "stdinOnce", "tty", "hostNetwork", "hostPID", "hostIPC", "fileKeyRef.optional"),
        False,
    ),
}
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
        image = split_reference(str(mapping.get("image") or mapping.get("reference")))
        return "Always" if image.tag == "latest" or not (image.tag or image.digest) else "IfNotPresent"
    return _DEFAULTS.get(f"{above}.{key}", _DEFAULTS.get(key))
