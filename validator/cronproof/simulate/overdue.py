"""When CronJobOverdue would fire: once the first slot after the last success is more than a grace ago."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from cronproof.model.overdue import due_at, overdue_at
from cronproof.model.slots import NEVER
from cronproof.simulate.model import PAST_SLOT, SUCCESSES, Run, Scenario, TimeSpan


def overdue_spans(
    runs: Sequence[Run],
    suspensions: Sequence[TimeSpan],
    scenario: Scenario,
    grace: int,
    owed: TimeSpan | None = None,
) -> list[TimeSpan]:
    """`owed` runs from a success before the window to the slot after it, if that is before the window too."""
    unforeseen = [run for run in runs if PAST_SLOT in run.reason] if scenario.edits else []
    # An edit during a suspension takes away the slots that had passed in it.
    void = [
        TimeSpan(start, edit.at)
        for edit in scenario.edits
        for start, end in suspensions
        if start <= edit.at <= end
    ]
    kept = (run for run in runs if run.start or not any(start <= run.due < end for start, end in void))
    slots = [
        *(run.slot for run in (kept if void else runs) if run.slot is not None and run not in unforeseen),
        NEVER,
    ]
    slots = sorted([owed.end, *slots]) if owed else slots
    successes = sorted(run.end for run in runs if run.end is not None and run.outcome in SUCCESSES)

    def slot_after(instant: int) -> int:
        return slots[bisect_right(slots, instant)]

    spans: list[TimeSpan] = []
    for settled, following in pairwise([owed.start if owed else scenario.start, *successes, NEVER]):
        if following - settled > grace:
            due, known = due_at(settled, slot_after, grace), settled
            for run in unforeseen:
                if run.start and settled < run.due and run.start < min(due, following):
                    edited = max(edit.at for edit in scenario.edits if edit.at <= run.start)
                    due, known = (
                        due_at(settled, slot_after, grace, last_slot=run.due, edited=edited),
                        run.start,
                    )
            spans += _firing(due, TimeSpan(known, following), suspensions, grace)
    return [
        TimeSpan(max(start, scenario.start), end if end <= scenario.end else NEVER)
        for start, end in spans
        if start <= scenario.end and end > scenario.start
    ]


def _firing(due: int, owed: TimeSpan, suspensions: Sequence[TimeSpan], grace: int) -> Iterator[TimeSpan]:
    resumed = 0
    for suspension in (*suspensions, TimeSpan(NEVER, NEVER)):
        fires, clears = max(overdue_at(due, resumed, grace), owed.start), min(owed.end, suspension.start)
        if fires < clears:
            yield TimeSpan(fires, clears)
        resumed = suspension.end
