"""What the three jobs share: the lock, the execution key, checkpoints, SIGTERM and exit codes."""

import logging
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NoReturn

import psycopg
import redis

from .connections import Connection, connect_postgres, transaction
from .errors import BadDataError, ConfigError, JobError, StoppedError, TransientError, number
from .period import period_of
from .report import JsonHandler, log, push_counts

# The first match wins. Anything else is a bug, and exits 1, which Kubernetes retries.
ERROR_KINDS: list[tuple[tuple[type[Exception], ...], type[JobError]]] = [
    ((psycopg.DataError, psycopg.IntegrityError), BadDataError),
    ((psycopg.ProgrammingError, redis.AuthenticationError, redis.exceptions.NoPermissionError), ConfigError),
    ((psycopg.OperationalError, psycopg.errors.ReadOnlySqlTransaction, redis.RedisError), TransientError),
]


class Sigterm:
    """Notes the signal, so that the job can stop between two pages."""

    def __init__(self) -> None:
        self.received = False
        signal.signal(signal.SIGTERM, self._note)

    def _note(self, *_: object) -> None:
        self.received = True
        log("stopping")

    def check(self) -> None:
        if self.received:
            raise StoppedError("stopped by SIGTERM with work left")


class Page:
    """What a job did in one page: how far it got, how many items it handled, and which it set aside."""

    def __init__(self, last_id: int) -> None:
        self.last_id = last_id
        self.processed = 0
        self.rejected: dict[str, str] = {}


class Run:
    """One attempt at one period. (job, period) is the execution key, and job_runs holds its progress."""

    def __init__(self, job: str, period: datetime, sigterm: Sigterm, lock: Connection, db: Connection):
        self.job, self.period, self.db = job, period, db
        self._sigterm, self._lock = sigterm, lock
        self._key = {"job": job, "period": period}
        self.page_size = number("PAGE_SIZE", 500)
        with transaction(db):
            # Only finished_at means "done". The row alone may be what a crashed run left.
            row = db.execute(
                """SELECT finished_at IS NOT NULL, last_id, processed, rejected FROM job_runs
                   WHERE job = %(job)s AND period = %(period)s""",
                self._key,
            ).fetchone()
        self.finished, self.last_id, self.processed, self.rejected = row or (False, 0, 0, 0)

    def between_pages(self) -> None:
        """Stop if asked to, or if the lock's connection has dropped, and the lock with it."""
        self._sigterm.check()
        with transaction(self._lock):
            pass  # a round trip, which fails on a dead connection

    @contextmanager
    def page(self) -> Iterator[Page]:
        """One transaction for a page's changes and its checkpoint. A page of nothing writes nothing."""
        page = Page(self.last_id)
        with transaction(self.db):
            yield page
            if not page.processed and not page.rejected:
                return
            self._checkpoint(page)
        self.last_id = page.last_id
        self.processed += page.processed
        self.rejected += len(page.rejected)
        for item, reason in page.rejected.items():
            log("rejected", "warning", item=item, reason=reason)
        log("page", last_id=page.last_id, processed=page.processed, rejected=len(page.rejected))

    def _checkpoint(self, page: Page) -> None:
        self.db.cursor().executemany(
            """INSERT INTO rejected_items (job, period, item, reason) VALUES (%s, %s, %s, %s)
               ON CONFLICT (job, item) DO UPDATE SET period = excluded.period, reason = excluded.reason""",
            [(self.job, self.period, item, reason) for item, reason in page.rejected.items()],
        )
        self.db.execute(
            """INSERT INTO job_runs AS run (job, period, last_id, processed, rejected)
               VALUES (%s, %s, %s, %s, %s)
               ON CONFLICT (job, period) DO UPDATE SET last_id = excluded.last_id,
                   processed = run.processed + excluded.processed,
                   rejected = run.rejected + excluded.rejected""",
            (self.job, self.period, page.last_id, page.processed, len(page.rejected)),
        )

    def finish(self) -> None:
        with transaction(self.db):
            self.db.execute(
                "UPDATE job_runs SET finished_at = now() WHERE job = %(job)s AND period = %(period)s",
                self._key,
            )


def take_lock(job: str, sigterm: Sigterm) -> Connection:
    """Be the job's only run, for any period, until the connection closes.

    The lock belongs to a server session, so it must not go through PgBouncer in transaction mode.
    """
    wait = number("LOCK_WAIT_SECONDS", 60)
    give_up = time.monotonic() + wait
    lock = connect_postgres("LOCK_DATABASE_URL" if os.environ.get("LOCK_DATABASE_URL") else "DATABASE_URL")
    with transaction(lock):
        # Without keepalives, a node that vanishes holds the lock for over two hours.
        lock.execute("SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10")
        lock.execute("SET tcp_keepalives_count = 3")
    waiting = False
    while True:
        with transaction(lock):
            row = lock.execute("SELECT pg_try_advisory_lock(hashtextextended(%s, 0))", [job]).fetchone()
        if row and row[0]:
            return lock
        if not waiting:
            log("waiting for the lock")
            waiting = True
        sigterm.check()
        if time.monotonic() > give_up:
            # Not 0: that would hide a holder that hangs behind a row of successes.
            raise TransientError(f"another run has held the lock for {wait} s")
        time.sleep(0.25)


def main(job: str, work: Callable[[Run], None]) -> NoReturn:
    sigterm = Sigterm()
    logging.getLogger().addHandler(JsonHandler())
    run = None
    try:
        period = period_of(os.environ, datetime.now(UTC))
        log("started", job=job, period=period)
        with take_lock(job, sigterm) as lock, connect_postgres("DATABASE_URL") as db:
            run = Run(job, period, sigterm, lock, db)
            if run.finished:
                log("already done")
            else:
                work(run)
                run.finish()
        code = 0
    except Exception as error:
        code = _exit_code(error)
        details = {"traceback": traceback.format_exc()} if code == JobError.exit_code else {}
        log("unfinished", "error", error=error, kind=type(error).__name__, **details)
    if run:
        push_counts(job, run.processed, run.rejected)
    log("ended", exit_code=code, processed=run.processed if run else 0, rejected=run.rejected if run else 0)
    sys.exit(code)


def _exit_code(error: Exception) -> int:
    if isinstance(error, JobError):
        return error.exit_code
    return next((kind for types, kind in ERROR_KINDS if isinstance(error, types)), JobError).exit_code
