"""YAML in which some text is not known until a tool fills it in.

Such text is a name between two characters of Unicode's private area. YAML takes those for plain letters, so
the document still parses, and only the finished object spells them as `${NAME}`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cronproof.inputs.origins.marked import Dialect, Mark, Marked, MarkedOrigin, marks_in
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import BrokenDocument, read_documents
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.source import Source, rendered
from cronproof.inputs.untyped import Data, as_json
from cronproof.support.keypaths import KeyPath

UNKNOWN = re.compile("\ue000(\\w+)\ue001")
_BLOCK_SCALAR = re.compile(r"[:-] +[|>][-+\d]*\s*(?:#.*)?$")


def unknown(expression: str) -> str:
    """Named after the expression, less its strings, which may be secret."""
    words = re.findall(r"[A-Za-z0-9]+", re.sub(r"""(?<!\[)(?:"[^"]*"|'[^']*')""", "", expression[:500]))
    name = "_".join(words)[:60].upper()
    return f"\ue000{name if name[:1].isalpha() else 'VALUE' + name}\ue001"


def holds_unknown(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(holds_unknown, (*value, *value.values()) if isinstance(value, dict) else value))
    return is_unknown(value)


def is_unknown(value: Any) -> bool:
    """Also for a text of which only a part is."""
    return isinstance(value, str) and "\ue000" in value


def spelled(text: str) -> str:
    return UNKNOWN.sub(r"${\1}", text)


def source_of(manifest: Data, at: Mark, name: str = "", dialect: Dialect = "yaml") -> Source:
    """`at` is for the fields that have no line of their own."""
    marks = marks_in(manifest)
    at = marks.get(("kind",), at)
    names = sorted(set(UNKNOWN.findall(text := as_json(manifest))))
    return rendered(at[0], spelled(text), MarkedOrigin([((), at), *marks.items()], name, dialect, names))


def values_in(text: str, mark: Callable[[int], Mark]) -> Iterator[Any]:
    """Of each document. `mark` says where a line, counted from 0, was written. Raises CannotRender."""
    for document in read_documents("\n".join(_shaped(text.split("\n"))) if is_unknown(text) else text, 0):
        if isinstance(document, BrokenDocument):
            at = mark(document.first_line + document.error.position[0])
            reason = f"it is not YAML once placeholders stand for its variables: {document.error}"
            raise CannotRender(spelled(reason), "render it yourself, and lint the result", at=at)
        yield _marked(document.data, (), document, mark) if document.mentions("kind") else document.data


def _marked(node: Any, path: KeyPath, document: Document, mark: Callable[[int], Mark]) -> Any:
    if isinstance(node, list):
        return [_marked(item, (*path, at), document, mark) for at, item in enumerate(node)]
    if not isinstance(node, dict):
        return node
    return Marked(
        {key: _marked(value, (*path, key), document, mark) for key, value in node.items()},
        {key: mark(document.first_line + document.locate((*path, key))[0]) for key in node},
    )


def _shaped(lines: list[str]) -> Iterator[str]:
    """What is unknown and has a line to itself stands for a value, or for more keys or items."""
    above, scalar_column = "", None
    for number, line in enumerate(lines):
        is_alone = UNKNOWN.fullmatch(line.strip())
        if scalar_column is not None and line.strip() and _indent(line) <= scalar_column:
            if is_alone and not _indent(line):  # it indents itself
                line = " " * max(_indent(above), scalar_column + 2) + line
            else:
                scalar_column = None
        if scalar_column is None and is_alone:
            line = _in_place(line, above, lines[number + 1 : number + 50])
        if line.strip() and not line.lstrip().startswith("#"):
            above = line
            if scalar_column is None and _BLOCK_SCALAR.search(line):
                scalar_column = _key_column(line) if ":" in line else _indent(line)
        yield line


def _in_place(line: str, above: str, below: Sequence[str]) -> str:
    token, column = line.strip(), _indent(line)
    others = (each for each in below if each.strip() and not UNKNOWN.fullmatch(each.strip()))
    after = next((each for each in others if not each.lstrip().startswith("#")), "")
    if above.rstrip().endswith(":"):
        is_list = after.lstrip().startswith("- ") and _indent(after) >= _key_column(above)
        if not is_list and _indent(after) <= _key_column(above):
            return " " * (_key_column(above) + 2) + token
        column = _indent(after)
    elif UNKNOWN.fullmatch(above.strip()) or not above.strip("- "):
        return ""
    elif not column:
        column = _indent(after) if after.lstrip().startswith("- ") else _key_column(above)
    is_item = any(each[column:].startswith("- ") and _indent(each) == column for each in (after, above))
    return " " * column + (f"- {token}" if is_item else f"{token}: {token}")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def _key_column(line: str) -> int:
    return len(line) - len(line.lstrip(" -"))
