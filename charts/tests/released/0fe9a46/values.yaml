# Every value is listed in docs/values.md. Maps merge, lists replace, and null removes.

# The image of every job that has none of its own. The chart names none.
image:
  repository: ""
  # sha256:<64 hex digits>. A tag can move between two runs; a digest cannot.
  digest: ""

# false turns off the three jobs below, except those that say `enabled: true`.
builtinJobs: true

# Where the cluster has the PrometheusRule CRD, the release gets alerts for its jobs. A job's grace,
# severity and routing labels go under `defaults.alerts` or `jobs.<name>.alerts`.
alerts:
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"

# Settings for all jobs. A job takes the same keys, and its own win.
#
# startingDeadlineSeconds, activeDeadlineSeconds, backoffLimit and ttlSecondsAfterFinished
# are derived from each job's schedule until you set them.
defaults:
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 5
  restartPolicy: Never
  # Bad data and bad configuration (sysexits.h): a retry would fail in the same way.
  permanentExitCodes: [65, 78]
  terminationGracePeriodSeconds: 30
  enableServiceLinks: false
  resources:
    requests:
      cpu: 100m
      memory: 128Mi
    limits:
      cpu: "1"
      memory: 256Mi
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 10001
    runAsGroup: 10001
    fsGroup: 10001
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile:
      type: RuntimeDefault
  securityContext:
    allowPrivilegeEscalation: false
    privileged: false
    readOnlyRootFilesystem: true
    capabilities:
      drop: [ALL]
  # Path: size limit. The rest of the file system is read-only.
  writablePaths:
    /tmp: 64Mi

jobs:
  # Moves unbilled cost records into the cache.
  cost-settlement-dispatcher:
    schedule: "*/15 * * * *"
    command: [python, -m, cronjobs.dispatcher]
    env: &namespace
      # Labels the metrics that the job pushes.
      POD_NAMESPACE:
        valueFrom:
          fieldRef: {fieldPath: metadata.namespace}

  # Turns cached batches into settlements and reports usage to billing meters.
  cost-settlement-processor:
    schedule: "*/30 * * * *"
    command: [python, -m, cronjobs.processor]
    env: *namespace

  # Publishes an event for each offboarding request past its retention deadline.
  offboarding-retention-expiry:
    schedule: "0 0 * * *"
    command: [python, -m, cronjobs.retention]
    env: *namespace
