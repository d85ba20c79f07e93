"""What `--init` proposes for a job, and what `--check` then misses."""

from pathlib import Path

import pytest
import yaml

from cronproof.cli import main
from cronproof_e2e.drill.servers.base import Port
from cronproof_e2e.drill.spec.needs import image_source
from cronproof_e2e.drill.spec.subject import Subject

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
        LOG="kafka://kafka.example.com",
    )
    assert [*written["servers"]] == ["postgres", "redis", "rabbitmq"]
    assert written["fakes"] == {"chat.example.com": {}, "ledger.finance.svc": {}}
    ledger = next(one for one in Subject("drill.yaml").servers() if one.name == "ledger.finance.svc")
    assert Port(8080) in ledger.ports
    assert written["env"] == {
        "DATABASE_URL": "postgresql://postgres@postgres/postgres",
        "TOKEN": "test-value",
        "CHAT_WEBHOOK": "https://chat.example.com",
    }
    assert [stub["metadata"]["name"] for stub in written["manifests"]] == ["more"]
    assert written["leaveOut"] == ["ExternalSecret"]
    assert written["setup"][0]["stdin"] == "schema.sql"
    assert "add a server for kafka.example.com," in capsys.readouterr().out
    assert main(["drill", "--check", "--provider=local"]) == 0


@pytest.mark.parametrize(
    ("command", "variables", "kind", "host", "port"),
    [
        ("job", {"PGHOST": "db.example.com", "PGPORT": "6432"}, "postgres", "db.example.com", 6432),
        ("job", {"DB_HOST": "db.example.com", "DB_PORT": "3306"}, "mysql", "db.example.com", 3306),
        ("mysqldump -h db.example.com -P 3307 shop", {}, "mysql", "db.example.com", 3307),
        (
            "job",
            {"STORE": "mongodb://a.example.com,b.example.com:27018/x"},
            "mongodb",
            "b.example.com",
            27018,
        ),
        ("job", {"MAIL_HOST": "mx.example.com", "MAIL_PORT": "2525"}, "smtp", "mx.example.com", 2525),
        ("job", {"BUCKET": "ex1", "AWS_REGION": "eu-west-1"}, "s3", "ex1.s3.eu-west-1.amazonaws.com", 443),
        ("restic backup /", {"RESTIC_REPOSITORY": "s3:s3.example.com/ex1"}, "s3", "s3.example.com", 443),
        ("rclone sync / to:ex1", {"RCLONE_CONFIG_TO_ENDPOINT": "http://store:81"}, "s3", "store", 81),
        (
            "job",
            {"Q": "https://sqs.me-south-1.amazonaws.com/1/q"},
            "sqs",
            "sqs.me-south-1.amazonaws.com",
            443,
        ),
        (
            "rclone sync / to:ex1",
            {"RCLONE_CONFIG_TO_TYPE": "s3"},
            "s3",
            "ex1.s3.us-east-1.amazonaws.com",
            443,
        ),
        ("rclone sync / :s3:ex1", {}, "s3", "ex1.s3.us-east-1.amazonaws.com", 443),
        ("job", {"CELERY_BROKER_URL": "amqps://mq.example.com"}, "rabbitmq", "mq.example.com", 5671),
    ],
)
def test_a_server_stands_where_the_job_s_settings_say(bare, command, variables, kind, host, port):
    bare.container["command"] = ["sh", "-c", command]
    assert not init(bare, **variables).keys() & {"env", "fakes"}
    (server,) = Subject("drill.yaml").servers()
    assert server.kind == kind
    assert host in server.hosts
    assert port in [port.number for port in server.ports]


def test_an_address_under_which_no_server_can_stand_is_replaced(bare):
    written = init(
        bare, "SMTP_HOST", "SMTP_PORT", PGHOST="192.0.2.7", STORE_URI="mongodb+srv://x.example.com"
    )
    assert written["env"] == {
        "SMTP_HOST": "smtp",
        "SMTP_PORT": "25",
        "PGHOST": "postgres",
        "STORE_URI": "mongodb://mongodb/app",
    }


@pytest.mark.parametrize(
    ("command", "setup"),
    [
        ("python3 /app/manage.py clearsessions", "python3 /app/manage.py migrate"),
        ("bundle exec rake billing:run", "bundle exec rake db:schema:load"),
        ("bin/rails runner Sweep.call", "bin/rails db:schema:load"),
    ],
)
def test_the_job_s_own_migrations_make_the_schema(bare, command, setup):
    bare.container["command"] = command.split()
    assert init(bare, "DATABASE_URL")["setup"] == [{"in": "job", "run": setup}]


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
        (["sh", "-c", "pg_dump | aws s3 cp - $TO"], {"conda": {"packages": ["postgresql=17", "awscli"]}}),
        (["pt-archiver", "--purge"], {"debian": {"packages": ["percona-toolkit"]}}),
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
    bare.container.update(command=command, image="registry.example.com/job:1", args=[])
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


@pytest.mark.parametrize(
    ("image", "command", "source"),
    [
        ("postgres:17", "sh -c pg_dump -f x", {"builtin": "postgres"}),
        ("postgres:17", "/bin/bash -c pg_dump -f x", {"conda": {"packages": ["postgresql=17", "bash"]}}),
        ("busybox", "find /data -delete", {"conda": {"packages": ["findutils"]}}),
        (
            "postgres:17",
            "sh -c pg_dump | aws s3 cp - x",
            {"conda": {"packages": ["postgresql=17", "awscli"]}},
        ),
        ("postgres:17", "pg_dumpall -f x", {"conda": {"packages": ["postgresql=17"]}}),
        ("mariadb:11", "bash -c mariadb-dump -A", {"debian": {"packages": ["mariadb-client"]}}),
        ("python:3.12", "python -c pass", {"python": {}}),
        ("shop/app", "sh -c tidy; find /data -delete", {"pull": "shop/app"}),
    ],
)
def test_a_built_in_image_is_proposed_only_if_it_has_the_programs(image, command, source):
    assert image_source({"image": image, "command": command.split()}, []) == source


@pytest.mark.parametrize(
    ("script", "variables", "setup"),
    [
        ("restic backup /data", ["RESTIC_REPOSITORY"], [{"in": "job", "run": "restic init"}]),
        ("restic snapshots || restic init; restic backup /data", ["RESTIC_REPOSITORY"], None),
        ("restic -r s3:http://s3:9000/a backup /data", [], None),
    ],
)
def test_a_repository_is_made_only_where_the_job_needs_that(bare, script, variables, setup):
    bare.container["command"] = ["sh", "-c", script]
    assert init(bare, *variables).get("setup") == setup


@pytest.mark.parametrize(
    ("image", "script"),
    [
        ("shop/app", "/app/export > a && gpg -c a"),
        ("shop/app", "app purge --by age 30"),
        ("shop/python", "python -c 'import requests'"),
    ],
)
def test_an_image_with_programs_of_its_own_is_pulled(image, script):
    assert image_source({"image": image, "command": ["sh", "-c", script]}, []) == {"pull": image}


def test_an_image_that_gets_only_args_keeps_its_entry_point():
    source = image_source({"image": "rclone/rclone:1", "args": ["sync", "a", "b"]}, [])
    assert source == {"conda": {"packages": ["rclone"], "entrypoint": ["rclone"]}}


def test_test_values_fit_their_names(bare):
    bare.pod["volumes"] = [{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]
    bare.container["volumeMounts"] = [{"name": "data", "mountPath": "/backups"}]
    written = init(
        bare, "RETENTION_DAYS", "BACKUP_PATH", "ACCOUNT", API="https://kubernetes.default.svc/healthz"
    )
    assert written["env"] == {"RETENTION_DAYS": "7", "BACKUP_PATH": "/backups", "ACCOUNT": "test-value"}
    assert "fakes" not in written


def test_storage_from_outside_becomes_an_empty_claim(bare):
    volumes = {
        "nas": {"nfs": {"server": "example.invalid", "path": "/"}},
        "disk": {"hostPath": {"path": "/mnt/backups"}},
        "zone": {"hostPath": {"path": "/etc/localtime"}},
        "key": {"hostPath": {"path": "/root/key", "type": "File"}},
        "bound": {"persistentVolumeClaim": {"claimName": "old"}},
    }
    bare.pod["volumes"] = [{"name": name, **source} for name, source in volumes.items()]
    bare.container["volumeMounts"] = [{"name": name, "mountPath": f"/{name}"} for name in volumes]
    claim = {"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "old"}}
    bare.objects.append(claim | {"spec": {"volumeName": "production"}})
    bare.objects.append(bare.database)
    bare.database["spec"]["template"]["spec"]["volumes"] = [
        {"name": "disk", "emptyDir": {"medium": "Memory"}},
        {"name": "logs", "hostPath": {"path": "/logs"}},
        {"name": "nas", **volumes["nas"]},
    ]
    init(bare)
    subject = Subject("drill.yaml")
    [server] = (one for one in subject.around if one.kind == "Deployment")
    assert [volume for _, volume in server.volumes()] == [
        {"name": "disk", "emptyDir": {"medium": "Memory"}},
        {"name": "logs", "emptyDir": {}},
        {"name": "nas", "persistentVolumeClaim": {"claimName": "nas"}},
    ]
    claims = {one.name: one.at("spec", "volumeName") for one in subject.around if one.kind == claim["kind"]}
    assert claims == {"nas": None, "disk": None, "old": None}
    assert [list(volume) for volume in subject.view.pod["volumes"]] == [["name", "persistentVolumeClaim"]] * 3
    mounts = subject.view.pod["containers"][0]["volumeMounts"]
    assert [mount["name"] for mount in mounts] == ["nas", "disk", "bound"]
