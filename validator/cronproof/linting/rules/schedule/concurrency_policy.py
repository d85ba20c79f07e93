"""`concurrencyPolicy` is stated.

The default is Allow: when a run is slow, the next one starts beside it and works on the same data.
`--unsafe-fixes` writes Forbid; write Allow or Replace yourself where that is what you mean.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import SPEC, CronJob
from cronproof.model.problems import Harm, Problem, set_to

HARM = Harm.OMISSION
HELP = "add, beside `schedule` (or Allow or Replace, if that is what you mean):\n  concurrencyPolicy: Forbid"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if not job.spec.get("concurrencyPolicy"):
        path = (*SPEC, "concurrencyPolicy")
        message = "no `concurrencyPolicy`, so a slow run and the next one work on the same data at once"
        yield Problem(path, message, fix=set_to(path, "Forbid"))
