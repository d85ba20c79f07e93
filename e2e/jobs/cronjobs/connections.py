"""PostgreSQL and Redis, with a timeout on every call."""

import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg
import redis
from psycopg.rows import TupleRow
from redis.backoff import NoBackoff
from redis.retry import Retry

from .errors import ConfigError, TransientError, number, setting

Connection = psycopg.Connection[TupleRow]


def timeout() -> int:
    return number("CALL_TIMEOUT_SECONDS", 10)


def connect_postgres(variable: str) -> Connection:
    try:
        # No prepared statements: they belong to a session, which a pooler may swap between transactions.
        url = setting(variable)
        return psycopg.connect(url, autocommit=True, connect_timeout=timeout(), prepare_threshold=None)
    except psycopg.ProgrammingError:
        # The driver's message quotes the URL, password and all.
        raise ConfigError(f"{variable} is not a PostgreSQL URL") from None


def connect_redis(variable: str) -> redis.Redis:
    try:
        return redis.Redis.from_url(
            setting(variable),
            socket_timeout=timeout(),
            socket_connect_timeout=timeout(),
            retry=Retry(NoBackoff(), 0),  # retries are the Job's business
        )
    except ValueError:
        raise ConfigError(f"{variable} is not a Redis URL") from None


@contextmanager
def transaction(db: Connection) -> Iterator[Connection]:
    """A transaction that either side gives up on.

    The server's timeouts free the row locks of a client that hangs. They are no help when it is the
    server that hangs, and libpq has no timeout for that, so a timer cuts the socket.
    """
    seconds = timeout()
    expired = threading.Event()

    def cut() -> None:
        expired.set()
        with suppress(OSError, psycopg.Error), socket.socket(fileno=os.dup(db.fileno())) as wire:
            wire.shutdown(socket.SHUT_RDWR)

    timer = threading.Timer(seconds + 1, cut)
    timer.start()
    try:
        with db.transaction():
            db.execute(
                """SELECT set_config('statement_timeout', %(limit)s, true),
                          set_config('idle_in_transaction_session_timeout', %(limit)s, true)""",
                {"limit": f"{seconds}s"},
            )
            yield db
    except psycopg.errors.IdleInTransactionSessionTimeout as error:
        raise TransientError(f"PostgreSQL: {error}") from error
    except psycopg.OperationalError as error:
        if expired.is_set():
            raise TransientError(f"PostgreSQL: timeout after {seconds} s") from error
        raise
    finally:
        timer.cancel()
