"""`cronproof status`."""

import argparse
import sys
import time
from collections.abc import Iterator

from cronproof.inputs.times import add_zone_flag
from cronproof.kube.connection import ApiError, Connection, add_connection_flags
from cronproof.model.grace import DEFAULT_GRACE
from cronproof.model.history import History
from cronproof.model.record import Record
from cronproof.support.durations import parse_duration
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import Paint
from cronproof.support.words import count, quoted
from cronproof_alerts.judge import Standing, judge, owing, with_debts
from cronproof_alerts.reports.status import as_json, as_text, in_order
from cronproof_alerts.sources.cluster import ClusterSource, can_owe, say
from cronproof_alerts.sources.metrics import MetricsSource, add_prometheus_flags, source_from
from cronproof_alerts.sources.remembered import recall

_EPILOG = """\
examples:
  cronproof status --context prod
  cronproof status --prometheus http://localhost:9090 -n billing --format json

exit codes: 0 all is well, 1 a job is overdue, owes slots or has outlasted its pause,
2 no answer, no CronJobs, or one that cannot be judged"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
    parser.add_argument("names", nargs="*", metavar="CRONJOB", help="only the CronJobs with these names")
    parser.add_argument("-n", "--namespace", metavar="NAME", help="only this namespace (default: all)")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    parser.add_argument(
        "--grace",
        metavar="DURATION",
        help="for CronJobs with no grace of their own (default: that of the rules, else 1h)",
    )
    add_zone_flag(parser)
    cluster = parser.add_argument_group("from the cluster")
    cluster.add_argument("--cluster", action="store_true", help="read the cluster; the default")
    add_connection_flags(cluster)
    add_prometheus_flags(
        parser, "read this server's metrics: alone, or as the memory of a cluster that you name too"
    )


def run(args: argparse.Namespace) -> int:
    grace = DEFAULT_GRACE if args.grace is None else parse_duration(args.grace, "--grace")
    metrics = source_from(args, args.namespace, has_own_grace=args.grace is not None)
    if metrics and not (args.cluster or args.context or args.kubeconfig):
        where, standings = metrics.name, in_order(list(_from_metrics(metrics, args, grace)))
    else:
        where, standings = ClusterSource.name, in_order(list(_from_cluster(args, grace)))
    where += f", in the namespace {quoted(args.namespace)}" if args.namespace else ""
    if absent := set(args.names) - {one.history.live.name for one in standings}:
        raise CronproofError(f"found no CronJob {quoted(min(absent))} in {where}")
    if not standings:
        raise CronproofError(f"found no CronJobs in {where}")
    print(as_json(standings) if args.format == "json" else as_text(standings, Paint(sys.stdout)))
    if any(one.needs_action for one in standings):
        return 1
    if unknown := sum(one.state == "unknown" for one in standings):
        raise CronproofError(f"cannot judge {count(unknown, 'CronJob')}")
    return 0


def _from_metrics(metrics: MetricsSource, args: argparse.Namespace, grace: int) -> Iterator[Standing]:
    owed = metrics.owed()
    for history in metrics.histories(args.time_zone):
        if not args.names or history.live.name in args.names:
            number = owed.get((history.live.namespace, history.live.name), 0)
            yield owing(
                judge(history, grace), f"slots that are or may be owed: {number:,.0f}" if number else ""
            )


def _from_cluster(args: argparse.Namespace, grace: int) -> Iterator[Standing]:
    source = ClusterSource(connection := Connection(args.kubeconfig, args.context), args.time_zone)
    try:
        found = source.cronjobs(args.namespace)
    except ApiError as error:
        if error.status != 403 or args.namespace:
            raise
        args.namespace = connection.default_namespace
        say(f"cronproof: may not list every namespace's CronJobs, so these are of {args.namespace} alone")
        found = source.cronjobs(args.namespace)
    found = [(live, stored) for live, stored in found if not args.names or live.name in args.names]
    namespaces = {live.namespace for live, _ in found}
    source.look_for_causes(namespaces)
    jobs = source.jobs(namespaces)
    for live, stored in found:
        try:
            history = source.history(live, stored, jobs[live.uid])
        except CronproofError as error:
            now = int(time.time())
            standing = judge(History(live, Record(), now), grace)
            yield standing._replace(
                state="overdue" if standing.needs_action else "unknown", reason=str(error)
            )
            continue
        owes = can_owe(connection, history)
        if owes and (metrics := source_from(args, live.namespace)):
            history = source.history(live, stored, jobs[live.uid], recall(metrics, history))
        standing = judge(history, grace, source.refusal(live))
        if owes and not source.may_list("jobs", live.namespace) and standing.state != "overdue":
            yield standing._replace(state="unknown", reason="without its Jobs, its owed slots cannot be told")
        else:
            yield with_debts(standing, history.unsettled()) if owes else standing
