"""What `--init` proposes for a job, and what `--check` then misses."""

from pathlib import Path

import pytest
import yaml

from cronproof.cli import main

pytestmark = pytest.mark.usefixtures("local_provider")


@pytest.fixture
def bare(draft, monkeypatch):
    """A CronJob with nothing around it."""
    draft.objects[1:] = []
    del draft.pod["volumes"], draft.container["volumeMounts"]
    monkeypatch.chdir(draft.folder)
    return draft


def from_secret(name):
    return {"name": name, "valueFrom": {"secretKeyRef": {"name": "keys", "key": name}}}


def init(draft, *secret, **plain):
    draft.container["env"] = [*map(from_secret, secret), *({"name": k, "value": v} for k, v in plain.items())]
    Path(draft.write()).unlink()
    assert main(["drill", "--init", "manifests.yaml"]) == 0
    return yaml.safe_load(Path("drill.yaml").read_text())


def test_it_proposes_servers_and_fakes_and_the_file_is_ready(bare, capsys):
    bare.container["envFrom"] = [{"secretRef": {"name": "more"}}]
    bare.objects.append(
        {"apiVersion": "example.com/v1", "kind": "ExternalSecret", "metadata": {"name": "keys"}}
    )
    Path("schema.sql").touch()
    written = init(
        bare,
        *("DATABASE_URL", "TOKEN", "CHAT_WEBHOOK"),
        CACHE="rediss://:hunter2@cache.shared.svc:6380/2",
        LEDGER="http://ledger.finance.svc:8080/v1",
        SIDECAR="http://127.0.0.1:9000",
        BUS="amqp://bus.example.com",
    )
    assert written["servers"] == {"postgres": "postgres", "redis": "redis"}
    assert written["fakes"] == {"chat.example.com": {}, "ledger.finance.svc": {"ports": {"http": 8080}}}
    assert written["env"] == {
        "DATABASE_URL": "postgresql://postgres@postgres/postgres",
        "TOKEN": "test-value",
        "CHAT_WEBHOOK": "https://chat.example.com",
        "CACHE": "redis://redis",
    }
    assert [stub["metadata"]["name"] for stub in written["manifests"]] == ["more"]
    assert written["leaveOut"] == ["ExternalSecret"]
    assert written["reset"][1]["stdin"] == "schema.sql"
    assert "add a server for BUS (amqp)" in capsys.readouterr().out
    assert main(["drill", "--check", "--provider=local"]) == 0


def test_a_database_that_is_given_in_parts(bare):
    written = init(bare, "PGPASSWORD", PGHOST="db.example.com", PGPORT="6432", PGUSER="app", PAGE="5")
    assert written["env"] == {
        "PGPASSWORD": "test-value",
        "PGHOST": "postgres",
        "PGPORT": "5432",
        "PGUSER": "postgres",
    }


def test_what_it_cannot_stand_in_for_is_named_and_not_guessed(bare, capsys):
    assert "servers" not in init(bare, DB_HOST="db.example.com", DB_PORT="3306", GCS_BUCKET="exports")
    assert "DB_HOST (db.example.com) and GCS_BUCKET (exports)" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("variables", "hosts"),
    [
        ({"EXPORT_BUCKET": "example", "AWS_REGION": "eu-west-1"}, ["example.s3.eu-west-1"]),
        ({"TARGET": "s3://example/daily/"}, ["example.s3.us-east-1", "example.s3"]),
        ({"S3_BUCKET_NAME": "exports.example.com", "S3_REGION": "eu-west-1"}, ["s3.eu-west-1"]),
        ({"S3_BUCKET": "example", "S3_ENDPOINT": "https://store.example.com"}, ["store.example.com"]),
    ],
)
def test_a_bucket_gets_a_fake_and_test_keys(bare, capsys, variables, hosts):
    written = init(bare, **variables)
    assert [host.removesuffix(".amazonaws.com") for host in written["fakes"]] == hosts
    assert written["env"]["AWS_ACCESS_KEY_ID"] == "test-value"
    assert "add a server" not in capsys.readouterr().out
    assert main(["drill", "--check", "--provider=local"]) == 0


@pytest.mark.parametrize(
    ("command", "source"),
    [
        (
            ["node", "/app/job.js"],
            {"conda": {"packages": ["nodejs=22"], "sources": ["job.js", "node_modules"]}},
        ),
        (["sh", "-c", "exec ruby bin/job.rb"], {"conda": {"packages": ["ruby=3"], "sources": ["bin"]}}),
        (["python", "job.py"], {"python": {"sources": ["job.py"], "requirements": "requirements.txt"}}),
        (
            ["java", "-cp", "/app/job.jar:/app/driver.jar", "Job"],
            {"conda": {"packages": ["openjdk=21"], "sources": ["driver.jar", "job.jar"]}},
        ),
        (["/job"], {"pull": "registry.example.com/job:1"}),
    ],
)
def test_the_image_is_built_from_the_script_where_that_is_at_hand(bare, command, source):
    for name in (
        "job.js",
        "node_modules/a.js",
        "bin/job.rb",
        "job.py",
        "requirements.txt",
        "job.jar",
        "driver.jar",
    ):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    bare.container.update(command=command, image="registry.example.com/job:1")
    assert init(bare, API="https://api.example.com")["images"] == {"registry.example.com/job:1": source}
    assert main(["drill", "--check", "--provider=local"]) == 0


def test_check_names_all_that_is_missing_with_whole_paths(draft, capsys):
    draft.container["env"] = [from_secret("A"), from_secret("B")]
    draft.container["envFrom"] = [{"configMapRef": {"name": "settings"}}]
    draft.drill.update(env={"A": "set"}, images={}, always={"in": "nowhere", "run": "true"})
    assert main(["drill", draft.write(), "--check", "--provider=local"]) == 2
    said, container = capsys.readouterr().err, "spec.jobTemplate.spec.template.spec.containers[0]"
    for field in ("env[1].valueFrom.secretKeyRef.name", "envFrom[0].configMapRef.name", "image"):
        assert f"{container}.{field}: " in said
    assert "always.in: no Service" in said
