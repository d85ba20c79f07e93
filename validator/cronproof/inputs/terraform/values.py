"""Terraform's values, as Python's. What is not known is a text, as `unknowns.unknown` makes it."""

from collections.abc import Sequence
from typing import Any

from cronproof.inputs.origins.marked import Mark, Marked
from cronproof.inputs.untyped import as_text

MAX_SIZE = 2**22  # of a text or a list


class NotKnown(Exception):
    """The expression depends on something that only Terraform's run has."""


class Written(str):
    """A text that knows where each of its lines was written."""

    __slots__ = ("file", "rows")
    file: str
    rows: Sequence[int]

    @classmethod
    def at(cls, text: str, file: str, rows: Sequence[int]) -> "Written":
        made = cls(text)
        made.file, made.rows = file, rows
        return made

    def mark(self, line: int) -> Mark:
        return self.file, self.rows[min(line, len(self.rows) - 1)]


class StringSet(list[Any]):
    """Each element is its own key."""


class Resource(Marked):
    """The settings of a block. An attribute that it lacks is one that the provider computes."""

    doubtful: frozenset[str] = frozenset()  # the types of those `dynamic` blocks whose number is not known


def to_text(value: Any) -> str:
    if value is None or isinstance(value, dict | list):
        raise TypeError("not a text")
    return (
        value if isinstance(value, str) else as_text(to_number(value) if isinstance(value, float) else value)
    )


def to_number(value: Any) -> int | float:
    number = value if isinstance(value, int) else float(value)
    if abs(number) > 2**63:
        raise NotKnown
    return int(number) if number == int(number) else number


def to_bool(value: Any) -> bool:
    return {"true": True, "false": False}[to_text(value)]


def pairs_of(collection: Any) -> list[tuple[Any, Any]]:
    if isinstance(collection, dict):
        return sorted(collection.items())
    if not isinstance(collection, list):
        raise NotKnown
    return (
        [(each, each) for each in collection]
        if isinstance(collection, StringSet)
        else [*enumerate(collection)]
    )
