"""The job's connections, and the lanes that they come by: one for the run, one for a second run."""

from __future__ import annotations

import asyncio
import time
from typing import Any

from .protocols.base import Request

Address = tuple[str, int]


class Hangup(Exception):
    """Closes both sides of a link."""


class Link:
    """A connection of the job, and ours to the server."""

    def __init__(self, lane: Lane, service: str, server: Address, to_job: asyncio.StreamWriter) -> None:
        self.lane, self.service, self.server, self.to_job = lane, service, server, to_job
        self.unanswered: list[tuple[dict[str, Any], Request]] = []
        self.flowing = asyncio.Event()
        self.task = asyncio.current_task()


class Lane:
    def __init__(self) -> None:
        self.links: set[Link] = set()
        self.delay = 0.0
        self.count = 0
        self._caught: set[Link] = set()
        self._is_held = False
        self._only: str | None = None
        self._seen: set[int] = set()
        self._last_news = time.monotonic()

    def add(self, link: Link) -> None:
        self.links.add(link)
        if not self._stops(link):
            link.flowing.set()

    def hold(self, only: str | None) -> None:
        """New connections wait too."""
        self._is_held, self._only = True, only
        self._caught = set(filter(self._stops, self.links))
        for link in self._caught:
            link.flowing.clear()

    def cut(self) -> None:
        """Close the connections that the hold caught, with what they carry."""
        for link in self._caught:
            if link.task:
                link.task.cancel()
        self.links -= self._caught
        self._caught = set()

    def release(self, delay: float = 0) -> None:
        self._is_held, self._caught, self.delay = False, set(), delay
        for link in self.links:
            link.flowing.set()

    def note_request(self, data: bytes) -> None:
        self.count += 1
        if hash(data) not in self._seen:
            self._seen.add(hash(data))
            self._last_news = time.monotonic()

    def idle_seconds(self) -> float:
        """Since it last asked something new. A run that waits for a lock is silent, or repeats itself."""
        return time.monotonic() - self._last_news if self.count else 0

    def _stops(self, link: Link) -> bool:
        return self._is_held and self._only in (None, link.service)
