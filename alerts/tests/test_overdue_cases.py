"""`status`, `simulate` and the exporter find, to the minute, the spans of the table that tests the rules."""

import json
from collections import defaultdict

import pytest

from alert_source.overdue_cases import GROUPS, minutes, played
from cronproof.model.evidence import bring_up_to_date, note_watched
from cronproof.model.history import History
from cronproof.model.live import LiveCronJob
from cronproof.model.record import Record
from cronproof.model.slots import NEVER
from cronproof.simulate.model import PAST_SLOT, Run, Scenario, ScheduleEdit, TimeSpan, merged
from cronproof.simulate.overdue import overdue_spans
from cronproof_alerts.exporter.cronjobs import WatchedCronJobs
from cronproof_alerts.exporter.findings import Findings
from cronproof_alerts.exporter.runs import RunCauses
from cronproof_alerts.judge import judge

YEAR_2026 = 1767225600
CASES = {name: (case, minutes(group["until"])) for group in GROUPS for name, case in group["cases"].items()}


def expected(case, end):
    spans = case.get("exact", case.get("firing", ()))
    return [
        m for start, stop in spans for m in range(minutes(start), end + 1 if stop == "end" else minutes(stop))
    ]


def in_2026(manifest):
    """The first second of 1970 would be taken for "never". 2026 starts on a Thursday too."""
    return json.loads(json.dumps(manifest).replace('"1970-', '"2026-'))


@pytest.mark.parametrize("name", CASES)
def test_status(name):
    """With a record that is brought up to date at each change."""
    case, end = CASES[name]
    overdue, records, before = [], defaultdict(Record), None
    for now, job in played(case, end):
        clock = YEAR_2026 + now * 60
        if before != (before := job.manifest(name)):
            live = LiveCronJob(in_2026(before))
            note_watched(record := records[live.uid], live, live.last_slot, clock)
            bring_up_to_date(record, live, (), clock)
        standing = judge(History(live, record, clock + 30), 3600)
        overdue += [now] * (job.exists and standing.state == "overdue")
    assert overdue == expected(case, end)


@pytest.mark.parametrize("name", [name for name in CASES if "deleted" not in name])
def test_simulate(name):
    """From the table's runs: the simulator's own controller is tested against a real one."""
    case, end = CASES[name]
    runs, edits, suspended, schedule = {}, [], [], case["schedule"]
    for now, job in played(case, end):
        if schedule != (schedule := job.settings["schedule"]):
            edits.append(ScheduleEdit(now * 60, schedule))
        is_interval = schedule.startswith("@every")
        if now and (now % job.slot_after(0) == 0 if is_interval else job.slot_after(now - 1) == now):
            runs[now] = Run(now * 60)
        if job.last_slot and job.last_slot not in runs:
            run = runs[job.last_slot] = Run(job.last_slot * 60)
            run.start, run.reason = now * 60, PAST_SLOT
        if job.last_success == now:
            run = runs[now + 0.5] = Run(None)
            run.end, run.outcome = now * 60, "on time"
        suspended += [TimeSpan(now * 60, now * 60 + 60)] * job.settings["suspend"]
    scenario = Scenario(0, end * 60, edits=tuple(edits))
    spans = overdue_spans(
        [runs[key] for key in sorted(runs)], merged(suspended), scenario, case.get("grace", 60) * 60
    )
    found = [m for start, stop in spans for m in range(start // 60, end + 1 if stop == NEVER else stop // 60)]
    assert found == expected(case, end)


@pytest.mark.parametrize("name", CASES)
def test_exporter(name):
    """It watches the API server, so the comings and goings of kube-state-metrics are nothing to it."""
    case, end = CASES[name]
    tracked, findings, overdue, paging = WatchedCronJobs(), Findings(RunCauses()), [], set()
    before = None
    for now, job in played(case, end):
        clock = YEAR_2026 + now * 60
        if before != (before := job.manifest(name)):
            latest = tracked.observe(in_2026(before), clock, False)
        watched = {"uid": latest} if job.exists else {}
        values = {sample.name: sample.value for _, sample in findings.samples(watched, {}, {}, clock + 30)}
        overdue += [now] * (
            job.exists and values["cronjob:seen_at:seconds"] > values["cronjob:overdue_at:seconds"]
        )
        paging |= {now} if "CronJobOverdue" in values else set()
    assert overdue == expected(case, end)
    assert {now for now in overdue if set(range(now - 6, now)) <= set(overdue)} <= paging <= set(overdue)
    assert not [
        now
        for now in paging
        for start, stop in case.get("silent", ())
        if minutes(start) <= now <= minutes(stop)
    ]
