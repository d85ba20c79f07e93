"""A throw-away namespace, and what tests and drills do in one."""

import json
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from cronproof.model.runs import Object, condition, container_id, has_ended, outcome
from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters import diagnostics
from cronproof_e2e.clusters.access import ClusterAccess
from cronproof_e2e.clusters.objects import container_status, pod_spec, summary
from cronproof_e2e.clusters.relay import Relay
from cronproof_e2e.clusters.resources import Objects
from cronproof_e2e.clusters.slots import Slots
from cronproof_e2e.commands import Result
from cronproof_e2e.images import Image
from cronproof_e2e.waiting import DEFAULT_TIMEOUT

_JOB_LABEL = "batch.kubernetes.io/job-name"


class Namespace(Slots):
    def __init__(self, cluster: ClusterAccess, name: str) -> None:
        super().__init__(cluster.api, name)
        self.cluster = cluster

    def kubectl(self, *arguments: str | Path, **options: Any) -> Result:
        return self.cluster.kubectl("--namespace", self.name, *arguments, **options)

    def helm(self, *arguments: str | Path, values: Object | None = None, **options: Any) -> Result:
        """Run helm. `values` acts as a last values file."""
        if values is not None:
            arguments, options = (*arguments, "--values", "-"), {**options, "stdin": json.dumps(values)}
        return self.cluster.helm("--namespace", self.name, *arguments, **options)

    def run_pod(self, name: str, image: Image | str, command: Sequence[str] = (), **container: Any) -> Object:
        """Create a Pod from `pod_spec`, labelled `app=NAME`. It loads an `Image` first, and does not wait."""
        reference = image if isinstance(image, str) else self.cluster.load_image(image).reference
        metadata = {"name": name, "labels": {"app": name}}
        spec = pod_spec(reference, command, **container)
        return self.apply({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec})

    def serve(
        self,
        name: str,
        image: Image | str,
        port: int,
        command: Sequence[str] = (),
        *,
        env: Mapping[str, str] | None = None,
        wait: bool = True,
        **container: Any,
    ) -> None:
        """Run a Pod behind a Service, both called `name`."""
        spec = {"selector": {"app": name}, "ports": [{"port": port}]}
        self.apply({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": spec})
        container.setdefault("readinessProbe", {"tcpSocket": {"port": port}, "periodSeconds": 1})
        self.run_pod(name, image, command, env=env, **container)
        if wait:
            self.wait_for_service(name)

    def wait_for_service(self, name: str, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Until the Service has a ready Pod behind it."""
        self.wait_for_list("Pod", _first_ready, self._selector(name), timeout=timeout)
        self.wait_for_list(
            "EndpointSlice", _has_endpoint, f"kubernetes.io/service-name={name}", timeout=timeout
        )

    def wait_for_pod(self, name: str, *, timeout: float = DEFAULT_TIMEOUT) -> Object:
        """The Pod, once it is ready. One that ends instead is an error."""
        pod = self.wait_for(
            "Pod", name, lambda pod: condition(pod, "Ready") or has_ended(pod), timeout=timeout
        )
        if has_ended(pod):
            raise CronproofError(f"the Pod ended before it was seen ready. {summary(pod)}")
        return pod

    def wait_for_exit(self, name: str, *, timeout: float = DEFAULT_TIMEOUT) -> int:
        """The exit code of the Pod's first container."""

        def terminated(pod: Object) -> Any:
            return container_status(pod).get("state", {}).get("terminated")

        return int(terminated(self.wait_for("Pod", name, terminated, timeout=timeout))["exitCode"])

    def wait_for_job(self, name: str, *, timeout: float = DEFAULT_TIMEOUT) -> Object:
        """The Job, once it is Complete or Failed."""
        return self.wait_for("Job", name, outcome, timeout=timeout)

    def pods_of(self, job: str) -> Objects:
        return self.list("Pod", f"{_JOB_LABEL}={job}")

    def wait_for_running_pod(self, job: str, *, timeout: float = DEFAULT_TIMEOUT) -> Object:
        """A Pod of the Job whose first container is running, and that is not being deleted."""

        def running(pods: Objects) -> Object | None:
            alive = (pod for pod in pods if "deletionTimestamp" not in pod["metadata"])
            return next((pod for pod in alive if "running" in container_status(pod).get("state", {})), None)

        return self.wait_for_list("Pod", running, f"{_JOB_LABEL}={job}", timeout=timeout)

    def exec(
        self, pod: str, *command: str, container: str | None = None, stdin: str = "", **options: Any
    ) -> Result:
        """Run a command in a Pod, or in one of `service/NAME` or `deployment/NAME`."""
        flags = [*(["--stdin"] if stdin else []), *(["--container", container] if container else [])]
        return self.kubectl("exec", "--quiet", *flags, pod, "--", *command, stdin=stdin, **options)

    def kill(self, pod: str, container: str | None = None) -> None:
        """SIGKILL a running container's main process from outside, with no SIGTERM before it."""
        found = self.get("Pod", pod)
        status = container_status(found, container)
        if "running" not in status.get("state", {}):
            raise CronproofError(f"cannot kill a container that is not running. {summary(found)}")
        self.cluster.kill_container(found["spec"]["nodeName"], container_id(status))

    def evict(self, pod: str) -> None:
        """Evict a Pod as a node drain does."""
        eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": pod}}
        self.api.request("POST", self.path("Pod", pod) + "/eviction", body=eviction)

    @contextmanager
    def forward(self, target: str, port: int) -> Iterator[int]:
        """A port on 127.0.0.1 that leads to `port` of `pod/NAME` or `service/NAME`.

        Each connection looks for its Pod anew, so the port outlives a replaced Pod.
        """
        self._endpoint(target, port)
        listener = socket.create_server(("127.0.0.1", 0))
        with closing(Relay(listener, lambda: self.cluster.dial(*self._endpoint(target, port)))):
            yield listener.getsockname()[1]

    def save_diagnostics(self, folder: Path) -> None:
        """Write the events, the objects (never Secrets) and the containers' logs."""
        diagnostics.save(self, folder)

    def _selector(self, service: str) -> str:
        labels = self.get("Service", service)["spec"].get("selector")
        if not labels:
            raise CronproofError(f"the Service {service} selects no Pods")
        return ",".join(f"{key}={value}" for key, value in labels.items())

    def _endpoint(self, target: str, port: int) -> tuple[Object, int]:
        kind, _, name = target.rpartition("/")
        if kind in ("", "pod"):
            return self.wait_for("Pod", name, lambda pod: pod["status"].get("podIP")), port
        if kind not in ("service", "svc"):
            raise CronproofError(f"cannot forward to {target}: name pod/NAME or service/NAME")
        ports = {entry["port"]: entry["targetPort"] for entry in self.get("Service", name)["spec"]["ports"]}
        if port not in ports:
            raise CronproofError(f"the Service {name} has no port {port}")
        pod = self.wait_for_list("Pod", _first_ready, self._selector(name))
        named = {
            entry.get("name"): entry["containerPort"]
            for container in pod["spec"]["containers"]
            for entry in container.get("ports", ())
        }
        return pod, named.get(ports[port], ports[port])


def _first_ready(pods: Objects) -> Object | None:
    alive = (pod for pod in pods if "deletionTimestamp" not in pod["metadata"])
    return next((pod for pod in alive if condition(pod, "Ready")), None)


def _has_endpoint(slices: Objects) -> bool:
    return any(end["conditions"].get("ready") for entry in slices for end in entry.get("endpoints") or ())
