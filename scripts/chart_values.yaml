# The source of charts/cronjobs/values.schema.json and docs/values.md.
# After a change, run: python scripts/generate_chart_values.py
#
# This is JSON Schema with shorthands:
#   string        a bare word is a type
#   [X]           a list of X
#   fields: {}    an object with these keys and no others
#   map: X        an object of X under any key that matches `keys`
#   doc           the description; only keys that have one are listed in the reference
#   unset         the reference's default, for a key that values.yaml does not set
#   kubernetes    the key takes Kubernetes' own shape, so the reference does not go into it
# A pattern that ends in |\{\{ lets a template through; the chart checks what the template gives.
# A key that is not `required` may be null.

shapes:
  - &scalar {type: [string, number, boolean]}
  - &count {type: integer, minimum: 0, maximum: 2147483647}
  - &label {type: string, pattern: '^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$'}
  - &objectName {type: string, pattern: '^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?)?$'}
  - &templatedName {type: string, pattern: '^([a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?)?$|\{\{'}
  - &path {type: string, pattern: '^/'}
  - &quantity {type: [string, number], minimum: 0, pattern: '^([0-9]+(\.[0-9]+)?|\.[0-9]+)([KMGTPE]i|[mkMGTPE]|[eE][-+]?[0-9]+)?$'}
  - &qualifiedName {pattern: '^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'}
  - &labelValue {type: [string, integer, boolean], minimum: 0, pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$'}
  - &labels {keys: *qualifiedName, map: *labelValue}
  - &templatedLabelValue {<<: *labelValue, pattern: '^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$|\{\{'}
  - &templatedLabels {keys: *qualifiedName, map: *templatedLabelValue}
  - &runLabels
    # The Job controller sets these. With one of them, the CronJob is accepted and never creates a Job.
    keys: {<<: *qualifiedName, not: {pattern: '^(batch\.kubernetes\.io/)?(job-name|controller-uid)$'}}
    map: *templatedLabelValue
  - &annotations {keys: *qualifiedName, map: *scalar}
  - &configKey {pattern: '^[-._a-zA-Z0-9]+$', maxLength: 253}
  - &variableName
    pattern: '^[-._a-zA-Z0-9]+$'
    not: {enum: [CRONJOB_NAME, CRONJOB_SCHEDULE, CRONJOB_TIME_ZONE, JOB_NAME]}
  - &keyRef {fields: {name: string, key: string, optional: boolean}, required: [name, key]}
  - &sourceRef {fields: {name: string, optional: boolean}, required: [name]}
  - &requirement
    fields: {key: string, operator: {enum: [In, NotIn, Exists, DoesNotExist, Gt, Lt]}, values: [string]}
    required: [key, operator]
  - &selector {fields: {matchLabels: {map: string}, matchExpressions: [*requirement]}}
  - &nodeTerm {fields: {matchExpressions: [*requirement], matchFields: [*requirement]}}
  - &podTerm
    fields:
      {labelSelector: *selector, namespaceSelector: *selector, namespaces: [string], topologyKey: string,
       matchLabelKeys: [string], mismatchLabelKeys: [string]}
    required: [topologyKey]
  - &podAffinity
    fields:
      requiredDuringSchedulingIgnoredDuringExecution: [*podTerm]
      preferredDuringSchedulingIgnoredDuringExecution: [{fields: {weight: integer, podAffinityTerm: *podTerm}}]
  - &peers
    items:
      fields:
        podSelector: *selector
        namespaceSelector: *selector
        ipBlock: {fields: {cidr: string, except: [string]}, required: [cidr]}
  - &ports [{fields: {port: {type: [integer, string]}, endPort: integer, protocol: {enum: [TCP, UDP, SCTP]}}}]
  - &profile {fields: {type: {enum: [RuntimeDefault, Localhost, Unconfined]}, localhostProfile: string}}
  - &identity
    runAsNonRoot: boolean
    runAsUser: *count
    runAsGroup: *count
    seccompProfile: *profile
    appArmorProfile: *profile
    seLinuxOptions: {fields: {level: string, role: string, type: string, user: string}}
    windowsOptions: object
  - &amounts {keys: {pattern: '^(cpu|memory|ephemeral-storage|hugepages-.+|.+/.+)$'}, map: *quantity}
  - &keyItems [{fields: {key: string, path: string, mode: integer}, required: [key, path]}]
  - &image
    type: [object, string]
    pattern: '^[^@\s]+@sha256:[0-9a-f]{64}$|\{\{'
    fields:
      registry:
        type: string
        pattern: '^([a-zA-Z0-9.-]+(:[0-9]+)?(/[-._a-z0-9]+)*)?$|\{\{'
        doc: Put in front of `repository`, if that does not name the registry itself.
      repository:
        type: string
        pattern: '^(([a-zA-Z0-9.-]+(:[0-9]+)?/)?[a-z0-9]+([._/-]+[a-z0-9]+)*)?$|\{\{'
        doc: Registry and path, with no tag or digest.
      tag:
        type: [string, integer]
        pattern: '^([A-Za-z0-9_][A-Za-z0-9_.-]{0,127}(@sha256:[0-9a-f]{64})?)?$|\{\{'
        doc: 'The tag with its digest, as `1.4.2@sha256:...`. A tag without it is refused.'
      digest:
        type: string
        pattern: '^(sha256:[0-9a-f]{64})?$|\{\{'
        doc: '`sha256:` and 64 hex digits, for an image with no `tag`.'
  - &valueFrom
    minProperties: 1
    maxProperties: 1
    fields:
      secretKeyRef: *keyRef
      configMapKeyRef: *keyRef
      fieldRef: {fields: {fieldPath: string, apiVersion: string}, required: [fieldPath]}
      resourceFieldRef: {fields: {resource: string, containerName: string, divisor: *quantity}, required: [resource]}
      fileKeyRef: {fields: {volumeName: string, path: string, key: string, optional: boolean}, required: [volumeName, path, key]}

container: &container
  image:
    <<: *image
    unset: inherited
    doc: An image of its own, in the same [shapes](chart.md#images). It needs its own digest; only `registry` and `repository` are inherited.
    kubernetes: true
  imagePullPolicy: {enum: [Always, IfNotPresent, Never], unset: '`IfNotPresent`', doc: When the node pulls the image.}
  command:
    items: *scalar
    doc: The program and its arguments. A job needs it unless it has `args` or its own `image`; `[]` runs the image's entrypoint.
  args: {items: *scalar, doc: Arguments after the command.}
  workingDir: {<<: *path, doc: The working directory.}
  env:
    keys: *variableName
    map:
      type: [string, number, boolean, object]
      required: [valueFrom]
      fields: {valueFrom: *valueFrom}
    kubernetes: true
    doc: >-
      Variables, as `NAME: value` or `NAME: {valueFrom: ...}`. The chart's own (`CRONJOB_NAME`,
      `CRONJOB_SCHEDULE`, `CRONJOB_TIME_ZONE`, `JOB_NAME`) are refused.
  extraEnv:
    items: {fields: {name: string, value: string, valueFrom: *valueFrom}, required: [name]}
    kubernetes: true
    doc: Variables in Kubernetes' own list form, added after `env` in the order given. They can replace the chart's own.
  envFrom:
    items: {fields: {prefix: string, secretRef: *sourceRef, configMapRef: *sourceRef}}
    kubernetes: true
    doc: Existing Secrets and ConfigMaps to take variables from. A job's come after those in `defaults`, and all win over `config`.
  resources:
    fields: {requests: *amounts, limits: *amounts, claims: [{fields: {name: string, request: string}}]}
    kubernetes: true
    doc: Requests and limits. A request above its limit is refused.
  securityContext:
    fields:
      <<: *identity
      allowPrivilegeEscalation: boolean
      privileged: boolean
      readOnlyRootFilesystem: boolean
      procMount: {enum: [Default, Unmasked]}
      capabilities: {fields: {add: [string], drop: [string]}}
    kubernetes: true
    doc: The container's security context.
  volumeMounts:
    items:
      fields:
        {name: string, mountPath: *path, readOnly: boolean, subPath: string, subPathExpr: string,
         mountPropagation: {enum: [None, HostToContainer, Bidirectional]},
         recursiveReadOnly: {enum: [Disabled, IfPossible, Enabled]}}
      required: [name, mountPath]
    kubernetes: true
    doc: Mounts of the Pod's volumes. One at a writable path takes its place.
  terminationMessagePolicy:
    enum: [File, FallbackToLogsOnError]
    unset: '`FallbackToLogsOnError`'
    doc: By default, the end of a failed container's log is kept in the Pod's status.
  containerSpec: {type: object, doc: 'Container fields that the chart does not name, such as `lifecycle`, `ports` and probes.'}

extraContainer: &extraContainer
  required: [name]
  fields:
    <<: *container
    name: {<<: *label, doc: Required. It must differ from the job's `containerName`.}
    restartPolicy: {enum: [Always], doc: 'Under `initContainers`, makes it a sidecar that starts in its turn and not first.'}
    inherit:
      type: boolean
      unset: '`false`'
      doc: Also give it the job's `env`, `envFrom`, `config`, `files`, claims and `volumeMounts`.
    lintIgnore: &lintIgnore
      keys: {pattern: '^[a-z0-9]+(-[a-z0-9]+)*$', maxLength: 63}
      map: {type: string, pattern: '\S'}
      doc: '`rule: reason`, for this container alone.'

# The keys of `defaults` and of each job, under the reference's headings.
job:
  Schedule:
    enabled: {type: boolean, unset: '`true`', doc: '`false` renders nothing for the job.'}
    schedule: {type: string, minLength: 1, doc: 'Required. Five cron fields, a macro such as `@daily`, or `@every 90m`.'}
    timeZone:
      type: string
      pattern: '^([A-Z][-+_A-Za-z0-9]*(/[-+_A-Za-z0-9]+)*)?$'
      not: {const: Local}
      doc: 'The IANA zone that the schedule is read in. `""` leaves it to the controller manager''s own zone.'
    concurrencyPolicy: {enum: [Forbid, Replace, Allow], doc: What a slot does while the last run is still going.}
    suspend: {type: boolean, unset: left as it is in the cluster, doc: 'Keep the CronJob and start no runs. Unset, a new CronJob is active.'}
    startingDeadlineSeconds: {<<: *count, unset: &derived '[derived](chart.md#derived-defaults)', doc: How late a run may start. 0 starts nothing.}
    after: {items: string, doc: 'Keys of `jobs` whose run `cronproof backfill` makes before this job''s, within a slot. The scheduled runs do not wait.'}
    successfulJobsHistoryLimit: {<<: *count, doc: Successful Jobs to keep.}
    failedJobsHistoryLimit: {<<: *count, doc: Failed Jobs to keep.}
  Runs and retries:
    activeDeadlineSeconds: {<<: *count, minimum: 1, unset: *derived, doc: 'How long a run may take, with its retries and time spent pending.'}
    backoffLimit: {<<: *count, unset: *derived, doc: Retries before the run fails.}
    ttlSecondsAfterFinished: {<<: *count, unset: *derived, doc: How long a finished Job is kept at most.}
    restartPolicy: {enum: [Never, OnFailure], doc: '`Never` retries in a new Pod. `OnFailure` retries in place, with no `podFailurePolicy`.'}
    permanentExitCodes:
      items: {type: integer, minimum: 1, maximum: 255}
      doc: Exit codes of the job or an init container that fail the run with no retry.
    podFailurePolicy:
      fields:
        rules:
          maxItems: 20
          items:
            required: [action]
            fields:
              action: {enum: [FailJob, FailIndex, Ignore, Count]}
              onExitCodes: {fields: {containerName: string, operator: {enum: [In, NotIn]}, values: [integer]}, required: [operator, values]}
              onPodConditions: [{fields: {type: string, status: {enum: ["True", "False", Unknown]}}, required: [type]}]
      required: [rules]
      kubernetes: true
      unset: evictions are not counted; permanent exit codes fail
      doc: 'Replaces the chart''s policy. `rules: []` gives none.'
    terminationGracePeriodSeconds: {<<: *count, unset: *derived, doc: Time from SIGTERM to SIGKILL.}
    completionMode: {enum: [NonIndexed, Indexed], doc: '`Indexed` gives each Pod a `JOB_COMPLETION_INDEX`, and needs `completions`.'}
    completions: {<<: *count, doc: Pods that must succeed.}
    parallelism: {<<: *count, maximum: 100000, doc: Pods that run at once.}
    backoffLimitPerIndex: {<<: *count, doc: 'Retries for each index. With it, no `backoffLimit` is derived.'}
    maxFailedIndexes: {<<: *count, doc: Failed indexes before the run stops. Needs `backoffLimitPerIndex`.}
    jobSpec: {type: object, doc: 'Job fields that the chart does not name, such as `successPolicy`.'}
  Container: *container
  Taking over a CronJob:
    fullnameOverride:
      type: string
      maxLength: 52
      pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$'
      unset: '`<prefix>-<job>`'
      doc: The CronJob's whole name.
    containerName: {<<: *label, unset: '`job`', doc: 'The name of the job''s container. It must match that of [a CronJob that you take over](adopt.md#cut-over).'}
    leaveUnset:
      items:
        enum:
          [startingDeadlineSeconds, activeDeadlineSeconds, backoffLimit, ttlSecondsAfterFinished, podFailurePolicy,
           automountServiceAccountToken, imagePullPolicy, terminationMessagePolicy, slotVariables]
      doc: >-
        What the chart must not fill in where your values are silent, so that Kubernetes' default applies. Any of
        `startingDeadlineSeconds`, `activeDeadlineSeconds`, `backoffLimit`, `ttlSecondsAfterFinished`, `podFailurePolicy`,
        `automountServiceAccountToken`, `imagePullPolicy`, `terminationMessagePolicy` and `slotVariables`, which stands for
        [the chart's four variables](chart.md#the-period-a-run-is-for).
  Configuration and storage:
    config: {keys: *variableName, map: *scalar, doc: 'Variables, kept in the ConfigMap `<CronJob>-env`.'}
    files: {keys: *configKey, map: *scalar, doc: '`file name: content`, kept in the ConfigMap `<CronJob>-files` and mounted read-only and executable.'}
    filesMountPath: {<<: *path, unset: '`/etc/cronjob`', doc: Where `files` appear.}
    writablePaths: {keys: {pattern: '^/.'}, map: *quantity, doc: '`path: size limit`. Each is an emptyDir that all the Pod''s containers share.'}
    volumes:
      items:
        required: [name]
        maxProperties: 2
        fields:
          name: *label
          configMap: {fields: {name: string, items: *keyItems, defaultMode: integer, optional: boolean}, required: [name]}
          secret: {fields: {secretName: string, items: *keyItems, defaultMode: integer, optional: boolean}, required: [secretName]}
          emptyDir: {fields: {medium: string, sizeLimit: *quantity}}
          persistentVolumeClaim: {fields: {claimName: string, readOnly: boolean}, required: [claimName]}
          image:
            fields: {reference: {type: string, pattern: '^[^@\s]+@sha256:[0-9a-f]{64}$'}, pullPolicy: {enum: [Always, IfNotPresent, Never]}}
            required: [reference]
          hostPath: {fields: {path: string, type: string}, required: [path]}
          nfs: {fields: {server: string, path: string, readOnly: boolean}, required: [server, path]}
          csi:
            fields: {driver: string, fsType: string, readOnly: boolean, volumeAttributes: {map: string}, nodePublishSecretRef: {fields: {name: string}}}
            required: [driver]
          downwardAPI: {fields: {defaultMode: integer, items: [object]}}
          ephemeral: {fields: {volumeClaimTemplate: {fields: {metadata: object, spec: object}}}}
          projected: {fields: {defaultMode: integer, sources: [object]}}
          awsElasticBlockStore: object
          azureDisk: object
          azureFile: object
          cephfs: object
          cinder: object
          fc: object
          flexVolume: object
          gcePersistentDisk: object
          iscsi: object
          portworxVolume: object
          rbd: object
          vsphereVolume: object
      kubernetes: true
      doc: >-
        Volumes of type `configMap`, `secret`, `emptyDir`, `persistentVolumeClaim`, `projected`, `downwardAPI`,
        `ephemeral`, `csi`, `nfs`, `hostPath` or `image` (by digest), or of an in-tree storage driver such as `azureFile`.
    persistentVolumeClaims:
      keys: *label
      doc: Claims that the chart makes, named `<CronJob>-<name>`. Each is also the Pod's volume `<name>`.
      map:
        fields:
          size: {<<: *quantity, doc: Required.}
          mountPath: {<<: *path, doc: Where the job's container mounts it.}
          storageClassName: {<<: *objectName, unset: the cluster's, doc: '`""` asks for no class.'}
          accessModes:
            items: {enum: [ReadWriteOnce, ReadWriteOncePod, ReadWriteMany, ReadOnlyMany]}
            unset: '`[ReadWriteOnce]`'
            doc: How it may be mounted.
          annotations: {<<: *annotations, doc: On the claim.}
          keep: {type: boolean, unset: '`true`', doc: Leave the claim and its data when the job or the release is removed.}
  Pod:
    initContainers: {items: *extraContainer, kubernetes: true, doc: '[Containers](#init-containers-and-sidecars) that run to the end, in order, before the job.'}
    sidecars: {items: *extraContainer, kubernetes: true, doc: '[Containers](#init-containers-and-sidecars) that start first and are stopped when the job ends.'}
    extraContainers: {items: *extraContainer, kubernetes: true, doc: '[Containers](#init-containers-and-sidecars) that run beside the job''s. The run ends only when all have exited, so put a proxy under `sidecars`.'}
    podSecurityContext:
      fields:
        <<: *identity
        fsGroup: *count
        fsGroupChangePolicy: {enum: [OnRootMismatch, Always]}
        seLinuxChangePolicy: {enum: [MountOption, Recursive]}
        supplementalGroups: [*count]
        supplementalGroupsPolicy: {enum: [Merge, Strict]}
        sysctls: [{fields: {name: string, value: string}, required: [name, value]}]
      kubernetes: true
      doc: The Pod's security context.
    imagePullSecrets: {items: {fields: {name: string}, required: [name]}, kubernetes: true, doc: 'Existing Secrets, as `- name: ...`.'}
    nodeSelector: {<<: *templatedLabels, doc: Labels that the node must have.}
    affinity:
      fields:
        nodeAffinity:
          fields:
            requiredDuringSchedulingIgnoredDuringExecution: {fields: {nodeSelectorTerms: [*nodeTerm]}}
            preferredDuringSchedulingIgnoredDuringExecution: [{fields: {weight: integer, preference: *nodeTerm}}]
        podAffinity: *podAffinity
        podAntiAffinity: *podAffinity
      kubernetes: true
      doc: Node and Pod affinity.
    tolerations:
      items:
        fields:
          {key: string, operator: {enum: [Equal, Exists]}, value: string, tolerationSeconds: integer,
           effect: {enum: [NoSchedule, PreferNoSchedule, NoExecute, ""]}}
      kubernetes: true
      doc: Taints that the Pod tolerates.
    priorityClassName: {<<: *templatedName, doc: An existing PriorityClass.}
    enableServiceLinks: {type: boolean, doc: 'Kubernetes'' variables for each Service. Off, because a Service named `redis` would set `REDIS_PORT` to a URL.'}
    podSpec: {type: object, doc: 'Pod fields that the chart does not name, such as `dnsConfig` and `topologySpreadConstraints`.'}
  Access:
    serviceAccountName: {<<: *templatedName, unset: a new one for the job, doc: An existing ServiceAccount to use instead.}
    serviceAccountAnnotations: {<<: *annotations, doc: 'On the ServiceAccount that the chart makes, for a cloud identity.'}
    rbacRules:
      items:
        fields: {apiGroups: [string], resources: [string], resourceNames: [string], verbs: [string]}
        required: [apiGroups, resources, verbs]
      kubernetes: true
      doc: The rules of a Role that is bound to the job's ServiceAccount.
    automountServiceAccountToken: {type: boolean, unset: only with `rbacRules`, doc: Mount an API token in the Pod.}
    networkPolicy:
      doc: A NetworkPolicy that lets nothing in, and only DNS out, beyond the rules below.
      fields:
        enabled: {type: boolean, unset: only if it has rules, doc: Make the policy.}
        egress: {items: {fields: {to: *peers, ports: *ports}}, kubernetes: true, doc: Egress rules.}
        ingress: {items: {fields: {from: *peers, ports: *ports}}, kubernetes: true, doc: Ingress rules.}
        dnsPeers: {<<: *peers, kubernetes: true, unset: anywhere, doc: Where port 53 may be reached.}
  Labels and annotations:
    labels: {<<: *templatedLabels, doc: On the CronJob.}
    annotations: {<<: *annotations, doc: On the CronJob.}
    jobLabels: {<<: *runLabels, doc: On each Job.}
    jobAnnotations: {<<: *annotations, doc: On each Job.}
    podLabels: {<<: *runLabels, doc: On each Pod.}
    podAnnotations: {<<: *annotations, doc: On each Pod.}
    lintIgnore: {<<: *lintIgnore, doc: '`rule: reason`. Writes the annotation `ignore.cronproof/<rule>`, which `cronproof lint` obeys.'}
  Alerts:
    alerts:
      doc: The job's part in the release's [alerts](alerts.md#the-chart).
      fields:
        enabled: {type: boolean, unset: '`true`', doc: '`false` gives the job no alerts, and the cluster-wide ones still skip it.'}
        graceSeconds:
          <<: *count
          minimum: 1
          unset: *derived
          doc: How long after a slot `CronJobOverdue` waits for a success.
        severity: {type: string, minLength: 1, unset: '`critical`', doc: The severity of the job's pages. Its other alerts stay warnings.}
        labels:
          keys:
            pattern: '^[a-zA-Z][a-zA-Z0-9_]*$'
            not: {enum: [alertname, alertstate, cronjob, cronproof_release, namespace, reason, severity]}
          map: *scalar
          doc: Routing labels, on all the job's alerts.

release:
  image: {<<: *image, doc: 'The image of every job that has none of its own: `repository:tag@digest`, or [a map](chart.md#images).'}
  defaults: {$ref: '#/definitions/job', unset: see below, doc: Job settings for all jobs.}
  jobs:
    keys: {pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'}
    map: {$ref: '#/definitions/job'}
    unset: '[three jobs](chart.md#the-built-in-jobs)'
    doc: '`name: job settings`. A name has lower-case letters, digits and hyphens.'
  alerts:
    doc: The release's [alerts](alerts.md#the-chart).
    fields:
      enabled:
        type: boolean
        unset: where the cluster has the CRD
        doc: Make a PrometheusRule. `true` also gives one in `helm template`. A cluster without the CRD gets none, and a warning.
      source:
        enum: [kube-state-metrics, exporter]
        unset: '`exporter` with `exporter.enabled`, else `kube-state-metrics`'
        doc: Whose metrics the rules read. Set `exporter` to use one that another release runs.
      selectorLabels: {<<: *labels, doc: 'Labels of the PrometheusRule and the PodMonitor, for the selectors of your Prometheus.'}
      runbookUrl: {type: string, doc: Where you publish docs/runbooks.md. Each alert gets a `runbook_url` to its section.}
      skip:
        items:
          enum:
            [CronJobOverdue, CronJobExporterMissing, CronJobMissing, CronJobRulesBlind, CronJobPauseExpired,
             CronJobSuspendedTooLong, CronJobNoNextSlot,
             CronJobHeldBack, CronJobStartDelayed, CronJobFailingRepeatedly, CronJobRunStuck, CronJobNearDeadline,
             CronJobCannotStart, CronJobOOMKilled, CronJobEvicted, CronJobItemsRejected,
             CronJobRunFailed, CronJobSlotsOwed, CronJobCannotBeJudged]
        doc: Alerts to leave out.
      dashboard:
        doc: The Grafana dashboard. It shows all CronJobs, so one release should ship it.
        fields:
          enabled: {type: boolean, doc: Make a ConfigMap with the dashboard.}
          labels: {<<: *labels, doc: What Grafana's sidecar looks for.}
          annotations: {<<: *annotations, doc: 'On the ConfigMap, such as the sidecar''s folder.'}
  exporter:
    doc: '[`cronproof exporter`](alerts.md#the-exporter), which gives the alerts exact due times.'
    fields:
      enabled: {type: boolean, unset: '`false`', doc: 'Make a Deployment, its Role and, with the alerts, a PodMonitor.'}
      image: {<<: *image, kubernetes: true, doc: 'Required. Build it from `alerts/Dockerfile`, and write it as a job''s `image`.'}
      record: {type: boolean, unset: '`true`', doc: Keep each slot's outcome in a ConfigMap beside its CronJob. It needs the right to write ConfigMaps.}
      clusterWide: {type: boolean, unset: '`false`', doc: 'Watch every namespace, with a ClusterRole.'}
      timeZone: {type: string, unset: '`Etc/UTC`', doc: 'The controller''s zone, for CronJobs that name none.'}
      resources: {fields: {requests: *amounts, limits: *amounts}, kubernetes: true, unset: '20m and 128Mi, up to 384Mi', doc: Requests and limits.}
      imagePullSecrets: {items: {fields: {name: string}, required: [name]}, kubernetes: true, doc: As for a job.}
      nodeSelector: {<<: *labels, doc: As for a job.}
      tolerations: {items: {type: object}, kubernetes: true, doc: As for a job.}
      priorityClassName: {<<: *objectName, doc: As for a job.}
      podLabels: {<<: *labels, doc: On its Pod.}
      podAnnotations: {<<: *annotations, doc: 'On its Pod, such as those that have Prometheus scrape port 9877.'}
  builtinJobs:
    type: boolean
    unset: '`true`, but required once you add a job'
    doc: Whether the three built-in jobs run. A job's own `enabled` wins.
  namePrefix:
    type: string
    pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?)?$'
    unset: the release name
    doc: CronJobs are named `<prefix>-<job>`; with `""`, just `<job>`.
  commonLabels: {<<: *templatedLabels, doc: 'On every object that the chart makes, but not on Jobs and Pods.'}
  commonAnnotations: {<<: *annotations, doc: Likewise.}
  enabled: {type: boolean, unset: '`true`', doc: '`false` renders nothing. For a parent chart''s `condition`.'}
  global: {type: object, doc: A parent chart's shared values. They are read only with `useGlobal`.}
  useGlobal: {type: boolean, unset: '`false`', doc: 'Take the registry, pull secrets and labels from [`global`](chart.md#as-a-subchart).'}
  templateValues: {type: boolean, unset: '`false`', doc: 'Render [templates in values](chart.md#as-a-subchart), such as `{{ .Release.Name }}-db`.'}
