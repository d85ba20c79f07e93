"""The Pod's `restartPolicy` is missing or `Always`.

A Job's Pod must be able to finish, and the default is `Always`.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import POD, CronJob
from cronproof.model.problems import Harm, Problem, set_to

HARM = Harm.REFUSAL
HELP = "write, in the Pod's spec:\n  restartPolicy: Never"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.pod and job.restart_policy == "Always":
        found = "is Always" if "restartPolicy" in job.pod else "is missing, so it defaults to Always"
        path = (*POD, "restartPolicy")
        message = f"`restartPolicy` {found}; the cluster accepts only Never or OnFailure in a Job"
        yield Problem(path, message, fix=set_to(path, "Never"))
