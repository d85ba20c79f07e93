"""One try at a drill on one stage: the steps that all drills share, and the record that they leave."""

import time
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from cronproof.model.retries import retry_delay
from cronproof.secrets import redact
from cronproof.support.keypaths import path_text
from cronproof.support.words import duration
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.effects import Effects
from cronproof_e2e.drill.proxy.traffic import Traffic, Trap
from cronproof_e2e.drill.record import TrialRecord
from cronproof_e2e.drill.results import Inconclusive, Log, Moment
from cronproof_e2e.drill.runners.base import KILLED, JobRun
from cronproof_e2e.drill.runners.direct import DirectRun
from cronproof_e2e.drill.runners.kubernetes import KubernetesRun
from cronproof_e2e.drill.stage.stage import Stage

# Added to a deadline while Kubernetes recovers, as Pods start slowly on a busy test machine.
_DEADLINE_SLACK = 120
_MOST_ATTEMPTS = 12
_LOG_LINES = 60


class Pace(NamedTuple):
    """Which short cuts a trial takes."""

    is_direct: bool = False
    """It goes past the kubelet and the Job controller."""
    by_snapshot: bool = False
    """The snapshot stands in for those commands of `reset` that it covers."""
    waits: bool = False
    """The first retry has its back-off too. In a direct run, the clock is moved by as much."""
    is_hopeless: bool = False
    """A direct run has used up the retries, so one more that fails confirms it."""


class SecondFault(NamedTuple):
    trap: Trap
    kills: bool
    words: str


class DrillTrial:
    def __init__(self, stage: Stage, tell: Callable[[str], None], pace: Pace) -> None:
        self.stage, self.subject, self.file, self.proxy = stage, stage.subject, stage.file, stage.proxy
        self.pace, self.slot = pace, self.subject.slot
        self.record = TrialRecord()
        self.timeline: list[Moment] = []
        self.misses = 0
        self.second_fault: SecondFault | None = None
        self.before_retry: Callable[[], None] = lambda: None
        self._tell, self._started = tell, time.monotonic()
        self._logs: list[Log] = []
        self._run: JobRun | None = None

    @property
    def traffic(self) -> Traffic:
        return self.proxy.first

    def note(self, text: str) -> None:
        self.timeline.append(Moment(round(time.monotonic() - self._started, 1), text))
        self._tell(text)

    def aside(self) -> "DrillTrial":
        """For runs to compare with, which stay out of this one's timeline and logs."""
        self.clear()
        return DrillTrial(self.stage, lambda _: None, self.pace)

    def reset(self, slot: datetime | None = None, clock: int = 0) -> Effects | None:
        """Put the data back as it is before `slot`, and return what `observe` prints, if it had to be run."""
        self.clear()
        self.slot = slot or self.subject.slot
        self.stage.move_clock(clock)
        before = self.stage.data.reset(self.slot, self.pace.by_snapshot and not slot and not clock)
        self.note("the data is reset" + (f" for the slot {slot:%Y-%m-%d %H:%M} UTC" if slot else ""))
        return before

    def start(
        self,
        slot: datetime | None = None,
        *,
        env: Mapping[str, str] | None = None,
        edit: Callable[[Object], None] | None = None,
        traps: Sequence[Trap] = (),
        prepare: Callable[[], None] | None = None,
    ) -> JobRun:
        """`prepare` runs on the proxy's event loop, before the job can call."""
        self.clear()
        self.traffic.traps = [*traps, *([self.second_fault.trap] if traps and self.second_fault else [])]
        if prepare:
            self.proxy.do(prepare)
        pod = self.stage.pod(env)
        if edit:
            edit(pod)
        given = self.stage.venue, slot or self.slot, pod, self.note
        run = DirectRun(*given, self.stage.templates) if self.pace.is_direct else KubernetesRun(*given)
        self._run = self.stage.run = run
        return run

    def await_(self, run: JobRun, test: Callable[[], object], what: str, extra: float = 0) -> None:
        def checked() -> object:
            self.stage.around.check_servers()
            return test()

        if not run.wait(checked, self.file.timeout + extra):
            raise Inconclusive(
                f"Waited {duration(self.file.timeout + extra)} for {what}.{self.stage.around.warnings()}",
                "If the job needs longer, raise `timeoutSeconds`.",
            )

    def run_once(self, slot: datetime | None = None, edit: Callable[[Object], None] | None = None) -> JobRun:
        """Start a run and wait for its first attempt to end."""
        run = self.start(slot, edit=edit)
        self.await_(run, lambda: run.has_ended_once, "the run to end")
        return run

    def effects(self) -> Effects:
        self.stage.watch.wait(lambda: None, self.file.settle)
        return self.stage.data.effects(self.slot)

    def broken_invariant(self) -> str:
        """Which command of `always` fails, and what it says."""
        for command in self.file.always:
            if (result := self.stage.around.execute(command, self.slot)).returncode:
                said = redact((result.stdout + result.stderr).strip())[-500:]
                where = f"`{path_text(command.key)}` ({self.file.where(command.key)})"
                return f"{where} exits with {result.returncode}{f': {said}' if said else '.'}"
        return ""

    def recover(self, run: JobRun, fault: str, is_evicted: bool = False) -> TrialRecord:
        """Follow a run that has met its fault through its retries, and record what becomes of it."""
        record, seen, skipped = self.record, 0, 0
        record.fault = fault
        while self._await_attempt(run, seen):
            seen = len(run.attempts)
            self._after_attempt(run, is_evicted and seen == 1)
            skipped += retry_delay(max(1, seen), in_place=self.subject.view.restarts_in_place)
            if run.is_over or record.outstayed or record.broken_invariant or self._gives_up(seen, skipped):
                break
            self._retry(run, seen, skipped)
        record.attempts, record.steps = list(run.attempts), list(self.traffic.steps)
        if run.gave_up == "BackoffLimitExceeded" and len(run.attempts) <= self._faults:
            self.note("the Job allows no more retries, so the slot is run again, as an operator would")
            self._pass_time(skipped)
            run = self.run_once()
            record.attempts += run.attempts
            record.gave_up = "" if run.is_complete else "BackoffLimitExceeded"
        elif run.is_complete and not self.file.workers and self._left_claims():
            self.note("a message that it never finished comes back in time, so the job is run again")
            self._pass_time(0)
            record.attempts += (run := self.run_once()).attempts
        record.gave_up = record.gave_up or run.gave_up
        record.effects = self.effects()
        return record

    def clear(self) -> None:
        self._logs, self._run = [*self._logs, *(self._run.logs() if self._run else ())], None
        self.stage.clear()

    def logs(self) -> list[Log]:
        logs = (*self._logs, *(self._run.logs() if self._run else ()))
        tails = ((log.source, redact(log.text).rstrip().splitlines()[-_LOG_LINES:]) for log in logs)
        return [Log(source, "\n".join(line[:1000] for line in lines)) for source, lines in tails if lines]

    @property
    def _faults(self) -> int:
        return max(1, len(self.traffic.struck))

    def _await_attempt(self, run: JobRun, seen: int) -> bool:
        """False if the run deadline comes first."""

        def has_ended() -> bool:
            if (fault := self.second_fault) and len(self.traffic.struck) > 1:
                self.second_fault = None
                self.record.fault += f", and then {fault.words}"
                self.note(f"then {fault.words}")
                if fault.kills:
                    run.kill()
                    self.proxy.do(self.traffic.cut)
            return len(run.attempts) > seen or run.is_over

        deadline, grace = self.subject.deadline, self.subject.view.termination_grace
        if deadline is None or deadline + _DEADLINE_SLACK > self.file.timeout:
            self.await_(run, has_ended, "the retries to end" if seen else "the run to end", extra=grace)
        elif not run.wait(has_ended, deadline + _DEADLINE_SLACK):
            self.record.gave_up = "DeadlineExceeded"
        return not self.record.gave_up

    def _after_attempt(self, run: JobRun, was_evicted: bool) -> None:
        self.proxy.drain()
        record = self.record
        if was_evicted and (attempt := run.attempts[0]).code == KILLED and not attempt.reason:
            record.outstayed = max(1, self.subject.view.termination_grace)
        elif was_evicted and attempt.code == 0 and not run.has_shares:
            record.claimed = self.effects()
        record.broken_invariant = self.broken_invariant()

    def _left_claims(self) -> bool:
        self.proxy.drain()
        struck = {step.target for step in self.traffic.struck}
        return any(server.holds_claims() for name, server in self.stage.servers.items() if name in struck)

    def _gives_up(self, failures: int, skipped: int) -> bool:
        if self.subject.deadline and skipped >= self.subject.deadline and failures > self._faults:
            self.record.gave_up = "DeadlineExceeded"
        elif failures >= _MOST_ATTEMPTS or (self.pace.is_hopeless and failures > self._faults):
            self.note("the drill waits for no more retries")
            self.record.gave_up = "every retry fails"
        return bool(self.record.gave_up)

    def _retry(self, run: JobRun, failures: int, skipped: int) -> None:
        """A retry that fails may be waiting for time to pass."""
        self.before_retry()
        has_leases = any(step.request.lease and step.request.lease.unlock for step in self.traffic.steps)
        is_first = failures <= self._faults
        at_once = self.pace.is_direct or (not self.pace.waits and (is_first or has_leases))
        if self.pace.is_direct and (self.pace.waits or not is_first):
            delay = retry_delay(failures, in_place=self.subject.view.restarts_in_place)
            self.stage.move_clock(self.stage.clock_offset + delay)
            self.note(f"the clock is moved on by the back-off of {duration(delay)}")
        self._pass_time(skipped if at_once else 0)
        self.proxy.do(self.traffic.release)
        run.retry(at_once)

    def _pass_time(self, seconds: int) -> None:
        for server in self.stage.servers.values():
            server.expire_claims()
        if self.proxy.expire(seconds):
            self.note(f"the dead run's lease is ended, as {duration(seconds)} of back-off would end it")
