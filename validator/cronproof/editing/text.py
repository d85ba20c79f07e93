"""A document's exact text beside its node tree."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate, chain
from typing import Any

import yaml

from cronproof.inputs.reading.exact import LOADER
from cronproof.inputs.reading.text import with_line_feeds
from cronproof.support.keypaths import KeyPath

Node = Any
Entry = tuple[Node, Node]

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# JSON writes an emoji as two escapes that YAML refuses. The parser is shown others of the same length.
_SURROGATE = re.compile(r"\\u[dD][89a-fA-F](?=[0-9a-fA-F]{2})")


class CannotEdit(Exception):
    """Its text finishes the sentence "left alone, because ..."."""


SHARED = "it is shared through a YAML anchor"


def split_lines(text: str) -> list[str]:
    """With their ends. Unlike str.splitlines, only at the breaks that the readers count."""
    return _LINE.findall(text)


def is_block(node: Node) -> bool:
    return isinstance(node, yaml.CollectionNode) and not node.flow_style


class _Untagged(LOADER):  # type: ignore[misc, valid-type]
    """An edit needs no tags, and working them out takes half of the time."""

    def resolve(self, *_: object) -> None:
        pass

    descend_resolver = ascend_resolver = resolve


class Text:
    def __init__(self, text: str) -> None:
        if re.search("[\x85\u2028\u2029]", text):
            raise CannotEdit("the document holds a Unicode line separator")
        self.text = text
        self.lines = split_lines(text)
        self._starts = [0, *accumulate(map(len, self.lines))]
        try:
            self.root: Node = yaml.compose(_SURROGATE.sub(r"\\uff", with_line_feeds(text)), _Untagged)
        except yaml.YAMLError as error:
            raise CannotEdit("its layout is unusual") from error
        uses = Counter(map(id, self._nodes()) if "&" in text else ())
        self._shared = {node for node, times in uses.items() if times > 1}

    def _nodes(self) -> Iterator[Node]:
        """In the order written. One that an alias leads to comes again, without what is in it."""
        pending, seen = [self.root], set()
        while pending:
            yield (node := pending.pop())
            if id(node) not in seen and isinstance(node, yaml.CollectionNode):
                seen.add(id(node))
                is_mapping = isinstance(node, yaml.MappingNode)
                pending += chain.from_iterable(reversed(node.value)) if is_mapping else reversed(node.value)

    def follow(self, path: KeyPath, *, may_be_shared: bool = False) -> list[Entry]:
        """The key (None in a list) and value of each step, as far as the path exists."""
        trail: list[Entry] = [(None, self.root)]
        for step in path:
            node = trail[-1][1]
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                trail.append((None, node.value[step]))
            elif isinstance(node, yaml.MappingNode) and (
                entries := [e for e in node.value if e[0].value == step]
            ):
                trail.append(entries[-1])
            elif isinstance(node, yaml.MappingNode) and _merges(node, step):
                raise CannotEdit(SHARED)
            else:
                break
        if not may_be_shared and any(id(value) in self._shared for _, value in trail):
            raise CannotEdit(SHARED)
        return trail

    @property
    def has_aliases(self) -> bool:
        return bool(self._shared)

    def line_start(self, line: int) -> int:
        return self._starts[min(line, len(self.lines))]

    def offset(self, mark: Any) -> int:
        return min(self.line_start(mark.line) + int(mark.column), len(self.text))

    def source(self, node: Node) -> str:
        return self.text[self.offset(node.start_mark) : self.offset(node.end_mark)]

    def starts_its_line(self, node: Node) -> bool:
        return not self.lines[node.start_mark.line][: node.start_mark.column].strip()

    def last_line(self, key: Node, value: Node) -> int:
        """Of an entry, without the blank lines and comments after it."""
        while True:
            if key is not None and value.start_mark.index < key.start_mark.index:  # an alias
                return int(key.end_mark.line)
            if not is_block(value):
                break
            key, value = value.value[-1] if isinstance(value, yaml.MappingNode) else (key, value.value[-1])
        line = int(value.end_mark.line)
        if getattr(value, "style", None) in ("|", ">"):
            line = min(line - (value.end_mark.column == 0), len(self.lines) - 1)
            while not self.lines[line].strip() and not value.value.endswith("\n\n"):
                line -= 1
        return line

    def first_line(self, key: Node) -> int:
        """Of an entry, with the comments just above it."""
        line, indent = int(key.start_mark.line), " " * key.start_mark.column
        while line and self.lines[line - 1].startswith(f"{indent}#"):
            line -= 1
        return line

    def indent_step(self) -> int:
        steps = Counter(
            value.start_mark.column - key.start_mark.column
            for node in dict.fromkeys(self._nodes())
            if isinstance(node, yaml.MappingNode)
            for key, value in node.value
            if isinstance(value, yaml.MappingNode)
            and is_block(value)
            and value.start_mark.line > key.start_mark.line
        )
        return next((step for step, _ in steps.most_common() if step > 0), 2)

    def line_end(self, line: int) -> str:
        ends = (text[len(text.rstrip("\r\n")) :] for text in (self.lines[line], *self.lines[:1]))
        return next(filter(None, ends), "\n")

    def replaced(self, start: int, end: int, new: str) -> str:
        return self.text[:start] + new + self.text[end:]

    def with_lines(self, at: int, new: list[str]) -> str:
        """Insert lines before line `at`. A text that had no last line break gains none."""
        end, start = self.line_end(max(at - 1, 0)), self._starts[at]
        if at == len(self.lines) and not self.text.endswith(("\n", "\r")):
            return self.text + "".join(end + line for line in new)
        return self.replaced(start, start, "".join(line + end for line in new))

    def without_lines(self, first: int, last: int) -> str:
        rest = self.replaced(self._starts[first], self._starts[last + 1], "")
        return rest if self.text.endswith(("\n", "\r")) else rest.rstrip("\r\n")


def _merges(mapping: Node, step: str | int) -> bool:
    """Whether a `<<` of the mapping brings in the key."""
    for key, value in mapping.value:
        if key.value == "<<":
            for source in value.value if isinstance(value, yaml.SequenceNode) else (value,):
                if any(inner.value == step for inner, _ in source.value) or _merges(source, step):
                    return True
    return False
