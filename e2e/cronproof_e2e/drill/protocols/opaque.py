"""Any other protocol, and any that is encrypted: a call is a turn of the job, answered or not."""

from cronproof_e2e.drill.protocols.base import CONNECT, Answer, Piece, Protocol, Request

_TLS_HANDSHAKE, _HTTP_2 = b"\x16\x03", b"PRI * HTTP/2"


class Opaque(Protocol):
    def __init__(self, is_from_the_start: bool = False) -> None:
        """Otherwise it takes over a connection that began in a protocol which is known."""
        self._has_spoken, self._is_new = False, is_from_the_start

    def take(self, buffer: bytearray) -> Piece:
        if self._has_spoken:
            return Piece(len(buffer))
        hides_http = self._is_new and buffer.startswith((_TLS_HANDSHAKE, _HTTP_2))
        self._has_spoken, self._is_new = True, False
        request = CONNECT if buffer.startswith(_TLS_HANDSHAKE) else Request("", "")
        return Piece(len(buffer), request._replace(may_hide_http=hides_http))

    def answered(self, data: bytes) -> Answer:
        self._has_spoken = False
        return Answer(data)
