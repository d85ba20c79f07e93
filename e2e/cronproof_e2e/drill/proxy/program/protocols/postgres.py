"""PostgreSQL's frontend messages. Logging in is one step, and preparing a statement is part of running it."""

from __future__ import annotations

import io
import re
import uuid
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from .base import CONNECT, Protocol, Request, generalised, readable

_STARTUP = b"\0\x03"
# After any other message, the client has more to send before it waits.
_LAST_OF_A_TURN = "QSHFpXdcf"
_TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?\*/)|"[^"]*"|(?P<data>'(?:[^']|'')*'|(?<![\w$])\d+(?:\.\d+)?)""", re.DOTALL
)
_LEAVES_NOTHING = re.compile(
    r"(?:SELECT|SHOW|SET|RESET|BEGIN|START|ROLLBACK|DECLARE|FETCH|CLOSE|PREPARE|DEALLOCATE|COPY\b.*\bTO)\b[^;]*;?",
    re.IGNORECASE | re.DOTALL,
)
_INTEGERS, _TIMESTAMPS = (20, 21, 23, 26), (1114, 1184)
_BOOLEAN, _DATE, _INTERVAL, _UUID = 16, 1082, 1186, 2950
_EPOCH = datetime(2000, 1, 1)  # noqa: DTZ001


class Postgres(Protocol):
    OPENING = re.compile(rb"\0\0..(?:\0\x03|\x04\xd2\x16)", re.DOTALL)

    def __init__(self) -> None:
        self._has_started = self._in_transaction = self._awaits_sync = False
        self._uncommitted = ""  # the last write of the transaction, which names its COMMIT
        self._prepared: dict[bytes, tuple[str, list[int]]] = {}
        self._asked_types: list[bytes] = []  # statements whose parameters the server is about to describe

    def take(self, buffer: bytearray) -> tuple[int, Request | None]:
        if not self._has_started:
            if buffer[0]:
                raise ValueError("the rest is encrypted")
            size = int.from_bytes(buffer[:4], "big")
            if len(buffer) < max(size, 8):
                return 0, None
            self._has_started = buffer[4:6] == _STARTUP
            return size, CONNECT if self._has_started else None
        messages = []
        for kind, body, end in _messages(buffer):
            messages.append((kind, body))
            if kind in _LAST_OF_A_TURN:
                return end, self._request(messages)
        return 0, None

    def answered(self, data: bytes) -> None:
        """pgx and asyncpg leave the types to the server, and then send the values in binary."""
        names, self._asked_types = self._asked_types, []
        descriptions = (body for kind, body, _ in _messages(data) if kind == "t")
        for name in names:
            if (body := next(descriptions, None)) and name in self._prepared:
                self._prepared[name] = self._prepared[name][0], _types(body)

    def _request(self, messages: list[tuple[str, io.BytesIO]]) -> Request | None:
        statements, last = list(self._statements(messages)), messages[-1][0]
        was_unsynced, self._awaits_sync = (
            self._awaits_sync,
            last == "H" and (self._awaits_sync or bool(statements)),
        )
        if not statements:
            ended = "COPY" if last == "c" else "a pipeline" if last == "S" and was_unsynced else None
            return (
                Request("END", f"the end of {ended}", last, (), not self._in_transaction) if ended else None
            )
        shapes = list(dict.fromkeys(_shape(sql) for sql, _ in statements))
        commits = False
        for part in filter(None, map(str.strip, ";".join(shapes).split(";"))):
            verb = part.split()[0].upper()
            self._in_transaction = verb in ("BEGIN", "START") or (
                self._in_transaction and verb not in ("COMMIT", "END") and part.upper() != "ROLLBACK"
            )
            commits |= not self._in_transaction and not _LEAVES_NOTHING.fullmatch(part)
        text = "; ".join(_filled(*statement) for statement in statements[:5])
        if not self._in_transaction:
            if self._uncommitted and len(shapes[0].split()) == 1:
                text = f"{text.strip('; ')} after {self._uncommitted}"
            self._uncommitted = ""
        elif not _LEAVES_NOTHING.fullmatch(shapes[-1]):
            self._uncommitted = _filled(*statements[-1])
        # JDBC sends BEGIN along with the transaction's first statement.
        sql, values = statements[len(statements) > 1 and shapes[0].upper() == "BEGIN"]
        verb = _shape(sql).partition(" ")[0].upper()
        return Request(verb, text, ";".join(shapes) or ";", [*values, *_numbers_in(sql)], commits)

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


def _numbers_in(sql: str) -> Iterator[str]:
    return (token[0] for token in _TOKEN.finditer(sql) if token[0][0].isdigit())


def _shape(sql: str) -> str:
    """A word in quotes stays: it may be all that tells two statements apart."""

    def blank(token: re.Match[str]) -> str:
        if token["data"]:
            return generalised(token[0]).replace(";", ",")
        return " " if token["comment"] else token[0]

    return " ".join(_TOKEN.sub(blank, sql).split())


def _filled(sql: str, values: list[str]) -> str:
    numbered = {f"${number}": value for number, value in enumerate(values, 1)}
    bare = _TOKEN.sub(lambda token: " " if token["comment"] else token[0], sql)
    return re.sub(r"\$\d+", lambda name: numbered.get(name[0], name[0]), bare)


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
