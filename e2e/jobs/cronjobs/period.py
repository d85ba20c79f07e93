"""The period that a run works for: its slot in the schedule, however late or often it runs."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from .errors import ConfigError

# Kubernetes has named Jobs in Unix minutes since 1.21. A smaller number, such as the date 20261224, is
# part of a name that somebody chose for a manual run.
EARLIEST_SLOT = datetime(2021, 1, 1, tzinfo=UTC)
CLOCK_SKEW = timedelta(minutes=5)


def period_of(env: Mapping[str, str], now: datetime) -> datetime:
    """The explicit slot, else the slot in the Job's name, else the latest slot of the schedule."""
    slot = _explicit(env) or _from_job_name(env) or _latest(env, now)
    if slot > now + CLOCK_SKEW:
        # Working ahead would expire data before its deadline.
        raise ConfigError(f"the slot {slot.isoformat()} is in the future")
    return slot.astimezone(UTC)


def _explicit(env: Mapping[str, str]) -> datetime | None:
    if not (text := env.get("CRONJOB_SLOT", "").strip()):
        return None
    try:
        slot = datetime.fromisoformat(text.upper())
    except ValueError:
        slot = None
    if slot is None or slot.tzinfo is None:
        raise ConfigError(f"CRONJOB_SLOT must be a time with a zone, like 2026-01-31T00:00:00Z, not {text!r}")
    return slot


def _from_job_name(env: Mapping[str, str]) -> datetime | None:
    match = re.fullmatch(re.escape(env.get("CRONJOB_NAME", "")) + r"-(\d{8})", env.get("JOB_NAME", ""))
    if not match:
        return None
    slot = datetime.fromtimestamp(int(match[1]) * 60, UTC)
    return slot if slot >= EARLIEST_SLOT else None


def _latest(env: Mapping[str, str], now: datetime) -> datetime:
    """croniter is not the controller's parser: it has no @every, and may differ around a clock change."""
    from croniter import croniter  # only manual runs pay for the import

    schedule, zone = env.get("CRONJOB_SCHEDULE", ""), env.get("CRONJOB_TIME_ZONE", "")
    if not schedule or not zone:
        raise ConfigError("a manual run needs CRONJOB_SLOT, or CRONJOB_SCHEDULE and CRONJOB_TIME_ZONE")
    try:
        # get_prev is strictly earlier, and a slot in this very minute counts.
        local = now.replace(second=30, microsecond=0).astimezone(ZoneInfo(zone))
        return croniter(schedule, local).get_prev(datetime).astimezone(UTC)
    except (ValueError, KeyError, OSError) as error:
        raise ConfigError(f"no latest slot of {schedule!r} in {zone} ({error}): set CRONJOB_SLOT") from error
