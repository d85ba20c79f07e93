"""The Pods and Jobs of a namespace, kept current in memory, and how to read them."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple, TypeVar

from cronproof.model.runs import container_statuses, has_ended
from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters import Namespace, Object
from cronproof_e2e.drill.results import Cancelled

T = TypeVar("T")

_POLL_SECONDS = 0.05
_WATCH_SECONDS = 60
_WILL_NOT_START = (
    *("ImagePullBackOff", "ErrImageNeverPull", "InvalidImageName"),
    *("CreateContainerConfigError", "CreateContainerError"),
)


class Watch:
    """It remembers deleted objects as last seen: an evicted Pod is gone right after its exit code shows."""

    def __init__(self, namespace: Namespace, stop: threading.Event) -> None:
        self._namespace, self._stop = namespace, stop
        self._seen: dict[str, dict[str, Object]] = {"Pod": {}, "Job": {}}
        self._present: dict[str, list[Object]] = {"Pod": [], "Job": []}
        self._forgets: set[str] = set()
        self._news = threading.Event()
        for kind in self._seen:
            threading.Thread(target=self._follow, args=(kind,), daemon=True).start()

    def seen(self, kind: str) -> list[Object]:
        return list(self._seen[kind].values())

    def present(self, kind: str) -> list[Object]:
        return self._present[kind]

    def latest(self, kind: str, subject: Object) -> Object:
        return self._seen[kind].get(subject["metadata"]["uid"], subject)

    def forget(self) -> None:
        """Drop the deleted objects, which a sweep would pile up."""
        self._forgets = set(self._seen)

    def wake(self) -> None:
        """Have `wait` look again at once."""
        self._news.set()

    def wait(self, test: Callable[[], T | None], seconds: float, pause: float = _POLL_SECONDS) -> T | None:
        """The first true value of `test`, or None when the time is up."""
        deadline = time.monotonic() + seconds
        while not self._stop.is_set():
            self._news.clear()
            if value := test():
                return value
            if time.monotonic() >= deadline:
                return None
            self._news.wait(min(pause, max(0, deadline - time.monotonic())))
        raise Cancelled

    def _follow(self, kind: str) -> None:
        def note(found: list[Object]) -> bool:
            earlier = {} if kind in self._forgets else self._seen[kind]
            self._forgets.discard(kind)
            self._seen[kind] = earlier | {item["metadata"]["uid"]: item for item in found}
            self._present[kind] = found
            self.wake()
            return self._stop.is_set()

        while not self._stop.wait(_POLL_SECONDS):
            with suppress(CronproofError, OSError, ValueError):  # the time is up, or the connection broke
                self._namespace.wait_for_list(kind, note, timeout=_WATCH_SECONDS)


class Exit(NamedTuple):
    container: str
    id: str
    code: int
    reason: str


def has_succeeded(pod: Object) -> bool:
    """Every container has exited with 0, sidecars too, and not because the Pod is being deleted."""
    return _exit_codes(pod) == {0} and "deletionTimestamp" not in pod["metadata"]


def has_stopped(pod: Object) -> bool:
    """Nothing in it runs or will. Its containers say so a little before its phase does."""
    codes = _exit_codes(pod)
    is_final = codes == {0} or (bool(codes) and None not in codes and pod["spec"]["restartPolicy"] == "Never")
    return is_final or has_ended(pod)


def _exit_codes(pod: Object) -> set[int | None]:
    return {status["state"].get("terminated", {}).get("exitCode") for status in container_statuses(pod)}


def workers(pod: Object) -> list[Object]:
    """The statuses of the containers that must succeed, which native sidecars need not."""
    sidecars = {
        c["name"] for c in pod["spec"].get("initContainers", ()) if c.get("restartPolicy") == "Always"
    }
    return [status for status in container_statuses(pod) if status["name"] not in sidecars]


def running(pod: Object) -> list[Object]:
    return [status for status in workers(pod) if "running" in status["state"]]


def exits(pod: Object) -> Iterator[Exit]:
    for status in workers(pod):
        for state in (status.get("lastState", {}), status["state"]):
            # The kubelet makes up an exit for a container that it has lost sight of.
            if (end := state.get("terminated")) and end.get("reason") != "ContainerStatusUnknown":
                yield Exit(status["name"], end.get("containerID", ""), end["exitCode"], end.get("reason", ""))


def check_can_start(pod: Object) -> None:
    for status in container_statuses(pod):
        waiting = status["state"].get("waiting", {})
        message = waiting.get("message", "")
        # An overloaded kubelet reports its own timeouts under the same reasons, and then gets over them.
        is_passing = any(words in message for words in ("timed out", "deadline exceeded", "is reserved"))
        if waiting.get("reason") in _WILL_NOT_START and not is_passing:
            advice = "images" if "Image" in waiting["reason"] else "manifests"
            raise CronproofError(
                f"the container {status['name']} of {pod['metadata']['name']} cannot start: "
                f"{waiting['reason']}: {message}\nAdd what it lacks under `{advice}` in the drill file."
            )
