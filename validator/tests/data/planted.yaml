# Files of a repository, by name. @@ stands for a credential, and $JOB for a CronJob. Each folder has a finding.
misspelt/jobs.yaml: |
  apiVersion: batch/v1
  kind: CronJob
  metadata:
    name: misspelt
    annotations: {notify: "https://hooks.slack.com/services/T000/B000/@@", api-token: [@@]}
    labels: {password: "@@ !"}
  spec:
    schedule: "0 3 * * 9" # the old password was @@
    jobTemplate:
      spec:
        template:
          spec:
            containers:
              - name: a
                image: deploy:@@@registry.example.com/app:1
                command: mysqldump -u root -p@@ shop
                args: [{"Authorization": Bearer @@}, --password, 12345, --token: @@]
                env:
                  - DB_PASSWORD=@@
                  - {API_TOKEN: @@}
                  - {name: DB_PASSWORD, valeu: @@}
                  - {name: DB_PASSWORD, valueFrom: @@}
                  - {name: DB_PASSWORD, valueFrom: {secretKeyRef: @@}}
                  - {name: SMTP_PASS, value: [@@]}
                  - {name: DB_PASSWORD=@@}
                lifecycle: {preStop: {exec: {command: redis-cli -a @@ save}}}
                livenessProbe: {httpGet: {port: 0, httpHeaders: [{name: X-Api-Key, value: @@}]}}
              - name: b
                env: {DB_PASSWORD: @@}
  ---
  apiVersion: v1
  kind: Secret
  metadata: {name: db}
  data: {conn: @@base64, conn: @@base64}
  stringData:
    file: |
      first
    @@
chart/Chart.yaml: "{apiVersion: v2, name: chart, version: 1.0.0}"
chart/values.yaml: |
  db: {password: @@, conn: @@, limit: many}
  extraEnv: [{name: API_TOKEN, value: @@}]
  hook: https://hooks.slack.com/services/T000/B000/@@
  script: |
    mysqldump -u root -p@@ shop | gzip
chart/templates/secret.yaml: |
  apiVersion: v1
  kind: Secret
  metadata: {name: db}
  data: {conn: {{ .Values.db.conn | b64enc }}}
chart/templates/job.yaml: |
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: chart}
  spec:
    schedule: "@daily"
    startingDeadlineSeconds: {{ .Values.db.limit }}
    jobTemplate:
      spec:
        template:
          spec:
            containers:
              - name: a
                image: app:1
                command: [sh, -c, {{ .Values.script | quote }}]
                env: {{ toJson .Values.extraEnv }}
              - name: b
                image: app:1
                command: ["report {{ .Values.db.conn }} --password {{ .Values.db.password }} {{ .Values.hook }}"]
                env:
                  - name: SMTP_PASSWORD
                    value: {{ .Values.smtp | default "@@" | quote }}
              - name: c
                image: app:1
                command: ["curl -u admin:{{ .Values.admin | default `@@` }} http://api"]
chart-error/Chart.yaml: "{apiVersion: v2, name: chart, version: 1.0.0}"
chart-error/values.yaml: "db: {password: @@}"
chart-error/templates/job.yaml: |
  $JOB{{ fail (printf "%s is too short" .Values.db.password) }}
chart-alias/Chart.yaml: "{apiVersion: v2, name: chart, version: 1.0.0}"
chart-alias/values.yaml: 'conn: "*@@"'
chart-alias/templates/job.yaml: |
  $JOB---
  {apiVersion: v1, kind: Secret, metadata: {name: a}, stringData: {a: {{ .Values.conn }} }}
chart-values/Chart.yaml: "{apiVersion: v2, name: chart, version: 1.0.0}"
chart-values/values.yaml: "db:\n  password: @@: x\n"
chart-values/templates/job.yaml: $JOB
chart-schema/Chart.yaml: "{apiVersion: v2, name: chart, version: 1.0.0}"
chart-schema/values.yaml: "db: {password: @@}"
chart-schema/values.schema.json: '{"properties": {"db": {"properties": {"password": {"pattern": "^-"}}}}}'
chart-schema/templates/job.yaml: $JOB
chart-remote/Chart.yaml: |
  {apiVersion: v2, name: chart, version: 1.0.0,
   dependencies: [{name: lib, version: 1.0.0, repository: "https://ci:@@@charts.example.com"}]}
chart-remote/templates/job.yaml: $JOB
overlay/job.yaml: $JOB
overlay/.env: PASSWORD=@@
overlay/kustomization.yaml: |
  resources: [job.yaml]
  secretGenerator: [{name: a, envs: [.env]}, {name: b, literals: [CONN=@@]}]
  patches:
    - target: {kind: CronJob}
      patch: |
        - {op: add, path: /spec/jobTemplate/spec/template/spec/containers/0/command, value: [psql --password=@@ shop]}
        - op: add
          path: /spec/jobTemplate/spec/template/spec/containers/0/env
          value: [{name: DB_PASSWORD, value: @@}]
overlay-literal/job.yaml: $JOB
overlay-literal/kustomization.yaml: "{resources: [job.yaml], secretGenerator: [{name: a, literals: [A=@@, @@]}]}"
overlay-twice/job.yaml: $JOB
overlay-twice/.env: "A=@@\nA=@@\n"
overlay-twice/kustomization.yaml: "{resources: [job.yaml], secretGenerator: [{name: a, envs: [.env]}]}"
overlay-remote/job.yaml: $JOB
overlay-remote/kustomization.yaml: 'resources: [job.yaml, "https://ci:@@@git.example.com/a//b?ref=v1", "https://@@@git.example.com/c"]'
flux/release.yaml: |
  apiVersion: helm.toolkit.fluxcd.io/v2
  kind: HelmRelease
  metadata: {name: a}
  spec:
    chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}
    values: {db: {password: @@, conn: @@}, script: "redis-cli -a @@ save | tee"}
argo/application.yaml: |
  apiVersion: argoproj.io/v1alpha1
  kind: Application
  metadata: {name: a}
  spec:
    source:
      repoURL: https://ci:@@@git.example.com/a.git
      path: chart
      helm:
        parameters: [{name: db.password, value: @@}, {name: script, value: "mysql -p@@ | tee"}]
template/job.yaml.j2: |
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: template}
  spec:
    schedule: "{{ schedule | default('@daily') }}"
    jobTemplate:
      spec:
        template:
          spec:
            containers:
              - name: a
                image: {{ image }}
                command: ["mysqldump -h {{ host }} -p@@ shop"]
                args:
                  - --password
                  - @@
                env:
                  - name: DB_PASSWORD
                    value: {{ password | default('@@') }}
                  - name: API_TOKEN
                    value: >-
                      @@
terraform/main.tf: |
  variable "password" { default = "@@" }
  locals {
    token = "@@"
  }
  resource "kubernetes_cron_job_v1" "a" {
    metadata { name = "terraform" }
    spec {
      schedule = "@daily"
      job_template {
        metadata {}
        spec {
          template {
            metadata {}
            spec {
              container {
                name    = "a"
                image   = "app:1"
                command = ["redis-cli -a @@ save", "--password", "@@", "--token", local.token]
                env {
                  name  = "DB_PASSWORD"
                  value = "@@"
                }
                env {
                  name  = "SMTP_PASSWORD"
                  value = var.password
                }
              }
              container {
                name    = "b"
                image   = "app:1"
                command = ["sh", "-c", <<-END
                  curl -H "X-Api-Key: @@" http://api | tee
                END
                ]
              }
            }
          }
        }
      }
    }
  }
helmfile/helmfile.yaml: |
  releases:
    - name: a
      chart: ../chart
      values:
        - script: "mongodump -u admin -p @@ | tee"
          db: {password: @@}
      set: [{name: smtp, value: @@}]
