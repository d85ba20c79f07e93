"""Cut a List into its items, so that an edit need not read the whole List again."""

from typing import NamedTuple

import yaml

from cronproof.editing.text import CannotEdit, Node, Text, is_block


class Items(NamedTuple):
    """`head + item + tail` is a List of that item alone."""

    head: str
    items: list[tuple[str, str]]  # each with the separator that follows it
    tail: str


def items_of(source: str) -> Items | None:
    """None where the items do not stand alone, as when they share an anchor."""
    try:
        text = Text(source)
        trail = text.follow(("items",))
    except CannotEdit:
        return None
    sequence = trail[-1][1]
    if text.has_aliases or not isinstance(sequence, yaml.SequenceNode) or len(sequence.value) < 2:
        return None
    if is_block(sequence):
        starts = [_start_of_block(text, item, sequence.start_mark.column) for item in sequence.value]
        ends = [*starts[1:], text.line_start(text.last_line(*trail[-1]) + 1)]
    else:
        starts = [text.offset(item.start_mark) for item in sequence.value]
        ends = [text.offset(item.end_mark) for item in sequence.value]
    spans = zip(starts, ends, [*starts[1:], ends[-1]], strict=True)
    items = [(source[start:end], source[end:following]) for start, end, following in spans]
    return Items(source[: starts[0]], items, source[ends[-1] :])


def _start_of_block(text: Text, item: Node, column: int) -> int:
    """Its dash's line, with the comments above it, which may be ignores."""
    line = item.start_mark.line
    while text.lines[line][column : column + 1] != "-" or text.lines[line][:column].strip():
        line -= 1
    while text.lines[line - 1].startswith("#", column) and not text.lines[line - 1][:column].strip():
        line -= 1
    return text.line_start(line)
