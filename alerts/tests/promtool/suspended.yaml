rule_files: [../../rules.yaml]
evaluation_interval: 10m
tests:
  - name: suspended for a day
    interval: 10m
    input_series:
      - {series: 'kube_cronjob_created{namespace="ns",cronjob="a"}', values: 0x146}
      - {series: 'kube_cronjob_spec_suspend{namespace="ns",cronjob="a"}', values: 0 1x144 0}
    alert_rule_test:
      - {eval_time: 24h, alertname: CronJobSuspendedTooLong}
      - eval_time: 24h10m
        alertname: CronJobSuspendedTooLong
        exp_alerts:
          - exp_labels: {namespace: ns, cronjob: a, severity: warning}
            exp_annotations:
              summary: A CronJob has been left suspended.
              description: CronJob ns/a has been suspended for more than a day, and cannot page while it is.
              runbook: docs/runbooks.md#cronjobsuspendedtoolong
      - {eval_time: 24h20m, alertname: CronJobSuspendedTooLong}
