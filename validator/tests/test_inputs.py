"""What `lint` takes, and what it says of input that is not a finished manifest."""

import json
import os

import pytest
from lint_support import CLEAN_TEXT, FAULTS, REMOVED, ROOT, cronjob

from cronproof import CronproofError, lint
from cronproof.linting.parallel import BATCH_BYTES

CHART = ROOT / "charts/cronjobs"
VALUES = sorted(CHART.glob("values-*.yaml")) + sorted(ROOT.glob("examples/values/*.yaml"))
UNPINNED = cronjob(container={"image": "job:1"})
PATCH = {
    "apiVersion": "batch/v1",
    "kind": "CronJob",
    "metadata": {"name": "nightly-report", "namespace": "jobs"},
}


def rules(*paths, **options):
    return [found.rule for found in lint(paths, **options).findings]


def service(selector=None, namespace="jobs", **spec):
    selector = selector or {"app.kubernetes.io/name": "nightly-report"}
    metadata = {"name": "web", "namespace": namespace}
    return {
        "apiVersion": "v1",
        "kind": "Service",
        "metadata": metadata,
        "spec": {"selector": selector, **spec},
    }


def test_a_folder_is_walked_in_order_and_counted(write):
    write("b/job.yml", UNPINNED)
    write(".k8s/job.json", json.dumps(UNPINNED))
    write("a.yaml", {"apiVersion": "apps/v1", "kind": "Deployment", "nonsense": 1})
    write("broken.yaml", "schedule: daily\njobTemplate: [")
    write("node_modules/job.yaml", UNPINNED)
    write("notes.txt", "kind: CronJob")
    report = lint([".", "b/job.yml"])
    assert [found.file for found in report.findings] == ["broken.yaml", ".k8s/job.json", "b/job.yml"]
    assert report.summary[:7] == (4, 2, 3, 0, 0, 1, 1)


def test_link_loops_dead_links_and_pipes_do_not_stall_a_walk(write, tmp_path):
    write("jobs/job.yaml", cronjob())
    (tmp_path / "jobs/loop").symlink_to(tmp_path)
    (tmp_path / "jobs/self.yaml").symlink_to("self.yaml")
    (tmp_path / "jobs/dead.yaml").symlink_to("nowhere")
    os.mkfifo(tmp_path / "jobs/pipe.yaml")
    report = lint(".")
    assert ([found.rule for found in report.findings], report.summary.cronjobs) == (
        ["unreadable-file"],
        1,
    )


def test_an_editors_json_in_a_folder_is_left_alone(write):
    write("tsconfig.json", '{"a": 1, /* comment */ "b": [}')
    assert (rules("."), rules("tsconfig.json")) == ([], ["yaml-syntax"])


def test_another_groups_cronjob_is_left_alone(findings):
    assert findings(cronjob(top={"apiVersion": "batch.volcano.sh/v1alpha1"}, spec={"other": 1})) == []


def test_standard_input(run):
    assert "<stdin>:38:15" in run("lint", "-", stdin=(FAULTS / "01-tag-only-image.yaml").read_bytes()).out
    empty = run("lint", "-")
    assert (empty.code, "is empty" in empty.err) == (2, True)


@pytest.mark.parametrize("values", VALUES, ids=lambda path: path.stem)
def test_every_environment_and_example_passes_strict(on_path, values):
    on_path("helm")
    report = lint(CHART, values=[values], profile="strict")
    assert (report.findings, report.summary.cronjobs) == ([], 3 if values.parent == CHART else 1)


@pytest.mark.parametrize("helm", ["helm", "helm4"])
def test_a_finding_in_a_chart_names_the_template_and_object(on_path, run, helm):
    on_path(helm)
    setting = "jobs.cost-settlement-dispatcher.schedule=*/45 * * * *"
    ran = run(
        "lint",
        CHART,
        "-f",
        CHART / "values-prod.yaml",
        "--set",
        setting,
        "--release",
        "app",
        "--format",
        "json",
    )
    [found] = json.loads(ran.out)["findings"]
    assert (found["rule"], found["rendered"]) == ("schedule-step", True)
    assert found["object"].endswith("app-cost-settlement-dispatcher")
    assert (ROOT / found["file"]).parent == CHART / "templates"


def test_a_chart_that_cannot_be_rendered_says_why(on_path):
    on_path("helm")
    with pytest.raises(CronproofError, match="digest"):
        lint(CHART)
    on_path()
    with pytest.raises(CronproofError, match="helm is not on PATH"):
        lint(CHART)


@pytest.mark.parametrize("program", ["kustomize", "kubectl"])
def test_a_kustomization_is_rendered(write, on_path, program):
    write("base/job.yaml", cronjob())
    write("base/kustomization.yaml", "resources: [job.yaml]")
    write("prod/late.yaml", PATCH | {"spec": {"startingDeadlineSeconds": 5}})
    write("prod/kustomization.yaml", "resources: [../base]\npatches: [{path: late.yaml}]")
    on_path(program)
    assert rules("prod") == ["short-starting-deadline"]
    assert rules(".") == ["short-starting-deadline"]


@pytest.mark.parametrize(
    "annotations",
    [
        {"argocd.argoproj.io/sync-options": "ServerSideApply=true,Validate=false"},
        {"kustomize.toolkit.fluxcd.io/ssa": "Merge"},
    ],
)
def test_a_part_that_the_server_merges_is_a_patch(write, annotations):
    metadata = {"name": "pruner", "annotations": annotations}
    write("part.yaml", PATCH | {"metadata": metadata, "spec": {"schedule": "0 0 * * 7"}})
    assert rules("part.yaml") == ["kustomize-patch", "invalid-schedule"]
    write("whole.yaml", cronjob(meta=metadata, spec={"schedule": REMOVED}))
    assert rules("whole.yaml") == ["missing-field"]
    write("whole.yaml", cronjob(meta=metadata, container={"image": REMOVED}))
    assert rules("whole.yaml") == ["missing-field"]


def test_a_kustomization_decides_what_is_a_patch(write):
    write("patches/nearly-whole.yaml", cronjob(container={"image": REMOVED}))
    write("bare.yaml", PATCH | {"spec": {"schedule": "0 0 * * 7"}})
    assert rules("patches") == ["missing-field"]
    assert {"missing-field", "invalid-schedule"} <= set(rules("bare.yaml"))
    write("far/away/kustomization.yaml", "patches: [{path: ../../bare.yaml}]")
    assert rules("bare.yaml") == ["kustomize-patch", "invalid-schedule"]
    write("kustomization.yaml", "resources: [bare.yaml]\npatchesStrategicMerge: [patches/nearly-whole.yaml]")
    assert rules("patches") == ["kustomize-patch"]
    assert "missing-field" in rules("bare.yaml")


@pytest.mark.parametrize(
    "text",
    [
        "{{- if .Values.enabled }}\n" + CLEAN_TEXT + "---\n" + CLEAN_TEXT + "{{- end }}\n",
        CLEAN_TEXT.replace("nightly-report", '{{ include "name" . }}'),
        CLEAN_TEXT.replace("value: info", "value: {{ level }}"),
        CLEAN_TEXT.replace("  labels:\n", "  labels:\n{% for label in labels %}\n", 1),
        CLEAN_TEXT.replace("imagePullPolicy: IfNotPresent", "PULL_POLICY_LINE"),
    ],
    ids=["helm if", "helm value", "ansible", "jinja", "sed"],
)
def test_a_template_gets_one_finding(findings, text):
    assert [(found.rule, found.severity) for found in findings(text)] == [("unrendered-template", "error")]


def test_template_syntax_in_a_script_does_not_excuse_a_syntax_error(findings):
    text = CLEAN_TEXT.replace('"--once"', '"--template={{range .items}}"').replace("  limits:", " limits:")
    assert [found.rule for found in findings(text)] == ["yaml-syntax"]


@pytest.mark.parametrize(
    "container",
    [
        {"env": ["LOG_LEVEL=info"]},
        {"env": ["LOG_LEVEL"]},
        {"env": [{"LOG_LEVEL": "info"}]},
        {"args": "--host $DB_HOST"},
    ],
)
def test_a_mistake_that_mentions_a_variable_is_no_placeholder(findings, container):
    assert {found.severity for found in findings(cronjob(container=container))} == {"error"}


def test_a_nearly_whole_cronjob_is_no_patch(findings):
    job = cronjob(spec={"schedule": REMOVED}, pod={"restartPolicy": REMOVED})
    assert [found.rule for found in findings(job)] == ["missing-field", "restart-policy"]


def test_placeholders_get_one_note_and_the_rest_is_checked(findings):
    job = cronjob(
        meta={"name": "${NAME}"},
        spec={"schedule": "{{ schedule }}", "startingDeadlineSeconds": "${LATE}", "timeZone": REMOVED},
        container={"image": "$(IMAGE)"},
    )
    assert sorted(found.rule for found in findings(job)) == ["placeholder", "time-zone"]
    assert findings(cronjob(container={"args": ["${HOME}"]})) == []


@pytest.mark.parametrize(
    ("other", "selects"),
    [
        (service(), True),
        (service(ports=[{"port": 80, "targetPort": 8080}]), True),
        (service(namespace="web"), False),
        (service({"app.kubernetes.io/name": "nightly-report", "tier": "web"}), False),
        (service(ports=[{"port": 80, "targetPort": "http"}]), False),
        (service(type="ExternalName"), False),
    ],
)
def test_a_service_in_another_file(write, other, selects):
    write("jobs/job.yaml", cronjob())
    write("web/service.yaml", other)
    assert rules(".") == ["service-selects-pods"] * selects


def test_objects_without_a_namespace_meet_only_in_one_folder(write):
    write("jobs/job.yaml", cronjob(meta={"namespace": REMOVED}))
    write("web/service.yaml", service(namespace=None))
    assert rules(".") == []
    write("jobs/service.yaml", service(namespace=None))
    assert rules(".") == ["service-selects-pods"]


def test_one_name_twice_is_a_fault_only_within_one_set(write):
    write("dev.yaml", cronjob(), cronjob(meta={"namespace": "other"}))
    write("prod.yaml", cronjob())
    assert rules(".") == []
    write("prod.yaml", cronjob(), cronjob())
    assert rules(".") == ["duplicate-name"]


def test_large_input_gives_the_same_output_on_one_core_and_on_several(write, run):
    count = 5 * BATCH_BYTES // len(CLEAN_TEXT)
    jobs = [
        CLEAN_TEXT.replace("nightly-report", f"job-{n % (count - 1)}").replace(
            "@sha", "@" * (n % 7 > 0) + "sha"
        )
        for n in range(count)
    ]
    write("big.yaml", "---\n".join(jobs))
    write("service.yaml", service({"app.kubernetes.io/name": "job-300"}))
    one, several = (run("lint", ".", "--format", "json", "--jobs", number).out for number in (1, 3))
    assert one == several
    found = json.loads(one)["findings"]
    assert [entry["line"] for entry in found if entry["rule"] == "image-digest"] == list(
        range(38, count * 59, 7 * 59)
    )
    assert [entry["rule"] for entry in found if entry["rule"] != "image-digest"] == [
        "service-selects-pods",
        "duplicate-name",
    ]
