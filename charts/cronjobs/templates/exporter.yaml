{{- $exporter := .Values.exporter | default dict }}
{{- if and $exporter.enabled (ne (toString .Values.enabled) "false") }}
{{- $name := print (include "cronjobs.alertsName" .) "-exporter" }}
{{- $records := ne (toString $exporter.record) "false" }}
{{- $metadata := include "cronjobs.metadata" (dict "root" . "name" $name) }}
{{- $selector := dict "cronproof/exporter" (sha256sum $name | trunc 16) }}
{{- $pod := dict "name" "exporter" "sidecars" list "initContainers" list "extraContainers" list }}
{{- include "cronjobs.mergeSettings" (list $pod (pick $exporter "image" "imagePullSecrets" | deepCopy)) }}
{{- include "cronjobs.resolveImage" (list $pod dict "exporter") }}
{{- include "cronjobs.applyGlobal" (list (include "cronjobs.global" . | fromJson) $pod) }}
{{- /* A name that belongs to the whole cluster must hold the namespace. */}}
{{- $kind := ternary "ClusterRole" "Role" (eq (toString $exporter.clusterWide) "true") }}
{{- $role := include "cronjobs.metadata" (dict "root" . "name" $name) | fromYaml }}
{{- if $exporter.clusterWide }}
  {{- $role = omit (set $role "name" (print .Release.Namespace "." $name)) "namespace" }}
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  {{- $metadata | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- include "cronjobs.yaml" $role | nindent 2 }}
rules:
  - {apiGroups: [batch], resources: [cronjobs, jobs], verbs: [list, watch]}
  - {apiGroups: [""], resources: [pods], verbs: [list, watch]}
  - {apiGroups: [""], resources: [events], verbs: [list]}
  {{- if $records }}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, create, update]}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- include "cronjobs.yaml" $role | nindent 2 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $role.name | quote }}
subjects:
  - kind: ServiceAccount
    name: {{ $name | quote }}
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- $metadata | nindent 2 }}
spec:
  replicas: 1
  selector:
    matchLabels: {{ toJson $selector }}
  template:
    metadata:
      {{- $labels := dict "labels" (merge dict $selector ($exporter.podLabels | default dict)) "annotations" $exporter.podAnnotations }}
      {{- include "cronjobs.stringify" (list $labels "exporter" (list "labels" "annotations")) }}
      {{- include "cronjobs.fields" $labels | nindent 6 }}
    spec:
      serviceAccountName: {{ $name | quote }}
      enableServiceLinks: false
      {{- $placement := pick $exporter "nodeSelector" "tolerations" "priorityClassName" | deepCopy }}
      {{- include "cronjobs.stringify" (list $placement "exporter" (list "nodeSelector")) }}
      {{- with include "cronjobs.fields" (set $placement "imagePullSecrets" $pod.imagePullSecrets) }}
      {{- . | nindent 6 }}
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: exporter
          image: {{ include "cronjobs.imageReference" $pod.image | quote }}
          command: [python, -m, cronproof, exporter]
          args:
            - --listen=0.0.0.0:9877
            - --state-file=/state/cronjobs.json
            {{- if not $records }}
            - --no-record
            {{- end }}
            {{- if not $exporter.clusterWide }}
            - --namespace={{ .Release.Namespace }}
            {{- end }}
            {{- with $exporter.timeZone }}
            - {{ print "--time-zone=" . | quote }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: 9877}
          readinessProbe:
            tcpSocket: {port: metrics}
            periodSeconds: 5
          resources:
            {{- $resources := dict "requests" (dict "cpu" "20m" "memory" "128Mi") "limits" (dict "memory" "384Mi") }}
            {{- include "cronjobs.merge" (list $resources ($exporter.resources | default dict)) }}
            {{- include "cronjobs.yaml" $resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /state}
      volumes:
        - name: state
          emptyDir: {sizeLimit: 32Mi}
{{- if include "cronjobs.hasAlerts" . }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "cronjobs.metadata" (dict "root" . "name" $name "labels" (.Values.alerts | default dict).selectorLabels) | nindent 2 }}
spec:
  selector:
    matchLabels: {{ toJson $selector }}
  podMetricsEndpoints:
    - {port: metrics, honorLabels: true}
{{- end }}
{{- end }}
