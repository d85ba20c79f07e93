"""The undisturbed runs, which show what the right effects are and that they can be trusted."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from cronproof.support.errors import CronproofError
from cronproof.support.words import duration, listing
from cronproof_e2e.drill.checker import Expectation
from cronproof_e2e.drill.drills.points import Point, points_of, timed_points
from cronproof_e2e.drill.effects import Difference, Effects, describe, differences
from cronproof_e2e.drill.proxy.traffic import MAX_STEPS
from cronproof_e2e.drill.record import Step, TrialRecord, longest
from cronproof_e2e.drill.results import Inconclusive, Stop
from cronproof_e2e.drill.stage.trial import DrillTrial, Pace

RESET_ADVICE = "Make `reset` undo all that a run does, and `ignore` what may vary, such as ids and times."
_FAILS = "See its log. It may lack a server, a variable (`env`) or a table (`setup`)."
_CANNOT_START = (
    "Its program could not be started. If the manifest gives only `args`, an image that is built from "
    "packages needs an `entrypoint` beside them."
)
_GET_WORKS = " If a GET to a fake does the work, give its answer `effect: true`."
_LONG_TAIL_SECONDS = 2
_SLOWED_SECONDS, _LONGEST_DELAY = 2, 0.05  # of all the answers of the slowed run, and of one
_LONGEST_PATIENCE = 0.7  # less than a second, after which some clients give up


@dataclass
class CleanRuns:
    expected: Expectation
    pace: Pace
    """The quickest that gives the same as Kubernetes does."""
    steps: list[Step]
    run_seconds: float
    tail_seconds: float
    """From its last step to its end."""
    points: list[Point]
    bypassed: Sequence[str] = ()
    """What it calls past the proxy."""

    @property
    def before(self) -> Effects:
        return self.expected.clean[0].before

    @cached_property
    def longest_pause(self) -> float:
        return max((after.time - before.time for before, after in pairwise(self.steps)), default=0)

    def reset(self, trial: DrillTrial) -> None:
        if (before := trial.reset()) is not None:
            _check_reset(self.expected, before)
        trial.record.before = self.before

    def learn_more(self, trial: DrillTrial) -> None:
        """Of what varies more slowly than the first runs could show, such as the minute."""
        clean = [*self.expected.clean, _run(trial)[0]]
        if not _disagreement(expected := Expectation(clean, self.expected.guarantee)):
            self.expected = expected


def learn(trial: DrillTrial) -> CleanRuns:
    """The first run goes through Kubernetes. The short cuts are taken only if they come to the same."""
    stage = trial.stage
    first, tail = _run(trial, is_first=True)
    if broken := trial.broken_invariant():
        raise Inconclusive(f"After an undisturbed run, {broken}", "`always` must hold with no fault, too.")
    _check_effects_show(trial, first)
    quick = Pace(stage.can_run_directly, by_snapshot=stage.data.is_repeatable)
    *short_cuts, last = dict.fromkeys([quick, quick._replace(by_snapshot=False), Pace()])
    for trial.pace in short_cuts:
        try:
            return _repeated(trial, first, tail)
        except (Stop, CronproofError) as error:
            trial.note(f"trying again with fewer short cuts, after this: {error}")
    trial.pace = last
    return _repeated(trial, first, tail)


def _repeated(trial: DrillTrial, first: TrialRecord, first_tail: float) -> CleanRuns:
    # The second run is like those to come: the first may have filled a server's caches.
    second, tail = _run(trial)
    varied = _varied(trial, second.steps)
    expected = Expectation([first, second, varied], trial.file.guarantee)
    for other in (second, varied):
        _check_reset(expected, other.before)
    if diff := _disagreement(expected):
        raise Inconclusive(
            f"Undisturbed runs of one slot gave different effects: {describe(diff)}.",
            "Name what is no effect under `bookkeeping`, or match the part that varies under `ignore`.",
            diff,
        )
    if trial.pace.is_direct and {s.target for s in first.steps} != {s.target for s in second.steps}:
        raise Inconclusive("With no kubelet, it makes other calls.")
    took, deadline = min(longest(one.attempts) for one in (first, second)), trial.subject.deadline
    if deadline is not None and took >= deadline:
        raise Inconclusive(
            f"An undisturbed run took {duration(took)}, and its run deadline is {duration(deadline)}.",
            "Raise `activeDeadlineSeconds`, or give the job less to do.",
        )
    points = points_of(second.steps, [first.steps, varied.steps])
    works_on = min(first_tail, tail) >= _LONG_TAIL_SECONDS + 2 * (not trial.pace.is_direct)
    if not points or (works_on and trial.stage.has_unseen_work):
        points += timed_points(len(second.steps))
    return CleanRuns(expected, trial.pace, list(second.steps), took, tail, points, trial.stage.bypassed())


def _check_reset(expected: Expectation, found: Effects) -> None:
    if diff := differences(expected.seen(expected.clean[0].before), expected.seen(found)):
        raise Inconclusive(f"`reset` did not put the data back: {describe(diff)}.", RESET_ADVICE, diff)


def _disagreement(expected: Expectation) -> list[Difference]:
    diffs = (differences(expected.effects, expected.seen(other.effects)) for other in expected.clean)
    return next(filter(None, diffs), [])


def _varied(trial: DrillTrial, steps: Sequence[Step]) -> TrialRecord:
    """Workers that make the same call start one after another, and on a busy machine far apart."""
    delay = min(_LONGEST_DELAY, _SLOWED_SECONDS / max(1, len(steps)))
    kinds = Counter((step.target, step.request.shape) for step in steps if step.is_answered)
    if repeated := [kind for kind, times in kinds.items() if times > 1]:
        patience = dict.fromkeys(repeated, min(_LONGEST_PATIENCE, _SLOWED_SECONDS / len(repeated)))
        with suppress(Inconclusive):  # a client with a short timeout fails, or calls again
            if len((record := _run(trial, delay, patience)[0]).steps) <= len(steps):
                return record
    return _run(trial, delay)[0]


def _run(
    trial: DrillTrial,
    delay: float = 0,
    patience: Mapping[tuple[str, str], float] | None = None,
    is_first: bool = False,
) -> tuple[TrialRecord, float]:
    """With a delay, it is made to vary: calls that can overlap do, and serial numbers are others."""
    before = trial.reset()
    if (
        is_first
        and (command := trial.file.under_way)
        and not trial.stage.around.execute(command, trial.slot).returncode
    ):
        raise Inconclusive(
            "`underWay` exits with 0 before the job has started, so it shows nothing.",
            "Make it a command that fails until the work has begun.",
        )
    for server in trial.stage.servers.values() if delay else ():
        server.advance_serials()
    run = trial.start(prepare=lambda: trial.traffic.release(delay, patience))
    trial.await_(run, lambda: run.has_ended_once, "the run to end")
    ended = time.time()
    if not run.is_complete:
        raise Inconclusive(
            f"The job {run.ending} with nothing disturbing it.{trial.stage.complaints()}",
            _CANNOT_START if "StartError" in run.ending else _FAILS,
        )
    effects, steps = trial.effects(), list(trial.traffic.steps)
    if len(steps) >= MAX_STEPS:
        summary = f"The job takes more steps than the {MAX_STEPS:,} that a drill can follow."
        raise Inconclusive(summary, "Give it less to do. A handful of items is enough.")
    trial.record.before = trial.record.before if before is None else before
    record = TrialRecord(
        before=trial.record.before, attempts=list(run.attempts), steps=steps, effects=effects
    )
    return record, ended - steps[-1].time if steps else 0


def _check_effects_show(trial: DrillTrial, record: TrialRecord) -> None:
    file, readable = trial.file, trial.stage.data.names | {*trial.file.bookkeeping, *trial.file.workers}
    written = {step.target for step in record.steps if step.request.commits}
    beyond = {f"{step.target}/{step.request.unread}" for step in record.steps if step.request.unread}
    beyond = {name for name in beyond if name.partition("/")[0] not in file.bookkeeping}
    if not file.observe and (unread := sorted((written | beyond) - readable)):
        raise Inconclusive(
            f"The job writes to {listing(unread)}, which the drill cannot read by itself.",
            "Add `reset` and `observe` for it, or name it under `bookkeeping` if it holds no effect.",
        )
    changed = {effect.source for effect in record.effects if effect.collection} & trial.stage.servers.keys()
    if (
        written <= trial.stage.data.names
        and not file.workers
        and (unseen := sorted(changed - {step.target for step in record.steps}))
    ):
        raise Inconclusive(
            f"The job changes {listing(unseen)} with no call that the drill can see and strike.",
            "It must find each server by name, through /etc/hosts.",
        )
    if record.before == Effects({effect: n for effect, n in record.effects.items() if effect.is_judged}):
        what = "`observe` prints the same before and after a run" if file.observe else "a run changes nothing"
        raise Inconclusive(
            f"The job has no observable effect: {what}.{trial.stage.complaints()}",
            "Have `setup` or `reset` leave work to do. An `observe` must print what the job changes."
            + _GET_WORKS * any(step.target in file.fakes for step in record.steps),
        )
