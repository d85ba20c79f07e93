"""`--format json`, with one run on each line."""

import json
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from cronproof.explain.times import utc_text
from cronproof.simulate.load import Demand
from cronproof.simulate.model import NEVER, Timeline
from cronproof.simulate.report import Report
from cronproof.simulate.study import Played

_UNITS = {"pods": "pods", "cpu": "cpu_millicores", "memory": "memory_bytes"}


def json_chunks(report: Report) -> Iterator[str]:
    yield '{\n  "runs": ['
    comma = ""
    openings = lru_cache(maxsize=16)(_openings)  # CronJobs that are alike share a timeline
    for case, timeline in report.played:
        if timeline.runs:
            owner = json.dumps({"cronjob": case.subject.name or None, "policy": case.spec.policy})[1:]
            yield comma + f"{owner},".join(openings(timeline)) + owner
            comma = ","
    rest: dict[str, Any] = {
        "window": {"from": utc_text(report.scenario.start), "to": utc_text(report.scenario.end)},
        "cronjobs": [_summary(played) for played in report.played],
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


def _openings(timeline: Timeline) -> list[str]:
    """Each run's object, up to the fields that name its CronJob. Much quicker than json.dumps."""
    return [
        f'\n    {{"slot": {_time(run.slot)}, "start": {_time(run.start)}, "end": {_time(run.end)}, '
        f'"outcome": "{run.outcome}", "reason": {_string(run.reason)}, "attempts": {run.attempts}, '
        for run in timeline.runs
    ]


@lru_cache(maxsize=2**14)
def _time(instant: int | None) -> str:
    return "null" if instant is None else f'"{utc_text(instant)}"'


_string = lru_cache(maxsize=4096)(json.dumps)


def _summary(played: Played) -> dict[str, Any]:
    case, timeline = played
    return {
        "cronjob": case.subject.name or None,
        "source": case.subject.source or None,
        "schedule": case.spec.schedule,
        "zone": case.spec.zone,
        "zone_assumed": case.subject.zone_is_assumed,
        "policy": case.spec.policy,
        "outcomes": timeline.counts,
        "overdue": [
            {"fires": utc_text(start), "clears": None if end >= NEVER else utc_text(end)}
            for start, end in timeline.overdue
        ],
        "notes": case.notes,
    }


def _peaks(demand: Demand) -> dict[str, Any]:
    return {
        _UNITS[name]: {"value": peak.value, "at": utc_text(peak.at) if peak.value else None}
        for name, peak in demand.peaks.items()
    }
