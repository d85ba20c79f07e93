"""Suspend and resume a CronJob. Each pause is a hold, and the job runs again when the last ends."""

import os
import re
from collections.abc import Callable
from typing import NamedTuple

from cronproof.model.record import ANY_SCOPE, Author, Hold, RunRecord, SlotSpan
from cronproof.model.slots import NEVER
from cronproof.schedule.times import utc_text
from cronproof.support.errors import CronproofError
from cronproof.support.words import listing
from cronproof_alerts.operate.handle import CronJobHandle
from cronproof_alerts.sources.cluster import say

# The controller works from a cache, so it can start a Job just after the suspension is written.
SETTLE_SECONDS = 2
_ASSUMED_DEADLINE = 3600
_LEASE_MARGIN = 600


class ResumePlan(NamedTuple):
    """What ending some holds would do."""

    text: str
    resumes: bool = True
    held_back: int | None = None
    """The slot to keep the controller from starting."""


def longest_run(job: CronJobHandle) -> int:
    return min(job.live.deadline or _ASSUMED_DEADLINE, 86400)


def lease(job: CronJobHandle) -> int:
    """If we crash, a hold for our runs expires and alerts."""
    return job.now + longest_run(job) + _LEASE_MARGIN


def pause(job: CronJobHandle, author: Author, until: int, selector: str = "") -> None:
    """It replaces the same user's hold that was made in the same way."""
    new = Hold(os.urandom(4).hex(), 0, until, author, _terms(selector))

    def edit() -> bool:
        for hold in job.record.open_holds:
            if hold.author and hold.author[:2] == author[:2] and hold.selector in (new.selector, ANY_SCOPE):
                job.record.holds[hold.id] = hold._replace(end=job.now)
        job.record.holds[new.id] = new._replace(start=job.now)
        return True

    managers = _managers_of_suspend(job) if not job.live.is_suspended else []
    job.save(edit)
    if managers and "cronproof/cronjob" not in job.live.labels:  # our chart keeps a pause
        say(f"Warning: {listing(managers)} applies `suspend: false` to {job}, and will again.")


def meant_by(job: CronJobHandle, author: Author, selector: str, everyones: bool) -> list[Hold]:
    """The holds that a resume is for. A selector's is only for those made with the same selector."""
    holds = [hold for hold in job.record.open_holds if not hold.is_for_runs]
    if selector:
        scopes = (_terms(selector), ANY_SCOPE)
        holds = [hold for hold in holds if hold.author and (everyones or hold.selector in scopes)]
    own = [hold for hold in holds if hold.author and hold.author.user == author.user]
    if not everyones:
        by_name = [hold for hold in own if hold.selector in ("", ANY_SCOPE)]
        holds = by_name or own or holds
        if len({(hold.author and hold.author.user, hold.selector) for hold in holds}) > 1:
            raise CronproofError(f"{job} is {listing(holds)}. To end all of these, pass --all-holds")
    # A killed command leaves its hold behind.
    return holds + [hold for hold in job.record.open_holds if hold.is_for_runs and (holds or not selector)]


def unguarded(job: CronJobHandle) -> list[RunRecord]:
    """The runs by hand that a scheduled run must not overlap, and that the controller does not count."""
    counted = {entry.get("name") for entry in job.live.active}
    runs = job.record.active if job.live.concurrency_policy != "Allow" else []
    return [run for run in runs if run.author and run.name not in counted]


def forecast(job: CronJobHandle, ending: list[Hold], skip_missed: bool) -> ResumePlan:
    """Raises CronproofError if a resume is unsafe."""
    live, policy = job.live, job.live.concurrency_policy
    if others := [hold for hold in job.record.open_holds if hold not in ending]:
        return ResumePlan(f"It stays {listing(dict.fromkeys(map(str, others)))}.", resumes=False)
    slot = job.history.to_start
    for run in unguarded(job):
        is_backfill = run.author and run.author.command == "backfill"
        if (
            is_backfill
            or (slot and not skip_missed)
            or live.slot_after(job.now) <= run.started + longest_run(job)
        ):
            raise CronproofError(
                f"a scheduled run of {job} could start beside {run.name}, "
                f"since {policy} ignores manual Jobs; resume it when that ends"
            )
    if live.calendar is None:
        if skip_missed:
            raise CronproofError(f"the schedule or zone of {job} cannot be read, so no slot can be skipped")
        return ResumePlan("Its schedule or zone cannot be read, so a missed slot may start at once.")
    if slot is None:
        return ResumePlan("No run will start at once.")
    for run in job.history.runs:
        stands_in = run.slot is None and run.started >= slot and run.result != "failed"
        if run.author and (run.slot == slot or stands_in):
            return _held_back(job, slot, f"was run by hand, as {run.name}")
    if (span := job.record.span_at(slot)) and span.fact in ("succeeded", "written off"):
        return _held_back(job, slot, "has succeeded" if span.fact == "succeeded" else "is written off")
    if skip_missed:
        return _held_back(job, slot, "is skipped")
    soon = "when the active run ends" if live.active and policy == "Forbid" else "at once"
    return ResumePlan(f"A run will start {soon}, for the slot {utc_text(slot)}.")


def release(
    job: CronJobHandle, author: Author, choose: Callable[[], list[Hold]], skip_missed: bool = False
) -> ResumePlan:
    """End the holds that `choose` picks from the latest record."""
    job.refresh()
    plan = forecast(job, choose(), skip_missed)
    if slot := plan.held_back:
        is_listed = bool(job.history.slots(slot, slot))
        # Weakly at first: if we are killed here, the controller may still run it.
        job.save(lambda: job.record.add_span(SlotSpan(slot, slot, "suspected")) if is_listed else None)
        job.mark_started(slot)

    def edit() -> bool | None:
        nonlocal plan
        ending = choose()
        latest = forecast(job, ending, skip_missed=False)
        if latest.held_back:
            raise CronproofError(
                f"the slot {utc_text(latest.held_back)} has just been run by hand; resume {job} again"
            )
        if slot and is_listed and not any(run.slot == slot for run in job.history.runs):
            job.record.add_span(SlotSpan(slot, slot, "skipped"))
        plan = plan if slot and latest.resumes else latest
        job.record.holds |= {hold.id: hold._replace(end=job.now, released_by=author) for hold in ending}
        return False if latest.resumes and job.live.is_suspended else None

    if (managers := _managers_of_suspend(job)) and job.live.is_suspended and not job.record.pause:
        say(f"Warning: {listing(managers)} applies `suspend: true` to {job}, and will again.")
    job.save(edit)
    return plan


def hand_back(job: CronJobHandle, author: Author) -> None:
    """End the holds for runs by hand, a killed command's too, as soon as that is safe."""

    def for_runs() -> list[Hold]:
        return [hold for hold in job.record.open_holds if hold.is_for_runs]

    try:
        job.refresh()
        if for_runs() and unguarded(job):
            say(f"{job} is resumed when its run ends. Interrupt again to leave it suspended.")
            job.wait_until_idle(lambda run: run in unguarded(job))
        if for_runs():
            release(job, author, for_runs)
    except CronproofError as error:
        raise CronproofError(
            f"{job} stays suspended: {error}. Then run: cronproof resume {job.name}"
        ) from error


def _held_back(job: CronJobHandle, slot: int, why: str) -> ResumePlan:
    if not job.may_set_status:
        deadline = job.live.starting_deadline
        end = min(job.live.slot_after(slot), NEVER if deadline is None else slot + deadline)
        raise CronproofError(
            f"the slot {utc_text(slot)} of {job} {why}, but to keep it from starting you need the right "
            "to patch cronjobs/status. Ask someone who has it"
            + (f", or resume after {utc_text(end)}" if end < NEVER else "")
        )
    return ResumePlan(f"No run will start at once: the slot {utc_text(slot)} {why}.", held_back=slot)


def _terms(selector: str) -> str:
    """The same for any order and spacing."""
    return ",".join(sorted(re.split(r",(?![^(]*\))", "".join(selector.split()).replace("==", "="))))


def _managers_of_suspend(job: CronJobHandle) -> list[str]:
    return [
        entry["manager"]
        for entry in job.live.metadata.get("managedFields", ())
        if entry["operation"] == "Apply" and "f:suspend" in entry["fieldsV1"].get("f:spec", ())
    ]
