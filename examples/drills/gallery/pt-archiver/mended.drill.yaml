version: 1
cronjob: {manifest: mended.cronjob.yaml}
images:
  registry.example.com/percona/percona-toolkit: {debian: {packages: [percona-toolkit]}}
servers: {mysql: mysql}
env: {MYSQL_PASSWORD: test-value}
setup: {in: mysql, run: mysql, stdin: seed.sql}
