{{/*
Defaults that follow from a job's schedule. Only bounds on its intervals are worked out
here, never a fire time; the tests hold them against the exact schedule engine.
*/}}

{{/* (dict "text" "min" "max" "names" "path") The values of one cron field: a JSON list, ascending. */}}
{{- define "cronjobs.cronField" -}}
  {{- $field := . -}}
  {{- $text := lower .text -}}
  {{- range $index, $name := .names -}}
    {{- $text = regexReplaceAll (printf `(^|[,-])%s\b` $name) $text (printf "${1}%d" (add $index $field.min)) -}}
  {{- end -}}
  {{- $found := dict -}}
  {{- range $item := splitList "," $text | compact -}}
    {{- $parts := splitList "/" $item -}}
    {{- $ends := splitList "-" (first $parts) -}}
    {{- $step := ternary (atoi (last $parts)) 1 (contains "/" $item) -}}
    {{- $from := $field.min -}}
    {{- $to := $field.max -}}
    {{- if not (has (first $ends) (list "*" "?")) -}}
      {{- $from = atoi (first $ends) -}}
      {{- if or (gt (len $ends) 1) (eq (len $parts) 1) -}}
        {{- $to = atoi (last $ends) -}}
      {{- end -}}
    {{- end -}}
    {{- $wellFormed := regexMatch `^([*?](-[^/]*)?|\+?\d+(-\+?\d+)?)(/\+?\d{1,18})?$` $item -}}
    {{- if or (not $wellFormed) (lt $step 1) (lt $from $field.min) (gt $to $field.max) (gt $from $to) -}}
      {{- fail (printf "%s: %q is not a valid %s (%d-%d)" $field.path $field.text $field.unit $field.min $field.max) -}}
    {{- end -}}
    {{- range untilStep $from (add1 $to | int) $step -}}
      {{- $_ := set $found (toString .) true -}}
    {{- end -}}
  {{- end -}}
  {{- $values := list -}}
  {{- range until (add1 .max | int) -}}
    {{- if hasKey $found (toString .) -}}{{- $values = append $values . -}}{{- end -}}
  {{- end -}}
  {{- if not $values -}}
    {{- fail (printf "%s: %q matches no %s" .path .text .unit) -}}
  {{- end -}}
  {{- toJson $values -}}
{{- end -}}

{{/* (JOB) JSON: the values of each field, by its unit, and `eitherDay` if neither day field is starred. */}}
{{- define "cronjobs.cronFields" -}}
  {{- $path := printf "jobs.%s.schedule" .name -}}
  {{- $macros := dict "@hourly" "0 * * * *" "@daily" "0 0 * * *" "@midnight" "0 0 * * *" "@weekly" "0 0 * * 0" "@monthly" "0 0 1 * *" "@yearly" "0 0 1 1 *" "@annually" "0 0 1 1 *" -}}
  {{- $texts := regexFindAll `[^\s\pZ]+` (get $macros .schedule | default .schedule) -1 -}}
  {{- if ne (len $texts) 5 -}}
    {{- fail (printf "%s: %q is neither five cron fields nor a macro such as @daily" $path .schedule) -}}
  {{- end -}}
  {{- $fields := list
      (dict "unit" "minute" "min" 0 "max" 59)
      (dict "unit" "hour" "min" 0 "max" 23)
      (dict "unit" "day" "min" 1 "max" 31)
      (dict "unit" "month" "min" 1 "max" 12 "names" (splitList " " "jan feb mar apr may jun jul aug sep oct nov dec"))
      (dict "unit" "weekday" "min" 0 "max" 6 "names" (splitList " " "sun mon tue wed thu fri sat")) -}}
  {{- $values := dict -}}
  {{- range $index, $field := $fields -}}
    {{- $_ := merge $field (dict "text" (index $texts $index) "path" $path) -}}
    {{- $_ := set $values $field.unit (include "cronjobs.cronField" $field | fromJsonArray) -}}
  {{- end -}}
  {{- $isStarred := regexMatch `(^|,)[*?][^,/]*(/\+?0*1)?(,|$)` (print (index $texts 2) "," (index $texts 4)) -}}
  {{- set $values "eitherDay" (not $isStarred) | toJson -}}
{{- end -}}

{{/* (list VALUES CYCLE) The smallest step between ascending VALUES that repeat every CYCLE. */}}
{{- define "cronjobs.smallestStep" -}}
  {{- $values := index . 0 -}}
  {{- $smallest := index . 1 -}}
  {{- $previous := sub (last $values) $smallest -}}
  {{- range $values -}}
    {{- $smallest = min $smallest (sub . $previous) -}}
    {{- $previous = . -}}
  {{- end -}}
  {{- $smallest -}}
{{- end -}}

{{/* (JOB) JSON, in seconds: `shortest`, at most the shortest interval, and `ttl`, more than the longest. */}}
{{- define "cronjobs.intervalBounds" -}}
  {{- $day := 86400 -}}
  {{- $path := printf "jobs.%s.schedule" .name -}}
  {{- $shortest := 0 -}}
  {{- $ttl := mul 3 $day -}}
  {{- if hasPrefix "@every " .schedule -}}
    {{- if not (regexMatch `^@every [-+]?(0|((\d+\.?\d*|\.\d+)(h|m|[nuµm]?s))+)$` .schedule) -}}
      {{- fail (printf "%s: %q needs a duration in h, m and s, such as 1h30m" $path .schedule) -}}
    {{- end -}}
    {{- $units := dict "h" 3600 "m" 60 "s" 1 -}}
    {{- range regexFindAll `[\d.]+[^\d.]+` .schedule -1 -}}
      {{- $amount := regexFind `[\d.]+` . -}}
      {{- $shortest = add $shortest (mulf $amount (get $units (trimPrefix $amount .) | default 0) | int64) -}}
    {{- end -}}
    {{- /* Job names count minutes, so no CronJob runs more often than that. */ -}}
    {{- $shortest = max $shortest 60 -}}
    {{- $ttl = max $ttl (mul 2 $shortest) | min 2147483647 -}}
  {{- else -}}
    {{- $values := include "cronjobs.cronFields" . | fromJson -}}

    {{- /* Where a match of either day field is enough, two days may be neighbours. */ -}}
    {{- $days := 1 -}}
    {{- if not $values.eitherDay -}}
      {{- /* N months in a row have at least 30 N - 2 days. */ -}}
      {{- $cycle := include "cronjobs.smallestStep" (list $values.month 12) | mul 30 | add -2 | max (last $values.day) -}}
      {{- $days = include "cronjobs.smallestStep" (list $values.day $cycle) | max (include "cronjobs.smallestStep" (list $values.weekday 7)) -}}
    {{- end -}}
    {{- $hours := include "cronjobs.smallestStep" (list $values.hour (mul $days 24)) -}}
    {{- if not (has .timeZone (list "Etc/UTC" "UTC")) -}}
      {{- /* A clock change may take an hour out. */ -}}
      {{- $hours = max 1 (sub $hours 1) -}}
    {{- end -}}
    {{- $shortest = include "cronjobs.smallestStep" (list $values.minute (mul $hours 60)) | mul 60 -}}

    {{- if and (eq (toJson $values.month) "[2]") (eq (first $values.day | int) 29) -}}
      {{- $ttl = mul 3000 $day -}}
    {{- else if lt (len $values.month) 12 -}}
      {{- $ttl = mul 400 $day -}}
    {{- else if lt (len $values.day) 31 -}}
      {{- $ttl = mul 70 $day -}}
    {{- else if lt (len $values.weekday) 7 -}}
      {{- $ttl = mul 14 $day -}}
    {{- end -}}
  {{- end -}}
  {{- toJson (dict "shortest" $shortest "ttl" $ttl) -}}
{{- end -}}

{{/* (JOB) Sets the timing that JOB lacks, apart from what is in its `leaveUnset`. */}}
{{- define "cronjobs.deriveTiming" -}}
  {{- $bounds := include "cronjobs.intervalBounds" . | fromJson -}}
  {{- $third := div $bounds.shortest 3 -}}
  {{- $derivesDeadline := not (or (hasKey . "activeDeadlineSeconds") (has "activeDeadlineSeconds" .leaveUnset)) -}}
  {{- $toStop := dig "terminationGracePeriodSeconds" (ternary (div $third 2 | min 30) 30 $derivesDeadline) . -}}
  {{- /* A third to start, and the rest to run and to stop: even a late run that hangs is gone by the next slot. */ -}}
  {{- $derived := dict
      "startingDeadlineSeconds" $third
      "activeDeadlineSeconds" (sub (mul 2 $third) $toStop | max $third)
      "terminationGracePeriodSeconds" $toStop
      "ttlSecondsAfterFinished" $bounds.ttl -}}
  {{- $lead := 0 -}}
  {{- if hasPrefix "@every " .schedule -}}
    {{- /* The controller counts the interval from the start of this deadline, so a shorter one starts nothing. */ -}}
    {{- $lead = $bounds.shortest -}}
    {{- $_ := set $derived "startingDeadlineSeconds" (add $lead $third) -}}
  {{- end -}}
  {{- include "cronjobs.deriveGrace" (list . (add $lead (min $third 3600)) (min $derived.activeDeadlineSeconds 7200)) -}}
  {{- if not (hasKey . "backoffLimitPerIndex") -}}
    {{- /* Retries wait 10, 20 and 40 s. Allow those that leave half the deadline for work. */ -}}
    {{- $deadline := .activeDeadlineSeconds | default $derived.activeDeadlineSeconds | int64 -}}
    {{- range $retries, $waited := list 0 10 30 70 -}}
      {{- if le (mul 2 $waited) $deadline -}}{{- $_ := set $derived "backoffLimit" $retries -}}{{- end -}}
    {{- end -}}
  {{- end -}}
  {{- range $key, $value := $derived -}}
    {{- if not (or (hasKey $ $key) (has $key $.leaveUnset)) -}}{{- $_ := set $ $key $value -}}{{- end -}}
  {{- end -}}
{{- end -}}

{{/*
(list JOB TO_START TO_RUN) Sets the seconds from a slot to its page, unless JOB has them: its two deadlines
and five minutes. TO_START and TO_RUN stand in for derived deadlines, which can be weeks long.
*/}}
{{- define "cronjobs.deriveGrace" -}}
  {{- $job := index . 0 -}}
  {{- $toStart := dig "startingDeadlineSeconds" (ternary 0 (index . 1) (has "startingDeadlineSeconds" $job.leaveUnset)) $job -}}
  {{- /* Without a run deadline, nothing says how long a run takes. Allow the cluster-wide alert's hour. */ -}}
  {{- $toRun := dig "activeDeadlineSeconds" (ternary 3300 (index . 2) (has "activeDeadlineSeconds" $job.leaveUnset)) $job -}}
  {{- if not ($job.alerts | default dict).graceSeconds -}}
    {{- include "cronjobs.merge" (list $job (dict "alerts" (dict "graceSeconds" (add $toStart $toRun 300)))) -}}
  {{- end -}}
{{- end -}}
