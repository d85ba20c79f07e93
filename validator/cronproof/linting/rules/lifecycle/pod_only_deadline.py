"""`activeDeadlineSeconds` is on the Pod but not on the Job.

The Pod's deadline starts again with each retry, and does not run while the Pod waits for a node.
`active-deadline` asks for the same edit, so this is reported under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import POD, CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.MISTAKE
HELP = "set it on the Job:\n  jobTemplate:\n    spec:\n      activeDeadlineSeconds: 600"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.pod_deadline is not None and job.deadline is None:
        yield Problem(
            (*POD, "activeDeadlineSeconds"),
            "this deadline is on the Pod alone: each retry gets it afresh, "
            "and an unscheduled Pod waits for ever",
            shown="strict",
        )
