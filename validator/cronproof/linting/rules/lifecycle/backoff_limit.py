"""`backoffLimit` is not stated.

The default retries a failed run six times, over more than ten minutes, whether or not the job is safe to
repeat. `recommended` reports it only where no run deadline bounds the retries, and they can reach the next
run: under `Allow`, or when the waits alone outlast the interval.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, CronJob
from cronproof.model.problems import Harm, Problem, set_to
from cronproof.model.retries import retry_delay

HARM = Harm.MISTAKE
HELP = "add, in `jobTemplate.spec`:\n  backoffLimit: 2"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.backoff_field not in job.job:
        path = (*JOB, "backoffLimit")
        message = "no `backoffLimit`, so a failing run is repeated six more times"
        retries = range(1, job.backoff_limit + 1)
        waits = sum(retry_delay(retry, in_place=job.restarts_in_place) for retry in retries)
        can_overlap = job.concurrency_policy == "Allow" or (job.gaps and job.gaps.shortest <= waits)
        fix = set_to(path, 2)
        yield Problem(
            path, message, fix=fix, shown="always" if can_overlap and not job.deadline else "strict"
        )
