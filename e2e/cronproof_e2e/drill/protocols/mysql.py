"""MySQL's client protocol. Logging in is one step, and preparing a statement is part of running it."""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass

from cronproof_e2e.drill.protocols.base import CONNECT, Answer, Piece, Protocol, Request, readable
from cronproof_e2e.drill.protocols.sql import SqlSession

# Capabilities.
_WITH_DATABASE, _COMPRESS, _SSL, _PLUGIN_AUTH, _ATTRIBUTES = 1 << 3, 1 << 5, 1 << 11, 1 << 19, 1 << 20
_ZSTD, _QUERY_ATTRIBUTES = 1 << 26, 1 << 27
# Commands.
_USE, _QUERY, _PREPARE, _EXECUTE = 2, 3, 22, 23
_NUMBERS = {1: "b", 2: "h", 3: "i", 4: "f", 5: "d", 8: "q", 9: "i", 13: "h"}  # a type's format in `struct`
_DATES = (7, 10, 12)
_LOGIN_HEAD = 32
_SERVERS_PLUGIN = b"caching_sha2_password\0"
_FOR_MYSQL_ONLY = re.compile(r"/\*!\d*(.*?)\*/", re.DOTALL)  # it looks like a comment, and is run
_AUTOCOMMIT = re.compile(r"(?i)\bSET\b.*\bautocommit\s*=\s*'?(\w+)")
_COMMIT_BY_THEMSELVES = ("CREATE", "ALTER", "DROP", "RENAME", "TRUNCATE", "CALL", "LOCK", "UNLOCK", "SET")


def quoted(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


@dataclass
class _Prepared:
    sql: str
    count: int = 0
    types: bytes = b""


class MysqlProtocol(Protocol):
    OPENING = re.compile(rb"..\0\x01.{9}\0{19}", re.DOTALL)

    def __init__(self, databases: set[str] | None = None, offers_tls: bool = False) -> None:
        """`databases` are those that the drill's own server has. A server of the user's is left as it is."""
        self._databases, self._offers_tls = databases, offers_tls
        self._session = SqlSession("mysql")
        self._flags = 0  # until the login
        self._is_loading = self._holds_commits = False
        self._prepared: dict[int, _Prepared] = {}
        self._preparing: _Prepared | None = None
        self._login: tuple[int, int] | None = None  # its number, and how many answers it comes to
        self._answer = b""

    def take(self, buffer: bytearray) -> Piece:
        if not (packet := next(_packets(buffer), None)):
            return Piece()
        number, body = packet
        size = len(body) + 4
        if not self._flags:
            return self._log_in(size, number, body)
        if number:  # more of a login, of a long statement or of a file
            ends_file = self._is_loading and not body
            return Piece(size, Request("LOAD", "the end of LOAD DATA", "LOAD") if ends_file else None)
        command, rest = body[0], io.BytesIO(body[1:])
        if command == _PREPARE:
            self._preparing = _Prepared(rest.read().decode(errors="replace"))
        elif command == _USE:
            return Piece(size, self._request(f"USE {readable(rest.read())}", []))
        elif command == _QUERY:
            rest.read(2 * bool(self._flags & _QUERY_ATTRIBUTES))
            return Piece(size, self._request(rest.read().decode(errors="replace"), []))
        elif command == _EXECUTE:
            statement = self._prepared.get(int.from_bytes(rest.read(9)[:4], "little"), _Prepared("EXECUTE"))
            values = [] if self._flags & _QUERY_ATTRIBUTES else list(_parameters(rest, statement))
            return Piece(size, self._request(statement.sql, values))
        return Piece(size)

    def answered(self, data: bytes) -> Answer:
        if self._flags and not self._login and not self._preparing:
            return Answer(data)
        self._answer += data
        if len(packets := list(_packets(self._answer))) < (self._login[1] if self._login else 1):
            return Answer(b"", ())
        data, self._answer, first = self._answer, b"", packets[0][1]
        if self._login:
            number, self._login = self._login[0], None
            return Answer(_packet(number + 1, next((body for _, body in packets if body[0]), first)))
        if self._preparing and not first[0]:
            name, _, self._preparing.count = struct.unpack_from("<IHH", first, 1)
            self._prepared[name] = self._preparing
        self._preparing = None
        return Answer(data if self._flags or self._databases is None else self._greeting(first), ())

    def _greeting(self, body: bytes) -> bytes:
        """Without the capabilities that would hide the statements, and with a login of one round."""
        greeting, at = (
            bytearray(body.replace(_SERVERS_PLUGIN, b"mysql_native_password\0")),
            body.index(0) + 14,
        )
        low, _, high = struct.unpack_from("<H3sH", body, at)
        flags = (high << 16 | low) & ~(_COMPRESS | _ZSTD | _QUERY_ATTRIBUTES) | _SSL * self._offers_tls
        struct.pack_into("<H", greeting, at, flags & 0xFFFF)
        struct.pack_into("<H", greeting, at + 5, flags >> 16)
        return _packet(0, bytes(greeting))

    def _log_in(self, size: int, number: int, body: bytes) -> Piece:
        flags, starts_tls = int.from_bytes(body[:4], "little"), len(body) == _LOGIN_HEAD
        if self._databases is None:
            if starts_tls or flags & (_COMPRESS | _ZSTD):
                raise ValueError("the rest is encrypted or compressed")
            self._flags = flags
            return Piece(size, CONNECT)
        if starts_tls:
            return Piece(size, forward=b"", starts_tls=True)
        rest = io.BytesIO(body[body.index(0, _LOGIN_HEAD) + 1 :])
        _string(rest)  # the password
        database = rest.read().partition(b"\0")[0].decode() if flags & _WITH_DATABASE else ""
        self._flags = flags & ~(_WITH_DATABASE | _SSL | _ATTRIBUTES | _COMPRESS | _ZSTD | _QUERY_ATTRIBUTES)
        head = struct.pack("<I", self._flags | _PLUGIN_AUTH) + body[4:_LOGIN_HEAD]
        packets = [_packet(1, head + b"root\0\0" + _SERVERS_PLUGIN)]
        if database and database not in self._databases:  # even with IF NOT EXISTS, it waits for transactions
            self._databases.add(database)
            packets.append(
                _packet(0, b"%cCREATE DATABASE IF NOT EXISTS %s" % (_QUERY, quoted(database).encode()))
            )
        packets += [_packet(0, bytes([_USE]) + database.encode())] if database else []
        self._login = number, len(packets)
        return Piece(size, CONNECT, forward=b"".join(packets))

    def _request(self, sql: str, values: list[str]) -> Request:
        sql = _FOR_MYSQL_ONLY.sub(r"\1", sql)
        self._session.in_transaction |= self._holds_commits
        was_open = self._session.in_transaction
        request = self._session.request([(sql, values)])
        self._is_loading = request.verb == "LOAD"
        if setting := _AUTOCOMMIT.search(sql[:1000]):
            self._holds_commits = self._session.in_transaction = setting[1].upper() in ("0", "OFF", "FALSE")
        return request._replace(
            commits=request.commits or (was_open and request.verb in _COMMIT_BY_THEMSELVES)
        )


def _packets(data: bytes | bytearray) -> Iterator[tuple[int, bytes]]:
    """The number and the body of each that is whole."""
    at = 0
    while len(data) >= (end := at + 4 + int.from_bytes(data[at : at + 3], "little")):
        yield data[at + 3], bytes(data[at + 4 : end])
        at = end


def _packet(number: int, body: bytes) -> bytes:
    return len(body).to_bytes(3, "little") + bytes([number]) + body


def _string(body: io.BytesIO) -> bytes:
    size = int.from_bytes(body.read(1))
    return body.read(
        int.from_bytes(body.read({252: 2, 253: 3, 254: 8}[size]), "little") if size > 251 else size
    )


def _parameters(body: io.BytesIO, statement: _Prepared) -> Iterator[str]:
    nulls = int.from_bytes(body.read((statement.count + 7) // 8), "little")
    if body.read(1) == b"\1":
        statement.types = body.read(2 * statement.count)
    for index, kind in enumerate(statement.types[::2]):
        if nulls >> index & 1:
            yield "NULL"
        elif form := _NUMBERS.get(kind):
            yield str(struct.unpack(f"<{form}", body.read(struct.calcsize(f"<{form}")))[0])
        elif kind in _DATES:
            fields = struct.unpack("<HBBBBB", _string(body).ljust(7, b"\0")[:7])
            yield "'{:04}-{:02}-{:02} {:02}:{:02}:{:02}'".format(*fields)
        else:
            yield f"'{readable(_string(body))}'"
