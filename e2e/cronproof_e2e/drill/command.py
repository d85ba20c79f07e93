"""`cronproof drill`."""

import argparse
import shlex
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from cronproof.support.errors import CronproofError, needs_extra
from cronproof.support.terminal import Paint, printable
from cronproof_e2e.clusters import PROVIDERS, Cluster, ClusterOptions, NoProvider, open_cluster
from cronproof_e2e.clusters.providers import MADE_BY
from cronproof_e2e.drill.reports.data import json_report, junit_report
from cronproof_e2e.drill.reports.html import html_report
from cronproof_e2e.drill.reports.progress import Progress
from cronproof_e2e.drill.reports.text import text_report
from cronproof_e2e.drill.results import Report, Result
from cronproof_e2e.drill.session import DRILLS, chosen_drills, open_subject
from cronproof_e2e.drill.spec.starter import starter
from cronproof_e2e.drill.spec.subject import Subject

_FORMATS: dict[str, Callable[[Report], str]] = {
    "text": text_report,
    "json": json_report,
    "junit": junit_report,
    "html": html_report,
}
_SUFFIXES = {".txt": "text", ".json": "json", ".xml": "junit", ".html": "html"}
_CLUSTER_FLAGS = ("provider", "reuse", "context", "kubeconfig", "load_command", "registry")


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Exit codes: 0 passed, 1 a drill failed, 2 partial, inconclusive or could not do the job."
    add = parser.add_argument
    add("file", nargs="?", default="drill.yaml", metavar="FILE", help="the drill file (default: drill.yaml)")
    add("--init", metavar="MANIFEST", help="write FILE for a manifest or chart, with what its job needs")
    add("-f", "--values", action="append", default=[], metavar="FILE", help="with --init: the chart's values")
    add("--check", action="store_true", help="only check the file and its manifests; start no cluster")
    add("--only", action="append", default=[], metavar="DRILL,...", help=", ".join(DRILLS))
    add("--repeat", type=_up_to(1000), default=1, metavar="N", help="run N rounds, each with a new seed")
    add("--seed", type=int, metavar="N", help="decides the order of the trials (default: random)")
    add(
        "--points",
        type=_up_to(10_000),
        metavar="N",
        help="strike at no more than N points in each drill",
    )
    add("--at", type=_up_to(10**6), metavar="POINT", help="strike only at this point of the report")
    add("--keep-going", action="store_true", help="try a drill's other points after it has failed at one")
    add("--parallel", type=_up_to(16), metavar="N", help="run N trials side by side")
    add("--keep", action="store_true", help="leave the namespace and the cluster, to look at")
    add("--format", choices=_FORMATS, default="text", help="what to print (default: text)")
    add(
        "--report",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="also write a .html, .json, .xml (JUnit) or .txt file; may be repeated",
    )
    add = parser.add_argument_group("cluster (a new one by default; never the current context)").add_argument
    add("--provider", choices=("auto", *PROVIDERS), help="what makes the cluster (default: auto)")
    add("--reuse", metavar="NAME", help="use this running local cluster")
    add("--context", metavar="NAME", help="use the existing cluster of this kubeconfig context")
    add("--kubeconfig", type=Path, metavar="FILE", help="the file that has that context")
    add("--allow-unfenced", action="store_true", help="go on where Pods can reach beyond the namespace")
    add("--load-command", metavar="COMMAND", help="the command that gets {archive} into that cluster")
    add("--registry", metavar="PREFIX", help="the registry that the load command pushes to")


def run(args: argparse.Namespace) -> int:
    if args.init:
        return _init(args.init, args.values, Path(args.file))
    if args.values:
        raise CronproofError("-f is only for --init; a drill file names its values under `cronjob`")
    started, only = time.monotonic(), chosen_drills(args.only)
    for path in args.report:
        if path.suffix.lower() not in _SUFFIXES:
            raise CronproofError(f"cannot tell the format of {path}: end it in {', '.join(_SUFFIXES)}")
        if path.is_dir() or not path.parent.is_dir():
            raise CronproofError(f"cannot write {path}: it must be a file in a folder that exists")
    given = {name: value for name in _CLUSTER_FLAGS if (value := getattr(args, name)) is not None}
    if empty := [name for name, value in given.items() if not value]:
        raise CronproofError(f"--{empty[0].replace('_', '-')} is empty")
    options = ClusterOptions(**given)
    try:
        provider = options.choose_provider()
    except NoProvider:
        Subject(args.file)  # the file's own faults come first, as they are the same on every machine
        raise
    subject = Subject(args.file, can_pull=provider != "local")
    if args.check:
        print(
            printable(
                f"{args.file} is ready to drill the CronJob {subject.name}, on the {provider} provider."
            )
        )
        return 0
    report = _drill(subject, options, only, args)
    flags = shlex.join(f"--{name.replace('_', '-')}={value}" for name, value in given.items())
    results = [_with_flags(result, flags) for result in report.results]
    report = replace(report, results=results, seconds=round(time.monotonic() - started, 1))
    for path in args.report:
        _write(path, _FORMATS[_SUFFIXES[path.suffix.lower()]](report), "w")
    is_text = args.format == "text"
    print("\n" + text_report(report, Paint(sys.stdout)) if is_text else _FORMATS[args.format](report), end="")
    return report.exit_code


def _with_flags(result: Result, flags: str) -> Result:
    cells = [cell._replace(command=f"{cell.command} {flags}".strip()) for cell in result.points]
    return replace(result, command=f"{result.command} {flags}".strip(), points=cells)


def _drill(subject: Subject, options: ClusterOptions, only: list[str], args: argparse.Namespace) -> Report:
    with needs_extra("drill"):
        import cryptography  # noqa: F401 - before a cluster is started for nothing
        import kubernetes  # noqa: F401
    progress = Progress(sys.stderr)
    try:
        with (
            _stopped_by_signals(progress),
            _cluster(options, args.keep, progress) as cluster,
            open_subject(subject, cluster, progress, args.parallel, args.keep, args.allow_unfenced) as drills,
        ):
            return drills.run(
                only,
                repeat=args.repeat,
                seed=args.seed,
                points=args.points,
                at=args.at,
                keep_going=args.keep_going,
            )
    finally:
        progress.close()


@contextmanager
def _cluster(options: ClusterOptions, keep: bool, progress: Progress) -> Iterator[Cluster]:
    provider, is_new = options.choose_provider(), not (options.context or options.reuse)
    progress.step("set-up", f"starting a {provider} cluster" if is_new else "connecting to the cluster")
    if not (keep and is_new):
        with open_cluster(options) as cluster:
            yield cluster
        return
    kept = MADE_BY[provider].start(owner=0)
    progress.say(f"The cluster is kept. To remove it: {kept.removal_command}")
    yield kept


@contextmanager
def _stopped_by_signals(progress: Progress) -> Iterator[None]:
    """SIGTERM and a closed terminal clean up as Ctrl-C does, and a second signal does not cut that short."""

    def stop(number: int, _: object) -> None:
        for each in previous:
            signal.signal(each, signal.SIG_IGN)
        progress.silence()
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(128 + number)

    numbers = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    heeded = [number for number in numbers if signal.getsignal(number) is not signal.SIG_IGN]  # as by nohup
    previous: dict[int, Any] = {number: signal.signal(number, stop) for number in heeded}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _init(source: str, values: list[str], path: Path) -> int:
    text, left_to_do = starter(source, values, path.parent)
    _write(path, text, "x")
    for line in (f"Wrote {path}.", *left_to_do, f"Then run: cronproof drill {shlex.quote(str(path))}"):
        print(printable(line))
    return 0


def _write(path: Path, text: str, mode: str) -> None:
    try:
        with path.open(mode, encoding="utf-8", errors="backslashreplace") as file:
            file.write(text)
    except OSError as error:
        raise CronproofError(f"cannot write {path}: {error.strerror}") from error


def _up_to(most: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not text.isdecimal() or not 1 <= int(text) <= most:
            raise argparse.ArgumentTypeError(f"must be a whole number from 1 to {most}")
        return int(text)

    return number
