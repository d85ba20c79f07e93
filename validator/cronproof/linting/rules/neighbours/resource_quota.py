"""The namespace's ResourceQuota refuses every Pod of the job.

A quota on CPU or memory makes that request or limit compulsory for each container, init containers included,
unless a LimitRange gives a default. A Pod that needs more than the whole quota is refused too. The CronJob is
accepted, and its Jobs never get a Pod.
"""

from collections.abc import Iterator
from itertools import islice

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described, unless_excused
from cronproof.model.cronjob import CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.model.quantity import parse_quantity
from cronproof.model.resources import container_needs, container_ranges, is_in_scope
from cronproof.model.unit import Member, UnitView
from cronproof.support.keypaths import mapping_at
from cronproof.support.words import quoted

HARM = Harm.LIKELY_FAILURE
HELP = "state it, in each container:\n  resources:\n    limits: {cpu: 500m, memory: 128Mi}"

_COUNTED = ("cpu", "memory", "requests.cpu", "requests.memory", "limits.cpu", "limits.memory")


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    unit = context.unit
    for quota in () if "resources" in job.pod else unit.objects("ResourceQuota"):
        ranges = container_ranges(each.manifest for each in unit.objects("LimitRange"))
        # A selector may turn on the cluster's default PriorityClass, which is not in view.
        if not mapping_at(quota.manifest, "spec", "scopeSelector") and is_in_scope(
            quota.manifest, job, ranges
        ):
            yield from islice(_refusals(job, unit, quota, ranges), 1)


def _refusals(job: CronJob, unit: UnitView, quota: Member, ranges: list[Mapping]) -> Iterator[Problem]:
    for key, hard in mapping_at(quota.manifest, "spec", "hard").items():
        if key not in _COUNTED or (whole := parse_quantity(str(hard))) is None:
            continue
        side, resource = "limits" if key.startswith("limits") else "requests", key.rpartition(".")[2]
        for container, need in container_needs(job, side, resource, ranges):
            path = (*container.path, "resources", side, resource)
            if need is None:
                yield Problem(
                    path,
                    f"{described(quota)} counts `{key}`, and the container {quoted(container.name)} "
                    "states none, so every Pod is refused",
                    shown=unless_excused(unit),
                )
            elif need > whole:
                message = f"the Pod needs more `{key}` than all that {described(quota)} allows"
                yield Problem(path, f"{message}, so it is refused", "ask for less, or raise the quota")
