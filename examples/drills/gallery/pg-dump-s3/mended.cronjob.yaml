apiVersion: batch/v1
kind: CronJob
metadata: {name: pg-backup, namespace: shop}
spec:
  schedule: "0 3 * * *"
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
            - name: backup
              image: registry.example.com/ops/pg-backup:17
              command: [sh, -c]
              args:
                - |
                  set -e
                  pg_dump --compress=gzip --file=/tmp/dump.sql.gz "$DATABASE_URL"
                  day=$(date -u -d "@$((${JOB##*-} * 60))" +%F)  # a Job's name ends with its slot, in minutes
                  aws s3 cp /tmp/dump.sql.gz "s3://shop-backups/db/$day.sql.gz"
              env:
                - {name: JOB, valueFrom: {fieldRef: {fieldPath: "metadata.labels['job-name']"}}}
                - {name: DATABASE_URL, valueFrom: {secretKeyRef: {name: db, key: url}}}
                - {name: AWS_DEFAULT_REGION, value: eu-west-1}
                - {name: AWS_EC2_METADATA_DISABLED, value: "true"}
                - {name: AWS_ACCESS_KEY_ID, valueFrom: {secretKeyRef: {name: s3, key: id}}}
                - {name: AWS_SECRET_ACCESS_KEY, valueFrom: {secretKeyRef: {name: s3, key: secret}}}
