"""Day of month and day of week are both set, so either one starts a run.

`0 4 1-7 * 1` is not the first Monday: it runs on days 1 to 7 and on every Monday. Unlike crontab, Kubernetes
also reads `*/2` as set.
"""

import json
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import SCHEDULE, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.schedule.grammar import Fields
from cronproof.support.words import quoted

HARM = Harm.MISTAKE
HELP = 'set one of the two, and let the job check the other:\n  schedule: "30 4 * * 1"'


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    timing = job.timing
    if (
        isinstance(timing, Fields)
        and timing.either_day
        and (len(timing.days), len(timing.weekdays)) != (31, 7)
    ):
        minute, hour, day, month, weekday = timing.texts
        message = (
            f"the job runs when the day of month is {quoted(day)} "
            f"and also when the day of week is {quoted(weekday)}"
        )
        if day.startswith("*") or weekday.startswith("*"):
            message += "; crontab would need both to match, but for Kubernetes either is enough"
        else:
            message += ", not only when both match"
        spelling = json.dumps(f"{minute} {hour} * {month} {weekday}")
        yield Problem(SCHEDULE, message, HELP.replace('"30 4 * * 1"', spelling))
