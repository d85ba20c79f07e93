"""PID 1 of a local cluster. When it ends, the kernel ends every other process of the cluster.

Arguments: the cluster's folder, and a socket that listens on the host's loopback address.
"""

import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

from cronproof.kube.connection import Connection
from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters.local import components
from cronproof_e2e.clusters.local.seal import seal
from cronproof_e2e.clusters.local.state import State
from cronproof_e2e.clusters.relay import Relay
from cronproof_e2e.commands import run
from cronproof_e2e.node_agent import SOCKET
from cronproof_e2e.waiting import wait_until

START_TIMEOUT = 240
_PASSED_ON = ("PATH", "LD_LIBRARY_PATH", "XTABLES_LIBDIR")


class Node:
    def __init__(self, state: State) -> None:
        self.state = state
        self.daemons: dict[str, subprocess.Popen[bytes]] = {}

    def boot(self) -> None:
        folder = self.state.folder
        self._start(components.storage_and_api(folder))
        self._wait_for_api("/api/v1/namespaces/kube-system")  # a 500 from /readyz would mean pauses
        self._wait_for_api("/readyz")  # the controller manager waits only 10 s for it
        # `ctr` waits for containerd's socket by itself.
        ctr = ("ctr", f"--address={components.CONTAINERD_SOCKET}", "--connect-timeout=60s")
        run(*ctr, "--namespace=k8s.io", "images", "import", folder / "pause.tar")
        self._start(components.api_clients(folder))
        self._wait_for_api("/api/v1/namespaces/default/serviceaccounts/default")
        self._wait_for_api(f"/api/v1/nodes/{components.NODE_NAME}", has="KubeletReady", lacks='"taints"')
        self.state.write("ready", True)

    def reap(self) -> None:
        """Collect orphans, as PID 1 must, until one of the cluster's own programs dies."""
        names = {daemon.pid: name for name, daemon in self.daemons.items()}
        while (pid := os.wait()[0]) not in names:
            pass
        self._fail(names[pid])

    def _start(self, programs: dict[str, list[str]]) -> None:
        # Fewer garbage collections: on a small machine, CPU time is scarcer than memory.
        environment = {"TZ": "UTC", "GOGC": "200"}
        environment |= {name: os.environ[name] for name in _PASSED_ON if name in os.environ}
        for name, arguments in programs.items():
            with (self.state.logs / f"{name}.log").open("wb") as log:
                self.daemons[name] = subprocess.Popen(
                    [name, *arguments], stdout=log, stderr=log, env=environment
                )

    def _fail(self, name: str) -> None:
        log = (self.state.logs / f"{name}.log").read_text(errors="replace")
        sys.exit(f"{name} exited:\n{log[-2000:]}")

    def _wait_for_api(self, path: str, has: str = "", lacks: str = "\0") -> None:
        def answered() -> bool:
            for name, daemon in self.daemons.items():
                if daemon.poll() is not None:
                    self._fail(name)
            try:
                api = Connection(str(self.state.folder / "node.kubeconfig"), components.CONTEXT)
                body = api.open("GET", path, timeout=10).data.decode()
            except CronproofError:
                return False
            return has in body and lacks not in body

        wait_until(answered, path, timeout=START_TIMEOUT, interval=0.2)


def _serve_agents(listener: socket.socket) -> None:
    command = [sys.executable, "-P", "-m", "cronproof_e2e.node_agent"]
    while True:
        with listener.accept()[0] as drill:
            os.posix_spawn(
                command[0], command, os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, drill.fileno(), 0)]
            )


def main(state: State, listener: socket.socket) -> None:
    seal(state.folder, state.mode().placement)
    # The listener stays in the host's network, while new connections are made in the cluster's.
    Relay(listener, lambda: socket.create_connection(("127.0.0.1", components.API_PORT)))
    agents = socket.create_server(str(SOCKET), family=socket.AF_UNIX)
    SOCKET.chmod(0o600)
    threading.Thread(target=_serve_agents, args=[agents], daemon=True).start()
    node = Node(state)
    node.boot()
    node.reap()


if __name__ == "__main__":
    try:
        main(State(Path(sys.argv[1])), socket.socket(fileno=int(sys.argv[2])))
    except CronproofError as error:
        sys.exit(str(error))
