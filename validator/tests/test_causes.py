"""What one edit mends is one finding, and no error rests on a guess."""

import pytest
from lint_support import CLEAN_TEXT, as_yaml, cronjob
from rule_cases.commands import mounted, runs
from rule_cases.neighbours import key_of, policy, service, thing, workload

from cronproof import lint


def test_the_claims_of_one_holder_are_one_finding(findings):
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in "ab"]
    spec = {"accessModes": ["ReadWriteOnce"], "storageClassName": "gp3"}
    claims = [thing("PersistentVolumeClaim", name, spec=spec) for name in "ab"]
    holder = workload()
    holder["spec"]["template"]["spec"]["volumes"] = volumes
    mounts = {"volumeMounts": [{"name": name, "mountPath": f"/{name}"} for name in "ab"]}
    [found] = findings(
        cronjob(pod={"volumes": volumes}, container=mounts), holder, *claims, profile="recommended"
    )
    assert '"a"' in found.message
    assert found.message.endswith('(the same goes for "b")')


def test_all_that_selects_the_jobs_labels_is_one_finding(findings):
    scaled = {"scaleTargetRef": {"kind": "Deployment", "name": "web"}}
    budget = {"selector": {"matchLabels": {"app": "web"}}, "maxUnavailable": 1}
    [found] = findings(
        cronjob(pod_meta={"labels": {"app": "web"}}),
        workload(),
        service(ports=[{"port": 80}]),
        thing("HorizontalPodAutoscaler", spec=scaled),
        thing("PodDisruptionBudget", spec=budget),
        profile="recommended",
    )
    for rule in ("service-selects-pods", "autoscaler-selects-pods", "budget-selects-pods"):
        assert rule in f"{found.rule} {found.message}"


def test_fields_that_are_indented_alike_are_one_finding(findings):
    [found] = findings(cronjob(pod={"schedule": "@daily", "timeZone": "Etc/UTC"}), profile="valid")
    assert "the same goes for" in found.message


def test_the_worst_part_leads(findings):
    files, _ = mounted("#!/bin/sh\n", "sh", "-ec", "chmod +x /scripts/run.sh; /scripts/run.sh", mode=0o644)
    [found] = findings(*files["job.yaml"], *files["scripts.yaml"], profile="recommended")
    assert (found.rule, found.severity) == ("script-not-executable", "error")
    assert "The same edit mends read-only-write" in found.message


@pytest.mark.parametrize(("folder", "count"), [("a", 1), ("b", 2)])
@pytest.mark.parametrize("rule", ["shell-errexit", "missing-key", "network-policy", "service-selects-pods"])
def test_a_neighbour_is_mended_once_for_all_its_jobs(write, rule, folder, count):
    if rule == "missing-key":
        job, neighbour = cronjob(**key_of("configMapKeyRef")), thing("ConfigMap", data={"z": ""})
    elif rule == "service-selects-pods":
        job, neighbour = cronjob(pod_meta={"labels": {"app": "web"}}), service(ports=[{"port": 80}])
    elif rule == "network-policy":
        job, neighbour = cronjob(**runs("curl", "-f", "http://web")), policy(egress=[])
        for each in ("a", folder):
            write(f"{each}/namespace.yaml", thing("Namespace", "jobs"))
    else:
        [job], [neighbour] = mounted("#!/bin/sh\nreport\necho done\n").files.values()
    for each in ("a", folder):
        write(f"{each}/neighbour.yaml", neighbour)
    write("a/first.yaml", job)
    write(f"{folder}/second.yaml", job | {"metadata": job["metadata"] | {"name": "second"}})
    found = lint(".").findings
    assert [each.rule for each in found] == [rule] * count
    assert "second" in f"{found[-1].object} {found[-1].message}"


def test_a_base_that_breaks_two_overlays_is_one_error(write, on_path):
    on_path("kustomize")
    write("base/job.yaml", cronjob())
    for name in ("prod", "staging"):
        write(f"{name}/kustomization.yaml", "resources: [../base]")
    report = lint(".")
    [found] = [each for each in report.findings if each.rule == "render-error"]
    assert ("prod" in found.message, "staging" in found.message, report.summary.unrendered) == (True, True, 2)


@pytest.mark.parametrize("is_on", [True, False])
def test_a_job_that_we_switched_on_has_errors_only_for_what_its_template_spells(write, on_path, is_on):
    on_path("helm")
    text = CLEAN_TEXT.replace("batch/v1", "batch/v1beta1").replace("Forbid", "{{ .Values.policy }}")
    write("Chart.yaml", "{apiVersion: v2, name: backup, version: 1.0.0}")
    write("values.yaml", f"enabled: {is_on}\npolicy: choose-one\n")
    write("templates/job.yaml", f"{{{{ if .Values.enabled }}}}\n{text}{{{{ end }}}}\n")
    severities = {each.rule: each.severity for each in lint(".").findings}
    assert severities["api-version"] == "error"
    assert severities["invalid-value"] == ("error" if is_on else "warning")


@pytest.mark.parametrize(("name", "severity"), [("prod", "error"), ("example", "warning")])
def test_a_made_up_value_in_an_example_is_no_error(write, on_path, name, severity):
    on_path("helm")
    write("Chart.yaml", "{apiVersion: v2, name: backup, version: 1.0.0}")
    write("values.yaml", "policy: Forbid")
    write(f"values-{name}.yaml", "policy: choose-one")
    write("templates/job.yaml", CLEAN_TEXT.replace("Forbid", "{{ .Values.policy }}"))
    assert [(each.rule, each.severity) for each in lint(".").findings] == [("invalid-value", severity)]


@pytest.mark.parametrize(
    ("file", "schedule", "severity"),
    [
        ("ci/a-values.yaml", "* 5 * * *", "note"),
        ("ci/a-values.yaml", "banana", "error"),
        ("ci/prod-values.yaml", "* 5 * * *", "warning"),
    ],
)
def test_the_values_of_a_charts_tests_only_have_to_install(write, on_path, file, schedule, severity):
    on_path("helm")
    write("Chart.yaml", "{apiVersion: v2, name: backup, version: 1.0.0}")
    write("values.yaml", "schedule: 30 4 * * *")
    write(file, f"schedule: '{schedule}'")
    write("templates/job.yaml", CLEAN_TEXT.replace("30 4 * * *", "{{ .Values.schedule }}"))
    assert [each.severity for each in lint(".").findings] == [severity]


def test_a_value_that_asks_to_be_replaced_is_a_placeholder(findings):
    found = findings(cronjob(pod={"priorityClassName": "REPLACE_WITH_YOUR_CLASS"}))
    assert [each.rule for each in found] == ["placeholder"]


def test_two_charts_that_fail_alike_are_two_errors(write, on_path):
    on_path("helm")
    for name in "ab":
        write(f"{name}/Chart.yaml", "{apiVersion: v2, name: backup, version: 1.0.0}")
        write(f"{name}/templates/job.yaml", CLEAN_TEXT + "{{ nosuch }}")
    assert [each.rule for each in lint(".").findings] == ["render-error"] * 2


def test_a_lost_dump_is_an_error_whatever_values_are_out_of_view(write, on_path):
    on_path("helm")
    job = as_yaml(cronjob(**runs("sh", "-c", "pg_dump {{ .Values.db }} | gzip")))
    write("Chart.yaml", "{apiVersion: v2, name: backup, version: 1.0.0}")
    write("values.yaml", "enabled: false\ndb: shop\n")
    write("templates/job.yaml", f"{{{{ if .Values.enabled }}}}\n{job}{{{{ end }}}}\n")
    assert {each.rule: each.severity for each in lint(".").findings}["shell-pipefail"] == "error"
