{{- if include "cronjobs.hasAlerts" . }}
{{- with include "cronjobs.jobs" . | fromJsonArray }}
{{- $name := include "cronjobs.alertsName" $ }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "cronjobs.metadata" (dict "root" $ "name" $name "labels" ($.Values.alerts | default dict).selectorLabels) | nindent 2 }}
spec:
  groups:
    - name: {{ printf "cronproof/%s/%s" $.Release.Namespace $name | toJson }}
      rules:
        {{- include "cronjobs.yaml" (include "cronjobs.rules" (list $ .) | fromJsonArray) | nindent 8 }}
{{- end }}
{{- end }}
