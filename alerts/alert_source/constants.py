"""The words in capitals in the rules' source. Bare numbers are seconds."""

from alert_source import schedules
from cronproof.model import grace
from cronproof_alerts import series

CLUSTER = ", ".join(series.CLUSTER_LABELS)

CONSTANTS = {
    **{name: value for name, value in vars(series).items() if name.isupper()},
    "CLUSTER": CLUSTER,
    "NAME": "namespace, cronjob",  # settings apply to a name, in whichever cluster
    "KEY": f"{CLUSTER}, namespace, cronjob",
    "JOB": f"{CLUSTER}, namespace, job_name",
    "POD": f"{CLUSTER}, namespace, pod",
    "DEFAULT_GRACE": grace.DEFAULT_GRACE,
    "SECONDS_PATTERN": grace.GRACE_PATTERN,
    "MEMORY": "2h",  # outlasts a restart of Prometheus
    "SHORT_MEMORY": "10m",  # outlasts the longest interval between evaluations
    "LONGEST_INTERVAL": 180,
    "GONE_RANGE": f"{series.GONE_AFTER}s",
    "EVICTION_RANGE": f"{series.EVICTION_HELD}s",
    "FORGET_AFTER": 86400,
    "HOLD_LIMIT": 570,  # of the ten minutes by which a page may be late
    "FRESH_WITHIN": 60,
    "EXPORTER_TARGET": 'job=~".*kube-state-metrics.*"',
    "OF_A_RELEASE": 'cronproof_release=~".+/.+"',
    "OF_THE_EXPORTER": f'cronproof_release="{series.EXPORTER_RELEASE}"',
    "OWNED_BY_CRONJOB": 'owner_kind="CronJob", owner_is_controller!="false"',
    "SCHEDULED_JOB": 'job_name=~".+-[0-9]{8}"',
    "MANUAL_JOB": f'job_name=~".+-[m{series.HELD_JOB_MARK}][0-9a-f]{{7}}"',
    "HELD_JOB": f'job_name=~".+-{series.HELD_JOB_MARK}[0-9a-f]{{7}}"',
    "HELD_FOR": 600,  # after its last run, by a command that is alive
    "NAMES_HOURS": r"`[^@ ]+ ([0-9]|\*/).*|@(daily|midnight|weekly|monthly|yearly|annually)`",
    "ONCE_A_DAY": "schedule=~`[0-9]+ [0-9]+ .+|@(daily|midnight|weekly|monthly|yearly|annually)`",
    "ONCE_A_CYCLE": r"`[0-9]+ [0-9]+ \* \* (\*|\w+)|@(daily|midnight|weekly)`",
    "BOTH_DAYS": r"`[^@ ]+ +[^ ]+ +([0-9]|\*/)[^ ]* +[^ ]+ +(\w|\*/)[^ ]*`",
    "SKIPPED_TIMES": schedules.skipped_times(),
    # Their offsets are a day from those of other zones, so an hour does not tell their date.
    "DATE_LINE_ZONES": "`.*(Pago_Pago|Midway|Niue|Samoa|Kiritimati|Chatham|CHAT|GMT[-+]1.)`",
    "UTC_ZONES": '"|local|(Etc/)?(UTC|GMT)"',
    "DAY_MATCHES": schedules.day_matches(),
    "MONTH_MATCHES": schedules.month_matches(),
}
