"""From the calls of an undisturbed run to the points at which the drills strike.

A step is one place in the job's code: the calls of a loop that are surely the same are folded into one. Each
step gives up to three points, its first, middle and last call.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from cronproof_e2e.drill.proxy.client import Call, Side, Trap

Hide = Callable[[str], str]

_LONGEST_LOOP = 500  # steps
_MOST_TURNS = 6  # more values that come round in order are a list of data
_HEAD, _TAIL = 60, 40  # of a long call's text; its values tend to come last
_WORD = re.compile(r"'?[^\W\d]+(?:[-. ][^\W\d]+)*'?")


@dataclass(frozen=True, eq=False)
class Point:
    number: int
    """The call's, from 1. Points that go by the clock follow the last call."""
    name: str
    rank: int = 0
    """A budget leaves the highest ranks out first."""
    call: Call | None = None
    stands_for_step: bool = True
    following: str = ""
    match: Mapping[str, str] = field(default_factory=dict)
    nth: int = 1
    fraction: float = 0
    """By the clock: how much of the work goes by first."""

    def trap(self, side: Side, fault: str, **options: Any) -> Trap:
        return Trap(self.match, self.nth, side, fault, options)


def points_of(calls: Sequence[Call], other_run: Sequence[Call], hide: Hide) -> list[Point]:
    """`other_run` shows which shapes come again alike. Others are found by their verb."""
    shapes, other_shapes = (Counter((c.service, c.shape) for c in run) for run in (calls, other_run))
    so_far: Counter[tuple[str, str, str]] = Counter()
    answered: list[tuple[Call, dict[str, str], int]] = []
    for call in calls:
        so_far.update([(call.service, "shape", call.shape), (call.service, "verb", call.verb)])
        by = "shape" if shapes[call.service, call.shape] == other_shapes[call.service, call.shape] else "verb"
        if call.is_answered:  # a goodbye is not
            value = getattr(call, by)
            answered.append((call, {"service": call.service, by: value}, so_far[call.service, by, value]))

    def named(index: int) -> str:
        return describe(answered[index][0], index + 1, hide) if index < len(answered) else ""

    def next_of_note(index: int) -> str:
        return named(index + 1 + (index + 2 < len(answered) and answered[index + 1][0].verb == "BEGIN"))

    points = []
    for step in fold(_identities([call for call, _, _ in answered])):
        middle = step[len(step) // 2]
        for index in {step[0], middle, step[-1]}:
            call, match, nth = answered[index]
            rank = (index != middle) + 2 * (not call.commits) + 2 * (call.verb == "connect")
            points.append(
                Point(index + 1, named(index), rank, call, index == middle, next_of_note(index), match, nth)
            )
    return sorted(points, key=lambda point: point.number)


def timed_points(calls: int) -> list[Point]:
    """For work that lies outside the calls."""
    what = "the work after its last call" if calls else "its work"
    moments = (("early", 0), ("midway", 0.3), ("late", 0.6))
    return [
        Point(calls + n, f"{when} in {what}", n, fraction=part) for n, (when, part) in enumerate(moments, 1)
    ]


def fold(identities: Sequence[Hashable]) -> list[list[int]]:
    """The indexes of each step's calls. Only a stretch that repeats the one just before it is folded."""
    names: list[Hashable] = []
    steps: list[list[int]] = []
    for index, identity in enumerate(identities):
        names.append(identity)
        steps.append([index])
        while length := _repeated_tail(names):
            for earlier, later in zip(steps[-2 * length : -length], steps[-length:], strict=True):
                earlier += later
            del names[-length:], steps[-length:]
    return steps


def within_budget(points: Sequence[Point], budget: int) -> list[Point]:
    """Whole ranks while they fit, and of the next an even spread that ends with its last point."""
    chosen: list[Point] = []
    for rank in sorted({point.rank for point in points}):
        peers = [point for point in points if point.rank == rank]
        room = min(budget - len(chosen), len(peers))
        chosen += [peers[(n + 1) * len(peers) // room - 1] for n in range(room)]
    return chosen


def describe(call: Call, number: int, hide: Hide) -> str:
    if call.verb == "connect":
        return f"connecting to {call.service}"
    if not call.text:
        return f"call {number} to {call.service}"
    text = " ".join(hide(call.text).split())
    return (
        f"`{text if len(text) <= _HEAD + _TAIL else f'{text[:_HEAD]}...{text[-_TAIL:]}'}` to {call.service}"
    )


def _repeated_tail(names: list[Hashable]) -> int:
    for length in range(1, min(len(names) // 2, _LONGEST_LOOP) + 1):
        if names[-1] == names[-1 - length] and names[-length:] == names[-2 * length : -length]:
            return length
    return 0


def _identities(calls: Sequence[Call]) -> list[Hashable]:
    """A call that could not be read is like no other.

    One statement can serve several steps, as `SET status = $1` does. Only its values tell those apart.
    """
    columns: dict[tuple[str, str, int], dict[int, str]] = defaultdict(dict)
    for index, call in enumerate(calls):
        for place, value in enumerate(call.values):
            columns[call.service, call.shape, place][index] = value
    identities: list[list[Hashable]] = [[call.service, call.shape or n] for n, call in enumerate(calls)]
    for column in columns.values():
        for index, mark in zip(column, _marks(list(column.values())), strict=False):
            identities[index].append(mark)
    return list(map(tuple, identities))


def _marks(values: Sequence[str]) -> Sequence[Hashable]:
    """What in one parameter's values shows that they come from several places in the code, if anything."""
    distinct = set(values)
    if (2 * len(distinct) <= len(values) and all(map(_WORD.fullmatch, distinct))) or _take_turns(values):
        return values
    signs = [value.lstrip("'").startswith("-") for value in values]  # a debit, then a credit
    return signs if _take_turns(signs) else ()


def _take_turns(values: Sequence[Hashable]) -> bool:
    periods = range(2, min(len(values) // 2, _MOST_TURNS) + 1)
    return any(values[period:] == values[:-period] for period in periods)
