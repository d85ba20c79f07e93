{{/* (ROOT) What the install notes say about values that may not do what the user meant. */}}
{{- define "cronjobs.valueNotes" -}}
  {{- $unread := pick (.Values.global | default dict) "imageRegistry" "imagePullSecrets" "labels" "commonLabels" -}}
  {{- if and (values $unread | compact) (kindIs "invalid" .Values.useGlobal) }}

These jobs do not use global.{{ keys $unread | sortAlpha | join ", global." }}. To change that, set useGlobal: true.
  {{- end -}}
{{- end -}}

{{/* (JOBS) The Secrets without which a Pod of these jobs cannot start, as a JSON list. */}}
{{- define "cronjobs.neededSecrets" -}}
  {{- $references := list -}}
  {{- range . -}}
    {{- $pod := include "cronjobs.podSpec" . | fromYaml -}}
    {{- range concat $pod.containers ($pod.initContainers | default list) -}}
      {{- range .envFrom -}}{{- $references = append $references .secretRef -}}{{- end -}}
      {{- range .env -}}{{- $references = append $references (dig "valueFrom" "secretKeyRef" nil .) -}}{{- end -}}
    {{- end -}}
    {{- range $pod.volumes -}}
      {{- $references = append $references .secret -}}
      {{- range dig "projected" "sources" list . -}}{{- $references = append $references .secret -}}{{- end -}}
    {{- end -}}
    {{- $references = concat $references ($pod.imagePullSecrets | default list) -}}
  {{- end -}}
  {{- $names := list -}}
  {{- range compact $references -}}
    {{- if not .optional -}}{{- $names = append $names (.name | default .secretName) -}}{{- end -}}
  {{- end -}}
  {{- uniq $names | sortAlpha | toJson -}}
{{- end -}}
