"""`cronproof backfill`."""

import argparse

from cronproof.support.errors import CronproofError
from cronproof.support.words import count
from cronproof_alerts.commands.operating import add_flags, add_range_flags, connect, range_from
from cronproof_alerts.operate.backfill import Backfill
from cronproof_alerts.operate.manual_runs import NO_SIGN_OF_SLOT
from cronproof_alerts.sources.cluster import reads_slot

_EPILOG = """\
examples:
  cronproof backfill invoices --missed --context prod -n billing --reason INC-42
  cronproof backfill invoices --from 2026-03-01T00:00Z --to 2026-03-01T06:00Z --context prod --reason INC-42

If it is interrupted, run the same command again: it goes on, and repeats nothing.
exit codes: 0 every run succeeded, 1 one failed, 2 refused, could not go on, or left unknown slots"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
    add_flags(parser)
    add_range_flags(parser, "only the slots that are owed")
    add = parser.add_argument
    add("--include-unknown", action="store_true", help="also run the slots that may have succeeded")
    add(
        "--force",
        action="store_true",
        help="go on with no sign that the job reads its slot, or in a doubtful zone",
    )


def run(args: argparse.Namespace) -> int:
    first, last = range_from(args)
    jobs, author = connect(args, "backfill", first)
    for job in () if args.force else jobs:
        if not reads_slot(job.connection, job.live):
            raise CronproofError(f"{job} {NO_SIGN_OF_SLOT}, or pass --force")
        if job.history.zone_doubt:
            raise CronproofError(f"{job.history.zone_doubt}. Otherwise pass --force")
    backfill = Backfill(jobs, author, includes_unknown=args.include_unknown)
    steps = backfill.plan(first, last, args.missed)
    print(backfill.describe(steps), flush=True)
    if args.dry_run:
        return 0
    if not backfill.run(steps):
        return 1
    if unknown := backfill.left_unknown(steps):
        raise CronproofError(f"left {count(len(unknown), 'slot')} whose result is unknown")
    return 0
