"""`cronproof trigger`."""

import argparse

from cronproof.model.record import Author
from cronproof.model.runs import Object
from cronproof.schedule.times import utc_text
from cronproof.support.errors import CronproofError
from cronproof_alerts.commands.operating import add_flags, connect, past_time
from cronproof_alerts.operate import holds, manual_runs
from cronproof_alerts.operate.handle import CronJobHandle
from cronproof_alerts.sources.cluster import reads_slot, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        'example:\n  cronproof trigger nightly-report --context prod -n jobs --reason "INC-42" --wait'
    )
    add_flags(parser, selects=False)
    add = parser.add_argument
    add(
        "--slot",
        action="append",
        metavar="TIME",
        help="rerun this past slot, in RFC 3339; the job gets it as CRONJOB_SLOT",
    )
    add("--force", action="store_true", help="start beside an active run, or for a time not in the schedule")
    add("--wait", action="store_true", help="follow the logs, and exit 1 if the Job fails")


def run(args: argparse.Namespace) -> int:
    if len(args.slot or ()) > 1:
        raise CronproofError("trigger runs one --slot; for several, use cronproof backfill")
    slot = past_time(args.slot[0], "--slot") if args.slot else None
    (job,), author = connect(args, "trigger")
    if slot and not args.force:
        manual_runs.check_slot(job.live, slot)
    if slot is not None:
        _warn_of_slot(job, slot)
    is_recorded = job.may("patch")
    try:
        created = (_start if is_recorded else manual_runs.start_unrecorded)(job, author, slot, args.force)
        name = created["metadata"]["name"]
        purpose = f" for the slot {utc_text(slot)}" if slot else ""
        say(f"Started {job.namespace}/{name} as {author.user}{purpose}.")
        if args.wait:
            return int(not manual_runs.wait(job, created))
        print(name, flush=True)
        return 0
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
