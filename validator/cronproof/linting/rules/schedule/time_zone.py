"""`timeZone` is stated.

Without it the schedule follows the zone of the controller's host, which differs between clusters.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import TIME_ZONE, CronJob
from cronproof.model.problems import Harm, Problem, set_to

HARM = Harm.OMISSION
HELP = "add, beside `schedule`:\n  timeZone: Etc/UTC"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if "timeZone" not in job.spec:
        can_fix = context.policy.zone_for_fixes and "TZ" not in job.spec.get("schedule", "")
        yield Problem(
            TIME_ZONE,
            "no `timeZone`, so the job runs by the clock of whichever host runs the controller",
            fix=set_to(TIME_ZONE, context.policy.zone_for_fixes, is_safe=True) if can_fix else None,
        )
