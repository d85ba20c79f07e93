"""`backoffLimit` is not stated.

The default retries a failed run six times, over more than ten minutes, whether or not the job is safe to
repeat. Retries reach the next run only without the run deadline and the concurrency policy that other rules
ask for, so this is reported under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, CronJob
from cronproof.model.problems import Harm, Problem, set_to

HARM = Harm.MISTAKE
HELP = "add, in `jobTemplate.spec`:\n  backoffLimit: 2"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.backoff_field not in job.job:
        path = (*JOB, "backoffLimit")
        message = "no `backoffLimit`, so a failing run is repeated six more times"
        yield Problem(path, message, fix=set_to(path, 2), shown="strict")
