"""The flags that the commands on a live CronJob share, and opening the CronJobs that they name."""

import argparse
import time

from cronproof.inputs.times import add_zone_flag, parse_offset_time
from cronproof.kube.batch import collection
from cronproof.kube.connection import Connection, add_connection_flags
from cronproof.model.record import Author
from cronproof.support.errors import CronproofError
from cronproof.support.words import quoted
from cronproof_alerts.operate.handle import CronJobHandle, operator
from cronproof_alerts.sources.cluster import ClusterSource
from cronproof_alerts.sources.metrics import add_prometheus_flags, source_from
from cronproof_alerts.sources.remembered import recall

MAX_REASON_CHARACTERS = 1000


def add_flags(parser: argparse.ArgumentParser, *, selects: bool = True) -> None:
    add = parser.add_argument
    if selects:
        add("names", nargs="*", metavar="NAME", help="the CronJobs")
        add(
            "-l",
            "--selector",
            default="",
            metavar="LABELS",
            help="the CronJobs with these labels, such as team=billing",
        )
    else:
        add("names", nargs=1, metavar="NAME", help="the CronJob")
        parser.set_defaults(selector="")
    add("--reason", required=True, metavar="TEXT", help="why; recorded with your user name")
    add_source_flags(parser)


def add_source_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-n", "--namespace", metavar="NAME", help="the CronJob's namespace (default: the context's)"
    )
    add_zone_flag(parser)
    add_connection_flags(parser)
    add_prometheus_flags(parser, "also ask this server about the Jobs that the cluster has deleted")


def add_range_flags(parser: argparse.ArgumentParser, missed: str) -> None:
    add = parser.add_argument
    add("--from", dest="first", metavar="TIME", help="the first slot, in RFC 3339")
    add("--to", dest="last", metavar="TIME", help="the last slot; it is included")
    add("--missed", action="store_true", help=missed)
    add("--dry-run", action="store_true", help="show the plan and change nothing")


def range_from(args: argparse.Namespace) -> tuple[int | None, int | None]:
    first = None if args.first is None else past_time(args.first, "--from")
    last = None if args.last is None else parse_offset_time(args.last, "--to")
    if not (args.missed or (first and last)):
        raise CronproofError("say which slots: --missed, or both --from and --to")
    if first and last and first > last:
        raise CronproofError("--from is later than --to")
    return first, last


def connect(
    args: argparse.Namespace, command: str, since: int | None = None
) -> tuple[list[CronJobHandle], Author]:
    if not (args.context or args.kubeconfig):
        raise CronproofError(f"{command} changes a cluster, so name it with --context or --kubeconfig")
    if not 0 < len(args.reason.strip()) <= MAX_REASON_CHARACTERS:
        raise CronproofError(f"--reason needs 1 to {MAX_REASON_CHARACTERS:,} characters")
    if bool(args.names) == bool(args.selector.strip()):
        raise CronproofError("give the names of CronJobs or a --selector, and not both")
    connection = Connection(args.kubeconfig, args.context)
    author = Author(command, operator(connection), args.reason.encode(errors="replace").decode())
    names, namespace = args.names, args.namespace or connection.default_namespace
    if not names:
        found = connection.items(collection("cronjobs", namespace), labelSelector=args.selector)
        if not (names := [item["metadata"]["name"] for item in found]):
            raise CronproofError(f"no CronJob in the namespace {namespace} matches {quoted(args.selector)}")
    return open_cronjobs(args, connection, names, since), author


def open_cronjobs(
    args: argparse.Namespace, connection: Connection, names: list[str], since: int | None
) -> list[CronJobHandle]:
    """All are read before any is changed, so a wrong name changes none."""
    namespace, source = (
        args.namespace or connection.default_namespace,
        ClusterSource(connection, args.time_zone),
    )
    source.look_for_causes([namespace])
    jobs = [CronJobHandle(source, namespace, name) for name in dict.fromkeys(names)]
    if metrics := source_from(args, namespace):
        for job in jobs:
            job.recalled = recall(metrics, job.history, since)
            job.refresh()
    return jobs


def past_time(text: str, flag: str) -> int:
    if (instant := parse_offset_time(text, flag)) > time.time():
        raise CronproofError(f"{flag} {text} has not come yet")
    return instant
