"""A schedule in plain English. It is worded from the values that Kubernetes reads, not their spelling."""

from collections.abc import Callable, Iterator, Sequence

from cronproof.schedule.calendar import common_step, consecutive, is_possible
from cronproof.schedule.grammar import DAY, FIELDS, Every, Fields, parse_item
from cronproof.support.words import count, listing, quoted

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_SHORTEST_MONTHS = {2: 28, 4: 30, 6: 30, 9: 30, 11: 30}
_STEP_UNITS = (("minute", "hour"), ("hour", "day"), ("day", "month"), ("month", "year"), ("day", "week"))
_FEW = 6  # up to this many values read better as a list than as a rule


def describe(timing: Fields | Every) -> str:
    if isinstance(timing, Every):
        return _every(timing.seconds)
    if not is_possible(timing):
        return f"Never: {_why_never(timing)}"
    times, days = _times(timing.minutes, timing.hours), _days(timing)
    if days != "every day":
        is_short = times.startswith("At") and "minute" not in times and days.startswith(("on", "every"))
        return f"{times} {days}" if is_short else f"{times}, {days}"
    return times if len(timing.hours) == 24 else f"{times}{'' if times.startswith('At') else ','} every day"


def remarks(timing: Fields | Every) -> Iterator[str]:
    """Where Kubernetes reads the schedule differently from how it looks."""
    if isinstance(timing, Every):
        yield "@every counts from the CronJob's creation, then from its last slot: not from a time of day."
        if timing.seconds < 60:
            yield "A Job is named after its minute, so at most one starts each minute."
    elif is_possible(timing):
        yield from _steps_that_start_over(timing)
        if timing.either_day and timing.days and timing.weekdays:
            yield "Both day fields are set, so a day that matches either one is enough."
        if not (timing.either_day and timing.weekdays):
            yield from _missing_dates(timing)


def _every(seconds: int) -> str:
    parts = [(seconds // 3600, "hour"), (seconds // 60 % 60, "minute"), (seconds % 60, "second")]
    return "Every " + listing(count(*part) for part in parts if part[0]).removeprefix(
        "1 " if seconds in (1, 60, 3600) else ""
    )


def _why_never(fields: Fields) -> str:
    if all(fields[:5]) or (fields.either_day and all(fields[:4])):
        verb = "has" if len(fields.months) == 1 else "have"
        days = listing(map(_ordinal, fields.days), "or")
        return f"{listing(MONTHS[month - 1] for month in fields.months)} {verb} no {days}"
    empty = next(field for field, values in zip(FIELDS, fields[:5], strict=True) if not values)
    return f"the {empty.name} field lists no value"


def _times(minutes: Sequence[int], hours: Sequence[int]) -> str:
    step = common_step(minutes)
    keeps_rhythm = step * len(minutes) == 60
    if len(hours) == 24:
        if keeps_rhythm and minutes[0] == 0:
            return _every(step * 60)
        return "Every hour on the hour" if minutes == (0,) else f"{_minutes(minutes)} of every hour"
    if len(minutes) == 1 and len(hours) > 3 and common_step(hours):
        first, last = _clock(hours[0], minutes[0]), _clock(hours[-1], minutes[0])
        return f"{_every(common_step(hours) * 3600)} from {first} to {last}"
    if len(minutes) == 1 or len(minutes) * len(hours) <= _FEW:
        return "At " + listing(_clock(hour, minute) for hour in hours for minute in minutes)
    if keeps_rhythm or (step and len(hours) == 1):
        spans = (
            f"from {_clock(run[0], minutes[0])} to {_clock(run[-1], minutes[-1])}"
            for run in consecutive(hours)
        )
        return f"{_every(step * 60)} {listing(spans)}"
    return f"{_minutes(minutes)} of {'hour' if len(hours) == 1 else 'hours'} {_ranges(hours, str)}"


def _minutes(minutes: Sequence[int]) -> str:
    if len(minutes) > _FEW and (step := common_step(minutes)):
        return f"{_every(step * 60)} from minute {minutes[0]} to minute {minutes[-1]}"
    return f"At {'minute' if len(minutes) == 1 else 'minutes'} {_ranges(minutes, str)}"


def _days(fields: Fields) -> str:
    months = _ranges(fields.months, lambda month: MONTHS[month - 1]) if len(fields.months) < 12 else ""
    in_months = f" in {months}" if months else ""
    full = (len(fields.days) == 31, len(fields.weekdays) == 7)
    if any(full) if fields.either_day else all(full):
        return f"every day{in_months}"
    parts = []
    if fields.days and not full[0]:
        parts.append(f"on {_dates(fields.days)} of {months or 'every month'}")
    if fields.weekdays and not full[1]:
        parts.append(f"{_weekdays(fields.weekdays)}{in_months}")
    return ", and also ".join(parts)


def _dates(days: Sequence[int]) -> str:
    if len(days) > _FEW and (step := common_step(days)) > 1:
        return f"every {_ordinal(step)} day from the {_ordinal(days[0])} to the {_ordinal(days[-1])}"
    return f"the {_ranges(days, _ordinal)}"


def _weekdays(weekdays: Sequence[int]) -> str:
    from_monday = sorted((weekday - 1) % 7 for weekday in weekdays)
    if len(weekdays) > 2 and common_step(weekdays) == 1:
        return f"{WEEKDAYS[weekdays[0] - 1]} through {WEEKDAYS[weekdays[-1] - 1]}"
    return "on " + listing(f"{WEEKDAYS[day]}s" for day in from_monday)


def _steps_that_start_over(fields: Fields) -> Iterator[str]:
    for text, field, (unit, period) in zip(fields.texts, FIELDS, _STEP_UNITS, strict=True):
        for item in (item for item in text.split(",") if "/" in item):
            span = parse_item(item, field)
            covers_cycle = span.stop > field.high and span.start - field.low < span.step
            if covers_cycle and span.step > 1 and (field is DAY or (field.high - field.low + 1) % span.step):
                yield (
                    f"The step in {quoted(item)} starts over each {period}, "
                    f"so it does not mean every {count(span.step, unit)}."
                )
                break


def _missing_dates(fields: Fields) -> Iterator[str]:
    first = fields.days[0]
    short = [month for month in fields.months if _SHORTEST_MONTHS.get(month, 31) < first]
    if first == 29 and short:
        yield "In February it runs only in leap years."
    elif short:
        names = listing((MONTHS[month - 1] for month in short), "or")
        verb = "has" if len(short) == 1 else "have"
        yield f"It never runs in {names}, which {verb} no {_ordinal(first)}."


def _ranges(values: Sequence[int], name: Callable[[int], str]) -> str:
    items: list[str] = []
    for run in consecutive(values):
        items += [f"{name(run[0])} through {name(run[-1])}"] if len(run) > 2 else map(name, run)
    return listing(items)


def _clock(hour: int, minute: int) -> str:
    return f"{hour:02}:{minute:02}"


def _ordinal(number: int) -> str:
    suffix = "th" if 10 < number < 20 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{suffix}"
