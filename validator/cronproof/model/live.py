"""What a CronJob in a cluster tells of its past. Times are Unix seconds, and 0 is never."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cached_property
from itertools import takewhile

from cronproof.model.cronjob import EMPTY, CronJob
from cronproof.model.runs import SLOT_VARIABLE
from cronproof.model.slots import DEFAULT_ZONE, NEVER, is_slot, slot_after, slots_of
from cronproof.schedule import Schedule, ScheduleError, fire_times

READS_SLOT_ANNOTATION = "cronproof/reads-slot"
_SHORTEST_SAFE_TTL = 60
# The chart's built-in jobs.
_REFERENCE_JOBS = [["python", "-m", f"cronjobs.{name}"] for name in ("dispatcher", "processor", "retention")]


def seconds(text: str | None) -> int:
    return int(datetime.fromisoformat(text).timestamp()) if text else 0


def moment(instant: float) -> datetime:
    return datetime.fromtimestamp(instant, UTC)


def slots_between(schedule: Schedule, after: int, until: int, anchor: int) -> Iterator[int]:
    """`anchor` is a time from which `@every` counts."""
    if (first := slot_after(schedule, moment(after), moment(anchor))) and first.timestamp() <= until:
        yield int(first.timestamp())
        yield from takewhile(until.__ge__, fire_times(schedule, first.timestamp()))


class LiveCronJob:
    def __init__(self, cronjob: CronJob, controller_zone: str = DEFAULT_ZONE) -> None:
        self.job, self._zone = cronjob, controller_zone
        status = cronjob.manifest.get("status") or EMPTY
        self.created = seconds(cronjob.metadata["creationTimestamp"])
        self.last_slot = seconds(status.get("lastScheduleTime"))
        self.last_success = seconds(status.get("lastSuccessfulTime"))
        self.origin = min(filter(None, (self.created, self.last_slot, self.last_success)))
        """Its status can be older than it is, after a restore from a backup."""
        self.deadline = NEVER if cronjob.starting_deadline is None else cronjob.starting_deadline
        self.active = len(status.get("active") or ())
        self.anchor = self.last_slot or self.created
        """The controller starts only slots after this."""

    @cached_property
    def schedule(self) -> Schedule | None:
        try:
            return self.job.schedule(self._zone)
        except ScheduleError:  # such as a zone that only the cluster knows
            return None

    @property
    def is_last_slot_foreign(self) -> bool:
        """Whether it belongs to some other schedule, which proves an edit since."""
        return bool(self.last_slot and self.schedule and not is_slot(self.schedule, moment(self.last_slot)))

    @property
    def zone_doubt(self) -> str:
        """Why the zone that is assumed for the controller looks wrong, if it does."""
        if self.job.spec.get("timeZone") or not self.is_last_slot_foreign or self.changed("f:schedule"):
            return ""
        return (
            f"{self.job.name} has no timeZone, and its last run was not at a slot in {self._zone}. "
            "Unless its schedule was edited since, give the controller's zone with --time-zone"
        )

    @cached_property
    def edited(self) -> int:
        return self.changed("f:schedule", counts_deployments=self.is_last_slot_foreign)

    def changed(self, field: str, *, counts_deployments: bool = False) -> int:
        """The last write, after the creation, by whoever set this field. Kubernetes records nothing closer.

        Helm's entry, and any other that holds the whole CronJob, has the time of the latest deployment.
        """
        times = (
            seconds(entry.get("time"))
            for entry in self.job.metadata.get("managedFields") or ()
            if field in (fields := entry.get("fieldsV1", EMPTY).get("f:spec", EMPTY))
            and (counts_deployments or "f:jobTemplate" not in fields)
        )
        return min((time for time in times if time > self.created), default=0)

    @property
    def sees_every_success(self) -> bool:
        """A Job that is deleted as it ends may never reach `lastSuccessfulTime`."""
        return self.job.successes_kept > 0 and (self.job.ttl is None or self.job.ttl >= _SHORTEST_SAFE_TTL)

    @property
    def reads_slot(self) -> bool:
        """Whether the manifest shows that a run made for a past slot would work for that slot."""
        if (stated := self.job.annotations.get(READS_SLOT_ANNOTATION)) is not None:
            return stated == "true"
        commands = (container.spec.get("command") for container in self.job.containers)
        return SLOT_VARIABLE in json.dumps(self.job.pod) or any(one in _REFERENCE_JOBS for one in commands)

    def slot_to_start(self, now: int) -> int | None:
        """The missed slot that the controller starts as soon as nothing holds it back."""
        if self.schedule is None:
            return None
        deadline = self.job.starting_deadline
        earliest = self.anchor if deadline is None else max(self.anchor, now - deadline)
        return slots_of(self.schedule.expression, self.schedule.zone, earliest).to_start(earliest, now)
