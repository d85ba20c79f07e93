import pytest

from cronproof.model.causes import pod_causes
from cronproof.model.evidence import bring_up_to_date
from cronproof.model.history import History
from cronproof.model.live import LiveCronJob, seconds
from cronproof.model.record import Author, Hold, Record, RunRecord
from cronproof.model.slots import NEVER
from cronproof.schedule.times import utc_text
from cronproof_alerts.judge import judge, with_debts

# March 2026; New York's clocks skip 02:00 on the Sunday.
DAYS = {"Thu": 5, "Fri": 6, "Sat": 7, "Sun": 8, "Mon": 9}


def at(text):
    day, clock = text.split()
    return seconds(f"2026-03-{DAYS[day]:02}T{clock}Z")


def job(schedule, zone=None, last_slot=None, last_success=None, grace=None, suspend=False, **writes):
    """`writes` gives the time at which a manager set the fields in the keyword."""
    metadata = {"namespace": "ns", "name": "a", "creationTimestamp": utc_text(at("Thu 00:00"))}
    metadata["annotations"] = {"cronproof/grace-seconds": grace} if grace else {}
    metadata["managedFields"] = [
        {
            "time": utc_text(at(time)),
            "fieldsV1": {"f:spec": {f"f:{name}": {} for name in names.split("_")[1:]}},
        }
        for names, time in writes.items()
    ]
    times = {"lastScheduleTime": last_slot, "lastSuccessfulTime": last_success}
    status = {key: utc_text(at(time)) for key, time in times.items() if time}
    return {
        "metadata": metadata,
        "spec": {"schedule": schedule, "timeZone": zone, "suspend": suspend},
        "status": status,
    }


def judged(manifest, now, runs=(), zone="Etc/UTC", record=None):
    live, record = LiveCronJob(manifest, zone), record or Record()
    bring_up_to_date(record, live, runs, now)
    return judge(History(live, record, now), 3600)


def run(name, started, result="running", why=""):
    return RunRecord(
        name, at(started), at(started), result, 0 if result == "running" else at(started) + 1, why
    )


@pytest.mark.parametrize(
    ("cronjob", "last_quiet_instant"),
    [
        (job("*/15 * * * *"), "Thu 01:15"),
        (job("*/15 * * * *", last_success="Thu 03:01", last_slot="Thu 04:15"), "Thu 04:15"),
        (job("*/15 * * * *", last_success="Thu 03:00"), "Thu 04:15"),
        (job("*/15 * * * *", grace="60"), "Thu 00:16"),
        (job("0 9 * * 1-5", last_success="Fri 09:05"), "Mon 10:00"),
        (job("0 9 * * *", "Asia/Tokyo", last_success="Fri 00:05"), "Sat 01:00"),
        (job("CRON_TZ=Asia/Tokyo 0 9 * * *", last_success="Fri 00:05"), "Sat 01:00"),
        (job("30 2 * * *", "America/New_York", last_success="Sat 07:35"), "Mon 07:30"),
        (job("0 0 1 * SAT"), "Sat 01:00"),
        (job("@every 2h", last_slot="Thu 02:00", last_success="Thu 02:40"), "Thu 05:00"),
        (job("@every 2h", last_slot="Thu 08:00", last_success="Thu 02:40"), "Thu 05:00"),
        (job("0 3 * * *", set_suspend="Sat 12:00"), "Sat 13:00"),
        (job("0 3 * * *", set_suspend="Thu 01:00"), "Thu 04:00"),
        (job("0 9 * * *", last_success="Thu 03:05", set_schedule="Thu 12:00"), "Fri 10:00"),
        (job("0 9 * * *", last_slot="Thu 03:00", set_schedule="Thu 03:30"), "Thu 04:00"),
        # A deployment is no resume.
        (job("0 3 * * *", last_slot="Thu 03:00", set_suspend_jobTemplate="Thu 12:00"), "Thu 04:00"),
    ],
)
def test_overdue_from_one_second_after_the_grace(cronjob, last_quiet_instant):
    now = at(last_quiet_instant)
    assert judged(cronjob, now).state in ("due", "failing")
    assert judged(cronjob, now + 1).state == "overdue"


@pytest.mark.parametrize(
    ("cronjob", "state", "due"),
    [
        (job("0 9 * * 1-5", last_success="Fri 09:05"), "ok", at("Mon 08:00")),
        (job("* * * * *", suspend=True), "suspended", NEVER),
        (job("0 0 30 2 *"), "never", NEVER),
        (job("61 * * * *"), "unknown", NEVER),
        (job("@daily", "Mars/Olympus"), "unknown", NEVER),
        (job("@daily", grace="1h"), "unknown", NEVER),
    ],
)
def test_other_states(cronjob, state, due):
    standing = judged(cronjob, at("Sun 12:00"), zone="Europe/Berlin")
    assert (standing.state, standing.due) == (state, due)


@pytest.mark.parametrize(
    ("now", "runs", "state", "why"),
    [
        ("Fri 03:01", [], "due", ""),
        ("Fri 03:30", [run("j", "Fri 03:00")], "running", ""),
        ("Fri 03:30", [run("old", "Thu 01:00", "failed")], "failing", "no Job was started"),
        (
            "Fri 03:30",
            [run("j", "Fri 03:00", "failed", "exit code 3")],
            "failing",
            "Job j failed (exit code 3)",
        ),
        (
            "Fri 03:30",
            [run("j", "Fri 03:00", why="Unschedulable")],
            "failing",
            "Job j is unfinished after 30m (Unschedulable)",
        ),
        ("Fri 03:30", [run("j", "Thu 03:00")], "failing", "Job j is unfinished after 1d"),
        (
            "Fri 05:00",
            [run("k", "Fri 04:00", "failed", "OOMKilled"), run("j", "Fri 03:00", "failed")],
            "overdue",
            "Job k failed (OOMKilled), the last of 2 failed Jobs",
        ),
    ],
)
def test_reasons(now, runs, state, why):
    standing = judged(job("0 3 * * *", last_success="Thu 03:05"), at(now), runs)
    assert (standing.state, standing.reason.partition(" ago: ")[2]) == (state, why)


def test_it_is_not_ok_while_the_last_run_failed_or_a_slot_is_owed():
    cronjob = job("0 3 * * *", last_slot="Fri 03:00", last_success="Fri 03:30")
    failed = run("j", "Fri 03:00", "failed")
    rerun = RunRecord(
        "m", at("Thu 03:00"), at("Fri 03:20"), "succeeded", at("Fri 03:30"), "", Author("trigger")
    )
    assert judged(cronjob, at("Fri 05:00"), [failed, rerun]).state == "failing"

    cronjob = job("0 3 * * *", last_slot="Sat 03:00", last_success="Sat 03:01")
    standing = judged(cronjob, at("Sat 05:00"), [failed, run("k", "Sat 03:00", "succeeded")])
    assert (standing.state, standing.needs_action) == ("ok", False)
    standing = with_debts(standing, standing.history.unsettled())
    assert (standing.state, standing.needs_action) == ("behind", True)


@pytest.mark.parametrize(("command", "state"), [("pause", "suspended"), ("backfill", "overdue")])
def test_only_a_pause_silences_a_job_and_restarts_its_grace(command, state):
    def record(end):
        return Record(holds={"1": Hold("1", at("Fri 12:00"), at("Fri 13:00"), Author(command), end=end)})

    held = job("0 3 * * *", suspend=True)
    assert judged(held, at("Fri 12:30"), record=record(0)).state == state
    assert judged(held, at("Fri 13:01"), record=record(0)).is_pause_expired
    after = judged(job("0 3 * * *"), at("Fri 12:40"), record=record(at("Fri 12:35")))
    assert (after.state == "overdue") == (command == "backfill")


def test_a_deployment_may_have_edited_the_schedule_so_no_slot_before_it_is_owed():
    deployed = job(
        "* * * * *", last_slot="Fri 00:00", last_success="Fri 00:01", set_schedule_jobTemplate="Fri 12:00"
    )
    standing = judged(deployed, at("Fri 12:00") + 30)
    assert (standing.state, standing.history.owed()) == ("ok", [])


def test_a_pod_on_its_way_has_no_trouble():
    states = [
        {"waiting": {"reason": "PodInitializing"}},
        {"terminated": {"exitCode": 0}},
        {"terminated": {"exitCode": 78}},
    ]
    pod = {"status": {"containerStatuses": [{"state": state} for state in states]}}
    assert list(pod_causes(pod)) == ["exit code 78"]
