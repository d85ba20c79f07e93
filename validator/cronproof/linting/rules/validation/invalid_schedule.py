"""The schedule is not in Kubernetes' grammar.

Kubernetes takes five fields, with no seconds, weekday 7, `L`, `W`, `#`, `H`, wrapping range or `TZ=` prefix.
Where another cron accepts the expression, the finding gives the Kubernetes spelling if there is one.
"""

import json
from collections.abc import Iterator
from functools import lru_cache

from cronproof.inputs.schema.releases import is_at_least
from cronproof.linting.context import Context
from cronproof.model.cronjob import SCHEDULE, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.schedule.grammar import ScheduleError, parse
from cronproof.schedule.zones import zone_names
from cronproof.support.words import quoted

HARM = Harm.REFUSAL
HELP = 'write minute, hour, day of month, month and day of week:\n  schedule: "30 4 * * 1-5"'

_ZONE_PREFIX_REFUSED_IN = 29


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.timing is None and "schedule" in job.spec:
        may_hold_zone = (
            not is_at_least(context.policy.kube_minor, _ZONE_PREFIX_REFUSED_IN) and "timeZone" not in job.spec
        )
        yield from _problems(job.spec["schedule"], may_hold_zone)


@lru_cache(maxsize=1024)
def _problems(expression: str, may_hold_zone: bool) -> list[Problem]:
    from cronproof.schedule.dialects import translate

    remark, spelling, zone = translate(expression)
    if may_hold_zone and spelling and zone in zone_names() and expression == expression.lstrip():
        return []
    try:
        parse(expression)
    except ScheduleError as error:
        message = f"the cluster refuses the schedule {quoted(expression)}: {str(error)[:200]}"
        hint = f"write:\n  schedule: {json.dumps(spelling)}" if spelling else ""
        hint += f"\n  timeZone: {zone}" if hint and zone in zone_names() else ""
        return [Problem(SCHEDULE, f"{message}. {remark}" if remark else message, hint)]
    return []
