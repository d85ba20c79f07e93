"""Histories from the API server."""

import json
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cronproof.kube.batch import collection
from cronproof.kube.connection import ApiError, Connection
from cronproof.model.causes import JobEvents, explained, owner_of, pod_causes, run_of
from cronproof.model.evidence import bring_up_to_date
from cronproof.model.history import History
from cronproof.model.live import READS_SLOT_ANNOTATION, LiveCronJob
from cronproof.model.record import Record, RunRecord
from cronproof.model.runs import SLOT_VARIABLE, Object
from cronproof.secrets import redact
from cronproof.support.errors import CronproofError
from cronproof.support.terminal import printable
from cronproof_alerts.sources.records import RECORD_LABEL, map_name, read_map, stored_record

# Past this many namespaces, one request for all is quicker than one for each.
_MAX_SEPARATE_LISTS = 20


def say(message: str) -> None:
    print(printable(redact(message)), file=sys.stderr, flush=True)


def history_of(
    live: LiveCronJob, record: Record, jobs: Sequence[RunRecord], events: JobEvents, now: int
) -> History:
    """`record` is brought up to date."""
    jobs = [explained(run, events.causes(run.name)) if "," not in run.why else run for run in jobs]
    known = {*record.runs, *(run.name for run in jobs)}
    recalled = [run for run in events.runs(live.name, live.created) if run.slot or run.name in known]
    bring_up_to_date(record, live, jobs, now, recalled)
    return History(live, record, now)


def reads_slot(connection: Connection, live: LiveCronJob) -> bool:
    """By the manifest, or by a script in a ConfigMap that it mounts and that the user may read."""
    if live.reads_slot or READS_SLOT_ANNOTATION in live.annotations:
        return live.reads_slot
    volumes = live.pod.get("volumes", ())
    sources = [
        *volumes,
        *(one for volume in volumes for one in volume.get("projected", {}).get("sources", ())),
    ]
    # Jobs may share a ConfigMap, and a neighbour's script is no sign.
    words = json.dumps([[one.spec.get("command"), one.spec.get("args")] for one in live.containers])
    for name in (one["configMap"].get("name", "") for one in sources if "configMap" in one):
        try:
            files = connection.request("GET", collection("configmaps", live.namespace, name)).get("data", {})
        except ApiError:
            continue
        for key, text in files.items():
            is_run = len(files) == 1 or re.search(rf"(?<![\w.-]){re.escape(key)}(?![\w.-])", words)
            if is_run and SLOT_VARIABLE in text:
                return True
    return False


def can_owe(connection: Connection, history: History) -> bool:
    """A job that does not work by slots owes none: a later success makes up for them."""
    live = history.live
    if READS_SLOT_ANNOTATION in live.annotations or live.reads_slot:
        return live.reads_slot
    was_rerun = any(run.author and run.slot for run in history.runs)
    return was_rerun or (bool(history.unsettled(limit=1)) and reads_slot(connection, live))


class ClusterSource:
    name = "the cluster"

    def __init__(self, connection: Connection, controller_zone: str) -> None:
        self.connection, self._zone = connection, controller_zone
        self.denied: set[tuple[str, str | None]] = set()
        """Each kind and namespace that the user may not read."""
        self._causes: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._events: dict[str, JobEvents] = defaultdict(JobEvents)

    def cronjobs(self, namespace: str | None) -> list[tuple[LiveCronJob, Object | None]]:
        """Each with the ConfigMap of its record."""
        next(self.connection.pages(collection("cronjobs", namespace), limit=1))  # a refusal comes first
        maps = {
            (item["metadata"]["namespace"], item["metadata"]["name"]): {"data": item.get("data")}
            for item in self._list("configmaps", [namespace], labelSelector=RECORD_LABEL)
        }
        found = (
            LiveCronJob(item, self._zone) for item in self.connection.items(collection("cronjobs", namespace))
        )
        return [(live, maps.get((live.namespace, map_name(live.name)))) for live in found]

    def cronjob(self, namespace: str, name: str) -> tuple[LiveCronJob, Object | None]:
        stored = None
        try:
            stored = read_map(self.connection, namespace, name)
        except ApiError as error:
            self._deny("configmaps", namespace, error)
        try:
            manifest = self.connection.request("GET", collection("cronjobs", namespace, name))
        except ApiError as error:
            raise CronproofError(
                f"cannot read the CronJob in the namespace {namespace}: {error.reason}"
            ) from error
        return LiveCronJob(manifest, self._zone), stored

    def look_for_causes(self, namespaces: Iterable[str]) -> None:
        """In Pods and events. Later histories have them."""
        namespaces = set(namespaces)
        self._causes.clear()
        selectors = {"labelSelector": "job-name", "fieldSelector": "status.phase!=Succeeded"}
        for pod in self._list("pods", namespaces, **selectors):
            if job := owner_of(pod, "Job"):
                self._causes[pod["metadata"]["namespace"], job["name"]] += pod_causes(pod)
        events: dict[str, list[Object]] = defaultdict(list)
        for event in self._list("events", namespaces):
            event["metadata"].pop("managedFields", None)
            events[event["metadata"]["namespace"]].append(event)
        self._events.update({namespace: JobEvents(found) for namespace, found in events.items()})

    def jobs(self, namespaces: Iterable[str]) -> dict[str, list[RunRecord]]:
        """By the uid of their CronJob. Manual ones too, which `status.active` leaves out."""
        runs: dict[str, list[RunRecord]] = defaultdict(list)
        for job in self._list("jobs", namespaces):
            if owner := owner_of(job, "CronJob"):
                causes = self._causes.get((job["metadata"]["namespace"], job["metadata"]["name"]), ())
                runs[owner["uid"]].append(explained(run_of(job, owner["name"]), causes))
        return runs

    def history(
        self,
        live: LiveCronJob,
        stored: Object | None,
        jobs: Sequence[RunRecord],
        recalled: Record | None = None,
    ) -> History:
        record = stored_record(stored, live)
        if recalled:
            record.merge(recalled)
        return history_of(live, record, jobs, self._events[live.namespace], int(time.time()))

    def refusal(self, live: LiveCronJob) -> str:
        return self._events[live.namespace].refusal(live.name, max(live.anchor, live.settled))

    def may_list(self, kind: str, namespace: str) -> bool:
        return not {(kind, None), (kind, namespace)} & self.denied

    def _list(self, kind: str, namespaces: Iterable[str | None], **query: str) -> Iterator[Object]:
        wanted = list(namespaces)
        for namespace in [None] if len(wanted) > _MAX_SEPARATE_LISTS else wanted:
            try:
                yield from self.connection.items(collection(kind, namespace), **query)
            except ApiError as error:
                self._deny(kind, namespace, error)

    def _deny(self, kind: str, namespace: str | None, error: ApiError) -> None:
        if error.status != 403:
            raise error
        if not any(kind == denied for denied, _ in self.denied):
            loss = "the record may be incomplete" if kind == "configmaps" else "the causes are incomplete"
            say(f"cronproof: may not read {kind}, so {loss}")
        self.denied.add((kind, namespace))
