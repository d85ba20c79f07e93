from datetime import datetime

import pytest

from jobs.cronjobs.errors import ConfigError
from jobs.cronjobs.period import period_of

NOW = datetime.fromisoformat("2026-03-10T12:15:00Z")
CHART = {"CRONJOB_NAME": "expiry", "CRONJOB_SCHEDULE": "0 0 * * *", "CRONJOB_TIME_ZONE": "Etc/UTC"}


@pytest.mark.parametrize(
    ("env", "period"),
    [
        ({"JOB_NAME": "expiry-29453760"}, "2026-01-01T00:00"),
        ({"JOB_NAME": "expiry-29453760", "CRONJOB_SLOT": "2025-06-01T09:00:00+09:00"}, "2025-06-01T00:00"),
        ({"JOB_NAME": "expiry-29453760", "CRONJOB_SLOT": ""}, "2026-01-01T00:00"),
        ({"CRONJOB_SLOT": "2025-06-01t00:00:00z"}, "2025-06-01T00:00"),
        ({"JOB_NAME": "expiry-manual"}, "2026-03-10T00:00"),
        ({"JOB_NAME": "expiry-2"}, "2026-03-10T00:00"),
        ({"JOB_NAME": "expiry-20260310"}, "2026-03-10T00:00"),
        ({"JOB_NAME": "expiry-1773144900"}, "2026-03-10T00:00"),
        ({"JOB_NAME": "other-29453760"}, "2026-03-10T00:00"),
        ({"CRONJOB_TIME_ZONE": "Asia/Tokyo"}, "2026-03-09T15:00"),
        ({"CRONJOB_TIME_ZONE": "America/New_York", "CRONJOB_SCHEDULE": "@weekly"}, "2026-03-08T05:00"),
        ({"CRONJOB_SCHEDULE": "*/15 * * * *"}, "2026-03-10T12:15"),
        ({"CRONJOB_SCHEDULE": "*/30 * * * *"}, "2026-03-10T12:00"),
    ],
)
def test_period(env, period):
    assert period_of({**CHART, **env}, NOW).isoformat() == f"{period}:00+00:00"


@pytest.mark.parametrize(
    ("env", "message"),
    [
        ({"CRONJOB_SLOT": "yesterday"}, "CRONJOB_SLOT must be a time"),
        ({"CRONJOB_SLOT": "2026-01-01T00:00:00"}, "with a zone"),
        ({"CRONJOB_SLOT": "2026-03-11T00:00:00Z"}, "in the future"),
        ({"JOB_NAME": "expiry-99999999"}, "in the future"),
        ({"CRONJOB_SCHEDULE": "@every 1h"}, "set CRONJOB_SLOT"),
        ({"CRONJOB_SCHEDULE": "0 0 30 2 *"}, "set CRONJOB_SLOT"),
        ({"CRONJOB_TIME_ZONE": "Mars/Olympus"}, "Mars/Olympus"),
        ({"CRONJOB_SCHEDULE": ""}, "a manual run needs"),
    ],
)
def test_refusal(env, message):
    with pytest.raises(ConfigError, match=message):
        period_of({**CHART, **env}, NOW)
