# What the API server fills in or leaves out, from the defaults of Kubernetes' core and batch APIs.
# A field has the key above it in front where that matters.
dnsPolicy: ClusterFirst
schedulerName: default-scheduler
spec.terminationGracePeriodSeconds: 30
terminationMessagePath: /dev/termination-log
terminationMessagePolicy: File
ports.protocol: TCP
fieldRef.apiVersion: v1
resourceFieldRef.divisor: "0"
defaultMode: 420
serviceAccountToken.expirationSeconds: 3600
spec.volumeMode: Filesystem
onPodConditions.status: "True"
httpGet.path: /
httpGet.scheme: HTTP
timeoutSeconds: 1
periodSeconds: 10
successThreshold: 1
failureThreshold: 3
initialDelaySeconds: 0
hostPort: 0

# Only these are dropped when they are false. The others, such as `privileged`, are kept.
readOnly: false
stdin: false
stdinOnce: false
tty: false
hostNetwork: false
hostPID: false
hostIPC: false
fileKeyRef.optional: false
