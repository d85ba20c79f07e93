"""Passes TCP on, records the job's calls, and springs a trap at one of them. It knows no one fault.

Orders come as lines of JSON on CONTROL_PORT. Each names a `do_` method.
"""

from __future__ import annotations

import asyncio
import hashlib
import json
import ssl
import tempfile
import time
from contextlib import suppress
from functools import partial
from typing import Any

from .fakes import Fake
from .faults import FAULTS
from .link import Address, Hangup, Lane, Link
from .protocols import protocol_of
from .protocols.base import Protocol, Request
from .protocols.opaque import Opaque

CONTROL_PORT = 7000
MAX_CALLS = 100_000  # that are recorded of one run
_CHUNK = 2**16

Json = dict[str, Any]


class Relay:
    def __init__(self, host: str | None = None) -> None:
        self._host = host
        self.lanes = [Lane(), Lane()]
        self.fakes: dict[str, Fake] = {}
        self.calls: list[Json] = []  # of the first lane
        self.leases: dict[tuple[Address, bytes], float] = {}  # by the server, and what ends the lease there
        self.trap: Json | None = None
        self.struck: Json | None = None
        self._armed: tuple[Json, Json] | None = None  # a call whose answer will spring the trap

    async def do_listen(
        self, port: int, lane: int, service: str, server: Address, certificate: str = ""
    ) -> int:
        """With a certificate and its key, in PEM, the job's side is TLS."""
        tls = None
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            with tempfile.NamedTemporaryFile("w") as file:
                print(certificate, file=file, flush=True)
                tls.load_cert_chain(file.name)
        listener = await asyncio.start_server(
            partial(self._relay, lane, service, (server[0], server[1])), self._host, port, ssl=tls
        )
        return int(listener.sockets[0].getsockname()[1])

    async def do_fake(self, host: str, declaration: Json) -> int:
        """Start a fake on loopback, and return its port."""
        self.fakes[host] = Fake(host, declaration)
        return int(
            (await asyncio.start_server(self.fakes[host].serve, "127.0.0.1")).sockets[0].getsockname()[1]
        )

    async def do_ledger(self) -> Json:
        fakes = self.fakes.values()
        effects = [line for fake in fakes for line in fake.effects.values()]
        return {"effects": effects, "unknown": [line for fake in fakes for line in fake.unknown]}

    async def do_reset(self) -> None:
        for fake in self.fakes.values():
            fake.reset()

    async def do_probe(self, host: str, port: int) -> bool:
        try:
            _, writer = await asyncio.wait_for(asyncio.open_connection(host, port), 2)
        except (OSError, asyncio.TimeoutError):  # noqa: UP041
            return False
        writer.close()
        return True

    async def do_clear(self) -> None:
        """Close every connection, and forget the calls and the trap."""
        for lane in self.lanes:
            lane.hold(None)
            lane.cut()
        self.lanes, self.calls, self.leases = [Lane(), Lane()], [], {}
        self.trap = self.struck = self._armed = None

    async def do_trap(self, trap: Json) -> None:
        """At the `nth` call that has all the fields of `match`, on its request or its answer (`side`)."""
        self.trap = trap

    async def do_cut(self) -> None:
        self.lanes[0].cut()

    async def do_release(self, delay: float) -> None:
        """Let the held traffic go on, each answer `delay` seconds late."""
        self.lanes[0].release(delay)

    async def do_expire(self, seconds: float) -> int:
        """End the run's leases that would not outlast so many seconds, and say how many there were."""
        due = [ending for ending, lease in self.leases.items() if lease <= seconds]
        for server, unlock in due:
            await _ask(server, unlock)
        return len(due)

    async def do_status(self) -> Json:
        second = self.lanes[1]
        return {
            "struck": self.struck,
            "has_leases": bool(self.leases),
            "second_calls": second.count,
            "second_idle": second.idle_seconds(),
        }

    async def do_calls(self) -> list[Json]:
        return self.calls

    async def obey(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        while line := await reader.readline():
            order, arguments = json.loads(line)
            writer.write(json.dumps(await getattr(self, f"do_{order}")(*arguments)).encode() + b"\n")
        writer.close()

    async def _relay(
        self,
        lane: int,
        service: str,
        server: Address,
        from_job: asyncio.StreamReader,
        to_job: asyncio.StreamWriter,
    ) -> None:
        link, writers, pumps = Link(self.lanes[lane], service, server, to_job), [to_job], []
        link.lane.add(link)
        protocols: list[Protocol] = []  # the one that the link speaks, once that is known
        try:
            with suppress(OSError, Hangup, asyncio.CancelledError):
                await link.flowing.wait()
                from_server, to_server = await asyncio.open_connection(*server)
                writers.append(to_server)
                pumps.append(asyncio.ensure_future(self._requests(link, protocols, from_job, to_server)))
                pumps.append(asyncio.ensure_future(self._answers(link, protocols, from_server)))
                await asyncio.gather(*pumps)
        finally:
            link.lane.links.discard(link)
            for pump in pumps:
                pump.cancel()
            for writer in writers:
                writer.close()

    async def _requests(
        self,
        link: Link,
        protocols: list[Protocol],
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
    ) -> None:
        buffer = bytearray()
        while data := await _read(link, reader):
            buffer += data
            protocols[:] = protocols or [protocol_of(data)]
            while buffer:
                try:
                    size, request = protocols[0].take(buffer)
                except Exception:  # whatever the job sends must reach its server
                    protocols[0] = Opaque()
                    continue
                if not size:
                    link.to_job.write(protocols[0].interim(buffer))
                    break
                piece = bytes(buffer[:size])
                del buffer[:size]
                if request:
                    self._record(link, type(protocols[0]).__name__, request, piece)
                await link.flowing.wait()
                writer.write(piece)
                await writer.drain()
        writer.write(buffer)
        writer.write_eof()

    async def _answers(self, link: Link, protocols: list[Protocol], reader: asyncio.StreamReader) -> None:
        while data := await _read(link, reader):
            protocols[:] = protocols or [Opaque()]  # the server speaks first
            protocols[0].answered(data)
            calls, link.unanswered = link.unanswered, []
            for call, request in calls:
                call["is_answered"] = True
                if request.inquiry:
                    call["lease"] = protocols[0].lease_in(await _ask(link.server, request.inquiry))
                if call["lease"]:
                    self.leases.setdefault((link.server, request.unlock), call["lease"])
                if self._armed and self._armed[0] is call:
                    self._spring(link, *self._armed)
            if calls and link.lane.delay:
                await asyncio.sleep(link.lane.delay)
            await link.flowing.wait()
            link.to_job.write(data)
            await link.to_job.drain()
        if not link.to_job.can_write_eof():
            raise Hangup
        link.to_job.write_eof()

    def _record(self, link: Link, protocol: str, request: Request, data: bytes) -> None:
        link.lane.note_request(data)
        if link.lane is not self.lanes[0] or len(self.calls) >= MAX_CALLS:
            return
        call = {
            "service": link.service,
            "protocol": protocol,
            "verb": request.verb,
            "text": request.text[:2000],
            "shape": request.shape
            and hashlib.sha256(request.shape.encode(errors="replace")).hexdigest()[:16],
            "values": [value[:60] for value in request.values[:30]],
            "commits": request.commits,
            "lock": request.lock,
            "lease": request.lease,
            "time": time.time(),
            "is_answered": False,
        }
        self.calls.append(call)
        link.unanswered.append((call, request))
        if (trap := self.trap) and all(call[field] == value for field, value in trap["match"].items()):
            trap["nth"] -= 1
            if not trap["nth"]:
                self.trap = None
                if trap["side"] == "request":
                    self._spring(link, call, trap)
                else:
                    self._armed = call, trap

    def _spring(self, link: Link, call: Json, trap: Json) -> None:
        self.struck, self._armed = call, None
        FAULTS[trap["fault"]](link, trap["options"])


async def _ask(server: Address, request: bytes) -> bytes:
    """On a connection of the proxy's own."""
    reader, writer = await asyncio.open_connection(*server)
    try:
        writer.write(request)
        writer.write_eof()
        return await reader.read()
    finally:
        writer.close()


async def _read(link: Link, reader: asyncio.StreamReader) -> bytes:
    try:
        data = await reader.read(_CHUNK)
    except OSError:
        await link.flowing.wait()  # a server that hangs does not hang up either
        raise
    await link.flowing.wait()
    return data
