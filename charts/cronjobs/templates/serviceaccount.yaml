{{- range include "cronjobs.jobs" . | fromJsonArray }}
{{- if not .serviceAccountName }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- include "cronjobs.metadata" (dict "root" $ "job" . "name" .fullName "annotations" .serviceAccountAnnotations) | nindent 2 }}
automountServiceAccountToken: false
{{- end }}
{{- end }}
