"""`pause`, `resume` and `backfill` against the real controller."""

import json
import subprocess
from datetime import timedelta
from itertools import pairwise

from cronproof.model.runs import SLOT_ANNOTATION, outcome, stamp
from cronproof.model.slots import job_name

WHY = ("--reason", "test")


def test_a_resume_starts_only_the_slot_that_it_says(namespace, hourly, latest, cronproof, as_editor):
    names = ["by-hand", "skips", "starts"]
    for name in names:
        hourly(name)
    hourly("by-design", suspend=True)
    paused = cronproof("pause", "-l", "team=billing", "--for=1s", *WHY, flags=as_editor).stdout
    assert (paused.count("Paused"), "by-design as it is" in paused) == (3, True)
    notes = namespace.get("CronJob", "starts")["metadata"]["annotations"]
    assert (notes["cronproof/paused-reason"], notes["cronproof/paused-by"] == "ana") == (
        "test",
        True,
    )
    for name in names:
        namespace.rewind(name, latest - timedelta(hours=2))
    cronproof("trigger", "by-hand", "--slot", stamp(latest), "--wait", *WHY)
    assert "the pause expired" in cronproof("status", "starts", code=1).stdout

    refusal = cronproof("resume", "skips", "--skip-missed", *WHY, flags=as_editor, code=2).stderr
    assert f"or resume after {stamp(latest + timedelta(hours=1))}" in refusal
    assert "is skipped" in cronproof("resume", "skips", "--skip-missed", *WHY).stdout
    said = cronproof("resume", "-l", "team=billing", *WHY).stdout
    assert "by-hand: No run will start at once" in said
    assert f"starts: A run will start at once, for the slot {stamp(latest)}" in said
    namespace.wait_for_job(job_name("starts", latest))
    owners = sorted(job["metadata"]["ownerReferences"][0]["name"] for job in namespace.list("Job"))
    assert (owners, len(namespace.list("Pod"))) == (["by-hand", "starts"], 2)
    assert [one["metadata"]["name"] for one in namespace.list("CronJob") if one["spec"]["suspend"]] == [
        "by-design"
    ]
    report = json.loads(cronproof("status", "by-hand", "skips", "--format=json", code=1).stdout)["cronjobs"]
    earlier = stamp(latest - timedelta(hours=1))
    assert {one["name"]: one["owed"] for one in report} == {
        "by-hand": [earlier],
        "skips": [earlier, stamp(latest)],
    }
    assert [one["state"] for one in report if one["name"] == "by-hand"] == ["behind"]


def test_two_backfills_wait_for_the_scheduled_run_share_the_slots_and_stop_at_a_failure(
    namespace, hourly, latest, cronproof, command
):
    slots = [stamp(latest - timedelta(hours=hours)) for hours in (4, 3, 2, 1)]
    hourly(
        "a",
        f'[ -n "$CRONJOB_SLOT" ] || sleep 12; [ "$CRONJOB_SLOT" != {slots[2]} ]',
        successfulJobsHistoryLimit=9,
    )
    namespace.rewind("a", latest - timedelta(hours=1))
    namespace.wait_for("Job", job_name("a", latest))
    words = ["backfill", "a", "--from", slots[0], "--to", slots[1], "--include-unknown", *WHY]
    with subprocess.Popen(command(*words)) as first, subprocess.Popen(command(*words)) as second:
        assert 0 in (first.wait(400), second.wait(400))
    assert "backfill stops with 2 not done" in cronproof(*words, "--to", slots[3], code=1).stdout

    jobs = namespace.list("Job")
    assert [job["metadata"]["annotations"][SLOT_ANNOTATION] for job in jobs] == [stamp(latest), *slots[:3]]
    for earlier, later in pairwise(jobs):
        assert outcome(earlier)["lastTransitionTime"] <= later["metadata"]["creationTimestamp"]
    assert namespace.get("CronJob", "a")["spec"]["suspend"] is False
    assert "has already succeeded" in cronproof("trigger", "a", "--slot", slots[0], *WHY).stderr


def test_a_job_that_shows_no_sign_of_reading_its_slot(namespace, hourly, latest, cronproof):
    hourly("a", "date", suspend=True)
    words = ["backfill", "a", "--from", stamp(latest), "--to", stamp(latest), "--include-unknown", *WHY]
    assert "no sign of reading CRONJOB_SLOT" in cronproof(*words, code=2).stderr
    assert "1 slot of" in cronproof(*words, "--force", "--dry-run").stdout
    assert namespace.list("Job") == []
    assert (
        "no sign of reading CRONJOB_SLOT" in cronproof("trigger", "a", "--slot", stamp(latest), *WHY).stderr
    )
