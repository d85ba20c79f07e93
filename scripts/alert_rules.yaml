# The source of alerts/rules.yaml and of the chart's copy, charts/cronjobs/files/rules.yaml.
# After a change, run: python scripts/generate_alerts.py
#
# The generator scopes every selector, so that each copy reads only its own jobs and its own records.
# It also understands:
#   ANY          leaves the selector after it unscoped
#   KEY          namespace, cronjob
#   CYCLES       the table of schedules that repeat, in the generator
#   only         `cluster` or `chart`: the rule is in that copy alone
#   why          becomes a comment
#   page         the alert is critical, or has the job's own severity; the others are warnings
#   unwatched    the alert is not subject to `cronproof:ignored` or `cronproof:watched`
# `cronjob:` series are public and `cronproof:` ones are internal. Each rule reads what the rules above it
# wrote in this evaluation, and what it and those below it wrote in the last one.
#
# A selector costs the same whatever is done with its result, so a rule first records the few CronJobs or Jobs
# that need attention, and later rules read that. benchmarks/alerts.py shows the effect of a change.

- record: cronproof:covered
  only: cluster
  why: >-
    The jobs of chart releases, which have alerts of their own. After an outage of Prometheus this
    group may be evaluated before theirs, so then it looks further back.
  expr: |
    group by (KEY) (
      last_over_time(ANY cronjob:grace:seconds{cronproof_release!=""}[10m])
      or (last_over_time(ANY cronjob:grace:seconds{cronproof_release!=""}[2h]) unless on () cronproof:rank)
    )

- record: cronproof:rank
  only: cluster
  why: Of all the copies of these rules, the one with the lowest rank reports a missing exporter.
  expr: vector(0)

- record: cronproof:previously_seen_at
  why: >-
    Memory is read with a 2h range, which outlasts a restart of Prometheus, and is written again at
    each evaluation, which carries it through a day without the exporter.
  expr: last_over_time(cronjob:seen_at:seconds[2h]) > time() - 86400

- record: cronjob:seen_at:seconds
  why: The last scrape that had the CronJob. Alerts use it as the clock, so old data never starts one.
  expr: max by (KEY) (timestamp(kube_cronjob_created)) or on (KEY) cronproof:previously_seen_at

- record: cronjob:settled_at:seconds
  why: The last success, else the creation.
  expr: max by (KEY) (kube_cronjob_status_last_successful_time or on (KEY) kube_cronjob_created)

- record: cronproof:away
  why: Remembered but no longer reported, because the CronJob or the exporter is gone.
  expr: cronjob:seen_at:seconds unless on (KEY) cronjob:settled_at:seconds

- record: cronjob:grace:seconds
  only: cluster
  why: The grace of every CronJob.
  expr: cronjob:seen_at:seconds * 0 + 3600

- record: cronproof:ignored
  only: cluster
  why: Seven minutes outlast a restart of the exporter, and end the alerts of a deleted CronJob within ten.
  expr: cronjob:seen_at:seconds <= time() - 420 or on (KEY) cronproof:covered

- record: cronproof:watched
  only: chart
  why: With the job's routing labels. The timestamp leaves out those from before an upgrade.
  expr: |
    (cronjob:expected:info and timestamp(cronjob:expected:info) == time())
    and on (KEY) cronjob:seen_at:seconds > time() - 420

- record: cronproof:last_slot
  why: The latest slot that got a Job.
  expr: max by (KEY) (kube_cronjob_status_last_schedule_time)

- record: cronproof:next_slot
  why: The slot after that one, however long ago. The exporter gives year 1 for a schedule that never occurs.
  expr: max by (KEY) (kube_cronjob_next_schedule_time) > -1e10

- record: cronproof:schedule_since
  why: When the schedule and zone in the labels took effect; -Inf for those that the CronJob was first seen with.
  expr: |
    (last_over_time(cronproof:schedule_since[2h]) and on (KEY, schedule, timezone) kube_cronjob_info)
    or on (KEY, schedule, timezone)
    group by (KEY, schedule, timezone) (kube_cronjob_info)
      * on (KEY) group_left () (cronproof:previously_seen_at or on (KEY) cronjob:seen_at:seconds - Inf)
    or on (KEY) (cronproof:schedule_since and on (KEY) cronproof:away)

- record: cronproof:edited_at
  why: An edit can put a slot in the past. Nobody missed that one, so it counts only if it is started.
  expr: max by (KEY) (cronproof:schedule_since > -Inf) > on (KEY) cronjob:settled_at:seconds

- record: cronproof:stale_slot
  why: >-
    After a manual success or an edit, the exporter's next slot can be too old to count, and it stays so
    until a run starts.
  expr: cronproof:next_slot <= on (KEY) (cronproof:edited_at or on (KEY) cronjob:settled_at:seconds)

- record: cronproof:stale_by
  expr: |
    group by (KEY, schedule, timezone) (cronproof:schedule_since and on (KEY) cronproof:stale_slot)
    * on (KEY) group_left () ((cronproof:edited_at or on (KEY) cronjob:settled_at:seconds) - on (KEY) cronproof:stale_slot)

- record: cronproof:cycle
  why: A schedule that repeats has another slot a whole number of cycles later.
  expr: |
    CYCLES

- record: cronproof:cycle_error
  why: How far a clock change may have moved that slot.
  expr: |
    3600 * (cronproof:cycle > bool 3600) and on (KEY) cronproof:stale_by{timezone!~"|local|(Etc/)?(UTC|GMT)"}
    or on (KEY) 0 * cronproof:cycle

- record: cronproof:remembered_slot
  expr: (last_over_time(cronjob:due_at:seconds[2h]) <= time()) > on (KEY) cronjob:settled_at:seconds

- record: cronproof:started_slot
  expr: cronproof:last_slot > on (KEY) cronjob:settled_at:seconds

- record: cronjob:due_at:seconds
  why: >-
    The first slot after the last success. Both exported slots move on with each failed run, so it has to
    be remembered. It is +Inf, not absent, when there is none, or the range above would revive an old one.
  expr: |
    # It was seen to pass, or a run has started since. Until then, an edit may replace it.
    cronproof:remembered_slot <= on (KEY) cronproof:previously_seen_at
    or on (KEY) cronproof:remembered_slot <= on (KEY) cronproof:started_slot
    # An edit started a slot whose grace was over already: count from the edit.
    or on (KEY) cronproof:edited_at > on (KEY) cronproof:started_slot + on (KEY) cronjob:grace:seconds
    or on (KEY) cronproof:started_slot
    or on (KEY) cronproof:cycle_error + on (KEY) cronproof:stale_slot + on (KEY) cronproof:cycle * on (KEY) (
      1 + floor((cronproof:cycle_error + on (KEY) max by (KEY) (cronproof:stale_by)) / on (KEY) cronproof:cycle)
    )
    or on (KEY) (cronproof:next_slot unless on (KEY) cronproof:stale_slot)
    or on (KEY) (last_over_time(cronjob:due_at:seconds[10m]) and on (KEY) cronproof:away)
    or on (KEY) cronjob:settled_at:seconds + Inf

- record: cronjob:resumed_at:seconds
  why: +Inf while suspended, then the first scrape that saw it resumed.
  expr: |
    max by (KEY) (kube_cronjob_spec_suspend == 1) * Inf
    or on (KEY) (
      cronjob:seen_at:seconds and on (KEY) last_over_time(cronjob:resumed_at:seconds[2h]) == Inf
      unless on (KEY) cronproof:away
    )
    or on (KEY) (last_over_time(cronjob:resumed_at:seconds[2h]) and on (KEY) cronjob:seen_at:seconds)

- record: cronjob:overdue_at:seconds
  why: When CronJobOverdue fires, unless a success comes first.
  expr: |
    (cronjob:resumed_at:seconds > on (KEY) cronjob:due_at:seconds or on (KEY) cronjob:due_at:seconds)
    + on (KEY) cronjob:grace:seconds

- alert: CronJobOverdue
  page: true
  expr: cronjob:due_at:seconds and on (KEY) cronjob:seen_at:seconds > on (KEY) cronjob:overdue_at:seconds
  summary: A CronJob has not succeeded when it should have.
  description: was due at {{ $value | humanizeTimestamp }} and has not succeeded since.

- record: cronproof:lost
  why: Gone just as a target of the exporter went down, as a shard's CronJobs do, and for as long as it stays so.
  expr: |
    cronproof:away and on () up{job=~".*kube-state-metrics.*"} == 0 and on (KEY) (
      cronproof:lost or on (KEY) cronproof:away > time() - 420
        and on () (up{job=~".*kube-state-metrics.*"} == 0 and max_over_time(up{job=~".*kube-state-metrics.*"}[7m]) == 1)
    )

- record: cronproof:exporter_missing
  why: >-
    A cluster may have no CronJobs. That is believed if the exporter shows other life, no Job names one, and
    the last of them did not vanish from several namespaces at once.
  expr: |
    absent(ANY kube_cronjob_created)
    unless on () (
      count(ANY kube_namespace_created or up{job=~".*kube-state-metrics.*"} == 1)
      unless on () count(ANY cronproof:job_started_at or ANY cronjob:duration:seconds)
      unless on () count(group by (namespace) (ANY cronproof:away > scalar(max(ANY cronproof:away)) - 60)) > 1
    )
    or on () group(ANY cronproof:lost)

- alert: CronJobExporterMissing
  page: true
  unwatched: true
  expr: |
    (cronproof:rank and timestamp(cronproof:rank) == time())
    and on () cronproof:exporter_missing
    and on () max(cronproof:rank) == min(ANY cronproof:rank)
  for: 10m
  summary: CronJobs are not being watched.
  description: Prometheus lacks CronJob metrics from kube-state-metrics, so other CronJob alerts cannot fire.

- alert: CronJobMissing
  page: true
  unwatched: true
  expr: |
    cronjob:expected:info
    unless on (KEY) cronjob:settled_at:seconds
    unless on () cronproof:exporter_missing
  for: 15m
  summary: A CronJob that should exist does not.
  description: is expected, and kube-state-metrics does not report it.

- alert: CronJobSuspendedTooLong
  expr: cronjob:resumed_at:seconds == Inf
  for: 1d
  summary: A CronJob has been left suspended.
  description: has been suspended for more than a day, and cannot page while it is.

- alert: CronJobNoNextSlot
  expr: max by (KEY) (kube_cronjob_spec_suspend == 0 unless on (KEY) cronproof:next_slot)
  for: 15m
  summary: kube-state-metrics finds no next slot for a CronJob.
  description: has a schedule that never occurs or that the exporter cannot read, so a run that never starts goes unseen.

- record: cronproof:slot_waiting
  why: Seconds that a slot has waited for its Job.
  expr: cronjob:seen_at:seconds - on (KEY) (cronproof:next_slot < time() unless on (KEY) cronproof:stale_slot)

- record: cronproof:forbidding
  expr: group by (KEY) (kube_cronjob_status_active > 0 and on (KEY) kube_cronjob_info{concurrency_policy="Forbid"})

- alert: CronJobHeldBack
  expr: cronproof:slot_waiting > 60 and on (KEY) cronproof:forbidding
  summary: A run that is still going holds back the next.
  description: has a slot that has waited {{ $value | humanizeDuration }} for the last run to end.

- alert: CronJobStartDelayed
  expr: |
    cronproof:slot_waiting > 300
    unless on (KEY) cronproof:forbidding
    unless on (KEY) cronjob:resumed_at:seconds >= time() - 300
  summary: A slot has passed and no Job was created.
  description: has a slot that has had no Job for {{ $value | humanizeDuration }}.

- record: cronproof:job_started_at
  why: Each Job of a CronJob that has not succeeded, manual ones too.
  expr: |
    max by (KEY, job_name) (
      kube_job_status_start_time * on (namespace, job_name) group_left (cronjob) topk by (namespace, job_name) (1,
        label_replace(
          kube_job_owner{owner_kind="CronJob", owner_is_controller!="false"} unless on (namespace, job_name) kube_job_status_completion_time,
          "cronjob", "$1", "owner_name", "(.+)"
        )
      )
    )

- record: cronproof:good_job_started_at
  why: Of the latest successful Job.
  expr: |
    max by (KEY, job_name) (
      label_replace(
        topk by (namespace, owner_name) (1,
          kube_job_owner{owner_kind="CronJob", owner_is_controller!="false"} * on (namespace, job_name) group_left ()
          max by (namespace, job_name) (kube_job_status_start_time unless on (namespace, job_name) cronproof:job_started_at)
        ),
        "cronjob", "$1", "owner_name", "(.+)"
      )
    )

- record: cronjob:start_delay:seconds
  why: From the latest started slot to the start of its Job.
  expr: |
    min by (KEY) (
      (cronproof:good_job_started_at{job_name=~".+-[0-9]{8}"} or cronproof:job_started_at{job_name=~".+-[0-9]{8}"})
      - on (KEY) group_left () cronproof:last_slot >= 0
    )

- record: cronproof:failed_job_started_at
  why: The Jobs that have failed since the last success.
  expr: |
    (cronproof:job_started_at and on (namespace, job_name) kube_job_failed{condition="true"} == 1)
    >= on (KEY) group_left () cronjob:settled_at:seconds

- record: cronjob:consecutive_failures:count
  why: A running total, because by default Kubernetes keeps only one failed Job.
  expr: |
    sum by (KEY) (
      group by (KEY, job_name) (
        cronproof:failed_job_started_at
        unless on (KEY, job_name)
        cronproof:failed_job_started_at <= on (KEY) group_left () last_over_time(cronproof:last_failure_at[2h])
      )
      or on (KEY, job_name) (
        last_over_time(cronjob:consecutive_failures:count[2h])
        and on (KEY) cronjob:seen_at:seconds
        unless on (KEY) last_over_time(cronproof:last_failure_at[2h]) < on (KEY) cronjob:settled_at:seconds
      )
    )

- record: cronproof:last_failure_at
  expr: |
    max by (KEY) (
      cronproof:failed_job_started_at
      or on (KEY, job_name)
      (last_over_time(cronproof:last_failure_at[2h]) and on (KEY) cronjob:consecutive_failures:count)
    )

- alert: CronJobFailingRepeatedly
  expr: cronjob:consecutive_failures:count >= 2
  summary: A CronJob's runs keep failing.
  description: has failed {{ $value }} times since its last success.

- record: cronproof:job_running_for
  why: Seconds since each unfinished Job started.
  expr: |
    time() - (cronproof:job_started_at unless on (namespace, job_name) kube_job_failed{condition="true"} == 1)

- record: cronproof:job_deadline
  why: Of each unfinished Job that has one.
  expr: |
    max by (KEY, job_name) (
      kube_job_spec_active_deadline_seconds + on (namespace, job_name) group_left (cronjob) 0 * cronproof:job_running_for
    )

- alert: CronJobRunStuck
  why: Five minutes past its deadline, or past the grace if it has none.
  expr: |
    max by (KEY) (
      cronproof:job_running_for > on (KEY, job_name) 300 + cronproof:job_deadline
      or on (KEY, job_name) (cronproof:job_running_for unless on (KEY, job_name) cronproof:job_deadline)
        > on (KEY) group_left () cronjob:grace:seconds
    )
  summary: A run does not end.
  description: has a run that has been going for {{ $value | humanizeDuration }}.

- record: cronjob:duration:seconds
  why: Of the latest successful run.
  expr: |
    max by (KEY) (
      kube_job_status_completion_time - on (namespace, job_name) group_left (cronjob) cronproof:good_job_started_at
    )

- record: cronjob:deadline_used:ratio
  why: By the latest successful run, or by a running one if that is more.
  expr: |
    max by (KEY) (
      cronproof:job_running_for / on (KEY, job_name) cronproof:job_deadline
      or on (KEY, job_name) cronjob:duration:seconds / on (KEY) group_right () (
        kube_job_spec_active_deadline_seconds + on (namespace, job_name) group_left (cronjob) 0 * cronproof:good_job_started_at
      )
    )

- alert: CronJobNearDeadline
  expr: cronjob:deadline_used:ratio > 0.8
  summary: A run is close to being stopped by its deadline.
  description: has a run that used {{ $value | humanizePercentage }} of activeDeadlineSeconds.

- record: cronproof:pod_trouble
  why: The kubelet alternates between its reasons for an image, so they get one name.
  expr: |
    group by (namespace, pod, reason) (
      kube_pod_container_status_waiting_reason{reason=~"CreateContainer.*Error|RunContainerError|ContainerCreating"} == 1
      or kube_pod_init_container_status_waiting_reason{reason=~"CreateContainer.*Error|RunContainerError"} == 1
      or label_replace(
        group by (namespace, pod) (
          kube_pod_container_status_waiting_reason{reason=~".*Image.*"} == 1
          or kube_pod_init_container_status_waiting_reason{reason=~".*Image.*"} == 1
        ),
        "reason", "ImagePull", "", ""
      )
      or label_replace(kube_pod_status_unschedulable == 1, "reason", "Unschedulable", "", "")
      or kube_pod_container_status_terminated_reason{reason="OOMKilled"} == 1
      or kube_pod_container_status_last_terminated_reason{reason="OOMKilled"} == 1
      or kube_pod_init_container_status_terminated_reason{reason="OOMKilled"} == 1
      or kube_pod_init_container_status_last_terminated_reason{reason="OOMKilled"} == 1
      or label_replace(
        group by (namespace, pod) (kube_pod_status_reason{reason="Evicted"} == 1 or kube_pod_status_disruption_reason == 1),
        "reason", "Evicted", "", ""
      )
    )

- record: cronproof:troubled_job_started_at
  expr: |
    group by (namespace, job_name, reason) (
      cronproof:pod_trouble * on (namespace, pod) group_left (job_name) topk by (namespace, pod) (1,
        label_replace(
          kube_pod_owner{owner_kind="Job"} and on (namespace, pod) cronproof:pod_trouble,
          "job_name", "$1", "owner_name", "(.+)"
        )
      )
    )
    * on (namespace, job_name) group_left (cronjob)
    (cronproof:good_job_started_at or on (namespace, job_name) cronproof:job_started_at)

- record: cronproof:job_trouble
  why: Of the latest successful Job, later ones and running ones. NoPod is a Job whose Pod is refused, as by a quota.
  expr: |
    group by (KEY, job_name, reason) (
      cronproof:troubled_job_started_at unless on (KEY, job_name) (
        cronproof:troubled_job_started_at
          < on (KEY) group_left () max by (KEY) (cronproof:good_job_started_at and on (KEY) cronproof:troubled_job_started_at)
        unless on (KEY, job_name) cronproof:job_running_for
      )
      or label_replace(
        cronproof:job_running_for
        unless on (namespace, job_name) kube_job_status_active > 0
        unless on (namespace, job_name) kube_job_status_failed > 0,
        "reason", "NoPod", "", ""
      )
    )

- alert: CronJobCannotStart
  expr: |
    group by (KEY, reason) (
      cronproof:job_trouble{reason!~"OOMKilled|Evicted"} and on (KEY, job_name) cronproof:job_running_for
    )
  for: 5m
  summary: A run cannot start its container.
  description: 'has a run that cannot start: {{ $labels.reason }}.'

- alert: CronJobOOMKilled
  expr: group by (KEY) (cronproof:job_trouble{reason="OOMKilled"})
  summary: A run ran out of memory.
  description: had a container killed for using too much memory.

- alert: CronJobEvicted
  why: A drain deletes the Pod, so the alert is held for long enough to be sent.
  expr: group by (KEY) (last_over_time(cronproof:job_trouble{reason="Evicted"}[30m]))
  summary: A run's Pod was evicted.
  description: had a Pod evicted or preempted.

- alert: CronJobItemsRejected
  expr: max by (KEY) (cronjob_items_rejected) > 0 and on (KEY) cronjob:seen_at:seconds
  summary: A run set items aside.
  description: rejected {{ $value }} of its items in its last run.
