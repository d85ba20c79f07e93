"""`cronproof resume`."""

import argparse
from functools import partial

from cronproof.model.record_format import PAUSED_UNTIL_ANNOTATION
from cronproof.support.terminal import printable
from cronproof.support.words import count, listing
from cronproof_alerts.commands.operating import add_flags, connect
from cronproof_alerts.operate.holds import forecast, meant_by, release
from cronproof_alerts.sources.cluster import can_owe, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "example:\n  cronproof resume invoices --skip-missed --context prod -n billing --reason INC-42\n\n"
        "exit codes: 0 done, 1 a CronJob that you named stays suspended for another reason, 2 refused"
    )
    add_flags(parser)
    add = parser.add_argument
    add("--skip-missed", action="store_true", help="start no missed slot; wait for the next")
    add("--all-holds", action="store_true", help="end every pause, whoever made it and however")
    add("--dry-run", action="store_true", help="say whether a run would start, and change nothing")


def run(args: argparse.Namespace) -> int:
    jobs, author = connect(args, "resume")
    plans, stays_suspended = [], False
    for job in jobs:
        choose = partial(meant_by, job, author, args.selector, args.all_holds)
        if not job.live.is_suspended:
            print(f"{job} is not suspended.")
            if PAUSED_UNTIL_ANNOTATION in job.live.annotations and not args.dry_run:
                job.save()  # clears a pause that was ended some other way
        elif not choose():
            print(
                printable(
                    f"Left {job} as it is: it was {listing(job.record.open_holds)}. Name it to resume it."
                )
            )
        else:
            plans.append((job, choose, forecast(job, choose(), args.skip_missed)))
    for job, choose, plan in plans:
        if job.history.zone_doubt:
            say(f"Warning: {job.history.zone_doubt}.")
        done = plan if args.dry_run else release(job, author, choose, args.skip_missed)
        print(printable(f"{job}: {done.text}"), flush=True)
        stays_suspended |= not (done.resumes or args.selector)
        if done.resumes and not args.dry_run:
            print(f"Resumed {job}.", flush=True)
            if (owed := job.history.owed()) and can_owe(job.connection, job.history):
                say(f"{count(len(owed), 'slot')} did not succeed. See: cronproof history {job.name}")
    return int(stays_suspended)
