"""How long a real Prometheus takes to evaluate alerts/rules.yaml, for 1,000 and 10,000 CronJobs.

It scrapes made-up series in the form of kube-state-metrics 2.20. Each CronJob has three successful Jobs
with their Pods, and one in ten has been failing for hours. The rules' two hours of memory are filled first.

With --exporter, the real `cronproof exporter` reads the same CronJobs from a made-up API server, and
Prometheus evaluates alerts/exporter-rules.yaml. It keeps records, and each CronJob finishes one more slot.
"""

import argparse
import json
import os
import re
import statistics
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import parse_qs, urlsplit

from cronproof.model.live import moment
from cronproof.model.runs import stamp
from cronproof.support.terminal import table
from cronproof_e2e.commands import run
from cronproof_e2e.waiting import wait_until
from harness.monitoring import MonitoringServer, _serve, run_prometheus
from harness.programs import prometheus, promtool

RULES = Path(__file__).resolve().parent.parent / "alerts/rules.yaml"
MEMORY_SECONDS = 7200
FAILING_HOURS = 4
CREATED = int(time.time()) - 10**6
TEMPLATE = {"spec": {"template": {"spec": {"containers": [{"name": "job", "args": ["$(CRONJOB_SLOT)"]}]}}}}
SCHEDULE = 'schedule="0 * * * *",timezone="Etc/UTC"'


def cronjobs(
    count: int, now: int, failing_hours: int = FAILING_HOURS
) -> Iterator[tuple[str, str, bool, int]]:
    """The namespace label, the name, whether it fails, and its last good slot."""
    for number in range(count):
        is_failing = number % 10 == 0
        slot = now // 3600 * 3600 - failing_hours * 3600 * is_failing
        yield f'namespace="team-{number % 100}"', f"job-{number}", is_failing, slot


def exported_job(namespace: str, cronjob: str, slot: int, has_failed: bool) -> Iterator[str]:
    name = f"{cronjob}-{slot // 60}"
    job, pod = f'{namespace},job_name="{name}"', f'{namespace},pod="{name}-x",uid="{name}"'
    yield f'kube_job_owner{{{job},owner_kind="CronJob",owner_name="{cronjob}"}} 1'
    values = {"created": slot, "status_start_time": slot, "spec_active_deadline_seconds": 2400}
    values |= {"status_active": 0, "status_failed": int(has_failed)}
    values |= {} if has_failed else {"status_completion_time": slot + 60}
    yield from (f"kube_job_{metric}{{{job}}} {value}" for metric, value in values.items())
    if has_failed:
        yield f'kube_job_failed{{{job},condition="true"}} 1'
    yield f'kube_pod_owner{{{pod},owner_kind="Job",owner_name="{name}"}} 1'
    reason = "OOMKilled" if has_failed else "Completed"
    yield f'kube_pod_container_status_terminated_reason{{{pod},container="job",reason="{reason}"}} 1'


def exported(count: int, now: int) -> Iterator[str]:
    latest = now // 3600 * 3600
    for namespace, name, is_failing, good in cronjobs(count, now):
        labels = f'{namespace},cronjob="{name}"'
        yield f'kube_cronjob_info{{{labels},{SCHEDULE},concurrency_policy="Forbid"}} 1'
        values = {"created": now - 10**6, "spec_suspend": 0, "status_active": 0}
        values |= {"status_last_schedule_time": latest, "next_schedule_time": latest + 3600}
        values |= {"status_last_successful_time": good + 60}
        yield from (f"kube_cronjob_{metric}{{{labels}}} {value}" for metric, value in values.items())
        for hours in range(3):
            yield from exported_job(namespace, name, good - hours * 3600, has_failed=False)
        if is_failing:
            yield from exported_job(namespace, name, latest, has_failed=True)


def remembered(count: int, now: int, interval: int) -> Iterator[str]:
    """The series that the rules read over a range, in OpenMetrics."""
    instants = range(now - MEMORY_SECONDS, now, interval)
    for namespace, name, is_failing, good in cronjobs(count, now):
        labels = f'{namespace},cronjob="{name}"'
        values: dict[str, object] = {
            f"cronjob:due_at:seconds{{{labels}}}": good + 3600,
            f"cronproof:schedule_since{{{labels},{SCHEDULE}}}": "-Inf",
        }
        if is_failing:
            values[f"cronjob:consecutive_failures:count{{{labels}}}"] = 3
            values[f"cronproof:last_failure_at{{{labels}}}"] = good + 3 * 3600
        yield from (f"cronjob:seen_at:seconds{{{labels}}} {instant} {instant}\n" for instant in instants)
        yield from (
            f"{series} {value} {instant}\n" for series, value in values.items() for instant in instants
        )
    yield "# EOF\n"


@contextmanager
def serving(page: Callable[[str, bytes], bytes | None]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            answer = page(self.path, self.rfile.read(int(self.headers.get("Content-Length", 0))))
            self.send_response_only(404 if answer is None else 200)
            self.send_header("Content-Type", "text/plain; version=0.0.4")
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(answer or b"")

        do_POST = do_PUT = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def objects(count: int, now: int, failing_hours: int) -> Iterator[tuple[str, dict[str, Any]]]:
    """What `exported` describes, as the API server has it. Each is padded to 4 kB, a usual size."""

    def made(
        name: str, owner: tuple[str, str] | None, created: int, spec: object, status: object
    ) -> dict[str, Any]:
        metadata: dict[str, Any] = {"namespace": namespace.split('"')[1], "name": name, "uid": f"{name:0>36}"}
        metadata |= {"creationTimestamp": at(created), "labels": {f"key-{n}": "x" * 30 for n in range(80)}}
        metadata |= {"generation": 1, "resourceVersion": "1" if owner else str(now)}
        if owner:
            metadata["ownerReferences"] = [{"kind": owner[0], "name": owner[1], "uid": f"{owner[1]:0>36}"}]
        return {"metadata": metadata, "spec": spec, "status": status}

    def at(instant: int) -> str:
        return stamp(moment(instant))

    latest = now // 3600 * 3600
    for namespace, name, is_failing, good in cronjobs(count, now, failing_hours):  # noqa: B007 (`made` reads it)
        spec = {"schedule": "0 * * * *", "timeZone": "Etc/UTC", "concurrencyPolicy": "Forbid"}
        status = {"lastScheduleTime": at(latest), "lastSuccessfulTime": at(good + 60)}
        yield "cronjobs", made(name, None, CREATED, spec | {"jobTemplate": TEMPLATE}, status)
        for slot in [good - hours * 3600 for hours in range(3)] + [latest] * is_failing:
            job, has_failed = f"{name}-{slot // 60}", slot > good
            ended = {
                "type": "Failed" if has_failed else "Complete",
                "status": "True",
                "lastTransitionTime": at(slot + 60),
            }
            result = {"startTime": at(slot), "conditions": [ended]}
            yield "jobs", made(job, ("CronJob", name), slot, {"activeDeadlineSeconds": 2400}, result)
            state = {"terminated": {"reason": "OOMKilled" if has_failed else "Completed"}}
            yield "pods", made(f"{job}-x", ("Job", job), slot, {}, {"containerStatuses": [{"state": state}]})


class ApiServer:
    """It starts an hour behind, and keeps the records that it is sent."""

    def __init__(self, count: int, now: int) -> None:
        self._listed: dict[str, dict[str, str]] = defaultdict(dict)
        self._changes: dict[str, list[str]] = defaultdict(list)
        self._later = objects(count, now, FAILING_HOURS)
        self.records: dict[str, bytes] = {}
        self.writes, self.last_request = 0, time.monotonic()
        for kind, item in objects(count, now - 3600, FAILING_HOURS - 1):
            self._listed[kind][item["metadata"]["name"]] = json.dumps(item)

    def finish_a_slot_of_each(self) -> None:
        for kind, item in self._later:
            if (text := json.dumps(item)) != self._listed[kind].get(name := item["metadata"]["name"]):
                self._listed[kind][name] = text
                self._changes[kind].append(f'{{"type": "MODIFIED", "object": {text}}}\n')

    def answer(self, target: str, body: bytes) -> bytes | None:
        query, (*_, parent, last) = parse_qs(urlsplit(target).query), urlsplit(target).path.split("/")
        if "watch" in query:
            time.sleep(int(query["timeoutSeconds"][0]))
            return "".join(self._changes.pop(last, ())).encode()
        self.last_request = time.monotonic()
        if body:
            self.records[json.loads(body)["metadata"]["name"]] = body
            self.writes += 1
            return body
        if parent == "configmaps":
            return self.records.get(last)
        named = [self._listed[last][one.partition("=")[2]] for one in query.get("fieldSelector", ())]
        listed, first = named or list(self._listed[last].values()), int(query.get("continue", ["0"])[0])
        end = first + int(query["limit"][0])
        metadata = json.dumps({"resourceVersion": "1", "continue": str(end) if end < len(listed) else ""})
        return f'{{"metadata": {metadata}, "items": [{",".join(listed[first:end])}]}}'.encode()

    def wait_for_writes(self, number: int) -> None:
        def is_done() -> bool:
            return self.writes >= number and time.monotonic() - self.last_request > 15

        wait_until(is_done, "the records", timeout=3600, interval=5)


class Evaluation(NamedTuple):
    seconds: float
    seconds_to_page: float
    cpu_so_far: float


def seconds_to_page(server: MonitoringServer) -> float:
    """Of the rules up to and including CronJobOverdue, which come first."""
    rules = server.api("rules")["groups"][0]["rules"]
    last = [rule["name"] for rule in rules].index("CronJobOverdue")
    return float(sum(rule["evaluationTime"] for rule in rules[: last + 1]))


def cpu_seconds(server: MonitoringServer) -> float:
    lines = server.get("/metrics")[1].decode().splitlines()
    return next(float(line.split()[1]) for line in lines if line.startswith("process_cpu_seconds_total "))


def evaluations(server: MonitoringServer, count: int, wanted: int) -> list[Evaluation]:
    """Those after two that warm up, preceded by the second of these."""
    seen: dict[str, Evaluation] = {}

    def has_enough() -> bool:
        (group,) = server.api("rules", type="record")["groups"]
        if errors := [rule["lastError"] for rule in group["rules"] if rule.get("lastError")]:
            raise SystemExit(f"a rule failed: {errors[0]}")
        if group["lastEvaluation"] not in seen:
            pages: Any = server.api("query", query='count(ALERTS{alertname="CronJobOverdue"})')["result"]
            if pages and int(pages[0]["value"][1]) == len(range(0, count, 10)):
                seen[group["lastEvaluation"]] = Evaluation(
                    group["evaluationTime"], seconds_to_page(server), cpu_seconds(server)
                )
        return len(seen) >= wanted + 2

    wait_until(has_enough, "the evaluations", timeout=1800, interval=2)
    return list(seen.values())[1:]


def measure(count: int, interval: int, wanted: int) -> list[Evaluation]:
    now = int(time.time())
    page = "".join(f"{line}\n" for line in exported(count, now)).encode()
    with tempfile.TemporaryDirectory() as name, serving(lambda *_: page) as address:
        folder = Path(name)
        with (folder / "memory").open("w") as file:
            file.writelines(remembered(count, now, interval))
        run(
            promtool(),
            "tsdb",
            "create-blocks-from",
            "openmetrics",
            folder / "memory",
            folder / "data",
            timeout=1800,
        )
        with run_prometheus(folder, [RULES], {"kube-state-metrics": address}, f"{interval}s") as server:
            return evaluations(server, count, wanted)


def measure_exporter(count: int, interval: int, wanted: int) -> list[Evaluation]:
    api = ApiServer(count, int(time.time()))
    with tempfile.TemporaryDirectory() as name, serving(api.answer) as address:
        folder, cluster = Path(name), {"name": "made-up", "cluster": {"server": f"http://{address}"}}
        config = {"clusters": [cluster], "contexts": [{"name": "made-up", "context": {"cluster": "made-up"}}]}
        (folder / "config").write_text(json.dumps(config))
        words = ["-m", "cronproof", "exporter", f"--kubeconfig={folder}/config", "--context=made-up"]
        words.append(f"--state-file={folder}/state")
        with _serve(
            Path(sys.executable), lambda port: [*words, f"--listen=127.0.0.1:{port}"], "/"
        ) as exporter:
            api.wait_for_writes(count)
            first_writes = api.writes
            api.finish_a_slot_of_each()
            api.wait_for_writes(first_writes + count)
            started = time.monotonic()
            exporter.get("/metrics")
            scrape = time.monotonic() - started
            (peak,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{exporter.pid}/status").read_text())
            print(
                f"{count:,} CronJobs: at most {int(peak) * 1024 / 1e6:.0f} MB, a scrape in {scrape:.1f} s, "
                f"{first_writes:,} writes at first, then {api.writes - first_writes:,} for {count:,} slots",
                flush=True,
            )
            rules = [RULES.with_name("exporter-rules.yaml")]
            with run_prometheus(folder, rules, {"cronproof": exporter.address}, f"{interval}s") as server:
                return evaluations(server, count, wanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[1000, 10_000], metavar="CRONJOBS")
    parser.add_argument("--interval", type=int, default=30, help="seconds between evaluations (default: 30)")
    parser.add_argument("--evaluations", type=int, default=3, help="how many to measure (default: 3)")
    parser.add_argument("--exporter", action="store_true", help="measure the exporter and its rules")
    args = parser.parse_args()
    version = run(prometheus(), "--version")
    print((version.stdout or version.stderr).splitlines()[0])
    rows = [["CronJobs", "median s", "fastest s", "to the page, s", "CPU s, with a scrape", "load average"]]
    for count in args.counts:
        before, *measured = (measure_exporter if args.exporter else measure)(
            count, args.interval, args.evaluations
        )
        seconds = [one.seconds for one in measured]
        to_page = statistics.median(one.seconds_to_page for one in measured)
        cpu = (measured[-1].cpu_so_far - before.cpu_so_far) / len(measured)
        figures = (statistics.median(seconds), min(seconds), to_page, cpu, os.getloadavg()[0])
        rows.append([f"{count:,}", *(f"{figure:.2f}" for figure in figures)])
    print(table(rows))


if __name__ == "__main__":
    main()
