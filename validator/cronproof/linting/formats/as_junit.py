"""JUnit XML: a test for each cause, of which only errors fail."""

from typing import Literal, TextIO

from cronproof.linting.causes import causes_of
from cronproof.linting.findings import Report
from cronproof.linting.formats import NO_CRONJOB, accounting_lines, full_message, location
from cronproof.support.junit import Case, junit_xml
from cronproof.support.words import count

_OUTCOMES: dict[str, Literal["failure", "passed", "skipped"]] = {
    "error": "failure",
    "warning": "passed",
    "note": "skipped",
}


def write(report: Report, stream: TextIO) -> None:
    cases = [
        Case(
            cause.key[0],
            " ".join(filter(None, (finding.rule, cause.key[1] or finding.target, cause.key[2]))),
            _OUTCOMES[finding.severity],
            finding.message,
            f"{finding.severity} at {location(cause)}\n{full_message(cause)}",
        )
        for cause in causes_of(report.findings)
        for finding in cause.findings[:1]
    ]
    if lines := accounting_lines(report):
        cases.append(Case("cronproof", "Every CronJob is accounted for", "skipped", " ".join(lines)))
    if checked := report.summary.cronjobs:
        cases.append(Case("cronproof", "CronJobs were found", detail=f"Checked {count(checked, 'CronJob')}."))
    else:
        cases.append(Case("cronproof", "CronJobs were found", "skipped", NO_CRONJOB))
    stream.write(junit_xml("cronproof lint", cases))
