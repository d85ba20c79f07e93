"""The program in the proxy's Pod. It carries the namespace's connections over one connection to the drill.

This file is sent to the Pod as it is, so it uses only the standard library, and must run on Python 3.9.
"""

from __future__ import annotations

import asyncio
import io
import itertools
import os
import shutil
import socket
import struct
import tarfile
from pathlib import Path
from typing import Any

CONTROL_PORT = 7000
HEADER = struct.Struct("!BII")  # the kind of frame, its channel, and the length of what follows
# From either side: bytes, their end, the end of the connection, and its end with no goodbye.
DATA, EOF, CLOSE, RESET = range(4)
# Orders of the drill, each on a new channel. All but CONNECT are answered with DONE or FAILED.
CONNECT, LISTEN, PROBE, PACK, UNPACK, PING = range(4, 10)
ACCEPTED, DONE, FAILED = range(10, 13)


class Channel(asyncio.Protocol):
    transport: Any = None

    def __init__(self, forwarder: Forwarder, channel: int, port: int = 0) -> None:
        self.forwarder, self.channel, self.port = forwarder, channel, port
        self.early: list[tuple[int, bytes]] = []  # frames that came while it was connecting
        forwarder.connections[channel] = self

    def connection_made(self, transport: Any) -> None:
        self.transport = transport
        if self.port:
            self.forwarder.send(ACCEPTED, self.channel, b"%d" % self.port)
        for frame in self.early:
            self.take(*frame)

    def data_received(self, data: bytes) -> None:
        self.forwarder.send(DATA, self.channel, data)

    def eof_received(self) -> bool:
        self.forwarder.send(EOF, self.channel)
        return True

    def connection_lost(self, error: Exception | None) -> None:
        del self.forwarder.connections[self.channel]
        self.forwarder.send(CLOSE, self.channel)

    def take(self, kind: int, data: bytes) -> None:
        if not self.transport:
            self.early.append((kind, data))
        elif kind == DATA:
            self.transport.write(data)
        elif kind == CLOSE:
            self.transport.close()
        else:
            try:
                if kind == EOF:
                    self.transport.write_eof()
                    return
                linger = struct.pack("ii", 1, 0)
                self.transport.get_extra_info("socket").setsockopt(
                    socket.SOL_SOCKET, socket.SO_LINGER, linger
                )
            except OSError:
                pass  # the other side has gone
            self.transport.abort()


class Forwarder:
    def __init__(self, host: str | None, writer: asyncio.StreamWriter) -> None:
        self.host, self.writer = host, writer
        self.connections: dict[int, Channel] = {}
        self.channels = itertools.count(1, 2)  # the drill's are even
        self.tasks: set[asyncio.Future[None]] = set()

    def send(self, kind: int, channel: int, data: bytes = b"") -> None:
        self.writer.write(HEADER.pack(kind, channel, len(data)) + data)

    def take(self, kind: int, channel: int, data: bytes) -> None:
        if kind < CONNECT:
            if channel in self.connections:
                self.connections[channel].take(kind, data)
            return
        work = (
            self.connect(Channel(self, channel), data) if kind == CONNECT else self.obey(kind, channel, data)
        )
        self.tasks.add(task := asyncio.ensure_future(work))
        task.add_done_callback(self.tasks.discard)

    async def connect(self, connection: Channel, address: bytes) -> None:
        host, port = address.decode().split()
        try:
            await asyncio.get_running_loop().create_connection(lambda: connection, host, int(port))
        except OSError as error:
            connection.connection_lost(error)

    async def obey(self, kind: int, channel: int, data: bytes) -> None:
        orders = {LISTEN: self.listen, PROBE: probe, PACK: pack, UNPACK: unpack, PING: ping}
        try:
            self.send(DONE, channel, await orders[kind](data))
        except Exception as error:
            self.send(FAILED, channel, repr(error).encode())

    async def listen(self, wanted: bytes) -> bytes:
        server = await asyncio.get_running_loop().create_server(
            lambda: Channel(self, next(self.channels), port), self.host, int(wanted)
        )
        port: int = server.sockets[0].getsockname()[1]
        return b"%d" % port


async def ping(_: bytes) -> bytes:
    await asyncio.sleep(0.001)  # for connections that are being accepted
    return b""


async def probe(address: bytes) -> bytes:
    host, port = address.decode().split()
    _, writer = await asyncio.wait_for(asyncio.open_connection(host, int(port)), 2)
    writer.close()
    return b""


async def pack(folder: bytes) -> bytes:
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as tar:
        for name in sorted(os.listdir(folder.decode())):  # noqa: PTH208
            tar.add(Path(folder.decode(), name), name)
    return archive.getvalue()


async def unpack(order: bytes) -> bytes:
    """Make a folder hold just what `pack` found in it."""
    folder, _, archive = order.partition(b"\0")
    for path in Path(folder.decode()).iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
    with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
        tar.extraction_filter = lambda member, _: member  # owners and modes too
        tar.extractall(folder.decode(), numeric_owner=True)
    return b""


async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, host: str | None = None) -> None:
    forwarder = Forwarder(host, writer)
    try:
        while True:
            kind, channel, size = HEADER.unpack(await reader.readexactly(HEADER.size))
            forwarder.take(kind, channel, await reader.readexactly(size))
    except (asyncio.IncompleteReadError, OSError):
        writer.close()


async def main() -> None:
    async def serve_first(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        server.close()  # no Pod but the drill may give orders
        await serve(reader, writer)

    server = await asyncio.start_server(serve_first, port=CONTROL_PORT)
    await asyncio.Event().wait()


if __name__ == "__main__":
    asyncio.run(main())
