"""The schedule names a date that never comes.

It is often meant as "manual only". The controller reports an invalid schedule, and monitoring cannot tell the
job from a broken one. Silent when the CronJob is suspended.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import SCHEDULE, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import quoted

HARM = Harm.LIKELY_FAILURE
HELP = 'for a job that is only run by hand, write:\n  schedule: "@yearly"\n  suspend: true'


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.timing and not job.gaps and not job.is_suspended:
        message = (
            f"{quoted(job.spec['schedule'])} never comes, "
            "so the job never runs; if that is meant, use `suspend`"
        )
        yield Problem(SCHEDULE, message)
