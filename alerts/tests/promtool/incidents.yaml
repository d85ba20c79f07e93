# What the rules make of the on-call commands, of causes, and of slots that kube-state-metrics gets wrong.
rule_files: [../../rules.yaml]
evaluation_interval: 2m
tests:
  - name: a hold for a run by hand neither clears the page nor restarts the grace, and pages if it is left behind
    interval: 2m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="held"}', values: -9000x12}
      - {series: 'kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="held"}', values: -7200x12}
      - {series: 'kube_cronjob_spec_suspend{namespace="ns",cronjob="held"}', values: 0 0 1 1 1 0x7}
      - {series: 'kube_job_owner{namespace="ns",job_name="held-h0123abc",owner_kind="CronJob",owner_name="held"}', values: _x3 1x9}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="held-h0123abc"}', values: _x3 245x9}
      # The only scrape of the suspension comes before the Job.
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="brief"}', values: -9000x12}
      - {series: 'kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="brief"}', values: -7200x12}
      - {series: 'kube_cronjob_spec_suspend{namespace="ns",cronjob="brief"}', values: 0 0 1 0x4 1x4}
      - {series: 'kube_job_owner{namespace="ns",job_name="brief-h0123abc",owner_kind="CronJob",owner_name="brief"}', values: _x3 1x9}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="brief-h0123abc"}', values: _x3 245x9}
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="killed"}', values: 0x12}
      - {series: 'kube_cronjob_spec_suspend{namespace="ns",cronjob="killed"}', values: 0 0 1x10}
      - {series: 'kube_job_owner{namespace="ns",job_name="killed-h0123abc",owner_kind="CronJob",owner_name="killed"}', values: _x2 1x3 stale}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="killed-h0123abc"}', values: _x2 200x3 stale}
      - {series: 'kube_job_status_active{namespace="ns",job_name="killed-h0123abc"}', values: _x2 1x3 stale}
    promql_expr_test:
      - eval_time: 14m
        expr: count_over_time(ALERTS{alertname="CronJobOverdue"}[15m]) + on (cronjob) 0 * cronjob:seen_at:seconds
        exp_samples: [{labels: '{cronjob="held"}', value: 8}, {labels: '{cronjob="brief"}', value: 8}]
      # A later pause is one like any other.
      - eval_time: 20m
        expr: count by (alertname, cronjob) (ALERTS{severity="critical",alertstate="firing"})
        exp_samples: [{labels: '{alertname="CronJobOverdue",cronjob="held"}', value: 1}]
      - eval_time: 22m
        expr: count by (cronjob) (ALERTS{alertname="CronJobPauseExpired"})
        exp_samples: [{labels: '{cronjob="killed"}', value: 1}]

  - name: a failed run warns at once with the cause that its deleted Pod had, and its slot is owed until a rerun
    interval: 2m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a"}', values: -100x8}
      - {series: 'kube_cronjob_annotations{namespace="ns",cronjob="a",annotation_cronproof_reads_slot="true"}', values: 1x8}
      - {series: 'kube_cronjob_status_last_successful_time{namespace="ns",cronjob="a"}', values: _x4 470x2 800x1}
      - {series: 'kube_job_owner{namespace="ns",job_name="a-1",owner_kind="CronJob",owner_name="a"}', values: 1x8}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="a-1"}', values: 0x8}
      - {series: 'kube_job_status_active{namespace="ns",job_name="a-1"}', values: 1 1 0x6}
      - {series: 'kube_job_failed{namespace="ns",job_name="a-1",condition="true"}', values: _ _ 1x6}
      - {series: 'kube_pod_owner{namespace="ns",pod="p",owner_kind="Job",owner_name="a-1"}', values: 1 1 stale}
      - {series: 'kube_pod_container_status_waiting_reason{namespace="ns",pod="p",reason="ErrImagePull"}', values: 1 1 stale}
      - {series: 'kube_job_owner{namespace="ns",job_name="a-m0123abc",owner_kind="CronJob",owner_name="a"}', values: _x7 1 1}
      - {series: 'kube_job_status_start_time{namespace="ns",job_name="a-m0123abc"}', values: _x7 790 790}
      - {series: 'kube_job_status_completion_time{namespace="ns",job_name="a-m0123abc"}', values: _x7 800 800}
    alert_rule_test:
      - {eval_time: 2m, alertname: CronJobRunFailed}
      - eval_time: 6m
        alertname: CronJobRunFailed
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: a, severity: warning}
            exp_annotations:
              summary: A run has failed, and will not be retried.
              description: 'CronJob ns/a has a run that failed. Cause: ImagePull.'
              runbook: docs/runbooks.md#cronjobrunfailed
      - {eval_time: 8m, alertname: CronJobRunFailed}
      - {eval_time: 6m, alertname: CronJobSlotsOwed}
      - eval_time: 12m
        alertname: CronJobSlotsOwed
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: a, severity: warning}
            exp_annotations:
              summary: Some slots of a CronJob are not done.
              description: CronJob ns/a has slots that failed, and a later success did not do their work.
              runbook: docs/runbooks.md#cronjobslotsowed
      - {eval_time: 14m, alertname: CronJobSlotsOwed}

  - name: a job that cannot be judged is named, and a slot that the controller lacks does not page
    interval: 2m
    input_series:
      # The controller runs it at 02:00 in Berlin, and kube-state-metrics expects 02:00 UTC.
      - {series: 'kube_cronjob_info{namespace="ns",cronjob="zone",schedule="0 2 * * *",timezone="local"}', values: 1x8}
      - {series: 'kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="zone"}', values: -82800x8}
      - {series: 'kube_cronjob_status_last_successful_time{namespace="ns",cronjob="zone"}', values: -82700x8}
      - {series: 'kube_cronjob_next_schedule_time{namespace="ns",cronjob="zone"}', values: -79200x8}
      # 07:30 UTC on Sunday 9 March 1969, the second of that month: 03:30 in New York by today's rule.
      - {series: 'kube_cronjob_info{namespace="ns",cronjob="skipped",schedule="30 2 * * *",timezone="America/New_York"}', values: 1x8}
      - {series: 'kube_cronjob_status_last_successful_time{namespace="ns",cronjob="skipped"}', values: -25800000x8}
      - {series: 'kube_cronjob_next_schedule_time{namespace="ns",cronjob="skipped"}', values: -25720200x8}
      - {series: 'kube_cronjob_info{namespace="ns",cronjob="missed",schedule="30 3 * * *",timezone="America/New_York"}', values: 1x8}
      - {series: 'kube_cronjob_status_last_successful_time{namespace="ns",cronjob="missed"}', values: -25800000x8}
      - {series: 'kube_cronjob_next_schedule_time{namespace="ns",cronjob="missed"}', values: -25720200x8}
      - {series: 'kube_cronjob_info{namespace="ns",cronjob="days",schedule="0 0 13 * FRI",timezone="Etc/UTC"}', values: 1x8}
      - {series: 'kube_cronjob_info{namespace="ns",cronjob="uneven",schedule="0 3,17 1 * *",timezone="Europe/Berlin"}', values: 1x8}
      - {series: 'kube_cronjob_status_last_successful_time{namespace="ns",cronjob="uneven"}', values: -100x8}
      - {series: 'kube_cronjob_next_schedule_time{namespace="ns",cronjob="uneven"}', values: -2671200x8}
      - {series: 'kube_cronjob_info{namespace="ns",cronjob="monthly",schedule="0 3 1 * *",timezone="Europe/Berlin"}', values: 1x8}
      - {series: 'kube_cronjob_status_last_successful_time{namespace="ns",cronjob="monthly"}', values: -100x8}
      - {series: 'kube_cronjob_next_schedule_time{namespace="ns",cronjob="monthly"}', values: -2671200x8}
    alert_rule_test:
      - {eval_time: 14m, alertname: CronJobCannotBeJudged}
    promql_expr_test:
      - eval_time: 16m
        expr: count by (alertname, cronjob, reason) (ALERTS{alertstate="firing",alertname=~".*(Overdue|Judged)"})
        exp_samples:
          - {labels: '{alertname="CronJobOverdue",cronjob="missed"}', value: 1}
          - {labels: '{alertname="CronJobCannotBeJudged",cronjob="zone",reason="WrongZone"}', value: 1}
          - {labels: '{alertname="CronJobCannotBeJudged",cronjob="skipped",reason="SkippedTime"}', value: 1}
          - {labels: '{alertname="CronJobCannotBeJudged",cronjob="days",reason="BothDayFields"}', value: 1}
          - {labels: '{alertname="CronJobCannotBeJudged",cronjob="uneven",reason="NextSlotUnknown"}', value: 1}
