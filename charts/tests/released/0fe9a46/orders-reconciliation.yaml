# Reconciles orders with the payment provider every two hours, on São Paulo's clock.
#
#   helm template example charts/cronjobs -f examples/values/orders-reconciliation.yaml

# So that this file renders alone. values-dev, -staging and -prod.yaml keep their three jobs.
builtinJobs: false

jobs:
  orders-reconciliation:
    # EXAMPLE IMAGE: it does not exist. Set your application's repository and digest.
    image:
      repository: registry.example.com/example/orders-reconciliation
      digest: sha256:a4df566a14884c4400fa2e2dcb5b38f916944b9596fb22f5821af4b39531da12
    schedule: "0 */2 * * *"
    timeZone: America/Sao_Paulo
    command: [/app/reconcile]
    # Kubernetes fills in $(NAME). The Job's name ends in its slot, so a retry or a late start
    # reconciles the same two hours.
    args: ["--run=$(JOB_NAME)", "--time-zone=$(CRONJOB_TIME_ZONE)"]
    startingDeadlineSeconds: 900
    activeDeadlineSeconds: 3000
    config:
      WINDOW_MINUTES: 120
      MAX_ORDERS: 1000000
      DRY_RUN: false
    env:
      TZ: America/Sao_Paulo
      DATABASE_URL:
        valueFrom:
          secretKeyRef: {name: orders-database, key: url}
    resources:
      requests: {cpu: 250m, memory: 512Mi}
      limits: {memory: 512Mi}
