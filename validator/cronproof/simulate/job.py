"""The Job controller and the kubelet: one run's attempts, back-off and deadline."""

from collections.abc import Iterator, Sequence
from hashlib import blake2b

from cronproof.model.retries import MAX_CONTAINER_DELAY, retry_delay
from cronproof.model.slots import NEVER
from cronproof.simulate.model import Failure, Outcome, Run, Scenario, Spec, TimeSpan, Work
from cronproof.support.errors import CronproofError
from cronproof.support.words import duration

MAX_RETRIES = 1_000_000
_ENDLESS = 100  # a run with this many attempts is not followed past the window


class RetryBudget:
    """Shared by a simulation's CronJobs: a huge backoffLimit multiplies the work past any estimate."""

    def __init__(self) -> None:
        self.left = MAX_RETRIES

    def spend(self) -> None:
        self.left -= 1
        if self.left < 0:
            raise CronproofError(
                f"the failing runs go past the limit of {MAX_RETRIES:,} retries; shorten --for or --fail"
            )


class JobController:
    def __init__(self, spec: Spec, work: Work, scenario: Scenario, budget: RetryBudget) -> None:
        self._spec, self._work, self._scenario, self._budget = spec, work, scenario, budget
        self._stop_delay = min(scenario.stop_delay, spec.termination_grace)
        self._spans = [fault for fault in scenario.faults if fault.end is not None]
        self._waiting = [fault for fault in scenario.faults if fault.end is None]
        self._deadline = f"the run deadline of {duration(spec.active_deadline or 0)}"

    def play(self, run: Run, created: int) -> Iterator[int]:
        """Yields each instant at which the Job changes, and goes on once that has come."""
        spec, scenario, noticed = self._spec, self._scenario, self._scenario.noticed
        faults = self._faults_for(created) if scenario.faults else ()
        cutoff = NEVER if spec.active_deadline is None else noticed(created + spec.active_deadline)
        cutoff = min(max(cutoff, scenario.start), NEVER)
        now, failures, restarts = created, 0, 0
        while now < cutoff and spec.pods:
            if run.attempts:
                if now > scenario.end and run.attempts >= _ENDLESS:
                    run.because("it keeps failing")
                    break
                self._budget.spend()
                yield now
            if not restarts:
                run.pods += (now, NEVER)
                now += scenario.pod_delay
            run.attempts += 1
            exits, fails = self._attempt(run, now, faults)
            if spec.pod_deadline and exits >= run.pods[-2] + spec.pod_deadline:
                exits, action = run.pods[-2] + spec.pod_deadline, "Count"
                run.because(f"a Pod reached its own deadline of {duration(spec.pod_deadline)}")
            elif fails and spec.restarts_in_place:
                restarts += 1
                has_recovered = exits - now > 2 * MAX_CONTAINER_DELAY  # the kubelet forgets its back-off
                now = exits + (0 if has_recovered else retry_delay(restarts, in_place=True))
                if restarts * spec.pods < spec.backoff_limit:
                    continue
                if noticed(now) > cutoff:
                    break
                reason = f"its restarts reached backoffLimit {spec.backoff_limit}"
                yield from self._stop(run, noticed(now), "failed", reason)
                return
            else:
                action = spec.failure_action if fails else ""
            restarts = 0
            run.pods = (*run.pods[:-1], exits)
            failures += (action == "Count") * (1 if spec.limit_is_per_index else spec.pods)
            gives_up = action in ("FailJob", "FailIndex") or failures > spec.backoff_limit
            now = noticed(exits)
            # In one pass, the controller looks at failures, then the deadline, and only then at success.
            if now > cutoff or (now == cutoff and not gives_up):
                break
            yield now
            if now > exits:
                run.because("its Pod ended while the controller was down")
            if gives_up or not action:
                self._finish(run, now, action)
                return
            in_a_row = run.attempts * (1 if spec.limit_is_per_index else spec.pods)
            now = noticed(max(now, exits + retry_delay(in_a_row)))
        if run.pods and run.pods[-1] < now == cutoff and not failures:
            run.because("its Pod ended while the controller was down")
        if not spec.pods:
            run.because("parallelism 0 starts no Pod")
        when = " passed during its retries" if failures or run.attempts > 1 else " passed"
        yield from self._stop(run, cutoff, "timed out", self._deadline + when)

    def terminate(self, run: Run, now: int) -> int:
        """Sends the run's Pod SIGTERM, and returns when it is gone."""
        if not run.pods:
            return now
        run.pods = (*run.pods[:-1], min(run.pods[-1], now + self._stop_delay))
        return max(now, run.pods[-1])

    def _stop(self, run: Run, now: int, outcome: Outcome, reason: str) -> Iterator[int]:
        yield now
        gone = self._scenario.noticed(self.terminate(run, now))
        if gone > now:  # the Job is Failed, and leaves status.active, only once its Pods are gone
            yield gone
        run.end, run.outcome = gone, outcome
        run.because(reason)

    def _finish(self, run: Run, now: int, action: str) -> None:
        run.end = now
        if action:
            run.outcome = "failed"
            run.because(
                f"its failures went past backoffLimit {self._spec.backoff_limit}"
                if action == "Count"
                else "podFailurePolicy allows no retry for its exit code"
            )
        elif run.attempts > 1:
            run.because(f"it succeeded at attempt {run.attempts}")

    def _faults_for(self, created: int) -> list[Failure]:
        claimed = [fault for fault in self._waiting if fault.start <= created]
        self._waiting = [fault for fault in self._waiting if fault.start > created]
        return claimed + self._spans

    def _attempt(self, run: Run, now: int, faults: Sequence[Failure]) -> tuple[int, bool]:
        """When an attempt that starts now exits, and whether it fails."""
        fails = False
        for fault in faults:
            if (
                fault.start <= now < (NEVER if fault.end is None else fault.end)
                and run.attempts <= fault.attempts
            ):
                if fault.hangs:
                    run.because("it hangs")
                    return NEVER, False
                fails = True
        # A run that the window finds under way has not ended before it, however long it has taken.
        return max(now + self.attempt_length(run.due, run.attempts), self._scenario.start + 1), fails

    def attempt_length(self, due: int, attempt: int) -> int:
        shortest, longest, seed = self._work
        if shortest == longest:
            return shortest
        # Drawn from the slot and not in turn, so that a slot takes as long under every policy.
        draw = blake2b(f"{seed} {due} {attempt}".encode(), digest_size=8).digest()
        return shortest + int.from_bytes(draw) % (longest - shortest + 1)

    def undisturbed_until(self, now: int) -> int:
        """When the next outage or fault begins, which may have been before `now`."""
        troubles: list[TimeSpan | Failure] = [*self._scenario.outages, *self._spans, *self._waiting]
        return min((trouble.start for trouble in troubles if (trouble.end or NEVER) > now), default=NEVER)
