"""From the steps of an undisturbed run to the points at which the drills strike.

Every step is a point, except in a loop of many turns. There the first, the middle and the last are, and each
whose values stand out.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from cronproof.secrets import redact
from cronproof_e2e.drill.proxy.traffic import Fault, Trap
from cronproof_e2e.drill.record import Side, Step

MOST_UNFOLDED_TURNS = 25
_LONGEST_LOOP = 500  # steps
_MOST_TURNS = 6  # more values that come round in order are a list of data
_MOST_VALUES = 20
_HEAD, _TAIL = 60, 40  # of a long call's text; its values tend to come last
_WORD = re.compile(r"'?[^\W\d]+(?:[-. ][^\W\d]+)*'?")


@dataclass(frozen=True, eq=False)
class Point:
    number: int
    """The step's, from 1. Points that go by the clock follow the last step."""
    name: str
    rank: int = 0
    """A budget leaves the highest ranks out first."""
    step: Step | None = None
    stands_for_loop: bool = True
    following: str = ""
    matches: Sequence[tuple[str, int]] = ()
    """The ways to find it again, best first: a field of its request, and which of the steps that share it."""
    fraction: float = 0
    """By the clock: how much of the work goes by first."""

    @property
    def last_side(self) -> Side:
        """The latest at which the job can be stopped there."""
        return (
            "request" if not self.step or self.step.is_file else "answer" if self.step.is_answered else "sent"
        )

    def trap(self, side: Side, fault: Fault, misses: int = 0) -> Trap:
        assert self.step
        field, nth = self.matches[min(misses, len(self.matches) - 1)]
        return Trap(self.step.target, {field: getattr(self.step.request, field)}, nth, side, fault)


def points_of(steps: Sequence[Step], others: Sequence[Sequence[Step]] = ()) -> list[Point]:
    """The other runs show what comes again alike, and which steps can be overtaken."""
    overtaken = {(s.target, s.request.shape) for run in (steps, *others) for s in run if s.is_overtaken}
    totals = [Counter(key for step in run for key in _keys(step)) for run in (steps, *others)]
    so_far, matches = Counter[tuple[str, str, str]](), []
    for step in steps:
        so_far.update(keys := _keys(step))
        # Steps that are made side by side come in any order, so only its text says which one is meant.
        keys = keys[(step.target, step.request.shape) not in overtaken :]
        steady = [key for key in keys[:-1] if all(total[key] == totals[0][key] for total in totals)]
        matches.append([(key[1], so_far[key]) for key in (*steady, keys[-1])])

    def named(index: int) -> str:
        return describe(steps[index], index + 1) if index < len(steps) else ""

    def next_of_note(index: int) -> str:
        return named(index + 1 + (index + 2 < len(steps) and steps[index + 1].request.verb == "BEGIN"))

    points = []
    for loop in fold(_identities(steps)):
        middle = loop[len(loop) // 2]
        for index in (
            loop if len(loop) <= MOST_UNFOLDED_TURNS else {loop[0], middle, loop[-1], *_unusual(steps, loop)}
        ):
            request = steps[index].request
            step = replace(steps[index], is_overtaken=(steps[index].target, request.shape) in overtaken)
            rank = (index != middle) + 2 * (not request.commits) + 2 * (request.verb == "connect")
            points.append(
                Point(
                    index + 1, named(index), rank, step, index == middle, next_of_note(index), matches[index]
                )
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
    """The indexes of the steps of each place in the code. A loop is a stretch that repeats the one before."""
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


def describe(step: Step, number: int) -> str:
    if step.request.verb == "connect":
        return f"connecting to {step.target}"
    if not step.request.text:
        return f"call {number} to {step.target}"
    text = " ".join(redact(step.request.text).replace("`", "").split())
    text = re.sub(r"(?i)\b(SELECT) .{25,}? (FROM) ", r"\1 ... \2 ", text, count=1)  # so that the table shows
    text = text if len(text) <= _HEAD + _TAIL else f"{text[:_HEAD]}...{text[-_TAIL:]}"
    return f"`{text}` {'on' if step.is_file else 'to'} {step.target}"


def _keys(step: Step) -> list[tuple[str, str, str]]:
    return [(step.target, field, getattr(step.request, field)) for field in ("text", "shape", "verb")]


def _unusual(steps: Sequence[Step], loop: Sequence[int]) -> Iterator[int]:
    """A branch may go by a value: the least and the greatest of a number, and the first of a rare form."""
    columns = defaultdict[int, dict[int, str]](dict)
    for index in loop:
        for place, value in enumerate(steps[index].request.values[:_MOST_VALUES]):
            columns[place][index] = value.strip("'")
    for column in columns.values():
        with suppress(ValueError):
            numbers = {index: float(value) for index, value in column.items()}
            yield from (choose(numbers, key=numbers.__getitem__) for choose in (min, max))
        forms = {re.sub(r"\d", "0", value): index for index, value in reversed(column.items())}
        yield from forms.values() if len(forms) <= _MOST_TURNS else ()


def _repeated_tail(names: list[Hashable]) -> int:
    for length in range(1, min(len(names) // 2, _LONGEST_LOOP) + 1):
        if names[-1] == names[-1 - length] and names[-length:] == names[-2 * length : -length]:
            return length
    return 0


def _identities(steps: Sequence[Step]) -> list[Hashable]:
    """A call that could not be read is like no other.

    One statement can serve several places, as `SET status = $1` does. Only its values tell those apart.
    """
    columns: dict[tuple[str, str, int], dict[int, str]] = defaultdict(dict)
    for index, step in enumerate(steps):
        for place, value in enumerate(step.request.values):
            columns[step.target, step.request.shape, place][index] = value
    identities: list[list[Hashable]] = [
        [step.target, step.request.shape or n] for n, step in enumerate(steps)
    ]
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
