"""`cronproof lint`."""

import argparse
import sys
import time
from pathlib import Path

from cronproof.inputs import Input
from cronproof.inputs.config import FILE_NAMES, Config, find_config, load_config
from cronproof.inputs.flags import add_input_flags, input_from
from cronproof.inputs.selection import changed_since, fed_by, require_rendered
from cronproof.inputs.source import Unit, sources_of
from cronproof.kube.connection import Connection
from cronproof.linting.config import check_config, kube_minor, unused_configs
from cronproof.linting.findings import Report
from cronproof.linting.formats import FORMATS, NO_CRONJOB, write_report
from cronproof.linting.parallel import usable_cores
from cronproof.linting.policy import PROFILES
from cronproof.linting.run import lint_units, with_parts_joined
from cronproof.linting.settings import Policies, Settings
from cronproof.model.problems import MAX_TRIED_FIXES
from cronproof.schedule.zones import zone_names
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import printable
from cronproof.support.words import count, did_you_mean

EXAMPLES = """examples:
  cronproof lint .
  cronproof lint . --target 'production/*' --require-rendered
  cronproof lint charts/cronjobs -f charts/cronjobs/values-prod.yaml --profile strict
  kubectl kustomize overlays/prod | cronproof lint -
  cronproof lint k8s/ --fix --zone Etc/UTC
  cronproof lint --cluster --context prod"""
_DEFAULTS_NOTICE = (
    "The API server fills in concurrencyPolicy and the history limits, "
    "so a live CronJob does not show whether they were left out."
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = EXAMPLES
    add = parser.add_argument
    add(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a repository, folder, file, chart or kustomization; - for standard input",
    )
    add("--profile", choices=PROFILES, help="which rules are errors (default: recommended)")
    add("--format", choices=list(FORMATS), default="text", help="how to print the findings")
    add("--all", action="store_true", help="in text, show every finding in full, with nothing folded")
    add("--kube-version", metavar="1.N", help="report fields that this Kubernetes lacks (1.27 or later)")
    add("--config", metavar="FILE", help="the configuration (default: the nearest .cronproof.yaml)")
    add("--no-config", action="store_true", help="use no configuration file")
    add("--require-cronjobs", action="store_true", help="exit 2 if no CronJob was checked")
    add("--jobs", type=int, metavar="N", help="processes to use on large input (default: every core)")
    add(
        "--changed",
        action="store_true",
        help="the named files have changed: check the targets that they feed",
    )
    add(
        "--changed-since",
        metavar="REF",
        help="check only the targets that changes since this git revision feed",
    )
    add_input_flags(parser)
    add = parser.add_argument_group("adoption").add_argument
    add(
        "--fix",
        action="store_true",
        help="edit files in place, in ways that cannot alter how a valid job runs",
    )
    add("--diff", action="store_true", help="print what --fix would change, and exit 1 if that is anything")
    add(
        "--unsafe-fixes",
        action="store_true",
        help="also add deadlines and hardening, and move misplaced fields",
    )
    add("--zone", metavar="NAME", help="the timeZone that --fix writes where there is none")
    add("--baseline", metavar="FILE", help="report only findings that are not in this file")
    add("--write-baseline", metavar="FILE", help="record the current findings in this file, and exit 0")


def run(args: argparse.Namespace) -> int:
    _check_usage(args)
    config = _config(args)
    settings = Settings(config, int(time.time()), args.profile, args.kube_version, args.zone)
    has_baseline = bool(args.baseline or args.write_baseline)
    policies = Policies(settings._replace(wants_excerpts=args.format == "text", wants_faults=has_baseline))
    units, census = _input(args, config)
    sources = sources_of(units)
    if args.cluster:
        print(_DEFAULTS_NOTICE, file=sys.stderr)
    for path in () if args.no_config or args.config else unused_configs(sources, config):
        print(
            printable(f"{path} is not used: a run has one configuration. Use `overrides` in it."),
            file=sys.stderr,
        )
    for chart in () if args.values else (unit for unit in units if unit.unread and not unit.ancestors):
        if chart.sources and not chart.sources[0].is_discovered:
            advice = "pass one with -f, or lint the folder above"
            print(
                printable(f"{chart.name} has environment files that were not used: {advice}."),
                file=sys.stderr,
            )
    if args.fix or args.diff:
        from cronproof.linting.fixing import fix_units

        is_changed = fix_units(
            units,
            policies,
            unsafe=args.unsafe_fixes,
            preview=args.diff,
            sees_all=not args.target,
            fetches=args.fetch,
        )
        if args.diff:
            return 1 if is_changed else 0
        if is_changed and any(source.origin for source in sources):
            args.paths = [path for path in args.paths if path != "-" and not Path(path).is_fifo()]
            units = [unit for unit in units if unit.origin == "stdin"] + _input(args, config).units
    report = _report(args, Input(units, census), policies)
    can_try = report and (args.fix or report.summary.cronjobs <= MAX_TRIED_FIXES)
    if report and can_try and any(finding.fix for finding in report.findings):
        from cronproof.linting.fixing.offers import with_tried_offers

        dropped = ["safe", *["unsafe"] * args.unsafe_fixes] if args.fix else []
        report = with_tried_offers(report, units, policies, sees_all=not args.target, dropped=dropped)
    if report:
        write_report(report, args.format, sys.stdout, shows_all=args.all)
    if args.require_rendered:
        require_rendered([unit.name for unit in units if unit.gaps])
    if report and not report.summary.cronjobs:
        is_by_change = args.changed or args.changed_since  # many a change feeds no CronJob
        if args.require_cronjobs and report.passed and not is_by_change:
            raise CronproofError("no CronJob was checked, and --require-cronjobs is set")
        if args.format not in ("text", "github"):
            print(NO_CRONJOB, file=sys.stderr)
    return 0 if not report or report.passed else 2 if report.summary.unchecked else 1


def _config(args: argparse.Namespace) -> Config:
    if args.no_config:
        return Config({})
    return load_config(args.config, check_config) if args.config else find_config(args.paths, check_config)


def _check_usage(args: argparse.Namespace) -> None:
    is_fixing = args.fix or args.diff
    for is_wrong, message in (
        (
            not args.paths and not args.cluster,
            "name a file, a folder, - or --cluster; see `cronproof lint --help`",
        ),
        (args.changed and args.changed_since, "give --changed or --changed-since, not both"),
        (
            (args.changed or args.changed_since) and (args.cluster or "-" in args.paths),
            "--changed and --changed-since need files",
        ),
        (
            args.write_baseline and (args.changed_since or args.target),
            "--write-baseline replaces the whole file, so it needs every target",
        ),
        (args.paths and args.cluster, "give paths or --cluster, not both"),
        (
            args.cluster and (is_fixing or args.values or args.set),
            "--cluster only reads; it takes no fixes or values",
        ),
        (
            (args.unsafe_fixes or args.zone) and not is_fixing,
            "--unsafe-fixes and --zone need --fix or --diff",
        ),
        (
            args.diff and (args.format != "text" or args.write_baseline),
            "--diff prints a diff and nothing else",
        ),
        (args.baseline and args.write_baseline, "give --baseline or --write-baseline, not both"),
        (args.config and args.no_config, "give --config or --no-config, not both"),
        (args.jobs is not None and args.jobs < 1, "--jobs must be at least 1"),
    ):
        if is_wrong:
            raise CronproofError(message)
    if args.kube_version is not None:
        kube_minor(args.kube_version)
    if args.zone is not None and args.zone not in zone_names():
        raise CronproofError(
            f"{args.zone!r} is not an IANA time zone{did_you_mean(args.zone, sorted(zone_names()))}"
        )


def _input(args: argparse.Namespace, config: Config) -> Input:
    def load(paths: list[str]) -> Input:
        return input_from(args, paths, config.load_options()._replace(switches_on=True))

    def narrowed(units: list[Unit], changed: list[str]) -> list[Unit]:
        settings = {Path(path).resolve() for path in (args.config, args.baseline) if path}
        is_about_all = any(
            Path(file).name in FILE_NAMES or Path(file).resolve() in settings for file in changed
        )
        return units if is_about_all else fed_by(units, changed)

    if args.cluster:
        from cronproof.preflight.reading import with_checks

        connection = Connection(args.kubeconfig, args.context)
        return Input([with_checks(unit, connection, args.namespace) for unit in load([]).units])
    if args.changed_since:
        return Input(narrowed(load(args.paths).units, changed_since(args.changed_since, args.paths[0])))
    if not args.changed or args.values or args.set:
        return load(args.paths)
    folders = [path for path in args.paths if Path(path).is_dir()]
    units = load(folders).units if folders else []
    if files := [path for path in args.paths if path not in folders]:
        names = {unit.name for unit in units}
        units += [unit for unit in narrowed(load(["."]).units, files) if unit.name not in names]
    return Input(units)


def _report(args: argparse.Namespace, loaded: Input, policies: Policies) -> Report | None:
    """None if the findings went into a new baseline."""
    units, census = loaded

    def lint() -> Report:
        return lint_units(
            units,
            policies,
            args.jobs or usable_cores(),
            _show_progress if sys.stderr.isatty() else None,
            census,
        )

    if not (args.baseline or args.write_baseline):
        return with_parts_joined(lint())
    from cronproof.linting.baseline import Baseline, can_record

    baseline = Baseline(args.baseline or args.write_baseline)
    if args.baseline:
        # An entry for a template or a base may still be needed by a target that this run did not look at.
        sees_all = not (
            args.target
            or args.changed
            or args.changed_since
            or any(gap.blocks and unit.origin != "other" for unit in units for gap in unit.gaps)
        )
        linted = {source.file for source in sources_of(units) if sees_all or not source.origin}
        linted.update(gap.file for unit in units for gap in unit.gaps if gap.definition)
        linted.update(path for unit in units if sees_all and unit.sources for path in unit.inputs)
        return with_parts_joined(baseline.subtract(baseline.read(), lint(), linted, policies))
    baseline.check_replaceable()
    report = lint()
    written = count(baseline.write(report), "finding")
    print(
        f"Wrote {written} of {count(report.summary.cronjobs, 'CronJob')} to {baseline.path}.", file=sys.stderr
    )
    if report.summary.unchecked:
        print(
            f"{report.summary.unchecked:,} of them stand for CronJobs that were not checked.", file=sys.stderr
        )
    for file, reason in {each.file: each.message for each in report.findings if not can_record(each)}.items():
        print(printable(f"{file} is not recorded, and will still fail: {reason}"), file=sys.stderr)
    return None


def _show_progress(done: int, total: int) -> None:
    if total > 2:
        line = f"Checking... {100 * done // total}%" if done < total else ""
        print(f"\r\x1b[K{line}", end="", file=sys.stderr, flush=True)
