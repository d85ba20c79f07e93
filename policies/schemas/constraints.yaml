# What the API server checks beyond its published schema, as JSON Schema that is merged into the types of
# cronjob.json. `description` finishes a sentence that starts with the field's name. `rule` names the
# finding where it is not `invalid-value` or `missing-field`. `required` replaces the published list,
# which is wrong in both directions. Checks across fields are rules, in cronproof/rules/refused.
# After an edit, run `make generate`: the validator reads constraints.json.

formats:
  - &label
    pattern: "^[a-z0-9]([-a-z0-9]*[a-z0-9])?$"
    maxLength: 63
    description: must be at most 63 lower-case letters, digits and dashes, with no dash at either end
  - &subdomain
    pattern: &subdomain-pattern '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
    maxLength: 253
    description: must be lower-case letters, digits, dashes and dots, with a letter or digit at both ends
  - &qualified
    pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
    maxLength: 317
    description: &qualified-text >-
      must be at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at both ends,
      after an optional prefix such as example.com/
  - &label-value
    pattern: "^([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?$"
    maxLength: 63
    description: must be at most 63 letters, digits, `-`, `_` and `.`, with a letter or digit at both ends
  - &labels {propertyNames: *qualified, additionalProperties: *label-value}
  - &config-key
    pattern: '^\.?[-_a-zA-Z0-9][-._a-zA-Z0-9]*$'
    maxLength: 253
    description: must be letters, digits, `-`, `_` and `.`
  - &env-name {pattern: "^[ -<>-~]+$", description: must be printable ASCII without `=`}
  - &relative-path
    not: {type: string, pattern: '^/|(^|/)\.\.(/|$)'}
    description: must be a relative path without `..`
  - &file-path
    not: {type: string, pattern: '^/|^\.\.|/\.\.(/|$)'}
    description: must be a relative path without `..`
  - &address {pattern: '^([0-9]{1,3}(\.[0-9]{1,3}){3}|[0-9a-fA-F.]*:[0-9a-fA-F:.]*)$', description: must be an IP address}
  - &count {minimum: 0}
  - &positive {minimum: 1}
  - &id {minimum: 0, maximum: 2147483647}
  - &port {minimum: 1, maximum: 65535}
  - &port-name
    pattern: &port-name-pattern "^([0-9]+-)*[0-9]*[a-z][a-z0-9]*(-[a-z0-9]+)*$"
    maxLength: 15
    description: must be at most 15 lower-case letters, digits and single dashes, with at least one letter
  - &port-or-name
    <<: *port
    pattern: *port-name-pattern
    maxLength: 15
    description: must be a number from 1 to 65535, without quotes, or a port's name
  - &mode
    minimum: 0
    maximum: 511
    description: "must be a file mode up to 0777; an octal mode needs its leading zero, as in 0644"
  - &weight {minimum: 1, maximum: 100}
  - &profile
    if: {properties: {type: {const: Localhost}}, required: [type]}
    then: {required: [localhostProfile], description: is required with type Localhost}
    else: {properties: {localhostProfile: {not: {}, description: is only allowed with type Localhost}}}
  - &values-for-sets
    if: {properties: {operator: {enum: [In, NotIn]}}, required: [operator]}
    then: {required: [values], properties: {values: {minItems: 1}}}
  - &no-values-for-exists
    if: {properties: {operator: {enum: [Exists, DoesNotExist]}}, required: [operator]}
    then: {properties: {values: {maxItems: 0, description: must be empty with Exists and DoesNotExist}}}
  - &keys-need-a-selector
    if: {required: [labelSelector]}
    else:
      properties:
        matchLabelKeys: &needs-a-selector {maxItems: 0, description: needs a labelSelector beside it}
        mismatchLabelKeys: *needs-a-selector
  - &no-parent-folder {not: {type: string, pattern: '(^|/)\.\.(/|$)'}, description: must not hold `..`}

# Pointers in Go: for these an empty string is a value. For other fields it means unset.
empty-is-a-value:
  - CronJobSpec.timeZone
  - JobSpec.completionMode
  - JobSpec.managedBy
  - JobSpec.podReplacementPolicy
  - PodFailurePolicyOnExitCodesRequirement.containerName
  - SuccessPolicyRule.succeededIndexes
  - PodSpec.preemptionPolicy
  - PodSpec.runtimeClassName
  - PodSecurityContext.fsGroupChangePolicy
  - PodSecurityContext.seLinuxChangePolicy
  - PodSecurityContext.supplementalGroupsPolicy
  - SeccompProfile.localhostProfile
  - SecurityContext.procMount
  - TopologySpreadConstraint.nodeAffinityPolicy
  - TopologySpreadConstraint.nodeTaintsPolicy
  - VolumeMount.mountPropagation
  - VolumeMount.recursiveReadOnly
  - PersistentVolumeClaimSpec.volumeMode

types:
  CronJob:
    required: [metadata, spec]
    properties:
      metadata:
        properties:
          name: {<<: *subdomain, rule: invalid-name}
          namespace: {<<: *label, rule: invalid-name}
          finalizers:
            items:
              allOf:
                - *qualified
                - {pattern: "/|^(kubernetes|orphan|foregroundDeletion)$", description: "needs a prefix, such as example.com/"}
  ObjectMeta:
    properties:
      labels: *labels
      annotations:
        propertyNames:
          pattern: '^([A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
          maxLength: 317
          description: *qualified-text
  Time:
    pattern: '^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?(Z|[-+][0-9]{2}:[0-9]{2})$'
    description: must be an RFC 3339 time
  Quantity:
    pattern: '^ *[-+]?[0-9]*(\.[0-9]*)?([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,3})? *$'
    minLength: 1
    description: "must be a quantity, such as 250m, 2, 512Mi or 1G (there is no MB or GB)"
  CronJobSpec:
    properties:
      startingDeadlineSeconds: *count
      successfulJobsHistoryLimit: *count
      failedJobsHistoryLimit: *count
  JobTemplateSpec: {required: [spec]}
  JobSpec:
    properties:
      activeDeadlineSeconds: *count
      backoffLimit: *count
      backoffLimitPerIndex: *count
      completions: *count
      maxFailedIndexes: {minimum: 0, maximum: 100000}
      parallelism: *count
      ttlSecondsAfterFinished: *count
      managedBy:
        pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/[-A-Za-z0-9/._~%!$&''()*+,;=:]+$'
        maxLength: 63
        description: must be a domain and a path of at most 63 characters, such as example.com/controller
  PodFailurePolicy: {required: [], properties: {rules: {maxItems: 20}}}
  PodFailurePolicyOnExitCodesRequirement: {properties: {values: {minItems: 1, maxItems: 255}}}
  PodFailurePolicyRule: {properties: {onPodConditions: {maxItems: 20}}}
  PodFailurePolicyOnPodConditionsPattern:
    required: [type]
    properties: {type: *qualified, status: {enum: ["True", "False", Unknown]}}
  SuccessPolicy: {properties: {rules: {minItems: 1, maxItems: 20}}}
  SuccessPolicyRule:
    minProperties: 1
    description: needs succeededIndexes or succeededCount
    properties: {succeededCount: *count}
  PodTemplateSpec: {required: [spec]}
  PodSpec:
    properties:
      activeDeadlineSeconds: {minimum: 1, maximum: 2147483647}
      containers: {minItems: 1}
      ephemeralContainers: {maxItems: 0, description: cannot be set in a template}
      hostname: *label
      subdomain: *label
      nodeName: *subdomain
      nodeSelector: *labels
      priorityClassName: *subdomain
      runtimeClassName: *subdomain
      serviceAccountName: *subdomain
      initContainers: {items: {properties: {restartPolicy: {enum: [Always]}}}}
      schedulingGates: {uniqueItems: true}
    allOf:
      - if: {properties: {dnsPolicy: {const: None}}, required: [dnsPolicy]}
        then:
          required: [dnsConfig]
          description: is required with dnsPolicy None
          properties: {dnsConfig: {required: [nameservers], properties: {nameservers: {minItems: 1}}}}
      - if: {required: [serviceAccountName]}
        else: {properties: {serviceAccount: *subdomain}}
      - if: {required: [runtimeClassName]}
        else: {properties: {overhead: {maxProperties: 0, description: comes from a RuntimeClass and needs one}}}
      - if: {required: [nodeName]}
        then: {properties: {schedulingGates: {maxItems: 0, description: cannot be set together with nodeName}}}
  PodOS: {properties: {name: {enum: [linux, windows]}}}
  PodDNSConfig:
    properties:
      nameservers: {maxItems: 3, items: *address}
      searches:
        maxItems: 32
        items: {pattern: '^(\.|_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?(\._?[a-z0-9]([-_a-z0-9]*[a-z0-9])?)*\.?)$', description: must be a DNS name}
  PodDNSConfigOption: {required: [name]}
  HostAlias: {properties: {ip: *address, hostnames: {items: *subdomain}}}
  PodReadinessGate: {properties: {conditionType: *qualified}}
  PodSchedulingGate: {properties: {name: *qualified}}
  PodResourceClaim:
    properties: {name: *label, resourceClaimName: *subdomain, resourceClaimTemplateName: *subdomain}
    minProperties: 2
    maxProperties: 2
    description: needs exactly one of resourceClaimName and resourceClaimTemplateName
  Container:
    required: [name, image]
    properties:
      name: *label
      image: {not: {type: string, pattern: '^\s|\s$'}, description: must not start or end with white space}
  ContainerPort:
    properties: {name: *port-name, containerPort: *port, hostPort: {minimum: 0, maximum: 65535}}
  ContainerResizePolicy:
    properties: {resourceName: {enum: [cpu, memory]}, restartPolicy: {enum: [NotRequired, RestartContainer]}}
  EnvVar: {properties: {name: *env-name}}
  EnvVarSource: {minProperties: 1, maxProperties: 1, description: needs exactly one source}
  EnvFromSource:
    properties: {prefix: *env-name}
    oneOf: [{required: [configMapRef]}, {required: [secretRef]}]
    description: needs exactly one of configMapRef and secretRef
  ConfigMapEnvSource: &env-source
    required: [name]
    properties:
      # The server validates these as a name prefix, so a last dash passes.
      name: {<<: *subdomain, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*-*$'}
  SecretEnvSource: *env-source
  ConfigMapKeySelector: &key-selector {required: [name, key], properties: {name: *subdomain, key: *config-key}}
  SecretKeySelector: *key-selector
  ObjectFieldSelector: {properties: {apiVersion: {enum: [v1]}}}
  ResourceFieldSelector:
    properties:
      resource:
        pattern: '^(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.*)$'
        description: must be a resource such as limits.cpu or requests.memory
  Probe:
    oneOf: [{required: [exec]}, {required: [httpGet]}, {required: [tcpSocket]}, {required: [grpc]}]
    description: needs exactly one of exec, httpGet, tcpSocket and grpc
    properties:
      failureThreshold: *count
      initialDelaySeconds: *count
      periodSeconds: *count
      successThreshold: *count
      terminationGracePeriodSeconds: *positive
      timeoutSeconds: *count
  LifecycleHandler: {minProperties: 1, maxProperties: 1, description: "needs exactly one of exec, httpGet and sleep"}
  ExecAction: {required: [command], properties: {command: {minItems: 1}}}
  HTTPGetAction: {properties: {port: *port-or-name}}
  TCPSocketAction: {properties: {port: *port-or-name}}
  GRPCAction: {properties: {port: *port}}
  SleepAction: {required: [], properties: {seconds: *count}}
  HTTPHeader:
    required: [name]
    properties: {name: {pattern: "^[-A-Za-z0-9]+$", description: "must be letters, digits and dashes"}}
  SecurityContext: {properties: {runAsUser: *id, runAsGroup: *id}}
  PodSecurityContext:
    properties:
      runAsUser: *id
      runAsGroup: *id
      fsGroup: *id
      supplementalGroups: {items: *id}
      seLinuxChangePolicy: {enum: [Recursive, MountOption]}
  SeccompProfile: {<<: *profile, properties: {localhostProfile: *relative-path}}
  AppArmorProfile: *profile
  Sysctl:
    required: [name]
    properties:
      name:
        pattern: "^([a-z0-9]([-_a-z0-9]*[a-z0-9])?[./])*[a-z0-9]([-_a-z0-9]*[a-z0-9])?$"
        maxLength: 253
        description: must be a sysctl's name, such as net.ipv4.tcp_syncookies
  Toleration:
    properties: {key: *qualified}
    allOf:
      - if: {properties: {operator: {const: Exists}}, required: [operator]}
        then: {properties: {value: {not: {}, description: must be left out with operator Exists}}}
        else:
          required: [key]
          description: is required unless the operator is Exists
          properties: {value: *label-value}
      - if: {properties: {effect: {const: NoExecute}}, required: [effect]}
        else: {properties: {tolerationSeconds: {not: {}, description: is only allowed with effect NoExecute}}}
  TopologySpreadConstraint:
    properties: {maxSkew: *positive, minDomains: *positive, matchLabelKeys: {items: *qualified, uniqueItems: true}}
    allOf: [*keys-need-a-selector]
    if: {properties: {whenUnsatisfiable: {const: ScheduleAnyway}}, required: [whenUnsatisfiable]}
    then: {properties: {minDomains: {not: {}, description: is only allowed with DoNotSchedule}}}
  LabelSelector: {properties: {matchLabels: *labels}}
  LabelSelectorRequirement:
    properties: {key: *qualified, operator: {enum: [In, NotIn, Exists, DoesNotExist]}, values: {items: *label-value}}
    allOf: [*values-for-sets, *no-values-for-exists]
  NodeSelector:
    properties:
      nodeSelectorTerms:
        minItems: 1
        items: {properties: {matchExpressions: {items: {properties: {values: {items: *label-value}}}}}}
  NodeSelectorTerm:
    properties:
      matchFields:
        items:
          properties:
            key: {enum: [metadata.name]}
            operator: {enum: [In, NotIn]}
            values: {maxItems: 1, items: *subdomain}
  NodeSelectorRequirement:
    properties: {key: *qualified}
    allOf:
      - *values-for-sets
      - *no-values-for-exists
      - if: {properties: {operator: {enum: [Gt, Lt]}}, required: [operator]}
        then: {required: [values], properties: {values: {minItems: 1, maxItems: 1}}}
  PreferredSchedulingTerm: {required: [weight], properties: {weight: *weight}}
  WeightedPodAffinityTerm: {properties: {weight: *weight}}
  PodAffinityTerm:
    properties:
      topologyKey: *qualified
      namespaces: {items: *label}
      matchLabelKeys: {items: *qualified}
      mismatchLabelKeys: {items: *qualified}
    allOf: [*keys-need-a-selector]
  Volume: {properties: {name: *label}, maxProperties: 2, description: can have only one source}
  VolumeMount:
    properties:
      subPath: *relative-path
      subPathExpr: *relative-path
      recursiveReadOnly: {enum: [Disabled, IfPossible, Enabled]}
    if: {required: [subPath]}
    then: {properties: {subPathExpr: {not: {}, description: cannot be set together with subPath}}}
  ConfigMapVolumeSource: {required: [name], properties: {defaultMode: *mode}}
  SecretVolumeSource: {required: [secretName], properties: {defaultMode: *mode}}
  DownwardAPIVolumeSource: {properties: {defaultMode: *mode}}
  ProjectedVolumeSource: {properties: {defaultMode: *mode}}
  KeyToPath: {properties: {mode: *mode, path: *file-path}}
  DownwardAPIVolumeFile:
    properties:
      mode: *mode
      path: *file-path
      resourceFieldRef: {required: [containerName], properties: {containerName: {minLength: 1}}}
    oneOf: [{required: [fieldRef]}, {required: [resourceFieldRef]}]
    description: needs exactly one of fieldRef and resourceFieldRef
  VolumeProjection: {maxProperties: 1, description: can have only one source}
  ConfigMapProjection: {required: [name]}
  SecretProjection: {required: [name]}
  ServiceAccountTokenProjection: {properties: {path: *file-path, expirationSeconds: {minimum: 600, maximum: 4294967296}}}
  HostPathVolumeSource: {properties: {path: *no-parent-folder}}
  VolumeDevice: {properties: {devicePath: *no-parent-folder}}
  ResourceRequirements: {properties: {claims: {uniqueItems: true}}}
  NFSVolumeSource: {properties: {path: {pattern: "^/", description: must be an absolute path}}}
  CSIVolumeSource:
    properties:
      driver:
        pattern: '^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*$'
        maxLength: 63
        description: must be a DNS name of at most 63 characters
      nodePublishSecretRef: {required: [name], properties: {name: *subdomain}}
  ISCSIVolumeSource: {required: [targetPortal, iqn], properties: {lun: {minimum: 0, maximum: 255}}}
  EphemeralVolumeSource: {required: [volumeClaimTemplate]}
  PersistentVolumeClaimSpec:
    required: [accessModes, resources]
    properties: {accessModes: {minItems: 1}, storageClassName: *subdomain}
  VolumeResourceRequirements: {required: [requests], properties: {requests: {required: [storage]}}}
