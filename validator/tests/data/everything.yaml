# A valid CronJob that uses as many fields as one can, for tests that change each of them in turn.
apiVersion: batch/v1
kind: CronJob
metadata:
  name: everything
  labels: {team: data}
  annotations: {example.com/note: text}
  finalizers: [example.com/keep]
spec:
  schedule: "0 3 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  suspend: true
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 3
  failedJobsHistoryLimit: 3
  jobTemplate:
    metadata: {labels: {team: data}, annotations: {note: text}}
    spec:
      activeDeadlineSeconds: 600
      backoffLimit: 2
      backoffLimitPerIndex: 1
      completionMode: Indexed
      completions: 4
      parallelism: 2
      maxFailedIndexes: 2
      managedBy: example.com/controller
      manualSelector: false
      podReplacementPolicy: Failed
      ttlSecondsAfterFinished: 600
      successPolicy:
        rules: [{succeededIndexes: "0,2-3", succeededCount: 2}]
      podFailurePolicy:
        rules:
          - {action: FailIndex, onExitCodes: {containerName: main, operator: In, values: [3, 42]}}
          - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
      template:
        metadata: {labels: {team: data}, annotations: {note: text}}
        spec:
          restartPolicy: Never
          activeDeadlineSeconds: 300
          terminationGracePeriodSeconds: 30
          automountServiceAccountToken: false
          hostname: host
          subdomain: peers
          hostNetwork: false
          hostPID: false
          shareProcessNamespace: true
          schedulerName: default-scheduler
          os: {name: linux}
          nodeSelector: {pool: batch}
          imagePullSecrets: [{name: pull}]
          dnsPolicy: None
          dnsConfig: {nameservers: [192.0.2.1], searches: [example.com], options: [{name: ndots, value: "2"}]}
          hostAliases: [{ip: 192.0.2.2, hostnames: [db.example.com]}]
          readinessGates: [{conditionType: example.com/ready}]
          schedulingGates: [{name: example.com/quota}]
          resourceClaims: [{name: gpu, resourceClaimName: shared}]
          tolerations:
            - {key: batch, operator: Equal, value: "yes", effect: NoExecute, tolerationSeconds: 60}
            - {operator: Exists}
          topologySpreadConstraints:
            - maxSkew: 1
              minDomains: 2
              topologyKey: zone
              whenUnsatisfiable: DoNotSchedule
              nodeTaintsPolicy: Honor
              labelSelector: {matchLabels: {team: data}}
              matchLabelKeys: [job-name]
          affinity:
            nodeAffinity:
              requiredDuringSchedulingIgnoredDuringExecution:
                nodeSelectorTerms:
                  - matchExpressions: [{key: pool, operator: In, values: [batch]}]
                    matchFields: [{key: metadata.name, operator: NotIn, values: [node]}]
              preferredDuringSchedulingIgnoredDuringExecution:
                - {weight: 1, preference: {matchExpressions: [{key: cores, operator: Gt, values: ["4"]}]}}
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 10
                  podAffinityTerm:
                    topologyKey: zone
                    namespaces: [other]
                    mismatchLabelKeys: [tenant]
                    labelSelector: {matchExpressions: [{key: app, operator: In, values: [db]}]}
          securityContext:
            runAsUser: 1000
            runAsGroup: 1000
            runAsNonRoot: true
            fsGroup: 1000
            fsGroupChangePolicy: Always
            supplementalGroups: [2000]
            supplementalGroupsPolicy: Strict
            seccompProfile: {type: Localhost, localhostProfile: profiles/job.json}
            appArmorProfile: {type: RuntimeDefault}
            seLinuxOptions: {level: s0}
            sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
          initContainers:
            - name: proxy
              image: proxy:1
              restartPolicy: Always
              startupProbe: {tcpSocket: {port: 5432}, successThreshold: 1}
          containers:
            - name: main
              image: job:1
              imagePullPolicy: Always
              command: [run]
              args: [now]
              workingDir: /work
              terminationMessagePolicy: File
              ports: [{name: http, containerPort: 8080, hostPort: 8080, protocol: TCP}]
              resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
              resources:
                requests: {cpu: 100m, memory: 64Mi, example.com/gpu: 1}
                limits: {cpu: 1, memory: 64Mi, example.com/gpu: 1, hugepages-2Mi: 4Mi}
                claims: [{name: gpu}]
              envFrom: [{prefix: APP_, configMapRef: {name: settings}}, {secretRef: {name: keys, optional: true}}]
              env:
                - {name: PLAIN, value: text}
                - {name: FROM_SECRET, valueFrom: {secretKeyRef: {name: keys, key: a.key}}}
                - {name: FROM_MAP, valueFrom: {configMapKeyRef: {name: settings, key: b}}}
                - {name: FROM_FIELD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: "metadata.labels['team']"}}}
                - {name: FROM_LIMIT, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
              livenessProbe:
                httpGet: {path: /, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: "1"}]}
                periodSeconds: 5
                terminationGracePeriodSeconds: 5
              readinessProbe: {grpc: {port: 9000}, successThreshold: 2, timeoutSeconds: 2}
              lifecycle: {postStart: {exec: {command: ["true"]}}, preStop: {sleep: {seconds: 5}}}
              securityContext:
                allowPrivilegeEscalation: false
                privileged: false
                procMount: Default
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
              volumeMounts:
                - {name: scratch, mountPath: /tmp, subPath: run, mountPropagation: None}
                - {name: keys, mountPath: /keys, readOnly: true, recursiveReadOnly: IfPossible}
              volumeDevices: [{name: data, devicePath: /dev/data}]
          volumes:
            - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 1Mi}}
            - {name: keys, secret: {secretName: keys, defaultMode: 0440, items: [{key: a, path: a.pem, mode: 0400}]}}
            - {name: settings, configMap: {name: settings}}
            - {name: data, persistentVolumeClaim: {claimName: data}}
            - {name: host, hostPath: {path: /var/data, type: Directory}}
            - {name: share, nfs: {server: nfs.example.com, path: /export}}
            - {name: store, csi: {driver: secrets.example.com, volumeAttributes: {class: a}, nodePublishSecretRef: {name: s}}}
            - name: info
              downwardAPI:
                items:
                  - {path: labels, fieldRef: {fieldPath: metadata.labels}}
                  - {path: cpu, resourceFieldRef: {containerName: main, resource: limits.cpu}}
            - name: mixed
              projected:
                sources:
                  - serviceAccountToken: {path: token, expirationSeconds: 600}
                  - configMap: {name: settings, items: [{key: b, path: b}]}
                  - secret: {name: keys}
            - name: own
              ephemeral:
                volumeClaimTemplate:
                  metadata: {labels: {team: data}}
                  spec:
                    accessModes: [ReadWriteOnce]
                    storageClassName: fast
                    volumeMode: Filesystem
                    resources: {requests: {storage: 1Gi}}
