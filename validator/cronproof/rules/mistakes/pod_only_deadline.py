"""`activeDeadlineSeconds` is on the Pod but not on the Job.

The Pod's deadline starts again with each retry, and does not run while the Pod waits for a node.
"""

from collections.abc import Iterator

from cronproof.findings import Problem
from cronproof.policy import Policy
from cronproof.view import POD, CronJob

HELP = "set it on the Job:\n  jobTemplate:\n    spec:\n      activeDeadlineSeconds: 600"


def check(job: CronJob, policy: Policy) -> Iterator[Problem]:
    if "activeDeadlineSeconds" in job.pod and "activeDeadlineSeconds" not in job.job:
        yield Problem(
            (*POD, "activeDeadlineSeconds"),
            "this deadline is on the Pod alone: each retry gets it afresh, "
            "and an unscheduled Pod waits for ever",
        )
