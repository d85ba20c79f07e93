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
  resources:
    requests: {cpu: 25m, memory: 64Mi}

jobs:
  cost-settlement-dispatcher:
    enabled: true
    # Connection strings and API keys: not under `defaults`, where every job you add would get them.
    # Optional, so that without the Secret a run reports what it lacks instead of waiting out its deadline.
    envFrom: &credentials
      - secretRef: {name: cronjobs-credentials, optional: true}
    schedule: "*/5 * * * *"
  cost-settlement-processor:
    enabled: true
    envFrom: *credentials
    schedule: "*/10 * * * *"
  offboarding-retention-expiry:
    enabled: true
    envFrom: *credentials
    schedule: "0 * * * *"
