"""A document that can say where each of its keys is."""

from collections.abc import Sequence
from functools import cached_property
from itertools import count
from typing import Any

from cronproof.inputs.reading.quick import Unusual, column_of, read_quick
from cronproof.inputs.reading.types import Duplicate, Marks, Position
from cronproof.support.keypaths import KeyPath, has_key

_LONG = 10_000


class Document:
    """`first_line` counts from 1 in the file. Positions count from 0 in `text`."""

    is_json = False

    def __init__(self, text: str, first_line: int) -> None:
        self.text = text
        self.first_line = first_line
        self.data: Any = None
        self.duplicates: Sequence[Duplicate] = ()
        self._lines: list[str] | None = None

    @property
    def lines(self) -> list[str]:
        if self._lines is None:
            self._lines = self.text.split("\n")
        return self._lines

    def mentions(self, word: str) -> bool:
        """`word in text`, for a question that each item of a long List asks."""
        if len(self.text) < _LONG:
            return word[0] in self.text and word in self.text  # one character is found ten times as fast
        if word not in self._mentioned:
            self._mentioned[word] = word in self.text
        return self._mentioned[word]

    @cached_property
    def _mentioned(self) -> dict[str, bool]:
        return {}

    def locate(self, path: KeyPath) -> Position:
        """Where the key or list item is; for one that is missing, its nearest parent."""
        raise NotImplementedError


class YamlDocument(Document):
    def __init__(self, text: str, first_line: int) -> None:
        """Raises ReadError."""
        super().__init__(text, first_line)
        self._exactly_marked: tuple[Any, Marks] | None = None
        try:
            self.data, self._holders, self._keys = read_quick(text)
        except Unusual:
            self.data = self._read_exactly()[0]

    def _read_exactly(self) -> tuple[Any, Marks]:
        from cronproof.inputs.reading.exact import read_exact

        data, marks, self.duplicates = read_exact(self.text)
        self._exactly_marked = data, marks
        return data, marks

    def locate(self, path: KeyPath) -> Position:
        if not self._exactly_marked and (number := self._line_of(path)) is not None:
            return number, column_of(self.lines[number])
        data, marks = self._exactly_marked or self._read_exactly()
        holder, key = _last_step(data, path)
        return marks.get((id(holder), key), (0, 0))

    def _line_of(self, path: KeyPath) -> int | None:
        """None inside a flow collection, which only the exact reader marks."""
        holder, key = _last_step(self.data, path)
        number = self._line_adding(holder, key)
        if number is None and isinstance(holder, list):  # an item starts with its first key
            return self._line_adding(*_last_step(holder[key], ()))
        return number

    def _line_adding(self, holder: Any, key: Any) -> int | None:
        if len(self.text) >= _LONG:
            return self._line_numbers.get((id(holder), key))
        number = -1
        try:
            while self._holders[number := self._keys.index(key, number + 1)] is not holder:
                pass
        except ValueError:
            return None
        return number

    @cached_property
    def _line_numbers(self) -> dict[tuple[int, Any], int]:
        return dict(zip(zip(map(id, self._holders), self._keys, strict=True), count()))


def _last_step(node: Any, path: KeyPath) -> tuple[Any, Any]:
    """The mapping or list in which the path ends, with its key there; or else the node's own first key."""
    holder, last = node, next(iter(node), None) if isinstance(node, dict) else None
    for key in path:
        if not (key in node if type(node) is dict else has_key(node, key)):
            break
        holder, last, node = node, key, node[key]
    return holder, last
