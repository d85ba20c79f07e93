"""`cronproof simulate`."""

import argparse
import gc
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from cronproof.inputs.flags import add_input_flags
from cronproof.inputs.overwriting import check_output
from cronproof.inputs.subjects import common_zone
from cronproof.simulate.arguments import scenario_from
from cronproof.simulate.cases import cases_from, subjects_from
from cronproof.simulate.json_output import json_chunks
from cronproof.simulate.load import Demand
from cronproof.simulate.model import POLICIES
from cronproof.simulate.page import page
from cronproof.simulate.report import Simulation
from cronproof.simulate.spread import spread
from cronproof.simulate.study import Player
from cronproof.simulate.text_output import TextReport
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import Paint

_FORMATS_BY_SUFFIX = {".html": "html", ".htm": "html", ".json": "json"}
_EPILOG = """A duration is seconds, or 5m, 1h30m, 7d.
An event's TIME is a duration since --from, or a date and time.
A SPAN is TIME..TIME, or TIME.. for good.

examples:
  cronproof simulate --schedule '*/3 * * * *' --duration 5m --for 30m --compare
  cronproof simulate cronjob.yaml --duration 2m..8m --outage 2h..3h --hang 6h
  cronproof simulate manifests/ --for 7d --output fleet.html"""
_EVENTS = (
    ("--outage", "SPAN", "the controllers are down"),
    ("--suspend", "SPAN", "the CronJob is suspended"),
    ("--resume", "TIME", "a suspended CronJob is resumed"),
    (
        "--fail",
        "TIME|SPAN[=N]",
        "the next run fails, or every attempt in the span; =N: only N attempts a run",
    ),
    ("--hang", "TIME|SPAN[=N]", "the next run never exits, or every attempt in the span"),
    ("--manual", "TIME", "someone starts a run by hand"),
    ("--edit", "TIME=SCHEDULE", "the schedule is edited"),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
    parser.add_argument(
        "paths", nargs="*", metavar="PATH", help="files, folders, charts, kustomizations or -"
    )
    parser.add_argument("--only", action="append", metavar="NAME", help="play just this CronJob; * matches")

    add = parser.add_argument_group("the CronJob (these replace a manifest's values)").add_argument
    add("--schedule", help="a schedule, in quotes")
    add("--zone", help="an IANA time zone (default: Etc/UTC)")
    add("--policy", type=str.capitalize, choices=POLICIES, help="concurrencyPolicy (default: Allow)")
    add("--starting-deadline", metavar="DURATION", help="startingDeadlineSeconds, or none")
    add("--active-deadline", metavar="DURATION", help="the Job's activeDeadlineSeconds, or none")
    add("--backoff-limit", type=int, metavar="N", help="backoffLimit (default: 6)")

    add = parser.add_argument_group("the window and the runs").add_argument
    add("--from", dest="start", metavar="TIME", help="when the CronJob is created (default: now)")
    add("--for", dest="length", default="1d", metavar="DURATION", help="the window's length (default: 1d)")
    add(
        "--duration",
        action="append",
        default=[],
        metavar="[NAME=]DURATION",
        help="how long a run takes: 5m, or a range such as 2m..8m (default: 1m)",
    )
    add("--seed", type=int, default=0, metavar="N", help="picks the durations in a range (default: 0)")
    add("--pod-delay", default="0", metavar="DURATION", help="how long a Pod takes to start (default: 0)")
    add(
        "--stop-delay", default="0", metavar="DURATION", help="how long it takes to obey SIGTERM (default: 0)"
    )
    add("--exit-code", type=int, default=1, metavar="N", help="of a failing attempt (default: 1)")
    add(
        "--grace",
        metavar="DURATION",
        help="CronJobOverdue's grace (default: the chart's for the job, else 60m)",
    )

    add = parser.add_argument_group("events (each can be repeated)").add_argument
    for flag, metavar, summary in _EVENTS:
        add(flag, action="append", default=[], metavar=metavar, help=summary)

    add = parser.add_argument_group("output").add_argument
    add("--compare", action="store_true", help="put Allow, Forbid and Replace side by side")
    add("--format", choices=("text", "json", "html"), help="default: by the name of --output, else text")
    add("-o", "--output", metavar="FILE", help="write to a file instead of standard output")
    add("--all", action="store_true", help="list every slot or CronJob in text")
    add_input_flags(parser)


def run(args: argparse.Namespace) -> int:
    if args.output is not None:
        check_output(args.output, [*args.paths, *args.values, args.kubeconfig])
        args.output = Path(args.output)
    gc.disable()  # the runs all live to the end, so collecting would only walk them again and again
    try:
        return _write(_report(args), args)
    finally:
        gc.enable()


def _write(report: Simulation, args: argparse.Namespace) -> int:
    kind = args.format or _FORMATS_BY_SUFFIX.get(args.output.suffix.lower() if args.output else "", "text")
    if args.output is None:
        sys.stdout.writelines(_rendered(report, kind, sys.stdout, args.all))
        return report.subjects.exit_code
    try:
        with args.output.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.writelines(_rendered(report, kind, file, args.all))
    except OSError as error:
        raise CronproofError(f"cannot write {args.output}: {error.strerror}") from error
    return report.subjects.exit_code


def _report(args: argparse.Namespace) -> Simulation:
    subjects = subjects_from(args)
    cases = cases_from(args, subjects.usable)
    zone = common_zone(subjects.usable)
    player = Player(scenario_from(args, zone))
    report = Simulation(player.scenario, zone, player.play_all(cases), subjects, args.compare)
    if len(subjects.usable) > 1:
        report.demand = Demand(report.played)
        report.spread = spread(report.played, report.demand, player)
    return report


def _rendered(report: Simulation, kind: str, stream: TextIO, every_row: bool) -> Iterable[str]:
    if kind == "json":
        return json_chunks(report)
    if kind == "html":
        return [page(report)]
    return (f"{line}\n" for line in TextReport(report, Paint(stream), every_row).lines())
