"""The same CronJobs in `cronproof simulate` and on the real controller, side by side around one minute.

Each CronJob is made suspended and rewound, so that to the controller it is twenty minutes old. Its past slots
come due when it is resumed, and the slot of the coming minute by the clock.
"""

import json
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime

import pytest

from cronproof.cli import main
from cronproof_e2e.clusters import condition, pod_spec
from cronproof_e2e.images import busybox_image
from cronproof_e2e.waiting import WaitTimeout, wait_until

AGE = 1200
LEAD = 30  # the coming minute is at least this far off, so that the first Jobs exist before it
HOLD = 20  # a slow run ends, and a late resume comes, this long after that minute
PROMPT = 15  # the longest that a busy controller may take and still be on time


@dataclass
class Case:
    name: str
    expected: dict[int | None, str]  # by slot, in minutes from the coming minute; None is a manual run
    work: str = "quick"
    spec: dict = field(default_factory=dict)
    job: dict = field(default_factory=dict)
    restart: str = "Never"
    resumes_late: bool = False
    before_edit: int | None = None  # the slot of the schedule that it starts with
    deadline_once_running: int | None = None
    flags: list[str] = field(default_factory=list)  # what was done to it, for the simulator


FORBID = {"concurrencyPolicy": "Forbid"}


def cases():
    return [
        Case("edit-leaves-a-past-slot", {-3: "late"}, before_edit=0),
        Case("edit-brings-a-slot-forward", {0: "on time"}, before_edit=30),
        Case("allow", {-3: "late", 0: "overlapping"}, "slow"),
        Case("forbid", {-3: "late", 0: "late"}, "slow", FORBID | {"startingDeadlineSeconds": 600}),
        Case(
            "forbid-past-the-deadline", {-3: "late", 0: "skipped"}, "slow", FORBID, deadline_once_running=10
        ),
        Case("forbid-beside-a-manual-run", {None: "on time", 0: "overlapping"}, "slow", FORBID),
        Case("replace", {-3: "replaced", 0: "on time"}, "slow", {"concurrencyPolicy": "Replace"}),
        Case(
            "resume-within-the-deadline",
            {0: "late"},
            spec={"startingDeadlineSeconds": 600},
            resumes_late=True,
        ),
        Case(
            "resume-past-the-deadline",
            {0: "skipped"},
            spec={"startingDeadlineSeconds": 10},
            resumes_late=True,
        ),
        Case("resume-takes-the-latest", {-13: "skipped", -8: "skipped", -3: "late"}),
        Case("look-back-misses", {-10: "skipped", -9: "skipped", -7: "skipped"}),
        Case("deadline-zero", {0: "skipped"}, spec={"startingDeadlineSeconds": 0}),
        Case(
            "every-with-a-short-deadline",
            {-10: "skipped", 0: "skipped"},
            spec={"schedule": "@every 10m", "startingDeadlineSeconds": 120},
        ),
        Case("run-deadline", {-3: "timed out"}, "hangs", job={"activeDeadlineSeconds": 20}),
        Case("run-deadline-spans-retries", {-3: "timed out"}, "fails", job={"activeDeadlineSeconds": 25}),
        Case("back-off-limit", {-3: "failed"}, "fails", job={"backoffLimit": 1}),
        Case("restarts-in-place", {-3: "failed"}, "fails", job={"backoffLimit": 1}, restart="OnFailure"),
    ]


class Stage:
    """The real side."""

    def __init__(self, namespace):
        self.namespace = namespace
        self.image = namespace.cluster.load_image(busybox_image()).reference
        self.minute = (int(time.time()) + LEAD) // 60 * 60 + 60
        self.created = self.minute - AGE
        self.first_start = {}
        self.seen = {}

    def schedule(self, slots):
        return (
            ",".join(str((self.minute // 60 + slot) % 60) for slot in slots if slot is not None) + " * * * *"
        )

    def manifest(self, case):
        # A slow run ends at a time of day, so that a Pod that is slow to start shifts nothing.
        scripts = {"quick": "true", "fails": "false", "hangs": "exec sleep 600"}
        scripts["slow"] = f"left=$(({self.minute + HOLD} - $(date +%s))); [ $left -le 0 ] || exec sleep $left"
        pod = pod_spec(self.image, ["sh", "-c", scripts[case.work]]) | {"restartPolicy": case.restart}
        slots = case.expected if case.before_edit is None else [case.before_edit]
        spec = {"schedule": self.schedule(slots), "timeZone": "Etc/UTC", "suspend": True, **case.spec}
        spec["jobTemplate"] = {"spec": {**case.job, "template": {"spec": pod}}}
        return {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": case.name}, "spec": spec}

    def elapsed(self):
        return int(time.time()) - self.created

    def change(self, case, **spec):
        self.namespace.patch("CronJob", case.name, {"spec": spec})

    def resume(self, case):
        case.flags += ["--resume", str(self.elapsed())]
        self.first_start[case.name] = int(time.time())
        self.change(case, suspend=False)

    def run_by_hand(self, case):
        self.first_start[case.name] = int(time.time())
        self.namespace.kubectl("create", "job", f"{case.name}-manual", f"--from=cronjob/{case.name}")
        [job] = [job for job in self.namespace.list("Job") if self.slot_of(job) is None]
        case.flags += ["--manual", str(seconds(job["metadata"]["creationTimestamp"]) - self.created)]

    def play(self, cases):
        for case in cases:
            self.namespace.apply(self.manifest(case))
            self.namespace.rewind(case.name, datetime.fromtimestamp(self.created, UTC))
            if not case.resumes_late:
                self.resume(case)
        slow = [case for case in cases if case.work == "slow" and -3 in case.expected]
        self.wait_for_jobs(lambda jobs: all(self.jobs_of(case) for case in slow))
        for case in cases:
            if case.before_edit is not None:
                case.flags += ["--edit", f"{self.elapsed()}={self.schedule(case.expected)}"]
                self.change(case, schedule=self.schedule(case.expected))
            if case.deadline_once_running:
                self.change(case, startingDeadlineSeconds=case.deadline_once_running)
            if None in case.expected:
                self.run_by_hand(case)
        assert time.time() < self.minute, "the machine was too slow to set the cases up"

        wait_until(lambda: time.time() >= self.minute + HOLD, "the time to resume", timeout=180, interval=0.2)
        for case in reversed(cases):  # those that must start nothing go first
            if case.resumes_late:
                self.resume(case)
        started = sum(outcome != "skipped" for case in cases for outcome in case.expected.values())
        try:
            self.wait_for_jobs(lambda jobs: len(self.seen) >= started and all(map(ended, jobs)))
            # The pass that empties status.active is the one that would start a held slot.
            self.namespace.wait_for_list(
                "CronJob", lambda all_: not any(c["status"].get("active") for c in all_)
            )
        except WaitTimeout as error:
            print(error)  # the comparison says more
        self.wait_for_jobs(lambda jobs: True)

    def wait_for_jobs(self, test):
        def remember(jobs):
            self.present = {job["metadata"]["name"] for job in jobs}
            self.seen |= {job["metadata"]["name"]: job for job in jobs}
            return test(jobs)

        self.namespace.wait_for_list("Job", remember)

    def jobs_of(self, case):
        return [
            job for job in self.seen.values() if job["metadata"]["ownerReferences"][0]["name"] == case.name
        ]

    def slot_of(self, job):
        slot = job["metadata"].get("annotations", {}).get("batch.kubernetes.io/cronjob-scheduled-timestamp")
        return slot and (seconds(slot) - self.minute) // 60

    def observed(self, case):
        """The outcome and start of each slot, from the Jobs alone."""
        runs = dict.fromkeys(case.expected, ("skipped", None))
        jobs = self.jobs_of(case)
        for job in jobs:
            slot, start = self.slot_of(job), seconds(job["metadata"]["creationTimestamp"])
            if job["metadata"]["name"] not in self.present:
                outcome = "replaced"
            elif failure := condition(job, "Failed"):
                outcome = "timed out" if failure["reason"] == "DeadlineExceeded" else "failed"
            elif not condition(job, "Complete"):
                outcome = "hung"
            elif any(was_running(other, start) for other in jobs if other is not job):
                outcome = "overlapping"
            else:
                outcome = "on time" if slot is None or start - self.minute - slot * 60 < PROMPT else "late"
            runs[slot] = outcome, start
        return runs


def seconds(timestamp):
    return int(datetime.fromisoformat(timestamp).timestamp())


def ended(job):
    return condition(job, "Complete") or condition(job, "Failed")


def was_running(job, instant):
    completed = job["status"].get("completionTime")
    return completed and seconds(job["metadata"]["creationTimestamp"]) < instant < seconds(completed)


def simulated(stage, case, folder):
    manifest, output = folder / f"{case.name}.json", folder / f"{case.name}-runs.json"
    manifest.write_text(json.dumps(stage.manifest(case)))
    first_start, flags = stage.first_start[case.name], case.flags
    if case.deadline_once_running:
        # That deadline would not have let the first run start late, so here it starts in its slot.
        first_start, flags = (
            stage.minute - 180,
            ["--resume=0", f"--starting-deadline={case.deadline_once_running}"],
        )
    takes = stage.minute + HOLD - first_start if case.work == "slow" else 1
    flags = flags + {"fails": ["--fail=0.."], "hangs": ["--hang=0.."]}.get(case.work, [])
    window = [f"--from={datetime.fromtimestamp(stage.created, UTC).isoformat()}", f"--for={AGE + 300}"]
    assert (
        main(["simulate", str(manifest), *window, f"--duration={takes}", *flags, f"--output={output}"]) == 0
    )
    runs = {}
    for run in json.loads(output.read_text())["runs"]:
        slot = run["slot"] and (seconds(run["slot"]) - stage.minute) // 60
        runs[slot] = run["outcome"], run["start"] and seconds(run["start"])
    return runs


@pytest.mark.cluster
def test_the_simulator_and_the_controller_agree(namespace, tmp_path):
    stage, played = Stage(namespace), cases()
    stage.play(played)

    real = {case.name: stage.observed(case) for case in played}
    model = {case.name: simulated(stage, case, tmp_path) for case in played}
    assert outcomes(real) == {case.name: case.expected for case in played}
    del real["forbid-past-the-deadline"][-3], model["forbid-past-the-deadline"][-3]  # staged differently
    assert outcomes(model) == outcomes(real)
    # A real start lags by however long the machine takes, but never comes before the simulated one.
    early = {
        (name, slot): model[name][slot][1] - start
        for name, runs in real.items()
        for slot, (_, start) in runs.items()
        if start and start < model[name][slot][1] - 2
    }
    assert not early


@pytest.mark.cluster
def test_both_commands_read_live_cronjobs(namespace, capsys):
    template = {"spec": {"template": {"spec": pod_spec("cronproof.invalid/never-run")}}}
    spec = {"schedule": "0 3 * * *", "timeZone": "Asia/Tokyo", "suspend": True, "jobTemplate": template}
    namespace.apply({"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "live"}, "spec": spec})
    flags = ["--cluster", *map(str, namespace.cluster.flags), "-n", namespace.name, "--format=json"]

    assert main(["explain", *flags]) == 0
    [found] = json.loads(capsys.readouterr().out)["schedules"]
    assert (found["cronjob"], found["description"]) == (f"{namespace.name}/live", "At 03:00 every day")

    assert main(["simulate", *flags, "--from=2027-01-04", "--resume=0"]) == 0
    [run] = json.loads(capsys.readouterr().out)["runs"]
    assert (run["slot"], run["outcome"]) == ("2027-01-03T18:00:00Z", "on time")


def outcomes(runs_by_case):
    return {name: {slot: run[0] for slot, run in runs.items()} for name, runs in runs_by_case.items()}
