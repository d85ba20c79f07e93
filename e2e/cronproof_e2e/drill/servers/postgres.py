"""PostgreSQL. Logging in is one step, and preparing a statement is part of running it."""

import io
import json
import re
import secrets
import shlex
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar

from cronproof.support.errors import CronproofError
from cronproof_e2e.drill.items import Item
from cronproof_e2e.drill.protocols.base import CONNECT, Answer, Piece, Protocol, Request, readable
from cronproof_e2e.drill.protocols.sql import SqlSession
from cronproof_e2e.drill.servers.base import Port, Server, Site
from cronproof_e2e.drill.servers.postgres_catalogue import DEFINITIONS, RELATIONS, SCHEMA_VERSION
from cronproof_e2e.drill.servers.settings import JobSettings, ServerAddress
from cronproof_e2e.drill.servers.task_queues import RECORD_TABLES, unfinished_rows
from cronproof_e2e.images import Image, postgres_image

T = TypeVar("T")

_PORT = 5432
_ROLE = "cronproof"
_AS_OWNER = '-U "${POSTGRES_USER:-postgres}"'
_PSQL = f"psql {_AS_OWNER} -q -d template1"
# With a password only where one is asked for: pg_dumpall would show its hash, which differs between stages.
_OWN_ROLE = rf"""
CREATE ROLE {_ROLE} LOGIN SUPERUSER;
SELECT 'ALTER ROLE {_ROLE} PASSWORD ''{{}}'''
FROM pg_hba_file_rules WHERE auth_method <> 'trust' LIMIT 1 \gexec
"""
_ADMIT = r"""
SELECT format('CREATE ROLE %I LOGIN SUPERUSER', :'user')
WHERE NOT EXISTS (SELECT FROM pg_roles WHERE rolname = :'user') \gexec
SELECT format('CREATE DATABASE %I TEMPLATE template0', :'database')
WHERE NOT EXISTS (SELECT FROM pg_database WHERE datname = :'database') \gexec
"""

_STARTUP, _ASKS_FOR_TLS = b"\0\x03", b"\x04\xd2\x16\x2f"
# After any other message, the client has more to send before it waits.
_LAST_OF_A_TURN = "QSHFpXdcf"
_INTEGERS, _TIMESTAMPS = (20, 21, 23, 26), (1114, 1184)
_BOOLEAN, _DATE, _INTERVAL, _UUID = 16, 1082, 1186, 2950
_EPOCH = datetime(2000, 1, 1)  # noqa: DTZ001


class Postgres(Server):
    kind = "postgres"
    ports = (Port(_PORT),)
    clock_can_move = can_adopt = True
    workers_keep = RECORD_TABLES
    schemes, stem, url = (
        r"postg(?:res(?:ql)?|is)[\w+]*",
        "PG|POSTGRES(?:QL)?",
        "postgresql://postgres@{}/postgres",
    )
    clients, is_database = r"psql|pg_\w+|vacuumdb|reindexdb", True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._password = secrets.token_hex(16)
        self._connections: dict[str, _Database] = {}
        self._snapshots: dict[str, _Snapshot] = {}
        self._offers_tls = False
        self._logins = {("postgres", "postgres")}

    @classmethod
    def image(cls, architecture: str) -> Image:
        return postgres_image(architecture)

    @classmethod
    def sql_loader(cls, database: str) -> str:
        psql = 'psql -v ON_ERROR_STOP=1 -v slot="$CRONJOB_SLOT"'
        return psql if database in ("", "postgres") else f"createdb {database} || true; {psql} {database}"

    def stand_at(self, addresses: Sequence[ServerAddress], settings: JobSettings) -> None:
        super().stand_at(addresses, settings)
        self._offers_tls = settings.mentions_tls

    def protocol(self, port: int) -> Protocol:
        return PostgresProtocol(self._admit, self._offers_tls) if self.is_started else PostgresProtocol()

    def start(self, site: Site) -> None:
        super().start(site)
        site.run(_PSQL, _OWN_ROLE.format(self._password))
        self._port = site.forward(_PORT)

    def snapshot(self) -> None:
        for name in self._names():
            dump = self.site.run(f"pg_dump {_AS_OWNER} --create --clean -d {shlex.quote(name)}")
            self._snapshots[name] = _Snapshot(dump, *self._use(name, _Database.read))

    def restore(self) -> None:
        """Rows are put back in place. Only a changed schema takes a dump, which is ten times as slow."""
        names = self._names()
        for name in names - self._snapshots.keys():
            self._drop(name)
            self._logins = {login for login in self._logins if login[1] != name}
        for name, saved in self._snapshots.items():
            if name not in names or not self._use(name, partial(_Database.refill, saved=saved)):
                self._drop(name)
                self.site.run(_PSQL, saved.dump)
                self._snapshots[name] = _Snapshot(saved.dump, *self._use(name, _Database.read))

    def backlog(self) -> int:
        return unfinished_rows(self.items())

    def items(self) -> Iterator[Item]:
        for name in self._names():
            prefix = "" if name == "postgres" else f"{name}."
            for relation, rows in self._use(name, _Database.read)[1].items():
                if relation.kind in "rm":
                    yield from relation.items(prefix, rows)
                if relation.kind in "rvm":
                    yield Item(f"{prefix}(tables)", {"": relation.name, "columns": relation.column_names})
            for subject, definition in self._connections[name].definitions:
                yield Item(f"{prefix}(schema)", {"": f"{subject}: {definition}"})

    def advance_serials(self) -> None:
        query = (
            "SELECT nextval(seqrelid) FROM pg_sequence, generate_series(1, 17) "
            "WHERE abs(seqmax::numeric - seqmin) > 10000"
        )
        for name in self._names():
            self._use(name, lambda database: database.run(query))

    def close(self) -> None:
        while self._connections:
            self._connections.popitem()[1].close()

    def _admit(self, user: str, database: str) -> None:
        """Make a role or a database when a client first names it. The proxy waits meanwhile."""
        if (user, database) not in self._logins:
            names = shlex.join(["-v", f"user={user}", "-v", f"database={database}"])
            self.site.run(f"{_PSQL} {names}", _ADMIT)
            self._logins.add((user, database))

    def _names(self) -> set[str]:
        query = "SELECT datname FROM pg_database WHERE datallowconn AND NOT datistemplate"
        with suppress(CronproofError):
            return {name for (name,) in self._use("postgres", lambda database: database.run(query))}
        return set(self.site.run(f"{_PSQL} -Atc '{query}'").splitlines())

    def _drop(self, name: str) -> None:
        self.site.run(_PSQL, f"DROP DATABASE IF EXISTS {_quoted(name)} WITH (FORCE)")

    def _use(self, name: str, action: Callable[["_Database"], T]) -> T:
        from pg8000.exceptions import Error

        if name in self._connections:
            with suppress(Error, OSError):  # the server has ended the session
                return action(self._connections[name])
            self._connections.pop(name).close()
        try:
            self._connections[name] = _Database(self._port, name, self._password)
            return action(self._connections[name])
        except (Error, OSError) as error:
            raise CronproofError(f"cannot read the database {name} of {self.name}: {error}") from error


class _Relation(NamedTuple):
    name: str
    kind: str
    columns: tuple[tuple[str, str, bool, str | None], ...]
    """The name, the type, whether it is computed, and its series."""

    @property
    def column_names(self) -> str:
        return ", ".join(column[0] for column in self.columns)

    @property
    def query(self) -> str:
        """For its rows as JSON, with each value as text."""
        if self.kind not in "rmS":
            return "NULL"
        names = (column[0] for column in self.columns if (self.kind, column[0]) != ("S", "log_cnt"))
        values = ", ".join(f"{_quoted(name)}::text" for name in names)
        return f"(SELECT json_agg(ARRAY[{values}]::text[])::text FROM ONLY {self.name})"

    @lru_cache(maxsize=256)  # noqa: B019 - most tables are the same after every trial
    def items(self, prefix: str, rows: str | None) -> list[Item]:
        names = [column[0] for column in self.columns]
        generated = {name: prefix + series for name, _, _, series in self.columns if series}
        texts = (["NULL" if value is None else value for value in row] for row in json.loads(rows or "[]"))
        return [Item(prefix + self.name, dict(zip(names, row, strict=False)), generated) for row in texts]

    def refill(self, rows: str | None) -> str:
        literal = "E'" + (rows or "[]").replace("\\", "\\\\").replace("'", "''") + "'"
        source = f"FROM json_array_elements({literal}) r"
        if self.kind == "S":
            name = self.name.replace("'", "''")
            return f"SELECT setval('{name}', (r->>0)::bigint, (r->>1)::boolean) {source}"
        stored = [
            (at, name, kind)
            for at, (name, kind, is_computed, _) in enumerate(self.columns)
            if not is_computed
        ]
        names = ", ".join(_quoted(name) for _, name, _ in stored)
        values = ", ".join(f"(r->>{at})::{kind}" for at, _, kind in stored)
        insert = f"INSERT INTO {self.name} ({names}) OVERRIDING SYSTEM VALUE SELECT {values} {source}"
        return f"DELETE FROM ONLY {self.name}; {insert}"


class _Snapshot(NamedTuple):
    dump: str
    version: object
    rows: dict[_Relation, str | None]


class _Database:
    def __init__(self, port: int, name: str, password: str) -> None:
        from pg8000.native import Connection

        self._connection = Connection(
            _ROLE, "127.0.0.1", name, port, password, ssl_context=False, timeout=120
        )
        self.run = self._connection.run
        # As a replica, it fires no trigger and checks no foreign key.
        self.run("SET session_replication_role = replica; SET TimeZone = UTC; SET search_path = public")
        # DROP DATABASE waits five seconds for other sessions to end.
        self.run("SELECT set_config(name, '3s', false) FROM pg_settings WHERE name = 'idle_session_timeout'")
        self._version: object = None
        self._relations: list[_Relation] = []
        self.definitions: list[list[str]] = []
        """As of the last `read`."""

    def read(self) -> tuple[object, dict[_Relation, str | None]]:
        if (version := self.run(SCHEMA_VERSION)) != self._version:
            found = self.run(RELATIONS)
            self._relations = [_Relation(name, kind, tuple(map(tuple, rest))) for name, kind, rest in found]
            self.definitions, self._version = self.run(DEFINITIONS), version
        query = f"SELECT unnest(ARRAY[{', '.join(relation.query for relation in self._relations)}]::text[])"
        return version, {
            relation: rows for relation, (rows,) in zip(self._relations, self.run(query), strict=True)
        }

    def refill(self, saved: _Snapshot) -> bool:
        version, rows = self.read()
        changed = [relation for relation, found in rows.items() if found != saved.rows.get(relation)]
        if version != saved.version or any(relation.kind == "m" for relation in changed):
            return False
        if changed:
            self.run("; ".join(relation.refill(saved.rows[relation]) for relation in changed))
        return True

    def close(self) -> None:
        with suppress(Exception):  # the server may have ended it
            self._connection.close()


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class PostgresProtocol(Protocol):
    OPENING = re.compile(rb"\0\0..(?:\0\x03|\x04\xd2\x16)", re.DOTALL)

    def __init__(self, admit: Callable[[str, str], None] | None = None, offers_tls: bool = False) -> None:
        self._admit, self._offers_tls = admit, offers_tls
        self._has_started = self._awaits_sync = False
        self._session = SqlSession("postgres")
        self._prepared: dict[bytes, tuple[str, list[int]]] = {}
        self._asked_types: list[bytes] = []  # statements whose parameters the server is about to describe

    def take(self, buffer: bytearray) -> Piece:
        if not self._has_started:
            if buffer[0]:
                raise ValueError("the rest is encrypted")
            size = int.from_bytes(buffer[:4], "big")
            if len(buffer) < max(size, 8):
                return Piece()
            if self._offers_tls and buffer[4:8] == _ASKS_FOR_TLS:
                return Piece(size, reply=b"S", forward=b"", starts_tls=True)
            self._has_started = buffer[4:6] == _STARTUP
            if self._has_started and self._admit:
                words = buffer[8:size].decode().split("\0")
                login = dict(zip(words[::2], words[1::2], strict=False))
                self._admit(login["user"], login.get("database") or login["user"])
            return Piece(size, CONNECT if self._has_started else None)
        messages = []
        for kind, body, end in _messages(buffer):
            messages.append((kind, body))
            if kind in _LAST_OF_A_TURN:
                return Piece(end, self._request(messages))
        return Piece()

    def answered(self, data: bytes) -> Answer:
        """pgx and asyncpg leave the types to the server, and then send the values in binary."""
        names, self._asked_types = self._asked_types, []
        descriptions = (body for kind, body, _ in _messages(data) if kind == "t")
        for name in names:
            if (body := next(descriptions, None)) and name in self._prepared:
                self._prepared[name] = self._prepared[name][0], _types(body)
        return Answer(data)

    def _request(self, messages: list[tuple[str, io.BytesIO]]) -> Request | None:
        sent, last, was_unsynced = list(self._statements(messages)), messages[-1][0], self._awaits_sync
        self._awaits_sync = last == "H" and (was_unsynced or bool(sent))
        if sent:
            return self._session.request(sent)
        ended = "COPY" if last == "c" else "a pipeline" if last == "S" and was_unsynced else None
        commits = not self._session.in_transaction
        return Request("END", f"the end of {ended}", last, (), commits) if ended else None

    def _statements(self, messages: list[tuple[str, io.BytesIO]]) -> Iterator[tuple[str, list[str]]]:
        for kind, body in messages:
            if kind == "Q":
                yield _string(body).decode(errors="replace"), []
            elif kind == "P":
                name, sql = _string(body), _string(body).decode(errors="replace")
                self._prepared[name] = sql, _types(body)
            elif kind == "D" and body.read(1) == b"S":
                self._asked_types.append(_string(body))
            elif kind == "B":
                _string(body)  # the portal
                name = _string(body)
                sql, types = self._prepared.get(name) or (f"EXECUTE {readable(name)}", [])
                yield sql, list(_parameters(body, types))


def _messages(data: bytes | bytearray) -> Iterator[tuple[str, io.BytesIO, int]]:
    """The kind, the body and the end of each that is whole."""
    end = 0
    while len(data) >= end + 5:
        start, end = end, end + 1 + int.from_bytes(data[end + 1 : end + 5], "big")
        if end <= len(data):
            yield chr(data[start]), io.BytesIO(data[start + 5 : end]), end


def _types(body: io.BytesIO) -> list[int]:
    return [_number(body, 4) for _ in range(_number(body, 2))]


def _parameters(body: io.BytesIO, types: list[int]) -> Iterator[str]:
    formats = [_number(body, 2) for _ in range(_number(body, 2))] or [0]
    for index in range(_number(body, 2)):
        if (size := _number(body, 4)) == 2**32 - 1:
            yield "NULL"
            continue
        data, is_binary = body.read(size), formats[min(index, len(formats) - 1)]
        text = _binary(data, types[index] if index < len(types) else 0) if is_binary else readable(data)
        yield text if re.fullmatch(r"-?[\d.]+|true|false", text) else f"'{text}'"


def _binary(data: bytes, kind: int) -> str:
    number = int.from_bytes(data[:8], "big", signed=True)
    if kind in _INTEGERS or (not kind and len(data) in (2, 4, 8) and not data[0]):
        return str(number)
    with suppress(OverflowError, ValueError):  # `infinity`
        if kind in _TIMESTAMPS:
            return str(_EPOCH + timedelta(microseconds=number))
        if kind == _DATE:
            return str(_EPOCH.date() + timedelta(number))
        if kind == _INTERVAL and not any(data[8:]):  # no days and no months
            return str(timedelta(microseconds=number))
        if kind == _UUID:
            return str(uuid.UUID(bytes=data))
    return str(bool(number)).lower() if kind == _BOOLEAN else readable(data)


def _number(body: io.BytesIO, size: int) -> int:
    return int.from_bytes(body.read(size), "big")


def _string(body: io.BytesIO) -> bytes:
    start, data = body.tell(), body.getvalue()
    text = data[start : data.index(0, start)]
    body.seek(start + len(text) + 1)
    return text
