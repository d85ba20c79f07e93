# Alerts for every CronJob in a cluster, from `cronproof exporter`. See docs/alerts.md.
# The rules depend on their order, so keep them in one group.
# Generated from alerts/alert_source by `make generate`.
groups:
  - name: cronproof-exporter
    rules:
      # Of the copies of these rules that miss their exporter, the one with the lowest rank reports it. This
      # series also tells the rules for kube-state-metrics to leave the exporter's jobs alone.
      - record: cronproof:exporter_rank
        expr: |
          vector(0)

      # How old each exporter's view is. `watches` is its namespace, if it has just one.
      - record: cronproof:exporter_lag
        expr: |
          min by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, watches) (cronproof_exporter_lag_seconds{})

      - record: cronproof:exporter_seen_at
        expr: |
          0 * cronproof:exporter_lag{cronproof_release=""} + time()
          or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, watches) last_over_time(cronproof:exporter_seen_at{cronproof_release=""}[2h]) > time() - 86400

      # Kept while the exporter restarts, so that an alert has no break.
      - record: cronproof:finding
        expr: |
          max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, watches, finding, reason) (label_replace(cronproof_finding, "namespace", "$1", "exported_namespace", "(.+)"))
          or on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, watches, finding, reason) (
            cronproof:finding{cronproof_release=""}
            and on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, watches) cronproof:exporter_seen_at{cronproof_release=""} > time() - 420
            unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, watches) cronproof:exporter_lag{cronproof_release=""}
          )

      - record: cronproof:exporter_gone
        expr: |
          (
            group by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region) (cronproof:exporter_seen_at{cronproof_release=""} unless on (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, watches) cronproof:exporter_lag{cronproof_release=""} < 60)
            or (vector(1) unless on () cronproof:exporter_seen_at{cronproof_release=""})
          )
          * on () group_left () (cronproof:exporter_rank{cronproof_release=""} and timestamp(cronproof:exporter_rank{cronproof_release=""}) == time())

      # The jobs of chart releases, which have alerts of their own.
      - record: cronproof:released
        expr: |
          group by (namespace, cronjob) (last_over_time(cronjob:grace:seconds{cronproof_release=~".+/.+"}[10m]))

      - alert: CronJobOverdue
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobOverdue"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: critical
          source: exporter
        annotations:
          summary: A CronJob has not succeeded when it should have.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} was due at {{ $value | humanizeTimestamp }} and has not succeeded since.{{ range printf \"group by (reason) (cronproof:finding{finding='Cause',cluster=%q,cluster_id=%q,cluster_name=%q,k8s_cluster=%q,k8s_cluster_name=%q,kube_cluster=%q,kubernetes_cluster=%q,env=%q,environment=%q,region=%q,namespace=%q,cronjob=%q})\" (index $labels \"cluster\") (index $labels \"cluster_id\") (index $labels \"cluster_name\") (index $labels \"k8s_cluster\") (index $labels \"k8s_cluster_name\") (index $labels \"kube_cluster\") (index $labels \"kubernetes_cluster\") (index $labels \"env\") (index $labels \"environment\") (index $labels \"region\") (index $labels \"namespace\") (index $labels \"cronjob\") | query }} Cause: {{ . | label \"reason\" }}.{{ end }}"
          runbook: docs/runbooks.md#cronjoboverdue

      - alert: CronJobExporterMissing
        expr: |
          cronproof:exporter_gone{cronproof_release=""} == scalar(min(cronproof:exporter_gone))
        for: 10m
        labels:
          severity: critical
          source: exporter
        annotations:
          summary: CronJobs are not being watched.
          description: "Prometheus lacks fresh metrics from cronproof exporter, so the alerts that rely on it cannot fire."
          runbook: docs/runbooks.md#cronjobexportermissing

      - alert: CronJobMissing
        expr: |
          (
            cronjob:expected:info{cronproof_release=""} and on () cronproof:exporter_lag{cronproof_release="", watches=""}
            or cronjob:expected:info{cronproof_release=""}
              and on (namespace) label_replace(cronproof:exporter_lag{cronproof_release="", watches!=""}, "namespace", "$1", "watches", "(.+)")
          )
          unless on (namespace, cronjob) label_replace(cronjob:settled_at:seconds{cronproof_release="exporter"}, "namespace", "$1", "exported_namespace", "(.+)")
          unless on () cronproof:exporter_gone{cronproof_release=""}
        for: 15m
        labels:
          severity: critical
          source: exporter
        annotations:
          summary: A CronJob that should exist does not.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} is expected, and cronproof exporter does not report it."
          runbook: docs/runbooks.md#cronjobmissing

      - alert: CronJobPauseExpired
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobPauseExpired"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: critical
          source: exporter
        annotations:
          summary: A pause has outlasted its time.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} was paused until {{ $value | humanizeTimestamp }} and is still suspended."
          runbook: docs/runbooks.md#cronjobpauseexpired

      - alert: CronJobSuspendedTooLong
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobSuspendedTooLong"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        for: 1d
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A CronJob has been left suspended.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has been suspended for more than a day, and cannot page while it is."
          runbook: docs/runbooks.md#cronjobsuspendedtoolong

      - alert: CronJobNoNextSlot
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobNoNextSlot"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        for: 15m
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A CronJob has no next slot.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a schedule that never occurs or that cannot be read, so it cannot become overdue."
          runbook: docs/runbooks.md#cronjobnonextslot

      - alert: CronJobHeldBack
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobHeldBack"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A run that is still going holds back the next.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a slot that has waited {{ $value | humanizeDuration }} for the last run to end."
          runbook: docs/runbooks.md#cronjobheldback

      - alert: CronJobStartDelayed
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobStartDelayed"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A slot has passed and no Job was created.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a slot that has had no Job for {{ $value | humanizeDuration }}."
          runbook: docs/runbooks.md#cronjobstartdelayed

      - alert: CronJobSlotsOwed
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobSlotsOwed"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: Some slots of a CronJob are not done.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has {{ $value }} slots that are owed, or may be."
          runbook: docs/runbooks.md#cronjobslotsowed

      - alert: CronJobRunFailed
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobRunFailed"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A run has failed, and will not be retried.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a run that failed.{{ range printf \"group by (reason) (cronproof:finding{finding='Cause',cluster=%q,cluster_id=%q,cluster_name=%q,k8s_cluster=%q,k8s_cluster_name=%q,kube_cluster=%q,kubernetes_cluster=%q,env=%q,environment=%q,region=%q,namespace=%q,cronjob=%q})\" (index $labels \"cluster\") (index $labels \"cluster_id\") (index $labels \"cluster_name\") (index $labels \"k8s_cluster\") (index $labels \"k8s_cluster_name\") (index $labels \"kube_cluster\") (index $labels \"kubernetes_cluster\") (index $labels \"env\") (index $labels \"environment\") (index $labels \"region\") (index $labels \"namespace\") (index $labels \"cronjob\") | query }} Cause: {{ . | label \"reason\" }}.{{ end }}"
          runbook: docs/runbooks.md#cronjobrunfailed

      - alert: CronJobFailingRepeatedly
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobFailingRepeatedly"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A CronJob's runs keep failing.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has failed {{ $value }} times since its last success.{{ range printf \"group by (reason) (cronproof:finding{finding='Cause',cluster=%q,cluster_id=%q,cluster_name=%q,k8s_cluster=%q,k8s_cluster_name=%q,kube_cluster=%q,kubernetes_cluster=%q,env=%q,environment=%q,region=%q,namespace=%q,cronjob=%q})\" (index $labels \"cluster\") (index $labels \"cluster_id\") (index $labels \"cluster_name\") (index $labels \"k8s_cluster\") (index $labels \"k8s_cluster_name\") (index $labels \"kube_cluster\") (index $labels \"kubernetes_cluster\") (index $labels \"env\") (index $labels \"environment\") (index $labels \"region\") (index $labels \"namespace\") (index $labels \"cronjob\") | query }} Cause: {{ . | label \"reason\" }}.{{ end }}"
          runbook: docs/runbooks.md#cronjobfailingrepeatedly

      - alert: CronJobRunStuck
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobRunStuck"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A run does not end.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a run that has been going for {{ $value | humanizeDuration }}."
          runbook: docs/runbooks.md#cronjobrunstuck

      - alert: CronJobNearDeadline
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobNearDeadline"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A run is close to being stopped by its deadline.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a run that used {{ $value | humanizePercentage }} of activeDeadlineSeconds."
          runbook: docs/runbooks.md#cronjobneardeadline

      - alert: CronJobCannotStart
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobCannotStart"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        for: 5m
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A run cannot start its container.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} has a run that cannot start: {{ $labels.reason }}."
          runbook: docs/runbooks.md#cronjobcannotstart

      - alert: CronJobOOMKilled
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobOOMKilled"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A run ran out of memory.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} had a container killed for using too much memory."
          runbook: docs/runbooks.md#cronjoboomkilled

      - alert: CronJobEvicted
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob, reason) (cronproof:finding{cronproof_release="", finding="CronJobEvicted"})
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A run's Pod was evicted.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} had a Pod evicted or preempted."
          runbook: docs/runbooks.md#cronjobevicted

      - alert: CronJobItemsRejected
        expr: |
          (
            max by (cluster, cluster_id, cluster_name, k8s_cluster, k8s_cluster_name, kube_cluster, kubernetes_cluster, env, environment, region, namespace, cronjob) (label_replace(cronjob_items_rejected, "namespace", "$1", "exported_namespace", "(.+)") > 0) and on (namespace, cronjob) label_replace(cronjob:settled_at:seconds{cronproof_release="exporter"}, "namespace", "$1", "exported_namespace", "(.+)")
          )
          unless on (namespace, cronjob) cronproof:released{cronproof_release=""}
        labels:
          severity: warning
          source: exporter
        annotations:
          summary: A run set items aside.
          description: "CronJob {{ $labels.namespace }}/{{ $labels.cronjob }} rejected {{ $value }} of its items in its last run."
          runbook: docs/runbooks.md#cronjobitemsrejected
