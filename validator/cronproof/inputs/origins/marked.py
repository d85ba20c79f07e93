"""For objects that cronproof builds itself from a template, and whose keys know their lines."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

from cronproof.inputs.origins.files import text_of
from cronproof.inputs.origins.location import ANY_OBJECT, Location, Span
from cronproof.model.objects import field_text
from cronproof.support.keypaths import KeyPath, children_of

Mark = tuple[str, int]  # a file and a line
# In an hcl-resource, fields have the names that the provider gives them.
Dialect = Literal["yaml", "hcl-object", "hcl-resource"]


class Marked(dict[str, Any]):
    """A mapping, with the line of each key that the user wrote."""

    def __init__(
        self, items: Mapping[str, Any] | None = None, marks: Mapping[str, Mark] | None = None
    ) -> None:
        super().__init__(items or {})
        self.marks = dict(marks or {})


def marks_in(node: Any, path: KeyPath = ()) -> dict[KeyPath, Mark]:
    """A list's item is where its first key is."""
    own = node.marks if isinstance(node, Marked) else {}
    found = {path: own.get("") or min(own.values())} if own and path and isinstance(path[-1], int) else {}
    for key, child in children_of(node):
        found |= marks_in(child, (*path, key)) | ({(*path, key): own[key]} if key in own else {})
    return found


class MarkedOrigin(NamedTuple):
    marks: Sequence[tuple[KeyPath, Mark]]  # the first is for the empty path
    name: str = ""  # of what makes the object, where one file can make several
    dialect: Dialect = "yaml"
    placeholders: Sequence[str] = ()  # each `${NAME}` that cronproof wrote for what it could not work out

    def locations(self, manifest: dict[str, Any], line: int, path: KeyPath) -> list[Location]:
        marks = dict(self.marks)
        file, number = next(marks[path[:n]] for n in range(len(path), -1, -1) if path[:n] in marks)
        text = "".join((document := text_of(file)).lines[number - 1 : number])
        column = len(text) - len(re.sub(r"^[\s-]*", "", text))
        return [Location(file, number, column, self.name or ANY_OBJECT, field_text(path, manifest), document)]

    def files(self, line: int) -> list[str]:
        return [self.marks[0][1][0]]

    def spans(self, manifest: dict[str, Any], line: int) -> Sequence[Span]:
        return [Span(file) for file in self.traced_files()]

    def traced_files(self) -> list[str]:
        return sorted({file for _, (file, _) in self.marks})

    def reworded(self, advice: str) -> str:
        if self.dialect == "yaml":
            return advice
        from cronproof.inputs.terraform.wording import reworded

        return reworded(advice, self.dialect)
