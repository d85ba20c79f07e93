import json
import os
import shutil
import subprocess
import sys
import threading
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from cronproof.cli import main
from cronproof_e2e.clusters import pod_spec
from cronproof_e2e.commands import run
from cronproof_e2e.images import busybox_image
from cronproof_e2e.programs.debian import unpacked
from harness.monitoring import _free_port, _serve


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def serve(stack):
    """Runs a program until the test ends. `{port}` in a flag is a free port, on which it must answer."""

    def serve(program, *flags, ready):
        def filled(port):
            return [str(flag).format(port=port, spare=_free_port()) for flag in flags]

        return stack.enter_context(_serve(program, filled, ready))

    return serve


def alertmanager_command():
    if installed := shutil.which("prometheus-alertmanager") or shutil.which("alertmanager"):
        return [Path(installed)]
    # Debian's build reads its templates from /usr/share, so it gets its own, which nobody else sees.
    usr = unpacked("prometheus-alertmanager") / "usr"
    unshare = [Path("unshare"), "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    if run(*unshare, "true", check=False).returncode:
        pytest.skip("needs Alertmanager on PATH, or the right to make a mount namespace")
    script = 'mount --bind "$0/share" /usr/share && exec "$0/bin/prometheus-alertmanager" "$@"'
    return [*unshare, "sh", "-c", script, usr]


@pytest.fixture
def alertmanager(serve, stack, tmp_path):
    """A real one, and the alerts that its webhook has been sent."""
    received = []

    class Webhook(BaseHTTPRequestHandler):
        def do_POST(self):
            received.extend(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["alerts"])
            self.send_response_only(200)
            self.end_headers()

    webhook = stack.enter_context(HTTPServer(("127.0.0.1", 0), Webhook))
    threading.Thread(target=webhook.serve_forever, args=[0.1], daemon=True).start()
    stack.callback(webhook.shutdown)
    pager = {"name": "pager", "webhook_configs": [{"url": f"http://127.0.0.1:{webhook.server_port}"}]}
    route = {"receiver": "nobody", "group_by": ["..."], "group_wait": "1s", "group_interval": "1s"}
    route["routes"] = [{"receiver": "pager", "matchers": ["severity=critical"]}]
    config = tmp_path / "alertmanager.yaml"
    config.write_text(json.dumps({"route": route, "receivers": [pager, {"name": "nobody"}]}))
    flags = [
        f"--config.file={config}",
        f"--storage.path={tmp_path}/alertmanager",
        "--cluster.listen-address=",
    ]
    listen = "--web.listen-address=127.0.0.1:{port}"
    return serve(*alertmanager_command(), *flags, listen, ready="/-/ready"), received


@pytest.fixture
def command(namespace):
    """The words of a real command, aimed at the test's namespace."""

    def command(*words, flags=namespace.cluster.flags):
        return [sys.executable, "-m", "cronproof", *map(str, [*words, *flags]), "-n", namespace.name]

    return command


@pytest.fixture
def cronproof(command, capsys):
    """In this process, which spares each command the import of the cluster's client."""

    def cronproof(*words, code=0, **options):
        capsys.readouterr()
        done = subprocess.CompletedProcess(words, main(command(*words, **options)[3:]), *capsys.readouterr())
        assert done.returncode == code, done.stdout + done.stderr
        return done

    return cronproof


@pytest.fixture
def latest():
    """The last slot of the jobs that `hourly` makes. Their next is 58 minutes away."""
    return datetime.now(UTC).replace(second=0, microsecond=0) - timedelta(minutes=2)


@pytest.fixture
def hourly(namespace, latest):
    image = namespace.cluster.load_image(busybox_image())

    def hourly(name, script="echo $CRONJOB_SLOT", *, job=(), pod=(), container=(), notes=(), **spec):
        pod = pod_spec(image.reference, ["sh", "-c", script]) | dict(pod)
        pod["containers"][0] |= dict(container)
        spec = {"schedule": f"{latest.minute} * * * *", "concurrencyPolicy": "Forbid", **spec}
        spec["jobTemplate"] = {"spec": {"backoffLimit": 0, "template": {"spec": pod}} | dict(job)}
        metadata = {"name": name, "labels": {"team": "billing"}, "annotations": dict(notes)}
        return namespace.apply(
            {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": metadata, "spec": spec}
        )

    return hourly


@pytest.fixture
def as_editor(namespace, tmp_path):
    """Flags for a user like the built-in role `edit`, which may not write a CronJob's status."""
    namespace.kubectl(
        "create",
        "role",
        "edit",
        "--verb=get,list,watch,create,patch,delete",
        "--resource=cronjobs,jobs,pods,pods/log",
    )
    namespace.kubectl("create", "rolebinding", "edit", "--role=edit", "--user=ana")
    config = json.loads(namespace.kubectl("config", "view", "--minify", "--flatten", "--output=json").stdout)
    config["users"][0]["user"]["as"] = "ana"
    (tmp_path / "editor").write_text(json.dumps(config))
    return ["--kubeconfig", tmp_path / "editor"]
