from lint_support import REMOVED

from rule_cases.shapes import UNLIMITED, env, pod_security, resources, volume

CASES = {
    "capabilities": (
        [
            {"security": {"capabilities": {"drop": ["all"]}}},
            {"security": {"capabilities": {"drop": ["ALL"], "add": ["NET_RAW"]}}},
        ],
        [{"security": {"capabilities": {"drop": ["ALL"], "add": ["NET_BIND_SERVICE"]}}}],
    ),
    "empty-dir-limit": (
        [volume(emptyDir={}) | UNLIMITED],
        [
            volume(emptyDir={}),
            volume(emptyDir={"sizeLimit": "1Gi"}) | UNLIMITED,
            volume(emptyDir={"medium": "Memory"}) | UNLIMITED,
        ],
    ),
    "plain-secret": (
        [
            env("PGPASSWORD", "hunter2"),
            env("DB_PASSWORD_PROD", "hunter2"),
            env("DBPASS", "hunter2"),
            env("JAVA_OPTS", "-Ddb.password=hunter2"),
            env("DSN", "root:hunter2@tcp(db)/x"),
            env("AWS_SECRET_ACCESS_KEY", "/" + "aB1" * 13),
            env("apiKey", "k-1234"),
            env("AWS_SECRET_ACCESS_KEY", "abc/def"),
            env("URL", "postgres://app:hunter2@db/x"),
            env("DSN", "host=db password=hunter2"),
            {"container": {"command": ["mysqldump", "-uroot", "-pHunter22", "db"]}},
            {"container": {"command": ["redis-cli"], "args": ["-a", "Hunter22", "save"]}},
        ],
        [
            *(
                env(name, "some-thing")
                for name in (
                    "PASSWORD_FILE",
                    "SECRET_NAME",
                    "TOKEN_URL",
                    "BYPASS",
                    "PWD",
                    "SORT_KEY",
                    "MAX_TOKENS",
                )
            ),
            *(
                env("DB_PASSWORD", value)
                for value in ("", "$(from_secret)", "/run/secrets/db", "vault:secret/db#password", "false")
            ),
            env("WEBHOOK_SECRET", "web-tls"),
            env("PULL_SECRET", "regcred"),
            env("MAX_TOKEN", "4096"),
            env("GOOGLE_APPLICATION_CREDENTIALS", "secrets/sa.json"),
            env("URL", "postgres://app:$(password)@db/x"),
            env("URL", "https://example.com:8443/a@b"),
        ],
    ),
    "pod-security": (
        [
            {"pod": {"hostNetwork": True}},
            volume(hostPath={"path": "/"}),
            pod_security(sysctls=[{"name": "kernel.msgmax", "value": "1"}]),
        ],
        [{"pod": {"hostNetwork": False}}, pod_security(seLinuxOptions={"level": "s0"})],
    ),
    "privilege-escalation": (
        [
            {"security": {"allowPrivilegeEscalation": REMOVED}},
            {"security": {"allowPrivilegeEscalation": True, "privileged": True}},
        ],
        [{"security": {"privileged": REMOVED}}],
    ),
    "read-only-root": ([{"security": {"readOnlyRootFilesystem": REMOVED}}], [{}]),
    "resources": (
        [resources({"cpu": 1, "memory": "1Gi"}, {})],
        [
            resources({}, {"cpu": 1, "memory": "1Gi"}),
            {"container": {"resources": {}}, "pod": UNLIMITED["container"]},
        ],
    ),
    "run-as-non-root": (
        [pod_security(runAsNonRoot=None), {"security": {"runAsUser": 0}}],
        [pod_security(runAsNonRoot=None) | {"security": {"runAsNonRoot": True}}],
    ),
    "seccomp": (
        [pod_security(seccompProfile=None), {"security": {"seccompProfile": {"type": "Unconfined"}}}],
        [pod_security(seccompProfile=None) | {"security": {"seccompProfile": {"type": "RuntimeDefault"}}}],
    ),
    "service-account-token": (
        [{"pod": {"serviceAccountName": REMOVED, "automountServiceAccountToken": REMOVED}}],
        [{"pod": {"automountServiceAccountToken": True}}, {"pod": {"serviceAccountName": REMOVED}}],
    ),
}
