# Programs that serve until they are stopped, by the last part of their image's name.
# These are common names and have no source, so they only ever give a warning.
images:
  - alloydb-auth-proxy
  - aws-for-fluent-bit
  - aws-otel-collector
  - aws-sigv4-proxy
  - aws-xray-daemon
  - cloud-sql-proxy
  - cloudsql-proxy
  - daprd
  - envoy
  - filebeat
  - fluent-bit
  - fluentd
  - gce-proxy
  - haproxy
  - jaeger-agent
  - oauth2-proxy
  - opentelemetry-collector
  - opentelemetry-collector-contrib
  - pgbouncer
  - promtail
  - proxysql
  - proxyv2
  - statsd-exporter
# Those of them that also never end as an init container.
database-proxies: [alloydb-auth-proxy, cloud-sql-proxy, cloudsql-proxy, gce-proxy]
# The same as `images`, by the container's name.
names:
  - cloud-sql-proxy
  - cloudsql-proxy
  - envoy
  - istio-proxy
  - linkerd-proxy
  - vault-agent
# A Pod label or annotation that injects a sidecar, and the annotations that let the Pod finish, the preferred first.
# `namespace` lists the labels and annotations that inject it into every Pod of a Namespace.
injectors:
  - key: sidecar.istio.io/inject
    source: istio/api@b8f8791d9, annotation/annotations.yaml
    lets-finish: [sidecar.istio.io/nativeSidecar]
    namespace: [istio-injection, istio.io/rev]
    may-default-to-native: true
  - key: linkerd.io/inject
    source: linkerd/linkerd2@b24cd4059, pkg/k8s/labels.go
    lets-finish:
      - config.linkerd.io/proxy-enable-native-sidecar
      - config.beta.linkerd.io/proxy-enable-native-sidecar
      - config.alpha.linkerd.io/proxy-enable-native-sidecar
    namespace: [linkerd.io/inject]
    may-default-to-native: true
  - key: vault.hashicorp.com/agent-inject
    source: hashicorp/vault-k8s@fbc5b1f, agent-inject/agent/annotations.go
    lets-finish: [vault.hashicorp.com/agent-pre-populate-only]
  - key: dapr.io/enabled
    source: dapr/dapr@d8450742ce, pkg/injector/annotations
    lets-finish: [dapr.io/enable-native-sidecar]
# Text in a command that shows that the job stops its sidecar itself.
stoppers:
  - quitquitquit
  - agent/v1/quit
  - /shutdown
  - linkerd-await
  - scuttle
  - kill
