"""The controller's search for the next fire time.

It settles the month, then the day, the hour and the minute, and starts over when a unit rolls past its
end. Months and days advance on the wall clock, hours and minutes in elapsed time. That mix is what
misbehaves at midnight and half-hour clock changes, so the steps here are the controller's own, not a
tidier equivalent.
"""

from bisect import bisect_left
from datetime import date

from cronproof.schedule.calendar import is_possible
from cronproof.schedule.grammar import Fields
from cronproof.schedule.zones import DAY, Zone, date_of, midnight

HOUR = 3600
HORIZON_YEARS = 5
FIRST_INSTANT = midnight(2, 1, 1)
LAST_INSTANT = midnight(9990, 1, 1)  # leaves the search room below datetime.max


def day_matches(fields: Fields, day: date) -> bool:
    by_date, by_weekday = day.day in fields.days, day.isoweekday() % 7 in fields.weekdays
    return (by_date or by_weekday) if fields.either_day else (by_date and by_weekday)


def runs_on(fields: Fields, day: date) -> bool:
    return day.month in fields.months and day_matches(fields, day)


def next_fire(fields: Fields, zone: Zone, after: int) -> int | None:
    if after > LAST_INSTANT or not is_possible(fields):
        return None
    start = max(after, FIRST_INSTANT) + 1
    fire = _SlotSearch(fields, zone, start).run()
    while fire is not None and fire <= after:  # rounding down inside a repeated hour can go back in time
        start += 60
        fire = _SlotSearch(fields, zone, start).run()
    return fire


class _SlotSearch:
    """Each `_settle_*` step returns False when a larger unit changed and must be checked again."""

    __slots__ = ("fields", "instant", "moved", "wall", "zone")

    def __init__(self, fields: Fields, zone: Zone, start: int) -> None:
        self.fields, self.zone = fields, zone
        self.instant, self.wall = start, zone.wall(start)
        self.moved = False

    def run(self) -> int | None:
        end = midnight(date_of(self.wall).year + HORIZON_YEARS + 1, 1, 1)
        while self.wall < end:
            if self._settle_month() and self._settle_day() and self._settle_hour() and self._settle_minute():
                if self.wall % 60 == 0:
                    return self.instant
                self._go(self.instant + 60 - self.wall % 60)
        return None

    def _go(self, instant: int) -> None:
        self.instant, self.wall, self.moved = instant, self.zone.wall(instant), True

    def _round_down(self, wall: int) -> None:
        """Only the first unit that does not match clears the smaller ones."""
        if not self.moved:
            self._go(self.zone.instant(wall))

    def _settle_month(self) -> bool:
        while (day := date_of(self.wall)).month not in self.fields.months:
            self._round_down(midnight(day.year, day.month, 1))
            day = date_of(self.wall)
            self._go(self.zone.instant(midnight(day.year, day.month + 1, day.day) + self.wall % DAY))
            if date_of(self.wall).month == 1:
                return False
        return True

    def _settle_day(self) -> bool:
        while not day_matches(self.fields, date_of(self.wall)):
            self._round_down(self.wall - self.wall % DAY)
            previous = self.instant
            self._go(self.zone.instant(self.wall + DAY))
            if hour := self.wall % DAY // HOUR:  # midnight was skipped: move to the nearer day's edge
                self._go(self.instant + (24 - hour if hour > 12 else -hour) * HOUR)
            if self.instant <= previous:  # a whole day was skipped, where the controller loops for ever
                self._go(previous + DAY)
            if date_of(self.wall).day == 1:
                return False
        return True

    def _settle_hour(self) -> bool:
        while self.wall % DAY // HOUR not in self.fields.hours:
            self._round_down(self.wall - self.wall % HOUR)
            self._advance(self.fields.hours, HOUR, 24)
            if self.wall % DAY < HOUR:
                return False
        return True

    def _settle_minute(self) -> bool:
        while self.wall % HOUR // 60 not in self.fields.minutes:
            if not self.moved:
                self._go(self.instant - self.instant % 60)
            self._advance(self.fields.minutes, 60, 60)
            if self.wall % HOUR < 60:
                return False
        return True

    def _advance(self, wanted: tuple[int, ...], unit: int, cycle: int) -> None:
        """Leap to the next wanted value or the cycle's end; go one unit if the clock changes on the way."""
        current = self.wall // unit % cycle
        index = bisect_left(wanted, current + 1)
        leap = ((wanted[index] if index < len(wanted) else cycle) - current) * unit
        start, wall = self.instant, self.wall
        self._go(start + leap)
        if self.wall != wall + leap:
            self._go(start + unit)
