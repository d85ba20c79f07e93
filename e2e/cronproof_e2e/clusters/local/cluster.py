"""Starting, using and stopping a local cluster from the host."""

import ctypes
import fcntl
import os
import shutil
import signal
import socket
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

from cronproof.model.runs import Object
from cronproof.support.errors import CronproofError
from cronproof_e2e import node_agent
from cronproof_e2e.clusters.base import Cluster, OwnCluster
from cronproof_e2e.clusters.local import cgroups, components, host
from cronproof_e2e.clusters.local.state import State, clear_abandoned, registry_lock
from cronproof_e2e.commands import run
from cronproof_e2e.images import Image, busybox_image
from cronproof_e2e.locks import locked
from cronproof_e2e.obstacles import Obstacle
from cronproof_e2e.programs import conda_prefix
from cronproof_e2e.waiting import WaitTimeout, wait_until

_CLONE_NEWNET = 0x40000000
_PLACEMENTS = {
    "v1": "on cgroup v1",
    "v2": "on cgroup v2",
    "scope": "on cgroup v2, in a systemd scope",
    "none": "with no cgroups",
}


class LocalCluster(OwnCluster):
    provider = "local"
    can_kill = True
    can_freeze = True
    enforces_limits = True
    enforces_network_policy = False
    has_route_out = False

    def __init__(self, name: str) -> None:
        self.name = name
        self._state = State.named(name)
        if not self._state.is_live:
            raise CronproofError(
                f"no local cluster {name!r} is running: `python -m cronproof_e2e up {name}` starts it"
            )
        self._mode = self._state.mode()
        self.can_freeze = self.enforces_limits = self._mode.has_cgroups
        self._supervisor: subprocess.Popen[bytes] | None = None
        Cluster.__init__(self, self._state.kubeconfig, components.CONTEXT, self._state.folder)

    @classmethod
    def obstacle(cls) -> Obstacle | None:
        return host.obstacle()

    @classmethod
    def setting(cls) -> str:
        mode = host.mode()
        return f"{'rootless' if mode.rootless else 'as root'}, {_PLACEMENTS[mode.placement]}"

    @classmethod
    def capabilities(cls) -> dict[str, bool | None]:
        return super().capabilities() | dict.fromkeys(
            ("can_freeze", "enforces_limits"), host.mode().has_cgroups
        )

    @classmethod
    def upgrade(cls) -> str:
        if cgroups.is_v2() and cgroups.SYSTEMD.is_dir():
            return f"To get cgroups, run as root, or run this and log in again:\n    {host.DELEGATE}"
        return "To get cgroups, run as root."

    @classmethod
    def start(cls, name: str | None = None, *, owner: int | None = None) -> Self:
        if problem := host.obstacle():
            raise CronproofError(f"cannot start a local cluster: {problem}")
        name = name or f"run-{uuid.uuid4().hex[:8]}"
        supervisor = _launch(state := State.named(name), os.getpid() if owner is None else owner)
        try:
            _wait_until_ready(state)
            cluster = cls(name)
            cluster._supervisor = supervisor
        except BaseException:
            supervisor.terminate()
            supervisor.wait()
            clear_abandoned()  # in case it ended before it could handle the signal
            raise
        return cluster

    def wait_until_ready(self) -> None:
        _wait_until_ready(self._state)

    def stop(self) -> None:
        if self._state.is_live:
            with suppress(ProcessLookupError, FileNotFoundError):
                os.kill(self._state.pid("supervisor"), signal.SIGTERM)
        wait_until(lambda: not self._state.is_live, "the local cluster to stop", timeout=180, interval=0.1)
        if self._supervisor:
            self._supervisor.wait()
        clear_abandoned()

    def load_archive(self, archive: Path) -> None:
        self._ctr(components.NODE_NAME, "images", "import", archive.absolute())

    def dial(self, pod: Object, port: int) -> socket.socket:
        """Straight into the cluster's network, which costs far less than a tunnel through the API server."""
        if self._mode.rootless:  # only root may enter it from outside
            return super().dial(pod, port)

        def socket_inside() -> socket.socket:
            with Path(f"/proc/{self._state.pid('node')}/ns/net").open() as network:
                if ctypes.CDLL(None, use_errno=True).setns(network.fileno(), _CLONE_NEWNET):
                    raise OSError(ctypes.get_errno(), "cannot enter the cluster's network")
            return socket.create_connection((pod["status"]["podIP"], port), timeout=10)

        with ThreadPoolExecutor(1) as thread:  # setns moves only the thread that calls it
            connection = thread.submit(socket_inside).result()
        connection.settimeout(None)
        return connection

    def connect_to_agent(self) -> socket.socket:
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(f"/proc/{self._state.pid('node')}/root{node_agent.SOCKET}")
        return connection

    def save_node_logs(self, folder: Path) -> None:
        shutil.copytree(self._state.logs, folder, dirs_exist_ok=True)

    @property
    def containerd(self) -> Path:
        """The socket of the cluster's own containerd."""
        return Path(f"/proc/{self._state.pid('node')}/root{components.CONTAINERD_SOCKET}")

    def _ctr(self, node: str, *arguments: str | Path) -> None:
        ctr = (host.program("ctr"), "--address", self.containerd, "--namespace=k8s.io")
        run(*ctr, *arguments)


def _wait_until_ready(state: State) -> None:
    def has_failed() -> bool:
        return state.has("failed") or not state.is_live

    cause = "its supervisor was stopped"
    try:
        wait_until(lambda: state.has("ready") or has_failed(), "it to start", timeout=600, interval=0.1)
        if not has_failed():
            return
    except WaitTimeout as error:
        cause = str(error)
    with suppress(OSError):
        kept = state.keep_logs()
        cause = (kept / "node.log").read_text(errors="replace")[-3000:].strip() or cause
        cause += f"\nIts logs are in {kept}"
    raise CronproofError(f"the local cluster {state.folder.name!r} failed: {cause}")


def _launch(state: State, owner: int) -> subprocess.Popen[bytes]:
    programs = conda_prefix("kubernetes") / "bin"
    mode, found = host.mode(), host.environment()
    pause = Image(
        "pause", busybox_image("amd64").layers, architecture="amd64", entrypoint=["sleep", "2147483647"]
    )
    clear_abandoned()
    with locked(registry_lock()), socket.create_server(("127.0.0.1", 0), backlog=128) as listener:
        if state.folder.exists():
            raise CronproofError(f"a local cluster named {state.folder.name!r} is already running")
        state.folder.mkdir(0o700, parents=True)
        try:
            state.logs.mkdir()
            state.write("mode", mode)
            pause.write_archive(state.folder / "pause.tar")
            components.configure(
                state.folder, listener.getsockname()[1], f"{pause.repository}:{pause.tag}", mode
            )
            with state.lock.open("w") as lock, (state.logs / "node.log").open("w") as log:
                fcntl.flock(lock, fcntl.LOCK_EX)
                arguments = [str(state.folder), str(listener.fileno()), str(owner)]
                supervisor = subprocess.Popen(
                    [sys.executable, "-P", "-m", "cronproof_e2e.clusters.local.supervisor", *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[lock.fileno(), listener.fileno()],
                    env={**os.environ, **found, "PATH": f"{programs}:{found['PATH']}"},
                    start_new_session=True,  # Ctrl-C is for the owner, which may still need the cluster
                )
            state.write("supervisor", supervisor.pid)
        except BaseException:
            state.remove()
            raise
    return supervisor
