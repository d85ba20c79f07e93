"""A chart's CronJob is judged wherever its values lie, whatever is missing, and when it is off."""

import json
import re
import textwrap

import pytest
from lint_support import DATA, REMOVED, as_yaml, cronjob

SOUND = (DATA / "cases/sound.yaml").read_text()
REFUSED = SOUND.replace("0 3 * * *", "banana")
FROM_VALUES = SOUND.replace("0 3 * * *", "{{ .Values.schedule }}")
CHART = "apiVersion: v2\nname: app\nversion: 1.0.0\n"
GOOD, BAD = "schedule: '0 3 * * *'\n", "schedule: banana\n"
JOB, VALUES = "c/templates/job.yaml", "c/values.yaml"


def within(opening, ends=1):
    return f"{opening}\n---\n{REFUSED}{'{{ end }}' * ends}\n"


ENVIRONMENTS = {
    "outside the chart": {"deploy/staging/values.yaml": BAD},
    "named by a script": {"regions/eu.yaml": BAD, "Makefile": "eu:\n\thelm upgrade a c -f regions/eu.yaml\n"},
    "in JSON": {"c/env/prod.json": '{"schedule": "banana"}'},
    "in flow style": {"c/env/prod.yaml": "# Production\n---\n{schedule: banana}\n"},
    "in flow style, outside": {"deploy/prod.yaml": "{\n  schedule: banana,\n}\n"},
    "for defaults in flow style": {
        JOB: FROM_VALUES.replace(".Values.schedule", "(.Values | toYaml | fromYaml).schedule"),
        VALUES: "{schedule: '0 3 * * *'}",
        "deploy/prod.yaml": BAD,
    },
    "indented throughout": {"deploy/prod.yaml": "# Production\n  " + BAD},
    "with one key": {"regions/eu.yaml": BAD},
    "with one key of the chart's own": {
        JOB: FROM_VALUES.replace(".schedule", ".report.when"),
        VALUES: "report:\n  when: '0 3 * * *'\n",
        "regions/eu.yaml": "report: {when: banana}\n",
    },
    "with stale keys": {"c/env/prod.yaml": BAD + "old: 1\nolder: 2\n"},
    "beside the chart, with stale keys": {"values-prod.yaml": BAD + "old: 1\nolder: 2\n"},
    "with a key that is read by index": {
        JOB: SOUND.replace("0 3 * * *", '{{ index .Values "the-job" "schedule" }}'),
        "deploy/prod.yaml": "the-job:\n  " + BAD,
    },
    "for two charts": {"d/Chart.yaml": CHART, "d/values.yaml": GOOD, "envs/prod.yaml": BAD},
    "beneath the others": {"c/values-prod.yaml": "", "c/values-common.yaml": BAD},
    "filled in by a pipeline": {"c/values-prod.yaml": BAD + "tag: {{ tag }}-slim\n"},
    "partly encrypted": {"c/values-prod.yaml": BAD + "password: ENC[AES256_GCM,data:x]\nsops: {mac: x}\n"},
}
MISSING_INPUT = {
    "a required value": {JOB: REFUSED.replace("name: report", 'name: {{ required "name" .Values.name }}', 1)},
    "a value that a schema wants": {
        VALUES: BAD + "tier: ''\n",
        "c/values.schema.json": '{"properties": {"tier": {"enum": ["a"]}}}',
    },
    "a value that a check wants": {JOB: '{{ if not .Values.host }}{{ "no" | fail }}{{ end }}\n' + REFUSED},
    "a key of a loop's item": {
        JOB: within("{{ range .Values.jobs }}{{ $tag := .image.tag }}"),
        VALUES: "jobs: [{name: a}]\n",
    },
    "an object in the cluster": {
        JOB: '{{ $a := index (lookup "v1" "Secret" "a" "b").data "c" }}\n' + REFUSED
    },
    "a value that a helper requires, and then checks": {
        JOB: '{{ include "url" (dict "value" .Values.url "why" "Give a URL") }}\n' + REFUSED,
        "c/templates/_url.tpl": '{{ define "url" }}{{ $url := required .why .value }}'
        '{{ if not (contains "://" $url) }}{{ fail (printf "Bad URL %s" $url) }}{{ end }}{{ end }}',
        "c/values-prod.yaml": "",
    },
    "the release's name": {JOB: '{{ if ne .Release.Name "app" }}{{ fail "no" }}{{ end }}\n' + REFUSED},
    "the cluster's version": {"c/Chart.yaml": CHART + "kubeVersion: <1.10.0\n", VALUES: BAD},
}
SWITCHED_OFF = {
    "a loop over a variable": {
        JOB: within("{{ $all := .Values.cron }}{{ range $all.jobs }}"),
        VALUES: "cron: {}",
    },
    "a loop over a pipeline": {JOB: within("{{ range $name, $job := (.Values.jobs | default dict) }}")},
    "a loop in a loop": {
        JOB: within("{{ range .Values.apps }}{{ range .jobs }}", 2),
        VALUES: "apps: [{a: 1}]",
    },
    "a loop with optional fields": {
        JOB: within("{{ range .Values.jobs }}").replace(
            "\nspec:\n", "\nspec:\n  {{- with .extra }}{{ toYaml . | nindent 2 }}{{ end }}\n"
        )
    },
    "a computed kind": {
        JOB: REFUSED.replace("kind: CronJob", "kind: {{ .Values.kind }}").replace(
            "\nspec:\n", '\nspec:\n{{- if eq .Values.kind "CronJob" }}\n'
        )
        + "{{- end }}\n",
        VALUES: "kind: Job\n",
    },
    "one of two named templates": {
        JOB: '{{ include "a" . }}',
        "c/templates/_jobs.tpl": f'{{{{ define "a" }}}}\n{SOUND}{{{{ end }}}}\n' + within('{{ define "b" }}'),
        "c/templates/other.yaml": '{{ if .Values.other }}{{ include "b" . }}{{ end }}',
    },
    "a dependency in a folder of its chart": {
        "c/Chart.yaml": CHART
        + "dependencies: [{name: app, repository: 'file://sub', condition: app.enabled}]",
        VALUES: GOOD + "app: {enabled: false}\n",
        "c/sub/Chart.yaml": CHART,
        "c/sub/templates/job.yaml": within("{{ if .Values.enabled }}"),
    },
}
BROKEN = {
    "a misspelt key": (
        {JOB: FROM_VALUES.replace(".schedule", ".jbo.schedule"), VALUES: "job: {a: 1}"},
        JOB,
        6,
    ),
    "a misspelt key in a loop": (
        {JOB: within("{{ range .Values.jobs }}\n{{ .imgae.tag }}"), VALUES: "jobs: [{image: {tag: a}}]"},
        JOB,
        2,
    ),
    "a value that a check refuses": (
        {
            JOB: '{{ if eq .Values.mode "a" }}{{ fail "a is gone" }}{{ end }}\n' + SOUND,
            "c/values-prod.yaml": "mode: a",
        },
        JOB,
        1,
    ),
    "a misspelt template": ({JOB: SOUND.replace("0 3 * * *", "{{ include `nothing` . }}")}, JOB, 6),
    **{
        f"defaults that only {name} mends": (
            {
                JOB: "{{ if not .Values.debug }}{{ include `nothing` . }}{{ end }}\n" + SOUND,
                name: "debug: true",
            },
            JOB,
            1,
        )
        for name in ("c/values-dev.yaml", "c/ci/debug-values.yaml")
    },
    "an environment's YAML": ({"c/env/prod.yaml": "\nschedule: [\n"}, "c/env/prod.yaml", 2),
}
JUDGED = ENVIRONMENTS | MISSING_INPUT | SWITCHED_OFF


@pytest.fixture
def errors(write, run):
    def errors(files, path="."):
        for name, text in ({"c/Chart.yaml": CHART, VALUES: GOOD, JOB: FROM_VALUES} | files).items():
            write(name, text)
        found = json.loads(run("lint", path, "--format", "json").out)["findings"]
        return [each for each in found if each["severity"] == "error"]

    return errors


@pytest.mark.parametrize("name", JUDGED)
def test_the_fault_is_found_and_no_other(errors, name):
    assert {each["rule"] for each in errors(JUDGED[name])} == {"invalid-schedule"}


@pytest.mark.parametrize("name", BROKEN)
def test_what_is_broken_is_an_error_at_its_line(errors, name):
    files, *place = BROKEN[name]
    assert [(each["rule"], each["file"], each["line"]) for each in errors(files)] == [
        ("render-error", *place)
    ]


def test_a_chart_that_is_named_is_switched_on_too(errors):
    assert [each["rule"] for each in errors({JOB: within("{{ if .Values.enabled }}")}, "c")] == [
        "invalid-schedule"
    ]


def test_an_environment_called_base_does_not_lie_beneath_its_peers(errors):
    files = {"c/values-base.yaml": "name: base\n" + BAD, "c/values-a.yaml": "name: a\n"}
    found = errors(files | {"c/values-b.yaml": "name: b\n" + GOOD})
    assert [each["target"] for each in found] == ["c:base"]


def test_a_stand_in_that_a_template_reshapes_is_not_judged(errors):
    job = SOUND.replace("name: report", 'name: {{ .name | replace "_" "-" }}', 1)
    assert errors({JOB: f"{{{{ range .Values.jobs }}}}\n{job}{{{{ end }}}}\n"}) == []


def test_defaults_need_not_render_where_an_environment_may_be_production(errors):
    job = "{{ if not .Values.region }}{{ include `nothing` . }}{{ end }}\n" + SOUND
    assert errors({JOB: job, "c/values-eu.yaml": "region: eu"}) == []


def test_a_blank_that_chart_testings_values_leave_is_the_installers(errors):
    assert errors({VALUES: "schedule:\nname: a", "c/ci/test-values.yaml": "name: b"}) == []


@pytest.mark.parametrize(
    "sign",
    [{"c/values/prod.yaml": "command: a"}, {"up.sh": "helm upgrade --install r ./c -f c/values.test.yaml"}],
)
def test_values_named_for_a_test_are_an_environment_only_with_another_sign(errors, sign):
    files = {JOB: as_yaml(cronjob(container={"command": ["{{ .Values.command }}"]}))}
    files |= {VALUES: "command: report", "c/values.test.yaml": "command: report --all"}
    assert errors(files) == []
    assert [each["rule"] for each in errors(sign | files)] == ["command-not-a-program"]


@pytest.mark.parametrize("margin", ["", "  "])
def test_a_cronjob_in_a_templates_list_is_accounted_for_and_found_at_its_line(errors, margin):
    item = "- " + textwrap.indent(SOUND.replace("0 3 * * *", "banana"), "  ").lstrip()
    text = f"apiVersion: v1\nkind: List\nitems:\n{textwrap.indent(item, margin)}"
    [found] = errors({JOB: text})
    assert found["rule"] == "invalid-schedule"
    assert "banana" in text.split("\n")[found["source"]["line"] - 1]


def test_another_tools_file_with_one_common_key_is_no_environment(errors):
    job = SOUND.replace("name: report", "name: {{ .Values.name }}", 1)
    assert errors({JOB: job, VALUES: "name: report", "site/about.yaml": "name: Our Site"}) == []


@pytest.mark.parametrize(
    ("key", "files"),
    [
        ("image", {"sites/eu.yaml": "image: Bad_Name"}),
        ("image", {"sites/eu.json": '{"image": "Bad_Name"}'}),
        ("image", {"sites/eu.json": '// pasted\n{"image": "a",}'}),
        ("name", {"c/eu.yaml": "name: Bad_Name"}),
        ("name", {"sites/eu.yaml": "name: Bad_Name", "sites/us.yaml": "name: us\nreplicas: 2"}),
    ],
)
def test_an_environment_with_one_common_key_is_checked(errors, key, files):
    job = SOUND.replace("name: report", f"name: {{{{ .Values.{key} }}}}", 1)
    assert len(errors({JOB: job, VALUES: f"{key}: report\nreplicas: 1", **files})) == 1


@pytest.mark.parametrize(
    ("action", "rule"),
    [
        ('{{ index .Values.platform.ids "app" }}', "unchecked-cronjob"),
        ('{{ $ids := .Values.platform.ids }}{{ index $ids "app" }}', "unchecked-cronjob"),
        ('{{ .Values.platform.ids }}{{ index .Values.schedule "app" }}', "render-error"),
    ],
)
def test_a_failure_that_our_stand_in_causes_is_not_the_users(errors, action, rule):
    helper = '{{ define "id" }}' + action + "{{ end }}"
    files = {
        "c/templates/_id.tpl": helper,
        "c/templates/web.yaml": '# {{ include "id" . }}\n',
        JOB: '# {{ include "id" . }}\n' + FROM_VALUES,
        "c/values-prod.yaml": GOOD,
        "Makefile": "all:\n\thelm upgrade a c -f c/values-prod.yaml --set platform.ids=$(IDS)\n",
    }
    found = errors(files)
    assert {each["rule"] for each in found} == {rule}
    assert ("lack platform.ids" in found[0]["message"]) == (rule == "unchecked-cronjob")


@pytest.mark.parametrize(
    ("condition", "flags", "is_reported"),
    [
        ('eq .Release.Namespace "default"', (), False),
        ('eq .Release.Namespace "default"', ("--namespace", "default"), True),
        ("true", (), True),
    ],
)
def test_a_namespace_that_only_our_guess_makes_refuses_nothing(
    write, chart, run, condition, flags, is_reported
):
    level = {"labels": {"pod-security.kubernetes.io/enforce": "baseline"}}
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default", **level}}
    job = cronjob(pod={"hostPID": True})
    job["metadata"]["namespace"] = "{{ .Release.Namespace }}"
    chart(template=as_yaml(job))
    write("chart/templates/namespace.yaml", f"{{{{ if {condition} }}}}\n{as_yaml(namespace)}{{{{ end }}}}\n")
    assert ("enforced-pod-security" in run("lint", "chart", "--format", "json", *flags).out) == is_reported


def test_a_value_that_a_switched_on_job_asks_for_gets_a_stand_in(errors):
    asks = '{{ if not .Values.backup.at }}{{ fail "backup.at must be set" }}{{ end }}\n'
    job = (
        "{{ if .Values.backup.enabled }}"
        + asks
        + FROM_VALUES.replace(".schedule", ".backup.at")
        + "{{ end }}"
    )
    assert errors({JOB: job, VALUES: "backup: {enabled: false, at: ''}"}) == []


@pytest.mark.parametrize(("digest", "rules"), [("''", []), ("latest", ["render-error"])])
def test_a_chart_may_refuse_the_blank_that_a_pipeline_fills_with_a_digest(errors, digest, rules):
    refuses = '{{ if not (hasPrefix "sha256:" .Values.image.digest) }}{{ fail "use a sha256" }}{{ end }}\n'
    files = {JOB: refuses + FROM_VALUES, "c/values-prod.yaml": GOOD + f"image: {{digest: {digest}}}"}
    files[VALUES] = GOOD + "image: {digest: 'sha256:1'}"
    assert [each["rule"] for each in errors(files)] == rules


def test_a_helper_that_only_calls_a_missing_library_still_gives_an_image(write, run, on_path):
    on_path("helm")
    library = "dependencies: [{name: common, version: 1.0.0, repository: 'https://charts.example.com'}]"
    write("c/Chart.yaml", CHART + library)
    write(
        "c/templates/_a.tpl", '{{- define "image" -}}\n{{- include "common.images.image" . -}}\n{{- end -}}'
    )
    write(JOB, re.sub(r"image: .*", 'image: {{ include "image" . }}', SOUND))
    report = json.loads(run("lint", ".", "--format", "json").out)
    assert report["summary"]["cronjobs"] == 1
    assert "missing-field" not in {each["rule"] for each in report["findings"]}


def test_a_key_that_a_template_repeats_is_not_placed_by_a_rendered_line(write, run, on_path):
    on_path("helm")
    write("c/Chart.yaml", CHART)
    write(JOB, "{{/* a\nb */}}\nkind: Job\n" + SOUND)
    assert "a second `kind` silently replaces the first" in run("lint", ".").out


@pytest.mark.parametrize(
    ("call", "rules"),
    [
        ("", []),
        ('{{ include "lib.job" . }}', ["render-error"]),
        ("{{ include .Values.a . }}", ["render-error"]),
    ],
)
def test_a_broken_chart_fails_only_if_it_may_take_its_librarys_cronjob(errors, run, call, rules):
    user = CHART + "dependencies: [{name: lib, version: 1.0.0, repository: 'file://../lib'}]"
    files = {
        "lib/Chart.yaml": CHART.replace("app", "lib") + "type: library",
        "lib/templates/_job.tpl": '{{ define "lib.job" }}\n' + SOUND + "{{ end }}\n",
        "c/Chart.yaml": user,
        JOB: '{{ include "lib.job" . }}',
        "web/Chart.yaml": user,
        "web/templates/web.yaml": "{{ if }}\n" + call,
    }
    assert [each["rule"] for each in errors(files)] == rules
    assert "web" in run("lint", ".").out


@pytest.mark.parametrize(("values", "severity"), [("", "note"), ("enabled: true\n", "warning")])
def test_a_general_charts_server_is_a_fault_only_where_values_make_it_a_job(write, run, values, severity):
    job = as_yaml(cronjob(container={"image": "IMAGE", "command": REMOVED}))
    write("c/Chart.yaml", CHART)
    write(VALUES, "image: nginx:1.27\n")
    write("c/values-prod.yaml", "image: nginx:1.27\n" + values if values else "debug: false\n")
    write(JOB, "{{ if .Values.enabled }}\n" + job.replace("IMAGE", "{{ .Values.image }}") + "{{ end }}\n")
    found = json.loads(run("lint", ".", "--format", "json").out)["findings"]
    assert [each["severity"] for each in found if each["rule"] == "never-exits"] == [severity]
