"""Prometheus, kube-state-metrics and the Pushgateway as processes on 127.0.0.1, for tests and benchmarks."""

import json
import socket
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from cronproof.support.errors import CronproofError
from cronproof_e2e.waiting import wait_until
from harness import programs


@dataclass(frozen=True)
class MonitoringServer:
    address: str
    pid: int

    @property
    def url(self) -> str:
        return f"http://{self.address}"

    def get(self, path: str) -> tuple[int, bytes]:
        with closing(HTTPConnection(self.address, timeout=60)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read()

    def api(self, endpoint: str, **parameters: object) -> Any:
        """The data of an answer from Prometheus' HTTP API."""
        status, body = self.get(f"/api/v1/{endpoint}?{urlencode(parameters)}")
        if status != 200:
            raise CronproofError(f"Prometheus answered {status} to {parameters}: {body.decode()}")
        return json.loads(body)["data"]


def run_prometheus(
    folder: Path, rule_files: Sequence[Path] = (), targets: Mapping[str, str] = {}, interval: str = "2s"
) -> AbstractContextManager[MonitoringServer]:
    """`targets` gives each scrape job's address. The data, old or new, is in `folder`/data."""
    config = {
        "global": {"scrape_interval": interval, "evaluation_interval": interval},
        "rule_files": [str(file) for file in rule_files],
        "scrape_configs": [
            {"job_name": job, "honor_labels": True, "static_configs": [{"targets": [address]}]}
            for job, address in targets.items()
        ],
    }
    (folder / "prometheus.yaml").write_text(json.dumps(config))
    flags = [f"--config.file={folder}/prometheus.yaml", f"--storage.tsdb.path={folder}/data"]
    return _serve(programs.prometheus(), lambda port: [*flags, _listen(port)], "/-/ready")


def run_pushgateway() -> AbstractContextManager[MonitoringServer]:
    # Debian's build keeps its metrics in /var/lib unless told otherwise.
    return _serve(programs.pushgateway(), lambda port: ["--persistence.file=", _listen(port)], "/-/ready")


def run_kube_state_metrics(kubeconfig: Path, namespace: str) -> AbstractContextManager[MonitoringServer]:
    """For the CronJobs, Jobs and Pods of one namespace, in the kubeconfig's current context."""

    def flags(port: int) -> list[str]:
        scope = [f"--kubeconfig={kubeconfig}", f"--namespaces={namespace}", "--resources=cronjobs,jobs,pods"]
        telemetry = ["--telemetry-host=127.0.0.1", f"--telemetry-port={_free_port()}"]
        return [*scope, "--host=127.0.0.1", f"--port={port}", *telemetry]

    return _serve(programs.kube_state_metrics(), flags, "/healthz")


def _listen(port: int) -> str:
    return f"--web.listen-address=127.0.0.1:{port}"


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def _serve(program: Path, flags: Callable[[int], list[str]], ready_path: str) -> Iterator[MonitoringServer]:
    port = _free_port()
    with (
        tempfile.TemporaryFile("a+") as log,
        subprocess.Popen([program, *flags(port)], stdout=log, stderr=log) as process,
    ):
        server = MonitoringServer(f"127.0.0.1:{port}", process.pid)

        def is_ready() -> bool:
            if process.poll() is not None:
                log.seek(0)
                raise CronproofError(
                    f"{program.name} exited with {process.returncode}:\n{log.read()[-2000:]}"
                )
            try:
                return server.get(ready_path)[0] == 200
            except (OSError, HTTPException):
                return False

        try:
            wait_until(is_ready, f"{program.name} to be ready")
            yield server
        finally:
            process.kill()
