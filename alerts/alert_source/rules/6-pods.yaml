# What goes wrong inside a run.
- record: cronproof:pod_trouble
  why: The kubelet alternates between its reasons for an image, so they get one name.
  expr: |
    group by (POD, reason) (
      kube_pod_container_status_waiting_reason{reason=~"CreateContainer.*Error|RunContainerError|ContainerCreating"} == 1
      or kube_pod_init_container_status_waiting_reason{reason=~"CreateContainer.*Error|RunContainerError"} == 1
      or label_replace(
        group by (POD) (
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
        group by (POD) (kube_pod_status_reason{reason="Evicted"} == 1 or kube_pod_status_disruption_reason == 1),
        "reason", "Evicted", "", ""
      )
    )

- record: cronproof:troubled_job_started_at
  expr: |
    group by (JOB, reason) (
      cronproof:pod_trouble * on (POD) group_left (job_name) topk by (POD) (1,
        label_replace(
          kube_pod_owner{owner_kind="Job"} and on (POD) cronproof:pod_trouble,
          "job_name", "$1", "owner_name", "(.+)"
        )
      )
    )
    * on (JOB) group_left (cronjob)
    (cronproof:good_job_started_at or on (JOB) cronproof:job_started_at)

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
        unless on (JOB) kube_job_status_active > 0
        unless on (JOB) kube_job_status_failed > 0,
        "reason", "NoPod", "", ""
      )
    )

- record: cronproof:cause
  why: >-
    What has gone wrong since the last success, for the alerts' text. It outlasts the Pod, which a deadline
    deletes. Each run is briefly without a Pod, and then creates its container.
  expr: |
    max by (KEY, reason) (
      (
        cronproof:job_trouble
        unless cronproof:job_trouble{reason=~"NoPod|ContainerCreating"} * on (KEY, job_name) group_left () cronproof:job_running_for < 60
      ) * on (KEY, job_name) group_left () cronproof:job_started_at
      or (kube_job_status_failed{reason!=""} == 1) * on (JOB) group_left (cronjob) cronproof:failed_job_started_at
      or last_over_time(cronproof:cause[MEMORY])
    ) >= on (KEY) group_left () cronjob:settled_at:seconds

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
  expr: group by (KEY) (last_over_time(cronproof:job_trouble{reason="Evicted"}[EVICTION_RANGE]))
  summary: A run's Pod was evicted.
  description: had a Pod evicted or preempted.

- alert: CronJobItemsRejected
  why: A Pushgateway may lack the labels that name the exporter's cluster.
  expr: |
    max by (KEY) (cronjob_items_rejected > 0) and on (KEY) cronjob:seen_at:seconds
    or on (KEY) 0 * cronjob:seen_at:seconds
      + on (NAME) group_left () max by (NAME) (cronjob_items_rejected > 0 unless on (KEY) cronjob:seen_at:seconds)
  summary: A run set items aside.
  description: rejected {{ $value }} of its items in its last run.
