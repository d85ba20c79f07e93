"""A dependency that hangs, and an error that no retry mends."""

import time

from cronproof.model.retries import FIRST_DELAY
from cronproof.support.words import duration, listing
from cronproof_e2e.drill.drills.baseline import CleanRuns
from cronproof_e2e.drill.drills.midwork import catch
from cronproof_e2e.drill.drills.plan import DrillCase, Plan, at_each
from cronproof_e2e.drill.drills.points import Point
from cronproof_e2e.drill.proxy import faults
from cronproof_e2e.drill.results import Failed, Inconclusive, Skipped
from cronproof_e2e.drill.runners.kubernetes import KubernetesRun
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import DrillTrial

PERMANENT_ADVICE = (
    "Exit with a code of its own for errors that a retry cannot mend, such as 65 for bad data and 78 for "
    "bad configuration, and give the Job a podFailurePolicy with `action: FailJob` for those codes. That "
    "needs `restartPolicy: Never`."
)
_TIMEOUT_ADVICE = (
    "Put a timeout on every call, on the client's side, and exit with an error when it runs out. A connect "
    "timeout does not cover a connection that is open, and a server that hangs does not enforce its own "
    "statement timeout. Under concurrencyPolicy: Forbid, one hung run holds back every later slot."
)
_STATUS_LAG = 2  # the kubelet takes about this long to report an exit


def hang_cases(stage: Stage, baseline: CleanRuns) -> list[DrillCase]:
    """Each trial waits out a timeout, so a step is struck once, in the middle of its loop."""
    called = list(dict.fromkeys(step.target for step in baseline.steps if not step.is_file))
    if not stage.file.hang_services:
        seen = f" The job calls {listing(called)}." if called else ""
        example = f"[{', '.join(called)}]" if called else "NAME"
        raise Skipped("No dependency is named.", f"Add `hang: {{service: {example}}}`.{seen}")
    cases = []
    for service in dict.fromkeys(stage.file.hang_services):
        if service not in called:
            raise Inconclusive(
                f"The job was not seen to call {service}.",
                "Name a Service that it calls. It must find the Service by name, through /etc/hosts.",
            )
        steps = (
            p
            for p in baseline.points
            if p.stands_for_loop and p.last_side == "answer" and p.step and p.step.target == service
        )
        cases += at_each(steps, hang, service=service)
    return cases


def hang(trial: DrillTrial, plan: Plan, point: Point, service: str) -> str:
    caught = catch(trial, plan, point, fault=faults.hold_server, env=trial.file.hang_env)
    trial.note(f"{service} hangs {caught.where}: it takes connections and answers nothing")
    run = caught.run
    limit, bound = _time_limit(trial, plan)
    # No allowance on a deadline: a timeout that is just as long comes too late.
    lag = _STATUS_LAG if limit == trial.file.hang_within else 0
    if not run.wait(lambda: run.has_ended_once, caught.since + limit + lag - time.monotonic()):
        waiting = (
            f"With no answer to {caught.call}, it was still waiting for {service} after {duration(limit)}"
        )
        if bound:
            raise Failed(f"{waiting}, {bound}.", _TIMEOUT_ADVICE)
        advice = "Say under `hang.withinSeconds` how soon it must give up, or raise `timeoutSeconds`."
        raise Inconclusive(f"{waiting}, and its run deadline is further off than the drill waits.", advice)
    waited = time.monotonic() - caught.since
    trial.proxy.do(trial.traffic.cut)
    trial.note(f"it gave up after {duration(waited)}, and {service} answers again")
    deadline, is_retried, trial.record.was_told = trial.subject.deadline, not run.is_complete, True
    trial.recover(run, f"{service} hung {caught.where} and came back")
    plan.judge(trial)
    if is_retried and deadline and waited + FIRST_DELAY + plan.baseline.run_seconds >= deadline:
        return f"It gave up so late that its run deadline of {duration(deadline)} leaves no time for a retry."
    return ""


def _time_limit(trial: DrillTrial, plan: Plan) -> tuple[float, str | None]:
    """How long to wait, and why the job fails if it takes longer; None where that would prove nothing."""
    within, deadline = trial.file.hang_within, trial.subject.deadline
    # The hang could as well have come at the end of the work.
    left = None if deadline is None else max(1, deadline - plan.baseline.run_seconds)
    if within and (left is None or within <= left):
        return within, "the limit in the drill file"
    if left is None:
        return trial.file.timeout, "and it has no run deadline to stop it"
    if within or left <= trial.file.timeout:
        return left, "when its run deadline would have stopped it"
    return trial.file.timeout, None


def permanent_error_cases(stage: Stage, _: CleanRuns) -> list[DrillCase]:
    if not stage.file.error_env and not stage.file.error_command:
        raise Skipped(
            "No way to cause one is given.",
            "Add `permanentError`, with a bad setting under `env` or a command that spoils the data.",
        )
    if not stage.subject.view.has_retries:
        raise Skipped("The Job has no retries to use up.", "It applies once `backoffLimit` allows a retry.")
    return [DrillCase(permanent_error)]


def permanent_error(trial: DrillTrial, plan: Plan) -> str:
    trial.pace = trial.pace._replace(is_direct=False)  # it is the Job controller's answer that counts
    plan.baseline.reset(trial)
    if command := trial.file.error_command:
        trial.stage.around.run_all([command], trial.slot)
    trial.note("the permanent error is in place")
    run = trial.start(env=trial.file.error_env)
    assert isinstance(run, KubernetesRun)
    trial.await_(run, lambda: run.has_ended_once, "the run to end")
    if run.is_complete:
        if not command and not plan.baseline.expected.differences(trial.effects()):
            raise Inconclusive(
                "The job succeeded as usual.", "Make `permanentError` something that stops it."
            )
        raise Failed("It exited with 0 in spite of the error, so nobody would hear of it.")
    trial.await_(run, lambda: run.will_retry() is not None, "the Job controller's answer")
    if run.will_retry():
        raise Failed(f"It {run.ending}, which Kubernetes takes for a passing error and retries.")
    return f"It {run.ending}, and the Job failed at once, with no retry."
