"""The series: each CronJob's facts, and a finding for each alert whose condition holds."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cronproof.model.causes import explained
from cronproof.model.overdue import overdue_at
from cronproof.model.slots import NEVER
from cronproof_alerts import series
from cronproof_alerts.exporter.cronjobs import WatchedCronJob
from cronproof_alerts.exporter.runs import RunCauses, WatchedJob, WatchedPod

FACTS = {
    "cronjob:settled_at:seconds": "The last success, else the creation.",
    "cronjob:due_at:seconds": "The first slot after that.",
    "cronjob:resumed_at:seconds": "The last resume; +Inf while suspended.",
    "cronjob:grace:seconds": "How long after a slot a success may take.",
    "cronjob:overdue_at:seconds": "The later of the due time and the resume, plus the grace.",
    "cronjob:seen_at:seconds": "When these facts were last known to be current.",
    "cronjob:consecutive_failures:count": "Failed Jobs since the last success.",
    "cronjob:start_delay:seconds": "From the latest started slot to the start of its Job.",
    "cronjob:duration:seconds": "Of the last successful run.",
    "cronjob:deadline_used:ratio": "That, or the age of a running Job, over activeDeadlineSeconds.",
    series.OWED_SLOTS: "Slots that are owed or may be, up to 1,000.",
}
# What `status --prometheus` and the page read, with the labels of each.
DETAILS = {
    series.LAST_SUCCESS: ("The last success, or 0.", "schedule", "timezone"),
    series.LATEST_RUN: ("The latest slot whose scheduled run has this result.", "result", "cause"),
    "cronproof_edited_at": ("When the schedule last changed.",),
    "cronproof_paused_until": ("When its pause should be over.",),
}
# A page may be ten minutes late, and a scrape and an evaluation may take four of them.
HOLD_SECONDS = 360


class Gauge(NamedTuple):
    name: str  # of a fact, or of an alert
    value: float
    labels: tuple[str, ...] = ()  # those of DETAILS, or a finding's reason


@dataclass(slots=True)
class _Carried:
    """From one scrape to the next."""

    is_paging: bool = False
    failures: int = 0
    last_failure: int = 0
    evicted: float = 0
    cause: str = ""


class Findings:
    def __init__(self, causes: RunCauses) -> None:
        self._causes = causes
        self._carried: dict[str, _Carried] = {}
        self.evictions: dict[str, float] = {}
        """By the Job's uid. A drain deletes the Pod, often between two scrapes."""

    def samples(
        self,
        cronjobs: Mapping[str, WatchedCronJob],
        jobs: Mapping[str, WatchedJob],
        pods: Mapping[str, WatchedPod],
        now: float,
    ) -> Iterator[tuple[WatchedCronJob, Gauge]]:
        """`now` is when the objects were last known to be current, so old data never starts an alert."""
        self._carried = {uid: self._carried.get(uid) or _Carried() for uid in cronjobs}
        troubles: dict[str, set[str]] = defaultdict(set)
        for pod in pods.values():
            troubles[pod.owner] |= pod.troubles - {"Evicted"}
        runs: dict[str, list[tuple[WatchedJob, set[str]]]] = defaultdict(list)
        for uid, job in jobs.items():
            if causes := self._causes.of(uid):
                job = job._replace(run=explained(job.run, causes))
            runs[job.owner].append((job, troubles.get(uid, set())))
        while self.evictions:
            uid, time = self.evictions.popitem()
            if uid in jobs and (carried := self._carried.get(jobs[uid].owner)):
                carried.evicted = max(carried.evicted, time)
        for uid, cronjob in cronjobs.items():
            carried = self._carried[uid]
            for sample in (*_of_slots(cronjob, carried, now), *_of_runs(cronjob, runs[uid], carried, now)):
                yield cronjob, sample


def _of_slots(cronjob: WatchedCronJob, carried: _Carried, now: float) -> Iterator[Gauge]:
    due = math.inf if cronjob.due == NEVER else cronjob.due
    is_off = cronjob.is_silenced or cronjob.due == NEVER
    limit = math.inf if is_off else overdue_at(cronjob.due, cronjob.resumed, cronjob.grace)
    yield Gauge("cronjob:settled_at:seconds", cronjob.settled)
    yield Gauge("cronjob:due_at:seconds", due)
    yield Gauge("cronjob:grace:seconds", cronjob.grace)
    yield Gauge("cronjob:overdue_at:seconds", limit)
    yield Gauge("cronjob:seen_at:seconds", now)
    yield Gauge(series.LAST_SUCCESS, cronjob.last_success, (cronjob.schedule, cronjob.zone))
    for name, value in (
        ("cronproof_edited_at", cronjob.edited),
        ("cronproof_paused_until", cronjob.paused_until),
        (series.OWED_SLOTS, cronjob.owed),
    ):
        if value:
            yield Gauge(name, value)
    if cronjob.is_silenced or cronjob.resumed:
        yield Gauge("cronjob:resumed_at:seconds", math.inf if cronjob.is_silenced else cronjob.resumed)

    # A first page waits while a later slot's run starts or goes on, since its success would clear the page.
    is_starting = now - series.STARTING_FOR < cronjob.next_slot <= now
    under_way = cronjob.last_slot if cronjob.is_active else cronjob.next_slot if is_starting else 0
    carried.is_paging = now > limit and (carried.is_paging or under_way <= due or now > limit + HOLD_SECONDS)
    if carried.is_paging:
        yield Gauge("CronJobOverdue", due)

    waited = now - cronjob.awaited
    if cronjob.owed and not cronjob.is_silenced:
        yield Gauge("CronJobSlotsOwed", cronjob.owed)
    if cronjob.paused_until:
        if now > cronjob.paused_until:
            yield Gauge("CronJobPauseExpired", cronjob.paused_until)
    elif cronjob.is_silenced:
        yield Gauge("CronJobSuspendedTooLong", 1)
    elif cronjob.awaited == NEVER:
        yield Gauge("CronJobNoNextSlot", 1)
    elif cronjob.forbids and cronjob.is_active:
        if waited > series.HELD_BACK_AFTER:
            yield Gauge("CronJobHeldBack", waited)
    elif min(waited, now - cronjob.resumed) > series.DELAYED_AFTER:
        yield Gauge("CronJobStartDelayed", waited)


def _of_runs(
    cronjob: WatchedCronJob, runs: list[tuple[WatchedJob, set[str]]], carried: _Carried, now: float
) -> Iterator[Gauge]:
    jobs = sorted((job for job, _ in runs), key=lambda job: job.run.started)
    good = next((job for job in reversed(jobs) if job.run.result == "succeeded"), None)
    going = [job for job in jobs if job.run.result == "running"]

    # A running total, because by default Kubernetes keeps only one failed Job.
    if carried.last_failure < cronjob.settled:
        carried.failures = 0
    counted = max(carried.last_failure + 1, cronjob.settled)
    for job in jobs:
        if job.run.result == "failed" and job.run.started >= counted:
            carried.failures, carried.last_failure = carried.failures + 1, job.run.started
    if carried.failures:
        yield Gauge("cronjob:consecutive_failures:count", carried.failures)
    if carried.failures >= series.FAILING_FROM:
        yield Gauge("CronJobFailingRepeatedly", carried.failures)
    elif carried.failures:
        yield Gauge("CronJobRunFailed", carried.failures)

    troubled = [job.run for job in jobs if job.run.why and job.run.started >= cronjob.settled]
    carried.cause = troubled[-1].why if troubled else carried.cause if carried.failures else ""
    if carried.cause:
        yield Gauge(series.CAUSE_FINDING, 1, (carried.cause,))

    for result, run in {job.run.result: job.run for job in jobs if not job.run.author}.items():
        yield Gauge(series.LATEST_RUN, run.slot or 0, (result, run.why))
        if run.slot == cronjob.last_slot:
            yield Gauge("cronjob:start_delay:seconds", run.started - cronjob.last_slot)
    lengths = [(job, now - job.run.started) for job in going]
    stuck = [
        age
        for job, age in lengths
        if age > (job.deadline + series.STUCK_AFTER if job.deadline else cronjob.grace)
    ]
    if stuck:
        yield Gauge("CronJobRunStuck", max(stuck))
    if good:
        yield Gauge("cronjob:duration:seconds", good.run.ended - good.run.started)
        lengths.append((good, good.run.ended - good.run.started))
    if shares := [max(length, 0) / job.deadline for job, length in lengths if job.deadline]:
        yield Gauge("cronjob:deadline_used:ratio", max(shares))
        if max(shares) > series.NEAR_DEADLINE:
            yield Gauge("CronJobNearDeadline", max(shares))

    reasons = {reason for job, troubles in runs if job.run.result == "running" for reason in troubles}
    reasons |= {"NoPod" for job in going if not job.has_had_pods}
    yield from (Gauge("CronJobCannotStart", 1, (reason,)) for reason in reasons - {"OOMKilled"})
    recent = (troubles for job, troubles in runs if not good or job.run.started >= good.run.started)
    if "OOMKilled" in reasons.union(*recent):
        yield Gauge("CronJobOOMKilled", 1)
    if carried.evicted and now - carried.evicted < series.EVICTION_HELD:
        yield Gauge("CronJobEvicted", 1)
