"""A mistake fails the render, and the message names the key."""

import json
import re
from pathlib import Path

import pytest

SCHEMA = json.loads((Path(__file__).parents[1] / "cronjobs/values.schema.json").read_text())
DIGEST = "sha256:" + "b" * 64
RULES = [{"apiGroups": [""], "resources": ["pods"], "verbs": ["list"]}]

# Helm reports every schema error at once, so one render tries them all. (settings, word in the message)
AGAINST_THE_SCHEMA = [
    ({"backofLimit": 1}, "backofLimit"),
    ({"concurrencyPolicy": "forbid"}, "concurrencyPolicy"),
    ({"restartPolicy": "Always"}, "restartPolicy"),
    ({"timeZone": "Local"}, "timeZone"),
    ({"timeZone": "+02:00"}, "timeZone"),
    ({"backoffLimit": -1}, "backoffLimit"),
    ({"activeDeadlineSeconds": 0}, "activeDeadlineSeconds"),
    ({"ttlSecondsAfterFinished": 2**31}, "ttlSecondsAfterFinished"),
    ({"suspend": "false"}, "suspend"),
    ({"permanentExitCodes": [0]}, "permanentExitCodes"),
    ({"command": "echo hello"}, "command"),
    ({"command": ["echo", None]}, "command"),
    ({"image": {"digest": "latest"}}, "digest"),
    ({"image": {"repository": "app:v1", "digest": DIGEST}}, "repository"),
    ({"sidecars": [{"name": "s", "image": "busybox"}]}, "image"),
    ({"initContainers": [{"command": ["true"]}]}, "name"),
    ({"volumes": [{"name": "v", "image": {"reference": "data:v1"}}]}, "reference"),
    ({"volumes": [{"name": "v", "secret": {"name": "s"}}]}, "secretName"),
    ({"resources": {"limit": {}}}, "limit"),
    ({"resources": {"limits": {"memory": "512MB"}}}, "memory"),
    ({"securityContext": {"readOnlyRootFileSystem": True}}, "readOnlyRootFileSystem"),
    ({"tolerations": [{"efect": "NoSchedule"}]}, "efect"),
    ({"env": {"A": {"secretKeyRef": {"name": "s", "key": "k"}}}}, "secretKeyRef"),
    ({"networkPolicy": {"egress": [{"port": 443}]}}, "port"),
    ({"labels": {"team": "two words"}}, "team"),
    ({"lintIgnore": {"image-digest": " "}}, "image-digest"),
]

AFTER_THE_MERGE = [
    ({"schedule": None}, "jobs.a.schedule is required"),
    ({"schedule": None, "enabled": False}, "check the spelling of its name"),
    ({"schedule": "0 0 * * * *"}, "jobs.a.schedule: .* neither five cron fields"),
    ({"schedule": "0 24 * * *"}, 'jobs.a.schedule: "24" is not a valid hour'),
    ({"schedule": "0 0 * * 7"}, 'jobs.a.schedule: "7" is not a valid weekday'),
    ({"schedule": "*/0 * * * *"}, "not a valid minute"),
    ({"schedule": ", * * * *"}, "matches no minute"),
    ({"schedule": "@every 1d"}, "jobs.a.schedule: .* duration"),
    ({"command": None}, "jobs.a.command is required"),
    ({"image": {"repository": "other"}}, "jobs.a.image.digest is required"),
    ({"image": {"tag": "v2"}}, "jobs.a.image.tag needs its own digest"),
    ({"sidecars": [{"name": "s", "image": {"repository": "other"}}]}, r"jobs.a.sidecars\[0\].image.digest"),
    ({"containerSpec": {"image": "app:latest"}}, "jobs.a.containerSpec.image cannot"),
    (
        {"initContainers": [{"name": "i", "containerSpec": {"image": "x"}}]},
        r"\[0\].containerSpec.image cannot",
    ),
    ({"podSpec": {"initContainers": []}}, "jobs.a.podSpec.initContainers cannot"),
    ({"jobSpec": {"template": {}}}, "jobs.a.jobSpec.template cannot"),
    (
        {"restartPolicy": "OnFailure", "podFailurePolicy": {"rules": []}},
        "podFailurePolicy needs restartPolicy",
    ),
    ({"completionMode": "Indexed"}, "jobs.a.completions is required"),
    ({"backoffLimitPerIndex": 1}, "backoffLimitPerIndex needs completionMode"),
    ({"maxFailedIndexes": 1}, "maxFailedIndexes needs backoffLimitPerIndex"),
    ({"serviceAccountName": "default", "rbacRules": RULES}, "jobs.a.rbacRules"),
    (
        {"serviceAccountName": "x", "serviceAccountAnnotations": {"a": "b"}},
        "jobs.a.serviceAccountAnnotations",
    ),
    ({"resources": {"requests": {"memory": "0.3Gi"}}}, r"requests.memory \(0.3Gi\) is above"),
    ({"sidecars": [{"name": "job"}]}, 'two containers are named "job"'),
    ({"volumes": [{"name": "v", "emptyDir": {}}] * 2}, 'two volumes are named "v"'),
    ({"containerName": "s", "extraContainers": [{"name": "s"}]}, 'two containers are named "s"'),
    ({"image": {"tag": f"1@{DIGEST}", "digest": "sha256:" + "c" * 64}}, "hold different digests"),
    ({"image": "{{ .Values.global.image }}"}, "jobs.a.image"),
    ({"serviceAccountName": "{{ .Release.Name }}"}, "set templateValues: true"),
    ({"podLabels": {"a": "{{ .Release.Name }}"}}, "jobs.a.podLabels.a: .* set templateValues"),
    ({"volumeMounts": [{"name": "data", "mountPath": "/d"}]}, 'no volume is named "data"'),
    ({"volumeMounts": [{"name": "tmp", "mountPath": "/d"}] * 2}, 'two volumes are mounted at "/d"'),
    ({"persistentVolumeClaims": {"data": {"mountPath": "/d"}}}, "persistentVolumeClaims.data.size"),
    ({"env": {"ID": 2**60}}, "jobs.a.env.ID: .* quotes"),
]


def test_against_the_schema(helm):
    jobs = {f"j{n}": settings for n, (settings, _) in enumerate(AGAINST_THE_SCHEMA)}
    message = helm.refusal(values=helm.values(jobs))
    missed = [c for n, c in enumerate(AGAINST_THE_SCHEMA) if not re.search(rf"/jobs/j{n}\b.*{c[1]}", message)]
    assert missed == []


def test_every_value_refuses_the_wrong_type(helm):
    def wrong(properties):
        return {key: "text" if "array" in node.get("type", ()) else [] for key, node in properties.items()}

    job = wrong(SCHEMA["definitions"]["job"]["properties"])
    release = {
        k: v for k, v in wrong(SCHEMA["properties"]).items() if k not in ("jobs", "defaults", "global")
    }
    message = helm.refusal(values=release | {"defaults": job, "jobs": {"a": job}})
    paths = [*release, *(f"{owner}/{key}" for owner in ("defaults", "jobs/a") for key in job)]
    assert [path for path in paths if f"'/{path}'" not in message] == []


def test_a_template_that_gives_no_name(helm3):
    job = {"envFrom": [{"secretRef": {"name": "{{ .Values.database }}"}}]}
    assert "gives nothing" in helm3.refusal(values=helm3.values({"a": job}, templateValues=True))


def test_bad_keys(helm):
    job = {"env": {"JOB_NAME": "x"}, "podLabels": {"controller-uid": "x"}, "writablePaths": {"cache": "1Mi"}}
    message = helm.refusal(values=helm.values({"Bad_Name": {}, "a": job}, deafults={}))
    for key in ("deafults", "Bad_Name", "JOB_NAME", "controller-uid", "cache"):
        assert f"'{key}'" in message


@pytest.mark.parametrize(("settings", "message"), AFTER_THE_MERGE, ids=[m for _, m in AFTER_THE_MERGE])
def test_after_the_merge(helm4, settings, message):
    assert re.search(message, helm4.refusal(values=helm4.values({"a": settings})))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("builtinJobs=true", "image.digest is required"),
        ("image.repository=app,image.tag=v1", "image.tag needs its own digest"),
        ("image=null", "image.digest is required"),
        (f"image.digest={DIGEST}", "image.repository is required"),
        ("defaults.timeZone=null", "defaults.timeZone cannot be null"),
    ],
)
def test_missing_values(helm, setting, message):
    assert message in helm.refusal("--set", setting)


def test_claims_of_two_jobs_cannot_share_a_name(helm4):
    claims = {"a": "b-c", "a-b": "c"}
    jobs = {job: {"persistentVolumeClaims": {name: {"size": "1Gi"}}} for job, name in claims.items()}
    assert 'would be named "rel-a-b-c"' in helm4.refusal(values=helm4.values(jobs))


def test_a_job_cannot_take_the_shortened_name_of_another(helm4):
    (long,) = helm4.render_jobs({"x" * 60: {}}).jobs.values()
    jobs = {"x" * 60: {}, long.name.removeprefix("rel-"): {}}
    assert f'two CronJobs would be named "{long.name}"' in helm4.refusal(values=helm4.values(jobs))


@pytest.mark.parametrize("text", ["\x7f", "\x85", "<no value>"])
def test_text_that_helm_would_drop(helm, text):
    assert "Helm cannot write" in helm.refusal(
        f"--set-string=jobs.a.env.A=a{text}", values=helm.values({"a": {}})
    )
