{{/* (ROOT) What the names of this release's objects start with; may be empty. */}}
{{- define "cronjobs.prefix" -}}
  {{- if kindIs "string" .Values.namePrefix -}}
    {{- .Values.namePrefix -}}
  {{- else -}}
    {{- /* A dot would break the host names of Indexed Pods. */ -}}
    {{- .Release.Name | replace "." "-" -}}
    {{- /* Two aliases of this chart in one parent share the release name. */ -}}
    {{- if ne .Chart.Name "cronjobs" -}}-{{ .Chart.Name | lower | replace "_" "-" }}{{- end -}}
  {{- end -}}
{{- end -}}

{{/* (list ROOT JOB) The CronJob's name. One that is too long is cut, and ends in a hash of the whole. */}}
{{- define "cronjobs.fullName" -}}
  {{- $job := index . 1 -}}
  {{- $name := list (include "cronjobs.prefix" (index . 0)) $job.name | compact | join "-" -}}
  {{- /* An Indexed Pod's host name adds the slot and the index, and must stay within 63. */ -}}
  {{- $limit := ternary 48 52 (eq (toString $job.completionMode) "Indexed") -}}
  {{- if gt (len $name) $limit -}}
    {{- $name = printf "%s-%s" (trunc (sub $limit 9 | int) $name | trimAll "-") (sha256sum $name | trunc 8) -}}
  {{- end -}}
  {{- $job.fullnameOverride | default $name -}}
{{- end -}}

{{/*
(dict "root" "name" ["job"] ["labels"] ["annotations"]) The metadata of any object of the release.
The chart's own labels win, because its selectors and commands rely on them.
*/}}
{{- define "cronjobs.metadata" -}}
  {{- $root := .root -}}
  {{- $metadata := dict "name" .name "namespace" $root.Release.Namespace -}}
  {{- $own := dict
      "app.kubernetes.io/name" $root.Chart.Name
      "app.kubernetes.io/instance" $root.Release.Name
      "app.kubernetes.io/managed-by" $root.Release.Service
      "helm.sh/chart" (printf "%s-%s" $root.Chart.Name $root.Chart.Version | replace "+" "_" | trunc 63 | trimAll "-_.") -}}
  {{- with .job -}}
    {{- $_ := set $own "app.kubernetes.io/component" (trunc 63 .name | trimAll "-") -}}
    {{- $_ := set $own "cronproof/cronjob" .fullName -}}
  {{- end -}}
  {{- $common := dict "labels" $root.Values.commonLabels "annotations" $root.Values.commonAnnotations | toJson | fromJson -}}
  {{- include "cronjobs.renderValues" (list $root $common) -}}
  {{- include "cronjobs.checkLabels" (list $common.labels "commonLabels") -}}
  {{- $global := pick (include "cronjobs.global" $root | fromJson) "labels" -}}
  {{- include "cronjobs.checkLabels" (list $global.labels "global.labels") -}}
  {{- range $layer := list
      $global
      $common
      (pick . "labels" "annotations")
      (dict "labels" $own) -}}
    {{- range $key, $values := $layer -}}
      {{- if $values -}}{{- include "cronjobs.merge" (list $metadata (dict $key $values)) -}}{{- end -}}
    {{- end -}}
  {{- end -}}
  {{- include "cronjobs.stringify" (list $metadata "metadata" (list "labels" "annotations")) -}}
  {{- include "cronjobs.fields" $metadata -}}
{{- end -}}

{{/*
(list ROOT JOB) The labels of a job's Jobs and Pods, as JSON. None of the app.kubernetes.io labels
is among them: an application's Service selects on those, and would send requests to a job.
*/}}
{{- define "cronjobs.runLabels" -}}
  {{- toJson (dict "cronproof/release" (index . 0).Release.Name "cronproof/cronjob" (index . 1).fullName) -}}
{{- end -}}

{{/* (JOB) Not empty if it runs a built-in job's program, or one of its `files` that uses the slot. */}}
{{- define "cronjobs.readsSlot" -}}
  {{- $words := concat (.command | default list) (.args | default list) | join " " -}}
  {{- regexFind `^python -m cronjobs\.(dispatcher|processor|retention)( |$)` $words -}}
  {{- range $name, $content := .files -}}
    {{- /* `defaults` can give a job another's script. */ -}}
    {{- if and (contains "CRONJOB_SLOT" $content) (regexMatch (printf `(^|[/ ])%s($|[^-.\w])` (regexQuoteMeta $name)) $words) -}}true{{- end -}}
  {{- end -}}
{{- end -}}

{{/* (JOB) The CronJob's annotations, with those that cronproof's commands read, as JSON. */}}
{{- define "cronjobs.annotations" -}}
  {{- $annotations := .annotations | default dict | deepCopy -}}
  {{- $_ := set $annotations "cronproof/grace-seconds" (include "cronjobs.grace" .) -}}
  {{- if and (include "cronjobs.readsSlot" .) (not (hasKey $annotations "cronproof/reads-slot")) -}}
    {{- $_ := set $annotations "cronproof/reads-slot" "true" -}}
  {{- end -}}
  {{- with .after -}}{{- $_ := set $annotations "cronproof/after" (join "," .) -}}{{- end -}}
  {{- range $rule, $reason := .lintIgnore -}}
    {{- $_ := set $annotations (print "ignore.cronproof/" $rule) $reason -}}
  {{- end -}}
  {{- range $container := concat .sidecars .initContainers .extraContainers -}}
    {{- range $rule, $reason := .lintIgnore -}}
      {{- $_ := set $annotations (print $container.name ".ignore.cronproof/" $rule) $reason -}}
    {{- end -}}
  {{- end -}}
  {{- toJson $annotations -}}
{{- end -}}
