"""`startingDeadlineSeconds` is stated.

Without it a missed run starts however late the controller, a resume or the previous run allows: the nightly
job runs at noon.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import SPEC, CronJob
from cronproof.model.problems import Harm, Problem, set_to
from cronproof.schedule.grammar import Every

HARM = Harm.OMISSION
HELP = "add, beside `schedule`, how late a run may still start:\n  startingDeadlineSeconds: 300"

_LONGEST_SUGGESTION = 3600


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.starting_deadline is None:
        path = (*SPEC, "startingDeadlineSeconds")
        seconds = max(30, min(job.gaps.shortest // 2, _LONGEST_SUGGESTION)) if job.gaps else 300
        if isinstance(job.timing, Every):  # its deadline has to span the interval too
            seconds += job.timing.seconds
        yield Problem(
            path,
            "no `startingDeadlineSeconds`, so a missed run can start at any later time",
            HELP.replace("300", str(seconds)),
            set_to(path, seconds),
        )
