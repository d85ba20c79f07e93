"""One connection of the job, passed on piece by piece. It knows no one protocol, and no one fault."""

import asyncio
import ssl
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import NamedTuple

from cronproof_e2e.drill.protocols.base import Answer, Lease, Protocol
from cronproof_e2e.drill.protocols.opaque import Opaque
from cronproof_e2e.drill.proxy.streams import Stream, TlsStream
from cronproof_e2e.drill.proxy.traffic import Hangup, JobLink, Traffic
from cronproof_e2e.drill.record import Step


class Destination(NamedTuple):
    name: str
    protocol: Callable[[bytes], Protocol]
    """By the job's first bytes, which are none if the server speaks first."""
    dial: Callable[[], Awaitable[Stream]]
    tls: Callable[[], ssl.SSLContext]
    is_tls: bool = False

    async def ask(self, request: bytes) -> bytes:
        """On a connection of the proxy's own."""
        stream, answer = await self.dial(), b""
        try:
            stream.write(request)
            stream.write_eof()
            while data := await stream.read():
                answer += data
            return answer
        finally:
            stream.close()


class LinkRelay:
    _server: Stream

    def __init__(self, job: Stream, destination: Destination, traffic: Traffic) -> None:
        self._job, self._destination, self._traffic = job, destination, traffic
        self._link = JobLink(traffic, destination.name)
        self._protocol: Protocol | None = None

    async def run(self) -> None:
        """Raises ssl.SSLError if the job refuses the certificate."""
        link, is_abrupt = self._link, True
        self._traffic.add(link)
        try:
            with suppress(Hangup, ConnectionError):
                await link.flowing.wait()
                if self._destination.is_tls:
                    await self._start_tls()
                self._server = await self._destination.dial()
                await self._pump()
                is_abrupt = False
        finally:
            self._traffic.links.discard(link)
            self._job.write(link.last_words or b"")
            self._job.close(is_abrupt and not link.last_words)

    async def _pump(self) -> None:
        pumps = asyncio.ensure_future(self._requests()), asyncio.ensure_future(self._answers())
        try:
            await asyncio.gather(*pumps)
        finally:
            self._server.close()
            for pump in pumps:
                pump.cancel()

    async def _requests(self) -> None:
        link, buffer = self._link, bytearray()
        while data := await self._job.read():
            await link.flowing.wait()
            buffer += data
            self._protocol = self._protocol or self._destination.protocol(data)
            while buffer:
                try:
                    piece = self._protocol.take(buffer)
                except Exception:  # whatever the job sends must reach its server
                    self._protocol = Opaque()
                    continue
                self._job.write(piece.reply)
                if not piece.size:
                    break
                sent = bytes(buffer[: piece.size]) if piece.forward is None else piece.forward
                del buffer[: piece.size]
                await self._send(sent, piece.request and Step(link.target, piece.request))
                if piece.starts_tls:
                    await self._start_tls(bytes(buffer))
                    buffer.clear()
        await link.flowing.wait()
        link.is_leaving = True
        self._server.write(bytes(buffer))
        self._server.write_eof()

    async def _send(self, data: bytes, step: Step | None) -> None:
        if step:
            await self._traffic.begin(self._link, step)
            self._link.unanswered += [step] * step.request.awaits_answer
        await self._link.flowing.wait()
        self._server.write(data)
        if step:
            self._traffic.reach(self._link, step, "sent")

    async def _answers(self) -> None:
        link = self._link
        while data := await self._server.read():
            await link.flowing.wait()
            self._protocol = self._protocol or self._destination.protocol(b"")
            try:
                answer = self._protocol.answered(data)
            except Exception:
                self._protocol, answer = Opaque(), Answer(data)
            channels = answer.channels
            if steps := [s for s in link.unanswered if channels is None or s.request.channel in channels]:
                await self._traffic.linger(steps[0])
                link.unanswered = [step for step in link.unanswered if step not in steps]
            for step in steps:
                step.is_answered = True
                if (lease := step.request.lease) and lease.inquiry:
                    await self._inquire(step, lease)
                self._traffic.reach(link, step, "answer")
            await link.flowing.wait()
            self._job.write(answer.data)
        await link.flowing.wait()  # a server that hangs does not hang up either
        link.unanswered = []
        self._job.write_eof()

    async def _inquire(self, step: Step, lease: Lease) -> None:
        answer = await self._destination.ask(lease.inquiry)
        seconds = self._protocol.lease_in(answer) if self._protocol else 0
        step.request = step.request._replace(lease=lease._replace(seconds=seconds))

    async def _start_tls(self, early: bytes = b"") -> None:
        secured = TlsStream(self._job, self._destination.tls(), is_server=True, early=early)
        await secured.shake_hands()
        self._job = secured
