"""An amount of memory or storage has the wrong unit.

`512m` is half a byte, not 512 MiB, and a bare `512` is 512 bytes. The API server accepts both. Threshold:
`minMemoryBytes`.
"""

from collections.abc import Iterator
from functools import lru_cache

from cronproof.linting.context import Context
from cronproof.model.cronjob import EMPTY, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.model.quantity import parse_quantity

HARM = Harm.LIKELY_FAILURE
HELP = "write:\n  memory: 512Mi"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for container in job.containers:
        for group in ("requests", "limits"):
            amounts = container.spec.get("resources", EMPTY).get(group, EMPTY)
            for name in ("memory", "ephemeral-storage"):
                if name in amounts and (
                    slip := _slip(amounts[name], context.policy.thresholds["minMemoryBytes"])
                ):
                    effect = (
                        "the container cannot run within it"
                        if group == "limits"
                        else "next to nothing is reserved"
                    )
                    yield Problem(
                        (*container.path, "resources", group, name),
                        f"{name} {amounts[name]} is {slip} bytes, so {effect}",
                        f"write:\n  {name}: {str(amounts[name]).rstrip('m')}Mi",
                    )


@lru_cache(maxsize=1024)
def _slip(text: str | float, least: int) -> str | None:
    amount = parse_quantity(text)
    has_byte_unit = str(text).rstrip().endswith(("i", "k", "M", "G"))
    return f"{amount.normalize():f}" if amount and 0 < amount < least and not has_byte_unit else None
