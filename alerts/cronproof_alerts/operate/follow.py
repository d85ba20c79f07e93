"""Follow a Job to its end, printing the logs of each attempt."""

import sys
import threading
import time
from collections.abc import Iterator

from cronproof.kube.batch import collection
from cronproof.kube.connection import ApiError, Connection
from cronproof.kube.watch import watch
from cronproof.model.causes import JobEvents, pod_causes
from cronproof.model.runs import Object, container_statuses, outcome
from cronproof.secrets import redact, remember
from cronproof.support.errors import CronproofError
from cronproof_alerts.sources.cluster import say

_WATCH_SECONDS = 1  # between looks at the Pods
_RETRY_SECONDS = 60  # with an API server that does not answer
_LAST_LOGS_SECONDS = 30


class _JobDeleted(CronproofError):
    pass


def follow(connection: Connection, job: Object) -> tuple[Object, list[str]]:
    """The Job as it ended, and what went wrong with its Pods. Raises CronproofError if it is deleted first.

    It watches, because with a TTL or history limit of 0 the Job is gone as soon as it ends.
    """
    namespace, name = job["metadata"]["namespace"], job["metadata"]["name"]
    pods, last_answer = _JobPods(connection, namespace, name), time.monotonic()
    path, query = collection("jobs", namespace), {"fieldSelector": f"metadata.name={name}"}
    while True:
        try:
            version = job["metadata"]["resourceVersion"]
            for kind, items in watch(connection, path, query, _WATCH_SECONDS, version):
                found, last_answer = list(items), time.monotonic()
                job = found[-1] if found else job
                if outcome(job):
                    pods.finish()
                    return job, pods.causes
                if kind == "deleted" or (kind == "listed" and not found):
                    raise _JobDeleted(f"{name} was deleted before it finished")
                if kind == "current":
                    pods.look()
        except CronproofError as error:
            is_final = isinstance(error, _JobDeleted) or (isinstance(error, ApiError) and error.status < 429)
            if is_final or time.monotonic() - last_answer > _RETRY_SECONDS:
                raise
            time.sleep(_WATCH_SECONDS)


def pods_of(connection: Connection, namespace: str, job_name: str) -> list[Object]:
    pods = connection.items(collection("pods", namespace), labelSelector=f"job-name={job_name}")
    return sorted(pods, key=lambda pod: pod["metadata"]["creationTimestamp"])


def attempts(pod: Object) -> Iterator[tuple[str, int]]:
    """Each container that has a log, with its number of restarts."""
    for container in container_statuses(pod):
        if "waiting" not in container["state"] or "terminated" in container.get("lastState", {}):
            yield container["name"], container["restartCount"]


def log_lines(connection: Connection, pod: Object, container: str, **query: object) -> Iterator[str]:
    """Not yet redacted, since a key may take several."""
    remember(pod.get("spec"))  # a log may repeat a plain variable or an argument without its name
    path = collection("pods", pod["metadata"]["namespace"], pod["metadata"]["name"]) + "/log"
    for line in connection.lines(path, {"container": container, **query}, None):
        yield line.decode(errors="replace").removesuffix("\n")


class _JobPods:
    def __init__(self, connection: Connection, namespace: str, name: str) -> None:
        self.connection, self.namespace, self.name = connection, namespace, name
        self.causes: list[str] = []
        self.followers: dict[tuple[str, str, int], threading.Thread] = {}
        self.said: set[str] = set()
        self.printing = threading.Lock()
        self.last_printed = ""

    def look(self) -> None:
        try:
            pods = pods_of(self.connection, self.namespace, self.name)
        except CronproofError as error:
            self._say(f"No logs: {error}")
            return
        if not pods:
            self._say_why_there_is_no_pod()
        for pod in pods:
            name = pod["metadata"]["name"]
            for container, restarts in attempts(pod):
                if (name, container, restarts) not in self.followers:
                    follower = threading.Thread(target=self._print, args=[pod, container], daemon=True)
                    self.followers[name, container, restarts] = follower
                    follower.start()
            if causes := list(pod_causes(pod)):
                self.causes = causes
                self._say(f"{name}: {', '.join(causes)}")

    def finish(self) -> None:
        self.look()
        deadline = time.monotonic() + _LAST_LOGS_SECONDS
        for follower in self.followers.values():
            follower.join(max(0, deadline - time.monotonic()))

    def _say_why_there_is_no_pod(self) -> None:
        path, selector = collection("events", self.namespace), f"involvedObject.name={self.name}"
        try:
            for cause in JobEvents(self.connection.items(path, fieldSelector=selector)).causes(self.name):
                self.causes = [cause]
                self._say(f"The Job cannot create a Pod: {cause}")
        except CronproofError:
            self._say("The Job has no Pod yet, and its events cannot be read.")

    def _print(self, pod: Object, container: str) -> None:
        source = f"{pod['metadata']['name']}/{container}"
        try:
            for line in log_lines(self.connection, pod, container, follow="true"):
                with self.printing:
                    if self.last_printed != source:
                        print(f"--- {source}", file=sys.stderr, flush=True)
                        self.last_printed = source
                    print(redact(line), flush=True)
        except (CronproofError, OSError) as error:
            self._say(f"No more logs from {source}: {error}")

    def _say(self, message: str) -> None:
        if message not in self.said:
            self.said.add(message)
            say(message)
