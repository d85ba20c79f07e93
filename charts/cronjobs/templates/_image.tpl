{{/*
An image is one reference, or a map. A tag carries its own digest, because Helm merges its layers before
any template sees them: a `tag` beside a `digest` may be a new tag over an old digest.
*/}}

{{/* (list TARGET SETTINGS) Prepares the `image` of SETTINGS to be merged over that of TARGET. */}}
{{- define "cronjobs.layerImage" -}}
  {{- $target := index . 0 -}}
  {{- $settings := index . 1 -}}
  {{- $image := $settings.image -}}
  {{- if kindIs "string" $image -}}
    {{- $version := regexFind `(:[^:/@]+)?(@.*)?$` $image -}}
    {{- $key := ternary "digest" "tag" (hasPrefix "@" $version) -}}
    {{- $_ := set $settings "image" (dict "repository" (trimSuffix $version $image) $key (regexReplaceAll `^[:@]` $version "")) -}}
    {{- $_ := unset $target "image" -}}
  {{- else if and $image $target.image (contains "@" (toString $image.tag)) -}}
    {{- $_ := unset $target.image "digest" -}}
  {{- end -}}
{{- end -}}

{{/* (list OWNER INHERITED PATH) Completes OWNER's image. A digest belongs to its repository, and a tag to its digest. */}}
{{- define "cronjobs.resolveImage" -}}
  {{- $own := (index . 0).image | default dict -}}
  {{- $inherited := index . 1 -}}
  {{- $image := deepCopy $inherited -}}
  {{- $key := "image" -}}
  {{- if or $own.registry $own.repository $own.digest $own.tag -}}
    {{- $image = omit $own -}}
    {{- if not $own.repository -}}
      {{- $_ := set $image "repository" $inherited.repository -}}
      {{- $_ := set $image "registry" ($own.registry | default $inherited.registry) -}}
    {{- end -}}
    {{- $key = print (index . 2) ".image" -}}
  {{- end -}}
  {{- $version := include "cronjobs.text" (list ($image.tag | default "") (print $key ".tag")) | splitn "@" 2 -}}
  {{- if and $version._1 $image.digest (ne $version._1 $image.digest) -}}
    {{- fail (printf "%s.tag and %s.digest hold different digests; remove `digest`, or set it to \"\"" $key $key) -}}
  {{- end -}}
  {{- if and $version._0 (not $version._1) -}}
    {{- $hint := ternary "and set `digest` to \"\", as that may be another tag's. `cronproof migrate` rewrites stored values" "so that what runs cannot change. `cronproof pin` looks it up" (not (empty $image.digest)) -}}
    {{- fail (printf "%s.tag needs its own digest: write it as TAG@sha256:<64 hex digits>, %s%s" $key $hint (include "cronjobs.templateHint" $version._0)) -}}
  {{- end -}}
  {{- $digest := $image.digest | default $version._1 -}}
  {{- if not $digest -}}
    {{- fail (printf "%s.digest is required (sha256:<64 hex digits>): %s must run an image that cannot change. `cronproof pin` looks it up" $key (index . 2)) -}}
  {{- else if not $image.repository -}}
    {{- fail (printf "%s.repository is required by %s" $key (index . 2)) -}}
  {{- end -}}
  {{- $resolved := dict "repository" (list $image.registry $image.repository | compact | join "/") "tag" (empty $version._0 | ternary "" $image.tag) "digest" $digest -}}
  {{- /* The schema lets a template through, whatever it will give. */ -}}
  {{- $reference := include "cronjobs.imageReference" $resolved -}}
  {{- if not (regexMatch `^[-\w.:/]+@sha256:[0-9a-f]{64}$` $reference) -}}
    {{- fail (printf "%s: %q is not an image reference%s" $key $reference (include "cronjobs.templateHint" $reference)) -}}
  {{- end -}}
  {{- $_ := set (index . 0) "image" $resolved -}}
{{- end -}}

{{/* (IMAGE) A resolved image as Kubernetes takes it. */}}
{{- define "cronjobs.imageReference" -}}
  {{- .repository }}{{ with .tag }}:{{ . }}{{ else }}@{{ .digest }}{{ end -}}
{{- end -}}
