# Throw-away servers for the reference jobs. The three image names stand for the images that
# testbed/stack.py builds. The database starts empty: load schema.sql, and seed.sql for sample data.
#
#   DATABASE_URL=postgresql://postgres:example@postgres/postgres
#   REDIS_URL=redis://redis/0   EVENTS_URL=redis://redis/1   METER_URL=http://meter:8080
---
apiVersion: v1
kind: Service
metadata: {name: postgres}
spec:
  selector: {app: postgres}
  ports: [{port: 5432}]
---
apiVersion: v1
kind: Pod
metadata: {name: postgres, labels: {app: postgres}}
spec:
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  volumes: [{name: tmp, emptyDir: {}}]
  containers:
    - name: postgres
      image: postgres
      env: [{name: POSTGRES_PASSWORD, value: example}]
      startupProbe: {tcpSocket: {port: 5432}, periodSeconds: 1, failureThreshold: 300}
      volumeMounts: [{name: tmp, mountPath: /tmp}]
      securityContext:
        {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata: {name: redis}
spec:
  selector: {app: redis}
  ports: [{port: 6379}]
---
apiVersion: v1
kind: Pod
metadata: {name: redis, labels: {app: redis}}
spec:
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  volumes: [{name: tmp, emptyDir: {}}]
  containers:
    - name: redis
      image: redis
      command: [redis-server, --protected-mode, "no", --save, "", --dir, /tmp, --databases, "1024"]
      startupProbe: {tcpSocket: {port: 6379}, periodSeconds: 1, failureThreshold: 300}
      volumeMounts: [{name: tmp, mountPath: /tmp}]
      securityContext:
        {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
---
apiVersion: v1
kind: Service
metadata: {name: meter}
spec:
  selector: {app: meter}
  ports: [{port: 8080}]
---
apiVersion: v1
kind: Pod
metadata: {name: meter, labels: {app: meter}}
spec:
  terminationGracePeriodSeconds: 1
  automountServiceAccountToken: false
  enableServiceLinks: false
  securityContext: {runAsNonRoot: true, runAsUser: 65532, seccompProfile: {type: RuntimeDefault}}
  volumes: [{name: tmp, emptyDir: {}}]
  containers:
    - name: meter
      image: cronjobs
      command: [python, -m, billing_meter, 0.0.0.0, "8080"]
      startupProbe: {tcpSocket: {port: 8080}, periodSeconds: 1, failureThreshold: 300}
      volumeMounts: [{name: tmp, mountPath: /tmp}]
      securityContext:
        {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
