{{- range include "cronjobs.jobs" . | fromJsonArray }}
{{- if .rbacRules }}
{{- $metadata := include "cronjobs.metadata" (dict "root" $ "job" . "name" .fullName) }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  {{- $metadata | nindent 2 }}
rules:
  {{- include "cronjobs.yaml" .rbacRules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  {{- $metadata | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .fullName | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ .serviceAccountName | default .fullName | quote }}
    namespace: {{ $.Release.Namespace | quote }}
{{- end }}
{{- end }}
