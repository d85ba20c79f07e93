"""Which days a schedule fires on, and the gaps between its runs on a clock that never changes."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import NamedTuple

from cronproof.schedule.grammar import Every, Fields

_MONTH_LENGTHS = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_CYCLE_YEARS = range(2001, 2029)  # dates and weekdays repeat after 28 years; this one starts on a Monday
_CYCLE_DAYS = 28 * 365 + 7


class Gaps(NamedTuple):
    shortest: int
    longest: int


def is_possible(fields: Fields) -> bool:
    """Whether any date ever matches."""
    if not (fields.minutes and fields.hours and fields.months):
        return False
    if fields.either_day and fields.weekdays:
        return True
    if not (fields.days and (fields.either_day or fields.weekdays)):
        return False
    return fields.days[0] <= 29 or any(fields.days[0] <= _MONTH_LENGTHS[month - 1] for month in fields.months)


def nominal_gaps(timing: Fields | Every) -> Gaps | None:
    """The shortest and longest seconds between runs, leaving clock changes aside. None if it never runs."""
    if isinstance(timing, Every):
        return Gaps(timing.seconds, timing.seconds)
    if not is_possible(timing):
        return None
    days = _day_gaps(timing.days, timing.months, timing.weekdays, timing.either_day)
    minutes, hours = timing.minutes, timing.hours
    within_hour = minutes[-1] - minutes[0]
    within_day = (hours[-1] - hours[0]) * 60 + within_hour
    gaps = [gap * 1440 - within_day for gap in days]
    gaps += [gap * 60 - within_hour for gap in _steps(hours)]
    gaps += _steps(minutes)
    return Gaps(min(gaps) * 60, max(gaps) * 60)


def common_step(values: Sequence[int]) -> int:
    """The one distance between the values, or 0."""
    return min(steps) if len(steps := _steps(tuple(values))) == 1 else 0


def consecutive(values: Sequence[int]) -> list[list[int]]:
    runs: list[list[int]] = []
    for value in values:
        if not runs or runs[-1][-1] != value - 1:
            runs.append([])
        runs[-1].append(value)
    return runs


@lru_cache(maxsize=1024)
def _steps(values: tuple[int, ...]) -> frozenset[int]:
    return frozenset(later - earlier for earlier, later in pairwise(values))


@lru_cache(maxsize=4096)
def _day_gaps(
    days: tuple[int, ...], months: tuple[int, ...], weekdays: tuple[int, ...], either: bool
) -> Gaps:
    if len(days) == 31 and len(months) == 12 and len(weekdays) == 7:
        return Gaps(1, 1)
    month_starts, month_days, sundays = _cycle()
    in_months = sum(month_days[month] for month in months)
    day_bits = sum(1 << day - 1 for day in days)
    by_date = sum(starts * (day_bits % (1 << length)) for length, starts in month_starts.items())
    by_weekday = sum(sundays >> (7 - weekday) % 7 for weekday in weekdays)
    matching = in_months & (by_date | by_weekday if either else by_date & by_weekday)
    first, *between, last = f"{matching:0{_CYCLE_DAYS}b}".split("1")
    idle_days = {len(first) + len(last), *map(len, between)}
    return Gaps(min(idle_days) + 1, max(idle_days) + 1)


@cache
def _cycle() -> tuple[dict[int, int], dict[int, int], int]:
    """Bit sets over the cycle's days: month starts by month length, the days of each month, Sundays."""
    month_starts = dict.fromkeys(range(28, 32), 0)
    month_days = dict.fromkeys(range(1, 13), 0)
    day = 0
    for year in _CYCLE_YEARS:
        for month, longest in enumerate(_MONTH_LENGTHS, 1):
            length = 28 if month == 2 and year % 4 else longest
            month_starts[length] |= 1 << day
            month_days[month] |= (1 << length) - 1 << day
            day += length
    return month_starts, month_days, int("1000000" * (_CYCLE_DAYS // 7), 2)
