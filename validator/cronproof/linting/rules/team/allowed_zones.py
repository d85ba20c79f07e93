"""`timeZone` is not one of `allowedZones`.

Silent unless the configuration has the key.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import TIME_ZONE, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import listing

HARM = Harm.TEAM_RULE
HELP = "use one of the team's zones, and convert the schedule to it:\n  timeZone: Etc/UTC"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if context.policy.allowed_zones and job.zone and job.spec["timeZone"] not in context.policy.allowed_zones:
        message = f"the zone {job.spec['timeZone']} is not {listing(context.policy.allowed_zones, 'or')}"
        yield Problem(TIME_ZONE, message, HELP.replace("Etc/UTC", context.policy.allowed_zones[0]))
