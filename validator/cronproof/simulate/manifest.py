"""What a simulation needs from a CronJob's manifest."""

import math
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from cronproof.inputs.subjects import ScheduledJob
from cronproof.model.cronjob import JOB, POD, SPEC, CronJob, Mapping
from cronproof.model.quantity import parse_quantity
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
    cpu, memory = math.ceil(_pod_request(cronjob, "cpu") * 1000), math.ceil(_pod_request(cronjob, "memory"))
    return Load(pods, cpu * pods, memory * pods)


def _pod_request(cronjob: CronJob, resource: str) -> Decimal:
    """Init containers run one at a time, beside the sidecars before them; sidecars stay to the end."""
    lasting = starting = Decimal(0)
    for container in cronjob.containers:
        resources = container.spec.get("resources", {})
        # The API server copies a limit into a missing request.
        request = _first_quantity((resources.get("requests"), resources.get("limits")), resource) or 0
        if container.is_init and not container.is_sidecar:
            starting = max(starting, lasting + request)
        else:
            lasting += request
    whole_pod = cronjob.pod.get("resources", {})
    total = _first_quantity([whole_pod.get("requests")], resource)
    if total is None:
        total = max(lasting, starting) or _first_quantity([whole_pod.get("limits")], resource) or Decimal(0)
    return total + (_first_quantity([cronjob.pod.get("overhead")], resource) or 0)


def _first_quantity(candidates: Iterable[Mapping | None], resource: str) -> Decimal | None:
    for quantities in candidates:
        if quantities and resource in quantities:
            return min(max(parse_quantity(quantities[resource]) or Decimal(0), Decimal(0)), Decimal(2**63))
    return None
