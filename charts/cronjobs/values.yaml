# Every value is listed in docs/values.md. Maps merge, lists replace, and null removes.

# The image of every job that has none of its own. The chart names none. It needs a digest, because a tag
# can move between two runs. `cronproof pin` looks the digest up.
#
# image:
#   repository: registry.example.com/billing
#   tag: 1.4.2@sha256:<64 hex digits>

# Whether the three billing jobs below run. They do by default; values that add a job must say.
#
# builtinJobs: false

# Where the cluster has the PrometheusRule CRD, the release gets alerts for its jobs. A job's grace,
# severity and routing labels go under `defaults.alerts` or `jobs.<name>.alerts`.
alerts:
  dashboard:
    enabled: false
    labels:
      grafana_dashboard: "1"

# Settings for all jobs. A job takes the same keys, and its own win.
#
# startingDeadlineSeconds, activeDeadlineSeconds, terminationGracePeriodSeconds, backoffLimit and
# ttlSecondsAfterFinished are derived from each job's schedule until you set them.
#
# The chart also decides these for you:
# - An eviction does not count towards backoffLimit, so that a node drain cannot use up the retries.
# - It writes no `suspend`, so that an upgrade does not resume a job that someone suspended.
# - Each job has its own ServiceAccount, and a token only with rbacRules, so that rights go to one job alone.
# - Other containers get the job's variables and mounts only with `inherit: true`, so that a third party's
#   proxy does not see the job's keys.
# - Pods have no app.kubernetes.io labels or commonLabels, or a Service could send requests to a job.
# - A name over 52 characters, or 48 for an Indexed Job, ends in a hash, as Kubernetes allows no more.
# - Claims outlive the release, so that `helm uninstall` deletes no backup.
defaults:
  timeZone: Etc/UTC
  # Two runs over the same records are the usual cause of a double charge.
  concurrencyPolicy: Forbid
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 5
  # A failed Pod and its log stay, and a podFailurePolicy needs it.
  restartPolicy: Never
  # Bad data and bad configuration (sysexits.h): a retry would fail in the same way.
  permanentExitCodes: [65, 78]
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
    after: [cost-settlement-dispatcher]
    env: *namespace

  # Publishes an event for each offboarding request past its retention deadline.
  offboarding-retention-expiry:
    schedule: "0 0 * * *"
    command: [python, -m, cronjobs.retention]
    env: *namespace
