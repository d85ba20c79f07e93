"""A container runs as root, or nothing stops it from doing so.

Pod Security `restricted` refuses it. With `runAsNonRoot: true` and UID 0 together, the API server accepts
the Pod and the kubelet never starts it.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem, set_to
from cronproof.support.keypaths import KeyPath

HARM = Harm.EXPOSURE
HELP = "add, in the Pod's spec:\n  securityContext:\n    runAsNonRoot: true\n    runAsUser: 10001"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    problems: dict[KeyPath, Problem] = {}
    for container in job.containers:
        user_path, user = job.security_setting(container, "runAsUser")
        path, non_root = job.security_setting(container, "runAsNonRoot")
        if user == 0:
            effect = (
                "contradicts runAsNonRoot, so the container never starts"
                if non_root
                else "runs the job as root"
            )
            problems[user_path] = Problem(user_path, f"UID 0 {effect}")
        elif not non_root:
            effect = (
                "Pod Security `restricted` refuses the Pod"
                if user
                else "the job runs as root if its image does"
            )
            can_fix = non_root is None and not any(
                job.security_setting(other, "runAsUser")[1] == 0 for other in job.containers
            )
            fix = set_to(path, True) if can_fix else None
            problems[path] = Problem(path, f"`runAsNonRoot` is not true, so {effect}", fix=fix)
    yield from problems.values()
