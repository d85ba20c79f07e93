"""Report formats. Each is a module with `write(report, stream)`."""

import importlib
from typing import TextIO

from cronproof.inputs.census import Census
from cronproof.inputs.inventory import sentences
from cronproof.linting.causes import Cause
from cronproof.linting.findings import Finding, Report

FORMATS = {"text": "text", "json": "as_json", "sarif": "sarif", "junit": "as_junit", "github": "github"}
NO_CRONJOB = "No CronJob was checked."


def write_report(report: Report, format_name: str, stream: TextIO, *, shows_all: bool = False) -> None:
    """Only the text leaves anything out."""
    options = {"shows_all": True} if shows_all and format_name == "text" else {}
    importlib.import_module(f"{__name__}.{FORMATS[format_name]}").write(report, stream, **options)


def location(cause: Cause) -> str:
    """The line to edit, and what it is at fault in."""
    finding = cause.first
    if finding.rendered and not finding.written_as:
        return f"{finding.file} ({finding.object or 'output'}, line {finding.line} as rendered)"
    subject = cause.reach or subject_of(finding)
    return ":".join(map(str, finding.source)) + (f" ({subject})" if subject else "")


def subject_of(finding: Finding) -> str:
    is_in_target = finding.object and finding.written_as
    return f"{finding.object} in {finding.target}" if is_in_target else finding.object


def full_message(cause: Cause, aside: str = "") -> str:
    """For formats with one text for each cause."""
    finding = cause.first
    subject = f"{subject_of(finding)}: " if finding.object and not cause.reach else ""
    reach = f", {cause.reach}" if cause.reach else ""
    return f"{subject}{finding.message}{reach}{aside}\n\nhelp: {finding.help}"


def is_folded(finding: Finding) -> bool:
    """Whether one of the accounting lines stands for it."""
    return finding.rule == "not-rendered" and finding.severity == "note"


def accounting_lines(report: Report) -> list[str]:
    """What the run left out, as whole sentences."""
    summary = report.summary
    unseen = [each.target for each in report.findings if is_folded(each)]
    census = Census(summary.definitions, summary.excluded, report.set_aside)
    return sentences(census, unseen, summary.unchecked)
