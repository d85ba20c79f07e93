"""`cronproof history`."""

import argparse
import sys
import time

from cronproof.inputs.times import parse_offset_time
from cronproof.kube.connection import Connection
from cronproof.model.history import History, Slot
from cronproof.secrets import redact
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import Paint
from cronproof_alerts.commands.operating import add_source_flags, open_cronjobs
from cronproof_alerts.operate.follow import attempts, log_lines, pods_of
from cronproof_alerts.operate.handle import CronJobHandle
from cronproof_alerts.reports.history import as_json, as_text
from cronproof_alerts.sources.cluster import say

_EPILOG = """\
examples:
  cronproof history invoices -n billing
  cronproof history invoices -n billing --from 2026-03-01T00:00Z --prometheus http://localhost:9090"""
_DEFAULT_LIMIT = 20
_LOG_LINES = 50


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = _EPILOG
    add = parser.add_argument
    add("name", metavar="NAME", help="the CronJob")
    add("--from", dest="first", metavar="TIME", help="the first slot to show, in RFC 3339")
    add("--to", dest="last", metavar="TIME", help="the last (default: now)")
    add(
        "--limit",
        type=int,
        metavar="N",
        help=f"only the latest N (default: {_DEFAULT_LIMIT}, or all with --from)",
    )
    add("--logs", action="store_true", help="add the last lines of each failed run whose Pod remains")
    add("--format", choices=("text", "json"), default="text", help="default: text")
    add_source_flags(parser)


def run(args: argparse.Namespace) -> int:
    now = int(time.time())
    first = None if args.first is None else parse_offset_time(args.first, "--from")
    last = now if args.last is None else parse_offset_time(args.last, "--to")
    if first and first > last:
        raise CronproofError("--from is later than --to, or than now")
    if args.limit is not None and args.limit < 1:
        raise CronproofError("--limit must be at least 1")
    (job,) = open_cronjobs(args, Connection(args.kubeconfig, args.context), [args.name], first)
    if job.live.calendar is None:
        say("cronproof: the schedule or its zone cannot be read, so only slots with a Job show")
    if job.history.zone_doubt:
        say(f"cronproof: {job.history.zone_doubt}")
    history = job.history
    slots = history.slots(first, last)[-(args.limit or 0) :] if first else _latest(history, last, args.limit)
    earlier = sum(slot.time < slots[0].time for slot in history.owed()) if slots else 0
    failed = [run.name for slot in slots for run in slot.runs if run.result == "failed" and args.logs]
    logs = {name: _logs(job, name) for name in failed}
    if args.format == "json":
        print(as_json(history, slots, earlier, logs))
    else:
        print(as_text(history, slots, earlier, logs, Paint(sys.stdout)))
    return 0


def _logs(job: CronJobHandle, name: str) -> dict[str, list[str]]:
    """Of the run's last Pod, by container."""
    is_kept = any(run.name == name for run in job.jobs)
    logs = {}
    for pod in pods_of(job.connection, job.namespace, name)[-1:] if is_kept else ():
        for container, _ in attempts(pod):
            source = f"{pod['metadata']['name']}/{container}"
            try:
                lines = log_lines(job.connection, pod, container, tailLines=_LOG_LINES)
                logs[source] = redact("\n".join(lines)).splitlines()
            except CronproofError as error:
                say(f"cronproof: no logs from {source}: {error}")
    return logs


def _latest(history: History, last: int, limit: int | None) -> list[Slot]:
    limit, window, last = limit or _DEFAULT_LIMIT, 3600, min(last, history.now)
    while len(slots := history.slots(max(1, last - window), last)) < limit and window < last:
        window *= 4
    return slots[-limit:]
