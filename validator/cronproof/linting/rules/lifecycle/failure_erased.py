"""A failed run is deleted before anyone can see it.

With `failedJobsHistoryLimit: 0` it goes at once. With a TTL shorter than the gap to the next run, there are
hours in which no Job, log or metric shows that the last run failed. `recommended` reports a TTL under a
minute. For a backup that runs once or twice a day, whose failure nothing else would show, it also reports one
within the 15 minutes for which the usual `KubeJobFailed` alert waits. Thresholds: `minTtlSeconds` and
`sufficientTtlSeconds`.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import JOB, SPEC, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import duration

HARM = Harm.MISTAKE
HELP = "keep failures:\n  failedJobsHistoryLimit: 5"

_HALF_A_DAY, _ALERT_SECONDS = 43200, 900


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.failures_kept == 0:
        message = "a failed Job is deleted at once, with its logs, before any person or alert sees it"
        yield Problem((*SPEC, "failedJobsHistoryLimit"), message)
    ttl, gap = job.ttl, job.gaps.longest if job.gaps else 0
    needed = max(
        min(gap, context.policy.thresholds["sufficientTtlSeconds"]),
        context.policy.thresholds["minTtlSeconds"],
    )
    if ttl is not None and ttl < needed:
        until = (
            f"with up to {duration(gap)} until the next run" if ttl < gap else "too soon for anyone to look"
        )
        yield Problem(
            (*JOB, "ttlSecondsAfterFinished"),
            f"a failed Job and its logs are deleted after {duration(ttl)}, {until}",
            f"keep it for at least:\n  ttlSecondsAfterFinished: {needed}",
            shown="always"
            if ttl < 60 or (gap >= _HALF_A_DAY and _hides_a_backup(ttl, job, context))
            else "strict",
        )


def _hides_a_backup(ttl: int, job: CronJob, context: Context) -> bool:
    from cronproof.linting.runtime.steps import is_backup  # a plain lint does not load the shell's rules

    return ttl <= _ALERT_SECONDS and is_backup(job.name, context.launches)
