"""`cronproof preflight`."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase

from cronproof.inputs.cluster import cluster_unit
from cronproof.inputs.flags import add_input_flags, units_from
from cronproof.inputs.objects import Unreadable
from cronproof.inputs.source import Unit
from cronproof.kube.connection import Connection
from cronproof.model.checks import ClusterCheck
from cronproof.preflight.candidate import Candidate, candidates_in
from cronproof.preflight.lookups import ClusterReader
from cronproof.preflight.reading import JOBS_AT_ONCE
from cronproof.preflight.report import write_json, write_text
from cronproof.preflight.verdict import Readiness, readiness
from cronproof.support.errors import CronproofError

_EXAMPLES = """examples:
  cronproof preflight -n billing
  cronproof preflight overlays/prod --context prod
  cronproof preflight charts/cronjobs -f values.yaml -n billing --context prod --start"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EXAMPLES
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="what is about to be deployed (default: the live CronJobs)")
    add("--name", action="append", default=[], metavar="GLOB", help="only the CronJobs whose name matches")
    add("-A", "--all-namespaces", action="store_true", help="the live CronJobs of every namespace")
    add("--start", action="store_true", help="also start a Pod that cannot run the job's command")
    add(
        "--timeout",
        type=int,
        default=120,
        metavar="SECONDS",
        help="how long that Pod may take (default: 120)",
    )
    add("--format", choices=("text", "json"), default="text", help="how to print the verdicts")
    add("--all", action="store_true", help="in text, show the checks that passed too")
    add_input_flags(parser)


def run(args: argparse.Namespace) -> int:
    if args.start and not (args.context or args.kubeconfig):
        raise CronproofError("--start makes a Pod, so name the cluster with --context or --kubeconfig")
    if args.timeout < 1:
        raise CronproofError("--timeout must be at least 1")
    if args.paths and (args.cluster or args.all_namespaces):
        raise CronproofError("give paths, or --cluster or -A for the live CronJobs, and not both")
    if not args.paths and (args.values or args.set or args.target):
        raise CronproofError("values and targets need a path")
    connection = Connection(args.kubeconfig, args.context)
    namespace = args.namespace or connection.default_namespace
    found = list(candidates_in(_units(args, connection, namespace), namespace))
    candidates = [each for each in found if isinstance(each, Candidate)]
    for pattern in args.name:
        if not any(fnmatchcase(each.job.name, pattern) for each in candidates):
            raise CronproofError(f"no CronJob's name matches {pattern}")
    if not found:
        raise CronproofError(
            f"found no CronJob in {'the input' if args.paths else f'the namespace {namespace}'}"
        )
    chosen = (each for each in candidates if any(fnmatchcase(each.job.name, p) for p in args.name or "*"))
    reader = ClusterReader(connection)
    if args.start:  # one at a time, so that the Pods do not use up each other's quota
        verdicts = [readiness(each, reader, args.timeout) for each in chosen]
    else:
        with ThreadPoolExecutor(JOBS_AT_ONCE) as pool:
            verdicts = list(pool.map(lambda each: readiness(each, reader, None), chosen))
    verdicts += [
        Readiness("", each.where, [(ClusterCheck("input", "not made", each.reason), "")])
        for each in found
        if isinstance(each, Unreadable)
    ]
    if args.format == "json":
        write_json(verdicts, started=args.start)
    else:
        write_text(verdicts, started=args.start, shows_all=args.all)
    results = {verdict.result for verdict in verdicts}
    return 1 if "failed" in results else 2 if "not made" in results else 0


def _units(args: argparse.Namespace, connection: Connection, namespace: str) -> list[Unit]:
    if not args.paths:
        return [cluster_unit(connection, None if args.all_namespaces else namespace)]
    offline = vars(args) | {"context": None, "kubeconfig": None, "namespace": namespace}
    return units_from(argparse.Namespace(**offline), args.paths)
