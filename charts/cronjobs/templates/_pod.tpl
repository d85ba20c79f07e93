{{/*
(JOB) JSON: the Pod's `volumes`; `shared`, the mounts of every container; and `private`, those
of the job's container and of containers that inherit from it. Mounts are keyed by path.
*/}}
{{- define "cronjobs.storage" -}}
  {{- $volumes := list -}}
  {{- $shared := dict -}}
  {{- $private := dict -}}
  {{- range $path, $size := .writablePaths -}}
    {{- $name := ternary "tmp" (print "writable-" (sha256sum $path | trunc 8)) (eq $path "/tmp") -}}
    {{- $volumes = append $volumes (dict "name" $name "emptyDir" (dict "sizeLimit" $size)) -}}
    {{- $_ := set $shared (clean $path) (dict "name" $name "mountPath" $path) -}}
  {{- end -}}
  {{- $mounts := list -}}
  {{- if .files -}}
    {{- $volumes = append $volumes (dict "name" "files" "configMap" (dict "name" (print .fullName "-files") "defaultMode" 0555)) -}}
    {{- $mounts = append $mounts (dict "name" "files" "mountPath" (.filesMountPath | default "/etc/cronjob") "readOnly" true) -}}
  {{- end -}}
  {{- range $name, $claim := .persistentVolumeClaims -}}
    {{- $volumes = append $volumes (dict "name" $name "persistentVolumeClaim" (dict "claimName" (print $.fullName "-" $name))) -}}
    {{- with $claim.mountPath -}}
      {{- $mounts = append $mounts (dict "name" $name "mountPath" .) -}}
    {{- end -}}
  {{- end -}}
  {{- $mounts = concat $mounts (.volumeMounts | default list) -}}
  {{- $paths := list -}}
  {{- range $mounts -}}
    {{- $paths = append $paths (clean .mountPath) -}}
    {{- $_ := set $private (clean .mountPath) . -}}
  {{- end -}}
  {{- include "cronjobs.checkDistinct" (list $paths (printf "jobs.%s.volumeMounts: two volumes are mounted at" .name)) -}}
  {{- toJson (dict "volumes" (concat $volumes (.volumes | default list)) "shared" $shared "private" $private) -}}
{{- end -}}

{{/* (list JOB ENV) A container's variables as a JSON list. Each comes after those that it uses as $(NAME). */}}
{{- define "cronjobs.env" -}}
  {{- $job := index . 0 -}}
  {{- $env := list
      (dict "name" "CRONJOB_NAME" "value" $job.fullName)
      (dict "name" "CRONJOB_SCHEDULE" "value" $job.schedule)
      (dict "name" "CRONJOB_TIME_ZONE" "value" $job.timeZone)
      (dict "name" "JOB_NAME" "valueFrom" (dict "fieldRef" (dict "fieldPath" "metadata.labels['batch.kubernetes.io/job-name']"))) -}}
  {{- $plain := list -}}
  {{- $composed := dict -}}
  {{- range $name, $value := index . 1 -}}
    {{- if kindIs "map" $value -}}
      {{- $env = append $env (dict "name" $name "valueFrom" $value.valueFrom) -}}
    {{- else if contains "$(" $value -}}
      {{- $_ := set $composed $name $value -}}
    {{- else -}}
      {{- $plain = append $plain (dict "name" $name "value" $value) -}}
    {{- end -}}
  {{- end -}}
  {{- $env = concat $env $plain -}}
  {{- /* Each pass places those that wait for no other. The last takes any that use each other. */ -}}
  {{- $last := len $composed -}}
  {{- range $pass := until (add1 $last | int) -}}
    {{- range $name := keys $composed | sortAlpha -}}
      {{- $value := index $composed $name -}}
      {{- $waits := false -}}
      {{- range $other, $_ := omit $composed $name -}}
        {{- $waits = or $waits (contains (printf "$(%s)" $other) $value) -}}
      {{- end -}}
      {{- if or (not $waits) (eq $pass $last) -}}
        {{- $env = append $env (dict "name" $name "value" $value) -}}
        {{- $_ := unset $composed $name -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- toJson $env -}}
{{- end -}}

{{/* (list JOB CONTAINER) One entry of `containers` or `initContainers`. */}}
{{- define "cronjobs.container" -}}
  {{- $job := index . 0 -}}
  {{- $container := index . 1 -}}
  {{- $storage := include "cronjobs.storage" $job | fromJson -}}
  {{- $mounts := $storage.shared -}}
  {{- $envFrom := list -}}
  {{- if $container.inherit -}}
    {{- range $path, $mount := $storage.private -}}{{- $_ := set $mounts $path $mount -}}{{- end -}}
    {{- if $job.config -}}
      {{- $envFrom = list (dict "configMapRef" (dict "name" (print $job.fullName "-env"))) -}}
    {{- end -}}
    {{- $envFrom = concat $envFrom ($job.envFrom | default list) -}}
  {{- end -}}
  {{- range $container.volumeMounts -}}{{- $_ := set $mounts (clean .mountPath) . -}}{{- end -}}
  {{- $volumeMounts := list -}}
  {{- range $mounts -}}{{- $volumeMounts = append $volumeMounts . -}}{{- end -}}
  {{- $image := $container.image.repository -}}
  {{- with $container.image.tag -}}
    {{- $image = print $image ":" (include "cronjobs.text" (list . "image.tag")) -}}
  {{- end -}}
  {{- $fields := pick $container "restartPolicy" "command" "args" "workingDir" "resources" "securityContext" -}}
  {{- $_ := set $fields "env" (include "cronjobs.env" (list $job $container.env) | fromJsonArray) -}}
  {{- $_ := set $fields "envFrom" (concat $envFrom ($container.envFrom | default list)) -}}
  {{- $_ := set $fields "volumeMounts" $volumeMounts -}}
- name: {{ $container.name | quote }}
  image: {{ print $image "@" $container.image.digest | quote }}
  imagePullPolicy: {{ $container.imagePullPolicy | default "IfNotPresent" }}
  terminationMessagePolicy: {{ $container.terminationMessagePolicy | default "FallbackToLogsOnError" }}
  {{- include "cronjobs.fields" $fields | nindent 2 }}
  {{- with $container.containerSpec }}
  {{- include "cronjobs.yaml" . | nindent 2 }}
  {{- end }}
{{- end -}}

{{/* (JOB) The Pod's spec. */}}
{{- define "cronjobs.podSpec" -}}
  {{- $job := . -}}
  {{- $fields := pick . "terminationGracePeriodSeconds" "enableServiceLinks" "imagePullSecrets" "nodeSelector" "affinity" "tolerations" "priorityClassName" -}}
  {{- $_ := set $fields "securityContext" .podSecurityContext -}}
  {{- $_ := set $fields "volumes" (include "cronjobs.storage" . | fromJson).volumes -}}
restartPolicy: {{ .restartPolicy }}
serviceAccountName: {{ .serviceAccountName | default .fullName | quote }}
automountServiceAccountToken: {{ dig "automountServiceAccountToken" (not (empty .rbacRules)) . }}
{{- if or .sidecars .initContainers }}
initContainers:
  {{- /* Sidecars start first, so that an init container can use a proxy. */}}
  {{- range .sidecars }}
  {{- include "cronjobs.container" (list $job (set . "restartPolicy" "Always")) | nindent 2 }}
  {{- end }}
  {{- range .initContainers }}
  {{- include "cronjobs.container" (list $job .) | nindent 2 }}
  {{- end }}
{{- end }}
containers:
  {{- $main := omit . "restartPolicy" "envFrom" "volumeMounts" }}
  {{- $_ := set $main "name" "job" }}
  {{- $_ := set $main "inherit" true }}
  {{- include "cronjobs.container" (list $job $main) | nindent 2 }}
{{- with include "cronjobs.fields" $fields }}
{{ . }}
{{- end }}
{{- with .podSpec }}
{{ include "cronjobs.yaml" . }}
{{- end }}
{{- end -}}

{{/* (JOB) The rules of the Job's podFailurePolicy, as a JSON list. */}}
{{- define "cronjobs.failureRules" -}}
  {{- $rules := list -}}
  {{- if eq .restartPolicy "OnFailure" -}}
    {{- /* Kubernetes allows none. */ -}}
  {{- else if .podFailurePolicy -}}
    {{- $rules = .podFailurePolicy.rules | default list -}}
  {{- else -}}
    {{- /* First, so that the exit code of an evicted Pod decides nothing. */ -}}
    {{- $rules = list (dict "action" "Ignore" "onPodConditions" (list (dict "type" "DisruptionTarget" "status" "True"))) -}}
    {{- if .permanentExitCodes -}}
      {{- /* Kubernetes wants them ascending. */ -}}
      {{- $codes := list -}}
      {{- range until 256 -}}
        {{- if has (float64 .) $.permanentExitCodes -}}{{- $codes = append $codes . -}}{{- end -}}
      {{- end -}}
      {{- /* Named one by one: how a sidecar exits says nothing about the work. */ -}}
      {{- range prepend .initContainers (dict "name" "job") -}}
        {{- $rules = append $rules (dict "action" "FailJob" "onExitCodes" (dict "containerName" .name "operator" "In" "values" $codes)) -}}
      {{- end -}}
    {{- end -}}
  {{- end -}}
  {{- toJson $rules -}}
{{- end -}}
