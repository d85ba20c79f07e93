"""As much of a schedule as label matchers can read, for when kube-state-metrics' next slot is too old.

A pattern may miss a slot, which makes a page late. It must never invent one.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from itertools import groupby

from cronproof.schedule.zones import load_zone, zone_names

_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_MONTHS = ("", "jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_FIELD = "[^ ]+"
_YEARS = range(2027, 2039)  # in which each date falls on each day of the week


def cycles() -> Iterator[tuple[int, str]]:
    """Seconds after which a schedule's slots repeat, with a matcher for those schedules. Shortest first.

    Plain on purpose: Prometheus compiles each pattern at each evaluation.
    """
    yield 60, 'schedule="* * * * *"'
    for minutes in (1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30):
        yield minutes * 60, f'schedule="*/{minutes} * * * *"'
    yield 3600, r"schedule=~`.+ \* \* \* \*|@hourly`"
    for hours in (1, 2, 3, 4, 6, 8, 12):
        yield hours * 3600, rf"schedule=~`.+ \*/{hours} \* \* \*`"
    yield 86400, r"schedule=~`.+ \* \* \*|@daily|@midnight`"
    yield 7 * 86400, r"schedule=~`.+ \* \* [^ ]+|@weekly`"


def day_matches() -> str:
    """For the label `1MMDDW DAY MONTH WEEKDAY`: a date, then a schedule's last three fields."""
    days = "|".join(f"{day:02}. {_holding(day, 1, 31)}" for day in range(1, 32))
    weekdays = "|".join(f"{day} .+ {_holding(day, 0, 6, _WEEKDAYS)}" for day in range(7))
    return rf"`...(({days})(,[^ ]*)? .+|..({weekdays})(,[^ ]*)?|... \* {_FIELD} \*)`"


def month_matches() -> str:
    months = "|".join(f"{month:02}... {_FIELD} {_holding(month, 1, 12, _MONTHS)}" for month in range(1, 13))
    return rf"`(.+ \*|.({months})(,[^ ]*)?) {_FIELD}`"


def skipped_times() -> str:
    """For the label `ZONE 1MMDDWHH SCHEDULE`, of a time in UTC: it is in the hour after the zone's clocks go
    forward, and the schedule names the hour that they skip but not the one that follows.
    """
    zones: dict[str, list[str]] = defaultdict(list)
    for name in sorted(zone_names()):
        if pattern := _skipped_in(name):
            zones[pattern].append(name)

    def by_region(names: list[str]) -> Iterator[str]:
        for region, group in groupby(names, lambda name: name[: name.find("/") + 1]):
            yield f"{region}({'|'.join(name.removeprefix(region) for name in group)})"

    choices = (f"({'|'.join(by_region(names))}) {pattern}" for pattern, names in zones.items())
    return f"`{'|'.join(choices)}`"


def _skipped_in(name: str) -> str:
    zone, dates, hours = load_zone(name), defaultdict(set), set()
    for year in _YEARS:
        first, last = (int(datetime(one, 1, 1, tzinfo=UTC).timestamp()) for one in (year, year + 1))
        for change in (one.instant for one in zone.transitions(first, last)):
            if zone.wall(change) - zone.wall(change - 1) == 3601:
                hours.add((zone.wall(change - 1) + 1) // 3600 % 24)
                for time in (datetime.fromtimestamp(change + late, UTC) for late in (0, 3599)):
                    dates[f"{time:%m}", f"{time:%w%H}"].add(f"{time:%d}")
    if len(hours) != 1 or len(dates) > 4:  # none, or by no yearly rule
        return ""
    (hour,) = hours
    times = "|".join(
        f"{month}({'|'.join(sorted(days))}){rest}" for (month, rest), days in sorted(dates.items())
    )
    field = rf"0?{hour}(,(1[0-9]|2[0-3]|[5-9])[^ ]*)?" + r"|\*/2" * (hour % 2 == 0)
    return f"1({times}) [^ ]+ ({field}) .+"


def _holding(value: int, low: int, high: int, names: Sequence[str] = ()) -> str:
    """A field, up to the end of an item that has this value. A star is not such an item."""

    def between(first: int, last: int) -> str:
        decades = [list(group) for _, group in groupby(range(first, last + 1), lambda number: number // 10)]
        numbers = [f"{group[0] // 10 or ''}[{group[0] % 10}-{group[-1] % 10}]" for group in decades]
        return "|".join([*numbers, *(f"(?i:{'|'.join(names[first : last + 1])})" for _ in names[:1])])

    steps = [rf"\*/{step}" for step in (2, 3, 6) if (value - low) % step == 0]
    items = [between(value, value), f"({between(low, value)})-({between(value, high)})", *steps]
    return f"([^ ]*,)?({'|'.join(items)})"
