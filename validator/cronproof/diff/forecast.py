"""The simulated runs around a deployment, and the slots that it doubles, loses or brings forward."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime

from cronproof.diff.model import Effect, Forecast, Start, Version
from cronproof.diff.periods import common_period, still_wants, turn_of
from cronproof.inputs.subjects import ScheduledJob
from cronproof.model.slots import NEVER, latest_slot, slots_of
from cronproof.schedule import Schedule
from cronproof.schedule.grammar import Every, parse
from cronproof.schedule.search import HOUR
from cronproof.schedule.times import readable
from cronproof.schedule.zones import DAY, load_zone
from cronproof.simulate.controller import simulate
from cronproof.simulate.model import Scenario, Spec, Status, Work
from cronproof.simulate.status import instant_at, status_of
from cronproof.support.words import duration

NEXT_RUNS = 3


def timing_of(subject: ScheduledJob) -> Spec:
    job = subject.job
    return Spec(
        subject.schedule, subject.zone, starting_deadline=job.starting_deadline, suspended=job.is_suspended
    )


def first_runs(subject: ScheduledJob, at: int) -> Forecast:
    """Of a CronJob that is created then."""
    return Forecast(None, False, [], _starts(timing_of(subject), Status(at), at), [])


class Rollout:
    """`seen` is the time for which the old version's status holds. After it, every slot is taken to run."""

    def __init__(self, old: Version, new: Version, seen: int, *, recreates: bool = False) -> None:
        self._old, self._new, self._seen, self._recreates = old.subject, new.subject, seen, recreates
        self.old_spec, self.new_spec = timing_of(old.subject), timing_of(new.subject)
        self.status = status_of(old.raw)
        self._has_run = instant_at(old.raw, "status", "lastScheduleTime") is not None
        self._period = common_period(old.subject, new.subject)
        self._zone = load_zone(new.subject.zone)
        self._is_retimed = (self._old.schedule, self._old.job.spec.get("timeZone")) != (
            self._new.schedule,
            self._new.job.spec.get("timeZone"),
        )

    def at(self, at: int) -> Forecast:
        status, ran, is_assumed = self._status_at(at)
        last = status.last_slot if ran else None
        before = _starts(self.old_spec, status, at)
        if self._recreates:
            status = Status(at)
        touched = after = _starts(self.new_spec, status, at)
        if self._is_retimed and not self._recreates:
            # The controller does not look at a CronJob whose schedule was edited. It only keeps its timer.
            timer = NEVER if self.old_spec.suspended else _slot_after(self.old_spec, at, status.last_slot)
            after = _starts(self.new_spec, status._replace(next_look=timer), at)
        effects = [
            *self._early_run(at, status, before, touched, after, is_assumed),
            *self._repeated(last, before, touched),
            *self._skipped(last, before, touched, after),
        ]
        return Forecast(last, is_assumed, before[:NEXT_RUNS], after[:NEXT_RUNS], effects)

    def _status_at(self, at: int) -> tuple[Status, bool, bool]:
        """With whether its last slot is one that ran, and whether that is only assumed."""
        status, is_going = self.status, bool(_starts(self.old_spec, Status(at), at))
        if status and status.last_slot <= at:
            latest = _latest(self.old_spec, at, status.last_slot) if is_going else None
            if latest is None or latest <= max(self._seen, status.last_slot):
                return status._replace(settled=None), self._has_run, False
            return Status(latest), True, True
        if is_going and (latest := _latest(self.old_spec, at)) is not None:
            return Status(latest), True, True
        timing = parse(self.new_spec.schedule)  # it has stood still, so it has missed the latest slot
        missed = at - timing.seconds + 1 if isinstance(timing, Every) else _latest(self.new_spec, at)
        return Status(at if missed is None else missed - 1), False, True

    def _early_run(
        self,
        at: int,
        status: Status,
        before: list[Start],
        touched: list[Start],
        after: list[Start],
        assumed: bool,
    ) -> Iterator[Effect]:
        if not touched or touched[0].at > at or touched[0] in before:
            return
        slot, policy = touched[0].slot, self._new.job.concurrency_policy
        if self.old_spec.suspended:
            cause = f"It is resumed, and {'has probably' if assumed else 'has'} missed {self._time(slot)}."
        elif self._is_retimed:
            cause = f"The new schedule has a slot at {self._time(slot)}, after the last one that ran."
        else:
            cause = f"It missed {self._time(slot)}, which the new starting deadline brings within reach."
        if status.running and policy == "Forbid":
            outcome = "That slot starts when the running Job ends, if its starting deadline allows."
        elif after and after[0] == touched[0]:
            outcome = "That slot starts at once."
        else:
            outcome = "That slot starts at once if anything else updates the CronJob or its Jobs"
            is_certain = after and after[0].slot == slot
            outcome += f", and otherwise at {self._time(after[0].at)}." if is_certain else " while it is due."
        yield Effect("runs-at-once", slot, f"{cause} {outcome}")
        if status.running and policy == "Replace":
            yield Effect("run-killed", status.running[-1], "Under Replace, that deletes the running Job.")

    def _repeated(self, last: int | None, before: list[Start], touched: list[Start]) -> Iterator[Effect]:
        if last is None or not touched or self._period is None or not self._is_retimed:
            return
        slot = touched[0].slot
        if before and self._is_respelt(before[0].slot, slot):
            return
        shortest = min(job.gaps.shortest if job.gaps else 0 for job in (self._old.job, self._new.job))
        if turn_of(self._new, slot, self._period) <= turn_of(self._old, last, self._period):
            cause = f"The run for this {self._period} was at {self._time(last)}"
        elif (slot - last) * 2 < shortest:  # across the edge of a period, as from 23:30 to 00:30
            cause = f"Its runs are at least {duration(shortest)} apart. The last was at {self._time(last)}"
        else:
            return
        again = f"the new schedule makes it again for {self._time(slot)}, {duration(slot - last)} later"
        yield Effect("slot-repeated", slot, f"{cause}, and {again}.")

    def _is_respelt(self, old_slot: int, new_slot: int) -> bool:
        """The same moment on another zone's clock, which may give it another date, or a clock change."""
        is_daily = self._old.job.gaps is not None and self._old.job.gaps.shortest >= DAY
        slack = HOUR if is_daily and self._old.zone != self._new.zone else 0
        return abs(new_slot - old_slot) <= slack

    def _skipped(
        self, last: int | None, before: list[Start], touched: list[Start], after: list[Start]
    ) -> Iterator[Effect]:
        if not before:
            return
        if self.new_spec.suspended:
            message = f"No run starts from {self._time(before[0].slot)} on. A Job that is running carries on."
            yield Effect("suspended", before[0].slot, message)
            return
        if not after:
            message = "With the new schedule and starting deadline, no run ever starts again."
            yield Effect("slot-skipped", before[0].slot, message)
            return
        if self._is_respelt(before[0].slot, after[0].slot):
            return
        first = turn_of(self._new, after[0].slot, self._period)
        for slot, _ in before:
            turn = turn_of(self._old, slot, self._period)
            if turn < first and still_wants(self._new, turn, self._period):
                message = f"The run that was due at {self._time(slot)} never happens"
                if turn == turn_of(self._new, touched[0].slot, self._period):
                    message += ", unless something starts that past slot in time"
                elif self._period and self._is_retimed:
                    message += ", because the new schedule's slot for it has passed"
                gap = f", {duration(after[0].at - last)} after the last" if last is not None else ""
                yield Effect(
                    "slot-skipped", slot, f"{message}. The next is at {self._time(after[0].at)}{gap}."
                )
                return

    def _time(self, instant: int) -> str:
        return readable(instant, self._zone)


def _starts(spec: Spec, status: Status, at: int) -> list[Start]:
    """The first few. Runs take no time here: whether they overlap is a question for `simulate`."""
    end = at
    for _ in range(NEXT_RUNS):
        if (following := _slot_after(spec, end, status.last_slot)) < NEVER:
            end = following
    runs = simulate(replace(spec, status=status._replace(running=())), Work(1, 1), Scenario(at, end)).runs
    return [Start(run.slot, run.start) for run in runs if run.slot is not None and run.start is not None]


def _slot_after(spec: Spec, instant: int, last_slot: int) -> int:
    return slots_of(spec.schedule, spec.zone, last_slot).after(instant, last_slot)


def _latest(spec: Spec, by: int, last_slot: int | None = None) -> int | None:
    timing = parse(spec.schedule)
    if isinstance(timing, Every):  # without a status, the worst case: the next run is just about due
        return by - timing.seconds + 1 if last_slot is None else by - (by - last_slot) % timing.seconds
    slot = latest_slot(Schedule(spec.schedule, spec.zone), datetime.fromtimestamp(by, UTC))
    return int(slot.timestamp()) if slot else None
