"""cronproof as other tools install and run it."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml
from lint_support import FAULTS, ROOT, cronjob

from cronproof_e2e.programs import conda_program

FAULTY = (FAULTS / "05-no-timezone.yaml").read_text()
IDENTITY = ("-c", "user.name=test", "-c", "user.email=test@example.com")


def call(*command, check=True, **options):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, **options)
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def commit(message):
    call("git", "add", ".")
    call("git", *IDENTITY, "commit", "--quiet", "--allow-empty", "-m", message)
    return call("git", "rev-parse", "HEAD").stdout.strip()


def test_the_action_and_ci_examples_are_well_formed():
    call(sys.executable, "-m", "check_jsonschema", "--builtin-schema", "github-actions", ROOT / "action.yml")
    call(
        sys.executable,
        "-m",
        "check_jsonschema",
        "--builtin-schema",
        "gitlab-ci",
        ROOT / "examples/ci/gitlab-ci.yml",
    )
    call(conda_program("actionlint"), ROOT / "examples/ci/github-workflow.yaml")


@pytest.mark.install
def test_a_plain_wheel_works_outside_the_checkout(write, tmp_path):
    write("job.yaml", FAULTY)
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", ROOT)  # through the sdist
    call(sys.executable, "-m", "venv", "--without-pip", "env")
    pip = (sys.executable, "-m", "pip", "--python", "env/bin/python")
    call(
        *pip,
        "install",
        "--no-compile",
        "--constraint",
        ROOT / "requirements-dev.txt",
        *tmp_path.glob("dist/*.whl"),
    )
    assert "error[time-zone]" in call("env/bin/cronproof", "lint", "job.yaml", check=False).stdout
    assert "04:30" in call("env/bin/cronproof", "explain", "job.yaml").stdout
    assert call("env/bin/cronproof", "simulate", "job.yaml", "--duration", "5m").stdout
    assert "--profile" in call("env/bin/cronproof", "completion", "bash").stdout
    assert "pip install '.[cluster]'" in call("env/bin/cronproof", "lint", "--cluster", check=False).stderr
    assert "pip install '.[drill]'" in call("env/bin/cronproof", "doctor", check=False).stdout


@pytest.mark.install
def test_the_hook_with_the_real_pre_commit(write, tmp_path):
    write("job.yaml", FAULTY)
    call("git", "init", "--quiet")
    call("git", "add", "job.yaml")
    head = call("git", "-C", ROOT, "rev-parse", "HEAD").stdout.strip()
    write(
        ".pre-commit-config.yaml",
        {"repos": [{"repo": str(ROOT), "rev": head, "hooks": [{"id": "cronproof"}]}]},
    )
    hook = (sys.executable, "-m", "pre_commit", "run", "--all-files")
    environment = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "cache")}
    failed = call(*hook, env=environment, check=False)
    assert (failed.returncode, "error[time-zone]" in failed.stdout) == (1, True), failed.stdout
    write("job.yaml", (FAULTS / "00-clean.yaml").read_text())
    assert "Passed" in call(*hook, env=environment).stdout


@pytest.fixture
def action(tmp_path_factory):
    """Runs a step of the action, as if an earlier one had installed cronproof."""
    temporary = tmp_path_factory.mktemp("runner")
    path = f"{sys.prefix}/bin:{conda_program('helm').parent}:{os.environ['PATH']}"
    (temporary / "cronproof.env").write_text(f"export PATH={shlex.quote(path)}")

    def run(name, folder=temporary, **inputs):
        steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
        [step] = [step for step in steps if step.get("id") == name]
        environment = os.environ | dict.fromkeys(step["env"], "") | inputs | {"RUNNER_TEMP": str(folder)}
        return call("bash", "-eo", "pipefail", "-c", step["run"], env=environment, check=False)

    return run


def test_the_actions_script_keeps_inputs_as_text(write, tmp_path, action):
    name = "-job $(touch ran).yaml"
    write(name, FAULTY)
    done = action("lint", PATHS=f"{name}\n", SARIF_FILE="out.sarif", PROFILE="strict")
    assert (done.returncode, done.stdout.startswith(f"::error file={name},line=8")) == (1, True), done.stderr
    assert "time-zone" in (tmp_path / "out.sarif").read_text()
    assert not (tmp_path / "ran").exists()


def test_the_action_does_not_take_a_crash_for_findings(write, tmp_path, action):
    write("bin/cronproof", "#!/bin/sh\necho Traceback >&2\nexit 1\n").chmod(0o755)
    write("cronproof.env", f"export PATH={tmp_path}/bin:{sys.prefix}/bin:$PATH")
    done = action("lint", tmp_path, PATHS=".", SARIF_FILE="out.sarif")
    assert (done.returncode, "crashed" in done.stdout, (tmp_path / "out.sarif").exists()) == (2, True, False)


def test_the_action_checks_what_a_pull_request_feeds(write, tmp_path, action):
    shutil.copytree(ROOT / "examples/gitops", tmp_path, dirs_exist_ok=True)
    call("git", "init", "--quiet")
    commit("base")
    inputs = {"PATHS": ".", "CHANGED_ONLY": "true", "BASE": "HEAD", "REQUIRE_CRONJOBS": "true"}
    assert action("lint", **inputs).returncode == 0
    write("charts/billing/values-staging.yaml", "jobs: [{name: a, schedule: '@daily'}]")
    done = action("lint", **inputs)
    assert (done.returncode, "Checked 1 CronJob" in done.stdout) == (1, True), done.stderr


def test_the_action_writes_what_a_pull_request_does_to_the_summary(write, tmp_path, action):
    job = write("job.yaml", FAULTY)
    call("git", "init", "--quiet")
    commit("base")
    job.unlink()
    summary = tmp_path / "summary.md"
    inputs = {"PATHS": ".", "BASE": "HEAD", "GITHUB_STEP_SUMMARY": str(summary)}
    assert action("diff", DIFF="true", **inputs).returncode == 0
    assert "**Hazard, removed:**" in summary.read_text()
    assert action("diff", DIFF="fail", **inputs).returncode == 1
    assert action("diff", DIFF="true", **inputs | {"PATHS": "missing"}).returncode == 2
    assert "could not compare" in summary.read_text()


def test_the_action_fails_for_a_cronjob_that_it_cannot_check(write, tmp_path, action):
    write(
        "job.jsonnet",
        "{ apiVersion: 'batch/v1', kind: 'CronJob', spec: { schedule: '@daily', jobTemplate: {} } }",
    )
    call("git", "init", "--quiet")
    removed = write("removed.yaml", cronjob())
    commit("base")
    inputs = {"PATHS": ".", "BASE": "HEAD", "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}
    assert action("diff", DIFF="true", **inputs).returncode == 2
    removed.unlink()  # a hazard, which alone would pass
    assert action("diff", DIFF="true", **inputs).returncode == 2
    assert action("lint", SARIF_FILE="out.sarif", **inputs).returncode == 2
    assert "job.jsonnet" in (tmp_path / "out.sarif").read_text()


@pytest.mark.parametrize("checked_out", ["merge", "head"])
def test_the_action_does_not_blame_a_pull_request_for_what_others_pushed(
    write, tmp_path, monkeypatch, action, checked_out
):
    call("git", "init", "--quiet", "--initial-branch=main")
    commits = {"fork": commit("fork")}
    call("git", "switch", "-qc", "change")
    commits["head"] = commit("change")
    call("git", "switch", "-q", "main")
    commits["other"] = commit("someone else's")
    call("git", *IDENTITY, "merge", "--no-ff", "-qm", "merge", "change")
    commits["merge"] = call("git", "rev-parse", "HEAD").stdout.strip()
    # As actions/checkout does it: one commit, fetched by its name.
    call("git", "init", "--quiet", "runner")
    monkeypatch.chdir("runner")
    call("git", "remote", "add", "origin", tmp_path.as_uri())
    call("git", "fetch", "--quiet", "--depth=1", "origin", commits[checked_out])
    call("git", "checkout", "--quiet", "FETCH_HEAD")
    stated, right = ("fork", "other") if checked_out == "merge" else ("other", "fork")
    event = {"EVENT_BASE": commits[stated], "EVENT_HEAD": commits["head"], "GITHUB_SHA": commits["merge"]}
    done = action("base", GITHUB_REF="refs/pull/1/merge", GITHUB_OUTPUT=str(tmp_path / "output"), **event)
    assert (tmp_path / "output").read_text() == f"commit={commits[right]}\n", done.stderr
    call("git", "cat-file", "-e", commits[right])


@pytest.mark.install
def test_the_action_brings_its_own_helm_and_kustomize(write, tmp_path, tmp_path_factory, action):
    shutil.copytree(ROOT / "examples/gitops", tmp_path, dirs_exist_ok=True)
    runner = tmp_path_factory.mktemp("fresh")
    done = action("install", runner, PYTHON=os.path.realpath(sys.executable), GITHUB_ACTION_PATH=str(ROOT))
    assert done.returncode == 0, done.stderr
    done = action("lint", runner, PATHS=".", REQUIRE_RENDERED="true")
    assert (done.returncode, "Checked 5 CronJobs" in done.stdout) == (1, True), done.stderr
