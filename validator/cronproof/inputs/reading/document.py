"""A document that can say where each of its keys is."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from cronproof.inputs.reading.positions import BlockEntries
from cronproof.inputs.reading.quick import Unusual, read_quick
from cronproof.inputs.reading.types import Duplicate, Marks, Position
from cronproof.support.keypaths import KeyPath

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
            return word in self.text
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
        self._marked: tuple[Any, Marks] | None = None
        self._entries: BlockEntries | None = None
        try:
            self.data = read_quick(text)
        except Unusual:
            self.data = self._read_exactly()

    def _read_exactly(self) -> Any:
        from cronproof.inputs.reading.exact import read_exact

        data, marks, self.duplicates = read_exact(self.text)
        self._marked = data, marks
        return data

    def locate(self, path: KeyPath) -> Position:
        if not self._marked:
            self._entries = self._entries or BlockEntries(self.text, self.lines)
            if position := self._entries.locate(self.data, path):
                return position
            self._read_exactly()
        assert self._marked
        node, marks = self._marked
        is_mapping = node and isinstance(node, dict)
        position = marks.get((id(node), next(iter(node))), (0, 0)) if is_mapping else (0, 0)
        for key in path:
            if not (found := marks.get((id(node), key))):
                break
            position, node = found, node[key]
        return position
