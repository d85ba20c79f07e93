"""Time zones from the tzdata package, so that every machine gives the same answers."""

from bisect import bisect_left
from datetime import UTC, date, datetime
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

import tzdata

from cronproof.schedule.grammar import ScheduleError

DAY = 86400
_DATA = Path(tzdata.__file__).parent
_EPOCH_ORDINAL = date(1970, 1, 1).toordinal()
_SCAN_STEP = 6 * DAY  # no zone changes its clocks and changes them back within this


class ZoneError(ScheduleError):
    """A `timeZone` that Kubernetes refuses."""


class Transition(NamedTuple):
    instant: int
    offset_before: int
    offset_after: int


class Zone:
    """Converts between instants (Unix seconds) and wall times (the same count, read on the local clock)."""

    def __init__(self, name: str) -> None:
        with (_DATA / "zoneinfo" / name).open("rb") as file:
            self.info = ZoneInfo.from_file(file, key=name)
        fixed = self.info.utcoffset(None)
        self._fixed_offset = None if fixed is None else int(fixed.total_seconds())
        self._transitions: dict[int, list[Transition]] = {}

    def offset(self, instant: int) -> int:
        if self._fixed_offset is not None:
            return self._fixed_offset
        offset = datetime.fromtimestamp(instant, self.info).utcoffset()
        return int(offset.total_seconds()) if offset else 0

    def wall(self, instant: int) -> int:
        return instant + self.offset(instant)

    def instant(self, wall: int) -> int:
        """Resolves a skipped or repeated wall time to the same side as Go's time.Date."""
        return wall - self.offset(wall - self.offset(wall))

    def transitions(self, after: int, until: int) -> list[Transition]:
        if self._fixed_offset is not None:
            return []
        years = range(date_of(after).year, date_of(until).year + 1)
        return [change for year in years for change in self._in_year(year) if after < change.instant <= until]

    def _in_year(self, year: int) -> list[Transition]:
        if year not in self._transitions:
            end = midnight(year + 1, 1, 1)
            offsets = [
                (each, self.offset(each)) for each in (*range(midnight(year, 1, 1), end, _SCAN_STEP), end)
            ]
            self._transitions[year] = [
                self._between(early, late)
                for (early, before), (late, after) in pairwise(offsets)
                if before != after
            ]
        return self._transitions[year]

    def _between(self, early: int, late: int) -> Transition:
        before = self.offset(early)
        instant = early + bisect_left(range(early, late), True, key=lambda each: self.offset(each) != before)
        return Transition(instant, before, self.offset(instant))


@cache
def zone_names() -> frozenset[str]:
    return frozenset((_DATA / "zones").read_text("ascii").split())


@cache
def load_zone(name: str) -> Zone:
    if name not in zone_names():
        raise ZoneError(f"{name!r} is not an IANA time zone, such as Etc/UTC or Europe/Berlin")
    return Zone(name)


@lru_cache(maxsize=8192)
def _date_of_day(day: int) -> date:
    return date.fromordinal(day + _EPOCH_ORDINAL)


def date_of(wall: int) -> date:
    return _date_of_day(wall // DAY)


def midnight(year: int, month: int, day: int) -> int:
    """The wall time at which a date starts. Month 13 and day 32 carry over."""
    first = date(year + (month - 1) // 12, (month - 1) % 12 + 1, 1)
    return (first.toordinal() + day - 1 - _EPOCH_ORDINAL) * DAY


def wall_text(wall: int) -> str:
    return datetime.fromtimestamp(wall, UTC).strftime("%Y-%m-%d %H:%M")
