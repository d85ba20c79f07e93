import json

from lint_support import cronjob

from cronproof.inputs.cluster import cluster_unit
from cronproof.kube import connection
from cronproof.preflight.reading import with_checks

NEEDS = {
    "pod": {
        "serviceAccountName": "runner",
        "volumes": [
            {"name": "data", "persistentVolumeClaim": {"claimName": "data"}},
            {"name": "extra", "configMap": {"name": "extra", "optional": True}},
        ],
    },
    "container": {
        "volumeMounts": [],
        "envFrom": [{"secretRef": {"name": "keys"}}, {"configMapRef": {"name": "settings"}}],
    },
}


def messages(done):
    return sorted((found["rule"], found["message"]) for found in json.loads(done.stdout)["findings"])


def test_what_the_server_fills_in_is_no_finding(namespace, cronproof):
    manifest = cronjob(meta={"namespace": namespace.name}, spec={"suspend": True})
    namespace.kubectl("create", "serviceaccount", "nightly-report")
    namespace.kubectl("apply", "-f", "-", stdin=json.dumps(manifest))
    done = cronproof("lint", "--cluster", "--profile", "strict")
    assert (done.returncode, done.stdout) == (0, "Checked 1 CronJob: no findings.\n")
    assert "fills in concurrencyPolicy" in done.stderr


def test_missing_objects_are_found_until_they_exist(namespace, make_cronjob, cronproof):
    make_cronjob("needy", **NEEDS)
    done = cronproof("lint", "--cluster", "--profile", "valid", "--format", "json")
    assert done.returncode == 1
    assert messages(done) == [
        ("missing-reference", f"the {subject} does not exist, so no run can start")
        for subject in (
            'ConfigMap "settings"',
            'PersistentVolumeClaim "data"',
            'Secret "keys"',
            'ServiceAccount "runner"',
        )
    ]
    for words in ("configmap settings", "secret generic keys", "serviceaccount runner"):
        namespace.kubectl("create", *words.split())
    claim = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}
    namespace.apply(
        {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"}, "spec": claim}
    )
    assert cronproof("lint", "--cluster", "--profile", "valid").returncode == 0


def test_lint_shares_the_checks_of_preflight_that_only_read(namespace, make_cronjob, cronproof):
    namespace.kubectl("create", "secret", "generic", "keys", "--from-literal=password=hunter2")
    namespace.kubectl("create", "quota", "none", "--hard=pods=0")
    key = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "pasword"}}}
    make_cronjob("needy", "kubectl get pods", container={"env": [key]})
    found = messages(cronproof("lint", "--cluster", "--format", "json"))
    assert [each for each in found if each[0] in ("cannot-run", "missing-reference")] == [
        ("cannot-run", 'the ResourceQuota "none" has no room for a run: 0 of 0 pods is used'),
        ("cannot-run", 'the ServiceAccount "default" may not list pods'),
        ("missing-reference", 'the Secret "keys" has no key "pasword"; did you mean `password`?'),
    ]


def test_what_may_not_be_read_is_not_taken_for_absent(make_cronjob, cronproof, flags_for):
    make_cronjob("needy", **NEEDS)
    flags = flags_for("get,list", "cronjobs,configmaps")
    missing, unchecked = messages(
        cronproof("lint", "--cluster", "--profile", "valid", "--format", "json", flags=flags)
    )
    assert 'ConfigMap "settings"' in missing[1]
    assert unchecked[0] == "not-checked"
    for kind in ("persistentvolumeclaims", "secrets", "services", "serviceaccounts", "resourcequotas"):
        assert kind in unchecked[1]


def test_every_page_is_read_and_nothing_is_written(namespace, make_cronjob, monkeypatch):
    for number in range(5):
        make_cronjob(f"job-{number}", **NEEDS)
    api, requests = connection.Connection(str(namespace.cluster.kubeconfig), namespace.cluster.context), []
    send = api.open
    monkeypatch.setattr(
        api,
        "open",
        lambda method, path, **options: requests.append((method, path)) or send(method, path, **options),
    )
    monkeypatch.setattr(connection, "PAGE_SIZE", 2)
    assert len(with_checks(cluster_unit(api, namespace.name), api, namespace.name).sources) == 5
    assert {method for method, _ in requests} == {"GET"}
    assert sum(path.endswith("/cronjobs") for _, path in requests) == 3


def test_a_secret_is_not_received_unless_the_job_names_its_keys(namespace, make_cronjob, monkeypatch):
    make_cronjob("needy", **NEEDS)
    secret = {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": "keys"},
        "stringData": {"k": "hunter2"},
    }
    namespace.kubectl("apply", "-f", "-", stdin=json.dumps(secret))
    api, answers = connection.Connection(str(namespace.cluster.kubeconfig), namespace.cluster.context), {}
    send = api.request
    monkeypatch.setattr(
        api, "request", lambda _, path, **options: answers.setdefault(path, send(_, path, **options))
    )
    with_checks(cluster_unit(api, namespace.name), api, namespace.name)
    answer = json.dumps(answers[f"/api/v1/namespaces/{namespace.name}/secrets/keys"])
    assert ("keys" in answer, "hunter2" in answer) == (True, False)
