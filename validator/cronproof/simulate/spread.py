"""Other minutes for some CronJobs, so that fewer run at once.

A quick estimate by the minute picks the moves. They are offered only if playing them lowers the real peak.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, compress
from operator import add, sub
from typing import NamedTuple

from cronproof.schedule.calendar import common_step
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
    if len(minutes) > 2 and (step := common_step(minutes)):
        text = f"{minutes[0]}-{minutes[-1]}/{step}".removesuffix("/1")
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
        self.edges = {timeline: self._edges(timeline) for timeline in {timeline for _, timeline in fleet}}
        totals: Counter[Timeline] = Counter()
        for (_, timeline), weight in zip(fleet, weights, strict=True):
            totals[timeline] += weight
        self.load = self._load(totals)

    def _edges(self, timeline: Timeline) -> tuple[list[int], list[int]]:
        """The minutes in which Pods are first there and first gone, each in order."""
        size, origin = self.size, self.scenario.start
        instants = [instant for run in timeline.runs for instant in run.pods]
        firsts = [(instant - origin) // 60 for instant in instants[::2]]
        lasts = [(instant - origin + 59) // 60 for instant in instants[1::2]]
        for index in [index for index, last in enumerate(lasts) if last > size]:
            first = firsts[index] % size
            last = first + min(lasts[index] - firsts[index], size)
            firsts[index], lasts[index] = first, min(last, size)
            if last > size:
                firsts.append(0)
                lasts.append(last - size)
        return sorted(firsts), sorted(lasts)

    def _load(self, weights: Mapping[Timeline, int]) -> list[int]:
        changes = [0] * (self.size + 1)
        for timeline, weight in weights.items():
            for first, last in zip(*self.edges[timeline], strict=True):
                changes[first] += weight
                changes[last] -= weight
        return list(accumulate(changes[:-1]))

    def _runs_in(self, index: int, minute: int) -> bool:
        firsts, lasts = self.edges[self.fleet[index].timeline]
        return bisect_right(firsts, minute) > bisect_right(lasts, minute)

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
            index = next((each for each in movable if self._runs_in(each, busiest)), None)
            if index is None or len(shifts) == MAX_MOVES:
                break
            movable.remove(index)
            if shift := self._relocate(index):
                shifts[index] = shift
        return best

    def _relocate(self, index: int) -> int:
        size, room = self.size, _room(self.fleet[index])
        own = self._load({self.fleet[index].timeline: self.weights[index]})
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
