"""A live CronJob needs a Secret, ConfigMap, ServiceAccount or claim that does not exist.

Only `--cluster` can see this. The Pod is refused or never starts, and under Forbid it holds back later runs.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.references import references_of
from cronproof.support.words import quoted

HARM = Harm.REFUSAL
HELP = (
    "create the object, mend the name, "
    "or mark a Secret or ConfigMap that the job can do without:\n  optional: true"
)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for reference in references_of(job) if context.unit.lookups else ():
        if context.unit.lookups.get((reference.kind, reference.name)) == 404:
            message = f"the {reference.kind} {quoted(reference.name)} does not exist, so no run can start"
            yield Problem(reference.path, message)
