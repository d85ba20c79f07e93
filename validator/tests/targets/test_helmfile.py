from pathlib import Path

import pytest
from lint_support import cronjob

RELEASE = "releases:\n- name: pay\n  chart: ./chart\n"
ENVIRONMENTS = "environments:\n  dev: {values: [{hour: 2}]}\n  prod: {values: [settings/prod.yml]}\n"
FILES = {
    "settings/prod.yml": "hour: 3\npay: {enabled: true}",
    "settings/pay.yml": "schedule: '@weekly'",
    "settings/by-hour.yaml.gotmpl": 'schedule: 0 {{ .Values | get "hour" 9 }} * * *',
    "settings/base.yml": ENVIRONMENTS,
    "parts/pay.yaml": RELEASE.replace("./", "../") + "  values: [../settings/by-hour.yaml.gotmpl]",
}
# Each gives the schedules of `helmfile template`, by environment.
HELMFILES = [
    ("helmfile.yaml", RELEASE + "  values: [settings/pay.yml, {schedule: '@daily'}]", {"": "@daily"}),
    ("helmfile.yaml", RELEASE + "  values: ['settings/{{ .Release.Name }}.yml']", {"": "@weekly"}),
    (
        "helmfile.yaml",
        RELEASE + "  values: [settings/pay.yml]\n  set: [{name: schedule, value: '0 1,2 * * *'}]",
        {"": "0 1,2 * * *"},
    ),
    (
        "helmfile.yaml",
        f"{ENVIRONMENTS}---\n{RELEASE}  values: [settings/by-hour.yaml.gotmpl]",
        {"dev": "0 2 * * *", "prod": "0 3 * * *"},
    ),
    (
        "helmfile.yaml.gotmpl",
        f"bases: [settings/base.yml]\n---\n{RELEASE}"
        '  installed: {{ eq .Environment.Name "prod" }}\n  values:\n  - schedule: 5 {{ .Values.hour }} * * *',
        {"prod": "5 3 * * *"},
    ),
    (
        "helmfile.yaml",
        "templates:\n  usual: {chart: ./chart, values: ['settings/{{ .Release.Name }}.yml']}\n"
        "releases:\n- {name: pay, inherit: [{template: usual}]}",
        {"": "@weekly"},
    ),
    (
        "helmfile.yaml.gotmpl",
        RELEASE + '  values: [{{ if isDir "/" }}/mounted.yml{{ else }}settings/pay.yml{{ end }}]',
        {"": "@weekly"},
    ),
    ("helmfile.yaml", "helmfiles:\n- {path: parts/*.yaml, values: [{hour: 7}]}", {"": "0 7 * * *"}),
    (
        "helmfile.yaml.gotmpl",
        RELEASE + '  values:\n  - schedule: {{ env "NO_SUCH_NAME" | default "@monthly" | quote }}\n'
        '  - {{ readFile "settings/pay.yml" | replace "schedule" "other" }}',
        {"": "@monthly"},
    ),
    (
        "helmfile.yaml",
        RELEASE + "  missingFileHandler: Warn\n  values: [settings/gone.yml]\n"
        "  valuesTemplate: [{schedule: '0 {{ len .Release.Name }} * * *'}]",
        {"": "0 3 * * *"},
    ),
]


@pytest.fixture(autouse=True)
def files(write, chart):
    chart()
    for name, text in FILES.items():
        write(name, text)


@pytest.mark.parametrize(("name", "text", "expected"), HELMFILES)
def test_a_release_is_rendered_as_helmfile_would(write, listed, name, text, expected):
    if "parts/" not in text:
        Path("parts/pay.yaml").unlink()
    write(name, text)
    targets = {
        f"{name}{':' * bool(environment)}{environment}/pay": at for environment, at in expected.items()
    }
    assert listed().of("target", "schedule") == sorted(targets.items())


def test_nothing_is_run_and_no_variable_is_read(write, linted, monkeypatch):
    monkeypatch.setenv("WHEN", "61 * * * *")
    write("settings/secrets.yml", "schedule: ENC[AES256_GCM,data:abc]\nsops: {version: 3}")
    write(
        "helmfile.yaml.gotmpl",
        RELEASE + "  hooks: [{events: [prepare], command: touch, args: [ran]}]\n"
        '  values:\n  - schedule: {{ requiredEnv "WHEN" }}\n    other: {{ exec "touch" (list "ran") }}\n'
        "- {name: other, chart: ./chart, secrets: [settings/secrets.yml]}",
    )
    assert [each[0] for each in linted()] == ["placeholder"] * 2
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (RELEASE + "  postRenderer: ./rewrite.sh", "postRenderer"),
        (RELEASE + "  laterOption: true", "laterOption"),
        (RELEASE + '  values: {{ readDir "settings" }}', "readDir"),
        ("helmfiles: [helmfile.yaml.gotmpl]\n" + RELEASE, "itself"),
        ("releases:\n- {name: a, chart: remote/a, values: [{cronjob: {enabled: true}}]}", "remote"),
    ],
)
def test_what_is_not_understood_is_never_taken_for_fine(write, run, text, said):
    Path("parts/pay.yaml").unlink()
    write("helmfile.yaml.gotmpl", text)
    ran = run("lint", ".")
    assert (ran.code, said in ran.out) == (2, True), ran


def test_a_finding_is_at_the_line_of_the_values(write, linted):
    write("settings/pay.yml", "# late\nschedule: 61 * * * *")
    write("helmfile.yaml", RELEASE + "  values: [settings/pay.yml]")
    assert [each[:4] for each in linted()] == [
        ("invalid-schedule", "helmfile.yaml/pay", "settings/pay.yml", 2)
    ]


@pytest.mark.parametrize(
    ("text", "rules"),
    [
        (RELEASE + "  values: [settings/pya.yml]", ["render-error"]),
        ("environments:\n  prod:\n    values:\n    - settings/pya.yml\n---\n" + RELEASE, ["render-error"]),
        ("helmfiles:\n- parts/pay.yaml\n\n- parts/pya.yaml", ["unchecked-cronjob"]),
        (RELEASE + "  values: [local/pya.yml]", ["stand-in-file"]),
        (RELEASE + "  values: [pya.yml]\n  hooks: [{events: [prepare], command: make}]", ["stand-in-file"]),
    ],
)
def test_a_missing_file_is_an_error_unless_something_may_supply_it(write, linted, text, rules):
    write(".gitignore", "local/")
    write("helmfile.yaml", text)
    line = 1 if rules == ["stand-in-file"] else 4
    assert [(each[0], each[3]) for each in linted()] == [(rule, line) for rule in rules]


def test_a_template_of_values_for_a_local_chart_defines_no_further_cronjob(write, linted):
    write("values/pay.yaml.gotmpl", "schedule: '@daily'\ncronjob:\n  schedule: '0 {{ add 1 2 }} * * *'")
    write("helmfile.yaml", RELEASE + "  values: [values/pay.yaml.gotmpl]")
    assert linted() == []


def test_files_of_one_name_that_two_helmfiles_lack_are_two_errors(write, chart, linted):
    for folder in "ab":
        chart(f"{folder}/pay")
        write(f"{folder}/helmfile.yaml", "releases: [{name: pay, chart: ./pay, values: [prod.yaml]}]")
    assert [each[0] for each in linted()] == ["render-error"] * 2


def test_a_cronjob_that_is_set_from_a_file_is_rendered(write, chart, listed):
    chart("extra", template="{{ .Values.objects }}", values="objects: ''")
    write("job.txt", cronjob())
    write("helmfile.yaml", "releases: [{name: a, chart: ./extra, set: [{name: objects, file: job.txt}]}]")
    assert ("helmfile.yaml/a",) in listed().of("target")
