"""Everything that the three output formats show."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from cronproof.inputs.subjects import Subjects
from cronproof.model.slots import NEVER, slots_of
from cronproof.schedule.times import readable
from cronproof.schedule.zones import Zone
from cronproof.simulate.load import Demand
from cronproof.simulate.model import Scenario, Timeline
from cronproof.simulate.spread import MAX_WINDOW, Spread
from cronproof.simulate.study import Played
from cronproof.support.words import count, duration, listing

LOAD_TITLES = {"pods": "Concurrent Pods", "cpu": "CPU requests", "memory": "Memory requests"}
ACROSS_CRONJOBS = (
    "Concurrency policy never applies across CronJobs: jobs that share a minute all start in it."
)


class Event(NamedTuple):
    start: int
    end: int | None  # None for an instant
    label: str


@dataclass
class Simulation:
    scenario: Scenario
    zone: Zone  # in which times are shown
    played: list[Played]
    subjects: Subjects
    compares: bool = False
    demand: Demand | None = None  # of a fleet
    spread: Spread | None = None

    @property
    def window(self) -> str:
        start, end = self.scenario.start, self.scenario.end
        return f"From {readable(start, self.zone)} for {duration(end - start)}"

    @property
    def durations(self) -> str:
        """A fleet's peaks rest on this."""
        (usual, _), *others = Counter(case.takes for case, _ in self.played).most_common()
        rest = sum(number for _, number in others)
        return f"A run takes {usual}" + (f", apart from those of {count(rest, 'CronJob')}" if rest else "")

    @property
    def notes(self) -> list[str]:
        """A fleet's name the CronJobs that they are about."""
        if not self.demand:
            return self.played[0].case.notes(self.scenario)
        names: dict[str, list[str]] = {}
        for case, _ in self.played:
            for note in case.notes(self.scenario):
                names.setdefault(note, []).append(case.subject.name)
        return [
            f"{listing(found if len(found) <= 3 else [*found[:2], f'{len(found) - 2:,} more'])}: {note}"
            for note, found in names.items()
        ]

    @property
    def why_no_spread(self) -> str:
        if self.scenario.end - self.scenario.start > MAX_WINDOW:
            return f"Other minutes are suggested only for a window of up to {duration(MAX_WINDOW)}."
        return "Found no other minutes that lower the peaks."

    def events(self) -> Iterator[Event]:
        scenario = self.scenario
        yield from (Event(*outage, "controller down") for outage in scenario.outages)
        for edit in scenario.edits:
            yield Event(edit.at, None, f"schedule edited to {edit.schedule}")

    def why_empty(self, played: Played) -> str:
        spec, end = played.case.spec, self.scenario.end
        following = slots_of(spec.schedule, spec.zone, self.scenario.start).after(end, self.scenario.start)
        if following >= NEVER or self.scenario.edits:
            return "No slot falls in the window."
        return f"No slot falls in the window. The next is {readable(following, self.zone)}."

    def alert(self, played: Played) -> str:
        timeline, grace = played.timeline, f"grace {duration(played.case.spec.grace)}"
        if not timeline.overdue:
            return f"CronJobOverdue stays silent ({grace})."
        start, end = timeline.overdue[0]
        clears = "is still firing at the end" if end >= NEVER else f"clears at {readable(end, self.zone)}"
        again = f" It fires {len(timeline.overdue):,} times in all." if len(timeline.overdue) > 1 else ""
        return f"CronJobOverdue fires at {readable(start, self.zone)} and {clears} ({grace}).{again}"


def tally(timeline: Timeline) -> str:
    return ", ".join(f"{number:,} {outcome}" for outcome, number in timeline.counts.items() if number)
