"""A quick reader for the plain block YAML that most manifests are written in.

Manifests repeat their lines, so each distinct line is tokenised once. Whatever it is not sure of
(anchors, tags, duplicate keys, scalars that span lines, any error) raises Unusual, and the exact reader
takes the document. Flow collections are shared between documents: never change what it returns.
"""

import re
import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

from cronproof.inputs.reading.scalars import resolve
from cronproof.inputs.reading.types import MAX_NESTING, Marks, ReadError


class Unusual(Exception):
    """The exact reader is needed."""


# A token is (level, level of an item's own mapping, key, kind, value). A level is twice the column, plus
# one for a list item, which puts a list that is not indented below its key.
_Token = tuple[int, int, Any, int, Any]
_VALUE, _OPEN, _BLOCK_SCALAR, _BLANK = range(4)
_BLANK_TOKEN: _Token = (sys.maxsize, 0, None, _BLANK, None)  # deeper than any, so few lines are tested

_MAX_CACHED_LINES = 30_000
_MAX_FLOW_BRACKETS = 20
_tokens: dict[str, _Token] = {}

_KEY = r'''[A-Za-z_][-\w./]{0,500}+(?: [-\w./]{1,40}+){0,10}+|"[-\w./ ]{1,500}+"'''
_LINE = re.compile(rf"( *+)(-(?: ++|$))?+(?:({_KEY}):(?: ++|$))?+(.*)", re.ASCII)
_PLAIN_START = re.compile(r"""[^-?:,\[\]{}#&*!|>'"%@`.+]|[-+.](?!\.?(?i:inf|nan)\b|\.\.|--(?: |$))[^ ]""")
_QUOTED = re.compile(r"""(?:"([^"\\]*+)"|'([^']*+)')(?: +#.*)?""")
_FLOW_ITEM = r"""(?:"[^"\\]*+"|'[^']*+'|(?:[A-Za-z0-9/]|--?[A-Za-z])[-\w./=]*+)"""
_FLAT_LIST = re.compile(rf"\[ *+(?:{_FLOW_ITEM}(?: *+, *+{_FLOW_ITEM})*+)? *+\]", re.ASCII)
_FLAT_LIST_ITEM = re.compile(_FLOW_ITEM, re.ASCII)
_FLOW_ENTRY = rf"([A-Za-z_][-\w./]{{0,500}}+): ++({_FLOW_ITEM})"
_FLAT_MAPPING = re.compile(rf"\{{ *+(?:{_FLOW_ENTRY}(?: *+, *+{_FLOW_ENTRY})*)? *+\}}", re.ASCII)
_FLAT_MAPPING_ENTRY = re.compile(_FLOW_ENTRY, re.ASCII)


def read_quick(text: str, marks: Marks | None = None) -> dict[str, Any] | None:
    """One document that ends in a line break and whose root is a mapping."""
    root: dict[str, Any] = {}
    node: Any = root
    current = 0
    parents: list[tuple[Any, int]] = []
    open_key = None
    lines: Iterator[tuple[int, str]] = enumerate(text.split("\n"))
    rest = lines
    cached = _tokens.get
    while True:
        for number, line in lines:
            level, item_level, key, kind, value = cached(line) or _tokenise(line)
            if level > current:
                if kind == _BLANK:
                    continue
                if open_key is None or len(parents) > MAX_NESTING // 2:
                    raise Unusual
                parents.append((node, current))
                node[open_key] = [] if level & 1 else {}
                node, current = node[open_key], level
            elif level < current:
                while level < current:
                    node, current = parents.pop()
                if level != current:
                    raise Unusual
            if item_level:
                if marks is not None:
                    marks[id(node), len(node)] = number, item_level >> 1
                if key is None:
                    key = len(node)
                    node.append(None)
                else:
                    parents.append((node, current))
                    node.append({})
                    node, current = node[-1], item_level
            elif key in node:
                raise Unusual
            if marks is not None:
                marks[id(node), key] = number, (item_level or level) >> 1
            node[key] = value
            open_key = key if kind == _OPEN else None
            if kind == _BLOCK_SCALAR:
                node[key], following = _block_scalar(value, current >> 1, rest)
                lines = chain(following, rest)
                break
        else:
            return root or None


def _tokenise(line: str) -> _Token:
    match = _LINE.fullmatch(line)
    if not match or not line.isprintable():
        raise Unusual
    indent, dash, key, text = match.groups()
    text = text.rstrip(" ")
    if key is None and not dash:
        if text and text[0] != "#":
            raise Unusual
        token = _BLANK_TOKEN
    else:
        if key and key[0] == '"':
            key = key[1:-1]
        elif key and not isinstance(resolve(key), str):
            raise Unusual
        kind, value = _value(text)
        if kind == _OPEN and key is None:
            raise Unusual
        level = 2 * len(indent)
        token = (level + 1, level + 2 * len(dash), key, kind, value) if dash else (level, 0, key, kind, value)
    if len(_tokens) > _MAX_CACHED_LINES:
        _tokens.clear()
    if len(line) < 500:
        _tokens[line] = token
    return token


def _value(text: str) -> tuple[int, Any]:
    if not text or text[0] == "#":
        return _OPEN, None
    if _PLAIN_START.match(text):
        plain = text.partition(" #")[0].rstrip(" ") if "#" in text else text
        if ": " in plain or plain[-1] == ":":
            raise Unusual
        return _VALUE, resolve(plain)
    if quoted := _QUOTED.fullmatch(text):
        return _VALUE, quoted[2] if quoted[1] is None else quoted[1]
    if text in ("|", "|-", ">", ">-"):
        return _BLOCK_SCALAR, text
    if _FLAT_LIST.fullmatch(text):
        return _VALUE, list(map(_flow_item, _FLAT_LIST_ITEM.findall(text)))
    if _FLAT_MAPPING.fullmatch(text):
        entries = _FLAT_MAPPING_ENTRY.findall(text)
        mapping = {key: _flow_item(item) for key, item in entries if isinstance(resolve(key), str)}
        if len(mapping) == len(entries):
            return _VALUE, mapping
    return _VALUE, _by_exact_reader(text)


def _flow_item(text: str) -> Any:
    return text[1:-1] if text[0] in "\"'" else resolve(text)


def _by_exact_reader(text: str) -> Any:
    """A quoted string or flow collection that closes on its own line."""
    if text[0] not in "\"'[{" or text.count("[") + text.count("{") > _MAX_FLOW_BRACKETS:
        raise Unusual
    if text[0] in "[{" and "&" in text.replace("&&", "").replace(">&", ""):
        raise Unusual  # it may define an anchor
    from cronproof.inputs.reading.exact import read_exact

    try:
        parsed = read_exact(f"k: {text}\n")
    except ReadError:
        raise Unusual from None
    if parsed.duplicates:
        raise Unusual
    return parsed.data["k"]


def _block_scalar(
    header: str, parent_column: int, lines: Iterator[tuple[int, str]]
) -> tuple[str, list[tuple[int, str]]]:
    """The scalar, and the line after it."""
    body: list[str] = []
    following = []
    indent = ""
    for number, line in lines:
        if not body:
            indent = line[: len(line) - len(line.lstrip(" "))]
            if len(indent) <= parent_column or line[len(indent) : len(indent) + 1] in ("", "\t"):
                raise Unusual
        if not line.startswith(indent) and line.strip(" "):
            following.append((number, line))
            break
        body.append(line[len(indent) :])
    while body and not body[-1]:
        body.pop()
    if not body or not "".join(body).replace("\t", "").isprintable():
        raise Unusual
    text = "\n".join(body)
    if header[0] == ">":
        if any(line[:1] in (" ", "\t") for line in body):
            raise Unusual
        text = re.sub("\n(\n*)", lambda breaks: breaks[1] or " ", text)
    return text + ("" if header[-1] == "-" else "\n"), following
