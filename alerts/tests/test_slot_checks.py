import pytest

from cronproof.cli import main
from cronproof.model.live import LiveCronJob, seconds
from cronproof.support.errors import CronproofError
from cronproof_alerts.operate.manual_runs import check_slot


@pytest.mark.parametrize("prefix", ["TZ", "CRON_TZ"])
def test_a_slot_is_checked_in_the_zone_that_an_old_schedule_names(prefix):
    cronjob = LiveCronJob(
        {
            "metadata": {"creationTimestamp": "2024-01-01T00:00:00Z"},
            "spec": {"schedule": f"{prefix}=Asia/Tokyo 30 4 * * *"},
        }
    )
    check_slot(cronjob, seconds("2024-03-01T19:30:00Z"))
    with pytest.raises(CronproofError, match="the next one is 2024-03-02T19:30:00Z"):
        check_slot(cronjob, seconds("2024-03-02T04:30:00Z"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("trigger a --slot 2024-01-01T00:00Z --slot 2024-01-02T00:00Z", "use cronproof backfill"),
        ("backfill a", "--missed, or both --from and --to"),
        ("backfill a --from 2024-01-02T00:00Z --to 2024-01-01T00:00Z", "later than --to"),
        ("backfill a --from 2024-01-02 --to 2024-01-03", "with its offset"),
        ("backfill a --missed", "--context or --kubeconfig"),
        ("write-off a", "--missed, or both --from and --to"),
        ("pause a", "--context or --kubeconfig"),
        ("pause a --until 2024-01-01T00:00Z", "already passed"),
        ("resume a", "--context or --kubeconfig"),
    ],
)
def test_refusals_that_need_no_cluster(capsys, words, message):
    assert main([*words.split(), "--reason", "test"]) == 2
    assert message in capsys.readouterr().err
