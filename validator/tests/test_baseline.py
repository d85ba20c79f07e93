import json
import re
from xml.etree import ElementTree

import pytest
from lint_support import DATA, REMOVED, as_yaml, container, cronjob

OLD = {"spec": {"timeZone": REMOVED}, "job": {"backoffLimit": REMOVED}}
OLD_CONTAINER = container("report", image="job:1")

RULES_IN = {
    "text": lambda out: re.findall(r"^\w+\[(.+?)\]", out, re.MULTILINE),
    "json": lambda out: [found["rule"] for found in json.loads(out)["findings"]],
    "sarif": lambda out: [found["ruleId"] for found in json.loads(out)["runs"][0]["results"]],
    "junit": lambda out: [
        case.get("name").split()[0] for case in ElementTree.fromstring(out).findall(".//failure/..")
    ],
    "github": lambda out: re.findall(r"title=cronproof ([-a-z]+)", out),
}


@pytest.fixture
def job(write, run):
    write(".cronproof.yaml", "version: 1\nrules: {backoff-limit: warning}")
    path = write("k8s/job.yaml", cronjob(**OLD, pod={"containers": [OLD_CONTAINER]}))
    assert run("lint", "k8s", "--write-baseline", "baseline.json").code == 0
    return path


def rules(run, *paths):
    return RULES_IN["json"](run("lint", *paths, "--baseline", "baseline.json", "--format", "json").out)


@pytest.mark.parametrize("name", RULES_IN)
def test_exactly_the_new_fault_fails(job, run, name):
    assert run("lint", "k8s", "--baseline", "baseline.json", "--format", name).code == 0
    containers = [container("added", image="other:1"), OLD_CONTAINER | {"image": "job:2"}]
    job.write_text("# Moved down.\n\n" + as_yaml(cronjob(**OLD, pod={"containers": containers})))
    ran = run("lint", "k8s", "--baseline", "baseline.json", "--format", name)
    assert (ran.code, RULES_IN[name](ran.out)) == (1, ["image-digest"])
    assert "other:1" in ran.out


@pytest.mark.parametrize(
    ("rule", "known", "other"),
    [
        ("invalid-schedule", {"spec": {"schedule": "0 3 * * 7"}}, {"spec": {"schedule": "banana"}}),
        ("image-digest", {"container": {"image": "job:1"}}, {"container": {"image": "Job 1"}}),
        (
            "resources",
            {"pod": {"containers": [container("a") | {"resources": {"requests": {"cpu": "1"}}}]}},
            {"pod": {"containers": [container("a") | {"resources": {"limits": {"memory": "1Gi"}}}]}},
        ),
    ],
)
def test_another_fault_at_the_same_field_is_not_hidden(write, run, rule, known, other):
    write("job.yaml", cronjob(**known))
    run("lint", "job.yaml", "--profile", "strict", "--write-baseline", "baseline.json")
    assert rules(run, "job.yaml", "--profile", "strict") == []
    write("job.yaml", cronjob(**other))
    assert rule in rules(run, "job.yaml", "--profile", "strict")


def test_it_works_from_another_folder(job, run, monkeypatch):
    monkeypatch.chdir(job.parent)
    ran = run("lint", job, "--baseline", "../baseline.json")
    assert (ran.code, "3 findings in the baseline" in ran.out) == (0, True)


def test_entries_that_no_longer_apply_are_noted(job, write, run):
    write("other.yaml", cronjob())
    assert rules(run, "other.yaml") == rules(run, "k8s", "--profile", "valid") == []
    write("k8s/job.yaml", cronjob(**OLD))
    ran = run("lint", "k8s", "--baseline", "baseline.json")
    assert (ran.code, RULES_IN["text"](ran.out), "baseline.json:5:" in ran.out) == (
        0,
        ["stale-baseline"],
        True,
    )
    job.unlink()
    assert rules(run, "other.yaml") == ["stale-baseline"] * 3


def test_version_1_is_still_read(job, write, run):
    stored = (DATA / "baseline-v1.json").read_text()
    write("baseline.json", stored.replace("\n", "\r\n").encode("utf-16"))
    assert rules(run, "k8s") == []


def test_a_damaged_baseline_is_refused_with_its_line(job, write, run):
    write("baseline.json", '{"version": 1,\n"findings": [\n{"file": "a"}]}')
    ran = run("lint", "k8s", "--baseline", "baseline.json")
    assert (ran.code, "baseline.json:3" in ran.err) == (2, True)


def test_only_a_baseline_is_ever_replaced(job, run):
    text = job.read_text()
    assert (run("lint", "--write-baseline", job, "k8s").code, job.read_text()) == (2, text)
    assert run("lint", "k8s", "--write-baseline", "baseline.json").code == 0


def test_a_file_that_cannot_be_read_is_not_excused(job, run):
    job.with_name("broken.yaml").write_text("kind: CronJob\nspec:\n  schedule: */5 * * * *\n")
    ran = run("lint", "k8s", "--write-baseline", "baseline.json")
    assert "broken.yaml is not recorded, and will still fail" in ran.err
    assert rules(run, "k8s") == ["yaml-syntax"]
