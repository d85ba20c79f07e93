# Staging: production's settlement schedules and network rules on smaller Pods.

# EXAMPLE IMAGE: it does not exist. Set your own repository and digest.
image:
  repository: registry.example.com/example/cronjobs
  digest: sha256:a385ef0bcba1d97e74ff8ec31ddf74b12c3c71278a9c44c3f757c919d8fca483

defaults:
  config:
    ENVIRONMENT: staging
    LOG_LEVEL: debug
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
  offboarding-retention-expiry:
    enabled: true
    envFrom: *credentials
    # Four runs a day, so that a release is exercised on the day it is staged.
    schedule: "0 */6 * * *"
