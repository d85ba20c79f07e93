"""`cronproof write-off`."""

import argparse

from cronproof.schedule.times import utc_text
from cronproof.support.words import count
from cronproof_alerts.commands.operating import add_flags, add_range_flags, connect, range_from
from cronproof_alerts.operate.write_off import unsettled, write_off


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        'example:\n  cronproof write-off invoices --missed --context prod --reason "billed by hand"\n\n'
        "The slots are no longer owed, and backfill leaves them. To run one after all, use trigger --slot."
    )
    add_flags(parser)
    add_range_flags(parser, "every slot that is owed, or may be")


def run(args: argparse.Namespace) -> int:
    first, last = range_from(args)
    jobs, author = connect(args, "write-off", first)
    for job in jobs:
        span = first or 0, last or job.now
        slots = unsettled(job, *span) if args.dry_run else write_off(job, author, *span)
        times = f", from {utc_text(slots[0].time)} to {utc_text(slots[-1].time)}" if slots else ""
        print(
            f"{'Would write' if args.dry_run else 'Wrote'} off {count(len(slots), 'slot')} of {job}{times}."
        )
    return 0
