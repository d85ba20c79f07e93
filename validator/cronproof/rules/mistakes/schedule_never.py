"""The schedule names a date that never comes.

It is often meant as "manual only". The controller reports an invalid schedule, and monitoring cannot tell the
job from a broken one. Silent when the CronJob is suspended.
"""

from collections.abc import Iterator

from cronproof.findings import Problem
from cronproof.policy import Policy
from cronproof.view import SCHEDULE, CronJob
from cronproof.words import quoted

HELP = 'for a job that is only run by hand, write:\n  schedule: "@yearly"\n  suspend: true'


def check(job: CronJob, policy: Policy) -> Iterator[Problem]:
    if job.timing and not job.gaps and not job.spec.get("suspend"):
        message = (
            f"{quoted(job.spec['schedule'])} never comes, "
            "so the job never runs; if that is meant, use `suspend`"
        )
        yield Problem(SCHEDULE, message)
