"""The CronJob that a command works on: its latest state, and changes to it that lose nobody else's."""

import time
from collections.abc import Callable
from functools import cached_property

from cronproof.kube.batch import collection, is_allowed
from cronproof.kube.connection import ApiError, Connection, unless_status
from cronproof.model.live import FIELD_MANAGER
from cronproof.model.record import Record, RunRecord
from cronproof.model.record_format import annotations_of
from cronproof.model.runs import Object
from cronproof.schedule.times import utc_text
from cronproof.support.errors import CronproofError
from cronproof.support.words import listing
from cronproof_alerts.sources.cluster import ClusterSource, say
from cronproof_alerts.sources.records import read_map, record_in_map, write_map

_ATTEMPTS = 20
POLL_SECONDS = 1
_MERGE_PATCH = {"Content-Type": "application/merge-patch+json"}


def operator(connection: Connection) -> str:
    """The user's name as the API server knows it."""
    for version in ("v1", "v1beta1"):  # 1.27 has only the second
        api = f"authentication.k8s.io/{version}"
        with unless_status(404):
            review = {"apiVersion": api, "kind": "SelfSubjectReview"}
            answer = connection.request("POST", f"/apis/{api}/selfsubjectreviews", body=review)
            return str(answer["status"]["userInfo"]["username"])
    raise CronproofError(
        "the cluster does not say who you are (it has no SelfSubjectReview), so nothing was done"
    )


class CronJobHandle:
    def __init__(self, source: ClusterSource, namespace: str, name: str) -> None:
        self.source, self.connection, self.namespace, self.name = source, source.connection, namespace, name
        self.recalled: Record | None = None
        """From Prometheus."""
        self._has_warned = False
        self.refresh()

    def __str__(self) -> str:
        return f"{self.namespace}/{self.name}"

    def refresh(self) -> None:
        self.live, stored = self.source.cronjob(self.namespace, self.name)
        self.jobs = self.source.jobs([self.namespace])[self.live.uid]
        if not self.source.may_list("jobs", self.namespace):
            raise CronproofError(f"you may not list the Jobs in the namespace {self.namespace}")
        self.history = self.source.history(self.live, stored, self.jobs, self.recalled)
        self.record, self.now = self.history.record, self.history.now

    def save(self, edit: Callable[[], bool | None] = lambda: None) -> None:
        """Write the record. `edit` changes it first, and returns the `suspend` to set with it, if any.

        It is called again if the CronJob changes in between, so what it checked still holds at the write.
        """
        suspend = None

        def patch() -> Object:
            nonlocal suspend
            spec = {} if (suspend := edit()) is None else {"suspend": suspend}
            return {"metadata": {"annotations": annotations_of(self.record, self.live)}, "spec": spec}

        self._patch(patch)
        self._save_lasting_copy()
        if suspend is not None:
            self._disown_suspend()

    def may(self, verb: str, subresource: str = "") -> bool:
        subject = {"group": "batch", "resource": "cronjobs", "namespace": self.namespace, "name": self.name}
        return is_allowed(self.connection, verb=verb, subresource=subresource, **subject)

    @cached_property
    def may_set_status(self) -> bool:
        """The built-in role `edit` may not."""
        return self.may("patch", "status")

    def mark_started(self, slot: int) -> None:
        """Keep the controller from starting this slot.

        A Job of the slot's name would do that too, but the controller then backs off past later slots.
        """
        self._patch(
            lambda: {"status": {"lastScheduleTime": utc_text(max(slot, self.live.last_slot))}}, "/status"
        )

    def mark_active(self, job: Object) -> None:
        """Have `Forbid` count this Job. The controller takes it off the list when it ends."""
        entry = {"apiVersion": "batch/v1", "kind": "Job"}
        entry |= {key: job["metadata"][key] for key in ("name", "namespace", "uid")}
        self._patch(lambda: {"status": {"active": [*self.live.active, entry]}}, "/status")

    def wait_until_idle(self, counts: Callable[[RunRecord], bool] = lambda run: True) -> None:
        said: list[str] = []
        while True:
            self.refresh()
            if not (active := [run.name for run in self.record.active if counts(run)]):
                return
            if active != said:
                say(f"Waiting for {listing(said := active)} to end.")
            time.sleep(POLL_SECONDS)

    def _save_lasting_copy(self) -> None:
        for attempt in range(_ATTEMPTS):
            try:
                stored = read_map(self.connection, self.namespace, self.name)
                record = record_in_map(stored, self.live)
                record.merge(self.record)
                write_map(self.connection, self.live, record, stored)
                return
            except CronproofError as error:
                if isinstance(error, ApiError) and error.status == 409 and attempt + 1 < _ATTEMPTS:
                    continue
                if not self._has_warned:
                    say(f"Warning: the record is only in an annotation, which a replacement erases: {error}")
                self._has_warned = True
                return

    def _disown_suspend(self) -> None:
        """If we owned it, the next server-side apply that sets it, such as Helm 4's, would conflict."""

        def patch() -> Object:
            entries = self.live.metadata.get("managedFields", [])
            for entry in entries:
                if entry["manager"] == FIELD_MANAGER and "subresource" not in entry:
                    entry["fieldsV1"].pop("f:spec", None)
            return {"metadata": {"managedFields": entries}}

        self._patch(patch)

    def _patch(self, make: Callable[[], Object], subresource: str = "") -> None:
        path = collection("cronjobs", self.namespace, self.name) + subresource
        query = {"fieldManager": FIELD_MANAGER}
        for attempt in range(_ATTEMPTS):
            self.refresh()
            body = make()
            body.setdefault("metadata", {})["resourceVersion"] = self.live.metadata["resourceVersion"]
            with unless_status(409):
                self.connection.request("PATCH", path, query=query, body=body, headers=_MERGE_PATCH)
                return
            time.sleep(attempt / _ATTEMPTS)
        raise CronproofError(f"{self} keeps changing, so nothing could be written to it")
