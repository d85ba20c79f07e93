"""Paths of keys and indexes into YAML or JSON data."""

from collections.abc import Callable, Iterable, Iterator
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


def children_of(node: Any) -> Iterable[tuple[Any, Any]]:
    """Each key or index with its value. A scalar has none."""
    return node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()


def texts_in(node: Any, path: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    """Each value that is a string, at any depth."""
    if isinstance(node, str):
        yield path, node
    for key, child in children_of(node):
        yield from texts_in(child, (*path, key))


def with_texts(node: Any, change: Callable[[str], Any], change_key: Callable[[str], str] = str) -> Any:
    """A copy in which each string is changed."""
    if isinstance(node, dict):
        return {change_key(key): with_texts(each, change, change_key) for key, each in node.items()}
    if isinstance(node, list):
        return [with_texts(each, change, change_key) for each in node]
    return change(node) if isinstance(node, str) else node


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
