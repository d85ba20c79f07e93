"""`timeZone` is not an IANA zone name.

Names are case-sensitive. `Local`, offsets and most abbreviations are refused.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from cronproof.linting.context import Context
from cronproof.model.cronjob import TIME_ZONE, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.schedule.zones import zone_names
from cronproof.support.words import closest, quoted

HARM = Harm.REFUSAL
HELP = "name an IANA zone:\n  timeZone: Europe/Berlin"

_OFFSET = re.compile(r"(?:UTC|GMT)?([-+])0?([0-9]{1,2})(?::?00)?")


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.zone is None and "timeZone" in job.spec:
        name = job.spec["timeZone"]
        match = _meant(name)
        yield Problem(
            TIME_ZONE,
            f"{quoted(name)} is not an IANA time zone; the cluster refuses it",
            f"did you mean:\n  timeZone: {match}" if match else "",
        )


@lru_cache(maxsize=256)
def _meant(name: str) -> str | None:
    if offset := _OFFSET.fullmatch(name):  # the Etc zones have the opposite sign
        fixed = f"Etc/GMT{'-' if offset[1] == '+' else '+'}{offset[2]}"
        return fixed if fixed in zone_names() else None
    return closest(name, sorted(zone for zone in zone_names() if "/" in zone or zone == "UTC"))
