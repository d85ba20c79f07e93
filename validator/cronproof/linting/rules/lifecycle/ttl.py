"""`ttlSecondsAfterFinished` is not stated.

History limits go by count, not age, so old failed Jobs and their Pods stay until newer failures replace them,
and keep Job alerts firing. Beside modest history limits that does little harm, so `recommended` reports it
only where they keep more Jobs than the threshold `maxJobsKeptWithoutTtl`.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, CronJob
from cronproof.model.problems import Harm, Problem, set_to

HARM = Harm.MISTAKE
HELP = "add, in `jobTemplate.spec`, a time that outlasts the interval:\n  ttlSecondsAfterFinished: 259200"

_THREE_DAYS = 259200


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if "ttlSecondsAfterFinished" not in job.job:
        path = (*JOB, "ttlSecondsAfterFinished")
        seconds = min(max(_THREE_DAYS, 2 * job.gaps.longest if job.gaps else 0), 2**31 - 1)
        message = "no `ttlSecondsAfterFinished`, so old failed Jobs and their Pods stay indefinitely"
        piles_up = job.successes_kept + job.failures_kept > context.policy.thresholds["maxJobsKeptWithoutTtl"]
        advice = HELP.replace(str(_THREE_DAYS), str(seconds))
        yield Problem(path, message, advice, set_to(path, seconds), "always" if piles_up else "strict")
