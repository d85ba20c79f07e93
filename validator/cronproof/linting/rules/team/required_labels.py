"""The CronJob lacks one of `requiredLabels`.

Silent unless the configuration has the key.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.TEAM_RULE
HELP = "add, in `metadata`:\n  labels:\n    team: payments"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for label in context.policy.required_labels:
        if not job.labels.get(label):
            hint = f"add, in `metadata`:\n  labels:\n    {label}: ..."
            yield Problem(
                ("metadata", "labels", label), f"the required label `{label}` is missing or empty", hint
            )
