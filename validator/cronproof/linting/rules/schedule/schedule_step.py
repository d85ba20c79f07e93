"""A step does not give the interval that it seems to.

A step starts over at each hour, day, week, month or year. `*/45` runs at minutes 0 and 45, and `*/90` runs
hourly. `@every` with less than a minute gives at most one Job a minute. To say that you mean uneven gaps,
list the values: `0,45`. A step of at most a quarter of its period, such as `*/7` minutes, only has a short
gap now and then, and is reported under `strict` only.
"""

import json
from collections.abc import Iterator
from functools import lru_cache

from cronproof.linting.context import Context
from cronproof.model.cronjob import SCHEDULE, CronJob
from cronproof.model.problems import Harm, Problem, Shown
from cronproof.schedule.grammar import (
    DAY,
    FIELDS,
    HOUR,
    MINUTE,
    MONTH,
    WEEKDAY,
    Every,
    Field,
    Fields,
    parse_field,
    parse_item,
)
from cronproof.support.words import count, quoted

HARM = Harm.MISTAKE
HELP = 'use a step that divides the hour or day, or list the values:\n  schedule: "*/30 * * * *"'

_UNITS = {MINUTE: ("minute", "hour"), HOUR: ("hour", "day"), DAY: ("day", "month"), MONTH: ("month", "year")}
_UNITS[WEEKDAY] = ("day", "week")


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if isinstance(job.timing, Every) and job.timing.seconds < 60:
        message = (
            f"{quoted(job.spec['schedule'])} cannot be kept: the controller starts at most one Job a minute"
        )
        yield Problem(SCHEDULE, message, 'run each minute, and loop inside the job:\n  schedule: "* * * * *"')
    elif isinstance(job.timing, Fields) and "/" in job.spec["schedule"]:
        for index, (text, field) in enumerate(zip(job.timing.texts, FIELDS, strict=True)):
            if "/" in text and (surprise := _surprise(text, field)):
                values = ",".join(map(str, parse_field(text, field)[0]))
                listed = " ".join((*job.timing.texts[:index], values, *job.timing.texts[index + 1 :]))
                hint = (
                    "use a step that divides its period evenly; "
                    "or, if this is what you mean, list the values:"
                )
                step = max(parse_item(item, field).step for item in text.split(","))
                shown: Shown = "always" if 4 * step > field.high - field.low + 1 else "strict"
                yield Problem(SCHEDULE, surprise, f"{hint}\n  schedule: {json.dumps(listed)}", shown=shown)


@lru_cache(maxsize=1024)
def _surprise(text: str, field: Field) -> str | None:
    unit, period = _UNITS[field]
    cycle = field.high - field.low + 1
    for item in (item for item in text.split(",") if "/" in item):
        span = parse_item(item, field)
        seems = f"{field.name} {quoted(item)} does not mean every {count(span.step, unit)}"
        is_open_ended = "-" not in item or (span.start, span.stop) == (field.low, field.high + 1)
        if len(span) == 1 and (field is DAY or span.step != cycle) and span.step > 1:
            return (
                f"{seems}: the step is past the end of its range, "
                f"so it matches only {span[0]}, once each {period}"
            )
        if field is DAY and is_open_ended and item == text and span.step > 1:
            return (
                f"{seems}: it starts over on day {span[0]} of each month, whatever the gap since the last run"
            )
        last_gap = span[0] + cycle - span[-1]
        if is_open_ended and item == text and span.step > 1 and last_gap != span.step:
            return (
                f"{seems}: it starts over each {period}, "
                f"so the gaps are {span.step} and {count(last_gap, unit)}"
            )
    return None
