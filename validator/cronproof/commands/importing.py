"""`cronproof import`."""

import argparse
import sys

from cronproof.adopt.importing.conversion import convert
from cronproof.adopt.importing.report import report
from cronproof.adopt.importing.sources import jobs_from
from cronproof.inputs.flags import add_input_flags
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import printable

_EPILOG = """The values go to standard output, and every difference from the originals to standard error.

examples:
  cronproof import k8s/ --keep-behaviour > values.yaml
  cronproof import --cluster -n billing > values.yaml
  crontab -l | cronproof import - --image registry.example.com/tools:1.4 --zone Europe/Berlin"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files, folders, charts, kustomizations, crontabs or -")
    add(
        "--keep-behaviour",
        "--keep-behavior",
        action="store_true",
        help="apply none of the chart's defaults, such as its deadlines, user and read-only root",
    )
    add("--only", action="append", default=[], metavar="NAME", help="import just this CronJob; * matches")
    add = parser.add_argument_group("crontabs").add_argument
    add("--image", help="the image that has the jobs' programs")
    add("--zone", help="the time zone of the machine that ran them, unless CRON_TZ says")
    add(
        "--crontab",
        choices=("user", "system"),
        help="whether a user precedes each command, as in /etc/crontab (where the file leaves it open)",
    )
    add_input_flags(parser)


def run(args: argparse.Namespace) -> int:
    gathered, release = jobs_from(args), args.release or "release"
    if not (gathered.originals or gathered.left_out):
        narrowed = " that matches --only and -n" if args.only or args.namespace else ""
        raise CronproofError(f"found no CronJob in the input{narrowed}")
    conversion = convert(gathered, release, keep_behaviour=args.keep_behaviour)
    sys.stdout.flush()
    sys.stdout.buffer.write(conversion.values.encode())  # Helm reads UTF-8, whatever the terminal's encoding
    sys.stdout.flush()
    for line in report(conversion, gathered, args.release or "RELEASE"):
        print(printable(line), file=sys.stderr)
    return 2 if not conversion.originals else int(bool(gathered.left_out))
