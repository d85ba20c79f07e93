"""Verdicts, with their evidence."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import ClassVar, Literal, NamedTuple

from cronproof.secrets import redact
from cronproof_e2e.drill.effects import Difference

Verdict = Literal["pass", "partial", "fail", "inconclusive", "skipped"]
VERDICTS: tuple[Verdict, ...] = ("pass", "partial", "fail", "inconclusive", "skipped")


class Moment(NamedTuple):
    seconds: float
    text: str


class Log(NamedTuple):
    source: str
    text: str


class Cell(NamedTuple):
    """A drill at one point. One that was not tried is `skipped`, and its summary says why."""

    point: int
    step: str
    verdict: Verdict
    summary: str
    command: str


@dataclass(frozen=True)
class Result:
    """One drill's verdict. Read it by attribute: later releases may add fields."""

    drill: str
    verdict: Verdict
    summary: str
    advice: str = ""
    """The usual remedy, or what to add to the drill file."""
    seed: int = 0
    seconds: float = 0
    trials: int = 0
    command: str = ""
    diff: Sequence[Difference] = ()
    timeline: Sequence[Moment] = ()
    logs: Sequence[Log] = ()
    points: Sequence[Cell] = ()

    def __post_init__(self) -> None:
        # `diff` and `logs` are redacted before they are cut short.
        timeline = [moment._replace(text=redact(moment.text)) for moment in self.timeline]
        vars(self).update(summary=redact(self.summary), advice=redact(self.advice), timeline=timeline)


@dataclass(frozen=True)
class Report:
    file: str
    cronjob: str
    slot: datetime
    seed: int
    provider: str
    undisturbed: Result
    results: Sequence[Result]
    notes: Sequence[str] = field(default_factory=tuple)
    seconds: float = 0

    def __post_init__(self) -> None:
        vars(self).update(notes=list(map(redact, self.notes)))

    def total(self, verdict: Verdict) -> int:
        return sum(result.verdict == verdict for result in self.results)

    @property
    def passed(self) -> bool:
        """At least one drill passed, and the others were skipped."""
        return {result.verdict for result in self.results} - {"skipped"} == {"pass"}

    @property
    def exit_code(self) -> int:
        return 0 if self.passed else 1 if self.total("fail") else 2


class Stop(Exception):
    """Ends a trial with a verdict other than pass."""

    verdict: ClassVar[Verdict]

    def __init__(self, summary: str, advice: str = "", diff: Sequence[Difference] = ()) -> None:
        super().__init__(summary)
        self.summary, self.advice, self.diff = summary, advice, diff


class Failed(Stop):
    verdict = "fail"


class Skipped(Stop):
    verdict = "skipped"


class Noted(Skipped):
    """Not judged, but the report's notes tell of it."""


class Partial(Stop):
    """Nothing went wrong, but not all could be tried."""

    verdict = "partial"


class Inconclusive(Stop):
    verdict = "inconclusive"


MISSES_ALLOWED = 3


class Missed(Inconclusive):
    """The disturbance did not land mid-work. The trial is tried again."""


class OutOfReach(Missed):
    """The job finished without coming to the point. If it goes on so, the point is reported as left out."""


class Cancelled(BaseException):
    """The drills are being stopped. Nothing may catch this as an error of the job."""
