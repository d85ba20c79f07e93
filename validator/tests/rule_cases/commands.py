from lint_support import DIGEST, REMOVED, container, cronjob

from rule_cases.shapes import REPLACE, Files

WRITABLE = [{"name": "tmp", "mountPath": "/tmp"}]
NO_UID = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
NO_FS_GROUP = NO_UID | {"runAsUser": 10001, "runAsGroup": 10001}
TOKEN = [{"name": "API_TOKEN", "valueFrom": {"secretKeyRef": {"name": "api", "key": "token"}}}]
URL = "https://api.example.com/run"


def runs(*command, image=None, pod=(), **fields):
    """The clean job with another command, or with none."""
    fields |= {"image": f"{image}@{DIGEST}"} if image else {}
    return {"container": {"command": list(command) or REMOVED, **fields}, "pod": dict(pod)}


def sh(text, shell="sh", **more):
    return runs(shell, "-c", text, **more)


def bash(text, **more):
    return runs("bash", "-eo", "pipefail", "-c", text, **more)


def variables(*pairs, **more):
    return {"container": {"env": [{"name": name, "value": value} for name, value in pairs], **more}}


def mounted(text, *command, mode=0o555, mount=(), **more):
    """The job, with `text` at /scripts/run.sh."""
    volumes = [{"name": "scripts", "configMap": {"name": "scripts", "defaultMode": mode}}]
    mounts = [{"name": "scripts", "mountPath": "/scripts", **dict(mount)}]
    job = runs(*command or ["/scripts/run.sh"], volumeMounts=mounts, pod={"volumes": volumes}, **more)
    scripts = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "scripts"}}
    return Files({"job.yaml": [cronjob(**job)], "scripts.yaml": [scripts | {"data": {"run.sh": text}}]})


def with_tmp(changes, **mount):
    changes["container"]["volumeMounts"] = [WRITABLE[0] | mount]
    changes["pod"]["volumes"] = [{"name": "tmp", "emptyDir": {"sizeLimit": "1Mi"}}]
    return changes


def secret_files(security, **secret):
    volumes = [{"name": "tls", "secret": {"secretName": "tls", **secret}}]
    mounts = [{"name": "tls", "mountPath": "/tls"}]
    return runs("/app/report", volumeMounts=mounts, pod={"volumes": volumes, "securityContext": security})


def failure_rules(*rules):
    return {"job": {"podFailurePolicy": {"rules": list(rules)}}}


def fail_on(operator, *values):
    return {"action": "FailJob", "onExitCodes": {"operator": operator, "values": list(values)}}


IGNORE_DISRUPTIONS = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "True"}]}
PROBE = {"httpGet": {"path": "/", "port": 8080}}
WITH_TOKEN = {"automountServiceAccountToken": True}
ALPINE, DEBIAN, KUBECTL, AWS = (
    "alpine:3.20",
    "debian:12-slim",
    "registry.k8s.io/kubectl:v1.33.1",
    "amazon/aws-cli:2",
)

CASES = {
    "command-not-a-program": (
        [
            runs("python manage.py clearsessions"),
            runs("/bin/sh -c", args=["report"]),
            runs("/app/report daily"),
            runs("/usr/bin/python jobs/report.py"),
            runs("--once"),
            runs("~/run.sh"),
            runs("config/sync.yaml"),
            runs("MODE=daily", "/app/report"),
            runs("source", "/app/env"),
            runs("sh", "/app/report --once"),
            runs("sh", "-c /app/report --once"),
            runs("sh", "-c"),
            sh('"/app/report --once"'),
            runs(image=ALPINE, args=["echo hello"]),
        ],
        [runs("/opt/My App/report"), runs("sh", "/app/run.sh", "a b"), runs(args=["report daily"])],
    ),
    "entrypoint-arguments": (
        [
            runs(image=AWS, args=["aws", "s3", "ls"]),
            runs(image=AWS, args=["s3 sync /data s3://a"]),
            runs(image="restic/restic:0.17.0", args=["sh", "-c", "restic check"]),
            runs(image="bitnami/kubectl:1.30", args=["kubectl", "get", "pods"], pod=WITH_TOKEN),
        ],
        [
            runs(image=AWS, args=["s3", "ls"]),
            runs(image="alpine/git:2", args=["-c", "user.name=A B", "gc"]),
            runs(image="curlimages/curl:8.10.1", args=["sh", "-c", f"curl -f {URL}"]),
        ],
    ),
    "missing-program": (
        [
            runs("bash", "-c", "date", image="busybox"),
            with_tmp(runs("/app/report"), mountPath="/app"),
            runs("/usr/bin/env", "bash", "-c", "date", image="python:3.12-alpine"),
            runs("curl", "-f", URL, image="public.ecr.aws/docker/library/debian:12"),
            sh("date", image="gcr.io/distroless/python3-debian12:nonroot"),
            sh("date", image="rancher/kubectl:v1.31.0"),
            bash("pg_dump -h db | aws s3 cp - s3://a/b", image="postgres:16"),
            sh(f"set -e\nx=$(curl -f {URL})\necho $x", image=ALPINE),
            mounted("#!/bin/bash\ndate\n", image=ALPINE),
            mounted("#!/bin/sh\njq . /a\n", image=ALPINE),
            sh("set -e; stat /data/a; curl -fT /data/a $PWD", image=ALPINE),
            sh("if command -v aws; then aws s3 cp /data/a s3://b; fi", image=ALPINE),
        ],
        [
            runs("bash", "-c", "date", image="registry.example.com/team/alpine:3"),
            runs("bash", "-c", "date", image="postgres:16-alpine"),
            sh("date", image="gcr.io/distroless/base:debug"),
            sh(f"if command -v curl; then curl -f {URL}; else wget -O- {URL}; fi", image=ALPINE),
            sh("jq() { cat; }; jq", image=ALPINE),
            sh("if which aws; then aws s3 cp /a s3://b; else rclone copy /a b:; fi", image="rclone/rclone"),
            sh("set -e; python -m installer; aws s3 ls", image="python:3.12-slim"),
            sh("set -e; ./get-helm.sh; helm version", image="golang:1.23"),
            bash(f"curl -f {URL} | bash; helm version", image="python:3.12"),
            sh('set -e; retry() { "$@" || "$@"; }; retry fetch; jq .', image=ALPINE),
            sh("set -e; $FETCH jq; jq .", image=ALPINE, env=[{"name": "FETCH", "value": "fetch"}]),
            sh("set -e; work() { jq .; }; make tools; work", image=ALPINE),
            sh("set -e; export PATH=/tools:$PATH; jq .", image=ALPINE),
            with_tmp(sh("/tmp/jq .", image=ALPINE)),
            with_tmp(sh("jq .", image=ALPINE), mountPath="/usr/local/bin"),
        ],
    ),
    "missing-option": (
        [
            sh('echo "$(date -d "7 days ago" +%F)"', image=ALPINE),
            sh("date -u --date=yesterday", image="busybox"),
            runs("grep", "-oP", "a", "/data/log", image=ALPINE),
            sh("date -d yesterday 2>/dev/null || date -v-1d", image=ALPINE),
            sh("if apk add aws-cli; then date -d yesterday; fi", image=ALPINE),
        ],
        [
            sh("date -d yesterday", image=DEBIAN),
            sh("date -d @86400 +%F", image=ALPINE),
            sh("date -d yesterday || date -d @1", image=ALPINE),
            sh("if apk add coreutils; then date -d yesterday; fi", image=ALPINE),
            sh("if apk add $TOOLS; then date -d yesterday; fi", image=ALPINE, env=[{"name": "TOOLS"}]),
        ],
    ),
    "shell-dialect": (
        [
            runs("sh", "-eo", "pipefail", "-c", "date", image="ubuntu:24.04"),
            sh("set -o pipefail; date", image="postgres:15.4"),
            sh("if [[ -f /a ]]; then date; fi", image="debian:13"),
            sh("source /app/env && report", image="python:3.13-slim"),
            sh("#!/bin/bash\nnames=(a b)", image=ALPINE),
            sh('cat <<< "$HOME"', image="busybox"),
            mounted("#!/bin/bash\n[[ -f /a ]]\n", "sh", "/scripts/run.sh", image=DEBIAN),
        ],
        [
            sh("set -o pipefail; date", image="debian:trixie"),
            sh("set -o pipefail; [[ -f /a ]]", image=ALPINE),
            sh("(set -o pipefail) 2>/dev/null && set -o pipefail; date", image=DEBIAN),
            sh("echo '[[ source <<<'", image=DEBIAN),
            sh("set -o pipefail; date"),
            mounted("#!/bin/bash\n[[ -f /a ]]\n", image=DEBIAN),
        ],
    ),
    "shell-syntax": (
        [
            sh("for a in b; do date"),
            sh("# (if any)\nfor a in b; do\nif a; then\nb\ndone\nif c; then\nd"),
            sh('if [ "$LOG_LEVEL" = "a"]; then date; fi'),
            sh("if [-f /a ]; then date; fi"),
            sh("report \\\n  --all\n  --once"),
            sh("echo a\r\necho b\r\n"),
            mounted('#!/bin/sh\necho "a\n'),
        ],
        [sh("for a do date; done"), sh("echo $${HOME} $$(date)"), mounted("#!/usr/bin/env python\nif a:\n")],
    ),
    "script-not-executable": (
        [
            mounted("#!/bin/sh\ndate\n", mode=0o644),
            mounted("#!/bin/sh\ndate\n", mode=0o700),
            mounted("#!/bin/sh\ndate\n", "sh", "-c", "/scripts/run.sh", mode=0o444),
            mounted("#!/bin/sh\n", "./run.sh", mode=0o644, workingDir="/scripts"),
            mounted(
                "#!/bin/sh\n", "/run.sh", mode=0o644, mount={"mountPath": "/run.sh", "subPath": "run.sh"}
            ),
            mounted("date\n"),
            mounted("#!/usr/bin/python\r\nprint()\r\n"),
        ],
        [
            mounted("#!/bin/sh\ndate\n"),
            mounted("date\n", "sh", "/scripts/run.sh", mode=0o644),
            mounted("date\n", "sh", "-c", "/scripts/run.sh"),
            mounted("date\n", "sh", "-c", ". /scripts/run.sh", mode=0o644),
        ],
    ),
    "shell-errexit": (
        [mounted("#!/bin/sh\nmigrate\nreport\n"), mounted("#!/bin/sh -e\na\nb\n", "sh", "/scripts/run.sh")],
        [mounted("#!/bin/sh -e\nmigrate\nreport\n"), mounted("a\nb\n", "sh", "-ec", ". /scripts/run.sh")],
    ),
    "shell-pipefail": (
        [mounted("#!/bin/bash\ndump | upload\n"), runs("timeout", "60", "sh", "-c", "dump | upload")],
        [mounted("#!/bin/bash\nset -o pipefail\ndump | upload\n")],
    ),
    "shell-sigterm": ([], [runs("timeout", "60", "sh", "-ec", "a; b") | {"spec": REPLACE}]),
    "no-shell": (
        [
            runs("pg_dump", "|", "gzip"),
            runs("/app/report", '--host="db"'),
            runs("/app/report", "--once;", "/app/upload"),
            runs("/app/report", "--day=$((1 + 2))"),
            runs("/app/report", ">", "/dev/null"),
            runs("/app/report", ">/dev/null"),
            runs("/app/report", "--level=${LOG_LEVEL}"),
            runs("/app/report", "--day", "`date +%F`"),
            runs(args=["--level", "$LOG_LEVEL"]),
            with_tmp(runs("rm", "-f", "/tmp/*.csv")),
        ],
        [
            runs("/app/report", "--level=$(LOG_LEVEL)"),
            runs("find", "/data", "-name", "*.csv", "-exec", "rm", "{}", ";"),
            runs("psql", "-F", "|", "-c", "select $LOG_LEVEL"),
            runs("/app/report", "--match=^a$", "--filter=$name"),
            runs("/entrypoint", "sh", "-c", "report $LOG_LEVEL && upload"),
            runs(args=["report $LOG_LEVEL && upload"]),
        ],
    ),
    "option-with-value": (
        [
            runs(args=["--day 7"]),
            runs("python", "manage.py clearsessions"),
            runs("aws", "s3 ls"),
            runs("curl", "-f", "-X POST", URL),
            runs("/app/report", "--a=1 --b=2"),
        ],
        [
            runs("/app/report", "--title=a b"),
            runs("/app/report", "--extra-args", "--day 7"),
            runs("/app/report", "--extra-args=-a --b"),
            runs("psql", "-c", "-- tidy\nvacuum"),
        ],
    ),
    "shell-arguments": (
        [runs("sh", "-c", "migrate", "report"), runs("sh", "-c", "report", args=["--once"])],
        [runs("sh", "-c", 'exec report "$@"', "--", "--once"), runs("sh", "-c", "report", "sh")],
    ),
    "folded-script": (
        [sh("set -eu /app/report --once"), sh("#!/bin/sh /app/report"), sh("/app/report \\ --once")],
        [sh("set -euo pipefail; report", "bash"), sh("set -e -- a b; report"), sh("report My\\ File")],
    ),
    "does-nothing": (
        [runs(image="busybox"), runs(image="python:3.13"), runs("/bin/sh")],
        [runs(), runs(image="busybox", args=["date"])],
    ),
    "never-exits": (
        [
            sh("while sleep 60; do report; done"),
            runs(image="postgres:17"),
            runs(image="redis:7", args=["--port", "1"]),
            runs("crond", "-f"),
            sh("set -e; while true; do report; sleep 60; done"),
            bash("for ((;;)); do report; sleep 60; done"),
            sh("set -e; while :; do for a in b c; do report && break; done; sleep 60; done"),
            sh("report && tail -f /dev/null"),
            sh("set -e; report; sleep infinity"),
            sh("sleep 10m && report"),
        ],
        [
            runs(image="redis:7", args=["redis-cli", "ping"]),
            sh("sleep 599 && report"),
            bash("for ((i = 0; i < 3; i++)); do report; done"),
            sh("while :; do for a in b c; do report && break 2; done; done"),
            sh("while true; do report && break; sleep 1; done"),
            sh("set -e; tail -f /log & report"),
            runs("sleep", "infinity") | {"spec": {"suspend": True}},
            {"pod": {"initContainers": [container("db", restartPolicy="Always", command=["postgres"])]}},
        ],
    ),
    "image-user": (
        [runs("date", image=image, pod={"securityContext": NO_UID}) for image in (ALPINE, "curlimages/curl")],
        [runs("date", pod={"securityContext": NO_UID}), runs("date", image=ALPINE)],
    ),
    "read-only-write": (
        [
            sh("file=$(mktemp) && report"),
            sh("report >> report.log"),
            sh("mkdir -p /tmp/work"),
            sh('out=/tmp/a-$(date +%F).tgz; tar -czf "$out" /data'),
            sh("cd /tmp && report > a", volumeMounts=[]),
            sh("aws s3 cp s3://a/b /tmp/b"),
            runs("wget", "-qO", "/tmp/a", URL),
            runs("/app/report", "--output=/tmp/a"),
            bash("report | tee /var/log/report-$(date +%F)"),
            runs("curl", "-f", "-o", "/tmp/a", URL),
            sh('report > "$OUT/a"', env=[{"name": "OUT", "value": "/out"}]),
            with_tmp(sh("report > /tmp/a"), readOnly=True),
            with_tmp(sh("report > /tmpfile")),
            mounted("#!/bin/sh\n", "sh", "-ec", "chmod +x /scripts/run.sh; date"),
        ],
        [
            with_tmp(sh("report > /tmp/a-$(date +%F)")),
            with_tmp(sh("cd /tmp && report > a")),
            with_tmp(sh("mktemp")),
            sh("report > /dev/null 2>&1"),
            sh("report >&2"),
            sh('report > "$OUT"'),
            runs("curl", "-f", "-o", "-", URL),
            sh("set -e; touch /tmp/a || true; report"),
        ],
    ),
    "no-api-token": (
        [
            sh("kubectl get pods"),
            runs("helm", "upgrade", "a", "b"),
            runs(image=KUBECTL, args=["get", "pods"]),
            sh("report --auth /var/run/secrets/kubernetes.io/serviceaccount/token"),
        ],
        [
            sh("kubectl get pods", pod=WITH_TOKEN),
            sh("kubectl version --client"),
            sh("kubectl --kubeconfig /etc/remote get pods"),
            sh("aws eks update-kubeconfig && kubectl get pods"),
            sh("kubectl get pods", env=[{"name": "KUBECONFIG", "value": "/etc/remote"}]),
            with_tmp(sh("kubectl get pods"), mountPath="/var/run/secrets/kubernetes.io/serviceaccount"),
        ],
    ),
    "volume-mode": (
        [
            secret_files(NO_FS_GROUP, defaultMode=0o440),
            secret_files(NO_FS_GROUP, items=[{"key": "a", "path": "a", "mode": 0o600}]),
        ],
        [
            secret_files(NO_FS_GROUP),
            secret_files(NO_FS_GROUP | {"fsGroup": 1}, defaultMode=0o400),
            secret_files(NO_UID | {"runAsUser": 10001}, defaultMode=0o440),
        ],
    ),
    "unchecked-error": (
        [
            sh(f"curl -sS -XPOST {URL}"),
            sh(f"curl -s {URL} || {{ echo failed; exit 1; }}"),
            sh(f"if curl -X POST {URL}; then echo sent; else exit 1; fi"),
            sh(f'set -e; answer=$(curl -s {URL}); echo "$answer"'),
            runs(image="curlimages/curl", args=["-s", URL]),
            runs("curl", "-w", "%{http_code}", URL),
            bash(f"curl -sL {URL} | gzip"),
            runs("psql", "-f", "/app/tidy.sql"),
            sh("psql <<SQL\nvacuum;\nSQL\n"),
            runs("sqlcmd", "-Q", "backup"),
            sh(f"post() {{ curl -sXPOST {URL}/$1; }}; post settle"),
            sh(f'set -e; api() {{ curl "$1" "$2"; }}; api --fail {URL}; api -s {URL}'),
            sh(f"post() {{ curl -sXPOST {URL}/$1; }}; main() {{ post settle; }}; main"),
        ],
        [
            runs("curl", "--fail-with-body", URL),
            runs("curl", "-sSLfo", "/dev/null", URL),
            sh(f'test "$(curl -o /dev/null -w "%{{http_code}}" {URL})" = 200'),
            bash(f"curl -s {URL} | grep -q ok"),
            sh(f"set -e; report; curl {URL} || true"),
            sh(f"until curl {URL}; do sleep 1; done"),
            sh(f'api() {{ curl -s "$1" "$2"; }}; api --fail {URL}'),
            sh('set -e; post() { curl -XPOST "$1"; }; report; post http://localhost:15020/quitquitquit'),
            sh(f"ask() {{ curl -s {URL}; }}; ask; ask | grep -q ok"),
            sh(f"ask() {{ curl -s {URL}; }}; until ask; do sleep 1; done"),
            sh(f"ask() {{ curl -s {URL}; }}; unused() {{ ask; }}; report"),
            runs("psql", "-c", "vacuum"),
            runs("psql", "-v", "ON_ERROR_STOP=1", "-f", "/app/tidy.sql"),
        ],
    ),
    "failure-discarded": (
        [
            sh("report || true"),
            sh("set -e\nreport || echo failed\necho done"),
            sh("report || { echo failed; exit 0; }"),
            sh("set -e; prepare; report &"),
            sh("set -e; dump && upload; echo done"),
            sh("set +e; report; exit 0"),
            sh("trap 'exit 0' EXIT; report"),
            sh("report & wait"),
        ],
        [
            sh("report || exit 1"),
            sh("report || { echo failed; exit 1; }"),
            sh("set -e; tidy || true; report"),
            sh("tidy || true; exec report"),
            sh("report & wait $!"),
            sh("report || report"),
            sh("set -e; echo start; dump && upload"),
            sh("set +e; report; code=$?; echo done; exit $code"),
        ],
    ),
    "secret-in-log": (
        [
            runs("sh", "-xc", 'report --token "$API_TOKEN"', env=TOKEN),
            sh("set -o xtrace; report --token $(API_TOKEN)", env=TOKEN),
            sh("set -ex; DB_PASSWORD=$(cat /etc/db); report"),
            sh('echo "using ${API_TOKEN}" >&2; report', env=TOKEN),
            sh("env; report", env=TOKEN),
            sh("say() { echo $API_TOKEN; }; say >&2", env=TOKEN),
            sh("set -e; cat <<EOF\ntoken: ${API_TOKEN}\nEOF\nreport", env=TOKEN),
            sh("set -e; env | sort; report", env=TOKEN),
            with_tmp(sh("echo $API_TOKEN | tee /tmp/token", env=TOKEN)),
            with_tmp(bash("exec > >(tee /tmp/log); echo $API_TOKEN", env=TOKEN)),
            sh("printenv API_TOKEN", env=TOKEN),
            sh("set -x; report $CLIENT_SECRET", envFrom=[{"secretRef": {"name": "api"}}]),
            sh('set -x; report "$(cat /run/secrets/kubernetes.io/serviceaccount/token)"', pod=WITH_TOKEN),
            sh(f'curl -fv -H "Authorization: Bearer $API_TOKEN" {URL}', env=TOKEN),
            runs("curl", "-fv", "-u", "me:$(API_TOKEN)", URL, env=TOKEN),
            mounted("#!/bin/sh -x\nreport $API_TOKEN\n", env=TOKEN),
        ],
        [
            sh("set -e; cat <<'EOF'\nset $API_TOKEN\nEOF\nreport", env=TOKEN),
            with_tmp(sh("set -e; cat <<EOF > /tmp/login\n$API_TOKEN\nEOF\nreport", env=TOKEN)),
            sh("set -x; report", env=TOKEN),
            with_tmp(sh("echo $API_TOKEN | tee /tmp/token >/dev/null", env=TOKEN)),
            with_tmp(sh("exec >/tmp/log; echo $API_TOKEN", env=TOKEN)),
            with_tmp(sh("keep() { echo $API_TOKEN; } >/tmp/token; keep", env=TOKEN)),
            with_tmp(sh("keep() { echo $API_TOKEN; }; exec >/tmp/token; keep", env=TOKEN)),
            with_tmp(sh("keep() { echo $API_TOKEN; }; exec 3>/tmp/token; keep >&3", env=TOKEN)),
            sh("set -x; date; set +x; report $API_TOKEN", env=TOKEN),
            sh("set -x; envsubst '$API_TOKEN'", env=TOKEN),
            sh('echo "${#API_TOKEN} ${API_TOKEN:+set}"', env=TOKEN),
            bash('echo "$API_TOKEN" | login', env=TOKEN),
            with_tmp(sh('echo "$API_TOKEN" > /tmp/token', env=TOKEN)),
            sh(
                "set -x; report $HOST",
                env=[{"name": "HOST", "valueFrom": {"secretKeyRef": {"name": "a", "key": "h"}}}],
            ),
            sh("env A=1 report", env=TOKEN),
        ],
    ),
    "probe-kills-job": (
        [
            runs("pg_dump", livenessProbe={"exec": {"command": ["curl", "-f", "localhost:8080"]}}),
            bash("pg_dump | gzip", startupProbe={"tcpSocket": {"port": 80}}),
            runs("/app/a", livenessProbe=PROBE),
        ],
        [
            runs("/app/report", livenessProbe=PROBE, ports=[{"containerPort": 8080}]),
            runs("pg_dump", livenessProbe={"exec": {"command": ["true"]}}),
            runs("pg_dump", readinessProbe=PROBE),
        ],
    ),
    "calls-localhost": (
        [
            runs("curl", "-f", "http://localhost:8080/run"),
            runs("vacuumdb", "-h", "127.0.0.1"),
            runs("vacuumdb", "app", image="postgres:16"),
        ],
        [
            runs("vacuumdb", "postgres://db/app", image="postgres:16"),
            sh("set -e; proxy & curl -f localhost:8080"),
            sh("report && curl -XPOST localhost:15020/quitquitquit"),
        ],
    ),
    "quoted-variable": (
        [sh(f"curl -f -H 'Authorization: Bearer $API_TOKEN' {URL}", env=TOKEN), sh("day=1; report '${day}'")],
        [
            sh("report \"level '$LOG_LEVEL'\""),
            sh("kubectl exec a -- sh -c 'echo $LOG_LEVEL'", pod=WITH_TOKEN),
            sh("envsubst '$LOG_LEVEL'"),
            sh('rows=$(report "$${LOG_LEVEL}" lock.$$)'),
            sh("report '$other'"),
        ],
    ),
    "unset-variable": (
        [sh("report $LOG_LEVLE"), sh('set -u; wget -O- "$API_URL"', image=ALPINE)],
        [
            sh("report $LOG_LEVEL $APP_HOME"),
            sh('wget -O- "${API_URL:-a}" "$HOME" "$DB_SERVICE_HOST"', image=ALPINE),
            sh('for API_URL in a; do wget -O- "$API_URL"; done', image=ALPINE),
            sh('. /env && wget -O- "$API_URL"', image=ALPINE),
            sh('wget -O- "$API_URL"', image=ALPINE, envFrom=[{"secretRef": {"name": "api"}}]),
        ],
    ),
    "missing-capability": (
        [runs("chroot", "/host", "date"), sh("chown -R 1000 /data")],
        [sh("chown 10001:10001 /data"), sh("set -e; chown 1000 /data || true; report"), runs("mount")],
    ),
    "package-install": (
        [
            sh(f"apk add curl && curl -f {URL}", image=ALPINE),
            sh("apt-get update && report", image=DEBIAN),
            sh("python -m pip install awscli && aws s3 ls", image="python:3.12-slim"),
            with_tmp(sh("npm install -g a && a")),
        ],
        [sh("apk info", image=ALPINE), with_tmp(sh("pip install --target /tmp/lib a && report"))],
    ),
    "asks-for-input": (
        [runs("mysqlcheck", "-p", "$(LOG_LEVEL)"), sh("psql -W -c vacuum", tty=True)],
        [
            sh("psql -W -c vacuum"),
            runs("mysqlcheck", "-p$(LOG_LEVEL)"),
            bash("cat /pw | psql -W -c vacuum", stdin=True),
            runs("psql", "-p", "5432"),
        ],
    ),
    "backup-lost": (
        [
            with_tmp(runs("pg_dump", "-f", "/tmp/a")),
            with_tmp(bash("mysqldump | gzip > /tmp/a-$(date +%F).gz")),
        ],
        [with_tmp(sh("pg_dump > /tmp/a && aws s3 cp /tmp/a s3://a")), sh("pg_dump > /dev/null")],
    ),
    "job-never-starts": (
        [{"job": {"parallelism": 0}}, {"job": {"completions": 0}}, {"job": {"suspend": True}}],
        [
            {"job": {"suspend": True}, "meta": {"labels": {"kueue.x-k8s.io/queue-name": "a"}}},
            {"spec": {"suspend": True}},
        ],
    ),
    "duplicate-env": (
        [variables(("A", "1"), ("B", "1"), ("A", "2"))],
        [variables(("A", "1"), ("A", "1")), variables(("A", "1"), ("A", "$(A),2"))],
    ),
    "env-reference": (
        [
            variables(("URL", "http://$(HOST)")),
            variables(("PATH", "$(PATH):/app")),
            variables(("PATH", "$PATH:/app")),
            variables(("HOST", "db"), ("URL", "http://$HOST/a")),
            runs("/app/report", "--shard=$(JOB_COMPLETION_INDEX)"),
            sh("report --bucket $(BUCKET)"),
            sh("report --lock lock.$$"),
            sh("rows=$(report --level $(LOG_LEVEL))"),
        ],
        [
            variables(("A", "$$(B)"), ("B", "1")),
            variables(("NAME_TEMPLATE", "backup-$(date +%F).tar")),
            variables(("URL", "http://$(HOST)"), envFrom=[{"secretRef": {"name": "db"}}]),
            variables(("URL", "http://$(DB_SERVICE_HOST)")),
            runs("/app/report", "--shard=$(JOB_COMPLETION_INDEX)")
            | {"job": {"completionMode": "Indexed", "completions": 2}},
            sh('report --except "$${EXCEPT:-^$$}"'),
            sh("report $(date) $$$$ # $(NOTE)"),
        ],
    ),
    "misplaced-annotation": (
        [
            {"meta": {"annotations": {"vault.hashicorp.com/role": "report"}}},
            {"meta": {"labels": {"azure.workload.identity/use": "true"}}},
            {"pod_meta": {"annotations": {"eks.amazonaws.com/role-arn": "arn"}}},
        ],
        [
            {place: {"annotations": {"linkerd.io/inject": "disabled"}} for place in ("meta", "pod_meta")},
            {"meta": {"annotations": {"argocd.argoproj.io/sync-wave": "1"}}},
        ],
    ),
    "failure-policy-order": (
        [failure_rules(fail_on("In", 1, 137), IGNORE_DISRUPTIONS)],
        [
            failure_rules(fail_on("In", 42), IGNORE_DISRUPTIONS),
            failure_rules(fail_on("NotIn", 137, 143), IGNORE_DISRUPTIONS),
            failure_rules(fail_on("NotIn", 0)),
        ],
    ),
    "heap-over-limit": (
        [
            variables(("JAVA_TOOL_OPTIONS", "-Xms8m -Xmx1g")),
            runs("node", "--max-old-space-size=4096", "a.js"),
        ],
        [runs("java", "-Xmx96m", env=[{"name": "JAVA_OPTS", "value": "-Xmx1g"}])],
    ),
}
