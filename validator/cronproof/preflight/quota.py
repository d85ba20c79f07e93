"""Whether the namespace's quotas have room for one more run, by reading them."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from cronproof.kube.batch import collection
from cronproof.model.checks import ClusterCheck
from cronproof.model.cronjob import EMPTY, POD, Container, CronJob, Mapping
from cronproof.model.quantity import parse_quantity
from cronproof.preflight.candidate import Candidate
from cronproof.preflight.lookups import ClusterReader, Forbidden
from cronproof.support.keypaths import list_at, mapping_at, mappings_at
from cronproof.support.words import quoted

_COUNTS = ("pods", "count/pods", "count/jobs.batch")
_REQUESTS = ("cpu", "memory", "ephemeral-storage")
_COMPULSORY = ("cpu", "memory")


def check_quota(candidate: Candidate, reader: ClusterReader) -> Iterator[ClusterCheck]:
    job = candidate.job
    try:
        quotas = reader.items(collection("resourcequotas", job.namespace))
        quotas = _as_deployed(quotas, candidate)
        ranges = reader.items(collection("limitranges", job.namespace)) if quotas else []
    except Forbidden as error:
        yield ClusterCheck("quota", "not made", str(error), POD)
        return
    defaults = [limit for each in ranges for limit in each["spec"]["limits"] if limit["type"] == "Container"]
    for quota in quotas:
        subject = f"the ResourceQuota {quoted(quota['metadata']['name'])}"
        if not _applies(quota["spec"], job, defaults):
            continue
        for key, hard in mapping_at(quota, "spec", "hard").items():
            used = mapping_at(quota, "status", "used").get(key, "0")
            need, whole = _need(job, str(key), defaults), _amount(hard)
            if need is None:
                message = f"{subject} counts {key}, which a container does not state, so every Pod is refused"
                yield ClusterCheck("quota", "failed", message, POD)
            elif need and need + _amount(used) > whole:
                message = f"{subject} has no room for a run: {used} of {hard} {key} is used"
                yield busy(message) if candidate.is_running and need <= whole else _full(message)
            elif need:
                yield ClusterCheck("quota", "passed", f"{subject} has enough {key}", POD)


def _as_deployed(live: list[dict[str, Any]], candidate: Candidate) -> list[dict[str, Any]]:
    """A quota in the files replaces its namesake's limits, and what is used stays."""
    quotas = {each["metadata"]["name"]: each for each in live}
    for coming in candidate.beside.objects("ResourceQuota"):
        spec = mapping_at(coming.manifest, "spec")
        quotas[coming.name] = quotas.get(coming.name, {"metadata": {"name": coming.name}}) | {"spec": spec}
    return list(quotas.values())


def busy(message: str) -> ClusterCheck:
    return ClusterCheck("quota", "not made", f"{message}, but the job's own active run counts too", POD)


def _full(message: str) -> ClusterCheck:
    return ClusterCheck("quota", "failed", message, POD)


def _applies(spec: Mapping, job: CronJob, defaults: list[Mapping]) -> bool:
    asks = any(_asked(each, "requests", name, defaults) for each in job.containers for name in _COMPULSORY)
    own = {"NotBestEffort" if asks else "BestEffort", "Terminating" if job.pod_deadline else "NotTerminating"}
    priority = job.pod.get("priorityClassName", "")
    terms = [{"scopeName": scope, "operator": "Exists"} for scope in list_at(spec, "scopes")]
    for term in (*terms, *mappings_at(spec, "scopeSelector", "matchExpressions")):
        scope, values = str(term.get("scopeName")), list_at(term, "values")
        is_listed = priority in values if values else bool(priority)
        is_met = is_listed == (term.get("operator") in ("In", "Exists"))
        if not (is_met if scope == "PriorityClass" else scope in own):
            return False
    return True


def _need(job: CronJob, key: str, defaults: list[Mapping]) -> Decimal | None:
    """Of one Pod. None if the quota obliges each container to state it, and one does not."""
    side, _, name = f"requests.{key}".partition(".") if key in _REQUESTS else key.partition(".")
    if side not in ("requests", "limits"):
        return Decimal(key in _COUNTS)
    if whole := mapping_at(job.pod, "resources", side).get(name):
        return _amount(whole)
    running = peak = Decimal(0)
    for container in job.containers:
        asked = _asked(container, side, name, defaults)
        if asked is None and name in _COMPULSORY and "resources" not in job.pod:
            return None
        peak = max(peak, running + _amount(asked))
        if container.is_sidecar or not container.is_init:
            running += _amount(asked)
    return peak


def _asked(container: Container, side: str, name: str, defaults: list[Mapping]) -> object:
    """A stated limit is the default request. The API server has filled in each LimitRange's own defaults."""
    stated = container.spec.get("resources", EMPTY)
    default = "default" if side == "limits" else "defaultRequest"
    places = (stated.get(side), stated.get("limits"), *(each.get(default) for each in defaults))
    return next((place[name] for place in places if place and name in place), None)


def _amount(quantity: object) -> Decimal:
    return parse_quantity(str(quantity or 0)) or Decimal(0)
