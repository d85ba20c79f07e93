"""The work that scenarios disturb: 45 items due at SLOT, in pages of 10, and 5 more due at the next slot."""

from contextlib import AbstractContextManager
from datetime import UTC, datetime, timedelta

from .release import Release
from .stack import DISPATCHER, PROCESSOR, RETENTION
from .world import Gate

# A midnight is a slot of all three schedules. Being days late shows a job that works by the clock.
SLOT = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=4)
NEXT_SLOT = SLOT + timedelta(days=1)
DUE = {SLOT: range(1, 46), NEXT_SLOT: range(1, 51)}

_SECOND_PAGE = {
    DISPATCHER: ("job_runs", "NEW.job = 'dispatcher' AND NEW.last_id = 20"),
    PROCESSOR: ("settlements", "NEW.record_id = 15"),
    RETENTION: ("retention_events", "NEW.request_id = 15"),
}


class Workload:
    def __init__(self, release: Release, cronjob: str) -> None:
        self.release, self.world, self.cronjob = release, release.world, cronjob
        add = self.world.add_requests if cronjob == RETENTION else self.world.add_costs
        add(45)
        add(5, SLOT + timedelta(minutes=1))
        if cronjob == PROCESSOR:
            release.run(DISPATCHER, SLOT)

    def hold(self, at_commit: bool = False) -> AbstractContextManager[Gate]:
        """Hold the job in the middle of its second page."""
        return self.world.gate(*_SECOND_PAGE[self.cronjob], at_commit=at_commit)

    def progress(self) -> int:
        """How many items the job has committed, in all periods."""
        job = {DISPATCHER: "dispatcher", PROCESSOR: "processor", RETENTION: "retention"}[self.cronjob]
        return int(
            self.world.column("SELECT coalesce(sum(processed), 0) FROM job_runs WHERE job = %s", job)[0]
        )

    def assert_done_once(self, slot: datetime = SLOT) -> None:
        """All that was due at the slot has had its effect once, and nothing else has had any."""
        if self.cronjob == RETENTION:
            self.world.assert_expired_once(DUE[slot])
            return
        if self.cronjob == DISPATCHER:
            assert self.world.queued() == list(DUE[slot]), "not every record is in exactly one batch"
            self.release.run(PROCESSOR, slot)
        self.world.assert_settled_once(DUE[slot])
        assert self.world.queued() == []
