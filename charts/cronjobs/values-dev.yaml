# Development: small Pods, quick feedback, and a failure shows at once instead of being retried.

# EXAMPLE IMAGE: it does not exist. Set your own repository and digest.
image:
  repository: registry.example.com/example/cronjobs
  digest: sha256:0c2afd676a7c69d4f1c3d16fb86fa45e03da3e5e7dd64cd914a7a21fce3c12e9

defaults:
  backoffLimit: 0
  successfulJobsHistoryLimit: 1
  config:
    ENVIRONMENT: dev
    LOG_LEVEL: debug
  # Connection strings and API keys. Optional, so that without the Secret a run starts and
  # reports what it lacks, instead of waiting out its deadline.
  envFrom:
    - secretRef: {name: cronjobs-credentials, optional: true}
  resources:
    requests: {cpu: 25m, memory: 64Mi}

jobs:
  cost-settlement-dispatcher:
    enabled: true
    schedule: "*/5 * * * *"
  cost-settlement-processor:
    enabled: true
    schedule: "*/10 * * * *"
  offboarding-retention-expiry:
    enabled: true
    schedule: "0 * * * *"
