"""The namespace's LimitRange refuses every Pod of the job.

A container's requests and limits must lie between its `min` and `max`. A container that states a request and
no limit gets the range's default limit, and is refused if that is less than the request.
"""

from collections.abc import Iterator
from decimal import Decimal

from cronproof.linting.context import Context
from cronproof.linting.neighbours import described
from cronproof.model.cronjob import EMPTY, CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.model.quantity import parse_quantity
from cronproof.support.keypaths import KeyPath, mapping_at, mappings_at

HARM = Harm.LIKELY_FAILURE
HELP = "state a request and a limit that the LimitRange allows, or widen it"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for limit_range in context.unit.objects("LimitRange"):
        for entry in mappings_at(limit_range.manifest, "spec", "limits"):
            for container in job.containers if entry.get("type") == "Container" else ():
                for path, cause in _outside(container.spec.get("resources", EMPTY), entry):
                    yield Problem(
                        (*container.path, "resources", *path),
                        f"this is {cause} of {described(limit_range)}, so every Pod is refused",
                    )
                    break


def _outside(stated: Mapping, entry: Mapping) -> Iterator[tuple[KeyPath, str]]:
    for side in ("limits", "requests"):
        for resource, text in stated.get(side, EMPTY).items():
            amount = parse_quantity(text)
            least, most, default = (_bound(entry, field, resource) for field in ("min", "max", "default"))
            if amount is None:
                continue
            if most is not None and amount > most:
                yield (side, resource), "above the `max`"
            elif least is not None and amount < least:
                yield (side, resource), "below the `min`"
            elif default is not None and resource not in stated.get("limits", EMPTY) and amount > default:
                yield (side, resource), "above the default limit"


def _bound(entry: Mapping, field: str, resource: str) -> Decimal | None:
    value = mapping_at(entry, field).get(resource)
    return None if value is None else parse_quantity(str(value))
