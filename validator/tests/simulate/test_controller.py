"""Which slots start. Rows are (slot, start, end, outcome), in minutes."""

from dataclasses import replace
from itertools import pairwise, takewhile
from operator import attrgetter
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cronproof.model.slots import NEVER, CalendarSlots
from cronproof.schedule import Schedule, fire_times
from cronproof.simulate.controller import simulate as play
from cronproof.simulate.model import (
    POLICIES,
    Failure,
    Run,
    Scenario,
    ScheduleEdit,
    Spec,
    TimeSpan,
    Work,
    merged,
)

TEXTBOOK = ("--schedule=*/3 * * * *", "--duration=5m", "--for=12m")
HOURLY = ("--schedule=0 * * * *", "--for=4h")


def test_under_allow_runs_overlap(simulate):
    assert simulate(*TEXTBOOK).rows == [
        (3, 3, 8, "on time"),
        (6, 6, 11, "overlapping"),
        (9, 9, 14, "overlapping"),
        (12, 12, 17, "overlapping"),
    ]


def test_under_replace_none_ever_finishes(simulate):
    assert simulate(*TEXTBOOK, "--policy=Replace").rows == [
        (at, at, at + 3, "replaced") for at in (3, 6, 9, 12)
    ]


def test_under_forbid_the_slot_starts_when_the_run_ends(simulate):
    result = simulate(*TEXTBOOK, "--policy=Forbid")
    assert result.rows == [
        (3, 3, 8, "on time"),
        (6, 8, 13, "late"),
        (9, None, None, "skipped"),
        (12, 13, 18, "late"),
    ]
    assert result.reason(2) == "Forbid: the previous run was still going; a later slot took its place"


@pytest.mark.parametrize(("deadline", "row"), [(121, (6, 8, 13, "late")), (120, (6, None, None, "skipped"))])
def test_unless_the_starting_deadline_has_passed(simulate, deadline, row):
    result = simulate(*TEXTBOOK, "--policy=Forbid", f"--starting-deadline={deadline}")
    assert result.rows[1] == row
    assert ("the starting deadline of 2m passed" in result.reason(1)) == (deadline == 120)


def test_deadline_zero_starts_nothing(simulate):
    assert {row[3] for row in simulate(*HOURLY, "--starting-deadline=0").rows} == {"skipped"}


@pytest.mark.parametrize("policy", POLICIES)
def test_a_run_that_ends_in_the_second_of_the_next_slot_is_over(simulate, policy):
    assert {row[3] for row in simulate(*HOURLY, "--duration=1h", f"--policy={policy}").rows} == {"on time"}


@pytest.mark.parametrize(("flag", "why"), [("--outage", "controller was down"), ("--suspend", "suspended")])
def test_only_the_latest_missed_slot_starts(simulate, flag, why):
    result = simulate(*HOURLY, flag, "1h..2h30m")
    assert result.rows[:3] == [
        (60, None, None, "skipped"),
        (120, 150, 151, "late"),
        (180, 180, 181, "on time"),
    ]
    assert why in result.reason(0)
    assert why in result.reason(1)


def test_a_span_holds_its_start_and_not_its_end(simulate):
    assert [row[3] for row in simulate(*HOURLY, "--suspend=1h..2h").rows[:2]] == ["skipped", "on time"]


@pytest.mark.parametrize(("until", "starts"), [("4m59s", True), ("5m", False)])
def test_the_look_back_can_miss_the_catch_up(simulate, until, starts):
    result = simulate("--schedule=1,2,4 * * * *", "--for=30m", f"--outage=0..{until}")
    assert [row[3] for row in result.rows] == ["skipped", "skipped", "late" if starts else "skipped"]
    assert ("look-back" in result.reason(2)) != starts


def test_a_suspended_manifest_waits_for_its_resume(simulate, saved, cronjob):
    path = saved(cronjob(spec={"suspend": True}))
    assert {row[3] for row in simulate(path, "--for=3h").rows} == {"skipped"}
    assert simulate(path, "--for=3h", "--resume=130m").rows[1] == (120, 130, 131, "late")


def test_suspending_leaves_a_run_alone(simulate):
    assert simulate(*HOURLY, "--duration=30m", "--suspend=70m..").rows[0] == (60, 60, 90, "on time")


@pytest.mark.parametrize("policy", ["Forbid", "Replace"])
def test_policies_do_not_see_a_manual_run(simulate, policy):
    result = simulate(*HOURLY, f"--policy={policy}", "--duration=20m", "--manual=50m", "--manual=130m")
    assert result.rows[:4] == [
        (None, 50, 70, "on time"),
        (60, 60, 80, "overlapping"),
        (120, 120, 140, "on time"),
        (None, 130, 150, "overlapping"),
    ]


def test_an_edit_starts_a_past_slot_when_the_old_timer_fires(simulate):
    assert simulate(*HOURLY, "--edit=100m=30 * * * *").rows == [
        (60, 60, 61, "on time"),
        (90, 120, 121, "late"),
        (150, 150, 151, "on time"),
        (210, 210, 211, "on time"),
    ]


def test_an_edit_to_a_sooner_slot_starts_no_past_one(simulate):
    assert [row[0] for row in simulate(*HOURLY, "--for=2h", "--edit=100m=15,45 * * * *").rows] == [60, 105]


def test_an_edit_drops_a_waiting_slot(simulate):
    result = simulate(*HOURLY, "--suspend=50m..70m", "--edit=65m=0 3 * * *")
    assert result.rows == [(60, None, None, "skipped"), (180, 180, 181, "on time")]
    assert "edited" in result.reason(0)


def test_every_counts_from_creation(simulate):
    result = simulate("--schedule=@every 90m", "--from=2027-01-04T00:07:13Z", "--for=3h")
    assert [run["slot"] for run in result["runs"]] == ["2027-01-04T01:37:13Z", "2027-01-04T03:07:13Z"]


def test_every_gets_one_job_a_minute(simulate):
    result = simulate("--schedule=@every 30s", "--for=2m", "--duration=6")
    assert [row[3] for row in result.rows] == ["on time", "on time", "skipped", "on time"]
    assert "named after its minute" in result.reason(2)


def test_every_never_starts_with_a_deadline_below_its_interval(simulate):
    assert [
        row[3] for row in simulate("--schedule=@every 1h", "--for=2h", "--starting-deadline=5m").rows
    ] == ["skipped"] * 2


def test_every_is_recounted_after_an_outage_longer_than_its_deadline(simulate):
    result = simulate("--schedule=@every 1h", "--for=5h", "--starting-deadline=70m", "--outage=10m..3h30m")
    assert [row for row in result.rows if row[1]] == [(200, 210, 211, "late"), (260, 260, 261, "on time")]


def test_clock_changes_skip_and_double_slots(simulate):
    def slots(start):
        result = simulate("--schedule=30 2 * * *", "--zone=Europe/Berlin", f"--from={start}")
        return [run["slot"] for run in result["runs"]] + result["cronjobs"][0]["notes"]

    assert slots("2027-03-27") == ["2027-03-27T01:30:00Z"]
    assert slots("2027-03-28") == ["A clock change skips the run of 2027-03-28 02:30."]
    assert slots("2027-10-31") == [
        "2027-10-31T00:30:00Z",
        "2027-10-31T01:30:00Z",
        "A clock change doubles the run of 2027-10-31 02:30.",
    ]


def test_a_replaced_pod_that_is_slow_to_stop_overlaps_the_next(simulate):
    result = simulate(*HOURLY, "--policy=Replace", "--hang=1h", "--stop-delay=20")
    assert result.rows[:2] == [(60, 60, 120, "replaced"), (120, 120, 121, "overlapping")]


@pytest.mark.parametrize("zone", ["Europe/Berlin", "Africa/Cairo", "America/Santiago", "Australia/Lord_Howe"])
@pytest.mark.parametrize("expression", ["*/30 0-3 * * *", "0 9,12 * * 5,6", "15 23 1-10 * 0"])
def test_the_slots_are_the_engines(zone, expression):
    schedule, start = Schedule(expression, zone), 1_704_070_000
    expected = list(takewhile(lambda fire: fire < start + 366 * 86400, fire_times(schedule, start)))
    slots = CalendarSlots(schedule, start)
    assert [slots.after(previous) for previous in [start, *expected[:-1]]] == expected


MINUTES = st.integers(0, 120).map(lambda minute: minute * 60)
SPANS = st.lists(
    st.builds(lambda start, length: TimeSpan(start, start + length), MINUTES, MINUTES | st.just(NEVER)),
    max_size=2,
).map(lambda spans: merged(TimeSpan(start, min(end, NEVER)) for start, end in spans))
SPECS = st.builds(
    Spec,
    schedule=st.sampled_from(["*/5 * * * *", "1,2,20 * * * *", "0 * * * *"]),
    policy=st.sampled_from(POLICIES),
    starting_deadline=st.none() | st.integers(0, 900),
    active_deadline=st.none() | st.integers(0, 900),
    backoff_limit=st.integers(0, 3),
    restarts_in_place=st.booleans(),
)
SCENARIOS = st.builds(
    Scenario,
    start=st.just(0),
    end=st.just(7200),
    pod_delay=st.integers(0, 30),
    stop_delay=st.integers(0, 60),
    outages=SPANS,
    suspensions=SPANS,
    faults=st.lists(st.builds(Failure, MINUTES, st.none() | MINUTES, st.booleans()), max_size=2).map(tuple),
    manual_runs=st.lists(MINUTES, max_size=2).map(tuple),
)


@settings(max_examples=200)
@given(SPECS, SCENARIOS, st.integers(1, 900))
def test_what_holds_in_any_scenario(spec, scenario, longest):
    timeline = play(spec, Work(1, longest, "seed"), scenario)
    scheduled = [run for run in timeline.runs if run.slot is not None]
    slots = takewhile(lambda slot: slot <= scenario.end, fire_times(Schedule(spec.schedule), 0))
    assert [run.slot for run in scheduled] == list(slots)
    assert len(timeline.runs) - len(scheduled) == len(scenario.manual_runs)
    for run in timeline.runs:
        assert run.reason or run.outcome == "on time"
        assert (run.start is None) == (run.outcome == "skipped")
        assert (run.end is None) == (run.outcome in ("skipped", "hung"))
        assert list(run.pods) == sorted(run.pods)
        assert run.attempts <= spec.backoff_limit + 1
    started = [run for run in scheduled if run.start is not None]
    for run in started:
        assert (
            0 <= run.start - run.slot < (NEVER if spec.starting_deadline is None else spec.starting_deadline)
        )
        assert not any(start <= run.start < end for start, end in scenario.outages + scenario.suspensions)
    if spec.policy != "Allow":
        assert all(earlier.end <= later.start for earlier, later in pairwise(started))


@settings(max_examples=200)
@given(SPECS, SCENARIOS, st.integers(1, 400), MINUTES)
def test_the_short_cut_for_quiet_slots_changes_nothing(spec, scenario, longest, edited):
    scenario = replace(scenario, edits=(ScheduleEdit(edited, "*/7 * * * *"),))

    def runs():
        return list(map(attrgetter(*Run.__slots__), play(spec, Work(1, longest, "seed"), scenario).runs))

    quick = runs()
    with patch("cronproof.simulate.controller._Controller._play_quiet_slots"):
        assert runs() == quick
