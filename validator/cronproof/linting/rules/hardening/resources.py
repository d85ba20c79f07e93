"""A container has no CPU request, memory request or memory limit.

Without requests the job is scheduled as if it were free, and is the first to be evicted. Without a memory
limit a large backlog takes the node down with it. A CPU limit is not asked for. A limit counts as its
request, and the Pod's own `resources` count for all its containers.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import listing, quoted

HARM = Harm.EXPOSURE
HELP = (
    "add, with the job's real needs:\n  resources:\n    requests: "
    "{cpu: 100m, memory: 128Mi}\n    limits: {memory: 128Mi}"
)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        missing = _missing(container.spec.get("resources", EMPTY))
        if missing and "resources" in job.pod:
            missing = [item for item in missing if item in _missing(job.pod["resources"])]
        if missing:
            effect = (
                "can exhaust its node" if "memory limit" in missing else "is scheduled as if it used none"
            )
            message = (
                f"the container {quoted(container.name)} has no {listing(missing, 'or')}, so it {effect}"
            )
            yield Problem((*container.path, "resources"), message)


def _missing(resources: Mapping) -> list[str]:
    requests, limits = resources.get("requests", EMPTY), resources.get("limits", EMPTY)
    missing = [] if "cpu" in requests or "cpu" in limits else ["CPU request"]
    if "memory" not in limits:
        missing += ["memory limit"] if "memory" in requests else ["memory request", "memory limit"]
    return missing
