"""Which slot of a new schedule does the work of which slot of the old one.

Moving a daily job from 02:00 to 09:00 changes every slot, but each day still has one run. So slots are
matched by their period (the hour, day, week, month or year, on the job's own clock) and their turn in it.
"""

from bisect import bisect_left, bisect_right
from datetime import date, timedelta
from typing import Literal

from cronproof.inputs.subjects import ScheduledJob
from cronproof.schedule.grammar import Fields, parse
from cronproof.schedule.search import HOUR, runs_on
from cronproof.schedule.zones import DAY, date_of, load_zone

Period = Literal["hour", "day", "week", "month", "year"]
Turn = tuple[int, int]  # the period's number, and the run's number in it


def common_period(old: ScheduledJob, new: ScheduledJob) -> Period | None:
    """The shortest in which the two run equally often. None if the change is one of frequency."""
    a, b = parse(old.schedule), parse(new.schedule)
    if not (isinstance(a, Fields) and isinstance(b, Fields)):
        return None
    a_day, b_day = (len(each.hours) * len(each.minutes) for each in (a, b))
    if (a.days, a.months, a.weekdays, a.either_day) == (b.days, b.months, b.weekdays, b.either_day):
        return None if a_day != b_day else "hour" if a.hours == b.hours else "day"
    if not (a.either_day or b.either_day):
        by_weekday = len(a.days) == len(b.days) == 31 and a.months == b.months
        if by_weekday and a_day * len(a.weekdays) == b_day * len(b.weekdays):
            return "week"
        if len(a.weekdays) == len(b.weekdays) == 7 and a_day * len(a.days) == b_day * len(b.days):
            if a.months == b.months:
                return "month"
            if len(a.months) == len(b.months):
                return "year"
    return "day" if a_day == b_day else None


def turn_of(subject: ScheduledJob, slot: int, period: Period | None) -> Turn:
    """A slot of some still earlier schedule gets the turn of the slot before it."""
    timing, wall = parse(subject.schedule), load_zone(subject.zone).wall(slot)
    if period is None or not isinstance(timing, Fields):
        return slot, 0
    in_hour = bisect_right(timing.minutes, wall % HOUR // 60) if wall % DAY // HOUR in timing.hours else 0
    if period == "hour":
        # A job that runs round the clock has no hour of its own, so another zone changes nothing for it.
        return (slot - wall % HOUR + HOUR // 2 if len(timing.hours) == 24 else wall) // HOUR, in_hour
    today = date_of(wall)
    first = {
        "day": today,
        "week": today - timedelta(today.weekday()),
        "month": today.replace(day=1),
        "year": today.replace(month=1, day=1),
    }[period]
    days = sum(runs_on(timing, first + timedelta(days)) for days in range((today - first).days))
    hours = days * len(timing.hours) + bisect_left(timing.hours, wall % DAY // HOUR)
    return first.toordinal(), hours * len(timing.minutes) + in_hour


def still_wants(new: ScheduledJob, turn: Turn, period: Period | None) -> bool:
    """Whether the new schedule has a slot for that turn, so that losing it was not the aim of the change."""
    timing = parse(new.schedule)
    if not isinstance(timing, Fields):
        return False
    if period is None:
        wall = load_zone(new.zone).wall(turn[0])
        at_that_time = wall % DAY // HOUR in timing.hours and wall % HOUR // 60 in timing.minutes
        return at_that_time and runs_on(timing, date_of(wall))
    return period != "day" or runs_on(timing, date.fromordinal(turn[0]))
