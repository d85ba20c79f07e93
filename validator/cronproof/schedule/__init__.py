"""Cron schedules as the Kubernetes CronJob controller reads them. Pure: the caller supplies the time."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from cronproof.schedule.grammar import Fields, ScheduleError, parse
from cronproof.schedule.search import LAST_INSTANT, next_fire
from cronproof.schedule.zones import ZoneError, load_zone

__all__ = ["Schedule", "ScheduleError", "ZoneError"]

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Schedule:
    """A CronJob's `schedule` in its `timeZone`. Raises ScheduleError for what the API server refuses."""

    def __init__(self, expression: str, zone: str = "Etc/UTC") -> None:
        self.expression = expression
        self.zone = zone
        self._timing = parse(expression)
        self._clock = load_zone(zone)

    def __repr__(self) -> str:
        return f"Schedule({self.expression!r}, {self.zone!r})"

    def after(self, instant: datetime) -> Iterator[datetime]:
        """The fire times later than `instant`, in UTC. Ends when five years pass without one."""
        if instant.utcoffset() is None:
            raise ValueError("the instant needs a time zone, such as tzinfo=datetime.UTC")
        start = (instant - _EPOCH) // timedelta(seconds=1)
        return (_EPOCH + timedelta(seconds=fire) for fire in fire_times(self, start))


def fire_times(schedule: Schedule, after: float) -> Iterator[int]:
    """`Schedule.after` in Unix seconds, for callers that need millions of them."""
    timing, clock = schedule._timing, schedule._clock
    fire: int | None = math.floor(after)
    while fire is not None:
        fire = next_fire(timing, clock, fire) if isinstance(timing, Fields) else fire + timing.seconds
        if fire is None or fire > LAST_INSTANT:
            return
        yield fire
