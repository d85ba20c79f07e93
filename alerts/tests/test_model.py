"""Random incidents, played by the real commands and the real exporter against the simulator's controller.

Only the API server is a model. The clock is ours, and each operator runs only when it is given the turn,
which it gives back at each request. So a seed always plays the same way.
CRONPROOF_SEEDS=A-B plays others.
"""

import copy
import json
import os
import random
import time
from collections import Counter
from functools import cache

import pytest
from greenlet import getcurrent, greenlet

from cronproof.commands.parsers import command_parser
from cronproof.kube.connection import ApiError, Connection
from cronproof.model.causes import run_of
from cronproof.model.live import LiveCronJob, moment
from cronproof.model.runs import job_from
from cronproof.model.slots import job_name, slots_of
from cronproof.schedule.times import utc_text
from cronproof.simulate.controller import _Controller
from cronproof.simulate.job import RetryBudget
from cronproof.simulate.model import Scenario, Spec, Work
from cronproof.support.errors import CronproofError
from cronproof_alerts.commands import operating
from cronproof_alerts.exporter.collector import Collector
from cronproof_alerts.exporter.cronjobs import WatchedCronJobs
from cronproof_alerts.operate.handle import CronJobHandle
from cronproof_alerts.sources.cluster import ClusterSource

START, TICK = 1767225610, 3
FIRST_SEED, LAST_SEED = map(int, os.environ.get("CRONPROOF_SEEDS", "21-50").split("-"))
SCHEDULES = ("* * * * *", "*/2 * * * *", "1-59/3 * * * *")
parser_of = cache(command_parser)


class Killed(BaseException):
    pass


class Controller(_Controller):
    """It takes its state from the CronJob, which the commands change too, and makes a Job of each start."""

    def __init__(self, world):
        live = LiveCronJob(world.cronjob)
        spec = Spec(
            live.spec["schedule"], policy=live.concurrency_policy, starting_deadline=live.starting_deadline
        )
        super().__init__(spec, Work(1, 1), Scenario(live.created, live.created), RetryBudget())
        self.world, self.suspended, self.last_slot = world, live.is_suspended, live.anchor
        self.active = {job["name"] for job in live.active}

    def _replace(self, now):
        for name in self.active:
            self.world.delete(name)

    def _start(self, run, now, group):
        world, slot = self.world, moment(run.slot)
        world.create(job_from(LiveCronJob(world.cronjob), name := job_name("a", slot), slot=slot))
        active = [*world.cronjob["status"]["active"], {"name": name}]
        world.patch({"status": {"lastScheduleTime": utc_text(run.slot), "active": active}})


class World:
    """One CronJob with its Jobs and its record, and the truth about its slots."""

    def __init__(self, rng):
        self.rng, self.now, self.version = rng, START, 0
        self.jobs, self.ends, self.record, self.changes = {}, {}, None, []
        self.failure_rate, self.exporter = 0, None
        self.due, self.successes, self.overlaps = set(), Counter(), []
        pod = {"containers": [{"name": "job", "args": ["$CRONJOB_SLOT"]}]}
        spec = {"schedule": rng.choice(SCHEDULES), "jobTemplate": {"spec": {"template": {"spec": pod}}}}
        spec["concurrencyPolicy"] = rng.choice(["Forbid", "Forbid", "Allow", "Replace"])
        spec["successfulJobsHistoryLimit"] = rng.choice([1, 3])
        spec |= rng.choice([{}, {"startingDeadlineSeconds": 20}])
        metadata = {"name": "a", "namespace": "ns", "uid": "1", "creationTimestamp": utc_text(START)}
        self.cronjob = {"metadata": metadata | {"generation": 0}, "spec": {}, "status": {"active": []}}
        self.deploy(spec)

    def changed(self, kind, item):
        self.version += 1
        item["metadata"]["resourceVersion"] = str(self.version)
        self.changes.append((kind, copy.deepcopy(item)))

    def patch(self, changes):
        def merge(old, new):
            for key, value in new.items():
                if value is None:
                    old.pop(key, None)
                else:
                    old[key] = merge(old.get(key, {}), value) if isinstance(value, dict) else value
            return old

        before = copy.deepcopy(self.cronjob)
        if merge(self.cronjob, changes) != before:
            self.cronjob["metadata"]["generation"] += self.cronjob["spec"] != before["spec"]
            self.changed("cronjob", self.cronjob)

    def deploy(self, spec, *, force=False):
        """As Helm does, whose entry does not say which field changed. Force erases our annotations."""
        fields = {"f:spec": {"f:schedule": {}, "f:jobTemplate": {}}}
        entry = {"manager": "helm", "operation": "Update", "time": utc_text(self.now), "fieldsV1": fields}
        self.patch(
            {"spec": spec, "metadata": {"managedFields": [entry]} | ({"annotations": None} if force else {})}
        )

    def create(self, job):
        name = job["metadata"]["name"]
        if self.ends and self.cronjob["spec"]["concurrencyPolicy"] != "Allow":
            self.overlaps.append((name, *self.ends))
        job["metadata"] |= {"namespace": "ns", "uid": name, "creationTimestamp": utc_text(self.now)}
        self.jobs[name] = job
        self.ends[name] = self.now + self.rng.choice([3, 3, 6, 9, 15, 30, 75])
        self.changed("job", job)
        return copy.deepcopy(job)

    def delete(self, name):
        self.ends.pop(name, None)
        self.changed("deleted job", self.jobs.pop(name))
        self.leave_active(name)

    def leave_active(self, name):
        self.patch(
            {"status": {"active": [job for job in self.cronjob["status"]["active"] if job["name"] != name]}}
        )

    def finish(self, name):
        del self.ends[name]
        job, succeeds = self.jobs[name], self.rng.random() >= self.failure_rate
        ended = {
            "type": "Complete" if succeeds else "Failed",
            "status": "True",
            "reason": "BackoffLimitExceeded",
        }
        job["status"] = {"conditions": [ended | {"lastTransitionTime": utc_text(self.now)}]}
        self.changed("job", job)
        if succeeds:
            self.successes[run_of(job, "a").slot] += 1
            self.patch({"status": {"lastSuccessfulTime": utc_text(self.now)}})
        live = LiveCronJob(self.cronjob)
        alike = [
            key for key, other in self.jobs.items() if run_of(other, "a").result == run_of(job, "a").result
        ]
        for old in alike[: -(live.successes_kept if succeeds else live.failures_kept)]:
            self.delete(old)

    def tick(self):
        self.now += TICK
        if (
            slot := slots_of(self.cronjob["spec"]["schedule"], "Etc/UTC", START).after(self.now - TICK)
        ) <= self.now:
            self.due.add(slot)
        for name in [name for name, end in self.ends.items() if end <= self.now]:
            self.finish(name)
        for job in self.cronjob["status"]["active"]:
            if job["name"] not in self.ends:
                self.leave_active(job["name"])
        Controller(self)._reconcile(self.now)
        if self.exporter:
            self.exporter.catch_up()

    def answer(self, user, method, path, body):
        kind = path.partition("/ns/")[2]
        if path.endswith("selfsubjectreviews"):
            return {"status": {"userInfo": {"username": user}}}
        if path.endswith("selfsubjectaccessreviews"):  # an editor may not set a status
            return {
                "status": {
                    "allowed": user != "editor" or not body["spec"]["resourceAttributes"]["subresource"]
                }
            }
        if kind.startswith("configmaps"):
            if method == "GET" and not self.record:
                raise ApiError(404, "not found")
            if method != "GET":
                self.require_version(body, self.record or {"metadata": {}})
                self.changed(f"record by {user}", record := body)
                self.record = record
            return self.record
        if method == "PATCH":
            self.require_version(body, self.cronjob)
            self.patch(body)
        if method == "POST":
            return self.create(body)
        listed = {"cronjobs": [self.cronjob], "jobs": list(self.jobs.values()), "pods": [], "events": []}
        return {"items": listed[kind], "metadata": {}} if kind in listed else self.cronjob

    def require_version(self, body, stored):
        if body["metadata"].get("resourceVersion") != stored["metadata"].get("resourceVersion"):
            raise ApiError(409, "conflict")


class Client(Connection):
    default_namespace = "ns"

    def __init__(self, world, user, wait=lambda seconds: None):
        self.world, self.user, self.wait = world, user, wait

    def request(self, method, path, body=None, **_):
        self.wait(0)
        return json.loads(
            json.dumps(self.world.answer(self.user, method, path, json.loads(json.dumps(body))))
        )

    def lines(self, path, query, timeout):
        self.wait(TICK)
        for kind, item in self.world.changes[int(query["resourceVersion"]) :]:
            if kind.endswith("job") and query["fieldSelector"] == f"metadata.name={item['metadata']['name']}":
                yield json.dumps({"type": "DELETED" if kind == "deleted job" else "MODIFIED", "object": item})


class Exporter(Collector):
    """A new Pod, which has only what is in the cluster."""

    def __init__(self, world):
        super().__init__(Client(world, "exporter"), "ns", WatchedCronJobs(), records=True)
        self.world, self.seen = world, len(world.changes)
        self.keep_cronjob(copy.deepcopy(world.cronjob), True)
        self.jobs.objects = {name: self.keep_job(job, True) for name, job in world.jobs.items()}

    def catch_up(self):
        for kind, item in self.world.changes[self.seen :]:
            if kind == "cronjob":
                self.keep_cronjob(item, False)
            elif kind.endswith("job"):
                self.jobs.objects[item["metadata"]["uid"]] = self.keep_job(item, False)
                if kind == "deleted job":
                    del self.jobs.objects[item["metadata"]["uid"]]
        self.seen = len(self.world.changes)
        self.recorder.work()


class Operator(greenlet):
    def __init__(self, world, user, words, fate=None, steps=0):
        super().__init__()
        self.args = parser_of(words[0]).parse_intermixed_args([*words[1:], "--context", user, "--reason=x"])
        self.world, self.fate, self.steps, self.wakes = world, fate, steps, 0

    def run(self):
        try:
            self.args.run(self.args)
        except (CronproofError, Killed, KeyboardInterrupt) as error:
            print(f"[{utc_text(self.world.now)}] {self.args.context} stopped: {error!r}")

    def wait(self, seconds):
        self.wakes = self.world.now + seconds
        self.parent.switch()
        self.steps -= 1
        if self.steps < 0 and self.fate is Killed:
            raise Killed
        if self.steps == 0 and self.fate is KeyboardInterrupt:
            raise KeyboardInterrupt


class Incident:
    def __init__(self, world):
        self.world, self.rng, self.operators = world, world.rng, {}
        self.unwatched, self.asked = set(), Counter()

    def command(self, user, *words, **fate):
        print(f"[{utc_text(self.world.now)}] {user}:", *words, fate)
        self.operators[user] = Operator(self.world, user, words, **fate)

    def pass_time(self, seconds):
        """A request takes no time, so the operators interleave within a tick, and seldom across one."""
        for _ in range(seconds // TICK):
            while self.rng.random() > 0.02 and (
                ready := [one for one in self.busy.values() if one.wakes <= self.world.now]
            ):
                self.rng.choice(ready).switch()
            self.world.tick()
            if not self.world.exporter:
                self.unwatched.add(self.world.now)

    @property
    def busy(self):
        return {user: one for user, one in self.operators.items() if not one.dead}

    def complete(self, *words):
        self.command("admin", *words)
        self.wait_for_operators()

    def wait_for_operators(self):
        for _ in range(2000):
            if self.busy:
                self.pass_time(TICK)
        assert not self.busy

    def strike(self):
        world, rng = self.world, self.rng
        event = rng.choice(["failures", "failures", "edit", "force", "exporter", *["command"] * 7])
        print(f"[{utc_text(world.now)}] {event}")
        if event == "failures":
            world.failure_rate = rng.choice([0, 0.3, 1])
        elif event in ("edit", "force"):
            world.deploy(
                {"schedule": rng.choice(SCHEDULES)} if event == "edit" else {}, force=event == "force"
            )
        elif event == "exporter":
            world.exporter = None
            self.pass_time(rng.choice([0, 30, 150]))
            world.exporter = Exporter(world)
        else:
            span = f"--from={utc_text(world.now - 600)} --to={utc_text(world.now)}"
            backfills = ["backfill a --missed", "backfill a --missed", f"backfill a {span}"]
            others = [
                "pause a",
                "resume a",
                "resume a --all-holds",
                "resume a --all-holds --skip-missed",
                "trigger a",
            ]
            for user in rng.sample(["admin", "editor"], rng.choice([1, 2])):
                if user not in self.busy:
                    fate = rng.choice([None, None, Killed, KeyboardInterrupt])
                    self.command(
                        user, *rng.choice(backfills + others).split(), fate=fate, steps=rng.randrange(1, 90)
                    )

    def slots(self):
        source = ClusterSource(Client(self.world, "admin"), "Etc/UTC")
        source.look_for_causes(["ns"])
        job = CronJobHandle(source, "ns", "a")
        return {slot.time: slot for slot in job.history.slots(START, self.world.now)}


@pytest.fixture
def incident(seed, monkeypatch):
    world = World(random.Random(seed))

    def wait(seconds):
        getcurrent().wait(seconds)

    monkeypatch.setattr(operating, "Connection", lambda _, user: Client(world, user, wait))
    monkeypatch.setattr(os, "urandom", random.Random(seed).randbytes)
    for name, stand_in in {"time": lambda: world.now, "monotonic": lambda: world.now, "sleep": wait}.items():
        monkeypatch.setattr(time, name, stand_in)
    world.exporter = Exporter(world)
    return Incident(world)


@pytest.mark.parametrize("seed", range(FIRST_SEED, LAST_SEED + 1))
def test_no_slot_succeeds_twice_and_none_is_forgotten(incident):
    world = incident.world
    for _ in range(25):
        incident.strike()
        incident.pass_time(world.rng.choice([3, 15, 60, 120]))
    world.failure_rate = 0
    incident.wait_for_operators()
    incident.pass_time(90)
    incident.complete("pause", "a", "--wait")
    slots, undone = incident.slots(), world.due - set(world.successes)

    def was_watched(slot):
        return not any(slot - 3 <= time <= slot + 255 for time in incident.unwatched)

    accounted = {time for time, slot in slots.items() if slot.is_owed or slot.is_in_doubt}
    assert [(utc_text(slot), slots.get(slot)) for slot in undone - accounted if was_watched(slot)] == []
    owed = {time for time, slot in slots.items() if slot.is_owed}
    started = {
        run_of(item, "a").slot
        for kind, item in world.changes
        if kind == "job" and "-2" in item["metadata"]["name"]
    }
    assert [slots[slot] for slot in owed - world.due - started] == []

    incident.complete("backfill", "a", "--missed")
    assert owed - set(world.successes) == set()
    assert [utc_text(slot) for slot, count in world.successes.items() if slot and count > 1] == []
    assert world.overlaps == []


@pytest.mark.parametrize("seed", range(6))
def test_the_exporter_writes_at_most_once_for_each_finished_slot(incident):
    world = incident.world
    world.failure_rate = 0.4
    incident.pass_time(TICK)
    before = len(world.changes)  # the first write is of the schedule
    incident.pass_time(3600)
    finished = [slot for slot in incident.slots().values() if slot.state not in ("running", "waiting")]
    writes = sum(kind == "record by exporter" for kind, _ in world.changes[before:])
    assert 0 < writes <= len(finished)
    assert {slot.time for slot in finished if slot.state == "succeeded"} == set(world.successes)
    assert [slot for slot in finished if slot.state != "succeeded" and not slot.is_owed] == []
