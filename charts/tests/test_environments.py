"""The files that ship: values.yaml, the environments and the examples."""

import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ENVIRONMENTS = sorted(ROOT.glob("charts/cronjobs/values-*.yaml"))
EXAMPLES = sorted(ROOT.glob("examples/values/*.yaml"))
PROD = ROOT / "charts/cronjobs/values-prod.yaml"
BUILTIN = {
    "cost-settlement-dispatcher": ("*/15 * * * *", "cronjobs.dispatcher"),
    "cost-settlement-processor": ("*/30 * * * *", "cronjobs.processor"),
    "offboarding-retention-expiry": ("0 0 * * *", "cronjobs.retention"),
}


def strict_findings(manifests):
    command = [sys.executable, "-m", "cronproof", "lint", "--profile", "strict", "-"]
    done = subprocess.run(command, input=manifests, capture_output=True, text=True, check=False)
    return done.stdout + done.stderr if done.returncode else ""


@pytest.mark.parametrize("values", ENVIRONMENTS + EXAMPLES, ids=lambda path: path.stem)
def test_each_file_passes_helm_lint_and_renders_the_same_on_helm_3_and_4(helm3, helm4, values):
    for helm in (helm3, helm4):
        done = helm.run("lint", "--strict", helm.chart, "-f", values)
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
    release = helm3.render("-f", values)
    assert release.objects == helm4.render("-f", values).objects
    assert set(release.jobs) == ({values.stem} if values in EXAMPLES else set(BUILTIN))
    assert "EXAMPLE IMAGE" in values.read_text()


def test_no_file_has_a_strict_finding_alone_or_combined(helm3):
    examples = [f"--values={path}" for path in EXAMPLES]
    combinations = [[f"--values={path}", *examples, "--set=builtinJobs=true"] for path in ENVIRONMENTS] + [
        examples
    ]
    releases = [helm3.render(*files, release=f"r{n}") for n, files in enumerate(combinations)]
    assert [len(release.jobs) for release in releases] == [6, 6, 6, 3]
    assert strict_findings("".join(release.text for release in releases)) == ""


def test_a_new_job_has_no_strict_finding_whatever_its_schedule(helm3):
    schedules = ["* * * * *", "*/3 * * * *", "@hourly", "30 9 * * 1-5", "@weekly", "@monthly", "0 5 1 */3 *"]
    jobs = {f"j{n}": {"schedule": schedule} for n, schedule in enumerate(schedules)}
    jobs["helped"] = {"initContainers": [{"name": "migrate"}], "sidecars": [{"name": "proxy"}]}
    jobs["indexed"] = {"completionMode": "Indexed", "completions": 4, "backoffLimitPerIndex": 1}
    jobs["zoned"] = {"schedule": "0 9 * * *", "timeZone": "Europe/Berlin"}
    assert strict_findings(helm3.render_jobs(jobs).text) == ""


def test_an_image_is_all_the_builtin_jobs_need_and_prod_keeps_their_schedules(helm):
    for release in (helm.render(values={"image": helm.image}), helm.render("-f", PROD)):
        found = {name: (j.spec["schedule"], j.container["command"]) for name, j in release.jobs.items()}
        assert found == {name: (when, ["python", "-m", module]) for name, (when, module) in BUILTIN.items()}
        assert {job.spec["timeZone"] for job in release.jobs.values()} == {"Etc/UTC"}


def test_an_example_adds_to_an_environment_in_either_order(helm):
    assert set(helm.render("-f", PROD, "-f", EXAMPLES[0]).jobs) == {EXAMPLES[0].stem}
    first = helm.render("-f", PROD, "-f", EXAMPLES[0], "--set=builtinJobs=true")
    assert set(first.jobs) == {*BUILTIN, EXAMPLES[0].stem}
    assert {name for name, job in first.jobs.items() if "credentials" in str(job.container)} == set(BUILTIN)
    assert first.objects == helm.render("-f", EXAMPLES[0], "-f", PROD, "--set=builtinJobs=true").objects


@pytest.mark.parametrize("files", [[], ["-f", PROD]], ids=["alone", "prod"])
def test_values_that_add_a_job_are_asked_about_the_builtin_ones(helm, files):
    def values(builtin=None, **release):
        jobs = dict.fromkeys(BUILTIN, builtin) if builtin else {}
        return {"image": helm.image, "jobs": jobs | {"own": {"schedule": "@daily", "command": []}}, **release}

    for silent in (values(), values({"schedule": "@daily"}), values(defaults={"enabled": True})):
        assert "Set builtinJobs: false for no" in helm.refusal(*files, values=silent).partition("\n")[0]
    both = values(builtinJobs=False, defaults={"enabled": True})
    assert "Remove one of the two" in helm.refusal(*files, values=both)
    for off in (values(builtinJobs=False), values({"enabled": False})):
        assert set(helm.render(*files, values=off).jobs) == {"own"}
    for on in (values(builtinJobs=True), values({"enabled": True}, builtinJobs=False)):
        assert set(helm.render(*files, values=on).jobs) == {"own", *BUILTIN}


@pytest.mark.parametrize("values", ENVIRONMENTS, ids=lambda path: path.stem)
def test_the_builtin_jobs_require_their_secret_and_read_their_slot(helm3, values):
    for job in helm3.render("-f", values).jobs.values():
        assert {"secretRef": {"name": "cronjobs-credentials"}} in job.container["envFrom"]
        assert job.cronjob["metadata"]["annotations"]["cronproof/reads-slot"] == "true"


def test_schema_and_reference_are_current():
    command = [sys.executable, ROOT / "scripts/generate_chart_values.py", "--check"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
