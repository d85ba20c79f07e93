"""A container has no seccomp profile.

It can then make every system call that the kernel has. Pod Security `restricted` refuses it.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem, set_to
from cronproof.support.keypaths import KeyPath

HARM = Harm.EXPOSURE
HELP = "add, in the Pod's spec:\n  securityContext:\n    seccompProfile:\n      type: RuntimeDefault"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    problems: dict[KeyPath, Problem] = {}
    for container in () if job.is_windows else job.containers:
        path, profile = job.security_setting(container, "seccompProfile")
        if profile is None or profile.get("type") == "Unconfined":
            message = "no seccomp profile confines the job, so it can make any system call"
            problems[path] = Problem(
                path, message, fix=None if profile else set_to((*path, "type"), "RuntimeDefault")
            )
    yield from problems.values()
