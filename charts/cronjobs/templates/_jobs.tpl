{{/*
(ROOT) Every enabled job as a JSON list, sorted by name. All other templates start here:

  range include "cronjobs.jobs" . | fromJsonArray

An entry holds the job's settings merged over `defaults` and checked, with the derived deadlines
filled in, plus `name` (its key in `jobs`) and `fullName` (the CronJob's name).
Numbers come out of JSON as floats: write them with `int64` or `toYaml`.
*/}}
{{- define "cronjobs.jobs" -}}
  {{- $root := . -}}
  {{- $builtin := list "cost-settlement-dispatcher" "cost-settlement-processor" "offboarding-retention-expiry" -}}
  {{- $jobs := list -}}
  {{- range $name, $own := .Values.jobs -}}
    {{- if and (kindIs "map" $own) (ne (toString $root.Values.enabled) "false") -}}
      {{- $job := dict "name" $name "enabled" (or (not (has $name $builtin)) (ne (toString $root.Values.builtinJobs) "false")) -}}
      {{- include "cronjobs.mergeSettings" (list $job ($root.Values.defaults | default dict)) -}}
      {{- include "cronjobs.mergeSettings" (list $job $own) -}}
      {{- /* Of a disabled job too: a misspelt name would leave the real one running. */ -}}
      {{- if not $job.schedule -}}
        {{- fail (printf "jobs.%s.schedule is required (to change an existing job, check the spelling of its name)" $name) -}}
      {{- end -}}
      {{- if $job.enabled -}}
        {{- include "cronjobs.checkJob" (list $job $own) -}}
        {{- $_ := set $job "fullName" (include "cronjobs.fullName" (list $root $job)) -}}
        {{- include "cronjobs.deriveTiming" $job -}}
        {{- include "cronjobs.resolveContainers" (list $root $job) -}}
        {{- include "cronjobs.stringify" (list $job (print "jobs." $name) (list
            "config" "files" "nodeSelector" "labels" "annotations" "jobLabels" "jobAnnotations"
            "podLabels" "podAnnotations" "serviceAccountAnnotations")) -}}
        {{- $jobs = append $jobs $job -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- include "cronjobs.checkNames" $jobs -}}
  {{- toJson $jobs -}}
{{- end -}}

{{/* The settings that no job goes without, separated by spaces. */}}
{{- define "cronjobs.essentials" -}}
timeZone concurrencyPolicy successfulJobsHistoryLimit failedJobsHistoryLimit restartPolicy resources securityContext podSecurityContext
{{- end -}}

{{/* (list TARGET SETTINGS) `cronjobs.merge`, with the exceptions for a job's or container's settings. */}}
{{- define "cronjobs.mergeSettings" -}}
  {{- $target := index . 0 -}}
  {{- $settings := omit (index . 1) -}}
  {{- /* `securityContext:` with its lines commented out is a null, and must not undo the hardening. */ -}}
  {{- range append (include "cronjobs.essentials" . | splitList " ") "enabled" -}}
    {{- if kindIs "invalid" (index $settings .) -}}{{- $_ := unset $settings . -}}{{- end -}}
  {{- end -}}
  {{- /* A variable has one source, so it is replaced whole. */ -}}
  {{- range $name, $_ := $settings.env -}}
    {{- $_ := unset ($target.env | default dict) $name -}}
  {{- end -}}
  {{- /* Like `env`, this adds: a job's own Secret must not hide the common ones. */ -}}
  {{- if and $target.envFrom $settings.envFrom -}}
    {{- $_ := set $settings "envFrom" (concat $target.envFrom $settings.envFrom) -}}
  {{- end -}}
  {{- include "cronjobs.merge" (list $target $settings) -}}
{{- end -}}

{{/* (list ROOT JOB) Resolves the images of JOB, and gives its init containers and sidecars what they inherit. */}}
{{- define "cronjobs.resolveContainers" -}}
  {{- $root := index . 0 -}}
  {{- $job := index . 1 -}}
  {{- $path := print "jobs." $job.name -}}
  {{- $image := dict -}}
  {{- include "cronjobs.merge" (list $image $root.Values.image) -}}
  {{- include "cronjobs.resolveImage" (list $job $image $path) -}}
  {{- include "cronjobs.stringify" (list $job $path (list "command" "args" "env")) -}}
  {{- range $kind := list "sidecars" "initContainers" -}}
    {{- $containers := list -}}
    {{- range $index, $own := index $job $kind -}}
      {{- $at := printf "%s.%s[%d]" $path $kind $index -}}
      {{- $container := pick $job "resources" "securityContext" "imagePullPolicy" (ternary "env" "" (eq (toString $own.inherit) "true")) | deepCopy -}}
      {{- if eq $kind "sidecars" -}}
        {{- $_ := set $container "resources" (include "cronjobs.sidecarResources" (list $root $job) | fromJson) -}}
      {{- end -}}
      {{- include "cronjobs.mergeSettings" (list $container $own) -}}
      {{- include "cronjobs.resolveImage" (list $container $job.image $at) -}}
      {{- include "cronjobs.stringify" (list $container $at (list "command" "args" "env")) -}}
      {{- include "cronjobs.checkContainer" (list $job $container $at) -}}
      {{- $containers = append $containers $container -}}
    {{- end -}}
    {{- $_ := set $job $kind $containers -}}
  {{- end -}}
{{- end -}}

{{/* (list ROOT JOB) What a sidecar starts from, as JSON. It adds to the job's, so a GPU or a large request is not copied. */}}
{{- define "cronjobs.sidecarResources" -}}
  {{- $common := dict -}}
  {{- include "cronjobs.merge" (list $common (((index . 0).Values.defaults | default dict).resources | default (index . 1).resources)) -}}
  {{- $resources := dict -}}
  {{- range $kind, $amounts := pick $common "requests" "limits" -}}
    {{- $_ := set $resources $kind (pick $amounts "cpu" "memory" "ephemeral-storage") -}}
  {{- end -}}
  {{- toJson $resources -}}
{{- end -}}

{{/* (list OWNER INHERITED PATH) Completes OWNER's image. A digest belongs to its repository, and a tag to its digest. */}}
{{- define "cronjobs.resolveImage" -}}
  {{- $own := (index . 0).image | default dict -}}
  {{- $inherited := index . 1 -}}
  {{- $image := $inherited -}}
  {{- $key := "image" -}}
  {{- if or $own.repository $own.digest $own.tag -}}
    {{- $image = set (omit $own) "repository" ($own.repository | default $inherited.repository) -}}
    {{- $key = print (index . 2) ".image" -}}
  {{- end -}}
  {{- if not $image.digest -}}
    {{- fail (printf "%s.digest is required (sha256:<64 hex digits>): %s must run an image that cannot change" $key (index . 2)) -}}
  {{- else if not $image.repository -}}
    {{- fail (printf "%s.repository is required by %s" $key (index . 2)) -}}
  {{- end -}}
  {{- $_ := set (index . 0) "image" $image -}}
{{- end -}}
