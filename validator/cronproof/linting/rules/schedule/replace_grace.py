"""Under Replace, the old run gets no time to shut down.

It is killed in the middle of its work, with no chance to commit or roll back. Threshold:
`minReplaceGraceSeconds`.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import POD, CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.MISTAKE
HELP = "allow time to finish the current item:\n  terminationGracePeriodSeconds: 30"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    grace = job.termination_grace
    if job.concurrency_policy == "Replace" and grace < context.policy.thresholds["minReplaceGraceSeconds"]:
        message = f"under Replace, a grace period of {grace} s kills the old run in the middle of its work"
        yield Problem((*POD, "terminationGracePeriodSeconds"), message)
