# Dumps a PostgreSQL database to a volume at 02:00, and to S3 as well if S3_URI is set.
# The password is the key `password` of the Secret `postgres-backup`.
#
#   helm template example charts/cronjobs -f examples/values/postgres-backup.yaml

# So that this file renders alone. values-dev, -staging and -prod.yaml keep their three jobs.
builtinJobs: false

jobs:
  postgres-backup:
    # EXAMPLE IMAGE: it does not exist. Yours needs bash and pg_dump, and aws for the upload.
    image:
      repository: registry.example.com/example/postgres-backup
      digest: sha256:645821fd3e72a52bc8fc6edcf6b4fbdb3ef2d4fbc062f31dd66027b48464568e
    # In UTC: where clocks change, 02:00 is skipped or repeated once a year.
    schedule: "0 2 * * *"
    timeZone: Etc/UTC
    activeDeadlineSeconds: 7200
    # The script retries by itself. An evicted Pod is still replaced.
    backoffLimit: 0
    config:
      PGHOST: postgres
      PGPORT: 5432
      PGUSER: backup
      PGDATABASE: app
      PGCONNECT_TIMEOUT: 10
      BACKUP_DIR: /backups
      KEEP_DAYS: 14
      ATTEMPTS: 5
      RETRY_SECONDS: 30
      # Such as s3://bucket/prefix. Give the job a cloud identity with serviceAccountAnnotations.
      S3_URI: ""
      HOME: /tmp
    env:
      PGPASSWORD:
        valueFrom:
          secretKeyRef: {name: postgres-backup, key: password}
    persistentVolumeClaims:
      backups:
        size: 20Gi
        mountPath: /backups
    resources:
      requests: {cpu: 250m, memory: 512Mi}
      limits: {memory: 512Mi}
    command:
      - bash
      - -c
      - |
        set -euo pipefail

        if [[ -n "$S3_URI" ]] && ! command -v aws >/dev/null; then
          echo "S3_URI is set, but the image has no aws command" >&2
          exit 78
        fi

        # Named after the Job, so a replacement Pod overwrites its predecessor's work.
        dump="$BACKUP_DIR/$JOB_NAME.dump"
        partial="$dump.partial"
        trap 'rm -f "$partial"' EXIT
        # As PID 1, bash ignores SIGTERM without a trap, and runs a trap only while it waits.
        trap 'kill "${!:-}" 2>/dev/null || true; wait; exit 143' TERM

        retry() {
          for ((attempt = 1; ; attempt++)); do
            "$@" &
            if wait "$!"; then return; fi
            echo "$1: attempt $attempt of $ATTEMPTS failed" >&2
            if ((attempt >= ATTEMPTS)); then exit 75; fi
            sleep "$((RETRY_SECONDS * attempt))" &
            wait "$!"
          done
        }

        # Only a whole dump gets the final name.
        retry pg_dump --no-password --format=custom --file="$partial"
        mv "$partial" "$dump"
        echo "wrote $dump"

        if [[ -n "$S3_URI" ]]; then
          retry aws s3 cp --only-show-errors "$dump" "${S3_URI%/}/$JOB_NAME.dump"
          echo "uploaded to ${S3_URI%/}/$JOB_NAME.dump"
        fi

        # Last, so that a run of failures never eats the good dumps.
        find "$BACKUP_DIR" -maxdepth 1 -type f \( -name '*.dump' -o -name '*.dump.partial' \) \
          -mmin "+$((KEEP_DAYS * 24 * 60))" -delete
