"""The ways in which a command that mends an incident could cause one, against the real controller."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path

import pytest

from cronproof.cli import main
from cronproof.model.causes import run_of
from cronproof.model.cronjob import CronJob
from cronproof.model.runs import SLOT_ANNOTATION, job_from, outcome, set_slot_variable, stamp
from cronproof.model.slots import job_name
from cronproof_e2e.images import busybox_image
from cronproof_e2e.waiting import wait_until
from harness.monitoring import _serve

CHART = Path(__file__).resolve().parents[3] / "charts/cronjobs"
WHY = ("--reason", "test")


@pytest.fixture
def exporter(command):
    """Each start is a new Pod's: it has no state file."""

    def words(port):
        return command("exporter", f"--listen=127.0.0.1:{port}")[1:]

    return lambda: _serve(Path(sys.executable), words, "/metrics")


@pytest.fixture
def deploy(namespace):
    image = namespace.cluster.load_image(busybox_image())

    def deploy(job, *flags):
        values = {"image": {"repository": image.repository, "digest": image.digest}, "jobs": {"a": job}}
        namespace.helm("upgrade", "--install", "shop", CHART, *flags, values=values | {"builtinJobs": False})

    return deploy


@pytest.fixture
def history(cronproof):
    return lambda *words: json.loads(cronproof("history", *words, "--format=json").stdout)["slots"]


def play_past(namespace, name, slots, latest):
    """Hours cannot be waited for, so their Jobs are made as the controller would make them."""
    status = {"lastScheduleTime": stamp(latest)}
    cronjob = CronJob(namespace.patch("CronJob", name, {"status": status}, subresource="status"))
    for slot in slots:
        set_slot_variable(job := job_from(cronjob, job_name(name, slot), slot=slot), slot)
        namespace.apply(job)
    namespace.wait_for_list("Job", lambda jobs: all(map(outcome, jobs)))


def stored_results(namespace, name):
    stored = namespace.wait_for("ConfigMap", f"cronproof-record-{name}")
    return [run[3] for run in json.loads(stored["data"]["record"])["runs"]]


def made_by_hand(namespace):
    jobs = [job["metadata"] for job in namespace.list("Job")]
    return [
        (job["ownerReferences"][0]["name"], job["annotations"].get(SLOT_ANNOTATION))
        for job in jobs
        if "trigger.cronproof/reason" in job["annotations"]
    ]


def test_a_backfill_leaves_the_slots_that_may_have_succeeded(namespace, hourly, latest, cronproof):
    slots = [latest - timedelta(hours=hours) for hours in range(4, -1, -1)]
    hourly("a")
    play_past(namespace, "a", slots, latest)
    namespace.wait_for_list("Job", lambda jobs: len(jobs) == 3)
    namespace.kubectl("delete", "events", "--all")
    words = ["backfill", "a", "--from", stamp(slots[0]), "--to", stamp(latest), *WHY]
    assert "Not run: 2 slots that may have succeeded" in cronproof(*words, code=2).stdout
    assert made_by_hand(namespace) == []
    assert "2 slots of" in cronproof(*words, "--include-unknown", "--dry-run").stdout


def test_eight_failures_stay_owed_until_they_run_or_are_written_off(
    namespace, deploy, exporter, latest, cronproof, history
):
    slots = [latest - timedelta(hours=hours) for hours in range(8, -1, -1)]
    job = {"schedule": f"{latest.minute} * * * *", "backoffLimit": 0, "failedJobsHistoryLimit": 1}
    job |= {"command": ["sh", "-c", 'echo "for $CRONJOB_SLOT"; exit $CODE'], "env": {"CODE": "3"}}
    deploy(job)
    with exporter():
        stored_results(namespace, "shop-a")
        play_past(namespace, "shop-a", slots[:8], latest)
        wait_until(lambda: stored_results(namespace, "shop-a") == ["failed"] * 8, "the record")
    assert "for 2" in cronproof("history", "shop-a", "--logs").stdout
    cronproof("write-off", "shop-a", "--from", stamp(slots[0]), "--to", stamp(slots[5]), "--reason=by hand")
    deploy(job | {"env": {"CODE": "0"}}, "--force")
    assert "cronproof/history" not in namespace.get("CronJob", "shop-a")["metadata"]["annotations"]
    namespace.kubectl("delete", "events", "--all")
    with exporter() as served:
        play_past(namespace, "shop-a", slots[8:], latest)
        owed = r'finding="CronJobSlotsOwed".*} 2.0'
        wait_until(lambda: re.search(owed, served.get("/metrics")[1].decode()), "the finding")
    found = history("shop-a", "--from", stamp(slots[0]))
    assert [slot["state"] for slot in found] == ["written off"] * 6 + ["failed"] * 2 + ["succeeded"]
    assert ("(by hand)" in found[0]["why"], "exit code 3" in found[6]["why"]) == (True, True)
    assert "behind" in cronproof("status", code=1).stdout
    cronproof("backfill", "shop-a", "--missed", *WHY)
    assert made_by_hand(namespace) == [("shop-a", stamp(slot)) for slot in slots[6:8]]
    assert "1 ok" in cronproof("status").stdout


def test_the_logs_in_history_show_no_credential(namespace, hourly, latest, cronproof):
    """One is known by its variable, one by its place in a URL, and one takes several lines."""
    planted = {"DB_PASSWORD": "sunflower-canary", "A": "walnut-canary", "B": "MIIEvQIBADANBgkqcanary"}
    script = (
        'echo "login with $DB_PASSWORD failed"; echo "cannot reach postgresql://shop:$A@db/shop"; '
        'for line in "-----BEGIN $KIND-----" "$B" "-----END $KIND-----"; do echo "$line"; done; exit 3'
    )
    env = [{"name": name, "value": value} for name, value in (planted | {"KIND": "PRIVATE KEY"}).items()]
    hourly("a", script, container={"env": env})
    play_past(namespace, "a", [latest], latest)
    for form in ("text", "json"):
        done = cronproof("history", "a", "--logs", "--format", form)
        assert "login with ******** failed" in done.stdout
        assert "canary" not in done.stdout + done.stderr


def test_no_slot_precedes_its_schedule(namespace, deploy, cronproof):
    slot = datetime.now(UTC).replace(second=0, microsecond=0) - timedelta(hours=5)
    job = {"schedule": f"{slot.minute} {slot.hour} * * *", "command": ["sh", "-c", "echo $CRONJOB_SLOT"]}
    deploy(job)
    status = {"lastScheduleTime": stamp(slot), "lastSuccessfulTime": stamp(slot + timedelta(seconds=9))}
    created = namespace.patch("CronJob", "shop-a", {"status": status}, subresource="status")["metadata"]
    wait_until(lambda: stamp(datetime.now(UTC)) > created["creationTimestamp"], "the next second")
    edited = stamp(datetime.now(UTC))
    deploy(job | {"schedule": "* * * * *", "startingDeadlineSeconds": 60})
    (standing,) = json.loads(cronproof("status", "--format=json").stdout)["cronjobs"]
    assert (standing["state"] != "overdue", standing["owed"]) == (True, [])
    cronproof("backfill", "shop-a", "--missed", *WHY)
    assert [made for made in made_by_hand(namespace) if made[1] < edited] == []


def test_a_hold_is_released_only_by_a_resume_that_is_meant_for_it(namespace, hourly, cronproof):
    hourly("p")
    hourly("q")
    cronproof("pause", "p", "--for=8h", "--reason=bad data")
    cronproof("pause", "-l", "team=billing", *WHY)
    assert "It stays paused" in cronproof("resume", "-l", "team=billing", *WHY).stdout
    held, free = (namespace.get("CronJob", name) for name in "pq")
    assert (held["spec"]["suspend"], free["spec"]["suspend"]) == (True, False)
    assert held["metadata"]["annotations"]["cronproof/paused-reason"] == "bad data"
    assert "Resumed" in cronproof("resume", "p", *WHY).stdout


def test_an_interrupted_backfill_resumes_the_job_when_its_run_ends(
    namespace, hourly, latest, command, as_editor
):
    hourly("a", "echo $CRONJOB_SLOT; sleep 3")
    words = ["backfill", "a", "--from", stamp(latest - timedelta(hours=2)), "--to", stamp(latest), *WHY]
    words = command(*words, "--include-unknown", flags=as_editor)
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as backfill:
        next(line for line in backfill.stdout if line.endswith("Z\n"))
        assert namespace.get("CronJob", "a")["spec"]["suspend"] is True
        backfill.send_signal(signal.SIGTERM)  # as Ctrl-C, which a test runner in the background would ignore
        assert backfill.wait(120) == 128 + signal.SIGTERM
    (job,) = namespace.list("Job")
    assert (outcome(job)["type"], namespace.get("CronJob", "a")["spec"]["suspend"]) == ("Complete", False)


def test_a_live_slot_neither_overlaps_a_run_by_hand_nor_is_lost_to_one(namespace, hourly, command, as_editor):
    """One test, so that there is one wait for the clock."""
    slot = (int(time.time()) + 15) // 60 * 60 + 60
    live = datetime.fromtimestamp(slot, UTC)
    script = f"echo $CRONJOB_SLOT; until [ $(date +%s) -gt {slot + 6} ]; do sleep 1; done"
    schedule, earlier = f"{live.minute} * * * *", stamp(live - timedelta(hours=1))
    hourly("backfilled", script, schedule=schedule, startingDeadlineSeconds=5)
    words = ["backfill", "backfilled", "--from", earlier, "--to", earlier, "--include-unknown", *WHY]
    triggers = {"by-admin": namespace.cluster.flags, "by-editor": as_editor}
    for name in triggers:
        hourly(name, script, schedule=schedule)
    with ThreadPoolExecutor() as pool:
        commands = [pool.submit(main, command(*words, flags=as_editor)[3:])]
        wait_until(lambda: time.time() > slot - 12, "the slot to come near")
        for name, flags in triggers.items():
            commands.append(pool.submit(main, command("trigger", name, *WHY, flags=flags)[3:]))
    assert [one.result() for one in commands] == [0, 0, 0]

    assert [made for name, made in made_by_hand(namespace) if name == "backfilled"] == [earlier, stamp(live)]
    for name in triggers:
        namespace.wait_for_job(job_name(name, live))
        jobs = [job for job in namespace.list("Job") if job["metadata"]["name"].startswith(name)]
        first, second = (run_of(job, name) for job in jobs)
        assert first.started <= slot < first.ended <= second.started


def test_a_backfill_keeps_the_order_of_jobs_within_a_slot(namespace, hourly, latest, cronproof):
    hourly("a-processor", notes={"cronproof/after": "b-dispatcher"})
    hourly("b-dispatcher")
    slots = [stamp(latest - timedelta(hours=1)), stamp(latest)]
    cronproof(
        "backfill", "-l", "team=billing", "--from", slots[0], "--to", slots[1], "--include-unknown", *WHY
    )
    assert made_by_hand(namespace) == [
        (name, slot) for slot in slots for name in ("b-dispatcher", "a-processor")
    ]
    for earlier, later in pairwise(namespace.list("Job")):
        assert outcome(earlier)["lastTransitionTime"] <= later["metadata"]["creationTimestamp"]


@pytest.mark.needs("enforces_limits")
def test_each_cause_is_named_after_its_pod_and_events_are_gone(namespace, hourly, latest, exporter, history):
    namespace.kubectl("create", "secret", "generic", "present", "--from-literal=other=x")
    namespace.kubectl("create", "quota", "disk", "--hard=requests.ephemeral-storage=1Mi")
    namespace.wait_for("ResourceQuota", "disk", lambda quota: quota.get("status"))
    key = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "present", "key": "absent"}}}
    faults = {
        'secret "absent" not found': {
            "pod": {"volumes": [{"name": "tmp", "secret": {"secretName": "absent"}}]}
        },
        "couldn't find key absent": {"container": {"env": [key]}},
        "cronproof.invalid/absent": {
            "container": {"image": "cronproof.invalid/absent", "imagePullPolicy": "Never"}
        },
        'serviceaccount "absent" not found': {"pod": {"serviceAccountName": "absent"}},
        "exceeded quota: disk": {"container": {"resources": {"requests": {"ephemeral-storage": "1Gi"}}}},
        "OOMKilled": {"script": "tail /dev/zero", "container": {"resources": {"limits": {"memory": "32Mi"}}}},
    }
    names = dict(zip("abcdef", faults, strict=True))
    with exporter():
        for name, cause in names.items():
            hourly(name, **faults[cause], job={} if cause == "OOMKilled" else {"activeDeadlineSeconds": 15})
        stored_results(namespace, "f")
        for name in names:
            namespace.rewind(name, latest - timedelta(hours=1))
        wait_until(
            lambda: all(stored_results(namespace, name) == ["failed"] for name in names), "the records"
        )
    namespace.kubectl("delete", "jobs,pods,events", "--all", "--wait=false")
    found = {cause: history(name)[-1]["why"] for name, cause in names.items()}
    assert {cause: why for cause, why in found.items() if cause not in why} == {}


def test_as_a_kubectl_plug_in_status_falls_back_to_the_contexts_namespace(namespace, hourly, as_editor):
    hourly("a")
    config = json.loads(as_editor[1].read_text())
    config["contexts"][0]["context"]["namespace"] = namespace.name
    as_editor[1].write_text(json.dumps(config))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    words = [namespace.cluster.kubectl_command[0], "cronproof", "status", *as_editor]
    done = subprocess.run(words, env=os.environ | {"PATH": path}, capture_output=True, text=True, check=False)
    assert (done.returncode, "1 CronJob: 1 ok" in done.stdout) == (0, True), done.stderr
    assert f"these are of {namespace.name} alone" in done.stderr
