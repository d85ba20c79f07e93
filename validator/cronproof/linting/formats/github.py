"""GitHub Actions workflow commands, which become annotations on the pull request."""

from typing import TextIO

from cronproof.linting.causes import causes_of, ranked
from cronproof.linting.findings import Report
from cronproof.linting.formats import NO_CRONJOB, accounting_lines, full_message, is_folded
from cronproof.linting.formats.text import summary_line
from cronproof.support.terminal import Paint, printable

_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}


def write(report: Report, stream: TextIO) -> None:
    # GitHub shows only the first ten annotations of a kind on the diff, so each text says where it belongs.
    for cause in ranked(causes_of(each for each in report.findings if not is_folded(each))):
        finding = cause.first
        file, line, column = finding.source
        has_line = finding.written_as or not finding.rendered
        properties = {"file": file} | ({"line": str(line), "col": str(column)} if has_line else {})
        properties["title"] = f"cronproof {finding.rule}"
        listed = ",".join(f"{key}={_property(value)}" for key, value in properties.items())
        text = full_message(cause, f" ({file}:{line})" if has_line else f" ({file})")
        stream.write(f"::{_LEVELS[finding.severity]} {listed}::{_data(text)}\n")
    for line_of_accounts in accounting_lines(report):
        stream.write(f"::notice title=cronproof::{_data(line_of_accounts)}\n")
    if not report.summary.cronjobs:
        stream.write(f"::warning title=cronproof::{NO_CRONJOB}\n")
    stream.write(summary_line(report.summary, Paint(stream)) + "\n")


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
