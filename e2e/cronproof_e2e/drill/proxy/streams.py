"""Connections as the proxy uses them: through the forwarder, on this machine, and with TLS on top."""

import asyncio
import itertools
import ssl
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress

from cronproof.support.errors import CronproofError
from cronproof_e2e.drill.proxy import forwarder as frames

_CHUNK = 2**16


class Stream(ABC):
    @abstractmethod
    async def read(self) -> bytes:
        """Empty at the end, however that came."""

    @abstractmethod
    def write(self, data: bytes) -> None: ...

    @abstractmethod
    def write_eof(self) -> None: ...

    @abstractmethod
    def close(self, abruptly: bool = False) -> None: ...


class LocalStream(Stream):
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def read(self) -> bytes:
        with suppress(OSError):
            return await self._reader.read(_CHUNK)
        return b""

    def write(self, data: bytes) -> None:
        if not self._writer.is_closing():
            self._writer.write(data)

    def write_eof(self) -> None:
        with suppress(OSError):
            self._writer.write_eof()

    def close(self, abruptly: bool = False) -> None:
        self._writer.close()


class TunnelStream(Stream):
    def __init__(self, tunnel: "Tunnel", number: int) -> None:
        self._tunnel, self._number = tunnel, number
        self.received = asyncio.Queue[bytes]()
        tunnel.streams[number] = self

    async def read(self) -> bytes:
        return await self.received.get()

    def write(self, data: bytes) -> None:
        if data:
            self._tunnel.send(frames.DATA, self._number, data)

    def write_eof(self) -> None:
        self._tunnel.send(frames.EOF, self._number)

    def close(self, abruptly: bool = False) -> None:
        if self._tunnel.streams.pop(self._number, None):
            self._tunnel.send(frames.RESET if abruptly else frames.CLOSE, self._number)


class TlsStream(Stream):
    """`read` raises ssl.SSLError. The first reads make the handshake."""

    def __init__(self, plain: Stream, context: ssl.SSLContext, is_server: bool, early: bytes = b"") -> None:
        self._plain, self._incoming, self._outgoing = plain, ssl.MemoryBIO(), ssl.MemoryBIO()
        self._tls = context.wrap_bio(self._incoming, self._outgoing, server_side=is_server)
        self._incoming.write(early)

    async def shake_hands(self) -> None:
        while True:
            try:
                return self._tls.do_handshake()
            except ssl.SSLWantReadError:
                if not await self._exchange():
                    raise ConnectionResetError from None
            finally:
                self._flush()

    async def read(self) -> bytes:
        while True:
            try:
                return self._tls.read(_CHUNK)
            except ssl.SSLWantReadError:
                if not await self._exchange():
                    return b""
            except ssl.SSLError:
                return b""

    def write(self, data: bytes) -> None:
        with suppress(ssl.SSLError):
            self._tls.write(data)
        self._flush()

    def write_eof(self) -> None:
        with suppress(ssl.SSLError):  # it need not wait for the other side's goodbye
            self._tls.unwrap()
        self._flush()
        self._plain.write_eof()

    def close(self, abruptly: bool = False) -> None:
        self._plain.close(abruptly)

    def _flush(self) -> None:
        self._plain.write(self._outgoing.read())

    async def _exchange(self) -> bool:
        self._flush()
        return bool(self._incoming.write(await self._plain.read()))


class Tunnel:
    """The drill's end of the connection to the forwarder."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self.streams: dict[int, TunnelStream] = {}
        self._accepts: dict[int, Callable[[Stream], None]] = {}
        self._orders: dict[int, asyncio.Future[bytes | OSError]] = {}
        self._channels = itertools.count(2, 2)
        self._receiver = asyncio.ensure_future(self._receive())

    def send(self, kind: int, channel: int, data: bytes = b"") -> None:
        if not self._writer.is_closing():
            self._writer.write(frames.HEADER.pack(kind, channel, len(data)) + data)

    def connect(self, host: str, port: int) -> Stream:
        """One that is refused just ends."""
        self.send(frames.CONNECT, channel := next(self._channels), f"{host} {port}".encode())
        return TunnelStream(self, channel)

    async def listen(self, port: int, accept: Callable[[Stream], None]) -> int:
        port = int(await self.order(frames.LISTEN, b"%d" % port))
        self._accepts[port] = accept
        return port

    async def order(self, kind: int, data: bytes = b"") -> bytes:
        """Raises OSError if the forwarder could not do it."""
        done = self._orders[channel := next(self._channels)] = asyncio.get_running_loop().create_future()
        self.send(kind, channel, data)
        await asyncio.wait([done, self._receiver], return_when=asyncio.FIRST_COMPLETED)
        if not done.done():
            raise CronproofError("lost the connection to the drill's proxy")
        if isinstance(outcome := done.result(), OSError):
            raise outcome
        return bytes(outcome)

    async def _receive(self) -> None:
        try:
            with suppress(asyncio.IncompleteReadError, OSError):
                while True:
                    kind, channel, size = frames.HEADER.unpack(
                        await self._reader.readexactly(frames.HEADER.size)
                    )
                    self._take(kind, channel, await self._reader.readexactly(size))
        finally:
            self._writer.close()

    def _take(self, kind: int, channel: int, data: bytes) -> None:
        if kind == frames.ACCEPTED:
            self._accepts[int(data)](TunnelStream(self, channel))
        elif kind in (frames.DONE, frames.FAILED):
            self._orders.pop(channel).set_result(data if kind == frames.DONE else OSError(data.decode()))
        elif stream := self.streams.get(channel):
            stream.received.put_nowait(data)


async def join(one: Stream, other: Stream) -> None:
    """Pass bytes on, both ways, to their end."""

    async def copy(source: Stream, target: Stream) -> None:
        while data := await source.read():
            target.write(data)
        target.write_eof()

    try:
        await asyncio.gather(copy(one, other), copy(other, one))
    finally:
        one.close()
        other.close()
