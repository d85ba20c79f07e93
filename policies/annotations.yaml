# Labels and annotations that are read on one kind of object only. One that ends in / or - is a prefix.
pod:
  - ad.datadoghq.com/
  - azure.workload.identity/use
  - aadpodidbinding
  - cluster-autoscaler.kubernetes.io/safe-to-evict
  - config.alpha.linkerd.io/
  - config.beta.linkerd.io/
  - config.linkerd.io/
  - consul.hashicorp.com/connect-inject
  - container.apparmor.security.beta.kubernetes.io/
  - dapr.io/
  - gke-gcsfuse/
  - iam.amazonaws.com/role
  - instrumentation.opentelemetry.io/inject-
  - k8s.v1.cni.cncf.io/networks
  - karpenter.sh/do-not-disrupt
  - karpenter.sh/do-not-evict
  - kuma.io/sidecar-injection
  - linkerd.io/inject
  - prometheus.io/scrape
  - proxy.istio.io/config
  - sidecar.istio.io/
  - traffic.sidecar.istio.io/
  - vault.hashicorp.com/
  - vault.security.banzaicloud.io/
service-account:
  - azure.workload.identity/client-id
  - eks.amazonaws.com/role-arn
  - iam.gke.io/gcp-service-account
