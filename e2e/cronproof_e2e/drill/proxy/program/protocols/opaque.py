"""Any other protocol, and any that is encrypted: a call is a turn of the job and one of the server."""

from __future__ import annotations

from .base import CONNECT, Protocol, Request

_TLS_HANDSHAKE = b"\x16\x03"


class Opaque(Protocol):
    def __init__(self) -> None:
        self._awaits_answer = False

    def take(self, buffer: bytearray) -> tuple[int, Request | None]:
        if self._awaits_answer:
            return len(buffer), None
        self._awaits_answer = True
        return len(buffer), CONNECT if buffer.startswith(_TLS_HANDSHAKE) else Request("", "")

    def answered(self, data: bytes) -> None:
        self._awaits_answer = False
