# As teams write them: a fixed namespace, a shell as PID 1, no hardening, and a run every minute.
apiVersion: batch/v1
kind: CronJob
metadata: {name: payouts, namespace: billing}
spec:
  schedule: "* * * * *"
  jobTemplate:
    spec:
      backoffLimit: 3
      template:
        spec:
          restartPolicy: Never
          terminationGracePeriodSeconds: 60
          serviceAccountName: payouts
          nodeSelector: {pool: batch}
          volumes: [{name: job, configMap: {name: job}}]
          containers:
            - name: payouts
              image: postgres:17
              command: [sh, /job/job.sh]
              volumeMounts: [{name: job, mountPath: /job}]
              env:
                - {name: TIMEOUT, value: "120"}
                - name: JOB_NAME
                  valueFrom:
                    fieldRef: {fieldPath: "metadata.labels['batch.kubernetes.io/job-name']"}
---
apiVersion: v1
kind: Service
metadata: {name: database, namespace: billing}
spec:
  selector: {app: database}
  ports: [{port: 5432}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: database, namespace: billing}
spec:
  selector: {matchLabels: {app: database}}
  template:
    metadata: {labels: {app: database}}
    spec:
      containers: [{name: postgres, image: "postgres:17"}]
