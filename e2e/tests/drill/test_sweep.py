"""From a job's bytes to its steps, its points, its lease, and what a verdict claims."""

import json
import uuid
from datetime import datetime
from types import SimpleNamespace

import pytest

from cronproof.secrets import remember
from cronproof_e2e.drill import Result
from cronproof_e2e.drill.drills.midnight import midnights
from cronproof_e2e.drill.drills.plan import at_each
from cronproof_e2e.drill.drills.points import fold, points_of, within_budget
from cronproof_e2e.drill.drills.recovery import second_faults
from cronproof_e2e.drill.drills.stall import lease_of
from cronproof_e2e.drill.drills.tally import Sweep, Tally
from cronproof_e2e.drill.protocols.base import Request
from cronproof_e2e.drill.record import Step, TrialRecord
from cronproof_e2e.drill.stage.network import Route

STARTUP = b"\0\0\0\x09\0\x03\0\0\0"
EPOCH = "1970-01-01 00:00:00"  # the time of every call here


def message(kind, body):
    return kind + (len(body) + 4).to_bytes(4) + body


def query(sql):
    return message(b"Q", sql.encode() + b"\0")


def bound(sql, *values):
    data = b"".join(len(str(value)).to_bytes(4) + str(value).encode() for value in values)
    bind = message(b"B", b"\0\0\0\0" + len(values).to_bytes(2) + data + b"\0\0")
    return (
        message(b"P", b"\0" + sql.encode() + b"\0\0\0") + bind + message(b"E", bytes(5)) + message(b"S", b"")
    )


def command(text):
    words = text.encode().split()
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%b\r\n" % (len(word), word) for word in words)


def post(path, **fields):
    body = json.dumps(fields)
    return f"POST {path} HTTP/1.1\r\nHost: api\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()


def calls_of(*pieces, size=2**20):
    """Of one connection, whose bytes come `size` at a time."""
    data, buffer, calls = b"".join(pieces), bytearray(), []
    protocol = Route("server", None, None)._protocol(0, data)
    for start in range(0, len(data), size):
        buffer += data[start : start + size]
        while buffer and (taken := protocol.take(buffer))[0]:
            del buffer[: taken[0]]
            calls += [Step("server", taken.request, is_answered=True)] if taken.request else []
    assert not buffer
    return calls


def points(calls):
    return points_of(calls, [calls])


def unread(number, commits=True):
    return [Step("db", Request("", "", commits=commits), is_answered=True) for _ in range(number)]


def numbers(calls):
    return [point.number for point in points(calls)]


@pytest.mark.parametrize(
    ("calls", "steps"),
    [
        ("xababababy", [[0], [1, 3, 5, 7], [2, 4, 6, 8], [9]]),
        ("xaaxaaaxa", [[0, 3, 7], [1, 2, 4, 5, 6, 8]]),
        ("bxcbyc", [[0], [1], [2], [3], [4], [5]]),
    ],
    ids=["a loop", "a loop in a loop", "one BEGIN in two places"],
)
def test_only_what_repeats_in_a_row_is_folded(calls, steps):
    assert fold(calls) == steps


def test_every_call_is_a_point_but_in_a_long_loop():
    def job(turns):
        loop = [bound(f"{verb} t $1", 10 + n) for n in range(turns) for verb in ("INSERT", "UPDATE")]
        return calls_of(
            STARTUP, query("SELECT 1"), *loop, query("UPDATE a SET b = 1"), query("DELETE FROM c")
        )

    assert numbers(job(25)) == list(range(1, 55))
    assert numbers(job(27)) == [1, 2, 3, 4, 29, 30, 55, 56, 57, 58]
    assert {point.number for point in within_budget(points(job(27)), 4)} == {29, 30, 57, 58}


@pytest.mark.parametrize(
    "odd", [{"cents": 90000}, {"cents": -5}, {"cents": None}, {"cents": 500, "urgent": 1}]
)
def test_in_a_long_loop_a_call_that_stands_out_is_a_point(odd):
    found = numbers(
        calls_of(*(post("/pay", **(odd if n == 7 else {"cents": 100 + n})) for n in range(1, 91)))
    )
    assert 7 in found
    assert len(found) < 15


def test_only_steps_that_a_fault_brings_out_get_a_second_one():
    usual = [query("SELECT a"), query("UPDATE a SET paid = true")]
    clean = [TrialRecord(steps=calls_of(STARTUP, *usual))] * 2

    def struck(*retry):
        steps = calls_of(STARTUP, usual[0], *retry)
        for step in steps[2:]:
            step.faults_before = 1
        return [
            fault.words for _, fault in second_faults(TrialRecord(steps=steps), clean, True) if fault.kills
        ]

    assert struck(*usual) == []
    assert struck(usual[0], query("DELETE FROM b"), usual[1], usual[1]) == [
        "it got SIGKILL after `DELETE FROM b` to server",
        "it got SIGKILL after `UPDATE a SET paid = true` to server",
    ]


@pytest.mark.parametrize(
    ("now", "zone", "expected"),
    [
        ("2026-03-14T12:00Z", "UTC", ["03-15 +0000", "04-01 +0000"]),
        ("2026-03-31T12:00Z", "UTC", ["04-01 +0000"]),
        ("2026-03-14T23:30Z", "Europe/Berlin", ["03-16 +0100", "04-01 +0200"]),
    ],
)
def test_the_next_midnight_and_the_months_last(now, zone, expected):
    assert [f"{one:%m-%d %z}" for one in midnights(datetime.fromisoformat(now), zone)] == expected


WORDS = [start + end for start in ("red", "green", "blue") for end in "abcdefghij"]


@pytest.mark.parametrize(
    "pieces",
    [
        [STARTUP, *(query(f"UPDATE step{n} SET x = 1") for n in range(30))],
        [STARTUP, *(query(f"INSERT INTO log VALUES ('{word}')") for word in WORDS)],
        [command(f"INCR step{n}") for n in range(30)],
        [post(f"/{word}", id=1) for word in WORDS],
        [post(f"/tax/{name}") for name in ("form1099", "w2-export", "s3-upload", "sha256sum", "merge_v2")],
        [STARTUP, *(query(f"CALL phase('{word}_2026')") for word in WORDS)],
        [command(f"INCR {word}_2026-12-26") for word in WORDS],
        [post("/ledger", entry=word) for word in WORDS],
        [post("/rpc", method=word, id=1) for word in WORDS],
        [post("/a", **{word: 1}) for word in WORDS],
    ],
)
def test_different_calls_in_a_row_are_never_folded(pieces):
    assert len(numbers(calls_of(*pieces))) == len(pieces)


@pytest.mark.parametrize(
    "pieces",
    [
        [STARTUP, *(query(f"INSERT INTO a VALUES ({n}, '{n}/2026') -- {WORDS[n]}") for n in range(30))],
        [STARTUP, *(bound("INSERT INTO a VALUES ($1)", word) for word in WORDS)],
        [command(f"SET order:{n} {WORDS[n]}") for n in range(30)],
        [
            post(
                f"/customers/cus_{n}/charges",
                to=f"{WORDS[n]}@example.com",
                key=str(uuid.UUID(int=7 ** (15 + n))),
                at=f"2026-01-0{n}T03:00:00Z",
                cents=n,
            )
            for n in range(30)
        ],
    ],
)
def test_calls_that_differ_in_their_data_are_folded_however_the_bytes_come(pieces):
    assert len(numbers(calls_of(*pieces))) <= 5
    assert [s.request for s in calls_of(*pieces, size=1)] == [s.request for s in calls_of(*pieces)]


@pytest.mark.parametrize(
    "call",
    [
        lambda n, turn: bound("UPDATE a SET state = $1 WHERE id = $2", ("sent", "done")[turn], n),
        lambda n, turn: bound("UPDATE a SET state = $1 WHERE id = $2", turn, n),
        lambda n, turn: query(f"UPDATE a SET state = {turn} WHERE id = {n}"),
        lambda n, turn: bound("UPDATE a SET cents = cents + $1", (-n, n)[turn]),
    ],
    ids=["words", "numbers", "literals", "debit and credit"],
)
def test_one_statement_that_serves_two_steps_is_struck_at_both(call):
    loop = [call(n, turn) for n in range(11, 38) for turn in (0, 1)]
    assert numbers(calls_of(STARTUP, *loop)) == [1, 2, 3, 28, 29, 54, 55]


def test_amounts_that_happen_to_recur_are_data():
    loop = [bound("INSERT INTO a VALUES ($1)", cents) for cents in (5, 9, 5, 5, 9, -9, 5, 9, 9) * 3]
    assert numbers(calls_of(STARTUP, *loop)) == [1, 2, 3, 7, 15, 28]


def test_a_statement_that_comes_with_its_begin_is_the_step():
    together = bound("BEGIN").removesuffix(message(b"S", b"")) + bound("UPDATE a SET b = $1", 7)
    call = calls_of(STARTUP, together)[1].request
    assert (call.verb, call.values, call.commits) == ("UPDATE", ["7"], False)


def test_calls_that_cannot_be_read_are_never_folded_and_one_with_no_answer_is_a_point():
    found = points([*unread(30), Step("db", Request("", ""))])
    assert [point.last_side for point in found] == ["answer"] * 30 + ["sent"]


def test_a_call_whose_shape_changes_between_runs_is_found_by_its_verb():
    one, other = (calls_of(STARTUP, query(f"DECLARE c{n} CURSOR")) for n in (1, 2))
    assert points_of(one, [other])[1].trap("answer", print).match == {"verb": "DECLARE"}


def test_a_step_is_named_with_its_values_and_a_secret_is_hidden_before_it_is_cut_short():
    secret = "hunter2-" * 20
    remember({"apiVersion": "v1", "kind": "Secret", "stringData": {"key": secret}})
    calls = calls_of(STARTUP, bound("UPDATE a\n  SET note = $2 WHERE id = $1", 7, secret))
    names = [point.name for point in points(calls)]
    assert names == ["connecting to server", "`UPDATE a SET note = '********' WHERE id = 7` to server"]
    login = calls_of(command("AUTH hunter2"), command("SELECT 1"), command("GET a"))
    assert [call.request.text for call in login] == ["connecting", "GET a"]


def test_a_query_that_calls_a_function_of_the_users_may_write():
    calls = calls_of(STARTUP, query("SELECT settle_due()"), query("SELECT count(*) FROM a"))
    assert [call.request.commits for call in calls[1:]] == [True, False]


def test_only_the_end_of_a_transaction_commits():
    statements = ("SELECT 1", "BEGIN", "UPDATE a SET b = 1", "COMMIT", "DELETE FROM a")
    assert [call.request.commits for call in calls_of(STARTUP, *map(query, statements))[1:]] == [
        0,
        0,
        0,
        1,
        1,
    ]
    assert calls_of(STARTUP, *map(query, statements))[4].request.text == "COMMIT after UPDATE a SET b = 1"
    (whole,) = calls_of(*map(command, ("MULTI", "INCR a", "EXEC")))
    assert whole.request.text == "MULTI; INCR a; EXEC"


@pytest.mark.parametrize(
    ("pieces", "seconds"),
    [
        ([command("SET lock a NX EX 20")], 20),
        ([command("set lock a px 1500 nx")], 1.5),
        ([command("SETNX lock a"), command("EXPIRE lock 30")], 30),
        ([command("SET lock a NX EX 7200"), command("EVAL script 1 lock a")], 7200),
        ([command("SET done:today 1 NX EX 86400")], None),
        ([command("SET cache a EX 20")], None),
        ([command("SET seen a NX EX 2"), command("SET owner a NX EX 20"), command("DEL owner")], 20),
        ([STARTUP, bound("UPDATE shedlock SET at = $1, until = $2", EPOCH, "1970-01-01 01:00:30+01")], 30),
        ([STARTUP, bound("UPDATE leases SET until = $1", "1970-01-01T00:00:44.2Z")], 45),
        ([STARTUP, bound("UPDATE locks SET until = $1", EPOCH)], None),
        ([STARTUP, bound("UPDATE orders SET due = $1", "1970-01-01 00:00:30")], None),
        ([STARTUP, query("UPDATE jobs SET locked_until = now() + interval '45 seconds'")], 45),
        ([STARTUP, bound("UPDATE leases SET until = now() + $1 * interval '1 minute'", 2)], 120),
        ([STARTUP, query("UPDATE a SET blocked = true WHERE at < now() - interval '5 minutes'")], None),
    ],
)
def test_a_lease_is_read_from_the_calls(pieces, seconds, monkeypatch):
    monkeypatch.setattr("cronproof_e2e.drill.protocols.sql.time", SimpleNamespace(time=lambda: 0))
    lease = lease_of(calls_of(*pieces))
    assert (lease and lease[1].seconds) == seconds


def tallied(sweep, verdict_at=lambda _: "pass", seed=1, commits=False):
    tally = Tally(at_each(points(unread(6, commits)), str), "Killed", sweep, seed, "again")
    for case in tally.cases:
        tally.add(case, None if tally.is_decided() else Result("sigkill", verdict_at(case.point.number), ""))
    return tally.result("sigkill")


def test_a_pass_claims_only_the_points_that_were_struck():
    assert tallied(Sweep(9)).summary == "Killed at 6 of 6 points; nothing was lost or doubled."
    assert [tallied(Sweep(budget)).verdict for budget in (None, 6, 5)] == ["pass", "pass", "partial"]
    short = tallied(Sweep(3), lambda point: "skipped" if point == 6 else "pass").summary
    assert "at 2 of 6 points" in short
    assert "as `points` allows 3: points 1, 3 and 5." in short
    assert "could not be caught there: point 6." in short
    assert tallied(Sweep(9), lambda point: "skipped" if point > 2 else "pass").verdict == "inconclusive"
    a_write = tallied(Sweep(9), lambda point: "skipped" if point == 6 else "pass", commits=True)
    assert a_write.verdict == "inconclusive"
    one = tallied(Sweep(9, at=4)).summary
    assert "at 1 of 6 points" in one
    assert "points 1 to 3, 5 and 6." in one
    assert tallied(Sweep(9, at=7)).verdict == "skipped"


@pytest.mark.parametrize("seed", range(4))
def test_a_write_that_one_of_its_two_trials_missed_is_inconclusive(seed):
    struck = points(unread(3))
    cases = at_each(struck, str) + at_each(struck, str)
    tally = Tally(cases, "Answered", Sweep(9), seed, "again")
    for case in tally.cases:
        tally.add(case, Result("http-error", "skipped" if case is cases[0] else "pass", ""))
    assert tally.result("http-error").verdict == "inconclusive"


@pytest.mark.parametrize("seed", range(10))
def test_the_seed_does_not_decide_the_verdict(seed):
    def verdict_at(point):
        return {1: "inconclusive", 5: "fail"}.get(point, "pass")

    result = tallied(Sweep(9), verdict_at, seed)
    assert (result.verdict, result.points[4].verdict, result.points[4].command) == (
        "fail",
        "fail",
        "again --at 5",
    )
    assert [cell.verdict == "pass" for cell in tallied(Sweep(3), seed=seed).points] == [0, 1, 0, 1, 0, 1]
    whole = tallied(Sweep(9, keep_going=True), verdict_at, seed)
    assert [cell.verdict for cell in whole.points] == list(map(verdict_at, range(1, 7)))
