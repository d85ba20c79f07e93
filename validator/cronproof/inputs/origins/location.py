"""A place in one of the user's files, and what can find one."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from cronproof.inputs.reading.document import Document
from cronproof.support.keypaths import KeyPath

ANY_OBJECT = "*"  # a template or a value can serve many


class Location(NamedTuple):
    file: str
    line: int = 1
    column: int = 0  # from 0
    object: str = ANY_OBJECT  # as it is named there
    field: str = ""  # with `file` and `object`, it names the location whatever lines are added around it
    document: Document | None = None
    root: KeyPath | None = None  # of the object in `document`, if the location is in a manifest or a patch
    path: KeyPath = ()  # below `root`
    is_resource: bool = False  # in the object's own manifest, not in a patch of it


class Span(NamedTuple):
    """Lines that hold a chart's values."""

    file: str
    first_line: int = 1
    last_line: int = sys.maxsize

    def holds(self, line: int) -> bool:
        return self.first_line <= line <= self.last_line


class Origin(Protocol):
    """`line` is where the object's document starts in the rendered output."""

    def locations(self, manifest: dict[str, Any], line: int, path: KeyPath) -> Sequence[Location]:
        """Where the field was written, or would be. The first is the one that decides."""

    def files(self, line: int) -> Sequence[str]:
        """Those that define the object, for the configuration's path patterns."""

    def spans(self, manifest: dict[str, Any], line: int) -> Sequence[Span]:
        """Where a value that the object hands on to a chart may have been written."""

    def traced_files(self) -> Iterable[str]:
        """Every file that `locations` may read."""
