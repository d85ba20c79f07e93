import os
import pty
import subprocess
import sys

import pytest
from lint_support import FAULTS, cronjob

import cronproof
from cronproof.linting.rules import catalogue


@pytest.mark.parametrize(
    ("file", "codes"),
    [
        ("00-clean", (0, 0, 0)),
        ("24-no-backoff-limit", (0, 0, 1)),
        ("05-no-timezone", (0, 1, 1)),
        ("08-six-fields", (1, 1, 1)),
    ],
)
def test_exit_codes_follow_the_profile(run, file, codes):
    profiles = ("valid", "recommended", "strict")
    assert tuple(run("lint", FAULTS / f"{file}.yaml", "--profile", name).code for name in profiles) == codes


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ((), "name a file"),
        (("absent.yaml",), "cannot open absent.yaml"),
        ((".", "-f", "values.yaml"), "need a chart"),
        ((".", "--kube-version", "1.26"), "1.27 or later"),
        ((".", "--fix", "--zone", "Europe/Berlinn"), "did you mean `Europe/Berlin`"),
        ((".", "--unsafe-fixes"), "need --fix"),
        ((".", "--context", "prod"), "need --cluster"),
        ((".", "--baseline", "absent.json"), "cannot open absent.json"),
        (("--cluster", "--kubeconfig", "absent"), "cannot load the kubeconfig"),
    ],
)
def test_what_cannot_be_done_exits_2(write, run, words, reason):
    ran = run("lint", *words)
    assert (ran.code, ran.out) == (2, "")
    assert reason in ran.err


@pytest.mark.parametrize("name", ["text", "json", "sarif", "junit", "github"])
def test_finding_no_cronjob_is_said(write, run, name):
    write("web.yaml", {"apiVersion": "apps/v1", "kind": "Deployment"})
    ran = run("lint", ".", "--format", name)
    assert (ran.code, "No CronJob was checked" in ran.out + ran.err) == (0, True)
    assert run("lint", ".", "--format", name, "--require-cronjobs").code == 2


def test_rules_are_listed_and_described(run):
    assert [line.split()[0] for line in run("rules").out.splitlines()[1:]] == list(catalogue())
    assert "timeZone: Etc/UTC" in run("rules", "time-zone").out
    assert "did you mean `time-zone`" in run("rules", "timezone").err


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_a_terminal_gets_colour_and_progress(write, variables, coloured):
    write("jobs.yaml", ((FAULTS / "00-clean.yaml").read_text() + "#" * 100_000 + "\n---\n") * 8)
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | variables
    with subprocess.Popen(
        [sys.executable, "-m", "cronproof", "lint", "."], stdout=theirs, stderr=theirs, env=environment
    ):
        shown = b""
        while b"Checked" not in shown:
            shown += os.read(ours, 65536)
    assert (b"\x1b[1;33m" in shown, b"Checking... " in shown) == (coloured, True)


def test_lint_loads_no_heavy_package(write):
    write("job.yaml", cronjob())
    code = "import sys; from cronproof.cli import main; main(['lint', '.']); print(*sys.modules)"
    loaded = set(
        subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout.split()
    )
    assert loaded.isdisjoint(
        {"kubernetes", "jsonschema", "croniter", "yaml", "dataclasses", "cronproof_e2e", "cronproof_alerts"}
    )


def test_a_missing_extra_gives_the_command_that_installs_it(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "kubernetes", None)
    assert "pip install '.[cluster]'" in run("lint", "--cluster").err


def test_completion_works_in_bash(run):
    ask = 'COMP_WORDS=(cronproof lint --profile str); COMP_CWORD=3; _shtab_cronproof; echo "${COMPREPLY[@]}"'
    script = f"{run('completion', 'bash').out}\n{ask}"
    assert subprocess.run(["bash", "-c", script], capture_output=True, text=True).stdout == "strict\n"
    assert all("unsafe-fixes" in run("completion", shell).out for shell in ("zsh", "fish"))


def test_the_public_names():
    assert cronproof.__all__ == ["CronproofError", "Finding", "Report", "Schedule", "ScheduleError", "lint"]
