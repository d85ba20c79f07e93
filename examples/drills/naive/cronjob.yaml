apiVersion: batch/v1
kind: CronJob
metadata:
  name: invoices
spec:
  schedule: "0 0 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      activeDeadlineSeconds: 600
      template:
        spec:
          restartPolicy: Never
          containers:
            - name: invoices
              image: invoices:1.0
              command: [python, invoices.py]
              env:
                - name: DATABASE_URL
                  value: postgresql://postgres@database/postgres
