"""Steps that a job takes only after a fault. They get a second one."""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from cronproof_e2e.drill.drills.points import describe
from cronproof_e2e.drill.protocols.base import generalised
from cronproof_e2e.drill.proxy import faults
from cronproof_e2e.drill.proxy.traffic import Trap
from cronproof_e2e.drill.record import Step, TrialRecord
from cronproof_e2e.drill.stage.trial import SecondFault


def second_faults(
    record: TrialRecord, clean: Sequence[TrialRecord], can_kill: bool
) -> Iterator[tuple[Hashable, SecondFault]]:
    """At each write that is new, or is the first after a new step. Each comes with what makes it distinct."""
    first = [step for step in record.steps if not step.faults_before][-1:]
    runs = [{_form(step) for step in run.steps} for run in clean]
    known = set().union(*runs)
    # Where undisturbed runs differ among themselves, by a random name say, a difference shows nothing.
    unsteady = {form[:2] for form in known - set.intersection(*runs)}
    seen, follows_new = Counter[tuple[str, str, str]](), False
    for number, step in enumerate(record.steps, 1):
        if not step.faults_before:
            continue
        target, request = step.target, step.request
        seen.update([(target, "shape", request.shape), (target, "verb", request.verb)])
        field = "verb" if (target, request.verb) in unsteady else "shape"
        is_new = field == "shape" and _form(step) not in known
        if request.commits and (is_new or follows_new):
            value, name = getattr(request, field), describe(step, number)
            key = [(one.target, one.request.shape if _form(one)[:2] not in unsteady else "") for one in first]
            trap = Trap(target, {field: value}, seen[target, field, value], "request", faults.cut)
            if can_kill and (step.is_answered or step.is_file):
                held = trap._replace(side="request" if step.is_file else "answer", fault=faults.hold)
                words = f"it got SIGKILL {'just before' if step.is_file else 'after'} {name}"
                yield (*key, target, value, True), SecondFault(held, True, words)
            if not step.is_file:
                yield (*key, target, value, False), SecondFault(trap, False, f"{name} was refused")
            if step.is_answered:
                lost = trap._replace(side="answer")
                yield (*key, target, value, None), SecondFault(lost, False, f"the answer to {name} was lost")
        follows_new = is_new or (follows_new and not request.commits)


def _form(step: Step) -> tuple[str, ...]:
    request = step.request
    return (step.target, request.verb, request.shape, *dict.fromkeys(map(generalised, request.values)))
