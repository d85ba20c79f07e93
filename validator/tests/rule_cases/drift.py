from lint_support import DIGEST, cronjob

from rule_cases.commands import IGNORE_DISRUPTIONS, failure_rules, runs, sh, with_tmp
from rule_cases.neighbours import among, service, thing, under_flux, workload
from rule_cases.shapes import Files, config, env

FROM_SECRET = {"envFrom": [{"secretRef": {"name": "app"}}]}
SETTINGS = runs("/app/report", envFrom=[{"configMapRef": {"name": "settings"}}])
HASHED = thing("ConfigMap", "settings-7g4k9h2m6c", data={"a": "b"})
NEVER_MATCHES = {"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget", "status": "False"}]}
PRIVILEGED = thing(
    "Namespace", "jobs", metadata={"labels": {"pod-security.kubernetes.io/enforce": "privileged"}}
)


def twin(image="registry.example.com/team/report:2", **fields):
    deployment = workload(image=image)
    deployment["spec"]["template"]["spec"]["containers"][0] |= fields
    return deployment


def calling(host, *objects):
    named = service(port=8025)
    named["metadata"]["name"] = "inbox-ui"
    return among(runs("curl", "-f", f"http://{host}/run"), named, *objects)


def on_the_host(url, **pod):
    changes = env("API", url) | {"pod": {"hostNetwork": True, **pod}}
    return Files({"job.yaml": [cronjob(**changes), service()]} | config(rules={"pod-security": "off"}))


def chart(values, text="{{ .Values.job.setting }}", **more):
    """`text` becomes the value of the variable SETTING."""
    template = cronjob(**env("SETTING", text), spec={"schedule": "{{ .Values.job.schedule }}"})
    return Files(
        {
            "Chart.yaml": "{apiVersion: v2, name: report, version: 1.0.0}",
            "templates/job.yaml": [template],
            "values.yaml": f"job:\n  schedule: 30 4 * * *\n  {values}\n",
            **more,
        }
    )


CASES = {
    "missing-environment": (
        [among({}, twin(**FROM_SECRET)), among(SETTINGS, twin(**FROM_SECRET))],
        [
            among({"container": FROM_SECRET}, twin(**FROM_SECRET)),
            among({}, twin(f"registry.example.com/team/other@{DIGEST}", **FROM_SECRET)),
            among({}, twin(**FROM_SECRET), twin()),
            among(runs("curl", "-f", "https://example.com"), twin(**FROM_SECRET)),
        ],
    ),
    "misnamed-neighbour": (
        [calling("inbox-http:8025"), calling("inbx-ui.jobs.svc:8025"), among(SETTINGS, HASHED)],
        [
            calling("inbox-ui:8025"),
            calling("inbox-rw:8025"),
            calling("inbox-db:5432"),
            calling("inbox-http.other.svc:8025"),
            calling("inbox-http:8025", twin("other", args=["--mail=inbox-http:8025"])),
            among(SETTINGS, HASHED, thing("ConfigMap", "settings", data={"a": "b"})),
            among(SETTINGS, thing("ConfigMap", "settings-production", data={"a": "b"})),
        ],
    ),
    "host-network-dns": (
        [on_the_host("http://api.shop.svc"), on_the_host("http://web", dnsPolicy="Default")],
        [on_the_host("http://example.com"), on_the_host("http://web", dnsPolicy="ClusterFirstWithHostNet")],
    ),
    "flux-variable": (
        [under_flux(sh('report "${KUBERNETES_SERVICE_HOST}"'))],
        [under_flux(sh('report "${HOSTNAME}"'), substitute={"HOSTNAME": "north"})],
    ),
    "pod-security": ([], [among({"pod": {"hostPID": True}}, PRIVILEGED)]),
    "failure-policy-order": (
        [failure_rules(NEVER_MATCHES)],
        [failure_rules(NEVER_MATCHES, IGNORE_DISRUPTIONS)],
    ),
    "volume-mode": (
        [with_tmp(sh("chmod 700 /tmp/ && report"))],
        [
            with_tmp(sh("chmod 700 /tmp/own && report")),
            with_tmp(sh("set -e; chmod 700 /tmp || true; report")),
        ],
    ),
    "retyped-value": (
        [chart(f"setting: {text}") for text in ("0640", "1.10", "NO", "123456789012")],
        [
            chart('setting: "0640"'),
            chart("setting: !!str 1.10"),
            chart("setting: True"),
            chart("setting: 123456789012", "{{ int64 .Values.job.setting }}"),
            chart("setting: true\nother: {enabled: yes}"),
        ],
    ),
    "unread-value": (
        [
            chart("setting: a\n  concurrencyPolicy: Replace"),
            chart("setting: a\n  setings: b"),
            chart("setting: a\nnodeSelector: {pool: batch}"),
        ],
        [
            chart("setting: a\n  concurrencyPolicy: Forbid"),
            chart("setting: a\nnodeSelector: {}\nweb: {replicas: 2}"),
            chart(
                "setting: a\nnodeSelector: {pool: batch}",
                **{"templates/_a.tpl": "{{ .Values.nodeSelector }}"},
            ),
        ],
    ),
}
