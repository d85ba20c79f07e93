"""Terraform's pure functions that manifests are built with. The result of any other is not known."""

import base64
import json
import math
import posixpath
import re
import textwrap
from collections.abc import Callable, Iterator
from typing import Any

from cronproof.inputs.origins.marked import Marked
from cronproof.inputs.reading.text import decode
from cronproof.inputs.rendering.unknowns import UNKNOWN, is_unknown, values_in
from cronproof.inputs.terraform.values import (
    MAX_SIZE,
    NotKnown,
    Resource,
    StringSet,
    Written,
    to_bool,
    to_number,
    to_text,
)


class Encoded(str):
    """What `yamlencode` or `jsonencode` made of a value, which still knows its lines."""

    __slots__ = ("value",)
    value: Any


def documents_of(text: Any) -> list[Any]:
    """Raises NotKnown or CannotRender."""
    if isinstance(text, Encoded):
        return [text.value]
    if not isinstance(text, str) or UNKNOWN.fullmatch(text.strip()):
        raise NotKnown
    values = list(values_in(text, text.mark if isinstance(text, Written) else lambda line: ("", 0)))
    return values if isinstance(text, Written) else list(json.loads(json.dumps(values)))  # without marks


def encoded(value: Any) -> str:
    text = Encoded(json.dumps(value, ensure_ascii=False, separators=(",", ":"), sort_keys=True))
    text.value = value
    return text


def _as_yaml(value: Any) -> str:
    import yaml

    text = Encoded(yaml.safe_dump(json.loads(encoded(value)), allow_unicode=True, width=MAX_SIZE))
    text.value = value
    return text


def _merge(*mappings: Any) -> Marked:
    """A mapping that is not known may have any key, so it stays as a key."""
    result = Marked()
    for each in filter(None, mappings):
        result.update({each: each} if is_unknown(each) else each)
        result.marks.update(getattr(each, "marks", {}))
    return result


def _lookup(mapping: Any, key: str, *default: Any) -> Any:
    if is_unknown(mapping) or is_unknown(key):
        raise NotKnown
    if to_text(key) not in mapping and (isinstance(mapping, Resource) or any(map(is_unknown, mapping))):
        raise NotKnown
    return mapping[to_text(key)] if to_text(key) in mapping else default[0]


def _format(pattern: str, *values: Any) -> str:
    waiting = list(values)

    def verb(match: re.Match[str]) -> str:
        if match[0] == "%%":
            return "%"
        if match[2] not in "sdvqt" or is_unknown(pattern):
            raise NotKnown
        text = to_text(waiting.pop(0))
        if match[2] == "d" and not is_unknown(text):
            return f"%{match[1]}d" % int(text)
        return f'"{text}"' if match[2] == "q" else f"%{match[1]}s" % text

    return re.sub(r"%(-?\d{0,3})(.)", verb, pattern)


def _flatten(items: list[Any]) -> Iterator[Any]:
    for item in items:
        yield from _flatten(item) if isinstance(item, list) else [item]


def _replace(text: str, old: str, new: str) -> str:
    if re.fullmatch("/.+/", old) or text.count(old) * len(new) > MAX_SIZE:
        raise NotKnown
    return text.replace(old, new)


def _split(separator: str, text: str) -> list[str]:
    """The parts keep their lines, as a file is often cut into its documents like this."""
    if is_unknown(text) and "---" not in separator:
        raise NotKnown
    found, line = [], 0
    for part in text.split(separator):
        found.append(
            Written.at(part, text.file, text.rows[line:] or [1]) if isinstance(text, Written) else part
        )
        line += (part + separator).count("\n")
    return found


def _distinct(items: list[Any]) -> list[Any]:
    return list({encoded(each): each for each in items}.values())


# These can take a value that is not known, or only in part.
TOLERANT: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(("sensitive", "nonsensitive", "tomap"), lambda value: value),
    **dict.fromkeys(("yamldecode", "jsondecode", "manifest_decode"), lambda text: documents_of(text)[0]),
    **dict.fromkeys(("yamlencode", "manifest_encode"), _as_yaml),
    "manifest_decode_multi": documents_of,
    "jsonencode": encoded,
    "tostring": lambda value: None if value is None else to_text(value),
    "tolist": lambda items: list(items) if isinstance(items, list) else items,
    "merge": _merge,
    "lookup": _lookup,
    "format": _format,
    "split": _split,
    "concat": lambda *lists: [
        item for each in lists for item in (each if isinstance(each, list) else [each])
    ],
    "flatten": lambda items: list(_flatten([items])),
    "join": lambda glue, items: items if is_unknown(items) else glue[:100].join(map(to_text, items)),
    "coalesce": lambda *values: [each for each in values if each not in (None, "")][:1].pop(),
    "trimspace": str.strip,
    "chomp": lambda text: text.rstrip("\r\n"),
    "indent": lambda size, text: textwrap.indent(text, " " * min(size, 200)).removeprefix(
        " " * min(size, 200)
    ),
}
STRICT: dict[str, Callable[..., Any]] = {
    "toset": lambda items: StringSet(sorted(_distinct(items), key=encoded)),
    "tonumber": lambda value: None if value is None else to_number(value),
    "tobool": lambda value: None if value is None else to_bool(value),
    "length": len,
    "keys": sorted,
    "values": lambda mapping: [mapping[key] for key in sorted(mapping)],
    "zipmap": lambda keys, values: dict(zip(keys, values, strict=True)),
    "element": lambda items, index: items[index % len(items)],
    "one": lambda items: items[0] if items else None,
    "contains": lambda items, value: value in items,
    "index": lambda items, value: items.index(value),
    "compact": lambda items: [each for each in items if each not in (None, "")],
    "coalescelist": lambda *lists: [each for each in lists if each][:1].pop(),
    "distinct": _distinct,
    "sort": sorted,
    "slice": lambda items, start, end: items[start:end],
    "range": lambda *bounds: list(range(*bounds)[:1024]),
    "alltrue": all,
    "anytrue": any,
    "abs": abs,
    "floor": math.floor,
    "ceil": math.ceil,
    "min": min,
    "max": max,
    "lower": str.lower,
    "upper": str.upper,
    "trim": str.strip,
    "trimprefix": str.removeprefix,
    "trimsuffix": str.removesuffix,
    "startswith": str.startswith,
    "endswith": str.endswith,
    "strcontains": str.__contains__,
    "substr": lambda text, start, size: text[start:] if size < 0 else text[start:][:size],
    "replace": _replace,
    "basename": posixpath.basename,
    "dirname": lambda path: posixpath.dirname(path) or ".",
    "abspath": posixpath.normpath,  # paths count from the root module, wherever the checkout is
    "base64encode": lambda text: base64.b64encode(text.encode()).decode(),
    "base64decode": lambda text: decode(base64.b64decode(text)),
}
