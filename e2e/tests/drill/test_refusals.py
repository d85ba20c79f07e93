"""What is refused before any cluster starts, each with its file and line."""

import base64
import io
import json
import tarfile

import pytest

from cronproof.cli import main


@pytest.fixture(autouse=True)
def no_cluster(monkeypatch, local_provider):
    monkeypatch.setattr(
        "cronproof_e2e.drill.command.open_cluster", lambda _: pytest.fail("it began a cluster")
    )


@pytest.fixture
def refusal(draft, capsys):
    def refused(*flags):
        assert main(["drill", draft.write(), *flags]) == 2
        return capsys.readouterr().err

    return refused


@pytest.mark.parametrize(
    ("change", "line", "words"),
    [
        ({"obsreve": 1}, "obsreve", "did you mean `observe`"),
        ({"version": 2}, "version", "needs a newer cronproof"),
        ({"reset": {"in": "database"}}, "reset:", "'run' is a required"),
        ({"reset": [{"in": "databse", "run": "true"}]}, "databse", "did you mean `database`"),
        ({"reset": {"in": "database", "run": "cat", "stdin": "gone.sql"}}, "gone.sql", "does not exist"),
        ({"ignore": ["(a"]}, "(a", "not a regular expression"),
        ({"ignore": [".*"]}, ".*", "every line"),
        ({"hang": {"service": "cache"}}, "cache", "there are database"),
        ({"skip": {"sigkil": "no"}}, "sigkil", "did you mean `sigkill`"),
        ({"underWay": {"in": "database"}}, "underWay", "needs both"),
        ({"slot": "2024-01-31T03:00:00"}, "slot", "with a zone"),
        ({"slot": "2999-01-01T00:00:00Z"}, "slot", "and now"),
        ({"env": {"URL": "postgresql://pg.prod.svc/x"}}, "URL", "outside the drill's namespace"),
        ({"permanentError": {"env": {"URL": "pg.prod.svc"}}}, "URL", "outside the drill's namespace"),
        ({"reset": {"in": "database", "run": ["psql", "-h", "database.prod.svc"]}}, "reset:", "outside"),
        ({"reset": {"in": "database", "container": "nope", "run": "true"}}, "nope", "has only postgres"),
        ({"leaveOut": ["Service/databse"]}, "databse", "did you mean `service/database`"),
        ({"fakes": {"https://api.example.com": {}}}, "https", "no scheme"),
        ({"fakes": {"database.billing.svc": {}}}, "database.billing", "has this name too"),
        ({"fakes": {"a.example.com": {"answers": [{"request": "/a"}]}}}, "request", "in capitals"),
        ({"fakes": {"a.example.com": {"answers": [{"request": "GET /{id}"}]}}}, "request", "* stands for"),
        (
            {"fakes": {"a.example.com": {"answers": [{"request": "* *", "body": {"n": 1}}]}}},
            "body",
            "quote it",
        ),
        ({"fakes": {"a.example.com": {"idempotencyKey": {}}}}, "idempotencyKey", "`header` or `field`"),
        ({"servers": {"cache": "reddis"}}, "reddis", "did you mean `redis`"),
        ({"manifests": [{"kind": "Secret"}]}, "kind: Secret", "needs apiVersion"),
        ({"images": {"postgres": {"pull": "Not a name"}}}, "pull", "not an image reference"),
        ({"stall": {"env": {}}}, "stall", "leaseSeconds"),
        ({"points": 0}, "points", "minimum"),
        ({"allowEgress": [{"cidr": "example.invalid"}]}, "cidr", "network"),
        ({"manifests": ["gone.yaml"]}, "gone.yaml", "does not exist"),
        ({"images": {"postgre": {"builtin": "postgres"}}}, "postgre:", "no container has this image"),
        ({"images": {"postgres": {"archive": "manifests.yaml"}}}, "archive", "is not an uncompressed"),
        ({"images": {"postgres": {"python": {"packages": ["-e ."]}}}}, "python", "an option of pip"),
        ({"cronjob": {"manifest": "manifests.yaml", "name": "payout"}}, "payout", "did you mean `payouts`"),
        ({"cronjob": {"manifest": "manifests.yaml", "chart": "."}}, "cronjob", "either"),
        ({"cronjob": {"chart": "."}}, "chart", "no Chart.yaml"),
    ],
)
def test_a_bad_drill_file(draft, refusal, change, line, words):
    draft.drill.update(change)
    message = refusal()
    assert words in message
    assert draft.where("drill.yaml", line) in message


def other(kind, version="v1", **fields):
    return {"apiVersion": version, "kind": kind, "metadata": {"name": "other"}, **fields}


ELSEWHERE = "postgresql://database.elsewhere.svc.cluster.local/money"


@pytest.mark.parametrize(
    ("manifest", "line"),
    [
        (other("PriorityClass", "scheduling.k8s.io/v1"), "kind: PriorityClass"),
        (other("PersistentVolume"), "kind: PersistentVolume"),
        (other("ExternalSecret", "example.invalid/v1"), "kind: ExternalSecret"),
        (other("Endpoints"), "kind: Endpoints"),
        (other("ConfigMap", metadata={"name": "other", "namespace": "elsewhere"}), "elsewhere"),
        (other("ConfigMap", data={"URL": ELSEWHERE}), "URL"),
        (other("ConfigMap", data={"URL": "http://ledger.billing.svc"}), "URL"),
        (other("Secret", data={"URL": base64.b64encode(ELSEWHERE.encode()).decode()}), "URL"),
        (
            other("Service", spec={"type": "ExternalName", "externalName": "db.example.invalid"}),
            "externalName",
        ),
        (other("PersistentVolumeClaim", spec={"volumeName": "ledger"}), "volumeName"),
        (
            other(
                "RoleBinding",
                "rbac.authorization.k8s.io/v1",
                subjects=[{"kind": "ServiceAccount", "name": "a", "namespace": "elsewhere"}],
            ),
            "kind: ServiceAccount",
        ),
    ],
)
def test_an_object_that_reaches_outside(draft, refusal, capsys, manifest, line):
    draft.objects.append(manifest)
    message = refusal()
    assert "reach outside" in message
    assert f"{draft.where('manifests.yaml', line)} {manifest['kind']} other" in message
    draft.drill["leaveOut"] = [f"{manifest['kind']}/other"]
    assert main(["drill", draft.write(), "--check"]) == 0


@pytest.mark.parametrize("owner", ["job", "server"])
@pytest.mark.parametrize(
    ("pod", "container", "line"),
    [
        ({"hostNetwork": True}, {}, "hostNetwork"),
        ({"hostPID": True}, {}, "hostPID"),
        ({"hostAliases": [{"ip": "127.0.0.1", "hostnames": ["database"]}]}, {}, "hostAliases"),
        ({"volumes": [{"name": "job", "hostPath": {"path": "/nonexistent"}}]}, {}, "hostPath"),
        ({"volumes": [{"name": "job", "nfs": {"server": "example.invalid", "path": "/"}}]}, {}, "nfs"),
        ({}, {"securityContext": {"privileged": True}}, "privileged"),
        ({}, {"securityContext": {"capabilities": {"add": ["SYS_ADMIN"]}}}, "add:"),
        ({}, {"ports": [{"containerPort": 80, "hostPort": 80}]}, "hostPort"),
        ({}, {"args": [ELSEWHERE]}, "elsewhere"),
    ],
)
def test_a_pod_that_reaches_outside(draft, refusal, owner, pod, container, line):
    spec = draft.pod if owner == "job" else draft.database["spec"]["template"]["spec"]
    spec.update(pod)
    spec["containers"][0].update(container)
    message = refusal()
    assert "reach outside" in message
    assert draft.where("manifests.yaml", line) in message


@pytest.mark.parametrize(
    ("change", "line", "words"),
    [
        ({"schedule": "61 * * * *"}, "schedule", "61"),
        ({"schedule": "0 0 30 2 *"}, "schedule", "no slot in five years"),
        ({"timeZone": "Mars/Olympus"}, "timeZone", "Mars/Olympus"),
        ({"suspend": "never"}, "suspend", "suspend"),
    ],
)
def test_a_bad_cronjob(draft, refusal, change, line, words):
    draft.cronjob["spec"].update(change)
    message = refusal()
    assert words in message
    assert draft.where("manifests.yaml", line) in message


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--provider=existing"], "the current one is never assumed"),
        (["--kubeconfig=kubeconfig"], "the current one is never assumed"),
        (["--context="], "--context is empty"),
        (["--only=sigkil"], "did you mean `sigkill`"),
        (["--report=report.pdf"], "cannot tell the format"),
        (["--report=no/such/folder.html"], "a folder that exists"),
    ],
)
def test_bad_flags(refusal, flags, words):
    assert words in refusal(*flags)


def test_an_image_that_the_local_cluster_could_not_pull(draft, refusal):
    draft.container["image"] = "example.invalid/payouts:1"
    message = refusal("--reuse=any")
    assert "no route to a registry" in message
    assert draft.where("manifests.yaml", "example.invalid") in message


def test_check_knows_what_the_local_cluster_could_not_pull(draft, refusal):
    del draft.drill["images"]
    assert "no route to a registry" in refusal("--check", "--provider=local")
    assert "no route to a registry" in refusal("--check")
    assert main(["drill", draft.write(), "--check", "--context=theirs"]) == 0


def test_check_is_not_ready_where_no_cluster_can_start(refusal, monkeypatch):
    monkeypatch.setattr("cronproof_e2e.clusters.providers.obstacle_of", lambda _: "it is switched off")
    assert "it is switched off" in refusal("--check")


def test_a_command_in_a_service_that_selects_nothing(draft, refusal):
    draft.service["spec"]["selector"]["statefulset.kubernetes.io/pod-name"] = "database-0"
    assert main(["drill", draft.write(), "--check"]) == 0
    draft.service["spec"]["selector"]["app"] = "databse"
    assert "setup.in: this Service selects no Pod" in refusal()


def test_a_secret_that_the_job_needs_and_the_manifests_lack(draft, refusal):
    draft.container["env"].append(
        {"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "k"}}}
    )
    message = refusal()
    assert "the Secret keys is missing" in message
    assert draft.where("manifests.yaml", "name: keys") in message
    draft.drill["env"] = {"KEY": "test"}
    assert main(["drill", draft.write(), "--check"]) == 0


def test_an_archive_whose_image_has_no_name(draft, refusal):
    index = json.dumps([{"RepoTags": None}]).encode()
    with tarfile.open(draft.folder / "image.tar", "w") as tar:
        entry = tarfile.TarInfo("manifest.json")
        entry.size = len(index)
        tar.addfile(entry, io.BytesIO(index))
    draft.drill["images"] = {"postgres": {"archive": "image.tar"}}
    assert "save it by its tag" in refusal()
