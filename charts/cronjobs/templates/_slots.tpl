{{/*
What the alerts learn from a job's schedule, for when kube-state-metrics is wrong about its next slot.
A figure here may make a page late, but never early; the tests hold them against the exact schedule engine.
*/}}

{{/* (list VALUES CYCLE) The largest step between ascending VALUES that repeat every CYCLE. */}}
{{- define "cronjobs.largestStep" -}}
  {{- $largest := 0 -}}
  {{- $previous := sub (last (index . 0)) (index . 1) -}}
  {{- range index . 0 -}}
    {{- $largest = max $largest (sub . $previous) -}}
    {{- $previous = . -}}
  {{- end -}}
  {{- $largest -}}
{{- end -}}

{{/* (FIELDS) At least the most days from one date that matches the day and the month to the next. */}}
{{- define "cronjobs.longestDateGap" -}}
  {{- $starts := list 0 31 60 91 121 152 182 213 244 274 305 335 366 -}}
  {{- $dates := list -}}
  {{- range $month := .month -}}
    {{- range $.day -}}
      {{- $date := add . (index $starts (sub $month 1)) -}}
      {{- /* The leap day counts only after 28 February, which stands in for it in other years. */ -}}
      {{- if and (le $date (index $starts (int $month))) (or (ne $date 60) (has (int64 59) $dates)) -}}
        {{- $dates = append $dates $date -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- if $dates -}}{{- include "cronjobs.largestStep" (list $dates 366) -}}{{- else -}}{{- mul 8 366 -}}{{- end -}}
{{- end -}}

{{/* (list FIELDS ZONE) At least the most seconds from one slot to the next. */}}
{{- define "cronjobs.longestGap" -}}
  {{- $fields := index . 0 -}}
  {{- $zone := index . 1 -}}
  {{- $days := include "cronjobs.largestStep" (list $fields.weekday 7) | int64 -}}
  {{- if lt (len $fields.month) 12 -}}
    {{- /* The wait for a weekday may come on both sides of the months that are left out. */ -}}
    {{- $days = include "cronjobs.longestDateGap" (dict "month" $fields.month "day" (untilStep 1 32 1)) | add $days $days -2 -}}
  {{- end -}}
  {{- if lt (len $fields.day) 31 -}}
    {{- $byDate := include "cronjobs.longestDateGap" $fields | int64 -}}
    {{- $days = ternary (min $days $byDate) $byDate $fields.eitherDay -}}
  {{- end -}}
  {{- $hours := include "cronjobs.largestStep" (list $fields.hour (mul $days 24)) | int64 -}}
  {{- if not (has $zone (list "Etc/UTC" "UTC")) -}}
    {{- /* A clock change may add an hour, or skip a slot: at night, or at any time where it is not by one hour. */ -}}
    {{- $maySkip := or (lt (first $fields.hour | int) 4) (gt (last $fields.hour | int) 21) (regexMatch "Lord_Howe|LHI|Troll" $zone) -}}
    {{- $hours = mul $hours (ternary 2 1 $maySkip) | add1 -}}
  {{- end -}}
  {{- include "cronjobs.largestStep" (list $fields.minute (mul $hours 60)) | mul 60 -}}
{{- end -}}

{{/* (FIELDS) PromQL: for an hour, the last slot of each hour that has one, in UTC. Otherwise 0. */}}
{{- define "cronjobs.utcSlot" -}}
  {{- $late := last .minute | mul 60 -}}
  {{- $time := printf "vector(time()-%d)" $late -}}
  {{- $matches := dict -}}
  {{- range $unit, $function := dict "hour" "hour" "day" "day_of_month" "month" "month" "weekday" "day_of_week" -}}
    {{- /* A field is a number with a bit for each of its values. */ -}}
    {{- $bits := 0 -}}
    {{- range get $ $unit -}}
      {{- $bit := 1 -}}
      {{- range until (int .) -}}{{- $bit = mul $bit 2 -}}{{- end -}}
      {{- $bits = add $bits $bit -}}
    {{- end -}}
    {{- $isFull := eq (len (get $ $unit)) (get (dict "hour" 24 "day" 31 "month" 12 "weekday" 7) $unit) -}}
    {{- $_ := set $matches $unit (ternary "1" (printf "(floor(%d/2^%s(%s))%%2)" $bits $function $time) $isFull) -}}
  {{- end -}}
  {{- $day := printf (ternary "(%s+%s>bool 0)" "%s*%s" .eitherDay) $matches.day $matches.weekday -}}
  {{- printf "(floor(%s/3600)*3600+%d)*%s*%s*%s" $time $late $matches.hour $day $matches.month -}}
{{- end -}}

{{/* (JOBS) The rules that record those figures, as JSON. They grow with the schedules, not with the jobs. */}}
{{- define "cronjobs.slotRules" -}}
  {{- $seen := dict -}}
  {{- $byGap := dict -}}
  {{- $slots := dict -}}
  {{- range . -}}
    {{- $zone := .timeZone | default "local" -}}
    {{- $key := print $zone " " .schedule -}}
    {{- /* The rules always find the next slot of these. */ -}}
    {{- if not (or (hasKey $seen $key) (regexMatch `^(@every .+|@hourly|\S+ \* \* \* \*)$` .schedule)) -}}
      {{- $_ := set $seen $key true -}}
      {{- $fields := include "cronjobs.cronFields" . | fromJson -}}
      {{- $gap := include "cronjobs.longestGap" (list $fields $zone) -}}
      {{- $term := printf "%s * group by (schedule, timezone) (kube_cronjob_info{timezone=%s" $gap (toJson $zone) -}}
      {{- $_ := set $byGap $term (append (get $byGap $term | default list) (regexQuoteMeta .schedule)) -}}
      {{- /* In UTC, also of one time of day on listed days. */ -}}
      {{- $isPlain := and (not $fields.eitherDay) (regexMatch `^(@\w+|\d+ \d+( [^ /?]+){3})$` .schedule) -}}
      {{- if and (has $zone (list "Etc/UTC" "UTC")) (not $isPlain) -}}
        {{- $_ := set $slots .schedule (include "cronjobs.utcSlot" $fields) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- $rules := list -}}
  {{- $terms := list -}}
  {{- range $term, $schedules := $byGap -}}
    {{- $terms = append $terms (printf "%s, schedule=~%s})" $term (join "|" $schedules | toJson)) -}}
  {{- end -}}
  {{- with $terms -}}
    {{- $rules = append $rules (dict "record" "cronproof:longest_gap" "expr" (join " or " .)) -}}
  {{- end -}}
  {{- range $schedule, $slot := $slots -}}
    {{- $rules = append $rules (dict "record" "cronproof:utc_slot" "expr" $slot "labels" (dict "schedule" $schedule)) -}}
  {{- end -}}
  {{- toJson $rules -}}
{{- end -}}
