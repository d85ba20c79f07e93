"""Two runs at once, and the same period again."""

import re
import time
from collections.abc import Sequence

from cronproof.support.words import duration
from cronproof_e2e.drill.drills.baseline import CleanRuns
from cronproof_e2e.drill.drills.midwork import ADVICE as MISS_ADVICE
from cronproof_e2e.drill.drills.midwork import Caught, catch, confirm_unfinished, is_stuck
from cronproof_e2e.drill.drills.plan import DrillCase, Plan, at_each
from cronproof_e2e.drill.drills.points import Point
from cronproof_e2e.drill.protocols.base import LONGEST_LEASE, Lease
from cronproof_e2e.drill.record import Step
from cronproof_e2e.drill.results import Failed, Inconclusive, Missed, Partial, Skipped
from cronproof_e2e.drill.runners.base import JobRun
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import DrillTrial

ADVICE = (
    "Give each effect a unique key, made of the item and the period, and let the system that holds the "
    "effect refuse a repeat: a UNIQUE constraint with INSERT ... ON CONFLICT DO NOTHING, or an idempotency "
    "key for an API. Looking first and then writing is not enough, and nor is concurrencyPolicy: Forbid."
)
STALL_ADVICE = (
    "A lock with a lease runs out under a run that is paused, and that run does not know. Let each write "
    "itself refuse a repeat: UPDATE ... WHERE NOT done, a unique key, or a fencing token."
)
_LONGEST_UNASKED_WAIT = 60
_TELLS_TIME = re.compile(r"(?i)\bnow\b|timestamp|interval|expire|\d\d:\d\d:\d\d|\b[12]\d{9}")
_GIVE_LEASE = "`stall: {leaseSeconds: N}`, with `env` to shorten the lease for this drill"


def overlap_cases(_: Stage, baseline: CleanRuns) -> list[DrillCase]:
    is_long = not baseline.steps and baseline.run_seconds > 20
    return [
        DrillCase(_together),
        *at_each((point for point in baseline.points if point.step or is_long), _overlap),
    ]


def _overlap(trial: DrillTrial, plan: Plan, point: Point) -> str:
    caught = catch(trial, plan, point)
    remark = _let_second_run_go_ahead(trial, plan, caught)
    return _judge(trial, plan, caught.run, f"a second run overtook it {caught.where}") + remark


def _together(trial: DrillTrial, plan: Plan) -> str:
    """The two go in step: each waits with its call until the other has one to make."""

    def pair() -> None:
        trial.proxy.first.partner, trial.proxy.second.partner = trial.proxy.second, trial.proxy.first

    plan.baseline.reset(trial)
    run = trial.start(prepare=pair)
    run.start_second()
    trial.note("a second run of the same slot is started at the same moment")
    trial.await_(run, lambda: run.second or run.has_ended_once, "one of the runs to end")
    for traffic in (trial.proxy.first, trial.proxy.second):
        trial.proxy.do(traffic.go_alone)
    remark = _judge(trial, plan, run, "two runs started at the same moment")
    return f"Two runs that started together had the effects of one.\n{remark}".strip()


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
    if not (lease := Lease("", given) if given else read):
        return _unread_lease_cases(stage, baseline)
    lasts = f"Its lock's lease of {duration(lease.seconds)}"
    if deadline and lease.seconds >= deadline + stage.subject.view.termination_grace:
        raise Skipped(f"{lasts} outlasts its run deadline, so Kubernetes would stop a stalled run first.")
    by_clock = bool(read) and stage.has_movable_clock(baseline.steps[first - 1].target)
    if not (given or lease.unlock or by_clock) and lease.seconds > _LONGEST_UNASKED_WAIT:
        raise Partial(f"{lasts} would have to be waited out at each point.", f"To do so, add {_GIVE_LEASE}.")
    points = (point for point in baseline.points if point.step and point.number >= first)
    return at_each(points, _stall, lease=lease, first=first, by_clock=by_clock)


def _unread_lease_cases(stage: Stage, baseline: CleanRuns) -> list[DrillCase]:
    """A lease may hide in any write of a time, or in the age of a file. Moving the clock ends those too."""
    points = [p for p in baseline.points if p.step and p.step.request.commits and p.stands_for_loop]
    may_have_one = any(
        step.is_file or (stage.has_movable_clock(step.target) and _TELLS_TIME.search(step.request.text))
        for step in baseline.steps
    )
    if not (points and may_have_one):
        raise Skipped("Its calls show no lock with a lease.", f"If it has one, add {_GIVE_LEASE}.")
    seconds = min(stage.subject.deadline or LONGEST_LEASE, LONGEST_LEASE)
    return at_each(points, _stall_blindly, lease=Lease("", seconds))


def _stall_blindly(trial: DrillTrial, plan: Plan, point: Point, lease: Lease) -> str:
    """More may have come due by then, so only what is doubled counts."""
    try:
        return _stall(trial, plan, point, lease, first=0, by_clock=True)
    except Failed as failure:
        if any(line.kind == "doubled" for line in failure.diff):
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
        remark = _let_second_run_go_ahead(trial, plan, caught)
    if not trial.stage.namespace.cluster.can_freeze:
        remark += "\nThis cluster cannot freeze a container, so only the run's traffic was held."
    fault = f"it was frozen {caught.where}, past {its_lease}, and a second run went ahead"
    return _judge(trial, plan, run, fault) + remark


def _let_second_run_go_ahead(trial: DrillTrial, plan: Plan, caught: Caught) -> str:
    """The first run acts on what it read before it was held, so the second must get as far as it can."""
    run, second = caught.run, trial.proxy.second
    run.start_second()
    trial.note(f"a second run of the same slot is started {caught.where}")
    trial.await_(run, lambda: run.has_second_started, "the second run to start")
    if not caught.call:
        confirm_unfinished(trial, plan, caught)
        return ""
    give_up = time.monotonic() + (5 + 3 * plan.baseline.run_seconds) / 3**trial.misses

    def has_gone_as_far_as_it_can() -> bool:
        never_calls = not second.steps and time.monotonic() > give_up
        return bool(run.second) or never_calls or is_stuck(second, trial, plan)

    trial.await_(run, has_gone_as_far_as_it_can, "the second run to get ahead")
    if any(attempt.code != 0 for attempt in run.attempts):
        raise Missed(f"The first run {run.ending} before the second had got ahead.", MISS_ADVICE)
    return "" if second.steps else "\nThe second made no call while the first was held."


def _judge(trial: DrillTrial, plan: Plan, run: JobRun, fault: str) -> str:
    trial.proxy.do(trial.traffic.release)
    trial.note("the first run goes on")
    trial.await_(run, lambda: run.second, "the second run to end")
    # It must have ended by its own choice: the node neither turned it away, nor killed it.
    if not (second := run.second) or second.code is None or second.reason:
        raise Missed(f"The second run did not get to its own end: it {second and second.ending}.")
    trial.recover(run, fault)
    plan.judge(trial)
    return f"A second run exited with {second.code}." if second.code else ""


def repeat(trial: DrillTrial, plan: Plan) -> str:
    plan.baseline.reset(trial)
    first = trial.run_once()
    if not first.is_complete or plan.baseline.expected.differences(trial.effects()):
        summary = f"The first run {first.ending}, and was not like the undisturbed runs."
        raise Inconclusive(summary, "The job does not give the same result every time. See its log.")
    second = trial.run_once()
    trial.record.fault, trial.record.effects = "the same period was run again", trial.effects()
    plan.judge(trial)
    ending = "" if second.is_complete else f" It {second.ending}, though, which fails the Job."
    return f"A second run of the same period changed nothing.{ending}"
