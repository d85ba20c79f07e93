"""The labels and thresholds that the rule files and the exporter share. Numbers are seconds."""

# Any of these may say which cluster a series is from.
CLUSTER_LABELS = (
    *("cluster", "cluster_id", "cluster_name", "k8s_cluster", "k8s_cluster_name", "kube_cluster"),
    *("kubernetes_cluster", "env", "environment", "region"),
)
# Of kube_cronjob_annotations.
GRACE_LABEL = "annotation_cronproof_grace_seconds"
PAUSED_UNTIL_LABEL = "annotation_cronproof_paused_until"
# In `cronproof_release`, on the exporter's series. A release's name there always has a slash.
EXPORTER_RELEASE = "exporter"

# Of the exporter. The first also has the schedule, and the second the latest slot with each result.
LAST_SUCCESS = "cronproof_last_success"
LATEST_RUN = "cronproof_latest_run"
OWED_SLOTS = "cronjob:owed_slots:count"
CAUSE_FINDING = "Cause"  # no alert of its own: its reason goes into the text of others
# Starts the last part of a Job's name if the CronJob was suspended only for its sake. The rules can see that.
HELD_JOB_MARK = "h"

GONE_AFTER = 420  # outlasts a restart of an exporter
HELD_BACK_AFTER = 60
DELAYED_AFTER = 300
STUCK_AFTER = 300
EVICTION_HELD = 1800
FAILING_FROM = 2  # Jobs
NEAR_DEADLINE = 0.8  # of activeDeadlineSeconds
STARTING_FOR = 240  # a slot this fresh may yet show a Job
