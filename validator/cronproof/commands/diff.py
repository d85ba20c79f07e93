"""`cronproof diff`."""

import argparse
import sys
import time
from pathlib import Path

from cronproof.diff.comparison import compare
from cronproof.diff.model import Side
from cronproof.diff.output import as_json, as_markdown, as_text
from cronproof.diff.sources import sides_from
from cronproof.inputs.flags import add_input_flags
from cronproof.inputs.subjects import common_zone
from cronproof.schedule.times import parse_instant
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import Paint

_EPILOG = """It exits 1 if deploying has a hazard, such as a run that starts at once, twice or never.

examples:
  cronproof diff old.yaml new.yaml --at 2027-01-04T12:00
  cronproof diff --against origin/main --format markdown
  cronproof diff --cluster -n billing k8s/ --at now"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="OLD and NEW; with --against or --cluster, NEW (default: .)")
    add("--against", metavar="REF", help="take the old side from this git revision")
    add("--at", metavar="TIME", help="the moment of deployment, or now (default: list the risky windows)")
    add("--format", choices=("text", "markdown", "json"), default="text", help="default: text")
    add("--baseline", metavar="FILE", help="lint's baseline: pass the unchecked CronJobs in it, if unchanged")
    add_input_flags(parser)


def run(args: argparse.Namespace) -> int:
    old, new = sides_from(args)
    if not (old.versions or new.versions or old.omissions or new.omissions or args.against):
        raise CronproofError(
            "found no CronJob on either side; for chart values, use: --against REF CHART -f VALUES"
        )
    if args.baseline:
        _excuse(new, args.baseline)
    now, at = int(time.time()), None
    if args.at is not None:
        zone = common_zone(version.subject for version in new.versions or old.versions)
        at = now if args.at == "now" else parse_instant(args.at, zone, "--at")
    comparison = compare(old, new, at, now)
    if args.format == "json":
        print(as_json(comparison))
    else:
        lines = (
            as_markdown(comparison) if args.format == "markdown" else as_text(comparison, Paint(sys.stdout))
        )
        sys.stdout.writelines(f"{line}\n" for line in lines)
    return comparison.exit_code


def _excuse(side: Side, baseline: str) -> None:
    from cronproof.linting.baseline import Baseline

    entries = (
        each for each in Baseline(baseline).read().data["findings"] if each["rule"] == "unchecked-cronjob"
    )
    files = {(Path(baseline).parent / each["file"]).resolve() for each in entries}
    for number, each in enumerate(side.omissions):
        if not each.is_changed and Path(each.source.rpartition(":")[0]).resolve() in files:
            side.omissions[number] = each._replace(blocks=False)
