"""JSON files, of one value or several in a row."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.scalars import whole_if_exact
from cronproof.inputs.reading.types import MAX_NESTING, Duplicate, Position, ReadError, position_at, too_deep
from cronproof.support.keypaths import KeyPath

_SPACE = re.compile(r"[ \t\n]*")
_SEPARATORS = re.compile(r"[ \t\n,:]*")
_SURROGATE_ESCAPE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)
_SKIPPER = json.JSONDecoder(strict=False, parse_int=str)

_Member = tuple[str | int, int, int]  # key or index, where it starts, where its value starts


def json_documents(text: str, first_line: int) -> list[Document]:
    """Raises ReadError."""
    # Go reads half a surrogate pair as U+FFFD.
    text = _SURROGATE_ESCAPE.sub(lambda match: "\\ufffd" if match[1] else match[0], text)
    documents: list[Document] = []
    end = line_start = counted = 0
    while (start := _skip(_SPACE, text, end)) < len(text):
        data, end, has_duplicates = _decode(text, start)
        first_line += text.count("\n", counted, start)
        line_start, counted = max(line_start, text.rfind("\n", counted, start) + 1), start
        margin = " " * min(start - line_start, 10_000)
        documents.append(JsonDocument(margin + text[start:end], first_line, data, has_duplicates))
    return documents


def _decode(text: str, start: int) -> tuple[Any, int, bool]:
    has_duplicates = False

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        nonlocal has_duplicates
        entries = dict(pairs)
        has_duplicates |= len(entries) < len(pairs)
        return entries

    def refuse(word: str) -> None:
        raise json.JSONDecodeError(f"{word} is not a JSON value", text, text.find(word, start))

    decoder = json.JSONDecoder(
        object_pairs_hook=mapping,
        parse_float=lambda digits: whole_if_exact(max(-1e308, min(float(digits), 1e308))),
        parse_int=lambda digits: int(digits) if len(digits) < 20 else float(digits[:300]),
        parse_constant=refuse,
    )
    try:
        data, end = decoder.raw_decode(text, start)
    except json.JSONDecodeError as error:
        message = f"invalid JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}"
        raise ReadError(message, position_at(text, error.pos)) from None
    except RecursionError:
        raise too_deep(position_at(text, start)) from None
    if _is_too_deep(data):
        raise too_deep(position_at(text, start))
    return data, end, has_duplicates


def _is_too_deep(data: Any) -> bool:
    level = [data]
    for _ in range(MAX_NESTING + 1):
        level = [
            child
            for node in level
            if isinstance(node, dict | list)
            for child in (node.values() if isinstance(node, dict) else node)
        ]
        if not level:
            return False
    return True


def _skip(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    return match.end() if match else start


class JsonDocument(Document):
    is_json = True

    def __init__(self, text: str, first_line: int, data: Any, has_duplicates: bool) -> None:
        super().__init__(text, first_line)
        self.data = data
        self._root = _skip(_SPACE, text, 0)
        self._members_by_start: dict[int, dict[str | int, _Member]] = {}
        self._line_starts: list[int] = []
        if has_duplicates:
            self.duplicates = list(self._find_duplicates(self._root, ()))

    def locate(self, path: KeyPath) -> Position:
        offset = value = self._root
        for key in path:
            if value not in self._members_by_start:
                self._members_by_start[value] = {member[0]: member for member in self._members(value)}
            if key not in self._members_by_start[value]:
                break
            _, offset, value = self._members_by_start[value][key]
        return self._position(offset)

    def _position(self, offset: int) -> Position:
        self._line_starts = self._line_starts or [0, *(match.end() for match in re.finditer("\n", self.text))]
        line = bisect_right(self._line_starts, offset) - 1
        return line, offset - self._line_starts[line]

    def _members(self, start: int) -> Iterator[_Member]:
        text, index, end = self.text, 0, start + 1
        while text[start] in "[{" and text[offset := _skip(_SEPARATORS, text, end)] not in "]}":
            key, value = index, offset
            if text[start] == "{":
                key, end = _SKIPPER.raw_decode(text, offset)
                value = _skip(_SEPARATORS, text, end)
            yield key, offset, value
            end = _SKIPPER.raw_decode(text, value)[1]
            index += 1

    def _find_duplicates(self, start: int, path: KeyPath) -> Iterator[Duplicate]:
        seen: dict[str | int, tuple[int, int]] = {}
        for key, offset, value in self._members(start):
            if key in seen:
                one, other = (_SKIPPER.raw_decode(self.text, at)[0] for at in (seen[key][1], value))
                first, second = self._position(seen[key][0]), self._position(offset)
                yield Duplicate((*path, key), first, second, is_same=one == other, was_empty=one is None)
            seen[key] = offset, value
            yield from self._find_duplicates(value, (*path, key))
