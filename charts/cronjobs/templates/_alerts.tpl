{{/* (JOB) Seconds from a slot to its page: the latest that its run can end, and five minutes more. */}}
{{- define "cronjobs.grace" -}}
  {{- (.alerts | default dict).graceSeconds | default (add .startingDeadlineSeconds .activeDeadlineSeconds 300) | int64 -}}
{{- end -}}

{{/*
(ROOT) "true" if the release has a PrometheusRule. Only a cluster lists kinds among its versions, so
without the CronJob kind this is a render that cannot know about the CRD.
*/}}
{{- define "cronjobs.hasAlerts" -}}
  {{- $versions := .Capabilities.APIVersions -}}
  {{- $wanted := toString (.Values.alerts | default dict).enabled -}}
  {{- $offline := not ($versions.Has "batch/v1/CronJob") -}}
  {{- $known := or ($versions.Has "monitoring.coreos.com/v1/PrometheusRule") (and $offline ($versions.Has "monitoring.coreos.com/v1")) -}}
  {{- if and (ne $wanted "false") (or $known (and $offline (eq $wanted "true"))) -}}true{{- end -}}
{{- end -}}

{{/* (ROOT) The name of the release's PrometheusRule. An alias of the chart gets its own. */}}
{{- define "cronjobs.alertsName" -}}
  {{- printf "%s-%s" .Release.Name .Chart.Name | lower | replace "_" "-" -}}
{{- end -}}

{{/* (ROOT) Whose metrics the release's rules read. */}}
{{- define "cronjobs.alertsSource" -}}
  {{- (.Values.alerts | default dict).source | default (ternary "exporter" "kube-state-metrics" (eq (toString (.Values.exporter | default dict).enabled) "true")) -}}
{{- end -}}

{{/* (list SETTINGS PATH) The labels that route the alerts of a job with these `alerts` settings, as JSON. */}}
{{- define "cronjobs.routing" -}}
  {{- $settings := dict "labels" dict -}}
  {{- include "cronjobs.merge" (list $settings (index . 0 | default dict)) -}}
  {{- $settings = dict "labels" (set ($settings.labels | default dict) "severity" ($settings.severity | default "critical")) -}}
  {{- include "cronjobs.stringify" (list $settings (index . 1) (list "labels")) -}}
  {{- toJson $settings.labels -}}
{{- end -}}

{{/*
(list ROOT JOBS) The release's rules as JSON: its settings as series, then files/rules.yaml. Routing labels
reach the alerts through those series, because Prometheus would expand an alert's own labels as templates.
*/}}
{{- define "cronjobs.rules" -}}
  {{- $root := index . 0 -}}
  {{- $alerts := $root.Values.alerts | default dict -}}
  {{- $skipped := $alerts.skip | default list -}}
  {{- $release := printf "%s/%s" $root.Release.Namespace (include "cronjobs.alertsName" $root) -}}
  {{- $namespace := dict "namespace" $root.Release.Namespace -}}
  {{- $isExported := eq (include "cronjobs.alertsSource" $root) "exporter" -}}
  {{- $rules := list -}}
  {{- $routingNames := dict "severity" true -}}

  {{- /* Jobs with the same setting share a rule, so a job adds little more than its name, twice. */ -}}
  {{- $graces := list -}}
  {{- $byGrace := dict -}}
  {{- $byRouting := dict -}}
  {{- $bySlot := list -}}
  {{- range $job := index . 1 -}}
    {{- $grace := include "cronjobs.grace" $job -}}
    {{- if not (hasKey $byGrace $grace) -}}{{- $graces = append $graces $grace -}}{{- end -}}
    {{- $_ := set $byGrace $grace (append (get $byGrace $grace | default list) $job.fullName) -}}
    {{- if eq (get (include "cronjobs.annotations" $job | fromJson) "cronproof/reads-slot" | toString) "true" -}}
      {{- $bySlot = append $bySlot (regexQuoteMeta $job.fullName) -}}
    {{- end -}}
    {{- if ne (toString ($job.alerts | default dict).enabled) "false" -}}
      {{- $routing := include "cronjobs.routing" (list $job.alerts (printf "jobs.%s.alerts" $job.name)) -}}
      {{- $_ := set $byRouting $routing (append (get $byRouting $routing | default list) (regexQuoteMeta $job.fullName)) -}}
    {{- end -}}
  {{- end -}}
  {{- range $grace := $graces -}}
    {{- $names := get $byGrace $grace -}}
    {{- $rule := dict "record" "cronjob:grace:seconds" "expr" (printf "vector(%s)" $grace) "labels" (merge (dict "cronjob" (first $names)) $namespace) -}}
    {{- if rest $names -}}
      {{- $series := list -}}
      {{- range $names -}}{{- $series = append $series (printf "label_replace(vector(1),`cronjob`,`%s`,``,``)" .) -}}{{- end -}}
      {{- $_ := set $rule "expr" (printf "%s * (%s)" $grace (join " or " $series)) -}}
      {{- $_ := unset $rule.labels "cronjob" -}}
    {{- end -}}
    {{- $rules = append $rules $rule -}}
  {{- end -}}
  {{- if and $bySlot (not $isExported) -}}
    {{- $expr := printf "cronjob:grace:seconds{cronproof_release=%s, cronjob=~%s}" (toJson $release) (toJson (join "|" $bySlot)) -}}
    {{- $rules = append $rules (dict "record" "cronproof:reads_slot" "expr" $expr) -}}
  {{- end -}}
  {{- if not $isExported -}}
    {{- $rules = concat $rules (include "cronjobs.slotRules" (index . 1) | fromJsonArray) -}}
  {{- end -}}
  {{- range $routing, $names := $byRouting -}}
    {{- range keys (fromJson $routing) -}}{{- $_ := set $routingNames . true -}}{{- end -}}
    {{- $expr := printf "0 * cronjob:grace:seconds{cronproof_release=%s, cronjob=~%s} + 1" (toJson $release) (toJson (join "|" $names)) -}}
    {{- $rules = append $rules (dict "record" "cronjob:expected:info" "expr" $expr "labels" (fromJson $routing)) -}}
  {{- end -}}

  {{- /* Every copy of the rules sees a missing exporter, and the lowest rank reports it: one that pages, if any does. */ -}}
  {{- $common := ($root.Values.defaults | default dict).alerts | default dict -}}
  {{- if $byRouting -}}
    {{- $routing := include "cronjobs.routing" (list $common "defaults.alerts") | fromJson -}}
    {{- range keys $routing -}}{{- $_ := set $routingNames . true -}}{{- end -}}
    {{- $class := ternary 3 (ternary 1 2 (eq $routing.severity "critical")) (has "CronJobExporterMissing" $skipped) -}}
    {{- $rank := print $class (regexReplaceAll "[a-f]" (sha256sum $release) "" | printf "%s00000000000000" | trunc 14) -}}
    {{- $record := ternary "cronproof:exporter_rank" "cronproof:rank" $isExported -}}
    {{- $rules = append $rules (dict "record" $record "expr" (printf "vector(%s)" $rank) "labels" $routing) -}}
  {{- end -}}

  {{- range $rule := ($root.Files.Get (ternary "files/exporter-rules.yaml" "files/rules.yaml" $isExported) | fromYaml).rules -}}
    {{- $_ := set $rule "expr" ($rule.expr
        | replace "__RELEASE__" (toJson $release)
        | replace "__NAMESPACE__" (toJson $root.Release.Namespace)
        | replace "__WATCHES__" (toJson (print "|" $root.Release.Namespace))
        | replace "__ROUTING__" (keys $routingNames | sortAlpha | join ", ")) -}}
    {{- if and $rule.alert $alerts.runbookUrl -}}
      {{- $_ := set $rule.annotations "runbook_url" (printf "%s#%s" ($alerts.runbookUrl | replace "{{" `{{ "{{" }}`) (lower $rule.alert)) -}}
    {{- end -}}
    {{- if not (has $rule.alert $skipped) -}}{{- $rules = append $rules $rule -}}{{- end -}}
  {{- end -}}

  {{- range $rules -}}
    {{- $_ := set . "labels" (merge (dict "cronproof_release" $release) (.labels | default dict)) -}}
  {{- end -}}
  {{- toJson $rules -}}
{{- end -}}
