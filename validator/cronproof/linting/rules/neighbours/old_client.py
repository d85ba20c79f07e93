"""The job's `pg_dump` is older than the PostgreSQL server that it backs up.

`pg_dump` refuses a server of a later major version, so backups stop on the day that the server is upgraded.
The versions are read from the tags of the official images.
"""

import re
from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.linting.neighbours import behind, described
from cronproof.linting.runtime.addresses import addresses_of, service_at
from cronproof.linting.runtime.facts import image_of
from cronproof.model.cronjob import CronJob, Mapping
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import mappings_at

HARM = Harm.LIKELY_FAILURE
HELP = "give the job the server's version of the image:\n  image: docker.io/library/postgres:17"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for launch in context.launches:
        own = _major(launch.container.spec)
        services = (service_at(each.host, context.unit) for each in addresses_of(launch) if each.is_called)
        for service in filter(None, services) if own and launch.calls_of("pg_dump", "pg_dumpall") else ():
            for workload in behind(service, context.unit):
                if (newest := max(map(_major, mappings_at(workload.pod, "containers")), default=0)) > own:
                    yield Problem(
                        (*launch.container.path, "image"),
                        f"{described(workload.member)} runs PostgreSQL {newest}, "
                        f"which pg_dump {own} refuses to dump",
                    )
                    return


def _major(container: Mapping) -> int:
    image = image_of(str(container.get("image")))
    version = (
        re.match(r"[0-9]{1,2}\b", image.tag) if image.name.endswith(("postgres", "/postgresql")) else None
    )
    return int(version[0]) if version else 0
