"""The runs that a zone's clock changes skip, repeat or add."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from cronproof.schedule.calendar import is_possible
from cronproof.schedule.grammar import Fields
from cronproof.schedule.search import HOUR, day_matches, next_fire
from cronproof.schedule.zones import DAY, Transition, Zone, date_of


class DisturbedRun(NamedTuple):
    wall: int  # the local time, as seconds on the wall clock
    kind: Literal["skipped", "repeated", "extra"]


def disturbed_runs(fields: Fields, zone: Zone, after: int, until: int) -> Iterator[DisturbedRun]:
    """In order, for the clock changes between two instants."""
    if is_possible(fields):
        for change in zone.transitions(after, until):
            yield from disturbed_by(fields, zone, change)


def disturbed_by(fields: Fields, zone: Zone, change: Transition) -> list[DisturbedRun]:
    start, end = sorted((change.instant + change.offset_before, change.instant + change.offset_after))
    if start % HOUR or end % HOUR or start % DAY == 0 or start // DAY != end // DAY:
        return _replayed(fields, zone, start - start % DAY)
    kind: Literal["skipped", "repeated"] = (
        "skipped" if change.offset_after > change.offset_before else "repeated"
    )
    return [DisturbedRun(wall, kind) for wall in _wall_times(fields, start, end)]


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
        if hour % DAY // HOUR in fields.hours:
            day = date_of(hour)
            if day.month in fields.months and day_matches(fields, day):
                yield from (hour + minute * 60 for minute in fields.minutes)
