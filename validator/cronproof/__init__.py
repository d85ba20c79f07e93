"""Lint, explain and simulate Kubernetes CronJobs. The names in `__all__` are the public interface."""

from cronproof.errors import CronproofError
from cronproof.schedule import Schedule, ScheduleError

__all__ = ["CronproofError", "Schedule", "ScheduleError"]
