"""An `emptyDir` has no size limit.

A job that spools a large backlog fills the node's disk, and its neighbours are evicted. Limits on every
container's `ephemeral-storage` (or `memory`, for that medium) count too.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import POD, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import value_at
from cronproof.support.words import quoted

HARM = Harm.EXPOSURE
HELP = "write:\n  emptyDir:\n    sizeLimit: 64Mi"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for index, volume in enumerate(job.pod.get("volumes", ())):
        if "emptyDir" in volume and "sizeLimit" not in volume["emptyDir"]:
            resource = "memory" if volume["emptyDir"].get("medium") else "ephemeral-storage"
            if not all(
                value_at(container.spec, ("resources", "limits", resource)) for container in job.containers
            ):
                message = (
                    f"the volume {quoted(volume.get('name', ''))} has no `sizeLimit`, so it can fill its node"
                )
                yield Problem((*POD, "volumes", index, "emptyDir", "sizeLimit"), message)
