import base64
import copy
import json
import subprocess

import pytest
import yaml
from lint_support import DATA, DIGEST, REMOVED, ROOT, cronjob

from cronproof_e2e.programs import conda_program

IMAGE = f"registry.test/app:1.2@{DIGEST}"


@pytest.fixture(autouse=True)
def _helm(on_path):
    on_path("helm")


def bare(name, container=(), pod=(), job=(), **spec):
    """As `kubectl create cronjob` writes it."""
    containers = [
        {"name": name.replace(".", "-"), "image": IMAGE, "command": ["run", name], **dict(container)}
    ]
    template = {"spec": {"restartPolicy": "OnFailure", "containers": containers, **dict(pod)}}
    spec = {"schedule": "0 2 * * *", **spec, "jobTemplate": {"spec": {**dict(job), "template": template}}}
    return {"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": name}, "spec": spec}


def rendered(values, helm="helm4"):
    command = [conda_program(helm, "helm"), "template", ROOT / "charts/cronjobs", "-f", "-"]
    objects = yaml.safe_load_all(subprocess.check_output(command, input=values, text=True))
    return {each["metadata"]["name"]: each for each in objects if each["kind"] == "CronJob"}


def pod_of(manifest):
    return manifest["spec"]["jobTemplate"]["spec"]["template"]["spec"]


def awkward_jobs():
    env = [{"name": "JOB_NAME", "value": "mine"}, {"name": "A", "value": "$(B)"}, {"name": "B", "value": "y"}]
    words = ["08", "1e3", "no", "0o7", "~", "", " x ", "a: b", "é\n\tx \n\n", "{{ x }}", "$$(A)", "1_000"]
    small = {"requests": {"cpu": "10m"}}
    init = [
        {"name": "first", "image": IMAGE, "restartPolicy": "Always", "resources": small},
        {"name": "setup", "image": f"other@{DIGEST}", "args": ["x"]},
        {"name": "proxy", "image": IMAGE, "restartPolicy": "Always"},
    ]
    main = {"resources": {"limits": {"memory": "2Gi"}}, "securityContext": {"privileged": True}}
    two = bare("two", main | {"imagePullPolicy": "Always"}, {"initContainers": init})
    pod_of(two)["containers"].append({"name": "job", "image": IMAGE, "ports": [{"containerPort": 80}]})
    volumes = {"volumes": [{"name": "tmp", "azureFile": {"secretName": "s", "shareName": "a"}}]}
    return [
        bare("ordered", {"env": env, "args": words}, timeZone="Asia/Tokyo", suspend=True),
        two,
        bare("with.dots", {"volumeMounts": [{"name": "tmp", "mountPath": "/tmp"}]}, volumes),
        bare("cost-settlement-processor", pod={"hostNetwork": True, "securityContext": {"runAsUser": 0}}),
        bare("i" * 50, job={"completionMode": "Indexed", "completions": 2}),
    ]


@pytest.mark.parametrize("helm", ["helm", "helm4"])
def test_keep_behaviour_renders_the_same_spec(run, write, helm):
    originals = awkward_jobs()
    done = run("import", "--keep-behaviour", write("jobs.json", "".join(map(json.dumps, originals))))
    assert done.code == 0
    assert "could stop" not in done.err
    jobs = rendered(done.out, helm)
    assert len(jobs) == len(originals)
    for original in originals:
        expected = copy.deepcopy(original)
        pod_of(expected).update(serviceAccountName="default", terminationGracePeriodSeconds=30)
        expected["spec"] |= {"concurrencyPolicy": "Allow", "failedJobsHistoryLimit": 1}
        spec = jobs[original["metadata"]["name"]]["spec"]
        del spec["jobTemplate"]["metadata"], spec["jobTemplate"]["spec"]["template"]["metadata"]
        assert spec == expected["spec"] | {"successfulJobsHistoryLimit": 3}


def test_every_field_is_carried(run, write):
    text = (DATA / "everything.yaml").read_text()
    done = run("import", "--keep-behaviour", write("job.yaml", text))
    assert (done.code, "could stop" in done.err) == (0, False), done.err


def test_each_default_that_could_stop_a_job_is_listed(run, write):
    done = run("import", write("job.yaml", bare("report", pod={"restartPolicy": "Never"})))
    risky = done.err.partition("Other differences")[0]
    for change in (
        "activeDeadlineSeconds: unset -> 57570",
        "startingDeadlineSeconds: unset -> 28800",
        "timeZone: unset -> Etc/UTC",
        "concurrencyPolicy: Allow -> Forbid",
        "backoffLimit: 6 -> 3",
        "podFailurePolicy: unset -> set",
        "podSecurityContext.runAsUser: unset -> 10001",
        "container.securityContext.readOnlyRootFilesystem: unset -> true",
        "container.resources.limits.memory: unset -> 256Mi",
        "serviceAccountName: default -> a new one",
    ):
        assert f"{change} (report)" in risky
    assert "could not keep" not in risky
    assert list(yaml.safe_load(done.out)["jobs"]["report"]) == ["schedule", "containerName", "command"]


def test_defaults_give_way_where_they_would_clash(run, write):
    originals = [*awkward_jobs(), bare("api", pod={"serviceAccountName": "ops"})]
    done = run("import", write("jobs.json", "".join(map(json.dumps, originals))))
    assert (done.code, "could not keep" in done.err) == (0, False)
    pods = {name: pod_of(job) for name, job in rendered(done.out).items()}
    assert pods["cost-settlement-processor"]["securityContext"].keys() == {"runAsUser", "seccompProfile"}
    assert pods["ordered"]["securityContext"]["runAsNonRoot"] is True
    assert "automountServiceAccountToken" not in pods["api"]
    main, second = pods["two"]["containers"]
    assert main["resources"] == {"requests": {"cpu": "100m"}, "limits": {"cpu": "1", "memory": "2Gi"}}
    assert "allowPrivilegeEscalation" not in main["securityContext"]
    assert second["securityContext"]["privileged"] is False


def test_what_jobs_share_goes_to_defaults(run, write):
    def job(name, zone, level):
        env = [{"name": "REGION", "value": "eu"}, {"name": "LEVEL", "value": level}]
        return bare(name, {"env": env, "envFrom": [{"secretRef": {"name": "db"}}]}, timeZone=zone)

    jobs = job("a", "Europe/Berlin", "1"), job("b", "Europe/Berlin", "2"), job("c", "Etc/UTC", "3")
    values = yaml.safe_load(run("import", write("jobs.yaml", *jobs)).out)
    assert (values["builtinJobs"], values["image"]["tag"]) == (False, f"1.2@{DIGEST}")
    assert values["defaults"] == {
        "timeZone": "Europe/Berlin",
        "restartPolicy": "OnFailure",
        "env": {"REGION": "eu"},
        "envFrom": [{"secretRef": {"name": "db"}}],
    }
    assert (values["jobs"]["c"]["timeZone"], values["jobs"]["c"]["env"]) == ("Etc/UTC", {"LEVEL": "3"})


@pytest.mark.parametrize("flags", [[], ["--keep-behaviour"]])
def test_a_secrets_value_is_never_copied(run, write, flags):
    password = "hunter2-hunter2"
    secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}}
    write("secret.yaml", secret | {"data": {"password": base64.b64encode(password.encode()).decode()}})
    copied = bare("copied", {"env": [{"name": "DB", "value": password}]})
    copied["metadata"]["annotations"] = {"kubectl.kubernetes.io/last-applied-configuration": password}
    write("jobs.yaml", copied, bare("inline", {"args": [f"--with={password}"]}))
    done = run("import", ".", *flags)
    assert (done.code, password in done.out + done.err) == (1, False)
    reference = {"valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}}
    assert yaml.safe_load(done.out)["jobs"]["copied"]["env"] == {"DB": reference}
    assert "inline: it holds the value of password in the Secret db" in done.err
    assert "Secret/db" in done.err


def test_a_reference_is_made_only_where_it_gives_the_same_value(run, write):
    values = {
        "pass": "correcthorsebatterystaple",
        "b": "abc123def456\n",
        "c": "Zx81kQp0vLm3",
        "d": "db.shop.svc",
    }
    secrets = [
        {
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": key, "namespace": "other" if key == "c" else "shop"},
            "stringData": {key: value},
        }
        for key, value in values.items()
    ]
    job = bare(
        "job", {"env": [{"name": key.upper(), "value": value.strip()} for key, value in values.items()]}
    )
    job["metadata"]["namespace"] = "shop"
    done = run("import", write("all.yaml", *secrets, job), "--keep-behaviour")
    env = yaml.safe_load(done.out)["jobs"]["job"]["env"]
    assert env.pop("D") == "db.shop.svc"
    assert [each["valueFrom"]["secretKeyRef"]["name"] for each in env.values()] == ["pass", "job", "job"]


@pytest.mark.parametrize("flags", [[], ["--keep-behaviour"]])
def test_a_password_in_plain_text(run, write, flags):
    path = write("job.yaml", bare("a", {"env": [{"name": "API_TOKEN", "value": "tok_1234567890"}]}))
    done = run("import", path, *flags)
    assert "tok_123" not in done.out + done.err
    assert "kubectl create secret generic a --from-env-file=a.env" in done.err
    assert "API_TOKEN, for the value of API_TOKEN (" in done.err


def test_what_cannot_be_carried_is_named_and_the_rest_goes_on(run, write):
    owned = bare("owned")
    owned["metadata"]["ownerReferences"] = [{"kind": "Backup", "name": "db", "apiVersion": "v1", "uid": "1"}]
    jobs = [
        bare("good", {"image": "busybox"}, schedule="TZ=Asia/Tokyo 0 1 * * *"),
        bare("good"),
        bare("sunday", schedule="0 0 * * 7"),
        bare("typo", startingDeadline=5),
        bare("odd", {"args": ["<no value>"]}),
        owned,
    ]
    write("broken.yaml", "kind: CronJob\nspec: [\n")
    write("jobs.yaml", *jobs)
    done = run("import", ".")
    values = yaml.safe_load(done.out)
    assert (done.code, list(values["jobs"]), values["jobs"]["good"]["timeZone"]) == (
        1,
        ["good"],
        "Asia/Tokyo",
    )
    assert values["image"] == {"repository": "busybox", "tag": "latest"}
    for cause in (
        *("has the same name", "sunday: Kubernetes refuses", "startingDeadline", "odd: the chart refuses"),
        *("belongs to the Backup db", "broken.yaml:", "digest for busybox:latest. Run: cronproof pin"),
    ):
        assert cause in done.err


def test_one_namespace_at_a_time(run, write):
    path = write("jobs.yaml", *(cronjob(meta={"name": name, "namespace": name}) for name in "ab"))
    assert "are in a and b; pick one with -n" in run("import", path).err
    for flags in (["-n", "b"], ["--only", "b"]):
        assert list(yaml.safe_load(run("import", path, *flags).out)["jobs"]) == ["b"]


def test_a_chart_is_rendered_first(run, write):
    chart = ROOT / "charts/cronjobs"
    done = run("import", chart, "-f", chart / "values-prod.yaml", "--keep-behaviour")
    assert (done.code, len(rendered(done.out)), "could stop" in done.err) == (0, 3, False)


def test_what_stops_the_command(run, write, on_path):
    assert run("import").code == run("import", write("empty.yaml", "# nothing\n")).code == 2
    refused = run("import", write("job.yaml", cronjob(spec={"schedule": REMOVED})))
    assert (refused.code, refused.out) == (2, "")
    on_path()
    assert "needs Helm" in run("import", write("job.yaml", cronjob())).err
