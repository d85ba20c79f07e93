"""What goes into a simulation and what comes out."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, get_args

from cronproof.model.grace import DEFAULT_GRACE
from cronproof.model.slots import NEVER

Outcome = Literal["on time", "late", "overlapping", "skipped", "replaced", "timed out", "failed", "hung"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
SUCCESSES = frozenset(OUTCOMES[:3])
PAST_SLOT = "the edited schedule has this slot after the last one that started"
POLICIES = ("Allow", "Forbid", "Replace")


class TimeSpan(NamedTuple):
    """Holds `start` and not `end`."""

    start: int
    end: int


def merged(spans: Iterable[TimeSpan]) -> tuple[TimeSpan, ...]:
    result: list[TimeSpan] = []
    for span in sorted(spans):
        if result and span.start <= result[-1].end:
            result[-1] = TimeSpan(result[-1].start, max(result[-1].end, span.end))
        elif span.start < span.end:
            result.append(span)
    return tuple(result)


class Status(NamedTuple):
    """Where a CronJob that is older than the window stands when the window opens."""

    last_slot: int  # the latest that got a Job, or else the CronJob's creation
    running: tuple[int, ...] = ()  # the slots whose Jobs are active
    settled: int | None = None  # the last success, or else the creation
    next_look: int = 0  # when the controller's timer is due, if it does not look at once


@dataclass(frozen=True, slots=True)
class Spec:
    """What the controllers and the alert read from a CronJob, with their defaults."""

    schedule: str
    zone: str = "Etc/UTC"
    policy: str = "Allow"
    starting_deadline: int | None = None
    suspended: bool = False
    keeps_successes: bool = True
    keeps_failures: bool = True
    active_deadline: int | None = None
    backoff_limit: int = 6
    limit_is_per_index: bool = False
    restarts_in_place: bool = False  # restartPolicy OnFailure
    failure_action: str = "Count"  # what podFailurePolicy does with a failing attempt's exit code
    pods: int = 1  # at work at once
    pod_deadline: int | None = None
    termination_grace: int = 30
    grace: int = DEFAULT_GRACE  # CronJobOverdue's
    status: Status | None = None


class Work(NamedTuple):
    """How long an attempt takes. `seed` picks from the range."""

    shortest: int
    longest: int
    seed: str = ""


class Failure(NamedTuple):
    """Hits the attempts that start before `end`, or with no `end` those of the first run from `start` on."""

    start: int
    end: int | None = None
    hangs: bool = False
    attempts: int = NEVER


class ScheduleEdit(NamedTuple):
    at: int
    schedule: str


@dataclass(frozen=True)
class Scenario:
    """The window holds the slots after `start`, up to and including `end`.

    A CronJob that has no status is created at `start`.
    """

    start: int
    end: int
    pod_delay: int = 0
    stop_delay: int = 0
    outages: tuple[TimeSpan, ...] = ()  # merged
    suspensions: tuple[TimeSpan, ...] = ()
    resumes: tuple[int, ...] = ()
    faults: tuple[Failure, ...] = ()
    manual_runs: tuple[int, ...] = ()
    edits: tuple[ScheduleEdit, ...] = ()

    def noticed(self, instant: int) -> int:
        """When the controllers can first act on something that happens at `instant`."""
        for start, end in self.outages:
            if start <= instant < end:
                return end
        return instant

    def suspended(self, spec: Spec) -> tuple[TimeSpan, ...]:
        spans = [*self.suspensions, *([TimeSpan(self.start, NEVER)] if spec.suspended else [])]
        return merged(
            TimeSpan(start, min([end, *(resume for resume in self.resumes if resume >= start)]))
            for start, end in spans
        )


class Run:
    """A slot and what became of it, or a manual run, which has no slot."""

    __slots__ = ("attempts", "end", "outcome", "pods", "reason", "slot", "start")

    def __init__(self, slot: int | None) -> None:
        self.slot = slot
        self.start: int | None = None
        self.end: int | None = None
        self.outcome: Outcome = "skipped"
        self.reason = ""
        self.attempts = 0
        self.pods: tuple[int, ...] = ()  # when each Pod came and went, in turn

    @property
    def due(self) -> int:
        return self.slot if self.slot is not None else self.start or 0

    def because(self, reason: str) -> None:
        self.reason = _joined(self.reason, reason)


@lru_cache(maxsize=4096)  # so that runs share their strings
def _joined(reasons: str, another: str) -> str:
    return reasons if another in reasons else f"{reasons}; {another}" if reasons else another


@dataclass(eq=False)
class Timeline:
    runs: list[Run]
    suspensions: tuple[TimeSpan, ...]
    overdue: list[TimeSpan]  # while CronJobOverdue fires; NEVER if it still does at the window's end

    @cached_property
    def counts(self) -> dict[Outcome, int]:
        found = Counter(run.outcome for run in self.runs)
        return {outcome: found[outcome] for outcome in OUTCOMES}
