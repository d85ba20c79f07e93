"""What the trials of one round share, and what a drill asks to be tried."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple, TypeVar

from cronproof.support.words import count
from cronproof_e2e.drill.checker import check
from cronproof_e2e.drill.drills.baseline import CleanRuns
from cronproof_e2e.drill.drills.points import Point
from cronproof_e2e.drill.effects import Effects
from cronproof_e2e.drill.results import Stop
from cronproof_e2e.drill.stage.trial import DrillTrial

T = TypeVar("T")


class Plan:
    def __init__(self, baseline: CleanRuns) -> None:
        self.baseline = baseline
        self.second_faults: set[Hashable] = set()
        """Those that have been tried."""
        self._found: dict[Hashable, Any] = {}
        self._locks = defaultdict[Hashable, threading.Lock](threading.Lock)

    def once(self, key: Hashable, find: Callable[[], T]) -> T:
        """What several trials need is found by whichever comes first. A Stop is raised for all of them."""
        with self._locks[key]:
            if key not in self._found:
                try:
                    self._found[key] = find()
                except Stop as stop:
                    self._found[key] = stop
        if isinstance(found := self._found[key], Stop):
            raise found
        return found  # type: ignore[no-any-return]

    def judge(self, trial: DrillTrial, alternatives: Sequence[Effects] = ()) -> None:
        trial.record.clock_offset = trial.stage.clock_offset
        if stop := check(trial.record, self.baseline.expected, alternatives):
            raise stop
        trial.note(
            f"the effects equal those of one run ({count(self.baseline.expected.effects.total(), 'line')})"
        )


class DrillCase(NamedTuple):
    """One trial of a drill. It raises a Stop, or returns its summary; at a point, only a remark, if any."""

    run: Callable[[DrillTrial, Plan], str]
    point: Point | None = None


def at_each(points: Iterable[Point], run: Callable[..., str], **arguments: Any) -> list[DrillCase]:
    return [DrillCase(partial(run, point=point, **arguments), point) for point in points]
