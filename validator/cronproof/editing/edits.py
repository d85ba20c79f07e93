"""Make one edit in a document's text, touching only the lines that it must."""

import json
import re
from collections.abc import Callable

import yaml

from cronproof.editing.text import CannotEdit, Entry, Node, Text, is_block
from cronproof.inputs.reading.scalars import resolve
from cronproof.model.problems import Edit
from cronproof.support.keypaths import KeyPath

_Lines = Callable[[int], list[str]]  # an entry's lines, for a key in the given column


def apply_edit(source: str, edit: Edit, *, is_json: bool) -> str:
    text = Text(source)
    trail = text.follow(edit.path, may_be_shared=edit.action == "respell")
    exists = len(trail) > len(edit.path)
    if edit.action == "set" and not exists:
        return _add(text, trail[-1], edit.path[len(trail) - 1 :], edit.value, is_json)
    if not exists:  # such as the key `y`, which reads as "true"
        raise CannotEdit("its key is spelt in an unusual way")
    key, value = trail[-1]
    if edit.action == "move":
        return _move(text, trail[-2][1], trail[-1], edit, is_json)
    if edit.action == "respell":
        return _respell(text, value, edit.value, is_json)
    if not isinstance(value, yaml.ScalarNode) or text.source(value).startswith(("&", "!", "|", ">")):
        raise CannotEdit("its layout is unusual")
    written = (
        json.dumps(value.value)
        if edit.action == "quote"
        else _scalar(edit.value, value.style or '"' * is_json)
    )
    gap = " " if key is not None and not text.source(value) else ""
    return text.replaced(text.offset(value.start_mark), text.offset(value.end_mark), gap + written)


def _respell(text: Text, node: Node, value: str, is_json: bool) -> str:
    """Keeps the scalar's quotes and anchor."""
    start = text.text.rfind(node.value, text.offset(node.start_mark), text.offset(node.end_mark))
    if start < 0:
        raise CannotEdit("it is written with escapes or over several lines")
    needs_quotes = not node.style and (is_json or resolve(value) != value)
    return text.replaced(start, start + len(node.value), json.dumps(value) if needs_quotes else value)


def _scalar(value: object, style: str = "") -> str:
    if isinstance(value, str) and style == "'":
        return "'" + value.replace("'", "''") + "'"
    is_plain = isinstance(value, str) and re.fullmatch(r"[A-Za-z][-+\w/]*", value) and resolve(value) == value
    return str(value) if is_plain and not style else json.dumps(value)


def _add(text: Text, holder: Entry, keys: KeyPath, value: object, is_json: bool) -> str:
    if is_json or (_is_flow(holder[1]) and holder[1].value) or not _is_in_block(text, holder):
        return _add_in_flow(text, holder[1], keys, value, is_json)
    return _add_lines(text, holder, keys, lambda column: [f"{' ' * column}{keys[-1]}: {_scalar(value)}"])


def _is_flow(node: Node) -> bool:
    return isinstance(node, yaml.MappingNode) and bool(node.flow_style)


def _is_in_block(text: Text, holder: Entry) -> bool:
    key, node = holder
    if is_block(node):
        return True
    after = text.lines[min(node.end_mark.line, len(text.lines) - 1)][node.end_mark.column :].strip()
    return key is not None and text.starts_its_line(key) and after[:1] in ("", "#")


def _add_lines(text: Text, holder: Entry, keys: KeyPath, lines_at: _Lines) -> str:
    """Add an entry to a block mapping, or to an empty value, making the mappings on its way."""
    key, node = holder
    step = text.indent_step() if keys[1:] or not is_block(node) else 0
    if any(isinstance(name, int) for name in keys) or isinstance(node, yaml.SequenceNode):
        raise CannotEdit("its place does not exist yet")
    if is_block(node):
        column = node.value[0][0].start_mark.column
        at = _line_for(text, node, is_nested=len(keys) > 1)
    elif not node.value or (isinstance(node, yaml.ScalarNode) and resolve(node.value) is None):
        column, at = key.start_mark.column + step, node.end_mark.line + 1
        start = len(text.text[: text.offset(node.start_mark)].rstrip(" "))
        text = Text(text.replaced(start, text.offset(node.end_mark), ""))
    else:
        raise CannotEdit("its layout is unusual")
    parents = [f"{' ' * (column + depth * step)}{name}:" for depth, name in enumerate(keys[:-1])]
    return text.with_lines(at, parents + lines_at(column + len(parents) * step))


def _line_for(text: Text, mapping: Node, *, is_nested: bool) -> int:
    """A setting goes with the other one-line settings, and a block goes last. Both go after any `<<`."""
    entries = mapping.value
    merges = [index for index, (key, _) in enumerate(entries) if key.value == "<<"]
    one_line = [
        entry
        for entry in entries[max(merges, default=0) :]
        if text.last_line(*entry) == entry[0].start_mark.line
    ]
    if one_line and not is_nested:
        return text.last_line(*one_line[-1]) + 1
    if not (is_nested or merges) and text.starts_its_line(entries[0][0]):
        return text.first_line(entries[0][0])
    return text.last_line(*entries[-1]) + 1


def _add_in_flow(text: Text, node: Node, keys: KeyPath, value: object, is_json: bool) -> str:
    if any(isinstance(name, int) for name in keys) or isinstance(node, yaml.SequenceNode):
        raise CannotEdit("its place does not exist yet")
    written = json.dumps(value) if is_json else _scalar(value)
    for name in reversed(keys):
        written = f"{{{json.dumps(name) if is_json else name}: {written}}}"
    if not (_is_flow(node) and node.value):
        return text.replaced(text.offset(node.start_mark), text.offset(node.end_mark), written)
    # Before the last entry, so that no existing line needs a comma.
    last = node.value[-1][0]
    line, start = last.start_mark.line, text.offset(last.start_mark)
    gap = (
        text.line_end(line) + text.lines[line][: last.start_mark.column]
        if text.starts_its_line(last)
        else " "
    )
    return text.replaced(start, start, f"{written[1:-1]},{gap}")


def _move(text: Text, parent: Node, entry: Entry, edit: Edit, is_json: bool) -> str:
    key, value = entry
    target: KeyPath = edit.value
    start, end = text.offset(key.start_mark), text.offset(key.end_mark)
    renamed = text.replaced(start, end, _scalar(target[-1], key.style or ""))
    if len(text.follow(target)) > len(target):
        raise CannotEdit("its proper place is taken")
    if target[:-1] == edit.path[:-1]:
        return renamed
    if is_json or not is_block(parent) or not text.starts_its_line(key):
        raise CannotEdit("it shares its line with something else, or is in JSON")
    first, last = text.first_line(key), text.last_line(key, value)
    lines = [line.rstrip("\r\n") for line in Text(renamed).lines[first : last + 1]]
    rest = text.without_lines(first, last)
    if len(parent.value) == 1:  # the parent would otherwise become null
        holder_key = text.follow(edit.path[:-1])[-1][0]
        colon = text.text.index(":", text.offset(holder_key.end_mark)) + 1 if holder_key else 0
        rest = f"{rest[:colon]} {{}}{rest[colon:]}" if colon else rest
    remaining = Text(rest)
    trail = remaining.follow(target)
    if not _is_in_block(remaining, trail[-1]) or (_is_flow(trail[-1][1]) and trail[-1][1].value):
        raise CannotEdit("its proper place is written in flow style")

    def shifted(column: int) -> list[str]:
        old = " " * key.start_mark.column
        return [" " * column + line.removeprefix(old) if line else line for line in lines]

    return _add_lines(remaining, trail[-1], target[len(trail) - 1 :], shifted)
