"""Reading from a job's calls for how long its lock is valid."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from cronproof_e2e.drill.proxy.client import Call

# A key that lives longer and is never removed is a mark that something is done, not a lock.
_LONGEST = 3600
_SCRIPTS = ("EVAL", "EVALSHA", "FCALL")
_UNLOCKS = ("DEL", "UNLINK", "MULTI", *_SCRIPTS)
_NAMES_A_LOCK = re.compile(r"(?<![a-z])(?<!skip )(?:(?:red|shed)?lock|lease|mutex)", re.IGNORECASE)
_INTERVALS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?P<count>\d+(?:\.\d+)?)(?:::\w+)? \* interval '1 ?(?P<unit>[smh])",
        r"interval '1 ?(?P<unit>[smh])\w*' \* (?P<count>\d+(?:\.\d+)?)",
        r"make_interval\((?P<unit>[smh])(?:ecs|ins|ours) ?=> ?(?P<count>\d+(?:\.\d+)?)",
        r"'(?P<count>\d+(?:\.\d+)?) ?(?P<unit>[smh])(?:ec(?:ond)?s?|in(?:ute)?s?|ours?)?'",
    )
]
_CLOCK_INTERVAL = re.compile(r"'(\d+):(\d\d):(\d\d(?:\.\d+)?)'")
_INSTANT = re.compile(r"'(\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^']*)'")
_UNITS = {"s": 1, "m": 60, "h": 3600}


class Lease(NamedTuple):
    seconds: float
    first_call: int = 1
    can_be_ended: bool = False
    """The proxy can end it in the server, so nobody has to wait for it."""


def lease_of(calls: Sequence[Call]) -> Lease | None:
    """The first that is plainly a lock's. Failing that, the first Redis key that is claimed briefly."""
    claim = None
    for number, call in enumerate(calls, 1):
        if seconds := next((s for s in _leases_in_sql(call) if 0 < s <= _LONGEST), 0):
            return Lease(seconds, number)
        if not call.lease:
            continue
        lease, is_short = Lease(call.lease, number, can_be_ended=True), call.lease <= _LONGEST
        if _is_given_back(call, calls[number:]) or (is_short and _NAMES_A_LOCK.search(call.lock)):
            return lease
        if is_short and call.verb not in _SCRIPTS:  # a script's key may as well be a cache or a counter
            claim = claim or lease
    return claim


def _leases_in_sql(call: Call) -> Iterator[float]:
    """In a write that names a lock: an interval, or the time until an instant that the client worked out."""
    is_write = call.protocol == "Postgres" and call.verb in ("INSERT", "UPDATE", "WITH", "MERGE")
    if not is_write or not _NAMES_A_LOCK.search(text := " ".join(call.text.split())):
        return
    for found in filter(None, (form.search(text) for form in _INTERVALS)):
        yield float(found["count"]) * _UNITS[found["unit"].lower()]
    for hours, minutes, rest in _CLOCK_INTERVAL.findall(text):
        yield int(hours) * 3600 + int(minutes) * 60 + float(rest)
    for written in _INSTANT.findall(text):
        with suppress(ValueError):
            instant = datetime.fromisoformat(written)
            seconds = instant.replace(tzinfo=instant.tzinfo or UTC).timestamp() - call.time
            if seconds > 1:  # else it is when the lock was taken
                yield math.ceil(seconds)


def _is_given_back(taken: Call, later: Sequence[Call]) -> bool:
    """A script that leaves the key with its lease has not given it back."""
    return any(call.verb in _UNLOCKS and not call.lease and taken.lock in call.text.split() for call in later)
