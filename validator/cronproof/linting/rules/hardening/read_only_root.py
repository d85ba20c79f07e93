"""A container's root filesystem is writable.

An intruder can replace the job's programs, and stray files fill the node's disk. Mount an `emptyDir` where
the job must write.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem, set_to
from cronproof.support.words import quoted

HARM = Harm.EXPOSURE
HELP = (
    "add, in the container, and mount an emptyDir at /tmp if it needs one:\n"
    "  securityContext:\n    readOnlyRootFilesystem: true"
)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        if not container.security.get("readOnlyRootFilesystem") and not job.is_windows:
            path = (*container.path, "securityContext", "readOnlyRootFilesystem")
            yield Problem(
                path,
                f"the container {quoted(container.name)} has a writable root filesystem, "
                "so its programs can be replaced",
                fix=None if "readOnlyRootFilesystem" in container.security else set_to(path, True),
            )
