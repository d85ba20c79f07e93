"""What a pipeline does before it deploys is no fault of the files, where the repository shows it."""

import json

import pytest
from lint_support import DATA

SOUND = (DATA / "cases/sound.yaml").read_text()
IMAGE = SOUND[SOUND.index("image: ") :].partition("\n")[0]
CHART = "apiVersion: v2\nname: app\nversion: {}\n"
FROM_VALUES = SOUND.replace("0 3 * * *", "{{ .Values.schedule }}")
GOOD = "schedule: '0 3 * * *'\n"


@pytest.fixture
def errors(write, run):
    def errors(files):
        for name, text in files.items():
            write(name, text)
        found = json.loads(run("lint", ".", "--format", "json").out)["findings"]
        return {each["rule"] for each in found if each["severity"] == "error"}

    return errors


@pytest.mark.parametrize(
    ("old", "new", "script", "rule"),
    [
        ("0 3 * * *", "WHEN", 'sed "s|WHEN|$1|g" job.yaml | kubectl apply -f -', "invalid-schedule"),
        (
            "name: report",
            "name: report-ENV",
            "sed -i -e s/a/b/ \\\n -e s/ENV/qa/ k8s/job.yaml",
            "invalid-name",
        ),
        (IMAGE, "image: App", "sed -i 's|image: .*|image: a|' k8s/job.yaml", "image-digest"),
        (IMAGE, "image: App", "kustomize edit set image App=$1", "image-digest"),
    ],
)
def test_a_word_that_a_script_replaces_is_a_placeholder(errors, old, new, script, rule):
    assert errors({"k8s/job.yaml": SOUND.replace(old, new, 1), "up.sh": f"# {script.splitlines()[0]}"}) == {
        rule
    }
    assert errors({"up.sh": script}) == set()


@pytest.mark.parametrize(
    ("image", "rules"),
    [
        ("gcr.io/PROJECT_ID/IMAGE:TAG", set()),
        ("ko://example.com/cmd/report", set()),
        ("#{Image}#", set()),
        ("${REGISTRY}/report:${TAG}", set()),
        ("${IMAGE:-example.com/report:1}", set()),
        ("${REGISTRY}/report:1.4", {"image-digest"}),
        ("gcr.io/PROJECT_ID/report:latest", {"image-digest"}),
        ("ghcr.io/MyTeam/report:1", {"image-digest"}),
    ],
)
def test_an_image_may_show_by_itself_that_it_is_a_placeholder(errors, image, rules):
    assert errors({"job.yaml": SOUND.replace(IMAGE, f"image: {image}")}) == rules


@pytest.mark.parametrize(
    "sign", [{"up.sh": "sops -d a > k/secret.yaml\nkustomize build k"}, {"k/secret.yaml.gpg": "a"}]
)
def test_a_resource_may_be_made_before_the_build(errors, sign):
    files = {"k/a.yaml": SOUND, "k/kustomization.yaml": "resources: [a.yaml, secret.yaml]"}
    assert errors(files) == {"render-error"}
    assert errors(sign) == set()


def test_what_a_script_does_to_another_file_excuses_nothing(errors):
    files = {
        "up.sh": "sed -i s/WHEN/now/ k8s/other.yaml\ncp a docker/secret.yaml\nkustomize build k",
        "job.yaml": SOUND.replace("0 3 * * *", "WHEN"),
        "k/a.yaml": SOUND,
        "k/kustomization.yaml": "resources: [a.yaml, secret.yaml]",
    }
    assert errors(files) == {"invalid-schedule", "render-error"}


def test_nothing_stands_in_for_a_file_that_is_named_as_a_cronjob(errors):
    files = {".gitignore": "cronjob.yaml", "k/kustomization.yaml": "resources: [cronjob.yaml]"}
    assert errors(files) == {"unchecked-cronjob"}


@pytest.mark.parametrize(
    ("line", "rule"),
    [
        ("namespace: {{ .Namespace }}", "unchecked-cronjob"),
        ("replicas: [{name: a, count: '${COUNT}'}]", "unchecked-cronjob"),
        ("replicas: [{name: a, count: many}]", "render-error"),
    ],
)
def test_a_kustomization_that_is_a_template_is_not_called_broken(errors, line, rule):
    assert errors({"k/a.yaml": SOUND, "k/kustomization.yaml": f"resources: [a.yaml]\n{line}\n"}) == {rule}


def test_the_pattern_for_a_patch_is_judged_as_a_patch(errors):
    patch = "apiVersion: batch/v1\nkind: CronJob\nmetadata: {name: report}\nspec: {suspend: true}\n"
    listing = "resources: [a.yaml]\npatches: [{path: p.yaml}]"
    found = errors({"k/a.yaml": SOUND, "k/kustomization.yaml": listing, "k/p.yaml.example": patch})
    assert found == {"unchecked-cronjob"}


@pytest.mark.parametrize(
    ("files", "rules"),
    [
        ({"c/Chart.yaml": CHART.format("__VERSION__")}, set()),
        ({"c/Chart.yaml": CHART.format("one")}, {"render-error"}),
        ({"c/values.yaml": GOOD + "tag: {{TAG}}\n"}, set()),
        ({"c/values.yaml": "schedule: { cron }"}, set()),
        ({"c/values.yaml": "# STRONGBOX ENCRYPTED RESOURCE\nq83v\n"}, set()),
        ({"c/charts/db-1.0.0.tgz": "version https://git-lfs.github.com/spec/v1\noid sha256:0\n"}, set()),
    ],
)
def test_a_chart_is_checked_as_it_lies_before_it_is_packaged(errors, files, rules):
    chart = {
        "c/Chart.yaml": CHART.format("1.0.0"),
        "c/values.yaml": GOOD,
        "c/templates/job.yaml": FROM_VALUES,
    }
    assert errors(chart | files) == rules


def test_a_check_that_a_blank_value_trips_neither_passes_nor_blames_the_chart(errors):
    template = '{{ if not (hasKey .Values.stock "a") }}{{ fail "aucun inventaire" }}{{ end }}\n' + SOUND
    chart = {"c/Chart.yaml": CHART.format("1.0.0"), "c/values.yaml": "stock: {}", "c/values-prod.yaml": ""}
    assert errors(chart | {"c/templates/job.yaml": template}) == {"unchecked-cronjob"}


@pytest.mark.parametrize(("switch", "is_judged"), [("DEBUG_MODE == 'true'", False), ("not debug", True)])
def test_a_branch_for_debugging_is_left_out(errors, switch, is_judged):
    branch = f"{{% if {switch} %}}\n  suspend: later\n{{% endif %}}\n  schedule:"
    assert errors({"job.yaml.j2": SOUND.replace("  schedule:", branch)}) == (
        {"field-type"} if is_judged else set()
    )


def test_the_other_branch_of_one_for_debugging_is_always_taken(errors):
    line = SOUND[SOUND.index("  schedule:") :].partition("\n")[0]
    branches = f"{{% if debug %}}\n{line}\n{{% else %}}\n{line}\n{{% endif %}}"
    assert errors({"job.yaml.j2": SOUND.replace(line, branches)}) == set()


NAME = "name: report"
LOOP = "containers:\n{{- range .Values.containers }}\n{{- end }}\n"


@pytest.mark.parametrize(
    ("template", "values", "rule"),
    [
        (SOUND.replace(NAME, 'name: {{ .Values.app | default "" | trunc 52 }}', 1), "", "invalid-name"),
        (SOUND[: SOUND.index("containers:")] + LOOP, "containers: []", "missing-field"),
        (
            SOUND.replace(IMAGE, "{{- with .Values.app }}\n            image: {{ . }}{{ end }}"),
            "",
            "missing-field",
        ),
    ],
)
def test_a_blank_of_a_general_chart_is_an_error_only_in_an_environment(errors, template, values, rule):
    chart = {"c/Chart.yaml": CHART.format("1.0.0"), "c/values.yaml": values, "c/templates/job.yaml": template}
    assert errors(chart) == set()
    assert errors({"c/values-prod.yaml": ""}) == {rule}


@pytest.mark.parametrize("schedule", ['{{ .Values.shedule | default "" }}', ""])
def test_a_blank_that_no_value_would_fill_is_an_error(errors, schedule):
    template = SOUND.replace("0 3 * * *", schedule)
    chart = {"c/Chart.yaml": CHART.format("1.0.0"), "c/values.yaml": GOOD, "c/templates/job.yaml": template}
    assert errors(chart) == {"missing-field"}


def test_a_chart_may_be_named_with_a_dot(errors):
    chart = {"c/Chart.yaml": CHART.format("1.0.0").replace("app", "."), "c/templates/job.yaml": SOUND}
    assert errors(chart) == set()


def test_a_replacement_from_a_file_that_is_out_of_view_is_not_called_broken(errors):
    source = "{kind: ConfigMap, fieldPath: data.TZ}"
    target = "{select: {kind: CronJob}, fieldPaths: [spec.timeZone]}"
    listing = "resources: [a.yaml]\nconfigMapGenerator: [{name: a, envs: [.env]}]\n"
    listing += f"replacements: [{{source: {source}, targets: [{target}]}}]"
    files = {"k/a.yaml": SOUND, "k/.env.example": "TZ=UTC", "k/kustomization.yaml": listing}
    assert errors(files) == {"unchecked-cronjob"}


@pytest.mark.parametrize(("line", "is_broken"), [("{% if private %}", False), ("%{ oops", True)])
def test_a_kustomization_with_jinjas_statements_is_not_ready_yet(errors, line, is_broken):
    files = {"k/job.yaml": SOUND, "k/kustomization.yaml": f"resources: [job.yaml]\n{line}\nnamespace: a\n"}
    assert ("render-error" in errors(files)) == is_broken


@pytest.mark.parametrize(
    "line",
    ['{% set pw = kept | default("Zq81hGk29xLpW") %}', 'namespace: {{ pw | default("Zq81hGk29xLpW") }} a'],
)
def test_a_templates_default_is_not_shown(write, run, line):
    write("k/job.yaml", SOUND)
    write("k/kustomization.yaml", f"resources: [job.yaml]\n{line}\n")
    shown = run("lint", ".", "--format", "json").out
    assert ("has yet to fill in" in shown, "Zq81hGk29xLpW" in shown) == (True, False)


@pytest.mark.parametrize(("ignored", "rules"), [("secrets.yaml", set()), ("other.yaml", {"render-error"})])
def test_values_that_git_leaves_out_may_complete_an_environment(errors, ignored, rules):
    files = {
        "c/Chart.yaml": CHART.format("1.0.0"),
        "c/values.yaml": GOOD,
        "c/values-prod.yaml": GOOD,
        "c/templates/job.yaml": FROM_VALUES.replace("name: report", "name: {{ .Values.account.name }}", 1),
        "deploy.sh": "helm upgrade a ./c -f c/values-prod.yaml -f c/secrets.yaml",
        ".gitignore": ignored,
    }
    assert errors(files) == rules
