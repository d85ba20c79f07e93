"""The Job has `activeDeadlineSeconds`.

Nothing else ends a run that hangs, or whose Pod never starts. Under Forbid that one run then holds back every
later one, for good, and nothing is marked as failed.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, CronJob
from cronproof.model.problems import Harm, Problem, set_to

HARM = Harm.OMISSION
HELP = (
    "add, in `jobTemplate.spec`, the longest that a run and its retries may take:\n"
    "  activeDeadlineSeconds: 600"
)

_LONGEST_SUGGESTION = 86400
_EFFECTS = {
    "Forbid": "under Forbid, one hung run blocks every later run for good",
    "Replace": "a hung run is replaced without ever counting as a failure",
}


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.deadline is None:
        path = (*JOB, "activeDeadlineSeconds")
        interval = max(60, min(job.gaps.shortest, _LONGEST_SUGGESTION)) if job.gaps else 3600
        seconds = max(interval - job.termination_grace, interval // 2)  # so that a hung run stops in time
        effect = _EFFECTS.get(job.concurrency_policy, "hung runs never end, and pile up")
        yield Problem(
            path,
            f"the Job has no `activeDeadlineSeconds`: {effect}",
            HELP.replace("600", str(seconds)),
            set_to(path, seconds),
        )
