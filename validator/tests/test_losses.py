"""A backup that is lost in silence is reported, and a script that would notice is not blamed."""

import os
import subprocess

import pytest
from lint_support import cronjob
from rule_cases.commands import TOKEN, runs, sh

CLAIM = {"volumes": [{"name": "data", "persistentVolumeClaim": {"claimName": "backups"}}]}
MOUNT = [{"name": "data", "mountPath": "/data"}]
DUMP = "pg_dump -f /data/a"
ON_STATUS = "check() { [ $? -eq 0 ] || exit 1; }\n"


def severities(findings, script, image="registry.example.com/own", **container):
    changes = runs("bash", "-c", script, pod=CLAIM, volumeMounts=MOUNT, image=image, **container)
    return {each.rule: each.severity for each in findings(cronjob(**changes), profile="recommended")}


@pytest.mark.parametrize(
    ("script", "rule"),
    [
        ("if pg_dump | gzip > /data/a; then echo done; else exit 1; fi", "shell-pipefail"),
        ("if ! pg_dump | gzip > /data/a; then exit 1; fi", "shell-pipefail"),
        ("set -o pipefail; if ! pg_dump | gzip > /data/a; then exit 1; fi", None),
        ("for db in a b; do pg_dump $db > /data/$db; done", "shell-errexit"),
        ("for db in a b; do pg_dump $db > /data/$db || exit 1; done", None),
        ("set -e; for db in a b; do pg_dump $db > /data/$db; done", None),
        (f"set -e; for try in 1; do {DUMP} && break; sleep 0; done", "failure-discarded"),
        (f"{DUMP}; echo done; exit $?", "shell-errexit"),
        (f"{DUMP}; exit $?", None),
        (f"{DUMP} || {{ echo failed; exit; }}", "failure-discarded"),
        (f"{DUMP} || exit", None),
        (f"{ON_STATUS}{DUMP}\ncheck\necho done", None),
        (f"{ON_STATUS}{DUMP}\necho done\ncheck", "shell-errexit"),
        ("set -e; kubectl exec db -- pg_dump | gzip > /data/a", "shell-pipefail"),
        ("set -e; aws s3 cp /data/a s3://b/a || echo failed; rm -f /data/a", "failure-discarded"),
        ("aws s3 cp s3://b/a - | gunzip > /data/a", None),
        ("rclone copy /data b:\nrclone check /data b:", None),
        ("set -e pipefail\npg_dump | gzip > /data/a", "shell-pipefail"),
    ],
)
def test_a_finding_is_given_just_where_bash_succeeds_after_a_failure(findings, tmp_path, script, rule):
    """Each client fails, but for a dump of the database `b`."""
    for client in ("pg_dump", "kubectl", "aws", "rclone"):
        (tmp_path / client).write_text('#!/bin/sh\n[ "$1" = b ]\n')
        (tmp_path / client).chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    ran = subprocess.run(["bash", "-c", script.replace("/data", str(tmp_path))], env=environment)
    assert (ran.returncode == 0) == bool(rule)
    found = severities(findings, script).keys() - {"no-api-token"}
    assert found == ({rule} if rule else set())


@pytest.mark.parametrize(
    ("check", "severity"),
    [
        ("", "error"),
        ('[ "$(stat -c%s /data/a)" -gt 1000 ]', "warning"),
        ("echo $(stat -c%s /data/a)", "error"),
    ],
)
def test_a_test_of_the_size_may_notice_a_failed_dump(findings, check, severity):
    assert severities(findings, f"set -e\npg_dump | gzip > /data/a\n{check}") == {"shell-pipefail": severity}


@pytest.mark.parametrize(
    ("script", "is_lost"),
    [
        ("kubectl exec db -- pg_dump > /tmp/a", True),
        ("kubectl exec db -- pg_dump > /tmp/a; kubectl cp /tmp/a store:/a", False),
        ("kubectl exec db -- mongodump --out /backups | tee /tmp/log", False),
        ("pg_dump > /tmp/a; find /tmp -mtime +7 -exec rm {} ';'", True),
        ("etcdctl snapshot save /tmp/a", True),
        ("etcdctl snapshot save /data/a", False),
        ("pg_dump > /tmp/a; find /tmp -exec mv {} /data ';'", False),
    ],
)
def test_a_dump_by_any_client_needs_a_lasting_place(findings, script, is_lost):
    assert ("backup-lost" in severities(findings, f"set -e; {script}")) == is_lost


@pytest.mark.parametrize(
    ("script", "image", "is_spoilt"),
    [
        ("pg_dump -v 2>&1 | gzip > /data/a", "postgres:17", True),
        ("pg_dump --verbose > /data/a 2>&1", "postgres:17", True),
        ("mongodump --archive 2>&1 | aws s3 cp - s3://b/a", "own", True),
        ("mysqldump -p$A app > /data/a 2>&1", "mysql:8.4", True),
        ("mysqldump -p$A app > /data/a 2>&1", "mariadb:10", False),
        ("pg_dump -v > /data/catalog.sql 2>&1", "postgres:17", True),
        ("pg_dump -v $OPTS > /data/a 2>&1", "postgres:17", False),
        ("to=/dev/null; pg_dump -v > $to 2>&1", "postgres:17", False),
        ("mysqldump -p$A --tab=/data/t app > /data/a 2>&1", "mysql:8.4", False),
        ("mysqldump -p$A app > /data/a 2>&1; sed -i /^mysqldump:/d /data/a", "mysql:8.4", False),
        ("pg_dump 2>&1 | gzip > /data/a", "postgres:17", False),
        ("pg_dump -v 2>&1 > /data/a", "postgres:17", False),
        ("pg_dump -v -f /data/a 2>&1 | gzip > /data/b", "postgres:17", False),
        ("{ pg_dump -v | gzip > /data/a; } 2>&1", "postgres:17", False),
        ("{ pg_dump -v > /data/a; } 2>&1", "postgres:17", False),
    ],
)
def test_messages_must_stay_out_of_a_dump(findings, script, image, is_spoilt):
    assert ("backup-lost" in severities(findings, f"set -eo pipefail; {script}", image)) == is_spoilt


@pytest.mark.parametrize(
    ("script", "rule", "is_reported"),
    [
        ("apk add curl || true; curl -f a", "package-install", True),
        ("apk add curl || true; curl -f a || true", "package-install", False),
        ("apk add curl || true; wget -qO- a", "package-install", False),
        ("sed -i s/a/b/ /etc/app.conf", "read-only-write", True),
        ("sed -i.bak -e s/a/b/ /etc/app.conf", "read-only-write", True),
        ("sed -i $FLAGS /etc/d /data/a", "read-only-write", False),
        ("apk add curl || true; command -v curl || exit 0; curl -f a", "package-install", False),
        ("sed -i /etc/d /data/a", "read-only-write", False),
        ("sed s/a/b/ /etc/app.conf", "read-only-write", False),
    ],
)
def test_what_fails_on_a_read_only_root(findings, script, rule, is_reported):
    assert (rule in severities(findings, f"set -e; {script}", "alpine:3.20")) == is_reported


@pytest.mark.parametrize(
    ("image", "script", "rule", "is_reported"),
    [
        ("alpine:3.20", "apk add curl; pg_dump", "missing-program", True),
        ("alpine:3.20", "apk update; apk add curl jq; curl -f a", "missing-program", False),
        ("alpine:3.20", "apk add curl postgresql16-client; pg_dump", "missing-program", False),
        ("mongo:7.0", "mongo --eval a", "missing-program", True),
        ("mongo:5.0", "mongo --eval a", "missing-program", False),
        ("debian:12", "apt-get install -y curl", "package-install", True),
        ("debian:12", "apt-get -qq update; apt-get install -y curl", "package-install", False),
        ("debian:12", "apt-get install -y postgresql-client", "package-install", True),
        ("bitnami/kubectl:1.31", "apt-get update", "package-install", True),
        ("alpine:3.20", "date -d yesterday", "missing-option", True),
        ("alpine:3.20", "if date -d now >/dev/null; then date -d yesterday; fi", "missing-option", False),
    ],
)
def test_what_an_image_can_run(findings, image, script, rule, is_reported):
    changes = sh(f"set -e; {script}", image=image, pod={"securityContext": {}}, securityContext={})
    assert (rule in {each.rule for each in findings(cronjob(**changes))}) == is_reported


@pytest.mark.parametrize(
    ("step", "leaks"),
    [
        ('echo "$API_TOKEN" >&2', True),
        ('exec 3>/tmp/a; echo "$API_TOKEN" >&3', False),
        ('printf %s "$API_TOKEN"', True),
        ('printf %.4s "$API_TOKEN"', False),
    ],
)
def test_only_a_whole_secret_that_reaches_the_log_leaks(findings, step, leaks):
    assert ("secret-in-log" in severities(findings, step, env=TOKEN)) == leaks


def test_a_script_parses_once_the_kubelet_has_halved_its_dollars(findings):
    assert severities(findings, "pg_dump > /data/a-$$.sql; echo done").keys() == {
        "env-reference",
        "shell-errexit",
    }
