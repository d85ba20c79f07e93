# Generated from alerts/tests/overdue_cases.yaml by scripts/generate_alert_tests.py.
rule_files:
- ../../rules.yaml
evaluation_interval: 5m
tests:
- name: weekend
  interval: 1m
  input_series:
  - series: kube_cronjob_created{namespace="ns",cronjob="daily",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="daily",instance="a0"}
    values: 10800+0x179 97200+0x1439 183600+0x1439 270000+0x1439 356400+0x1439 442800+0x480
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="daily",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="daily",instance="a0"}
    values: 0+0x179 1 0+0x1438 1 0+0x1438 1 0+0x1438 1 0+0x1438 1 0+0x479
  - series: kube_cronjob_info{namespace="ns",cronjob="daily",instance="a0",schedule="0 3 * * *",timezone="Etc/UTC",concurrency_policy="Forbid"}
    values: 1+0x6420
  - series: kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="daily",instance="a0"}
    values: _x180 10800+0x1439 97200+0x1439 183600+0x1439 270000+0x1439 356400+0x480
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="daily",instance="a0"}
    values: _x181 10860+0x1439 97260+0x1439 183660+0x1439 270060+0x1439 356460+0x479
  - series: kube_cronjob_created{namespace="ns",cronjob="daily-fails-once",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="daily-fails-once",instance="a0"}
    values: 10800+0x179 97200+0x1439 183600+0x1439 270000+0x1439 356400+0x1439 442800+0x480
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="daily-fails-once",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="daily-fails-once",instance="a0"}
    values: 0+0x179 1 0+0x1438 1 0+0x1438 1 0+0x1438 1 0+0x1438 1 0+0x479
  - series: kube_cronjob_info{namespace="ns",cronjob="daily-fails-once",instance="a0",schedule="0 3 * * *",timezone="Etc/UTC",concurrency_policy="Forbid"}
    values: 1+0x6420
  - series: kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="daily-fails-once",instance="a0"}
    values: _x180 10800+0x1439 97200+0x1439 183600+0x1439 270000+0x1439 356400+0x480
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="daily-fails-once",instance="a0"}
    values: _x181 10860+0x2879 183660+0x1439 270060+0x1439 356460+0x479
  - series: kube_cronjob_created{namespace="ns",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success",instance="a0"}
    values: 7200+0x6420
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_info{namespace="ns",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success",instance="a0",schedule="0 3 * * *",timezone="Europe/Berlin",concurrency_policy="Forbid"}
    values: 1+0x6420
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success",instance="a0"}
    values: _x480 28800+0x5940
  - series: kube_cronjob_created{namespace="ns",cronjob="daily-edited-to-a-past-slot",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="daily-edited-to-a-past-slot",instance="a0"}
    values: 10800+0x179 97200+0x539 32400+0x1259 205200+0x1439 291600+0x1439 378000+0x1439 464400+0x120
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="daily-edited-to-a-past-slot",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="daily-edited-to-a-past-slot",instance="a0"}
    values: 0+0x179 1 0+0x1798 1 0+0x1438 1 0+0x1438 1 0+0x1438 1 0+0x119
  - series: kube_cronjob_info{namespace="ns",cronjob="daily-edited-to-a-past-slot",instance="a0",schedule="0 3 * * *",timezone="Etc/UTC",concurrency_policy="Forbid"}
    values: 1+0x719 stale _x5700
  - series: kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="daily-edited-to-a-past-slot",instance="a0"}
    values: _x180 10800+0x1799 118800+0x1439 205200+0x1439 291600+0x1439 378000+0x120
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="daily-edited-to-a-past-slot",instance="a0"}
    values: _x181 10860+0x1799 118860+0x1439 205260+0x1439 291660+0x1439 378060+0x119
  - series: kube_cronjob_info{namespace="ns",cronjob="daily-edited-to-a-past-slot",instance="a0",schedule="0 9 * * *",timezone="Etc/UTC",concurrency_policy="Forbid"}
    values: _x720 1+0x5700
  - series: kube_cronjob_created{namespace="ns",cronjob="weekdays",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="weekdays",instance="a0"}
    values: 32400+0x539 118800+0x1439 378000+0x4319 464400+0x120
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="weekdays",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="weekdays",instance="a0"}
    values: 0+0x539 1 0+0x1438 1 0+0x4318 1 0+0x119
  - series: kube_cronjob_info{namespace="ns",cronjob="weekdays",instance="a0",schedule="0 9 * * 1-5",timezone="Etc/UTC",concurrency_policy="Forbid"}
    values: 1+0x6420
  - series: kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="weekdays",instance="a0"}
    values: _x540 32400+0x1439 118800+0x4319 378000+0x120
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="weekdays",instance="a0"}
    values: _x541 32460+0x1439 118860+0x4319 378060+0x119
  - series: kube_cronjob_created{namespace="ns",cronjob="weekdays-fails-on-friday",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="weekdays-fails-on-friday",instance="a0"}
    values: 32400+0x539 118800+0x1439 378000+0x4319 464400+0x120
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="weekdays-fails-on-friday",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="weekdays-fails-on-friday",instance="a0"}
    values: 0+0x539 1 0+0x1438 1 0+0x4318 1 0+0x119
  - series: kube_cronjob_info{namespace="ns",cronjob="weekdays-fails-on-friday",instance="a0",schedule="0 9 * * 1-5",timezone="Etc/UTC",concurrency_policy="Forbid"}
    values: 1+0x6420
  - series: kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="weekdays-fails-on-friday",instance="a0"}
    values: _x540 32400+0x1439 118800+0x4319 378000+0x120
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="weekdays-fails-on-friday",instance="a0"}
    values: _x541 32460+0x5759 378060+0x119
  - series: kube_cronjob_created{namespace="ns",cronjob="weekdays-mended-by-hand-on-saturday",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="weekdays-mended-by-hand-on-saturday",instance="a0"}
    values: 32400+0x539 118800+0x1439 378000+0x4319 464400+0x120
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="weekdays-mended-by-hand-on-saturday",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="weekdays-mended-by-hand-on-saturday",instance="a0"}
    values: 0+0x539 1 0+0x1438 1 0+0x4318 1 0+0x119
  - series: kube_cronjob_info{namespace="ns",cronjob="weekdays-mended-by-hand-on-saturday",instance="a0",schedule="0 9 * * 1-5",timezone="Etc/UTC",concurrency_policy="Forbid"}
    values: 1+0x6420
  - series: kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="weekdays-mended-by-hand-on-saturday",instance="a0"}
    values: _x540 32400+0x1439 118800+0x4319 378000+0x120
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="weekdays-mended-by-hand-on-saturday",instance="a0"}
    values: _x541 32460+0x3058 216000+0x2700 378060+0x119
  - series: kube_cronjob_created{namespace="ns",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday",instance="a0"}
    values: 32400+0x539 118800+0x5880
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday",instance="a0"}
    values: 0+0x539 1+0x5880
  - series: kube_cronjob_info{namespace="ns",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday",instance="a0",schedule="0 9 * * mon-fri",timezone="Etc/UTC",concurrency_policy="Forbid"}
    values: 1+0x6420
  - series: kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday",instance="a0"}
    values: _x540 32400+0x5880
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday",instance="a0"}
    values: _x2100 126000+0x4320
  - series: kube_cronjob_created{namespace="ns",cronjob="days-of-the-month-hangs-and-is-mended-by-hand",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="days-of-the-month-hangs-and-is-mended-by-hand",instance="a0"}
    values: 10800+0x179 97200+0x6240
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="days-of-the-month-hangs-and-is-mended-by-hand",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="days-of-the-month-hangs-and-is-mended-by-hand",instance="a0"}
    values: 0+0x179 1+0x6240
  - series: kube_cronjob_info{namespace="ns",cronjob="days-of-the-month-hangs-and-is-mended-by-hand",instance="a0",schedule="0 3 1-2,4,13 jan *",timezone="Etc/UTC",concurrency_policy="Forbid"}
    values: 1+0x6420
  - series: kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="days-of-the-month-hangs-and-is-mended-by-hand",instance="a0"}
    values: _x180 10800+0x6240
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="days-of-the-month-hangs-and-is-mended-by-hand",instance="a0"}
    values: _x1980 118800+0x4440
  - series: kube_cronjob_created{namespace="ns",cronjob="listed-days-east-of-utc-never-starts-and-is-mended-by-hand",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="listed-days-east-of-utc-never-starts-and-is-mended-by-hand",instance="a0"}
    values: 54000+0x6420
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="listed-days-east-of-utc-never-starts-and-is-mended-by-hand",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="listed-days-east-of-utc-never-starts-and-is-mended-by-hand",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_info{namespace="ns",cronjob="listed-days-east-of-utc-never-starts-and-is-mended-by-hand",instance="a0",schedule="0 0 * * mon,fri",timezone="Asia/Tokyo",concurrency_policy="Forbid"}
    values: 1+0x6420
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="listed-days-east-of-utc-never-starts-and-is-mended-by-hand",instance="a0"}
    values: _x1980 118800+0x4440
  - series: kube_cronjob_created{namespace="ns",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand",instance="a0"}
    values: 100800+0x6420
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_info{namespace="ns",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand",instance="a0",schedule="0 20 1,4 * *",timezone="America/Los_Angeles",concurrency_policy="Forbid"}
    values: 1+0x6420
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand",instance="a0"}
    values: _x1980 118800+0x4440
  - series: kube_cronjob_created{namespace="ns",cronjob="weekdays-never-starts-on-monday",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_next_schedule_time{namespace="ns",cronjob="weekdays-never-starts-on-monday",instance="a0"}
    values: 32400+0x539 118800+0x1439 378000+0x4440
  - series: kube_cronjob_spec_suspend{namespace="ns",cronjob="weekdays-never-starts-on-monday",instance="a0"}
    values: 0+0x6420
  - series: kube_cronjob_status_active{namespace="ns",cronjob="weekdays-never-starts-on-monday",instance="a0"}
    values: 0+0x539 1 0+0x1438 1 0+0x4439
  - series: kube_cronjob_info{namespace="ns",cronjob="weekdays-never-starts-on-monday",instance="a0",schedule="0 9 * * 1-5",timezone="Etc/UTC",concurrency_policy="Forbid"}
    values: 1+0x6420
  - series: kube_cronjob_status_last_schedule_time{namespace="ns",cronjob="weekdays-never-starts-on-monday",instance="a0"}
    values: _x540 32400+0x1439 118800+0x4440
  - series: kube_cronjob_status_last_successful_time{namespace="ns",cronjob="weekdays-never-starts-on-monday",instance="a0"}
    values: _x541 32460+0x1439 118860+0x4439
  promql_expr_test:
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 6420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 4420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 2420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily"}) or vector(0)) != 0)[420m1s:1m])
    eval_time: 420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-fails-once"}) or vector(0)) != 0)[1679m1s:1m])
    eval_time: 1679m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-fails-once"}) or vector(0)) != 1)[1370m1s:1m])
    eval_time: 3060m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-fails-once"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 6420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-fails-once"}) or vector(0)) != 0)[1349m1s:1m])
    eval_time: 4420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success"}) or vector(0)) != 0)[179m1s:1m])
    eval_time: 179m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success"}) or vector(0)) != 1)[289m1s:1m])
    eval_time: 479m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success"}) or vector(0)) != 0)[1189m1s:1m])
    eval_time: 1679m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success"}) or vector(0)) != 1)[2000m1s:1m])
    eval_time: 6420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success"}) or vector(0)) != 1)[2000m1s:1m])
    eval_time: 4420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-in-a-zone-and-nothing-starts-after-a-manual-success"}) or vector(0)) != 1)[730m1s:1m])
    eval_time: 2420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-edited-to-a-past-slot"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 6420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-edited-to-a-past-slot"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 4420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-edited-to-a-past-slot"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 2420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="daily-edited-to-a-past-slot"}) or vector(0)) != 0)[420m1s:1m])
    eval_time: 420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 6420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 4420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 2420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays"}) or vector(0)) != 0)[420m1s:1m])
    eval_time: 420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-fails-on-friday"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 2039m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-fails-on-friday"}) or vector(0)) != 0)[39m1s:1m])
    eval_time: 39m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-fails-on-friday"}) or vector(0)) != 1)[2000m1s:1m])
    eval_time: 6300m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-fails-on-friday"}) or vector(0)) != 1)[2000m1s:1m])
    eval_time: 4300m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-fails-on-friday"}) or vector(0)) != 1)[250m1s:1m])
    eval_time: 2300m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-fails-on-friday"}) or vector(0)) != 0)[109m1s:1m])
    eval_time: 6420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-mended-by-hand-on-saturday"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 2039m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-mended-by-hand-on-saturday"}) or vector(0)) != 0)[39m1s:1m])
    eval_time: 39m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-mended-by-hand-on-saturday"}) or vector(0)) != 1)[1549m1s:1m])
    eval_time: 3599m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-mended-by-hand-on-saturday"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 6420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-mended-by-hand-on-saturday"}) or vector(0)) != 0)[810m1s:1m])
    eval_time: 4420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday"}) or vector(0)) != 0)[599m1s:1m])
    eval_time: 599m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday"}) or vector(0)) != 1)[1489m1s:1m])
    eval_time: 2099m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 6359m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 4359m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday"}) or vector(0)) != 0)[249m1s:1m])
    eval_time: 2359m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-hangs-and-is-mended-by-hand-on-friday"}) or vector(0)) != 1)[50m1s:1m])
    eval_time: 6420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="days-of-the-month-hangs-and-is-mended-by-hand"}) or vector(0)) != 0)[239m1s:1m])
    eval_time: 239m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="days-of-the-month-hangs-and-is-mended-by-hand"}) or vector(0)) != 1)[1729m1s:1m])
    eval_time: 1979m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="days-of-the-month-hangs-and-is-mended-by-hand"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 4559m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="days-of-the-month-hangs-and-is-mended-by-hand"}) or vector(0)) != 0)[569m1s:1m])
    eval_time: 2559m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="days-of-the-month-hangs-and-is-mended-by-hand"}) or vector(0)) != 1)[1850m1s:1m])
    eval_time: 6420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="listed-days-east-of-utc-never-starts-and-is-mended-by-hand"}) or vector(0)) != 0)[959m1s:1m])
    eval_time: 959m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="listed-days-east-of-utc-never-starts-and-is-mended-by-hand"}) or vector(0)) != 1)[1009m1s:1m])
    eval_time: 1979m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="listed-days-east-of-utc-never-starts-and-is-mended-by-hand"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 5339m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="listed-days-east-of-utc-never-starts-and-is-mended-by-hand"}) or vector(0)) != 0)[1349m1s:1m])
    eval_time: 3339m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="listed-days-east-of-utc-never-starts-and-is-mended-by-hand"}) or vector(0)) != 1)[1070m1s:1m])
    eval_time: 6420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand"}) or vector(0)) != 0)[1739m1s:1m])
    eval_time: 1739m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand"}) or vector(0)) != 1)[229m1s:1m])
    eval_time: 1979m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 6119m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 4119m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand"}) or vector(0)) != 0)[129m1s:1m])
    eval_time: 2119m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="listed-days-west-of-utc-never-starts-and-is-mended-by-hand"}) or vector(0)) != 1)[290m1s:1m])
    eval_time: 6420m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-never-starts-on-monday"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 6359m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-never-starts-on-monday"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 4359m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-never-starts-on-monday"}) or vector(0)) != 0)[2000m1s:1m])
    eval_time: 2359m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-never-starts-on-monday"}) or vector(0)) != 0)[359m1s:1m])
    eval_time: 359m
    exp_samples: []
  - expr: count_over_time(((count(ALERTS{alertname="CronJobOverdue",alertstate="firing",cronjob="weekdays-never-starts-on-monday"}) or vector(0)) != 1)[50m1s:1m])
    eval_time: 6420m
    exp_samples: []
