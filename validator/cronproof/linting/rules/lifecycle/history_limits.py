"""Both history limits are stated.

The defaults keep three successful Jobs and only one failed Job, so the second failure of an incident erases
the logs of the first. `--fix` writes the first limit; the second keeps more Jobs than today, so it needs
`--unsafe-fixes`.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import SPEC, CronJob
from cronproof.model.problems import Harm, Problem, set_to

HARM = Harm.OMISSION
HELP = "add, beside `schedule`:\n  successfulJobsHistoryLimit: 3\n  failedJobsHistoryLimit: 5"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for field, default, suggested, effect in (
        (
            "successfulJobsHistoryLimit",
            job.successes_kept,
            3,
            "how many successful runs can be inspected is left to a default",
        ),
        ("failedJobsHistoryLimit", job.failures_kept, 5, "each failure erases the logs of the one before"),
    ):
        if field not in job.spec:
            yield Problem(
                (*SPEC, field),
                f"no `{field}`, so {effect}",
                f"add, beside `schedule`:\n  {field}: {suggested}",
                set_to((*SPEC, field), suggested, is_safe=suggested == default),
            )
