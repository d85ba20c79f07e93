import asyncio
import socket
import threading
from contextlib import nullcontext
from functools import partial
from pathlib import Path

import pytest
import yaml

from cronproof_e2e.drill.proxy import forwarder
from cronproof_e2e.drill.proxy.proxy import Proxy
from cronproof_e2e.drill.proxy.relay import Destination
from cronproof_e2e.drill.servers.base import Upstream

JOBS = Path(__file__).with_name("jobs")
REPORTED = yaml.safe_load(Path(__file__).with_name("reported.yaml").read_text())


class Draft:
    """The files in jobs/ as data. A test changes them, and then writes them out."""

    def __init__(self, folder):
        self.folder = folder
        self.drill = yaml.safe_load((JOBS / "drill.yaml").read_text())
        self.objects = list(yaml.safe_load_all((JOBS / "manifests.yaml").read_text()))
        self.cronjob, self.service, self.database = self.objects
        self.job = self.cronjob["spec"]["jobTemplate"]["spec"]
        self.pod = self.job["template"]["spec"]
        self.container = self.pod["containers"][0]
        self.scripts = {"common.sh": (JOBS / "common.sh").read_text()}
        self.objects.append(
            {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "job"}, "data": self.scripts}
        )
        self.use("sound")

    def use(self, job):
        self.scripts["job.sh"] = (JOBS / f"{job}.sh").read_text()

    def share_a_volume(self):
        spec = {"accessModes": ["ReadWriteMany"], "resources": {"requests": {"storage": "1Gi"}}}
        self.objects.append(
            {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": spec}
        )
        self.pod["volumes"].append({"name": "data", "persistentVolumeClaim": {"claimName": "data"}})
        self.container["volumeMounts"].append({"name": "data", "mountPath": "/data"})

    def use_reported(self, name, twin):
        pair, kind = REPORTED["pairs"][name], "redis" if "redis" in REPORTED["pairs"][name] else "postgres"
        self.scripts["job.sh"] = REPORTED["common"] + pair[twin]
        del self.objects[1:3], self.scripts["common.sh"]
        self.container["image"] = kind
        self.drill = {"version": 1, "cronjob": self.drill["cronjob"], "images": {kind: {"builtin": kind}}}
        self.drill |= {"fakes": {"api.example.com": {"idempotencyKey": {"header": "Key"}}}, "servers": {}}
        setup = self.drill["setup"] = []
        if "sql" in pair:
            self.drill["servers"]["database"] = "postgres"
            setup.append({"in": "database", "run": ["psql", "-c", pair["sql"]]})
        if "redis" in pair:
            self.drill["servers"]["cache"] = "redis"
            setup.append({"in": "cache", "run": f"redis-cli {pair['redis']}"})
        if "files" in pair:
            self.share_a_volume()
            setup.append({"in": "job", "run": pair["files"]})

    def write(self):
        (self.folder / "manifests.yaml").write_text(yaml.safe_dump_all(self.objects, sort_keys=False))
        (self.folder / "drill.yaml").write_text(yaml.safe_dump(self.drill, sort_keys=False))
        return str(self.folder / "drill.yaml")

    def write_only_a_job(self, image, command, **keys):
        self.objects[1:] = []
        del self.pod["volumes"], self.container["volumeMounts"]
        self.container.update(image="job", command=command)
        self.drill = {"version": 1, "cronjob": self.drill["cronjob"], "images": {"job": image}, **keys}
        return self.write()

    def where(self, file, text):
        """FILE:LINE of the first line that has the text."""
        lines = (self.folder / file).read_text().split("\n")
        return f"{self.folder / file}:{next(n for n, line in enumerate(lines, 1) if text in line)}:"


@pytest.fixture
def draft(tmp_path):
    return Draft(tmp_path)


@pytest.fixture
def proxy():
    """With its forwarder on loopback, in another thread."""
    near, far = socket.socketpair()

    async def forward():
        await forwarder.serve(*await asyncio.open_connection(sock=far), host="127.0.0.1")

    thread = threading.Thread(target=lambda: asyncio.run(forward()), daemon=True)
    thread.start()
    yield (made := Proxy(near))
    made.close()
    thread.join()


@pytest.fixture
def listen(proxy):
    """Gives a port of the proxy that leads to a port on loopback."""

    def listen(port, protocol, name="server", caller="first"):
        dial = partial(proxy.dial, Upstream("127.0.0.1", int(port)))
        return proxy.listen(0, caller, Destination(name, lambda _: protocol(), dial, None))

    return listen


@pytest.fixture
def local_provider(monkeypatch):
    """For `--check`, on a machine that may not be able to start a cluster."""
    monkeypatch.setattr("cronproof_e2e.clusters.providers.obstacle_of", lambda _: None)


@pytest.fixture
def on_cluster(cluster, monkeypatch):
    """Has the command use the run's cluster in place of a new one."""
    monkeypatch.setattr("cronproof_e2e.drill.command.open_cluster", lambda _: nullcontext(cluster))
