"""Whether the namespace's quotas have room for one more run, by reading them."""

from collections.abc import Iterator
from decimal import Decimal

from cronproof.kube.batch import collection
from cronproof.model.checks import ClusterCheck
from cronproof.model.cronjob import POD, CronJob, Mapping
from cronproof.model.resources import (
    COMPULSORY,
    amount_of,
    container_needs,
    container_ranges,
    is_in_scope,
    pod_need,
)
from cronproof.preflight.candidate import Candidate
from cronproof.preflight.lookups import ClusterReader, Forbidden
from cronproof.support.keypaths import mapping_at
from cronproof.support.words import quoted

_COUNTS = ("pods", "count/pods", "count/jobs.batch")
_REQUESTS = ("cpu", "memory", "ephemeral-storage")


def check_quota(candidate: Candidate, reader: ClusterReader) -> Iterator[ClusterCheck]:
    job = candidate.job
    try:
        quotas = _as_deployed("ResourceQuota", candidate, reader)
        ranges = container_ranges(_as_deployed("LimitRange", candidate, reader).values() if quotas else ())
    except Forbidden as error:
        yield ClusterCheck("quota", "not made", str(error), POD)
        return
    for name, quota in quotas.items():
        subject = f"the ResourceQuota {quoted(name)}"
        for key, hard in mapping_at(quota, "spec", "hard").items() if is_in_scope(quota, job, ranges) else ():
            used = mapping_at(quota, "status", "used").get(key, "0")
            need, whole = _need(job, str(key), ranges), amount_of(hard)
            if need is None:
                message = f"{subject} counts {key}, which a container does not state, so every Pod is refused"
                yield ClusterCheck("quota", "failed", message, POD)
            elif need and need + amount_of(used) > whole:
                message = f"{subject} has no room for a run: {used} of {hard} {key} is used"
                is_own_use = candidate.is_running and need <= whole
                yield busy(message) if is_own_use else ClusterCheck("quota", "failed", message, POD)
            elif need:
                yield ClusterCheck("quota", "passed", f"{subject} has enough {key}", POD)


def busy(message: str) -> ClusterCheck:
    return ClusterCheck("quota", "not made", f"{message}, but the job's own active run counts too", POD)


def _as_deployed(kind: str, candidate: Candidate, reader: ClusterReader) -> dict[str, Mapping]:
    """By name. An object in the files replaces its namesake's spec, and what is used stays."""
    live = reader.items(collection(f"{kind.lower()}s", candidate.job.namespace))
    objects = {each["metadata"]["name"]: each for each in live}
    for coming in candidate.beside.objects(kind):
        objects[coming.name] = objects.get(coming.name, {}) | {"spec": mapping_at(coming.manifest, "spec")}
    return objects


def _need(job: CronJob, key: str, ranges: list[Mapping]) -> Decimal | None:
    """Of one Pod. None if the quota obliges each container to state it, and one does not."""
    side, _, name = f"requests.{key}".partition(".") if key in _REQUESTS else key.partition(".")
    if side not in ("requests", "limits"):
        return Decimal(key in _COUNTS)
    is_unstated = any(need is None for _, need in container_needs(job, side, name, ranges))
    if is_unstated and name in COMPULSORY and "resources" not in job.pod:
        return None
    return pod_need(job, side, name, ranges)
