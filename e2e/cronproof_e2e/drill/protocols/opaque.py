"""Any other protocol, and any that is encrypted: a call is a turn of the job, answered or not."""

from cronproof_e2e.drill.protocols.base import CONNECT, Answer, Piece, Protocol, Request

_TLS_HANDSHAKE = b"\x16\x03"


class Opaque(Protocol):
    def __init__(self) -> None:
        self._has_spoken = False

    def take(self, buffer: bytearray) -> Piece:
        if self._has_spoken:
            return Piece(len(buffer))
        self._has_spoken = True
        return Piece(len(buffer), CONNECT if buffer.startswith(_TLS_HANDSHAKE) else Request("", ""))

    def answered(self, data: bytes) -> Answer:
        self._has_spoken = False
        return Answer(data)
