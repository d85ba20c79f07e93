"""Bringing a record up to date with what the cluster shows now. Pure: the caller supplies the time.

A slot is called undone only on proof, because a backfill will run it.
"""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise, takewhile

from cronproof.model.causes import slot_in_name
from cronproof.model.live import LiveCronJob
from cronproof.model.record import Hold, Record, RunRecord, ScheduleSpan, SlotFact, SlotSpan
from cronproof.model.slots import NEVER, is_interval, is_slot, last_slot_between, schedule_of, slot_after
from cronproof.schedule import Schedule, ScheduleError

LOOK_BACK = 35 * 86400  # for slots that no record has yet; a monthly job's last one is always within it
TIME_TO_CREATE = 30  # a run is recorded just before its Job is made


def calendars(live: LiveCronJob, record: Record) -> Iterator[tuple[ScheduleSpan, Schedule, int]]:
    """Each schedule that can be read, with the latest time at which it may have applied."""
    ends = [*(span.since for span in record.schedules[1:]), NEVER]
    for span, end in zip(record.schedules, ends, strict=False):
        with suppress(ScheduleError):
            yield span, schedule_of(span.expression, span.zone or live.controller_zone), end


def bring_up_to_date(
    record: Record, live: LiveCronJob, jobs: Sequence[RunRecord], now: int, recalled: Iterable[RunRecord] = ()
) -> None:
    """`jobs` exist, and were listed after the CronJob was read. `recalled` are from events or Prometheus."""
    for run in recalled:
        record.add_run(run)
    for run in jobs:
        if run.result == "running":
            record.runs[run.name] = run
        record.add_run(run)
    present = {run.name for run in jobs}
    for name in {job.get("name", "") for job in live.active} - present:
        if slot := slot_in_name(live.name, name):
            present.add(name)
            record.add_run(RunRecord(name, live.last_slot if 0 <= live.last_slot - slot < 60 else slot, slot))
    for run in [run for run in record.active if run.name not in present]:
        record.add_run(_gone(run, live, now))
    _follow_schedule(record, live, now)
    _follow_holds(record, live, now)
    inference = _Inference(record, live, now)
    inference.since_last_success()
    inference.from_history_limits(jobs)
    inference.from_long_runs()
    inference.from_runs_for_no_slot()
    _join_spans(record, live)
    record.seen = max(record.seen, now)


def note_watched(record: Record, live: LiveCronJob, last_slot: int, now: int) -> None:
    """For a watcher that saw every change: all was as before until now, and no Job came after `last_slot`."""
    if record.schedules:
        record.add_schedule(record.schedules[-1]._replace(until=now))
    record.seen = now
    _Inference(record, live, now).add("skipped", last_slot, live.last_slot - 1)


def _gone(run: RunRecord, live: LiveCronJob, now: int) -> RunRecord:
    """What became of a run whose Job went before anyone saw it end."""
    if now - run.started < TIME_TO_CREATE:
        return run
    if live.last_success < run.started and live.sees_every_success:
        return run._replace(result="failed", why="it was deleted, or never made")
    return run._replace(result="unknown")


def _follow_schedule(record: Record, live: LiveCronJob, now: int) -> None:
    anchor = 0
    if live.calendar and is_interval(live.calendar):
        anchor = live.anchor % (live.slot_after(live.anchor) - live.anchor)
    current = ScheduleSpan(0, now, live.spec["schedule"], live.spec.get("timeZone") or "", anchor)
    known = list(calendars(live, record))
    if not record.schedules or not known:
        since = _schedule_since(record, live)
    elif repr(known[-1][1]) == repr(live.calendar):
        last = known[-1][0]
        current = current._replace(expression=last.expression, zone=last.zone)
        since = _schedule_since(record, live) if len(known) == 1 and last.anchor == anchor else last.until
        since = min(since, last.until)
    else:
        since = max(record.schedules[-1].until, _schedule_since(record, live, is_edited=True))
    until = max([now, since, *(span.until + (span[2:] != current[2:]) for span in record.schedules[-1:])])
    record.add_schedule(current._replace(since=since, until=until))


def _schedule_since(record: Record, live: LiveCronJob, *, is_edited: bool = False) -> int:
    """Any deployment may have edited the schedule, so only earlier runs can show that it applied before."""
    fields = ("schedule", "timeZone")
    deployed = max(live.changed(field, counts_deployments=True) for field in fields)
    generation = live.metadata.get("generation", NEVER)
    if generation == 1 or not deployed:
        return live.origin
    if deployed == max(map(live.changed, fields)):
        return deployed
    scheduled = {run.slot: run.started for run in record.runs.values() if run.slot and not run.author}
    earlier = sorted(slot for slot, started in scheduled.items() if started <= deployed)
    fitting = list(takewhile(live.has_slot, reversed(earlier)))[::-1]
    first = next((slot for slot, following in pairwise(fitting) if live.slot_after(slot) == following), 0)
    if not first:
        return deployed
    following = live.slot_after(fitting[-1])
    is_held = live.is_suspended or (live.active and live.concurrency_policy == "Forbid")
    if following <= deployed and following not in scheduled and not is_held:
        return deployed  # had this schedule applied, that slot would have got a Job
    is_only_change = generation <= 2 and fitting == earlier and not is_edited
    return min(live.origin, first - 1) if is_only_change else first - 1


def _follow_holds(record: Record, live: LiveCronJob, now: int) -> None:
    changed = live.changed("suspend")
    span = record.span_at(live.last_slot)
    is_marked = (span and span.fact in ("suspected", "skipped", "written off")) or any(
        run.author and run.slot == live.last_slot for run in record.runs.values()
    )
    for hold in record.open_holds:
        # It may have been resumed some other way, even if it is suspended again.
        was_resumed = max(changed, 0 if is_marked else live.last_slot) > hold.start + TIME_TO_CREATE
        if was_resumed or not live.is_suspended:
            end = changed if was_resumed else live.changed("suspend", counts_deployments=True)
            record.holds[hold.id] = hold._replace(end=max(hold.start, record.seen, end))
    if live.is_suspended and not record.open_holds:
        start = max(changed, record.seen) or now
        key = f"{start}-{sum(hold.start == start for hold in record.holds.values())}"
        record.holds[key] = Hold(key, start, 0, None)


class _Inference:
    """Facts about the slots that have no Job left."""

    def __init__(self, record: Record, live: LiveCronJob, now: int) -> None:
        self.record, self.live, self.now = record, live, now
        self.calendars = list(calendars(live, record))
        undecided = {run.slot for run in record.active if not run.author} | {live.slot_to_start(now)}
        self.undecided = sorted(slot for slot in undecided if slot)

    def add(self, fact: SlotFact, after: int, until: int, why: str = "") -> None:
        """For the slots after `after` and up to `until`, but for those that the controller may yet run."""
        if after >= until:
            return
        after = max(after, min(self.record.seen or NEVER, self.now - LOOK_BACK))
        cuts = [after, *(slot for slot in self.undecided if after < slot <= until), until + 1]
        for span, schedule, end in self.calendars:
            pieces: list[tuple[int, int, SlotFact]] = [
                (span.since, span.until, fact),
                (span.until, end, "suspected"),
            ]
            for (since, last, known), (low, high) in ((one, cut) for one in pieces for cut in pairwise(cuts)):
                low, high = max(low, since), min(high - 1, last)
                if low < high and (first := slot_after(schedule, low, span.anchor)) <= high:
                    last = last_slot_between(schedule, low, high, span.anchor)
                    self._add_span(SlotSpan(first, last, known, why))

    def _add_span(self, span: SlotSpan) -> None:
        live = self.live
        if span.last > live.last_slot and live.slot_after(span.last) > self.now and live.has_slot(span.last):
            # With a longer starting deadline, the controller would still start the latest slot.
            deadline = NEVER if live.starting_deadline is None else live.starting_deadline
            self.record.add_span(span._replace(first=span.last, deadline=deadline))
            span = span._replace(last=span.last - 1)
        self.record.add_span(span)

    def since_last_success(self) -> None:
        live = self.live
        if live.sees_every_success:
            self.add("missed", live.last_success or live.origin, live.last_slot)
        self.add("skipped", live.anchor, self.now)

    def from_history_limits(self, jobs: Sequence[RunRecord]) -> None:
        """The limits delete the oldest Jobs of each result: while a success is kept, so is each later one."""
        live = self.live
        failures = sorted((run for run in jobs if run.result == "failed"), key=lambda run: run.started)
        oldest = next((run.slot for run in failures if run.slot and not run.author), 0)
        if not oldest or len(failures) < live.failures_kept:
            return
        successes = [run for run in jobs if run.result == "succeeded"]
        since = [run.ended if run.author or live.ttl is not None else run.slot or NEVER for run in successes]
        is_latest_kept = any(run.ended >= live.last_success for run in successes)
        if is_latest_kept and min(since) < oldest:
            self.add("missed", min(since), oldest - 1)
        elif (here := self.record.span_at(oldest)) and here.first == oldest:
            known = max((span.last for span in self.record.spans if span.last < oldest), default=0)
            self.add(
                "suspected", known, oldest - 1, "the next Job that is kept failed, and older ones are deleted"
            )

    def from_long_runs(self) -> None:
        """Under Forbid, of the slots that pass during a run only the last can still start."""
        live = self.live
        for run in self.record.runs.values() if live.concurrency_policy == "Forbid" else ():
            if live.calendar and not run.author and live.slot_after(run.started) < run.ended:
                last = last_slot_between(live.calendar, run.started, run.ended, live.anchor)
                self.add("skipped", run.started, last - 1, f"Forbid: {run.name} was still running")

    def from_runs_for_no_slot(self) -> None:
        live = self.live
        for run in self.record.runs.values():
            if live.calendar and run.slot is None and run.result in ("succeeded", "unknown"):
                slot = last_slot_between(live.calendar, run.started - LOOK_BACK, run.started, live.anchor)
                if (span := self.record.span_at(slot)) and span.fact in ("missed", "skipped", "failed"):
                    why = "a run by hand that named no slot may have done its work"
                    self.record.add_span(SlotSpan(slot, slot, "lost", why))


def _join_spans(record: Record, live: LiveCronJob) -> None:
    """Equal facts about slots in a row become one, so a healthy job's record does not grow."""
    known = list(calendars(live, record)) if len(record.spans) > 1 else []
    joined: list[SlotSpan] = []
    for span in record.spans:
        before = joined[-1] if joined and joined[-1][2:] == span[2:] else None
        if before and any(
            during.since < before.first
            and span.last <= during.until
            and slot_after(schedule, before.last, during.anchor) >= span.first
            and all(is_slot(schedule, one.first) for one in (before, span) if one.first == one.last)
            for during, schedule, _ in known
        ):
            joined[-1] = before._replace(last=span.last)
        else:
            joined.append(span)
    record.spans = joined
