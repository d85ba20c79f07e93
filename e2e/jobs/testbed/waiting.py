"""Waiting on a condition."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def until(what: str, probe: Callable[[], T | None], timeout: float = 120, interval: float = 0.05) -> T:
    give_up = time.monotonic() + timeout
    while not (found := probe()):
        if time.monotonic() > give_up:
            raise AssertionError(f"waited {timeout} s for {what}")
        time.sleep(interval)
        interval = min(interval * 1.2, 0.5)
    return found
