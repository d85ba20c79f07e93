"""A Job as the CronJob controller makes it, run by the Job controller and the kubelet."""

import re
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from cronproof.kube.connection import ApiError
from cronproof.model.runs import SLOT_ANNOTATION, container_id, has_ended, job_from
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import value_at
from cronproof_e2e.clusters import Object, condition
from cronproof_e2e.drill.record import Attempt
from cronproof_e2e.drill.results import Inconclusive, Log
from cronproof_e2e.drill.runners.base import ROLE, JobRun, Venue
from cronproof_e2e.drill.runners.watch import (
    Exit,
    check_can_start,
    exits,
    has_stopped,
    has_succeeded,
    running,
    workers,
)
from cronproof_e2e.node_agent import TRACE_ANNOTATION, TRACED

# Each Pod waits at this gate for the drill, so a retry cannot change the effects before they are read.
_GATE = {"name": "cronproof/drill"}
_TRACKING = "batch.kubernetes.io/job-tracking"
_LOG_LINES = 60


class KubernetesRun(JobRun):
    def __init__(self, venue: Venue, slot: datetime, pod: Object, note: Callable[[str], None]) -> None:
        super().__init__(venue, slot, note)
        self._namespace, self._watch = venue.namespace, venue.watch
        self._retried = 0  # how many lost Pods may be replaced
        self._hurries = False
        self._replaced: set[str] = set()
        self._second: Object | None = None
        self._admitted: set[str] = set()
        self._told: set[object] = set()
        self._attempts: dict[str, Attempt] = {}
        self._followed: dict[tuple[str, str], bytearray] = {}
        self._job = self._namespace.api.request(
            "POST", self._namespace.path("Job"), body=self._job_for(slot, pod)
        )

    @property
    def attempts(self) -> Sequence[Attempt]:
        return list(self._attempts.values())

    @property
    def is_running(self) -> bool:
        return any(map(running, self._pods))

    @property
    def has_second_started(self) -> bool:
        pod = self._second and self._latest(self._second)
        return bool(pod and (running(pod) or any(exits(pod)) or has_stopped(pod)))

    @property
    def second(self) -> Attempt | None:
        pod = self._second and self._latest(self._second)
        return _attempt(pod) if pod and has_stopped(pod) else None

    def will_retry(self) -> bool | None:
        """What the controller makes of a failure; None until it has said. It counts and gives up at once."""
        status = self._watch.latest("Job", self._job)["status"]
        if self._given_up() or status.get("failedIndexes"):
            return False
        return self._venue.cronjob.restarts_in_place or bool(status.get("failed") or self._waiting()) or None

    def attend(self) -> None:
        pods, reason = self._pods, self._given_up()
        is_complete = bool(condition(self._watch.latest("Job", self._job), "Complete"))
        for pod in (*pods, *([self._latest(self._second)] if self._second else ())):
            if not has_ended(pod):
                check_can_start(pod)
            self._narrate(pod)
        # The Job says so some three seconds after its only Pod's containers do.
        self.is_complete = is_complete or (
            not self.has_shares and not reason and any(map(has_succeeded, pods))
        )
        for pod in pods:
            self._record(pod)
        if self.is_complete:
            self._tell("end", "the Job is complete")
        elif reason:
            self.gave_up = reason.get("reason", "Failed")
            self._tell("end", f"the Job has failed: {reason.get('message') or self.gave_up}")
        waiting, lost = self._waiting(), self._lost_pods()
        self._hurries &= not (waiting and lost)
        if self._hurries:
            self._hurry()
        for name in waiting if len(lost) <= self._retried else ():
            self._admitted.add(name)
            with suppress(ApiError):  # the Job has failed, and its controller has deleted the Pod
                self._namespace.patch("Pod", name, {"spec": {"schedulingGates": None}})

    def retry(self, at_once: bool) -> None:
        """The kubelet restarts a container in place by itself."""
        self._retried = len(self._attempts)
        # Failures of an index are counted in an annotation that only the controller should write.
        can_hurry = "backoffLimitPerIndex" not in self._job["spec"] and self.attempts[-1].pod in {
            pod["metadata"]["name"] for pod in self._pods if has_stopped(pod)
        }
        self._hurries = at_once and can_hurry

    def kill(self) -> bool:
        refused: set[str] = set()
        while pod := self._running_pod(refused):
            victims = set(map(container_id, running(pod))) - refused
            for container in victims:
                try:
                    self._namespace.cluster.kill_container(pod["spec"]["nodeName"], container)
                except CronproofError as error:  # the status lags: an init container has just ended, say
                    if not re.search("not found|already finished|no running task|not running", str(error)):
                        raise Inconclusive(f"Cannot send SIGKILL: {error}") from error
                    refused.add(container)
            if victims - refused:
                return True
        return False

    def evict(self) -> bool:
        if not (pod := self._running_pod(set())):
            return False
        namespace, grace, asked = self._namespace, self._venue.cronjob.termination_grace, time.monotonic()
        self._follow_logs(pod)
        namespace.evict(pod["metadata"]["name"])
        query = {"fieldSelector": f"involvedObject.uid={pod['metadata']['uid']},reason=Killing"}

        def stopped() -> bool:
            return not running(self._latest(pod))

        def is_being_stopped() -> bool:
            return stopped() or bool(
                namespace.api.request("GET", namespace.path("Event"), query=query)["items"]
            )

        # The kubelet drops events under load, so this is no reason to hold the job through its grace period.
        self._watch.wait(is_being_stopped, max(grace / 3, 1), pause=0.2)
        # The event comes just before the preStop hook, and the signal after it.
        lag = min(0.5 + 2 * (time.monotonic() - asked), grace / 5)
        self.wait(stopped, min(_pre_stop_seconds(pod), grace) + lag)
        return True

    @contextmanager
    def frozen(self) -> Iterator[None]:
        cluster, agent = self._namespace.cluster, self._venue.agent
        pod = self._running_pod(set()) if agent or cluster.can_freeze else None
        victims = running(pod) if pod else []

        def freeze(frozen: bool) -> None:
            for container in map(container_id, victims):
                if agent:
                    agent.ask("freeze", container, frozen)
                else:
                    with suppress(CronproofError):  # it has just ended
                        cluster.freeze_container(value_at(pod, ("spec", "nodeName")), container, frozen)

        try:
            freeze(True)
            yield
        finally:
            freeze(False)

    def start_second(self) -> None:
        self.wait(lambda: self._pods)
        pod, cronjob = self._pods[-1], self._venue.cronjob
        # With an owner of its own, the Job neither adopts it nor counts it.
        owner = {"apiVersion": "batch/v1", "kind": "CronJob", "name": cronjob.name, "controller": True}
        self._second = self._copy(
            pod,
            self._venue.as_second(pod["spec"]) | {"restartPolicy": "Never"},
            ownerReferences=[owner | {"uid": cronjob.metadata["uid"]}],
            annotations=pod["metadata"]["annotations"] | {TRACE_ANNOTATION: "second"},
        )

    def logs(self) -> Iterator[Log]:
        for pod in (*self._pods, *([self._latest(self._second)] if self._second else ())):
            name = pod["metadata"]["name"]
            for status in workers(pod):
                for previous in (True, False) if status["restartCount"] else (False,):
                    data = self._followed.get((name, status["name"])) or self._tail(pod, status, previous)
                    source = f"{name}, {status['name']}{', before its restart' if previous else ''}"
                    start_error = value_at(status, ("state", "terminated", "message")) or ""
                    yield Log(source, data.decode(errors="replace") or start_error)

    def remove(self) -> None:
        # Pods first: deleted along with their Job, they would get their whole grace period.
        for kind in ("Pod", "Job"):
            options = {"propagationPolicy": "Background", "gracePeriodSeconds": 1}
            query = {"labelSelector": f"{ROLE}=run"}
            self._namespace.api.request("DELETE", self._namespace.path(kind), query=query, body=options)

        def have_stopped() -> bool:
            pods = self._watch.present("Pod")
            return all(
                has_stopped(pod) for pod in pods if pod["metadata"].get("labels", {}).get(ROLE) == "run"
            )

        if not self._watch.wait(have_stopped, self._venue.timeout):
            raise CronproofError("the last run did not stop")
        self._watch.forget()

    @property
    def _pods(self) -> list[Object]:
        """The Job's own, oldest first, with those that are gone."""
        uid = self._job["metadata"]["uid"]
        return [
            pod
            for pod in self._watch.seen("Pod")
            if any(owner["uid"] == uid for owner in pod["metadata"].get("ownerReferences", ()))
        ]

    def _latest(self, pod: Object) -> Object:
        return self._watch.latest("Pod", pod)

    def _given_up(self) -> Object | None:
        job = self._watch.latest("Job", self._job)
        return condition(job, "FailureTarget") or condition(job, "Failed")

    def _record(self, pod: Object) -> None:
        name, is_deleted = pod["metadata"]["name"], "deletionTimestamp" in pod["metadata"]
        if pod["spec"]["restartPolicy"] == "OnFailure":
            for end in (end for end in exits(pod) if end.code):
                self._attempts.setdefault(end.id, Attempt(name, end.code, _reason(end)))
        if has_ended(pod) if is_deleted else has_stopped(pod):
            attempt = _attempt(pod)
            is_counted = any(end.id in self._attempts for end in exits(pod)) and attempt.code
            if not is_counted and (
                attempt.code != 0 or is_deleted or (self.is_complete and not self.has_shares)
            ):
                self._attempts.setdefault(name, attempt)

    def _running_pod(self, ended: set[str]) -> Object | None:
        def found() -> Object | None:
            alive = (pod for pod in self._pods if set(map(container_id, running(pod))) - ended)
            return next(alive, None)

        before = len(self._attempts)
        self.wait(lambda: found() or len(self._attempts) > before or self.is_over or before > self._retried)
        return found()

    def _follow_logs(self, pod: Object) -> None:
        """For a Pod that is about to be deleted, and its logs with it."""

        def copy_log(name: str, container: str) -> None:
            query = {"container": container, "follow": "true", "tailLines": _LOG_LINES}
            with suppress(Exception):  # the stream ends however the Pod does
                path = self._namespace.path("Pod", name) + "/log"
                response = self._namespace.api.open("GET", path, query=query, timeout=None)
                for chunk in response.stream(None):
                    self._followed[name, container] += chunk

        for status in running(pod):
            key = (pod["metadata"]["name"], status["name"])
            self._followed[key] = bytearray()
            threading.Thread(target=copy_log, args=key, daemon=True).start()

    def _tail(self, pod: Object, status: Object, previous: bool) -> bytes:
        query = {"container": status["name"], "previous": str(previous).lower(), "tailLines": _LOG_LINES}
        path = self._namespace.path("Pod", pod["metadata"]["name"]) + "/log"
        with suppress(CronproofError):  # it never started, or is gone
            data = bytes(self._namespace.api.open("GET", path, query=query).data)
            return b"" if data.startswith(b"unable to retrieve container logs") else data
        return b""

    def _job_for(self, slot: datetime, pod: Object) -> Object:
        local = slot.astimezone(ZoneInfo(self._venue.zone))
        stamp = {SLOT_ANNOTATION: local.isoformat().replace("+00:00", "Z")}  # as the controller writes it
        job = job_from(self._venue.cronjob, self.name, annotations=stamp)
        del job["metadata"]["ownerReferences"]  # or the history limits would delete it
        # The drill keeps the deadline itself, so that its own pauses do not count against the job.
        for field in ("activeDeadlineSeconds", "ttlSecondsAfterFinished"):
            job["spec"].pop(field, None)
        template = job["spec"]["template"]
        template["spec"] = pod | {"schedulingGates": [_GATE]}
        template["spec"] |= {"runtimeClassName": TRACED} if self._venue.agent else {}
        for metadata in (job["metadata"], template.setdefault("metadata", {})):
            metadata.setdefault("labels", {})[ROLE] = "run"
        template["metadata"].setdefault("annotations", {})[TRACE_ANNOTATION] = "first"
        return job

    def _copy(self, pod: Object, spec: Object, **metadata: object) -> Object:
        kept = {key: pod["metadata"].get(key) for key in ("generateName", "labels", "annotations")}
        body = {"metadata": kept | metadata, "spec": {**spec, "nodeName": None, "schedulingGates": None}}
        made = self._namespace.api.request("POST", self._namespace.path("Pod"), body=body)
        self._admitted.add(made["metadata"]["name"])
        return made

    def _waiting(self) -> list[str]:
        return [name for pod in self._pods if (name := pod["metadata"]["name"]) not in self._admitted]

    def _lost_pods(self) -> list[Object]:
        return [
            p
            for p in self._pods
            if p["status"].get("phase") == "Failed" or "deletionTimestamp" in p["metadata"]
        ]

    def _hurry(self) -> None:
        """Make the Pod that the controller would make after its back-off. It counts that Pod as its own.

        Whether there is a retry is still the controller's decision, which it has made when it lets go of the
        failed Pod.
        """
        tracked = {
            pod["metadata"]["uid"]
            for pod in self._watch.present("Pod")
            if _TRACKING in pod["metadata"].get("finalizers", ())
        }
        known = tracked | self._replaced
        if not (
            lost := [
                pod
                for pod in self._lost_pods()
                if pod["metadata"]["uid"] not in known and pod["metadata"]["name"] == self.attempts[-1].pod
            ]
        ):
            return
        self._hurries, job = False, self._namespace.get("Job", self.name)
        has_failed = job["status"].get("failed") or value_at(
            job, ("status", "uncountedTerminatedPods", "failed")
        )
        is_over = any(
            condition(job, kind) for kind in ("FailureTarget", "Failed", "SuccessCriteriaMet", "Complete")
        )
        if is_over or (not has_failed and lost[0]["status"].get("phase") != "Failed"):
            return
        self._note("Kubernetes will retry, and the drill spares the retry its back-off")
        owners = lost[0]["metadata"]["ownerReferences"]
        self._copy(lost[0], lost[0]["spec"], ownerReferences=owners, finalizers=[_TRACKING])
        self._replaced.add(lost[0]["metadata"]["uid"])

    def _narrate(self, pod: Object) -> None:
        several = len(workers(pod)) > 1

        def who(container: str) -> str:
            return f"Pod {pod['metadata']['name'][-5:]}" + (f", container {container}," if several else "")

        for end in exits(pod):
            why = f" ({end.reason})" if _reason(end) else ""
            self._tell(("exit", end.id), f"{who(end.container)} exits with {end.code}{why}")
        for status in running(pod):
            verb = "is restarted" if status["restartCount"] else "is reported running"
            self._tell(("start", status.get("containerID")), f"{who(status['name'])} {verb}")

    def _tell(self, key: object, text: str) -> None:
        if key not in self._told:
            self._told.add(key)
            self._note(text)


def _attempt(pod: Object) -> Attempt:
    name = pod["metadata"]["name"]
    ends = [
        end for status in workers(pod) if (end := status["state"].get("terminated")) and end.get("startedAt")
    ]
    last = list({end.container: end for end in exits(pod)}.values())
    if not last or (not any(end.code for end in last) and len(last) < len(workers(pod))):
        return Attempt(name, None, pod["status"].get("reason", ""))
    worst = max(last, key=lambda end: bool(end.code))
    times = [
        datetime.fromisoformat(end[key]).timestamp() for end in ends for key in ("startedAt", "finishedAt")
    ]
    return Attempt(name, worst.code, _reason(worst), max(times, default=0) - min(times, default=0))


def _reason(end: Exit) -> str:
    return "" if end.reason in ("Completed", "Error") else end.reason


def _pre_stop_seconds(pod: Object) -> float:
    """As far as it can be read: a sleep action, or `sleep N` in a command."""
    seconds = [0.0]
    for container in pod["spec"]["containers"]:
        hook = value_at(container, ("lifecycle", "preStop"))
        command = " ".join(value_at(hook, ("exec", "command")) or ())
        seconds.append(value_at(hook, ("sleep", "seconds")) or 0)
        seconds.append(sum(map(float, re.findall(r"\bsleep (\d+(?:\.\d+)?)", command))))
    return max(seconds)
