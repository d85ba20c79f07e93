"""The cluster would not let a live CronJob's next run start, or do its work.

Only `--cluster` can see this: a claim that has no volume, a quota with no room for the Pod, or a right that a
kubectl command needs and the ServiceAccount lacks. `cronproof preflight` makes the same checks, and more.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.FAILURE
HELP = "give the claim a volume, raise the quota or grant the right, and then check:\n  cronproof preflight"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for found in context.unit.lookups:
        if found.result == "failed" and found.name not in ("reference", "key"):
            yield Problem(found.path, found.message)
