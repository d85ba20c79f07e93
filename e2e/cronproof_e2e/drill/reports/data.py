"""The reports for programs: JSON and JUnit."""

import json
from typing import Any, Literal

from cronproof.model.runs import stamp
from cronproof.support.junit import Case, junit_xml
from cronproof_e2e.drill.reports.text import evidence, label
from cronproof_e2e.drill.results import VERDICTS, Report, Result, Verdict

_OUTCOMES: dict[Verdict, Literal["passed", "failure", "error", "skipped"]] = {
    "pass": "passed",
    "partial": "error",
    "fail": "failure",
    "inconclusive": "error",
    "skipped": "skipped",
}


def json_report(report: Report) -> str:
    data = {
        "file": report.file,
        "cronjob": report.cronjob,
        "slot": stamp(report.slot),
        "seed": report.seed,
        "provider": report.provider,
        "seconds": report.seconds,
        "passed": report.passed,
        "summary": {verdict: report.total(verdict) for verdict in VERDICTS},
        "notes": list(report.notes),
        "undisturbed": _result(report.undisturbed),
        "results": [_result(result) for result in report.results],
    }
    return json.dumps(data, indent=2) + "\n"


def _result(result: Result) -> dict[str, Any]:
    fields = {
        **vars(result),
        "diff": [{"kind": difference.kind, **vars(difference)} for difference in result.diff],
        "timeline": [moment._asdict() for moment in result.timeline],
        "logs": [log._asdict() for log in result.logs],
        "points": [cell._asdict() for cell in result.points],
    }
    return {name: value for name, value in fields.items() if value or name != "points"}


def junit_report(report: Report) -> str:
    cases = [
        Case(
            report.cronjob,
            label(report, result),
            _OUTCOMES[result.verdict],
            f"partial: {result.summary}" if result.verdict == "partial" else result.summary,
            "\n".join(evidence(result)),
            result.seconds,
        )
        for result in (report.undisturbed, *report.results)
    ]
    return junit_xml("cronproof drill", cases)
