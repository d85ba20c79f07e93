"""Brings a CronJob's stored record up to date when a run has ended, or the CronJob has changed.

Records are read when they are needed and not kept, so memory does not grow with their size.
"""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from itertools import islice

from cronproof.kube.batch import collection
from cronproof.kube.connection import ApiError, Connection
from cronproof.model.causes import JobEvents, explained
from cronproof.model.live import LiveCronJob
from cronproof.model.record import Record, RunRecord
from cronproof.model.record_format import record_in, text_of
from cronproof_alerts.exporter.cronjobs import WatchedCronJobs
from cronproof_alerts.exporter.mirror import log
from cronproof_alerts.exporter.runs import RunCauses, WatchedJob
from cronproof_alerts.sources.cluster import can_owe, history_of
from cronproof_alerts.sources.records import read_map, record_in_map, stored_record, write_map

MAX_OWED = 1000  # more are not counted
_DELAY = 2  # for the CronJob's status to follow its Job, so that one write has both
_RETRY_DELAY = 30
_BATCH = 100  # judged on one copy of the Jobs, which must stay fresh


class Recorder:
    def __init__(
        self,
        connection: Connection,
        cronjobs: WatchedCronJobs,
        jobs: Callable[[], Mapping[str, WatchedJob]],
        writes: bool,
    ) -> None:
        self._connection, self._cronjobs, self._jobs, self._writes = connection, cronjobs, jobs, writes
        self.causes = RunCauses()
        self._lock = threading.Lock()
        self._due: dict[str, float] = {}
        self._ended: dict[str, dict[str, WatchedJob]] = defaultdict(dict)
        self._judged: set[str] = set()
        self._warned: set[str] = set()

    def ask(self, cronjob_uid: str, delay: float = _DELAY) -> None:
        with self._lock:
            self._due[cronjob_uid] = min(time.time() + delay, self._due.get(cronjob_uid, float("inf")))

    def job_ended(self, uid: str, job: WatchedJob) -> None:
        """It is kept until it is recorded, since a limit or a TTL may delete it at once."""
        with self._lock:
            self._ended[job.owner][uid] = job
        self.ask(job.owner)

    def work(self) -> bool:
        """On one batch. False if nothing was due."""
        with self._lock:
            now = time.time()
            batch = list(islice((uid for uid, due in self._due.items() if due <= now), _BATCH))
            for uid in batch:
                del self._due[uid]
        jobs: dict[str, dict[str, WatchedJob]] = {uid: {} for uid in batch}
        for uid, job in self._jobs().items() if batch else ():
            if job.owner in jobs:
                jobs[job.owner][uid] = job
        events: dict[str, JobEvents] = {}
        for uid in batch:
            with self._lock:
                ended = self._ended.pop(uid, {})
            try:
                self._record(uid, jobs[uid], ended, events)
            except Exception as error:  # one CronJob must not stop the others
                is_conflict = isinstance(error, ApiError) and error.status == 409
                if not is_conflict:
                    self._warn(uid, f"cannot update the record of the CronJob {uid}: {error}")
                with self._lock:
                    self._ended[uid] = dict(list((ended | self._ended[uid]).items())[-_BATCH:])
                self.ask(uid, _DELAY if is_conflict else _RETRY_DELAY)
        return bool(batch)

    def tidy(self) -> None:
        with self._lock:
            self.causes.keep_only({*self._jobs(), *(uid for jobs in self._ended.values() for uid in jobs)})
            self._judged &= self._cronjobs.by_uid.copy().keys()

    def _record(
        self,
        uid: str,
        jobs: Mapping[str, WatchedJob],
        ended: Mapping[str, WatchedJob],
        events: dict[str, JobEvents],
    ) -> None:
        if (watched := self._cronjobs.by_uid.get(uid)) is None:
            return
        namespace, stored, writes = watched.namespace, None, self._writes
        try:
            stored = read_map(self._connection, namespace, watched.name)
        except ApiError as error:
            self._go_without("configmaps", namespace, error)
            writes = False
        found = self._connection.items(
            collection("cronjobs", namespace), fieldSelector=f"metadata.name={watched.name}"
        )
        if (item := next((one for one in found if one["metadata"]["uid"] == uid), None)) is None:
            return
        live = LiveCronJob(item, self._cronjobs.zone)
        # Events tell of runs that came and went while no exporter ran, and of Pods that never started.
        unexplained = [
            key for key, job in {**jobs, **ended}.items() if job.is_unexplained(self.causes.of(key))
        ]
        if namespace not in events and (unexplained or uid not in self._judged):
            events[namespace] = self._events(namespace)
        known = events.get(namespace, JobEvents())
        for key in unexplained:
            self.causes.note(key, "events", known.causes((ended.get(key) or jobs[key]).run.name))
        record, memory = stored_record(stored, live), self._cronjobs.memory(live)
        if record.open_holds:  # the suspension has a known reason
            memory.holds = {key: hold for key, hold in memory.holds.items() if hold.author or hold.end}
        record.merge(memory)
        for key, job in ended.items():
            record.add_run(self._run(key, job))
        present = [self._run(key, ended.get(key, job)) for key, job in jobs.items()]
        history = history_of(live, record, present, known, int(time.time()))
        if writes and _facts(record_in(text_of(record, live), live)) != _facts(record_in_map(stored, live)):
            try:
                write_map(self._connection, live, record, stored)
            except ApiError as error:
                self._go_without("configmaps", namespace, error)
                writes = False
        self._judged.add(uid)
        owed = len(history.unsettled(MAX_OWED)) if can_owe(self._connection, history) else 0
        if not self._cronjobs.learn(history, owed, is_stored=writes):
            self.ask(uid)

    def _run(self, uid: str, job: WatchedJob) -> RunRecord:
        return explained(job.run, self.causes.of(uid))

    def _events(self, namespace: str) -> JobEvents:
        try:
            return JobEvents(self._connection.items(collection("events", namespace)))
        except ApiError as error:
            self._go_without("events", namespace, error)
            return JobEvents()

    def _go_without(self, kind: str, namespace: str, error: ApiError) -> None:
        if error.status != 403:
            raise error
        if self._writes or kind != "configmaps":
            self._warn(kind + namespace, f"going on without the {kind} of {namespace}: {error.reason}")

    def _warn(self, subject: str, message: str) -> None:
        if subject not in self._warned:
            self._warned.add(subject)
            log.warning("%s", message)


def _facts(record: Record) -> object:
    """Without what changes merely because time passes."""
    schedules = [span._replace(until=0) for span in record.schedules]
    return record.spans, record.runs, record.holds, schedules
