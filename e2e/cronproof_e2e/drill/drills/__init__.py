"""The drills. To add one, write its cases and list it here and under `skip` in the file's schema."""

from collections.abc import Callable
from typing import NamedTuple

from cronproof_e2e.drill.advice import FILE_ADVICE
from cronproof_e2e.drill.drills import calls, catch_up, faults, midnight, periods, repeats, signals, stall
from cronproof_e2e.drill.drills.baseline import CleanRuns
from cronproof_e2e.drill.drills.plan import DrillCase
from cronproof_e2e.drill.stage.stage import Stage


class Drill(NamedTuple):
    cases: Callable[[Stage, CleanRuns], list[DrillCase]]
    """They may run on different stages. Raises Skipped where the drill cannot be run."""
    advice: str
    did: str = ""
    """For a drill with points, how its summary begins."""
    strikes_recovery: bool = False
    """Steps that appear only after its fault get a second one."""
    waits: bool = False
    """Its trials mostly wait, and so are best run beside those of the others."""


CATALOGUE = {
    "overlap": Drill(repeats.overlap_cases, repeats.ADVICE, "Overtaken by a second run"),
    "repeat": Drill(lambda *_: [DrillCase(repeats.repeat)], repeats.ADVICE),
    "sigterm": Drill(signals.sigterm_cases, signals.ADVICE, "Evicted"),
    "sigkill": Drill(signals.sigkill_cases, signals.ADVICE, "Killed", True),
    "lost-reply": Drill(calls.lost_reply_cases, calls.ADVICE, "An answer was lost", True),
    "refused-call": Drill(calls.refused_call_cases, calls.ADVICE, "A call was refused", True),
    "http-error": Drill(calls.http_error_cases, calls.ADVICE, "Answered with an error", True),
    "reorder": Drill(calls.reorder_cases, calls.ORDER_ADVICE, "A call was overtaken"),
    "disk-full": Drill(calls.disk_full_cases, FILE_ADVICE, "The disk was full", True),
    "midnight": Drill(
        midnight.midnight_cases, midnight.ADVICE, "Killed before midnight and retried after it"
    ),
    "hang": Drill(faults.hang_cases, signals.ADVICE, "Left waiting", waits=True),
    "stall": Drill(stall.stall_cases, stall.ADVICE, "Frozen past any lease", waits=True),
    "late-slot": Drill(lambda *_: [DrillCase(periods.late_slot)], periods.CLOCK_ADVICE),
    "skipped-slot": Drill(lambda *_: [DrillCase(catch_up.skipped_slot)], catch_up.ADVICE),
    "time-zone": Drill(periods.time_zone_cases, periods.CLOCK_ADVICE),
    "permanent-error": Drill(faults.permanent_error_cases, faults.PERMANENT_ADVICE),
}
