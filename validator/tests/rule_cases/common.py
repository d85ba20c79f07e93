"""Spellings that are common in real repositories, each beside its sound neighbour."""

from lint_support import DIGEST, container

from rule_cases.commands import TOKEN, URL, mounted, runs, sh, variables
from rule_cases.neighbours import allowed, among, key_of, policy, service, thing

RESTART = "kubectl rollout restart deploy/web"
PROXY = container(name="proxy", image=f"gcr.io/cloud-sql-connectors/cloud-sql-proxy:2@{DIGEST}")
HOME = {"image": "alpine:3.20", "env": []}
AS_FOR_THE_SERVER = {"image": "postgres:17", "env": [TOKEN[0] | {"name": "POSTGRES_PASSWORD"}]}
CUT_OFF = thing("Namespace", "jobs"), policy(egress=[])
MERGED = thing("ExternalSecret", spec={"target": {"creationPolicy": "Merge"}})
CALICOS = thing("GlobalNetworkPolicy") | {"apiVersion": "projectcalico.org/v3"}
BY_PARTS = variables(("API_URL", "http://web"), ("API_PORT", "8080"))
TWIN = service(port=5432) | {"metadata": {"name": "db-nodeport", "namespace": "jobs"}}

CASES = {
    "failure-discarded": (
        [
            sh("if /app/report; then echo done; else echo failed; fi"),
            sh(f"set -e; for try in 1 2; do curl -fX POST {URL} && break; sleep 5; done"),
            sh(f"curl -f {URL}?task=a&day=1"),
            sh("set -e\naws s3 cp /a s3://b && echo sent\n/app/report"),
            sh("set -e\nif [ -f a.gz ]; then\n  gzip -t a.gz && echo sound\n  echo checked\nfi\n/app/report"),
        ],
        [
            sh("if /app/report; then echo done; else exit 1; fi"),
            sh(f"if curl -f {URL}; then echo up; fi"),
            sh('set -e\naws s3 cp /a s3://b && echo sent\n[ -n "$(aws s3 ls s3://b/a)" ]'),
            sh("set -e\ngzip -t a.gz && echo sound\nzcat a.gz; tar -tzf a.gz"),
            sh("set -e\nrsync -a /a nas: && echo sent\nrsync -a /a nas:"),
            sh("set -e\ngzip -t a.gz && echo sound || exit 1\n/app/report"),
            sh("set -e; die() { exit 1; }; aws s3 cp a s3://b || die; rm a"),
        ],
    ),
    "missing-permission": (
        [
            allowed("kubectl rollout status deploy/web", "apps", "deployments", "get watch"),
            allowed(f"if ! {RESTART}; then exit 1; fi", "apps", "deployments", "get"),
            allowed("echo a | xargs kubectl delete pod", "", "pods", "get list"),
        ],
        [
            allowed("echo a | xargs kubectl delete pod", "", "pods", "delete", resourceNames=["a"]),
            allowed("if kubectl get deploy web; then echo there; fi", "", "pods", "get"),
        ],
    ),
    "read-only-write": (
        [sh("mkdir -p ~/.kube", **HOME), sh(f"cd /tmp && wget {URL}", **HOME)],
        [sh("mkdir -p ~/.kube"), sh(f"wget -O - {URL}", **HOME)],
    ),
    "script-not-executable": ([mounted("date", "sh", "/run.sh", mount={"mountPath": "/run.sh"})], []),
    "sidecar-never-exits": (
        [{"pod": {"initContainers": [PROXY]}}],
        [{"pod": {"initContainers": [PROXY | {"restartPolicy": "Always"}]}}],
    ),
    "never-exits": (
        [sh("while [ $(redis-cli LASTSAVE) -eq $(redis-cli LASTSAVE) ]; do sleep 1; done")],
        [sh("while [ $(redis-cli LASTSAVE) -eq $(cat /before) ]; do sleep 1; done")],
    ),
    "plain-secret": (
        [],
        [
            runs("/app/report", "--config-secret=backup-restic-config"),
            runs("openssl", "enc", "-pass", "pass:"),
            variables(("GSM_SLACK_SECRET", "slack-webhook"), ("ROTATED_SECRET_KEY", "database/password")),
        ],
    ),
    "unset-variable": (
        [sh("psql -h db -c vacuum", **AS_FOR_THE_SERVER)],
        [
            sh('PGPASSWORD="$POSTGRES_PASSWORD" psql -h db -c vacuum', **AS_FOR_THE_SERVER),
            sh('psql "$PGDATABASE" -c vacuum', **AS_FOR_THE_SERVER),
            sh("psql -h /var/run/postgresql -c vacuum", **AS_FOR_THE_SERVER),
            sh(
                'psql -h db "$DB_URL"',
                image="postgres:17",
                env=[TOKEN[0] | {"name": name} for name in ("POSTGRES_PASSWORD", "DB_URL")],
            ),
        ],
    ),
    "env-reference": (
        [sh("set -e; for N in A B; do eval KEY=\\$$N; /app/report $KEY; done")],
        [sh("set -e; for N in A B; do eval KEY=\\${$N}; /app/report $KEY; done")],
    ),
    "quoted-variable": (
        [],
        [
            sh("git -c credential.helper='!echo password=$API_TOKEN' pull", env=TOKEN),
            sh("remote='ssh nas'; $remote 'send $API_TOKEN'", env=TOKEN),
        ],
    ),
    "network-policy": ([], [among(runs("curl", "-f", URL), *CUT_OFF, CALICOS)]),
    "missing-key": ([], [among(key_of(), thing("Secret", data={"b": "YQ=="}), MERGED)]),
    "service-port": ([], [among(BY_PARTS, service(port=8080))]),
    "misnamed-neighbour": ([], [among(runs("pg_isready", "-h", "db"), TWIN)]),
    "secret-in-log": ([sh('exec 3>&1; echo "$API_TOKEN" >&3', env=TOKEN)], []),
}
