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
{{- else if and (ne (toString (.Values.alerts | default dict).enabled) "false") (include "cronjobs.jobs" . | fromJsonArray) }}
{{- /* `helm template` and Argo CD never show the notes, so an object has to say it. */}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "cronjobs.metadata" (dict "root" . "name" (print (include "cronjobs.alertsName" .) "-has-no-alerts")) | nindent 2 }}
data:
  WARNING: >-
    This release has no alerts, because Helm did not see the PrometheusRule CRD. If the cluster has it, set
    alerts.enabled to true. Otherwise load alerts/rules.yaml into Prometheus, and set alerts.enabled to false.
{{- end }}
