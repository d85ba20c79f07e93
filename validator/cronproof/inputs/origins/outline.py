"""The keys of a text that looks like YAML, found by indentation alone.

A template is not YAML, and values are often a string inside another file, so neither can be parsed.
"""

import re
from collections import defaultdict
from typing import NamedTuple

from cronproof.inputs.origins.files import for_this_run, text_of

_LINE = re.compile(
    r"""( *)((?:\{\{(?:(?!\}\}).)*+\}\} *)*+)((?:- +)*+)(?:["']?([\w][-\w./]*+)["']?:(?: +|$))?(.*)"""
)
_FLOW_PAIR = re.compile(r"""["']?(\w[-\w./]*+)["']?: +("[^"]*+"|'[^']*+'|[^,{}\[\]]++)""")
_SCALAR = re.compile(r"""(?:&\S+ +)?(?:"((?:[^"\\]|\\.)*+)"|'([^']*+)'|(.*?))(?: +#.*| *)""")


class PathStep:
    """A key, or an item of a list, which takes the value of its `name`."""

    __slots__ = ("is_item", "name")

    def __init__(self, name: str, is_item: bool) -> None:
        self.name, self.is_item = name, is_item


class Entry(NamedTuple):
    line: int
    column: int
    steps: tuple[PathStep, ...]
    keys: tuple[str, ...]
    value: str  # for a block scalar, its first line

    @property
    def field(self) -> str:
        return "".join(f"[{step.name}]" if step.is_item else f".{step.name}" for step in self.steps)[1:]


class Outline(NamedTuple):
    by_key: dict[str, list[Entry]]
    by_value: dict[str, list[Entry]]


@for_this_run
def outline_of(file: str) -> Outline:
    outline = Outline(defaultdict(list), defaultdict(list))
    lines = text_of(file).lines
    above: list[tuple[int, PathStep]] = []
    for number, line in enumerate(lines, 1):
        match = _LINE.fullmatch(line[:2000])
        if not match or not (match[3] or match[4] or match[5].startswith('{"')):
            above = [] if line.startswith("---") else above
            continue
        indent, _, dashes, key, text = match.groups()
        depth = 2 * len(indent) + bool(dashes)
        while above and above[-1][0] >= depth:
            above.pop()
        above += [(depth, PathStep("", True))] * bool(dashes)
        if key:
            above.append((2 * (len(indent) + len(dashes)), PathStep(key, False)))
        steps = tuple(step for _, step in above)
        is_block = re.fullmatch(r"[|>][-+0-9]* *", text) and number < len(lines)
        pairs = [(steps, lines[number].strip() if is_block else _scalar(text), match.start(4 if key else 5))]
        if text[:1] in "{[" and text[:2] != "{{":
            found = _FLOW_PAIR.finditer(text)
            pairs += [
                ((*steps, PathStep(each[1], False)), _scalar(each[2]), match.start(5) + each.start())
                for each in found
            ]
        for steps, value, column in pairs:
            if len(steps) > 1 and steps[-1].name == "name" and steps[-2].is_item:
                steps[-2].name = value
            if keys := tuple(step.name for step in steps if not step.is_item):
                entry = Entry(number, column, steps, keys, value)
                outline.by_key[keys[-1]].append(entry)
                outline.by_value[value].append(entry)
    return outline


def _scalar(text: str) -> str:
    match = _SCALAR.fullmatch(text)
    return next(part for part in match.groups() if part is not None) if match else text
