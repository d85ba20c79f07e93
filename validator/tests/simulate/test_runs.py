"""One run's attempts. Its slot is at minute 60, and an attempt takes a minute."""

import pytest

from cronproof.cli import main

FAIL_ON_65 = {"rules": [{"action": "FailJob", "onExitCodes": {"operator": "In", "values": [65]}}]}
IGNORE_ALL = {"rules": [{"action": "Ignore", "onExitCodes": {"operator": "NotIn", "values": [65]}}]}
ON_FAILURE = {"restartPolicy": "OnFailure"}
PER_INDEX = {"completionMode": "Indexed", "completions": 3, "parallelism": 3, "backoffLimitPerIndex": 1}


@pytest.mark.parametrize(
    ("job", "pod", "flags", "outcome", "seconds", "attempts"),
    [
        ({}, {}, "--pod-delay=15", "on time", 75, 1),
        ({}, {}, "--fail=0=2", "on time", 180 + 10 + 20, 3),
        ({}, {}, "--fail=0..62m", "on time", 180 + 10 + 20, 3),
        ({}, {}, "--fail=0", "failed", 7 * 60 + 10 + 20 + 40 + 80 + 160 + 320, 7),
        ({"backoffLimit": 8}, {}, "--fail=0", "failed", 9 * 60 + 630 + 600 + 600, 9),
        ({"backoffLimit": 0}, {}, "--fail=0", "failed", 60, 1),
        ({"backoffLimit": 3}, ON_FAILURE, "--fail=0", "failed", 180 + 0 + 10 + 20, 3),
        ({"backoffLimit": 0}, ON_FAILURE, "--fail=0", "failed", 60, 1),
        ({"backoffLimit": 3, "parallelism": 2}, {}, "--fail=0", "failed", 120 + 20, 2),
        (PER_INDEX, {}, "--fail=0", "failed", 130, 2),
        ({"podFailurePolicy": FAIL_ON_65}, {}, "--fail=0 --exit-code=65", "failed", 60, 1),
        ({"podFailurePolicy": FAIL_ON_65}, {}, "--fail=0=1", "on time", 130, 2),
        ({"podFailurePolicy": IGNORE_ALL, "backoffLimit": 0}, {}, "--fail=0=2", "on time", 210, 3),
        ({"podFailurePolicy": IGNORE_ALL}, {}, "--fail=0", "hung", None, 100),
        ({"activeDeadlineSeconds": 145}, {}, "--fail=0", "timed out", 145, 2),
        ({"activeDeadlineSeconds": 61}, {}, "", "on time", 60, 1),
        ({"activeDeadlineSeconds": 60}, {}, "", "timed out", 60, 1),
        ({"activeDeadlineSeconds": 0}, {}, "", "timed out", 0, 0),
        ({"activeDeadlineSeconds": 70}, {}, "--pod-delay=15", "timed out", 70, 1),
        ({"activeDeadlineSeconds": 600}, {}, "--hang=0 --stop-delay=5m", "timed out", 630, 1),
        ({"activeDeadlineSeconds": 600}, {}, "--hang=0 --active-deadline=none", "hung", None, 1),
        ({"backoffLimit": 1}, {"activeDeadlineSeconds": 100}, "--hang=0", "failed", 210, 2),
        ({"parallelism": 0}, {}, "", "hung", None, 0),
        # In an outage the Pod runs on, but nothing records its end, retries it or stops it.
        ({}, {}, "--outage=3630..70m", "on time", 600, 1),
        ({}, {}, "--outage=3630..70m --fail=0=1", "on time", 660, 2),
        ({"activeDeadlineSeconds": 120}, {}, "--outage=3630..70m", "timed out", 600, 1),
    ],
)
def test_a_run(simulate, saved, cronjob, job, pod, flags, outcome, seconds, attempts):
    result = simulate(saved(cronjob(job=job, pod=pod)), "--for=90m", *flags.split())
    [(_, start, end, found)] = result.rows
    assert (found, end and round((end - start) * 60), result["runs"][0]["attempts"]) == (
        outcome,
        seconds,
        attempts,
    )


def test_a_fault_at_an_instant_hits_only_the_next_run(simulate):
    result = simulate("--schedule=@hourly", "--for=3h", "--fail=61m", "--backoff-limit=0")
    assert [row[3] for row in result.rows] == ["on time", "failed", "on time"]


def test_a_hung_run_blocks_forbid_for_good(simulate):
    result = simulate("--schedule=@hourly", "--for=3h", "--policy=Forbid", "--hang=0")
    assert result.rows == [(60, 60, None, "hung"), (120, None, None, "skipped"), (180, None, None, "skipped")]


def test_a_range_is_seeded_and_gives_a_slot_one_duration_under_every_policy(simulate):
    def durations(*flags):
        rows = simulate("--schedule=*/5 * * * *", "--duration=2m..8m", *flags).rows
        return {slot: round((end - start) * 60) for slot, start, end, _ in rows if start}

    allowed = durations()
    assert allowed == durations("--seed=0") != durations("--seed=1")
    assert 120 <= min(allowed.values()) < 140 < 460 < max(allowed.values()) <= 480
    assert durations("--policy=Forbid").items() < allowed.items()


def test_endless_retries_are_refused(monkeypatch, capsys):
    monkeypatch.setattr("cronproof.simulate.job.MAX_RETRIES", 1000)
    assert main(["simulate", "--schedule=* * * * *", "--fail=0..", "--backoff-limit=1000000"]) == 2
    assert "limit of 1,000 retries" in capsys.readouterr().err
