"""One round of drills: their trials shared out over the stages, each tried until it gives a verdict."""

import os
import queue
import shlex
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, as_completed
from dataclasses import replace
from functools import partial
from typing import Protocol

from cronproof.secrets import redact
from cronproof.support.errors import CronproofError
from cronproof_e2e.drill.advice import advice_for
from cronproof_e2e.drill.drills import CATALOGUE
from cronproof_e2e.drill.drills.baseline import CleanRuns
from cronproof_e2e.drill.drills.plan import DrillCase, Plan
from cronproof_e2e.drill.drills.recovery import second_faults
from cronproof_e2e.drill.drills.tally import Sweep, Tally
from cronproof_e2e.drill.effects import Difference
from cronproof_e2e.drill.record import TrialRecord
from cronproof_e2e.drill.results import (
    MISSES_ALLOWED,
    Inconclusive,
    Missed,
    Noted,
    OutOfReach,
    Result,
    Skipped,
    Stop,
)
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import DrillTrial, Pace, SecondFault

_HEAD, _TAIL = 180, 90  # of a long line of effects
_NEEDS_BACK_OFF = "It recovers only if its retry waits for Kubernetes' back-off."
_MAY_BE_NO_EFFECT = " If a line is no effect, such as a log of attempts, name it under `bookkeeping`."

_Entry = tuple[str, Tally, DrillCase]


class Listener(Protocol):
    def step(self, drill: str, text: str) -> None: ...

    def finish(self, result: Result) -> None: ...


class Round:
    def __init__(self, stages: Sequence[Stage], baseline: CleanRuns | None, listener: Listener) -> None:
        self.notes: list[str] = []
        self._stages, self._file, self._listener = stages, stages[0].file, listener
        self._plan = baseline and Plan(baseline)
        self._results: dict[str, Result] = {}
        self._waiting = queue.SimpleQueue[_Entry | None]()
        self._pace = baseline.pace if baseline else Pace()

    def run(self, names: Sequence[str], seed: int, sweep: Sweep) -> list[Result]:
        busy: list[_Entry] = []
        idle: list[_Entry] = []
        for name in names:
            command = f"cronproof drill {shlex.quote(self._file.path)} --seed {seed} --only {name}"
            try:
                tally = Tally(self._cases(name), CATALOGUE[name].did, sweep, seed, command)
            except Stop as stop:
                self._finish(Result(name, stop.verdict, stop.summary, stop.advice, seed, command=command))
                continue
            (idle if CATALOGUE[name].waits else busy).extend((name, tally, case) for case in tally.cases)
            if not tally.cases:
                self._finish(tally.result(name))
        for entry in _interleaved(busy, idle):
            self._waiting.put(entry)
        if self._plan:
            side_by_side([partial(self._work, stage, self._plan) for stage in self._stages])
        return [self._results[name] for name in names]

    def attempt(
        self,
        stage: Stage,
        name: str,
        step: Callable[[DrillTrial], str],
        pace: Pace,
        second: SecondFault | None = None,
    ) -> tuple[Result, TrialRecord]:
        """Before there is a baseline, an error of the set-up is raised. Later, it spoils only its trial."""
        started, misses = time.monotonic(), 0
        while True:
            # A direct trial is over before anyone could read of it.
            trial = DrillTrial(
                stage, (lambda _: None) if pace.is_direct else partial(self._listener.step, name), pace
            )
            trial.misses, trial.second_fault = misses, second
            try:
                result = Result(name, "pass", step(trial))
            except Stop as stop:
                misses += 1
                if isinstance(stop, Missed) and misses < MISSES_ALLOWED:
                    self._listener.step(name, f"{stop.summary} Trying again")
                    continue
                if isinstance(stop, Noted):
                    self.notes.append(stop.summary)
                verdict = "skipped" if isinstance(stop, OutOfReach) else stop.verdict
                advice, diff, logs = stop.advice, _shown(stop.diff), trial.logs()
                if verdict == "fail":
                    fitting = advice_for(trial.record, diff, logs, stage.subject.settings.commands)
                    advice = fitting or advice or CATALOGUE[name].advice
                    advice += _MAY_BE_NO_EFFECT * bool(diff and not self._file.observe)
                result = Result(name, verdict, stop.summary, advice, diff=diff, logs=logs)
            except CronproofError as error:
                if not self._plan:
                    raise
                summary = f"The drill could not go on: {error}"
                result = Result(name, "inconclusive", summary, logs=trial.logs())
            seconds = round(time.monotonic() - started, 2)
            return replace(result, timeline=trial.timeline, seconds=seconds, trials=1), trial.record

    def _sweep(self, stage: Stage, plan: Plan, name: str, case: DrillCase) -> Result:
        """The case, and then again with a second fault at each step of the job's recovery."""
        result, record = self._confirmed(stage, plan, name, case)
        # A difference that `observe` cannot see may grow into one that it can.
        has_recovered = result.verdict == "pass" or (result.verdict == "inconclusive" and bool(result.diff))
        if not (has_recovered and CATALOGUE[name].strikes_recovery):
            return result
        for key, fault in second_faults(
            record, plan.baseline.expected.clean, stage.namespace.cluster.can_kill
        ):
            if (name, key) not in plan.second_faults:
                plan.second_faults.add((name, key))
                further, _ = self._confirmed(stage, plan, name, case, fault)
                spent = {"seconds": result.seconds + further.seconds, "trials": result.trials + 1}
                result = replace(result if further.verdict in ("pass", "skipped") else further, **spent)  # type: ignore[arg-type]
                if result.verdict == "fail":
                    break
        return result

    def _confirmed(
        self, stage: Stage, plan: Plan, name: str, case: DrillCase, second: SecondFault | None = None
    ) -> tuple[Result, TrialRecord]:
        """What goes wrong with short cuts counts only if it does so through Kubernetes, and with none."""
        attempt = partial(self.attempt, stage, name, lambda trial: case.run(trial, plan), second=second)
        expected = plan.baseline.expected  # another stage may learn more during this trial
        quick, record = attempt(pace := self._pace)
        if quick.verdict != "fail" and not (quick.verdict == "inconclusive" and quick.diff):
            return quick, record
        kinds = {line.kind for line in quick.diff}
        if kinds >= {"missing", "unexpected"}:
            self.attempt(stage, name, lambda trial: plan.baseline.learn_more(trial) or "", pace)  # type: ignore[func-returns-value]
        has_learnt = expected.masks.places != plan.baseline.expected.masks.places
        # A retry that comes early may find the dead run's lock, and leave the work undone.
        may_be_haste = len(record.attempts) > 1 and bool(record.gave_up or "missing" in kinds)
        if not (pace.is_direct or may_be_haste or has_learnt):
            return quick, record
        self._listener.step(
            name, "Trying that again through Kubernetes" + ", with its back-off" * may_be_haste
        )
        is_hopeless = pace.is_direct and bool(record.gave_up) and _time_was_moved(stage, record)
        real, record = attempt(Pace(waits=may_be_haste, is_hopeless=is_hopeless))
        if real.verdict in ("pass", "skipped") and may_be_haste and not has_learnt:
            self._pace = pace._replace(waits=True)
            self.notes.append(_NEEDS_BACK_OFF)
        elif real.verdict in ("pass", "skipped") and not has_learnt:
            summary = f"{quick.summary} That did not happen again when the trial was run through Kubernetes."
            real = replace(
                quick, verdict="inconclusive", summary=summary, advice="It may be a race: try --repeat."
            )
        return replace(real, seconds=quick.seconds + real.seconds), record

    def _cases(self, name: str) -> list[DrillCase]:
        if reason := self._file.skip.get(name):
            raise Skipped(f"The drill file skips it: {reason}")
        if not self._plan:
            raise Inconclusive("The undisturbed runs gave nothing to compare with.")
        return CATALOGUE[name].cases(self._stages[0], self._plan.baseline)

    def _work(self, stage: Stage, plan: Plan) -> None:
        self._waiting.put(None)  # one end for each stage
        while entry := self._waiting.get():
            name, tally, case = entry
            outcome = None
            if not tally.is_decided():
                if case.point:
                    place = f"{tally.cases.index(case) + 1} of {len(tally.cases)}"
                    self._listener.step(name, f"trial {place}, at point {case.point.number}")
                outcome = self._sweep(stage, plan, name, case)
            if tally.add(case, outcome):
                self._finish(tally.result(name))

    def _finish(self, result: Result) -> None:
        self._results[result.drill] = result
        self._listener.finish(result)


def _interleaved(*lists: Sequence[_Entry]) -> list[_Entry]:
    """Each list keeps its order, and is spread evenly over the whole."""
    ranked = [(index / len(one), entry) for one in lists for index, entry in enumerate(one)]
    return [entry for _, entry in sorted(ranked, key=lambda pair: pair[0])]


def _time_was_moved(stage: Stage, record: TrialRecord) -> bool:
    """In every server that could hold a lock which runs out."""
    return all(
        step.is_file
        or stage.has_movable_clock(step.target)
        or (step.target in stage.servers and not step.request.lease)
        for step in record.steps
    )


def _shown(diff: Sequence[Difference]) -> list[Difference]:
    """Of a long line: its start, and then the place where it parts from its neighbour, or else its end."""
    lines, shown = [redact(difference.line) for difference in diff], []
    for index, (difference, line) in enumerate(zip(diff, lines, strict=True)):
        if len(line) > _HEAD + _TAIL + 30:
            neighbours = (*lines[max(0, index - 1) : index], *lines[index + 1 : index + 2])
            alike = max((len(os.path.commonprefix([line, other])) for other in neighbours), default=0)  # noqa: RUF071
            start = min(alike - _TAIL // 3 if alike > _HEAD else len(line), len(line) - _TAIL)
            part = line[start : start + _TAIL] + "..." * (start + _TAIL < len(line))
            line = f"{line[:_HEAD]}... ({len(line):,} characters) ...{part}"
        shown.append(replace(difference, line=line.replace("\n", "\\n")))
    return shown


def side_by_side(tasks: Sequence[Callable[[], None]]) -> None:
    """On daemon threads, so that Ctrl-C does not wait for them. The first error is raised at once."""

    def settle(future: Future[None], task: Callable[[], None]) -> None:
        try:
            task()
            future.set_result(None)
        except BaseException as error:
            future.set_exception(error)

    futures = [Future[None]() for _ in tasks]
    for pair in zip(futures, tasks, strict=True):
        threading.Thread(target=settle, args=pair, daemon=True).start()
    for future in as_completed(futures):
        future.result()
