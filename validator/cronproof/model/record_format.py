"""A record as text, in bounded space. Version 1 is read, and version 2 is written."""

import json
from collections.abc import Hashable
from typing import Any, get_args

from cronproof.model.cronjob import CronJob
from cronproof.model.record import (
    ANY_SCOPE,
    Author,
    Hold,
    Record,
    RunRecord,
    RunResult,
    ScheduleSpan,
    SlotFact,
    SlotSpan,
)
from cronproof.model.slots import NEVER
from cronproof.support.errors import CronproofError

RECORD_ANNOTATION = "cronproof/history"
PAUSED_BY_ANNOTATION = "cronproof/paused-by"
PAUSED_REASON_ANNOTATION = "cronproof/paused-reason"
PAUSED_UNTIL_ANNOTATION = "cronproof/paused-until"  # in Unix seconds, which PromQL can read

MAX_BYTES = 48 * 1024  # of the 256 KiB that all of an object's annotations may take
MAX_TEXT = 240
SCHEDULED_RUNS_KEPT = 20
_SCHEDULES_KEPT = 50
_ENDED_HOLDS_KEPT = 10
_NOT_OWED = ("succeeded", "written off", "forgotten")


def annotations_of(record: Record, cronjob: CronJob) -> dict[str, str | None]:
    """As a merge patch. The pause is repeated in plain words, for `kubectl describe` and the alerts."""
    pause = record.pause
    author = pause and pause.author
    return {
        RECORD_ANNOTATION: text_of(record, cronjob),
        PAUSED_BY_ANNOTATION: author.user if author else None,
        PAUSED_REASON_ANNOTATION: author.reason if author else None,
        PAUSED_UNTIL_ANNOTATION: str(pause.until) if pause else None,
    }


def text_of(record: Record, cronjob: CronJob) -> str:
    """Where room is short, details go first. Then the oldest spans become one, which is never `failed`."""
    runs = sorted(record.runs.values(), key=lambda run: run.started)
    # A scheduled run that is still going needs a note only if its slot would otherwise look owed.
    going = [run for run in runs if run.result == "running" and (run.author or record.span_at(run.slot or 0))]
    over = [run for run in runs if run.result != "running"]
    scheduled = [run for run in over if not run.author and run.result != "unknown"]
    details = scheduled[-SCHEDULED_RUNS_KEPT:] + [
        run for run in over if run.author or run.result == "unknown"
    ]
    ended = sorted((hold for hold in record.holds.values() if hold.end), key=lambda hold: hold.end)
    kept = Record(list(record.spans), {}, record.schedules[-_SCHEDULES_KEPT:], {}, record.seen)
    kept.holds = {hold.id: hold for hold in (*ended[-_ENDED_HOLDS_KEPT:], *record.open_holds)}
    while True:
        kept.runs = {run.name: run for run in (*details, *going)}
        if len((text := _encoded(kept, cronjob)).encode()) <= MAX_BYTES:
            return text
        if details:
            count = 1 + len(details) // 20
            for run in details[:count]:
                if run.slot and run.result == "unknown":
                    kept.add_span(SlotSpan(run.slot, run.slot, "lost", "nobody saw its run end"))
            del details[:count]
        elif len(kept.spans) > 1:
            oldest = kept.spans[: 2 + len(kept.spans) // 20]
            fact: SlotFact = "forgotten" if all(span.fact in _NOT_OWED for span in oldest) else "lost"
            kept.spans[: len(oldest)] = [SlotSpan(oldest[0].first, oldest[-1].last, fact)]
        else:
            raise CronproofError(f"{cronjob.name} has too many pauses and active runs for its record")


def _encoded(record: Record, cronjob: CronJob) -> str:
    table: dict[Hashable, int] = {}

    def shared(value: str | Author | None) -> int:
        if isinstance(value, Author):
            return table.setdefault(tuple(text[:MAX_TEXT] for text in value), len(table))
        return table.setdefault(value and value[:MAX_TEXT], len(table))

    def short(name: str) -> str:
        return name.removeprefix(cronjob.name) if name.startswith(f"{cronjob.name}-") else name

    document = {
        "version": 2,
        "uid": cronjob.metadata["uid"],
        "seen": record.seen,
        "schedules": record.schedules,
        "spans": [
            [first, last - first, fact, shared(why), *([] if deadline == NEVER else [deadline])]
            for first, last, fact, why, deadline in record.spans
        ],
        "runs": [
            [short(run.name), *run[1:5], shared(run.why), shared(run.author)] for run in record.runs.values()
        ],
        "holds": [
            [*hold[:3], shared(hold.author), hold.selector, hold.end, shared(hold.released_by)]
            for hold in record.holds.values()
        ],
        "shared": list(table),
    }
    return json.dumps(document, separators=(",", ":"), ensure_ascii=False)


def record_in(
    text: str | None, cronjob: CronJob, where: str = f"the annotation {RECORD_ANNOTATION}"
) -> Record:
    """One that was copied from another CronJob is not this one's."""
    if text is None:
        return Record()
    try:
        document = json.loads(text)
        read = {1: _version_1, 2: _version_2}[document["version"]]
        return read(document, cronjob.name) if document["uid"] == cronjob.metadata.get("uid") else Record()
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise CronproofError(
            f"{where} of {cronjob.name} is damaged, or from a newer cronproof. "
            "Remove it to start a new record"
        ) from error


def _version_2(document: Any, name: str) -> Record:
    shared, record = document["shared"], Record(seen=_time(document["seen"]))
    for since, until, expression, zone, anchor in document["schedules"]:
        record.add_schedule(
            ScheduleSpan(_time(since), _time(until), str(expression), str(zone), _time(anchor))
        )
    for first, length, fact, why, *deadline in document["spans"]:
        last, known = _time(first) + _time(length), _one_of(SlotFact, fact)
        record.add_span(SlotSpan(first, last, known, str(shared[why]), *map(int, deadline)))
    for *fields, why, author in document["runs"]:
        record.add_run(_run(name, *fields, shared[why], shared[author]))
    for key, start, until, by, selector, end, released_by in document["holds"]:
        times, authors = (_time(start), _time(until)), (_author(shared[by]), _author(shared[released_by]))
        record.holds[str(key)] = Hold(str(key), *times, authors[0], str(selector), _time(end), authors[1])
    return record


def _version_1(document: Any, name: str) -> Record:
    """A gap said that no slot in it had succeeded, but for those of the runs beside it."""
    record = Record()
    for *fields, author in document["runs"]:
        record.add_run(_run(name, *fields, document["authors"][author]))
    for after, until, expression, zone, anchor, deadline in document["gaps"]:
        anchor = _time(anchor) if str(expression).startswith("@every") else 0
        record.add_schedule(ScheduleSpan(_time(after), _time(until), str(expression), str(zone), anchor))
        record.add_span(SlotSpan(after + 1, until, "missed", deadline=int(deadline)))
    for start, until, by, end, resumed_by in document["pauses"]:
        key = f"{start}-{end}"
        record.holds[key] = Hold(
            key, _time(start), _time(until), Author(*map(str, by)), ANY_SCOPE, _time(end), _author(resumed_by)
        )
    if forgotten := _time(document["forgotten"]):
        record.add_span(SlotSpan(0, forgotten, "forgotten"))
    return record


def _run(cronjob: str, *fields: Any) -> RunRecord:
    name, slot, started, result, ended, why, author = fields
    times = slot and _time(slot), _time(started)
    return RunRecord(
        cronjob * (name[0] == "-") + name,
        *times,
        _one_of(RunResult, result),
        _time(ended),
        str(why),
        _author(author),
    )


def _author(fields: list[str] | None) -> Author | None:
    return None if fields is None else Author(*map(str, fields))


def _one_of(choices: Any, value: str) -> Any:
    return get_args(choices)[get_args(choices).index(value)]


def _time(value: int) -> int:
    if not (isinstance(value, int) and 0 <= value < 2**37):
        raise ValueError("not a time")
    return value
