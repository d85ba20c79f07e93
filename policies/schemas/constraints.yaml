# What the API server checks beyond its published schema, as JSON Schema that is merged into the types of
# cronjob.json. `description` finishes a sentence that starts with the field's name. `rule` names the
# finding where it is not `invalid-value` or `missing-field`. `required` replaces the published list,
# which is wrong in both directions. A `format` is a function in cronproof/inputs/schema/formats.py.
# Checks that compare fields are rules, in cronproof/linting/rules/validation.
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
  # For a name that will be extended, the server overlooks a last dash and the character before it.
  - &name-prefix
    <<: *subdomain
    pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)*([a-z0-9]([-a-z0-9]*[a-z0-9])?|([a-z0-9][-a-z0-9]*)?.-)$'
  - &qualified
    pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
    <<: &short-prefix
      if: {minLength: 256}
      then: {format: short-prefix, description: must have a prefix of at most 253 characters}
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
  - &address {format: legacy-ip, description: must be an IP address}
  - &strict-address {format: strict-ip, description: "must be an IP address, with no leading zeros and no ::ffff: form"}
  - &byte {minimum: 0, maximum: 255}
  - &named {required: [name], properties: {name: {minLength: 1}}}
  - &finalizers
    items:
      allOf:
        - *qualified
        - {pattern: "/|^(kubernetes|orphan|foregroundDeletion)$", description: "needs a prefix, such as example.com/"}
    not: {type: array, allOf: [{contains: {const: orphan}}, {contains: {const: foregroundDeletion}}]}
    description: cannot hold both orphan and foregroundDeletion
  - &iscsi-name
    pattern: '^(iqn.*)?iqn\.[0-9]{4}-[0-9]{2}\.[-.A-Za-z0-9]+:[^,;*&$| \t\n]+$|^eui.[A-Za-z0-9]{16}$|^naa.[A-Za-z0-9]{32}$'
    description: must be an iSCSI name, such as iqn.2001-04.com.example:storage
  - &signer
    pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)+[a-z0-9]([-a-z0-9]*[a-z0-9])?/[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
    maxLength: 571
    description: must be a domain and a name, such as example.com/signer
  - &not-in-a-claim {not: {}, description: "cannot be set in a claim's template, which takes only labels and annotations"}
  - &data-source
    if: {required: [apiGroup], properties: {apiGroup: {minLength: 1}}}
    then: {properties: {apiGroup: *subdomain}}
    else: {properties: {kind: {enum: [PersistentVolumeClaim], remark: any other kind needs its apiGroup}}}
  - &rules-need-a-policy
    if: {required: [restartPolicyRules], properties: {restartPolicyRules: {minItems: 1}}}
    then: {required: [restartPolicy], description: is required with restartPolicyRules}
  - &exactly-one {minProperties: 1, maxProperties: 1, description: needs exactly one of its fields}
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
  - AppArmorProfile.localhostProfile
  - AzureDiskVolumeSource.cachingMode
  - AzureDiskVolumeSource.kind
  - ClusterTrustBundleProjection.name
  - ClusterTrustBundleProjection.signerName
  - Container.restartPolicy
  - ISCSIVolumeSource.initiatorName
  - Lifecycle.stopSignal
  - PodResourceClaim.resourceClaimName
  - PodResourceClaim.resourceClaimTemplateName
  - PodSpec.hostnameOverride
  - TypedLocalObjectReference.apiGroup
  - TypedObjectReference.apiGroup
  - WindowsSecurityContextOptions.gmsaCredentialSpec
  - WindowsSecurityContextOptions.gmsaCredentialSpecName
  - WindowsSecurityContextOptions.runAsUserName

types:
  CronJob:
    required: [metadata, spec]
    properties:
      metadata:
        properties:
          name: {<<: *subdomain, rule: invalid-name}
          namespace: {<<: *label, rule: invalid-name}
          generateName: {<<: *name-prefix, rule: invalid-name}
          finalizers: *finalizers
          ownerReferences:
            items:
              required: [apiVersion, kind, name, uid]
              properties:
                apiVersion: {pattern: "^([^/]*/)?[^/]+$", description: "must be a version, such as v1 or apps/v1"}
                kind: {minLength: 1}
                name: {minLength: 1}
                uid: {minLength: 1}
              if: {required: [apiVersion], properties: {apiVersion: {const: v1}}}
              then: {properties: {kind: {not: {const: Event}, description: cannot be an owner}}}
            allOf:
              - contains: {required: [controller], properties: {controller: {const: true}}}
                minContains: 0
                maxContains: 1
                description: can have only one controller
        if: {required: [name]}
        else:
          properties:
            generateName:
              <<: *subdomain
              pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?\.)*[a-z0-9][-a-z0-9]*$'
              rule: invalid-name
  OwnerReference: {required: []}  # a template's are never used
  ObjectMeta:
    properties:
      labels: *labels
      annotations:
        propertyNames:
          pattern: '^([A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'
          <<: *short-prefix
          description: *qualified-text
  Time:
    pattern: '^[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?(Z|[-+][0-9]{2}:[0-9]{2})$'
    format: calendar-time
    description: must be an RFC 3339 time
  Quantity:
    pattern: '^ *[-+]?[0-9]*(\.[0-9]*)?([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]{1,9})? *$'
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
    properties: {succeededCount: *count, succeededIndexes: {maxLength: 65536}}
  PodTemplateSpec: {required: [spec], properties: {metadata: {properties: {finalizers: *finalizers}}}}
  PodSpec:
    properties:
      activeDeadlineSeconds: {minimum: 1, maximum: 2147483647}
      ephemeralContainers: {maxItems: 0, description: cannot be set in a template}
      hostname: *label
      subdomain: *label
      nodeName: *subdomain
      nodeSelector: *labels
      priorityClassName: *subdomain
      runtimeClassName: *subdomain
      serviceAccountName: *subdomain
      hostnameOverride: {<<: *subdomain, maxLength: 64, description: must be a DNS name of at most 64 characters}
      containers: {minItems: 1, items: *rules-need-a-policy}
      resources: {properties: {claims: {not: {}, description: can be set only on a container}}}
      evictionResponders: {maxItems: 10}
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
      - if: {required: [schedulingGroup]}
        then: {properties: {evictionResponders: {maxItems: 0, description: cannot be set with schedulingGroup}}}
      - if: {required: [restartPolicy], properties: {restartPolicy: {const: Never}}}
        then:
          properties:
            containers: &never-restarted
              items:
                properties:
                  resizePolicy:
                    items: {properties: {restartPolicy: {enum: [NotRequired], remark: "the Pod's restartPolicy is Never"}}}
            initContainers: *never-restarted
  PodSchedulingGroup: {required: [podGroupName], properties: {podGroupName: *subdomain}}
  EvictionResponder:
    properties:
      name: {allOf: [*qualified, {pattern: /, description: "needs a prefix, such as example.com/"}]}
      priority: {minimum: 0, maximum: 100000}
  JobSchedulingConfiguration: {properties: {resourceClaims: {maxItems: 4}}}
  WorkloadPodGroupSchedulingPolicy: *exactly-one
  WorkloadPodGroupDisruptionMode: *exactly-one
  WorkloadPodGroupGangSchedulingPolicy: {properties: {minCount: *positive}}
  WorkloadPodGroupSchedulingConstraints: {properties: {topology: {maxItems: 1}}}
  PodOS: {properties: {name: {enum: [linux, windows]}}}
  PodDNSConfig:
    properties:
      nameservers: {maxItems: 3, items: *address}
      searches:
        maxItems: 32
        items:
          pattern: '^(\.|_?[a-z0-9]([-_a-z0-9]*[a-z0-9])?(\._?[a-z0-9]([-_a-z0-9]*[a-z0-9])?)*\.?)$'
          description: must be a DNS name of at most 253 characters
          anyOf: [{maxLength: 253}, {maxLength: 254, pattern: '\.$'}]
  PodDNSConfigOption: {required: [name]}
  HostAlias: {properties: {ip: *address, hostnames: {items: *subdomain}}}
  PodReadinessGate: {properties: {conditionType: *qualified}}
  PodSchedulingGate: {properties: {name: *qualified}}
  PodResourceClaim: &claim
    properties: {name: *label, resourceClaimName: *subdomain, resourceClaimTemplateName: *subdomain}
    minProperties: 2
    maxProperties: 2
    description: needs exactly one of resourceClaimName and resourceClaimTemplateName
  WorkloadPodGroupResourceClaim: *claim
  ResourceClaim: {properties: {request: *label}}
  Container:
    required: [name, image]
    properties:
      name: *label
      image: {not: {type: string, pattern: '^\s|\s$'}, description: must not start or end with white space}
      restartPolicy: {enum: [Always, Never, OnFailure]}
      restartPolicyRules: {maxItems: 20}
  ContainerRestartRule: {required: [action, exitCodes], properties: {action: {enum: [Restart, RestartAllContainers]}}}
  ContainerRestartRuleOnExitCodes: {properties: {operator: {enum: [In, NotIn]}, values: {maxItems: 255}}}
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
  ConfigMapEnvSource: &env-source {required: [name], properties: {name: *name-prefix}}
  SecretEnvSource: *env-source
  ConfigMapKeySelector: &key-selector {required: [name, key], properties: {name: *subdomain, key: *config-key}}
  SecretKeySelector: *key-selector
  FileKeySelector: {properties: {key: *env-name, volumeName: *label, path: *no-parent-folder}}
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
  HTTPGetAction:
    properties: {port: *port-or-name}
    if: {required: [protocol], properties: {protocol: {const: HTTP2}}}
    then:
      properties:
        scheme: {enum: [HTTP], remark: protocol HTTP2 is without TLS}
        host: {not: {}, description: cannot be set with protocol HTTP2}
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
  AppArmorProfile:
    <<: *profile
    properties:
      localhostProfile:
        pattern: '^\S([\s\S]*\S)?$'
        maxLength: 4095
        description: must be 1 to 4095 characters, with no white space at either end
  WindowsSecurityContextOptions:
    properties:
      gmsaCredentialSpecName: *subdomain
      gmsaCredentialSpec: {minLength: 1, maxLength: 65536, description: must hold 1 to 65,536 characters}
      runAsUserName: {format: windows-user, description: 'must be a Windows USER or DOMAIN\USER'}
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
        else: {required: [key], description: is required unless the operator is Exists}
      - if: {properties: {operator: {enum: [Lt, Gt]}}, required: [operator]}
        then:
          required: [value]
          properties: {value: {pattern: "^(0|-?[1-9][0-9]{0,18})$", description: must be a whole number with Lt and Gt}}
        else: {properties: {value: *label-value}}
      - if: {properties: {effect: {const: NoExecute}}, required: [effect]}
        else: {properties: {tolerationSeconds: {not: {}, description: is only allowed with effect NoExecute}}}
  TopologySpreadConstraint:
    properties: {maxSkew: *positive, minDomains: *positive, matchLabelKeys: {items: *qualified}}
    allOf: [*keys-need-a-selector]
    if: {properties: {whenUnsatisfiable: {const: ScheduleAnyway}}, required: [whenUnsatisfiable]}
    then: {properties: {minDomains: {not: {}, description: is only allowed with DoNotSchedule}}}
  LabelSelector: {properties: {matchLabels: *labels}}
  LabelSelectorRequirement:
    properties: {key: *qualified, operator: {enum: [In, NotIn, Exists, DoesNotExist]}, values: {items: *label-value}}
    allOf: [*values-for-sets, *no-values-for-exists]
  NodeSelector: {properties: {nodeSelectorTerms: {minItems: 1}}}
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
      bindMountOptions: {uniqueItems: true, items: {enum: [nodev, noexec, nosuid]}}
    if: {required: [subPath]}
    then: {properties: {subPathExpr: {not: {}, description: cannot be set together with subPath}}}
  ConfigMapVolumeSource: {required: [name], properties: {defaultMode: *mode, defaultUser: *id}}
  SecretVolumeSource: {required: [secretName], properties: {defaultMode: *mode, defaultUser: *id}}
  DownwardAPIVolumeSource: {properties: {defaultMode: *mode, defaultUser: *id}}
  ProjectedVolumeSource: {properties: {defaultMode: *mode, defaultUser: *id}}
  EmptyDirVolumeSource:
    properties: {mode: {minimum: 0, maximum: 1023, description: must be a file mode up to 01777}}
  ImageVolumeSource: {required: [reference]}
  KeyToPath: {properties: {mode: *mode, user: *id, path: *file-path}}
  DownwardAPIVolumeFile:
    properties:
      mode: *mode
      user: *id
      path: *file-path
      resourceFieldRef: {required: [containerName], properties: {containerName: {minLength: 1}}}
    oneOf: [{required: [fieldRef]}, {required: [resourceFieldRef]}]
    description: needs exactly one of fieldRef and resourceFieldRef
  VolumeProjection: {maxProperties: 1, description: can have only one source}
  ConfigMapProjection: {required: [name]}
  SecretProjection: {required: [name]}
  ServiceAccountTokenProjection:
    properties: {path: *file-path, user: *id, expirationSeconds: {minimum: 600, maximum: 4294967296}}
  ClusterTrustBundleProjection:
    properties:
      name:
        pattern: '^([^/]+:)?[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'
        description: must be a ClusterTrustBundle's name, such as example.com:signer:main
      signerName: *signer
      path: *file-path
      user: *id
    oneOf: [{required: [name]}, {required: [signerName]}]
    description: needs exactly one of name and signerName
    if: {required: [name]}
    then: {properties: {labelSelector: {not: {}, description: is only allowed with signerName}}}
  PodCertificateProjection:
    properties:
      signerName: *signer
      keyType: {enum: [RSA3072, RSA4096, ECDSAP256, ECDSAP384, ECDSAP521, ED25519]}
      maxExpirationSeconds: {minimum: 3600, maximum: 7862400}
      credentialBundlePath: *file-path
      keyPath: *file-path
      certificateChainPath: *file-path
      user: *id
      userAnnotations: {propertyNames: {pattern: "^[^/]+/[^/]+$", description: "needs a prefix, such as example.com/"}}
    anyOf: [{required: [credentialBundlePath]}, {required: [keyPath]}, {required: [certificateChainPath]}]
    description: needs credentialBundlePath, keyPath or certificateChainPath
    if: {required: [signerName], properties: {signerName: {pattern: '^([^/]*\.)?kubernetes\.io/'}}}
    then: {properties: {maxExpirationSeconds: {maximum: 86400}}}
  HostPathVolumeSource: {properties: {path: *no-parent-folder}}
  VolumeDevice: {properties: {devicePath: *no-parent-folder}}
  NFSVolumeSource: {properties: {path: {pattern: "^/", description: must be an absolute path}}}
  CSIVolumeSource:
    properties:
      driver:
        pattern: '^[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?(\.[A-Za-z0-9]([-A-Za-z0-9]*[A-Za-z0-9])?)*$'
        maxLength: 63
        description: must be a DNS name of at most 63 characters
      nodePublishSecretRef: {required: [name], properties: {name: *subdomain}}
  ISCSIVolumeSource:
    required: [targetPortal, iqn]
    properties: {lun: *byte, iqn: *iscsi-name, initiatorName: *iscsi-name}
    if:
      anyOf:
        - {required: [chapAuthDiscovery], properties: {chapAuthDiscovery: {const: true}}}
        - {required: [chapAuthSession], properties: {chapAuthSession: {const: true}}}
    then: {required: [secretRef], description: is required with CHAP}
  AWSElasticBlockStoreVolumeSource: {properties: {partition: *byte}}
  GCEPersistentDiskVolumeSource: {properties: {partition: *byte}}
  AzureDiskVolumeSource:
    if: {required: [kind], properties: {kind: {const: Managed}}}
    then: {properties: {diskURI: {pattern: ^/subscriptions/, description: must start with /subscriptions/ for kind Managed}}}
    else: {properties: {diskURI: {pattern: "^https://", description: "must start with https:// unless the kind is Managed"}}}
  CephFSVolumeSource: {properties: {monitors: {minItems: 1}}}
  RBDVolumeSource: {properties: {monitors: {minItems: 1}}}
  CinderVolumeSource: {properties: {secretRef: *named}}
  FCVolumeSource:
    oneOf: [&by-wwn {required: [targetWWNs], properties: {targetWWNs: {minItems: 1}}}, {required: [wwids], properties: {wwids: {minItems: 1}}}]
    description: needs exactly one of targetWWNs and wwids
    if: *by-wwn
    then: {required: [lun], description: is required with targetWWNs, properties: {lun: *byte}}
  FlexVolumeSource:
    properties:
      options: {propertyNames: {format: unreserved, description: cannot be under kubernetes.io or k8s.io}}
  FlockerVolumeSource:
    oneOf: [{required: [datasetName]}, {required: [datasetUUID]}]
    description: needs exactly one of datasetName and datasetUUID
    properties: {datasetName: {pattern: "^[^/]+$", description: must not hold a slash}, datasetUUID: {minLength: 1}}
  GitRepoVolumeSource: {properties: {directory: *relative-path}}
  QuobyteVolumeSource:
    properties:
      registry:
        pattern: '^(\[[^\[\],]*\]|[^:\[\],]*):[^:\[\],]*(,(\[[^\[\],]*\]|[^:\[\],]*):[^:\[\],]*)*$'
        description: must be HOST:PORT, or several with commas
      tenant: {maxLength: 64}
  ScaleIOVolumeSource: {required: [gateway, system, volumeName]}
  StorageOSVolumeSource:
    required: [volumeName]
    properties: {volumeName: *label, volumeNamespace: *label, secretRef: *named}
  EphemeralVolumeSource: {required: [volumeClaimTemplate]}
  PersistentVolumeClaimTemplate:
    properties:
      metadata:
        properties:
          name: *not-in-a-claim
          generateName: *not-in-a-claim
          namespace: *not-in-a-claim
          selfLink: *not-in-a-claim
          uid: *not-in-a-claim
          resourceVersion: *not-in-a-claim
          creationTimestamp: *not-in-a-claim
          deletionTimestamp: *not-in-a-claim
          deletionGracePeriodSeconds: *not-in-a-claim
          ownerReferences: *not-in-a-claim
          finalizers: *not-in-a-claim
          managedFields: *not-in-a-claim
          generation: {<<: *not-in-a-claim, not: {not: {const: 0}}}
  PersistentVolumeClaimSpec:
    required: [accessModes, resources]
    properties:
      accessModes:
        minItems: 1
        if: {contains: {const: ReadWriteOncePod}}
        then: {items: {enum: [ReadWriteOncePod], remark: that mode cannot be combined with another}}
      storageClassName: *subdomain
      volumeAttributesClassName: *subdomain
  TypedLocalObjectReference: *data-source
  TypedObjectReference: {<<: *data-source, properties: {namespace: *label}}
  VolumeResourceRequirements: {required: [requests], properties: {requests: {required: [storage]}}}

# The sections below are merged over `types` for the releases that they name.
since:
  "33":
    NodeSelector:
      properties:
        nodeSelectorTerms: {items: {properties: {matchExpressions: {items: {properties: {values: {items: *label-value}}}}}}}

with-gate:
  StrictIPCIDRValidation:
    HostAlias: {properties: {ip: *strict-address}}
    PodDNSConfig: {properties: {nameservers: {items: *strict-address}}}
  RestartAllContainersOnContainerExits:
    PodSpec: {properties: {initContainers: {items: *rules-need-a-policy}}}

without-gate:
  ContainerRestartRules:
    PodSpec:
      properties:
        containers: {items: {properties: {restartPolicy: {not: {}, dropped: ContainerRestartRules}}}}
        initContainers: {items: {properties: {restartPolicy: {const: Always, dropped: ContainerRestartRules}}}}
  PodLifecycleSleepActionAllowZero:
    SleepAction: {required: [seconds], properties: {seconds: *positive}}
  ProcMountType:
    SecurityContext: {properties: {procMount: {allOf: [{const: Default, dropped: ProcMountType}]}}}
  RelaxedDNSSearchValidation:
    PodDNSConfig:
      properties:
        searches: {items: {pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*\.?$'}}
  RestartAllContainersOnContainerExits:
    ContainerRestartRule: {properties: {action: {enum: [Restart], remark: RestartAllContainers needs Kubernetes 1.36}}}
    PodSpec:
      properties:
        initContainers:
          items:
            if: {required: [restartPolicy], properties: {restartPolicy: {const: Always}}}
            then: {properties: {restartPolicyRules: {maxItems: 0, description: needs Kubernetes 1.36 in a sidecar}}}
  SELinuxMount:
    PodSecurityContext: {properties: {seLinuxChangePolicy: {enum: [Recursive], remark: MountOption needs Kubernetes 1.37}}}
  TaintTolerationComparisonOperators:
    Toleration:
      properties:
        operator: {enum: [Equal, Exists], remark: Lt and Gt need the feature gate TaintTolerationComparisonOperators}
