"""A live CronJob needs a Secret, ConfigMap, key, ServiceAccount or claim that does not exist.

Only `--cluster` can see this. The Pod is refused or never starts, and under Forbid it holds back later runs.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.REFUSAL
HELP = (
    "create the object, mend the name, "
    "or mark a Secret or ConfigMap that the job can do without:\n  optional: true"
)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for found in context.unit.lookups:
        if found.result == "failed" and found.name in ("reference", "key"):
            yield Problem(found.path, found.message)
