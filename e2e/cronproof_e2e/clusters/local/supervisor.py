"""The process on the host that outlives a local cluster's node, to clean up after it.

Arguments: the cluster's folder, the socket that listens for the API server, and the owner's pid or 0.
It inherits the folder's lock.
"""

import os
import select
import signal
import subprocess
import sys
import uuid
from pathlib import Path

from cronproof_e2e.clusters.local import cgroups
from cronproof_e2e.clusters.local.state import State, registry_lock
from cronproof_e2e.locks import locked

# A whole cluster would otherwise get the CPU time of one busy process.
CPU_SHARES = 8192


def supervise(state: State, listener: int, owner: int) -> None:
    signalled, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    try:
        ends = [signalled, *([os.pidfd_open(owner)] if owner else [])]
        node = _start_node(state, listener)
        try:
            state.write("node", node.pid)
            if not set(select.select([*ends, os.pidfd_open(node.pid)], [], [])[0]) & set(ends):
                # The node died by itself. Its logs stay until the owner has read them.
                state.write("failed", node.wait())
                select.select(ends, [], [])
        finally:
            node.kill()
            node.wait()
    finally:
        cgroups.remove(state.cgroups())
        with locked(registry_lock()):
            state.remove()


def _start_node(state: State, listener: int) -> subprocess.Popen[bytes]:
    groups = cgroups.plan(f"cronproof-{state.folder.name}-{uuid.uuid4().hex[:8]}")
    state.write("cgroups", [str(group) for group in groups])
    for group in groups:
        cgroups.create(group, CPU_SHARES)

    def enter_groups() -> None:
        for group in groups:
            cgroups.enter(group)

    command = [
        *("setpriv", "--pdeathsig", "KILL"),
        *("unshare", "--net", "--mount", "--pid", "--uts", "--ipc", "--cgroup"),
        *("--fork", "--mount-proc", "--kill-child"),
        *(sys.executable, "-P", "-m", "cronproof_e2e.clusters.local.node", str(state.folder), str(listener)),
    ]
    try:
        return subprocess.Popen(command, pass_fds=[listener], preexec_fn=enter_groups)
    finally:
        os.close(listener)


if __name__ == "__main__":
    supervise(State(Path(sys.argv[1])), int(sys.argv[2]), int(sys.argv[3]))
