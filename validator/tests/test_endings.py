"""The real process ends cleanly when its output cannot be written, and when it is stopped."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from lint_support import CLEAN_TEXT, FAULTS

from cronproof_e2e.waiting import wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and /proc")

COMMAND = [sys.executable, "-m", "cronproof"]
CALLS = {
    "help": ["lint", "--help"],
    "lint": ["lint", FAULTS / "00-clean.yaml"],
    "long lint": ["lint", FAULTS, "--format", "json"],
    "explain": ["explain", "@daily"],
    "simulate": ["simulate", "--schedule", "@hourly", "--for", "1d"],
}


@pytest.fixture(autouse=True)
def buffered(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)


def redirected(redirection, words, **options):
    command = ["sh", "-c", f'exec "$@" {redirection}', "sh", *COMMAND, *words]
    return subprocess.run(command, **{"stdout": subprocess.PIPE} | options, stderr=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("call", "redirection", "cause"),
    [*((call, ">/dev/full", "No space left") for call in CALLS), ("lint", ">&-", "Bad file")],
)
def test_output_that_cannot_be_written_is_exit_2_and_one_line(call, redirection, cause):
    done = redirected(redirection, CALLS[call])
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert done.stderr.startswith(f"cronproof: cannot write the output: {cause}")


@pytest.mark.parametrize("call", ["help", "lint", "long lint"])
def test_a_closed_pipe_is_quiet(call):
    reader, writer = os.pipe()
    os.close(reader)
    done = redirected("", CALLS[call], stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize("redirection", ["2>/dev/full", "2>&-"])
def test_an_error_that_cannot_be_shown_is_still_exit_2(redirection):
    done = redirected(redirection, ["lint", "absent.yaml"])
    assert (done.returncode, done.stdout) == (2, "")


def test_closed_input_is_an_error():
    done = redirected("<&-", ["lint", "-"])
    assert (done.returncode, done.stderr.count("\n"), "stdin" in done.stderr) == (2, 1, True)


def test_an_internal_error_does_not_read_as_findings():
    script = "import sys, cronproof.cli as cli; cli.command_parser = None; sys.exit(cli.main())"
    done = subprocess.run([sys.executable, "-c", script, "rules"], capture_output=True, text=True)
    assert (done.returncode, "TypeError" in done.stderr) == (2, True)


def is_running(pid):
    try:
        return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return False


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_helm_ends_with_the_command(write, on_path, number):
    def helms():
        lists = Path(f"/proc/{process.pid}/task").glob("*/children")
        children = [pid for each in lists for pid in each.read_text().split()]
        return [pid for pid in children if Path(f"/proc/{pid}/comm").read_text() == "helm\n"]

    on_path("helm")
    write("Chart.yaml", "apiVersion: v2\nname: slow\nversion: 1.0.0")
    write(
        "templates/job.yaml", CLEAN_TEXT + "{{ range until 99999 }}{{ range until 99999 }}{{ end }}{{ end }}"
    )
    with subprocess.Popen([*COMMAND, "lint", "."]) as process:
        wait_until(helms, "helm to start")
        [helm] = helms()
        process.send_signal(number)
    wait_until(lambda: not is_running(helm), "helm to end")


@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_no_worker_outlives_the_command(tmp_path, number, code):
    (tmp_path / "many.yaml").write_text(f"---\n{CLEAN_TEXT}" * 20_000)
    command = [*COMMAND, "lint", tmp_path / "many.yaml", "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        wait_until(children.read_text, "the workers to start")
        workers = children.read_text().split()
        process.send_signal(number)
        assert process.wait() == code
        wait_until(lambda: not any(map(is_running, workers)), "the workers to end")
        assert process.stderr.read() == b""


@pytest.mark.parametrize(("number", "code"), [(signal.SIGTERM, 143), (signal.SIGINT, 130)])
def test_a_signal_between_two_forks_ends_the_command(tmp_path, number, code):
    (tmp_path / "many.yaml").write_text(f"---\n{CLEAN_TEXT}" * 1000)
    script = (
        "import os, signal, sys, cronproof.cli;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"os.register_at_fork(after_in_parent=lambda: os.kill(os.getpid(), {number:d}));"
        "sys.exit(cronproof.cli.main())"
    )
    command = [sys.executable, "-c", script, "lint", tmp_path / "many.yaml", "--jobs", "2"]
    done = subprocess.run(command, capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, done.stderr) == (code, b"", b"")
