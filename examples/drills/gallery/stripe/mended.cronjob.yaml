apiVersion: batch/v1
kind: CronJob
metadata: {name: collect-invoices, namespace: shop}
spec:
  schedule: "0 7 * * *"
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
            - name: collect
              image: registry.example.com/shop/billing:2.3.1
              command: [python, collect_once.py]
              env:
                - {name: JOB, valueFrom: {fieldRef: {fieldPath: "metadata.labels['job-name']"}}}
                - {name: STRIPE_API_KEY, valueFrom: {secretKeyRef: {name: stripe, key: key}}}
