"""The Job template asks for no Pod at all.

With `parallelism: 0`, or with `suspend: true` in the Job template, each Job is created and waits for ever.
With `completions: 0` it succeeds without doing anything. Jobs that Kueue or another controller manages are
left alone.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.LIKELY_FAILURE
HELP = "remove it; to pause the schedule, write beside `schedule`:\n  suspend: true"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.job.get("parallelism") == 0:
        yield Problem((*JOB, "parallelism"), "with a parallelism of 0, no Job ever gets a Pod")
    elif job.job.get("completions") == 0:
        yield Problem((*JOB, "completions"), "with 0 completions, every Job succeeds without running a Pod")
    elif job.job.get("suspend") and "managedBy" not in job.job and "kueue" not in str(job.manifest):
        yield Problem((*JOB, "suspend"), "this suspends each Job, not the schedule, so none ever gets a Pod")
