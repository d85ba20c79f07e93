# Production: the chart's schedules, memory reserved in full, and time to finish a batch on SIGTERM.

# EXAMPLE IMAGE: it does not exist. Set your own repository and digest.
image:
  repository: registry.example.com/example/cronjobs
  digest: sha256:6ca1da4c7217b8fc6b3f3fc16179d241d5d383b220740d3323f536df33a34218

defaults:
  terminationGracePeriodSeconds: 60
  config:
    ENVIRONMENT: prod
    LOG_LEVEL: info
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 512Mi}
  podAnnotations:
    # Scaling down a node must not interrupt a run.
    cluster-autoscaler.kubernetes.io/safe-to-evict: "false"
  # Nothing gets in. Out: DNS, this namespace, PostgreSQL, Redis, HTTPS and a Pushgateway.
  networkPolicy:
    enabled: true
    egress:
      - to: [{podSelector: {}}]
      - ports: [{port: 5432}, {port: 6379}, {port: 443}, {port: 9091}]

jobs:
  cost-settlement-dispatcher:
    enabled: true
    # Connection strings and API keys: not under `defaults`, where every job you add would get them.
    # Optional, so that without the Secret a run reports what it lacks instead of waiting out its deadline.
    envFrom: &credentials
      - secretRef: {name: cronjobs-credentials, optional: true}
  cost-settlement-processor:
    enabled: true
    envFrom: *credentials
    resources:
      requests: {memory: 1Gi}
      limits: {memory: 1Gi}
  offboarding-retention-expiry:
    enabled: true
    envFrom: *credentials
