"""Positions in a document that the quick reader took. It records none, since most have no finding.

There, the entries of a mapping or list start lines of their own, at one column and in the order of the data.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, chain, islice
from typing import Any

from cronproof.inputs.reading.quick import KEY
from cronproof.inputs.reading.types import Position
from cronproof.support.keypaths import KeyPath, has_key
from cronproof.support.lazy_regex import lazy_regex

# From a key, or from the start of the text, to the first entry below it.
_TO_FIRST_ENTRY = lazy_regex(rf"(?:(?:{KEY}):|\A)(?: *+(?:#.*+)?\n)++ *+", re.ASCII)


class BlockEntries:
    def __init__(self, text: str, lines: Sequence[str]) -> None:
        self._text = f"\n{text}"
        self._line_starts = list(accumulate((len(line) + 1 for line in lines), initial=1))
        self._offsets: dict[int, dict[str | int, int]] = {}  # of each entry, by the id of what holds it

    def locate(self, data: Any, path: KeyPath) -> Position | None:
        """None inside a flow collection, which only the exact reader marks."""
        node, offset, is_item = data, 0, False
        for key in path:
            if not has_key(node, key):
                break
            offsets = self._offsets.get(id(node)) or self._find(node, offset, is_item)
            if key not in offsets:
                return None
            node, offset, is_item = node[key], offsets[key], isinstance(key, int)
        if not offset and data:
            offset = min(self._find(data, 0, False).values())
        line = bisect_right(self._line_starts, offset) - 1
        return (line, offset - self._line_starts[line]) if offset else (0, 0)

    def _find(self, node: Any, offset: int, is_item: bool) -> dict[str | int, int]:
        """`offset` is that of the key or item whose value it is."""
        text = self._text
        if below := None if is_item else _TO_FIRST_ENTRY.match(text, offset):
            offset = below.end()
        elif not is_item or text[offset] in "[{":
            return {}
        start = text.rfind("\n", 0, offset)
        if isinstance(node, list):
            items = islice(_entry(offset - start - 1, "- +").finditer(text, start), len(node))
            offsets: dict[str | int, int] = dict(enumerate(map(re.Match.end, items)))
        else:
            keys = _entry(offset - start - 1, r"(?=[^-#\s])").finditer(text, offset)
            offsets = dict(zip(node, chain([offset], map(re.Match.end, keys)), strict=False))
        self._offsets[id(node)] = offsets
        return offsets


@cache
def _entry(column: int, start: str) -> re.Pattern[str]:
    return re.compile("\n" + " " * column + start)
