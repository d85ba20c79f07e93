"""Redis. The commands that set a connection up are one step, and so is a transaction that is sent whole."""

import math
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from cronproof.support.errors import CronproofError
from cronproof_e2e.drill.items import Item, content
from cronproof_e2e.drill.protocols.base import (
    ACCOUNTS,
    CONNECT,
    LONGEST_LEASE,
    NOTIFICATIONS,
    Lease,
    Piece,
    Protocol,
    Request,
    generalised,
    names_a_lock,
    readable,
)
from cronproof_e2e.drill.servers.base import Port, Server, Site
from cronproof_e2e.drill.servers.task_queues import RECORD_CHANNEL, RECORD_KEYS, UNFINISHED_KEY
from cronproof_e2e.images import Image, redis_image

_PORT, _TIMEOUT = 6379, 120
# Every key of every database, with its type, and what ARGV[1] asks for: its `dump`, or its `members`.
_READ = """
local read = {string = {'GET'}, list = {'LRANGE', 0, -1}, set = {'SMEMBERS'}, hash = {'HGETALL'},
              zset = {'ZRANGE', 0, -1, 'WITHSCORES'}, stream = {'XRANGE', '-', '+'}}
local found = {}
for database in redis.call('INFO', 'keyspace'):gmatch('db(%d+):') do
  redis.call('SELECT', database)
  for _, key in ipairs(redis.call('KEYS', '*')) do
    local kind = redis.call('TYPE', key).ok
    local how = ARGV[1] == 'members' and read[kind] or {'DUMP'}
    local value = redis.call(how[1], key, unpack(how, 2))
    found[#found + 1] = {database, key, kind, redis.call('PTTL', key), value}
    if kind == 'stream' and ARGV[1] == 'members' then
      found[#found + 1] = {database, key, 'groups', -1, redis.call('XINFO', 'GROUPS', key)}
    end
  end
end
return found
"""
_REFILL = """
redis.call('FLUSHALL')
for at = 1, #ARGV, 4 do
  redis.call('SELECT', ARGV[at])
  redis.call('RESTORE', ARGV[at + 1], ARGV[at + 2], ARGV[at + 3])
end
"""
_WAITING = "return tonumber(redis.call('INFO', 'clients'):match('blocked_clients:(%d+)'))"

_SESSION = ("AUTH", "HELLO", "SELECT")
_SET_UP = (*_SESSION, "CLIENT")
_SCRIPTS = ("EVAL", "EVALSHA", "FCALL")
_READS = re.compile(
    r"[HM]?GET|HGETALL|[HSZ]?SCAN|H?EXISTS|P?TTL|[LXZ](?:REV)?RANGE\w*|[HLX]LEN|[SZ]CARD|S\w*MEMBERS?|ZSCORE"
    r"|KEYS|PING|INFO|SCRIPT|WATCH|MULTI"
)
_UNREAD = {"ACL SETUSER": ACCOUNTS, "ACL DELUSER": ACCOUNTS, "SPUBLISH": NOTIFICATIONS}
_SECONDS = {"EX": 1, "PX": 0.001, "EXPIRE": 1, "PEXPIRE": 0.001}


class Redis(Server):
    kind = "redis"
    ports = (Port(_PORT),)
    clock_can_move = can_adopt = True
    workers_keep = RECORD_KEYS
    schemes, tls_schemes, stem, url = "(redis|valkey)s?", "rediss|valkeys", "REDIS|VALKEY", "redis://{}"
    clients = "redis-cli|valkey-cli"
    _client: Any = None
    _most_waiting = 0

    @classmethod
    def image(cls, architecture: str) -> Image:
        return redis_image(architecture)

    def protocol(self, port: int) -> Protocol:
        return RedisProtocol(self.is_started)

    def start(self, site: Site) -> None:
        import redis

        super().start(site)
        self._client = redis.Redis("127.0.0.1", site.forward(_PORT), socket_timeout=_TIMEOUT, protocol=2)
        self._run(_READ, "dump")
        self._subscriber = self._client.pubsub()
        self._published: list[Item] = []
        with self._using():
            with suppress(redis.ResponseError):  # the user's own server may not allow it
                self._client.config_set("client-output-buffer-limit", "pubsub 0 0 0")
            self._subscriber.psubscribe("*")
        self._take_messages()

    def snapshot(self) -> None:
        self._forget_messages()
        keys = self._run(_READ, "dump")
        self._saved = [
            part for database, key, _, ttl, dump in keys for part in (database, key, max(0, ttl), dump)
        ]

    def restore(self) -> None:
        self._run(_REFILL, *self._saved)
        self._forget_messages()

    def items(self) -> Iterator[Item]:
        self._take_messages()
        yield from self._published
        for database, key, kind, ttl, value in self._run(_READ, "members"):
            name = readable(key) if database == b"0" else f"{readable(key)} in database {int(database)}"
            expiry = {"expires": "yes"} if ttl >= 0 else {}
            yield from _items(name, (fields | expiry for fields in _members(kind, value)))

    def backlog(self) -> int:
        return sum(
            len(value)
            for _, key, kind, _, value in self._run(_READ, "members")
            if kind in (b"list", b"hash", b"zset") and UNFINISHED_KEY.fullmatch(key)
        )

    def has_busy_worker(self) -> bool:
        """Sidekiq's work is in no queue while it is done. It shows as a thread that no longer waits."""
        waiting: int = self._run(_WAITING)
        self._most_waiting = max(self._most_waiting, waiting)
        return waiting < self._most_waiting

    def close(self) -> None:
        if self._client:
            self._client.close()

    def _take_messages(self) -> None:
        """What is published is kept nowhere. The answer to a ping comes after all that was before it."""
        with self._using():
            self._subscriber.ping(mark := secrets.token_hex().encode())
            while message := self._subscriber.get_message(timeout=_TIMEOUT):
                if message["type"] == "pong" and message["data"] == mark:
                    return
                if message["type"] == "psubscribe":  # on a new connection, which may have missed the ping
                    self._subscriber.ping(mark)
                elif message["type"] == "pmessage" and not RECORD_CHANNEL.match(message["channel"]):
                    name = f"(published) {readable(message['channel'])}"
                    self._published += _items(name, [{"": content(message["data"])}])
        raise CronproofError(f"cannot read the messages of {self.name}: it does not answer")

    def _forget_messages(self) -> None:
        self._take_messages()
        self._published.clear()

    def _run(self, script: str, *arguments: object) -> Any:
        with self._using():
            return self._client.eval(script, 0, *arguments)

    @contextmanager
    def _using(self) -> Iterator[None]:
        import redis

        try:
            yield
        except redis.RedisError as error:
            raise CronproofError(f"cannot read the keys of {self.name}: {error}") from error


def _items(name: str, members: Iterable[dict[str, str]]) -> Iterator[Item]:
    collection = generalised(name)
    for fields in members:
        yield Item(collection, fields if collection == name else {"name": name, **fields})


def _members(kind: bytes, value: Any) -> Iterator[dict[str, str]]:
    if kind == b"stream":  # an entry's id is a time
        yield from ({"": " ".join(map(content, words))} for _, words in value)
    elif kind == b"groups":
        for group in (dict(zip(words[::2], words[1::2], strict=True)) for words in value):
            yield {"group": readable(group[b"name"]), "unacknowledged": str(group[b"pending"])}
    elif kind in (b"hash", b"zset"):
        names = ("field", "") if kind == b"hash" else ("", "score")
        for pair in zip(value[::2], value[1::2], strict=True):
            yield dict(zip(names, map(content, pair), strict=True))
    else:
        yield from ({"": content(member)} for member in (value if isinstance(value, list) else [value]))


class RedisProtocol(Protocol):
    OPENING = re.compile(rb"\*\d+\r\n\$")

    def __init__(self, accepts_any_login: bool = False) -> None:
        self._accepts_any_login = accepts_any_login
        self._session = b""  # makes another connection reach the same keys
        self._is_new = True
        self._claimed = b""  # by SETNX, which leaves the lease to the next command

    def take(self, buffer: bytearray) -> Piece:
        end, words = _command(buffer, 0)
        if not end:
            return Piece()
        was_new, self._is_new = self._is_new, False
        if _verb(words) in (*_SET_UP, "QUIT"):
            sent = _encoded(_as_default_user(words) if self._accepts_any_login else words)
            self._session += sent if _verb(words) in _SESSION else b""
            return Piece(end, CONNECT if was_new else None, forward=sent)
        commands, last = [words], end
        while _verb(words) == "MULTI" and last and _verb(commands[-1]) != "EXEC":
            last, following = _command(buffer, last)
            commands.append(following)
        if not last or len(commands) == 1:
            return Piece(end, self._request(words))
        inner = [self._request(command) for command in commands]
        request = Request(
            "MULTI",
            "; ".join(one.text for one in inner),
            ";".join(dict.fromkeys(one.shape for one in inner)),
            lease=next((one.lease for one in inner if one.lease), None),
            releases=[name for one in inner for name in one.releases],
        )
        return Piece(last, request)

    def lease_in(self, answer: bytes) -> float:
        milliseconds = re.search(rb"(?:^|\n):(\d+)\r\n\Z", answer)
        return math.ceil(int(milliseconds[1]) / 1000) if milliseconds else 0

    def _request(self, words: list[bytes]) -> Request:
        verb, arguments = _verb(words), [readable(word) for word in words[1:]]
        first = arguments[0] if arguments else ""
        is_script = verb in _SCRIPTS
        shown = ["(a script)", *arguments[2:]] if is_script else arguments
        shape = f"{verb} {first if is_script else generalised(first)}"
        request = Request(verb, " ".join([verb, *shown]), shape, arguments[1:], not _READS.fullmatch(verb))
        if unread := _UNREAD.get(verb) or _UNREAD.get(f"{verb} {first.upper()}"):
            return request._replace(unread=unread)
        if seconds := self._lease(verb, words):
            is_certain = seconds <= LONGEST_LEASE
            return request._replace(
                lease=Lease(first, seconds, self._alone(b"DEL", words[1]), b"", is_certain)
            )
        if is_script and len(words) > 3 and words[2] != b"0":  # as Redlock and Redisson take a lock
            unlock, inquiry = (self._alone(name, words[3]) for name in (b"DEL", b"PTTL"))
            lease = Lease(arguments[2], 0, unlock, inquiry, names_a_lock(arguments[2]))
            return request._replace(lease=lease, releases=[arguments[2]])
        return request._replace(releases=arguments) if verb in ("DEL", "UNLINK") else request

    def _alone(self, verb: bytes, key: bytes) -> bytes:
        """A command for a connection of its own."""
        return self._session + _encoded([verb, key])

    def _lease(self, verb: str, words: list[bytes]) -> float:
        claimed, self._claimed = self._claimed, words[1] if verb == "SETNX" else b""
        options = [readable(word).upper() for word in words[3:]]
        if verb == "SET" and "NX" in options:
            return sum(
                int(options[at + 1]) * _SECONDS[unit] for at, unit in enumerate(options) if unit in _SECONDS
            )
        return int(words[2]) * _SECONDS[verb] if verb in _SECONDS and words[1] == claimed else 0


def _encoded(words: list[bytes]) -> bytes:
    return b"*%d\r\n" % len(words) + b"".join(b"$%d\r\n%b\r\n" % (len(word), word) for word in words)


def _as_default_user(words: list[bytes]) -> list[bytes]:
    """That user takes any password. HELLO has its AUTH after the version."""
    at = 2 * (_verb(words) == "HELLO")
    return [*words[: at + 1], b"default", b"any", *words[at + 3 :]] if _verb(words[at:]) == "AUTH" else words


def _verb(words: list[bytes]) -> str:
    return readable(words[0]).upper() if words else ""


def _command(buffer: bytearray, at: int) -> tuple[int, list[bytes]]:
    """Where the command that starts here ends, and its words; 0 if it is not whole yet."""
    words: list[bytes] = []
    count = None
    while count is None or len(words) < count:
        if (line_end := buffer.find(b"\r\n", at)) < 0:
            return 0, []
        number, at = int(buffer[at + 1 : line_end]), line_end + 2
        if count is None:
            count = number
        else:
            words.append(bytes(buffer[at : at + number]))
            at += number + 2
    return (at, words) if at <= len(buffer) else (0, [])
