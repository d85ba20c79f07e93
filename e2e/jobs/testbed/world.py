"""One test's own database, Redis databases and meter ledger, on servers that tests share."""

import json
import secrets
import urllib.request
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import psycopg
import redis

from cronproof_e2e.waiting import wait_until

from . import JOBS_FOLDER

LONG_AGO = datetime(2024, 1, 1, tzinfo=UTC)
REDIS_DATABASES = 1024


@dataclass(frozen=True)
class Servers:
    """Each is HOST:PORT."""

    postgres: str
    redis: str
    meter: str


class World:
    def __init__(self, servers: Servers) -> None:
        self.servers = servers
        self.name = f"world_{secrets.token_hex(6)}"
        with psycopg.connect(
            f"postgresql://postgres:example@{servers.postgres}/postgres", autocommit=True
        ) as admin:
            admin.execute(f"CREATE DATABASE {self.name}")
        with redis.Redis.from_url(f"redis://{servers.redis}/0") as counter:
            self._redis_database = 2 + 2 * (counter.incr("worlds") % (REDIS_DATABASES // 2 - 1))
        urls = self.env()
        self.db = psycopg.connect(urls["DATABASE_URL"], autocommit=True)
        self.db.execute((JOBS_FOLDER / "schema.sql").read_text())
        self.cache: Any = redis.Redis.from_url(urls["REDIS_URL"], decode_responses=True, socket_timeout=60)
        self.broker: Any = redis.Redis.from_url(urls["EVENTS_URL"], decode_responses=True, socket_timeout=60)

    def env(self, seen_from_job: Servers | None = None) -> dict[str, str]:
        servers = seen_from_job or self.servers
        return {
            "DATABASE_URL": f"postgresql://postgres:example@{servers.postgres}/{self.name}",
            "REDIS_URL": f"redis://{servers.redis}/{self._redis_database}",
            "EVENTS_URL": f"redis://{servers.redis}/{self._redis_database + 1}",
            "METER_URL": f"http://{servers.meter}/{self.name}",
        }

    def close(self) -> None:
        """The database stays until its server goes: dropping one forces a checkpoint."""
        self.meter("DELETE", "")
        self.db.close()
        for client in (self.cache, self.broker):
            client.flushdb()
            client.close()

    def rows(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        return self.db.execute(query, parameters or None).fetchall()

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.rows(query, *parameters)]

    def add_costs(self, count: int, incurred_at: datetime = LONG_AGO) -> None:
        """Each has its own amount and time, so batches are taken in the order of their ids."""
        self.db.execute(
            """INSERT INTO cost_records (account, amount_cents, incurred_at)
               SELECT 'account-' || n %% 7, 100 + n, %s + (n - 1) * interval '1 ms'
               FROM generate_series(1, %s) n""",
            (incurred_at, count),
        )

    def add_requests(self, count: int, retain_until: datetime = LONG_AGO) -> None:
        self.db.execute(
            """INSERT INTO offboarding_requests (account, retain_until)
               SELECT 'account-' || n, %s FROM generate_series(1, %s) n""",
            (retain_until, count),
        )

    def queued(self) -> list[int]:
        """The ids in all batches, as often as they occur."""
        keys = ("{settlement}:ready", "{settlement}:taken")
        batches = [batch for key in keys for batch in self.cache.zrange(key, 0, -1)]
        return sorted(int(record) for batch in batches for record in batch.split(","))

    def events(self) -> list[dict[str, str]]:
        return [fields for _, fields in self.broker.xrange("{retention}:events")]

    def checkpoint(self, job: str) -> int:
        return int(self.column("SELECT coalesce(max(last_id), 0) FROM job_runs WHERE job = %s", job)[0])

    def snapshot(self) -> dict[str, object]:
        """Everything that a job can change. xmin shows even a row that was rewritten as it was."""
        tables = self.column("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
        return {
            **{table: self.rows(f"SELECT xmin::text, * FROM {table} ORDER BY 2, 3") for table in tables},
            "cache": (sorted(self.cache.keys()), self.queued()),
            "events": self.events(),
            "meter": (self.meter("GET", "/totals"), self.meter("GET", "/calls")),
        }

    def meter(self, method: str, path: str, **body: object) -> Any:
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(self.env()["METER_URL"] + path, data, method=method)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(request, timeout=60) as response:
            return json.load(response)

    def meter_calls(self, kind: str) -> int:
        return int(self.meter("GET", "/calls")[kind])

    @contextmanager
    def meter_fault(self, kind: str, **options: int) -> Iterator[None]:
        self.meter("PUT", "/fault", kind=kind, **options)
        try:
            yield
        finally:
            self.meter("DELETE", "/fault")

    @contextmanager
    def gate(self, table: str, when: str, at_commit: bool = False) -> Iterator["Gate"]:
        """Hold any job that writes a matching row, until the block ends.

        With at_commit, the job has sent COMMIT: if it is killed there, the transaction still commits.
        """
        gate = Gate(self, secrets.randbelow(2**31))
        timing = "DEFERRABLE INITIALLY DEFERRED" if at_commit else ""
        self.db.execute(
            f"""SELECT pg_advisory_lock(0, {gate.key});
                CREATE FUNCTION gate_{gate.key}() RETURNS trigger LANGUAGE plpgsql
                    AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(0, {gate.key}); RETURN NULL; END';
                CREATE CONSTRAINT TRIGGER gate_{gate.key} AFTER INSERT OR UPDATE ON {table} {timing}
                    FOR EACH ROW WHEN ({when}) EXECUTE FUNCTION gate_{gate.key}()"""
        )
        try:
            yield gate
        finally:
            self.db.execute(f"SELECT pg_advisory_unlock(0, {gate.key})")

    def assert_settled_once(self, ids: Sequence[int]) -> None:
        """These records and no others have one settlement each, and the meter agrees to the cent."""
        costs = self.rows(
            "SELECT id, account, amount_cents FROM cost_records WHERE id = ANY(%s) ORDER BY id", list(ids)
        )
        settlements = self.rows("SELECT record_id, account, amount_cents FROM settlements ORDER BY record_id")
        assert [row[0] for row in settlements] == list(ids), "not every record is settled exactly once"
        assert settlements == costs
        assert self.column("SELECT id FROM cost_records WHERE status = 'settled' ORDER BY id") == list(ids)
        assert not self.rows("SELECT record_id FROM settlements WHERE meter_status <> 'reported'")
        owed: Counter[str] = Counter()
        for _, account, cents in costs:
            owed[account] += cents
        totals = self.meter("GET", "/totals")
        assert totals["cents"] == owed.total(), "the meter's total is not the sum of the records"
        assert (totals["keys"], totals["accounts"]) == (len(ids), owed)

    def assert_expired_once(self, ids: Sequence[int]) -> None:
        published = sorted(int(event["request_id"]) for event in self.events())
        assert published == list(ids), "not every request has exactly one event"
        expired = self.column("SELECT id FROM offboarding_requests WHERE status = 'expired' ORDER BY id")
        assert expired == list(ids)
        assert not self.rows("SELECT request_id FROM retention_events WHERE NOT published")


@dataclass
class Gate:
    world: World
    key: int

    def held(self) -> list[int]:
        """The server processes that wait at the gate."""
        return self.world.column(
            """SELECT pid FROM pg_locks
               WHERE locktype = 'advisory' AND (classid, objid, objsubid) = (0, %s, 2) AND NOT granted""",
            self.key,
        )

    def reached(self) -> None:
        wait_until(self.held, "a job to reach the gate")
