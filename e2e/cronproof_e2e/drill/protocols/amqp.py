"""AMQP 0-9-1, read with pamqp. A publish is answered only on a channel that has asked for confirms."""

import re
from dataclasses import dataclass
from typing import Any

from cronproof_e2e.drill.protocols.base import (
    CONNECT,
    Answer,
    Piece,
    Protocol,
    Request,
    generalised,
    readable,
)

_METHOD, _HEADER, _BODY = 1, 2, 3
_NO_STEPS = (
    "Connection.StartOk",
    "Connection.TuneOk",
    "Channel.Open",
    "Basic.Qos",
    "Confirm.Select",
    "Tx.Select",
)
_UNASKED = (b"\0\x3c\0\x3c", b"\0\x0a\0\x3c", b"\0\x0a\0\x3d")  # Deliver, Blocked and Unblocked
_CHANGE_NOTHING = ("Channel.Close", "Connection.Close", "Basic.Cancel")


@dataclass
class _Publish:
    address: str
    size: int = -1  # until its header
    body: bytes = b""
    task: str = ""


class AmqpProtocol(Protocol):
    OPENING = re.compile(rb"AMQP\0\0\x09\x01")

    def __init__(
        self, declared: set[tuple[str, str]] | None = None, consumed: set[str] | None = None
    ) -> None:
        """The sets are those of the drill's own broker. One of the user's is left as it is."""
        self._is_own, self._declared = declared is not None, set() if declared is None else declared
        self._consumed = set() if consumed is None else consumed
        self._confirmed: set[int] = set()
        self._publishing: dict[int, _Publish] = {}
        self._answer = bytearray()

    def take(self, buffer: bytearray) -> Piece:
        from pamqp import frame

        if buffer.startswith(b"A"):
            return Piece(8 * (len(buffer) >= 8))
        if not (data := _whole(buffer)):
            return Piece()
        size, channel, found = frame.unmarshal(data)
        if data[0] == _METHOD:
            return self._method(size, channel, found)
        if not (publish := self._publishing.get(channel)):
            return Piece(size)
        if data[0] == _HEADER:
            publish.size, publish.task = (
                found.body_size,
                str((found.properties.headers or {}).get("task", "")),
            )
        elif data[0] == _BODY:
            publish.body += found.value
        if len(publish.body) != publish.size:
            return Piece(size)
        del self._publishing[channel]
        subject, body = f"publish to {publish.address} {publish.task}".strip(), readable(publish.body)
        shape, awaits = generalised(f"{subject} {body}"), channel in self._confirmed
        return Piece(size, Request("publish", f"{subject} {body}", shape, [body], True, awaits, channel))

    def answered(self, data: bytes) -> Answer:
        self._answer += data
        frames = []
        while found := _whole(self._answer):
            del self._answer[: len(found)]
            frames.append(found)
        replies = (found for found in frames if found[0] == _METHOD and found[7:11] not in _UNASKED)
        return Answer(b"".join(frames), {int.from_bytes(found[1:3]) for found in replies})

    def _method(self, size: int, channel: int, method: Any) -> Piece:
        name, forward = method.name, self._rewritten(channel, method) if self._is_own else None
        if name == "Basic.Publish":
            self._publishing[channel] = _Publish(
                "/".join(filter(None, (method.exchange, method.routing_key)))
            )
        elif name == "Confirm.Select":
            self._confirmed.add(channel)
        elif name == "Channel.Open":
            self._confirmed.discard(channel)
        elif name == "Basic.Consume":
            self._consumed.add(method.queue)
        if name == "Connection.Open":
            return Piece(size, CONNECT._replace(channel=0), forward=forward)
        if name in (*_NO_STEPS, "Basic.Publish") or name.endswith("Ok"):
            return Piece(size, forward=forward)
        subject = next(filter(None, (getattr(method, key, "") for key in ("queue", "exchange"))), "")
        text = f"{name.lower()} {subject}".strip()
        tag = [str(method.delivery_tag)] if hasattr(method, "delivery_tag") else []
        awaits = method.synchronous and not getattr(method, "nowait", False)
        commits = name not in _CHANGE_NOTHING
        request = Request(
            name.lower(), " ".join([text, *tag]), generalised(text), tag, commits, awaits, channel
        )
        return Piece(size, request, forward=forward)

    def _rewritten(self, channel: int, method: Any) -> bytes | None:
        """With guest's login, and after declaring what an absent consumer would have declared."""
        from pamqp import commands, frame

        first = []
        match method.name:
            case "Connection.StartOk":
                method.mechanism, method.response = "PLAIN", "\0guest\0guest"
            case "Connection.Open":
                method.virtual_host, method.insist = "/", False
            case "Queue.Declare" if not method.passive:
                self._declared.add(("queue", method.queue))
                return None
            case "Exchange.Declare" if not method.passive:
                self._declared.add(("exchange", method.exchange))
                return None
            case "Basic.Publish":
                key = ("exchange", method.exchange) if method.exchange else ("queue", method.routing_key)
                if key in self._declared or not key[1] or key[1].startswith("amq."):
                    return None
                self._declared.add(key)
                options: dict[str, Any] = {key[0]: key[1], "durable": True, "nowait": True}
                first = [(commands.Exchange if method.exchange else commands.Queue).Declare(**options)]
            case _:
                return None
        return b"".join(frame.marshal(one, channel) for one in (*first, method))


def _whole(buffer: bytearray) -> bytes:
    size = int.from_bytes(buffer[3:7]) + 8
    return bytes(buffer[:size]) if len(buffer) >= size else b""
