"""A document that can say where each of its keys is."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from cronproof.inputs.reading.quick import Unusual, read_quick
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
        self._exactly_marked: tuple[Any, Marks] | None = None
        try:
            self.data = read_quick(text)
        except Unusual:
            self.data = self._read_exactly()

    def _read_exactly(self) -> Any:
        from cronproof.inputs.reading.exact import read_exact

        data, marks, self.duplicates = read_exact(self.text)
        self._exactly_marked = data, marks
        return data

    @cached_property
    def _quickly_marked(self) -> tuple[Any, Marks]:
        """Most documents have no finding, so positions come from a second reading."""
        marks: Marks = {}
        return read_quick(self.text, marks), marks

    def locate(self, path: KeyPath) -> Position:
        marked, marks = self._exactly_marked or self._quickly_marked
        is_mapping = marked and isinstance(marked, dict)
        position = marks.get((id(marked), next(iter(marked))), (0, 0)) if is_mapping else (0, 0)
        node = self.data
        for key in path:
            if found := marks.get((id(marked), key)):
                position, marked, node = found, marked[key], node[key]
            elif self._exactly_marked or not has_key(node, key):
                break
            else:  # inside a flow collection, which only the exact reader marks
                self._read_exactly()
                return self.locate(path)
        return position
