{{- range $job := include "cronjobs.jobs" . | fromJsonArray }}
{{- range $name, $claim := .persistentVolumeClaims }}
{{- $annotations := .annotations | default dict }}
{{- if dig "keep" true $claim }}
{{- $_ := set $annotations "helm.sh/resource-policy" "keep" }}
{{- end }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "cronjobs.metadata" (dict "root" $ "job" $job "name" (print $job.fullName "-" $name) "annotations" $annotations) | nindent 2 }}
spec:
  accessModes: {{ .accessModes | default (list "ReadWriteOnce") | toJson }}
  {{- if hasKey $claim "storageClassName" }}
  storageClassName: {{ .storageClassName | quote }}
  {{- end }}
  resources:
    requests:
      storage: {{ toJson .size }}
{{- end }}
{{- end }}
