"""The judge of slots: what became of each, which are owed, and when the job is due. Pure.

Every command and the exporter take their answer from here, over a record that is up to date.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from heapq import merge
from itertools import groupby, islice
from typing import Literal, NamedTuple

from cronproof.model.evidence import calendars
from cronproof.model.live import LiveCronJob
from cronproof.model.overdue import due_at
from cronproof.model.record import Record, RunRecord, SlotSpan
from cronproof.model.slots import NEVER, is_interval, is_slot, slot_after, slots_between
from cronproof.support.errors import CronproofError
from cronproof.support.words import duration

SlotState = Literal[
    "succeeded", "running", "waiting", "failed", "skipped", "missed", "written off", "unknown"
]

OWED_STATES = ("failed", "skipped", "missed")
MAX_SLOTS = 200_000
_WHY_UNKNOWN = {
    "suspected": "nothing shows whether it ran",
    "forgotten": "it is older than the record",
    "lost": "it is older than the record, and some slots of that time were owed",
}


class Slot(NamedTuple):
    time: int
    state: SlotState
    why: str = ""
    runs: tuple[RunRecord, ...] = ()
    """Oldest first. A run by hand that named no slot is under the latest slot before it."""
    is_in_doubt: bool = False
    """It is unknown, and there is cause to think that it is owed."""

    @property
    def is_owed(self) -> bool:
        return self.state in OWED_STATES


class History:
    def __init__(self, live: LiveCronJob, record: Record, now: int) -> None:
        self.live, self.record, self.now = live, record, now
        self.runs = sorted(record.runs.values(), key=lambda run: (run.started, run.slot or 0))
        self._calendars = list(calendars(live, record))
        self._by_slot: dict[int | None, list[RunRecord]] = defaultdict(list)
        for run in self.runs:
            self._by_slot[run.slot].append(run)

    @cached_property
    def to_start(self) -> int | None:
        return self.live.slot_to_start(self.now)

    @cached_property
    def edited(self) -> int:
        """When the schedule last changed, or may have. 0 if it never did."""
        spans = self.record.schedules
        same = next(groupby(reversed(spans), lambda span: (span.expression, span.zone)), (None, ()))[1]
        since = min((span.since for span in same), default=0)
        return since if since > self.live.created else 0

    @property
    def zone_doubt(self) -> str:
        """None remains if the last run was for an earlier schedule."""
        was_edited = any(is_slot(schedule, self.live.last_slot) for _, schedule, _ in self._calendars)
        return "" if was_edited else self.live.zone_doubt

    @property
    def is_silenced(self) -> bool:
        """Whether it is suspended because someone wants it not to run."""
        holds = self.record.open_holds
        return self.live.is_suspended and not (holds and all(hold.is_for_runs for hold in holds))

    @property
    def resumed(self) -> int:
        ends = (hold.end for hold in self.record.holds.values() if not hold.is_for_runs)
        return max([self.live.changed("suspend"), *ends])

    def due(self, grace: int) -> int:
        """The first slot that waits for a success, or NEVER."""
        live = self.live
        missed = (time for time in self._times(live.settled + 1, self.edited) if self._was_expected(time))
        return due_at(
            live.settled,
            live.slot_after,
            grace,
            last_slot=live.last_slot,
            edited=self.edited,
            missed_before_edit=next(missed, 0),
        )

    def slots(self, first: int, last: int, *, assume_schedule: bool = False) -> list[Slot]:
        """Both ends are included. `assume_schedule` extends the first known schedule to before it applied."""
        times = list(islice(self._times(first, min(last, self.now), assume_schedule), MAX_SLOTS + 1))
        if len(times) > MAX_SLOTS:
            raise CronproofError(f"that is over {MAX_SLOTS:,} slots; choose a shorter time")
        return [self._slot(time) for time in times]

    def unsettled(self, limit: int = MAX_SLOTS) -> list[Slot]:
        """The slots that are owed or in doubt, oldest first."""
        spans = (
            one for one in self.record.spans if one.fact not in ("succeeded", "written off", "forgotten")
        )
        lone = sorted(slot for slot in {*self._by_slot, self.to_start} if slot)
        spanned = (time for span in spans for time in self._times(span.first, span.last))
        slots = map(self._slot, _distinct(spanned, filter(self._is_listed, lone)))
        return list(islice((slot for slot in slots if slot.is_owed or slot.is_in_doubt), limit))

    def owed(self) -> list[Slot]:
        return [slot for slot in self.unsettled() if slot.is_owed]

    def _is_listed(self, time: int) -> bool:
        return any(self._times(time, time))

    @cached_property
    def _known(self) -> list[int]:
        """The slots that left a trace. After an edit, the controller may start one from before it."""
        facts = ("failed", "succeeded", "lost")
        single = (span.first for span in self.record.spans if span.first == span.last and span.fact in facts)
        waiting = None if self.live.is_suspended else self.to_start
        return sorted({slot for slot in (*self._by_slot, *single, self.live.last_slot, waiting) if slot})

    def _times(self, first: int, last: int, assume_schedule: bool = False) -> Iterator[int]:
        if first > last:
            return iter(())
        known = self._known
        traced = known[bisect_left(known, first) : bisect_left(known, last + 1)]
        return _distinct(traced, self._scheduled(first, last, assume_schedule))

    def _scheduled(self, first: int, last: int, assume_schedule: bool) -> Iterator[int]:
        known = self._known
        for number, (span, schedule, end) in enumerate(self._calendars):
            after = first - 1 if assume_schedule and not number else max(first - 1, span.since)
            # The controller sometimes counts `@every` afresh, and a time near a real slot is not another one.
            step = (
                slot_after(schedule, span.anchor, span.anchor) - span.anchor if is_interval(schedule) else 0
            )
            for time in slots_between(schedule, after, min(last, end), span.anchor):
                if not step or bisect_left(known, time - step + 1) == bisect_left(known, time + step):
                    yield time

    def _was_expected(self, time: int) -> bool:
        """Whether a schedule from before the edit surely had this slot, and nobody had suspended the job."""
        if scheduled := [run for run in self._by_slot.get(time, ()) if not run.author and run.ended]:
            return scheduled[0].started <= self.edited
        if any(
            not hold.is_for_runs and hold.start < time <= (hold.end or NEVER)
            for hold in self.record.holds.values()
        ):
            return False
        if time == self.live.last_slot and not self.live.has_slot(time):
            return True
        span = self.record.span_at(time)
        return (span is not None and span.fact == "failed") or any(
            during.since < time <= during.until
            and time in slots_between(schedule, time - 1, time, during.anchor)
            for during, schedule, _ in self._calendars
        )

    def _slot(self, time: int) -> Slot:
        runs = self._by_slot.get(time, [])
        unnamed = [
            run
            for run in self._by_slot.get(None, ())
            if time <= run.started and self.live.slot_after(time) > run.started
        ]
        slot = self._judged(time, runs, self.record.span_at(time))
        if slot.is_owed and any(run.result != "failed" for run in unnamed):
            why = "a run by hand that named no slot may have done its work"
            slot = Slot(time, "unknown", why, is_in_doubt=True)
        return slot._replace(runs=tuple(sorted([*runs, *unnamed], key=lambda run: run.started)))

    def _judged(self, time: int, runs: list[RunRecord], span: SlotSpan | None) -> Slot:
        live, results = self.live, {run.result for run in runs}
        fact = span.fact if span else None
        if fact == "succeeded":
            return Slot(time, "succeeded")
        if "running" in results:
            return Slot(time, "running", next(run.why for run in runs if run.result == "running"))
        if span and fact == "written off":
            return Slot(time, "written off", span.why)
        if "unknown" in results:
            return Slot(time, "unknown", "its Job is gone, and nobody saw it end", is_in_doubt=True)
        if span and fact == "failed":
            return Slot(time, "failed", runs[-1].why if runs else span.why)
        if time == self.to_start and fact not in ("lost", "forgotten"):
            if live.is_suspended:
                return Slot(time, "skipped", self._why_skipped(time))
            return Slot(time, "waiting", self._obstacle(time) or "the controller has yet to start it")
        if span is None:
            return Slot(time, "unknown", self._why_unknown(time))
        if span.fact in _WHY_UNKNOWN:
            return Slot(time, "unknown", span.why or _WHY_UNKNOWN[span.fact], is_in_doubt=fact != "forgotten")
        deadline = NEVER if live.starting_deadline is None else live.starting_deadline
        if deadline > span.deadline and time <= live.last_slot and live.slot_after(time) > span.last:
            return Slot(time, "unknown", "a longer starting deadline may have let it start", is_in_doubt=True)
        if fact == "skipped" or self._obstacle(time):
            return Slot(time, "skipped", span.why or self._why_skipped(time))
        return Slot(time, "missed", "no run succeeded, and no Job is left to say why")

    def _why_unknown(self, time: int) -> str:
        known_since = min((span.since for span in self.record.schedules), default=0)
        if time == self.live.last_slot:
            return "its Job is gone"
        if time <= self.live.origin:
            return "it is before the CronJob was created"
        return "it may be from before the schedule" if time <= known_since else "its Job is gone"

    def _obstacle(self, time: int) -> str:
        for hold in self.record.holds.values():
            if hold.start <= time <= (hold.end or self.now) and hold.author:
                return str(hold)
        for run in self.runs if self.live.concurrency_policy == "Forbid" else ():
            if run.started < time and (run.result == "running" or run.ended > time):
                return f"Forbid: {run.name} was still running"
        return ""

    def _why_skipped(self, time: int) -> str:
        live = self.live
        if obstacle := self._obstacle(time):
            return obstacle
        if live.is_suspended and time > live.last_slot:
            return "no Job was started, and the CronJob is suspended"
        if any(hold.start <= time <= hold.end for hold in self.record.holds.values()):
            return "the CronJob was suspended"
        if live.starting_deadline is not None and time + live.starting_deadline <= self.now:
            return f"no Job was started within the starting deadline of {duration(live.starting_deadline)}"
        return "no Job was started before the next slot"


def _distinct(*ascending: Iterable[int]) -> Iterator[int]:
    return (time for time, _ in groupby(merge(*ascending)))
