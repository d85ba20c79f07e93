"""Slots: the times at which a CronJob is due, which one the controller starts, and its Job's name."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice, takewhile

from cronproof.schedule import Schedule, fire_times
from cronproof.schedule.grammar import Every, Fields, parse
from cronproof.schedule.search import runs_on
from cronproof.schedule.zones import DAY, date_of, load_zone

DEFAULT_ZONE = "Etc/UTC"  # assumed for the controller's own
NEVER = 2**62  # later than any instant in Unix seconds, even after durations are added to one

_LOOK_BACK = 1788 * DAY


def schedule_of(expression: str, zone: str) -> Schedule:
    """CronJobs from before Kubernetes 1.29 may name their zone in the schedule, and the controller obeys.

    Raises ScheduleError.
    """
    if expression.startswith(("TZ=", "CRON_TZ=")):
        zone, _, expression = expression.partition("=")[2].partition(" ")
    return Schedule(expression.strip(), zone)


def is_interval(schedule: Schedule) -> bool:
    """`@every` has no times of its own: it counts from the CronJob's creation, then from its last slot."""
    return schedule.expression.startswith("@every")


def is_slot(schedule: Schedule, instant: int) -> bool:
    return is_interval(schedule) or slot_after(schedule, instant - 1, 0) == instant


def slot_after(schedule: Schedule, instant: int, anchor: int) -> int:
    """NEVER if there is none. `anchor` is any time from which `@every` has counted."""
    slot = next(fire_times(schedule, instant), NEVER)
    return slot - (instant - anchor) % (slot - instant) if slot < NEVER and is_interval(schedule) else slot


def slots_between(schedule: Schedule, after: int, until: int, anchor: int) -> Iterator[int]:
    if after < until and (first := slot_after(schedule, after, anchor)) <= until:
        yield first
        yield from takewhile(until.__ge__, fire_times(schedule, first))


def last_slot_between(schedule: Schedule, after: int, until: int, anchor: int) -> int:
    """0 if there is none."""
    window = 120
    while True:
        last = max(slots_between(schedule, max(after, until - window), until, anchor), default=0)
        if last or until - window <= after:
            return last
        window *= 16


def latest_slot(schedule: Schedule, by: datetime) -> datetime | None:
    """None if there was none in almost five years."""
    until = int(by.timestamp())
    slot = last_slot_between(schedule, until - _LOOK_BACK, until, until)
    return datetime.fromtimestamp(slot // 60 * 60, UTC) if slot else None


def job_name(cronjob_name: str, slot: datetime) -> str:
    """The controller names a Job after its slot, in Unix minutes."""
    return f"{cronjob_name}-{int(slot.timestamp()) // 60}"


class CalendarSlots:
    """A five-field schedule's fire times from the CronJob's creation, worked out once."""

    def __init__(self, schedule: Schedule, created: int) -> None:
        self._days = _fire_times_by_day(schedule, created)
        self._times = [created]

    def after(self, instant: int, last: int = 0) -> int:
        times = self._times
        while times[-1] <= instant:
            times += next(self._days, [NEVER])
        return times[bisect_right(times, instant)]

    def to_start(self, earliest: int, now: int) -> int | None:
        """The latest slot after `earliest`, if the controller's look-back reaches it.

        To save time, the controller takes the gap between the first two missed slots for the schedule's
        rhythm, and searches only the last one to two such gaps.
        """
        first = self.after(earliest)
        if first >= now:
            return first if first == now else None
        gap = self.after(first) - first
        if now < first + gap:
            return first
        self.after(now)
        latest = self._times[bisect_right(self._times, now) - 1]
        return latest if latest > first + ((now - first) // gap - 1) * gap else None


def _fire_times_by_day(schedule: Schedule, after: int) -> Iterator[list[int]]:
    """`fire_times`, without a search for each one: away from clock changes, a day's first gives the rest."""
    fields, zone = parse(schedule.expression), load_zone(schedule.zone)
    assert isinstance(fields, Fields)
    times_of_day = [hour * 3600 + minute * 60 for hour in fields.hours for minute in fields.minutes]
    while fires := list(islice(fire_times(schedule, after), 1)):
        first = fires[0]
        if zone.transitions(first - 2 * DAY, first + 2 * DAY):
            fires += takewhile((first + DAY).__gt__, fire_times(schedule, first))
        else:
            second = zone.wall(first) % DAY
            fires += [first + later - second for later in times_of_day[bisect_right(times_of_day, second) :]]
        yield fires
        after = fires[-1]


class IntervalSlots:
    """`@every`, which has no times of its own: it counts from wherever the controller starts looking."""

    def __init__(self, seconds: int) -> None:
        self.seconds = seconds

    def after(self, instant: int, last: int) -> int:
        return last + (max(0, instant - last) // self.seconds + 1) * self.seconds

    def to_start(self, earliest: int, now: int) -> int | None:
        return now - (now - earliest) % self.seconds if now - earliest >= self.seconds else None


@lru_cache(maxsize=1024)
def slots_of(expression: str, zone: str, created: int) -> CalendarSlots | IntervalSlots:
    timing = parse(expression)
    if isinstance(timing, Every):
        return IntervalSlots(timing.seconds)
    return CalendarSlots(Schedule(expression, zone), created)


@lru_cache(maxsize=1024)
def estimate_slots(expression: str, start: int, end: int) -> int:
    """Right to within a day's worth, and quick for any window."""
    timing = parse(expression)
    if isinstance(timing, Every):
        return (end - start) // timing.seconds
    days = [date_of(instant) for instant in range(start, end, DAY)]
    matching = sum(runs_on(timing, day) for day in days)
    return min(matching * len(timing.hours) * len(timing.minutes), (end - start) // 60)
