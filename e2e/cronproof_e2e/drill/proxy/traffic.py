"""All that one run does to the world outside its Pod: it is recorded, can be held, and springs traps."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NamedTuple

from cronproof_e2e.drill.record import Side, Step

MAX_STEPS = 100_000  # that are recorded of one run
_FIRST_WAIT, _LATER_WAIT, _WAITS = 30, 0.25, 3  # of one run for another, when they go in step


class Hangup(Exception):
    """Closes both sides of a link."""


class JobLink:
    """A connection of the job, or an operation on a file."""

    def __init__(self, traffic: "Traffic", target: str) -> None:
        self.traffic, self.target = traffic, target
        self.unanswered: list[Step] = []
        self.flowing = asyncio.Event()
        self.task = asyncio.current_task()
        self.is_leaving = False
        """The job has closed its side."""
        self.last_words: bytes | None = None
        """What a fault tells the job before it hangs up. With none, the connection is reset."""


Fault = Callable[[JobLink, Step], None]
"""The request or answer is passed on afterwards, unless the fault raises Hangup or stops the link's flow."""


class Trap(NamedTuple):
    """For the `nth` step whose request has the fields of `match`, counted from the trap before it."""

    target: str
    match: Mapping[str, str]
    nth: int
    side: Side
    fault: Fault


class Traffic:
    """Its methods belong to the proxy's event loop. Other threads may read its attributes."""

    def __init__(self, tell: Callable[[], None] = lambda: None) -> None:
        self.steps: list[Step] = []
        self.traps: list[Trap] = []
        self.struck: list[Step] = []
        self.links: set[JobLink] = set()
        self.delay = 0.0
        """Of each answer."""
        self.patience: dict[tuple[str, str], float] = {}
        """By target and shape, how long the first such answer waits for another step to begin beside it."""
        self.is_disk_full = False
        self.partner: Traffic | None = None
        """A run with which it goes in step."""
        self._tell = tell
        self._stops: Callable[[JobLink], bool] = lambda _: False
        self._matches = 0
        self._armed: Step | None = None
        self._seen: set[tuple[str, str]] = set()
        self._last_news = time.monotonic()
        self._waiting: asyncio.Event | None = None
        self._waits_left = _WAITS
        self._overtaken = asyncio.Event()

    def add(self, link: JobLink) -> None:
        self.links.add(link)
        if not self._stops(link):
            link.flowing.set()

    def hold(self, stops: Callable[[JobLink], bool] = lambda _: True) -> None:
        """New links wait too."""
        self._stops = stops
        for link in filter(stops, self.links):
            link.flowing.clear()

    def cut(self) -> None:
        """Close the links that are held, with what they carry."""
        for link in list(filter(self._stops, self.links)):
            self.links.discard(link)
            if link.task:
                link.task.cancel()

    def release(self, delay: float = 0, patience: Mapping[tuple[str, str], float] | None = None) -> None:
        self._stops, self.is_disk_full = lambda _: False, False
        self.delay, self.patience = delay, dict(patience or {})
        for link in self.links:
            link.flowing.set()

    def go_alone(self) -> None:
        self.partner = None
        if self._waiting:
            self._waiting.set()

    def idle_seconds(self) -> float:
        """Since it last did something new. A run that waits for a lock is silent, or repeats itself."""
        return time.monotonic() - self._last_news if self.steps else 0

    async def begin(self, link: JobLink, step: Step) -> None:
        """Returns when the step may be done."""
        if (step.target, step.request.text) not in self._seen or not step.request.text:
            self._seen.add((step.target, step.request.text))
            self._last_news = time.monotonic()
        step.time, step.faults_before = time.time(), len(self.struck)
        if len(self.steps) < MAX_STEPS:
            self.steps.append(step)
        for other in self.links:
            for earlier in other.unanswered[:1]:
                earlier.is_overtaken |= other is not link or earlier.request.channel != step.request.channel
                if earlier.is_overtaken:
                    self._overtaken.set()
        if self.traps and _matches(self.traps[0], step):
            self._matches += 1
            self._armed = step if self._matches == self.traps[0].nth else self._armed
        self.reach(link, step, "request")
        await self._keep_in_step()
        await link.flowing.wait()

    async def linger(self, step: Step) -> None:
        """Returns when the step's answer may be passed on."""
        if self.delay:
            await asyncio.sleep(self.delay)
        if (seconds := self.patience.pop((step.target, step.request.shape), 0)) and not step.is_overtaken:
            self._overtaken.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._overtaken.wait(), seconds)

    def reach(self, link: JobLink, step: Step, side: Side) -> None:
        if step is self._armed and side == self.traps[0].side:
            self._armed, self._matches = None, 0
            self.struck.append(step)
            try:
                self.traps.pop(0).fault(link, step)
            finally:
                self._tell()

    async def _keep_in_step(self) -> None:
        if not (partner := self.partner) or self._waiting:
            return
        if partner._waiting and not partner._waiting.is_set():
            partner._waiting.set()
            return
        self._waiting = asyncio.Event()
        with suppress(TimeoutError):
            await asyncio.wait_for(self._waiting.wait(), _LATER_WAIT if partner.steps else _FIRST_WAIT)
        self._waits_left -= not self._waiting.is_set()
        self._waiting, self.partner = None, self.partner if self._waits_left else None


def _matches(trap: Trap, step: Step) -> bool:
    fields = trap.match.items()
    return step.target == trap.target and all(getattr(step.request, name) == value for name, value in fields)
