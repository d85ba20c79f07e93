"""`cronproof trigger`."""

import argparse

from cronproof.support.errors import CronproofError
from cronproof_alerts.commands.operating import add_flags, connect, past_time
from cronproof_alerts.operate.manual_runs import check_slot
from cronproof_alerts.operate.trigger import trigger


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
        check_slot(job.live, slot)
    return int(not trigger(job, author, slot, force=args.force, waits=args.wait))
