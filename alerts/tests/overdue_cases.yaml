# When a CronJob is overdue. alert_source/overdue_cases.py plays each case through a small model of the controller
# and the exporter, and writes promtool/overdue-NAME.yaml. test_overdue_cases.py holds `status` and `simulate` to it.
#
# Times are `[days d ]hours:minutes` from Thursday 1 January 1970, 00:00 UTC. Each CronJob is created at 0:00,
# with Forbid, and its runs succeed in a minute.
#
#   events      time: one of
#                 {runs: succeed | fail | hang | never start, take: MINUTES}   for the runs that start from then on
#                 {schedule: ...}, {suspend: ...}, manual success, delete, create, exporter down, exporter up
#   deadline    startingDeadlineSeconds, in minutes
#   grace       the grace annotation, in minutes
#   silent      spans in which a first page must be held back, though the job is overdue
#   exact       the spans, where kube-state-metrics tells the rules too little to find them
#   firing      [from, until]: when the job is overdue, worked out from the definition and not by the model.
#               The alert must be silent outside these spans, except for 10 minutes after each, and must fire
#               without a break from 10 minutes into each.

- name: hours
  until: "6:00"
  cases:
    healthy: {schedule: "*/15 * * * *"}
    failing-every-run:
      schedule: "*/15 * * * *"
      events: {"0:40": {runs: fail}}
      firing: [["1:45", end]]
    never-succeeded:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: fail}}
      firing: [["1:15", end]]
    never-started:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: never start}}
      firing: [["1:15", end]]
    stopped-starting:
      schedule: "*/15 * * * *"
      events: {"0:40": {runs: never start}}
      firing: [["1:45", end]]
    hung-under-forbid:
      schedule: "*/15 * * * *"
      events: {"0:40": {runs: hang}}
      firing: [["1:45", end]]
    one-failure-then-recovery:
      schedule: "*/15 * * * *"
      events: {"0:40": {runs: fail}, "0:50": {runs: succeed}}
    recovery-after-the-page:
      schedule: "*/15 * * * *"
      events: {"0:40": {runs: fail}, "2:20": {runs: succeed}}
      firing: [["1:45", "2:31"]]
    two-incidents:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: fail}, "1:50": {runs: succeed}, "2:20": {runs: fail}}
      firing: [["1:15", "2:01"], ["3:30", end]]
    success-in-the-last-minute:
      schedule: "0 1 * * *"
      events: {"0:00": {runs: succeed, take: 59}}
    late-success:
      schedule: "0 1 * * *"
      events: {"0:00": {runs: succeed, take: 90}}
      firing: [["2:00", "2:30"]]
    every-run-outlasts-a-slot:
      schedule: "*/15 * * * *"
      deadline: 2
      events: {"0:00": {runs: succeed, take: 20}}
    manual-success:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: fail}, "2:05": manual success}
      firing: [["1:15", "2:05"], ["3:15", end]]
    manual-success-beside-a-hung-run:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: hang}, "2:05": manual success}
      firing: [["1:15", "2:05"], ["3:15", end]]
    manual-success-and-nothing-starts:
      schedule: "20 */2 * * *"
      events: {"0:00": {runs: never start}, "2:30": manual success}
      firing: [["1:20", "2:30"], ["5:20", end]]
    short-grace:
      schedule: "*/15 * * * *"
      grace: 20
      events: {"0:00": {runs: fail}}
      firing: [["0:35", end]]
    long-grace-and-the-exporter-restarts:
      schedule: "*/15 * * * *"
      grace: 185
      events: {"0:00": {runs: fail}, "2:00": exporter down, "2:05": exporter up}
      firing: [["3:20", end]]
    one-failed-hourly-run:
      schedule: "0 * * * *"
      events: {"0:00": {runs: fail, take: 5}, "1:30": {runs: succeed}}
      firing: [["2:00", "2:05"]]
      silent: [["1:55", "2:20"]]
    the-next-run-is-too-slow-to-wait-for:
      schedule: "0 * * * *"
      events: {"0:00": {runs: fail}, "1:30": {runs: succeed, take: 30}}
      firing: [["2:00", "2:30"]]
    an-interval-hangs-beside-a-manual-success:
      schedule: "@every 50m"
      events: {"0:00": {runs: hang}, "2:35": manual success}
      firing: [["1:50", "2:35"], ["4:20", end]]
    never-occurs: {schedule: "0 0 30 2 *"}

    suspended:
      schedule: "*/15 * * * *"
      events: {"0:40": {suspend: true}}
    suspended-while-overdue:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: fail}, "2:00": {suspend: true}, "3:00": {suspend: false}}
      firing: [["1:15", "2:00"], ["4:00", end]]
    resumed-and-catches-up:
      schedule: "0 1 * * *"
      events: {"0:00": {runs: succeed, take: 45}, "0:30": {suspend: true}, "4:00": {suspend: false}}
    resumed-and-the-catch-up-fails:
      schedule: "0 1 * * *"
      events: {"0:00": {runs: fail}, "0:30": {suspend: true}, "4:00": {suspend: false}}
      firing: [["5:00", end]]
    resumed-with-no-catch-up:
      schedule: "0 1 * * *"
      deadline: 10
      events: {"0:30": {suspend: true}, "4:00": {suspend: false}}
      firing: [["5:00", end]]
    resumed-and-the-next-slot-succeeds:
      schedule: "0 * * * *"
      deadline: 10
      events: {"0:30": {suspend: true}, "4:20": {suspend: false}}
    resumed-before-the-slot:
      schedule: "0 4 * * *"
      events: {"0:00": {runs: fail}, "0:30": {suspend: true}, "1:00": {suspend: false}}
      firing: [["5:00", end]]
    created-suspended:
      schedule: "*/15 * * * *"
      events: {"0:00": {suspend: true}, "1:00": {runs: never start}, "3:02": {suspend: false}}
      firing: [["4:02", end]]

    edited-to-run-less-often:
      schedule: "*/15 * * * *"
      events: {"0:44": {schedule: "0 5 * * *"}}
    edited-to-run-less-often-and-fails:
      schedule: "*/15 * * * *"
      events: {"0:40": {schedule: "0 3 * * *"}, "0:41": {runs: fail}}
      firing: [["4:00", end]]
    edited-to-run-sooner-and-never-starts:
      schedule: "0 12 * * *"
      events: {"0:00": {runs: never start}, "0:30": {schedule: "0 2 * * *"}}
      firing: [["3:00", end]]
    edited-while-overdue:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: fail}, "2:05": {schedule: "0 12 * * *"}}
      firing: [["1:15", end]]
    edited-to-never-occur:
      schedule: "*/15 * * * *"
      events: {"0:40": {schedule: "0 0 30 2 *"}}
    edited-while-suspended:
      schedule: "*/15 * * * *"
      events: {"0:40": {suspend: true}, "1:30": {schedule: "0 12 * * *"}, "2:00": {suspend: false}}
    edited-to-a-past-slot-that-is-too-old-to-start:
      schedule: "0 12 * * *"
      deadline: 10
      events: {"3:00": {schedule: "0 1 * * *"}}
    edited-to-a-past-slot-that-is-started:
      schedule: "0 12 * * *"
      events: {"0:00": {runs: succeed, take: 45}, "3:00": {schedule: "0 1 * * *"}}
    edited-to-a-past-slot-that-fails:
      schedule: "0 12 * * *"
      events: {"0:00": {runs: fail}, "3:00": {schedule: "0 1 * * *"}}
      firing: [["4:00", end]]
    edited-to-past-slots-and-never-starts:
      schedule: "0 12 * * *"
      events: {"0:00": {runs: never start}, "3:20": {schedule: "0 * * * *"}}
      firing: [["5:00", end]]

    deleted:
      schedule: "*/15 * * * *"
      events: {"0:40": delete}
    deleted-just-before-the-page:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: fail}, "1:14": delete}
    deleted-while-overdue:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: fail}, "2:00": delete}
      firing: [["1:15", "2:00"]]
    deleted-and-created-again:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: fail}, "2:00": delete, "2:02": create}
      firing: [["1:15", "2:00"], ["3:15", end]]

    exporter-restarts-in-the-grace:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: fail}, "0:28": exporter down, "0:33": exporter up}
      firing: [["1:15", end]]
    exporter-restarts-while-overdue:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: fail}, "2:00": exporter down, "2:05": exporter up}
      firing: [["1:15", end]]
    exporter-misses-a-success:
      schedule: "0 1 * * *"
      events: {"0:00": {runs: succeed, take: 59}, "1:58": exporter down, "2:04": exporter up}
    exporter-away-from-before-the-slot:
      schedule: "*/15 * * * *"
      events: {"0:00": {runs: fail}, "0:10": exporter down, "4:00": exporter up}
      firing: [["4:00", end]]
      exact: [["1:15", end]]
    exporter-away-from-a-healthy-job:
      schedule: "*/15 * * * *"
      events: {"0:40": exporter down, "4:00": exporter up}
    exporter-misses-a-resume:
      schedule: "0 1 * * *"
      deadline: 10
      events: {"0:30": {suspend: true}, "1:10": exporter down, "3:55": {suspend: false}, "4:00": exporter up}
      firing: [["5:00", end]]
      exact: [["4:55", end]]
    two-replicas-healthy: {schedule: "*/15 * * * *", replicas: 2}
    two-replicas-failing:
      schedule: "*/15 * * * *"
      replicas: 2
      events: {"0:40": {runs: fail}, "2:20": {runs: succeed}}
      firing: [["1:45", "2:31"]]
    two-replicas-and-one-goes:
      schedule: "*/15 * * * *"
      replicas: 2
      events: {"0:00": {runs: fail}, "2:00": exporter down}
      firing: [["1:15", end]]

- name: weekend
  until: "4d 11:00"
  evaluation_interval: 5m
  cases:
    daily: {schedule: "0 3 * * *"}
    daily-fails-once:
      schedule: "0 3 * * *"
      events: {"1d 0:00": {runs: fail}, "2d 0:00": {runs: succeed}}
      firing: [["1d 4:00", "2d 3:01"]]
    daily-in-a-zone-and-nothing-starts-after-a-manual-success:
      schedule: "0 3 * * *"
      zone: Europe/Berlin
      events: {"0:00": {runs: never start}, "8:00": manual success}
      # The second page is an hour late, in case the clocks have changed.
      firing: [["3:00", "8:00"], ["1d 4:00", end]]
      exact: [["3:00", "8:00"], ["1d 3:00", end]]
    daily-edited-to-a-past-slot:
      schedule: "0 3 * * *"
      deadline: 60
      events: {"12:00": {schedule: "0 9 * * *"}}
    weekdays: {schedule: "0 9 * * 1-5"}
    weekdays-fails-on-friday:
      schedule: "0 9 * * 1-5"
      events: {"1d 0:00": {runs: fail}, "2d 0:00": {runs: succeed}}
      firing: [["1d 10:00", "4d 9:01"]]
    weekdays-mended-by-hand-on-saturday:
      schedule: "0 9 * * 1-5"
      events: {"1d 0:00": {runs: fail}, "2d 0:00": {runs: succeed}, "2d 12:00": manual success}
      firing: [["1d 10:00", "2d 12:00"]]
    weekdays-hangs-and-is-mended-by-hand-on-friday:
      schedule: "0 9 * * mon-fri"
      events: {"0:00": {runs: hang}, "1d 11:00": manual success}
      firing: [["10:00", "1d 11:00"], ["4d 10:00", end]]
    days-of-the-month-hangs-and-is-mended-by-hand:
      schedule: "0 3 1-2,4,13 jan *"
      events: {"0:00": {runs: hang}, "1d 9:00": manual success}
      firing: [["4:00", "1d 9:00"], ["3d 4:00", end]]
    listed-days-east-of-utc-never-starts-and-is-mended-by-hand:
      schedule: "0 0 * * mon,fri"
      zone: Asia/Tokyo
      events: {"0:00": {runs: never start}, "1d 9:00": manual success}
      firing: [["16:00", "1d 9:00"], ["3d 17:00", end]]
      exact: [["16:00", "1d 9:00"], ["3d 16:00", end]]
    listed-days-west-of-utc-never-starts-and-is-mended-by-hand:
      schedule: "0 20 1,4 * *"
      zone: America/Los_Angeles
      events: {"0:00": {runs: never start}, "1d 9:00": manual success}
      firing: [["1d 5:00", "1d 9:00"], ["4d 6:00", end]]
      exact: [["1d 5:00", "1d 9:00"], ["4d 5:00", end]]
    weekdays-never-starts-on-monday:
      schedule: "0 9 * * 1-5"
      events: {"2d 0:00": {runs: never start}}
      firing: [["4d 10:00", end]]
