"""What a simulation needs from a CronJob's manifest."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple

from cronproof.explain.subjects import Subject
from cronproof.manifests import GRACE_ANNOTATION
from cronproof.quantity import parse_quantity
from cronproof.reading.types import KeyPath
from cronproof.simulate.model import DEFAULT_GRACE, Spec
from cronproof.view import JOB, POD, SPEC, CronJob, Mapping

NEEDED_PATHS: list[KeyPath] = [
    *((*SPEC, key) for key in ("concurrencyPolicy", "startingDeadlineSeconds", "suspend")),
    *((*JOB, key) for key in ("activeDeadlineSeconds", "backoffLimit", "backoffLimitPerIndex")),
    *((*JOB, key) for key in ("parallelism", "completions")),
    *((*POD, key) for key in ("activeDeadlineSeconds", "terminationGracePeriodSeconds")),
]

_UNLIMITED = 2**31 - 1
_LONGEST = 100 * 366 * 86400  # a deadline past this is as good as none, and its date could not be printed


class Load(NamedTuple):
    pods: int
    cpu: int  # thousandths of a core
    memory: int  # bytes


def spec_of(subject: Subject, exit_code: int) -> Spec:
    cronjob = subject.job
    spec, job, pod = cronjob.spec, cronjob.job, cronjob.pod
    parallelism = int(job.get("parallelism", 1))
    grace = cronjob.metadata.get("annotations", {}).get(GRACE_ANNOTATION, "")
    return Spec(
        schedule=subject.schedule,
        zone=subject.zone,
        policy=cronjob.concurrency_policy,
        starting_deadline=_deadline(spec, "startingDeadlineSeconds"),
        suspended=spec.get("suspend", False),
        keeps_successes=spec.get("successfulJobsHistoryLimit") != 0,
        keeps_failures=spec.get("failedJobsHistoryLimit") != 0,
        active_deadline=_deadline(job, "activeDeadlineSeconds"),
        backoff_limit=int(
            job.get("backoffLimitPerIndex" if "backoffLimitPerIndex" in job else "backoffLimit", 6)
        ),
        limit_is_per_index="backoffLimitPerIndex" in job,
        restarts_in_place=pod.get("restartPolicy") == "OnFailure",
        failure_action=_failure_action(job, exit_code),
        pods=min(parallelism, int(job.get("completions") or _UNLIMITED)),
        pod_deadline=_deadline(pod, "activeDeadlineSeconds"),
        termination_grace=max(0, int(pod.get("terminationGracePeriodSeconds", 30))),
        grace=int(grace) if re.fullmatch("[0-9]{1,9}", grace) else DEFAULT_GRACE,
    )


def _deadline(fields: Mapping, key: str) -> int | None:
    return int(fields[key]) if fields.get(key, _LONGEST) < _LONGEST else None


def _failure_action(job: Mapping, exit_code: int) -> str:
    for rule in job.get("podFailurePolicy", {}).get("rules", ()):
        codes = rule.get("onExitCodes")
        if codes and (exit_code in codes.get("values", ())) == (codes.get("operator") == "In"):
            action = rule.get("action")
            return action if action in ("FailJob", "FailIndex", "Ignore") else "Count"
    return "Count"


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
