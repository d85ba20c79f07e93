"""Starting a job and catching it at a point."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field

from cronproof.support.errors import CronproofError
from cronproof_e2e.drill.drills.plan import Plan
from cronproof_e2e.drill.drills.points import Point, describe
from cronproof_e2e.drill.proxy import faults
from cronproof_e2e.drill.proxy.traffic import Fault, Traffic
from cronproof_e2e.drill.record import Side
from cronproof_e2e.drill.results import Missed, OutOfReach
from cronproof_e2e.drill.runners.base import JobRun
from cronproof_e2e.drill.stage.trial import DrillTrial

ADVICE = (
    "Give the job more to do. If it calls no Service and its effects all appear at the end, say under "
    "`underWay` how to tell that it has begun."
)
_POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Caught:
    run: JobRun
    point: Point
    call: str
    """The one that was struck. Empty where the job was caught by the clock, and runs on."""
    where: str
    since: float = field(default_factory=time.monotonic)


def catch(
    trial: DrillTrial,
    plan: Plan,
    point: Point,
    side: Side | None = None,
    fault: Fault = faults.hold,
    env: Mapping[str, str] | None = None,
    clock: int = 0,
) -> Caught:
    """Reset the data, start the job, and return once the fault has met it. `hold` leaves it standing."""
    if not point.step:
        return (_after_the_steps if plan.baseline.steps else _by_the_clock)(trial, plan, point)
    if clock:
        trial.reset(clock=clock)
    else:
        plan.baseline.reset(trial)
    side = side or point.last_side
    run = trial.start(env=env, traps=[point.trap(side, fault, trial.misses)])
    trial.await_(run, lambda: trial.traffic.struck or run.has_ended_once, f"the job's step {point.number}")
    if not trial.traffic.struck:
        trial.proxy.drain()  # what gets no answer may still be on its way
    if not trial.traffic.struck:
        kind = OutOfReach if run.is_complete else Missed
        raise kind(f"The job {run.ending} without its step {point.number}, {point.name}.", "See its log.")
    call = describe(trial.traffic.struck[0], point.number)
    after = f"after {call}, before {point.following}" if point.following else f"after its last call, {call}"
    return Caught(run, point, call, f"just before {call}" if side == "request" else after)


def is_stuck(traffic: Traffic, trial: DrillTrial, plan: Plan) -> bool:
    """It waits, or goes round in a circle. After a miss, a held run gave up on us sooner than that."""
    quiet = (0.3 if trial.pace.is_direct else 2) + 2 * plan.baseline.longest_pause
    return (
        traffic.idle_seconds() > quiet / 3**trial.misses
        or len(traffic.steps) > 2 * len(plan.baseline.steps) + 10
    )


def confirm_unfinished(trial: DrillTrial, plan: Plan, caught: Caught) -> None:
    """A job that was not held may have finished between the look and the disturbance."""
    if not caught.call and not plan.baseline.expected.differences(trial.stage.data.effects(trial.slot)):
        raise too_late(plan, caught.point, "The work was done before the disturbance landed.")


def too_late(plan: Plan, point: Point, summary: str) -> Missed:
    """After its last call, a job may have nothing left to disturb."""
    return (OutOfReach if plan.baseline.steps and not point.step else Missed)(summary, ADVICE)


def _after_the_steps(trial: DrillTrial, plan: Plan, point: Point) -> Caught:
    run = catch(trial, plan, [each for each in plan.baseline.points if each.step][-1]).run
    trial.await_(run, lambda: run.is_running or run.has_ended_once, "the job to start")
    trial.proxy.do(trial.traffic.release)
    seconds = plan.baseline.tail_seconds * (point.fraction + 0.1) / 2**trial.misses
    run.wait(lambda: run.has_ended_once, seconds)
    return Caught(run, point, "", f"{seconds:.1f} s after its last call")


def _by_the_clock(trial: DrillTrial, plan: Plan, point: Point) -> Caught:
    """For a job of which no step can be seen."""
    plan.baseline.reset(trial)
    run = trial.start()
    trial.await_(run, lambda: run.is_running or run.has_ended_once, "the job to start")
    started = time.monotonic()
    while not _is_under_way(trial, plan, run):
        if (
            run.wait(lambda: run.has_ended_once, _POLL_SECONDS)
            or time.monotonic() - started > trial.file.timeout
        ):
            raise Missed("The job was never seen with its work begun and not yet done.", ADVICE)
    # The kubelet reports a start about a second late, and each miss shows that the job is quicker still.
    left = max(0, plan.baseline.run_seconds - 2 - (time.monotonic() - started))
    run.wait(lambda: run.has_ended_once, left * point.fraction / 4**trial.misses)
    return Caught(run, point, "", f"{time.monotonic() - started:.1f} s into its run")


def _is_under_way(trial: DrillTrial, plan: Plan, run: JobRun) -> bool:
    expected = plan.baseline.expected
    try:
        effects = expected.seen(trial.stage.data.effects(trial.slot))
    except CronproofError:
        return False  # it reads a file that is half written, say, which proves nothing
    if effects == expected.effects:
        return False
    if trial.file.under_way:
        return not trial.stage.around.execute(trial.file.under_way, trial.slot).returncode
    if pattern := trial.file.under_way_log:
        return any(pattern.search(log.text) for log in run.logs())
    return effects != expected.seen(plan.baseline.before)
