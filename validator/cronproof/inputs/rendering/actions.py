"""The actions of a chart's templates, as far as their text shows them without running any."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from cronproof.inputs.origins.files import for_this_run

ValuesPath = tuple[str, ...]

ACTION = re.compile(
    rb"""\{\{-?\s*((?:/\*.*?\*/|"(?:[^"\\]|\\.)*+"|`[^`]*+`|[^}"`]|\}(?!\}))*?)\s*-?\}\}""", re.S
)
VALUE = re.compile(rb"\.Values((?:\.\w+)+)")
CALL = re.compile(rb'\b(?:include|template)\s+"([^"]+)"([^}]*)')
# `print $.Template.BasePath ...` names a file, for its checksum.
_COMPUTED_CALL = re.compile(rb'\{\{[^{}]{0,200}\b(?:include|template)\s+(?!"|\(print \$?\.Template)[$.(]')
_BRANCH = re.compile(rb"(else\b\s*)?(?:(if|with|range|define|block)\b\s*)?")
_TEMPLATE = re.compile(r"((?:charts/[^/]+/)*)templates/.*")


class Clause(NamedTuple):
    """An `if`, `with`, `range` or `define` that decides whether a place is reached."""

    keyword: bytes
    start: int  # of its expression
    expression: bytes
    must_hold: bool = True  # false where the place is in a later `else`


def clauses_around(text: bytes, offset: int) -> list[Clause]:
    """The outermost first."""
    blocks: list[list[Clause]] = []
    for action in ACTION.finditer(text):
        if action.end() > offset:
            break
        branch = _BRANCH.match(action[1])
        assert branch
        own = [Clause(branch[2], action.start(1) + branch.end(), action[1][branch.end() :])] * bool(branch[2])
        if branch[1] and blocks:
            blocks[-1] = [clause._replace(must_hold=False) for clause in blocks[-1]] + own
        elif own:
            blocks.append(own)
        elif action[1] == b"end":
            del blocks[-1:]
    return [clause for block in blocks for clause in block]


def path_of(dotted: bytes) -> ValuesPath:
    return tuple(dotted.decode().split(".")[1:])


def templates_in(files: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
    """Each template's name, with the folder of its subchart, which is empty for the chart's own."""
    return ((name, match[1]) for name in files if (match := _TEMPLATE.fullmatch(name)))


def undefined_calls(files: Mapping[str, bytes]) -> list[tuple[str, re.Match[bytes]]]:
    """Each call of a named template that the chart does not hold, with the template that makes it."""
    texts = {name: files[name] for name, _ in templates_in(files)}
    defined = {name for text in texts.values() for name in _defined_in(text)}
    return [
        (name, call) for name, text in texts.items() for call in _calls_in(text) if call[1] not in defined
    ]


# Each release of a chart asks again, and a library's templates are in every chart that uses it.
@for_this_run
def _defined_in(text: bytes) -> list[bytes]:
    return re.findall(rb'\b(?:define|block)\s+"([^"]+)"', text)


@for_this_run
def _calls_in(text: bytes) -> list[re.Match[bytes]]:
    return list(CALL.finditer(text))


def may_be_called(text: bytes, offset: int, texts: Iterable[bytes]) -> bool:
    """False for a place in a named template, if none of the chart's `texts` names it or computes a name."""
    outermost = clauses_around(text, offset)[:1]
    if not outermost or outermost[0].keyword != b"define":
        return True
    name = outermost[0].expression.strip()
    return any(each.count(name) > (each == text) or _COMPUTED_CALL.search(each) for each in texts)


def is_helper(name: str) -> bool:
    return name.rpartition("/")[2].startswith("_")
