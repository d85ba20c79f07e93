"""Two runs at once, and the same period again."""

from collections.abc import Sequence
from functools import partial

from cronproof_e2e.drill.midwork import ADVICE, Caught, catch, confirm_unfinished
from cronproof_e2e.drill.plan import Plan, Step
from cronproof_e2e.drill.results import Inconclusive, Missed
from cronproof_e2e.drill.run import Run
from cronproof_e2e.drill.stage import Stage
from cronproof_e2e.drill.trial import Trial, how_it_ended
from cronproof_e2e.drill.watch import exits, has_stopped, running

CURE = (
    "Give each effect a unique key, made of the item and the period, and let the system that holds the "
    "effect refuse a repeat: a UNIQUE constraint with INSERT ... ON CONFLICT DO NOTHING, or an idempotency "
    "key for an API. Looking first and then writing is not enough, and nor is concurrencyPolicy: Forbid."
)
# How long the second run may go ahead of the first. One that waits for a lock would wait for ever.
_HEAD_START_SECONDS = 1.5


def overlap_steps(stage: Stage, _: Sequence[str]) -> list[Step]:
    # Two neighbouring calls, so that one of them falls between a look and the write that trusts it.
    return [partial(overlap, point=point) for point in range(min(2, stage.file.kill_points))]


def overlap(trial: Trial, plan: Plan, point: int) -> str:
    if plan.baseline.calls or plan.baseline.run_seconds > 20:
        caught = catch(trial, plan, "overlap", point)
        run = caught.run
    else:  # a short job that cannot be held would be over before a second Pod had started
        plan.baseline.reset(trial)
        caught = Caught(run := trial.start(), None, "at the start")
    run.start_twin(trial.await_(run, lambda: run.pods, "the Job's Pod")[-1])
    trial.note("a second run of the same slot is started")
    if caught.held:
        _let_twin_go_ahead(trial, run, caught.held.call)
    else:
        trial.await_(run, lambda: _twin_started(run), "the second run to start")
        trial.await_(run, lambda: run.running_pod() or run.attempt_ended(), "the first run to start")
        confirm_unfinished(trial, plan, caught)
    trial.await_(run, lambda: has_stopped(run.twin or {}), "the second run to end")
    trial.recover(run, plan.baseline.after, "After two runs at once")
    return "Two runs at once had the effects of one."


def _let_twin_go_ahead(trial: Trial, run: Run, call: int) -> None:
    def twin_ended() -> bool:
        return has_stopped(run.twin or {})

    trial.proxy.admit()
    trial.await_(run, lambda: _twin_started(run), "the second run to start")
    # A lock that the first run holds on the way can keep the second from ever getting an answer.
    run.wait(lambda: trial.proxy.count() > call or twin_ended(), 30)
    run.wait(twin_ended, _HEAD_START_SECONDS)
    if run.attempt_ended():
        raise Missed(f"The first run {how_it_ended(run)} before the second had joined it.", ADVICE)
    trial.proxy.release()
    trial.note("the first run goes on")


def _twin_started(run: Run) -> bool:
    twin = run.twin or {}
    return bool(running(twin) or any(exits(twin)) or has_stopped(twin))


def repeat(trial: Trial, plan: Plan) -> str:
    plan.baseline.reset(trial)
    first = trial.run_once()
    if not first.completed() or trial.settled() != plan.baseline.after:
        summary = f"The first run {how_it_ended(first)}, and was not like the undisturbed runs."
        raise Inconclusive(summary, "The job does not give the same result every time. See its log.")
    second = trial.run_once()
    trial.expect(plan.baseline.after, "After the same period was run again")
    ending = "" if second.completed() else f" It {how_it_ended(second)}, though, which fails the Job."
    return f"A second run of the same period changed nothing.{ending}"
