"""A Job with no kubelet and no Job controller, which take most of a trial's time.

The kubelet makes one Pod whose containers never start. Each attempt is a copy of those, under runc.
"""

import copy
import json
import signal
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import NamedTuple

from cronproof.model.cronjob import CronJob
from cronproof.model.runs import container_id, containers_of, has_ended
from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.record import Attempt
from cronproof_e2e.drill.results import Log
from cronproof_e2e.drill.runners.agent import AgentClient
from cronproof_e2e.drill.runners.base import ROLE, JobRun, Venue, has_shares
from cronproof_e2e.drill.runners.watch import check_can_start, running
from cronproof_e2e.node_agent import HELD

_NEEDS_KUBELET = ("restartPolicy", "lifecycle", "livenessProbe", "startupProbe")
_PREFIXES = ("", "batch.kubernetes.io/")


def can_run_directly(cronjob: CronJob) -> bool:
    pod = cronjob.pod
    return not (
        has_shares(cronjob)
        or cronjob.job.get("completionMode") == "Indexed"
        or (len(pod["containers"]) > 1 and (cronjob.restarts_in_place or pod.get("shareProcessNamespace")))
        or any(field in container for container in containers_of(pod) for field in _NEEDS_KUBELET)
        or any("downwardAPI" in volume or "ephemeral" in volume for volume in pod.get("volumes", ()))
    )


class _Template(NamedTuple):
    job: str
    job_uid: str
    pod: Object


class PodTemplates:
    """The Pods that attempts are copied from, one for each spec."""

    def __init__(self, venue: Venue) -> None:
        self._venue = venue
        self._made: dict[str, _Template] = {}

    def order(self, spec: Object) -> _Template:
        """It does not wait."""
        if (key := json.dumps(spec)) not in self._made:
            self._made[key] = self._create(copy.deepcopy(spec))
        return self._made[key]

    def containers(self, template: _Template) -> dict[str, str]:
        """Their ids by name, once they are all there."""

        def made() -> dict[str, str] | None:
            check_can_start(pod := self._venue.watch.latest("Pod", template.pod))
            if has_ended(pod):
                raise CronproofError("the Pod that the attempts are copied from has ended")
            found = {status["name"]: container_id(status) for status in running(pod)}
            return found if len(found) == len(pod["spec"]["containers"]) else None

        if not (found := self._venue.watch.wait(made, self._venue.timeout)):
            raise CronproofError("the Pod that the attempts are copied from did not start")
        return found

    def _create(self, spec: Object) -> _Template:
        cronjob, namespace = self._venue.cronjob, self._venue.namespace
        job, uid = f"{cronjob.name}-{10**7 + len(self._made)}", str(uuid.uuid4())
        spec["containers"][:0] = spec.pop("initContainers", ())
        spec |= {"runtimeClassName": HELD, "restartPolicy": "Never", "terminationGracePeriodSeconds": 0}
        for container in spec["containers"]:
            container.pop("readinessProbe", None)
            resources = container.setdefault("resources", {})
            resources["requests"] = {"cpu": "0", "memory": "0"}
        metadata = copy.deepcopy(cronjob.job["template"].get("metadata", {}))
        labels = {
            f"{prefix}{key}": v
            for prefix in _PREFIXES
            for key, v in (("job-name", job), ("controller-uid", uid))
        }
        metadata |= {
            "name": f"{job}-m",
            "labels": metadata.get("labels", {}) | labels | {ROLE: "template"},
        }
        body = {"metadata": metadata, "spec": spec}
        return _Template(job, uid, namespace.api.request("POST", namespace.path("Pod"), body=body))


class _Pod:
    """Its init containers one after another, and then the others together."""

    def __init__(self, run: "DirectRun", spec: Object, caller: str) -> None:
        self._agent, self._caller = run.agent, caller
        self.name = f"{run.name}-{uuid.uuid4().hex[:5]}"
        template = run.templates.order(spec)
        self._ids = run.templates.containers(template)
        self._renames = {
            template.pod["metadata"]["name"][:63]: self.name,
            template.pod["metadata"]["uid"]: str(uuid.uuid4()),
            template.job: run.name,
            template.job_uid: run.uid,
        }
        self._phases = [[one["name"]] for one in spec.get("initContainers", ())]
        self._phases.append([one["name"] for one in spec["containers"]])
        self.started: dict[str, str] = {}  # each container's name, by its key at the agent
        self.is_stopping = False
        self.restart()

    @property
    def running(self) -> list[str]:
        return [key for key in self._current if key not in self._agent.exits]

    def restart(self) -> None:
        self.ended: Attempt | None = None
        self._since = time.monotonic()
        self._start()

    def attend(self) -> None:
        if self.ended or self.running:
            return
        code = next((code for key in self._current if (code := self._agent.exits[key][0])), 0)
        if code or len(self._phases) == 1 or self.is_stopping:
            is_cut_short = not code and len(self._phases) > 1
            self.ended = Attempt(
                self.name, None if is_cut_short else code, "", time.monotonic() - self._since
            )
        else:
            del self._phases[0]
            self._start()

    def signal(self, number: int) -> bool:
        self.attend()
        keys = self.running
        for key in keys:
            self._agent.ask("send_signal", key, number)
        return bool(keys)

    def _start(self) -> None:
        self._current = {uuid.uuid4().hex: name for name in self._phases[0]}
        self.started |= self._current
        for key, name in self._current.items():
            self._agent.send("start", key, self._caller, self._ids[name], self.name, self._renames)


class DirectRun(JobRun):
    def __init__(
        self, venue: Venue, slot: datetime, pod: Object, note: Callable[[str], None], templates: PodTemplates
    ) -> None:
        super().__init__(venue, slot, note)
        assert venue.agent
        self.agent: AgentClient = venue.agent
        self.templates, self.uid, self._spec = templates, str(uuid.uuid4()), pod
        self._attempts: list[Attempt] = []
        self._failures = 0
        self._kill_at: float | None = None  # for a Pod that is evicted
        self._second: _Pod | None = None
        self._pods = [_Pod(self, pod, "first")]

    @property
    def attempts(self) -> Sequence[Attempt]:
        return self._attempts

    @property
    def is_running(self) -> bool:
        return not self._pods[-1].ended

    @property
    def has_second_started(self) -> bool:
        return bool(self._second)

    @property
    def second(self) -> Attempt | None:
        return self._second.ended if self._second else None

    def attend(self) -> None:
        self.agent.check()
        if self._second:
            self._second.attend()
        if (pod := self._pods[-1]).ended:
            return
        if self._kill_at and time.monotonic() > self._kill_at:
            pod.signal(signal.SIGKILL)
        pod.attend()
        self._count(pod)

    def retry(self, at_once: bool) -> None:
        if self.is_over or not (pod := self._pods[-1]).ended:
            return
        if self._venue.cronjob.restarts_in_place and not pod.is_stopping:
            pod.restart()
        else:
            self._pods.append(_Pod(self, self._spec, "first"))
        self._kill_at = None

    def kill(self) -> bool:
        self.attend()
        return self.is_running and self._signal(signal.SIGKILL)

    def evict(self) -> bool:
        self.attend()
        if not self.is_running or not self._signal(signal.SIGTERM):
            return False
        self._pods[-1].is_stopping = True
        self._kill_at = time.monotonic() + max(1, self._venue.cronjob.termination_grace)
        self.wait(lambda: not self.is_running, 0.1)  # for a shell to pass it on
        return True

    @contextmanager
    def frozen(self) -> Iterator[None]:
        keys = self._pods[-1].running
        try:
            for key in keys:
                self.agent.ask("freeze", key, True)
            yield
        finally:
            for key in keys:
                self.agent.ask("freeze", key, False)

    def start_second(self) -> None:
        self._second = _Pod(self, self._venue.as_second(self._spec), "second")

    def logs(self) -> Iterator[Log]:
        for pod in self._all_pods():
            for key, container in pod.started.items():
                data = self.agent.exits[key][1] if key in self.agent.exits else self.agent.ask("log", key)
                yield Log(f"{pod.name}, {container}", data.decode(errors="replace"))

    def remove(self) -> None:
        pods = self._all_pods()
        for key in (key for pod in pods for key in pod.running):
            self.agent.ask("send_signal", key, signal.SIGKILL)
        self._venue.watch.wait(lambda: not any(pod.running for pod in pods), self._venue.timeout)
        self.agent.exits.clear()
        self.agent.send("forget")

    def _all_pods(self) -> list[_Pod]:
        return [*self._pods, *filter(None, [self._second])]

    def _signal(self, number: int) -> bool:
        is_sent = (pod := self._pods[-1]).signal(number)
        self._count(pod)
        return is_sent

    def _count(self, pod: _Pod) -> None:
        """As the Job controller does."""
        if not (attempt := pod.ended):
            return
        self._attempts.append(attempt)
        self._note(f"Pod {pod.name[-5:]} {attempt.ending}")
        view = self._venue.cronjob
        rules = view.job.get("podFailurePolicy", {}).get("rules", ())
        # Unless its replacement must wait for its end, a Pod counts as failed once it is being deleted.
        awaits_end = bool(rules) or view.job.get("podReplacementPolicy") == "Failed"
        if attempt.code == 0 and (awaits_end or not pod.is_stopping):
            self.is_complete = True
            return
        action = view.failure_action(attempt.code) if attempt.code else "Count"
        if pod.is_stopping and action == "Count":
            action = next((rule["action"] for rule in rules if "DisruptionTarget" in str(rule)), action)
        self._failures += action != "Ignore"
        if action == "FailJob":
            self.gave_up = "PodFailurePolicy"
        elif self._failures + (view.restarts_in_place and not pod.is_stopping) > view.backoff_limit:
            self.gave_up = "BackoffLimitExceeded"
