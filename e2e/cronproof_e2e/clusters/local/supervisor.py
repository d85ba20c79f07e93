"""The process on the host that outlives a local cluster's node, to clean up after it.

Arguments: the cluster's folder, the socket that listens for the API server, and the owner's pid or 0.
It inherits the folder's lock.
"""

import ctypes
import os
import select
import signal
import subprocess
import sys
import traceback
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters.local import cgroups, rootless
from cronproof_e2e.clusters.local.launch import PAUSE, NodeLaunch
from cronproof_e2e.clusters.local.state import State, registry_lock
from cronproof_e2e.locks import locked

_PIDFD_OPEN = 434  # the system call's number on every architecture


def supervise(state: State, listener: int, owner: int) -> None:
    signalled, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
    signal.set_wakeup_fd(wake)
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    try:
        ends = [signalled]
        try:
            ends += [_pidfd(owner)] if owner else []
            with _node(state, listener) as node:
                if set(select.select([*ends, _pidfd(node)], [], [])[0]) & set(ends):
                    return
        except ProcessLookupError:  # the owner has ended already
            return
        except (CronproofError, OSError) as error:
            print(error, file=sys.stderr, flush=True)
        except Exception:
            traceback.print_exc()
        state.keep_logs()
        state.write("failed", True)
        select.select(ends, [], [])  # the folder stays until the owner has read the cause
    finally:
        cgroups.remove(state.cgroups())
        with locked(registry_lock()):
            state.remove()


def _pidfd(pid: int) -> int:
    """Readable once the process has ended. A Python built for old kernels lacks `os.pidfd_open`."""
    descriptor: int = ctypes.CDLL(None, use_errno=True).syscall(_PIDFD_OPEN, pid, 0)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), f"cannot watch process {pid}: pidfd_open needs Linux 5.3")
    return descriptor


@contextmanager
def _node(state: State, listener: int) -> Iterator[int]:
    mode, name = state.mode(), f"cronproof-{state.folder.name}-{uuid.uuid4().hex[:8]}"
    command = [
        *(cgroups.scope_command(mode.rootless, name) if mode.placement == "scope" else ()),
        *(("unshare", "--user") if mode.rootless else ()),
        *PAUSE,  # to enter the cgroup that becomes the root of the node's own view
        *("unshare", "--cgroup"),
        *PAUSE,  # to leave that root for a leaf
        *("setpriv", "--pdeathsig", "KILL"),
        *("unshare", "--net", "--mount", "--pid", "--uts", "--ipc", "--fork", "--mount-proc", "--kill-child"),
        *(sys.executable, "-P", "-m", "cronproof_e2e.clusters.local.node", str(state.folder), str(listener)),
    ]
    launch = NodeLaunch(command, pass_fds=[listener])
    try:
        os.close(listener)
        state.write("node", launch.pid)
        launch.wait_for_pause()
        if mode.rootless:
            rootless.map_ids(launch.pid)
        groups = cgroups.plan(mode.placement, name, launch.pid)
        state.write("cgroups", [str(group) for group in groups])
        for group in groups:
            cgroups.enter(group, launch.pid)
        launch.resume()
        launch.wait_for_pause()
        for group in groups:
            cgroups.enter_leaf(group, launch.pid)
        launch.resume()
        yield launch.pid
    finally:
        _end(launch)


def _end(launch: NodeLaunch) -> None:
    """The launcher outlives its child, PID 1, which outlives every other process of the cluster."""
    with suppress(OSError, subprocess.TimeoutExpired):
        children = Path(f"/proc/{launch.pid}/task/{launch.pid}/children").read_text().split()
        for child in children:
            os.kill(int(child), signal.SIGKILL)
        # On v1 a frozen container holds it up, until `cgroups.remove` thaws that.
        launch.process.wait(10 if children else 0)
    launch.process.kill()
    launch.process.wait()


if __name__ == "__main__":
    supervise(State(Path(sys.argv[1])), int(sys.argv[2]), int(sys.argv[3]))
