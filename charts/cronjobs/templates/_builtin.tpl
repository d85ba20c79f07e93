{{/* The three billing jobs of values.yaml: nobody gets them unasked, and nobody loses them unasked. */}}

{{/* Their names, separated by spaces. */}}
{{- define "cronjobs.builtin" -}}
cost-settlement-dispatcher cost-settlement-processor offboarding-retention-expiry
{{- end -}}

{{/* (ROOT) Refuses values that leave open whether a built-in job should run. */}}
{{- define "cronjobs.checkBuiltinChoice" -}}
  {{- $builtin := include "cronjobs.builtin" . | splitList " " -}}
  {{- $added := list -}}
  {{- $undecided := list -}}
  {{- range $name, $own := .Values.jobs -}}
    {{- if not (kindIs "map" $own) -}}
    {{- else if not (has $name $builtin) -}}
      {{- if ne (toString $own.enabled) "false" -}}{{- $added = append $added $name -}}{{- end -}}
    {{- else if kindIs "invalid" $own.enabled -}}
      {{- $undecided = append $undecided $name -}}
    {{- end -}}
  {{- end -}}
  {{- $choice := toString .Values.builtinJobs -}}
  {{- $byDefault := toString (.Values.defaults | default dict).enabled -}}
  {{- if or (not $undecided) (eq $byDefault "false") -}}
  {{- else if and $added (kindIs "invalid" .Values.builtinJobs) -}}
    {{- fail (printf "these values add the job %s. Should the chart's built-in billing jobs run beside it? Set builtinJobs: false for no, or builtinJobs: true for yes" (first $added)) -}}
  {{- else if and (eq $choice "false") (eq $byDefault "true") -}}
    {{- fail "builtinJobs: false turns the built-in billing jobs off, and defaults.enabled: true turns them on. Remove one of the two" -}}
  {{- else if eq $choice "false" -}}
    {{- range $undecided -}}{{- include "cronjobs.checkNotDeleted" (list $ .) -}}{{- end -}}
  {{- end -}}
{{- end -}}

{{/*
(list ROOT NAME) The environment files of chart 0.1.0 kept the built-in jobs on beside `builtinJobs: false`,
so the same values would now delete them.
*/}}
{{- define "cronjobs.checkNotDeleted" -}}
  {{- $root := index . 0 -}}
  {{- $name := index . 1 -}}
  {{- $fullName := include "cronjobs.fullName" (list $root (merge (dict "name" $name) (get $root.Values.jobs $name))) -}}
  {{- $labels := dict -}}
  {{- if $root.Release.IsUpgrade -}}
    {{- $labels = dig "metadata" "labels" dict (lookup "batch/v1" "CronJob" $root.Release.Namespace $fullName) -}}
  {{- end -}}
  {{- if and (eq (get $labels "app.kubernetes.io/instance") $root.Release.Name) (hasSuffix "-0.1.0" (get $labels "helm.sh/chart")) -}}
    {{- fail (printf "this upgrade would delete the CronJob %s. Set builtinJobs: true to keep the built-in jobs, or jobs.%s.enabled: false to delete this one" $fullName $name) -}}
  {{- end -}}
{{- end -}}
