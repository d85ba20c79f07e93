"""Each known cause of a failure gets its own advice."""

import pytest

from cronproof_e2e.drill.advice import advice_for
from cronproof_e2e.drill.drills.rounds import _shown
from cronproof_e2e.drill.effects import Difference
from cronproof_e2e.drill.protocols.base import Request
from cronproof_e2e.drill.record import Attempt, Step, TrialRecord
from cronproof_e2e.drill.results import Log


@pytest.mark.parametrize(
    ("log", "words"),
    [
        ("repository is already locked exclusively by PID 7", "A lock outlived"),
        ("Duplicate entry '1' for key 'orders_archive.PRIMARY'", "ON CONFLICT"),
        ("E11000 duplicate key error collection: shop.prices", "ON CONFLICT"),
        ("connection refused", ""),
    ],
)
def test_a_job_whose_retries_all_fail(log, words):
    advice = advice_for(TrialRecord(gave_up="BackoffLimitExceeded"), [], [Log("attempt 2", log)], "")
    assert words in advice if words else not advice


@pytest.mark.parametrize(
    ("script", "fits"), [("a | b", True), ("set -o pipefail; a | b", False), ("a || b", False)]
)
def test_a_pipeline_that_hides_a_failure(script, fits):
    advice = advice_for(TrialRecord(attempts=[Attempt("pod", 0)]), [Difference("s3 dump", 1, 0)], [], script)
    assert ("pipefail" in advice) == fits


@pytest.mark.parametrize(
    ("target", "verb", "doubled", "words"),
    [
        ("mail", "DATA", "mail", "SMTP cannot tell"),
        ("mail", "DATA", "database", ""),
        ("broker", "publish", "broker", "{broker: at-least-once}"),
        ("broker", "publish", "mail", "{mail: at-least-once}"),
    ],
)
def test_a_doubled_message(target, verb, doubled, words):
    record = TrialRecord(steps=[Step("database", Request("INSERT", "")), Step(target, Request(verb, ""))])
    advice = advice_for(record, [Difference(f"{doubled} things: 1", 1, 2)], [], "")
    assert words in advice if words else not advice


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("nas /backups/db-<time>.gz: rows", "{nas: at-least-once}"),
        ("s3 backups: object=db/<value>.gz rows", "{s3: at-least-once}"),
        ("nas /log: at <time>", ""),
    ],
)
def test_a_backup_that_is_named_by_its_time(line, words):
    advice = advice_for(TrialRecord(), [Difference(line, 1, 2)], [], "")
    assert words in advice if words else not advice


def test_two_long_lines_are_shown_where_they_part():
    lines = [f"{'a' * 900} {word} {'b' * 900}" for word in ("paid", "owed")]
    shown = _shown([Difference(lines[0], 1, 0), Difference(lines[1], 0, 1)])
    assert [word in one.line for word, one in zip(("paid", "owed"), shown, strict=True)] == [True, True]
    assert max(len(one.line) for one in shown) < 320


@pytest.mark.parametrize("is_confirmed", [True, False])
def test_a_lost_publish(is_confirmed):
    steps = [Step("broker", Request("publish", "", awaits_answer=is_confirmed))]
    advice = advice_for(
        TrialRecord(attempts=[Attempt("pod", 0)], steps=steps), [Difference("task", 1, 0)], [], ""
    )
    assert ("confirms" in advice) != is_confirmed


@pytest.mark.parametrize("files", [1, 3])
def test_a_store_that_cannot_be_read(files):
    diff = [Difference(f"data /repo/{n}: (17 bytes, SHA-256 0a2e)", 0, 1) for n in range(files)]
    assert ("`observe`" in advice_for(TrialRecord(), diff, [], "")) == (files > 1)


@pytest.mark.parametrize("source", ["data", "db"])
def test_a_file_that_a_failed_attempt_left_half_written(source):
    record = TrialRecord(attempts=[Attempt("a", 1)], steps=[Step("data", Request("write", ""), is_file=True)])
    advice = advice_for(record, [Difference(f"{source} /backup/1.dump: ", 0, 1)], [], "")
    assert ("temporary name" in advice) == (source == "data")
