"""MySQL. Any login becomes root's, and a database is made when a client first names it."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from cronproof.support.errors import CronproofError
from cronproof_e2e.drill.items import Item, content
from cronproof_e2e.drill.protocols.base import Protocol
from cronproof_e2e.drill.protocols.mysql import MysqlProtocol, quoted
from cronproof_e2e.drill.servers.base import Port, Server, Site
from cronproof_e2e.drill.servers.settings import JobSettings, ServerAddress
from cronproof_e2e.drill.servers.task_queues import RECORD_TABLES, unfinished_rows
from cronproof_e2e.images import Image, mysql_image

_PORT = 3306
_OWN = "NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')"
_DATABASES = f"SELECT schema_name FROM information_schema.schemata WHERE schema_name {_OWN}"
# Each table's columns, and for each that holds serial numbers, the table that gives them out.
_COLUMNS = f"""
SELECT c.table_schema, c.table_name, c.column_name, c.generation_expression <> '',
  IF(c.extra LIKE '%auto_increment%', c.table_name, (
    SELECT min(referenced_table_name) FROM information_schema.key_column_usage k
    JOIN information_schema.columns r ON (r.table_schema, r.table_name, r.column_name)
      = (referenced_table_schema, referenced_table_name, referenced_column_name)
    WHERE r.extra LIKE '%auto_increment%'
      AND (k.table_schema, k.table_name, k.column_name) = (c.table_schema, c.table_name, c.column_name)))
FROM information_schema.columns c JOIN information_schema.tables USING (table_schema, table_name)
WHERE c.table_schema {_OWN} AND table_type = 'BASE TABLE' ORDER BY 1, 2, c.ordinal_position
"""
_COUNTERS = (
    "SELECT table_schema, table_name, ifnull(auto_increment, 1) FROM information_schema.tables "
    "JOIN information_schema.columns USING (table_schema, table_name) "
    f"WHERE table_schema {_OWN} AND table_type = 'BASE TABLE' AND extra LIKE '%auto_increment%'"
)
_TRIGGERS = "SELECT event_object_schema, event_object_table FROM information_schema.triggers"
# All that is neither a row nor a column. A partition's bound is left out: it may be a date as a number.
_DEFINITIONS = [
    f"SELECT {schema}, {subject}, concat({words}) FROM information_schema.{view} WHERE {schema} {_OWN} {rest}"
    for view, schema, subject, words, rest in (
        (
            *("statistics", "table_schema", "table_name"),
            "IF(min(non_unique), '', 'unique '), 'index ', "
            "group_concat(ifnull(column_name, '?') ORDER BY seq_in_index)",
            "GROUP BY 1, 2, index_name",
        ),
        ("table_constraints", "table_schema", "table_name", "constraint_type", ""),
        (
            "partitions",
            "table_schema",
            "table_name",
            "'partition ', partition_name",
            "AND partition_name > ''",
        ),
        ("views", "table_schema", "table_name", "'as ', view_definition", ""),
        ("triggers", "trigger_schema", "event_object_table", "'trigger ', trigger_name", ""),
        ("routines", "routine_schema", "routine_name", "routine_type", ""),
        ("events", "event_schema", "event_name", "'event ', status", ""),
    )
]
# These count up with each statement that may change the schema.
_SCHEMA_VERSION = "SHOW GLOBAL STATUS WHERE variable_name RLIKE '^Com_(create|alter|drop|rename)'"

Rows = Sequence[tuple[Any, ...]]


class _Table(NamedTuple):
    database: str
    name: str
    columns: tuple[str, ...]
    series: tuple[tuple[str, str], ...]

    def __str__(self) -> str:
        return f"{quoted(self.database)}.{quoted(self.name)}"

    @property
    def column_list(self) -> str:
        return ", ".join(map(quoted, self.columns))


class Mysql(Server):
    kind = "mysql"
    ports = (Port(_PORT),)
    clock_can_move = True
    workers_keep = RECORD_TABLES
    schemes, stem, url = r"(mysql|mariadb|trilogy)[\w+]*", "MYSQL|MARIA(?:DB)?", "mysql://root@{}/app"
    clients, is_database = r"(?:mysql|mariadb)[\w-]*|pt-[\w-]+", True

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._databases: set[str] = set()
        self._offers_tls = False
        self._connection: Any = None
        self._version: Rows = ()
        self._saved_version: Rows = ()
        self._triggered: set[tuple[str, ...]] = set()
        self._tables: list[_Table] = []
        self._definitions: Rows = ()

    @classmethod
    def image(cls, architecture: str) -> Image:
        return mysql_image(architecture)

    @classmethod
    def sql_loader(cls, database: str) -> str:
        return (
            f"mysql -e 'CREATE DATABASE IF NOT EXISTS `{database}`'; mysql {database}"
            if database
            else "mysql"
        )

    def stand_at(self, addresses: Sequence[ServerAddress], settings: JobSettings) -> None:
        super().stand_at(addresses, settings)
        self._offers_tls = settings.mentions_tls

    def protocol(self, port: int) -> Protocol:
        return MysqlProtocol(self._databases, self._offers_tls) if self.is_started else MysqlProtocol()

    def start(self, site: Site) -> None:
        super().start(site)
        self._port = site.forward(_PORT)

    def snapshot(self) -> None:
        self._saved_names = names = self._names()
        options = "--hex-blob --routines --events --skip-lock-tables --databases --"
        self._dump = self.site.run(f"mysqldump {options} {shlex.join(names)}") if names else ""
        self._remember()

    def restore(self) -> None:
        """Rows are put back in place. A changed schema, or a table with a trigger, takes the dump."""
        rows = self._read()
        changed = [table for table, found in rows.items() if found != self._rows.get(table)]
        if self._version != self._saved_version or any(table[:2] in self._triggered for table in changed):
            drops = "".join(f"DROP DATABASE {quoted(name)};\n" for name in self._names())
            self.site.run("mysql", drops + self._dump)
            self._remember()
        elif statements := [*self._refills(changed), *self._rewinds()]:
            self._alter(statements)
        self._databases.intersection_update(self._saved_names)

    def backlog(self) -> int:
        return unfinished_rows(self.items())

    def items(self) -> Iterator[Item]:
        for table, rows in self._read().items():
            name = f"{table.database}.{table.name}"
            yield Item("(tables)", {"": name, "columns": ", ".join(table.columns)})
            for row in rows:
                yield Item(name, dict(zip(table.columns, map(_text, row), strict=True)), dict(table.series))
        for database, subject, definition in self._definitions:
            yield Item("(schema)", {"": f"{database}.{subject}: {_text(definition)}"})

    def advance_serials(self) -> None:
        self._alter(
            [_count_from(database, name, int(count) + 17) for database, name, count in self._counters]
        )

    def close(self) -> None:
        connection, self._connection = self._connection, None
        with suppress(Exception):  # there is none, or the server has ended it
            connection.close()

    def _names(self) -> list[str]:
        return [name for (name,) in self._run(_DATABASES)[0]]

    def _alter(self, statements: Sequence[str]) -> None:
        """With statements that the server counts as changes of the schema, though they are none."""
        self._version = self._saved_version = self._run(*statements, _SCHEMA_VERSION)[-1]

    def _remember(self) -> None:
        self._rows, self._saved_version = self._read(), self._version
        counters, triggers = self._run(_COUNTERS, _TRIGGERS)
        self._counters, self._triggered = set(counters), set(triggers)
        self._databases.update(self._saved_names)

    def _refills(self, tables: Sequence[_Table]) -> Iterator[str]:
        for table in tables:
            yield f"DELETE FROM {table}"
            if values := ", ".join(map(self._connection.escape, self._rows[table])):
                yield f"INSERT INTO {table} ({table.column_list}) VALUES {values}"

    def _rewinds(self) -> Iterator[str]:
        saved = {(database, name): count for database, name, count in self._counters}
        for database, name, _ in set(self._run(_COUNTERS)[0]) - self._counters:
            yield _count_from(database, name, saved.get((database, name), 1))

    def _read(self) -> dict[_Table, Rows]:
        if (version := self._run(_SCHEMA_VERSION)[0]) != self._version:
            columns: dict[tuple[str, str], dict[str, str | None]] = {}
            for database, table, column, is_computed, series in self._run(_COLUMNS)[0]:
                if is_computed == "0":
                    columns.setdefault((database, table), {})[column] = series
            self._tables = [
                _Table(*key, tuple(found), tuple((name, series) for name, series in found.items() if series))
                for key, found in columns.items()
            ]
            self._definitions = sorted(row for rows in self._run(*_DEFINITIONS) for row in rows)
            self._version = version
        queries = [f"SELECT {table.column_list} FROM {table}" for table in self._tables]
        return dict(zip(self._tables, self._run(*queries), strict=True)) if queries else {}

    def _run(self, *statements: str) -> list[Rows]:
        """In one round trip. Values stay as the server writes them."""
        import pymysql

        try:
            self._connection = self._connection or pymysql.connect(
                host="127.0.0.1",
                port=self._port,
                user="root",
                autocommit=True,
                conv=dict(pymysql.converters.encoders),  # type: ignore[arg-type]
                client_flag=pymysql.constants.CLIENT.MULTI_STATEMENTS,
                read_timeout=120,
                init_command="SET foreign_key_checks = 0, information_schema_stats_expiry = 0, "
                "sql_mode = 'NO_AUTO_VALUE_ON_ZERO'",
            )
            with self._connection.cursor() as cursor:
                cursor.execute(";".join(statements))
                results = [tuple(cursor.fetchall())]
                while cursor.nextset():
                    results.append(tuple(cursor.fetchall()))
                return list(results)
        except pymysql.Error as error:
            self.close()
            raise CronproofError(f"cannot read the databases of {self.name}: {error}") from error


def _count_from(database: str, table: str, number: int) -> str:
    return f"ALTER TABLE {quoted(database)}.{quoted(table)} AUTO_INCREMENT = {number}"


def _text(value: str | bytes | None) -> str:
    return "NULL" if value is None else value if isinstance(value, str) else content(value)
