"""YAML or JSON, read only to see which scalar is where."""

import re
from collections.abc import Iterator
from typing import Any

_MAX_DEPTH = 100


class Scalar(str):
    """A scalar's text, which knows where it is written."""

    start = end = 0


def documents_in(text: str) -> Iterator[tuple[Any, int, str | None]]:
    """Each one's data as far as it parses, where it starts, and its text if it does not parse to its end.

    Unlike the reader of manifests this refuses nothing, keeps both values of a repeated key, and leaves
    each scalar as written.
    """
    import yaml

    for part in re.finditer(r"(?s)(?:\A|(?<=\n)(?=---)).*?(?:\n(?=---)|\Z)", text):
        top: list[Any] = []
        open_nodes, anchors = [top], dict[str, Any]()
        is_whole = False
        try:
            for event in yaml.parse(
                part[0].replace("\ufeff", " "), getattr(yaml, "CBaseLoader", yaml.BaseLoader)
            ):
                if isinstance(event, yaml.CollectionEndEvent):
                    _close(open_nodes)
                elif isinstance(event, yaml.AliasEvent):
                    open_nodes[-1].append(anchors.get(event.anchor or "", _scalar(event.anchor, event, part)))
                elif isinstance(event, yaml.ScalarEvent):
                    open_nodes[-1].append(node := _scalar(event.value, event, part))
                    anchors[event.anchor or ""] = node
                elif isinstance(event, yaml.CollectionStartEvent):
                    open_nodes.append([isinstance(event, yaml.MappingStartEvent)])
                if len(open_nodes) > _MAX_DEPTH:
                    break
            else:
                is_whole = True
        except (yaml.YAMLError, ValueError):
            pass
        while len(open_nodes) > 1:
            _close(open_nodes)
        yield top, part.start(), None if is_whole else part[0]


def _scalar(value: str | None, event: Any, part: re.Match[str]) -> Scalar:
    scalar = Scalar(value)
    scalar.start, scalar.end = part.start() + event.start_mark.index, part.start() + event.end_mark.index
    return scalar


def _close(open_nodes: list[list[Any]]) -> None:
    is_mapping, *items = open_nodes.pop()
    mapping: dict[str, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=False) if is_mapping else ():
        name = key if isinstance(key, str) else ""
        mapping[name + " " * len(mapping) if name in mapping else name] = value
    open_nodes[-1].append(mapping if is_mapping else items)
