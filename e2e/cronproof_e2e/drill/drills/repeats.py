"""Two runs at once, and the same period again."""

import time

from cronproof_e2e.drill.drills.baseline import CleanRuns
from cronproof_e2e.drill.drills.midwork import ADVICE as MISS_ADVICE
from cronproof_e2e.drill.drills.midwork import Caught, catch, confirm_unfinished, is_stuck
from cronproof_e2e.drill.drills.plan import DrillCase, Plan, at_each
from cronproof_e2e.drill.drills.points import Point
from cronproof_e2e.drill.results import Inconclusive, Missed
from cronproof_e2e.drill.runners.base import JobRun
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import DrillTrial

ADVICE = (
    "Give each effect a unique key, made of the item and the period, and let the system that holds the "
    "effect refuse a repeat: a UNIQUE constraint with INSERT ... ON CONFLICT DO NOTHING, or an idempotency "
    "key for an API. Looking first and then writing is not enough, and nor is concurrencyPolicy: Forbid. "
    "Around a program that you cannot change, hold a lock that ends with its holder, as `flock` does."
)


def overlap_cases(_: Stage, baseline: CleanRuns) -> list[DrillCase]:
    is_long = not baseline.steps and baseline.run_seconds > 20
    return [
        DrillCase(_together),
        *at_each((point for point in baseline.points if point.step or is_long), _overlap),
    ]


def _overlap(trial: DrillTrial, plan: Plan, point: Point) -> str:
    caught = catch(trial, plan, point)
    remark = let_second_run_go_ahead(trial, plan, caught)
    return judge_both(trial, plan, caught.run, f"a second run overtook it {caught.where}") + remark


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
    remark = judge_both(trial, plan, run, "two runs started at the same moment")
    return f"Two runs that started together had the effects of one.\n{remark}".strip()


def let_second_run_go_ahead(trial: DrillTrial, plan: Plan, caught: Caught) -> str:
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


def judge_both(trial: DrillTrial, plan: Plan, run: JobRun, fault: str) -> str:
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
