"""`--format json`, with one run on each line."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from cronproof.model.slots import NEVER
from cronproof.schedule.times import utc_text
from cronproof.simulate.load import Demand
from cronproof.simulate.model import Run, Scenario
from cronproof.simulate.report import Simulation
from cronproof.simulate.study import Played

_CHUNK = 1000
_UNITS = {"pods": "pods", "cpu": "cpu_millicores", "memory": "memory_bytes"}


def json_chunks(report: Simulation) -> Iterator[str]:
    yield '{\n  "runs": ['
    comma = ""
    for case, timeline in report.played:
        owner = json.dumps({"cronjob": case.subject.name or None, "policy": case.spec.policy})[1:]
        for first in range(0, len(timeline.runs), _CHUNK):
            yield comma + ",".join([_line(run, owner) for run in timeline.runs[first : first + _CHUNK]])
            comma = ","
    rest: dict[str, Any] = {
        "window": {"from": utc_text(report.scenario.start), "to": utc_text(report.scenario.end)},
        "cronjobs": [_summary(played, report.scenario) for played in report.played],
    }
    if report.demand:
        moves = report.spread.moves if report.spread else []
        rest["fleet"] = {
            "peaks": _peaks(report.demand),
            "suggestions": [
                {
                    "cronjob": before.case.subject.name,
                    "source": before.case.subject.source,
                    "schedule": before.case.spec.schedule,
                    "suggested": after.case.spec.schedule,
                }
                for before, after in moves
            ],
            "peaks_with_suggestions": _peaks(report.spread.demand) if report.spread else None,
        }
    rest["left_out"] = report.subjects.left_out_json()
    yield f"\n  ],{json.dumps(rest, indent=2)[1:]}\n"


def _line(run: Run, owner: str) -> str:
    """Several times as quick as json.dumps."""
    slot = "null" if run.slot is None else f'"{utc_text(run.slot)}"'
    start = "null" if run.start is None else slot if run.start == run.slot else f'"{utc_text(run.start)}"'
    end = "null" if run.end is None else f'"{utc_text(run.end)}"'
    return (
        f'\n    {{"slot": {slot}, "start": {start}, "end": {end}, "outcome": "{run.outcome}", '
        f'"reason": {_string(run.reason)}, "attempts": {run.attempts}, {owner}'
    )


_string = lru_cache(maxsize=4096)(json.dumps)


def _summary(played: Played, scenario: Scenario) -> dict[str, Any]:
    case, timeline = played
    return {
        "cronjob": case.subject.name or None,
        "source": case.subject.source or None,
        "schedule": case.spec.schedule,
        "zone": case.spec.zone,
        "zone_assumed": case.subject.zone_is_assumed,
        "policy": case.spec.policy,
        "outcomes": timeline.counts,
        "grace_seconds": case.spec.grace,
        "overdue": [
            {"fires": utc_text(start), "clears": None if end >= NEVER else utc_text(end)}
            for start, end in timeline.overdue
        ],
        "notes": case.notes(scenario),
    }


def _peaks(demand: Demand) -> dict[str, Any]:
    return {
        _UNITS[name]: {"value": peak.value, "at": utc_text(peak.at) if peak.value else None}
        for name, peak in demand.peaks.items()
    }
