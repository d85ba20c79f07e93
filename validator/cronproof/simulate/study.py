"""One call of the command: the CronJobs, each played through the same scenario."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from cronproof.inputs.subjects import ScheduledJob, schedule_notes
from cronproof.model.slots import estimate_slots
from cronproof.schedule.clock_changes import disturbed_runs
from cronproof.schedule.english import describe
from cronproof.schedule.grammar import Fields, parse
from cronproof.schedule.zones import DAY, load_zone, wall_text
from cronproof.simulate.controller import simulate
from cronproof.simulate.job import RetryBudget
from cronproof.simulate.manifest import Load
from cronproof.simulate.model import Scenario, Spec, Timeline, Work
from cronproof.support.errors import CronproofError
from cronproof.support.words import duration

MAX_SLOTS = 3_000_000
_CLOCK_EFFECTS = {"skipped": "skips", "repeated": "doubles", "extra": "adds"}


class SimulatedJob(NamedTuple):
    subject: ScheduledJob
    spec: Spec
    work: Work
    load: Load

    @property
    def description(self) -> str:
        return describe(parse(self.spec.schedule))

    @property
    def settings(self) -> str:
        """Everything but the policy."""
        spec = self.spec
        deadlines = {"starting deadline": spec.starting_deadline, "run deadline": spec.active_deadline}
        parts = [f"no {name}" if at is None else f"{name} {duration(at)}" for name, at in deadlines.items()]
        return f"{', '.join(parts)}; a run takes {self.takes}"

    @property
    def takes(self) -> str:
        shortest, longest, _ = self.work
        return duration(shortest) + (f" to {duration(longest)}" if longest > shortest else "")

    def notes(self, scenario: Scenario) -> list[str]:
        notes = schedule_notes(self.subject, self.spec.starting_deadline)
        notes += _clock_change_notes(self.spec, scenario)
        if self.subject.job.job.get("suspend"):
            notes.append("Its Jobs are created suspended; a queue is assumed to release each at once.")
        completions, pods = self.subject.job.completions or 0, self.spec.pods
        if 0 < pods < completions:
            waves = f"{completions:,} completions, {pods:,} at a time, take {-(-completions // pods):,} waves"
            notes.append(f"Its {waves}. They are played as one, so give the duration of them all.")
        return notes


def _clock_change_notes(spec: Spec, scenario: Scenario) -> Iterator[str]:
    """A time that the clocks skip is no slot at all, so the timeline alone would not show it."""
    timing, zone = parse(spec.schedule), load_zone(spec.zone)
    if not isinstance(timing, Fields) or len(timing.hours) == 24:  # an hourly job keeps its rhythm
        return
    until = min([scenario.end, *(edit.at for edit in scenario.edits)])
    runs = disturbed_runs(timing, zone, scenario.start - DAY, until + DAY)
    inside = (run for run in runs if zone.wall(scenario.start) < run.wall <= zone.wall(until))
    for (_, kind), group in groupby(inside, lambda run: (run.wall // DAY, run.kind)):
        first, *others = group
        more = f", and {len(others)} more that day" if others else ""
        yield f"A clock change {_CLOCK_EFFECTS[kind]} the run of {wall_text(first.wall)}{more}."


class Played(NamedTuple):
    case: SimulatedJob
    timeline: Timeline


class Player:
    """CronJobs that would behave alike share one Timeline."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._budget = RetryBudget()
        self._timelines: dict[tuple[Spec, Work], Timeline] = {}

    def play_all(self, cases: Sequence[SimulatedJob]) -> list[Played]:
        start, end = self.scenario.start, self.scenario.end
        edited = [edit.schedule for edit in self.scenario.edits]
        slots = sum(
            estimate_slots(schedule, start, end)
            for case in cases
            for schedule in (case.spec.schedule, *edited)
        )
        if slots > MAX_SLOTS:
            raise CronproofError(
                f"that is about {slots:,} slots, and the limit is {MAX_SLOTS:,}; shorten --for"
                + (", or pick CronJobs with --only" if len({case.subject.name for case in cases}) > 1 else "")
            )
        return [self.play(case) for case in cases]

    def play(self, case: SimulatedJob) -> Played:
        key = case.spec, case.work
        if key not in self._timelines:
            self._timelines[key] = simulate(*key, self.scenario, self._budget)
        return Played(case, self._timelines[key])
