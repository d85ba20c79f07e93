"""Other minutes for some CronJobs, so that fewer run at once.

A quick estimate by the minute picks the moves. They are offered only if playing them lowers the real peak.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, compress, pairwise, repeat
from operator import add, mul, sub
from typing import NamedTuple

from cronproof.schedule.grammar import Fields, parse
from cronproof.simulate.load import Demand
from cronproof.simulate.model import SUCCESSES, Scenario, Timeline
from cronproof.simulate.study import Played, Player

MAX_MOVES = 200
MAX_WINDOW = 31 * 86400
_MAX_TRIES = 3 * MAX_MOVES


class Move(NamedTuple):
    before: Played
    after: Played


class Spread(NamedTuple):
    moves: list[Move]
    demand: Demand  # with every move made


def spread(fleet: Sequence[Played], demand: Demand, player: Player) -> Spread | None:
    scenario = player.scenario
    peaks = [peak.value for peak in demand.peaks.values()]
    if not peaks[0] or scenario.end - scenario.start > MAX_WINDOW:
        return None
    shares = [
        sum(10**6 * part // peak for part, peak in zip(case.load, peaks, strict=True) if peak)
        for case, _ in fleet
    ]
    for weights in (shares, [case.load.pods for case, _ in fleet]):
        shifts = _Estimate(fleet, weights, scenario).best_shifts()
        moves = [_move(fleet[index], shift, player) for index, shift in sorted(shifts.items())]
        moves = [move for move in moves if _loses_nothing(move.before.timeline, move.after.timeline)]
        if not moves:
            continue
        after = Demand([move.after for move in moves], [move.before for move in moves], demand)
        lowered = [peak.value for peak in after.peaks.values()]
        if lowered != peaks and all(new <= old for new, old in zip(lowered, peaks, strict=True)):
            return Spread(moves, after)
    return None


def shifted(fields: Fields, shift: int) -> str:
    minutes = [minute + shift for minute in fields.minutes]
    steps = {later - earlier for earlier, later in pairwise(minutes)}
    if len(minutes) > 2 and len(steps) == 1:
        text = f"{minutes[0]}-{minutes[-1]}/{steps.pop()}".removesuffix("/1")
    else:
        text = ",".join(map(str, minutes))
    return " ".join([text, *fields.texts[1:]])


def _move(played: Played, shift: int, player: Player) -> Move:
    case = played.case
    fields = parse(case.spec.schedule)
    assert isinstance(fields, Fields)
    return Move(played, player.play(case._replace(spec=replace(case.spec, schedule=shifted(fields, shift)))))


def _loses_nothing(before: Timeline, after: Timeline) -> bool:
    """A peak must not fall because a run left the window, or because a job stopped succeeding."""
    succeeded = [any(timeline.counts[outcome] for outcome in SUCCESSES) for timeline in (before, after)]
    return len(after.runs) >= len(before.runs) and succeeded[1] >= succeeded[0]


def _room(played: Played) -> range:
    """The shifts that keep every run in its own hour, and so keep the gaps between runs."""
    timing = parse(played.case.spec.schedule)
    if not (isinstance(timing, Fields) and timing.minutes):
        return range(1)
    return range(-timing.minutes[0], 60 - timing.minutes[-1])


class _Estimate:
    """The weighted load in each minute. The window wraps around, as a day or a week of schedules does."""

    def __init__(self, fleet: Sequence[Played], weights: Sequence[int], scenario: Scenario) -> None:
        self.fleet, self.weights, self.scenario = fleet, weights, scenario
        self.size = -(-(scenario.end - scenario.start) // 60)
        self.profiles: dict[Timeline, list[int]] = {}
        totals: dict[Timeline, int] = {}
        for (_, timeline), weight in zip(fleet, weights, strict=True):
            totals[timeline] = totals.get(timeline, 0) + weight
        changes = [0] * (self.size + 1)
        for timeline, weight in totals.items():
            self._add_changes(changes, timeline, weight)
        self.load = list(accumulate(changes[:-1]))

    def _add_changes(self, changes: list[int], timeline: Timeline, weight: int) -> None:
        size, origin = self.size, self.scenario.start
        for run in timeline.runs:
            pods = run.pods
            for index in range(0, len(pods), 2):
                first = (pods[index] - origin) // 60
                length = min(-((origin - pods[index + 1]) // 60) - first, size)
                first %= size
                changes[first] += weight
                if first + length > size:
                    changes[0] += weight
                    first -= size
                changes[first + length] -= weight

    def _profile(self, timeline: Timeline) -> list[int]:
        if timeline not in self.profiles:
            changes = [0] * (self.size + 1)
            self._add_changes(changes, timeline, 1)
            self.profiles[timeline] = list(accumulate(changes[:-1]))
        return self.profiles[timeline]

    def best_shifts(self) -> dict[int, int]:
        """Moves the busiest minute's heaviest job, again and again. Keeps the moves up to the last gain."""
        movable = [index for index, played in enumerate(self.fleet) if len(_room(played)) > 1]
        movable.sort(key=lambda index: -self.weights[index])
        shifts: dict[int, int] = {}
        best, lowest = dict(shifts), max(self.load)
        for _ in range(_MAX_TRIES):
            peak = max(self.load)
            if peak < lowest:
                best, lowest = dict(shifts), peak
            busiest = self.load.index(peak)
            index = next(
                (each for each in movable if self._profile(self.fleet[each].timeline)[busiest]), None
            )
            if index is None or len(shifts) == MAX_MOVES:
                break
            movable.remove(index)
            if shift := self._relocate(index):
                shifts[index] = shift
        return best

    def _relocate(self, index: int) -> int:
        size, room = self.size, _room(self.fleet[index])
        own = list(map(mul, self._profile(self.fleet[index].timeline), repeat(self.weights[index])))
        others = list(map(sub, self.load, own))
        minutes = list(compress(range(size), own))
        # Each row is what one of the job's minutes would meet under each shift.
        padded = (
            [others[at % size] for at in range(-60, 0)] + others + [others[at % size] for at in range(60)]
        )
        rows = (padded[60 + minute + room.start : 60 + minute + room.stop] for minute in minutes)
        costs = [(max(met), sum(met)) for met in zip(*rows, strict=True)]
        shift = min(room, key=lambda each: (costs[each - room.start], abs(each)))
        turn = -shift % size
        self.load = list(map(add, others, own[turn:] + own[:turn]))
        return shift
