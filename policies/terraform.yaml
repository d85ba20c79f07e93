# How the provider hashicorp/kubernetes makes a manifest of a `kubernetes_cron_job` resource, from its source.

# Every other name is the field's own in snake case, and singular where the block repeats.
renamed:
  data_disk_uri: diskURI
  endpoints_name: endpoints
  ceph_monitors: monitors
  rados_user: user
  rbd_image: image
  rbd_pool: pool
repeated: [containers, initContainers, volumes, volumeMounts, ports, tolerations, rules]
# These are attributes, not blocks.
maps: [labels, annotations, requests, limits, matchLabels, nodeSelector]

# By type, what the provider sends where the block is silent and the API server would choose otherwise.
defaults:
  PodSpec: {restartPolicy: Never, automountServiceAccountToken: true}
  SecurityContext: {runAsNonRoot: false, allowPrivilegeEscalation: true}
  SeccompProfile: {type: Unconfined}
  TopologySpreadConstraint: {maxSkew: 1, whenUnsatisfiable: DoNotSchedule}
  PodFailurePolicyOnPodConditionsPattern: {status: "True"}
unset-by-zero: [startingDeadlineSeconds, activeDeadlineSeconds, completions, hostPort]
octal: [mode, defaultMode]
# The fields of these types exclude each other, so a block that may be absent is not taken to be there.
one-of: [Volume, EnvVar, EnvVarSource, EnvFromSource, Probe, PodFailurePolicyRule]
