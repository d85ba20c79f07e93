"""A local cluster leaves nothing behind, however its run ends. Each test starts clusters of its own."""

import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from cronproof_e2e.clusters.local import seal
from cronproof_e2e.clusters.local.state import State
from cronproof_e2e.programs import cache_dir, conda_prefix
from cronproof_e2e.waiting import wait_until

# They tell that no process is left from its cgroup being gone. .ci/rootless covers a cluster without cgroups.
pytestmark = [pytest.mark.provider("local"), pytest.mark.needs("enforces_limits")]

PYTEST = [sys.executable, "-m", "pytest", "-p", "cronproof_e2e.pytest_plugin"]
COMMAND = [sys.executable, "-m", "cronproof_e2e"]

ONE_PASSES_ONE_FAILS = """
from cronproof_e2e.images import busybox_image
from cronproof_e2e.waiting import wait_until

def test_passes(cluster):
    open("passes", "w").write(cluster.name)

def test_fails(namespace):
    open("fails", "w").write(namespace.cluster.name)
    secret = {"metadata": {"name": "s"}, "data": {"k": "aHVudGVy"}}
    namespace.apply({"apiVersion": "v1", "kind": "Secret", **secret})
    namespace.run_pod("talker", busybox_image(), ["sh", "-c", "echo last words; sleep 600"])
    namespace.wait_for_pod("talker")
    assert not wait_until(lambda: namespace.logs("talker"), "its output")
"""
WAITS = "import time\ndef test_waits(cluster): time.sleep(600)"


class Sandbox:
    """A folder to run in, with a cache of its own, so that it holds only this test's clusters."""

    def __init__(self, folder):
        self.folder = folder
        self.clusters = folder / "cache/clusters"
        self.processes = []
        for name in ("cache", "tmp"):
            (folder / name).mkdir()
        programs = conda_prefix("kubernetes")
        for shared in (programs, *cache_dir().glob("busybox-*/"), *cache_dir().glob("node-*/")):
            (folder / "cache" / shared.name).symlink_to(shared)

    def start(self, *command):
        env = {
            key: value for key, value in os.environ.items() if not key.startswith(("CRONPROOF_", "PYTEST_"))
        }
        env |= {"CRONPROOF_CACHE": str(self.folder / "cache"), "TMPDIR": str(self.folder / "tmp")}
        process = subprocess.Popen(
            command,
            cwd=self.folder,
            env={**env, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            process_group=0,
            # A shell starts background jobs with SIGINT ignored.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.processes.append(process)
        return process

    def booting_cluster(self, pattern="*"):
        """The state and cgroups of a cluster whose programs have started."""
        log = wait_until(
            lambda: next(self.clusters.glob(f"{pattern}/log/kube-apiserver.log"), None), "a boot"
        )
        state = State(log.parents[1])
        groups = state.cgroups()
        assert groups
        assert all(group.exists() for group in groups)
        return state, groups

    def close(self):
        for process in self.processes:
            with process:
                process.kill()
        for state in map(State, self.clusters.glob("*")):
            self.start(*COMMAND, "down", state.folder.name).communicate()


@pytest.fixture
def sandbox(tmp_path):
    box = Sandbox(tmp_path)
    yield box
    box.close()


def leftovers(state, groups):
    """No process can be left without its cgroup, and no mount or network device without a process."""
    return [path for path in (state.folder, *groups) if path.exists()]


def host_settings():
    sysctls = [*seal.KUBELET_SYSCTLS, "net/ipv4/ip_forward", "net/ipv4/conf/all/route_localnet"]
    folders = ["/var/lib/kubelet", "/var/lib/cni", "/var/lib/containerd", "/var/log/pods", "/run/containerd"]
    folders += ["/etc/cni", "/opt/containerd", "/usr/libexec/kubernetes", "/sys/class/net/cni0"]
    return {
        "name": socket.gethostname(),
        "mounts": [
            line for line in Path("/proc/self/mounts").read_text().splitlines() if "cronproof" in line
        ],
        **{name: Path("/proc/sys", name).read_text() for name in sysctls},
        **{folder: Path(folder).exists() for folder in folders},
    }


def test_a_failed_parallel_run_shares_one_cluster_saves_diagnostics_and_leaves_nothing(sandbox):
    before = host_settings()
    (sandbox.folder / "test_it.py").write_text(ONE_PASSES_ONE_FAILS)
    run = sandbox.start(*PYTEST, "-p", "xdist.plugin", "-n", "2", "test_it.py")
    state, groups = sandbox.booting_cluster()
    inside = f"/proc/{state.pid('node')}/root"
    for path in ("/var/lib", "/var/log", "/run", *(f"/proc/sys/{name}" for name in seal.KUBELET_SYSCTLS)):
        assert Path(inside + path).stat().st_dev != Path(path).stat().st_dev, path

    output = run.communicate()[0]

    assert "1 failed, 1 passed" in output
    assert {(sandbox.folder / name).read_text() for name in ("passes", "fails")} == {state.folder.name}
    assert leftovers(state, groups) == []
    assert not list((sandbox.folder / "tmp").glob("cronproof-*"))
    assert host_settings() == before

    (saved,) = (sandbox.folder / "e2e-diagnostics").glob("test_it.py-test_fails/*")
    assert str(saved.parent) in output
    assert (saved / "logs/talker.main.log").read_text() == "last words\n"
    assert "Scheduled Pod/talker" in (saved / "events.txt").read_text()
    assert "name: talker" in (saved / "Pod.yaml").read_text()
    assert not any("aHVudGVy" in file.read_text() for file in saved.glob("*.*"))
    assert (sandbox.folder / "e2e-diagnostics/cluster/kubelet.log").stat().st_size


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
def test_an_interrupted_run_has_cleaned_up_when_it_exits(sandbox, number):
    (sandbox.folder / "test_it.py").write_text(WAITS)
    run = sandbox.start(*PYTEST, "test_it.py")
    state, groups = sandbox.booting_cluster()
    os.killpg(run.pid, number)
    assert run.wait() == pytest.ExitCode.INTERRUPTED
    assert leftovers(state, groups) == []


def customise_python(monkeypatch, folder, code):
    """Runs at the start of every Python process of the test, the supervisor included."""
    (folder / "sitecustomize.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(folder))


def test_a_cluster_ends_with_a_killed_owner_on_a_python_without_pidfd_open(sandbox, monkeypatch):
    # conda-forge's builds are such Pythons.
    customise_python(monkeypatch, sandbox.folder, "import os\nvars(os).pop('pidfd_open', None)")
    script = "from cronproof_e2e.clusters import *\nwith open_cluster(): __import__('time').sleep(600)"
    owner = sandbox.start(sys.executable, "-c", script)
    state, groups = sandbox.booting_cluster()
    owner.kill()
    wait_until(lambda: not leftovers(state, groups), "the supervisor to clean up")


def test_later_runs_clear_a_killed_cluster_and_never_a_live_one(sandbox):
    killed_up = sandbox.start(*COMMAND, "up", "killed")
    killed, killed_groups = sandbox.booting_cluster("killed")
    killed_up.kill()
    os.kill(killed.pid("supervisor"), signal.SIGKILL)
    wait_until(lambda: not killed.is_live, "the supervisor to die")
    assert leftovers(killed, killed_groups)

    live_up = sandbox.start(*COMMAND, "up", "live")
    live, live_groups = sandbox.booting_cluster("live")
    assert leftovers(killed, killed_groups) == []

    assert sandbox.start(*COMMAND, "down", "killed").wait() == 0
    assert live_up.communicate()[0] == f"export CRONPROOF_E2E_REUSE=live KUBECONFIG={live.kubeconfig}\n"
    assert sandbox.start(*COMMAND, "list").communicate()[0] == f"live\t{live.kubeconfig}\n"

    assert sandbox.start(*COMMAND, "down", "live").wait() == 0
    assert leftovers(live, live_groups) == []


@pytest.mark.parametrize("program", ["unshare", "iptables"], ids=["in-the-supervisor", "in-the-node"])
def test_a_failed_start_names_the_cause_and_keeps_its_log(sandbox, tmp_path_factory, monkeypatch, program):
    broken = tmp_path_factory.mktemp("bin") / program
    # Asking whether user namespaces work is left alone.
    broken.write_text('#!/bin/sh\n[ "$2" = --map-root-user ] || { echo out of order >&2; exit 1; }\n')
    broken.chmod(0o755)
    monkeypatch.setenv("PATH", f"{broken.parent}:{os.environ['PATH']}")
    up = sandbox.start(*COMMAND, "up", "doomed")
    output = up.communicate()[0]
    kept = sandbox.folder / "cache/failed-start"
    assert (up.returncode, "out of order" in output, f"Its logs are in {kept}" in output) == (2, True, True)
    assert "out of order" in (kept / "node.log").read_text()
    assert not list(sandbox.clusters.iterdir())
    assert not any("cronproof-doomed" in folder for folder, _, _ in os.walk("/sys/fs/cgroup"))


def test_a_crash_of_the_supervisor_keeps_its_traceback(sandbox, monkeypatch):
    customise_python(
        monkeypatch, sandbox.folder, "import sys, uuid\nif sys.flags.safe_path: uuid.uuid4 = None"
    )
    up = sandbox.start(*COMMAND, "up", "doomed")
    assert "TypeError" in up.communicate()[0]
    assert "Traceback" in (sandbox.folder / "cache/failed-start/node.log").read_text()
    assert not list(sandbox.clusters.iterdir())
