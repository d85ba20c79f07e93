"""The little that is kept of each Job and Pod."""

import re
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from cronproof.model.causes import owner_of, run_of
from cronproof.model.live import seconds
from cronproof.model.record import RunRecord
from cronproof.model.runs import Object, condition, container_statuses

_CANNOT_START = re.compile("CreateContainer.*Error|RunContainerError")
_SOURCES_KEPT = 2


class WatchedJob(NamedTuple):
    owner: str  # a uid
    run: RunRecord
    deadline: int
    has_had_pods: bool

    def is_unexplained(self, causes: Sequence[str]) -> bool:
        return self.run.result != "succeeded" and not causes


class WatchedPod(NamedTuple):
    owner: str
    troubles: frozenset[str]


class RunCauses:
    """By the Job's uid. They outlast the Pod, which a deadline deletes."""

    def __init__(self) -> None:
        self._causes: dict[str, dict[str, Sequence[str]]] = {}
        self._strays: set[str] = set()

    def note(self, job: str, source: str, causes: Sequence[str]) -> None:
        """`source` is a Pod's uid, or the events. Its earlier causes are replaced."""
        others = [pair for pair in self._causes.get(job, {}).items() if pair[0] != source]
        if causes or job in self._causes:
            self._causes[job] = dict([*others, *[(source, causes)] * bool(causes)][-_SOURCES_KEPT:])

    def of(self, job: str) -> list[str]:
        return list(dict.fromkeys(cause for causes in self._causes.get(job, {}).values() for cause in causes))

    def keep_only(self, jobs: Collection[str]) -> None:
        """Twice in a row, since a Pod may be seen before its Job."""
        absent = {uid for uid in self._causes.copy() if uid not in jobs}
        for uid in absent & self._strays:
            del self._causes[uid]
        self._strays = absent


def read_job(item: Object) -> WatchedJob | None:
    owner, status = owner_of(item, "CronJob"), item.get("status") or {}
    if not owner:
        return None
    run = run_of(item, owner["name"])
    return WatchedJob(
        sys.intern(owner["uid"]),
        run._replace(ended=seconds(status.get("completionTime")) or run.ended),
        item["spec"].get("activeDeadlineSeconds", 0),
        "startTime" not in status or any(status.get(field) for field in ("active", "failed", "succeeded")),
    )


def read_pod(item: Object) -> WatchedPod | None:
    owner, troubles = owner_of(item, "Job"), frozenset(_troubles(item))
    return WatchedPod(owner["uid"], troubles) if owner and troubles else None


def _troubles(pod: Object) -> Iterator[str]:
    """By the names that the alerts use in their label `reason`."""
    status = pod.get("status") or {}
    if status.get("reason") == "Evicted" or condition(pod, "DisruptionTarget"):
        yield "Evicted"
    if any(entry.get("reason") == "Unschedulable" for entry in status.get("conditions") or ()):
        yield "Unschedulable"
    for container in container_statuses(pod):
        states = container.get("state") or {}, container.get("lastState") or {}
        waiting = states[0].get("waiting", {}).get("reason", "")
        if "Image" in waiting:
            yield "ImagePull"
        elif waiting == "ContainerCreating" or _CANNOT_START.fullmatch(waiting):
            yield waiting
        if any(state.get("terminated", {}).get("reason") == "OOMKilled" for state in states):
            yield "OOMKilled"
