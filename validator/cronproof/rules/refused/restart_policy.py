"""The Pod's `restartPolicy` is missing or `Always`.

A Job's Pod must be able to finish, and the default is `Always`.
"""

from collections.abc import Iterator

from cronproof.findings import Problem, set_to
from cronproof.policy import Policy
from cronproof.view import POD, CronJob

HELP = "write, in the Pod's spec:\n  restartPolicy: Never"


def check(job: CronJob, policy: Policy) -> Iterator[Problem]:
    if job.pod and job.pod.get("restartPolicy", "Always") == "Always":
        found = "is Always" if "restartPolicy" in job.pod else "is missing, so it defaults to Always"
        path = (*POD, "restartPolicy")
        message = f"`restartPolicy` {found}; the cluster accepts only Never or OnFailure in a Job"
        yield Problem(path, message, fix=set_to(path, "Never"))
