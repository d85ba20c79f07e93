"""The three watches, and their series as prometheus-client takes them."""

import threading
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from prometheus_client.core import GaugeMetricFamily

from cronproof.kube.batch import collection
from cronproof.kube.connection import Connection
from cronproof.model.causes import owner_of, pod_causes
from cronproof.model.runs import Object
from cronproof.support.errors import CronproofError
from cronproof_alerts.exporter.cronjobs import WatchedCronJob, WatchedCronJobs
from cronproof_alerts.exporter.findings import DETAILS, FACTS, Findings, Gauge
from cronproof_alerts.exporter.mirror import WATCH_SECONDS, Mirror, log
from cronproof_alerts.exporter.recorder import Recorder
from cronproof_alerts.exporter.runs import WatchedJob, WatchedPod, read_job, read_pod
from cronproof_alerts.series import EXPORTER_RELEASE, GONE_AFTER

_FRESH_WITHIN = 6 * WATCH_SECONDS


def families(
    samples: Iterable[tuple[WatchedCronJob, Gauge]], lag: float, watches: str
) -> Iterator[GaugeMetricFamily]:
    freshness = GaugeMetricFamily(
        "cronproof_exporter_lag_seconds",
        "Since the cluster last confirmed what is served.",
        labels=["watches"],
    )
    freshness.add_metric([watches], lag)
    yield freshness
    if lag > GONE_AFTER:  # say nothing, so that the rules for kube-state-metrics take over
        return
    key = ["namespace", "cronjob"]
    facts = {
        name: GaugeMetricFamily(name, text, labels=[*key, "cronproof_release"])
        for name, text in FACTS.items()
    }
    details = {
        name: GaugeMetricFamily(name, text, labels=[*key, *labels])
        for name, (text, *labels) in DETAILS.items()
    }
    findings = GaugeMetricFamily(
        "cronproof_finding", "An alert's condition holds.", labels=[*key, "watches", "finding", "reason"]
    )
    for job, (name, value, labels) in samples:
        if name in facts:
            facts[name].add_metric([job.namespace, job.name, EXPORTER_RELEASE], value)
        elif name in details:
            details[name].add_metric([job.namespace, job.name, *labels], value)
        else:
            findings.add_metric([job.namespace, job.name, watches, name, *(labels or [""])], value)
    yield from (*facts.values(), *details.values(), findings)


class Collector:
    def __init__(
        self, connection: Connection, namespace: str, tracked: WatchedCronJobs, records: bool
    ) -> None:
        self._namespace, self._tracked = namespace, tracked
        self.cronjobs = Mirror(connection, collection("cronjobs", namespace), self.keep_cronjob)
        self.jobs: Mirror[WatchedJob] = Mirror(connection, collection("jobs", namespace), self.keep_job)
        self._pods: Mirror[WatchedPod] = Mirror(
            connection, collection("pods", namespace), self._keep_pod, {"labelSelector": "job-name"}
        )
        self.recorder = Recorder(connection, tracked, lambda: self.jobs.objects.copy(), records)
        self._findings, self._scraping = Findings(self.recorder.causes), threading.Lock()
        self._waiting: set[str] = set()

    def run(self, stop: threading.Event, state_file: Path | None) -> None:
        for work in (self.cronjobs.run, self.jobs.run, self._pods.run, self._record):
            threading.Thread(target=work, args=[stop], daemon=True).start()
        deleted: set[str] = set()
        is_last = False
        while not is_last:
            is_last = stop.wait(WATCH_SECONDS)
            if self.cronjobs.confirmed <= self._tracked.remembered_until:
                continue
            self._tracked.remembered_until = self.cronjobs.confirmed
            # Twice in a row, since one that a list has just found is not in the copy yet.
            absent = set(self._tracked.memories.copy()) - set(self.cronjobs.objects.copy())
            for uid in absent & deleted:
                self._tracked.forget(uid)
            deleted = absent - deleted
            self.recorder.tidy()
            self._ask_why_runs_wait()
            try:
                if state_file:
                    self._tracked.save(state_file)
            except (OSError, CronproofError) as error:
                log.warning("cannot write %s: %s", state_file, error)

    def collect(self) -> list[GaugeMetricFamily]:
        """Nothing until the first lists are in. Pods only explain, so the rest does not wait for them."""
        if not (confirmed := self._confirmed):
            return []
        with self._scraping:
            known = self._tracked.by_uid.copy()
            cronjobs = {uid: known[uid] for uid in self.cronjobs.objects.copy() if uid in known}
            samples = self._findings.samples(
                cronjobs, self.jobs.objects.copy(), self._pods.objects.copy(), confirmed
            )
            return list(families(samples, time.time() - confirmed, self._namespace))

    def keep_cronjob(self, item: Object, is_listed: bool) -> bool:
        before = self._tracked.by_uid.get(uid := item["metadata"]["uid"])
        watched = self._tracked.observe(item, int(time.time()), is_listed)
        has_unseen_runs = is_listed and before and before.version != watched.version
        if not before or has_unseen_runs or watched.changes != before.changes:
            self.recorder.ask(uid)
        return True

    def keep_job(self, item: Object, is_listed: bool) -> WatchedJob | None:
        job, earlier = read_job(item), self.jobs.objects.get(uid := item["metadata"]["uid"])
        is_news = earlier.run.result == "running" if earlier else not is_listed
        if job and job.run.result != "running" and is_news:
            self.recorder.job_ended(uid, job)
        return job

    @property
    def _confirmed(self) -> float:
        return min(self.cronjobs.confirmed, self.jobs.confirmed)

    def _record(self, stop: threading.Event) -> None:
        while not stop.is_set():
            is_fresh = time.time() - self._confirmed < _FRESH_WITHIN
            if not (is_fresh and self.recorder.work()):
                stop.wait(0.5)

    def _ask_why_runs_wait(self) -> None:
        """Only an event tells why a Pod was refused, or why a volume does not mount."""
        jobs, now = self.jobs.objects.copy(), time.time()
        creating = {
            pod.owner for pod in self._pods.objects.copy().values() if "ContainerCreating" in pod.troubles
        }
        waiting = {
            uid
            for uid, job in jobs.items()
            if job.run.result == "running"
            and now - job.run.started > WATCH_SECONDS
            and (uid in creating or not job.has_had_pods)
        }
        for uid in waiting - self._waiting:
            self.recorder.ask(jobs[uid].owner)
        self._waiting = waiting

    def _keep_pod(self, item: Object, is_listed: bool) -> WatchedPod | None:
        pod, earlier = read_pod(item), self._pods.objects.get(uid := item["metadata"]["uid"])
        if pod and "Evicted" in pod.troubles and not (earlier and "Evicted" in earlier.troubles):
            self._findings.evictions[pod.owner] = time.time()
        job, causes = owner_of(item, "Job"), list(pod_causes(item))
        if job and (causes or "deletionTimestamp" not in item["metadata"]):
            self.recorder.causes.note(job["uid"], uid, causes)
            if (item.get("status") or {}).get("phase") == "Running":
                self.recorder.causes.note(job["uid"], "events", ())
        return pod
