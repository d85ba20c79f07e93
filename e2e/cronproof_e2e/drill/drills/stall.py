"""A run that is frozen until its lock's lease has run out, while a second run goes ahead."""

import math
import time
from collections.abc import Sequence

from cronproof.support.errors import CronproofError
from cronproof.support.words import duration
from cronproof_e2e.drill.checker import left_undone
from cronproof_e2e.drill.drills.baseline import CleanRuns
from cronproof_e2e.drill.drills.midwork import catch
from cronproof_e2e.drill.drills.plan import DrillCase, Plan, at_each
from cronproof_e2e.drill.drills.points import Point
from cronproof_e2e.drill.drills.repeats import judge_both, let_second_run_go_ahead
from cronproof_e2e.drill.drills.signals import kill
from cronproof_e2e.drill.protocols.base import LONGEST_LEASE, Lease
from cronproof_e2e.drill.record import Step, longest
from cronproof_e2e.drill.results import MISSES_ALLOWED, Failed, Inconclusive, Missed, Partial, Skipped
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import DrillTrial

ADVICE = (
    "A lock with a lease runs out under a run that is paused, and that run does not know. Let each write "
    "itself refuse a repeat: UPDATE ... WHERE NOT done, a unique key, or a fencing token."
)
_LONGEST_UNASKED_WAIT = 60
_GIVE_LEASE = "`stall: {leaseSeconds: N}`, with `env` to shorten the lease for this drill"


def lease_of(steps: Sequence[Step]) -> tuple[int, Lease] | None:
    """The first that is given back or plainly a lock's, with the number of the step that takes it."""
    found = [
        (n, step, lease) for n, step in enumerate(steps, 1) if (lease := step.request.lease) and lease.seconds
    ]
    for number, _, lease in found:
        later = (step.request for step in steps[number:])
        if any(lease.name in one.releases and not (one.lease and one.lease.seconds) for one in later):
            return number, lease
    return next(((number, lease) for number, _, lease in found if lease.is_certain), None)


def stall_cases(stage: Stage, baseline: CleanRuns) -> list[DrillCase]:
    given, deadline = stage.file.lease_seconds, stage.subject.deadline
    if not baseline.steps:
        raise Skipped("The job calls no Service, so it cannot be stopped at a step.")
    first, read = lease_of(baseline.steps) or (1, None)
    lease = Lease("", given) if given else read
    if not lease:
        first, lease = _measured_lease(stage, baseline) or (1, None)
    if not lease:
        return _unread_lease_cases(stage, baseline)
    lasts = f"Its lock's lease of {duration(lease.seconds)}"
    if deadline and lease.seconds >= deadline + stage.subject.view.termination_grace:
        raise Skipped(f"{lasts} outlasts its run deadline, so Kubernetes would stop a stalled run first.")
    by_clock = bool(read) and stage.has_movable_clock(baseline.steps[first - 1].target)
    if read and not (given or lease.unlock or by_clock) and lease.seconds > _LONGEST_UNASKED_WAIT:
        raise Partial(f"{lasts} would have to be waited out at each point.", f"To do so, add {_GIVE_LEASE}.")
    points = (point for point in baseline.points if point.step and point.number >= first)
    return at_each(points, _stall, lease=lease, first=first, by_clock=by_clock)


def _measured_lease(stage: Stage, baseline: CleanRuns) -> tuple[int, Lease] | None:
    """In any protocol, a lease shows as the time for which a killed run keeps the next ones out."""
    for point in _writes(baseline) if stage.namespace.cluster.can_kill else ():
        may_lock = point.step and not point.step.is_file and stage.may_keep_leases(point.step.target)
        if may_lock and (seconds := _probe(stage, baseline, point)):
            return point.number, Lease("", seconds)
    return None


def _probe(stage: Stage, baseline: CleanRuns, point: Point, misses: int = 0) -> int:
    trial = DrillTrial(stage, lambda _: None, baseline.pace)
    trial.misses = misses
    try:
        return _lockout(trial, Plan(baseline), point)
    except Missed:
        if misses + 1 == MISSES_ALLOWED:
            raise
        return _probe(stage, baseline, point, misses + 1)
    except CronproofError as error:
        raise Inconclusive(f"The drill could not go on: {error}") from error


def _lockout(trial: DrillTrial, plan: Plan, point: Point) -> int:
    """0 if the first run after a kill at this point does the work, in about its usual time."""
    run = catch(trial, plan, point).run
    kill(trial, run)
    trial.await_(run, lambda: run.has_ended_once, "the killed container's exit code")
    killed, is_first = time.monotonic(), True
    while (left := killed + _LONGEST_UNASKED_WAIT - time.monotonic()) > 0:
        (run := trial.start()).wait(lambda: run.has_ended_once, left + 3 * plan.baseline.run_seconds)
        if run.is_complete:
            diff = plan.baseline.expected.differences(trial.effects())
            if not diff or left_undone(diff, trial.record) != diff:
                is_prompt = is_first and longest(run.attempts) < 2 + 3 * plan.baseline.run_seconds
                return 0 if is_prompt else math.ceil(time.monotonic() - killed)
        is_first = False
        trial.stage.watch.wait(lambda: None, 1)
    raise Partial(
        f"For {duration(_LONGEST_UNASKED_WAIT)} after a kill that followed {point.name}, no run did the "
        "work that was left.",
        f"If that call takes a lock with a longer lease, add {_GIVE_LEASE}.",
    )


def _writes(baseline: CleanRuns) -> list[Point]:
    return [p for p in baseline.points if p.step and p.step.request.commits and p.stands_for_loop]


def _unread_lease_cases(stage: Stage, baseline: CleanRuns) -> list[DrillCase]:
    """A lease may hide in any write, or in the age of a file. Moving the clock ends those too."""
    if not (stage.venue.agent and (points := _writes(baseline))):
        raise Skipped("Its calls show no lock with a lease.", f"If it has one, add {_GIVE_LEASE}.")
    seconds = min(stage.subject.deadline or LONGEST_LEASE, LONGEST_LEASE)
    return at_each(points, _stall_blindly, lease=Lease("", seconds))


def _stall_blindly(trial: DrillTrial, plan: Plan, point: Point, lease: Lease) -> str:
    """If more has come due by then, only what is doubled counts."""

    def is_the_same_later() -> bool:
        plan.baseline.reset(later := trial.aside())
        later.stage.move_clock(int(lease.seconds) + 2)
        return later.run_once().is_complete and not plan.baseline.expected.differences(later.effects())

    try:
        return _stall(trial, plan, point, lease, first=0, by_clock=True)
    except Failed as failure:
        question = (lease, plan.baseline.expected)
        if any(line.kind == "doubled" for line in failure.diff) or plan.once(question, is_the_same_later):
            raise
        return "Its effects change as time passes, so it was held only to doubling none."


def _stall(trial: DrillTrial, plan: Plan, point: Point, lease: Lease, first: int, by_clock: bool) -> str:
    """It stands before a call. Frozen while it waits for an answer, it could time out and never act again."""
    caught = catch(trial, plan, point, "request" if point.number > first else None, env=trial.file.stall_env)
    run, its_lease = caught.run, f"{'its' if first else 'any'} lease of {duration(lease.seconds)}"
    with run.frozen():
        trial.note(f"the run is frozen {caught.where}")
        if lease.unlock and trial.proxy.expire(lease.seconds):
            trial.note(f"{its_lease} is ended in the server, as time would end it")
        elif by_clock and trial.stage.move_clock(int(lease.seconds) + 2):
            trial.note(f"the clock is moved past {its_lease}")
        else:
            run.wait(lambda: run.has_ended_once, lease.seconds + 1)
            trial.note(f"{its_lease} has run out")
        remark = let_second_run_go_ahead(trial, plan, caught)
    if not (trial.stage.venue.agent or trial.stage.namespace.cluster.can_freeze):
        remark += "\nThis cluster cannot freeze a container, so only the run's traffic was held."
    fault = f"it was frozen {caught.where}, past {its_lease}, and a second run went ahead"
    return judge_both(trial, plan, run, fault) + remark
