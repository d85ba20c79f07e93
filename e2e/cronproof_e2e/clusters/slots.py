"""Making the real CronJob controller start a slot now, without waiting for the clock."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from cronproof.model.cronjob import CronJob
from cronproof.model.runs import Object, stamp
from cronproof.model.slots import DEFAULT_ZONE, job_name, latest_slot
from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters.resources import Resources

_OLDEST = timedelta(days=364)
_DEADLINE_MARGIN = timedelta(minutes=10)


class Slots(Resources):
    def rewind(self, cronjob: str, to: datetime) -> None:
        """Set `status.lastScheduleTime`, so that the controller takes the slots after `to` as missed."""
        self.patch("CronJob", cronjob, {"status": {"lastScheduleTime": stamp(to)}}, subresource="status")

    def start_slot(self, cronjob: str, slot: datetime | None = None, *, wait: bool = True) -> str:
        """Have the controller start a past slot, by default the latest, and return its Job's name.

        This edits the CronJob: it is resumed, its schedule names only that slot, so that the clock starts
        no other, and its starting deadline is raised to cover it. `rewind` edits nothing.
        """
        found, now = CronJob(self.get("CronJob", cronjob)), datetime.now(UTC)
        if not (slot := slot or latest_slot(found.schedule(), now)):
            raise CronproofError(f"CronJob {cronjob} had no slot in the last year")
        if slot.tzinfo is None or slot.second or slot.microsecond or not now - _OLDEST <= slot <= now:
            raise CronproofError(
                f"a slot is a whole minute of the past year, with a time zone, and {slot} is not"
            )
        job = job_name(cronjob, slot)
        if any(other["metadata"]["name"] == job for other in self.list("Job")):
            raise CronproofError(f"the Job {job} exists: delete it to run its slot again")

        # The controller starts only the latest missed slot, so the schedule is narrowed to this one.
        local = slot.astimezone(ZoneInfo(found.spec.get("timeZone") or DEFAULT_ZONE))
        spec: Object = {"suspend": True}
        if local.replace(fold=1).utcoffset() != local.replace(fold=0).utcoffset():
            # A clock change repeats this local time, so only UTC can name it.
            local, spec["timeZone"] = slot.astimezone(UTC), "Etc/UTC"
        spec["schedule"] = f"{local.minute} {local.hour} {local.day} {local.month} *"
        needed = int((now - slot + _DEADLINE_MARGIN).total_seconds())
        if found.starting_deadline is not None and found.starting_deadline < needed:
            spec["startingDeadlineSeconds"] = needed
        self.patch("CronJob", cronjob, {"spec": spec})
        self.rewind(cronjob, slot - timedelta(seconds=1))
        self.patch("CronJob", cronjob, {"spec": {"suspend": False}})
        if wait:
            self.wait_for("Job", job)
        return job
