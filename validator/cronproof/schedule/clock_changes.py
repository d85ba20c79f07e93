"""The runs that a zone's clock changes skip, repeat or add."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from cronproof.schedule.calendar import is_possible
from cronproof.schedule.grammar import Fields
from cronproof.schedule.search import HOUR, next_fire, runs_on
from cronproof.schedule.zones import DAY, Zone, date_of


class DisturbedRun(NamedTuple):
    wall: int  # the local time, as seconds on the wall clock
    kind: Literal["skipped", "repeated", "extra"]


class _WallTimes(NamedTuple):
    start: int  # the wall times that are skipped or repeated
    end: int
    kind: Literal["skipped", "repeated"]
    hours: frozenset[int]
    is_on_the_hour: bool
    touches_midnight: bool


def disturbed_runs(fields: Fields, zone: Zone, after: int, until: int) -> Iterator[DisturbedRun]:
    """In order, for the clock changes between two instants."""
    changes, hours_at_risk = _changes(zone, after, until)
    for change in changes if not hours_at_risk.isdisjoint(fields.hours) and is_possible(fields) else ():
        day = change.start - change.start % DAY
        if not change.is_on_the_hour or (change.touches_midnight and _must_tell_days_apart(fields, day)):
            yield from _replayed(fields, zone, day)
        elif not change.hours.isdisjoint(fields.hours):
            yield from (
                DisturbedRun(wall, change.kind) for wall in _wall_times(fields, change.start, change.end)
            )


@lru_cache(maxsize=1024)
def _changes(zone: Zone, after: int, until: int) -> tuple[list[_WallTimes], frozenset[int]]:
    changes = []
    for instant, before, later in zone.transitions(after, until):
        start, end = instant + min(before, later), instant + max(before, later)
        changes.append(
            _WallTimes(
                start,
                end,
                "skipped" if later > before else "repeated",
                frozenset(wall % DAY // HOUR for wall in range(start, end, HOUR)),
                is_on_the_hour=start % HOUR == end % HOUR == 0,
                touches_midnight=start % DAY == 0 or start // DAY != end // DAY,
            )
        )
    is_irregular = any(each.touches_midnight or not each.is_on_the_hour for each in changes)
    return changes, frozenset(
        range(24) if is_irregular else (hour for each in changes for hour in each.hours)
    )


def _must_tell_days_apart(fields: Fields, day: int) -> bool:
    """A missing midnight confuses only a search that has to pick between the days around it."""
    return len({runs_on(fields, date_of(wall)) for wall in (day - DAY, day, day + DAY)}) > 1


def _replayed(fields: Fields, zone: Zone, day: int) -> list[DisturbedRun]:
    """A change at midnight or off the hour can throw the search off for a day, so run it and compare."""
    start, end = day - DAY, day + 2 * DAY
    meant = set(_wall_times(fields, start, end))
    if not meant:
        return []
    fired: Counter[int] = Counter()
    fire = next_fire(fields, zone, zone.instant(start) - 1)
    while fire is not None and zone.wall(fire) < end:
        fired[zone.wall(fire)] += 1
        fire = next_fire(fields, zone, fire)
    return sorted(
        DisturbedRun(wall, "extra" if wall not in meant else "repeated" if fired[wall] else "skipped")
        for wall in meant | fired.keys()
        if fired[wall] != (wall in meant)
    )


def _wall_times(fields: Fields, start: int, end: int) -> Iterator[int]:
    """The wall times that the fields name, between two whole hours."""
    for hour in range(start, end, HOUR):
        if hour % DAY // HOUR in fields.hours and runs_on(fields, date_of(hour)):
            yield from (hour + minute * 60 for minute in fields.minutes)
