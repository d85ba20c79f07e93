"""What counts as a definition of a CronJob, and what is only a mention or is not ours."""

import json
from pathlib import Path
from textwrap import indent

import pytest
from lint_support import DATA, as_yaml, cronjob
from target_support import application, source

SOUND = (DATA / "cases/sound.yaml").read_text()
REFUSED = SOUND.replace("0 3 * * *", "banana")
CHART = "apiVersion: v2\nname: app\nversion: 1.0.0\n"
NEEDS_LIBRARY = (
    CHART + "dependencies: [{name: library, version: 1.0.0, repository: 'https://charts.invalid'}]\n"
)
RELEASE = """apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app}
spec:
  chart: {spec: {chart: app, sourceRef: {kind: HelmRepository, name: remote}}}
  values:
"""
JOBS = "cronjobs:\n  report:\n    schedule: '0 3 * * *'\n"

BY_ARGO = {"app.yaml": as_yaml(application("a", source=source("jobs"))), "jobs/a.yaml": SOUND}
GIT_CRYPT = b"\0GITCRYPT\0\xff\xfe\x80"
NOT_OURS = {
    "an application's settings": {"src/application.yml": JOBS},
    "a class in Ruby": {"app/jobs.rb": "CronJob.new(name)\n"},
    "a setting of Longhorn": {"values.yaml": "settings:\n  snapshotDataIntegrityCronjob: '0 0 * * *'\n"},
    "a setting in JSON": {"config.json": '{\n  "cronJob": "*/5 * * * *"\n}\n'},
    "a custom resource": {"backup.yaml": "apiVersion: x.io/v1\nkind: Backup\nspec:\n" + indent(JOBS, "  ")},
    "an API's description": {"helm/api.yaml": "openapi: 3.0.0\n" + JOBS},
    "a label": {"helm/service.yaml": "metadata:\n  labels:\n    cronjob: ${JOB}\n"},
    "values that switch it off": {"values.yaml": "cronjob:\n  enabled: false\n  schedule: '0 3 * * *'\n"},
    "a reference in a template": {
        "scaler.yaml": "kind: Scaler\nname: {{ name }}-x\ntarget:\n  apiVersion: batch/v1\n  kind: CronJob\n"
    },
    "a list of things to delete": {"gone.yaml": "{{ if .Old }}\n- name: a\n  kind: CronJob\n{{ end }}\n"},
    "a policy": {
        "a.rego": 'input.kind == "CronJob"\ninput.spec.jobTemplate\nx := {"kind": "CronJob"} # schedule'
    },
    "a type": {
        "a.ts": "  apiVersion: 'batch/v1';\n  kind: 'CronJob';\n  spec: {schedule: S; jobTemplate: J};\n"
    },
    "a library of timers": {"a.ts": "import { CronJob } from 'cron';\nnew CronJob('* * * * *', run);\n"},
    "a comment in a broken file": {"a.yaml": "# kind: CronJob\n# jobTemplate:\na: [\n"},
    "git-crypt": {"secret.yaml": GIT_CRYPT * 9},
    "Latin-1": {"a.yaml": b"a: caf\xe9\n"},
    "deep nesting": {"a.json": "[" * 10_000},
    "a broken chart": {"c/Chart.yaml": CHART, "c/templates/a.yaml": "{{ oops"},
    "a broken kustomization": {"k/kustomization.yaml": "resources: [gone.yaml]\n"},
    "a remote chart": {"release.yaml": RELEASE + "    replicas: 1\n"},
    "a folder of old files": {
        "templates/Old/job.yaml": REFUSED,
        "k8s.bak/job.yaml": REFUSED,
        "cluster-old/job.yaml": REFUSED,
    },
    "an old namesake": {
        "old/job.yaml": REFUSED,
        "up.sh": "kubectl apply -f job.yaml -f .",
    },
    "an archive": {
        ".archive/k/kustomization.yaml": "resources: [a.yaml, gone]\n",
        ".archive/k/a.yaml": SOUND,
    },
    "an archive beside what is deployed": {**BY_ARGO, "archive/sync/job.yaml": REFUSED},
    "test data": {"pkg/testdata/job.yaml": REFUSED, "test/job.yaml": REFUSED},
    "unit tests": {"unit_test/job.yaml": REFUSED},
}
UNCHECKED = {
    "a command": {"deploy.sh": "kubectl create cronjob report --image=a --schedule='0 3 * * *'\n"},
    "values": {"deploy/values-prod.yaml": JOBS},
    "a release's values": {"release.yaml": RELEASE + indent(JOBS.replace("cronjobs", "cron_jobs"), "    ")},
    "a release's kind of workload": {"release.yaml": RELEASE + "    kind: CronJob\n"},
    "a release's schedule": {
        "release.yaml": RELEASE + "    backup:\n      schedule: '@daily'\n      concurrencyPolicy: Forbid\n"
    },
    "a dependency's values": {
        "c/Chart.yaml": NEEDS_LIBRARY,
        "c/values.yaml": "library:\n" + indent(JOBS, "  "),
    },
    "values for a library": {
        "c/Chart.yaml": NEEDS_LIBRARY,
        "c/templates/all.yaml": '{{ include "library.all" . }}\n',
        "c/values.yaml": JOBS,
    },
    "a call of a library": {
        "c/Chart.yaml": NEEDS_LIBRARY,
        "c/templates/job.yaml": '{{ include "library.cronjob" . }}\n',
        "c/values.yaml": "schedule: '@daily'\n",
    },
    "a library that nothing uses": {
        "c/Chart.yaml": CHART + "type: library\n",
        "c/templates/_job.tpl": '{{- define "job" -}}\n' + SOUND + "{{- end }}\n",
    },
    "an Application's parameters": {
        "a.yaml": "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\nspec:\n"
        "  source:\n    repoURL: https://charts.invalid\n    chart: app\n    helm:\n"
        "      parameters: [{name: cronjob.enabled, value: 'true'}]\n"
    },
    "KCL": {"a.k": "batch.CronJob {\n  spec.schedule = when\n}\n"},
    "Pkl": {"a.pkl": 'amends "@k8s/api/batch/v1/CronJob.pkl"\nspec { schedule = when }\n'},
    "Nix": {"a.nix": "{ kubernetes.resources.cronJobs.report.spec = { schedule = when; }; }\n"},
    "a ConfigMap": {"a.yaml": "apiVersion: v1\nkind: ConfigMap\ndata:\n  job: |\n" + indent(SOUND, "    ")},
    "values of a helmfile that cannot be filled in": {
        "helmfile.yaml.gotmpl": "releases:\n- chart: {{ readDir 1 }}\n",
        "values/jobs.yaml.gotmpl": JOBS,
    },
    "Jsonnet in an old folder that is deployed": {
        "old/a.jsonnet": "{ a: cronJob.new('a') }",
        "a.yaml": as_yaml(application("a", source=source("old"))),
    },
    "Jsonnet in lower case": {"a.jsonnet": "{ a: cronjob.new('a') }"},
    "Jsonnet with a short name": {"a.jsonnet": "local cj = k.batch.v1.cronJob;\n{ a: cj.new('a') }"},
    "Jsonnet": {
        "a.libsonnet": "{ job(s):: { apiVersion: 'batch/v1', kind: 'CronJob', metadata: {},\n spec: s } }"
    },
}
DEPLOYED = {
    "a test environment": {"k8s/dev/job.yaml": SOUND, "k8s/test/job.yaml": REFUSED},
    "a test environment beside a region's": {"k8s/prod-eu/job.yaml": SOUND, "k8s/test/job.yaml": REFUSED},
    "a template whose name starts like prose": {"notes-cleanup.yaml.j2": REFUSED},
    "a job that deletes old rows": {"apps/delete-old/job.yaml": REFUSED},
    "an old folder that is applied": {"k8s/old/job.yaml": REFUSED, "up.sh": "kubectl apply -f ./k8s/old/"},
    "an old folder in an applied tree": {"k8s/old/job.yaml": REFUSED, "up.sh": "kubectl apply -R -f k8s"},
    "an old chart that is installed": {
        "old/c/Chart.yaml": CHART,
        "old/c/templates/job.yaml": REFUSED,
        "up.sh": 'helm upgrade a "./old/c"',
    },
    "an old module that is called": {
        "old/main.tf": 'resource "kubernetes_manifest" "a" {\n'
        '  manifest = yamldecode(file("${path.module}/job.yaml"))\n}\n',
        "old/job.yaml": REFUSED,
        "main.tf": 'module "a" {\n  source = "./old"\n}\n',
    },
    "a job that archives": {"apps/archive/job.yaml": REFUSED},
    "an archive where nothing says what is deployed": {"archive/job.yaml": REFUSED},
    "a job that archives, at the top": {**BY_ARGO, "archive/job.yaml": REFUSED.replace("report", "archiver")},
    "an archive that is applied": {
        **BY_ARGO,
        "archive/job.yaml": REFUSED,
        "up.sh": "kubectl apply -f archive",
    },
    "an archive that is entered": {
        **BY_ARGO,
        "archive/job.yaml": REFUSED,
        "up.sh": "cd archive\nkubectl apply -f .",
    },
    "a chart called tests": {"charts/tests/Chart.yaml": CHART, "charts/tests/templates/job.yaml": REFUSED},
    "vendored code that is included": {
        "vendor/job.yaml": REFUSED,
        "kustomization.yaml": "resources: [vendor/job.yaml]\n",
    },
    "an overlay that Terraform reads as data": {
        "k/kustomization.yaml": "resources: [job.yaml]\npatches:\n- target: {kind: CronJob}\n"
        "  patch: '- {op: replace, path: /spec/schedule, value: banana}'\n",
        "k/job.yaml": SOUND,
        "main.tf": 'resource "kubernetes_manifest" "a" {\n'
        '  manifest = yamldecode(file("k/kustomization.yaml"))\n}\n',
    },
    "a file that its kustomization leaves out": {
        "k/kustomization.yaml": "resources: [a.yaml]\n",
        "k/a.yaml": SOUND,
        "k/b.yaml": REFUSED,
    },
}


@pytest.fixture
def verdict(run):
    def verdict(files):
        for name, content in {".git/HEAD": "", **files}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        ran = run("lint", ".", "--format", "json")
        return ran.code, {each["rule"] for each in json.loads(ran.out)["findings"]} - {"not-rendered"}

    return verdict


@pytest.mark.parametrize("name", NOT_OURS)
def test_what_defines_no_cronjob_gets_no_finding(verdict, name):
    assert verdict(NOT_OURS[name]) == (0, set())


@pytest.mark.parametrize("name", UNCHECKED)
def test_a_definition_that_cannot_be_checked_exits_2(verdict, name):
    assert verdict(UNCHECKED[name]) == (2, {"unchecked-cronjob"})


@pytest.mark.parametrize("name", DEPLOYED)
def test_what_may_be_deployed_is_checked(verdict, name):
    assert verdict(DEPLOYED[name]) == (1, {"invalid-schedule"})


def test_a_broken_kustomization_in_an_old_folder_is_an_error_if_it_is_deployed(verdict):
    files = {"old/kustomization.yaml": "resources: [job.yaml, gone]", "old/job.yaml": SOUND}
    assert verdict(files) == (0, set())
    assert verdict({"a.yaml": as_yaml(application("a", source=source("old")))}) == (1, {"render-error"})


def test_a_value_left_to_be_replaced_is_an_error_once_a_deployer_applies_it(verdict):
    assert verdict({"jobs/a.yaml": SOUND.replace("0 3 * * *", "REPLACE_ME")}) == (0, {"placeholder"})
    assert verdict({"jobs/a.yaml": SOUND.replace("0 3 * * *", "REPLACE_SCHEDULE")}) == (0, {"placeholder"})
    assert verdict({"a.yaml": as_yaml(application("a", source=source("jobs")))}) == (1, {"invalid-schedule"})


def test_a_cronjob_that_was_appended_in_another_encoding_is_not_passed(verdict):
    assert verdict({"a.yaml": b"# jobs\n---\n" + SOUND.encode("utf-16-le")}) == (1, {"yaml-syntax"})


def test_a_misspelt_list_of_resources_is_an_error_only_if_it_names_a_cronjob(verdict):
    assert verdict({"k/kustomization.yaml": "resource: [a.yaml]\n", "k/a.yaml": "a: 1"}) == (0, set())
    assert verdict({"k/a.yaml": SOUND}) == (1, {"render-error"})


@pytest.mark.parametrize(("environment", "code"), [("local", 0), ("example", 0), ("staging", 1)])
def test_values_for_a_laptop_may_fail_if_others_render_each_cronjob(verdict, environment, code):
    template = "# {{ .Values.db.host.name }}\n" + SOUND
    files = {
        "c/Chart.yaml": CHART,
        "c/templates/job.yaml": template,
        "c/values.yaml": "db: {host: {name: a}}",
    }
    files |= {"c/values-prod.yaml": "db: {host: {name: b}}", f"c/values-{environment}.yaml": "db: {host: 1}"}
    assert verdict(files)[0] == code


def test_a_value_that_ytt_fills_in_is_not_missing(verdict):
    text = SOUND.replace('"0 3 * * *"', "#@ data.values.schedule")
    assert verdict({"a.yaml": text}) == (0, {"placeholder"})
    assert "invalid-time-zone" in verdict({"a.yaml": text.replace("Etc/UTC", "Mars/Olympus")})[1]


def test_a_file_past_the_size_limit_fails_only_if_it_may_hold_a_cronjob(verdict, monkeypatch):
    monkeypatch.setattr("cronproof.inputs.reading.text.MAX_FILE_BYTES", 100_000)
    assert verdict({"data.json": " " * 200_000}) == (0, set())
    assert verdict({"job.yaml": "\n" * 200_000 + SOUND}) == (1, {"input-limit"})


@pytest.mark.parametrize(
    ("link", "words"),
    [
        ("job.yaml", ["."]),
        ("job.yaml", ["job.yaml"]),
        ("job.yaml", ["--changed", "job.yaml"]),
        ("job.yaml.j2", ["."]),
        (".cronproof.yaml", ["."]),
        ("known.json", [".", "--baseline", "known.json"]),
        ("c/values-prod.yaml", ["."]),
        ("c/values-prod.yaml", ["c", "-f", "c/values-prod.yaml"]),
        ("c/templates/other.yaml", ["."]),
        ("k/job.yaml", ["."]),
    ],
)
def test_a_link_out_of_the_repository_is_never_read(run, write, monkeypatch, link, words):
    write(
        "outside.yaml",
        "version: 1\nfindings: []\ncanary: 1\nschedule: canary\n" + SOUND.replace("0 3 *", "canary"),
    )
    write("inside/.git/HEAD", "")
    write("inside/c/Chart.yaml", CHART)
    write("inside/c/templates/job.yaml", SOUND.replace("0 3 * * *", "{{ .Values.schedule }}"))
    write("inside/k/kustomization.yaml", "resources: [job.yaml]\n")
    Path("inside", link).symlink_to(Path("outside.yaml").absolute())
    monkeypatch.chdir("inside")
    ran = run("lint", *words)
    assert "canary" not in ran.out + ran.err
    assert "outside" in ran.out + ran.err or link in ran.out or link.endswith(".j2")


@pytest.mark.parametrize(
    "files",
    [
        {"k/secret.yaml": GIT_CRYPT},
        {"k/secret.yaml": "# STRONGBOX ENCRYPTED RESOURCE\nq83v\n"},
        {"k/secret.example.yaml": "a: 1"},
        {".gitignore": "secret.yaml"},
    ],
)
def test_a_resource_that_is_out_of_view_does_not_stop_the_build(verdict, files):
    files = {**files, "k/a.yaml": REFUSED, "k/kustomization.yaml": "resources: [a.yaml, secret.yaml]\n"}
    assert verdict(files) == (1, {"invalid-schedule", "stand-in-file"})
    patch = "patches:\n- patch: '{apiVersion: v1, kind: Secret, metadata: {name: db}}'\n"
    patched = verdict({"k/a.yaml": SOUND, "k/kustomization.yaml": files["k/kustomization.yaml"] + patch})
    assert patched == (2, {"unchecked-cronjob"})


def test_the_lines_of_an_encrypted_file_are_no_keys(verdict):
    reads = {"env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "db", "key": "user"}}}]}
    files = {
        "k/a.yaml": as_yaml(cronjob(container=reads)),
        "k/kustomization.yaml": "namespace: jobs\nresources: [a.yaml]\n"
        "secretGenerator: [{name: db, envs: [db]}]",
    }
    assert verdict({**files, "k/db": "q83v\n"}) == (0, {"missing-key"})
    assert verdict({"k/db": "# STRONGBOX ENCRYPTED RESOURCE\nq83v\n"}) == (0, {"stand-in-file"})


def test_a_submodule_that_is_not_checked_out_is_no_fault_of_the_kustomization(verdict):
    files = {"k/a.yaml": SOUND, "k/kustomization.yaml": "resources: [a.yaml, ../upstream/base]\n"}
    assert verdict(files) == (1, {"render-error"})
    assert verdict({".gitmodules": '[submodule "upstream"]\n\tpath = upstream\n'}) == (0, set())
    assert verdict({"upstream/README": ""}) == (1, {"render-error"})


@pytest.mark.parametrize("after", [SOUND, "apiVersion: v1\nkind: Service\nmetadata: {name: a}\nspec: {}\n"])
@pytest.mark.parametrize("file", ["job.yaml", "c/templates/job.yaml"])
def test_a_cronjob_that_the_next_object_replaces_is_not_passed(verdict, run, file, after):
    assert verdict({"c/Chart.yaml": CHART, file: SOUND + after})[0]
    found = json.loads(run("lint", ".", "--format", "json").out)["findings"]
    assert [each["severity"] for each in found if each["rule"] == "duplicate-key"] == ["error"]
    assert run("list", ".").code == 2
