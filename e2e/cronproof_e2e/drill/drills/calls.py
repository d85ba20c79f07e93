"""One call or write goes wrong, and the job lives to handle it."""

from functools import partial

from cronproof_e2e.drill.drills.baseline import CleanRuns
from cronproof_e2e.drill.drills.gaps import bypassed_calls, hidden_http
from cronproof_e2e.drill.drills.midwork import catch, is_stuck
from cronproof_e2e.drill.drills.plan import DrillCase, Plan, at_each
from cronproof_e2e.drill.drills.points import Point
from cronproof_e2e.drill.drills.signals import kill
from cronproof_e2e.drill.protocols.base import AFTER_THE_WORK
from cronproof_e2e.drill.proxy import faults
from cronproof_e2e.drill.proxy.traffic import Fault
from cronproof_e2e.drill.record import Side
from cronproof_e2e.drill.results import Missed, Partial, Skipped
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import DrillTrial

ADVICE = (
    "A call that fails may still have been done. Send each write with a key that is made from the item and "
    "the period, the same in every attempt and every run: an idempotency key for an API, a UNIQUE column for "
    "a table. Mark an item as done only after its call has succeeded."
)
ORDER_ADVICE = (
    "Calls that are made side by side end in any order. Record each item as done by itself, and move a "
    "checkpoint only past items that are all done."
)


def lost_reply_cases(_: Stage, baseline: CleanRuns) -> list[DrillCase]:
    points = (point for point in _calls(baseline) if point.last_side == "answer")
    words = "the connection was cut {where}, with the answer lost"
    return at_each(points, _fail, side="answer", fault=faults.cut, words=words) + bypassed_calls(baseline)


def refused_call_cases(_: Stage, baseline: CleanRuns) -> list[DrillCase]:
    words = "the connection was cut {where}"
    cases = at_each(_calls(baseline), _fail, side="request", fault=faults.cut, words=words)
    return cases + bypassed_calls(baseline)


def http_error_cases(_: Stage, baseline: CleanRuns) -> list[DrillCase]:
    cases = hidden_http(baseline)
    for point in baseline.points:
        for name in point.step.request.errors if point.step else ():
            fault, words = partial(faults.error, name=name), f"{{call}} got the answer {name}"
            if name != AFTER_THE_WORK:
                cases += at_each([point], _fail, side="request", fault=fault, words=words)
            elif point.step and point.step.request.commits and point.last_side == "answer":
                words += ", although the server had done the work"
                cases += at_each([point], _fail, side="answer", fault=fault, words=words)
    if not cases:
        raise Skipped("The job makes no HTTP call.")
    return cases


def disk_full_cases(stage: Stage, baseline: CleanRuns) -> list[DrillCase]:
    if stage.unwatched_claims:
        raise Partial(
            "Only the local provider shows the job's work on files.", "Run it there, or name it under `skip`."
        )
    if not (points := [point for point in baseline.points if point.step and point.step.needs_room]):
        raise Skipped("The job writes to no volume that outlives its Pod.")
    return at_each(points, _fail, side="request", fault=faults.full_disk, words="the disk was full {where}")


def reorder_cases(stage: Stage, baseline: CleanRuns) -> list[DrillCase]:
    points = [p for p in baseline.points if p.step and p.step.is_overtaken and p.step.is_answered]
    if not points:
        raise Skipped("The job makes no calls side by side.")
    endings = ("arrives", "fails", *["is killed"] * stage.namespace.cluster.can_kill)
    return [case for ending in endings for case in at_each(points, _reorder, ending=ending)]


def _calls(baseline: CleanRuns) -> list[Point]:
    points = [point for point in baseline.points if point.step and not point.step.is_file]
    if not points and not baseline.bypassed:
        raise Skipped("The job calls no Service of the manifests and no fake.")
    return points


def _fail(trial: DrillTrial, plan: Plan, point: Point, side: Side, fault: Fault, words: str) -> str:
    caught = catch(trial, plan, point, side, fault)
    trial.note(done := words.format(where=caught.where, call=caught.call))
    trial.record.was_told = True
    trial.recover(caught.run, done)
    plan.judge(trial)
    return ""


def _reorder(trial: DrillTrial, plan: Plan, point: Point, ending: str) -> str:
    caught = catch(trial, plan, point, "request", faults.hold_connection)
    run, traffic = caught.run, trial.traffic
    trial.await_(
        run, lambda: is_stuck(traffic, trial, plan) or run.has_ended_once, "the other calls to go ahead"
    )
    trial.note(fault := f"{caught.call} was held while later calls went ahead")
    if ending == "is killed":
        trial.proxy.do(traffic.hold)
        if not kill(trial, run) and not run.has_ended_once:
            raise Missed("The job could not be killed.")
        fault += ", and the job then got SIGKILL"
    else:
        if ending == "fails":
            trial.proxy.do(traffic.cut)
            fault, trial.record.was_told = f"{fault}, and then its connection was cut", True
        trial.proxy.do(traffic.release)
    trial.recover(run, fault)
    plan.judge(trial)
    return ""
