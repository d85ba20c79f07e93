"""How each CronJob stands, as a table or as JSON."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import get_args

from cronproof.model.slots import NEVER
from cronproof.schedule.times import utc_text
from cronproof.support.terminal import Paint, printable, table
from cronproof.support.words import count
from cronproof_alerts.judge import JobState, Standing, roughly

_STATES: tuple[JobState, ...] = get_args(JobState)  # the worst first
_COLOURS = {
    "overdue": "red",
    "unknown": "red",
    "failing": "yellow",
    "behind": "yellow",
    "ok": "green",
    "running": "green",
}


def in_order(standings: Sequence[Standing]) -> list[Standing]:
    return sorted(
        standings,
        key=lambda one: (_STATES.index(one.state), one.history.live.namespace, one.history.live.name),
    )


def as_json(standings: Sequence[Standing]) -> str:
    summary = {"cronjobs": len(standings), "overdue": sum(one.state == "overdue" for one in standings)}
    cronjobs = [_entry(one) for one in standings]
    return json.dumps(
        {"time": instant(standings[0].history.now), "cronjobs": cronjobs, "summary": summary}, indent=2
    )


def _entry(one: Standing) -> dict[str, object]:
    live = one.history.live
    entry: dict[str, object] = {
        "namespace": live.namespace,
        "name": live.name,
        "schedule": live.spec["schedule"],
        "state": one.state,
        "reason": one.reason or None,
        "last_success": instant(live.last_success),
        "due": instant(one.due),
        "next_run": instant(_next_run(one)),
        "grace_seconds": one.grace,
        "pause_expired": one.is_pause_expired,
    }
    if one.unsettled is not None:
        entry["owed"] = [utc_text(slot.time) for slot in one.unsettled if slot.is_owed]
        entry["in_doubt"] = [utc_text(slot.time) for slot in one.unsettled if slot.is_in_doubt]
    return entry


def as_text(standings: Sequence[Standing], paint: Paint) -> str:
    header = ("NAMESPACE", "NAME", "SCHEDULE", "LAST SUCCESS", "NEXT RUN", "STATE", "WHY")
    rows = [[paint(title, "bold") for title in header]]
    for one in standings:
        live, now, next_run = one.history.live, one.history.now, _next_run(one)
        rows.append(
            [
                *map(printable, (live.namespace, live.name, live.spec["schedule"])),
                f"{roughly(now - live.last_success)} ago" if live.last_success else "never",
                f"in {roughly(next_run - now)}" if next_run < NEVER else "-",
                paint(one.state, _COLOURS.get(one.state, "dim")),
                printable(one.reason),
            ]
        )
    return f"{table(rows)}\n\n{tally([one.state for one in standings], 'CronJob')}"


def tally(states: Sequence[str], noun: str) -> str:
    numbers = ", ".join(f"{number:,} {state}" for state, number in Counter(states).items())
    return f"{count(len(states), noun)}: {numbers}"


def instant(time: int) -> str | None:
    return utc_text(time) if 0 < time < NEVER else None


def _next_run(one: Standing) -> int:
    return NEVER if one.due == NEVER else one.history.live.slot_after(one.history.now)
