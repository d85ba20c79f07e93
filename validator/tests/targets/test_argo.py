import json
import os
import subprocess
import sys

import pytest
from lint_support import as_yaml, cronjob
from target_support import HERE, TEMPLATE, application, line_of, source

DAILY = "schedule: '@daily'"


@pytest.mark.parametrize(
    ("helm", "name", "schedule"),
    [
        ({}, "pay-job", "0 1 * * *"),
        ({"releaseName": "own", "valueFiles": ["values-a.yaml"]}, "own-job", "@hourly"),
        ({"valueFiles": ["values-a.yaml", "/shared/b.yaml"]}, "pay-job", "@weekly"),
        (
            {"valueFiles": ["gone.yaml", "../shared/b.yaml"], "ignoreMissingValueFiles": True},
            "pay-job",
            "@weekly",
        ),
        ({"valueFiles": ["values-a.yaml"], "values": DAILY}, "pay-job", "@daily"),
        ({"values": DAILY, "valuesObject": {"schedule": "@monthly"}}, "pay-job", "@monthly"),
        (
            {"values": DAILY, "parameters": [{"name": "schedule", "value": "0,30 * * * *"}]},
            "pay-job",
            "0,30 * * * *",
        ),
    ],
)
def test_an_application_says_how_a_chart_is_deployed(write, chart, listed, helm, name, schedule):
    chart()
    write("chart/values-a.yaml", "schedule: '@hourly'")
    write("shared/b.yaml", "schedule: '@weekly'")
    write("apps/pay.yaml", application("pay", source=source("chart", helm=helm)))
    assert listed().of("target", "name", "namespace", "schedule") == [("pay", name, "apps", schedule)]
    assert listed(path="apps/pay.yaml").of("schedule") == [(schedule,)]


def test_several_sources(write, chart, base, listed):
    chart()
    base()
    write("settings/a.yaml", DAILY)
    write("plain/a.yaml", cronjob(meta={"name": "top"}))
    write("plain/deep/b.yaml", cronjob(meta={"name": "deep"}))
    sources = [
        source("chart", helm={"valueFiles": ["$values/settings/a.yaml"]}),
        {"repoURL": HERE, "ref": "values"},
        source("base", kustomize={"namePrefix": "k-"}),
        source("plain"),
        {"repoURL": "https://charts.example.com", "chart": "db", "targetRevision": "1.0.0"},
    ]
    write("app.yaml", application("all", sources=sources))
    found = listed()
    assert sorted((job["target"], job["name"]) for job in found.jobs) == [
        ("all", "all-job"),
        ("all", "k-nightly-report"),
        ("all", "top"),
        ("plain/deep/b.yaml", "deep"),
    ]
    assert "https://charts.example.com/db 1.0.0 is remote" in found.reasons["all"]


def test_an_app_of_apps_with_environments(write, chart, listed, run):
    chart()
    child = as_yaml(application("NAME", source=source("chart", helm={"values": "VALUES"})))
    template = (
        "{{- range .Values.apps }}\n---\n"
        + child.replace("NAME", "{{ .name }}").replace("VALUES", "{{ toYaml .values | quote }}")
        + "{{- end }}"
    )
    chart("apps", template, "apps: []")
    values = "apps:\n" + "".join(
        f"- name: {name}\n  values:\n    schedule: '*/45 * * * *'\n" for name in "ab"
    )
    write("apps/values-dev.yaml", values)
    write("apps/values-prod.yaml", values)
    assert listed().of("target") == [("dev/a",), ("dev/b",), ("prod/a",), ("prod/b",)]
    assert listed("--target", "prod/*").of("name") == [("a-job",), ("b-job",)]
    found = json.loads(run("lint", ".", "--target", "prod/*", "--format", "json").out)["findings"]
    assert [each["source"] for each in found] == [
        {"file": "apps/values-prod.yaml", "line": line} for line in (4, 7)
    ]
    write(
        "chart/templates/job.yaml",
        TEMPLATE.replace("  timeZone: Etc/UTC\n", ""),
    )
    assert "(in 4 CronJobs of 2 environments)" in run("lint", ".").out
    write("root.yaml", application("root", source=source("apps", helm={"valueFiles": ["values-prod.yaml"]})))
    assert listed().of("target") == [("a",), ("b",)]


def test_a_chart_of_applications_is_spared_its_other_templates(write, chart, listed):
    chart()
    chart("apps", as_yaml(application("pay", source=source("chart"))))
    write("apps/templates/dashboards.yaml", '{{ fail "slow" }}')
    assert listed().of("target") == [("pay",)]


def test_a_value_in_an_application_is_pointed_at(write, chart, linted):
    chart()
    text = as_yaml(
        *(
            application(name, source=source("chart", helm={"valuesObject": {"schedule": "0 0 * * 7"}}))
            for name in "ab"
        )
    )
    write("apps.yaml", text)
    first = line_of(text, "schedule")
    assert [found[1:] for found in linted()] == [
        ("a", "apps.yaml", first),
        ("b", "apps.yaml", first + text.count("\n") // 2 + 1),
    ]


def test_a_root_that_manages_itself_is_followed_once(write, chart, listed):
    chart()
    write("apps/root.yaml", application("root", source=source("apps")))
    write("apps/pay.yaml", application("pay", source=source("chart")))
    assert listed().of("target") == [("pay",)]


def test_another_repository_is_not_taken_for_this_one(write, chart, listed):
    chart()
    subprocess.run(
        "git init --quiet && git remote add origin git@git.example.com:fork/repo", shell=True, check=True
    )
    write(
        "apps.yaml",
        application("ours", source=source("chart")),
        application("theirs", source=source("chart", repoURL="https://git.example.com/team/other")),
    )
    found = listed()
    assert ([job["target"] for job in found.jobs], list(found.reasons)) == (["ours"], ["theirs"])


def application_set(generator, name, path="chart", schedule="@daily", **spec):
    template = application(name, source=source(path, helm={"valuesObject": {"schedule": schedule}}))
    template = {key: template[key] for key in ("metadata", "spec")}
    return application("set", "ApplicationSet", generators=[generator], template=template, **spec)


ELEMENTS = {"list": {"elements": [{"env": "Dev_1", "hour": "1"}, {"env": "prod", "hour": "2"}]}}
FOLDERS = {
    "git": {"repoURL": HERE, "directories": [{"path": "teams/*"}, {"path": "teams/old", "exclude": True}]}
}
FILES = {"git": {"repoURL": HERE, "files": [{"path": "teams/**/settings.json"}]}}


@pytest.mark.parametrize(
    ("manifest", "expected"),
    [
        (
            application_set(ELEMENTS, "h{{hour}}", schedule="0 {{ hour }} * * *"),
            [("h1", "0 1 * * *"), ("h2", "0 2 * * *")],
        ),
        (
            application_set(ELEMENTS | {"selector": {"matchLabels": {"env": "prod"}}}, "{{env}}"),
            [("prod", "@daily")],
        ),
        (
            application_set(FOLDERS, "{{path[0]}}-{{path.basename}}"),
            [("teams-a", "@daily"), ("teams-b", "@daily")],
        ),
        (application_set(FILES, "{{path.basename}}", schedule="{{job.when}}"), [("a", "@hourly")]),
        (
            application_set(FILES, "{{index .path.segments 1}}", schedule="{{ .job.when }}", goTemplate=True),
            [("a", "@hourly")],
        ),
        (
            application_set(
                ELEMENTS,
                "{{ .env | normalize }}",
                schedule='{{ if eq .env "prod" }}@daily{{ else }}@weekly{{ end }}',
                goTemplate=True,
            ),
            [("dev-1", "@weekly"), ("prod", "@daily")],
        ),
        (
            application_set(
                FILES,
                "{{ if $.values.is.odd }}odd{{ else }}{{ .path.basename | lower }}{{ end }}",
                schedule='{{ .values.job.when | default "@weekly" }}',
                goTemplate=True,
            ),
            [("a", "@weekly")],
        ),
        (
            application_set(
                {"matrix": {"generators": [ELEMENTS, FOLDERS]}},
                "{{.path.basename}}{{.hour}}",
                goTemplate=True,
            ),
            [(name, "@daily") for name in ("a1", "a2", "b1", "b2")],
        ),
        (
            application_set(
                {
                    "merge": {
                        "mergeKeys": ["env"],
                        "generators": [ELEMENTS, {"list": {"elements": [{"env": "prod", "hour": "9"}]}}],
                    }
                },
                "h{{hour}}",
            ),
            [("h1", "@daily"), ("h9", "@daily")],
        ),
    ],
)
def test_an_application_set(write, chart, listed, manifest, expected):
    chart()
    write("teams/a/settings.json", '{"job": {"when": "@hourly"}}')
    write("teams/b/notes.txt", "")
    write("teams/old/notes.txt", "")
    write("set.yaml", manifest)
    assert listed().of("target", "schedule") == expected


def test_a_matrixs_second_generator_fills_in_its_values_from_both(write, chart, listed):
    chart()
    clusters = {"clusters": {"values": {"at": "0 {{.hour}} * * *", "name": "{{.nameNormalized}}"}}}
    matrix = {"matrix": {"generators": [ELEMENTS, clusters]}}
    strict = {"goTemplate": True, "goTemplateOptions": ["missingkey=error"]}
    write(
        "set.yaml", application_set(matrix, "{{.values.name}}{{.hour}}", schedule="{{.values.at}}", **strict)
    )
    assert listed().of("schedule") == [("0 1 * * *",), ("0 2 * * *",)]


def test_a_generator_that_asks_a_cluster_cannot_say_which_files_are_read(write, listed):
    write("set.yaml", application_set({"clusters": {}}, "{{name}}", "envs/{{name}}"))
    assert "`clusters` generator" in listed().reasons["set"]


@pytest.mark.parametrize(
    ("generator", "name", "schedule", "expected"),
    [
        ({"clusters": {"values": {"at": "@weekly"}}}, "{{.name}}", "{{.values.at}}", ["@weekly"]),
        ({"pullRequest": {"github": {}}}, "pr-{{.branch | normalize}}", "@daily", ["@daily"]),
        (
            {"matrix": {"generators": [{"clusters": {}}, ELEMENTS]}},
            "{{.name}}-{{.hour}}",
            "0 {{.hour}} * * *",
            ["0 1 * * *", "0 2 * * *"],
        ),
    ],
)
def test_what_a_cluster_would_answer_is_stood_in_for(
    write, chart, listed, generator, name, schedule, expected
):
    chart()
    write("set.yaml", application_set(generator, name, schedule=schedule, goTemplate=True))
    assert listed().of("schedule") == [(each,) for each in expected]


@pytest.mark.parametrize(
    "manifest",
    [
        application("pay", source=source("chart"), rewrite={"a": "b"}),
        application("pay", source=source("chart", helm={"rewrite": {"a": "b"}})),
        application_set(ELEMENTS, "a{{hour}}", rewrite={"a": "b"}),
        application_set({"rewrite": {"a": "b"}}, "a"),
    ],
)
def test_an_unknown_option_leaves_the_cronjob_unchecked(write, chart, run, manifest):
    chart()
    write("app.yaml", manifest)
    ran = run("lint", ".")
    assert (ran.code, "`rewrite`" in ran.out) == (2, True)


def test_a_change_to_any_of_a_generators_files_counts(write, chart, run):
    chart()
    generator = {"git": {"repoURL": HERE, "files": [{"path": "dev/*.json"}, {"path": "prod/*.json"}]}}
    write("dev/a.json", '{"when": "@daily"}')
    write("prod/a.json", '{"when": "0 25 * * *"}')
    write("set.yaml", application_set(generator, "{{path}}", schedule="{{when}}"))
    [found] = json.loads(run("lint", "--changed", "prod/a.json", "--format", "json").out)["findings"]
    assert (found["rule"], found["source"]["file"]) == ("invalid-schedule", "prod/a.json")


def test_a_parameter_is_pointed_at(write, chart, linted):
    chart()
    text = as_yaml(
        application(
            "a", source=source("chart", helm={"parameters": [{"name": "schedule", "value": "0 25 * * *"}]})
        )
    )
    write("app.yaml", text)
    assert linted() == [("invalid-schedule", "a", "app.yaml", line_of(text, "value:"))]


def test_a_helmfile_behind_an_application_is_rendered(write, chart, listed):
    chart()
    write("stack/helmfile.yaml", "releases: [{name: pay, chart: ../chart}]")
    write("apps.yaml", application("a", source=source("stack")))
    assert listed().of("target") == [("stack/helmfile.yaml/pay",)]


def test_outside_git_the_named_folder_is_the_top(write, chart, listed, tmp_path):
    (tmp_path / ".git").rmdir()
    chart("copy/chart")
    write("copy/app.yaml", application("a", source=source("chart")))
    assert listed(path="copy").of("target") == [("a",)]


def test_a_mistyped_path_that_may_mean_a_cronjob_is_an_error(write, base, linted):
    base()
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "remote", "add", "origin", HERE], check=True)
    write("app.yaml", application("jobs", source=source("bsae")))
    assert [each[:3] for each in linted()] == [("render-error", "jobs", "app.yaml")]


def test_a_generators_broken_file_is_an_error_where_its_applications_have_cronjobs(write, chart, linted):
    chart()
    write("clusters/us.json", '{\n  "name": "us",,\n}')
    generator = {"git": {"repoURL": HERE, "files": [{"path": "clusters/*.json"}]}}
    template = {"metadata": {"name": "{{name}}"}, "spec": {"source": source("chart")}}
    write("set.yaml", application("jobs", "ApplicationSet", generators=[generator], template=template))
    assert [(each[0], *each[2:4]) for each in linted()] == [("render-error", "clusters/us.json", 2)]


def test_a_name_that_the_locale_cannot_encode_is_a_failure_of_the_environment(write, chart):
    chart()
    write("app.yaml", application("caf\u00e9", source=source("chart")))
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    ran = subprocess.run(
        [sys.executable, "-m", "cronproof", "lint", "."], env=ascii_only, capture_output=True
    )
    assert (ran.returncode, b"PYTHONUTF8=1" in ran.stdout) == (2, True), ran


def test_a_value_that_ansible_fills_in_gets_a_stand_in(write, chart, linted):
    chart(template=TEMPLATE.replace(" | quote", ""))
    helm = {"valuesObject": {"schedule": "{{ backup_schedule }}"}}
    write("app.yaml", application("jobs", source=source("chart", helm=helm)))
    assert {each[0] for each in linted()} == {"stand-in-file", "placeholder"}
