"""`cronproof exporter`."""

import argparse
import logging
import os
import re
import signal
import threading
from pathlib import Path

from cronproof.inputs.times import add_zone_flag
from cronproof.kube.connection import Connection, add_connection_flags
from cronproof.support.durations import parse_duration
from cronproof.support.errors import CronproofError, needs_extra
from cronproof.support.words import quoted
from cronproof_alerts.exporter.cronjobs import WatchedCronJobs
from cronproof_alerts.exporter.mirror import log


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "example:\n  cronproof exporter --context prod --listen 0.0.0.0:9877\n\n"
        "It keeps a record of each CronJob's slots in a ConfigMap, and changes nothing else.\n"
        "Its alerts are in alerts/exporter-rules.yaml."
    )
    add = parser.add_argument
    add(
        "--listen",
        default="127.0.0.1:9877",
        metavar="HOST:PORT",
        help="where to serve /metrics (default: %(default)s)",
    )
    add("-n", "--namespace", default="", metavar="NAME", help="only this namespace (default: all)")
    add(
        "--grace",
        default="1h",
        metavar="DURATION",
        help="for CronJobs with no grace of their own (default: 1h)",
    )
    add("--state-file", type=Path, metavar="FILE", help="remember resumes and edits here, across a restart")
    add("--no-record", action="store_true", help="write nothing to the cluster")
    add_zone_flag(parser)
    add_connection_flags(parser)


def run(args: argparse.Namespace) -> int:
    with needs_extra("exporter"):
        from prometheus_client import CollectorRegistry, ProcessCollector, start_http_server

        from cronproof_alerts.exporter.collector import Collector
    if not (address := re.fullmatch(r"\[?(.+?)]?:([0-9]{1,5})", args.listen)):
        raise CronproofError(f"--listen {quoted(args.listen)}: expected HOST:PORT, such as 0.0.0.0:9877")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(levelname)s %(message)s")
    tracked = WatchedCronJobs(parse_duration(args.grace, "--grace"), args.time_zone)
    if args.state_file:
        tracked.load(args.state_file)
    is_in_pod = "KUBERNETES_SERVICE_HOST" in os.environ and "KUBECONFIG" not in os.environ
    records = not args.no_record and bool(args.context or args.kubeconfig or is_in_pod)
    if not (records or args.no_record):
        log.warning("no record is kept: to write to a cluster, name it with --context or --kubeconfig")
    collector = Collector(Connection(args.kubeconfig, args.context), args.namespace, tracked, records)
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(collector)
    try:
        server, _ = start_http_server(int(address[2]), address[1], registry)
    except (OSError, OverflowError) as error:
        raise CronproofError(f"cannot listen on {args.listen}: {error}") from error
    log.info("serving /metrics on port %d", server.server_port)
    stop = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: stop.set())
    collector.run(stop, args.state_file)
    return 0
