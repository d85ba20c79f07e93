"""`startingDeadlineSeconds` is too short for the controller to meet.

A busy or restarting controller looks at the CronJob too late, and the run is skipped. With 0, nothing ever
starts. Nor does it with `@every` and a deadline below the interval: the controller counts the interval from
the start of the deadline's window. Threshold: `minStartingDeadlineSeconds`.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import SPEC, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.schedule.grammar import Every

HARM = Harm.MISTAKE
HELP = "allow for a slow controller:\n  startingDeadlineSeconds: 300"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    deadline, least = job.starting_deadline, context.policy.thresholds["minStartingDeadlineSeconds"]
    if deadline is not None and isinstance(job.timing, Every) and deadline < job.timing.seconds:
        yield Problem(
            (*SPEC, "startingDeadlineSeconds"),
            "with @every, a starting deadline below the interval "
            f"of {job.timing.seconds} s means that no run ever starts",
            "use a five-field schedule, or allow for the interval too:\n"
            f"  startingDeadlineSeconds: {job.timing.seconds + 300}",
        )
    elif deadline is not None and deadline < least:
        effect = (
            f"is under {least} s, so a busy controller skips runs"
            if deadline
            else "means that no run ever starts"
        )
        yield Problem((*SPEC, "startingDeadlineSeconds"), f"a starting deadline of {deadline} s {effect}")
