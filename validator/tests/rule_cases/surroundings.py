"""The rules that depend on more than the CronJob's own fields."""

from lint_support import CLEAN_TEXT, REMOVED, cronjob

from cronproof.model.checks import ClusterCheck
from rule_cases.shapes import Files, Live, config


def text(content, name="job.yaml"):
    return Files({name: content})


def team(changes, **settings):
    return Files({"job.yaml": [cronjob(**changes)], **config(**settings)})


def ignoring(rule, reason, **changes):
    return {"meta": {"annotations": {f"ignore.cronproof/{rule}": reason}}, **changes}


def service(app, version="v1"):
    metadata = {"name": "web", "namespace": "shop"}
    manifest = {
        "apiVersion": version,
        "kind": "Service",
        "metadata": metadata,
        "spec": {"selector": {"app": app}},
    }
    job = cronjob(meta={"namespace": "shop"}, pod_meta={"labels": {"app": "web"}})
    return Files({"job.yaml": [job], "other/service.yaml": [manifest]})


def baseline(**changes):
    entry = {"file": "job.yaml", "object": "a/b", "rule": "time-zone", "field": "spec.timeZone"}
    job = cronjob(meta={"name": "b", "namespace": "a"}, **changes)
    return Files({"job.yaml": [job], "known": [{"version": 1, "findings": [entry]}]}, ("--baseline", "known"))


def listed_as(key, *manifests):
    return Files({"k/job.yaml": list(manifests), "k/kustomization.yaml": [{key: ["job.yaml"]}]})


NO_ZONE = {"spec": {"timeZone": REMOVED}}
SIDECAR = {"job": {"podReplacementPolicy": "Failed"}}
SECRET = {"container": {"envFrom": [{"secretRef": {"name": "keys"}}]}}
PATCH = {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "a"}, "spec": {"suspend": True}}

CASES = {
    "allowed-registries": (
        [team({}, allowedRegistries=["other.example.com"])],
        [
            team(
                {"container": {"image": "a.example.com/b@sha256:" + "a" * 64}},
                allowedRegistries=["a.example.com"],
            )
        ],
    ),
    "allowed-zones": (
        [team({}, allowedZones=["Asia/Tokyo"])],
        [team({"spec": {"timeZone": "Asia/Tokyo"}}, allowedZones=["Asia/Tokyo"])],
    ),
    "required-labels": (
        [team({}, requiredLabels=["owner"])],
        [team({"meta": {"labels": {"owner": "a"}}}, requiredLabels=["owner"])],
    ),
    "duplicate-key": ([text(CLEAN_TEXT + "kind: CronJob\n")], [text(CLEAN_TEXT + "# kind: CronJob\n")]),
    "duplicate-name": (
        [text([cronjob(), cronjob()])],
        [
            Files({"a.yaml": [cronjob()], "b.yaml": [cronjob()]}),
            text([cronjob(), cronjob(meta={"name": "b"})]),
        ],
    ),
    "input-limit": ([text(f"{CLEAN_TEXT}a: {'[' * 300}{']' * 300}")], [text(f"a: {'[' * 300}{']' * 300}")]),
    "invalid-ignore": ([ignoring("time-zome", "why")], [ignoring("time-zone", "why", **NO_ZONE)]),
    "unused-ignore": ([ignoring("time-zone", "why")], [ignoring("time-zone", "why", **NO_ZONE)]),
    "kube-version": (
        [Files({"job.yaml": [cronjob(**SIDECAR)]}, ("--kube-version", "1.28"))],
        [Files({"job.yaml": [cronjob(**SIDECAR)]}, ("--kube-version", "1.29"))],
    ),
    "kustomize-patch": (
        [listed_as("patchesStrategicMerge", PATCH)._replace(flags=("--no-render",))],
        [listed_as("resources", cronjob())],
    ),
    "missing-reference": (
        [Live(SECRET, [ClusterCheck("key", "failed", "it has no such key")])],
        [Live(SECRET, [ClusterCheck("key", "passed", "")])],
    ),
    "cannot-run": (
        [Live({}, [ClusterCheck("quota", "failed", "it has no room")])],
        [Live({}, [ClusterCheck("quota", "passed", "")])],
    ),
    "not-checked": (
        [
            Live(SECRET, [ClusterCheck("reference", "not made", "you may not")]),
        ],
        [text('{"a": 1}', "editor.json")],
    ),
    "placeholder": ([{"container": {"image": "${IMAGE}"}}], [{"container": {"args": ["${HOME}"]}}]),
    "service-selects-pods": ([service("web")], [service("api"), service("web", "serving.knative.dev/v1")]),
    "stale-baseline": ([baseline()], [baseline(**NO_ZONE)]),
    "unreadable-file": ([Files({"pipe.yaml": None})], [Files({"pipe.txt": None})]),
    "unrendered-template": (
        [text(CLEAN_TEXT.replace("imagePullPolicy: IfNotPresent", "PULL_POLICY_LINE"))],
        [text("{{- if .Values.on }}\nkind: Service\n{{- end }}\n")],
    ),
    "yaml-syntax": ([text(CLEAN_TEXT + "a: [\n")], [text(CLEAN_TEXT + "# a: [\n")]),
}
