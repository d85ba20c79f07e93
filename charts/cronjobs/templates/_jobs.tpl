{{/*
(ROOT) Every enabled job as a JSON list, sorted by name. All other templates start here:

  range include "cronjobs.jobs" . | fromJsonArray

An entry holds the job's settings merged over `defaults` and checked, with the derived deadlines
filled in, plus `name` (its key in `jobs`) and `fullName` (the CronJob's name).
Numbers come out of JSON as floats: write them with `int64` or `toYaml`.
*/}}
{{- define "cronjobs.jobs" -}}
  {{- $root := . -}}
  {{- $builtin := include "cronjobs.builtin" . | splitList " " -}}
  {{- $global := include "cronjobs.global" . | fromJson -}}
  {{- $values := pick .Values "image" "defaults" "jobs" -}}
  {{- if .Values.templateValues -}}
    {{- $values = toJson $values | fromJson -}}
    {{- include "cronjobs.renderValues" (list . $values) -}}
  {{- end -}}
  {{- if ne (toString .Values.enabled) "false" -}}{{- include "cronjobs.checkBuiltinChoice" . -}}{{- end -}}
  {{- $jobs := list -}}
  {{- range $name, $own := $values.jobs -}}
    {{- if and (kindIs "map" $own) (ne (toString $root.Values.enabled) "false") -}}
      {{- $job := dict "name" $name "enabled" (or (not (has $name $builtin)) (ne (toString $root.Values.builtinJobs) "false")) -}}
      {{- include "cronjobs.mergeSettings" (list $job ($values.defaults | default dict)) -}}
      {{- include "cronjobs.mergeSettings" (list $job $own) -}}
      {{- /* Of a disabled job too: a misspelt name would leave the real one running. */ -}}
      {{- if not $job.schedule -}}
        {{- fail (printf "jobs.%s.schedule is required (to change an existing job, check the spelling of its name)" $name) -}}
      {{- end -}}
      {{- if $job.enabled -}}
        {{- $_ := set $job "containerName" ($job.containerName | default "job") -}}
        {{- $_ := set $job "leaveUnset" ($job.leaveUnset | default list) -}}
        {{- include "cronjobs.checkJob" (list $job $own) -}}
        {{- $_ := set $job "fullName" (include "cronjobs.fullName" (list $root $job)) -}}
        {{- include "cronjobs.deriveTiming" $job -}}
        {{- include "cronjobs.resolveContainers" (list $values $job) -}}
        {{- include "cronjobs.applyGlobal" (list $global $job) -}}
        {{- include "cronjobs.stringify" (list $job (print "jobs." $name) (list
            "config" "files" "nodeSelector" "labels" "annotations" "jobLabels" "jobAnnotations"
            "podLabels" "podAnnotations" "serviceAccountAnnotations")) -}}
        {{- $jobs = append $jobs $job -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- include "cronjobs.checkNames" $jobs -}}
  {{- include "cronjobs.resolveOrder" (list $values $jobs) -}}
  {{- toJson $jobs -}}
{{- end -}}

{{/* (list VALUES JOBS) Turns each job's `after` into the names of CronJobs. A job that is off drops out. */}}
{{- define "cronjobs.resolveOrder" -}}
  {{- $known := concat (keys ((index . 0).jobs | default dict)) (include "cronjobs.builtin" . | splitList " ") -}}
  {{- $fullNames := dict -}}
  {{- range index . 1 -}}{{- $_ := set $fullNames .name .fullName -}}{{- end -}}
  {{- range $job := index . 1 -}}
    {{- $earlier := list -}}
    {{- range without ($job.after | default list) $job.name -}}
      {{- if not (has . $known) -}}{{- fail (printf "jobs.%s.after: there is no job %q" $job.name .) -}}{{- end -}}
      {{- $earlier = append $earlier (get $fullNames .) -}}
    {{- end -}}
    {{- $_ := set $job "after" (compact $earlier) -}}
  {{- end -}}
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
  {{- include "cronjobs.layerImage" (list $target $settings) -}}
  {{- include "cronjobs.merge" (list $target $settings) -}}
{{- end -}}

{{/* (list VALUES JOB) Resolves the images of JOB, and gives its other containers what they inherit. */}}
{{- define "cronjobs.resolveContainers" -}}
  {{- $values := index . 0 -}}
  {{- $job := index . 1 -}}
  {{- $path := print "jobs." $job.name -}}
  {{- $release := dict -}}
  {{- include "cronjobs.mergeSettings" (list $release (pick $values "image")) -}}
  {{- include "cronjobs.resolveImage" (list $job ($release.image | default dict) $path) -}}
  {{- include "cronjobs.stringify" (list $job $path (list "command" "args" "env")) -}}
  {{- range $kind := list "sidecars" "initContainers" "extraContainers" -}}
    {{- $containers := list -}}
    {{- range $index, $own := index $job $kind -}}
      {{- $at := printf "%s.%s[%d]" $path $kind $index -}}
      {{- $container := pick $job "resources" "securityContext" "imagePullPolicy" (ternary "env" "" (eq (toString $own.inherit) "true")) | deepCopy -}}
      {{- if or (ne $kind "initContainers") $own.restartPolicy -}}
        {{- $_ := set $container "resources" (include "cronjobs.sidecarResources" (list $values $job) | fromJson) -}}
      {{- end -}}
      {{- if and $own.restartPolicy (eq $kind "extraContainers") -}}
        {{- fail (printf "%s.restartPolicy is for init containers; move it to sidecars" $at) -}}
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

{{/* (list VALUES JOB) What a sidecar starts from, as JSON. It adds to the job's, so a GPU or a large request is not copied. */}}
{{- define "cronjobs.sidecarResources" -}}
  {{- $common := dict -}}
  {{- include "cronjobs.merge" (list $common (((index . 0).defaults | default dict).resources | default (index . 1).resources)) -}}
  {{- $resources := dict -}}
  {{- range $kind, $amounts := pick $common "requests" "limits" -}}
    {{- $_ := set $resources $kind (pick $amounts "cpu" "memory" "ephemeral-storage") -}}
  {{- end -}}
  {{- toJson $resources -}}
{{- end -}}
