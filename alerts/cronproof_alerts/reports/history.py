"""Slots as a table or as JSON."""

import json
from collections.abc import Mapping, Sequence

from cronproof.model.history import History, Slot
from cronproof.model.record import RunRecord
from cronproof.schedule.times import utc_text
from cronproof.secrets import redact
from cronproof.support.terminal import Paint, printable, table
from cronproof.support.words import count, duration
from cronproof_alerts.reports.status import instant, tally

Logs = Mapping[str, Mapping[str, Sequence[str]]]  # by Job, then by Pod and container
_COLOURS = {"succeeded": "green", "running": "green", "failed": "red", "missed": "red", "skipped": "yellow"}


def as_json(history: History, slots: Sequence[Slot], earlier: int, logs: Logs) -> str:
    job, pause = history.live, history.record.pause
    document = {
        "time": instant(history.now),
        "namespace": job.namespace,
        "name": job.name,
        "schedule": job.spec["schedule"],
        "suspended": job.is_suspended,
        "pause": pause
        and pause.author
        and {"by": pause.author.user, "reason": redact(pause.author.reason), "until": instant(pause.until)},
        "slots": [
            {
                "slot": instant(slot.time),
                "state": slot.state,
                "why": slot.why or None,
                "owed": slot.is_owed,
                "in_doubt": slot.is_in_doubt,
                "runs": [
                    _run(run) | ({"logs": logs[run.name]} if run.name in logs else {}) for run in slot.runs
                ],
            }
            for slot in slots
        ],
        "summary": {
            "slots": len(slots),
            "owed": sum(slot.is_owed for slot in slots),
            "owed_earlier": earlier,
        },
    }
    return json.dumps(document, indent=2)


def _run(run: RunRecord) -> dict[str, object]:
    return {
        "job": run.name,
        "result": run.result,
        "why": run.why or None,
        "started": instant(run.started),
        "ended": instant(run.ended),
        "started_with": run.author.command if run.author else "schedule",
        "by": (run.author and run.author.user) or None,
        "reason": (run.author and redact(run.author.reason)) or None,
    }


def as_text(history: History, slots: Sequence[Slot], earlier: int, logs: Logs, paint: Paint) -> str:
    rows = [[paint(title, "bold") for title in ("SLOT", "STATE", "JOB", "TOOK", "WHY")]]
    for slot in slots:
        own = [run for run in slot.runs if run.slot]
        run = next((run for run in reversed(own) if run.result == slot.state), own[-1] if own else None)
        rows.append(
            [
                utc_text(slot.time),
                paint(slot.state, _COLOURS.get(slot.state, "dim")),
                printable(run.name) if run else "-",
                duration(run.ended - run.started) if run and run.ended else "-",
                printable(
                    "; ".join(filter(None, [slot.why, *(_story(one, one is run) for one in slot.runs)]))
                ),
            ]
        )
    summary = tally([slot.state for slot in slots], "slot")
    lines = [table(rows), "", summary] if slots else ["No slot in that time."]
    if earlier:
        lines.append(
            f"{count(earlier, 'earlier slot')} did not succeed either; see more with --limit or --from."
        )
    if history.edited and slots and history.edited >= slots[0].time - 86400:
        lines.append(f"The present schedule is known to apply from {utc_text(history.edited)}.")
    for hold in history.record.open_holds:
        lines.append(printable(f"It is {hold}{f' until {instant(hold.until)}' if hold.author else ''}."))
    for name, containers in logs.items():
        lines += [] if containers else ["", f"--- {name}: no Pod with a log remains"]
        for source, log in containers.items():
            lines += ["", f"--- {source}", *map(printable, log)]
    return "\n".join(lines)


def _story(run: RunRecord, is_shown: bool) -> str:
    result = run.result + (f" ({run.why})" if run.why else "")
    if not run.author:
        return "" if is_shown else f"the scheduled run: {result}"
    verb = "rerun" if run.slot else f"{run.name}, for no slot,"
    return f"{verb} by {run.author}" + ("" if is_shown else f": {result}")
