"""Following references that may form loops."""

from collections.abc import Callable, Iterable
from typing import TypeVar

_Node = TypeVar("_Node")


def reachable(starts: Iterable[_Node], following: Callable[[_Node], Iterable[_Node]]) -> set[_Node]:
    """The starts, and all that they lead to."""
    found, waiting = set[_Node](), list(starts)
    while waiting:
        if (node := waiting.pop()) not in found:
            found.add(node)
            waiting += following(node)
    return found
