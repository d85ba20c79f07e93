"""A copy of one kind of object, kept current by a watch."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

from cronproof.kube.connection import Connection
from cronproof.kube.watch import watch
from cronproof.model.runs import Object
from cronproof.support.errors import CronproofError

T = TypeVar("T")

WATCH_SECONDS = 10  # short, since only the end of a watch confirms the copy
_LONGEST_PAUSE = 30

log = logging.getLogger("cronproof.exporter")


class Mirror(Generic[T]):
    """`keep` reduces an object to what is needed of it, or to None. It is told if this is a list."""

    def __init__(
        self,
        connection: Connection,
        path: str,
        keep: Callable[[Object, bool], T | None],
        query: Mapping[str, str] = {},
    ) -> None:
        self._connection, self._path, self._keep, self._query = connection, path, keep, query
        self.objects: dict[str, T] = {}
        """By uid."""
        self.confirmed = 0.0
        """When the copy was last known to be current."""

    def run(self, stop: threading.Event) -> None:
        pause = 1.0
        while not stop.is_set():
            try:
                for kind, items in watch(self._connection, self._path, self._query, WATCH_SECONDS):
                    now = time.time()
                    self._apply(kind, items)
                    self.confirmed = now if kind in ("listed", "current") else self.confirmed
                    pause = 1.0 if kind == "current" else pause
                    if stop.is_set():
                        return
            except CronproofError as error:
                log.warning("cannot follow %s: %s", self._path, error)
            except Exception:  # whatever it was, the copy must not stop for good
                log.exception("cannot follow %s", self._path)
            stop.wait(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)

    def _apply(self, kind: str, items: Iterable[Object]) -> None:
        """A list replaces the copy only once it is complete."""
        objects = {} if kind == "listed" else self.objects
        for item in items:
            try:
                uid, kept = item["metadata"]["uid"], self._keep(item, kind == "listed")
            except (ValueError, LookupError, TypeError, OverflowError):  # one object must not hide the others
                log.exception("cannot read %s in %s", item["metadata"].get("name"), self._path)
                continue
            if kept is None or kind == "deleted":
                objects.pop(uid, None)
            else:
                objects[uid] = kept
        self.objects = objects
