"""The waits between retries alone outlast the run deadline.

Kubernetes waits 10 s before the first retry and doubles that each time, so the last retries can never happen.
Parallel Jobs, and limits of 1,000 or more, which mean "until the deadline", are left alone. The Job fails
either way, so where there is room for a retry, it is reported under `strict` only.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, CronJob
from cronproof.model.problems import Harm, Problem, set_to
from cronproof.model.retries import retry_delay
from cronproof.support.words import count, duration

HARM = Harm.MISTAKE
HELP = "lower the limit, or raise the deadline:\n  backoffLimit: 2"

_UNTIL_THE_DEADLINE = 1000


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    deadline, field = job.deadline, job.backoff_field
    retries = job.backoff_limit if field in job.job else 0  # nobody asked for the default six
    if deadline == 0:
        message = "a run deadline of 0 fails every run at once; it does not mean unlimited"
        yield Problem(
            (*JOB, "activeDeadlineSeconds"), message, "write, for example:\n  activeDeadlineSeconds: 600"
        )
    elif deadline and retries < _UNTIL_THE_DEADLINE and (field != "backoffLimit" or job.parallelism == 1):
        waits = _waits(retries, job.restarts_in_place)
        if waits and waits[-1] >= deadline:
            fitting = sum(wait < deadline for wait in waits)
            yield Problem(
                (*JOB, field),
                f"the waits before {count(retries, 'retry', 'retries')} add up to {duration(waits[-1])}, "
                f"so the run deadline of {duration(deadline)} leaves room for at most {fitting}",
                f"raise the deadline, or write:\n  {field}: {fitting}",
                set_to((*JOB, field), fitting),
                "strict" if fitting else "always",
            )


@lru_cache(maxsize=64)
def _waits(retries: int, in_place: bool) -> list[int]:
    """The time spent waiting before each retry starts."""
    return list(accumulate(retry_delay(retry, in_place=in_place) for retry in range(1, retries + 1)))
