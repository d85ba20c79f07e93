"""SARIF 2.1.0, for code scanning."""

import hashlib
import json
import os
from collections import Counter
from importlib.metadata import version
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from cronproof.linting.causes import Cause, causes_of
from cronproof.linting.findings import Finding, Report
from cronproof.linting.formats import NO_CRONJOB, accounting_lines, full_message
from cronproof.linting.rules import catalogue

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def write(report: Report, stream: TextIO) -> None:
    examples = {finding.rule: finding for finding in report.findings}
    indexes = {name: index for index, name in enumerate(examples)}
    seen: Counter[str] = Counter()
    notices = [] if report.summary.cronjobs else [{"level": "warning", "message": {"text": NO_CRONJOB}}]
    notices += ({"level": "note", "message": {"text": line}} for line in accounting_lines(report))
    run = {
        "tool": {
            "driver": {
                "name": "cronproof",
                "version": version("cronproof"),
                "rules": list(map(_rule, examples.values())),
            }
        },
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notices}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(cause, indexes[cause.first.rule], seen) for cause in causes_of(report.findings)],
        "properties": {"summary": report.summary._asdict()},
    }
    stream.write(json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}) + "\n")


def _rule(example: Finding) -> dict[str, Any]:
    rule = catalogue().get(example.rule)
    summary, reason, hint = (
        (rule.summary, rule.reason, rule.help) if rule else (example.message, example.message, example.help)
    )
    return {
        "id": example.rule,
        "shortDescription": {"text": summary},
        "fullDescription": {"text": reason.replace("\n", " ")},
        "help": {"text": hint},
    }


def _result(cause: Cause, rule_index: int, seen: Counter[str]) -> dict[str, Any]:
    finding = cause.first
    uri = _uri(finding.source.file)
    identity = hashlib.sha256(json.dumps([finding.rule, uri, *cause.key[1:]]).encode()).hexdigest()[:32]
    seen[identity] += 1
    region = {"startLine": finding.source.line, "startColumn": finding.source.column}
    if finding.rendered and not finding.written_as:
        region = {"startLine": 1}
    return {
        "ruleId": finding.rule,
        "ruleIndex": rule_index,
        "level": finding.severity,
        # In a SARIF message, brackets would make a link of users' text.
        "message": {"text": full_message(cause).replace("](", "\\](")},
        "locations": [{"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}],
        "partialFingerprints": {"cronproof/v1": f"{identity}:{seen[identity]}"},
    }


def _uri(file: str) -> str:
    """Relative to the working folder where it can be, so that fingerprints do not depend on the checkout."""
    path = Path(file)
    if path.is_absolute() and not path.is_relative_to(Path.cwd()):
        return path.as_uri()
    return quote(os.fsencode(Path(os.path.relpath(path)).as_posix()))
