version: 1
cronjob: {manifest: mended.cronjob.yaml}
images:
  registry.example.com/restic/restic: {conda: {packages: [restic]}}
servers: {s3: s3}
env: {RESTIC_PASSWORD: test-value, AWS_ACCESS_KEY_ID: test-value, AWS_SECRET_ACCESS_KEY: test-value}
setup:
  in: job
  run: |
    restic init
    for n in 1 2; do echo "day $n" > /data/file; restic backup --host shop --time "2026-01-0$n 03:00:00" /data; done
    echo "day 3" > /data/file
