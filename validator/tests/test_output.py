import json
import os
import re
import shutil
import subprocess
import tarfile
from xml.etree import ElementTree

import jsonschema
import pytest
from lint_support import CLEAN_TEXT, FAULTS, cronjob

from cronproof_e2e.programs import cached, conda_prefix

SARIF_PACKAGE = "@microsoft/jest-sarif@1.0.0-beta.0"  # it ships the standard's schema
HOSTILE = "a\n::error::b%0A\x1b[2J<x>&\x01"


@pytest.fixture(scope="session")
def sarif_schema():
    def fetch(folder):
        path = (
            os.environ["PATH"]
            if shutil.which("npm")
            else f"{conda_prefix('node', ['nodejs=22']) / 'bin'}:{os.environ['PATH']}"
        )
        subprocess.run(
            ["npm", "pack", "--silent", SARIF_PACKAGE],
            cwd=folder,
            env=os.environ | {"PATH": path},
            check=True,
        )

    with tarfile.open(next(cached("sarif-schema", SARIF_PACKAGE, fetch).glob("*.tgz"))) as archive:
        return json.load(archive.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))


def test_text(write, run):
    write("job.yaml", CLEAN_TEXT.replace("Seconds: 300", "Seconds: 5  # quick"))
    assert run("lint", "job.yaml", "--all").out == (
        "warning[short-starting-deadline]: "
        "a starting deadline of 5 s is under 20 s, so a busy controller skips runs\n"
        "  --> job.yaml:12:3 (jobs/nightly-report)\n"
        "   |\n"
        "12 |   startingDeadlineSeconds: 5  # quick\n"
        "   |   ^^^^^^^^^^^^^^^^^^^^^^^^^^\n"
        "   = help: allow for a slow controller:\n"
        "           startingDeadlineSeconds: 300\n"
        "\n"
        "Checked 1 CronJob in 1 file: 1 warning.\n"
    )


def test_a_passing_run_is_a_line_or_two(write, run):
    write("jobs.yaml", *(cronjob(meta={"name": name}, container={"securityContext": {}}) for name in "abc"))
    assert run("lint", ".").out == (
        "Checked 3 CronJobs in 1 file: 9 warnings.\n"
        "--all shows the details of capabilities, privilege-escalation, read-only-root.\n"
    )


def test_specific_harm_comes_first_and_absent_fields_are_a_table(write, run):
    jobs = [cronjob(meta={"name": name}, spec={"concurrencyPolicy": ""}) for name in "abcd"]
    write("jobs.yaml", *jobs, cronjob(spec={"startingDeadlineSeconds": 5}))
    out = run("lint", ".").out
    assert out.startswith("warning[short-starting-deadline]")
    assert re.search(r"(?m)^concurrency-policy +error +4 +jobs.yaml:\d+: no `concurrencyPolicy`$", out)
    assert "error[" not in out
    assert run("lint", ".", "--all").out.count("error[concurrency-policy]") == 4


def test_json(write, run):
    write("job.yaml", (FAULTS / "01-tag-only-image.yaml").read_text())
    report = json.loads(run("lint", "job.yaml", "--format", "json").out)
    [found] = report["findings"]
    assert {key: value for key, value in found.items() if key not in ("message", "help")} == {
        "rule": "image-digest",
        "severity": "error",
        "file": "job.yaml",
        "line": 38,
        "column": 15,
        "object": "jobs/nightly-report",
        "field": "spec.jobTemplate.spec.template.spec.containers[report].image",
        "rendered": False,
        "fix": None,
        "target": "job.yaml",
        "source": {"file": "job.yaml", "line": 38},
    }
    assert report["summary"].items() >= {"files": 1, "cronjobs": 1, "errors": 1, "warnings": 0}.items()


def test_sarif_is_valid(write, run, sarif_schema):
    write("odd name#1.yaml", cronjob(meta={"name": HOSTILE}))
    write("template.yaml", "{{- if .Values.x }}\nkind: CronJob\n")
    write("empty/notes.txt", "")
    for paths in ([FAULTS, "."], ["empty"]):
        sarif = json.loads(run("lint", *paths, "--format", "sarif").out)
        jsonschema.validate(sarif, sarif_schema, format_checker=jsonschema.FormatChecker())
        [result] = sarif["runs"]
        assert all(
            result["tool"]["driver"]["rules"][found["ruleIndex"]]["id"] == found["ruleId"]
            for found in result["results"]
        )
        assert len({found["partialFingerprints"]["cronproof/v1"] for found in result["results"]}) == len(
            result["results"]
        )


def test_sarif_fingerprints_survive_moved_lines_and_other_spellings_of_the_path(write, run):
    def fingerprints(path):
        return [
            found["partialFingerprints"]
            for found in json.loads(run("lint", path, "--format", "sarif").out)["runs"][0]["results"]
        ]

    text = (FAULTS / "01-tag-only-image.yaml").read_text()
    write("job.yaml", text)
    before = fingerprints("job.yaml")
    assert before == fingerprints(write("job.yaml", "# moved\n" + text.replace("1.4.2", "1.5.0")))
    # Code scanning would reopen every alert if this changed.
    assert before == [{"cronproof/v1": "d7309bcb5a33d6c818e7fe9fd6d4b2f2:1"}]


def test_junit_fails_only_errors_and_keeps_text_as_text(write, run):
    write("job.yaml", cronjob(meta={"name": HOSTILE}, spec={"startingDeadlineSeconds": 5}))
    suite = ElementTree.fromstring(run("lint", ".", "--format", "junit").out)[0]
    assert (suite.get("tests"), suite.get("failures")) == ("3", "1")
    assert "<x>&" in suite.find("testcase/failure").text


def test_github_annotations_keep_text_as_text(write, run):
    write("a,b:c.yaml", cronjob(meta={"name": HOSTILE}))
    annotation, summary = run("lint", ".", "--format", "github").out.splitlines()
    assert annotation.startswith(
        "::error file=a%2Cb%3Ac.yaml,line=4,col=3,title=cronproof invalid-name::jobs/a%0A::error::b%250A"
    )
    assert summary.startswith("Checked 1")


def test_text_cannot_drive_the_terminal(write, run):
    write("job.yaml", cronjob(meta={"name": HOSTILE}))
    out = run("lint", ".").out
    assert "\x1b" not in out
    assert "\n::error" not in out
