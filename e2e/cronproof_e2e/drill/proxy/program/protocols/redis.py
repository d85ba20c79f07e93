"""Redis commands. Those that set a connection up are one step, and so is a transaction that is sent whole."""

from __future__ import annotations

import math
import re

from .base import CONNECT, Protocol, Request, generalised, readable

_SESSION = ("AUTH", "HELLO", "SELECT")
_SET_UP = (*_SESSION, "CLIENT")
_SCRIPTS = ("EVAL", "EVALSHA", "FCALL")
_READS = re.compile(
    r"[HM]?GET|HGETALL|[HSZ]?SCAN|H?EXISTS|P?TTL|[LXZ](?:REV)?RANGE\w*|[HLX]LEN|[SZ]CARD|S\w*MEMBERS?|ZSCORE"
    r"|KEYS|PING|INFO|SCRIPT|WATCH|MULTI|QUIT"
)
_SECONDS = {"EX": 1, "PX": 0.001, "EXPIRE": 1, "PEXPIRE": 0.001}


class Redis(Protocol):
    OPENING = re.compile(rb"\*\d+\r\n\$")

    def __init__(self) -> None:
        self._session = b""  # makes another connection reach the same keys
        self._is_new = True
        self._claimed = b""  # by SETNX, which leaves the lease to the next command

    def take(self, buffer: bytearray) -> tuple[int, Request | None]:
        end, words = _command(buffer, 0)
        if not end:
            return 0, None
        was_new, self._is_new = self._is_new, False
        if _verb(words) in _SET_UP:
            self._session += buffer[:end] if _verb(words) in _SESSION else b""
            return end, CONNECT if was_new else None
        commands, last = [words], end
        while _verb(words) == "MULTI" and last and _verb(commands[-1]) != "EXEC":
            last, following = _command(buffer, last)
            commands.append(following)
        if not last or len(commands) == 1:
            return end, self._request(words)
        inner = [self._request(command) for command in commands]
        text, shape = (
            "; ".join(one.text for one in inner),
            ";".join(dict.fromkeys(one.shape for one in inner)),
        )
        return last, max(inner, key=lambda one: one.lease)._replace(
            verb="MULTI", text=text, shape=shape, commits=True
        )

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
        if lease := self._lease(verb, words):
            return request._replace(lock=first, lease=lease, unlock=self._alone(b"DEL", words[1]))
        if is_script and len(words) > 3 and words[2] != b"0":  # as Redlock and Redisson take a lock
            unlock, inquiry = (self._alone(name, words[3]) for name in (b"DEL", b"PTTL"))
            return request._replace(lock=arguments[2], unlock=unlock, inquiry=inquiry)
        return request

    def _alone(self, verb: bytes, key: bytes) -> bytes:
        """A command for a connection of its own."""
        return self._session + b"*2\r\n$%d\r\n%b\r\n$%d\r\n%b\r\n" % (len(verb), verb, len(key), key)

    def _lease(self, verb: str, words: list[bytes]) -> float:
        claimed, self._claimed = self._claimed, words[1] if verb == "SETNX" else b""
        options = [readable(word).upper() for word in words[3:]]
        if verb == "SET" and "NX" in options:
            return sum(
                int(options[at + 1]) * _SECONDS[unit] for at, unit in enumerate(options) if unit in _SECONDS
            )
        return int(words[2]) * _SECONDS[verb] if verb in _SECONDS and words[1] == claimed else 0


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
