"""What a job's Pod asks for, as the scheduler and a ResourceQuota count it. In cores or bytes."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from cronproof.model.cronjob import Container, CronJob, Mapping
from cronproof.model.quantity import parse_quantity
from cronproof.support.keypaths import list_at, mapping_at, mappings_at

COMPULSORY = ("cpu", "memory")  # a quota on one of these obliges each container to state it
# The fields of a LimitRange that give a default, in the order in which the API server looks.
_DEFAULTS = {"limits": ("default", "max"), "requests": ("defaultRequest", "default", "max", "min")}
_LARGEST = Decimal(2**63)


def amount_of(quantity: object) -> Decimal:
    """0 for what is absent or unreadable."""
    return min(max(parse_quantity(str(quantity or 0)) or Decimal(0), Decimal(0)), _LARGEST)


def container_ranges(limit_ranges: Iterable[Mapping]) -> list[Mapping]:
    """The entries of LimitRanges that give containers their defaults."""
    entries = (entry for each in limit_ranges for entry in mappings_at(each, "spec", "limits"))
    return [entry for entry in entries if entry.get("type") == "Container"]


def container_needs(
    job: CronJob, side: str, resource: str, ranges: Sequence[Mapping] = ()
) -> Iterator[tuple[Container, Decimal | None]]:
    """What the Pod needs once each container has started, or None where that one states nothing.

    `side` is `requests` or `limits`. A stated limit is the default request. Init containers run one at a
    time, beside the sidecars before them.
    """
    lasting = Decimal(0)
    for container in job.containers:
        places = [mapping_at(container.spec, "resources", field) for field in (side, "limits")]
        places += [mapping_at(entry, field) for entry in ranges for field in _DEFAULTS[side]]
        asked = next((amount_of(place[resource]) for place in places if resource in place), None)
        yield container, None if asked is None else lasting + asked
        if asked and (container.is_sidecar or not container.is_init):
            lasting += asked


def pod_need(job: CronJob, side: str, resource: str, ranges: Sequence[Mapping] = ()) -> Decimal:
    """The Pod's own `resources` win over the sum of its containers'."""
    own = mapping_at(job.pod, "resources")
    peak = max((need or 0 for _, need in container_needs(job, side, resource, ranges)), default=0)
    need = mapping_at(own, side).get(resource, peak or mapping_at(own, "limits").get(resource))
    return amount_of(need) + amount_of(mapping_at(job.pod, "overhead").get(resource))


def is_in_scope(quota: Mapping, job: CronJob, ranges: Sequence[Mapping]) -> bool:
    """Whether this ResourceQuota counts the job's Pods."""
    asks = any(pod_need(job, "requests", resource, ranges) for resource in COMPULSORY)
    own = {"NotBestEffort" if asks else "BestEffort", "Terminating" if job.pod_deadline else "NotTerminating"}
    priority = job.pod.get("priorityClassName", "")
    terms = [{"scopeName": scope, "operator": "Exists"} for scope in list_at(quota, "spec", "scopes")]
    for term in (*terms, *mappings_at(quota, "spec", "scopeSelector", "matchExpressions")):
        scope, values = str(term.get("scopeName")), list_at(term, "values")
        is_listed = priority in values if values else bool(priority)
        is_met = is_listed == (term.get("operator") in ("In", "Exists"))
        if not (is_met if scope == "PriorityClass" else scope in own):
            return False
    return True
