"""What a trial leaves to be judged. Nothing here knows of a cluster."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from cronproof_e2e.drill.effects import Effects
from cronproof_e2e.drill.protocols.base import Request

Side = Literal["request", "answer", "sent"]
"""Before the server has seen a call, after it has done it and before the job knows, or just after it has
gone out, for one that gets no answer. An operation on a file has only the first."""


@dataclass(eq=False)
class Step:
    """A call, or an operation on a volume that outlives the Pod. Its text may hold secrets."""

    target: str
    """The server or the claim."""
    request: Request
    time: float = 0
    is_file: bool = False
    is_answered: bool = False
    is_overtaken: bool = False
    """Another was begun beside it, before its answer had come."""
    faults_before: int = 0
    """How many faults the run had met by then."""

    @property
    def needs_room(self) -> bool:
        return self.is_file and self.request.verb not in ("remove", "truncate", "chmod")


class Attempt(NamedTuple):
    """One that has ended."""

    pod: str
    code: int | None
    """None where the Pod was lost with no exit code."""
    reason: str = ""
    """Such as OOMKilled. Empty where it exited by itself or on our signal."""
    seconds: float = 0

    @property
    def ending(self) -> str:
        if self.code is None:
            return "lost its Pod"
        return f"exited with {self.code}" + (f" ({self.reason})" if self.reason else "")


def longest(attempts: Sequence[Attempt]) -> float:
    """In seconds."""
    return max((attempt.seconds for attempt in attempts), default=0)


@dataclass
class TrialRecord:
    fault: str = ""
    """What was done to the run, such as `it got SIGKILL after ...`."""
    before: Effects = field(default_factory=Effects)
    """What `observe` printed after the reset."""
    attempts: Sequence[Attempt] = ()
    steps: Sequence[Step] = ()
    was_told: bool = False
    """The fault was an error that the job could see and handle."""
    claimed: Effects | None = None
    """The effects as they were when an evicted attempt exited with 0."""
    outstayed: float = 0
    """The grace period, if it was killed at the end of it."""
    broken_invariant: str = ""
    """What `always` said before a retry."""
    gave_up: str = ""
    """Why there were no more retries, if no attempt succeeded."""
    effects: Effects = field(default_factory=Effects)
    """In the end."""
    clock_offset: int = 0
    """By how many seconds the clock had been moved by then."""
