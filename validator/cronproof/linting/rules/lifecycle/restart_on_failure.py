"""`restartPolicy: OnFailure` loses the logs of a failed run.

The container restarts in place, and when the retries run out the Pod is deleted. With Never, each attempt
leaves a Pod to inspect, and `podFailurePolicy` becomes possible. Most teams collect their logs, so this is
reported under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import POD, CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.MISTAKE
HELP = "let the Job retry with new Pods:\n  restartPolicy: Never"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.restarts_in_place and "podFailurePolicy" not in job.job:
        message = "with OnFailure, the Pod and its logs are deleted when the retries run out"
        yield Problem((*POD, "restartPolicy"), message, shown="strict")
