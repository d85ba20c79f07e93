"""One run by hand, now or not at all."""

from cronproof.model.record import Author
from cronproof.model.runs import Object
from cronproof.schedule.times import utc_text
from cronproof_alerts.operate import holds, manual_runs
from cronproof_alerts.operate.handle import CronJobHandle
from cronproof_alerts.sources.cluster import reads_slot, say


def trigger(job: CronJobHandle, author: Author, slot: int | None, *, force: bool, waits: bool) -> bool:
    """False if it was waited for, and failed."""
    if slot is not None:
        _warn_of_slot(job, slot)
    is_recorded = job.may("patch")
    try:
        created = (_start if is_recorded else manual_runs.start_unrecorded)(job, author, slot, force)
        name = created["metadata"]["name"]
        purpose = f" for the slot {utc_text(slot)}" if slot else ""
        say(f"Started {job.namespace}/{name} as {author.user}{purpose}.")
        if waits:
            return manual_runs.wait(job, created)
        print(name, flush=True)
        return True
    finally:
        if is_recorded and any(hold.author == author for hold in job.record.open_holds):
            holds.hand_back(job, author)


def _start(job: CronJobHandle, author: Author, slot: int | None, force: bool) -> Object:
    def check() -> None:
        if not force:
            manual_runs.refuse_beside_others(job)
            if manual_runs.needs_hold(job, slot):
                raise manual_runs.Outrun

    while True:
        try:
            return manual_runs.start(job, author, slot, check)
        except manual_runs.Outrun:
            manual_runs.hold(job, author)


def _warn_of_slot(job: CronJobHandle, slot: int) -> None:
    if not reads_slot(job.connection, job.live):
        say(f"Warning: {job} {manual_runs.NO_SIGN_OF_SLOT}.")
    for found in job.history.slots(slot, slot, assume_schedule=True):
        if found.state in ("succeeded", "unknown"):
            verb = "has already" if found.state == "succeeded" else "may have"
            say(f"Warning: the slot {utc_text(slot)} {verb} succeeded. It will run again.")
