"""A CronJob in a cluster, with what its status tells of its past. Times are Unix seconds, and 0 is never."""

import json
from contextlib import suppress
from datetime import UTC, datetime

from cronproof.model.cronjob import EMPTY, CronJob, Mapping
from cronproof.model.runs import SLOT_VARIABLE
from cronproof.model.slots import DEFAULT_ZONE, NEVER, is_slot, slot_after, slots_of
from cronproof.schedule import Schedule, ScheduleError

READS_SLOT_ANNOTATION = "cronproof/reads-slot"
AFTER_ANNOTATION = "cronproof/after"
FIELD_MANAGER = "cronproof-operate"
_SHORTEST_SAFE_TTL = 60


def seconds(text: str | None) -> int:
    return int(datetime.fromisoformat(text).timestamp()) if text else 0


def moment(instant: float) -> datetime:
    return datetime.fromtimestamp(instant, UTC)


class LiveCronJob(CronJob):
    def __init__(self, manifest: Mapping, controller_zone: str = DEFAULT_ZONE) -> None:
        super().__init__(manifest)
        self.controller_zone = controller_zone
        self.uid: str = self.metadata.get("uid", "")
        status = manifest.get("status") or EMPTY
        self.created = seconds(self.metadata["creationTimestamp"])
        self.last_slot = seconds(status.get("lastScheduleTime"))
        self.last_success = seconds(status.get("lastSuccessfulTime"))
        self.active: list[Mapping] = status.get("active") or []
        self.settled = self.last_success or self.created
        self.origin = min(filter(None, (self.created, self.last_slot, self.last_success)))
        """Its status can be older than it is, after a restore from a backup."""
        self.anchor = self.last_slot or self.created
        """The controller starts only slots after this."""
        self.calendar: Schedule | None = None
        """None where the schedule cannot be read, as with a zone that only the cluster knows."""
        with suppress(ScheduleError):
            self.calendar = self.schedule(controller_zone)

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    def slot_after(self, instant: int) -> int:
        return slot_after(self.calendar, instant, self.anchor) if self.calendar else NEVER

    def has_slot(self, instant: int) -> bool:
        return self.calendar is not None and is_slot(self.calendar, instant)

    def slot_to_start(self, now: int) -> int | None:
        """The missed slot that the controller starts as soon as nothing holds it back."""
        deadline = self.starting_deadline
        earliest = self.anchor if deadline is None else max(self.anchor, now - deadline)
        if self.calendar is None or self.slot_after(self.anchor) > now:
            return None
        # Past the cache, which would keep every slot since then for as long as an exporter runs.
        slots = slots_of.__wrapped__(self.calendar.expression, self.calendar.zone, earliest)
        return slots.to_start(earliest, now)

    @property
    def zone_doubt(self) -> str:
        """Why the zone that is assumed for the controller looks wrong, if it does."""
        fits = not (self.last_slot and self.calendar) or self.has_slot(self.last_slot)
        if fits or self.spec.get("timeZone") or self.changed("schedule"):
            return ""
        return (
            f"{self.name} has no timeZone, and its last run was not at a slot in {self.controller_zone}. "
            "Unless its schedule was edited since, give the controller's zone with --time-zone"
        )

    def changed(self, field: str, *, counts_deployments: bool = False) -> int:
        """The last write, after the creation, by whoever set this field. Kubernetes records nothing closer.

        Helm's entry, and any other that holds the whole CronJob, has the time of the latest deployment.
        """
        times = (
            seconds(entry.get("time"))
            for entry in self.metadata.get("managedFields") or ()
            if f"f:{field}" in (fields := entry.get("fieldsV1", EMPTY).get("f:spec", EMPTY))
            and (counts_deployments or "f:jobTemplate" not in fields)
            and entry.get("manager") != FIELD_MANAGER
        )
        return min((time for time in times if time > self.created), default=0)

    @property
    def sees_every_success(self) -> bool:
        """A Job that is deleted as it ends may never reach `lastSuccessfulTime`."""
        return self.successes_kept > 0 and (self.ttl is None or self.ttl >= _SHORTEST_SAFE_TTL)

    @property
    def reads_slot(self) -> bool:
        """Whether the manifest shows that a run made for a past slot would work for that slot."""
        if (stated := self.annotations.get(READS_SLOT_ANNOTATION)) is not None:
            return stated == "true"
        return SLOT_VARIABLE in json.dumps(self.pod)

    @property
    def follows(self) -> list[str]:
        """The CronJobs whose run for a slot must come before this one's."""
        return self.annotations.get(AFTER_ANNOTATION, "").replace(",", " ").split()
