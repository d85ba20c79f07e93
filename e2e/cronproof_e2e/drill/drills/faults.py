"""A dependency that hangs, and an error that no retry mends."""

import time

from cronproof.model.retries import FIRST_DELAY
from cronproof.support.words import duration, listing
from cronproof_e2e.drill.drills.baseline import Baseline
from cronproof_e2e.drill.drills.midwork import catch
from cronproof_e2e.drill.drills.plan import Case, Plan, at_each
from cronproof_e2e.drill.drills.points import Point
from cronproof_e2e.drill.effects import describe, differences
from cronproof_e2e.drill.results import Failed, Inconclusive, Skipped
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import Trial, how_it_ended

PERMANENT_CURE = (
    "Exit with a code of its own for errors that a retry cannot mend, such as 65 for bad data and 78 for "
    "bad configuration, and give the Job a podFailurePolicy with `action: FailJob` for those codes. That "
    "needs `restartPolicy: Never`."
)
_TIMEOUT_CURE = (
    "Put a timeout on every call, on the client's side, and exit with an error when it runs out. A connect "
    "timeout does not cover a connection that is open, and a server that hangs does not enforce its own "
    "statement timeout. Under concurrencyPolicy: Forbid, one hung run holds back every later slot."
)
_STATUS_LAG = 2  # the kubelet takes about this long to report an exit


def hang_cases(stage: Stage, baseline: Baseline) -> list[Case]:
    """Each trial waits out a timeout, so a step is struck once, in the middle of its loop."""
    called = list(dict.fromkeys(call.service for call in baseline.calls))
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
        steps = (p for p in baseline.points if p.stands_for_step and p.call and p.call.service == service)
        cases += at_each(steps, hang, service=service)
    return cases


def hang(trial: Trial, plan: Plan, point: Point, service: str) -> str:
    caught = catch(trial, plan, point, env=trial.file.hang_env, alone=True)
    trial.note(f"{service} hangs {caught.where}: it takes connections and answers nothing")
    run, expected = caught.run, plan.baseline.after
    limit, bound = _patience(trial, plan)
    # No allowance on a deadline: a timeout that is just as long comes too late.
    lag = _STATUS_LAG if limit == trial.file.hang_within else 0
    if not run.wait(run.attempt_ended, caught.since + limit + lag - time.monotonic()):
        waiting = (
            f"With no answer to {caught.call}, it was still waiting for {service} after {duration(limit)}"
        )
        if bound:
            raise Failed(f"{waiting}, {bound}.", _TIMEOUT_CURE)
        advice = "Say under `hang.withinSeconds` how soon it must give up, or raise `timeoutSeconds`."
        raise Inconclusive(f"{waiting}, and its run deadline is further off than the drill waits.", advice)
    waited = time.monotonic() - caught.since
    trial.proxy.cut()
    trial.note(f"it gave up after {duration(waited)}, and {service} answers again")
    if run.completed() and (diff := differences(expected, trial.settled())):
        summary = (
            f"It exited with 0 with no answer to {caught.call}, which claims success, with {describe(diff)}."
        )
        raise Failed(summary, "Exit with an error when a call fails, so that Kubernetes retries.", diff)
    deadline, is_retried = trial.subject.deadline, not run.completed()
    trial.recover(run, expected, f"When {service} hung {caught.where}, and came back")
    if is_retried and deadline and waited + FIRST_DELAY + plan.baseline.run_seconds >= deadline:
        return f"It gave up so late that its run deadline of {duration(deadline)} leaves no time for a retry."
    return ""


def _patience(trial: Trial, plan: Plan) -> tuple[float, str | None]:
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


def permanent_error_cases(stage: Stage, _: Baseline) -> list[Case]:
    if not stage.file.error_env and not stage.file.error_command:
        raise Skipped(
            "No way to cause one is given.",
            "Add `permanentError`, with a bad setting under `env` or a command that spoils the data.",
        )
    if not stage.subject.view.has_retries:
        raise Skipped("The Job has no retries to use up.", "It applies once `backoffLimit` allows a retry.")
    return [Case(permanent_error)]


def permanent_error(trial: Trial, plan: Plan) -> str:
    plan.baseline.reset(trial)
    if command := trial.file.error_command:
        trial.stage.run_all([command], trial.slot)
    trial.note("the permanent error is in place")
    run = trial.start(env=trial.file.error_env)
    trial.await_(run, run.attempt_ended, "the run to end")
    if run.completed():
        if not command and trial.settled() == plan.baseline.after:
            raise Inconclusive(
                "The job succeeded as usual.", "Make `permanentError` something that stops it."
            )
        raise Failed("It exited with 0 in spite of the error, so nobody would hear of it.")
    first, ending = {pod["metadata"]["uid"] for pod in run.pods}, how_it_ended(run)

    def will_retry() -> bool:
        # The controller counts a failure and gives up in the same update, if it gives up.
        replaced = any(pod["metadata"]["uid"] not in first for pod in run.pods)
        return trial.subject.view.restarts_in_place or replaced or bool(run.job["status"].get("failed"))

    trial.await_(run, lambda: will_retry() or run.given_up(), "the Job controller's answer")
    if not run.given_up() and not run.job["status"].get("failedIndexes"):
        raise Failed(f"It {ending}, which Kubernetes takes for a passing error and retries.")
    return f"It {ending}, and the Job failed at once, with no retry."
