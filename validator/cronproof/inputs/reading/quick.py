"""A quick reader for the plain block YAML that most manifests are written in.

Manifests repeat their lines, so each distinct line is tokenised once. Whatever it is not sure of
(anchors, tags, duplicate keys, scalars that span lines, any error) raises Unusual, and the exact reader
takes the document. Flow collections are shared between documents: never change what it returns.
"""

import re
import sys
from functools import lru_cache
from itertools import islice
from typing import Any

from cronproof.inputs.reading.scalars import resolve
from cronproof.inputs.reading.types import MAX_NESTING, ReadError
from cronproof.support.lazy_regex import lazy_regex


class Unusual(Exception):
    """The exact reader is needed."""


# A token is (level, level of an item's own mapping, key, kind, value). A level is twice the column, plus
# one for a list item, which puts a list that is not indented below its key.
_Token = tuple[int, int, Any, int, Any]
_VALUE, _OPEN, _BLOCK_SCALAR, _BLANK = range(4)
_BLANK_TOKEN: _Token = (sys.maxsize, 0, None, _BLANK, None)  # deeper than any, so few lines are tested

_MAX_CACHED_LINES = 30_000
_MAX_FLOW_BRACKETS = 20

_KEY = r'''[A-Za-z_][-\w./]{0,500}+(?: [-\w./]{1,40}+){0,10}+|"[-\w./ ]{1,500}+"'''
_START = re.compile(rf"( *+)(-(?: ++|$))?+(?:({_KEY}):(?: |$))?+", re.ASCII)
_PLAIN_START = re.compile(r"""[^-?:,\[\]{}#&*!|>'"%@`.+]|[-+.](?!\.?(?i:inf|nan)\b|\.\.|--(?: |$))[^ ]""")
_QUOTED = re.compile(r"""(?:"([^"\\]*+)"|'([^']*+)')(?: +#.*)?""")
_FLOW_ITEM = r"""(?:"[^"\\]*+"|'[^']*+'|(?:[A-Za-z0-9/]|--?[A-Za-z])[-\w./=]*+)"""
_FLAT_LIST = re.compile(rf"\[ *+(?:{_FLOW_ITEM}(?: *+, *+{_FLOW_ITEM})*+)? *+\]", re.ASCII)
_FLAT_LIST_ITEM = re.compile(_FLOW_ITEM, re.ASCII)
_FLOW_ENTRY = rf"([A-Za-z_][-\w./]{{0,500}}+): ++({_FLOW_ITEM})"
_FLAT_MAPPING = lazy_regex(rf"\{{ *+(?:{_FLOW_ENTRY}(?: *+, *+{_FLOW_ENTRY})*)? *+\}}", re.ASCII)
_FLAT_MAPPING_ENTRY = lazy_regex(_FLOW_ENTRY, re.ASCII)


def read_quick(text: str) -> tuple[dict[str, Any] | None, list[Any], list[Any]]:
    """One document that ends in a line break and whose root is a mapping.

    With it come, for each line, the mapping or list that the line adds to, and its key or index, if any.
    """
    root: dict[str, Any] = {}
    node: Any = root
    current = 0
    parents: list[tuple[Any, int]] = []
    open_key = None
    holders: list[Any] = []
    keys: list[Any] = []
    unread = iter(lines := text.split("\n"))
    for level, item_level, key, kind, value in map(_tokens.__getitem__, unread):
        if level > current:
            if kind == _BLANK:
                holders.append(node)
                keys.append(None)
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
        if not item_level:
            if key in node:
                raise Unusual
        elif key is None:
            key = len(node)
            node.append(None)
        else:
            parents.append((node, current))
            node.append({})
            node, current = node[-1], item_level
        holders.append(node)
        keys.append(key)
        node[key] = value
        open_key = None
        if not kind:
            continue
        if kind == _OPEN:
            open_key = key
        else:
            node[key], length = _block_scalar(value, current >> 1, lines, len(keys))
            keys += [None for _ in islice(unread, length)]
            holders += [node] * length
    return root or None, holders, keys


def column_of(line: str) -> int:
    """Of the key or the item that a line adds."""
    level, item_level, *_ = _tokens[line]
    return (item_level or level) >> 1


class _Tokens(dict[str, _Token]):
    def __missing__(self, line: str) -> _Token:
        if not line.isprintable():
            raise Unusual
        level, item_level, key, length = _start(line[: line.find(": ") + 2] if ": " in line else line)
        kind, value = _value(line[length:].strip(" "))
        token = level, item_level, key, kind, value
        if key is None and (kind == _OPEN) == bool(item_level):
            raise Unusual  # a dash alone, or a value alone
        if key is None and kind == _OPEN:
            token = _BLANK_TOKEN
        if len(self) > _MAX_CACHED_LINES:
            self.clear()
        if len(line) < 500:
            self[line] = token
        return token


_tokens = _Tokens()


@lru_cache(maxsize=4096)
def _start(text: str) -> tuple[int, int, str | None, int]:
    """The levels, the key and the length of what comes before a line's value."""
    match = _START.match(text)
    assert match
    indent, dash, key = match.groups()
    if key and key[0] == '"':
        key = key[1:-1]
    elif key and not isinstance(resolve(key), str):
        raise Unusual
    level = 2 * len(indent)
    return (level + 1, level + 2 * len(dash), key, match.end()) if dash else (level, 0, key, match.end())


def _value(text: str) -> tuple[int, Any]:
    if not text or text[0] == "#":
        return _OPEN, None
    if text[0].isalnum() or _PLAIN_START.match(text):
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


def _block_scalar(header: str, parent_column: int, lines: list[str], first: int) -> tuple[str, int]:
    """The scalar that starts at line `first`, and how many lines it takes."""
    start = lines[first] if first < len(lines) else ""
    indent = start[: len(start) - len(start.lstrip(" "))]
    if len(indent) <= parent_column or start[len(indent) : len(indent) + 1] in ("", "\t"):
        raise Unusual
    end = first
    while end < len(lines) and (lines[end].startswith(indent) or not lines[end].strip(" ")):
        end += 1
    body = [line[len(indent) :] for line in lines[first:end]]
    while body and not body[-1]:
        body.pop()
    if not body or not "".join(body).replace("\t", "").isprintable():
        raise Unusual
    text = "\n".join(body)
    if header[0] == ">":
        if any(line[:1] in (" ", "\t") for line in body):
            raise Unusual
        text = re.sub("\n(\n*)", lambda breaks: breaks[1] or " ", text)
    return text + ("" if header[-1] == "-" else "\n"), end - first
