"""`cronproof pause`."""

import argparse
import time

from cronproof.inputs.times import parse_offset_time
from cronproof.schedule.times import utc_text
from cronproof.support.durations import parse_duration
from cronproof.support.errors import CronproofError
from cronproof.support.words import listing
from cronproof_alerts.commands.operating import add_flags, connect
from cronproof_alerts.operate.holds import SETTLE_SECONDS, pause


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "example:\n  cronproof pause -l team=billing --for 2h --wait --context prod --reason INC-42\n\n"
        "A pause does not end by itself. When its time is up, CronJobPauseExpired fires."
    )
    add_flags(parser)
    length = parser.add_mutually_exclusive_group().add_argument
    length(
        "--for", dest="length", default="1d", metavar="DURATION", help="how long it should last (default: 1d)"
    )
    length("--until", metavar="TIME", help="when it should be over, in RFC 3339")
    parser.add_argument("--wait", action="store_true", help="return when no run is active")


def run(args: argparse.Namespace) -> int:
    until = int(time.time()) + parse_duration(args.length, "--for", least=1)
    if args.until is not None and (until := parse_offset_time(args.until, "--until")) <= time.time():
        raise CronproofError(f"--until {args.until} has already passed")
    jobs, author = connect(args, "pause")
    for job in jobs:
        if args.selector and job.live.is_suspended and not job.record.pause:
            print(f"Left {job} as it is: it was suspended some other way.")
            continue
        pause(job, author, until, args.selector)
        active = [run.name for run in job.record.active]
        print(
            f"Paused {job} until {utc_text(until)}."
            + (f" Still active: {listing(active)}." if active else ""),
            flush=True,
        )
    if args.wait:
        time.sleep(SETTLE_SECONDS)
        for job in jobs:
            job.wait_until_idle()
        print("No run is active.")
    return 0
