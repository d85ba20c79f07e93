"""One call goes wrong, and the job lives to handle it."""

from cronproof_e2e.drill.drills.baseline import Baseline
from cronproof_e2e.drill.drills.midwork import Caught, catch
from cronproof_e2e.drill.drills.plan import Case, Plan, at_each
from cronproof_e2e.drill.drills.points import Point
from cronproof_e2e.drill.effects import describe, differences
from cronproof_e2e.drill.results import Failed, Skipped
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import Trial

CURE = (
    "A call that fails may still have been done. Send each write with a key that is made from the item and "
    "the period, the same in every attempt and every run: an idempotency key for an API, a UNIQUE column for "
    "a table. Mark an item as done only after its call has succeeded."
)
_SWALLOWED_CURE = (
    "Check the outcome of every call, an HTTP status too. Mark an item as done only after its call has "
    "succeeded, and if any item is left over, exit with an error so that Kubernetes retries."
)
_HTTP_ERRORS = {500: {}, 429: {"Retry-After": "1"}}


def lost_reply_cases(_: Stage, baseline: Baseline) -> list[Case]:
    return at_each(_calls(baseline), lost_reply)


def lost_reply(trial: Trial, plan: Plan, point: Point) -> str:
    caught = catch(trial, plan, point, "answer", "cut")
    return _judge(trial, plan, caught, f"the connection was cut {caught.where}, with the answer lost")


def refused_call_cases(_: Stage, baseline: Baseline) -> list[Case]:
    return at_each(_calls(baseline), refused_call)


def refused_call(trial: Trial, plan: Plan, point: Point) -> str:
    caught = catch(trial, plan, point, "request", "cut")
    return _judge(trial, plan, caught, f"the connection was cut {caught.where}")


def http_error_cases(_: Stage, baseline: Baseline) -> list[Case]:
    points = [point for point in baseline.points if point.call and point.call.protocol == "Http"]
    if not points:
        raise Skipped("The job makes no HTTP/1 call that the drill can read.")
    return [case for status in _HTTP_ERRORS for case in at_each(points, http_error, status=status)]


def http_error(trial: Trial, plan: Plan, point: Point, status: int) -> str:
    caught = catch(trial, plan, point, "request", "http-error", status=status, headers=_HTTP_ERRORS[status])
    return _judge(trial, plan, caught, f"{caught.call} got the answer {status}")


def _calls(baseline: Baseline) -> list[Point]:
    if not baseline.calls:
        raise Skipped("The job calls no Service of the manifests and no fake.")
    return [point for point in baseline.points if point.call]


def _judge(trial: Trial, plan: Plan, caught: Caught, fault: str) -> str:
    run = caught.run
    trial.note(fault)
    trial.await_(run, run.attempt_ended, "the run to end")
    diff = differences(plan.baseline.after, trial.settled()) if run.completed() else []
    if diff:
        # An item that was left shows as a line that is missing, or as one that is still there.
        is_undone = all(line.found <= max(line.expected, plan.baseline.before[line.line]) for line in diff)
        summary = f"When {fault}, it exited with 0, which claims success, with {describe(diff)}."
        raise Failed(summary, _SWALLOWED_CURE if is_undone else CURE, diff)
    trial.recover(run, plan.baseline.after, f"When {fault}")
    return ""
