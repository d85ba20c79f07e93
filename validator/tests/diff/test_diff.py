import json
import os
import re
import subprocess
import time
from datetime import datetime

import pytest
from lint_support import DIGEST, REMOVED, ROOT, cronjob

from cronproof_e2e.programs import conda_program

MONDAY = "2027-01-04"


def job(schedule="0 2 * * *", name="bill", container=(), job=(), **spec):
    spec = {"schedule": schedule, "timeZone": "Etc/UTC", "startingDeadlineSeconds": REMOVED, **spec}
    return cronjob(
        meta={"name": name, "namespace": "shop"}, spec=spec, container=dict(container), job=dict(job)
    )


def within(seconds, schedule="0 2 * * *", **spec):
    return job(schedule, startingDeadlineSeconds=seconds, **spec)


@pytest.fixture
def diff(run, write):
    def diff(old, new, *flags):
        paths = write("old.yaml", *old), write("new.yaml", *new)
        done = run("diff", *paths, "--format=json", *flags)
        changes = json.loads(done.out)["changes"]
        assert done.code == any(effect["hazard"] for change in changes for effect in change["effects"])
        return changes

    return diff


def effects(change):
    return {effect["kind"]: effect["slot"] and effect["slot"][5:16] for effect in change["effects"]}


# The old CronJob, the new one, the time on Monday 4 January, and the effects with their slots.
CASES = {
    "later, before either": (within(600), within(600, "0 9 * * *"), "01:00", {}),
    "later, with yesterday's still due": (
        *(job(), job("0 9 * * *"), "01:00"),
        {"runs-at-once": "01-03T09:00", "slot-repeated": "01-03T09:00"},
    ),
    "later, between": (job(), job("0 9 * * *"), "05:00", {"slot-repeated": "01-04T09:00"}),
    "later, after both": (
        *(job(), job("0 9 * * *"), "12:00"),
        {"runs-at-once": "01-04T09:00", "slot-repeated": "01-04T09:00"},
    ),
    "later, past the deadline": (within(600), within(600, "0 9 * * *"), "12:00", {}),
    "earlier, between": (job("0 9 * * *"), job(), "05:00", {"runs-at-once": "01-04T02:00"}),
    "earlier, past the deadline": (
        within(600, "0 9 * * *"),
        within(600),
        "05:00",
        {"slot-skipped": "01-04T09:00"},
    ),
    "earlier, within the deadline": (
        *(within(600, "0 9 * * *"), within(600), "02:05"),
        {"runs-at-once": "01-04T02:00", "slot-skipped": "01-04T09:00"},
    ),
    "earlier, after both": (job("0 9 * * *"), job(), "12:00", {}),
    "west": (job(), job(timeZone="America/New_York"), "05:00", {"slot-repeated": "01-04T07:00"}),
    "east": (within(60), within(60, timeZone="Asia/Tokyo"), "01:00", {"slot-skipped": "01-04T02:00"}),
    "hourly, in another zone": (job("0 * * * *"), job("0 * * * *", timeZone="Asia/Tokyo"), "05:30", {}),
    "the same moments, a day later": (
        job("0 23 * * *"),
        job("0 8 * * *", timeZone="Asia/Tokyo"),
        "12:00",
        {},
    ),
    "the same moments, a day earlier": (
        job("0 3 * * *"),
        job("0 22 * * *", timeZone="America/Bogota"),
        "12:00",
        {},
    ),
    "across midnight": (job("30 23 * * *"), job("30 0 * * *"), "23:45", {"slot-repeated": "01-05T00:30"}),
    "the same, spelt otherwise": (job("0 0 * * *"), job("@daily"), "05:00", {}),
    "another weekday": (job("0 2 * * 1"), job("0 2 * * 3"), "05:00", {"slot-repeated": "01-06T02:00"}),
    "another day of the month": (
        *(within(60, "0 2 15 * *"), within(60, "0 2 1 * *"), "05:00"),
        {"slot-skipped": "01-15T02:00"},
    ),
    "another month": (job("0 2 1 1 *"), job("0 2 1 6 *"), "05:00", {"slot-repeated": "06-01T02:00"}),
    "weekdays too, and later": (
        job("0 2 * * 1"),
        job("0 9 * * 1-5"),
        "05:00",
        {"slot-repeated": "01-04T09:00"},
    ),
    "fewer days": (job(), job("0 2 * * 5"), "01:00", {}),
    "less often": (job("0 * * * *"), job(), "05:30", {}),
    "more often": (job(), job("0 * * * *"), "05:30", {"runs-at-once": "01-04T05:00"}),
    "resumed": (job(suspend=True), job(), "05:00", {"runs-at-once": "01-04T02:00"}),
    "resumed, past the deadline": (within(600, suspend=True), within(600), "02:10", {}),
    "still suspended": (job(suspend=True), job("0 4 * * *", suspend=True), "05:00", {}),
    "suspended": (job(), job(suspend=True), "05:00", {"suspended": "01-05T02:00"}),
    "from a deadline of 0": (within(0), job(), "05:00", {"runs-at-once": "01-04T02:00"}),
    "to a deadline of 0": (job(), within(0), "05:00", {"slot-skipped": "01-05T02:00"}),
    "to a day that never comes": (job(), job("0 2 30 2 *"), "05:00", {"slot-skipped": "01-05T02:00"}),
    "a shorter interval": (job("@every 2h"), job("@every 1h"), "05:00", {"runs-at-once": "01-04T04:00"}),
    "a new image": (job(), job(container={"image": f"other@{DIGEST}"}), "05:00", {}),
}


@pytest.mark.parametrize(("old", "new", "at", "expected"), CASES.values(), ids=CASES)
def test_effects(diff, old, new, at, expected):
    [change] = diff([old], [new], f"--at={MONDAY}T{at}Z")
    assert (change["object"], effects(change)) == ("shop/bill", expected)


@pytest.mark.parametrize(
    "name", ["later, past the deadline", "earlier, within the deadline", "west", "resumed"]
)
def test_the_windows_are_the_moments_that_have_a_hazard(diff, monkeypatch, name):
    old, new, *_ = CASES[name]
    monkeypatch.setattr(time, "time", datetime.fromisoformat(f"{MONDAY}T00:00Z").timestamp)
    [change] = diff([old], [new])
    assert change["windows"]
    for clock in (
        "01:59:59",
        "02:00:00",
        "02:09:59",
        "02:10:00",
        "07:00:00",
        "09:00:00",
        "09:10:00",
        "23:00:00",
    ):
        at = f"{MONDAY}T{clock}Z"
        kinds = [
            kind for each in change["windows"] if each["from"] <= at < each["to"] for kind in each["kinds"]
        ]
        assert kinds == list(effects(diff([old], [new], f"--at={at}")[0])), clock


def test_the_runs_and_the_gap(diff):
    [change] = diff([job("0 9 * * *")], [job()], f"--at={MONDAY}T05:00")
    assert [run["slot"][8:13] for run in change["before"]] == ["04T09", "05T09", "06T09"]
    assert change["after"][0] == {"slot": f"{MONDAY}T02:00:00Z", "start": f"{MONDAY}T09:00:00Z"}
    assert change["gap_seconds"] == 86400


def test_added_removed_and_renamed(diff):
    other = {"command": ["other"], "args": []}
    old, new = (
        [job(), job(name="old", container=other), job(name="same")],
        [job(name="same"), job(name="billing")],
    )
    changes = diff(old, [*new, job("@hourly", "new", {"command": ["new"]})], f"--at={MONDAY}T05:00")
    assert {change["object"]: list(effects(change)) for change in changes} == {
        "shop/bill": ["removed"],
        "shop/billing": ["added", "renamed"],
        "shop/old": ["removed"],
        "shop/new": ["added"],
    }


def test_a_saved_status_and_its_jobs_are_used(diff):
    def finished(minutes):
        metadata = {
            "name": "j",
            "namespace": "shop",
            "ownerReferences": [{"kind": "CronJob", "name": "bill"}],
        }
        status = {"startTime": "2027-01-01T02:00:00Z", "completionTime": f"2027-01-01T02:{minutes}:00Z"}
        return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "status": status}

    old = within(60, job={"activeDeadlineSeconds": 7200})
    new = job(job={"activeDeadlineSeconds": 1200}, concurrencyPolicy="Replace")
    [unseen] = diff([old], [new], f"--at={MONDAY}T05:00")
    assert (unseen["effects"], len(unseen["notes"])) == ([], 2)
    old["status"] = {"lastScheduleTime": "2027-01-03T02:00:00Z", "active": [{"name": "bill-29982360"}]}
    [seen] = diff([old, finished(10), finished(25)], [new], f"--at={MONDAY}T05:00")
    assert effects(seen) == {
        "runs-at-once": "01-04T02:00",
        "run-killed": "01-03T02:00",
        "deadline-exceeded": None,
    }
    assert "1 of the last 2 successful runs. The longest took 25m" in seen["effects"][2]["message"]


def test_a_last_run_of_an_earlier_schedule_is_not_repeated(diff):
    old = within(60, "*/15 * * * *") | {"status": {"lastScheduleTime": f"{MONDAY}T05:05:00Z"}}
    assert diff([old], [within(60, "1-59/15 * * * *")], f"--at={MONDAY}T05:12")[0]["effects"] == []


def test_a_move_between_files_is_no_change_but_one_between_environments_is(run, write):
    write("a/prod/one.yaml", job(), job(name="moves"))
    write("a/dev/one.yaml", job())
    write("b/prod/two.yaml", job())
    write("b/dev/one.yaml", within(60), job(name="moves"))
    changes = json.loads(run("diff", "a", "b", "--format=json", f"--at={MONDAY}T01:00").out)["changes"]
    assert [(change["target"], change["object"], *effects(change)) for change in changes] == [
        ("a/prod/one.yaml", "shop/moves", "removed"),
        ("b/dev/one.yaml", "shop/bill"),
        ("b/dev/one.yaml", "shop/moves", "added"),
    ]


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_what_cannot_be_read_is_not_taken_as_removed(run, write, form):
    done = run(
        "diff", write("old.yaml", job()), write("new.yaml", "kind: CronJob\nspec: [\n"), "--format", form
    )
    assert (done.code, "new.yaml:" in done.out, "removed" in done.out) == (2, True, False)


def test_a_template_that_did_not_change_hides_no_removal(run, write):
    for side in "ab":
        write(f"{side}/template.yaml", "kind: CronJob\n{% if x %}\nspec: {}\n{% endif %}\n")
    write("a/job.yaml", job())
    done = run("diff", "a", "b")
    assert (done.code, "removed:" in done.out, "1 not compared" in done.out) == (1, True, True)


def test_of_two_with_one_name_the_last_is_applied(diff):
    [change] = diff([job()], [job(), job("0 9 * * *")], f"--at={MONDAY}T05:00")
    assert list(effects(change)) == ["slot-repeated"]


def test_markdown_keeps_users_text_as_text(run, write):
    new = job("@daily", name="<img src=x>|[a](b)\n# @team")
    text = run("diff", write("old.yaml", "# none"), write("new.yaml", new), "--format=markdown").out
    assert not re.search(r"(?<!\\)[<|](img|\[)|(?<!\\)\[a|^# |@team", text, re.MULTILINE)
    assert "**added:**" in text


def git(*words):
    identity = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *identity, *words], text=True)


def test_values_against_a_revision_for_a_chart_from_elsewhere(run, write, monkeypatch):
    monkeypatch.setenv("PATH", f"{conda_program('helm').parent}:{os.environ['PATH']}")
    values = f"builtinJobs: false\nimage: app@{DIGEST}\njobs: {{a: {{schedule: 0 2 * * *, command: []}}}}\n"
    write("values.yaml", values)
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "-m", "first")
    for name, kind in (("values.yaml", "slot-repeated"), ("values-new.yaml", "added")):
        words = (
            ROOT / "charts/cronjobs",
            "-f",
            write(name, values.replace("0 2", "0 9")),
            f"--at={MONDAY}T05:00",
        )
        [change] = json.loads(run("diff", "--against=HEAD", "--format=json", *words).out)["changes"]
        assert list(effects(change)) == [kind]


def test_against_a_revision(run, write, tmp_path, monkeypatch):
    def overlay(name, schedule):
        patch = [{"op": "replace", "path": "/spec/schedule", "value": schedule}]
        patches = [{"target": {"kind": "CronJob"}, "patch": json.dumps(patch)}]
        write(f"k8s/{name}/kustomization.yaml", {"resources": ["../base"], "patches": patches})

    monkeypatch.setenv("PATH", f"{conda_program('kubectl').parent}:{os.environ['PATH']}")
    write("k8s/base/job.yaml", job())
    write("k8s/base/kustomization.yaml", {"resources": ["job.yaml"]})
    overlay("dev", "0 2 * * *")
    overlay("prod", "0 2 * * *")
    git("init", "--quiet")
    git("add", ".")
    git("commit", "--quiet", "-m", "first")
    assert run("diff", "--against=HEAD")[:2] == (0, "0 CronJobs changed, none with a hazard; 2 unchanged.\n")
    overlay("prod", "0 9 * * *")
    write("new/job.yaml", job(name="new", container={"command": ["new"]}))
    status = git("status", "--porcelain")

    def changed(*words):
        done = run("diff", "--against=HEAD", "--format=json", f"--at={MONDAY}T05:00", *words)
        return {change["target"]: list(effects(change)) for change in json.loads(done.out)["changes"]}

    assert changed() == {"k8s/prod": ["slot-repeated"], "new/job.yaml": ["added"]}
    assert changed("--target=new/*") == changed("new") == {"new/job.yaml": ["added"]}
    assert git("status", "--porcelain") == status
    assert "no revision" in run("diff", "--against=--help").err
    monkeypatch.chdir(tmp_path / "k8s")
    assert changed("prod") == {"k8s/prod": ["slot-repeated"]}


def test_the_example_in_the_manual(run, write):
    command, *lines = re.search(r"```console\n(.*?)```", (ROOT / "docs/diff.md").read_text(), re.S)[
        1
    ].splitlines()
    write("old.yaml", job(name="invoices"))
    write("new.yaml", job("0 9 * * *", name="invoices"))
    assert run(*command.split()[2:]).out.splitlines() == lines


def test_bad_usage(run, write):
    path, empty = write("job.yaml", job()), write("empty.yaml", "# nothing")
    for words in ([path], [empty, empty], [path, path, "--at=noon"], ["--cluster", "--against=HEAD"]):
        assert run("diff", *words)[:2] == (2, "")
