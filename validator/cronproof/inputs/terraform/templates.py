"""HCL's string templates: quoted strings, heredocs and the files of `templatefile`."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from tree_sitter import Node

from cronproof.inputs.rendering.unknowns import is_unknown
from cronproof.inputs.terraform.syntax import operands, parts, within, written
from cronproof.inputs.terraform.values import MAX_SIZE, NotKnown, Written, to_bool, to_text

if TYPE_CHECKING:
    from cronproof.inputs.terraform.expressions import Scope

_TAGS = tuple(
    f"template_{each}"
    for each in ("interpolation", "if_intro", "else_intro", "if_end", "for_start", "for_end")
)
_ESCAPE = re.compile(r"\\(?:u(\w{4})|U(\w{8})|(.))")
_Piece = tuple[str | Node, int]  # a line of text or a tag, with its row


def template_value(node: Node, scope: "Scope") -> Any:
    pieces = _pieces(node)
    if len(pieces) == 1 and isinstance(tag := pieces[0][0], Node):
        return scope.value(operands(tag)[0])  # "${x}" is x, whatever its type
    texts, rows, size, is_new_line = [], [], 0, True
    for text, row in _filled(pieces, scope):
        if (size := size + len(text)) > MAX_SIZE:
            raise NotKnown
        texts.append(text)
        rows += [row + scope.first_line] * (is_new_line + text[:-1].count("\n")) if text else []
        is_new_line = text.endswith("\n") if text else is_new_line
    return Written.at("".join(texts), scope.file, rows or [node.start_point.row + scope.first_line])


def _pieces(node: Node) -> list[_Piece]:
    """The grammar drops white space, so the text is taken from between the tags."""
    source, is_heredoc = node.text or b"", node.type == "heredoc_template"
    start, end = (source.index(b"\n") + 1, source.rindex(b"\n") + 1) if is_heredoc else (1, len(source) - 1)
    pieces: list[_Piece] = []
    row = node.start_point.row + is_heredoc
    for tag in [*within(node, *_TAGS), None]:
        text = written(tag) if tag else ""
        stop = tag.end_byte - node.start_byte - len(text.lstrip().encode()) if tag else end
        for line in re.findall(r".*\n|.+", str(source[start:stop], "utf-8")):
            pieces.append((line, row))
            row += line.endswith("\n")
        if tag:
            pieces.append((tag, row))
            start, row = tag.end_byte - node.start_byte, tag.end_point.row
    if source.lstrip().startswith(b"<<-"):
        _dedent(pieces)
    return [(_literal(pieces, at, is_heredoc), row) for at, (_, row) in enumerate(pieces)]


def _dedent(pieces: list[_Piece]) -> None:
    ends = [True, *(isinstance(piece, str) and piece.endswith("\n") for piece, _ in pieces)]
    starts = {
        at: piece if isinstance(piece, str) else "$" for at, (piece, _) in enumerate(pieces) if ends[at]
    }
    lines = {at: line for at, line in starts.items() if line.strip(" \t") != "\n"}
    size = min((len(line) - len(line.lstrip(" \t")) for line in lines.values()), default=0)
    for at, line in lines.items() if size else ():
        pieces[at] = line[size:], pieces[at][1]


def _literal(pieces: list[_Piece], at: int, is_heredoc: bool) -> str | Node:
    if not isinstance(text := pieces[at][0], str):
        return text
    if at and isinstance(before := pieces[at - 1][0], Node) and written(before).endswith("~}"):
        text = text.lstrip()
    if any(isinstance(tag, Node) and written(tag).lstrip()[2] == "~" for tag, _ in pieces[at + 1 : at + 2]):
        text = text.rstrip()
    return re.sub(r"([$%])\1\{", r"\1{", text if is_heredoc else _ESCAPE.sub(_unescaped, text))


def _unescaped(match: re.Match[str]) -> str:
    if match[3]:
        return {"n": "\n", "r": "\r", "t": "\t"}.get(match[3], match[3])
    character = chr(int(match[1] or match[2], 16))
    character.encode()  # which refuses half of a surrogate pair
    return character


def _filled(pieces: list[_Piece], scope: "Scope") -> Iterator[tuple[str, int]]:
    """Where a condition is not known its first branch is taken, and such a loop runs once."""
    at = 0
    while at < len(pieces):
        piece, row = pieces[at]
        at += 1
        if isinstance(piece, str):
            yield piece, row
        elif piece.type == "template_interpolation":
            yield to_text(scope.value(operands(piece)[0])), row
        else:
            *middle, end = _ends_of(pieces, at)
            if piece.type == "template_for_start":
                names = [written(each) for each in parts(piece) if each.type == "identifier"]
                for inner in scope.iterated(names, operands(piece)[0], or_once=True):
                    yield from _filled(pieces[at:end], inner)
            else:
                condition, other = scope.value(operands(piece)[0]), (middle or [end])[0]
                is_met = is_unknown(condition) or to_bool(condition)
                yield from _filled(pieces[at:other] if is_met else pieces[other + 1 : end], scope)
            at = end + 1


def _ends_of(pieces: list[_Piece], start: int) -> Iterator[int]:
    """The `else`, if any, and the end of the directive whose body begins at `start`."""
    depth = 0
    for at in range(start, len(pieces)):
        kind = tag.type if isinstance(tag := pieces[at][0], Node) else ""
        depth += kind.endswith(("if_intro", "for_start")) - kind.endswith("_end")
        if depth < 0 or (not depth and kind.endswith("else_intro")):
            yield at
        if depth < 0:
            return
