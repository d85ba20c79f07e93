"""Telling when the workers have finished.

Celery takes a task off its queue before it runs it. So they must also have been quiet for a while.
"""

from collections.abc import Set
from typing import NamedTuple

from cronproof.support.words import listing
from cronproof_e2e.drill.effects import Effects

_QUIET_SECONDS = 0.3


class WorkerActivity(NamedTuple):
    time: float
    backlog: int
    is_busy: bool
    """A thread is not waiting for work. An idle one is so too, for a moment between two polls."""
    effects: Effects
    unread_writes: Set[str]
    """Their shapes, as an idle worker repeats itself."""
    other_writes: Set[str]
    """Those with no effect may be only heartbeats, so these say nothing of how long a task takes."""


class WorkerWait:
    def __init__(self, least_quiet: float, longest_task: float) -> None:
        """With a `least_quiet`, there is time to learn `longest_task`."""
        self.longest_task, self._least_quiet = longest_task, least_quiet
        self.reason = ""
        """Why it is not over."""
        self._last: WorkerActivity | None = None
        self._drained = self._last_news = 0.0

    def is_over(self, now: WorkerActivity) -> bool:
        last, self._last = self._last, now
        if now.backlog or (now.is_busy and not last):
            self.reason = "messages are still queued" if now.backlog else "a task is still under way"
            self._last = None
            return False
        if not last:
            self._drained = self._last_news = now.time
        elif (now.effects, now.unread_writes) != (last.effects, last.unread_writes):
            self._note_work(now, last)
        elif now.other_writes != last.other_writes:
            self._last_news = now.time
        quiet = max(self._least_quiet, _QUIET_SECONDS + 2 * self.longest_task)
        return not now.is_busy and now.time - self._last_news > quiet

    def _note_work(self, now: WorkerActivity, last: WorkerActivity) -> None:
        self._last_news = now.time
        if self._least_quiet:
            self.longest_task = max(self.longest_task, now.time - self._drained)
        if places := sorted({f"{one.source}/{one.collection}" for one in now.effects - last.effects}):
            self.reason = f"they keep changing {listing(places[:3])}; name a heartbeat under `bookkeeping`"
