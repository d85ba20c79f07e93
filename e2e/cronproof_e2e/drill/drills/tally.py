"""One drill's trials in a round: which are still worth running, and the verdict that they come to."""

import random
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from cronproof.support.words import count, listing
from cronproof_e2e.drill.drills.plan import DrillCase
from cronproof_e2e.drill.drills.points import Point, within_budget
from cronproof_e2e.drill.results import Cell, Result

_WORST_FIRST = ("fail", "inconclusive", "partial", "skipped", "pass")
_INCONCLUSIVE_ALLOWED = 3
_MOST_LISTED = 12
_NOT_TRIED = "the drill had ended"


class Sweep(NamedTuple):
    """How far the drills go."""

    budget: int | None = None
    at: int | None = None
    keep_going: bool = False


class Tally:
    def __init__(self, cases: Sequence[DrillCase], did: str, sweep: Sweep, seed: int, command: str) -> None:
        self._did, self._sweep, self._seed, self._command = did, sweep, seed, command
        self._points = sorted({case.point for case in cases if case.point}, key=lambda point: point.number)
        chosen = (
            [p for p in self._points if p.number == sweep.at]
            if sweep.at
            else within_budget(self._points, sweep.budget or len(self._points))
        )
        self._chosen = {point.number for point in chosen}
        wanted = [
            case
            for case in cases
            if (case.point.number in self._chosen if case.point else not (sweep.at and self._points))
        ]
        # The seed decides only the order. Writes come first, as a failure is likeliest there.
        self.cases = sorted(
            random.Random(seed).sample(wanted, len(wanted)), key=lambda c: c.point.rank if c.point else 0
        )
        self._outcomes: dict[DrillCase, Result | None] = {}
        self._lock = threading.Lock()

    def is_decided(self) -> bool:
        with self._lock:
            verdicts = [outcome.verdict for outcome in self._outcomes.values() if outcome]
        is_lost = "fail" in verdicts or verdicts.count("inconclusive") >= _INCONCLUSIVE_ALLOWED
        return is_lost and not self._sweep.keep_going

    def add(self, case: DrillCase, outcome: Result | None) -> bool:
        """None for a case that was not run. True after the last."""
        with self._lock:
            self._outcomes[case] = outcome
            return len(self._outcomes) == len(self.cases)

    def result(self, drill: str) -> Result:
        outcomes = [outcome for case in self.cases if (outcome := self._outcomes[case])]
        cells = [self._cell(point) for point in self._points]
        if not outcomes:
            result = Result(drill, "skipped", f"It has no point {self._sweep.at}.")
        else:
            result = self._swept(outcomes, cells) if cells else outcomes[0]
        trials = sum(outcome.trials for outcome in outcomes)
        seconds = round(sum(outcome.seconds for outcome in outcomes), 1)
        return replace(
            result, seed=self._seed, seconds=seconds, trials=trials, command=self._command, points=cells
        )

    def _swept(self, outcomes: list[Result], cells: list[Cell]) -> Result:
        tried = sum(cell.verdict in ("pass", "fail") for cell in cells)
        share = f"{tried} of {count(len(cells), 'point')}"
        worst = _worst(outcomes)
        if worst.verdict in ("fail", "inconclusive", "partial"):
            return replace(worst, summary=f"{worst.summary} {share.capitalize()} got a verdict.")
        if missed := self._out_of_reach():
            advice = "Make `reset` undo all that a run does, so that every run makes the same calls."
            summary = f"Only {share} could be struck. {missed.summary}"
            return replace(missed, verdict="inconclusive", summary=summary, advice=advice)
        passed = [outcome for outcome in outcomes if outcome.verdict == "pass"]
        remarks = sorted({line for outcome in passed for line in outcome.summary.split("\n") if line})
        sentences = [f"{self._did} at {share}; nothing was lost or doubled.", *remarks, *_left_out(cells)]
        result = replace(passed[0], timeline=[moment for outcome in passed for moment in outcome.timeline])
        if len(self._chosen) < len(cells) and not self._sweep.at:
            result = replace(result, verdict="partial", advice="For a pass, run it with no `points`.")
        return replace(result, summary=" ".join(sentences))

    def _out_of_reach(self) -> Result | None:
        """A miss that spoils the verdict. A loop's last call may fairly be missing, but not a whole write."""
        outcomes = [(case.point, self._outcomes[case]) for case in self.cases if case.point]
        missed = {point: end for point, end in outcomes if end and end.verdict == "skipped"}
        points = {point for point, _ in outcomes}
        calls = [point for point in points if point.step] or list(points)
        is_most = 2 * sum(point in missed for point in calls) > len(calls)
        spoiling = (
            end
            for p, end in missed.items()
            if is_most or (p.step and p.step.request.commits and p.stands_for_loop)
        )
        return next(spoiling, None)

    def _cell(self, point: Point) -> Cell:
        command = f"{self._command} --at {point.number}"
        if point.number not in self._chosen:
            reason = "--at chose another" if self._sweep.at else f"`points` allows {self._sweep.budget}"
            return Cell(point.number, point.name, "skipped", reason, command)
        outcomes = [self._outcomes[case] for case in self.cases if case.point is point]
        worst = _worst([outcome or Result("", "skipped", _NOT_TRIED) for outcome in outcomes])
        summary = (
            "the job could not be caught there"
            if worst.drill and worst.verdict == "skipped"
            else worst.summary
        )
        return Cell(point.number, point.name, worst.verdict, " ".join(summary.split()), command)


def _worst(outcomes: Sequence[Result]) -> Result:
    return min(outcomes, key=lambda outcome: _WORST_FIRST.index(outcome.verdict))


def _left_out(cells: Sequence[Cell]) -> list[str]:
    by_reason = defaultdict[str, list[str]](list)
    for reason, group in groupby(cells, lambda cell: cell.summary if cell.verdict == "skipped" else ""):
        numbers = [str(cell.point) for cell in group]
        by_reason[reason] += [f"{numbers[0]} to {numbers[-1]}"] if len(numbers) > 2 else numbers
    by_reason.pop("", None)
    sentences = []
    for reason, spans in by_reason.items():
        more = ["more"] * (len(spans) > _MOST_LISTED)
        noun = "point" if len(spans) == 1 and spans[0].isdecimal() else "points"
        sentences.append(f"Left out, as {reason}: {noun} {listing([*spans[:_MOST_LISTED], *more])}.")
    return sentences
