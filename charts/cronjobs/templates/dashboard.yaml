{{- $dashboard := (.Values.alerts | default dict).dashboard | default dict }}
{{- if and $dashboard.enabled (ne (toString .Values.enabled) "false") }}
apiVersion: v1
kind: ConfigMap
data:
  cronproof.json: |
    {{- .Files.Get "files/dashboard.json" | trim | nindent 4 }}
metadata:
  {{- include "cronjobs.metadata" (dict "root" . "name" (print (include "cronjobs.alertsName" .) "-dashboard") "labels" $dashboard.labels "annotations" $dashboard.annotations) | nindent 2 }}
{{- end }}
