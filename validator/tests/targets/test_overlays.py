import json

import pytest
from lint_support import CLEAN_TEXT, DIGEST, REMOVED, as_yaml, cronjob
from target_support import application, holder, line_of, patch, source

NO_ZONE = CLEAN_TEXT.replace("  timeZone: Etc/UTC\n", "")


@pytest.mark.parametrize("program", ["kustomize", "kubectl"])
def test_only_overlays_are_targets_and_a_base_is_not_judged_alone(
    write, base, listed, linted, on_path, program
):
    on_path(program)
    base(cronjob(spec={"schedule": REMOVED}))
    write(
        "hourly/kustomization.yaml",
        "kind: Component\napiVersion: kustomize.config.k8s.io/v1alpha1\npatches: [{path: p.yaml}]",
    )
    write("hourly/p.yaml", patch(schedule="@hourly"))
    write("a/kustomization.yaml", "{resources: [../base], components: [../hourly], namePrefix: a-}")
    write("b/Kustomization", "{bases: [../base], patchesStrategicMerge: [p.yaml], namespace: b}")
    write("b/p.yaml", patch(schedule="@daily"))
    assert listed().of("target", "name", "namespace", "schedule", "file", "line") == [
        ("a", "a-nightly-report", "jobs", "@hourly", "base/job.yaml", 1),
        ("b", "nightly-report", "b", "@daily", "base/job.yaml", 1),
    ]
    assert linted() == []


@pytest.mark.parametrize(
    ("kustomization", "rule", "file", "part"),
    [
        ("patches: [{path: p.yaml}]", "short-starting-deadline", "p.yaml", "startingDeadline"),
        (
            "patches:\n- target: {kind: CronJob}\n  patch: |-\n"
            "    - op: replace\n      path: /spec/schedule\n      value: 0 0 * * 7",
            "invalid-schedule",
            "kustomization.yaml",
            "value: 0",
        ),
        (
            "images:\n- name: other\n  newTag: a\n- name: IMAGE\n  newTag: latest",
            "image-digest",
            "kustomization.yaml",
            "name: IMAGE",
        ),
        (f"nameSuffix: -{'x' * 50}", "invalid-name", "kustomization.yaml", "nameSuffix"),
        (
            "replacements:\n- source: {kind: CronJob}\n"
            "  targets: [{select: {kind: CronJob}, fieldPaths: [spec.timeZone]}]",
            "invalid-time-zone",
            "kustomization.yaml",
            "- source",
        ),
    ],
)
def test_a_finding_points_at_what_set_the_value(write, base, linted, kustomization, rule, file, part):
    base(cronjob(container={"image": f"job@{DIGEST}"}))
    texts = {"kustomization.yaml": f"resources: [../base]\n{kustomization}\n"}
    texts |= {"p.yaml": as_yaml(patch(startingDeadlineSeconds=5))} if "p.yaml" in kustomization else {}
    for name, text in texts.items():
        write(f"prod/{name}", text.replace("IMAGE", "job"))
    assert linted() == [(rule, "prod", f"prod/{file}", line_of(texts[file], part))]


def test_a_generators_ignored_file_is_stood_in_for(write, base, linted, listed):
    base(
        cronjob(
            container={"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "a"}}}]}
        )
    )
    write(
        "prod/kustomization.yaml",
        "{namespace: jobs, resources: [../base], secretGenerator: [{name: keys, envs: [.env]}]}",
    )
    assert "prod/.env cannot be read" in listed().reasons["prod"]
    write(".gitignore", ".env")
    assert linted() == [("stand-in-file", "prod", "prod/kustomization.yaml", 1)]
    write(".gitignore", "")
    write("prod/.env.example", "KEY=")
    assert linted() == [("stand-in-file", "prod", "prod/kustomization.yaml", 1)]


def test_without_kustomize_the_files_are_judged_alone(write, base, linted, on_path):
    base(NO_ZONE)
    write("base/half.yaml", cronjob(meta={"name": "half"}, spec={"schedule": REMOVED}))
    write("base/kustomization.yaml", "resources: [job.yaml, half.yaml]")
    on_path()
    assert [found[0] for found in linted()] == ["kustomize-patch", "time-zone", "unchecked-cronjob"]


def test_a_broken_base_is_still_an_error(base, linted):
    base(CLEAN_TEXT + "a: [")
    assert [found[0] for found in linted()] == ["yaml-syntax"]


def test_a_chart_in_a_kustomization(write, chart, listed, linted):
    chart("prod/charts/app")
    write(
        "prod/kustomization.yaml",
        "helmCharts:\n- name: app\n  releaseName: r\n"
        "  valuesInline:\n    schedule: '*/45 * * * *'\nnamePrefix: p-",
    )
    assert listed().of("target", "name") == [("prod", "p-r-job")]
    assert linted() == [("schedule-step", "prod", "prod/kustomization.yaml", 5)]


@pytest.fixture
def overlays(write, base):
    def overlays(text):
        base(text)
        for name in ("dev", "prod"):
            write(
                f"{name}/kustomization.yaml",
                f"{{resources: [../base], namespace: {name}, namePrefix: {name}-}}",
            )

    return overlays


def test_remembered_findings_follow_every_edit(write, overlays, linted):
    overlays(NO_ZONE)
    first = linted()
    assert (linted(), first[0][3]) == (first, 8)
    write("base/job.yaml", "# a comment changes no output\n" + NO_ZONE)
    assert linted()[0][3] == 9
    assert linted("--profile", "valid") == []
    write(".cronproof.yaml", "{version: 1, rules: {time-zone: off}}")
    assert linted() == []


def test_one_cause_is_one_item(overlays, run):
    overlays(NO_ZONE)
    outputs = {
        name: run("lint", ".", "--format", name).out for name in ("text", "json", "sarif", "junit", "github")
    }
    assert len(json.loads(outputs["json"])["findings"]) == 2
    assert outputs["text"].count("error[time-zone]") == 1
    assert "--> base/job.yaml:8:1 (in 2 CronJobs of 2 targets)" in outputs["text"]
    [result] = json.loads(outputs["sarif"])["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "base/job.yaml"
    assert outputs["junit"].count("<failure") == 1
    [annotation] = outputs["github"].splitlines()[:-1]
    assert annotation.startswith("::error file=base/job.yaml,line=8,")
    assert "(base/job.yaml:8)" in annotation


@pytest.mark.parametrize("flags", [(), ("--no-render",)], ids=["by cause", "as the first release wrote it"])
def test_a_baseline_holds_for_every_overlay_of_a_base(write, overlays, run, linted, tmp_path, flags):
    overlays(NO_ZONE)
    assert run("lint", ".", "--write-baseline", "known.json", *flags).code == 0
    [entry] = json.loads((tmp_path / "known.json").read_text())["findings"]
    assert entry == {
        "file": "base/job.yaml",
        "object": "jobs/nightly-report",
        "rule": "time-zone",
        "field": "spec.timeZone",
        "faults": [""],
    }
    write("new/kustomization.yaml", "resources: [../base]")
    assert linted("--baseline", "known.json") == []
    write("base/job.yaml", CLEAN_TEXT)
    assert [found[0] for found in linted("--baseline", "known.json")] == ["stale-baseline"]


def test_a_baseline_of_rendered_objects_still_holds(write, overlays, run):
    overlays(NO_ZONE)
    entry = {
        "file": "prod/kustomization.yaml",
        "object": "prod/prod-nightly-report",
        "rule": "time-zone",
        "field": "spec.timeZone",
    }
    write("known.json", json.dumps({"version": 1, "findings": [entry]}))
    assert "no findings" in run("lint", "prod", "--baseline", "known.json").out
    assert "(dev/dev-nightly-report in dev)" in run("lint", ".", "--baseline", "known.json").out


@pytest.mark.parametrize(
    "ignoring",
    [
        lambda text: text.replace("spec:", "spec:  # cronproof: ignore[time-zone] the cluster is in UTC", 1),
        lambda text: text.replace(
            "metadata:", "metadata:\n  annotations: {ignore.cronproof/time-zone: in UTC}", 1
        ),
    ],
    ids=["comment", "annotation"],
)
def test_an_ignore_in_a_base_is_unused_only_if_nothing_needs_it(write, overlays, linted, ignoring):
    overlays(ignoring(NO_ZONE))
    assert linted("--profile", "strict") == []
    for name in ("prod", "dev"):
        write(f"{name}/p.yaml", patch(timeZone="Etc/UTC"))
        write(f"{name}/kustomization.yaml", "{resources: [../base], patches: [{path: p.yaml}]}")
        assert linted("--profile", "strict") == []
    write("base/job.yaml", ignoring(CLEAN_TEXT))
    assert {found[::2] for found in linted()} == {("unused-ignore", "base/job.yaml")}


def test_the_configurations_paths_still_reach_a_base(write, overlays, linted):
    overlays(NO_ZONE)
    write(".cronproof.yaml", "{version: 1, overrides: [{paths: [base/job.yaml], rules: {time-zone: off}}]}")
    assert linted() == []
    write(".cronproof.yaml", "{version: 1, exclude: [base/job.yaml]}")
    assert linted() == []
    write(".cronproof.yaml", "{version: 1, exclude: [dev/]}")
    assert [found[1] for found in linted()] == ["prod"]


def test_a_fix_edits_the_base_where_that_mends_every_overlay(write, overlays, run, tmp_path):
    text = NO_ZONE.replace("  concurrencyPolicy: Forbid\n", "")
    overlays(text)
    write("prod/p.yaml", patch(concurrencyPolicy="Forbid"))
    write("prod/kustomization.yaml", "{resources: [../base], patches: [{path: p.yaml}]}")
    assert run("lint", ".", "--fix", "--unsafe-fixes", "--zone", "Etc/UTC", "--target", "dev").code == 1
    assert (tmp_path / "base/job.yaml").read_text() == text
    assert run("lint", ".", "--fix", "--unsafe-fixes", "--zone", "Etc/UTC").code == 0
    added = set((tmp_path / "base/job.yaml").read_text().splitlines()) - set(text.splitlines())
    assert added == {"  timeZone: Etc/UTC", "  concurrencyPolicy: Forbid"}


def test_a_fix_that_overlays_disagree_on_is_left(write, overlays, run, tmp_path):
    text = CLEAN_TEXT.replace("  startingDeadlineSeconds: 300\n", "")
    overlays(text)
    write("prod/p.yaml", patch(schedule="*/20 * * * *"))
    write("prod/kustomization.yaml", "{resources: [../base], patches: [{path: p.yaml}]}")
    assert run("lint", ".", "--fix", "--unsafe-fixes").code == 1
    assert (tmp_path / "base/job.yaml").read_text() == text


def test_changed_files_pick_the_targets_that_they_feed(write, overlays, run):
    overlays(NO_ZONE)
    write("plain.yaml", NO_ZONE)
    write("README.md", "")

    def targets(*files):
        return [
            each["target"]
            for each in json.loads(run("lint", "--changed", *files, "--format", "json").out)["findings"]
        ]

    assert targets("base/job.yaml") == ["dev", "prod"]
    assert targets("prod/kustomization.yaml", "README.md") == ["prod"]
    assert targets("plain.yaml") == ["plain.yaml"]
    assert targets("README.md") == []
    assert len(targets(write(".cronproof.yaml", "version: 1"))) == 3


def test_an_emoji_in_a_kustomization(write, base, listed):
    base()
    write("prod/kustomization.yaml", "{resources: [../base], commonAnnotations: {mood: \U0001f680}}")
    assert listed().of("target") == [("prod",)]


@pytest.mark.parametrize(
    ("patches", "reason"), [("[p.yaml]", "holds bare paths"), ("{path: p.yaml}", "is not a list of mappings")]
)
def test_an_entry_of_the_wrong_type_is_not_dropped(write, base, listed, patches, reason):
    base()
    write("prod/kustomization.yaml", f"{{resources: [../base], patches: {patches}}}")
    assert f"`patches` in prod {reason}" in listed().reasons["prod"]


@pytest.mark.parametrize(
    ("folder", "entry"),
    [
        ("prod", "../bsae"),
        ("prod", "../Base"),
        ("prod", "../common"),
        ("prod", "../bsae/job.yaml"),
        ("prod", "../base/job.yml"),
        ("overlays/prod", "../base"),
        (".", "bsae"),
    ],
)
def test_a_mistyped_path_that_may_mean_a_cronjob_is_an_error(write, base, linted, folder, entry):
    base()
    write(f"{folder}/kustomization.yaml", f"resources:\n- {entry}\n")
    assert [(each[0], each[1], each[3]) for each in linted()] == [("render-error", folder, 2)]


def test_a_path_with_one_step_too_many_leaves_the_overlay_unchecked(write, base, run):
    base()
    write("prod/kustomization.yaml", "resources: [../../base]")
    assert run("lint", ".").code == 2


def test_a_missing_file_far_from_any_cronjob_is_not_ours(write, base, linted):
    base()
    write("web/kustomization.yaml", "resources: [deployment.yaml]")
    assert linted() == []


GENERATED = {"generators": [{"clusters": {}}], "template": application("a", source=source("{{name}}"))}


@pytest.mark.parametrize(
    ("folder", "files", "rule"),
    [
        ("spare", {}, "not-rendered"),
        ("spare", {"Makefile": "up:\n\tkubectl apply -k other/\n"}, "not-rendered"),
        ("spare", {"Makefile": "up:\n\tkubectl apply -k ./spare/\n"}, "render-error"),
        ("envs/spare", {"up.sh": 'kustomize build "$TOP/envs/${ENV}" | kubectl apply -f -'}, "render-error"),
        ("spare", {"spare/more.yaml": cronjob(meta={"name": "own"})}, "render-error"),
        ("spare", {"spare/more.yaml": application("next", source=source("base"))}, "render-error"),
        ("spare", {"set.yaml": application("set", "ApplicationSet", **GENERATED)}, "render-error"),
        ("spare", {"up.sh": "cd spare\nkubectl apply -k ."}, "render-error"),
        ("spare", {"up.sh": "kustomize build --enable-helm spare > a\nkubectl apply -f a"}, "render-error"),
        ("spare", {"skaffold.yaml": "apiVersion: skaffold/v3\nkustomize: {paths: [spare]}"}, "render-error"),
        ("prod", {}, "render-error"),
    ],
)
def test_a_broken_kustomization_is_a_note_only_if_it_is_surely_unused(
    write, base, linted, folder, files, rule
):
    base()
    write("app.yaml", application("jobs", source=source("base")))
    write(
        f"{folder}/kustomization.yaml", f"resources: [{'../' * len(folder.split('/'))}base, more.yaml, gone]"
    )
    for name, content in ({f"{folder}/more.yaml": ""} | files).items():
        write(name, content)
    assert [each[0] for each in linted() if each[1] == folder] == [rule]


def test_a_generator_with_nothing_to_merge_into_is_named_in_plain_words(write, base, run):
    base()
    write(
        "a/kustomization.yaml",
        "resources: [../base]\nconfigMapGenerator:\n- behavior: merge\n  name: settings",
    )
    out = run("lint", ".").out
    assert 'the ConfigMap "settings" does not exist' in out
    assert "a/kustomization.yaml:4" in out


def test_two_namespaces_that_an_overlay_makes_one_are_named_in_words(write, base, listed):
    base()
    write("prod/spaces.yaml", holder("Namespace", "a"), holder("Namespace", "b"))
    write("prod/kustomization.yaml", "{resources: [../base, spaces.yaml], namespace: prod}")
    assert "gives two objects of kind Namespace the same name" in listed().reasons["prod"]
