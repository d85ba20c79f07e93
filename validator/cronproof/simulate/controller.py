"""The CronJob controller: which slots get a Job, and when.

Within one second, runs end first, then the scenario's events happen, then the slot comes due.
"""

from collections.abc import Callable, Iterator
from functools import partial
from heapq import heappop, heappush
from itertools import count
from operator import attrgetter, itemgetter

from cronproof.model.slots import NEVER, IntervalSlots, slots_of
from cronproof.simulate.job import JobController, RetryBudget
from cronproof.simulate.model import (
    PAST_SLOT,
    SUCCESSES,
    Run,
    Scenario,
    Spec,
    Status,
    Timeline,
    TimeSpan,
    Work,
)
from cronproof.simulate.overdue import overdue_spans
from cronproof.support.words import duration

_MAX_STEPS_PAST_THE_END = 2000

_DOWN = "the controller was down"
_SUSPENDED = "the CronJob was suspended"
_FORBIDDEN = "Forbid: the previous run was still going"
_SAME_NAME = "its minute already had a Job, and a Job is named after its minute"
_SUPERSEDED = "a later slot took its place"
_LOOK_BACK = "the controller's look-back over several missed slots did not reach it"
_EDITED = "the schedule was edited"
_RECOUNTED = "the controller counts @every from the start of the starting deadline"


def simulate(spec: Spec, work: Work, scenario: Scenario, budget: RetryBudget | None = None) -> Timeline:
    runs = _Controller(spec, work, scenario, budget or RetryBudget()).play()
    suspensions = scenario.suspended(spec)
    overdue = overdue_spans(runs, suspensions, scenario, spec.grace, _owed(spec, scenario.start))
    return Timeline(runs, suspensions, overdue)


def _owed(spec: Spec, start: int) -> TimeSpan | None:
    if spec.status is None or (settled := spec.status.settled) is None:
        return None
    due = slots_of(spec.schedule, spec.zone, settled).after(settled, spec.status.last_slot)
    return TimeSpan(settled, due) if due <= start else None


class _Controller:
    def __init__(self, spec: Spec, work: Work, scenario: Scenario, budget: RetryBudget) -> None:
        self.spec, self.scenario = spec, scenario
        self.jobs = JobController(spec, work, scenario, budget)
        self.origin = spec.status.last_slot if spec.status else scenario.start
        self.slots = slots_of(spec.schedule, spec.zone, self.origin)
        self.runs: list[Run] = []
        self.changes: list[tuple[int, int, Run, Iterator[int]]] = []  # a heap of each Job's next change
        self.order = count()
        self.active: set[Run] = set()  # status.active, which manual runs never enter
        self.manual: set[Run] = set()
        self.last_slot = self.origin  # status.lastScheduleTime
        self.last_run: Run | None = None
        self.next_slot = self.slots.after(max(scenario.start, self.origin), self.origin)
        self.old_timer = NEVER  # set for a slot of the schedule before an edit
        self.waiting: Run | None = None  # the latest slot, until it starts or is passed over
        self.verdict = ""  # why the controller, though free to start it, did not
        self.edited = False  # since the last start
        self.suspended = False
        self.stopping_until = 0  # a replaced Pod is still there
        if spec.status:
            self._take_over(spec.status)

    def _take_over(self, status: Status) -> None:
        start = self.scenario.start
        for slot in status.running:
            self.last_run = run = Run(slot)
            run.because("it was running when the window opened")
            self.runs.append(run)
            self._start(run, slot, self.active)
        if (missed := self.slots.after(self.origin, self.origin)) <= start:
            while (following := self.slots.after(missed, self.origin)) <= start:
                missed = following
            self._come_due(missed, start).because("it was due before the window opened")
            self.old_timer = max(start, status.next_look)

    def play(self) -> list[Run]:
        events, changes, end = self._events(), self.changes, self.scenario.end
        next_event = events[-1][0] if events else NEVER
        steps_past_the_end = 0
        while True:
            if not (changes or self.waiting):
                self._play_quiet_slots(min(next_event, self.old_timer, end))
            now = min(changes[0][0] if changes else NEVER, next_event, self.next_slot, self.old_timer)
            if now > end:
                steps_past_the_end += 1
                if now >= NEVER or steps_past_the_end > _MAX_STEPS_PAST_THE_END or self._is_settled():
                    break
            reconciles = False
            while changes and changes[0][0] == now:
                reconciles |= self._advance_job()
            while next_event == now:
                reconciles |= events.pop()[1](now)
                next_event = events[-1][0] if events else NEVER
            if self.old_timer == now:
                self.old_timer, reconciles = NEVER, True
            if self.next_slot == now:
                self._come_due(now, now)
                self.next_slot, reconciles = self.slots.after(now, self.last_slot), True
            if reconciles and (self.waiting or self.edited):
                self._reconcile(now)
        self._wind_up(now)
        return sorted(self.runs, key=attrgetter("due"))

    def _play_quiet_slots(self, until: int) -> None:
        """A short cut with the same result, for as long as each slot's run is over before anything else."""
        spec, slots, jobs, slot = self.spec, self.slots, self.jobs, self.next_slot
        if self.suspended or self.edited or self.stopping_until > slot or isinstance(slots, IntervalSlots):
            return
        if spec.starting_deadline == 0 or spec.active_deadline == 0 or not spec.pods:
            return
        until = min(until, jobs.undisturbed_until(slot))
        deadline = min(spec.active_deadline or NEVER, spec.pod_deadline or NEVER)
        delay = self.scenario.pod_delay
        while slot < until:
            end, following = slot + delay + jobs.attempt_length(slot, 1), slots.after(slot)
            if end > following or end >= until or end - slot >= deadline:
                break
            run = Run(slot)
            run.start, run.end, run.outcome, run.attempts, run.pods = slot, end, "on time", 1, (slot, end)
            self.runs.append(run)
            self.last_slot, self.last_run, slot = slot, run, following
        self.next_slot = slot

    def _events(self) -> list[tuple[int, Callable[[int], bool]]]:
        """Latest first. Each returns whether it makes the controller reconcile."""
        scenario = self.scenario
        events: list[tuple[int, Callable[[int], bool]]] = []
        for span in scenario.suspended(self.spec):
            events += [(span.start, partial(self._suspend, True)), (span.end, partial(self._suspend, False))]
        events += [(edit.at, partial(self._edit, edit.schedule)) for edit in scenario.edits]
        events += [(outage.end, self._restart) for outage in scenario.outages]
        events += [(at, self._run_by_hand) for at in scenario.manual_runs]
        return sorted(events, key=itemgetter(0))[::-1]

    def _suspend(self, suspended: bool, now: int) -> bool:
        self.suspended = suspended
        return True

    def _restart(self, now: int) -> bool:
        self.old_timer = NEVER
        return True

    def _edit(self, schedule: str, now: int) -> bool:
        """An edit causes no reconcile. It only brings the timer forward, if the new schedule is sooner."""
        timer = min(self.old_timer, self.next_slot)
        self.slots = slots_of(schedule, self.spec.zone, self.origin)
        self.next_slot = self.slots.after(now - 1, self.last_slot)
        self.old_timer = timer if timer < self.next_slot else NEVER
        self.edited = True
        return False

    def _run_by_hand(self, now: int) -> bool:
        run = Run(None)
        run.because("started by hand")
        if self.scenario.noticed(now) > now:
            run.because(_DOWN)
        self.runs.append(run)
        self._start(run, now, self.manual)
        return True

    def _come_due(self, slot: int, now: int) -> Run:
        if self.waiting:
            self._pass_over(self.waiting, now)
        self.waiting = run = Run(slot)
        if slot <= self.scenario.end:
            self.runs.append(run)
        return run

    def _pass_over(self, run: Run, now: int) -> None:
        run.because(self.verdict or self._lapsed(run, now) or _SUPERSEDED)
        self.waiting, self.verdict = None, ""

    def _lapsed(self, run: Run, now: int) -> str:
        deadline = self.spec.starting_deadline
        if deadline is None or now < run.due + deadline:
            return ""
        return f"the starting deadline of {duration(deadline)} passed"

    def _reconcile(self, now: int) -> None:
        spec, run = self.spec, self.waiting
        if obstacle := self._obstacle(now):
            if run and not (run.reason and self._lapsed(run, now)):
                run.because(obstacle)
            return
        earliest = self.last_slot
        if spec.starting_deadline is not None:
            earliest = max(earliest, now - spec.starting_deadline)
        slot = self.slots.to_start(earliest, now)
        if slot is None:
            if run and not self.verdict:
                self.verdict = self._lapsed(run, now) or self._why_unseen(run)
            return
        if run is None or run.slot != slot:
            run = self._unforeseen(slot, now)
        if self.last_run and self.last_run.due // 60 == slot // 60 and self._keeps(self.last_run):
            self.verdict = _SAME_NAME
            if self.last_run not in self.active:  # the controller takes the finished Job for this slot's
                self.last_slot = slot
                self._pass_over(run, now)
            return
        if self.active and spec.policy == "Replace":
            self._replace(now)
        self.last_slot, self.last_run, self.waiting, self.verdict, self.edited = slot, run, None, "", False
        self._start(run, now, self.active)

    def _obstacle(self, now: int) -> str:
        if self.scenario.outages and self.scenario.noticed(now) > now:
            return _DOWN
        if self.suspended:
            return _SUSPENDED
        return _FORBIDDEN if self.active and self.spec.policy == "Forbid" else ""

    def _why_unseen(self, run: Run) -> str:
        if self.edited and self.slots.after(run.due - 1, self.last_slot) != run.slot:
            return _EDITED
        return _RECOUNTED if isinstance(self.slots, IntervalSlots) else _LOOK_BACK

    def _unforeseen(self, slot: int, now: int) -> Run:
        """A slot that never came due as such: one of an edited schedule, or of a recounted `@every`."""
        self.verdict = _EDITED if self.edited else _RECOUNTED
        for index in range(len(self.runs) - 1, -1, -1):
            if self.runs[index] is self.last_run:
                break
            if self.runs[index].slot == slot:  # the old schedule had it too, and passed it over
                del self.runs[index]
        run = self._come_due(slot, now)
        run.because(PAST_SLOT if self.edited else _RECOUNTED)
        self.next_slot, self.verdict = self.slots.after(now, slot), ""
        return run

    def _keeps(self, run: Run) -> bool:
        """Whether the run's Job still exists."""
        if run in self.active:
            return True
        return self.spec.keeps_successes if run.outcome in SUCCESSES else self.spec.keeps_failures

    def _replace(self, now: int) -> None:
        for run in self.active:
            self.stopping_until = max(self.stopping_until, self.jobs.terminate(run, now))
            run.end, run.outcome = now, "replaced"
            run.because("Replace deleted it for the next slot")
        self.active.clear()

    def _start(self, run: Run, now: int, group: set[Run]) -> None:
        run.start, run.outcome = now, "overlapping"
        if self.active or (self.manual and group is self.manual):
            run.because("an earlier run was still going")
        elif self.manual:
            run.because("a manual run was still going, which no concurrency policy sees")
        elif self.stopping_until > now:
            run.because("the replaced Pod was still stopping")
        else:
            run.outcome = "on time" if run.slot is None or run.slot == now else "late"
        group.add(run)
        job = self.jobs.play(run, self.scenario.noticed(now))
        heappush(self.changes, (next(job), next(self.order), run, job))

    def _advance_job(self) -> bool:
        """Whether there was still a Job to change."""
        _, order, run, job = heappop(self.changes)
        if run.end is not None:
            return False
        if (following := next(job, None)) is None:
            (self.manual if run.slot is None else self.active).remove(run)
        else:
            heappush(self.changes, (following, order, run, job))
        return True

    def _is_settled(self) -> bool:
        """Whether nothing that the controller does from here on can change one of the window's runs."""
        end = self.scenario.end
        if self.waiting and self.waiting.due <= end:
            return False
        return self.spec.policy != "Replace" or all(run.due > end for run in self.active)

    def _wind_up(self, now: int) -> None:
        if self.waiting:
            self._pass_over(self.waiting, now)
        while self.changes and self.changes[0][0] < NEVER:
            self._advance_job()
        for run in self.active | self.manual:
            run.outcome = "hung"
            stays_down = self.scenario.noticed(NEVER - 1) == NEVER
            run.because("the controller never comes back" if stays_down else "no run deadline ends it")
