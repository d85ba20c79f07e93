"""The servers and the jobs as plain processes on loopback."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psycopg

from cronproof_e2e.programs import conda_program
from cronproof_e2e.waiting import wait_until

from . import JOBS_FOLDER
from .world import REDIS_DATABASES, Servers

# PostgreSQL refuses root. In a user namespace it has another id, and can still read root's cache folder.
NOT_ROOT = ["unshare", "--user", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextmanager
def local_servers() -> Iterator[Servers]:
    postgres, redis, meter = free_port(), free_port(), free_port()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cronjobs-")))
        output = stack.enter_context((folder / "log").open("w"))

        def serve(port: int, *command: object, stop: int = signal.SIGTERM) -> None:
            process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=output, stderr=output)
            stack.callback(process.wait, 60)
            stack.callback(process.send_signal, stop)

            def listening() -> bool:
                if process.poll() is not None:
                    raise RuntimeError(f"{command} ended:\n{(folder / 'log').read_text()}")
                with socket.socket() as probe:
                    return probe.connect_ex(("127.0.0.1", port)) == 0

            wait_until(listening, f"port {port}")

        initdb = [*NOT_ROOT, str(conda_program("postgresql", "initdb")), "--no-sync", "--locale=C"]
        initdb += ["--encoding=UTF8", "--auth=trust", "--username=postgres", str(folder / "data")]
        subprocess.run(initdb, check=True, stdout=output)
        options = ["-D", "data", "-h", "127.0.0.1", "-p", postgres, "-k", "", "--fsync=off"]
        # After SIGTERM it would wait for its clients. SIGINT would not stop the meter in a background job.
        serve(postgres, *NOT_ROOT, conda_program("postgresql", "postgres"), *options, stop=signal.SIGINT)
        options = ["--bind", "127.0.0.1", "--port", redis, "--save", "", "--databases", REDIS_DATABASES]
        serve(redis, conda_program("redis", "redis-server"), *options)
        serve(meter, sys.executable, JOBS_FOLDER / "billing_meter.py", "127.0.0.1", meter)
        wait_until(lambda: psycopg.pq.PGconn.ping(b"host=127.0.0.1 port=%d" % postgres) == 0, "PostgreSQL")
        yield Servers(*(f"127.0.0.1:{port}" for port in (postgres, redis, meter)))


class Process:
    """A job, started as the chart starts it."""

    def __init__(self, job: str, env: Mapping[str, str]) -> None:
        self._output = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        command = [sys.executable, "-m", f"cronjobs.{job}"]
        self.process = subprocess.Popen(
            command, cwd=JOBS_FOLDER, env=env, stdout=self._output, stderr=self._output
        )

    def text(self) -> str:
        return os.pread(self._output.fileno(), 1 << 24, 0).decode()

    def log(self, event: str) -> list[dict[str, Any]]:
        """Every line must be JSON, on stderr too."""
        lines = [json.loads(line) for line in self.text().split("\n")[:-1]]
        return [line for line in lines if line["event"] == event]

    def wait(self) -> int:
        return self.process.wait(120)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def close(self) -> None:
        self.kill()
        self._output.close()
