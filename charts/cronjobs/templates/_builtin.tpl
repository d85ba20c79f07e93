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
  {{- if not $undecided -}}
  {{- else if eq $byDefault "false" -}}
    {{- range $undecided -}}{{- include "cronjobs.checkNotDeleted" (list $ . "Set `enabled: true` on each") -}}{{- end -}}
  {{- else if and $added (kindIs "invalid" .Values.builtinJobs) -}}
    {{- fail (printf "these values add the job %s. Should the chart's built-in billing jobs run beside it? Set builtinJobs: false for no, or builtinJobs: true for yes" (first $added)) -}}
  {{- else if and (eq $choice "false") (eq $byDefault "true") -}}
    {{- fail "builtinJobs: false turns the built-in billing jobs off, and defaults.enabled: true turns them on. Remove one of the two" -}}
  {{- else if eq $choice "false" -}}
    {{- range $undecided -}}{{- include "cronjobs.checkNotDeleted" (list $ . "Set builtinJobs: true") -}}{{- end -}}
  {{- end -}}
{{- end -}}

{{/*
(list ROOT NAME REMEDY) The environment files of chart 0.1.0 kept the built-in jobs on beside `builtinJobs: false`
or `defaults.enabled: false`, so the same values would now delete them. Flux adds a revision to the version.
*/}}
{{- define "cronjobs.checkNotDeleted" -}}
  {{- $root := index . 0 -}}
  {{- $name := index . 1 -}}
  {{- $fullName := include "cronjobs.fullName" (list $root (merge (dict "name" $name) (get $root.Values.jobs $name))) -}}
  {{- $labels := dict -}}
  {{- if $root.Release.IsUpgrade -}}
    {{- $labels = dig "metadata" "labels" dict (lookup "batch/v1" "CronJob" $root.Release.Namespace $fullName) -}}
  {{- end -}}
  {{- if and (eq (get $labels "app.kubernetes.io/instance") $root.Release.Name) (regexMatch `-0\.1\.0([_+]|$)` (get $labels "helm.sh/chart")) -}}
    {{- fail (printf "this upgrade would delete the CronJob %s. %s to keep the built-in jobs, or set jobs.%s.enabled: false to delete this one" $fullName (index . 2) $name) -}}
  {{- end -}}
{{- end -}}
