"""The complete YAML reader, on libyaml's events. It defines the result that the quick reader must match."""

import re
from typing import Any, NamedTuple

import yaml

from cronproof.inputs.reading.scalars import key_text, resolve
from cronproof.inputs.reading.types import (
    MAX_ALIAS_NODES,
    MAX_NESTING,
    Duplicate,
    Marks,
    Position,
    ReadError,
    position_at,
    too_deep,
)
from cronproof.support.keypaths import KeyPath

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)

_TYPED_TAGS = {f"tag:yaml.org,2002:{name}" for name in ("int", "float", "bool", "null")}
_NOT_FINITE = re.compile(r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)")
_COLON_BEFORE_BRACKET = re.compile(r"(?<=\w):(?=[,\]}])")
_COLON_STAND_IN = "\U0010fffd"  # private use
_ESCAPED_SLASH = re.compile(r"(?<!\\)(?:\\\\)*+\\/")
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]")

# A pattern that ends where the cause starts, and how many lines before the error it can be.
_CAUSES = (
    (r" *(?=\t)", 0, "a tab is used to indent, and YAML allows only spaces"),
    (r"(?=```)", 0, "a Markdown code fence was copied with the manifest"),
    (r"[^:]*: +(?=\*[ /]|@|\? )", 0, "a value that starts with `*`, `@` or `?` needs quotes"),
    (r"[- ]*(?:[\w./-]+:)?(?=\xa0)", 1, "a no-break space (U+00A0) stands where YAML needs an ordinary one"),
    (r" *(?=// |/\*)", 2, "JSON has no comments, and those of YAML start with `#`"),
)


class Parsed(NamedTuple):
    data: Any
    marks: Marks
    duplicates: list[Duplicate]


class _Anchored(NamedTuple):
    value: Any
    nodes: int
    height: int


def read_exact(text: str) -> Parsed:
    """One document. Raises ReadError."""
    if bad := _UNPRINTABLE.search(text):
        raise ReadError(f"YAML cannot hold the character U+{ord(bad[0]):04X}", position_at(text, bad.start()))
    try:
        return _Builder(_with_colons_hidden(text)).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except (yaml.YAMLError, UnicodeError) as error:
        raise ReadError(str(error).split("\n")[0]) from None


def _with_colons_hidden(text: str) -> str:
    """In `[a:]`, kubectl reads the colon as part of the text, where libyaml refuses it."""
    return text if _COLON_STAND_IN in text else _COLON_BEFORE_BRACKET.sub(_COLON_STAND_IN, text)


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> ReadError:
    mark, opened = error.problem_mark, error.context_mark
    message = error.problem or "invalid YAML"
    if opened and (not mark or "expected ':'" in message or mark.line >= text.count("\n")):
        mark = opened  # the parser notices an unclosed thing only later, or at the end of the text
    position = min((mark.line, mark.column), position_at(text, len(text.rstrip()))) if mark else (0, 0)
    if "nesting depth" in message:  # libyaml looks ahead, so it can reach its own limit first
        return too_deep(position)
    return _likely_cause(text, position[0]) or ReadError(f"{message} {error.context or ''}".strip(), position)


def _likely_cause(text: str, line: int) -> ReadError | None:
    """The parser's own words seldom name these, and it may notice one only on a later line."""
    lines = text.split("\n", line + 1)
    for pattern, reach, cause in _CAUSES:
        for number in range(line, max(line - reach, 0) - 1, -1):
            if match := re.match(pattern, lines[number][:1000]):
                return ReadError(cause, (number, match.end()))
    return None


def _start(event: Any) -> Position:
    return event.start_mark.line, event.start_mark.column


class _Builder:
    def __init__(self, text: str) -> None:
        self.text = text
        self.flow_depth = 0
        self.next_event = LOADER(text).get_event
        self.marks: Marks = {}
        self.duplicates: list[Duplicate] = []
        self.anchors: dict[str, _Anchored] = {}
        self.discarded: list[Any] = []  # kept alive, because marks go by id
        self.nodes = self.alias_nodes = self.deepest = 0

    def document(self) -> Parsed:
        self.next_event()
        if isinstance(self.next_event(), yaml.StreamEndEvent):
            return Parsed(None, {}, [])
        data = self.node(self.next_event(), ())
        self.next_event()
        if not isinstance(extra := self.next_event(), yaml.StreamEndEvent):
            raise ReadError("a second document needs a line of `---` before it", _start(extra))
        return Parsed(data, self.marks, self.duplicates)

    def node(self, event: Any, path: KeyPath) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event, len(path))
        if len(path) > MAX_NESTING:
            raise too_deep(_start(event))
        nodes_before, deepest_before = self.nodes, self.deepest
        self.nodes, self.deepest = nodes_before + 1, len(path)
        if isinstance(event, yaml.ScalarEvent):
            value = self.scalar(event)
        else:
            self.flow_depth += bool(event.flow_style)
            value = self.mapping(path) if isinstance(event, yaml.MappingStartEvent) else self.sequence(path)
            self.flow_depth -= bool(event.flow_style)
        if event.anchor:
            self.discarded.append(value)
            self.anchors[event.anchor] = _Anchored(value, self.nodes - nodes_before, self.deepest - len(path))
        self.deepest = max(self.deepest, deepest_before)
        return value

    def alias(self, event: Any, depth: int) -> Any:
        if event.anchor not in self.anchors:
            message = "this alias has no finished `&anchor` of its name before it in the same document"
            raise ReadError(message, _start(event))
        value, nodes, height = self.anchors[event.anchor]
        self.nodes += nodes
        self.alias_nodes += nodes
        self.deepest = max(self.deepest, depth + height)
        if self.alias_nodes > MAX_ALIAS_NODES:
            message = f"aliases expand past the limit of {MAX_ALIAS_NODES:,} values"
            raise ReadError(message, _start(event), "input-limit")
        if self.deepest > MAX_NESTING:
            raise too_deep(_start(event))
        return value

    def scalar(self, event: Any) -> Any:
        """libyaml has grown more lenient than kubectl's parser, which refuses the first two."""
        text = event.value.replace(_COLON_STAND_IN, ":")
        if self.flow_depth and not event.style and "?" in text:
            raise ReadError("inside [ ] or { }, kubectl needs quotes around a value with `?`", _start(event))
        is_escapable = event.style == '"' and "/" in text
        if is_escapable and _ESCAPED_SLASH.search(self.text, event.start_mark.index, event.end_mark.index):
            raise ReadError("kubectl does not know the escape `\\/` in YAML; write `/`", _start(event))
        if event.tag not in _TYPED_TAGS and (event.style or event.tag):
            return text
        if _NOT_FINITE.fullmatch(text):
            raise ReadError("kubectl cannot send infinity or NaN; put it in quotes", _start(event))
        return resolve(text)

    def sequence(self, path: KeyPath) -> list[Any]:
        items: list[Any] = []
        while not isinstance(event := self.next_event(), yaml.SequenceEndEvent):
            self.marks[id(items), len(items)] = _start(event)
            items.append(self.node(event, (*path, len(items))))
        return items

    def mapping(self, path: KeyPath) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        written: dict[str, Position] = {}
        while not isinstance(event := self.next_event(), yaml.MappingEndEvent):
            raw_key, position = self.node(event, (*path, "")), _start(event)
            if raw_key is None or isinstance(raw_key, dict | list):
                raise ReadError("a key must be a string, a number or a boolean", position)
            key = key_text(raw_key)
            value = self.node(self.next_event(), (*path, key))
            if key == "<<" and not getattr(event, "style", None):
                self.merge(entries, value, position)
                continue
            if key in entries:
                self.discarded.append(entries[key])
            if key in written:
                is_same = type(value) is type(entries[key]) and value == entries[key]
                self.duplicates.append(
                    Duplicate((*path, key), written[key], position, is_same, entries[key] is None)
                )
            entries[key] = value
            self.marks[id(entries), key] = written[key] = position
        return entries

    def merge(self, entries: dict[str, Any], value: Any, position: Position) -> None:
        """`<<` overrides the keys before it, and the first mapping of a list wins."""
        self.discarded += (value, dict(entries))
        for source in reversed(value) if isinstance(value, list) else (value,):
            if not isinstance(source, dict):
                raise ReadError("`<<` takes a mapping or a list of mappings", position)
            entries.update(source)
            for key in source:
                self.marks[id(entries), key] = self.marks[id(source), key]
