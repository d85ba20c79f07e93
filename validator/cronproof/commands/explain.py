"""`cronproof explain`."""

import argparse
import json
import os
import re
import sys
import time

from cronproof.explain.facts import facts_of
from cronproof.explain.output import as_json, as_text
from cronproof.inputs.flags import add_input_flags, units_from
from cronproof.inputs.objects import cronjobs_of
from cronproof.inputs.subjects import Subjects, common_zone, from_expression, from_manifests
from cronproof.schedule.times import parse_instant, utc_text
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import Paint

MAX_RUNS = 100_000

_EXAMPLES = """examples:
  cronproof explain '30 2 * * *' --zone Europe/Berlin
  cronproof explain manifests/ --count 1 --format json
  cronproof explain charts/cronjobs -f charts/cronjobs/values-prod.yaml"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    parser.add_argument(
        "inputs",
        nargs="*",
        metavar="SCHEDULE|PATH",
        help="a schedule in quotes, or files, folders, charts, kustomizations and - for standard input",
    )
    parser.add_argument("--zone", help="an IANA time zone (default: the CronJob's timeZone, else Etc/UTC)")
    parser.add_argument("--after", metavar="TIME", help="list the runs after this time (default: now)")
    parser.add_argument("--count", type=int, default=5, metavar="N", help="how many runs (default: 5)")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_input_flags(parser)


def run(args: argparse.Namespace) -> int:
    subjects = _subjects(args)
    subjects.report()
    if not 1 <= args.count * len(subjects.usable) <= MAX_RUNS:
        raise CronproofError(f"--count must be at least 1, and the limit is {MAX_RUNS:,} runs in all")
    clock = common_zone(subjects.usable)
    after = int(time.time()) if args.after is None else parse_instant(args.after, clock, "--after")
    explained = [(each, facts_of(each.schedule, each.zone, after, args.count)) for each in subjects.usable]
    if args.format == "json":
        schedules = [as_json(*pair) for pair in explained]
        document = {"after": utc_text(after), "schedules": schedules, "left_out": subjects.left_out_json()}
        print(json.dumps(document, indent=2))
    else:
        paint = Paint(sys.stdout)
        print("\n\n".join(as_text(*pair, paint) for pair in explained))
    return subjects.exit_code


def _subjects(args: argparse.Namespace) -> Subjects:
    if not (args.inputs or args.cluster):
        raise CronproofError(
            "give a schedule in quotes, a path, - or --cluster; see `cronproof explain --help`"
        )
    first = args.inputs[0] if args.inputs else ""
    if len(args.inputs) >= 5 and re.fullmatch(r"[*?0-9][-*?0-9,/]*", first) and not os.path.lexists(first):
        raise CronproofError("put the schedule in quotes, as in: cronproof explain '0 3 * * *'")
    expressions = [text for text in args.inputs if _is_expression(text)]
    paths = [text for text in args.inputs if text not in expressions]
    subjects = from_manifests(cronjobs_of(units_from(args, paths)), zone=args.zone)
    subjects.usable[:0] = [from_expression(text, args.zone) for text in expressions]
    return subjects


def _is_expression(text: str) -> bool:
    looks_like_one = text.startswith(("@", "*")) or len(text.split()) > 1 or not text.strip()
    return looks_like_one and not text.endswith((".yaml", ".yml", ".json")) and not os.path.lexists(text)
