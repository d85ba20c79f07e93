"""Two runs at once, and the same period again."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import value_at
from cronproof.support.words import duration
from cronproof_e2e.drill.drills.baseline import Baseline
from cronproof_e2e.drill.drills.leases import Lease, lease_of
from cronproof_e2e.drill.drills.midwork import ADVICE, Caught, catch, confirm_unfinished
from cronproof_e2e.drill.drills.plan import Case, Plan, at_each
from cronproof_e2e.drill.drills.points import Point
from cronproof_e2e.drill.proxy.client import Side
from cronproof_e2e.drill.results import Inconclusive, Missed, Skipped
from cronproof_e2e.drill.stage.run import Run
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import Trial, how_it_ended
from cronproof_e2e.drill.stage.watch import exits, has_stopped, running

CURE = (
    "Give each effect a unique key, made of the item and the period, and let the system that holds the "
    "effect refuse a repeat: a UNIQUE constraint with INSERT ... ON CONFLICT DO NOTHING, or an idempotency "
    "key for an API. Looking first and then writing is not enough, and nor is concurrencyPolicy: Forbid."
)
STALL_CURE = (
    "A lock with a lease runs out under a run that is paused, and that run does not know. Let each write "
    "itself refuse a repeat: UPDATE ... WHERE NOT done, a unique key, or a fencing token."
)
_START_SECONDS = 60
_LONGEST_UNASKED_WAIT = 60
_GIVE_LEASE = "`stall: {leaseSeconds: N}`, with `env` to shorten the lease for this drill"


def overlap_cases(_: Stage, baseline: Baseline) -> list[Case]:
    if baseline.calls:
        return at_each((point for point in baseline.points if point.call), overlap)
    return at_each(baseline.points, overlap) if baseline.run_seconds > 20 else [Case(overlap_whole)]


def overlap(trial: Trial, plan: Plan, point: Point) -> str:
    caught = catch(trial, plan, point)
    remark = _let_second_run_go_ahead(trial, plan, caught)
    return _judge(trial, plan, caught.run, f"When a second run overtook it {caught.where}") + remark


def overlap_whole(trial: Trial, plan: Plan) -> str:
    """A short job that cannot be held would be over before a second Pod had started."""
    plan.baseline.reset(trial)
    caught = Caught(trial.start(), plan.baseline.points[0], "", "at the start")
    _let_second_run_go_ahead(trial, plan, caught)
    remark = _judge(trial, plan, caught.run, "After two runs at once")
    return f"Two runs that started together had the effects of one. {remark}".strip()


def stall_cases(stage: Stage, baseline: Baseline) -> list[Case]:
    given, deadline = stage.file.lease_seconds, stage.subject.deadline
    if not baseline.calls:
        raise Skipped("The job calls no Service, so it cannot be stopped at a step.")
    read = lease_of(baseline.calls)
    if not (lease := Lease(given, read.first_call if read else 1) if given else read):
        raise Skipped("Its calls show no lock with a lease.", f"If it has one, add {_GIVE_LEASE}.")
    lasts = f"Its lock's lease of {duration(lease.seconds)}"
    if deadline and lease.seconds >= deadline + stage.subject.view.termination_grace:
        raise Skipped(f"{lasts} outlasts its run deadline, so Kubernetes would stop a stalled run first.")
    if not given and not lease.can_be_ended and lease.seconds > _LONGEST_UNASKED_WAIT:
        raise Skipped(f"{lasts} would have to be waited out at each point.", f"To do so, add {_GIVE_LEASE}.")
    return at_each(
        (p for p in baseline.points if p.call and p.number >= lease.first_call), stall, lease=lease
    )


def stall(trial: Trial, plan: Plan, point: Point, lease: Lease) -> str:
    """It stands before a call. Frozen while it waits for an answer, it could time out and never act again."""
    side: Side = "request" if point.number > lease.first_call else "answer"
    caught = catch(trial, plan, point, side, env=trial.file.stall_env)
    with _frozen(trial, caught.run):
        trial.note(f"the run is frozen {caught.where}")
        if lease.can_be_ended and trial.proxy.expire(lease.seconds):
            trial.note(f"its lease of {duration(lease.seconds)} is ended in the server, as time would end it")
        else:
            caught.run.wait(caught.run.attempt_ended, lease.seconds + 1)
            trial.note(f"its lease of {duration(lease.seconds)} has run out")
        remark = _let_second_run_go_ahead(trial, plan, caught)
    stalled = f"When it was frozen {caught.where}, past its lease of {duration(lease.seconds)}"
    if not trial.stage.namespace.cluster.can_freeze:
        remark += "\nThis cluster cannot freeze a container, so only the run's traffic was held."
    return _judge(trial, plan, caught.run, f"{stalled}, and a second run went ahead") + remark


@contextmanager
def _frozen(trial: Trial, run: Run) -> Iterator[None]:
    """With no access to the runtime, only its traffic stands still, so its own timers go on."""
    cluster, containers = trial.stage.namespace.cluster, []
    try:
        if cluster.can_freeze:
            trial.await_(run, lambda: run.running_pod() or run.attempt_ended(), "the Pod to be seen running")
            for pod in run.pods:
                for status in running(pod):
                    container = pod["spec"]["nodeName"], status["containerID"].split("//")[1]
                    with suppress(CronproofError):  # it has just ended
                        cluster.freeze_container(*container, True)
                        containers.append(container)
        yield
    finally:
        for container in containers:
            cluster.freeze_container(*container, False)


def _let_second_run_go_ahead(trial: Trial, plan: Plan, caught: Caught) -> str:
    """The first run acts on what it read before it was held, so the second must get as far as it can."""
    run, baseline = caught.run, plan.baseline
    run.start_twin(trial.await_(run, lambda: run.pods, "the Job's Pod")[-1])
    trial.note(f"a second run of the same slot is started {caught.where}")
    trial.await_(run, lambda: _twin_started(run), "the second run to start")
    if not caught.call:
        trial.await_(run, lambda: run.running_pod() or run.attempt_ended(), "the first run to start")
        confirm_unfinished(trial, plan, caught)
        return ""
    # After a miss, the first run gave up on us sooner than that.
    haste = 3**trial.misses
    patience = time.monotonic() + baseline.run_seconds + _START_SECONDS / haste

    def has_gone_as_far_as_it_can() -> bool:
        status = trial.proxy.status()
        waits = status.second_idle > (2 + 2 * baseline.longest_pause) / haste
        spins = status.second_calls > 2 * len(baseline.calls) + 10
        never_calls = not status.second_calls and time.monotonic() > patience
        return waits or spins or never_calls or has_stopped(run.twin or {})

    trial.await_(run, has_gone_as_far_as_it_can, "the second run to get ahead")
    if run.failure():
        raise Missed(f"The first run {how_it_ended(run)} before the second had got ahead.", ADVICE)
    return "" if trial.proxy.status().second_calls else "\nThe second made no call while the first was held."


def _judge(trial: Trial, plan: Plan, run: Run, fault: str) -> str:
    trial.proxy.release()
    trial.note("the first run goes on")
    trial.await_(run, lambda: has_stopped(run.twin or {}), "the second run to end")
    # It must have ended by its own choice: the node neither turned it away, nor killed it.
    ends = list(exits(run.twin or {}))
    if not ends or any(end.reason not in ("Completed", "Error") for end in ends):
        causes = [end.reason for end in ends] or [value_at(run.twin, ("status", "reason")) or "no container"]
        raise Missed(f"The second run did not get to its own end: {causes[-1]}.")
    trial.recover(run, plan.baseline.after, fault)
    return next((f"A second run exited with {end.code}." for end in ends if end.code), "")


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
