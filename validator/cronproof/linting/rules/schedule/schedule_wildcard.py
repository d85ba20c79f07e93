"""A `*` in a smaller field makes a rare schedule run in bursts.

`* 5 * * *` runs sixty times between 05:00 and 05:59, not once. So do `* */2 * * *` and `* * * * 0`;
`0 * 1 * *` runs 24 times on the first, and `0 0 * */3 *` on every day of four months. A range such as
`* 9-17 * * *` is taken as meant. To say that you mean a burst, write the range out: `0-59 5 * * *`.
"""

import json
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import SCHEDULE, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.schedule.grammar import DAY, HOUR, Field, Fields
from cronproof.support.words import quoted

HARM = Harm.MISTAKE
HELP = 'name the minute:\n  schedule: "0 5 * * *"'


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if not isinstance(job.timing, Fields) or not job.gaps:
        return
    timing = job.timing
    minute, hour, day, _, weekday = map(("*", "?", "*/1").__contains__, timing.texts)
    if not (minute or hour or "/" in timing.texts[3]):
        return
    by_date = _picks(timing, 2, DAY)
    if minute and (_picks(timing, 1, HOUR) or (hour and (by_date or len(timing.weekdays) == 1))):
        field, effect = 0, "every minute of each hour it names: 60 runs an hour"
    elif hour and by_date and len(timing.minutes) == 1:
        field, effect = 1, "every hour of each day it names: 24 runs a day"
    elif (
        day
        and weekday
        and len(timing.minutes) == len(timing.hours) == 1
        and "/" in timing.texts[3]
        and len(timing.months) < 12
    ):
        field, effect = 2, "on every day of each month it names"
    else:
        return
    once = list(timing.texts)
    once[field] = "1" if field == 2 else "0"
    once[1] = "0" if hour else once[1]
    yield Problem(
        SCHEDULE,
        f"{quoted(job.spec['schedule'])} runs {effect}",
        f"to run once, write:\n  schedule: {json.dumps(' '.join(once))}",
    )


def _picks(timing: Fields, index: int, field: Field) -> bool:
    """Whether the field names separate values, not a stretch of time."""
    text, values = timing.texts[index], timing.hours if field is HOUR else timing.days
    return len(values) <= field.high - field.low and ("/" in text or "-" not in text)
