version: 1
cronjob: {manifest: mended.cronjob.yaml}
images:
  registry.example.com/ops/pg-backup: {conda: {packages: [postgresql=17, awscli]}}
servers: {postgres: postgres, s3: s3}
env:
  DATABASE_URL: postgresql://postgres@postgres/postgres
  AWS_ACCESS_KEY_ID: test-value
  AWS_SECRET_ACCESS_KEY: test-value
setup:
  - {in: postgres, run: psql, stdin: schema.sql}
  - {in: postgres, run: psql, stdin: seed.sql}
