"""The examples' scripts, as rendered, run against a real PostgreSQL."""

import json
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg
import pytest

from cronproof_e2e.programs import conda_prefix
from cronproof_e2e.waiting import wait_until

# PostgreSQL refuses root. In a user namespace it has another id, and can still read root's cache folder.
NOT_ROOT = ["unshare", "--user", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
PASSWORD = "it's a $ecret"
DUMP = "backup-29000000.dump"


def example(helm, name):
    return helm.render("-f", helm.root / f"examples/values/{name}.yaml")


@pytest.fixture(scope="module")
def programs():
    return conda_prefix("postgresql") / "bin"


@pytest.fixture(scope="module")
def server(programs):
    """An administrator's connection to a server that asks for a password, on a Unix socket alone."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        options = [
            "--no-sync",
            "--locale=C",
            "--auth=scram-sha-256",
            "--username=backup",
            "--pwfile=password",
        ]
        subprocess.run([*NOT_ROOT, programs / "initdb", *options, "data"], cwd=folder, check=True)
        command = [*NOT_ROOT, programs / "postgres", "-D", "data", "-F", "-h", "", "-k", folder]
        with subprocess.Popen(command, cwd=folder) as process:
            try:
                wait_until(lambda: psycopg.pq.PGconn.ping(f"host={folder}".encode()) == 0, "PostgreSQL")
                login = {"host": folder, "user": "backup", "password": PASSWORD, "dbname": "postgres"}
                with psycopg.connect(**login, autocommit=True) as connection:
                    connection.execute(
                        "CREATE TABLE orders AS SELECT 'order-' || generate_series(1, 50) AS id"
                    )
                    yield connection
            finally:
                process.terminate()


@pytest.fixture(scope="module")
def rendered(helm3):
    release = example(helm3, "postgres-backup")
    return release.jobs["postgres-backup"].container["command"], release.all("ConfigMap")[0]["data"]


@pytest.fixture
def backups(tmp_path):
    """The volume, with a dump from a month ago and one from today."""
    folder = tmp_path / "backups"
    folder.mkdir()
    (folder / "recent.dump").touch()
    (folder / "old.dump").touch()
    os.utime(folder / "old.dump", (time.time() - 30 * 86400,) * 2)
    return folder


@pytest.fixture
def start(rendered, server, programs, backups, tmp_path):
    command, config = rendered
    assert "$$" not in command[-1], "Kubernetes would turn it into $"
    # Only what the example says that its image needs, so that the machine's own aws is never found.
    (tmp_path / "bin").mkdir()
    for name in ("bash", "find", "mv", "rm", "sleep"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    (tmp_path / "bin/pg_dump").symlink_to(programs / "pg_dump")
    env = config | {"PATH": str(tmp_path / "bin"), "JOB_NAME": "backup-29000000", "BACKUP_DIR": str(backups)}
    env |= {
        "PGHOST": server.info.host,
        "PGDATABASE": "postgres",
        "PGPASSWORD": PASSWORD,
        "RETRY_SECONDS": "0",
    }

    def start(**changes):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, env=env | changes, text=True, **pipes)

    return start


def finish(process):
    output, _ = process.communicate(timeout=60)
    return process.returncode, output


def names(folder):
    return {path.name for path in folder.iterdir()}


def test_backup_can_be_restored_and_prunes_old_dumps(start, backups, programs):
    assert finish(start()) == (0, f"wrote {backups / DUMP}\n")
    assert names(backups) == {DUMP, "recent.dump"}
    restored = subprocess.check_output([programs / "pg_restore", "--file=-", backups / DUMP], text=True)
    assert restored.count("order-") == 50


def test_backup_retries_until_the_database_is_there(start, server, backups):
    process = start(PGDATABASE="late", RETRY_SECONDS="1", ATTEMPTS="10")
    assert any("attempt 1 of 10 failed" in line for line in process.stdout)
    server.execute("CREATE DATABASE late")
    assert finish(process)[0] == 0
    assert DUMP in names(backups)


def test_backup_gives_up_and_keeps_every_old_dump(start, backups):
    code, output = finish(start(PGPASSWORD="wrong"))
    assert (code, output.count("password authentication failed")) == (75, 5)
    assert names(backups) == {"old.dump", "recent.dump"}


def test_backup_stops_on_sigterm_and_leaves_no_partial_dump(start, server, backups):
    with server.transaction():
        server.execute("LOCK TABLE orders")
        process = start()
        wait_until(lambda: server.execute("SELECT 1 FROM pg_locks WHERE NOT granted").fetchone(), "pg_dump")
        assert f"{DUMP}.partial" in names(backups)
        process.terminate()
        assert finish(process)[0] == 143
    assert names(backups) == {"old.dump", "recent.dump"}


def test_backup_uploads_when_asked(start, backups, tmp_path):
    code, output = finish(start(S3_URI="s3://bucket/db/"))
    assert (code, "no aws command" in output) == (78, True)

    # A stand-in for aws that fails once, then prints its arguments.
    aws = tmp_path / "bin/aws"
    aws.write_text('#!/bin/sh\n[ -e "$0.tried" ] || { : >"$0.tried"; exit 1; }\necho "aws $*"\n')
    aws.chmod(0o755)
    code, output = finish(start(S3_URI="s3://bucket/db/"))
    assert code == 0
    assert f"failed\naws s3 cp --only-show-errors {backups / DUMP} s3://bucket/db/{DUMP}\n" in output


def test_generator_writes_distinct_events(helm3):
    job = example(helm3, "event-generator").jobs["event-generator"]
    env = job.env | {"JOB_NAME": "run-1", "PATH": os.environ["PATH"]}
    lines = subprocess.check_output(job.container["command"], env=env, text=True).splitlines()
    assert list(map(json.loads, lines)) == [{"id": f"run-1-{n}", "source": job.name} for n in range(1, 21)]
