"""Reaching a cluster's API server and nodes, and what a provider declares that it can do there."""

import hashlib
import os
import shutil
import socket
import tempfile
from abc import ABC, abstractmethod
from contextlib import closing
from functools import cached_property
from pathlib import Path
from typing import Any

from cronproof.kube.connection import Connection
from cronproof.model.runs import Object
from cronproof.support.errors import CronproofError
from cronproof_e2e.commands import Result, run
from cronproof_e2e.images import Image, default_architecture
from cronproof_e2e.locks import locked
from cronproof_e2e.programs import conda_program
from cronproof_e2e.programs.kubectl import kubectl

CAPABILITIES = {
    "can_kill": "SIGKILL from the node",
    "can_freeze": "freezing a container",
    "enforces_limits": "memory and CPU limits",
    "enforces_network_policy": "NetworkPolicy",
    "has_route_out": "a route out for Pods",
}


class Unsupported(CronproofError):
    """This provider cannot do that."""


class ClusterAccess(ABC):
    provider: str
    can_kill: bool
    """Whether `Namespace.kill` works."""
    can_freeze: bool
    """Whether `freeze_container` works."""
    enforces_limits: bool
    """Whether a container that outgrows its memory limit is killed, and its CPU limit holds."""
    enforces_network_policy: bool | None
    """None where it is not known."""
    has_route_out: bool | None
    """Whether Pods can reach anything beyond the cluster; None where it is not known."""

    def __init__(self, kubeconfig: Path | None, context: str, folder: Path) -> None:
        """`folder` is shared by all the processes that use this cluster."""
        self.kubeconfig = kubeconfig
        self.context = context
        self.folder = folder

    @cached_property
    def api(self) -> Connection:
        """Plain JSON requests. `api.client` is an ApiClient for the `kubernetes` package's typed calls."""
        return Connection(str(self.kubeconfig) if self.kubeconfig else None, self.context)

    @cached_property
    def architecture(self) -> str:
        """What images must be built for: `amd64` or `arm64`."""
        return default_architecture()

    @property
    def kubectl_command(self) -> list[str]:
        """A command line for the user, which works whether or not kubectl is on PATH."""
        return ["kubectl" if shutil.which("kubectl") else str(kubectl()), *self.flags]

    @property
    def flags(self) -> list[str]:
        """The flags that point kubectl or cronproof at this cluster."""
        return [*self._kubeconfig_flag, "--context", self.context]

    def kubectl(self, *arguments: str | Path, **options: Any) -> Result:
        """The options are `stdin`, `check` and `timeout`."""
        cache = ("--cache-dir", self.folder / "kubectl-cache")
        return run(kubectl(), *self.flags, *cache, *arguments, **options)

    def helm(self, *arguments: str | Path, version: int = 3, **options: Any) -> Result:
        program = conda_program({3: "helm", 4: "helm4"}[version], "helm")
        # HELM_KUBEAPISERVER and its like would win over the context.
        env = {key: value for key, value in os.environ.items() if not key.startswith("HELM_KUBE")}
        env["KUBECACHEDIR"] = str(self.folder / "kubectl-cache")
        return run(
            program, *self._kubeconfig_flag, "--kube-context", self.context, *arguments, env=env, **options
        )

    def load_image(self, image: Image) -> Image:
        """Put an image on the nodes, once, and return it under the name that Pods must use."""
        loaded = self.folder / "images" / hashlib.sha256(image.reference.encode()).hexdigest()
        if not loaded.exists():
            with locked(self.folder / "images.lock"):  # one at a time: images share layers
                if not loaded.exists():
                    with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
                        image.write_archive(archive := Path(scratch, "image.tar"))
                        self._load(image, archive)
                    loaded.parent.mkdir(exist_ok=True)
                    loaded.touch()
        return image

    @abstractmethod
    def load_archive(self, archive: Path) -> None:
        """Put the images of an OCI or `docker save` archive on the nodes, under the names in it."""

    def kill_container(self, node: str, container_id: str) -> None:
        self._require("can_kill", "send SIGKILL: it has no access to the container runtime")
        self._ctr(node, "tasks", "kill", "--signal=SIGKILL", container_id)

    def freeze_container(self, node: str, container_id: str, frozen: bool) -> None:
        """Stop all of a container's processes without their knowing, or let them go on."""
        self._require("can_freeze", "freeze a container here: that needs access to its cgroup")
        self._ctr(node, "tasks", "pause" if frozen else "resume", container_id)

    def dial(self, pod: Object, port: int) -> socket.socket:
        """A connection to a Pod's port, tunnelled through the API server."""
        from kubernetes.stream.ws_client import PortForward

        path = "/api/v1/namespaces/{namespace}/pods/{name}/portforward".format_map(pod["metadata"])
        tunnel = PortForward(self.api.websocket(f"{path}?ports={port}"), [port])
        with closing(tunnel.socket(port)) as end:
            return socket.socket(fileno=os.dup(end.fileno()))

    def connect_to_agent(self) -> socket.socket | None:
        """To a new `cronproof_e2e.node_agent`, where the provider has one."""
        return None

    def save_node_logs(self, folder: Path) -> None:  # noqa: B027
        """Write the logs of the cluster's own programs, where the provider has them."""

    @property
    def _kubeconfig_flag(self) -> list[str]:
        return ["--kubeconfig", str(self.kubeconfig)] if self.kubeconfig else []

    def _require(self, capability: str, what: str) -> None:
        if not getattr(self, capability):
            raise Unsupported(f"the {self.provider} provider cannot {what}")

    def _ctr(self, node: str, *arguments: str | Path) -> None:
        """Run containerd's client on a node. A provider that can kill or freeze has this."""
        raise NotImplementedError

    def _load(self, image: Image, archive: Path) -> None:
        self.load_archive(archive)
