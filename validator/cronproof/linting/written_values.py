"""A chart's values as they were written, before YAML gave them types."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from cronproof.inputs.origins.files import for_this_run, text_of
from cronproof.inputs.origins.location import ANY_OBJECT, Location, Span
from cronproof.inputs.reading.stream import BrokenDocument, read_documents

_HOLDERS = ("values", "valuesObject", "valuesInline")  # in an object that installs a chart


class WrittenValue(NamedTuple):
    """A scalar."""

    file: str
    keys: tuple[str, ...]  # empty for an item of a list
    positions: tuple[tuple[int, int], ...]  # the line and column of each key, and last of the scalar
    name: str  # its nearest key, or for a `value` the `name` beside it
    text: str
    is_plain: bool  # it has no quotes and no tag
    is_shared: bool  # it is under an anchor

    @property
    def is_set(self) -> bool:
        return self.text not in ("", "~", "null", "false")

    @property
    def location(self) -> Location:
        return self.location_of(len(self.keys))

    def location_of(self, depth: int) -> Location:
        field = ".".join(key or "*" for key in self.keys[: depth + 1])
        return Location(self.file, *self.positions[depth], ANY_OBJECT, field, text_of(self.file))


@for_this_run
def values_in(span: Span) -> list[WrittenValue]:
    """Nothing of text that is not YAML, such as a template."""
    text = "\n".join(text_of(span.file).lines[span.first_line - 1 : span.last_line])
    found: list[WrittenValue] = []
    for document in read_documents(text, span.first_line):
        if isinstance(document, BrokenDocument) or not isinstance(document.data, dict):
            continue
        values = _scalars(span.file, document.text, document.first_line)
        found += _held(values) if {"apiVersion", "kind"} <= document.data.keys() else values
    return found


def _held(values: Iterator[WrittenValue]) -> Iterator[WrittenValue]:
    for value in values:
        depth = next((index + 1 for index, key in enumerate(value.keys) if key in _HOLDERS), 0)
        if 0 < depth < len(value.keys):
            yield value._replace(keys=value.keys[depth:], positions=value.positions[depth:])
        elif depth and "\n" in value.text:
            first = value.positions[-1][0] + 1
            yield from values_in(Span(value.file, first, first + value.text.count("\n") - 1))


def _scalars(file: str, text: str, first_line: int) -> Iterator[WrittenValue]:
    import yaml

    seen, lines = set(), text.split("\n")

    def walk(node: Any, above: WrittenValue, mark: Any) -> Iterator[WrittenValue]:
        if id(node) in seen:  # an alias
            return
        seen.add(id(node))
        start = node.start_mark
        first = "".join(lines[start.line : start.line + 1])[start.column : start.column + 1]
        here = above._replace(
            positions=(*above.positions, (first_line + mark.line, mark.column)) if mark else (),
            is_shared=above.is_shared or first == "&",
        )
        if isinstance(node, yaml.ScalarNode):
            is_plain = not node.style and first != "!"
            positions = (*here.positions, (first_line + start.line, start.column))
            yield here._replace(positions=positions, text=node.value, is_plain=is_plain)
        elif isinstance(node, yaml.SequenceNode):
            for item in node.value:
                yield from walk(item, here._replace(keys=(*here.keys, "")), item.start_mark)
        elif node:
            beside = next((str(value.value) for key, value in node.value if key.value == "name"), "value")
            for key, child in node.value:
                name = beside if key.value == "value" else str(key.value)
                yield from walk(
                    child, here._replace(keys=(*here.keys, str(key.value)), name=name), key.start_mark
                )

    try:
        root = yaml.compose(text, yaml.CBaseLoader)
    except yaml.YAMLError:  # JSON that only kubectl's reader takes
        return
    yield from walk(root, WrittenValue(file, (), (), "", "", False, False), None)
