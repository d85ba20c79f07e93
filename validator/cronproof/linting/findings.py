"""What users get from a run of the linter."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]
UNCHECKED_RULES = ("unchecked-cronjob", "unrendered-template")
OF_THE_MACHINE = "environment"  # the `field` of a finding that says nothing of the repository


class Place(NamedTuple):
    file: str
    line: int
    column: int = 1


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
    target: str = ""
    source: Place = Place("", 0)  # the line to edit; for a plain file, the same as `file` and `line`
    environment: str = ""
    # For rendered output: the file, object and field of each place that writes it, the deciding one first.
    written_as: tuple[tuple[str, str, str], ...] = ()
    fault: str = ""  # a checksum of the value at fault, by which a baseline tells it from another there
    part_of: tuple[str, str] | None = None  # see `Problem`
    mended_in: str = ""  # likewise
    harm: str = ""  # the value of a `Harm`, where it is not its rule's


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
    unrendered: int = 0  # targets that may hold a CronJob, and were not rendered, or not whole
    definitions: int = 0  # of CronJobs in the files, less those that are excluded or set aside
    unchecked: int = 0  # definitions and targets whose CronJobs were not checked; they make the run exit 2
    excluded: int = 0  # definitions
    set_aside: int = 0  # definitions in vendored code, archives and test data


class Report(NamedTuple):
    findings: list[Finding]
    summary: Summary
    set_aside: Sequence[str] = ()  # the file of each of those definitions

    @property
    def passed(self) -> bool:
        return self.summary.errors == 0
