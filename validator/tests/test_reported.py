"""Faults that people have reported, each beside its mended twin, and how much is said under each profile."""

import json
import shutil
from collections import Counter

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from lint_support import CORPUS, DATA, REMOVED, cronjob, index_of, needs_corpus, put
from rule_cases.neighbours import binding, policy, service, thing

from cronproof import lint
from cronproof.linting.rules import HARMS, catalogue

REPORTED = DATA / "reported"
# The rule, and words of its message that name the cause.
CAUSES = {
    "duplicate-env": ("duplicate-env", "REPORT_BUCKET"),
    "env-forward-reference": ("env-reference", "`DB_HOST` is defined further down"),
    "env-completion-index": ("env-reference", "`JOB_COMPLETION_INDEX` is added after"),
    "exec-dollar-var": ("no-shell", "$REPORT_BUCKET"),
    "exec-shell-operator": ("no-shell", "&&"),
    "exec-one-string": ("command-not-a-program", "whole command line"),
    "sh-c-extra-args": ("shell-arguments", "only the first item"),
    "shell-syntax-error": ("shell-syntax", "`if` has no `fi`"),
    "curl-no-fail": ("unchecked-error", "--fail"),
    "pipefail-under-dash": ("shell-dialect", "pipefail"),
    "token-in-log": ("secret-in-log", "API_TOKEN"),
    "configmap-script-mode": ("script-not-executable", "0644"),
    "flux-eats-shell-variable": ("flux-variable", "${stamp}"),
    "non-root-without-uid": ("image-user", "runs as root"),
    "read-only-no-tmp": ("read-only-write", "/tmp"),
    "kubectl-without-token": ("no-api-token", "kubectl"),
    "pod-annotation-on-cronjob": ("misplaced-annotation", "sidecar.istio.io/inject"),
    "eviction-uses-only-try": ("failure-policy-order", "evicted"),
    "liveness-probe-on-job": ("probe-kills-job", "livenessProbe"),
    "pdb-selects-pods": ("budget-selects-pods", "no scale"),
    "hpa-selects-pods": ("autoscaler-selects-pods", "report-web"),
    "secret-key-missing": ("missing-key", "db-password"),
    "rwo-claim-shared": ("claim-in-use", "ReadWriteOnce"),
    "mesh-by-namespace": ("sidecar-never-exits", "Namespace"),
    "default-deny": ("network-policy", "denies all egress"),
    "pull-secret-only-on-deployment": ("pull-secret", "report-web"),
    "rbac-other-namespace": ("missing-permission", 'namespace "default"'),
    "shell-in-shell-less-image": ("missing-program", "no shell"),
    "bash-in-alpine": ("missing-program", "`bash`"),
    "server-entrypoint": ("never-exits", "starts a server"),
    "service-port-wrong": ("service-port", "only on 80"),
    "rbac-missing-verb": ("missing-permission", "`patch` deployments"),
    "ingress-policy-omits-job": ("network-policy", 'Service "db"'),
    "flag-and-value-one-arg": ("option-with-value", "--format"),
    "exec-command-substitution": ("no-shell", "command substitution"),
    "shell-args-to-entrypoint": ("entrypoint-arguments", "`aws`"),
    "tool-not-in-image": ("missing-program", "`curl`"),
    "secret-mode-unreadable": ("volume-mode", "fsGroup"),
    "quota-needs-limit": ("resource-quota", "limits.cpu"),
    "chmod-mount-root": ("volume-mode", "belongs to root"),
    "eviction-uses-only-try-2": ("failure-policy-order", "status True"),
    "exec-command-substitution-2": ("env-reference", "not its output"),
    "host-network-dns": ("host-network-dns", "node's resolver"),
    "reference-lacks-hash": ("misnamed-neighbour", "report-settings-7g4k9h2m6c"),
}
# An object out of view could excuse these.
EXCUSABLE = {"default-deny", "ingress-policy-omits-job", "quota-needs-limit"}
EXCUSABLE |= {"rbac-missing-verb", "rbac-other-namespace"}
NAMES = [row["name"] for row in index_of(REPORTED)]
UNBOUNDED = {"backoffLimit": REMOVED, "activeDeadlineSeconds": REMOVED}


def manifests(name):
    return list(yaml.load_all((REPORTED / f"{name}.yaml").read_text(), yaml.CSafeLoader))


def strictly(file):
    """But for `hostNetwork` itself, which one pair needs."""
    return [each for each in lint(REPORTED / file, profile="strict").findings if each.rule != "pod-security"]


@pytest.mark.parametrize("name", NAMES)
def test_the_fault_gets_one_finding_that_names_its_cause_and_its_twin_none(name):
    rule, words = CAUSES[name]
    [found] = strictly(f"{name}.yaml")
    assert (found.rule, words in found.message) == (rule, True)
    assert strictly(f"{name}.ok.yaml") == []
    assert lint(REPORTED / f"{name}.yaml", profile="valid").findings == []
    assert bool(lint(REPORTED / f"{name}.yaml").findings) == (name not in EXCUSABLE)


@pytest.mark.parametrize(("suffix", "rules"), [("yaml", ["flux-variable"]), ("ok.yaml", [])])
def test_flux_is_followed_in_a_rendered_target_too(write, on_path, suffix, rules):
    on_path("kustomize")
    write("job.yaml", (REPORTED / f"flux-eats-shell-variable.{suffix}").read_text())
    assert [(found.rule, found.rendered) for found in lint(".", profile="strict").findings] == [
        (rule, True) for rule in rules
    ]


def test_a_service_of_another_environment_is_not_taken_for_the_jobs(write):
    own = thing("Service", spec={"selector": {"app": "web"}})
    write("production.yaml", cronjob(), own)
    write("staging.yaml", own | {"spec": {"selector": cronjob()["metadata"]["labels"]}})
    assert lint(".").findings == []


def test_files_with_their_own_copy_of_a_job_are_not_each_others_neighbours(write):
    for name in ("default-deny", "secret-key-missing", "rbac-missing-verb", "pdb-selects-pods"):
        for file in (f"{name}.yaml", f"{name}.ok.yaml"):
            shutil.copy(REPORTED / file, file)
    found = lint(".", profile="strict").findings
    assert [entry.rule for entry in found] == [CAUSES[entry.file.removesuffix(".yaml")][0] for entry in found]
    assert len(found) == 4


@pytest.mark.parametrize("name", sorted(EXCUSABLE))
def test_a_target_that_owns_its_namespace_has_no_excuse(findings, name):
    found = findings(thing("Namespace", "jobs"), *manifests(name), profile="recommended")
    assert [(entry.rule, entry.severity) for entry in found] == [(CAUSES[name][0], "warning")]


def test_a_rule_that_the_configuration_names_reports_all_that_it_finds(write, findings):
    write(".cronproof.yaml", {"version": 1, "rules": {"network-policy": "error"}})
    found = findings(*manifests("default-deny"), profile="recommended")
    assert [(entry.rule, entry.severity) for entry in found] == [("network-policy", "error")]


def test_an_ignore_is_not_called_unused_where_its_rule_has_grown_quieter(findings):
    reasons = {f"ignore.cronproof/{rule}": "agreed" for rule in ("ttl", "service-account-token")}
    job = cronjob(
        meta={"annotations": reasons},
        job={"ttlSecondsAfterFinished": REMOVED},
        pod={"serviceAccountName": REMOVED, "automountServiceAccountToken": REMOVED},
    )
    account = thing("ServiceAccount", "default", automountServiceAccountToken=False)
    assert findings(job, account, profile="recommended") == findings(job, account) == []


def test_rules_are_ranked_by_harm():
    rules = ("missing-key", "no-shell", "seccomp", "placeholder")
    assert sorted(rules, key=lambda rule: HARMS.index(catalogue()[rule].harm)) == list(rules)


def places(node, path=()):
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    return [path, *(place for key, child in children for place in places(child, (*path, key)))]


WITH_NEIGHBOURS = [both for name in NAMES if len(both := manifests(name)) > 1]


@settings(max_examples=300)
@given(st.data(), st.sampled_from([None, "", "x", 1, 1.5, True, [], [None], [[]], {}, {"a": []}, REMOVED]))
def test_a_neighbour_of_any_shape_is_survived(findings, data, value):
    objects = json.loads(json.dumps(data.draw(st.sampled_from(WITH_NEIGHBOURS))))
    neighbour = data.draw(st.sampled_from([each for each in objects if each["kind"] != "CronJob"]))
    put(neighbour, data.draw(st.sampled_from(places(neighbour)[1:])), value)
    assert all(found.message for found in findings(*objects))


@pytest.mark.parametrize(
    ("changes", "rules"),
    [
        ({"job": {"ttlSecondsAfterFinished": REMOVED, "backoffLimit": REMOVED}}, set()),
        ({"job": {"ttlSecondsAfterFinished": REMOVED}, "spec": {"failedJobsHistoryLimit": 100}}, {"ttl"}),
        ({"job": UNBOUNDED}, set()),
        ({"job": UNBOUNDED, "spec": {"schedule": "*/10 * * * *", "concurrencyPolicy": "Allow"}}, set()),
    ],
)
def test_defaults_are_warned_of_only_where_harm_is_likely(findings, changes, rules):
    found = findings(cronjob(**changes), profile="recommended")
    assert {entry.rule for entry in found if entry.severity == "warning"} == rules


@needs_corpus
def test_real_manifests_are_rarely_warned_of_defaults():
    report = lint(CORPUS)
    counts = Counter(found.rule for found in report.findings)
    assert max(counts["ttl"], counts["backoff-limit"]) <= report.summary.cronjobs / 4


WORDS = (
    "sh -c curl kubectl get pods/a rollout exec psql -h tar -czf cd set -x env timeout echo cat helm mktemp"
)
WORDS += " $A ${A} $(A) $$ = A=1 -- - -o -n /s/run . > 2> | && || ; & ( ) { } ' \" http://web:1 \n"


@settings(max_examples=400)
@given(
    st.lists(st.sampled_from([*WORDS.split(" "), "", " "]), max_size=6),
    st.sampled_from(["alpine", "curlimages/curl", "amazon/aws-cli", "postgres:16", "own"]),
    st.sampled_from(["command", "args", "script", "mounted"]),
)
def test_a_command_of_any_shape_is_survived(findings, words, image, place):
    text = " ".join(words)
    command = {"command": words, "args": [], "script": ["sh", "-c", text], "mounted": ["/s/run"]}[place]
    fields = {"image": image, "command": command, "args": words if place == "args" else []}
    job = cronjob(
        container=fields | {"volumeMounts": [{"name": "s", "mountPath": "/s"}]},
        pod={"volumes": [{"name": "s", "configMap": {"name": "web"}}]},
    )
    scripts = thing("ConfigMap", data={"run": f"#!/bin/sh\n{text}"})
    neighbours = [scripts, service(), thing("Role", rules=[]), binding(), policy(egress=[{}])]
    assert all(found.message for found in findings(job, *neighbours))
