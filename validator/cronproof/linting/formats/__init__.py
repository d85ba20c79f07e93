"""Report formats. Each is a module with `write(report, stream)`."""

import importlib
from typing import TextIO

from cronproof.linting.causes import Cause
from cronproof.linting.findings import Finding, Report, Summary
from cronproof.support.words import count

FORMATS = {"text": "text", "json": "as_json", "sarif": "sarif", "junit": "as_junit", "github": "github"}
NO_CRONJOB = "No CronJob was checked."


def write_report(report: Report, format_name: str, stream: TextIO) -> None:
    importlib.import_module(f"{__name__}.{FORMATS[format_name]}").write(report, stream)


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


def not_rendered(summary: Summary) -> str:
    return f"{count(summary.unrendered, 'target')} not rendered"


def accounting_lines(report: Report) -> list[str]:
    """What the run left out, as whole sentences."""
    return [f"{not_rendered(report.summary)}."] if report.summary.unrendered else []
