# When each CronJob is due, and the page.
- record: cronproof:last_slot
  why: The latest slot that got a Job.
  expr: max by (KEY) (kube_cronjob_status_last_schedule_time)

- record: cronproof:schedule_since
  why: When the schedule and zone in the labels took effect; -Inf for those that the CronJob was first seen with.
  expr: |
    (last_over_time(cronproof:schedule_since[MEMORY]) and on (KEY, schedule, timezone) kube_cronjob_info)
    or on (KEY, schedule, timezone)
    group by (KEY, schedule, timezone) (kube_cronjob_info)
      * on (KEY) group_left () (cronproof:previously_seen_at or on (KEY) cronjob:seen_at:seconds - Inf)
    or on (KEY) (cronproof:schedule_since and on (KEY) cronproof:away)

- record: cronproof:claimed_slot
  why: The exporter's next slot, for a schedule that names its hours, where it may differ from the controller's.
  expr: |
    group by (KEY, schedule, timezone) (cronproof:schedule_since{schedule=~NAMES_HOURS, timezone!~"(Etc/)?(UTC|GMT)"})
    * on (KEY) group_left () max by (KEY) (kube_cronjob_next_schedule_time) > -1e10

- record: cronproof:claimed_date
  why: For one that has passed, its zone, its time as 1MMDDWHH and the schedule, in one label for a pattern to compare.
  expr: |
    label_join(
      count_values by (KEY, schedule, timezone) ("date",
        1e7 + 1e5 * month(cronproof:claimed_slot <= time()) + 1e3 * day_of_month(cronproof:claimed_slot)
        + 100 * day_of_week(cronproof:claimed_slot) + hour(cronproof:claimed_slot)
      ),
      "slot", " ", "timezone", "date", "schedule"
    )

- record: cronproof:false_slot
  why: >-
    The controller has no such slot. From 2.19 the exporter counts a time that a clock change skips. And it may
    read the schedule in another zone, so that a once-a-day time is not whole days after the last slot.
  expr: |
    label_replace(group by (KEY) (cronproof:claimed_date{slot=~SKIPPED_TIMES}), "reason", "SkippedTime", "", "")
    or on (KEY) label_replace(
      group by (KEY) (
        (cronproof:claimed_slot{ONCE_A_DAY, timezone=~"|local"} - on (KEY) cronproof:last_slot) % 86400 > 3600 < 82800
        or (cronproof:claimed_slot{ONCE_A_DAY, timezone=~"|local"} - on (KEY) cronproof:last_slot) < 82800
      )
      unless on (KEY) cronproof:last_slot < on (KEY) max by (KEY) (cronproof:schedule_since > -Inf),
      "reason", "WrongZone", "", ""
    )

- record: cronproof:next_slot
  why: The slot after the last, however long ago. The exporter gives year 1 for a schedule that never occurs.
  expr: max by (KEY) (kube_cronjob_next_schedule_time) > -1e10 unless on (KEY) cronproof:false_slot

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
    or (
      cronproof:stale_slot - on (KEY) max by (KEY) (cronproof:last_slot or on (KEY) kube_cronjob_created)
      and on (KEY) cronproof:stale_by{schedule=~"@every .+"}
    )

- record: cronproof:cycle_error
  why: How far a clock change may have moved that slot.
  expr: |
    3600 * (cronproof:cycle > bool 3600) and on (KEY) cronproof:stale_by{timezone!~UTC_ZONES, schedule!~"@every .+"}
    or on (KEY) 0 * cronproof:cycle

- record: cronproof:repeated_slot
  expr: |
    cronproof:cycle_error + on (KEY) cronproof:stale_slot + on (KEY) cronproof:cycle * on (KEY) (
      1 + floor((cronproof:cycle_error + on (KEY) max by (KEY) (cronproof:stale_by)) / on (KEY) cronproof:cycle)
    )

- record: cronproof:utc_offset
  why: To the hour, from the hour that the schedule names. The top of a histogram's only bucket reads it.
  expr: |
    0 * max by (KEY) (cronproof:stale_by{timezone=~UTC_ZONES})
    or on (KEY) 3600 * ((34 - hour(cronproof:stale_slot) + on (KEY) histogram_quantile(1, group by (KEY, le) (
      label_replace(
        label_replace(cronproof:stale_by{ONCE_A_DAY, timezone!~DATE_LINE_ZONES}, "le", "0", "", ""),
        "le", "$1", "schedule", "[0-9]+ ([0-9]+) .+"
      )
      or label_replace(cronproof:stale_by, "le", "+Inf", "", "")
    ))) % 24 - 10) > -Inf

- record: cronproof:clock_error
  why: How far a clock change may have moved a slot.
  expr: |
    0 * max by (KEY) (cronproof:stale_by{timezone=~UTC_ZONES}) or on (KEY) 0 * cronproof:utc_offset + 3600

- record: cronproof:same_time_of_day
  why: A schedule for certain days has a slot at the stale one's time on each of them. This is the next, at its latest.
  expr: |
    (
      cronproof:stale_slot + on (KEY) cronproof:clock_error
      + on (KEY) 86400 * ceil((time() - 3600 - cronproof:stale_slot - on (KEY) cronproof:clock_error) / 86400)
    ) > on (KEY) cronproof:stale_slot + on (KEY) max by (KEY) (cronproof:stale_by) + on (KEY) 2 * cronproof:clock_error

- record: cronproof:same_time_local
  expr: cronproof:same_time_of_day - on (KEY) cronproof:clock_error + on (KEY) cronproof:utc_offset

- record: cronproof:same_time_date
  why: Its date as 1MMDDW, and the schedule's day fields, in one label for a pattern to compare.
  expr: |
    label_join(
      label_replace(label_replace(label_replace(
        count_values by (KEY, schedule) ("date",
          0 * cronproof:stale_by + on (KEY) group_left () (
            100000 + 1000 * month(cronproof:same_time_local) + 10 * day_of_month(cronproof:same_time_local)
            + day_of_week(cronproof:same_time_local)
          )
        ),
        "fields", "$1", "schedule", "[^@ ]+ [^ ]+ ([^ ]+ [^ ]+ [^ ]+)"
      ), "fields", "1 * *", "schedule", "@monthly"), "fields", "1 1 *", "schedule", "@yearly|@annually"),
      "day", " ", "date", "fields"
    )

- record: cronproof:counted_from
  only: chart
  why: The later of the last success and the last edit, with the schedule that has held since.
  expr: |
    (
      cronproof:schedule_since > on (KEY) group_left () cronjob:settled_at:seconds
      or on (KEY, schedule, timezone)
      group by (KEY, schedule, timezone) (cronproof:schedule_since) * on (KEY) group_left () cronjob:settled_at:seconds
    )
    and on (KEY) kube_cronjob_spec_suspend == 0

- record: cronproof:sure_slot
  only: chart
  why: >-
    A time by which a slot has surely passed, where kube-state-metrics shows none that has. The figures of
    templates/_slots.tpl go by the schedule, so none applies to a job that was given another outside Helm.
  expr: |
    max by (KEY) (
      cronproof:utc_slot > on (schedule) group_right () cronproof:counted_from{timezone=~"(Etc/)?UTC"}
      or on (KEY) cronproof:counted_from + on (schedule, timezone) group_left () cronproof:longest_gap <= time()
    )
    unless on (KEY) (cronproof:next_slot <= time() unless on (KEY) cronproof:stale_slot)

- record: cronproof:remembered_slot
  expr: (last_over_time(cronjob:due_at:seconds[MEMORY]) <= time()) > on (KEY) cronjob:settled_at:seconds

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
    or on (KEY) cronproof:edited_at > on (KEY) cronproof:started_slot + on (SETTING) group_left () cronjob:grace:seconds
    or on (KEY) cronproof:started_slot
    or on (KEY) cronproof:repeated_slot <= time() OR_SURE_SLOT
    or on (KEY) cronproof:repeated_slot <= on (KEY) cronproof:same_time_of_day
    or on (KEY) (cronproof:same_time_of_day and on (KEY) cronproof:same_time_date{day=~DAY_MATCHES, day=~MONTH_MATCHES})
    or on (KEY) cronproof:repeated_slot
    or on (KEY) (cronproof:next_slot unless on (KEY) cronproof:stale_slot)
    or on (KEY) (last_over_time(cronjob:due_at:seconds[SHORT_MEMORY]) and on (KEY) cronproof:away)
    or on (KEY) cronjob:settled_at:seconds + Inf

- record: cronproof:suspended
  expr: max by (KEY) (kube_cronjob_spec_suspend == 1) or on (KEY) (cronproof:suspended and on (KEY) cronproof:away)

- record: cronproof:held_job
  why: A run by hand for whose sake alone the CronJob was suspended. Its name says so.
  expr: |
    max by (KEY, job_name) (
      label_replace(kube_job_owner{HELD_JOB}, "cronjob", "$1", "owner_name", "(.+)")
      * on (JOB) group_left () max by (JOB) (kube_job_status_start_time{HELD_JOB})
    ) MINE

- record: cronproof:held
  why: >-
    The suspension is, or just was, only for such runs: so it neither silences the page nor restarts the grace.
    The value is when one was last seen going.
  expr: |
    cronjob:seen_at:seconds and on (KEY) (cronproof:suspended or on (KEY) cronproof:suspended_since) and on (KEY) (
      cronproof:held_job and on (JOB) kube_job_status_active{HELD_JOB} > 0
    )
    or on (KEY) (cronproof:held and on (KEY) cronproof:suspended_since)
    or on (KEY) max by (KEY) (cronproof:held_job) >= on (KEY) (
      cronproof:suspended_since or on (KEY) (cronproof:previously_seen_at and on (KEY) cronproof:suspended)
    )

- record: cronproof:suspended_since
  why: The last scrape before the suspension.
  expr: |
    (cronproof:suspended_since or on (KEY) cronproof:previously_seen_at or on (KEY) cronjob:seen_at:seconds)
    and on (KEY) cronproof:suspended

- record: cronproof:earlier_resume
  why: What the grace counted from before the suspension.
  expr: |
    (
      cronproof:earlier_resume
      or on (KEY) last_over_time(cronjob:resumed_at:seconds[MEMORY]) < Inf
      or on (KEY) cronjob:settled_at:seconds
    )
    and on (KEY) (cronproof:suspended or on (KEY) cronproof:held)

- record: cronjob:resumed_at:seconds
  why: +Inf while suspended, then the first scrape that saw it resumed.
  expr: |
    (cronproof:earlier_resume and on (KEY) cronproof:held)
    or on (KEY) cronproof:suspended * Inf
    or on (KEY) (
      cronjob:seen_at:seconds and on (KEY) last_over_time(cronjob:resumed_at:seconds[MEMORY]) == Inf
      unless on (KEY) cronproof:away
    )
    or on (KEY) (last_over_time(cronjob:resumed_at:seconds[MEMORY]) and on (KEY) cronjob:seen_at:seconds)

- record: cronjob:overdue_at:seconds
  why: When CronJobOverdue fires, unless a success comes first.
  expr: |
    (cronjob:resumed_at:seconds > on (KEY) cronjob:due_at:seconds or on (KEY) cronjob:due_at:seconds)
    + on (SETTING) group_left () cronjob:grace:seconds

- record: cronproof:interval
  why: Between evaluations.
  expr: max(time() - timestamp(cronproof:interval)) or vector(LONGEST_INTERVAL)

- record: cronproof:late
  expr: cronjob:overdue_at:seconds < on (KEY) cronjob:seen_at:seconds

- record: cronproof:paging
  why: >-
    A first page waits while a later slot's run starts or goes on, since its success would clear the page. It
    waits only if the next evaluation still comes within ten minutes of the end of the grace.
  expr: |
    cronproof:late unless on (KEY) (
      cronproof:late > time() + scalar(cronproof:interval) - HOLD_LIMIT
      unless on (KEY) cronproof:paging
      and on (KEY) (
        cronproof:last_slot and on (KEY) kube_cronjob_status_active > 0
        or on (KEY) (cronproof:next_slot <= time() > time() - STARTING_FOR unless on (KEY) kube_cronjob_status_active > 0)
      ) > on (KEY) cronjob:due_at:seconds
    )
    # A scrape may fall between a suspension and the Job that it is for.
    or on (KEY) (
      cronproof:paging and on (KEY) cronproof:suspended_since == on (KEY) cronproof:previously_seen_at
      and on (KEY) cronjob:due_at:seconds < time()
    )

- alert: CronJobOverdue
  page: true
  expr: cronjob:due_at:seconds and on (KEY) cronproof:paging
  summary: A CronJob has not succeeded when it should have.
  description: was due at {{ $value | humanizeTimestamp }} and has not succeeded since.CAUSES
