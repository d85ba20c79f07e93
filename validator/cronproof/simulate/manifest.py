"""What a simulation needs from a CronJob's manifest."""

import math
from typing import NamedTuple

from cronproof.inputs.subjects import ScheduledJob
from cronproof.model.cronjob import JOB, POD, SPEC, CronJob
from cronproof.model.resources import pod_need
from cronproof.simulate.model import Spec
from cronproof.support.keypaths import KeyPath

NEEDED_PATHS: list[KeyPath] = [
    *((*SPEC, key) for key in ("concurrencyPolicy", "startingDeadlineSeconds", "suspend")),
    *((*JOB, key) for key in ("activeDeadlineSeconds", "backoffLimit", "backoffLimitPerIndex")),
    *((*JOB, key) for key in ("parallelism", "completions")),
    *((*POD, key) for key in ("activeDeadlineSeconds", "terminationGracePeriodSeconds")),
]

_LONGEST = 100 * 366 * 86400  # a deadline past this is as good as none, and its date could not be printed


class Load(NamedTuple):
    pods: int
    cpu: int  # thousandths of a core
    memory: int  # bytes


def spec_of(subject: ScheduledJob, exit_code: int) -> Spec:
    job = subject.job
    return Spec(
        schedule=subject.schedule,
        zone=subject.zone,
        policy=job.concurrency_policy,
        starting_deadline=_within_reach(job.starting_deadline),
        suspended=job.is_suspended,
        keeps_successes=job.successes_kept != 0,
        keeps_failures=job.failures_kept != 0,
        active_deadline=_within_reach(job.deadline),
        backoff_limit=job.backoff_limit,
        limit_is_per_index=job.backoff_field == "backoffLimitPerIndex",
        restarts_in_place=job.restarts_in_place,
        failure_action=job.failure_action(exit_code),
        pods=job.pods_at_once,
        pod_deadline=_within_reach(job.pod_deadline),
        termination_grace=max(0, job.termination_grace),
    )


def _within_reach(deadline: int | None) -> int | None:
    return deadline if deadline is not None and deadline < _LONGEST else None


def load_of(cronjob: CronJob, pods: int) -> Load:
    """What one run asks of the scheduler."""
    cpu, memory = (pod_need(cronjob, "requests", resource) for resource in ("cpu", "memory"))
    return Load(pods, math.ceil(cpu * 1000) * pods, math.ceil(memory) * pods)
