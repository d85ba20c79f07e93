"""The record of a CronJob: what Kubernetes would forget. Times are Unix seconds.

It only gains facts, and a stronger fact outranks a weaker one. So copies that were written apart, by commands
and by the exporter, can be merged in any order.
"""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal, NamedTuple, get_args

from cronproof.model.slots import NEVER
from cronproof.secrets import redact

# The weakest first.
RunResult = Literal["running", "unknown", "failed", "succeeded"]
SlotFact = Literal[
    "suspected",  # nothing is known, but there is cause to think that it did not succeed
    "missed",  # it failed or was skipped
    "skipped",
    "failed",
    "forgotten",  # it was not owed when the record had to drop it
    "lost",  # it was owed, and may have succeeded since
    "written off",
    "succeeded",
]
_RESULTS, _FACTS = get_args(RunResult), get_args(SlotFact)
ANY_SCOPE = "*"


class Author(NamedTuple):
    command: str
    user: str = ""
    reason: str = ""

    def __str__(self) -> str:
        return (self.user or self.command) + (f" ({redact(self.reason)})" if self.reason else "")


class RunRecord(NamedTuple):
    name: str
    slot: int | None
    started: int
    result: RunResult = "running"
    ended: int = 0
    why: str = ""
    author: Author | None = None
    """None for the controller."""


class SlotSpan(NamedTuple):
    """One fact about every slot from `first` to `last`."""

    first: int
    last: int
    fact: SlotFact
    why: str = ""
    deadline: int = NEVER
    """The fact holds unless the starting deadline has become longer than this."""

    @property
    def rank(self) -> tuple[int, int, int, str]:
        return _FACTS.index(self.fact), self.deadline, len(self.why), self.why


class ScheduleSpan(NamedTuple):
    """A schedule that is known to have applied after `since` and up to `until`."""

    since: int
    until: int
    expression: str
    zone: str  # empty for the controller's
    anchor: int  # from which `@every` counts; 0 for other schedules


class Hold(NamedTuple):
    """One reason for a suspension. The CronJob is resumed when its last hold ends."""

    id: str
    start: int
    until: int
    author: Author | None
    """None for a suspension that was made some other way."""
    selector: str = ""
    end: int = 0
    released_by: Author | None = None

    @property
    def is_for_runs(self) -> bool:
        """It only keeps scheduled runs from overlapping ours, so it neither silences nor restarts a page."""
        return self.author is not None and self.author.command != "pause"

    def __str__(self) -> str:
        if self.author is None:
            return "suspended some other way"
        return (
            f"held for a {self.author.command} by {self.author}"
            if self.is_for_runs
            else f"paused by {self.author}"
        )


@dataclass(slots=True)
class Record:
    spans: list[SlotSpan] = field(default_factory=list)
    """In order, and with no overlap."""
    runs: dict[str, RunRecord] = field(default_factory=dict)
    schedules: list[ScheduleSpan] = field(default_factory=list)
    holds: dict[str, Hold] = field(default_factory=dict)
    seen: int = 0
    """When the CronJob was last looked at."""

    @property
    def open_holds(self) -> list[Hold]:
        return [hold for hold in self.holds.values() if not hold.end]

    @property
    def pause(self) -> Hold | None:
        """Of the holds that have a time, the one that lasts longest."""
        return max((hold for hold in self.open_holds if hold.author), key=attrgetter("until"), default=None)

    @property
    def active(self) -> list[RunRecord]:
        return [run for run in self.runs.values() if run.result == "running"]

    def span_at(self, slot: int) -> SlotSpan | None:
        index = bisect_left(self.spans, slot, key=attrgetter("last"))
        return self.spans[index] if index < len(self.spans) and self.spans[index].first <= slot else None

    def add_span(self, new: SlotSpan) -> None:
        """Wherever nothing stronger is known."""
        start = bisect_left(self.spans, new.first, key=attrgetter("last"))
        end = bisect_right(self.spans, new.last, key=attrgetter("first"))
        pieces, rest = [], new.first
        for old in self.spans[start:end]:
            if old.rank >= new.rank:
                pieces += [new._replace(first=rest, last=old.first - 1), old]
                rest = old.last + 1
            else:
                pieces += [old._replace(last=new.first - 1), old._replace(first=new.last + 1)]
        pieces.append(new._replace(first=rest))
        self.spans[start:end] = sorted(piece for piece in pieces if piece.first <= piece.last)

    def add_run(self, run: RunRecord) -> None:
        """Events and metrics do not tell the slot or the author of a run by hand, and its Job does."""
        known = self.runs.setdefault(run.name, run)
        if known.slot is None and (run.slot or (run.author and not known.author)):
            known = self.runs[run.name] = known._replace(slot=run.slot, author=run.author)
            self.add_run(known)
        if (_RESULTS.index(run.result), len(run.why)) > (_RESULTS.index(known.result), len(known.why)):
            self.runs[run.name] = known._replace(
                result=run.result, ended=run.ended or known.ended, why=run.why
            )
        if known.slot and (run.result == "succeeded" or run.result == "failed"):
            self.add_span(SlotSpan(known.slot, known.slot, run.result, run.why))

    def add_schedule(self, new: ScheduleSpan) -> None:
        """One that is seen twice, with no other between, is taken to have applied all along."""
        joined: list[ScheduleSpan] = []
        for span in sorted([*self.schedules, new], key=attrgetter("until", "since")):
            if joined and joined[-1][2:] == span[2:]:
                span = span._replace(since=min(span.since, joined.pop().since))
            joined.append(span._replace(since=max(span.since, joined[-1].until)) if joined else span)
        self.schedules = joined

    def merge(self, other: "Record") -> None:
        for span in other.spans:
            self.add_span(span)
        for run in other.runs.values():
            self.add_run(run)
        for schedule in other.schedules:
            self.add_schedule(schedule)
        for hold in other.holds.values():
            self.holds[hold.id] = max(hold, self.holds.get(hold.id, hold), key=attrgetter("end", "until"))
        self.seen = max(self.seen, other.seen)
