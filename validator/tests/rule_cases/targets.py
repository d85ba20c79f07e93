"""The notes about targets."""

from lint_support import CLEAN_TEXT, cronjob

from rule_cases.shapes import Files

GENERATED = {
    "job.yaml": [cronjob()],
    "kustomization.yaml": "{resources: [job.yaml], secretGenerator: [{name: a, envs: [.env]}]}",
}
CHART = {
    "c/Chart.yaml": "{apiVersion: v2, name: c, version: 1.0.0}",
    "c/templates/job.yaml": "{{- if .Values.enabled }}\n" + CLEAN_TEXT + "{{- end }}",
}

CASES = {
    "unchecked-cronjob": (
        [Files({"main.jsonnet": "k.batch.v1.cronJob.new('a')"})],
        [Files({"main.jsonnet": "{resources: ['cronjobs']}"})],
    ),
    "not-rendered": (
        [Files({"kustomization.yaml": "resources: [https://example.com/base.yaml]"})],
        [Files({"kustomization.yaml": "resources: []"})],
    ),
    "render-error": (
        [Files(CHART | {"c/templates/other.yaml": "{{ oops }}", "c/values.yaml": "enabled: true"})],
        [Files({"c/Chart.yaml": CHART["c/Chart.yaml"], "c/templates/other.yaml": "{{ oops }}"})],
    ),
    "switched-off": ([Files(CHART)], [Files(CHART | {"c/values-prod.yaml": "enabled: true"})]),
    "stand-in-file": ([Files(GENERATED | {".gitignore": ".env"})], [Files(GENERATED | {".env": "A=b"})]),
}
