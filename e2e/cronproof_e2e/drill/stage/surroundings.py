"""The Pods that stand around the job: waiting for them, and running commands in them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from cronproof.model.runs import has_ended
from cronproof.secrets import redact
from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters import Namespace, Object, condition
from cronproof_e2e.clusters.objects import summary
from cronproof_e2e.commands import Result
from cronproof_e2e.drill.runners.agent import AgentClient
from cronproof_e2e.drill.runners.base import ROLE
from cronproof_e2e.drill.runners.watch import Watch, check_can_start, exits
from cronproof_e2e.drill.spec.drillfile import PodCommand
from cronproof_e2e.drill.spec.manifests import POD_TEMPLATES, Manifest
from cronproof_e2e.drill.spec.subject import Subject
from cronproof_e2e.drill.stage import remote

T = TypeVar("T")

SHELL_LABELS = {ROLE: "shell"}
"""Of the Pod for commands that run `in: job`."""

_CRASHES_AT_START = 4


class Surroundings:
    def __init__(
        self, subject: Subject, namespace: Namespace, watch: Watch, moved: Callable[[str], str]
    ) -> None:
        self._subject, self._file, self._namespace = subject, subject.file, namespace
        self._watch, self._moved = watch, moved
        self.agent: AgentClient | None = None

    def execute(self, command: PodCommand, slot: datetime) -> Result:
        target, command = self._subject.target(command), command.rewritten(self._moved)
        pods = self.await_(lambda: self.ready_pods(target), f"a ready Pod of {target.kind} {target.name}")
        # The agent does one thing at a time, and a server may need this to answer a command under way.
        agent = None if command.key[0] == "servers" else self.agent
        try:
            return remote.execute(self._namespace, pods[0], command, slot, self._file.timeout, agent)
        except CronproofError as error:
            raise self._file.error(command.key, str(error)) from error

    def run_all(self, commands: Sequence[PodCommand], slot: datetime) -> str:
        output = []
        for command in commands:
            result = self.execute(command, slot)
            if result.returncode:
                said = redact(result.stderr.strip() or result.stdout.strip())[-2000:]
                raise self._file.error(command.key, f"the command exited with {result.returncode}:\n{said}")
            output.append(result.stdout)
        return "\n".join(output)

    def await_(self, test: Callable[[], T | None], what: str, reason: Callable[[], str] = str) -> T:
        def checked() -> T | None:
            self.check_servers()
            return test()

        if value := self._watch.wait(checked, self._file.timeout, pause=0.1):
            return value
        waiting = (pod for pod in self._watch.present("Pod") if not condition(pod, "Ready"))
        lines = filter(None, [reason(), *map(summary, waiting)])
        state = "".join(f"\n  {line}" for line in lines) + self.warnings()
        raise CronproofError(f"waited {self._file.timeout} s (`timeoutSeconds`) for {what}{state}")

    def warnings(self) -> str:
        """The namespace's latest warnings, which say why a Pod was not made, placed or started."""
        events = [event for event in self._namespace.list("Event") if event.get("type") == "Warning"]
        lines = (f"\n  {event['involvedObject'].get('name')}: {event.get('message')}" for event in events)
        return "".join(list(dict.fromkeys(lines))[-5:])

    def check_servers(self) -> None:
        """One of ours has lost its data if it has ended even once. The user's may need a few tries."""
        for pod in self._watch.present("Pod"):
            if _role(pod) in ("run", "template"):
                continue
            check_can_start(pod)
            restarts = sum(status["restartCount"] for status in pod["status"].get("containerStatuses", ()))
            is_dead = pod["status"].get("phase") == "Failed" and not pod["metadata"].get("ownerReferences")
            is_dead |= "cronproof/server" in pod["metadata"].get("labels", {}) and any(exits(pod))
            if is_dead or (restarts >= _CRASHES_AT_START and not condition(pod, "Ready")):
                raise CronproofError(
                    f"a server does not stay up: {summary(pod)}\n{self._last_words(pod)}".strip()
                )

    def is_ready(self, manifest: Manifest) -> bool:
        if manifest.kind == "Job":
            jobs = [job for job in self._watch.present("Job") if job["metadata"]["name"] == manifest.name]
            if any(condition(job, "Failed") for job in jobs):
                raise CronproofError(manifest.problem((), f"it failed: {summary(jobs[0])}"))
            return any(condition(job, "Complete") for job in jobs)
        if manifest.kind == "Pod":
            return any(condition(pod, "Ready") or has_ended(pod) for pod in self._pods_of(manifest))
        replicas = manifest.at("spec", "replicas")
        wanted = 0 if manifest.kind not in POD_TEMPLATES else 1 if replicas is None else replicas
        return not wanted or len(self.ready_pods(manifest)) >= wanted

    def pods(self, labels: Mapping[str, str]) -> list[Object]:
        return [
            pod
            for pod in self._watch.present("Pod")
            if labels.items() <= pod["metadata"].get("labels", {}).items()
        ]

    def _pods_of(self, manifest: Manifest) -> list[Object]:
        if manifest.kind == "CronJob":
            return self.pods(SHELL_LABELS)
        if manifest.kind == "Pod":
            return [pod for pod in self._watch.present("Pod") if pod["metadata"]["name"] == manifest.name]
        path = ("selector",) if manifest.kind == "Service" else ("template", "metadata", "labels")
        return self.pods(manifest.at("spec", *path) or {})

    def ready_pods(self, manifest: Manifest) -> list[Object]:
        servers = (pod for pod in self._pods_of(manifest) if _role(pod) not in ("run", "template"))
        return [pod for pod in servers if condition(pod, "Ready")]

    def _last_words(self, pod: Object) -> str:
        path = self._namespace.path("Pod", pod["metadata"]["name"]) + "/log"
        for end in exits(pod):
            for previous in ("true", "false"):
                with suppress(CronproofError):
                    query = {"container": end.container, "previous": previous, "tailLines": 40}
                    log = self._namespace.api.open("GET", path, query=query).data
                    return redact(log.decode(errors="replace"))[-2000:]
        return ""


def _role(pod: Object) -> str:
    return str(pod["metadata"].get("labels", {}).get(ROLE))
