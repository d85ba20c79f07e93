"""Start one run by hand, so that it overlaps no other where the policy forbids that.

A run is written to the record before its Job is made, so of two operators only one starts it. Under `Forbid`,
the Job is then added to the CronJob's active Jobs, and the controller waits for it. Under `Replace`, or
without the right to do that, the CronJob is held suspended for as long as the run lasts.
"""

import hashlib
import os
import time
from collections.abc import Callable

from cronproof.kube.batch import collection
from cronproof.kube.connection import ApiError
from cronproof.model.causes import (
    COMMAND_ANNOTATION,
    OPERATOR_ANNOTATION,
    REASON_ANNOTATION,
    explained,
    run_of,
)
from cronproof.model.evidence import TIME_TO_CREATE
from cronproof.model.live import READS_SLOT_ANNOTATION, LiveCronJob, moment
from cronproof.model.record import Author, RunRecord
from cronproof.model.runs import MANUAL, SLOT_VARIABLE, Object, job_from, set_slot_variable
from cronproof.model.slots import NEVER
from cronproof.schedule.times import utc_text
from cronproof.support.errors import CronproofError
from cronproof.support.words import listing
from cronproof_alerts.operate import holds
from cronproof_alerts.operate.follow import follow
from cronproof_alerts.operate.handle import CronJobHandle
from cronproof_alerts.series import HELD_JOB_MARK
from cronproof_alerts.sources.cluster import say

NO_SIGN_OF_SLOT = (
    f"shows no sign of reading {SLOT_VARIABLE}, so a run may work for the present time and not for its slot. "
    f'If it does read it, give the CronJob the annotation {READS_SLOT_ANNOTATION}: "true"'
)
_TIME_TO_ARRIVE = 5  # for a request
_TIME_TO_MARK = 15  # from the claim until the controller counts the Job


class Outrun(Exception):
    """Another run became active, or the slot was done, or the job was resumed, since the last look."""


def check_slot(live: LiveCronJob, slot: int) -> None:
    if live.calendar is None:
        raise CronproofError(
            "the schedule or its zone cannot be read, so --slot cannot be checked; pass --force"
        )
    if not live.has_slot(slot):
        later = live.slot_after(slot)
        raise CronproofError(
            f"{utc_text(slot)} is not a slot of {live.calendar.expression!r} in {live.calendar.zone}"
            f"{f'; the next one is {utc_text(later)}' if later < NEVER else ''}. "
            "If the schedule has changed since, pass --force"
        )


def is_exclusive(job: CronJobHandle) -> bool:
    return job.live.concurrency_policy != "Allow"


def can_mark_active(job: CronJobHandle) -> bool:
    return job.live.concurrency_policy == "Forbid" and job.may_set_status


def is_slot_within(job: CronJobHandle, seconds: int) -> bool:
    return bool(job.history.to_start) or job.live.slot_after(job.now) <= job.now + seconds


def needs_hold(job: CronJobHandle, slot: int | None) -> bool:
    """Whether the controller could start this slot, or a run that must not overlap it."""
    if job.live.is_suspended:
        return False
    if not is_exclusive(job):
        return slot is not None and slot == job.history.to_start and job.may_set_status
    return is_slot_within(job, _TIME_TO_MARK if can_mark_active(job) else holds.longest_run(job))


def refuse_beside_others(job: CronJobHandle) -> None:
    if is_exclusive(job) and (active := [run.name for run in job.record.active]):
        raise CronproofError(
            f"{listing(active)} {'is' if len(active) == 1 else 'are'} still active, "
            f"and the policy is {job.live.concurrency_policy}. Kubernetes would run a manual Job "
            "beside it; wait for it to end, or pass --force"
        )


def hold(job: CronJobHandle, author: Author) -> None:
    holds.pause(job, author, holds.lease(job))
    if is_slot_within(job, holds.SETTLE_SECONDS):
        time.sleep(holds.SETTLE_SECONDS)


def start(job: CronJobHandle, author: Author, slot: int | None, check: Callable[[], None]) -> Object:
    """`check` raises if the run must not start. It sees the very state in which the run is claimed."""
    name = ""

    def claim() -> None:
        nonlocal name
        check()
        is_held = job.live.is_suspended and not job.history.is_silenced
        name = f"{job.name}-{HELD_JOB_MARK if is_held else 'm'}{os.urandom(4).hex()[:7]}"
        job.record.add_run(RunRecord(name, slot, job.now, author=author))
        for held in job.record.open_holds:
            if held.is_for_runs:
                job.record.holds[held.id] = held._replace(until=holds.lease(job))

    job.save(claim)
    if slot and slot == job.history.to_start:
        if job.may_set_status:
            job.mark_started(slot)
        else:
            say("Warning: you may not patch cronjobs/status, so the controller can still start this slot.")
    if time.time() - job.record.runs[name].started > TIME_TO_CREATE - _TIME_TO_ARRIVE:
        raise CronproofError(
            "the cluster answered so slowly that another operator may take this run; try again"
        )
    try:
        created = _create(job, name, slot, author)
    except ApiError as error:
        if error.status < 500:
            refused = RunRecord(
                name, slot, job.now, "failed", job.now, f"its Job was refused: {error.reason}", author
            )
            job.save(lambda: job.record.add_run(refused))
        raise
    if can_mark_active(job):
        job.mark_active(created)
    if can_mark_active(job) or not is_exclusive(job):
        holds.hand_back(job, author)
    return created


def start_unrecorded(job: CronJobHandle, author: Author, slot: int | None, force: bool) -> Object:
    """For a user who may make Jobs, and not change the CronJob."""
    seed = os.urandom(8).hex()
    if is_exclusive(job) and not force:
        refuse_beside_others(job)
        if needs_hold(job, slot):
            raise CronproofError(
                f"a scheduled run of {job} could start beside this one, and you may not patch the CronJob "
                "to hold it back. To start it anyway, pass --force"
            )
        # Two operators who see the same runs get the same name, so only one succeeds.
        seed = str([job.now // 60, sorted(job.record.runs)])
    say("Warning: you may not patch the CronJob, so only the Job will show this run.")
    name = f"{job.name}-m{hashlib.sha256(seed.encode()).hexdigest()[:7]}"
    try:
        return _create(job, name, slot, author)
    except ApiError as error:
        if error.status == 409:
            raise CronproofError(f"someone else has just started {name}; nothing was started") from error
        raise


def wait(job: CronJobHandle, created: Object) -> bool:
    """Whether it succeeded."""
    name = created["metadata"]["name"]
    try:
        ended, causes = follow(job.connection, created)
    except KeyboardInterrupt:
        say(f"Stopped waiting; {name} goes on.")
        raise
    run = explained(run_of(ended, job.name), causes)
    say(f"{name} {run.result}{f': {run.why}' if run.why else '.'}")
    if name in job.record.runs:
        job.save(lambda: job.record.add_run(run))
    return run.result == "succeeded"


def _create(job: CronJobHandle, name: str, slot: int | None, author: Author) -> Object:
    """Its name is as long as a scheduled Job's, but is never mistaken for a slot in Unix minutes."""
    notes = {
        REASON_ANNOTATION: author.reason,
        OPERATOR_ANNOTATION: author.user,
        COMMAND_ANNOTATION: author.command,
    }
    body = job_from(job.live, name, slot=None if slot is None else moment(slot), annotations=MANUAL | notes)
    if slot is not None:
        set_slot_variable(body, moment(slot))
    return job.connection.request("POST", collection("jobs", job.namespace), body=body)
