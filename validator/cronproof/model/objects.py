"""The Kubernetes objects in a document."""

from collections.abc import Iterator
from typing import Any

from cronproof.support.keypaths import KeyPath, value_at


def objects_in(data: Any) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
    """Each object with its path: the document itself, or the items of a List."""
    if not isinstance(data, dict):
        return
    kind, items = data.get("kind"), data.get("items")
    if not (isinstance(kind, str) and kind.endswith("List") and isinstance(items, list)):
        yield (), data
        return
    implied = (
        {"apiVersion": data.get("apiVersion"), "kind": kind.removesuffix("List")} if kind != "List" else {}
    )
    for index, item in enumerate(items):
        if isinstance(item, dict):
            yield ("items", index), (item if "kind" in item else implied | item)


def is_cronjob(manifest: dict[str, Any]) -> bool:
    """True for a botched apiVersion or kind too, but not for another API group's CronJob."""
    kind, version = manifest.get("kind"), manifest.get("apiVersion")
    if (
        isinstance(version, str)
        and "." in version.partition("/")[0]
        and not version.startswith("batch.k8s.io")
    ):
        return False
    if isinstance(kind, str) and kind.lower() == "cronjob":
        # Without these it is a reference to a CronJob, or some tool's settings.
        return version is not None or "spec" in manifest or "metadata" in manifest
    return str(version).startswith("batch/") and value_at(manifest, ("spec", "jobTemplate")) is not None


def is_kubernetes_kind(manifest: dict[str, Any]) -> bool:
    """False for a custom resource that only shares a built-in kind's name, such as Knative's Service."""
    version = manifest.get("apiVersion")
    if not isinstance(version, str):
        return False
    group = version.rpartition("/")[0]
    return "." not in group or group.endswith(".k8s.io")


def is_openshift_template(data: Any) -> bool:
    return isinstance(data, dict) and data.get("kind") == "Template" and holds_cronjob(data.get("objects"))


def holds_cronjob(node: Any) -> bool:
    """Whether a bare array, or a List inside a List, has a CronJob that kubectl will not reach."""
    if isinstance(node, list):
        return any(isinstance(item, dict) and (is_cronjob(item) or holds_cronjob(item)) for item in node)
    return any(path and (is_cronjob(item) or holds_cronjob(item)) for path, item in objects_in(node))


def object_name(manifest: dict[str, Any]) -> str:
    """`namespace/name`, or the name alone."""
    metadata = manifest.get("metadata")
    if not isinstance(metadata, dict):
        return ""
    name, namespace = metadata.get("name") or metadata.get("generateName") or "", metadata.get("namespace")
    return (f"{namespace}/{name}" if namespace else str(name))[:320]


def field_text(path: KeyPath, node: Any) -> str:
    """A key path with list items by name, so that it survives moved lines."""
    text = ""
    for key in path:
        node = node.get(key) if isinstance(node, dict) else value_at(node, (key,))
        if isinstance(key, str):
            text += f".{key}"
        else:
            name = node.get("name") if isinstance(node, dict) else None
            text += f"[{name.partition('=')[0] if isinstance(name, str) else key}]"
    return text[1:]
