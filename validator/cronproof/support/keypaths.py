"""Paths of keys and indexes into YAML or JSON data."""

from collections.abc import Iterator
from typing import Any

KeyPath = tuple[str | int, ...]


def has_key(node: Any, key: str | int) -> bool:
    if isinstance(node, list):
        return isinstance(key, int) and key < len(node)
    return isinstance(node, dict) and key in node


def value_at(node: Any, path: KeyPath) -> Any:
    """None where the path leads nowhere."""
    for key in path:
        if isinstance(node, dict):
            node = node.get(key)
        elif has_key(node, key):
            node = node[key]
        else:
            return None
    return node


def path_text(path: KeyPath) -> str:
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in path).removeprefix(".")


def mapping_at(node: Any, *path: str) -> dict[str, Any]:
    found = value_at(node, path)
    return found if isinstance(found, dict) else {}


def list_at(node: Any, *path: str) -> list[Any]:
    found = value_at(node, path)
    return found if isinstance(found, list) else []


def mappings_at(node: Any, *path: str) -> list[dict[str, Any]]:
    return [item for item in list_at(node, *path) if isinstance(item, dict)]


def differences(old: Any, new: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, Any, Any]]:
    """Each deepest path at which the two differ, with both values. A missing value is None."""
    if old == new:
        return
    if all(isinstance(each, dict | None) for each in (old, new)) and (old or new):
        for key in {**(old or {}), **(new or {})}:
            yield from differences(value_at(old, (key,)), value_at(new, (key,)), (*path, key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, (*path, index))
    else:
        yield path, old, new
