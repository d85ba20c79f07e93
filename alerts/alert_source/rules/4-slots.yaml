# Slots that get no Job.
- record: cronproof:paused_until
  why: What `cronproof pause` promised, where the exporter is allowed to show the annotation.
  expr: |
    histogram_quantile(1, group by (KEY, le) (
      label_replace(kube_cronjob_annotations{PAUSED_UNTIL_LABEL=~"SECONDS_PATTERN"}, "le", "$1", "PAUSED_UNTIL_LABEL", "(.+)")
      or label_replace(kube_cronjob_annotations{PAUSED_UNTIL_LABEL=~"SECONDS_PATTERN"}, "le", "+Inf", "", "")
    ))
    or on (KEY) (cronproof:paused_until and on (KEY) cronproof:away)

- alert: CronJobPauseExpired
  page: true
  why: Without the annotation, a command that was killed still shows, by a suspension that outlasts its run.
  expr: (cronproof:paused_until or on (KEY) cronproof:held + HELD_FOR) < time() and on (KEY) cronproof:suspended
  summary: A pause has outlasted its time.
  description: was paused until {{ $value | humanizeTimestamp }} and is still suspended.

- alert: CronJobSuspendedTooLong
  expr: cronjob:resumed_at:seconds == Inf unless on (KEY) cronproof:paused_until
  for: 1d
  summary: A CronJob has been left suspended.
  description: has been suspended for more than a day, and cannot page while it is.

- alert: CronJobNoNextSlot
  expr: max by (KEY) (kube_cronjob_spec_suspend == 0 unless on (KEY) (cronproof:next_slot or cronproof:false_slot))
  for: 15m
  summary: kube-state-metrics finds no next slot for a CronJob.
  description: has a schedule that never occurs or that the exporter cannot read, so a run that never starts goes unseen.

- alert: CronJobCannotBeJudged
  why: >-
    The rules would miss a slot that gets no Job. From 2.19 the exporter wants both day fields to match. And a
    stale slot leads to the next only for one time of day, or for a schedule that repeats within a day.
  expr: |
    group by (KEY, reason) (
      cronproof:false_slot
      or on (KEY) label_replace(cronproof:schedule_since{schedule=~BOTH_DAYS}, "reason", "BothDayFields", "", "")
      or on (KEY) label_replace(
        (
          cronproof:stale_by{schedule!~"@every .+"}
          unless (cronproof:stale_by{ONCE_A_DAY, schedule!~".*[/?].*"} and on (KEY) cronproof:utc_offset)
          unless on (KEY) cronproof:cycle < 86400
          unless on (KEY) (cronproof:cycle and on (KEY) cronproof:stale_by{schedule=~ONCE_A_CYCLE})
          unless on (KEY) cronjob:due_at:seconds <= time()
        ),
        "reason", "NextSlotUnknown", "", ""
      )
    )
    unless on (KEY) cronproof:suspended UNLESS_BOUNDED
  for: 15m
  summary: The rules cannot tell when a CronJob is next due.
  description: 'may not page for a slot that gets no Job: {{ $labels.reason }}.'

- record: cronproof:slot_waiting
  why: Seconds that a slot has waited for its Job.
  expr: cronjob:seen_at:seconds - on (KEY) (cronproof:next_slot < time() unless on (KEY) cronproof:stale_slot)

- record: cronproof:forbidding
  expr: group by (KEY) (kube_cronjob_status_active > 0 and on (KEY) kube_cronjob_info{concurrency_policy="Forbid"})

- alert: CronJobHeldBack
  expr: cronproof:slot_waiting > HELD_BACK_AFTER and on (KEY) cronproof:forbidding
  summary: A run that is still going holds back the next.
  description: has a slot that has waited {{ $value | humanizeDuration }} for the last run to end.

- alert: CronJobStartDelayed
  expr: |
    cronproof:slot_waiting > DELAYED_AFTER
    unless on (KEY) cronproof:forbidding
    unless on (KEY) cronjob:resumed_at:seconds >= time() - DELAYED_AFTER
  summary: A slot has passed and no Job was created.
  description: has a slot that has had no Job for {{ $value | humanizeDuration }}.
