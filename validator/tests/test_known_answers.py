"""The validator against recorded verdicts: the 40 faults, the API server's answers, and real manifests."""

import json
from collections import Counter

import pytest
from lint_support import CORPUS, DATA, FAULTS, cronjob, index_of, needs_corpus, oracle

from cronproof import lint

RULE_OF_FAULT = """
image-digest image-digest image-digest image-digest time-zone invalid-time-zone invalid-schedule
invalid-schedule invalid-schedule schedule-wildcard schedule-never schedule-both-days schedule-step
schedule-clock-change concurrency-policy replace-grace starting-deadline short-starting-deadline
active-deadline pod-only-deadline deadline-over-interval history-limits failure-erased backoff-limit ttl
restart-policy pod-failure-policy resources run-as-non-root read-only-root service-account-token
plain-secret invalid-name api-version unknown-field duplicate-key shell-pipefail service-selects-pods
sidecar-never-exits tz-mismatch
"""
# True consequences of the same edit.
ALSO = {"schedule-wildcard": {"deadline-over-interval"}, "pod-only-deadline": {"active-deadline"}}
NEEDS_A_CLUSTER = {
    "service-account-absent",
    "priority-class-absent",
    "runtime-class-absent",
    "priority-number",
}


def test_the_clean_job_has_no_finding():
    report = lint(FAULTS / "00-clean.yaml", profile="strict")
    assert (report.findings, report.summary.cronjobs) == ([], 1)


@pytest.mark.parametrize(
    ("row", "rule"),
    list(zip(index_of(FAULTS)[1:], RULE_OF_FAULT.split(), strict=True)),
    ids=RULE_OF_FAULT.split(),
)
def test_each_fault_has_its_finding_on_its_line(row, rule):
    found = lint(FAULTS / row["file"], profile="strict").findings
    assert (rule, int(row["line"])) in [(entry.rule, entry.line) for entry in found]
    assert {entry.rule for entry in found} == {rule} | ALSO.get(rule, set())


@pytest.mark.parametrize("as_json", [False, True])
def test_valid_agrees_with_the_api_server(findings, as_json):
    later = {row["name"] for row in oracle("api-verdicts-later.jsonl")} - NEEDS_A_CLUSTER
    cases = oracle("api-verdicts.jsonl")
    assert (len(cases), len(later)) == (97, 7)
    for case in cases:
        found = findings(json.dumps(case["manifest"]) if as_json else case["manifest"], profile="valid")
        expected = set() if case["accepted"] and case["name"] not in later else {"error"}
        assert {entry.severity for entry in found} == expected, case["name"]


def test_valid_agrees_with_the_api_server_on_combinations_and_rare_fields(findings):
    """`kube-version` is left out, since the server accepts a field that it then drops."""
    cases, wrong = oracle("api-verdicts-2.jsonl") + oracle("api-verdicts-3.jsonl"), []
    for case in cases:
        found = findings(json.dumps(case["manifest"]), profile="valid", kube_version="1.34")
        errors = [each for each in found if each.severity == "error" and each.rule != "kube-version"]
        if bool(errors) == case["accepted"]:
            wrong.append(case["name"])
    assert (len(cases), wrong) == (494, [])


def test_valid_refuses_the_schedules_that_the_api_server_refuses(findings):
    cases = oracle("schedule-grammar.jsonl")
    jobs = [
        cronjob(meta={"name": f"j{n}"}, spec={"schedule": case["schedule"]}) for n, case in enumerate(cases)
    ]
    found = {
        entry.object: entry
        for entry in findings(json.dumps({"kind": "List", "items": jobs}), profile="valid")
    }
    assert set(found) == {f"jobs/j{n}" for n, case in enumerate(cases) if not case["accepted"]}
    assert Counter(entry.rule for entry in found.values() if entry.severity != "error") == {"placeholder": 2}


def test_a_job_that_uses_every_field_is_valid():
    assert lint(DATA / "everything.yaml", profile="valid").findings == []


@needs_corpus
def test_valid_agrees_with_the_api_server_on_real_manifests():
    for row in index_of(CORPUS):
        report = lint(CORPUS / row["file"], profile="valid")
        if row["api_server"] != "-":
            assert report.passed == (row["api_server"] == "accepted"), row["file"]
        assert report.summary.notes <= (row["kind"] != "complete"), row["file"]
