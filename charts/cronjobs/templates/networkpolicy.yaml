{{- range $job := include "cronjobs.jobs" . | fromJsonArray }}
{{- with .networkPolicy }}
{{- if dig "enabled" (or .egress .ingress .dnsPeers) . }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "cronjobs.metadata" (dict "root" $ "job" $job "name" $job.fullName) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      cronproof/cronjob: {{ $job.fullName | quote }}
  policyTypes: [Ingress, Egress]
  {{- with .ingress }}
  ingress:
    {{- include "cronjobs.yaml" . | nindent 4 }}
  {{- end }}
  egress:
    {{- /* To anywhere unless told: the resolver may be a Pod, a cache on the node or outside the cluster. */}}
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
      {{- with .dnsPeers }}
      to:
        {{- include "cronjobs.yaml" . | nindent 8 }}
      {{- end }}
    {{- with .egress }}
    {{- include "cronjobs.yaml" . | nindent 4 }}
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
