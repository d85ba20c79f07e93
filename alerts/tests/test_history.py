"""What became of each slot, from a CronJob, its Jobs and its record. Times are hours since the first slot."""

import json
from pathlib import Path

import pytest

from cronproof.model.causes import JobEvents, run_of
from cronproof.model.cronjob import CronJob
from cronproof.model.evidence import bring_up_to_date
from cronproof.model.history import History
from cronproof.model.live import LiveCronJob, moment
from cronproof.model.record import Author, Hold, Record, RunRecord
from cronproof.model.record_format import MAX_BYTES, RECORD_ANNOTATION, text_of
from cronproof.model.runs import MANUAL, SLOT_ANNOTATION, job_from, stamp
from cronproof.model.slots import job_name
from cronproof.support.errors import CronproofError
from cronproof_alerts.sources.records import stored_record

ZERO = 1767225600
ANA = Author("backfill", "ana", "INC-42")
PAUSE = ANA._replace(command="pause")


def at(hours):
    return ZERO + round(hours * 3600)


def text(hours):
    return None if hours is None else stamp(moment(at(hours)))


def cronjob(slot, success, record=None, **spec):
    pod = {"containers": [{"name": "job"}]}
    spec = {"schedule": "0 * * * *", "jobTemplate": {"spec": {"template": {"spec": pod}}}, **spec}
    metadata = {
        "name": "a",
        "namespace": "ns",
        "uid": "1",
        "creationTimestamp": text(-0.5),
        "annotations": {},
    }
    made = CronJob({"metadata": metadata, "spec": spec})
    made.manifest["status"] = {"lastScheduleTime": text(slot), "lastSuccessfulTime": text(success)}
    if record:
        metadata["annotations"][RECORD_ANNOTATION] = text_of(record, made)
    return made


def job(slot, result, *, by_hand=None, ended=None):
    started = slot if by_hand is None else by_hand
    name = job_name("a", moment(at(slot))) if by_hand is None else f"a-m{by_hand}"
    when = None if slot is None else moment(at(slot))
    made = job_from(cronjob(None, None), name, slot=when, annotations={} if by_hand is None else MANUAL)
    made["metadata"]["creationTimestamp"] = text(started)
    condition = {
        "type": result,
        "status": "True",
        "reason": "Why",
        "lastTransitionTime": text(ended or started + 0.01),
    }
    return made | {"status": {"conditions": [condition] if result else []}}


def history(manifest, jobs, now):
    live = LiveCronJob(manifest.manifest)
    record = stored_record(None, live)
    bring_up_to_date(record, live, [run_of(one, "a") for one in jobs], at(now))
    return History(live, record, at(now))


def states(found):
    return " ".join(slot.state for slot in found.slots(at(-5), found.now))


def test_a_success_by_hand_does_not_hide_the_slots_that_are_still_owed():
    before = history(cronjob(6, 0.01), [job(0, "Complete"), job(6, "Failed")], 6.5)
    assert states(before) == "succeeded missed missed missed missed missed failed"
    reruns = [job(1, "Complete", by_hand=6.6), job(2, "Complete", by_hand=6.7)]
    during = history(cronjob(6, 6.71, before.record), reruns, 6.8)
    after = history(cronjob(8, 8.01, during.record), [job(8, "Complete")], 8.5)
    assert states(after) == "succeeded succeeded succeeded missed missed missed failed unknown succeeded"
    assert [slot.time for slot in after.owed()] == [at(3), at(4), at(5), at(6)]


@pytest.mark.parametrize(
    ("manifest", "jobs", "expected", "why"),
    [
        (cronjob(3, 3.01), [job(3, "Complete")], "unknown unknown unknown succeeded", "its Job is gone"),
        (cronjob(3, 0.01, successfulJobsHistoryLimit=0), [], "unknown unknown unknown unknown", "is gone"),
        (cronjob(0, 0.01, suspend=True), [], "unknown skipped skipped skipped", "suspended"),
        (
            cronjob(0, 0.01, startingDeadlineSeconds=60),
            [],
            "unknown skipped skipped skipped",
            "deadline of 1m",
        ),
        (
            cronjob(0, None, concurrencyPolicy="Forbid"),
            [job(0, None)],
            "running skipped skipped waiting",
            "Forbid",
        ),
        (
            cronjob(2, 3.2, concurrencyPolicy="Forbid", startingDeadlineSeconds=1000),
            [job(0, "Complete", ended=2.1)],
            "succeeded skipped unknown skipped",
            "a-29453760 was still running",
        ),
        (
            cronjob(3, 3.21),
            [job(3, "Failed"), job(None, "Complete", by_hand=3.2)],
            "unknown " * 3 + "unknown",
            "older ones are deleted",
        ),
    ],
)
def test_a_slot_is_owed_only_on_proof(manifest, jobs, expected, why):
    found = history(manifest, jobs, 3.5)
    assert states(found) == expected
    assert why in found.slots(at(1), at(1))[0].why


def test_a_pause_explains_its_slots_after_the_resume():
    paused = history(cronjob(0, 0.01, suspend=True), [], 3.5)
    paused.record.holds = {"1": Hold("1", at(0.5), at(9), PAUSE, end=at(3.5))}
    found = history(cronjob(3, 3.6, paused.record), [], 3.7)
    assert [(slot.time, slot.why) for slot in found.owed()] == [
        (at(n), "paused by ana (INC-42)") for n in (1, 2)
    ]


def test_an_interval_counts_from_its_last_slot():
    found = history(cronjob(1, None, schedule="@every 90m", suspend=True), [job(1, "Failed")], 4.5)
    assert [slot.time for slot in found.owed()] == [at(1), at(2.5), at(4)]


@pytest.mark.parametrize(("success", "result"), [(0.01, "failed"), (3.3, "unknown")])
def test_a_run_whose_job_went_unseen(success, result):
    record = history(cronjob(3, 0.01), [], 3.1).record
    record.runs["a-m1"] = RunRecord("a-m1", at(1), at(3.2), author=ANA)
    found = history(cronjob(3, success, record), [], 3.5)
    assert found.slots(at(1), at(1))[0].state == result


def test_the_record_is_bounded_and_what_it_drops_is_not_owed_again():
    record, author = (
        history(cronjob(3000, None), [], 3000.5).record,
        Author("backfill", "é" * 300, "é" * 1000),
    )
    for hour in range(3001):
        record.add_run(
            RunRecord(f"a-m{hour:07}", at(hour), at(3001) + hour, "succeeded", at(3002), "", author)
        )
    manifest = cronjob(3000, 3002, record)
    assert len(manifest.annotations[RECORD_ANNOTATION].encode()) <= MAX_BYTES
    assert set(states(history(manifest, [], 3000.9)).split()) == {"unknown", "succeeded"}


@pytest.mark.parametrize(
    "change",
    [{"version": 3}, {"runs": [[1]]}, {"spans": [["x", 1, "", 0]]}, {"seen": 1e99}, {"holds": 3}],
)
def test_a_damaged_record_is_named(change):
    manifest = cronjob(1, None, history(cronjob(1, None), [], 2).record)
    manifest.annotations[RECORD_ANNOTATION] = json.dumps(
        json.loads(manifest.annotations[RECORD_ANNOTATION]) | change
    )
    with pytest.raises(CronproofError, match="cronproof/history of a is damaged"):
        history(manifest, [], 2)


def test_a_longer_deadline_may_have_started_the_last_skipped_slot():
    record = history(cronjob(0, 0.01, startingDeadlineSeconds=300), [], 2.3).record
    for deadline, owed in ((300, [at(1), at(2)]), (3000, [at(1)])):
        found = history(cronjob(5, 5.01, record, startingDeadlineSeconds=deadline), [], 5.5)
        assert [slot.time for slot in found.owed()] == owed


def test_a_long_backfill_does_not_erase_the_rest_of_its_debt():
    record = history(cronjob(830, None), [job(830, "Failed")], 830.5).record
    for hour in range(800):
        name = f"a-m{hour:07}"
        record.add_run(RunRecord(name, at(hour), at(830.5) + hour, "succeeded", at(830.8), "", ANA))
    found = history(cronjob(830, 830.8, record), [], 830.9)
    assert [slot.time for slot in found.owed()] == [at(hour) for hour in range(800, 831)]


def test_failures_that_a_later_success_hid_stay_owed():
    found = history(cronjob(7, 7.01), [job(0, "Complete"), job(6, "Failed"), job(7, "Complete")], 7.5)
    assert [slot.time for slot in found.unsettled()] == [at(hour) for hour in range(1, 7)]


def test_a_pause_that_ended_some_other_way_does_not_come_back():
    record = history(cronjob(0, 0.01), [], 0.5).record
    record.holds["1"] = Hold("1", at(0.5), at(2), PAUSE)
    assert history(cronjob(0, 0.01, record, suspend=True), [], 196).record.pause
    assert not history(cronjob(195, 195.01, record, suspend=True), [], 196).record.pause


def test_a_last_run_at_another_hour_puts_the_controllers_zone_in_doubt():
    manifest = cronjob(1, 1.01, schedule="0 2 * * *").manifest
    assert "--time-zone" in LiveCronJob(manifest).zone_doubt
    assert not LiveCronJob(manifest, "Europe/Berlin").zone_doubt


def test_an_impossible_slot_on_a_job_is_no_slot():
    rerun = job(1, "Failed", by_hand=1.2)
    rerun["metadata"]["annotations"][SLOT_ANNOTATION] = "2026-02-30T00:00:00Z"
    assert [run.slot for run in history(cronjob(1, None), [rerun], 1.5).record.runs.values()] == [None]


def test_the_record_of_version_1_is_read_whole():
    manifest = cronjob(8, 8.01, suspend=True)
    manifest.annotations[RECORD_ANNOTATION] = (Path(__file__).parent / "record-v1.json").read_text()
    for _ in ("as it was written", "as it is written now"):
        found = history(manifest, [], 8.5)
        assert states(found) == "succeeded succeeded failed missed missed missed failed unknown unknown"
        assert [(run.name, run.why, run.author) for run in found.runs[-2:]] == [
            ("a-m6.6", "", Author("kubectl")),
            ("a-m6.7", "Why", Author("kubectl")),
        ]
        assert [hold[1:4] for hold in found.record.holds.values() if hold.author] == [(at(6.5), at(9), PAUSE)]
        manifest = cronjob(8, 8.01, found.record, suspend=True)


def test_a_rerun_that_an_event_told_of_first_still_counts_for_its_slot():
    live, record = LiveCronJob(cronjob(2, 2.21).manifest), Record()
    jobs = [run_of(one, "a") for one in (job(1, "Failed"), job(1, "Complete", by_hand=2.2))]
    bring_up_to_date(record, live, jobs, at(2.5), recalled=[jobs[1]._replace(slot=None, author=None)])
    assert History(live, record, at(2.5)).slots(at(1), at(1))[0].state == "succeeded"


def test_the_cause_of_a_failed_mount_is_not_what_the_kubelet_says_as_it_forgets_the_pod():
    def event(kind, name, reason, message):
        metadata = {"creationTimestamp": "2027-01-01T00:00:00Z"}
        about = {"involvedObject": {"kind": kind, "name": name}, "metadata": metadata}
        return about | {"reason": reason, "message": message, "type": "Warning"}

    events = [
        event("Job", "a-1", "SuccessfulCreate", "Created pod: a-1-x"),
        event("Pod", "a-1-x", "FailedMount", 'secret "absent" not found'),
        event("Pod", "a-1-x", "FailedMount", 'object "billing"/"absent" not registered'),
    ]
    assert JobEvents(events).causes("a-1") == ['FailedMount: secret "absent" not found']
