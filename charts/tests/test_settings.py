"""Each job setting: its default, an override on the job, and an override in `defaults`."""

import json
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "charts/cronjobs/values.schema.json").read_text())
AFFINITY = {
    "nodeAffinity": {
        "requiredDuringSchedulingIgnoredDuringExecution": {
            "nodeSelectorTerms": [{"matchExpressions": [{"key": "pool", "operator": "In", "values": ["a"]}]}]
        }
    }
}
POLICY = {"rules": [{"action": "Count", "onExitCodes": {"operator": "In", "values": [1]}}]}
DEFAULT_POLICY = {
    "rules": [
        {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]},
        {"action": "FailJob", "onExitCodes": {"containerName": "job", "operator": "In", "values": [65, 78]}},
    ]
}

# key: (where Kubernetes has the field of that name, the default of an hourly job, an override)
DIRECT = {
    "timeZone": ("spec", "Etc/UTC", "Asia/Tokyo"),
    "concurrencyPolicy": ("spec", "Forbid", "Replace"),
    "suspend": ("spec", None, True),
    "startingDeadlineSeconds": ("spec", 1200, 1_000_000),
    "successfulJobsHistoryLimit": ("spec", 3, 7),
    "failedJobsHistoryLimit": ("spec", 5, 9),
    "activeDeadlineSeconds": ("job", 2370, 2_000_000),
    "backoffLimit": ("job", 3, 6),
    "ttlSecondsAfterFinished": ("job", 259200, 2147483647),
    "podFailurePolicy": ("job", DEFAULT_POLICY, POLICY),
    "completionMode": ("job", None, "Indexed"),
    "completions": ("job", None, 8),
    "parallelism": ("job", None, 4),
    "backoffLimitPerIndex": ("job", None, 1),
    "maxFailedIndexes": ("job", None, 2),
    "terminationGracePeriodSeconds": ("pod", 30, 120),
    "enableServiceLinks": ("pod", False, True),
    "imagePullSecrets": ("pod", None, [{"name": "pull"}]),
    "nodeSelector": ("pod", None, {"pool": "batch"}),
    "affinity": ("pod", None, AFFINITY),
    "tolerations": ("pod", None, [{"key": "spot", "operator": "Exists"}]),
    "priorityClassName": ("pod", None, "low"),
    "serviceAccountName": ("pod", "rel-plain", "existing"),
    "automountServiceAccountToken": ("pod", False, True),
    "imagePullPolicy": ("container", "IfNotPresent", "Always"),
    "args": ("container", None, ["--once"]),
    "workingDir": ("container", None, "/app"),
    "envFrom": ("container", None, [{"secretRef": {"name": "keys"}, "prefix": "APP_"}]),
    "terminationMessagePolicy": ("container", "FallbackToLogsOnError", "File"),
}
OVERRIDES = {key: override for key, (_, _, override) in DIRECT.items()}
ZEROS = [
    "startingDeadlineSeconds",
    "successfulJobsHistoryLimit",
    "failedJobsHistoryLimit",
    "backoffLimit",
    "ttlSecondsAfterFinished",
    "parallelism",
    "backoffLimitPerIndex",
    "maxFailedIndexes",
    "terminationGracePeriodSeconds",
]
FALSY = dict.fromkeys(ZEROS, 0) | dict.fromkeys(
    ["suspend", "enableServiceLinks", "automountServiceAccountToken"], False
)


def fields(job, keys):
    return {key: getattr(job, DIRECT[key][0]).get(key) for key in keys}


@pytest.fixture(scope="module")
def own(helm):
    jobs = {"plain": {}, "changed": OVERRIDES, "allow": {"concurrencyPolicy": "Allow"}}
    return helm.render_jobs(jobs)


@pytest.fixture(scope="module")
def inherited(helm):
    cleared = {"tolerations": [], "priorityClassName": "", "podFailurePolicy": {"rules": []}}
    return helm.render_jobs({"plain": {}, "falsy": FALSY, "cleared": cleared}, defaults=OVERRIDES)


def test_defaults(own):
    assert fields(own.jobs["plain"], DIRECT) == {key: default for key, (_, default, _) in DIRECT.items()}


def test_a_job_overrides(own):
    assert fields(own.jobs["changed"], DIRECT) == OVERRIDES
    assert own.jobs["allow"].spec["concurrencyPolicy"] == "Allow"


def test_defaults_apply_to_every_job(inherited):
    assert fields(inherited.jobs["plain"], DIRECT) == OVERRIDES


def test_zero_and_false_survive_the_merge(inherited):
    assert fields(inherited.jobs["falsy"], FALSY) == FALSY


def test_an_empty_value_clears_a_default(inherited):
    cleared = fields(inherited.jobs["cleared"], ["tolerations", "priorityClassName", "podFailurePolicy"])
    assert set(cleared.values()) == {None}


def test_large_integers_are_written_in_full(own):
    assert "startingDeadlineSeconds: 1000000\n" in own.text
    assert "activeDeadlineSeconds: 2000000\n" in own.text
    assert "e+0" not in own.text


def test_hardened_with_no_configuration(own):
    job = own.jobs["plain"]
    assert job.pod["restartPolicy"] == "Never"
    assert job.pod["securityContext"] == {
        "runAsNonRoot": True,
        "runAsUser": 10001,
        "runAsGroup": 10001,
        "fsGroup": 10001,
        "fsGroupChangePolicy": "OnRootMismatch",
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    assert job.container["securityContext"] == {
        "allowPrivilegeEscalation": False,
        "privileged": False,
        "readOnlyRootFilesystem": True,
        "capabilities": {"drop": ["ALL"]},
    }
    assert job.container["resources"] == {
        "requests": {"cpu": "100m", "memory": "128Mi"},
        "limits": {"cpu": "1", "memory": "256Mi"},
    }
    assert job.pod["volumes"] == [{"name": "tmp", "emptyDir": {"sizeLimit": "64Mi"}}]
    assert job.container["volumeMounts"] == [{"name": "tmp", "mountPath": "/tmp"}]
    others = [o["metadata"]["name"] for o in own.objects if o["kind"] not in ("CronJob", "ServiceAccount")]
    assert others == ["rel-cronjobs-has-no-alerts"]


def test_the_container_can_derive_its_period(own):
    assert own.jobs["changed"].env == {
        "CRONJOB_NAME": "rel-changed",
        "CRONJOB_SCHEDULE": "0 * * * *",
        "CRONJOB_TIME_ZONE": "Asia/Tokyo",
        "JOB_NAME": {"fieldRef": {"fieldPath": "metadata.labels['batch.kubernetes.io/job-name']"}},
    }


def test_failure_policy(helm):
    jobs = helm.render_jobs(
        {
            "codes": {
                "permanentExitCodes": [100, 2, 100],
                "initContainers": [{"name": "migrate"}],
                "sidecars": [{"name": "proxy"}],
            },
            "none": {"permanentExitCodes": []},
            "restart": {"restartPolicy": "OnFailure"},
        }
    ).jobs
    assert [rule["onExitCodes"] for rule in jobs["codes"].job["podFailurePolicy"]["rules"][1:]] == [
        {"containerName": name, "operator": "In", "values": [2, 100]} for name in ("job", "migrate")
    ]
    assert jobs["none"].job["podFailurePolicy"]["rules"] == DEFAULT_POLICY["rules"][:1]
    assert jobs["restart"].pod["restartPolicy"] == "OnFailure"
    assert "podFailurePolicy" not in jobs["restart"].job


def test_pass_throughs_add_fields(helm):
    extra = {
        "jobSpec": {"podReplacementPolicy": "Failed"},
        "podSpec": {"hostUsers": False, "activeDeadlineSeconds": 1_000_000},
        "containerSpec": {"lifecycle": {"preStop": {"sleep": {"seconds": 0}}}},
    }
    job = helm.render_jobs({"a": extra}, defaults={"podSpec": {"dnsPolicy": "Default"}}).jobs["a"]
    assert job.job.items() >= extra["jobSpec"].items()
    assert job.pod.items() >= {*extra["podSpec"].items(), ("dnsPolicy", "Default")}
    assert job.container["lifecycle"] == extra["containerSpec"]["lifecycle"]


def test_the_reference_lists_every_value():
    reference = (ROOT / "docs/values.md").read_text()
    job = SCHEMA["definitions"]["job"]["properties"]
    keys = [*SCHEMA["properties"], *job, *job["sidecars"]["items"]["properties"]]
    keys += [f"image.{key}" for key in SCHEMA["properties"]["image"]["properties"]]
    keys += [f"networkPolicy.{key}" for key in job["networkPolicy"]["properties"]]
    claim = job["persistentVolumeClaims"]["additionalProperties"]["properties"]
    keys += [f"persistentVolumeClaims.<name>.{key}" for key in claim]
    assert [key for key in keys if f"\n| `{key}` |" not in reference] == []
