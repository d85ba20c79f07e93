"""Plays alerts/tests/overdue_cases.yaml, and writes the promtool tests of CronJobOverdue from it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import yaml

from cronproof import Schedule
from cronproof.model.grace import GRACE_ANNOTATION
from cronproof.model.runs import stamp
from cronproof_alerts.series import GRACE_LABEL

TESTS = Path(__file__).resolve().parents[1] / "tests"
HEADER = "# Generated from alerts/tests/overdue_cases.yaml by scripts/generate_alert_tests.py.\n"
ALLOWANCE_MINUTES = 10
MAX_SPAN_MINUTES = 2000  # promtool limits the samples of a query
NEVER = -62135596800 // 60  # Go's zero time

Node = dict[str, Any]
GROUPS: list[Node] = yaml.safe_load((TESTS / "overdue_cases.yaml").read_bytes())


def minutes(time: str) -> int:
    days, _, clock = time.rpartition("d ")
    hours, rest = clock.split(":")
    return (int(days or 0) * 24 + int(hours)) * 60 + int(rest)


@cache
def slot_after(schedule: str, zone: str, minute: int) -> int:
    slot = next(Schedule(schedule, zone).after(datetime.fromtimestamp(minute * 60, UTC)), None)
    return int(slot.timestamp()) // 60 if slot else NEVER


class PlayedCronJob:
    """A CronJob under Forbid, a minute at a time."""

    def __init__(self, case: Node) -> None:
        self.settings: Node = {"zone": "Etc/UTC", "runs": "succeed", "take": 1, "suspend": False, **case}
        self.exported, self.restarts = True, 0
        self.create(0)

    def create(self, now: int) -> None:
        self.exists, self.created = True, now
        self.last_slot: int | None = None
        self.last_success: int | None = None
        self.run: tuple[str, int] | None = None

    def apply(self, event: str | Node, now: int) -> None:
        match event:
            case dict():
                self.settings.update(event)
            case "manual success":
                self.last_success = now
            case "delete":
                self.exists = False
            case "create":
                self.create(now)
            case "exporter down":
                self.exported = False
            case "exporter up":
                self.exported, self.restarts = True, self.restarts + 1
            case _:
                raise ValueError(f"unknown event: {event}")

    def slot_after(self, minute: int) -> int:
        return slot_after(self.settings["schedule"], self.settings["zone"], minute)

    def reconcile(self, now: int) -> None:
        if self.run and self.run[0] != "hang" and self.run[1] == now:
            self.last_success = now if self.run[0] == "succeed" else self.last_success
            self.run = None
        if self.run or self.settings["suspend"] or self.settings["runs"] == "never start":
            return
        missed = None
        slot = self.slot_after(self.last_slot or self.created)
        while 0 <= slot <= now:
            missed, slot = slot, self.slot_after(slot)
        if missed is not None and now - missed <= self.settings.get("deadline", now):
            self.last_slot, self.run = missed, (self.settings["runs"], now + self.settings["take"])

    def manifest(self, name: str) -> Node:
        """As the API server would give it, after changes made with Helm: which leave no time."""

        def time(minute: int | None) -> str | None:
            return None if minute is None else stamp(datetime.fromtimestamp(minute * 60, UTC))

        settings = self.settings
        notes = {GRACE_ANNOTATION: str(settings["grace"] * 60)} if "grace" in settings else {}
        metadata = {"namespace": "ns", "name": name, "uid": f"{name}-{self.created}", "annotations": notes}
        spec = {
            "schedule": settings["schedule"],
            "timeZone": settings["zone"],
            "suspend": settings["suspend"],
        }
        status = {"lastScheduleTime": time(self.last_slot), "lastSuccessfulTime": time(self.last_success)}
        return {
            "metadata": metadata | {"creationTimestamp": time(self.created)},
            "spec": spec | {"concurrencyPolicy": "Forbid"},
            "status": status | {"active": [{}] * bool(self.run)},
        }

    def samples(self, name: str) -> Iterator[tuple[str, int]]:
        suspended = self.settings["suspend"]
        times = {
            "created": self.created,
            "status_last_schedule_time": self.last_slot,
            "status_last_successful_time": self.last_success,
            "next_schedule_time": None if suspended else self.slot_after(self.last_slot or self.created),
        }
        values = {metric: time * 60 for metric, time in times.items() if time is not None}
        values |= {"spec_suspend": int(suspended), "status_active": int(bool(self.run))}
        replicas = [f"a{self.restarts}"] * self.exported + ["b"] * (self.settings.get("replicas", 1) - 1)
        for replica in replicas if self.exists else ():
            labels = f'namespace="ns",cronjob="{name}",instance="{replica}"'
            yield from ((f"kube_cronjob_{metric}{{{labels}}}", value) for metric, value in values.items())
            info = 'schedule="{schedule}",timezone="{zone}",concurrency_policy="Forbid"'.format(
                **self.settings
            )
            yield f"kube_cronjob_info{{{labels},{info}}}", 1
            if "grace" in self.settings:
                yield f'kube_cronjob_annotations{{{labels},{GRACE_LABEL}="{self.settings["grace"] * 60}"}}', 1


def notation(values: list[int | None]) -> str:
    """promtool's, with the stale marker that Prometheus writes when a series ends."""
    words: list[str] = []
    for value, run in groupby(values):
        length = len(list(run))
        if value is not None:
            words.append(f"{value}+0x{length - 1}" if length > 1 else str(value))
        else:
            stale = ["stale"] if words else []
            words += stale + ([f"_x{length - len(stale)}"] if length > len(stale) else [])
    return " ".join(words)


def played(case: Node, end: int) -> Iterator[tuple[int, PlayedCronJob]]:
    job = PlayedCronJob(case)
    events = {minutes(time): event for time, event in case.get("events", {}).items()}
    for now in range(end + 1):
        if now in events:
            job.apply(events[now], now)
        job.reconcile(now)
        yield now, job


def input_series(name: str, case: Node, end: int) -> Iterator[Node]:
    series: dict[str, list[int | None]] = defaultdict(lambda: [None] * (end + 1))
    for now, job in played(case, end):
        for selector, value in job.samples(name):
            series[selector][now] = value
    return ({"series": selector, "values": notation(values)} for selector, values in series.items())


def checks(name: str, case: Node, end: int) -> Iterator[Node]:
    """That exactly one alert, or none, fires in every minute of each span."""

    def throughout(first: int, last: int, alerts: int) -> Iterator[Node]:
        firing = f'ALERTS{{alertname="CronJobOverdue",alertstate="firing",cronjob="{name}"}}'
        wrong = f"(count({firing}) or vector(0)) != {alerts}"
        for stop in range(last, first, -MAX_SPAN_MINUTES):
            # The second keeps both ends in the range, whether it is open on the left (Prometheus 3) or not.
            expr = f"count_over_time(({wrong})[{min(stop - first, MAX_SPAN_MINUTES)}m1s:1m])"
            yield {"expr": expr, "eval_time": f"{stop}m", "exp_samples": []}

    for start, stop in case.get("silent", ()):
        yield from throughout(minutes(start), minutes(stop), 0)
    quiet_from = 0
    for start, stop in case.get("firing", ()):
        until = end + 1 if stop == "end" else minutes(stop)
        yield from throughout(quiet_from, minutes(start) - 1, 0)
        yield from throughout(minutes(start) + ALLOWANCE_MINUTES, until - 1, 1)
        quiet_from = until + ALLOWANCE_MINUTES
    yield from throughout(quiet_from, end, 0)


def test_file(group: Node) -> str:
    end, cases = minutes(group["until"]), group["cases"].items()
    test = {
        "name": group["name"],
        "interval": "1m",
        "input_series": [series for name, case in cases for series in input_series(name, case, end)],
        "promql_expr_test": [check for name, case in cases for check in checks(name, case, end)],
    }
    interval = group.get("evaluation_interval", "1m")
    document = {"rule_files": ["../../rules.yaml"], "evaluation_interval": interval, "tests": [test]}
    return HEADER + yaml.safe_dump(document, sort_keys=False, width=10_000)


def outputs() -> dict[Path, str]:
    return {TESTS / f"promtool/overdue-{group['name']}.yaml": test_file(group) for group in GROUPS}
