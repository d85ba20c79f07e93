"""`cronproof write-off`."""

import argparse
from itertools import groupby

from cronproof.model.history import Slot
from cronproof.model.record import Author, SlotSpan
from cronproof.schedule.times import utc_text
from cronproof.support.words import count
from cronproof_alerts.commands.operating import add_flags, add_range_flags, connect, range_from
from cronproof_alerts.operate.handle import CronJobHandle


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
        slots = _write_off(job, author, first or 0, last or job.now, args.dry_run)
        times = f", from {utc_text(slots[0].time)} to {utc_text(slots[-1].time)}" if slots else ""
        print(
            f"{'Would write' if args.dry_run else 'Wrote'} off {count(len(slots), 'slot')} of {job}{times}."
        )
    return 0


def _write_off(job: CronJobHandle, author: Author, first: int, last: int, is_dry_run: bool) -> list[Slot]:
    slots: list[Slot] = []

    def edit() -> None:
        slots[:] = [slot for slot in job.history.unsettled() if first <= slot.time <= last]
        groups = groupby(slots, lambda slot: job.record.span_at(slot.time) or slot)
        for group in [list(group) for _, group in groups]:
            job.record.add_span(SlotSpan(group[0].time, group[-1].time, "written off", f"by {author}"))

    if is_dry_run:
        edit()
    else:
        job.save(edit)
    return slots
