{{/*
Helpers that know nothing about CronJobs.

A template can only return text. Those that build data therefore either change a dict
that the caller passes, or return JSON.
*/}}

{{/*
(list TARGET SOURCE) Merges SOURCE into TARGET: maps merge, null removes, the rest replaces.
Helm's own `merge` takes 0, false and "" for unset.
*/}}
{{- define "cronjobs.merge" -}}
  {{- $target := index . 0 -}}
  {{- range $key, $value := index . 1 -}}
    {{- if kindIs "invalid" $value -}}
      {{- $_ := unset $target $key -}}
    {{- else if kindIs "map" $value -}}
      {{- if not (kindIs "map" (get $target $key)) -}}
        {{- $_ := set $target $key dict -}}
      {{- end -}}
      {{- include "cronjobs.merge" (list (get $target $key) $value) -}}
    {{- else -}}
      {{- $_ := set $target $key $value -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* (list VALUE PATH) A scalar as text. `toString` would write 1000000 as 1e+06. */}}
{{- define "cronjobs.text" -}}
  {{- $value := index . 0 -}}
  {{- if kindIs "string" $value -}}
    {{- $value -}}
  {{- else if and (kindIs "float64" $value) (or (ge $value 9007199254740992.0) (le $value -9007199254740992.0)) -}}
    {{- fail (printf "%s: Helm rounds a number this large; put it in quotes" (index . 1)) -}}
  {{- else -}}
    {{- toJson $value -}}
  {{- end -}}
{{- end -}}

{{/* (list OWNER PATH KEYS) Turns the numbers and booleans in each of OWNER's maps and lists KEYS into text. */}}
{{- define "cronjobs.stringify" -}}
  {{- $owner := index . 0 -}}
  {{- $path := index . 1 -}}
  {{- range $key := index . 2 -}}
    {{- $values := get $owner $key -}}
    {{- if kindIs "slice" $values -}}
      {{- $texts := list -}}
      {{- range $values -}}
        {{- $texts = append $texts (include "cronjobs.text" (list . (printf "%s.%s" $path $key))) -}}
      {{- end -}}
      {{- $_ := set $owner $key $texts -}}
    {{- else if $values -}}
      {{- range $name, $value := $values -}}
        {{- if not (kindIs "map" $value) -}}
          {{- $_ := set $values $name (include "cronjobs.text" (list $value (printf "%s.%s.%s" $path $key $name))) -}}
        {{- end -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
{{- end -}}

{{/* `toYaml`, made to fail on the little that Helm would drop or change in silence. */}}
{{- define "cronjobs.yaml" -}}
  {{- $yaml := toYaml . -}}
  {{- if or (not $yaml) (regexMatch `\x{85}|<no value>` (toRawJson .)) -}}
    {{- fail (printf "Helm cannot write U+007F to U+009F or the words <no value>, found in %s" (toJson . | abbrev 200 | quote)) -}}
  {{- end -}}
  {{- $yaml -}}
{{- end -}}

{{/* A map as YAML, without its empty maps, lists and strings. 0 and false stay. Nothing if none is left. */}}
{{- define "cronjobs.fields" -}}
  {{- $kept := dict -}}
  {{- range $key, $value := . -}}
    {{- if or $value (has (kindOf $value) (list "bool" "int" "int64" "float64")) -}}
      {{- $_ := set $kept $key $value -}}
    {{- end -}}
  {{- end -}}
  {{- with $kept -}}{{- include "cronjobs.yaml" . -}}{{- end -}}
{{- end -}}
