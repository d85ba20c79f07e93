"""What SQL statements ask for: their shape, whether they may write, and the lease that they take."""

import logging
import math
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from cronproof_e2e.drill.protocols.base import (
    ACCOUNTS,
    LONGEST_LEASE,
    NOTIFICATIONS,
    SETTINGS,
    Lease,
    Request,
    generalised,
    names_a_lock,
)

_LONGEST_PARSED = 20_000  # characters; a longer statement is bulk data, and is taken for a write
_QUERIES = ("SELECT", "WITH", "VALUES", "TABLE", "(")
_LEAVE_NOTHING = (
    *("SHOW", "SET", "RESET", "USE", "BEGIN", "START", "ROLLBACK", "SAVEPOINT", "RELEASE", "LOCK"),
    *("DECLARE", "FETCH", "CLOSE", "PREPARE", "DEALLOCATE", "DESCRIBE", "DISCARD"),
)
_UNREAD = {
    ACCOUNTS: re.compile(
        r"(?i)(?:CREATE|ALTER|DROP|RENAME) (?:ROLE|USER|GROUP)\b|SET PASSWORD\b|(?:GRANT|REVOKE) (?!.* ON )"
    ),
    SETTINGS: re.compile(
        r"(?i)ALTER (?:SYSTEM|DEFAULT PRIVILEGES|DATABASE \S+ (?:RE)?SET)\b|SET (?:@@)?(?:GLOBAL|PERSIST)\b"
    ),
}
_NOTIFIES = re.compile(r"(?i)NOTIFY\b|(?!CREATE\b).*\bpg_notify\b")
_CHANGES_ROWS = re.compile(r"(?i)\b(?:INSERT|(?<!FOR )UPDATE|DELETE|MERGE)\b")
_INTERVALS = [
    re.compile(form, re.IGNORECASE)
    for form in (
        r"(?P<count>\d+(?:\.\d+)?)(?:::\w+)? \* interval '1 ?(?P<unit>[smh])",
        r"interval '1 ?(?P<unit>[smh])\w*' \* (?P<count>\d+(?:\.\d+)?)",
        r"make_interval\((?P<unit>[smh])(?:ecs|ins|ours) ?=> ?(?P<count>\d+(?:\.\d+)?)",
        r"'(?P<count>\d+(?:\.\d+)?) ?(?P<unit>[smh])(?:ec(?:ond)?s?|in(?:ute)?s?|ours?)?'",
        r"interval '?(?P<count>\d+)'? (?P<unit>[smh])(?:econd|inute|our)\b",
    )
]
_CLOCK_INTERVAL = re.compile(r"'(\d+):(\d\d):(\d\d(?:\.\d+)?)'")
_INSTANT = re.compile(r"'(\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^']*)'")
_UNITS = {"s": 1, "m": 60, "h": 3600}

logging.getLogger("sqlglot").setLevel(logging.ERROR)  # it warns of each statement that it cannot parse


class SqlStatement(NamedTuple):
    verb: str
    shape: str
    values: Sequence[str]
    """The numbers that are written in it."""
    may_write: bool
    parts: Sequence[str]
    """Its text without comments, in parts, of which each parameter is one."""


class SqlSession:
    """The statements of one connection, which may be in a transaction."""

    def __init__(self, dialect: str) -> None:
        self._dialect = dialect
        self.in_transaction = False
        self._uncommitted = ""  # the last write of the transaction, which names its COMMIT
        self._notifies = self._changes_rows = False  # the transaction, so far

    def request(self, sent: Sequence[tuple[str, Sequence[str]]]) -> Request:
        """Of texts that were sent together, each with its parameters as SQL would write them."""
        found = [(one, values) for sql, values in sent for one in statements(sql, self._dialect)]
        if not found:
            return Request("", ";", ";", commits=False)
        commits, written = False, self._uncommitted
        for statement, values in found:
            if statement.verb in ("BEGIN", "START"):
                self.in_transaction = True
            elif statement.verb in ("COMMIT", "END") or statement.shape.upper() == "ROLLBACK":
                self.in_transaction, self._uncommitted = False, ""
            elif self.in_transaction and statement.may_write:
                self._uncommitted = filled(statement, values)
            commits |= statement.may_write and not self.in_transaction
        text = "; ".join(filled(*one) for one in found[:5])
        # JDBC sends BEGIN along with the transaction's first statement.
        main, values = found[len(found) > 1 and found[0][0].verb == "BEGIN"]
        lease = lease_in(text) if main.may_write else None
        if written and not self.in_transaction and " " not in main.shape:
            text = f"{text} after {written}"
        shape = ";".join(dict.fromkeys(statement.shape for statement, _ in found))
        unread = self._unread([statement.shape for statement, _ in found])
        return Request(main.verb, text, shape, [*values, *main.values], commits, lease=lease, unread=unread)

    def _unread(self, shapes: Sequence[str]) -> str:
        """A notification that commits with a change of rows happens just as often as that does."""
        shapes = [re.sub(r"'[^']*'", "''", shape) for shape in shapes]
        self._notifies |= any(map(_NOTIFIES.match, shapes))
        self._notifies &= shapes[-1].upper() != "ROLLBACK"
        self._changes_rows |= any(map(_CHANGES_ROWS.search, shapes))
        found = [name for name, pattern in _UNREAD.items() if any(map(pattern.match, shapes))]
        if self._dialect == "mysql" and any(re.match("(?i)GRANT|REVOKE", shape) for shape in shapes):
            found.append(ACCOUNTS)
        if not self.in_transaction:
            found += [NOTIFICATIONS] * (self._notifies and not self._changes_rows)
            self._notifies = self._changes_rows = False
        return found[0] if found else ""


@lru_cache(maxsize=4096)
def statements(sql: str, dialect: str) -> list[SqlStatement]:
    from sqlglot import Dialect, TokenType
    from sqlglot.errors import SqlglotError

    if len(sql) <= _LONGEST_PARSED:
        with suppress(SqlglotError):
            tokens = Dialect.get_or_raise(dialect).tokenize(sql)
            groups = groupby(tokens, lambda token: token.token_type == TokenType.SEMICOLON)
            return [_statement(sql, list(group), dialect) for is_gap, group in groups if not is_gap]
    head = " ".join(sql[:1000].split())
    return [SqlStatement(head.partition(" ")[0].upper(), generalised(head[:100]), (), True, [head])]


def filled(statement: SqlStatement, values: Sequence[str]) -> str:
    """With the values in place of `$1` or `?`."""
    numbered, in_order = {f"${n}": value for n, value in enumerate(values, 1)}, iter(values)
    return "".join(
        next(in_order, "?") if part == "?" else numbered.get(part, part) for part in statement.parts
    )


def lease_in(text: str) -> Lease | None:
    """In a write that names a lock: an interval, or the time until an instant that the client worked out."""
    found = _durations(" ".join(text.split())) if names_a_lock(text) else ()
    return next((Lease("", seconds) for seconds in found if 0 < seconds <= LONGEST_LEASE), None)


def _statement(sql: str, tokens: list[Any], dialect: str) -> SqlStatement:
    parts: list[str] = []
    shape, numbers, end = "", [], tokens[0].start
    for token in tokens:
        kind, gap = token.token_type.name, " " * (token.start > end)
        # After a word such as EXPLAIN or CALL, the rest comes as one token that has no place of its own.
        is_rest = kind == "STRING" and tokens[0].token_type.name in ("COMMAND", "SHOW", "FETCH", "EXECUTE")
        text, end = token.text if is_rest else sql[token.start : token.end + 1], token.end + 1
        if kind == "NUMBER" and parts[-1:] == ["$"]:
            parts[-1], shape = f"${text}", shape + text
            continue
        parts += [gap, *re.split(r"(\$\d+)", text)] if is_rest else [gap, text]
        numbers += [text] * (kind == "NUMBER")
        # A word in quotes stays: it may be all that tells two statements apart.
        shape += gap + (generalised(text) if kind == "NUMBER" or kind.endswith("STRING") else text)
    verb = tokens[0].text.split()[0].upper() if tokens[0].text.strip() else ""
    return SqlStatement(verb, shape, numbers, _may_write(verb, sql, tokens, dialect), parts)


def _may_write(verb: str, sql: str, tokens: list[Any], dialect: str) -> bool:
    """A function that SQL does not define may do anything."""
    from sqlglot import Dialect, exp
    from sqlglot.errors import SqlglotError

    if verb in (*_QUERIES, "COPY"):
        with suppress(SqlglotError, RecursionError):
            if tree := Dialect.get_or_raise(dialect).parser().parse(tokens, sql)[0]:
                if isinstance(tree, exp.Copy):
                    return bool(tree.args.get("kind") or tree.this.find(exp.Anonymous, exp.DML))
                return bool(tree.find(exp.Anonymous, exp.DML, exp.Into, exp.Command))
    return verb not in _LEAVE_NOTHING


def _durations(text: str) -> Iterator[float]:
    for found in filter(None, (form.search(text) for form in _INTERVALS)):
        yield float(found["count"]) * _UNITS[found["unit"].lower()]
    for hours, minutes, rest in _CLOCK_INTERVAL.findall(text):
        yield int(hours) * 3600 + int(minutes) * 60 + float(rest)
    for written in _INSTANT.findall(text):
        with suppress(ValueError):
            instant = datetime.fromisoformat(written)
            seconds = instant.replace(tzinfo=instant.tzinfo or UTC).timestamp() - time.time()
            if seconds > 1:  # else it is when the lock was taken
                yield math.ceil(seconds)
