"""What rules report, and what users get."""

from typing import Any, Literal, NamedTuple

from cronproof.reading.types import KeyPath

Severity = Literal["error", "warning", "note"]


class Edit(NamedTuple):
    """`set` writes `value` at `path`; `move` takes the entry to the path in `value`; `quote` quotes it."""

    action: Literal["set", "move", "quote"]
    path: KeyPath
    value: Any = None


class Fix(NamedTuple):
    edit: Edit
    is_safe: bool = False  # it cannot alter how a valid job runs


class Problem(NamedTuple):
    """A rule's answer. `path` may name a key that is missing."""

    path: KeyPath
    message: str
    help: str = ""  # empty: the rule's own
    fix: Fix | None = None


def set_to(path: KeyPath, value: object, *, is_safe: bool = False) -> Fix:
    return Fix(Edit("set", path, value), is_safe)


class Finding(NamedTuple):
    """Read it by attribute: later releases may add fields."""

    rule: str
    severity: Severity
    file: str
    line: int
    column: int
    object: str
    message: str
    help: str
    field: str = ""  # the key path, with list items by name, so that it survives moved lines
    rendered: bool = False  # line and column count in rendered output, not in `file`
    fix: Literal["safe", "unsafe"] | None = None
    excerpt: str = ""  # the source line, with secrets masked
    excerpt_column: int = 0  # where in `excerpt` the finding starts, from 0


class Summary(NamedTuple):
    files: int
    cronjobs: int
    errors: int
    warnings: int
    notes: int
    skipped: int  # documents that may hold a CronJob but could not be checked
    other_objects: int
    ignored: int
    baselined: int = 0


class Report(NamedTuple):
    findings: list[Finding]
    summary: Summary

    @property
    def passed(self) -> bool:
        return self.summary.errors == 0
