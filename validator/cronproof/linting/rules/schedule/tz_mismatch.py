"""The container's `TZ` differs from the CronJob's `timeZone`.

`TZ` does not move the schedule. It moves the job's idea of today, so a run near midnight works on the wrong
date. Two names for the same clock, such as UTC and Etc/UTC, are left alone. If every run falls on the same
date in both zones, the finding is reported under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.schedule.grammar import Fields
from cronproof.schedule.zones import Zone, load_zone, zone_names

HARM = Harm.MISTAKE
HELP = "use one zone for both:\n  - name: TZ\n    value: Etc/UTC"

_YEAR = 366 * 86400


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if job.zone is None:
        return
    for container in job.containers:
        for index, variable in enumerate(container.spec.get("env", ())):
            if (
                variable.get("name") != "TZ"
                or (name := variable.get("value", "").removeprefix(":")) not in zone_names()
            ):
                continue
            if _clock(load_zone(name), context.policy.now) != _clock(job.zone, context.policy.now):
                yield Problem(
                    (*container.path, "env", index, "value"),
                    f"the container's TZ is {name} but the schedule follows {job.spec['timeZone']}, "
                    "so the two can disagree about the date",
                    HELP.replace("Etc/UTC", job.spec["timeZone"]),
                    shown="always"
                    if _differs_in_date(job, job.zone, load_zone(name), context.policy.now)
                    else "strict",
                )


def _differs_in_date(job: CronJob, own: Zone, other: Zone, now: int) -> bool:
    if not isinstance(job.timing, Fields):
        return True
    shifts = {other.offset(at) - own.offset(at) for at in range(now, now + _YEAR, _YEAR // 12)}
    starts = (hour * 3600 + minute * 60 for hour in job.timing.hours for minute in job.timing.minutes)
    return any(not 0 <= start + shift < 86400 for start in starts for shift in shifts)


def _clock(zone: Zone, now: int) -> object:
    return zone.offset(now), zone.transitions(now, now + _YEAR)
