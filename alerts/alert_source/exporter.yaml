# The exporter judges each CronJob, and serves a finding for each alert whose condition holds.
# An alert here takes its text, severity and `for` from its namesake in rules/.
- record: cronproof:exporter_rank
  only: cluster
  why: >-
    Of the copies of these rules that miss their exporter, the one with the lowest rank reports it. This series
    also tells the rules for kube-state-metrics to leave the exporter's jobs alone.
  expr: vector(0)

- record: cronproof:exporter_lag
  why: How old each exporter's view is. `watches` is its namespace, if it has just one.
  expr: min by (CLUSTER, watches) (cronproof_exporter_lag_seconds{WATCHING})

- record: cronproof:exporter_seen_at
  expr: |
    0 * cronproof:exporter_lag + time()
    or on (CLUSTER, watches) last_over_time(cronproof:exporter_seen_at[MEMORY]) > time() - FORGET_AFTER

- record: cronproof:finding
  why: Kept while the exporter restarts, so that an alert has no break.
  expr: |
    max by (KEY, watches, finding, reason) (SCRAPED cronproof_finding)
    or on (KEY, watches, finding, reason) (
      cronproof:finding
      and on (CLUSTER, watches) cronproof:exporter_seen_at > time() - GONE_AFTER
      unless on (CLUSTER, watches) cronproof:exporter_lag
    )

- record: cronproof:exporter_gone
  expr: |
    (
      group by (CLUSTER) (cronproof:exporter_seen_at unless on (CLUSTER, watches) cronproof:exporter_lag < FRESH_WITHIN)
      or (vector(1) unless on () cronproof:exporter_seen_at)
    )
    * on () group_left (ROUTING) (cronproof:exporter_rank and timestamp(cronproof:exporter_rank) == time())

- record: cronproof:released
  only: cluster
  why: The jobs of chart releases, which have alerts of their own.
  expr: group by (NAME) (last_over_time(ANY cronjob:grace:seconds{OF_A_RELEASE}[SHORT_MEMORY]))

- record: cronproof:watched
  only: chart
  why: With the job's routing labels. The timestamp leaves out those from before an upgrade.
  expr: cronjob:expected:info and timestamp(cronjob:expected:info) == time()

- alert: CronJobOverdue

- alert: CronJobExporterMissing
  expr: cronproof:exporter_gone == scalar(min(ANY cronproof:exporter_gone))
  description: Prometheus lacks fresh metrics from cronproof exporter, so the alerts that rely on it cannot fire.

- alert: CronJobMissing
  expr: |
    (
      cronjob:expected:info and on () cronproof:exporter_lag{watches=""}
      or cronjob:expected:info
        and on (namespace) label_replace(cronproof:exporter_lag{watches!=""}, "namespace", "$1", "watches", "(.+)")
    )
    unless on (NAME) SCRAPED cronjob:settled_at:seconds{OF_THE_EXPORTER}
    unless on () cronproof:exporter_gone
  description: is expected, and cronproof exporter does not report it.

- alert: CronJobPauseExpired
- alert: CronJobSuspendedTooLong

- alert: CronJobNoNextSlot
  summary: A CronJob has no next slot.
  description: has a schedule that never occurs or that cannot be read, so it cannot become overdue.

- alert: CronJobHeldBack
- alert: CronJobStartDelayed

- alert: CronJobSlotsOwed
  description: has {{ $value }} slots that are owed, or may be.

- alert: CronJobRunFailed
- alert: CronJobFailingRepeatedly
- alert: CronJobRunStuck
- alert: CronJobNearDeadline
- alert: CronJobCannotStart
- alert: CronJobOOMKilled
- alert: CronJobEvicted

- alert: CronJobItemsRejected
  expr: |
    max by (KEY) (cronjob_items_rejected > 0) and on (NAME) SCRAPED cronjob:settled_at:seconds{OF_THE_EXPORTER}
