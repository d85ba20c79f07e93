# Jobs that fail or take too long.
- record: cronproof:job_started_at
  why: Each Job of a CronJob that has not succeeded, manual ones too.
  expr: |
    max by (KEY, job_name) (
      kube_job_status_start_time * on (JOB) group_left (cronjob) topk by (JOB) (1,
        label_replace(
          kube_job_owner{OWNED_BY_CRONJOB} unless on (JOB) kube_job_status_completion_time,
          "cronjob", "$1", "owner_name", "(.+)"
        )
      )
    ) MINE

- record: cronproof:good_job_started_at
  why: Of the latest successful Job.
  expr: |
    max by (KEY, job_name) (
      label_replace(
        topk by (CLUSTER, namespace, owner_name) (1,
          kube_job_owner{OWNED_BY_CRONJOB} * on (JOB) group_left ()
          max by (JOB) (kube_job_status_start_time unless on (JOB) cronproof:job_started_at)
        ),
        "cronjob", "$1", "owner_name", "(.+)"
      )
    ) MINE

- record: cronjob:start_delay:seconds
  why: From the latest started slot to the start of its Job.
  expr: |
    min by (KEY) (
      (cronproof:good_job_started_at{SCHEDULED_JOB} or cronproof:job_started_at{SCHEDULED_JOB})
      - on (KEY) group_left () cronproof:last_slot >= 0
    )

- record: cronproof:failed_job_started_at
  why: The Jobs that have failed since the last success.
  expr: |
    (cronproof:job_started_at and on (JOB) kube_job_failed{condition="true"} == 1)
    >= on (KEY) group_left () cronjob:settled_at:seconds

- record: cronjob:consecutive_failures:count
  why: A running total, because by default Kubernetes keeps only one failed Job.
  expr: |
    sum by (KEY) (
      group by (KEY, job_name) (
        cronproof:failed_job_started_at
        unless on (KEY, job_name)
        cronproof:failed_job_started_at <= on (KEY) group_left () last_over_time(cronproof:last_failure_at[MEMORY])
      )
      or on (KEY, job_name) (
        last_over_time(cronjob:consecutive_failures:count[MEMORY])
        and on (KEY) cronjob:seen_at:seconds
        unless on (KEY) last_over_time(cronproof:last_failure_at[MEMORY]) < on (KEY) cronjob:settled_at:seconds
      )
    )

- record: cronproof:reads_slot
  only: cluster
  expr: group by (KEY) (kube_cronjob_annotations{annotation_cronproof_reads_slot="true"})

- record: cronproof:passed_over_at
  why: The success that ended some failures of a job that works by slots. It is kept for a day.
  expr: |
    (cronjob:settled_at:seconds > on (KEY) cronproof:last_failure_at and on (SETTING) cronproof:reads_slot)
    or on (KEY) last_over_time(cronproof:passed_over_at[MEMORY]) > time() - FORGET_AFTER

- record: cronproof:rerun_at
  why: The latest success by hand since then.
  expr: |
    (
      cronjob:settled_at:seconds and on (KEY) cronproof:good_job_started_at{MANUAL_JOB}
      or on (KEY) last_over_time(cronproof:rerun_at[MEMORY])
    ) >= on (KEY) cronproof:passed_over_at

- alert: CronJobSlotsOwed
  why: kube-state-metrics does not show which slot a run by hand is for, so any ends this.
  expr: cronproof:passed_over_at unless on (KEY) cronproof:rerun_at
  summary: Some slots of a CronJob are not done.
  description: has slots that failed, and a later success did not do their work.

- record: cronproof:last_failure_at
  expr: |
    max by (KEY) (
      cronproof:failed_job_started_at
      or on (KEY, job_name)
      (last_over_time(cronproof:last_failure_at[MEMORY]) and on (KEY) cronjob:consecutive_failures:count)
    )

- alert: CronJobRunFailed
  expr: cronjob:consecutive_failures:count < FAILING_FROM
  summary: A run has failed, and will not be retried.
  description: has a run that failed.CAUSES

- alert: CronJobFailingRepeatedly
  expr: cronjob:consecutive_failures:count >= FAILING_FROM
  summary: A CronJob's runs keep failing.
  description: has failed {{ $value }} times since its last success.CAUSES

- record: cronproof:job_running_for
  why: Seconds since each unfinished Job started.
  expr: |
    time() - (cronproof:job_started_at unless on (JOB) kube_job_failed{condition="true"} == 1)

- record: cronproof:job_deadline
  why: Of each unfinished Job that has one.
  expr: |
    max by (KEY, job_name) (
      kube_job_spec_active_deadline_seconds + on (JOB) group_left (cronjob) 0 * cronproof:job_running_for
    )

- alert: CronJobRunStuck
  why: Five minutes past its deadline, or past the grace if it has none.
  expr: |
    max by (KEY) (
      cronproof:job_running_for > on (KEY, job_name) STUCK_AFTER + cronproof:job_deadline
      or on (KEY, job_name) (cronproof:job_running_for unless on (KEY, job_name) cronproof:job_deadline)
        > on (SETTING) group_left () cronjob:grace:seconds
    )
  summary: A run does not end.
  description: has a run that has been going for {{ $value | humanizeDuration }}.

- record: cronjob:duration:seconds
  why: Of the latest successful run.
  expr: |
    max by (KEY) (
      kube_job_status_completion_time - on (JOB) group_left (cronjob) cronproof:good_job_started_at
    )

- record: cronjob:deadline_used:ratio
  why: By the latest successful run, or by a running one if that is more.
  expr: |
    max by (KEY) (
      cronproof:job_running_for / on (KEY, job_name) cronproof:job_deadline
      or on (KEY, job_name) cronjob:duration:seconds / on (KEY) group_right () (
        kube_job_spec_active_deadline_seconds + on (JOB) group_left (cronjob) 0 * cronproof:good_job_started_at
      )
    )

- alert: CronJobNearDeadline
  expr: cronjob:deadline_used:ratio > NEAR_DEADLINE
  summary: A run is close to being stopped by its deadline.
  description: has a run that used {{ $value | humanizePercentage }} of activeDeadlineSeconds.
