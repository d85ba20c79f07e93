"""The reasoning of the period drills, on jobs that are plain functions."""

from datetime import UTC, datetime, timedelta
from hashlib import sha256
from itertools import count
from types import SimpleNamespace

import pytest

from cronproof import Schedule
from cronproof_e2e.drill.checker import Expectation
from cronproof_e2e.drill.dates import dates_in
from cronproof_e2e.drill.drills.catch_up import skipped_slot
from cronproof_e2e.drill.drills.periods import late_slot
from cronproof_e2e.drill.drills.plan import Plan
from cronproof_e2e.drill.effects import Effects, printed
from cronproof_e2e.drill.record import TrialRecord
from cronproof_e2e.drill.results import Failed, Inconclusive, Noted, Stop

NOW = datetime.now(UTC)
DAY = timedelta(days=1)


class PaperTrial:
    """`job(slot, due)` gives the effects, where `due` are the dates that `reset` gave the items."""

    def __init__(self, job, offsets=None, reset_text=""):
        self.job, self.offsets = job, offsets
        self.subject = SimpleNamespace(
            slot=NOW.replace(minute=0, second=0, microsecond=0), schedule=Schedule("@hourly"), name="job"
        )
        self.file = SimpleNamespace(reset_text="$CRONJOB_SLOT" if offsets else reset_text, catch_up=False)
        self.pace, self.note = SimpleNamespace(is_direct=True), str

    def reset(self, slot=None):
        self.due = [(slot or self.subject.slot) + days * DAY for days in self.offsets or ()]
        self.lines = []
        return Effects()

    def run_once(self, slot=None):
        slot = slot or self.subject.slot
        lines = self.job(slot, self.due)  # None: it fails
        self.lines += lines or []
        return SimpleNamespace(name=f"job-{minutes(slot)}", is_complete=lines is not None, ending="failed")

    def effects(self):
        return printed("\n".join(self.lines))

    def plan(self, runs=1):
        return Plan(
            SimpleNamespace(before=Effects(), expected=Expectation([self.clean_run() for _ in range(runs)]))
        )

    def clean_run(self):
        self.reset()
        self.run_once()
        return TrialRecord(effects=self.effects())


def minutes(instant):
    return int(instant.timestamp()) // 60


def digest(instant):
    return sha256(f"{instant:%F}".encode()).hexdigest()


def expire(due, cutoff, label=""):
    return [f"expired {number} {label}" for number, date in enumerate(due) if date <= cutoff]


def verdict(trial, runs=1):
    try:
        late_slot(trial, trial.plan(runs))
    except Stop as stop:
        return stop.verdict
    return "pass"


JOBS = {
    "the slot's day": ("pass", lambda slot, _: [f"{slot:%F}"]),
    "the slot's month": ("pass", lambda slot, _: [f"{slot:%Y-%m}"]),
    "a hash of the slot": ("pass", lambda slot, _: [digest(slot)]),
    "a due date that lands near today": ("pass", lambda slot, _: [f"due {slot + 35 * DAY:%F}"]),
    "today": ("fail", lambda *_: [f"{NOW:%F}"]),
    "yesterday, in a file name": ("fail", lambda *_: [f"report_{NOW - DAY:%Y%m%d}.csv"]),
    "this month": ("fail", lambda *_: [f"{NOW:%Y-%m}"]),
    "last month": ("fail", lambda *_: [f"{NOW.replace(day=1) - DAY:%Y-%m}"]),
    "this hour, in Unix time": ("fail", lambda *_: [f"{minutes(NOW) // 60 * 3600}"]),
    "today, beside the slot": ("fail", lambda slot, _: [f"{slot:%F} {NOW:%d.%m.%Y}"]),
    "no period": ("skipped", lambda *_: ["done"]),
    "a fixed date": ("skipped", lambda *_: ["2020-01-01"]),
    "a hash of today": ("skipped", lambda *_: [digest(NOW)]),
    "a hash of today, and the Job's name": (
        "skipped",
        lambda slot, _: [f"job-{minutes(slot)} {digest(NOW)}"],
    ),
    "drops a late slot": ("skipped", lambda slot, _: [f"{slot:%F}"] * (NOW - slot < DAY)),
}


@pytest.mark.parametrize("name", JOBS)
def test_a_period_in_the_effects(name):
    expected, job = JOBS[name]
    assert verdict(PaperTrial(job)) == expected


@pytest.mark.parametrize(
    ("expected", "offsets", "job"),
    [
        ("pass", [-1, 1], lambda slot, due: expire(due, slot)),
        ("pass", [-1], lambda slot, due: ["loaded"] if due == [slot - DAY] else None),
        ("fail", [-1, 1], lambda _, due: expire(due, NOW)),
        ("fail", [-1], lambda _, due: expire(due, NOW)),
        ("fail", [-1, 1], lambda slot, due: expire(due, NOW, label=f"{slot:%F}")),
        ("pass", [-1], lambda slot, due: expire(due, slot)),
        ("pass", [-400], lambda slot, due: expire(due, slot - 90 * DAY, label=f"{slot:%F}")),
        ("fail", [-1, 0.01], lambda slot, due: expire(due, NOW + DAY, label=f"{slot:%F}")),
        ("fail", [-1], lambda slot, due: expire(due, NOW, label=f"{slot:%F}")),
        ("pass", [-1, 1], lambda slot, due: [f"copied {n} for {slot:%F}" for n, _ in enumerate(due)]),
        ("skipped", [-1, 1], lambda _, due: [f"copied {date:%F}" for date in due]),
    ],
    ids=[
        "by the slot",
        "needs the input of its slot",
        "by the clock",
        "by the clock, all due",
        "only labelled by the slot",
        "by the slot, all due",
        "by the slot, all long due",
        "only labelled by the slot, both due by now",
        "only labelled by the slot, all due",
        "labelled by the slot, and takes all the data",
        "no period",
    ],
)
def test_a_period_that_selects_the_data(expected, offsets, job):
    assert verdict(PaperTrial(job, offsets)) == expected


def test_the_name_of_its_pod_is_no_period():
    pods = count(1000)
    assert verdict(PaperTrial(lambda slot, _: [f"by job-{minutes(slot)}-x{next(pods)}"]), runs=3) == "skipped"


def test_a_date_that_reset_may_have_written_is_not_held_against_the_job():
    assert verdict(PaperTrial(JOBS["today"][1], reset_text="INSERT ... now()")) == "inconclusive"


def test_a_reset_that_reads_the_clock_does_not_turn_a_failure_into_a_pass():
    job = JOBS["today, beside the slot"][1]
    assert verdict(PaperTrial(job, reset_text="UPDATE ... now()")) == "inconclusive"
    assert verdict(PaperTrial(JOBS["the slot's day"][1], reset_text="UPDATE ... now()")) == "pass"


def test_a_clock_that_turns_between_two_runs_is_not_taken_for_the_slot(monkeypatch):
    clock = [0]

    def job(*_):
        clock[0] += 25
        return [f"tick {max(clock[0], 74) // 75 + max(clock[0], 74) // 100}"]

    monkeypatch.setattr(
        "cronproof_e2e.drill.drills.periods.time", SimpleNamespace(time=lambda: clock[0] + 30)
    )
    assert verdict(PaperTrial(job)) == "fail"


@pytest.mark.parametrize(
    "text",
    [
        "2026-3-14-7:5:9",
        *("2026-03-14", "2026-03-14T23:00:00+01:00", "20260314", "backup-20260314-0300.sql", "2026/03/14"),
        *("14.03.2026", "3/14/2026", "14 Mar 2026", "March 14, 2026", "Sat Mar 14 03:00:00 UTC 2026"),
        *("1773457200", "1773457200000", "29557620"),
    ],
)
def test_dates_are_found(text):
    assert [f"{date:%F}" for date in dates_in(printed(f"a|{text}|7")).values()] == ["2026-03-14"]


@pytest.mark.parametrize("catch_up", [True, False])
def test_a_job_that_keeps_to_its_period_fails_a_skipped_slot_only_if_it_should_catch_up(catch_up):
    trial = PaperTrial(lambda slot, _: [f"billed {slot:%F %R}"])
    trial.file.catch_up = catch_up
    with pytest.raises(Failed if catch_up else Noted, match="1 line missing" if catch_up else "backfill"):
        skipped_slot(trial, trial.plan())


def test_a_job_that_fails_undisturbed_for_an_earlier_slot_is_not_skipped():
    trial = PaperTrial(lambda slot, _: ["done"] if NOW - slot < timedelta(hours=1) else None)
    with pytest.raises(Inconclusive, match="the job failed"):
        skipped_slot(trial, trial.plan())
