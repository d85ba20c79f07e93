"""What `diff` says of the targets and the objects around a CronJob."""

import json
import shutil
from pathlib import Path

import pytest
from lint_support import as_yaml, cronjob
from target_support import flux_kustomization, helm_release

READS = {"envFrom": [{"secretRef": {"name": "login"}}]}
READS_KEY = {"env": [{"name": "A", "valueFrom": {"configMapKeyRef": {"name": "settings", "key": "a"}}}]}


def job(container=(), pod=(), **meta):
    return cronjob(
        meta={"name": "bill", "namespace": "shop", **meta}, container=dict(container), pod=dict(pod)
    )


def thing(kind, name, version="v1", **fields):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": name}, **fields}


def application(path, namespace="shop"):
    spec = {"source": {"repoURL": "x", "path": path}, "destination": {"namespace": namespace}}
    return thing("Application", "jobs", "argoproj.io/v1alpha1", spec=spec)


@pytest.fixture
def changed(run, write, programs):
    """Compares a tree with a copy of it in which some files differ. None deletes one."""

    def changed(files, differing, *flags):
        for side, own in (("old", files), ("new", files | differing)):
            shutil.rmtree(side, ignore_errors=True)
            Path(side, ".git").mkdir(parents=True)
            for name, content in own.items():
                if content is not None:
                    write(f"{side}/{name}", content)
        done = run("diff", "old", "new", "--at=2027-01-04T01:00", "--format=json", *flags)
        report = json.loads(done.out)
        said = [
            [*(each["kind"] for each in change["effects"]), *change["edits"]] for change in report["changes"]
        ]
        return done.code, said, report["left_out"]

    return changed


EXTERNAL = thing("ExternalSecret", "vault", "external-secrets.io/v1", spec={"target": {"name": "login"}})
BINDING = thing(
    "RoleBinding",
    "b",
    "rbac.authorization.k8s.io/v1",
    subjects=[{"kind": "ServiceAccount", "name": "bill"}],
    roleRef={"kind": "Role", "name": "r"},
)


@pytest.mark.parametrize(
    ("user", "needed"),
    [
        (job(READS), thing("Secret", "login")),
        (job(READS), EXTERNAL),
        (job(READS), thing("SealedSecret", "login", "bitnami.com/v1alpha1", spec={})),
        (job(READS), thing("Certificate", "c", "cert-manager.io/v1", spec={"secretName": "login"})),
        (job(READS_KEY), thing("ConfigMap", "settings", data={"a": "1"})),
        (job(pod={"serviceAccountName": "bill"}), thing("ServiceAccount", "bill")),
        (job(pod={"serviceAccountName": "bill"}), BINDING),
        (job(pod={"imagePullSecrets": [{"name": "pull"}]}), thing("Secret", "pull")),
        (job({"args": ["http://api:8080/run"]}), thing("Service", "api")),
    ],
    ids=lambda each: each["kind"],
)
def test_removing_what_a_job_needs_is_a_hazard_and_moving_it_is_not(changed, user, needed):
    files = {"jobs/job.yaml": user, "shared/needed.yaml": needed}
    assert changed(files, {"shared/needed.yaml": None}) == (1, [["dependency-removed"]], [])
    assert changed(files, {"shared/needed.yaml": None, "other/needed.yaml": needed}) == (0, [], [])
    assert changed(files, {"shared/needed.yaml": None, "jobs/job.yaml": job()})[0] == 0


def test_a_role_is_followed_from_its_binding(changed):
    role = thing("Role", "r", "rbac.authorization.k8s.io/v1", rules=[{"verbs": ["get"]}])
    files = {"job.yaml": job(pod={"serviceAccountName": "bill"}), "binding.yaml": BINDING, "role.yaml": role}
    assert changed(files, {"role.yaml": None})[:2] == (1, [["dependency-removed"]])
    assert changed(files, {"role.yaml": role | {"rules": []}})[:2] == (0, [["Role r: rules"]])


def test_a_secret_may_get_another_source(changed):
    files = {"job.yaml": job(READS), "login.yaml": thing("Secret", "login")}
    assert changed(files, {"login.yaml": EXTERNAL})[0] == 0


def test_a_key_that_the_job_reads_is_needed_too(changed):
    files = {
        "job.yaml": job(READS_KEY),
        "map.yaml": thing("ConfigMap", "settings", data={"a": "1", "b": "1"}),
    }
    for key, code in (("a", 0), ("b", 1)):
        assert changed(files, {"map.yaml": thing("ConfigMap", "settings", data={key: "1"})})[0] == code


def test_another_environments_secret_is_no_substitute(changed):
    files = {}
    for name in ("dev", "prod"):
        files[f"apps/{name}/job.yaml"] = job(READS)
        files[f"secrets/{name}/kustomization.yaml"] = {"resources": ["login.yaml", "other.yaml"]}
        files[f"secrets/{name}/login.yaml"] = EXTERNAL
        files[f"secrets/{name}/other.yaml"] = thing("ConfigMap", "other")
    dropped = {"secrets/prod/kustomization.yaml": {"resources": ["other.yaml"]}}
    assert changed(files, dropped)[:2] == (1, [["dependency-removed"]])


def test_a_file_that_a_kustomization_takes_up_is_added(changed):
    files = {"k/a.yaml": job(name="a"), "k/b.yaml": job(), "k/kustomization.yaml": {"resources": ["a.yaml"]}}
    assert changed(files, {"k/kustomization.yaml": {"resources": ["a.yaml", "b.yaml"]}})[:2] == (
        0,
        [["added"]],
    )


def test_a_base_whose_last_overlay_is_deleted_is_not_deployed(changed):
    files = {"base/job.yaml": job(), "base/kustomization.yaml": {"resources": ["job.yaml"]}}
    files["prod/kustomization.yaml"] = {"resources": ["../base"]}
    assert changed(files, {"prod/kustomization.yaml": None})[:2] == (1, [["removed"]])


def test_a_deployer_that_changes_namespace_moves_the_job(changed):
    unplaced = job()
    del unplaced["metadata"]["namespace"]
    files = {"jobs/job.yaml": unplaced, "app.yaml": application("jobs")}
    assert changed(files, {"app.yaml": application("jobs", "other")})[:2] == (
        1,
        [["added", "renamed"], ["removed"]],
    )


def test_any_field_counts(changed):
    said = changed({"job.yaml": job()}, {"job.yaml": job({"futureField": 1}, annotations={"a": "b"})})[1]
    assert said == [["the Job template, from the next run on: futureField", "the CronJob: annotations"]]
    beta = job(finalizers=["a"]) | {"apiVersion": "batch/v1beta1"}
    assert changed({"job.yaml": job()}, {"job.yaml": beta})[1] == [["the CronJob: apiVersion and finalizers"]]


def test_values_that_no_target_reads_are_named(changed):
    files = {"job.yaml": job(), "remote/values.yaml": "backup: {schedule: '@daily'}\n"}
    code, _, left_out = changed(files, {"remote/values.yaml": "backup: {schedule: '@hourly'}\n"})
    assert (code, left_out[-1]["source"].startswith("new/remote/values.yaml")) == (2, True)


def test_remote_charts_with_no_sign_of_a_cronjob_take_one_line_and_pass(changed, run):
    source = {"repoURL": "https://charts.example.com", "chart": "web", "targetRevision": "1.0.0"}
    files = {
        f"{name}.yaml": thing("Application", name, "argoproj.io/v1alpha1", spec={"source": source})
        for name in "abcde"
    }
    assert changed(files | {"job.yaml": job()}, {})[0] == 0
    line, summary = run("diff", "old", "new").out.splitlines()
    assert (line.startswith("5 unchanged targets"), summary.endswith("5 not compared.")) == (True, True)


def test_a_baseline_passes_an_unchecked_cronjob_only_while_it_is_unchanged(changed, run):
    text = "{ apiVersion: 'batch/v1', kind: 'CronJob', spec: { schedule: '@daily', jobTemplate: {} } }"
    assert changed({"job.jsonnet": text}, {})[0] == 2
    run("lint", "new", "--write-baseline=known.json")
    assert changed({"job.jsonnet": text}, {}, "--baseline=known.json")[0] == 0
    edited = {"job.jsonnet": text.replace("daily", "hourly")}
    assert changed({"job.jsonnet": text}, edited, "--baseline=known.json")[0] == 2


def template(image="app:1", schedule="0 3 * * *"):
    text = as_yaml(job({"image": "IMAGE"}) | {"spec": job({"image": "IMAGE"})["spec"] | {"schedule": "WHEN"}})
    return text.replace("IMAGE", f'"{image}"').replace("WHEN", f'"{schedule}"')


TERRAFORM = """\
variable "when" { default = "0 3 * * *" }
locals {
  image = data.vault_generic_secret.images.data["bill"]
}
resource "kubernetes_cron_job_v1" "bill" {
  metadata { name = "bill" }
  spec {
    schedule = var.when
    job_template {
      metadata {}
      spec {
        template {
          metadata {}
          spec {
            container {
              name  = "bill"
              image = local.image
            }
          }
        }
      }
    }
  }
}
"""
CHART = {
    "chart/Chart.yaml": "apiVersion: v2\nname: chart\nversion: 1.0.0\n",
    "chart/values.yaml": "schedule: 0 3 * * *\nimage: app:1\n",
    "chart/templates/job.yaml": template("{{ .Values.image }}", "{{ .Values.schedule }}"),
}
HELMFILE = "releases:\n  - {name: bill, chart: ./chart, values: [own.yaml.gotmpl]}\n"
RETIMED = ["schedule: 0 3 * * * -> 0 2 * * *"]


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"main.tf": TERRAFORM}, "main.tf"),
        ({"main.tf": TERRAFORM, "prod.tfvars": 'when = "0 3 * * *"\n'}, "prod.tfvars"),
        ({"job.yaml.j2": template("{{ image }}")}, "job.yaml.j2"),
        (CHART | {"helmfile.yaml": HELMFILE, "own.yaml.gotmpl": "schedule: 0 3 * * *\n"}, "own.yaml.gotmpl"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_every_way_of_deploying_is_compared(changed, files, name):
    assert changed(files, {name: files[name].replace("0 3", "0 2")}) == (0, [RETIMED], [])
    assert changed(files, {name: files[name] + "# a comment\n"}) == (0, [], [])
    assert changed(files, dict.fromkeys(files) | {"other.txt": ""}) == (1, [["removed"]], [])


def test_a_job_whose_schedule_is_a_placeholder_is_compared_without_a_forecast(changed):
    files = {"job.yaml.j2": template(schedule="{{ slot }}")}
    assert changed(files, {}) == (0, [], [])
    code, said, _ = changed(files, {"job.yaml.j2": template("app:2", "{{ slot }}")})
    assert (code, said) == (0, [["the Job template, from the next run on: image"]])
    assert changed(files, {"job.yaml.j2": template()})[0] == 2


SOPS = "image: ENC[AES256_GCM,data:1,type:str]\nsops: {version: 3.9.0}\n"
REMOTE = """\
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: remote}
spec:
  source:
    repoURL: https://charts.example.com
    chart: database
    helm:
      valuesObject:
        backup:
          when: {cron: "1 3 * * *"}
"""


@pytest.mark.parametrize(
    ("files", "name", "edit"),
    [
        (
            {"job.yaml.j2": template("{{ bill.image }}"), "vars/a.yml": "bill:\n  image: a1\n"},
            "vars/a.yml",
            "a1",
        ),
        ({"job.yaml": template("app:${TAG}"), "prod.env": "export TAG=a1\n"}, "prod.env", "a1"),
        ({"job.yaml.j2": "{% if a1 %}\n" + template("{{ x }}") + "{% endif %}\n"}, "job.yaml.j2", "a1"),
        (CHART | {"chart/values-prod.yaml": SOPS}, "chart/values-prod.yaml", "data:1"),
        (CHART | {"a/b.yaml": "a: 1\nb: 1\nc: 1\nschedule: 1 3 * * *\n"}, "a/b.yaml", "1 3"),
        ({"job.yaml": template(), "app.yaml": REMOTE}, "app.yaml", "1 3"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_change_that_no_render_shows_is_named(changed, files, name, edit):
    code, _, left_out = changed(files, {name: files[name].replace(edit, edit.replace("1", "2"))})
    assert (code, [each["source"] for each in left_out if each["blocks"]]) == (2, [f"new/{name}"])
    assert changed(files, {"docker-compose.yml": "services:\n  web:\n    ports: [80]\n"})[0] == 0


def test_a_remote_dependency_does_not_hide_that_a_job_comes_or_goes(changed):
    dependency = "dependencies: [{name: web, version: 1.0.0, repository: 'https://charts.example.com'}]\n"
    files = CHART | {"chart/Chart.yaml": CHART["chart/Chart.yaml"] + dependency}
    assert changed(files, {"chart/templates/job.yaml": ""})[:2] == (1, [["removed"]])
    assert changed(files, {"chart/templates/new.yaml": job(name="new")})[:2] == (0, [["added"]])


def test_a_file_that_is_renamed_out_of_use_is_removed(changed):
    code, said, _ = changed({"a.yaml": job()}, {"a.yaml": None, "a.yaml.disabled": as_yaml(job())})
    assert (code, said) == (1, [["removed"]])


@pytest.mark.parametrize(
    ("script", "old", "new", "code"),
    [("deploy.sh", "0 3", "0 9", 2), (".github/workflows/a.yml", "0 3", "0 9", 2), ("a.sh", "=1", "=2", 0)],
)
def test_a_schedule_that_a_script_gives_helm_is_named(changed, script, old, new, code):
    command = "run: helm upgrade a c --set replicas=1,schedule='0 3 * * *'\n"
    files = {
        "c/Chart.yaml": "{apiVersion: v2, name: a, version: 1.0.0}",
        "c/values.yaml": "schedule: '@daily'\nreplicas: 1\n",
        "c/templates/job.yaml": job(),
        script: command,
    }
    assert changed(files, {script: command.replace(old, new)})[0] == code


@pytest.mark.parametrize("app", ["own", "remote"])
def test_a_change_below_a_folder_that_flux_lists_leaves_the_other_apps_alone(changed, app):
    asks = {"chartRef": {"kind": "OCIRepository", "name": "x"}, "values": {"cronjob": {"enabled": True}}}
    files = {"cluster.yaml": flux_kustomization("apps", "apps")}
    for name, content in (("own", job()), ("remote", helm_release("remote", **asks))):
        files[f"apps/{name}/kustomization.yaml"] = "resources: [ks.yaml]"
        files[f"apps/{name}/ks.yaml"] = flux_kustomization(name, f"apps/{name}/app")
        files[f"apps/{name}/app/all.yaml"] = content
    edited = f"apps/{app}/app/all.yaml"
    left_out = changed(files, {edited: as_yaml(files[edited]) + "# edited\n"})[2]
    assert {each["changed"] for each in left_out} == {app == "remote"}
