"""A drill stays off the current context, and leaves nothing behind when it is stopped."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters.local.state import all_states
from cronproof_e2e.drill import open_drills
from cronproof_e2e.images import busybox_image, python_image
from cronproof_e2e.waiting import wait_until


@pytest.fixture
def production(tmp_path):
    """A current context whose server is a socket of the test's, which nobody may call."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = {"server": f"http://127.0.0.1:{server.getsockname()[1]}"}
        config = {
            "current-context": "production",
            "contexts": [{"name": "production", "context": {"cluster": "production", "user": "me"}}],
            "clusters": [{"name": "production", "cluster": address}],
            "users": [{"name": "me", "user": {}}],
        }
        (tmp_path / "kubeconfig").write_text(json.dumps(config))
        yield {**os.environ, "KUBECONFIG": str(tmp_path / "kubeconfig")}
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.fixture
def endless(draft):
    """A job that never ends, and a server that does nothing."""
    draft.objects.remove(draft.service)
    draft.scripts.clear()
    draft.server = draft.database["spec"]["template"]["spec"]["containers"][0]
    draft.container["command"] = draft.server["command"] = ["sleep", "9999"]
    nothing = {"in": "database", "run": "true"}
    draft.drill = {
        "version": 1,
        "cronjob": draft.drill["cronjob"],
        "reset": nothing,
        "observe": dict(nothing),
    }
    return draft


@contextmanager
def drilling(file, env, *flags):
    """The command, once its job runs, and what it has said so far."""
    with subprocess.Popen(
        [sys.executable, "-m", "cronproof", "drill", file, "--parallel=1", *flags],
        env=env,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            said = ""
            while "is reported running" not in said:
                line = process.stderr.readline()
                assert line, said
                said += line
            yield process, said
        finally:
            process.kill()


@pytest.mark.provider("local")
def test_it_makes_its_own_cluster_and_removes_it_on_sigterm(endless, production):
    endless.drill["images"] = {"postgres": {"builtin": "busybox"}}
    with drilling(endless.write(), production) as (process, said):
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        (own,) = (
            state for state in all_states() if state.is_live and str(state.pid("supervisor")) in children
        )
        process.terminate()
        assert process.wait() == 143
        assert "Traceback" not in process.stderr.read()
    assert not own.folder.exists()
    assert "this cluster has no route out" in said


@pytest.mark.provider("local")
def test_on_a_named_cluster_it_is_fenced_in_and_cleans_up_on_ctrl_c(cluster, endless, production):
    endless.cronjob["metadata"]["name"] = "fenced"
    del endless.pod["nodeSelector"]
    endless.container["image"] = endless.server["image"] = cluster.load_image(busybox_image()).reference
    endless.drill["proxyImage"] = cluster.load_image(python_image("drill-proxy")).reference

    def namespaces():
        found = {item["metadata"]["name"]: item for item in cluster.api.items("/api/v1/namespaces")}
        assert "billing" not in found
        return [item for name, item in found.items() if name.startswith("drill-fenced-")]

    with drilling(endless.write(), production, *cluster.flags, "--allow-unfenced") as (process, said):
        (namespace,) = namespaces()
        path = f"/apis/networking.k8s.io/v1/namespaces/{namespace['metadata']['name']}/networkpolicies"
        assert [policy["spec"]["policyTypes"] for policy in cluster.api.items(path)] == [
            ["Ingress", "Egress"]
        ]
        assert namespace["metadata"]["labels"]["pod-security.kubernetes.io/enforce"] == "baseline"
        process.send_signal(signal.SIGINT)
        assert process.wait() == 130
    wait_until(lambda: not namespaces(), "the namespace to go", timeout=300)
    assert "does not enforce it. The job may reach whatever any Pod can" in said


@pytest.mark.provider("local")
def test_where_the_fence_may_not_hold_nothing_of_the_users_is_started(cluster, endless, monkeypatch):
    endless.drill["images"] = {"postgres": {"builtin": "busybox"}}
    endless.cronjob["metadata"]["name"] = "unfenced"
    monkeypatch.setattr(cluster, "has_route_out", True)
    with (
        pytest.raises(CronproofError, match="--allow-unfenced"),
        open_drills(endless.write(), cluster, keep=True),
    ):
        pass
    names = (item["metadata"]["name"] for item in cluster.api.items("/api/v1/namespaces"))
    (kept,) = (name for name in names if name.startswith("drill-unfenced-"))
    pods = cluster.api.items(f"/api/v1/namespaces/{kept}/pods")
    assert [pod["metadata"]["name"] for pod in pods] == ["cronproof-proxy"]
    cluster.api.request("DELETE", f"/api/v1/namespaces/{kept}")
