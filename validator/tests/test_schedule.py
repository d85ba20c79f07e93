from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise, takewhile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lint_support import oracle

from cronproof import Schedule, ScheduleError
from cronproof.schedule.calendar import nominal_gaps
from cronproof.schedule.clock_changes import disturbed_runs
from cronproof.schedule.grammar import parse
from cronproof.schedule.zones import load_zone, wall_text


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def accepted(expression):
    try:
        Schedule(expression)
    except ScheduleError:
        return False
    return True


def test_grammar_agrees_with_the_api_server():
    cases = oracle("schedule-grammar.jsonl")
    assert len(cases) == 350
    assert [case for case in cases if accepted(case["schedule"]) != case["accepted"]] == []


def test_fire_times_agree_with_the_controller():
    cases = oracle("schedule-times.jsonl")
    assert len(cases) == 2000
    for case in cases:
        fires = Schedule(case["schedule"], case["zone"]).after(datetime.fromisoformat(case["after"]))
        assert list(islice(fires, 8)) == [datetime.fromisoformat(fire) for fire in case["next"]], case


@pytest.mark.parametrize("zone", ["", "Local", "europe/berlin", "PST", "+02:00", "../zones", "Europe"])
def test_a_bad_zone_is_a_value_error(zone):
    with pytest.raises(ValueError, match="not an IANA time zone"):
        Schedule("@daily", zone)


def test_a_naive_instant_is_refused():
    with pytest.raises(ValueError, match="needs a time zone"):
        Schedule("@daily").after(at("2024-01-01").replace(tzinfo=None))


def test_the_search_crosses_a_day_that_never_happened():
    fire = next(Schedule("0 12 5 * *", "Pacific/Apia").after(at("2011-12-20")))
    assert fire == at("2012-01-04T22:00")


def test_the_search_ends_after_five_years():
    leap_day = Schedule("0 0 29 2 *")
    assert list(leap_day.after(at("2096-03-01"))) == []  # 2100 is no leap year
    assert next(leap_day.after(at("2099-01-01"))) == at("2104-02-29")


@pytest.mark.parametrize("expression", ["@daily", "@every 2000000h"])
def test_the_ends_of_time_do_not_overflow(expression):
    schedule = Schedule(expression, "Asia/Tokyo")
    assert list(schedule.after(datetime.max.replace(tzinfo=UTC))) == []
    assert next(schedule.after(datetime.min.replace(tzinfo=UTC))).year < 300


@pytest.mark.parametrize(
    ("expression", "zone", "expected"),
    [
        ("30 2 * * *", "Europe/Berlin", [("2024-03-31 02:30", "skipped"), ("2024-10-27 02:30", "repeated")]),
        ("30 2 * * 1-5", "Europe/Berlin", []),
        ("0 3 * * *", "Europe/Berlin", []),
        ("0 12 * * 5", "Africa/Cairo", [("2024-04-26 12:00", "skipped")]),
        ("0 12 * * 6", "America/Santiago", [("2024-09-08 12:00", "extra")]),
        (
            "0 9 * * *",
            "Australia/Lord_Howe",
            [("2024-04-07 09:00", "skipped"), ("2024-10-06 09:00", "skipped")],
        ),
    ],
)
def test_runs_disturbed_by_clock_changes(expression, zone, expected):
    year = int(at("2024-01-01").timestamp()), int(at("2025-01-01").timestamp())
    runs = disturbed_runs(parse(expression), load_zone(zone), *year)
    assert [(wall_text(run.wall), run.kind) for run in runs] == expected


def field(low, high):
    value = st.integers(low, high)
    values = st.lists(value, min_size=1, max_size=3).map(lambda items: ",".join(map(str, items)))
    return st.just("*") | values | st.integers(2, high).map("*/{}".format)


EXPRESSIONS = st.tuples(field(0, 59), field(0, 23), field(1, 31), field(1, 12), field(0, 6)).map(" ".join)
ODD_ZONES = ["Africa/Cairo", "America/Havana", "Australia/Lord_Howe", "Pacific/Apia", "Pacific/Chatham"]


@given(EXPRESSIONS, st.sampled_from(ODD_ZONES), st.integers(0, 2_000_000_000))
def test_fire_times_only_move_forward(expression, zone, start):
    instant = datetime.fromtimestamp(start, UTC)
    fires = [instant, *islice(Schedule(expression, zone).after(instant), 30)]
    assert all(earlier < later for earlier, later in pairwise(fires))


@settings(max_examples=60)
@given(
    field(0, 23),
    field(0, 6),
    st.sampled_from([*ODD_ZONES, "America/Santiago", "America/Nuuk", "Europe/London"]),
)
def test_disturbed_runs_are_the_difference_from_a_steady_clock(hours, weekdays, name):
    expression, zone = f"20,50 {hours} * 3-4,9-11 {weekdays}", load_zone(name)

    def walls(zone_name, offset):
        fires = takewhile(
            lambda fire: fire < at("2024-12-15"), Schedule(expression, zone_name).after(at("2024-02-01"))
        )
        return Counter(offset(int(fire.timestamp())) for fire in fires)

    real, steady = walls(name, zone.wall), walls("UTC", int)
    runs = disturbed_runs(
        parse(expression), zone, int(at("2024-02-01").timestamp()), int(at("2024-12-15").timestamp())
    )
    assert [run.wall for run in runs] == sorted((real - steady) | (steady - real))


@settings(max_examples=15)
@given(st.tuples(st.just("7"), st.sampled_from(["3", "3,20"]), field(1, 31), field(1, 12), field(0, 6)))
def test_nominal_gaps_are_the_extremes_of_real_gaps(fields):
    expression, start = " ".join(fields), at("2001-01-01")
    fires = takewhile(lambda fire: fire < start + timedelta(days=365 * 33), Schedule(expression).after(start))
    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(fires)]
    assert nominal_gaps(parse(expression)) == ((min(gaps), max(gaps)) if gaps else None)


@settings(max_examples=500)
@given(st.text("0123456789*?/,-+ @everyhmsTZ.janmon\t\u00a0\u0665", max_size=24))
def test_any_text_is_parsed_or_refused(text):
    if accepted(text):
        assert all(fire > at("2024-01-01") for fire in islice(Schedule(text).after(at("2024-01-01")), 2))
