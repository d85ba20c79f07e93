"""Verdicts on recorded trials, with no cluster."""

import base64
import bz2
import gzip
import itertools
import lzma
import os
import random
import re
import shutil
import uuid
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from cronproof_e2e.drill.checker import Expectation, check
from cronproof_e2e.drill.effects import Effects, changes, printed, repeats
from cronproof_e2e.drill.items import Item, content
from cronproof_e2e.drill.protocols.base import Lease, Request
from cronproof_e2e.drill.record import Attempt, Step, TrialRecord
from cronproof_e2e.drill.stage.data import _erases

CHANCE = random.Random(1)
RETRIED = [Attempt("a", 137), Attempt("b", 0)]


def changed(after, before=(), source="db", **options):
    return Effects(changes(source, before, after, **options))


def verdict(run, found, guarantee=(), steps=list, **record):
    expected = Expectation([TrialRecord(effects=run(), steps=steps()) for _ in range(3)], dict(guarantee))
    stop = check(TrialRecord("it was killed", attempts=RETRIED, effects=found, **record), expected)
    return (stop.verdict, sorted({line.kind for line in stop.diff})) if stop else ("pass", [])


def random_id():
    return str(uuid.UUID(int=CHANCE.getrandbits(128)))


def payment(order, cents=100):
    at = f"2026-03-14 03:00:{CHANCE.randrange(60):02}.{CHANCE.randrange(999)}+00"
    fields = {"id": str(CHANCE.randrange(99)), "order": str(order), "cents": str(cents)}
    return Item("payments", fields | {"key": random_id(), "at": at}, {"id": "payments.id"})


def payments(*orders):
    return changed([payment(order) for order in orders])


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        (payments(2, 1), ("pass", [])),
        (payments(1, 2, 2), ("fail", ["doubled"])),
        (payments(1), ("fail", ["missing"])),
        (payments(1, 1), ("fail", ["doubled", "missing"])),
        (changed([payment(1), payment(2, cents=200)]), ("fail", ["missing", "unexpected"])),
    ],
)
def test_serials_ids_and_times_are_masked_and_nothing_else(found, expected):
    assert verdict(lambda: payments(1, 2), found) == expected


@pytest.mark.parametrize(
    ("promise", "orders", "expected"),
    [
        ("at-least-once", (1, 2, 2), "pass"),
        ("at-least-once", (1, 1), "fail"),
        ("at-least-once", (1, 2, 3), "fail"),
        ("at-most-once", (1,), "pass"),
        ("at-most-once", (1, 1), "fail"),
    ],
)
def test_a_guarantee_allows_only_what_it_says(promise, orders, expected):
    assert verdict(lambda: payments(1, 2), payments(*orders), {"db": promise})[0] == expected
    assert verdict(lambda: payments(1, 2), payments(*orders), {"mail": promise})[0] == "fail"


def dump(lines=None):
    key = "".join(CHANCE.choices("abcdefXYZ0123", k=63))
    text = [f"\\restrict {key}", *(f"{n}\t{n * 100}" for n in range(50)), f"\\unrestrict {key}", ""]
    return changed([Item("/backups/db.gz", {"": content(gzip.compress("\n".join(text[:lines]).encode()))})])


def sealed(size=10_000):
    return changed([Item("/backups/db.age", {"": content(CHANCE.randbytes(size + CHANCE.randrange(40)))})])


def test_a_random_key_or_cipher_hides_no_truncation():
    assert verdict(dump, dump())[0] == verdict(sealed, sealed())[0] == "pass"
    assert {verdict(dump, dump(lines))[0] for lines in (1, 30, 51, 52)} == {"fail"}
    assert verdict(sealed, sealed(8_000))[0] == "fail"


def test_a_row_that_is_changed_or_removed_is_an_effect_and_bookkeeping_is_none():
    def order(number, state, tries="0"):
        return Item("orders", {"id": number, "state": state, "tries": tries})

    before = [order("1", "new"), order("2", "new"), order("3", "new")]
    after = [order("1", "paid", "2"), order("3", "new", "1"), Item("runs", {"": "started"})]
    found = changed(after, before, bookkeeping=["db/runs", "db/orders.tries"])
    assert sorted(effect.text for effect in found) == [
        "db orders (changed): id=1 state=paid",
        "db orders (removed): id=2 state=new",
    ]


def test_a_draft_that_a_dead_attempt_left_is_no_effect_but_a_second_file_is():
    def steps():
        draft = f"/data/.part.{CHANCE.randbytes(3).hex()}x"
        paths = {"create": [draft], "rename": [draft, "/data/export.csv"]}
        return [
            Step("db", Request(verb, verb, values=values), is_file=True) for verb, values in paths.items()
        ]

    def files(*names):
        return changed([Item(f"/data/{name}", {"": "rows"}) for name in ("export.csv", *names)])

    assert verdict(files, files(".part.Qr7"), steps=steps)[0] == "pass"
    assert verdict(files, files("export.1.csv"), steps=steps) == ("fail", ["unexpected"])


def test_a_lock_that_runs_out_is_no_effect():
    def steps():
        return [Step("db", Request("SET", "SET lock", lease=Lease("lock", 20)))]

    found = payments(1) + changed([Item("lock", {"": "mine"})])
    assert verdict(lambda: payments(1), found, steps=steps)[0] == "pass"
    assert verdict(lambda: payments(1), found)[0] == "fail"


@pytest.mark.parametrize(
    ("table", "expected"), [("job_locks", "pass"), ("lock_keys", "pass"), ("lease_payments", "fail")]
)
def test_only_a_table_of_locks_is_no_effect(table, expected):
    def steps():
        return [Step("db", Request("INSERT", f"INSERT INTO {table}", lease=Lease("", 20)))]

    found = payments(1) + changed([Item(table, {"owner": "ann"})])
    assert verdict(lambda: payments(1), found, steps=steps)[0] == expected


@pytest.mark.parametrize("form", ["%F %T.%f+00", "%FT%TZ", "%s", "%Y%m%dT%H%M%SZ", "%F_%H-%M-%S"])
def test_a_time_that_varies_does_not_hide_that_it_was_extended_twice(form):
    ticks = itertools.count()

    def renewed(days=30, jitter=0):
        now = datetime.fromisoformat("2026-03-14T03:00:00Z") + timedelta(seconds=7 * next(ticks))
        ends = {"7": now + timedelta(days + jitter * next(ticks)), "8": now + timedelta(60)}
        return changed([Item("plans", {"id": n, "until": end.strftime(form)}) for n, end in ends.items()])

    assert verdict(renewed, renewed(30.2)) == ("pass", [])
    assert verdict(renewed, renewed(31)) == verdict(renewed, renewed(60)) == ("fail", ["unexpected"])
    assert verdict(renewed, renewed(31), clock_offset=86400) == ("pass", [])
    assert verdict(renewed, renewed(60), {"db": "at-least-once"}) == ("pass", [])
    assert verdict(lambda: renewed(jitter=1), renewed(90)) == ("pass", [])


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress])
def test_a_packed_file_is_read_through_all_its_streams(pack):
    assert content(pack(b"a\n") + pack(b"b\n")) == content(pack(b"a\nb\n"))
    assert content(pack(b"a\nb\n")).endswith(") a\nb\n")
    assert content(pack(b"a\nb\n")[:-3]).startswith("(unfinished ")
    assert "SHA-256" in content(pack(b"a\n") + b"rest")
    assert "SHA-256" in content(pack(b"a\n") * 50_000)


def test_a_doubled_write_that_observe_cannot_see_is_no_pass():
    def run(mails=1):
        hidden = changed([Item("mails", {"": "ann"})] * mails, source="queue")
        return printed("mails") + Effects(effect._replace(is_judged=False) for effect in hidden.elements())

    assert verdict(run, run()) == ("pass", [])
    assert verdict(run, run(2)) == ("inconclusive", ["doubled"])


@pytest.mark.parametrize(
    "record",
    [
        {"gave_up": "BackoffLimitExceeded"},
        {"outstayed": 30},
        {"broken_invariant": "it is cut short"},
        {"claimed": Effects()},
    ],
)
def test_the_right_effects_in_the_end_do_not_excuse_the_way_there(record):
    assert verdict(lambda: payments(1), payments(1), **record)[0] == "fail"


def test_after_midnight_dates_may_differ_and_counts_may_not():
    def paid(*days):
        return printed("\n".join(f"paid {n % 2} on 2026-03-{day}" for n, day in enumerate(days)))

    expected = Expectation([TrialRecord(effects=paid(14, 14))])
    assert not check(TrialRecord(effects=paid(30, 31)), expected, [paid(30, 30)])
    assert check(TrialRecord(effects=paid(30, 31, 31)), expected, [paid(30, 30)]).verdict == "fail"


@pytest.mark.parametrize("gap", [" ", ",", "|", ", ", "\t"])
def test_after_midnight_an_amount_beside_a_date_still_counts(gap):
    def total(day, amount):
        return printed(f"2026-03-{day}{gap}{amount}")

    expected = Expectation([TrialRecord(effects=total(14, "12.50"))])
    assert not check(TrialRecord(effects=total(15, "12.50")), expected, [total(14, "12.50")])
    assert check(TrialRecord(effects=total(15, "25.00")), expected, [total(14, "12.50")])


@pytest.mark.parametrize(
    ("pattern", "values", "erases"),
    [
        (".+", "paid 7", True),
        (r"\(\d+ bytes.*\)", "(900 bytes, SHA-256 0a1b)", True),
        (r"SHA-256 \w+", "(900 bytes, SHA-256 0a1b)", False),
        (r"ch_\w+", "paid 7 as ch_12", False),
    ],
)
def test_an_ignore_may_not_erase_a_whole_effect(pattern, values, erases):
    assert _erases(re.compile(pattern), values) == erases


def row(**fields):
    return changed([Item("rows", fields)])


def test_a_mask_hides_neither_the_lack_of_a_value_nor_one_that_is_cut_short():
    def run(size=64):
        return row(key=CHANCE.randbytes(size).hex())

    assert verdict(run, run())[0] == "pass"
    assert {verdict(run, found)[0] for found in (row(key="NULL"), row(key="None"), run(32))} == {"fail"}


def test_removals_that_look_alike_are_no_repeat():
    removal, payout = changed([], before=[Item("backups", {"id": "<value>"})]), printed("paid")
    assert not repeats(removal + payout, removal + removal + payout)
    assert repeats(removal + payout, removal + payout + payout)


def test_a_time_with_no_leading_zeros_is_one_word():
    seconds = itertools.count(8)
    found = printed("rotated 2027-1-1-0:0:9")
    assert verdict(lambda: printed(f"rotated 2026-12-30-7:47:{next(seconds)}"), found) == ("pass", [])


def test_a_time_in_one_row_does_not_mask_the_total_in_another():
    def run(total=100):
        now = str(1_767_000_000 + CHANCE.randrange(10**6))
        return row(name="total", value=str(total)) + row(name="last_run", value=now)

    assert verdict(run, run())[0] == "pass"
    assert verdict(run, run(200))[0] == "fail"


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode])
@pytest.mark.parametrize("size", [9, 32])
def test_a_random_token_is_masked_whatever_signs_it_has(encode, size):
    def run(cents="100"):
        return row(token=encode(CHANCE.randbytes(size)).decode(), cents=cents)

    assert {verdict(run, run())[0] for _ in range(30)} == {"pass"}
    assert verdict(run, run("200"))[0] == "fail"


def test_what_is_joined_to_a_random_token_still_counts():
    def run(order=42):
        return row(key=f"aB{CHANCE.randbytes(3).hex()}/{order}")

    assert [verdict(run, run(order))[0] for order in (42, 43)] == ["pass", "fail"]


def test_a_draft_whose_whole_name_is_random_is_told_from_the_files_that_stay():
    def steps():
        paths = [f"/data/tmp{CHANCE.randbytes(4).hex()}", "/data/out1"]
        return [Step("db", Request(verb, verb, values=paths), is_file=True) for verb in ("create", "rename")]

    def files(*names):
        return changed([Item(f"/data/{name}", {"": "rows"}) for name in ("out1", *names)])

    assert verdict(files, files("tmp0a1b2c3d"), steps=steps)[0] == "pass"
    assert verdict(files, files("out2"), steps=steps) == ("fail", ["unexpected"])


@pytest.mark.parametrize("kind", ["tar", "gztar", "zip"])
def test_an_archive_is_compared_by_its_files(kind, tmp_path):
    def run(rows=b"1\n2\n3\n", keep=None):
        (tmp_path / "rows.csv").write_bytes(rows)
        os.utime(tmp_path / "rows.csv", (0, 1_700_000_000 + CHANCE.randrange(10**7)))
        archive = Path(shutil.make_archive(tmp_path / "backup", kind, tmp_path, "rows.csv"))
        return changed([Item("/backups/all", {"": content(archive.read_bytes()[:keep])})])

    assert verdict(run, run())[0] == "pass"
    assert (
        verdict(run, run(b"1\n2\n"))[0] == verdict(run, run(keep=-20 if kind != "tar" else 1024))[0] == "fail"
    )


def test_lines_that_no_mask_can_steady_are_still_counted_where_observe_is_blind():
    lengths = itertools.count(1)

    def run(mails=1):
        hidden = changed([Item("mails", {"": "." * next(lengths)})] * mails, source="queue")
        return printed("mails") + Effects(effect._replace(is_judged=False) for effect in hidden.elements())

    assert verdict(run, run()) == ("pass", [])
    assert verdict(run, run(2)) == ("inconclusive", ["doubled"])


@pytest.mark.parametrize(
    "form",
    [
        "%F %k:%M:%S",  # mysqldump
        "%a %b %e %T UTC %Y",  # date
        "%a %b %e %I:%M:%S %p UTC %Y",
        "%a %d %b %Y %I:%M:%S %p UTC",
        "%a, %d %b %Y %T +0000",  # mail
        "%b %e %T",  # syslog
        "%d/%b/%Y:%T +0000",
        "%B %-d, %Y at %-I:%M %p",
        "%-m/%-d/%Y, %-I:%M:%S %p",
        "%d.%m.%Y %H:%M",
        "%FT%T.123Z",
        "%Y%m%dT%H%M%SZ",
        "%Y%m%d_%H%M%S",
        "%Y%m%d%H%M%S",
        "%Y%m%d-%H%M",
        "%F_%H-%M-%S",
        "%F-%H%M",
        "%F_%Hh%Mm",
        "%F.%H.%M.%S",
        "%Y_%m_%d_%H_%M_%S",
        "%Y/%m/%d/%H",
        "%d-%m-%Y_%H-%M-%S",
        "%m-%d-%Y",
        "%d%m%Y",
        "year=%Y/month=%m/day=%d",
        "%A",
        "%A, %B %d",
        "%-d %B",
        "%B %Y",
        "%c",
        "%Y/%b/%d",
        "p%Y%m",
        "%Y_%m",
        "y%Ym%m",
        "%s",
    ],
)
@pytest.mark.parametrize("midnight", ["2026-03-15", "2026-04-01", "2027-01-01"])
def test_a_dated_backup_may_fall_on_the_next_day_but_not_on_both(form, midnight):
    def backup(instant):
        stamp = instant.strftime(form)
        return changed(
            [
                Item(
                    f"/backup/db-{stamp}.sql",
                    {"": f"rows 1 2\n-- done on {stamp} by {CHANCE.getrandbits(20)}\n"},
                )
            ]
        )

    noon, midnight = (
        datetime.fromisoformat("2026-03-14T12:10:20Z"),
        datetime.fromisoformat(f"{midnight}T00:00Z"),
    )
    expected = Expectation([TrialRecord(effects=backup(noon + timedelta(seconds=3 * n))) for n in range(3)])
    evening, morning = (backup(midnight + timedelta(seconds=shift)) for shift in (-62, 11))
    trials = (TrialRecord(attempts=RETRIED, effects=found) for found in (morning, evening + morning))
    assert [bool(check(trial, expected, [evening])) for trial in trials] == [False, True]
