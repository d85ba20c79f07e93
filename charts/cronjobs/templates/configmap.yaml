{{- range $job := include "cronjobs.jobs" . | fromJsonArray }}
{{- range $suffix, $data := dict "env" .config "files" .files }}
{{- if $data }}
---
apiVersion: v1
kind: ConfigMap
{{- /* Not last: Helm trims the end of a document, and with it a file's final newline. */}}
data:
  {{- include "cronjobs.yaml" $data | nindent 2 }}
metadata:
  {{- include "cronjobs.metadata" (dict "root" $ "job" $job "name" (print $job.fullName "-" $suffix)) | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}
