"""The default profile keeps what is worth acting on, and a finding points where it is mended."""

import json

import pytest
from lint_support import CLEAN_TEXT, REMOVED, as_yaml, cronjob
from rule_cases.commands import NO_UID, TOKEN, URL, bash, runs, sh, variables
from rule_cases.neighbours import (
    CLAIMED,
    DNS,
    HOLDER,
    OWN,
    budget,
    claim,
    key_of,
    policy,
    service,
    thing,
    volume_of,
    workload,
)
from rule_cases.shapes import REPLACE

FETCH = "curl -L -o /tmp/sync.sh https://example.com/sync.sh\n"
TELL = 'curl -d done "$SLACK_URL"'
PRUNE = "find /data -mtime +7 -delete"
PRUNE_BUCKET = "aws s3 ls s3://a | xargs -rn1 aws s3 rm"
HIDING = ("shell-errexit", "failure-discarded")
SCALE = "kubectl scale deploy/web --replicas=0 -n"
EACH = "cut -f1 | while read name; do echo $name; done"
REFERENCE = {"name": "HOST", "valueFrom": {"secretKeyRef": {"name": "db", "key": "host"}}}
VERDICT = 'phase=$(kubectl get restore a); [ "$phase" = Completed ] || exit 1'
DELETE = "kubectl delete secret a"
ZONE = "  timeZone: Etc/UTC\n"
MOUNTS_A = volume_of({"subPath": "a"}, secret={"secretName": "web"})
RUNS_A = MOUNTS_A | {
    "container": MOUNTS_A["container"]
    | {"command": ["sh", MOUNTS_A["container"]["volumeMounts"][0]["mountPath"]]}
}
READS_B = key_of(key="b")
LOGS_IN_WITH_B = {"container": {"env": [READS_B["container"]["env"][0] | {"name": "PGPASSWORD"}]}}
REUSED = 'set -e; curl -d 1 "$to"; to=$KUMA; curl -f "$to"'
PLAIN = {"name": "HOST", "value": "db"}


def job(changes):
    return [cronjob(**changes)]


def after_dump(step):
    return job(sh(f"pg_dump -f /data/a || exit 1; {step}"))


def before_work(step):
    return job(sh(f"set -e; {step}; report"))


def dated(script):
    return sh(script, env=[{"name": "DAY", "value": "$(date +%F)"}])


def json_after(kind):
    return [json.dumps(cronjob()).replace("{", f'{{"kind": "{kind}", ', 1)]


def twice(key):
    return as_yaml(cronjob(meta={key: {"a": "b", "again": "c"}})).replace("again:", "a:")


def after_copy(step):
    return job(sh(f"cp /keys/a /tmp/a; {step}"))


def scraped(value):
    return job({"meta": {"annotations": {"prometheus.io/scrape": value}}})


def told_after(step, news="done"):
    return job(sh(f"{step} && curl -d {news} $SLACK_URL"))


def pruned_after(step):
    return job(sh(f"{step} || exit; {PRUNE}; echo done"))


def in_denver(schedule, name="report"):
    return job({"meta": {"name": name}, "spec": {"schedule": schedule, "timeZone": "America/Denver"}})


def forbidding(schedule, deadline, starting_deadline=600):
    spec = {"schedule": schedule, "concurrencyPolicy": "Forbid", "startingDeadlineSeconds": starting_deadline}
    return job({"spec": spec, "job": {"activeDeadlineSeconds": deadline}})


def hourly_burst(**spec):
    return job({"spec": {"schedule": "* 4 * * *", **spec}})


def selected_for(port):
    selecting = service(selector=OWN)
    selecting["spec"]["ports"] = [{"name": port, "port": 80}]
    return [cronjob(), selecting, workload(OWN)]


def beside_a_mount_of(key, changes):
    mounting = workload(**volume_of(secret={"secretName": "web"})["pod"])
    mounts = volume_of({"subPath": key})["container"]
    mounting["spec"]["template"]["spec"]["containers"][0].update(mounts)
    return [cronjob(**changes), thing("Secret", stringData={"b": "hunter2\n"}), mounting]


def posted_to(address):
    return job(sh(f'set -e; report; to="{address}"; to="$to/today"; curl -d 1 "$to"'))


def through(function, address):
    return job(sh(f'set -e; {function}() {{ curl -d 1 "$1"; }}; report; {function} {address}'))


def retried(deadline):
    return job({"job": {"backoffLimit": 20, "activeDeadlineSeconds": deadline}})


def in_postgres(step):
    return job(sh(f"if pg_dump -h db -f a; then {step}; fi", image="postgres:17"))


def in_seoul(schedule):
    return job({"spec": {"schedule": schedule}} | variables(("TZ", "Asia/Seoul")))


def cut_off(*command):
    return [thing("Namespace", "jobs"), cronjob(**runs(*command)), policy(egress=[])]


def erased_after(seconds, program="pg_dump"):
    timing = {"spec": {"schedule": "7 4 * * *"}, "job": {"ttlSecondsAfterFinished": seconds}}
    return job(runs(program, "-h", "db") | timing)


def budgeted(**spec):
    return [cronjob(), budget({"matchLabels": OWN}, **spec), workload(OWN)]


def sharing(**spec):
    return [cronjob(**CLAIMED), claim("ReadWriteOnce", **spec), HOLDER]


def let_out_to(port):
    cache, pods = service(selector={"app": "cache"}), workload({"app": "cache"})
    cache["metadata"]["name"] = pods["metadata"]["name"] = "cache"
    cache["spec"]["ports"] = [{"port": 6379}]
    settings = thing("ConfigMap", data={"API": "http://web", "CACHE": "redis://cache"})
    own = [
        thing("Namespace", "jobs"),
        cronjob(**runs("/app/report", envFrom=[{"configMapRef": {"name": "web"}}])),
    ]
    return [
        *own,
        settings,
        service(),
        workload(),
        cache,
        pods,
        policy(egress=[DNS, {"ports": [{"port": port}]}]),
    ]


@pytest.mark.parametrize(
    ("rule", "minor", "major"),
    [
        ("shell-errexit", job(sh(FETCH + "sh /tmp/sync.sh")), job(sh(FETCH + "echo done"))),
        ("unchecked-error", job(sh(FETCH + "/tmp/sync.sh")), job(sh(FETCH))),
        ("unchecked-error", job(sh(f"set -e; pg_dump -f /data/a; {TELL}")), job(sh(TELL))),
        ("shell-errexit", job(sh("gcloud auth login; report")), job(sh("gcloud storage rm $OLD; report"))),
        ("shell-errexit", job(sh("ssh nas 'mkdir -p a'; report")), job(sh("ssh nas 'backup a'; report"))),
        ("shell-errexit", job(sh("rclone ls nas:; report")), job(sh("rclone ls nas: > /data/a; report"))),
        ("shell-errexit", job(sh("rm -f /data/lock; report")), job(sh("rm -f /data/*.old; report"))),
        ("shell-pipefail", job(sh("find /data | report")), job(sh("find /data | tar -cT- | report"))),
        ("unchecked-error", job(sh(FETCH + "sha256sum /tmp/sync.sh")), job(sh(FETCH + "gzip /tmp/sync.sh"))),
        ("shell-errexit", job(sh("cp /a/run /tmp; /tmp/run")), job(sh("cp /a/rows /tmp; /tmp/run"))),
        ("unchecked-error", job(sh(f"{TELL}; echo sent; exit 1")), job(sh(f"{TELL}; report || exit 1"))),
        ("env-reference", job(sh("report > /tmp/out.$$")), job(sh("report > /tmp/out.$$ && kill $$"))),
        ("shell-errexit", after_dump(f"{PRUNE}; echo done"), job(sh(f"{PRUNE}; echo done"))),
        ("shell-pipefail", after_dump(PRUNE_BUCKET), job(sh(PRUNE_BUCKET))),
        ("shell-dialect", job(sh("report &> /tmp/a")), job(sh("report &> /tmp/a", image="debian:13"))),
        ("duplicate-key", [CLEAN_TEXT + "kind: CronJob\n"], ["kind: Job\n" + CLEAN_TEXT]),
        ("duplicate-key", json_after("CronJob"), json_after("Job")),
        ("shell-errexit", job(sh("pg_dump | gzip > a; :")), job(sh("pg_dump | gzip > a\nscp a nas:\n:"))),
        (
            "shell-pipefail",
            after_dump("aws s3api list-objects | report"),
            after_dump("aws s3api get | report"),
        ),
        ("duplicate-key", [twice("labels")], [twice("annotations")]),
        ("shell-errexit", after_copy("report --config=/tmp/a"), after_copy("chmod 600 /tmp/a; echo done")),
        ("shell-errexit", after_copy("chmod 600 /tmp/a"), after_copy("report /tmp/a || true")),
        ("misplaced-annotation", scraped("false"), scraped("true")),
        ("shell-errexit", after_copy("ssh -i /tmp/a nas backup"), after_copy("report")),
        ("shell-errexit", pruned_after("tar -czf a /data"), pruned_after("tar -tf a")),
        ("retries-exceed-deadline", retried(60), retried(5)),
        ("missing-program", in_postgres("curl -f $URL"), in_postgres("aws s3 cp a s3://b")),
        ("schedule-clock-change", in_denver("0 */2 * * *"), in_denver("0 2 * * *")),
        ("deadline-over-interval", forbidding("7 4 * * *", 86400), forbidding("7 4 * * *", 86400, 25)),
        (
            "duplicate-env",
            job({"container": {"env": [REFERENCE, PLAIN]}}),
            job({"container": {"env": [PLAIN, REFERENCE]}}),
        ),
        ("unchecked-error", job(sh(f"report || {{ {TELL}; exit 1; }}")), job(sh(f"report || {{ {TELL}; }}"))),
        (
            "unchecked-error",
            job(sh("curl -LO https://example.com/mc && chmod +x ./mc && ./mc ls")),
            job(sh("curl -LO https://example.com/rates.csv && chmod +x ./mc && ./mc cp rates.csv a/b")),
        ),
        (
            "shell-errexit",
            job(sh("wget https://example.com/tool.bz2; bunzip2 tool.bz2; chmod +x tool; ./tool")),
            job(sh("wget https://example.com/rates.bz2; bunzip2 rates.bz2; chmod +x tool; ./tool")),
        ),
        (
            "unchecked-error",
            job(sh("pg_dump -f /tmp/a && curl -d done $WEBHOOK_URL")),
            job(sh("pg_dump -f /tmp/a && curl -F file=@/tmp/a $WEBHOOK_URL")),
        ),
        ("unchecked-error", job(sh("report && curl https://hc-ping.com/$ID")), job(sh(f"report && {TELL}"))),
        (
            "schedule-step",
            job({"spec": {"schedule": "0 4 */2 * *"}}),
            job({"spec": {"schedule": "0 4 */14 * *"}}),
        ),
        ("deadline-over-interval", forbidding("7 */3 * * *", 90000), forbidding("7 4 * * *", 90000)),
        ("tz-mismatch", in_seoul("30 4 * * *"), in_seoul("30 22 * * *")),
        ("unchecked-error", told_after("kubectl delete pod a"), told_after("kubectl get pod a")),
        ("unchecked-error", told_after("renew", "'Renewal complete'"), told_after("check", "'It expires'")),
        ("failure-erased", erased_after(3600), erased_after(300)),
        ("failure-erased", erased_after(300, "report"), erased_after(30, "report")),
        ("budget-selects-pods", budgeted(minAvailable=1), budgeted(maxUnavailable=1)),
        (
            "schedule-clock-change",
            in_denver("0 2 * * *", "log-cleanup"),
            in_denver("0 2 * * *", "train-fares"),
        ),
        ("schedule-clock-change", in_denver("0 2 * * *", "backup"), in_denver("0 2 * * 0", "backup")),
        ("failure-discarded", job(sh("curl -f $A || true")), job(sh("curl -fT /data/a $A || true"))),
        ("unchecked-error", job(sh("curl -o /a https://a/ca.pem")), job(sh("curl -o /a https://a/rows"))),
        ("claim-in-use", sharing(), sharing(storageClassName="gp3")),
        ("shell-errexit", job(sh("gpg --import /k; gpg -e a")), job(sh("gpg -e a; gpg -e b"))),
        ("shell-errexit", job(sh("git clone $R /a\nreport /a")), job(sh("git clone $R /a\necho /a"))),
        ("shell-errexit", job(sh("scan -o /a\nsend /a")), job(sh("scan -o /a\nsend /b"))),
        ("shell-errexit", job(sh("cp /k ~/.ssh/id\nssh nas a")), job(sh("cp /k /data/id\nssh nas a"))),
        (
            "shell-errexit",
            job(sh('[ -n "$A" ] && report >/dev/null 2>&1; echo done')),
            job(sh("report >/dev/null 2>&1; echo done")),
        ),
        (
            "shell-errexit",
            job(sh(f"{SCALE} dev\n{SCALE} uat")),
            job(sh(f"{SCALE} dev\n{SCALE} uat\necho done")),
        ),
        ("shell-errexit", job(sh("aws rds stop a\naws rds stop b")), job(sh("charge a\ncharge b"))),
        ("shell-errexit", job(sh("kubectl delete pods -A; :")), job(sh("kubectl delete pod web-0; :"))),
        ("shell-errexit", job(sh("find /var/log -delete; :")), job(sh("find /data/exports -delete; :"))),
        ("shell-errexit", job(sh("find /a -exec chmod a+r {} +; :")), job(sh("find /a -exec send {} +; :"))),
        ("shell-errexit", job(sh("pg_dump | gzip > a\nreport\n:")), job(sh("find | sort\nreport\n:"))),
        ("shell-pipefail", before_work("curl -f $A | jq ."), before_work("curl -f $A | jq . > /data/a")),
        ("shell-pipefail", before_work("curl -f $A | jq ."), before_work("curl -fX POST $A | jq .")),
        ("shell-pipefail", before_work("curl -f $A | jq ."), before_work("curl -f --upload-file a $A | jq")),
        ("shell-pipefail", before_work("curl -f $A | jq ."), job(sh("curl -f $A | jq ."))),
        ("shell-pipefail", job(sh(f"kubectl get po | {EACH}")), job(sh(f"aws s3 ls s3://a | {EACH}"))),
        ("shell-errexit", job(sh("find /temp -delete; :")), job(sh("find /temp-users -delete; :"))),
        ("unchecked-error", told_after("report", "JOBFAIL"), told_after("report", "'Disk is full'")),
        ("failure-discarded", job(sh(f"{PRUNE} || true")), job(sh("find /a -exec send {} + || true"))),
        ("plain-secret", job(variables(("PASSWORD", "dbpassword"))), job(variables(("PASSWORD", "sesame")))),
        (
            "plain-secret",
            job(variables(("TOKEN", "TOKEN-HERE"))),
            job(variables(("TOKEN", "Otter-Lives-Here"))),
        ),
        (
            "plain-secret",
            job(variables(("API_KEY", "xxxyyyzzz"))),
            job(variables(("API_KEY", "x" * 98 + "k"))),
        ),
        (
            "plain-secret",
            job(variables(("TOKEN", "not-used-here"))),
            job(variables(("TOKEN", "test-kqjhwZx"))),
        ),
        ("plain-secret", job(variables(("TG_TOKEN", "tg_token"))), job(variables(("TG_TOKEN", "kq_token")))),
        ("plain-secret", job(variables(("PASSWORD", "admin"))), job(variables(("PASSWORD", "admin4711")))),
        ("env-reference", job(dated("echo a")), job(dated("echo $DAY"))),
        ("network-policy", cut_off("/app/convert"), cut_off("/app/convert", "http://web")),
        ("network-policy", let_out_to(8080), let_out_to(9)),
        ("unchecked-error", job(sh("curl $A; exit 1")), job(sh("curl $A || exit 1"))),
        (
            "shell-errexit",
            job(sh(f"{DELETE}; kubectl create secret generic a")),
            job(sh(f"{DELETE}; kubectl create secret generic b")),
        ),
        ("shell-errexit", job(sh(f"kubectl apply -f a\n{VERDICT}")), job(sh(f"charge\n{VERDICT}"))),
        (
            "plain-secret",
            job(variables(("PASSWORD", "backup_password"))),
            job(variables(("PASSWORD", "a_b_cdef"))),
        ),
        (
            "duplicate-key",
            [CLEAN_TEXT.replace(ZONE, f"  timeZone:\n{ZONE}")],
            [CLEAN_TEXT.replace(ZONE, f"  timeZone: UTC\n{ZONE}")],
        ),
        (
            "shell-pipefail",
            job(sh("psql -c 'select 1' | grep .")),
            job(sh("psql -c 'select 1' 2>&1 | grep .")),
        ),
        (
            "shell-pipefail",
            job(sh("psql -c 'select 1' | grep .")),
            job(sh("psql -c 'delete from a' | grep .")),
        ),
        ("shell-pipefail", job(sh("kubectl get po | grep a > /a")), job(sh("report | grep -v DEBUG"))),
        ("schedule-wildcard", hourly_burst(suspend=True), hourly_burst()),
        ("shell-errexit", job(sh("cp /k/* /a/\nchmod 400 /a/*")), job(sh("cp /k/* /a/\nchmod 400 /b/*"))),
        ("service-selects-pods", selected_for("metrics"), selected_for("http")),
        ("missing-key", beside_a_mount_of("a", MOUNTS_A), beside_a_mount_of("b", MOUNTS_A)),
        ("secret-newline", beside_a_mount_of("b", READS_B), beside_a_mount_of("a", READS_B)),
        ("missing-key", beside_a_mount_of("a", MOUNTS_A), beside_a_mount_of("a", RUNS_A)),
        ("shell-errexit", job(sh("ssh -fN -L 1:db:1 gate\nreport")), job(sh("ssh gate settle\nreport"))),
        ("secret-newline", beside_a_mount_of("b", READS_B), beside_a_mount_of("b", LOGS_IN_WITH_B)),
        ("shell-errexit", job(sh("cp /k/* /a\nchmod 400 /a/*")), job(sh("cp /k/* /a\nchmod 400 /b/*"))),
        ("unchecked-error", posted_to("https://uptime.example.com"), posted_to(f"{URL}/uptime-reports")),
        ("unchecked-error", through("post", "https://hc-ping.com/a"), through("post", URL)),
        ("unchecked-error", through("fail", URL), through("notify_customers", URL)),
        ("unchecked-error", job(sh(REUSED)), job(sh(REUSED, env=[{"name": "to", "value": URL}]))),
        ("unchecked-error", posted_to("$PUSHGATEWAY/metrics"), posted_to("$API/settle")),
        ("unchecked-error", posted_to("$KUMA"), job(sh("to=$API; curl -d 1 $to; to=$KUMA; curl $to"))),
    ],
)
def test_a_minor_case_is_left_to_strict(findings, rule, minor, major):
    assert rule in {found.rule for found in findings(*minor)}
    assert rule not in {found.rule for found in findings(*minor, profile="recommended")}
    assert rule in {found.rule for found in findings(*major, profile="recommended")}


@pytest.mark.parametrize(
    ("script", "image", "severities"),
    [
        ("pg_dump -h db -f /data/a &> /data/log", "postgres:17", ["error"]),
        ("if pg_isready -h db &>/dev/null; then report; fi", "postgres:17", ["warning"]),
        ("pg_dump -h db -f /data/a &> /data/log", "postgres:17-alpine", []),
        ("echo 'a &> b'", "postgres:17", []),
    ],
)
def test_dash_runs_a_command_with_both_streams_redirected_in_the_background(
    findings, script, image, severities
):
    found = findings(*job(sh(script, image=image)), profile="recommended")
    assert [each.severity for each in found if each.rule == "shell-dialect"] == severities


@pytest.mark.parametrize(
    ("script", "image", "severity"),
    [
        ("set -eo pipefail; report", "postgres:17-bookworm", "error"),
        ("set -eo pipefail; report", "node:lts-slim", "warning"),
        ('if [ -n "$A" ]; then set -o pipefail; fi; report', "postgres:17-bookworm", "warning"),
    ],
)
def test_pipefail_is_fatal_where_the_tag_names_an_old_dash(findings, script, image, severity):
    found = findings(*job(sh(script, image=image)), profile="recommended")
    assert [each.severity for each in found if each.rule == "shell-dialect"] == [severity]


@pytest.mark.parametrize(("end", "severity"), [("aws s3 cp - s3://a/b", "error"), ("report", "warning")])
def test_whatever_is_piped_to_an_upload_is_data(findings, end, severity):
    found = findings(*job(sh(f"psql -h db -c 'COPY t TO STDOUT' | age -r a | {end}")), profile="recommended")
    assert [each.severity for each in found if each.rule == "shell-pipefail"] == [severity]


def test_a_hidden_backup_is_named_before_other_steps(findings):
    [found] = findings(*job(sh("prepare\nsqlite3 /data/db '.backup /tmp/db'\nreport")), profile="recommended")
    assert "`sqlite3`" in found.message


@pytest.mark.parametrize(("after", "severity"), [("", "error"), (" && verify", "warning")])
def test_a_mounted_script_loses_a_dump_unless_its_caller_looks(findings, after, severity):
    changes = sh(f"sh /scripts/dump.sh{after}", volumeMounts=[{"name": "scripts", "mountPath": "/scripts"}])
    changes["pod"] = {"volumes": [{"name": "scripts", "configMap": {"name": "web"}}]}
    scripts = thing("ConfigMap", data={"dump.sh": "pg_dump -h db | gzip > /data/a.gz"})
    found = findings(cronjob(**changes), scripts, profile="recommended")
    assert [each.severity for each in found if each.rule == "shell-pipefail"] == [severity]


def test_an_options_value_is_not_taken_for_an_uploads_destination(findings):
    def severities(copy):
        found = findings(*job(sh(f"aws s3 cp {copy} --endpoint-url $URL; report")), profile="recommended")
        return [each.severity for each in found if each.rule == "shell-errexit"]

    assert (severities("s3://b/a /data/a"), severities("/data/a s3://b/a")) == (["warning"], ["error"])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize("kustomized", [False, True])
def test_a_merge_conflict_is_one_error(write, run, on_path, ending, kustomized):
    side = f"{CLEAN_TEXT}---\n{CLEAN_TEXT}# ${{NAME}}\n"
    write("job.yaml", f"# jobs\n<<<<<<< HEAD\n{side}=======\n{side}>>>>>>> main\n".replace("\n", ending))
    if kustomized:
        on_path("kustomize")
        write("kustomization.yaml", "resources: [job.yaml]\n")
    [found] = json.loads(run("lint", ".", "--format", "json").out)["findings"]
    assert (found["severity"], found["source"]["line"]) == ("error", 2)
    assert "merge conflict" in found["message"]


@pytest.mark.parametrize(
    ("pipe", "rules"),
    [
        ("crane export a - | tar -xf - -C /data", []),
        ("crane export a - | tar -C /data --extract", []),
        ("crane export a - | tar --exclude a -c -T -", ["shell-pipefail"]),
        ("ssh nas tar -c /data | tar -x", ["shell-pipefail"]),
    ],
)
def test_tar_fails_in_the_place_of_a_stage_that_sends_nothing(findings, pipe, rules):
    assert [each.rule for each in findings(*job(sh(pipe)), profile="recommended")] == rules


@pytest.mark.parametrize(
    "script",
    ["helm upgrade a . --set stage=$STAGE", "yq -i '.stage = strenv(STAGE)' values.yaml\nhelm upgrade a ."],
)
def test_a_blank_that_the_pipeline_sets_is_no_fault_though_a_template_tests_it(write, run, on_path, script):
    on_path("helm")
    write("Chart.yaml", "{apiVersion: v2, name: report, version: 1.0.0}")
    write("values.yaml", 'stage: ""\n')
    template = CLEAN_TEXT.replace("namespace: jobs", "namespace: jobs-{{ .Values.stage }}")
    write("templates/job.yaml", template + "{{ if .Values.stage }}# staged{{ end }}\n")
    assert run("lint", ".").code == 1
    write("deploy.sh", script)
    assert run("lint", ".").code == 0


def test_a_mapping_is_not_traced_to_a_value_that_equals_its_first_by_chance(write, run, on_path):
    on_path("helm")
    write("Chart.yaml", "{apiVersion: v2, name: nextcloud, version: 1.0.0}")
    write("values.yaml", "database: nextcloud\n")
    budget = thing("PodDisruptionBudget", spec={"maxUnavailable": 1, "selector": {}})
    own = as_yaml(cronjob(pod_meta={"labels": {"app": "NAME"}}), budget)
    write("templates/job.yaml", own.replace("NAME", "{{ .Chart.Name }}"))
    found = json.loads(run("lint", ".", "--format", "json").out)["findings"]
    assert [each["source"]["file"] for each in found if each["rule"] == "budget-selects-pods"] == [
        "templates/job.yaml"
    ]


def test_a_pipe_into_grep_with_a_fallback_hides_nothing(findings):
    def rules(last):
        return {each.rule for each in findings(*job(sh(f"set -e; report | {last} || echo 0")))}

    assert ["shell-pipefail" in rules(last) for last in ("grep -c TABLE", "gzip > /data/a")] == [False, True]


def test_a_target_that_names_openshift_gets_its_uid_there(write, run):
    for folder in ("openshift", "plain"):
        write(f"{folder}/job.yaml", *job(runs("date", image="alpine:3.20", pod={"securityContext": NO_UID})))
    assert ["image-user" in run("lint", folder).out for folder in ("openshift", "plain")] == [False, True]


def test_a_service_for_tests_is_not_taken_for_a_slip(findings):
    def rules(host):
        own = cronjob(**runs("curl", "-f", f"http://{host}"))
        return [
            each.rule
            for each in findings(own, service() | {"metadata": {"name": "web-service", "namespace": "jobs"}})
        ]

    assert (rules("web-test-service"), rules("web-services")) == ([], ["misnamed-neighbour"])


def test_a_lost_backup_is_an_error_though_its_line_calls_the_program_twice(findings):
    found = findings(
        *job(sh("restic snapshots || restic init; restic backup /data; echo done")), profile="recommended"
    )
    assert [(each.rule, each.severity) for each in found] == [("shell-errexit", "error")]


@pytest.mark.parametrize(
    ("line", "file"),
    [
        ("backoffLimit: {{ .Values.job.backoffLimit }}", "templates/job.yaml"),
        ("{{- toYaml .Values.job | nindent 2 }}", "values.yaml"),
    ],
)
def test_a_misplaced_key_is_reported_where_it_is_spelt(write, run, on_path, line, file):
    on_path("helm")
    write("Chart.yaml", "{apiVersion: v2, name: report, version: 1.0.0}")
    write("values.yaml", "job:\n  backoffLimit: 4\n")
    write("templates/job.yaml", CLEAN_TEXT.replace("\nspec:\n", f"\nspec:\n  {line}\n"))
    report = json.loads(run("lint", ".", "--format", "json").out)
    assert [found["source"]["file"] for found in report["findings"] if found["rule"] == "unknown-field"] == [
        file
    ]


@pytest.mark.parametrize(
    ("later", "severity"),
    [("echo a", "error"), ("exit 1", "warning"), ("die", "warning"), (TELL, "warning")],
)
def test_a_later_test_can_tell_of_a_lost_upload_only_if_it_leads_somewhere(findings, later, severity):
    start = "die() { exit 1; }\n" if later == "die" else ""
    script = f'{start}pg_dump -h db | aws s3 cp - s3://a/b\nif [ -n "$A" ]; then {later}; fi'
    found = findings(*job(sh(script)), profile="recommended")
    assert [each.severity for each in found if each.rule == "shell-pipefail"] == [severity]


@pytest.mark.parametrize(
    ("script", "image", "user", "is_refused"),
    [
        ("echo a > /root/.netrc", "alpine:3.20", 1000, True),
        ("wget -O /usr/local/bin/mc $URL", "alpine:3.20", 1000, True),
        ("echo a > /root/.netrc", "alpine:3.20", 0, False),
        ("echo a > /rooted", "alpine:3.20", 1000, False),
        ("echo a > /root/.netrc", "registry.example.com/own", 1000, False),
    ],
)
def test_only_root_writes_to_its_own_folders(findings, script, image, user, is_refused):
    found = findings(*job(sh(script, image=image, securityContext={"runAsUser": user})))
    assert ("read-only-write" in {each.rule for each in found}) == is_refused


@pytest.mark.parametrize(("between", "is_reported"), [("\n", False), (" && ", True)])
def test_a_chmod_that_fails_without_effect_is_no_finding(findings, between, is_reported):
    changes = sh(f"chmod +x /s/a{between}/s/a", volumeMounts=[{"name": "s", "mountPath": "/s"}])
    changes["pod"] = {"volumes": [{"name": "s", "configMap": {"name": "web", "defaultMode": 0o555}}]}
    assert ("read-only-write" in {each.rule for each in findings(cronjob(**changes))}) == is_reported


@pytest.mark.parametrize("first", ["report; ", "report ${1}; "])
def test_a_script_that_cannot_be_parsed_is_not_passed_in_silence(findings, first):
    [found] = findings(*job(sh(first + "( " * 60 + "report" + " )" * 60)), profile="recommended")
    assert (found.rule, found.severity) == ("not-checked", "note")


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("DUMP\nif [ $? -ne 0 ]; then echo failed; fi", [("shell-errexit", "error")]),
        ("DUMP\nif [ $? -ne 0 ]; then echo failed; exit 1; fi", []),
        ("DUMP\nif [ $? -ne 0 ]; then echo failed > /data/status; fi", []),
        ("DUMP\n[ $? -eq 0 ] && echo done", []),
        ("DUMP\nstatus=$?\necho $status\nexit $status", []),
        ('report\necho "exit code $?"', [("shell-errexit", "warning")]),
        (f"if DUMP; then echo done; else echo failed; fi\n{PRUNE}", [("failure-discarded", "warning")]),
        (f"DUMP || echo failed\n{PRUNE}", [("failure-discarded", "warning")]),
        (f"if DUMP; then echo done; else exit 1; fi\n{PRUNE}", []),
        (f"DUMP || alarm\n{PRUNE}", []),
        (f"DUMP || echo 0 > /data/status\n{PRUNE}", []),
        ("set -e\nDUMP || rm /data/a\nmv /data/a /data/b", []),
        (f"trap check EXIT\nDUMP || echo failed\n{PRUNE}", []),
        (f"until DUMP; do sleep 5; done\n{PRUNE}", []),
    ],
)
def test_a_failure_that_is_only_printed_is_still_hidden(findings, script, expected):
    found = findings(*job(sh(script.replace("DUMP", "pg_dump -h db -f /data/a"))), profile="recommended")
    assert [(each.rule, each.severity) for each in found if each.rule in HIDING] == expected


def test_the_last_of_the_teams_programs_is_named_as_its_work(findings):
    [found] = findings(*job(sh("merge\nsettle\necho done")), profile="recommended")
    assert "`settle`" in found.message


def test_a_secret_that_is_written_twice_is_one_finding(findings):
    def count(second):
        return len(findings(*job(variables(("DB_PASSWORD", "k3hd9aQ1x"), ("PGPASSWORD", second)))))

    assert (count("k3hd9aQ1x"), count("p0wq81Zm4")) == (1, 2)


@pytest.mark.parametrize(
    "line",
    [
        "Test(access_token=args.access_token)",
        'add("--token",\n  dest="token")',
        '{"Authorization": f"Bearer {a.b}"}',
    ],
)
def test_a_programs_own_code_holds_no_secret(findings, line):
    assert "plain-secret" not in {each.rule for each in findings(*job(sh(f"python - <<E\n{line}\nE")))}


@pytest.mark.parametrize(
    ("value", "leaks"),
    [("https://$API_TOKEN@a", True), ("${#API_TOKEN}", False), ('$API_TOKEN"; target="a', False)],
)
def test_a_variable_that_is_made_of_a_secret_is_one(findings, value, leaks):
    found = findings(*job(sh(f'target="{value}"; echo "$target"', env=TOKEN)))
    assert ("secret-in-log" in {each.rule for each in found}) == leaks


@pytest.mark.parametrize(
    ("rule", "changes"),
    [
        ("shell-errexit", sh("charge\nnotify || true")),
        ("shell-errexit", sh("billing --task charge\nbilling --task remind")),
        ("shell-errexit", sh("kubectl exec db -- pg_dumpall -f a\nkubectl exec db -- find . -delete")),
        ("shell-errexit", sh("aws rds create-db-snapshot a\naws rds create-db-snapshot b")),
        ("failure-discarded", sh("find /in -exec import {} + -delete || true")),
        ("unchecked-error", sh("curl -X POST http://app/notifications/send-completed-orders")),
        ("plain-secret", variables(("PASSWORD", "xkqjhwfbnzsecret"))),
        ("plain-secret", variables(("API_TOKEN", "config.xkqjhwfbnz"))),
        ("env-reference", sh("mysqldump app", env=[{"name": "MYSQL_PWD", "value": "$(cat /a)"}])),
    ],
)
def test_what_may_be_the_work_is_never_taken_for_an_aside(findings, rule, changes):
    assert rule in {each.rule for each in findings(*job(changes), profile="recommended")}


def test_a_value_that_no_default_or_example_sets_comes_from_elsewhere(write, run, on_path):
    on_path("helm")
    write("Chart.yaml", "{apiVersion: v2, name: report, version: 1.0.0}")
    write("values.yaml", "owner: a\n")
    write("example/values.yaml", "owner: b\n")
    template = CLEAN_TEXT.replace("namespace: jobs", "namespace: jobs-{{ .Values.stage }}")
    write("templates/job.yaml", template + '{{ if eq .Values.stage "prod" }}# live{{ end }}\n')
    assert run("lint", ".").code == 0
    write("values-prod.yaml", "owner: c\n")
    assert run("lint", ".").code == 1


@pytest.mark.parametrize(("operator", "selects"), [("DoesNotExist", False), ("Exists", True)])
def test_a_budget_sees_the_labels_that_the_job_controller_adds(findings, operator, selects):
    selector = {"matchExpressions": [{"key": "batch.kubernetes.io/job-name", "operator": operator}]}
    found = findings(cronjob(), budget(selector, maxUnavailable=1))
    assert ("budget-selects-pods" in {each.rule for each in found}) == selects


@pytest.mark.parametrize(
    ("step", "leaks"),
    [
        ('curl -f -K- a <<< "user=a:${API_TOKEN}"', False),
        ('curl -f -u "a:$API_TOKEN" a <<< "$API_TOKEN"', True),
        ("ALLOW_EMPTY_PASSWORD=1 report", False),
        ("DB_PASSWORD=$(cat /a) report", True),
    ],
)
def test_a_trace_shows_neither_redirections_nor_a_secret_in_a_switch(findings, step, leaks):
    found = findings(*job(runs("bash", "-xc", step, env=TOKEN)))
    assert ("secret-in-log" in {each.rule for each in found}) == leaks


@pytest.mark.parametrize(("note", "is_reported"), [("OpenShift gives it a UID", False), ("nightly", True)])
def test_an_annotations_text_may_name_openshift(findings, note, is_reported):
    changes = runs("date", image="alpine:3.20", pod={"securityContext": NO_UID})
    found = findings(cronjob(**changes, meta={"annotations": {"note": note}}))
    assert ("image-user" in {each.rule for each in found}) == is_reported


@pytest.mark.parametrize(("length", "code"), [(52, 0), (53, 1)])
def test_a_name_that_only_the_guessed_release_makes_too_long_is_no_error(write, run, on_path, length, code):
    on_path("helm")
    write("Chart.yaml", "{apiVersion: v2, name: report, version: 1.0.0}")
    write("templates/job.yaml", as_yaml(cronjob(meta={"name": "{{ .Release.Name }}-" + "a" * length})))
    assert run("lint", ".").code == code


@pytest.mark.parametrize(
    ("shell", "script", "swallows"),
    [
        ("bash", "set -e\ndate\n/app/report\n", False),
        ("bash", "set -e\n/app/fetch\n/app/report\n", True),
        ("bash", "set -e\ndate\n/app/report 2>&1\n", True),
        ("bash", "set -e\ntrap date EXIT\n/app/report\n", True),
        ("dash", "set -e\ndate\n/app/report\n", True),
    ],
)
def test_bash_gives_way_to_its_last_command(findings, shell, script, swallows):
    found = findings(*job(runs(shell, "-c", script) | {"spec": REPLACE}))
    assert ("shell-sigterm" in {each.rule for each in found}) == swallows


def test_an_upload_is_one_whatever_options_follow_its_destination(findings):
    upload = "if command -v aws; then aws s3 cp /data/a s3://b/a --server-side-encryption AES256; fi"
    found = findings(*job(sh(f"set -e; {upload}", image="postgres:17")), profile="recommended")
    assert "missing-program" in {each.rule for each in found}


def test_one_slip_that_is_repeated_in_a_job_is_one_finding(findings):
    env = [{"name": name, "valueFrom": {"secretRef": {"name": "db", "key": name}}} for name in "AB"]
    (found,) = findings(cronjob(container={"env": env}))
    assert "the same goes for `containers[0].env[1].valueFrom.secretRef`" in found.message


@pytest.mark.parametrize(("most", "scales"), [(1, False), (2, True)])
def test_an_autoscaler_with_equal_limits_scales_nothing(findings, most, scales):
    target = {"kind": "Deployment", "name": "web"}
    autoscaler = thing("HorizontalPodAutoscaler", spec={"scaleTargetRef": target, "maxReplicas": most})
    found = findings(cronjob(), workload(OWN), autoscaler | {"apiVersion": "autoscaling/v2"})
    assert ("autoscaler-selects-pods" in {each.rule for each in found}) == scales


def test_no_pod_waits_for_a_claim_that_it_does_not_mount(findings):
    listed = cronjob(**CLAIMED | {"container": {"volumeMounts": []}})
    assert "claim-in-use" not in {each.rule for each in findings(listed, *sharing()[1:])}


def test_steps_that_do_not_depend_on_each_other_are_told_how_to_go_on(findings):
    helps = [findings(*job(sh(f"check a; {last}")))[0].help for last in ("check b", "report")]
    assert ["exit $failed" in each for each in helps] == [True, False]


@pytest.mark.parametrize(
    ("step", "is_lost"),
    [
        ("kubectl exec db-0 -- sh -c 'pg_dump app | gzip'", True),
        ('ssh db "pg_dump app | gzip"', True),
        ("su postgres -c 'pg_dump app | gzip'", True),
        ("timeout 600 sh -c 'pg_dump app | gzip'", True),
        ("kubectl exec db-0 -- bash -o pipefail -c 'pg_dump app | gzip'", False),
        ("ssh db 'set -o pipefail; pg_dump app | gzip'", False),
        ("kubectl exec db-0 -- sh -c 'ps ax | sort'", False),
        ("kubectl exec db-0 -- sh -c 'pg_dump --version | head -1'", False),
        ("export SHELLOPTS; bash -c 'pg_dump app | gzip'", False),
    ],
)
def test_another_shell_does_not_inherit_pipefail(findings, step, is_lost):
    found = findings(*job(bash(f"{step} > /data/a.gz")), profile="recommended")
    assert ("shell-pipefail" in {each.rule for each in found}) == is_lost


@pytest.mark.parametrize(("use", "rules"), [("", []), ("; state", ["shell-pipefail"])])
def test_a_function_whose_answer_is_always_tested_hides_nothing(findings, use, rules):
    script = f'set -e; state() {{ vault status | cut -f2; }}; now=$(state); [ "$now" = open ] || exit 1{use}'
    assert [each.rule for each in findings(*job(sh(script)), profile="recommended")] == rules


def test_a_step_that_no_test_follows_is_named_before_one_that_may_be_guarded(findings):
    script = "kubectl exec a -- init\n[ -s /keys ] || exit 1\nkubectl create secret generic a\necho done"
    [found] = [each for each in findings(*job(sh(script))) if each.rule == "shell-errexit"]
    assert found.message.endswith("line 3")


def test_a_route_beside_the_job_shows_that_openshift_gives_it_a_uid(findings):
    own = job(runs("date", image="alpine:3.20", pod={"securityContext": NO_UID}))
    route = thing("Route") | {"apiVersion": "route.openshift.io/v1"}
    rules = [{each.rule for each in findings(*own, other)} for other in (route, service())]
    assert ["image-user" in each for each in rules] == [False, True]


@pytest.mark.parametrize(
    "fields", [{"namespace": "a"}, {"envFrom": [{"secretRef": {"name": "db", "namespace": "a"}}]}]
)
def test_a_namespace_inside_the_pod_is_moved_nowhere(findings, fields):
    [found] = findings(*job({"container": fields}))
    assert (found.fix, found.message.rpartition("; ")[2]) == (
        None,
        "a Pod and all that it names share one namespace",
    )


@pytest.mark.parametrize(
    ("image", "is_first"),
    [
        ("bitnami/kubectl:1.31", True),
        ("Report Job", True),
        ("bitnami/kubectl", False),
        ("bitnami/sealed-secrets-kubeseal:0.27.1", False),
        ("a.io/bitnami/b:1", False),
    ],
)
def test_an_image_that_cannot_be_pulled_is_not_folded_among_absent_fields(write, run, image, is_first):
    lacking = dict.fromkeys(("timeZone", "concurrencyPolicy", "startingDeadlineSeconds"), REMOVED)
    write("job.yaml", cronjob(spec=lacking, container={"image": image}))
    assert run("lint", "job.yaml").out.startswith("error[image-digest]") == is_first


@pytest.mark.parametrize(
    ("before", "bucket", "severity"),
    [
        ("", "", "warning"),
        ("", "rows", "error"),
        ("BUCKET=$(cat /name); ", "", "error"),
        ('[ -z "$BUCKET" ] && exit 1; ', "rows", "error"),
    ],
)
def test_a_step_behind_an_empty_setting_does_not_fail_yet(findings, before, bucket, severity):
    script = f'set -e; {before}if [ -z "${{BUCKET:-}}" ]; then exit 0; fi; aws s3 cp a s3://$BUCKET'
    changes = sh(script, image="postgres:17", env=[{"name": "BUCKET", "value": bucket}])
    found = findings(*job(changes), profile="recommended")
    assert [each.severity for each in found if each.rule == "missing-program"] == [severity]


@pytest.mark.parametrize(
    ("around", "is_lost"), [("cd /; {}", True), ("{} && verify", False), ("charge && {}", False)]
)
def test_a_mounted_script_that_is_the_whole_job_may_discard_its_work(findings, around, is_lost):
    changes = sh(
        around.format("sh /scripts/run.sh"), volumeMounts=[{"name": "scripts", "mountPath": "/scripts"}]
    )
    changes["pod"] = {"volumes": [{"name": "scripts", "configMap": {"name": "web"}}]}
    found = findings(cronjob(**changes), thing("ConfigMap", data={"run.sh": "report || true"}))
    assert ("failure-discarded" in {each.rule for each in found}) == is_lost


def test_an_error_message_in_place_of_an_image_is_no_placeholder(findings):
    found = findings(*job({"container": {"image": "Error response from daemon not found"}}))
    assert [each.rule for each in found] == ["image-digest"]


@pytest.mark.parametrize(
    "changes", [{"meta": {"name": "<JOB NAME HERE>"}}, {"container": {"image": "set this to your own image"}}]
)
def test_words_that_ask_for_a_value_are_a_placeholder(findings, changes):
    assert [each.rule for each in findings(*job(changes))] == ["placeholder"]


@pytest.mark.parametrize(
    ("rule", "script", "severities"),
    [
        ("shell-pipefail", 'f() { pg_dump | gzip > a && echo a; }; a=$(f); [ -n "$a" ] || exit 1', ["error"]),
        ("shell-pipefail", "ssh db 'pg_dump | gzip' > /data/a; find /data -mtime +7 -delete", ["error"]),
        ("shell-pipefail", "ssh db 'pg_dump | gzip' > /data/a; zcat /data/a | grep -q COPY", ["warning"]),
        ("failure-discarded", "pg_dump -f /data/a && echo ok; find /data -mtime +7 -delete", ["error"]),
        ("failure-discarded", "tar czf /data/a /b && echo ok; find /data -mtime +7 -delete", ["warning"]),
        ("unset-variable", "rm -rf $UPLOADS/*", ["error"]),
        ("unset-variable", "set -u; rm -rf $UPLOADS/*", ["warning"]),
        ("backup-lost", "pg_dump > $A; rm $A", ["error"]),
        ("backup-lost", "pg_dump > $A; gzip -k $A; rm $A", []),
        ("backup-lost", "pg_dump > $A || rm $A", []),
    ],
)
def test_severity_follows_what_is_lost(findings, rule, script, severities):
    found = findings(*job(sh(f"set -e; {script}", image="postgres:17")), profile="recommended")
    assert [each.severity for each in found if each.rule == rule] == severities


def test_no_deadline_is_fitted_to_a_schedule_that_is_a_slip(findings):
    def fixes(schedule):
        found = findings(*job({"spec": {"schedule": schedule}, "job": {"activeDeadlineSeconds": REMOVED}}))
        return [each.fix for each in found if each.rule == "active-deadline"]

    assert (fixes("* 4 * * *"), fixes("0 4 * * *")) == ([None], ["unsafe"])


def test_the_notes_on_stand_ins_are_one_item(write, run, on_path):
    on_path("helm")
    job = (
        CLEAN_TEXT.replace(ZONE, "  timeZone: {{ .Values.zone }}\n")
        + '# {{ required "set it" .Values.team }}\n'
    )
    write("chart/Chart.yaml", "{apiVersion: v2, name: report, version: 1.0.0}")
    write("chart/templates/job.yaml", job)
    for name in ("dev", "prod"):
        write(f"chart/values-{name}.yaml", "zone: Mars/Olympus\n")
    out = run("lint", ".").out
    assert out.count("note[stand-in-file]") == 1
    assert "2 targets were rendered with stand-ins" in out
    assert "chart:prod was rendered with a stand-in for team" in out


def test_a_selector_in_the_values_is_not_where_a_label_is_set(write, run, on_path):
    on_path("helm")
    selecting = as_yaml(cronjob(pod_meta={"labels": {"app": "{{ .Chart.Name }}"}}))
    write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
    write("chart/templates/job.yaml", selecting)
    write(
        "chart/templates/budget.yaml",
        thing("PodDisruptionBudget", spec={"selector": {"matchLabels": {"app": "web"}}, "maxUnavailable": 1}),
    )
    write("chart/values.yaml", "spread:\n  matchLabels:\n    app: web\n")
    found = json.loads(run("lint", ".", "--format=json").out)["findings"]
    assert [each["source"]["file"] for each in found if each["rule"] == "budget-selects-pods"] == [
        "chart/templates/job.yaml"
    ]


@pytest.mark.parametrize(("key", "is_found"), [("nodeSelector", False), ("other", True)])
def test_a_file_that_a_template_fills_in_reads_values_too(write, run, on_path, key, is_found):
    on_path("helm")
    write("chart/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}")
    write("chart/templates/job.yaml", CLEAN_TEXT + '{{ tpl (.Files.Get "files/pod.tpl") . }}\n')
    write("chart/files/pod.tpl", f"{{{{ if .Values.{key} }}}}{{{{ end }}}}")
    write("chart/values.yaml", "nodeSelector:\n  pool: batch-nodes\n")
    assert ("unread-value" in run("lint", ".", "--all").out) == is_found


@pytest.mark.parametrize(("key", "is_found"), [("conjur-map", False), ("other", True)])
def test_conjur_adds_keys_to_a_secret(findings, key, is_found):
    found = findings(cronjob(**READS_B), thing("Secret", stringData={key: "b: team/b"}))
    assert ("missing-key" in {each.rule for each in found}) == is_found


@pytest.mark.parametrize(
    ("script", "is_said"), [("fetch && report; echo done", True), ("fetch; report", False)]
)
def test_the_help_says_where_errexit_is_not_enough(findings, script, is_said):
    [found] = findings(*job(sh(script)), profile="recommended")
    assert (found.rule, "before `&&`" in found.help) == ("shell-errexit", is_said)


def test_a_neighbour_is_named_by_its_own_file_and_not_by_the_overlay(write, run, on_path):
    on_path("kustomize")
    write("base/job.yaml", CLEAN_TEXT)
    write("base/web.yaml", thing("Service", spec={"selector": cronjob()["metadata"]["labels"]}))
    write("base/kustomization.yaml", "resources: [job.yaml, web.yaml]")
    write("prod/kustomization.yaml", "resources: [../base]")
    assert "(base/web.yaml) selects" in run("lint", "prod").out


def test_an_overlay_inside_its_base_is_refused_at_its_entry(write, run, on_path):
    on_path("kustomize")
    write("k8s/job.yaml", CLEAN_TEXT)
    write("k8s/kustomization.yaml", "resources: [job.yaml]")
    write("k8s/overlays/prod/kustomization.yaml", "namespace: prod\nresources:\n  - ../../\n")
    [found] = json.loads(run("lint", ".", "--format=json").out)["findings"]
    assert (found["file"], found["line"]) == ("k8s/overlays/prod/kustomization.yaml", 3)
    assert "includes a folder that holds it" in found["message"]


def test_an_example_that_kustomize_applies_has_just_its_keys(write, run, on_path):
    on_path("kustomize")
    write("k/job.yaml", cronjob(**READS_B))
    write("k/secret.example.yaml", thing("Secret", stringData={"a": "c"}))
    write("k/kustomization.yaml", "resources: [job.yaml, secret.example.yaml]")
    assert "missing-key" in run("lint", "k").out


@pytest.mark.parametrize(("value", "leaks"), [("/tmp/ssh-key", False), ("$(cat /tmp/ssh-key)", True)])
def test_the_path_of_a_key_is_no_secret(findings, value, leaks):
    found = findings(*job(sh(f'SSH_PRIVATE_KEY={value}; echo "$SSH_PRIVATE_KEY"')))
    assert ("secret-in-log" in {each.rule for each in found}) == leaks


def test_the_help_keeps_the_command_that_stops_a_sidecar(findings):
    [found] = findings(*job(sh("report; curl -fX POST localhost:15020/quitquitquit")), profile="recommended")
    assert (found.rule, "trap" in found.help) == ("shell-errexit", True)
