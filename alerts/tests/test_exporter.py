"""The exporter where the rules for kube-state-metrics are blind, and against an API server that fails."""

import json
import queue
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from cronproof.kube.connection import Connection
from cronproof.model.live import seconds
from cronproof.model.record import RunRecord
from cronproof_alerts.exporter import mirror
from cronproof_alerts.exporter.collector import families
from cronproof_alerts.exporter.cronjobs import WatchedCronJobs
from cronproof_alerts.exporter.findings import Findings
from cronproof_alerts.exporter.runs import RunCauses, WatchedJob, read_pod
from cronproof_e2e.waiting import wait_until


def at(text):
    return seconds(f"2026-{text}Z")


def manifest(schedule="0 * * * *", slot=None, success=None, active=0, managers=(), **spec):
    metadata = {"namespace": "ns", "name": "a", "uid": "1", "creationTimestamp": "2026-01-01T00:00:00Z"}
    metadata["managedFields"] = [
        {"time": f"2026-{time}Z", "fieldsV1": {"f:spec": {f: {}}}} for time, f in managers
    ]
    times = {"lastScheduleTime": slot, "lastSuccessfulTime": success}
    status = {key: f"2026-{time}Z" for key, time in times.items() if time} | {"active": [{}] * active}
    return {
        "metadata": metadata,
        "spec": {"schedule": schedule, "concurrencyPolicy": "Forbid", **spec},
        "status": status,
    }


def values(watched, now, jobs=(), pods=(), findings=None):
    samples = (findings or Findings(RunCauses())).samples({"1": watched}, dict(jobs), dict(pods), now)
    return {" ".join([name, *labels]): value for _, (name, value, labels) in samples}


@pytest.mark.parametrize(
    ("cronjob", "controller_zone", "due"),
    [
        # Slots were missed long before anything watched.
        (manifest(slot="03-02T09:00", success="03-01T00:01"), "Etc/UTC", "03-01T01:00"),
        # Nothing starts after a success by hand.
        (
            manifest("0 3 1 * *", "02-01T02:00", "03-05T00:00", 1, timeZone="Europe/Berlin"),
            "Etc/UTC",
            "04-01T01:00",
        ),
        (manifest("@every 7h", "01-01T07:00", "01-02T00:00", 1), "Etc/UTC", "01-02T04:00"),
        (manifest("0 9,17 * * 1-5", "03-05T09:00", "03-06T18:00", 1), "Etc/UTC", "03-09T09:00"),
        # Either day field is enough.
        (manifest("0 0 13 * FRI"), "Etc/UTC", "01-02T00:00"),
        # A clock change skips 02:30 on 8 March.
        (
            manifest("30 2 * * *", "03-07T07:30", "03-07T07:31", timeZone="America/New_York"),
            "Etc/UTC",
            "03-09T06:30",
        ),
        (manifest("0 12 * * *"), "Asia/Tokyo", "01-01T03:00"),
    ],
)
def test_it_pages_one_grace_after_the_right_slot(cronjob, controller_zone, due):
    watched = WatchedCronJobs(zone=controller_zone).observe(cronjob, at(due), True)
    assert "CronJobOverdue" not in values(watched, at(due) + 3600)
    assert values(watched, at(due) + 3601)["CronJobOverdue"] == at(due)


def test_a_moments_suspension_restarts_the_grace_and_a_restart_remembers_it(tmp_path):
    tracked = WatchedCronJobs()
    for is_suspended in (False, True, False):
        tracked.observe(manifest(suspend=is_suspended), at("01-01T05:00"), False)
    tracked.save(tmp_path / "state")
    restarted = WatchedCronJobs()
    restarted.load(tmp_path / "state")
    watched = restarted.observe(manifest(), at("01-01T05:30"), True)
    assert values(watched, at("01-01T05:30"))["cronjob:overdue_at:seconds"] == at("01-01T06:00")


@pytest.mark.parametrize("state", ["", "[]", '{"records": {"1": ["x"]}, "time": 0}'])
def test_without_its_memory_it_infers_a_resume(tmp_path, state):
    (tmp_path / "state").write_text(state)
    tracked = WatchedCronJobs()
    tracked.load(tmp_path / "state")
    watched = tracked.observe(manifest(managers=[("01-01T05:00", "f:suspend")]), at("01-01T05:30"), True)
    assert values(watched, at("01-01T05:30"))["cronjob:overdue_at:seconds"] == at("01-01T06:00")


def test_the_warnings():
    now, findings = at("01-01T02:20"), Findings(RunCauses())
    watched = WatchedCronJobs().observe(manifest(slot="01-01T01:00", active=1), now, True)
    waiting = {
        "state": {"waiting": {"reason": "ImagePullBackOff"}},
        "lastState": {"terminated": {"reason": "OOMKilled"}},
    }
    pod = read_pod(
        {
            "metadata": {"ownerReferences": [{"kind": "Job", "uid": "j"}]},
            "status": {"containerStatuses": [waiting]},
        }
    )
    hung = "j", WatchedJob("1", RunRecord("j", at("01-01T01:00"), at("01-01T01:00") + 5), 600, True)
    findings.evictions["j"] = now
    for minute in (10, 20):  # only one failed Job is kept
        failed = f"f{minute}", WatchedJob("1", RunRecord("f", 0, at(f"01-01T00:{minute}"), "failed"), 0, True)
        found = values(watched, now, [hung, failed], {"p": pod}, findings)
    assert found["cronjob:start_delay:seconds"] == 5
    assert {name for name in found if name.startswith("CronJob")} == {
        *("CronJobOverdue", "CronJobHeldBack", "CronJobRunStuck", "CronJobNearDeadline", "CronJobOOMKilled"),
        *("CronJobCannotStart ImagePull", "CronJobFailingRepeatedly", "CronJobEvicted"),
    }
    for cronjob, finding in (
        (manifest(), "CronJobStartDelayed"),
        (manifest("0 0 30 2 *"), "CronJobNoNextSlot"),
        (manifest(timeZone="Mars/Olympus"), "CronJobNoNextSlot"),
        (manifest(suspend=True), "CronJobSuspendedTooLong"),
    ):
        found = values(WatchedCronJobs().observe(cronjob, now, True), at("01-01T01:06"))
        assert [name for name in found if name.startswith("CronJob")] == [finding]


def test_old_facts_are_not_served():
    samples = list(
        Findings(RunCauses()).samples({"1": WatchedCronJobs().observe(manifest(), 1, True)}, {}, {}, 1)
    )
    assert "cronjob:due_at:seconds" in [family.name for family in families(samples, 400, "")]
    assert [family.name for family in families(samples, 500, "")] == ["cronproof_exporter_lag_seconds"]


def test_a_copy_outlives_an_expired_watch_and_an_absent_server(tmp_path):
    def item(uid):
        return {"metadata": {"uid": uid, "resourceVersion": "2"}}

    answers, asked = queue.Queue(), []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append("watch" if "watch=" in self.path else "list")
            if (lines := answers.get()) is not None:  # else the connection just closes
                self.send_response_only(200)
                self.end_headers()
                self.wfile.write("".join(f"{json.dumps(line)}\n" for line in lines).encode())

    def listing(*uids, more=""):
        return [
            {"items": [item(uid) for uid in uids], "metadata": {"resourceVersion": "1", "continue": more}}
        ]

    stop = threading.Event()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        cluster = {"name": "mock", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}
        config = {"clusters": [cluster], "contexts": [{"name": "mock", "context": {"cluster": "mock"}}]}
        (tmp_path / "config").write_text(json.dumps(config))
        copy = mirror.Mirror(Connection(str(tmp_path / "config"), "mock"), "/things", lambda item, _: True)
        threading.Thread(target=copy.run, args=[stop], daemon=True).start()
        try:
            changes = [{"type": "DELETED", "object": item("a")}, {"type": "ADDED", "object": item("c")}]
            for answer in (
                listing("a", more="x"),
                listing("b"),
                [*changes, {"type": "ERROR", "object": {}}],
                None,
            ):
                answers.put(answer)
            wait_until(lambda: len(asked) == 4, "a second list")
            assert set(copy.objects) == {"b", "c"}
            lost = time.time()
            assert copy.confirmed < lost
            answers.put(listing("c", "d"))
            wait_until(lambda: len(asked) == 6, "a new watch")
            assert (set(copy.objects), copy.confirmed > lost) == ({"c", "d"}, True)
            assert asked == ["list", "list", "watch", "list", "list", "watch"]
        finally:
            stop.set()
            answers.put(None)
            server.shutdown()
