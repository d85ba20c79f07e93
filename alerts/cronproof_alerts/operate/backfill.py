"""Run past slots in order, one at a time, so that a second try repeats nothing."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from cronproof.model.history import Slot
from cronproof.model.record import Author, RunRecord
from cronproof.model.runs import Object
from cronproof.schedule.times import utc_text
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import printable, table
from cronproof.support.words import count, listing
from cronproof_alerts.operate import holds, manual_runs
from cronproof_alerts.operate.handle import POLL_SECONDS, CronJobHandle
from cronproof_alerts.sources.cluster import say

MAX_SLOTS = 500
_MAX_ROWS = 2 * MAX_SLOTS


class PlannedSlot(NamedTuple):
    job: CronJobHandle
    slot: Slot


class Backfill:
    def __init__(
        self, jobs: Sequence[CronJobHandle], author: Author, *, includes_unknown: bool = False
    ) -> None:
        self.jobs, self.author, self.includes_unknown = _in_order(jobs), author, includes_unknown
        self._asked: dict[tuple[str, int], Slot] = {}
        self._live_from = {job: min(job.history.to_start or job.now, job.now) for job in jobs}

    def plan(self, first: int | None, last: int | None, only_missed: bool) -> list[PlannedSlot]:
        """The slots in question, including those that need no run."""
        steps = self._ordered(
            {
                job: _in_question(job, first or 0, job.now if last is None else last, only_missed)
                for job in self.jobs
            }
        )
        self._asked = {(job.name, slot.time): slot for job, slot in steps}
        if not (steps or only_missed):
            raise CronproofError(f"no past slot of {listing(self.jobs)} is in that time")
        if (wanted := sum(self._needs_run(*step) for step in steps)) > MAX_SLOTS:
            raise CronproofError(
                f"that is {wanted:,} slots, and the limit is {MAX_SLOTS}; narrow --from and --to"
            )
        return steps

    def left_unknown(self, steps: Sequence[PlannedSlot]) -> list[PlannedSlot]:
        return [step for step in steps if step.slot.state == "unknown" and not self.includes_unknown]

    def describe(self, steps: Sequence[PlannedSlot]) -> str:
        wanted = [self._needs_run(*step) for step in steps]
        rows = [["SLOT", "CRONJOB", "PLAN", "STATE", "WHY"]]
        for (job, slot), runs in zip(steps, wanted, strict=True):
            action = ("follow" if slot.state == "running" else "run") if runs else "leave"
            if runs or len(steps) <= _MAX_ROWS:
                rows.append([utc_text(slot.time), job.name, action, slot.state, printable(slot.why)])
        lines = [table(rows), ""] if rows[1:] else []
        manner = ", in order, one at a time" * any(wanted)
        lines.append(f"{count(sum(wanted), 'slot')} of {listing(self.jobs)} to run{manner}.")
        lines += [
            f"The slot {utc_text(slot.time)} of {job.name} is left to the controller, which can start it."
            for job, slot in steps
            if _is_the_controllers(job, slot)
        ]
        if unknown := self.left_unknown(steps):
            can_write_off = any(step.slot.is_in_doubt for step in unknown)
            lines.append(
                f"Not run: {count(len(unknown), 'slot')} that may have succeeded, from "
                f"{utc_text(unknown[0].slot.time)} to {utc_text(unknown[-1].slot.time)}. Settle them with "
                "--prometheus, or run them with --include-unknown."
                + " cronproof write-off gives up those that are in doubt."
                * can_write_off
            )
        return "\n".join(lines)

    def run(self, steps: Sequence[PlannedSlot]) -> bool:
        """Whether every slot that was run succeeded. Live slots that our runs kept from starting follow."""
        steps, backlog = [step for step in steps if self._needs_run(*step)], MAX_SLOTS + 1
        while True:
            with ExitStack() as stack:
                for job in self.jobs:
                    stack.callback(holds.hand_back, job, self.author)
                if not self._run_each(steps):
                    return False
            steps = self._ordered({job: list(self._displaced(job)) for job in self.jobs}) if steps else []
            if not steps:
                return True
            if len(steps) > backlog:
                print(
                    f"Slots come faster than they can be run, so the backfill stops with {len(steps):,} owed."
                )
                return False
            backlog = len(steps) - (len(steps) == backlog)  # it may stand still for one round, not for two
            say(f"{count(len(steps), 'live slot')} passed meanwhile with no run.")

    def _run_each(self, steps: Sequence[PlannedSlot]) -> bool:
        for number, (job, slot) in enumerate(steps):
            subject = utc_text(slot.time) + f" of {job.name}" * (len(self.jobs) > 1)
            created = self._start(job, slot.time)
            if created and not manual_runs.wait(job, created):
                print(f"{subject} failed, so the backfill stops with {len(steps) - number:,} not done.")
                return False
            if not created and any(now.state == "unknown" for now in job.history.slots(slot.time, slot.time)):
                raise CronproofError(
                    f"someone else ran {subject}, and nobody saw that end, so the backfill stops"
                )
            if any(step.job is not job for step in steps[number + 1 : number + 2]):
                holds.hand_back(job, self.author)
            print(f"{subject} {'succeeded' if created else 'no longer needs a run'}.", flush=True)
        return True

    def _displaced(self, job: CronJobHandle) -> Iterator[Slot]:
        job.refresh()
        for slot in job.history.slots(self._live_from[job], job.now):
            if slot.is_owed and not (slot.runs or job.history.is_silenced or _is_the_controllers(job, slot)):
                yield slot

    def _ordered(self, slots: dict[CronJobHandle, list[Slot]]) -> list[PlannedSlot]:
        steps = (PlannedSlot(job, slot) for job in self.jobs for slot in slots[job])
        return sorted(steps, key=lambda step: step.slot.time)

    def _needs_run(self, job: CronJobHandle, slot: Slot) -> bool:
        if slot.state == "unknown":  # as the user saw it: not if a run has been lost since
            return self.includes_unknown and self._asked.get((job.name, slot.time)) == slot
        return slot.state not in ("succeeded", "written off") and not _is_the_controllers(job, slot)

    def _start(self, job: CronJobHandle, slot: int) -> Object | None:
        """The Job to follow, or None if the slot has been done meanwhile."""
        awaited: set[str] = set()

        def is_in_the_way(run: RunRecord) -> bool:
            is_backfill = run.author is not None and run.author.command == "backfill"
            return run.slot == slot or is_backfill or manual_runs.is_exclusive(job)

        def needs_run() -> bool:
            return all(
                self._needs_run(job, one) for one in job.history.slots(slot, slot, assume_schedule=True)
            )

        def check() -> None:
            if (
                any(map(is_in_the_way, job.record.active))
                or not needs_run()
                or manual_runs.needs_hold(job, slot)
            ):
                raise manual_runs.Outrun

        while True:
            job.refresh()
            if active := {run.name for run in job.record.active if is_in_the_way(run)}:
                if not active <= awaited:
                    say(f"Waiting for {listing(sorted(active))} to end.")
                    if awaited and manual_runs.is_exclusive(job) and not job.live.is_suspended:
                        manual_runs.hold(job, self.author)  # one run follows another with no gap
                awaited |= active
                time.sleep(POLL_SECONDS)
            elif not needs_run():
                return None
            elif manual_runs.needs_hold(job, slot):
                manual_runs.hold(job, self.author)
            else:
                try:
                    created = manual_runs.start(job, self.author, slot, check)
                except manual_runs.Outrun:
                    continue
                say(f"Running the slot {utc_text(slot)} as {created['metadata']['name']}.")
                return created


def _in_order(jobs: Sequence[CronJobHandle]) -> list[CronJobHandle]:
    """As they were named, but each after those that it follows."""
    named = {job.name: job for job in jobs}
    try:
        TopologicalSorter({job.name: job.live.follows for job in jobs}).prepare()
    except CycleError as error:
        raise CronproofError(
            f"these CronJobs follow each other in a circle: {listing(error.args[1][1:])}"
        ) from error

    def with_earlier(job: CronJobHandle) -> Iterator[CronJobHandle]:
        for name in job.live.follows:
            yield from with_earlier(named[name]) if name in named else ()
        yield job

    return list(dict.fromkeys(each for job in jobs for each in with_earlier(job)))


def _in_question(job: CronJobHandle, first: int, last: int, only_missed: bool) -> list[Slot]:
    history = job.history
    if job.live.calendar is None:
        raise CronproofError(f"the schedule or zone of {job} cannot be read, so its slots are unknown")
    if not only_missed:
        return history.slots(first, last, assume_schedule=not history.edited)
    reruns = {run.slot for run in job.record.active if run.slot and run.author}
    going = [slot for time in reruns for slot in history.slots(time, time)]
    return [slot for slot in (*history.unsettled(), *going) if first <= slot.time <= last]


def _is_the_controllers(job: CronJobHandle, slot: Slot) -> bool:
    """To keep it from the controller takes a pause now, and a mark in the status for afterwards."""
    return slot.time == job.history.to_start and not (job.history.is_silenced and job.may_set_status)
