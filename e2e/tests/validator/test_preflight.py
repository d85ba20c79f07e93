import json

import pytest
import yaml

from cronproof_e2e.clusters import pod_spec
from cronproof_e2e.images import busybox_image

KEY = {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "token"}}}
CLAIM = {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}}


def named(kind, name, api="v1", **fields):
    return {"apiVersion": api, "kind": kind, "metadata": {"name": name}, **fields}


def role(name, *verbs):
    rbac = "rbac.authorization.k8s.io"
    return [
        named("Role", name, f"{rbac}/v1", rules=[{"apiGroups": [""], "resources": ["pods"], "verbs": verbs}]),
        named(
            "RoleBinding",
            name,
            f"{rbac}/v1",
            subjects=[{"kind": "ServiceAccount", "name": "runner"}],
            roleRef={"apiGroup": rbac, "kind": "Role", "name": name},
        ),
    ]


@pytest.fixture
def preflight(cronproof):
    """The exit code, and for each job the checks that did not pass."""

    def preflight(*words, **options):
        done = cronproof("preflight", *map(str, words), "--format", "json", **options)
        assert done.stdout, done.stderr
        assert "hunter2" not in done.stdout + done.stderr
        return done.returncode, {
            job["name"].partition("/")[2]: [
                f"{each['result']}: {each['message']}" for each in job["checks"] if each["result"] != "passed"
            ]
            for job in json.loads(done.stdout)["cronjobs"]
        }

    return preflight


@pytest.fixture
def write(namespace, tmp_path):
    """A file with a CronJob and the objects beside it."""
    image = namespace.cluster.load_image(busybox_image())

    def write(*others, script="true", pod=(), container=(), **spec):
        template = pod_spec(image.reference, ["sh", "-c", script]) | {"restartPolicy": "Never"} | dict(pod)
        template["containers"][0] |= dict(container)
        spec |= {"schedule": "30 4 * * *", "jobTemplate": {"spec": {"template": {"spec": template}}}}
        objects = json.loads(json.dumps([named("CronJob", "new", "batch/v1", spec=spec), *others]))
        (tmp_path / "job.yaml").write_text(yaml.safe_dump_all(objects))
        return tmp_path / "job.yaml"

    return write


def test_each_missing_thing_is_named_before_the_slot(namespace, make_cronjob, preflight):
    namespace.kubectl("create", "secret", "generic", "keys", "--from-literal=tokn=hunter2")
    make_cronjob("secret", container={"envFrom": [{"secretRef": {"name": "absent"}}]})
    make_cronjob("key", container={"env": [KEY]})
    make_cronjob("account", pod={"serviceAccountName": "runner"})
    make_cronjob("image", container={"image": "localhost/absent:1", "imagePullPolicy": "Never"})
    make_cronjob("sound")
    code, found = preflight("--start")
    assert (code, found["sound"]) == (1, [])
    assert found["secret"] == ['failed: the Secret "absent" does not exist, so no run can start']
    assert found["key"] == ['failed: the Secret "keys" has no key "token"; did you mean `tokn`?']
    assert found["account"] == ['failed: the ServiceAccount "runner" does not exist, so no run can start']
    assert 'of the image "localhost/absent:1", cannot start: ErrImageNeverPull' in found["image"][0]
    assert namespace.list("Pod") == namespace.list("Job") == []

    namespace.kubectl("create", "quota", "small", "--hard=pods=0")
    namespace.wait_for("ResourceQuota", "small", lambda quota: quota["status"].get("used"))
    (refusal,) = preflight("--name", "sound")[1]["sound"]
    assert refusal.startswith("failed: the cluster refuses the Pod: exceeded quota: small")


def test_the_pod_runs_nothing_and_has_none_of_the_jobs_labels(namespace, make_cronjob, preflight):
    image = namespace.cluster.load_image(busybox_image()).reference
    first = pod_spec(image, ["true"])["containers"][0] | {"name": "first"}
    of_another = {"resourceFieldRef": {"containerName": "main", "resource": "limits.memory"}}
    first["env"] = [{"name": "LIMIT", "valueFrom": of_another}]
    hook = {"lifecycle": {"postStart": {"exec": {"command": ["true"]}}}, "ports": [{"containerPort": 80}]}
    make_cronjob("web", pod={"initContainers": [first]}, container=hook)
    labels = {"template": {"metadata": {"labels": {"app": "web"}}}}
    namespace.patch("CronJob", "web", {"spec": {"jobTemplate": {"spec": labels}}})
    api, pods = namespace.cluster.api, namespace.path("Pod")
    version = api.request("GET", pods)["metadata"]["resourceVersion"]
    assert preflight("--start") == (0, {"web": []})
    query = {"watch": 1, "resourceVersion": version, "timeoutSeconds": 1}
    seen = [json.loads(line)["object"] for line in api.lines(pods, query, 30)]
    assert len({pod["metadata"]["name"] for pod in seen}) == 2
    assert all(pod["metadata"]["labels"] == {"cronproof/preflight": "web"} for pod in seen)
    states = [each["state"] for pod in seen for each in pod["status"].get("containerStatuses", ())]
    assert not any("running" in state for state in states)
    assert {state["terminated"]["reason"] for state in states if "terminated" in state} == {"StartError"}


def test_a_mount_that_fails_is_named(make_cronjob, preflight):
    volume = {"name": "script", "configMap": {"name": "kube-root-ca.crt"}}
    make_cronjob(
        "mount",
        pod={"volumes": [volume]},
        container={"volumeMounts": [{"name": "script", "mountPath": "/bin/busybox/under-a-file"}]},
    )
    code, found = preflight("--start")
    assert (code, "not a directory" in found["mount"][0]) == (1, True)


def test_what_the_files_bring_is_not_missing(namespace, write, preflight):
    needs = {"pod": {"serviceAccountName": "runner"}, "container": {"env": [KEY]}}
    beside = [named("ServiceAccount", "runner"), *role("runner", "list")]
    secret = named("Secret", "keys", stringData={"token": "hunter2"})
    assert preflight(write(*beside, secret, script="kubectl get pods", **needs), "--start") == (
        0,
        {"new": []},
    )
    assert namespace.list("CronJob") == namespace.list("Pod") == []

    external = named("ExternalSecret", "keys", "external-secrets.io/v1", spec={"dataFrom": [{}]})
    code, found = preflight(write(*beside, external, **needs))
    assert (code, "yet to be made from its ExternalSecret" in found["new"][0]) == (2, True)


def test_what_the_files_take_away_is_missing(namespace, write, preflight):
    needs = {
        "script": "kubectl get pods",
        "pod": {"serviceAccountName": "runner"},
        "container": {"env": [KEY]},
    }
    namespace.kubectl("create", "secret", "generic", "keys", "--from-literal=token=hunter2")
    for each in (named("ServiceAccount", "runner"), *role("runner", "list")):
        namespace.apply(each)
    assert preflight(write(**needs)) == (0, {"new": []})
    emptied = named("Secret", "keys", stringData={"other": "hunter2"})
    assert preflight(write(emptied, role("runner", "get")[0], **needs))[1]["new"] == [
        'failed: the Secret "keys" has no key "token"',
        'failed: the ServiceAccount "runner" may not list pods, and the files take this right away',
    ]


def test_a_quota_in_the_files_is_judged_as_it_will_be(namespace, write, preflight):
    def quota(pods):
        return named("ResourceQuota", "small", spec={"hard": {"pods": pods}})

    full = 'failed: the ResourceQuota "small" has no room for a run: 0 of 0 pods is used'
    assert preflight(write(quota(0))) == (1, {"new": [full]})
    namespace.apply(quota(0))
    namespace.wait_for("ResourceQuota", "small", lambda quota: quota["status"].get("used"))
    assert preflight(write(quota(1))) == (0, {"new": []})


@pytest.mark.parametrize("is_kustomized", [False, True])
def test_another_environments_secret_does_not_count(tmp_path, write, cronproof, is_kustomized):
    job = write(container={"env": [KEY]}).read_text()
    secret = yaml.safe_dump(named("Secret", "keys", stringData={"token": "hunter2"}))
    environments = {"dev": {"job.yaml": job, "secret.yaml": secret}, "prod": {"job.yaml": job}}
    for name, files in environments.items():
        (folder := tmp_path / "deploy" / name).mkdir(parents=True)
        listed = {"kustomization.yaml": yaml.safe_dump({"resources": list(files)})} if is_kustomized else {}
        for file, text in (files | listed).items():
            (folder / file).write_text(text)
    done = cronproof("preflight", str(tmp_path / "deploy"), "--format", "json")
    results = {"prod" in each["source"]: each["result"] for each in json.loads(done.stdout)["cronjobs"]}
    assert results == {False: "passed", True: "failed"}


def test_a_script_in_a_config_map_needs_its_rights(namespace, make_cronjob, preflight):
    namespace.apply(named("ConfigMap", "script", data={"run.sh": "kubectl delete pod old\nkubectl get pods"}))
    for each in (named("ServiceAccount", "runner"), *role("runner", "list")):
        namespace.apply(each)
    make_cronjob(
        "cleaner",
        pod={"serviceAccountName": "runner", "volumes": [{"name": "s", "configMap": {"name": "script"}}]},
        container={"command": ["sh", "/s/run.sh"], "volumeMounts": [{"name": "s", "mountPath": "/s"}]},
    )
    assert preflight() == (1, {"cleaner": ['failed: the ServiceAccount "runner" may not delete pods "old"']})


def test_refusals_and_a_claim_without_storage(namespace, write, preflight):
    namespace.kubectl(
        "label", "--overwrite", "namespace", namespace.name, "pod-security.kubernetes.io/enforce=restricted"
    )
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    claim = named("PersistentVolumeClaim", "data", spec=CLAIM | {"storageClassName": "fast"})
    root = {"securityContext": {"runAsUser": 0}, "volumeMounts": []}
    cronjob, pod, storage = preflight(write(claim, pod={"volumes": volumes}, container=root, timezone="UTC"))[
        1
    ]["new"]
    assert 'unknown field "spec.timezone"' in cronjob
    assert "refuses the Pod: violates PodSecurity" in pod
    assert 'has neither a volume nor the StorageClass "fast"' in storage


def test_an_ephemeral_volume_needs_its_storage_class(write, preflight):
    template = {"volumeClaimTemplate": {"spec": CLAIM | {"storageClassName": "scratch"}}}
    pod = {"volumes": [{"name": "tmp", "ephemeral": template}]}
    code, found = preflight(write(pod=pod))
    assert code == 1
    assert 'ephemeral volume "tmp" has neither a volume nor the StorageClass "scratch"' in found["new"][0]
    storage = named("StorageClass", "scratch", "storage.k8s.io/v1", provisioner="example.com/disks")
    assert preflight(write(storage, pod=pod)) == (0, {"new": []})


def test_a_limit_range_in_the_files_gives_the_quota_its_defaults(namespace, write, preflight):
    def defaults(memory):
        return named("LimitRange", "all", spec={"limits": [{"type": "Container", "max": {"memory": memory}}]})

    namespace.kubectl("create", "quota", "small", "--hard=limits.memory=1Gi")
    namespace.wait_for("ResourceQuota", "small", lambda quota: quota["status"].get("used"))
    assert "must specify limits.memory" in preflight(write())[1]["new"][0]
    assert preflight(write(defaults("64Mi"))) == (0, {"new": []})
    assert "has no room for a run" in preflight(write(defaults("2Gi")))[1]["new"][0]


def test_pod_security_is_judged_by_the_label_in_the_files(namespace, write, preflight):
    def checked(level):
        labelled = named("Namespace", namespace.name)
        labelled["metadata"]["labels"] = {label: level}
        return preflight(write(labelled, container={"securityContext": {"runAsUser": 0}}))

    label = "pod-security.kubernetes.io/enforce"
    code, found = checked("baseline")
    assert (code, "enforces `restricted` until its new label" in found["new"][0]) == (2, True)
    namespace.kubectl("label", "--overwrite", "namespace", namespace.name, f"{label}=baseline")
    assert checked("baseline") == (0, {"new": []})
    code, found = checked("restricted")
    assert (code, "enforces `restricted`, and refuses every Pod" in found["new"][0]) == (1, True)


def test_a_check_without_the_right_is_not_made(make_cronjob, preflight, flags_for):
    make_cronjob("needy", "kubectl get pods", container={"env": [KEY]})
    code, found = preflight("--start", flags=flags_for("get,list", "cronjobs"))
    assert code == 2
    assert all(each.startswith("not made") for each in found["needy"])
    for lack in (
        "create jobs",
        "create pods",
        "get secrets",
        "resourcequotas",
        "subjectaccessreviews",
        "delete pods",
    ):
        assert lack in " ".join(found["needy"])


def test_start_needs_an_explicit_cluster(cronproof):
    done = cronproof("preflight", "--start", flags=())
    assert (done.returncode, "--context or --kubeconfig" in done.stderr) == (2, True)
