"""SIGTERM and SIGKILL in the middle of the work."""

from cronproof.support.words import duration
from cronproof_e2e.drill.drills.baseline import CleanRuns
from cronproof_e2e.drill.drills.gaps import bypassed_calls, mapped_files
from cronproof_e2e.drill.drills.midwork import Caught, catch, confirm_unfinished, too_late
from cronproof_e2e.drill.drills.plan import DrillCase, Plan, at_each
from cronproof_e2e.drill.drills.points import Point
from cronproof_e2e.drill.record import Side
from cronproof_e2e.drill.results import Missed, Partial
from cronproof_e2e.drill.runners.base import JobRun
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import DrillTrial

ADVICE = (
    "A job can stop between any two steps. Write an effect and the record that it is done in one "
    "transaction. Where that cannot be, make the effect first, under a key that makes a repeat harmless, "
    "and only then mark or delete the item. A key that is claimed up front must not count as done."
)
_SLOW_SECONDS = 5


def sigterm_cases(_: Stage, baseline: CleanRuns) -> list[DrillCase]:
    return at_each(baseline.points, _sigterm)


def _sigterm(trial: DrillTrial, plan: Plan, point: Point) -> str:
    caught = catch(trial, plan, point)
    run, grace, steps = caught.run, trial.subject.view.termination_grace, len(plan.baseline.steps)
    if not run.evict():
        return _after_the_end(trial, plan, caught, "SIGTERM")
    trial.note(f"the Pod is evicted {caught.where}: SIGTERM, and {duration(grace)} to stop")
    # The kubelet's signal may still be on its way, and the job must not finish before it comes.
    delay = 0 if trial.pace.is_direct else min(_SLOW_SECONDS, grace / 5) / max(10, steps - point.number)
    trial.proxy.do(trial.traffic.release, delay)
    confirm_unfinished(trial, plan, caught)
    record = trial.recover(run, f"it got SIGTERM {caught.where}", is_evicted=True)
    if record.attempts and record.attempts[0].code is None and not trial.pace.is_direct and not trial.misses:
        raise Missed("The Pod was gone before its exit code could be read.")
    plan.judge(trial)
    if record.claimed is None or (point.step and point.number > steps / 2):
        return ""
    return (
        f"From an early point it went on to finish its work, within the grace period of {duration(grace)}. "
        "With more work left than that, it needs to stop by itself."
    )


def sigkill_cases(stage: Stage, baseline: CleanRuns) -> list[DrillCase]:
    require_kill(stage)
    # To be killed before a call is to be killed after the last one, unless a file, say, was written between.
    before = [
        point
        for point in baseline.points
        if point.step and not point.step.is_file
        if (point.step.request.commits and stage.has_unseen_work)
        or baseline.steps[max(0, point.number - 2)].is_file
    ]
    cases = at_each(baseline.points, _sigkill) + at_each(before, _sigkill, side="request")
    return cases + bypassed_calls(baseline) + mapped_files(baseline)


def require_kill(stage: Stage) -> None:
    if not stage.namespace.cluster.can_kill:
        raise Partial(
            "SIGKILL needs the container runtime, which an existing cluster does not give.",
            "Run this drill on the local or the kind provider, or name it under `skip`.",
        )


def kill(trial: DrillTrial, run: JobRun) -> bool:
    """What the run has sent and the proxy holds is lost with it."""
    is_killed = run.kill()
    trial.proxy.do(trial.traffic.cut)
    return is_killed


def kill_and_recover(trial: DrillTrial, plan: Plan, caught: Caught, then: str = "") -> None:
    run = caught.run
    if kill(trial, run):
        trial.note(f"SIGKILL is sent {caught.where}")
        trial.await_(run, lambda: run.has_ended_once, "the killed container's exit code")
    if run.is_complete:
        _lose_the_exit(trial, plan, caught, then)
    else:
        confirm_unfinished(trial, plan, caught)
        trial.recover(run, f"it got SIGKILL {caught.where}{then}")


def _sigkill(trial: DrillTrial, plan: Plan, point: Point, side: Side | None = None) -> str:
    kill_and_recover(trial, plan, catch(trial, plan, point, side))
    plan.judge(trial)
    return ""


def _after_the_end(trial: DrillTrial, plan: Plan, caught: Caught, signal: str) -> str:
    trial.await_(caught.run, lambda: caught.run.has_ended_once, "the run to end")
    if not caught.run.is_complete:
        raise Missed(f"The job {caught.run.ending} before {signal} could reach it.")
    _lose_the_exit(trial, plan, caught, "")
    plan.judge(trial)
    return ""


def _lose_the_exit(trial: DrillTrial, plan: Plan, caught: Caught, then: str) -> None:
    """A job that does not wait for its last call cannot be held there. Its node can still be lost."""
    if not caught.call:
        raise too_late(plan, caught.point, "The job succeeded before the signal reached it.")
    trial.proxy.do(trial.traffic.release)
    trial.proxy.drain()
    trial.note(f"it ended by itself {caught.where}, and is run again as if its node had been lost there")
    trial.before_retry()
    trial.recover(trial.start(), f"its node was lost {caught.where}{then}")
    trial.record.attempts = [*caught.run.attempts, *trial.record.attempts]
