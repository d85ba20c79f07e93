# What `cronproof import` knows of other tools' keys, and of what a changed field does to a job.

# How the labels and annotations start with which tools track an object. The first can hold a copy of
# anything, secrets included.
tracking:
  - kubectl.kubernetes.io/last-applied-configuration
  - cronproof/history
  - cronproof/paused-
  - meta.helm.sh/
  - helm.sh/
  - argocd.argoproj.io/tracking-id
  - argocd.argoproj.io/instance
  - kustomize.toolkit.fluxcd.io/name
  - helm.toolkit.fluxcd.io/name

# By a pattern for a part of the field's path, how the chart's own value could stop a job.
risks:
  activeDeadlineSeconds: a run that takes longer is stopped
  startingDeadlineSeconds: a run that cannot start within this time is skipped
  concurrencyPolicy: a slot waits while the previous run is still going
  timeZone: if the controller manager's clock is not on UTC, the job moves to another hour
  backoffLimit: a failing run gets fewer retries
  podFailurePolicy: exit codes 65 and 78 are not retried
  serviceAccountName: the job loses the rights, pull secrets and cloud identity of the default account
  automountServiceAccountToken: the job cannot call the Kubernetes API
  enableServiceLinks: variables such as REDIS_SERVICE_HOST are no longer set
  runAsUser|runAsGroup|runAsNonRoot: the image's files and programs may need another user
  fsGroup: the files of its volumes are given to this group
  seccompProfile: some system calls are blocked
  readOnlyRootFilesystem: the job can write only to /tmp and its volumes
  allowPrivilegeEscalation: setuid programs such as sudo stop working
  capabilities: programs such as chown and ping may stop working
  limits\.memory: a run that needs more memory is killed
  limits\.cpu: a run that needs more CPU is slowed down
  requests: the Pod needs this much room on a node and in a quota
  volumeMounts\./tmp: its /tmp starts empty, and the Pod is evicted if it writes more than 64Mi there
