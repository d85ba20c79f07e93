"""The proxy as the drill's threads use it. Its work is done on an event loop of its own."""

import asyncio
import errno
import socket
import ssl
import threading
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from typing import Any, Literal, TypeVar

from cronproof_e2e.drill.proxy import forwarder
from cronproof_e2e.drill.proxy.relay import Destination, LinkRelay
from cronproof_e2e.drill.proxy.streams import LocalStream, Stream, TlsStream, Tunnel, join
from cronproof_e2e.drill.proxy.traffic import Hangup, JobLink, Traffic
from cronproof_e2e.drill.record import Step
from cronproof_e2e.drill.servers.base import Handler, Upstream

T = TypeVar("T")

Caller = Literal["first", "second", "other"]
"""The run that is drilled, a second run beside it, and Pods such as workers, which meet no fault."""
CALLERS: tuple[Caller, ...] = ("first", "second", "other")

_DRAIN_SECONDS, _LINGER_SECONDS = 5, 0.3


class Proxy:
    def __init__(self, connection: socket.socket, tell: Callable[[], None] = lambda: None) -> None:
        """`connection` leads to the forwarder. `tell` is called when a trap is sprung."""
        self._tell = tell
        self.traffic = {caller: Traffic(tell) for caller in CALLERS}
        self.refused_certificate: set[str] = set()
        """The servers whose certificate the job has refused."""
        self._destinations: dict[str, Destination] = {}
        self._tasks: set[asyncio.Future[None]] = set()
        self._loop = asyncio.new_event_loop()
        self._closing = self._loop.create_future()
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()
        self._tunnel = self._wait(self._open(connection))

    @property
    def first(self) -> Traffic:
        return self.traffic["first"]

    @property
    def second(self) -> Traffic:
        return self.traffic["second"]

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.cancel)
        self._thread.join(_DRAIN_SECONDS)

    def listen(self, port: int, caller: Caller, destination: Destination) -> int:
        """On a port of the forwarder's Pod."""

        async def relay(job: Stream, traffic: Traffic) -> None:
            try:
                await LinkRelay(job, destination, traffic).run()
            except ssl.SSLError:
                self.refused_certificate.add(destination.name)

        self._destinations[destination.name] = destination
        return self._wait(
            self._tunnel.listen(port, lambda job: self._spawn(relay(job, self.traffic[caller])))
        )

    async def dial(self, upstream: Upstream) -> Stream:
        stream = (
            LocalStream(*await asyncio.open_connection(upstream.host, upstream.port))
            if upstream.is_local
            else self._tunnel.connect(upstream.host, upstream.port)
        )
        if upstream.is_tls:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
            await (stream := TlsStream(stream, context, is_server=False)).shake_hands()
        return stream

    def serve(self, handler: Handler) -> int:
        async def start() -> int:
            server = await asyncio.start_server(lambda *ends: self._spawn(handler(*ends)), "127.0.0.1")
            self._closing.add_done_callback(lambda _: server.close())
            return int(server.sockets[0].getsockname()[1])

        return self._wait(start())

    def forward(self, host: str, port: int) -> int:
        return self.serve(lambda *ends: join(LocalStream(*ends), self._tunnel.connect(host, port)))

    def probe(self, host: str, port: int) -> bool:
        with suppress(OSError):
            return self.order(forwarder.PROBE, f"{host} {port}".encode()) is not None
        return False

    def order(self, kind: int, data: bytes = b"") -> bytes:
        return self._wait(self._tunnel.order(kind, data))

    def touch_file(self, caller: Caller, step: Step, answer: Callable[[int], None]) -> None:
        """The operation waits for `answer`, which gets 0 or an error's number."""

        async def decide() -> None:
            traffic, error = self.traffic[caller], errno.EIO
            traffic.add(link := JobLink(traffic, step.target))
            try:
                await link.flowing.wait()
                await traffic.begin(link, step)
                error = errno.ENOSPC if traffic.is_disk_full and step.needs_room else 0
            except Hangup:
                error = errno.ENOSPC
            finally:
                traffic.links.discard(link)
                answer(error)

        with suppress(RuntimeError):  # it is closed
            self._loop.call_soon_threadsafe(lambda: self._spawn(decide()))

    def clear(self) -> None:
        """Close the runs' connections, and forget their steps and traps."""

        def clear() -> None:
            for caller in CALLERS[:2]:
                self.traffic[caller].hold()
                self.traffic[caller].cut()
                self.traffic[caller] = Traffic(self._tell)
            self.traffic["other"].steps.clear()

        self.do(clear)

    def do(self, action: Callable[..., T], *arguments: object) -> T:
        """For the methods of `Traffic`."""

        async def call() -> T:
            return action(*arguments)

        return self._wait(call())

    def drain(self) -> None:
        """Wait until the servers have dealt with all that was sent by runs that have ended."""

        async def drain() -> None:
            await self._tunnel.order(forwarder.PING)
            started = time.monotonic()
            while links := [link for link in self.first.links | self.second.links if link.flowing.is_set()]:
                limit = _LINGER_SECONDS if all(link.is_leaving for link in links) else _DRAIN_SECONDS
                if time.monotonic() - started > limit:
                    return
                await asyncio.sleep(0.002)

        self._wait(drain())

    def expire(self, seconds: float) -> int:
        """End the first run's leases that would not outlast so many seconds, and say how many there were."""
        leases = {(step.target, step.request.lease) for step in self.first.steps}
        due = {(to, lease.unlock) for to, lease in leases if lease and 0 < lease.seconds <= seconds}
        return len([self._wait(self._destinations[to].ask(unlock)) for to, unlock in due if unlock])

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:  # it ends the open connections
            runner.run(asyncio.wait([self._closing]))

    async def _open(self, connection: socket.socket) -> Tunnel:
        if connection.family != socket.AF_UNIX:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return Tunnel(*await asyncio.open_connection(sock=connection))

    def _spawn(self, work: Awaitable[None]) -> None:
        self._tasks.add(task := asyncio.ensure_future(work))
        task.add_done_callback(self._tasks.discard)

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()
