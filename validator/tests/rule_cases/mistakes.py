from lint_support import REMOVED, container, cronjob

from rule_cases.shapes import PROXY, REPLACE, Files, beside, config, env, indexed, resources, schedule, script

POD_DEADLINE_ALONE = {"pod": {"activeDeadlineSeconds": 100}, "job": {"activeDeadlineSeconds": REMOVED}}

CASES = {
    "backoff-limit": (
        [{"job": {"backoffLimit": REMOVED}}],
        [{"job": {"backoffLimit": 0}}, indexed(backoffLimit=REMOVED, backoffLimitPerIndex=1)],
    ),
    "deadline-over-interval": (
        [
            {"spec": {"schedule": "*/5 * * * *"}},
            {"spec": {"schedule": "0,5 3 * * *", **REPLACE}},
            {"spec": {"schedule": "@every 5m"}},
            {"spec": {"schedule": "*/10 * * * *"}},
        ],
        [
            {"spec": {"schedule": "*/10 * * * *"}, "job": {"activeDeadlineSeconds": 570}},
            {"spec": {"schedule": "*/5 * * * *", "concurrencyPolicy": "Allow"}},
        ],
    ),
    "failure-erased": (
        [{"job": {"ttlSecondsAfterFinished": 0}}, {"job": {"ttlSecondsAfterFinished": 3600}}],
        [
            {"job": {"ttlSecondsAfterFinished": 86400}, "spec": {"schedule": "@monthly"}},
            {"job": {"ttlSecondsAfterFinished": 3600}, "spec": {"schedule": "@hourly"}},
        ],
    ),
    "memory-unit": (
        [resources({"cpu": 1}, {"memory": "512m"}), resources({"cpu": 1}, {"memory": 512})],
        [resources({"cpu": "512m"}, {"memory": "1288490188800m"}), resources({"cpu": 1}, {"memory": "512M"})],
    ),
    "pod-only-deadline": (
        [Files({"job.yaml": [cronjob(**POD_DEADLINE_ALONE)], **config(rules={"active-deadline": "off"})})],
        [{"pod": {"activeDeadlineSeconds": 100}}],
    ),
    "invalid-grace": (
        [{"meta": {"annotations": {"cronproof/grace-seconds": text}}} for text in ("1h", "", "-5")],
        [{"meta": {"annotations": {"cronproof/grace-seconds": "5400"}}}],
    ),
    "replace-grace": (
        [{"spec": REPLACE, "pod": {"terminationGracePeriodSeconds": 1}}],
        [{"spec": REPLACE}, {"pod": {"terminationGracePeriodSeconds": 0}}],
    ),
    "restart-on-failure": ([{"pod": {"restartPolicy": "OnFailure"}}], [{}]),
    "retries-exceed-deadline": (
        [{"job": {"backoffLimit": 6}}, {"job": {"activeDeadlineSeconds": 0}}],
        [
            {"job": {"backoffLimit": 5}},
            {"job": {"backoffLimit": 2**31 - 1}},
            {"job": {"backoffLimit": 10, "parallelism": 5}},
        ],
    ),
    "schedule-both-days": (
        [schedule("0 4 1 * 1"), schedule("0 4 1-31 * fri")],
        [schedule("0 4 1 * *"), schedule("0 4 ? * 1"), schedule("0 4 */1 * 1")],
    ),
    "schedule-clock-change": (
        [
            schedule("30 1 * * *", "America/New_York"),
            schedule("0 */2 * * *", "Europe/Berlin"),
            schedule("0 9 * * *", "Australia/Lord_Howe"),
        ],
        [
            schedule("30 2 * * 1-5", "Europe/Berlin"),
            schedule("0 3 * * *", "Europe/Berlin"),
            schedule("0 * * * *", "Europe/Berlin"),
            schedule("0 0 * * *", "America/Sao_Paulo"),
            schedule("30 2 * 6 *", "Europe/Berlin"),
        ],
    ),
    "schedule-never": (
        [schedule("0 0 31 4,6 *"), schedule(", * * * *")],
        [schedule("0 0 29 2 *"), schedule("0 0 31 2 *", suspend=True)],
    ),
    "schedule-step": (
        [
            schedule(text)
            for text in (
                "*/7 * * * *",
                "*/90 * * * *",
                "0 */5 * * *",
                "0 */36 * * *",
                "0 0 */14 * *",
                "0 0 1 */5 *",
                "@every 10s",
            )
        ],
        [
            schedule(text)
            for text in (
                "*/15 * * * *",
                "5/15 * * * *",
                "*/60 * * * *",
                "0 */24 * * *",
                "0 9-17/3 * * *",
                "0,45 * * * *",
                "0 0 1 */3 *",
                "0 0 */1 * *",
                "@every 5m",
            )
        ],
    ),
    "schedule-wildcard": (
        [
            schedule(text)
            for text in (
                "*/1 5 * * *",
                "* */2 * * *",
                "* 0,12 * * *",
                "* * * * 0",
                "* * 1 * *",
                "0 * 1 * *",
                "0 0 * */3 *",
            )
        ],
        [
            schedule(text)
            for text in (
                "* * * * *",
                "* 9-17 * * 1-5",
                "0-59 5 * * *",
                "*/5 5 * * *",
                "0 * * * 0",
                "* * * * 1-5",
                "0 0 * 12 *",
            )
        ],
    ),
    "shell-errexit": ([script("migrate; report")], [script("migrate && report")]),
    "shell-pipefail": (
        [script("dump | upload")],
        [{"container": {"command": ["bash", "-o", "pipefail", "-c", "dump | upload"]}}],
    ),
    "shell-sigterm": (
        [script("set -e; migrate; report; echo done", spec=REPLACE)],
        [
            script("set -e; migrate; report"),
            script("set -e; migrate; exec report", spec=REPLACE),
            script("set -e; a; b", spec=REPLACE, pod={"shareProcessNamespace": True}),
        ],
    ),
    "short-starting-deadline": (
        [
            {"spec": {"startingDeadlineSeconds": 0}},
            {"spec": {"startingDeadlineSeconds": 10}},
            schedule("@every 1h"),
        ],
        [{"spec": {"startingDeadlineSeconds": 20}}, schedule("@every 1h", startingDeadlineSeconds=3600)],
    ),
    "sidecar-never-exits": (
        [
            beside(image=PROXY),
            beside(restartPolicy="Always"),
            {"pod_meta": {"labels": {"sidecar.istio.io/inject": "true"}}},
            {"pod_meta": {"annotations": {"linkerd.io/inject": "enabled"}}},
        ],
        [
            beside(),
            {"container": {"image": PROXY}},
            {"pod": {"initContainers": [container("proxy", image=PROXY, restartPolicy="Always")]}},
            beside(image=PROXY, args=["--quitquitquit"]),
            {"pod_meta": {"annotations": {"sidecar.istio.io/inject": "false"}}},
            {
                "pod_meta": {
                    "annotations": {
                        "sidecar.istio.io/inject": "true",
                        "sidecar.istio.io/nativeSidecar": "true",
                    }
                }
            },
        ],
    ),
    "ttl": ([{"job": {"ttlSecondsAfterFinished": REMOVED}}], [{}]),
    "tz-mismatch": (
        [env("TZ", "Europe/London")],
        [
            env("TZ", "UTC"),
            env("TZ", ":/etc/localtime"),
            env("TZ", "US/Eastern") | schedule("0 9 * * *", "America/New_York"),
        ],
    ),
}
