"""What the rules say, and how they follow the Kubernetes version."""

import json
import re
import subprocess
import sys

import pytest
from lint_support import REMOVED, ROOT, container, cronjob
from rule_cases.neighbours import key_of, thing, workload
from rule_cases.shapes import (
    env,
    indexed,
    pod_security,
    resources,
    schedule,
    volume,
)

from cronproof import lint
from cronproof.linting.rules import catalogue


def test_the_generated_files_are_current():
    assert (
        subprocess.run([sys.executable, ROOT / "scripts/generate_lint_files.py", "--check"]).returncode == 0
    )


@pytest.mark.parametrize(
    ("text", "remark", "spelling"),
    [
        ("30 4 * * 7", "crontab reads 7 as Sunday", "30 4 * * 0"),
        ("0 4 * * 5-7", "crontab reads 7 as Sunday", "0 4 * * 0,5,6"),
        ("0 4 * * SAT-SUN", "crontab", "0 4 * * 0,6"),
        ("0 22-2 * * *", "wrap", "0 0-2,22,23 * * *"),
        ("0 30 4 * * ?", "seconds first", "30 4 * * ?"),
        ("0 0 * * * 2030", "year", "0 0 * * *"),
        ("CRON_TZ=Asia/Tokyo 0 4 * * *", "timeZone", "0 4 * * *"),
        ("@DAILY", "lower case", "@daily"),
        ("@every 2d", "duration", "@every 48h"),
        ("0 0 L * *", "no spelling", None),
        ("0 0 * * 5#2", "no spelling", None),
        ("0 0 * * FRIL", "no spelling", None),
    ],
)
def test_another_crons_schedule_gets_its_kubernetes_spelling(findings, text, remark, spelling):
    [found] = findings(cronjob(**schedule(text)))
    assert remark in found.message
    assert f'schedule: "{spelling}"' in found.help if spelling else found.help == catalogue()[found.rule].help


def test_a_stepped_day_is_read_differently_from_crontab(findings):
    [found] = [
        entry for entry in findings(cronjob(**schedule("0 4 */2 * 1"))) if entry.rule == "schedule-both-days"
    ]
    assert "crontab would need both" in found.message


@pytest.mark.parametrize(
    ("changes", "meant"),
    [
        ({"spec": {"backoffLimit": 1}}, "at `spec.jobTemplate.spec.backoffLimit`"),
        ({"job": {"resources": {}}}, "containers[0].resources`"),
        ({"container": {"nodeSelector": {}}}, "template.spec.nodeSelector`"),
        (pod_security(readOnlyRootFilesystem=True), "containers[0].securityContext.readOnlyRootFilesystem`"),
        (volume(persistentVolumeClaim={"name": "a"}), "did you mean `claimName`"),
        ({"spec": {"sheduel": "x"}}, "did you mean `schedule`"),
        ({"container": {"volumeMount": []}}, "did you mean `volumeMounts`"),
    ],
)
def test_an_unknown_field_says_where_it_belongs(findings, changes, meant):
    [found] = findings(cronjob(**changes))
    assert meant in found.message


@pytest.mark.parametrize(
    ("changes", "first"),
    [
        ({"pod": {"initContainers": [container("proxy", restartPolicy="Always")]}}, 29),
        ({"job": {"podReplacementPolicy": "Failed"}}, 29),
        (indexed(successPolicy={"rules": [{"succeededCount": 1}]}), 31),
        (env("1 A", "x"), 32),
    ],
)
def test_a_field_that_the_version_lacks(findings, changes, first):
    assert [found.rule for found in findings(cronjob(**changes), kube_version=f"1.{first - 1}")] == [
        "kube-version"
    ]
    assert findings(cronjob(**changes), kube_version=f"v1.{first}.2") == []


def test_a_zone_prefix_was_accepted_before_1_29(findings):
    job = cronjob(spec={"schedule": "TZ=UTC 0 4 * * *", "timeZone": REMOVED})
    assert findings(job, profile="valid", kube_version="1.28") == []
    assert [found.rule for found in findings(job, profile="valid", kube_version="1.29")] == [
        "invalid-schedule"
    ]


@pytest.mark.parametrize(
    ("changes", "written"),
    [
        (resources({"cpu": 1}, {"memory": "512MB"}), 'memory: "512Mi"'),
        ({"meta": {"name": "DB_backup"}}, 'name: "db-backup"'),
        ({"job": {"backoffLimit": -1}}, "backoffLimit: 0"),
        (volume(secret={"secretName": "s", "defaultMode": 644}), "defaultMode: 0644"),
        ({"pod": {"tolerations": [{"operator": "Exists", "value": "v"}]}}, "# value: ..."),
    ],
)
def test_a_refused_value_gets_the_nearest_that_passes(findings, changes, written):
    [found] = findings(cronjob(**changes))
    assert found.help.endswith(written)


@pytest.mark.parametrize(
    ("text", "severity"),
    [
        ("set -e; pg_dump -h db | gzip > /dev/stdout", "error"),
        ("aws s3 cp /data s3://archive/\necho done", "error"),
        ('set -e; pg_dump -h db | gzip > "$F"\nif ! aws s3 cp "$F" s3://a; then exit 1; fi', "error"),
        ('set -e; pg_dump -h db | gzip > "$F"\nsize=$(wc -c < "$F")\n[ $size -gt 99 ]', "warning"),
        ('set -e; pg_dump -h db | gzip > "$F"\n/app/verify "$F"', "warning"),
        ("set -e; timeout 1h pg_dump -h db | gzip > /dev/stdout", "error"),
        ("set -e; env PGHOST=db pg_dump | gzip > /dev/stdout", "error"),
        ('set -e; pg_dump -h db | gzip > "$F"\ngunzip -t "$F"', "error"),
        ('set -e; pg_dump -h db | gzip > "$F"\n[ -s "$F" ]', "error"),
        ('pg_dump -f "$F"\npg_restore -l "$F" || exit 1\naws s3 cp "$F" s3://a\necho done', "error"),
        ("tar -cz config\necho done", "warning"),
        ('set -e; rclone lsf a: | while read -r b; do\nrclone sync "a:$b" "c:$b"; done', "warning"),
        ('echo a b | while read -r db; do\npg_dump "$db"; done\necho done', "error"),
        ('answer=$(curl -f -X POST https://a.example)\necho "$answer"', "warning"),
        ('token=$(curl -f -X POST https://a.example)\nreport "$token"', None),
        ("pg_dump --version\nreport", None),
        ("set -e; rsync --dry-run /data host:/data | tail", None),
        ("shopt -so errexit pipefail; pg_dump -h db | gzip > /dev/stdout", None),
        ("gsutil cp gs://archive/a copy\nreport", "warning"),
        ("aws s3 cp s3://archive/a -\nreport", "warning"),
        ("aws s3 rm s3://archive/a\nreport", "warning"),
        ("set -e; list | while read -r name; do remove $name; done", "warning"),
        ("set -eo pipefail; curl https://a.example/a.tgz | tar -t", None),
        ("mkdir -p /data\ntoken=$(login)\nreport", None),
        ("set -e; make-settings --dry-run=client | apply", None),
        ('set -e; code=$(curl -w "%{http_code}" https://a.example); case $code in 5*) exit 1;; esac', None),
    ],
)
def test_a_hidden_failure_is_as_severe_as_what_it_loses(findings, text, severity):
    found = findings(cronjob(container={"command": ["bash", "-c", text]}), profile="recommended")
    assert [each.severity for each in found] == [severity] * bool(severity)


@pytest.mark.parametrize(
    ("target", "severity"), [("/work", "warning"), ("/kept", "error"), ("nas:/work", "error")]
)
def test_an_init_container_that_copies_files_into_place_loses_no_data(findings, target, severity):
    job = cronjob()
    pod = job["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    script = ["bash", "-c", f"rsync -a /app/ {target}\necho done"]
    mounts = [{"name": name, "mountPath": f"/{name}"} for name in ("work", "kept")]
    copy = {"name": "copy", "command": script, "args": [], "volumeMounts": mounts}
    pod["initContainers"] = [pod["containers"][0] | copy]
    pod["volumes"] = [
        {"name": "work", "emptyDir": {"sizeLimit": "1Gi"}},
        {"name": "kept", "persistentVolumeClaim": {"claimName": "a"}},
    ]
    found = findings(job, profile="recommended")
    assert [each.severity for each in found if each.rule == "shell-errexit"] == [severity]


def test_a_service_that_was_made_for_the_job_is_no_warning(findings):
    selector = cronjob()["metadata"]["labels"]
    driver = cronjob(container={"ports": [{"containerPort": 5001}]})
    own = thing("Service", spec={"selector": selector})
    assert findings(driver, own, profile="recommended") == []
    [found] = findings(driver, own, workload(selector), profile="recommended")
    assert found.rule == "service-selects-pods"


def test_a_base_whose_overlay_was_not_rendered_may_lack_keys(write, on_path):
    on_path("kustomize")
    write("base/job.yaml", cronjob(**key_of("configMapKeyRef")), thing("ConfigMap", data={"b": ""}))
    write("base/kustomization.yaml", "resources: [job.yaml]")
    assert "missing-key" in {found.rule for found in lint(".").findings}
    write("overlay/kustomization.yaml", "resources: [../base, absent.yaml]")
    assert "missing-key" not in {found.rule for found in lint(".").findings}


def test_a_backup_is_not_called_lost_where_a_stand_in_may_have_chosen_its_volume(write, on_path):
    on_path("helm")
    dump = {"command": ["pg_dump", "-h", '{{ required "a host" .Values.host }}', "-f", "/tmp/dump"]}
    write("Chart.yaml", "{apiVersion: v2, name: backup, version: 1.0.0}")
    write("templates/job.yaml", cronjob(container=dump))
    found = {each.rule for each in lint(".").findings}
    assert ("stand-in-file" in found, "backup-lost" in found) == (True, False)
    write("values.yaml", "host: db")
    assert "backup-lost" in {each.rule for each in lint(".").findings}


def test_the_keys_that_a_container_lacks_are_one_finding_and_are_excused_one_by_one(write, run):
    def lacking(keys, *flags, ignored=None):
        variables = [
            {"name": key.upper(), "valueFrom": {"configMapKeyRef": {"name": "web", "key": key}}}
            for key in keys
        ]
        containers = [container("report", env=variables), container("other", env=variables[:1])]
        path = write("job.yaml", cronjob(pod={"containers": containers}), thing("ConfigMap", data={"z": ""}))
        comment = "  # cronproof: ignore[missing-key] added later"
        path.write_text(path.read_text().replace(f"key: {ignored}\n", f"key: {ignored}{comment}\n"))
        out = run("lint", "job.yaml", "--format", "json", *flags).out
        found = json.loads(out)["findings"] if out else []
        return ["".join(re.findall(r'"([a-d])"', each["message"])) or each["rule"] for each in found]

    assert lacking("abc") == ["abc", "a"]
    assert [each.rule for each in lint("job.yaml").findings] == ["missing-key"] * 2
    assert lacking("abc", ignored="a") == ["bc"]
    assert lacking("abc", ignored="b") == ["ac", "a"]
    lacking("ab", "--write-baseline", "baseline.json")
    assert lacking("ab", "--baseline", "baseline.json") == []
    assert lacking("abcd", "--baseline", "baseline.json") == ["cd"]
