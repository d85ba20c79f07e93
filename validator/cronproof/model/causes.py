"""Runs as Jobs, Pods and events show them, with the cause of each failure by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress

from cronproof.model.cronjob import EMPTY
from cronproof.model.live import seconds
from cronproof.model.record import Author, RunRecord, RunResult
from cronproof.model.runs import MANUAL, ORDINARY_WAITS, SLOT_ANNOTATION, Object, container_statuses, outcome
from cronproof.secrets import redact

# On a Job.
REASON_ANNOTATION = "trigger.cronproof/reason"
OPERATOR_ANNOTATION = "trigger.cronproof/operator"
COMMAND_ANNOTATION = "trigger.cronproof/command"

_FAILURES = (
    "BackoffLimitExceeded",
    "DeadlineExceeded",
    "PodFailurePolicy",
    "MaxFailedIndexesExceeded",
    "FailedIndexes",
)
_POD_NAME = re.compile(r'(Error creating: )?pods "[^"]*" is forbidden: |^Error: ')
_MAX_CAUSE = 200


def slot_in_name(cronjob_name: str, job_name: str) -> int | None:
    owner, _, minutes = job_name.rpartition("-")
    return int(minutes) * 60 if owner == cronjob_name and re.fullmatch("[0-9]{8}", minutes) else None


def owner_of(item: Object, kind: str) -> Object | None:
    owners = item["metadata"].get("ownerReferences") or ()
    return next((owner for owner in owners if owner["kind"] == kind and owner.get("controller", True)), None)


def run_of(job: Object, cronjob_name: str) -> RunRecord:
    metadata, ended = job["metadata"], outcome(job)
    notes, author = metadata.get("annotations") or EMPTY, None
    slot = None if MANUAL.items() <= notes.items() else slot_in_name(cronjob_name, metadata["name"])
    if slot is None:
        user, reason = notes.get(OPERATOR_ANNOTATION, ""), notes.get(REASON_ANNOTATION, "")
        author = Author(notes.get(COMMAND_ANNOTATION, "trigger" if user else "kubectl"), user, reason)
    with_seconds = notes.get(SLOT_ANNOTATION, "")
    if re.fullmatch(r"2[0-9-]{9}T[0-9:]{8}(Z|[-+][0-9:]{5})", with_seconds):
        with suppress(ValueError):  # anyone can write an annotation
            slot = seconds(with_seconds)
    run = RunRecord(metadata["name"], slot, seconds(metadata["creationTimestamp"]), author=author)
    if not ended:
        return run
    run = run._replace(result="succeeded", ended=seconds(ended.get("lastTransitionTime")))
    return run if ended["type"] == "Complete" else run._replace(result="failed", why=ended.get("reason", ""))


def explained(run: RunRecord, causes: Iterable[str]) -> RunRecord:
    if run.result == "succeeded":
        return run
    return run._replace(why=", ".join(filter(None, dict.fromkeys([run.why, *causes]))))


def pod_causes(pod: Object) -> Iterator[str]:
    status = pod.get("status") or EMPTY
    if status.get("reason"):
        yield _cause(status["reason"], status.get("message"))
    for condition in status.get("conditions") or ():
        is_disrupted = (condition.get("type"), condition.get("status")) == ("DisruptionTarget", "True")
        if is_disrupted or condition.get("reason") == "Unschedulable":
            yield _cause(condition.get("reason", "Evicted"), condition.get("message"))
    for container in container_statuses(pod):
        state = container.get("state") or EMPTY
        waiting = state.get("waiting", EMPTY)
        if waiting.get("reason") not in (None, "CrashLoopBackOff", *ORDINARY_WAITS):
            yield _cause(waiting["reason"], waiting.get("message"))
        ended = state.get("terminated") or container.get("lastState", EMPTY).get("terminated") or EMPTY
        if ended.get("reason") == "OOMKilled":
            yield "OOMKilled"
        elif ended.get("reason") == "StartError":
            yield _cause("StartError", ended.get("message", "").rpartition("process: ")[2])
        # The exit code of a Pod that is being deleted only shows the signal that it was sent.
        elif ended.get("exitCode") and "deletionTimestamp" not in pod.get("metadata", EMPTY):
            yield f"exit code {ended['exitCode']}"


class JobEvents:
    """The events of one namespace. They outlast a deleted Job or Pod, by an hour on most clusters."""

    def __init__(self, events: Iterable[Object] = ()) -> None:
        self._about: dict[tuple[str, str], list[tuple[int, str, str, str, bool]]] = defaultdict(list)
        self._jobs: dict[str, set[str]] = defaultdict(set)
        for event in events:
            subject = event.get("involvedObject") or EMPTY
            if (kind := subject.get("kind")) in ("CronJob", "Job", "Pod"):
                time = seconds(event.get("lastTimestamp") or event["metadata"].get("creationTimestamp"))
                words = event.get("reason", ""), event.get("message", ""), subject.get("fieldPath", "")
                self._about[kind, subject["name"]].append((time, *words, event.get("type") == "Warning"))
                if kind == "Job":
                    self._jobs[subject["name"].rpartition("-")[0]].add(subject["name"])

    def runs(self, cronjob_name: str, created: int) -> Iterator[RunRecord]:
        """Those that ended, and whose name starts with the CronJob's. Only the controller's have a slot."""
        for name in self._jobs.get(cronjob_name, ()):
            events = sorted(event for event in self._about["Job", name] if event[0] >= created)
            for time, reason, *_ in events:
                if reason == "Completed" or reason in _FAILURES:
                    result: RunResult = "succeeded" if reason == "Completed" else "failed"
                    slot, why = slot_in_name(cronjob_name, name), reason * (result == "failed")
                    yield explained(RunRecord(name, slot, events[0][0], result, time, why), self.causes(name))

    def causes(self, job_name: str) -> list[str]:
        """What kept the Job's latest Pod from being made or from starting, if anything did."""
        for _, reason, message, *_ in sorted(self._about.get(("Job", job_name), ()), reverse=True):
            if reason == "FailedCreate":
                return [_cause(reason, message)]
            if reason == "SuccessfulCreate":
                return self._of_pod(message.rpartition(" ")[2])
        return []

    def refusal(self, cronjob_name: str, since: int) -> str:
        """Why the controller could not make a Job."""
        events = sorted(self._about.get(("CronJob", cronjob_name), ()), reverse=True)
        return next((_cause(*one[1:3]) for one in events if one[0] >= since and one[1] == "FailedCreate"), "")

    def _of_pod(self, name: str) -> list[str]:
        events = self._about.get(("Pod", name), ())
        started = {container for _, reason, _, container, _ in events if reason == "Started"}
        # Once the kubelet has turned to a container, the Pod has its node and its volumes.
        passed = started | ({""} if any(container for *_, container, _ in events) else set())
        warnings = [one for one in events if one[4] and one[3] not in passed]
        # The kubelet says this of any Secret or ConfigMap once it has begun to forget the Pod.
        warnings = [one for one in warnings if not one[2].endswith(" not registered")] or warnings
        # Of a failed pull's several events, the longest names the image.
        return [_cause(*max(warnings, key=lambda one: len(one[2]))[1:3])] if warnings else []


def _cause(reason: str, message: str | None) -> str:
    text = " ".join(_POD_NAME.sub("", redact(message or "")).split())
    return (f"{reason}: {text}" if text and reason != "Failed" else text or reason)[:_MAX_CAUSE]
