"""`cronproof list`."""

import argparse
import csv
import json
import re
import sys

from cronproof.inputs.census import Census
from cronproof.inputs.flags import add_input_flags, configured, input_from
from cronproof.inputs.inventory import Listed, Unlisted, inventory, sentences
from cronproof.inputs.selection import require_rendered
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import Paint, printable, table
from cronproof.support.words import count

_EXAMPLES = """examples:
  cronproof list .
  cronproof list . --target 'production/*' --format csv"""
_FORMULA = re.compile(r"[-=+\t\r]|@(?![\w .]+$)")  # `@daily` and its kin call nothing


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="a repository, folder, file or chart; - for standard input")
    add("--format", choices=("text", "csv", "json"), default="text", help="how to print the list")
    add_input_flags(parser)


def run(args: argparse.Namespace) -> int:
    if not (args.paths or args.cluster):
        raise CronproofError("name a folder, such as `.`, or --cluster; see `cronproof list --help`")
    units, census = input_from(args, args.paths, configured(args.paths)._replace(switches_on=True))
    cronjobs, unlisted = inventory(units)
    if args.format == "json":
        _write_json(cronjobs, unlisted, census)
    else:
        {"text": _write_text, "csv": _write_csv}[args.format](cronjobs)
        lines = map(printable, _accounts(cronjobs, unlisted, census))
        print(*lines, sep="\n", file=sys.stderr if args.format == "csv" else sys.stdout)
    if args.require_rendered:
        require_rendered([entry.target for entry in unlisted])
    return 2 if any(entry.blocks for entry in unlisted) else 0


def _write_text(cronjobs: list[Listed]) -> None:
    paint = Paint(sys.stdout)
    rows = [
        [job.target, job.namespace, job.name, job.schedule, job.zone, f"{job.file}:{job.line}"]
        for job in cronjobs
    ]
    if rows:
        head = [
            paint(title, "bold") for title in ("TARGET", "NAMESPACE", "NAME", "SCHEDULE", "ZONE", "SOURCE")
        ]
        print(table([head, *([printable(cell or "-") for cell in row] for row in rows)]), end="\n\n")


def _write_csv(cronjobs: list[Listed]) -> None:
    """A spreadsheet would run a cell that starts like a formula, so such a cell gets an apostrophe."""
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(Listed._fields)
    writer.writerows([f"'{cell}" if _FORMULA.match(str(cell)) else cell for cell in job] for job in cronjobs)


def _write_json(cronjobs: list[Listed], unlisted: list[Unlisted], census: Census) -> None:
    unchecked = sum(entry.blocks for entry in unlisted)
    listed = {
        "cronjobs": [job._asdict() for job in cronjobs],
        "unrendered": [each._asdict() for each in unlisted],
        "summary": census._asdict() | {"set_aside": len(census.set_aside), "unchecked": unchecked},
    }
    print(json.dumps(listed, indent=2))


def _accounts(cronjobs: list[Listed], unlisted: list[Unlisted], census: Census) -> list[str]:
    blocking = [entry for entry in unlisted if entry.blocks]
    return [
        *(f"Not listed: {each.target} ({each.file}:{each.line}): {each.reason}" for each in blocking),
        f"{count(len(cronjobs), 'CronJob')} in {count(len({job.target for job in cronjobs}), 'target')}.",
        *sentences(census, [entry.target for entry in unlisted if not entry.blocks], len(blocking)),
    ]
