"""The namespace's ResourceQuota refuses every Pod of the job.

A quota on CPU or memory makes that request or limit compulsory for each container, init containers included,
unless a LimitRange gives a default. A Pod that needs more than the whole quota is refused too. The CronJob is
accepted, and its Jobs never get a Pod.
"""

from collections.abc import Iterator
from decimal import Decimal

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described, unless_excused
from cronproof.model.cronjob import EMPTY, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.quantity import parse_quantity
from cronproof.model.unit import Member, UnitView
from cronproof.support.keypaths import list_at, mapping_at, mappings_at
from cronproof.support.words import quoted

HARM = Harm.LIKELY_FAILURE
HELP = "state it, in each container:\n  resources:\n    limits: {cpu: 500m, memory: 128Mi}"

_COUNTED = ("cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory")


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for quota in () if "resources" in job.pod else context.unit.objects("ResourceQuota"):
        spec = mapping_at(quota.manifest, "spec")
        own_scopes = ("NotBestEffort", "NotTerminating" if job.pod_deadline is None else "Terminating")
        if spec.get("scopeSelector") or any(scope not in own_scopes for scope in list_at(spec, "scopes")):
            continue
        for key, hard in mapping_at(spec, "hard").items():
            if key in _COUNTED and (
                problem := _refusal(job, context.unit, quota, key, parse_quantity(str(hard)))
            ):
                yield problem
                return


def _refusal(job: CronJob, unit: UnitView, quota: Member, key: str, hard: Decimal | None) -> Problem | None:
    side, resource = "limits" if key.startswith("limits") else "requests", key.rpartition(".")[2]
    total = Decimal(0)
    for container in job.containers:
        stated = container.spec.get("resources", EMPTY)
        amount = stated.get(side, EMPTY).get(resource, stated.get("limits", EMPTY).get(resource))
        path = (*container.path, "resources", side, resource)
        if amount is None and not _has_default(unit, side, resource):
            return Problem(
                path,
                f"{described(quota)} counts `{key}`, and the container {quoted(container.name)} states none, "
                "so every Pod is refused",
                shown=unless_excused(unit),
            )
        own = parse_quantity(amount or 0) or Decimal(0)
        runs_alone = container.is_init and not container.is_sidecar
        total += 0 if runs_alone else own
        if hard is not None and (own if runs_alone else total) > hard:
            message = f"the Pod needs more `{key}` than all that {described(quota)} allows, so it is refused"
            return Problem(path, message, "ask for less, or raise the quota")
    return None


def _has_default(unit: UnitView, side: str, resource: str) -> bool:
    """A LimitRange's `max` is its default limit, and a default limit is the default request."""
    fields = ("default", "max") if side == "limits" else ("default", "max", "defaultRequest", "min")
    return any(
        resource in mapping_at(entry, field)
        for limit_range in unit.objects("LimitRange")
        for entry in mappings_at(limit_range.manifest, "spec", "limits")
        for field in fields
        if entry.get("type") == "Container"
    )
