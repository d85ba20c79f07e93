"""`backoffLimit` is not stated.

The default retries a failed run six times, over more than ten minutes, whether or not the job is safe to
repeat. `--fix` spells out that default.
"""

from collections.abc import Iterator

from cronproof.findings import Problem, set_to
from cronproof.policy import Policy
from cronproof.view import JOB, CronJob

HELP = "add, in `jobTemplate.spec`:\n  backoffLimit: 2"


def check(job: CronJob, policy: Policy) -> Iterator[Problem]:
    if "backoffLimit" not in job.job and "backoffLimitPerIndex" not in job.job:
        path = (*JOB, "backoffLimit")
        message = "no `backoffLimit`, so a failing run is repeated six more times"
        yield Problem(path, message, fix=set_to(path, 6, is_safe=True))
