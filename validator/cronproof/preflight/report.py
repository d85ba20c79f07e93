"""The verdicts as text or JSON."""

import json
import sys
from collections import Counter
from collections.abc import Sequence

from cronproof.model.checks import CheckResult
from cronproof.preflight.verdict import Readiness
from cronproof.secrets import redact
from cronproof.support.terminal import Paint, printable
from cronproof.support.words import count

_COLOURS = {"passed": "green", "failed": "red", "not made": "yellow"}
_VERDICTS: dict[CheckResult, str] = {
    "passed": "ready",
    "failed": "not ready",
    "not made": "not fully checked",
}


def write_text(verdicts: Sequence[Readiness], *, started: bool, shows_all: bool) -> None:
    paint = Paint(sys.stdout)
    for verdict in verdicts:
        title = f"{verdict.name} ({verdict.source})" if verdict.name and verdict.source else verdict.name
        passed = sum(check.result == "passed" for check, _ in verdict.checks)
        words = paint(_VERDICTS[verdict.result], _COLOURS[verdict.result])
        tally = f"{passed} of {count(len(verdict.checks), 'check')} passed"
        print(f"{paint(printable(title or verdict.source), 'bold')}: {words}; {tally}")
        for check, where in verdict.checks:
            if shows_all or check.result != "passed":
                message = printable(redact(check.message) + (f" ({where})" if where else ""))
                print(f"  {paint(f'{check.result:8}', _COLOURS[check.result])}  {check.name:9}  {message}")
    results = Counter(verdict.result for verdict in verdicts)
    print(f"\n{', '.join(f'{results[result]:,} {words}' for result, words in _VERDICTS.items())}.")
    if not started:
        print("No Pod was started, so pulls and mounts are not proven. To prove them, add --start.")


def write_json(verdicts: Sequence[Readiness], *, started: bool) -> None:
    cronjobs = [
        {
            "name": verdict.name,
            "source": verdict.source,
            "result": verdict.result,
            "checks": [
                {
                    "check": check.name,
                    "result": check.result,
                    "message": redact(check.message),
                    "where": where,
                }
                for check, where in verdict.checks
            ],
        }
        for verdict in verdicts
    ]
    print(json.dumps({"started": started, "cronjobs": cronjobs}, indent=2))
