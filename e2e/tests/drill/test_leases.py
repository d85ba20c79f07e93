"""What the proxy learns from the servers' answers, with PostgreSQL and Redis on loopback."""

from datetime import UTC, datetime, timedelta

import psycopg
import pytest
import redis

from cronproof_e2e.drill.drills.stall import lease_of
from cronproof_e2e.drill.servers.postgres import Postgres
from cronproof_e2e.drill.servers.redis import Redis
from jobs.testbed.local import local_servers

TAKE = "return redis.call('set', KEYS[1], 'mine', 'NX', 'PX', ARGV[1])"
GIVE_BACK = "return redis.call('del', KEYS[1])"


@pytest.fixture(scope="module")
def servers():
    with local_servers() as started:
        yield started


@pytest.fixture
def database(servers, listen):
    port = listen(servers.postgres.split(":")[1], lambda: Postgres("server").protocol(5432))
    with psycopg.connect(host="127.0.0.1", port=port, user="postgres") as connection:
        yield connection


@pytest.fixture
def cache(servers, listen):
    with redis.Redis(
        "127.0.0.1", listen(servers.redis.split(":")[1], lambda: Redis("server").protocol(6379)), db=3
    ) as client:
        client.flushall()
        yield client


def test_a_lease_that_a_script_takes_is_read_from_the_server_and_can_be_ended_there(cache, proxy):
    cache.register_script(TAKE)(["payouts"], [600_000])
    cache.set("other", "kept", ex=9000)
    assert proxy.expire(500) == 0
    assert proxy.expire(600) == 1
    assert cache.keys() == [b"other"]
    cache.eval(GIVE_BACK, 1, "payouts")
    _, lease = lease_of(proxy.first.steps)
    assert (round(lease.seconds, -2), bool(lease.unlock)) == (600, True)


@pytest.mark.parametrize(("key", "is_lock"), [("locks:payouts", True), ("rate:payouts", False)])
def test_a_scripts_key_that_is_never_given_back_is_a_lock_only_by_its_name(cache, proxy, key, is_lock):
    for _ in range(2):
        cache.eval(TAKE, 1, key, 600_000)
    assert bool(lease_of(proxy.first.steps)) == is_lock


def test_an_interval_in_binary_is_a_lease(database, proxy):
    with database as db:
        db.execute("CREATE TEMP TABLE leases (until timestamptz)")
        db.execute("INSERT INTO leases VALUES (now() + %b)", [timedelta(seconds=75)])
    assert lease_of(proxy.first.steps)[1].seconds == 75


def test_binary_values_are_read_by_the_types_that_the_server_gave(database, proxy):
    until = datetime.now(UTC).replace(microsecond=0) + timedelta(minutes=10)
    values = [((until - datetime(2000, 1, 1, tzinfo=UTC)) // timedelta(microseconds=1)).to_bytes(8), b"\1"]
    with database as db:
        db.execute("CREATE TEMP TABLE leases (until timestamptz, held bool)")
        # The calls that wait would keep the interpreter from the proxy's thread.
        for send, *arguments in (
            (db.pgconn.send_prepare, b"INSERT INTO leases VALUES ($1, $2)"),
            (db.pgconn.send_describe_prepared,),
            (db.pgconn.send_query_prepared, values, [1, 1]),
        ):
            send(b"take", *arguments)
            db.wait(psycopg.generators.execute(db.pgconn))
        calls = list(proxy.first.steps)
    assert calls[-1].request.text == f"INSERT INTO leases VALUES ('{until:%F %T}', true)"
    assert round(lease_of(calls)[1].seconds, -2) == 600
