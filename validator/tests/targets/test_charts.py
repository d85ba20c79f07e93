import json
import os
import re
import shutil

import pytest
from lint_support import CLEAN_TEXT, cronjob
from target_support import TEMPLATE, application, line_of, source

from cronproof.inputs.rendering.guards import guards_of


def test_a_chart_is_rendered_with_each_environment(write, chart, listed, run):
    chart()
    assert listed().of("target", "name", "schedule") == [("chart", "release-job", "0 1 * * *")]
    for hour, name in enumerate(["values-dev.yaml", "values.prod.yaml", "ci/test-values.yaml"], 2):
        write(f"chart/{name}", f"schedule: '0 {hour} * * *'")
    assert listed().of("target", "schedule") == [
        ("chart:dev", "0 2 * * *"),
        ("chart:prod", "0 3 * * *"),
        ("chart:test", "0 4 * * *"),
    ]
    assert listed(path="chart").of("schedule") == [("0 1 * * *",)]
    assert "environment files that were not used" in run("lint", "chart").err


def test_a_repository_that_is_one_chart(write, chart, listed, run):
    chart(".", template="# {{ required 'x' .Values.x }}".replace("'", '"') + "\n---\n" + TEMPLATE, name="top")
    assert listed().of("target") == [(".",)]
    write("values-prod.yaml", "x: ' '")
    assert listed().of("target") == [("prod",)]


def test_local_dependencies_and_libraries(write, chart, listed, linted, tmp_path):
    library = '{{- define "job" }}\n' + TEMPLATE.replace("  timeZone: Etc/UTC\n", "") + "{{- end }}"
    chart("library", template=None, type="library")
    write("library/templates/_job.tpl", library)
    chart(
        "app",
        '{{ include "job" . }}',
        dependencies=[{"name": "library", "version": "1.0.0", "repository": "file://../library"}],
    )
    before = sorted(tmp_path.rglob("*"))
    assert listed().of("target") == [("app",)]
    assert linted() == [("time-zone", "app", "library/templates/_job.tpl", line_of(library, "spec:"))]
    assert sorted(tmp_path.rglob("*")) == before


def test_a_remote_dependency_is_reported_and_the_rest_is_checked(write, chart, listed):
    remote = {
        "name": "db",
        "version": "1.0.0",
        "repository": "https://charts.example.com",
        "condition": "db.enabled",
    }
    chart(dependencies=[remote], appVersion=1.5)
    write("chart/values-off.yaml", "db: {enabled: false}")
    write("chart/values-on.yaml", "db: {enabled: true}")
    found = listed()
    assert [job["target"] for job in found.jobs] == ["chart:off", "chart:on", "chart"]
    assert list(found.reasons) == ["chart:on", "chart"]
    assert "--fetch" in found.reasons["chart:on"]


def test_a_broken_environment_stops_only_its_target(write, chart, listed, run, linted):
    chart(template=TEMPLATE + '{{ if .Values.wide }}{{ fail "too wide" }}{{ end }}')
    write("chart/values-prod.yaml", "wide: true")
    write("chart/values-good.yaml", "schedule: '@daily'")
    assert [job["target"] for job in listed().jobs] == ["chart:good"]
    assert linted() == [("render-error", "chart:prod", "chart/templates/job.yaml", TEMPLATE.count("\n") + 1)]
    assert (run("lint", ".").code, run("lint", ".", "--target", "*:good").code) == (1, 0)


@pytest.mark.parametrize("name", ["text", "json", "sarif", "junit", "github"])
def test_without_helm_the_run_exits_2_and_every_format_says_so(chart, on_path, run, name):
    chart()
    on_path()
    ran = run("lint", ".", "--format", name)
    assert (ran.code, "helm is not on PATH" in ran.out) == (2, True)
    assert ('"unchecked": 1' if name == "json" else "1 definition or target went unchecked") in ran.out


def test_a_chart_that_cannot_hold_a_cronjob_is_not_rendered(chart, on_path, linted):
    chart(template="kind: Service\n{{ fail 'never' }}")
    on_path()
    assert linted() == []


def test_a_kind_that_comes_from_the_values_is_seen(write, chart, listed):
    chart(template="{{ toYaml .Values.extra }}", values="extra: {}")
    write("chart/values-a.yaml", {"extra": cronjob()})
    assert listed().of("name") == [("nightly-report",)]


def test_templates_never_get_a_syntax_error(write, chart, linted, run):
    chart()
    write("chart/templates/odd.yaml", "{{ $a := 1 }}\n{{ if false }}a: [\n: {{ end }}\n")
    write("chart/files/settings.yaml", "a: {{ .x }}: [\n  - {{ .y }}")
    assert linted() == []
    assert run("lint", "chart/templates/odd.yaml").code == 0


def test_braces_in_rendered_output_are_text(write, chart, linted):
    chart(template=TEMPLATE.replace("value: info", "value: ${HOME}"), values="schedule: '{{ later }}'")
    assert linted() == [("invalid-schedule", "chart", "chart/values.yaml", 1)]


def test_a_finding_points_at_the_value_or_the_template_line(write, chart, linted):
    template = "{{- range .Values.jobs }}\n---\n" + TEMPLATE.replace("{{ .Release.Name }}-job", "{{ .name }}")
    template = (
        template.replace(".Values.schedule", ".when").replace("Seconds: 300", "Seconds: 5") + "{{- end }}"
    )
    values = "jobs:\n  - name: one\n    when: '*/45 * * * *'\n  - when: '*/45 * * * *'\n    name: two\n"
    chart(template=template, values=values.replace("one", "unused"))
    write("chart/values-prod.yaml", "# production\n" + values)
    late = (
        "short-starting-deadline",
        "chart:prod",
        "chart/templates/job.yaml",
        line_of(template, "startingDead"),
    )
    assert linted() == [
        ("schedule-step", "chart:prod", "chart/values-prod.yaml", 4),
        late,
        ("schedule-step", "chart:prod", "chart/values-prod.yaml", 5),
        late,
    ]


def test_a_named_template_counts_only_where_it_is_called(write, chart, linted):
    template = TEMPLATE.replace("      activeDeadlineSeconds: 600\n", "")
    template = template.replace(
        "          restartPolicy: Never\n", '          {{- include "pod" . | nindent 10 }}\n'
    )
    chart(template=template)
    write(
        "chart/templates/_pod.tpl",
        '{{ define "pod" -}}\nrestartPolicy: Never\nactiveDeadlineSeconds: 60\n{{- end }}',
    )
    assert linted("--profile", "strict") == [
        ("active-deadline", "chart", "chart/templates/job.yaml", line_of(template, "jobTemplate") + 1),
        ("pod-only-deadline", "chart", "chart/templates/_pod.tpl", 3),
    ]


@pytest.mark.parametrize(
    ("text", "guards"),
    [
        ("{{- range .Values.jobs }}kind: CronJob{{ end }}", [[("jobs",)]]),
        (
            "{{ if .Values.a }}{{ range $k, $v := $.Values.b.c -}}CronJob{{ end }}{{ end }}",
            [[("a",), ("b", "c")]],
        ),
        ("{{ if .Values.a }}{{ else }}CronJob{{ end }}", [[]]),
        ("{{ if .Values.a }}{{ end }}CronJob", [[]]),
        ("{{ if not .Values.a }}CronJob{{ end }}", [[]]),
        ("{{ with .Values.a }}{{ if .Values.b }}CronJob{{ end }}{{ end }}", [[("a",)]]),
        ('{{ define "a" }}{{ if .Values.b }}CronJob{{ end }}{{ end }}', [[]]),
        ('{{/* {{ if .Values.a }} */}}{{ print "{{ if .Values.b }}" }}CronJob', [[]]),
        ('{{ $_ := set .Values "a" 1 }}{{ if .Values.a }}CronJob{{ end }}', None),
    ],
)
def test_only_plain_conditions_count_as_guards(text, guards):
    files = {"templates/a.yaml": text.encode()}
    assert guards_of(files, files) == guards


@pytest.fixture
def helm_runs(write, tmp_path_factory, monkeypatch):
    """The real helm, behind a script that counts its runs."""
    folder = tmp_path_factory.mktemp("bin")
    (folder / "helm").write_text(f'#!/bin/sh\necho >> {folder}/runs\nexec {shutil.which("helm")} "$@"\n')
    (folder / "helm").chmod(0o755)
    (folder / "runs").touch()
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return lambda: len((folder / "runs").read_text())


def test_only_what_changed_and_can_hold_a_cronjob_is_rendered(write, chart, listed, helm_runs):
    chart(template="{{- if .Values.schedule }}\n" + TEMPLATE + "{{- end }}", values="")
    for name, text in (("a", "schedule: '@daily'"), ("b", "schedule: '@hourly'"), ("none", "other: 1")):
        write(f"chart/values-{name}.yaml", text)
    assert (len(listed().jobs), helm_runs()) == (2, 2)
    assert (len(listed().jobs), helm_runs()) == (2, 2)
    write("chart/values-b.yaml", "schedule: '@weekly'")
    assert (listed().of("schedule"), helm_runs()) == ([("@daily",), ("@weekly",)], 3)


def test_the_configuration_names_targets(write, chart, base, listed, run):
    chart()
    base()
    write("chart/values-unused.yaml", "{}")
    write("settings/eu.yaml", "schedule: '@daily'")
    write("main.jsonnet", "k.batch.v1.cronJob.new('a')")
    assert sorted(listed().reasons) == ["main.jsonnet"]
    write("out/all.txt", CLEAN_TEXT)
    targets = [
        {"name": "eu", "chart": "chart", "values": ["settings/eu.yaml"], "release": "r", "namespace": "eu"},
        {"kustomization": "base"},
        {"file": "out/all.txt", "replaces": ["main.jsonnet"]},
    ]
    write(".cronproof.yaml", {"version": 1, "targets": targets})
    assert listed().of("target", "name", "namespace") == [
        ("base", "nightly-report", "jobs"),
        ("eu", "r-job", "eu"),
        ("out/all.txt", "nightly-report", "jobs"),
    ]
    assert json.loads(run("lint", ".", "--format", "json").out)["findings"] == []
    write(".cronproof.yaml", "version: 1\ntargets:\n  - {file: a, chart: b}")
    assert ".cronproof.yaml:3" in run("lint", ".").err


@pytest.mark.parametrize(("name", "defaults"), [("prod", []), ("eu-production", []), ("preprod", ["chart"])])
def test_the_defaults_count_unless_an_environment_is_production(write, chart, listed, name, defaults):
    chart()
    write(f"chart/values-{name}.yaml", "{}")
    assert [job["target"] for job in listed().jobs] == [f"chart:{name}", *defaults]


@pytest.mark.parametrize(("enabled", "target"), [("true", "all"), ("false", "worker")])
def test_a_dependency_that_is_switched_off_is_still_a_chart(chart, listed, enabled, target):
    chart("worker")
    worker = {
        "name": "worker",
        "version": "1.0.0",
        "repository": "file://../worker",
        "condition": "worker.enabled",
    }
    chart("all", None, f"worker: {{enabled: {enabled}}}", dependencies=[worker])
    assert listed().of("target") == [(target,)]


def test_a_chart_is_told_that_the_cluster_serves_cronjobs(chart, linted):
    version = 'batch/{{ .Capabilities.APIVersions.Has "batch/v1/CronJob" | ternary "v1" "v1beta1" }}'
    chart(template=TEMPLATE.replace("batch/v1", version))
    assert linted() == []


def test_a_values_file_that_does_not_parse_is_named(write, chart, listed, run):
    chart()
    write("chart/values-prod.yaml", "a:\n\tb: c")
    assert "failed to parse chart/values-prod.yaml" in "".join(listed().reasons.values())
    done = run("lint", "chart", "-f", "chart/values-prod.yaml")
    assert "failed to parse chart/values-prod.yaml" in done.err
    assert "line 2" in done.err


@pytest.mark.parametrize(
    "script",
    [
        "helm upgrade a $(CHART) -f hours.yaml \\\n"
        "  -f $(CHART)/values.yaml --values=$(CHART)/values-$(ENV).yaml",
        "helm template chart -f hours.yaml -f chart/values-eu.yaml\n"
        'helm template chart -f "./chart/values-us.yaml" -f hours.yaml',
    ],
)
def test_values_that_a_script_gives_together_are_one_environment(write, chart, listed, script):
    template = TEMPLATE.replace(".Values.schedule", 'printf "%v %v * * *" .Values.minute .Values.hour')
    chart(template=template, values="{minute: 0, hour: 0}")
    write("hours.yaml", "hour: 5")
    write("chart/values-eu.yaml", "minute: 1")
    write("chart/values-us.yaml", "minute: 2")
    write("Makefile", script)
    expected = [("chart", "0 0 * * *"), ("chart:eu", "1 5 * * *"), ("chart:us", "2 5 * * *")]
    assert listed().of("target", "schedule") == expected


@pytest.mark.parametrize(
    "script",
    [
        "helm upgrade a chart -f values-eu.yaml -f values-prod.yaml\n"
        "helm upgrade a chart -f values-us.yaml -f values-prod.yaml\n"
        "helm upgrade a chart -f values-eu.yaml -f values-us.yaml",
        "helm upgrade a chart -f values-eu.yaml\n"
        "helm template chart -f values-eu.yaml -f values-us.yaml\n"
        "helm template chart -f values-eu.yaml -f values-prod.yaml -f values-us.yaml",
        'helm dep build\nif $EU; then A="--wait -f values-eu.yaml"\nelse A="--wait -f values-us.yaml"; fi',
        "# helm template chart -f values-eu.yaml -f values-us.yaml",
    ],
)
def test_no_release_of_a_script_is_lost_to_another(write, chart, listed, script):
    chart(values="{schedule: '@daily', size: 1}")
    write("chart/values-eu.yaml", "schedule: '@hourly'")
    write("chart/values-us.yaml", "schedule: '@weekly'")
    write("chart/values-prod.yaml", "size: 2")
    write("chart/up.sh", script)
    assert {("@hourly",), ("@weekly",)} <= set(listed().of("schedule"))


@pytest.mark.parametrize(
    ("file", "is_deployed", "code"),
    [
        ("chart/values-example.yaml", False, 0),
        ("chart/values-example.yaml", True, 1),
        ("clusters/eu.example.com/values.yaml", False, 1),
    ],
)
def test_an_example_is_excused_only_while_nothing_deploys_it(write, chart, run, file, is_deployed, code):
    chart()
    write(file, "schedule: banana")
    if is_deployed:
        write("a.yaml", application("a", source=source("chart") | {"helm": {"valueFiles": [f"/{file}"]}}))
    ran = run("lint", ".")
    assert (ran.code, "invalid-schedule" in ran.out) == (code, True)


def test_of_two_keys_with_one_value_the_same_is_blamed_in_every_run(chart, linted):
    template = re.sub("image: .*", 'image: "{{ .Values.repository }}:{{ .Values.tag }}"', CLEAN_TEXT)
    chart(template=template, values="repository: OVERRIDE\ntag: OVERRIDE")
    assert linted() == [("image-digest", "chart", "chart/values.yaml", 2)]
