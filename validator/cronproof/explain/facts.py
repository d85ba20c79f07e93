"""What there is to say about a schedule from a given instant."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice, pairwise
from typing import NamedTuple

from cronproof.inputs.subjects import ScheduledJob, schedule_notes
from cronproof.schedule import Schedule, fire_times
from cronproof.schedule.calendar import Gaps, nominal_gaps
from cronproof.schedule.clock_changes import DisturbedRun, disturbed_runs
from cronproof.schedule.english import describe
from cronproof.schedule.grammar import Fields, parse
from cronproof.schedule.zones import DAY, load_zone

YEAR = 366 * DAY


class Facts(NamedTuple):
    description: str
    next_runs: list[int]
    gaps: Gaps | None  # on a clock that never changes; None if it never runs
    elapsed_gaps: Gaps | None  # with the coming year's clock changes
    disturbed: list[DisturbedRun]


@lru_cache(maxsize=1024)
def facts_of(expression: str, zone: str, after: int, count: int) -> Facts:
    schedule, timing, clock = Schedule(expression, zone), parse(expression), load_zone(zone)
    gaps = elapsed = nominal_gaps(timing)
    disturbed: list[DisturbedRun] = []
    if isinstance(timing, Fields) and gaps:
        # A change at midnight can disturb a run on the day after it.
        candidates = disturbed_runs(timing, clock, after - 2 * DAY, after + YEAR)
        disturbed = [run for run in candidates if _is_ahead(run, schedule, after)]
        seen = [*gaps, *_gaps_near_changes(schedule, after, gaps.longest)]
        elapsed = Gaps(min(seen), max(seen))
    return Facts(describe(timing), list(islice(fire_times(schedule, after), count)), gaps, elapsed, disturbed)


def _is_ahead(run: DisturbedRun, schedule: Schedule, after: int) -> bool:
    """Whether the last instant that the wall time could mean is still to come."""
    clock = load_zone(schedule.zone)
    offsets = clock.offset(run.wall - DAY), clock.offset(run.wall + DAY)
    return run.wall - min(offsets) > after


def _gaps_near_changes(schedule: Schedule, after: int, longest: int) -> Iterator[int]:
    for change in load_zone(schedule.zone).transitions(after, after + YEAR):
        for earlier, later in pairwise(fire_times(schedule, change.instant - DAY - longest)):
            if earlier > change.instant + DAY:
                break
            if later > after:
                yield later - earlier


def notes_of(subject: ScheduledJob, facts: Facts) -> list[str]:
    notes = schedule_notes(subject, subject.job.starting_deadline)
    if subject.job.is_suspended:
        notes.append("It is suspended: no run starts until it is resumed.")
    if facts.gaps and facts.gaps.longest > 5 * YEAR:
        notes.append("The controller looks five years ahead, and finds no run across a longer gap.")
    return notes
