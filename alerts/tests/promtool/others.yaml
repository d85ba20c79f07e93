# The boundaries of every alert but CronJobOverdue, and the recorded figures.
# `ALERTS` is queried where only the timing matters; each alert's text is checked once.
rule_files: [../../rules.yaml]
evaluation_interval: 1m
tests:
  - name: an overdue job pages once, in words, and not at the very end of its grace
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a",job="ksm",instance="1",pod="ksm-1"}', values: 0x70}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a",job="ksm",instance="2",pod="ksm-2"}', values: 0x70}
      - {series: 'kube_cronjob_next_schedule_time{namespace="ns",cronjob="a",job="ksm",instance="1",pod="ksm-1"}', values: 60x70}
      - {series: 'kube_cronjob_next_schedule_time{namespace="ns",cronjob="a",job="ksm",instance="2",pod="ksm-2"}', values: 60x70}
      # A healthy namesake.
      - {series: 'kube_cronjob_created{namespace="other",cronjob="a"}', values: 0x70}
      - {series: 'kube_cronjob_status_last_successful_time{namespace="other",cronjob="a"}', values: 0+60x70}
    alert_rule_test:
      - {eval_time: 61m, alertname: CronJobOverdue}
      - eval_time: 62m
        alertname: CronJobOverdue
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: a, severity: critical}
            exp_annotations:
              summary: A CronJob has not succeeded when it should have.
              description: CronJob ns/a was due at 1970-01-01 00:01:00 +0000 UTC and has not succeeded since.
              runbook: docs/runbooks.md#cronjoboverdue
    promql_expr_test:
      - {eval_time: 70m, expr: 'count(ALERTS{severity="critical"})', exp_samples: [{value: 1}]}

  - name: the exporter goes, and that is the only page
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a"}', values: 0x4 stale _x24 0x2}
      - {series: 'up{job="kube-state-metrics"}', values: 1x4 0x24 1x2}
      - {series: 'cronjob:expected:info{namespace="ns",cronjob="a"}', values: 1x32}
    alert_rule_test:
      - {eval_time: 14m, alertname: CronJobExporterMissing}
      - eval_time: 15m
        alertname: CronJobExporterMissing
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: CronJobs are not being watched.
              description: Prometheus lacks CronJob metrics from kube-state-metrics, so other CronJob alerts cannot fire.
              runbook: docs/runbooks.md#cronjobexportermissing
      - {eval_time: 30m, alertname: CronJobExporterMissing}
    promql_expr_test:
      - {eval_time: 29m, expr: count(ALERTS), exp_samples: [{value: 1}]}

  - name: a cluster without CronJobs is fine, until a Job shows that the exporter is hiding them
    interval: 1m
    input_series:
      - {series: 'kube_namespace_created{namespace="ns"}', values: 0x26}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="a-1"}', values: _x15 900x11}
      - {series: 'kube_job_owner{namespace="ns",job_name="a-1",owner_kind="CronJob",owner_name="a"}', values: _x15 1x11}
    promql_expr_test:
      - {eval_time: 14m, expr: ALERTS}
      - eval_time: 26m
        expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})
        exp_samples: [{labels: '{alertname="CronJobExporterMissing"}', value: 1}]

  - name: the exporter is up, and loses sight of every namespace at once
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a"}', values: 0x4 stale}
      - {series: 'kube_cronjob_created{namespace="other",cronjob="b"}', values: 0x4 stale}
      - {series: 'up{job="kube-state-metrics",instance="1"}', values: 1x30}
    promql_expr_test:
      - eval_time: 14m
        expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})
      - eval_time: 15m
        expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})
        exp_samples: [{labels: '{alertname="CronJobExporterMissing"}', value: 1}]
      - eval_time: 30m
        expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})
        exp_samples: [{labels: '{alertname="CronJobExporterMissing"}', value: 1}]

  - name: the last CronJobs are deleted, a namespace at a time
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a"}', values: 0x4 stale}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="b"}', values: 0x4 stale}
      - {series: 'kube_cronjob_created{namespace="other",cronjob="b"}', values: 0x1 stale}
      - {series: 'up{job="kube-state-metrics",instance="1"}', values: 1x30}
    promql_expr_test:
      - eval_time: 30m
        expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})

  - name: one shard of the exporter goes down, and comes back
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a"}', values: 0x4 stale _x24 0x2}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="b"}', values: 0x32}
      - {series: 'up{job="kube-state-metrics",instance="1"}', values: 1x4 0x24 1x2}
      - {series: 'up{job="kube-state-metrics",instance="2"}', values: 1x32}
    promql_expr_test:
      - eval_time: 14m
        expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})
      - eval_time: 15m
        expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})
        exp_samples: [{labels: '{alertname="CronJobExporterMissing"}', value: 1}]
      - eval_time: 29m
        expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})
        exp_samples: [{labels: '{alertname="CronJobExporterMissing"}', value: 1}]
      - eval_time: 30m
        expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})

  - name: one replica is down, and a CronJob is deleted some time before and another after
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a"}', values: 0x1 stale}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="b"}', values: 0x19 stale}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="c"}', values: 0x40}
      - {series: 'up{job="kube-state-metrics",instance="1"}', values: 1x9 0x30}
      - {series: 'up{job="kube-state-metrics",instance="2"}', values: 1x40}
    promql_expr_test:
      - eval_time: 25m
        expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})
      - eval_time: 40m
        expr: count by (alertname) (ALERTS{alertstate="firing",severity="critical"})

  - name: an expected CronJob goes, and one has no next slot
    interval: 1m
    input_series:
      - {series: 'up{job="kube-state-metrics"}', values: 1x25}
      - {series: 'cronjob:expected:info{namespace="ns",cronjob="gone"}', values: 1x25}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="gone"}', values: 0x4 stale}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="unexpected"}', values: 0x4 stale}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="february-30"}', values: 0x25}
      - {series: 'kube_cronjob_spec_suspend{namespace="ns",cronjob="february-30"}', values: 0x25}
      - {series: 'kube_cronjob_next_schedule_time{namespace="ns",cronjob="february-30"}', values: -62135596800x25}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="suspended"}', values: 0x25}
      - {series: 'kube_cronjob_spec_suspend{namespace="ns",cronjob="suspended"}', values: 1x25}
    alert_rule_test:
      - {eval_time: 19m, alertname: CronJobMissing}
      - eval_time: 20m
        alertname: CronJobMissing
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: gone, severity: critical}
            exp_annotations:
              summary: A CronJob that should exist does not.
              description: CronJob ns/gone is expected, and kube-state-metrics does not report it.
              runbook: docs/runbooks.md#cronjobmissing
      - {eval_time: 14m, alertname: CronJobNoNextSlot}
      - eval_time: 15m
        alertname: CronJobNoNextSlot
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: february-30, severity: warning}
            exp_annotations:
              summary: kube-state-metrics finds no next slot for a CronJob.
              description: CronJob ns/february-30 has a schedule that never occurs or that the exporter cannot read, so a run that never starts goes unseen.
              runbook: docs/runbooks.md#cronjobnonextslot

  - name: slots that wait
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="held"}', values: 0x20}
      - {series: 'kube_cronjob_info{namespace="ns",cronjob="held",concurrency_policy="Forbid"}', values: 1x20}
      - {series: 'kube_cronjob_status_active{namespace="ns",cronjob="held"}', values: 1x20}
      - {series: 'kube_cronjob_next_schedule_time{namespace="ns",cronjob="held"}', values: 300x14 3000x5}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="late"}', values: 0x20}
      - {series: 'kube_cronjob_info{namespace="ns",cronjob="late",concurrency_policy="Allow"}', values: 1x20}
      - {series: 'kube_cronjob_status_active{namespace="ns",cronjob="late"}', values: 1x20}
      - {series: 'kube_cronjob_next_schedule_time{namespace="ns",cronjob="late"}', values: 300x14 3000x5}
      - {series: 'kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="late"}', values: _x15 300x5}
      - {series: 'kube_job_owner{namespace="ns",job_name="late-00000005",owner_kind="CronJob",owner_name="late"}', values: _x15 1x5}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="late-00000005"}', values: _x15 890x5}
      - {series: 'kube_job_owner{namespace="ns",job_name="by-hand",owner_kind="CronJob",owner_name="late"}', values: _x7 1x13}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="by-hand"}', values: _x7 400x13}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="resumed"}', values: 0x20}
      - {series: 'kube_cronjob_spec_suspend{namespace="ns",cronjob="resumed"}', values: 1x9 0x10}
      - {series: 'kube_cronjob_next_schedule_time{namespace="ns",cronjob="resumed"}', values: _x10 60x10}
    alert_rule_test:
      - {eval_time: 6m, alertname: CronJobHeldBack}
      - eval_time: 7m
        alertname: CronJobHeldBack
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: held, severity: warning}
            exp_annotations:
              summary: A run that is still going holds back the next.
              description: CronJob ns/held has a slot that has waited 2m 0s for the last run to end.
              runbook: docs/runbooks.md#cronjobheldback
      - {eval_time: 15m, alertname: CronJobHeldBack}
      - {eval_time: 10m, alertname: CronJobStartDelayed}
      - eval_time: 11m
        alertname: CronJobStartDelayed
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: late, severity: warning}
            exp_annotations:
              summary: A slot has passed and no Job was created.
              description: CronJob ns/late has a slot that has had no Job for 6m 0s.
              runbook: docs/runbooks.md#cronjobstartdelayed
      - {eval_time: 15m, alertname: CronJobStartDelayed}
    promql_expr_test:
      - {eval_time: 16m, expr: 'count(ALERTS{alertname="CronJobStartDelayed",cronjob="resumed"})', exp_samples: [{value: 1}]}
      - {eval_time: 16m, expr: 'sum(cronjob:start_delay:seconds)', exp_samples: [{value: 590}]}

  - name: failures are counted though only one failed Job is kept, and a success resets them
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a"}', values: 0x25}
      - {series: 'kube_cronjob_status_last_successful_time{namespace="ns",cronjob="a"}', values: _x16 950x9}
      - {series: 'kube_job_owner{namespace="ns",job_name="a-1",owner_kind="CronJob",owner_name="a"}', values: 1x5 stale}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="a-1"}', values: 0x5 stale}
      - {series: 'kube_job_failed{namespace="ns",job_name="a-1",condition="true"}', values: _ 1x4 stale}
      - {series: 'kube_job_owner{namespace="ns",job_name="a-2",owner_kind="CronJob",owner_name="a"}', values: _x5 1x5 stale}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="a-2"}', values: _x5 300x5 stale}
      # The exporter restarts.
      - {series: 'kube_job_failed{namespace="ns",job_name="a-2",condition="true",instance="1"}', values: _x6 1 stale}
      - {series: 'kube_job_failed{namespace="ns",job_name="a-2",condition="true",instance="2"}', values: _x9 1 1 stale}
      - {series: 'kube_job_owner{namespace="ns",job_name="a-3",owner_kind="CronJob",owner_name="a"}', values: _x10 1x15}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="a-3"}', values: _x10 600x15}
      - {series: 'kube_job_failed{namespace="ns",job_name="a-3",condition="true"}', values: _x11 1x14}
      - {series: 'kube_job_owner{namespace="ns",job_name="a-5",owner_kind="CronJob",owner_name="a"}', values: _x20 1x5}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="a-5"}', values: _x20 1200x5}
      - {series: 'kube_job_failed{namespace="ns",job_name="a-5",condition="true"}', values: _x21 1x4}
    alert_rule_test:
      - {eval_time: 5m, alertname: CronJobFailingRepeatedly}
      - eval_time: 6m
        alertname: CronJobFailingRepeatedly
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: a, severity: warning}
            exp_annotations:
              summary: A CronJob's runs keep failing.
              description: CronJob ns/a has failed 2 times since its last success.
              runbook: docs/runbooks.md#cronjobfailingrepeatedly
      - {eval_time: 16m, alertname: CronJobFailingRepeatedly}
    promql_expr_test:
      - {eval_time: 15m, expr: 'sum(cronjob:consecutive_failures:count)', exp_samples: [{value: 3}]}
      - {eval_time: 20m, expr: 'sum(cronjob:consecutive_failures:count)'}
      - {eval_time: 25m, expr: 'sum(cronjob:consecutive_failures:count)', exp_samples: [{value: 1}]}

  - name: long runs
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a"}', values: 0x62}
      - {series: 'kube_job_owner{namespace="ns",job_name="a-1",owner_kind="CronJob",owner_name="a"}', values: 1x62}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="a-1"}', values: 0x62}
      - {series: 'kube_job_spec_active_deadline_seconds{namespace="ns",job_name="a-1"}', values: 600x62}
      - {series: 'kube_job_failed{namespace="ns",job_name="a-1",condition="true"}', values: _x20 1x42}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="no-deadline"}', values: 0x62}
      - {series: 'kube_job_owner{namespace="ns",job_name="n-1",owner_kind="CronJob",owner_name="no-deadline"}', values: 1x62}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="n-1"}', values: 0x62}
      # A slow success, then a quick one.
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="slow"}', values: 0x62}
      # The Job of its last success has been deleted.
      - {series: 'kube_cronjob_status_last_successful_time{namespace="ns",cronjob="slow"}', values: _x30 1740x9 2370x9 3000x12}
      - {series: 'kube_job_owner{namespace="ns",job_name="s-1",owner_kind="CronJob",owner_name="slow"}', values: _x30 1x32}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="s-1"}', values: _x30 1200x32}
      - {series: 'kube_job_status_completion_time{namespace="ns",job_name="s-1"}', values: _x30 1740x32}
      - {series: 'kube_job_spec_active_deadline_seconds{namespace="ns",job_name="s-1"}', values: _x30 600x32}
      - {series: 'kube_job_owner{namespace="ns",job_name="s-2",owner_kind="CronJob",owner_name="slow"}', values: _x40 1x22}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="s-2"}', values: _x40 2340x22}
      - {series: 'kube_job_status_completion_time{namespace="ns",job_name="s-2"}', values: _x40 2370x22}
      - {series: 'kube_job_spec_active_deadline_seconds{namespace="ns",job_name="s-2"}', values: _x40 600x22}
    alert_rule_test:
      - {eval_time: 8m, alertname: CronJobNearDeadline}
      - eval_time: 9m
        alertname: CronJobNearDeadline
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: a, severity: warning}
            exp_annotations:
              summary: A run is close to being stopped by its deadline.
              description: CronJob ns/a has a run that used 90% of activeDeadlineSeconds.
              runbook: docs/runbooks.md#cronjobneardeadline
      - {eval_time: 40m, alertname: CronJobNearDeadline}
      - {eval_time: 15m, alertname: CronJobRunStuck}
      - eval_time: 16m
        alertname: CronJobRunStuck
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: a, severity: warning}
            exp_annotations:
              summary: A run does not end.
              description: CronJob ns/a has a run that has been going for 16m 0s.
              runbook: docs/runbooks.md#cronjobrunstuck
      - {eval_time: 60m, alertname: CronJobRunStuck}
    promql_expr_test:
      - {eval_time: 61m, expr: 'count(ALERTS{alertname="CronJobRunStuck",cronjob="no-deadline"})', exp_samples: [{value: 1}]}
      - {eval_time: 39m, expr: 'count(ALERTS{alertname="CronJobNearDeadline",cronjob="slow"})', exp_samples: [{value: 1}]}
      - {eval_time: 39m, expr: 'sum(cronjob:duration:seconds)', exp_samples: [{value: 540}]}
      - {eval_time: 60m, expr: 'sum(cronjob:duration:seconds)', exp_samples: [{value: 30}]}

  - name: runs that cannot start
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a"}', values: 0x40}
      - {series: 'kube_job_owner{namespace="ns",job_name="a-1",owner_kind="CronJob",owner_name="a"}', values: 1x40}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="a-1"}', values: 0x40}
      - {series: 'kube_job_status_active{namespace="ns",job_name="a-1"}', values: 0x9 1x30}
      - {series: 'kube_job_failed{namespace="ns",job_name="a-1",condition="true"}', values: _x36 1x4}
      - {series: 'kube_pod_owner{namespace="ns",pod="p",owner_kind="Job",owner_name="a-1",instance="1"}', values: _x10 1x30}
      - {series: 'kube_pod_owner{namespace="ns",pod="p",owner_kind="Job",owner_name="a-1",instance="2"}', values: _x10 1x30}
      - {series: 'kube_pod_status_unschedulable{namespace="ns",pod="p"}', values: _x10 1x9 stale}
      - {series: 'kube_pod_container_status_waiting_reason{namespace="ns",pod="p",reason="ErrImagePull"}', values: _x20 1 stale _ 1 stale}
      - {series: 'kube_pod_container_status_waiting_reason{namespace="ns",pod="p",reason="ImagePullBackOff"}', values: _x21 1 1 stale 1x5 stale}
      - {series: 'kube_pod_init_container_status_waiting_reason{namespace="ns",pod="p",reason="CreateContainerConfigError"}', values: _x30 1x10}
      # Not a CronJob's.
      - {series: 'kube_pod_owner{namespace="ns",pod="q",owner_kind="Job",owner_name="migration"}', values: 1x40}
      - {series: 'kube_pod_status_unschedulable{namespace="ns",pod="q"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 24m, alertname: CronJobCannotStart}
      - eval_time: 25m
        alertname: CronJobCannotStart
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: a, reason: ImagePull, severity: warning}
            exp_annotations:
              summary: A run cannot start its container.
              description: 'CronJob ns/a has a run that cannot start: ImagePull.'
              runbook: docs/runbooks.md#cronjobcannotstart
      - {eval_time: 36m, alertname: CronJobCannotStart}
    promql_expr_test:
      - eval_time: 40m
        expr: sum by (reason) (count_over_time(ALERTS{alertname="CronJobCannotStart",alertstate="firing"}[1h]))
        exp_samples:
          - {labels: '{reason="NoPod"}', value: 5}
          - {labels: '{reason="Unschedulable"}', value: 5}
          - {labels: '{reason="ImagePull"}', value: 5}
          - {labels: '{reason="CreateContainerConfigError"}', value: 1}

  - name: an OOM kill shows until a later run succeeds, an eviction for half an hour, rejected items until the next push
    interval: 1m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a"}', values: 0x40}
      - {series: 'kube_job_owner{namespace="ns",job_name="a-1",owner_kind="CronJob",owner_name="a"}', values: 1x40}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="a-1"}', values: 0x40}
      - {series: 'kube_job_status_completion_time{namespace="ns",job_name="a-1"}', values: _x6 350x34}
      - {series: 'kube_job_owner{namespace="ns",job_name="a-2",owner_kind="CronJob",owner_name="a"}', values: _x10 1x30}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="a-2"}', values: _x10 600x30}
      - {series: 'kube_job_status_completion_time{namespace="ns",job_name="a-2"}', values: _x12 700x28}
      - {series: 'kube_pod_owner{namespace="ns",pod="oom",owner_kind="Job",owner_name="a-1"}', values: 1x40}
      - {series: 'kube_pod_container_status_terminated_reason{namespace="ns",pod="oom",reason="OOMKilled"}', values: _x2 1x38}
      - {series: 'kube_pod_owner{namespace="ns",pod="evicted",owner_kind="Job",owner_name="a-1"}', values: 1x4 stale}
      - {series: 'kube_pod_status_reason{namespace="ns",pod="evicted",reason="Evicted"}', values: 0x3 1 stale}
      - {series: 'cronjob_items_rejected{namespace="ns",cronjob="a",job="a"}', values: 0x4 3x4 0x4}
      - {series: 'cronjob_items_rejected{namespace="ns",cronjob="deleted",job="deleted"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 1m, alertname: CronJobOOMKilled}
      - eval_time: 11m
        alertname: CronJobOOMKilled
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: a, severity: warning}
            exp_annotations:
              summary: A run ran out of memory.
              description: CronJob ns/a had a container killed for using too much memory.
              runbook: docs/runbooks.md#cronjoboomkilled
      - {eval_time: 12m, alertname: CronJobOOMKilled}
      - {eval_time: 3m, alertname: CronJobEvicted}
      - eval_time: 33m
        alertname: CronJobEvicted
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: a, severity: warning}
            exp_annotations:
              summary: A run's Pod was evicted.
              description: CronJob ns/a had a Pod evicted or preempted.
              runbook: docs/runbooks.md#cronjobevicted
      - {eval_time: 35m, alertname: CronJobEvicted}
      - {eval_time: 4m, alertname: CronJobItemsRejected}
      - eval_time: 5m
        alertname: CronJobItemsRejected
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: a, severity: warning}
            exp_annotations:
              summary: A run set items aside.
              description: CronJob ns/a rejected 3 of its items in its last run.
              runbook: docs/runbooks.md#cronjobitemsrejected
      - {eval_time: 10m, alertname: CronJobItemsRejected}
