"""An explanation as text and as JSON."""

from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from cronproof.explain.facts import Facts, notes_of
from cronproof.inputs.subjects import ScheduledJob
from cronproof.schedule.calendar import Gaps
from cronproof.schedule.times import local_text, readable, utc_text
from cronproof.schedule.zones import DAY, load_zone, wall_text
from cronproof.support.terminal import Paint, printable, table
from cronproof.support.words import duration

_KINDS = {"skipped": "skipped", "repeated": "doubled", "extra": "extra"}
_EFFECTS = {
    "skipped": "skipped by a clock change",
    "repeated": "doubled: the clocks go back and the time comes twice",
    "extra": "extra: a clock change starts a run that the schedule does not name",
}


def as_json(subject: ScheduledJob, facts: Facts) -> dict[str, Any]:
    zone = load_zone(subject.zone)
    return {
        "cronjob": subject.name or None,
        "source": subject.source or None,
        "target": subject.target or None,
        "schedule": subject.schedule,
        "zone": subject.zone,
        "zone_assumed": subject.zone_is_assumed,
        "description": facts.description,
        "next": [{"utc": utc_text(run), "local": local_text(run, zone)} for run in facts.next_runs],
        "gaps": facts.gaps and facts.gaps._asdict(),
        "gaps_with_clock_changes": facts.elapsed_gaps and facts.elapsed_gaps._asdict(),
        "clock_changes": [
            {"local": utc_text(run.wall).removesuffix("Z"), "effect": _KINDS[run.kind]}
            for run in facts.disturbed
        ],
        "notes": notes_of(subject, facts),
    }


def as_text(subject: ScheduledJob, facts: Facts, paint: Paint) -> str:
    lines = (
        [f"{paint(printable(subject.name), 'bold')}  {paint(printable(subject.source), 'dim')}"]
        if subject.name
        else []
    )
    lines.append(paint(f"{facts.description}.", "bold"))
    sections = {
        "Target": [printable(subject.target)] if subject.target else [],
        "Schedule": [f"{printable(subject.schedule)} in {subject.zone}"],
        "Next runs": _next_runs(subject, facts),
        "Gaps": list(_gaps(facts)),
        "Clock changes": list(_clock_changes(facts, paint)),
        "Notes": [printable(note) for note in notes_of(subject, facts)],
    }
    for title, entries in sections.items():
        lines += [f"  {'' if index else title:<15}{entry}" for index, entry in enumerate(entries)]
    return "\n".join(lines)


def _next_runs(subject: ScheduledJob, facts: Facts) -> list[str]:
    zone = load_zone(subject.zone)
    seconds = any(run % 60 for run in facts.next_runs)
    rows = [[readable(run, zone, seconds=seconds), readable(run, seconds=seconds)] for run in facts.next_runs]
    if all(local == utc for local, utc in rows):
        rows = [row[:1] for row in rows]
    return table(rows).splitlines() or ["none"]


def _gaps(facts: Facts) -> Iterator[str]:
    if facts.gaps and facts.elapsed_gaps:
        yield _gap_text(facts.gaps)
        if facts.elapsed_gaps != facts.gaps:
            yield f"{_gap_text(facts.elapsed_gaps)} with the coming year's clock changes"


def _gap_text(gaps: Gaps) -> str:
    return f"shortest {duration(gaps.shortest)}, longest {duration(gaps.longest)}"


def _clock_changes(facts: Facts, paint: Paint) -> Iterator[str]:
    if facts.gaps and not facts.disturbed:
        yield "no run is skipped or doubled in the coming year"
    for (day, kind), group in groupby(facts.disturbed, lambda run: (run.wall // DAY, run.kind)):
        times = [wall_text(run.wall)[-5:] for run in group]
        which = ", ".join(times) if len(times) <= 6 else f"{times[0]} to {times[-1]} ({len(times)} runs)"
        date = datetime.fromtimestamp(day * DAY, UTC).strftime("%a %Y-%m-%d")
        yield f"{date} {which}  {paint(_EFFECTS[kind], 'yellow')}"
