"""Spread batches over the cores, keeping their order."""

import gc
import os
import signal
import sys
from collections.abc import Iterator, Sequence

from cronproof.inputs.reading.stream import merge_conflict, pieces
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.source import Source
from cronproof.linting.batch import Batch, BatchResult, lint_batch
from cronproof.linting.settings import Policies, Settings
from cronproof.secrets.known import KnownValues, inherit, remembered
from cronproof.support.errors import CronproofError

BATCH_BYTES = 200_000
_LEAST_BATCHES_FOR_WORKERS = 4  # below this, starting workers costs more than it saves
_FORKS = sys.platform == "linux"

_worker_policies: Policies
_inherited: Sequence[Batch]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def batches_of(sources: Sequence[Source]) -> list[Batch]:
    """The same batches for any number of cores, so that the output is the same too."""
    batches: list[Batch] = []
    current: list[Source] = []
    size = 0
    for source in sources:
        for part in _cut(source) if source.size > 2 * BATCH_BYTES else (source,):
            current.append(part)
            size += max(part.size, 500)
            if size >= BATCH_BYTES:
                batches.append(Batch(len(batches), current))
                current, size = [], 0
    return [*batches, Batch(len(batches), current)] if current else batches


def _cut(source: Source) -> list[Source]:
    try:
        text = source.read()
    except ReadError as error:
        return [source._replace(error=(error.rule, str(error), error.position), size=0)]
    if merge_conflict(text):
        return [source]
    return [
        source._replace(text=part, first_line=line, size=len(part))
        for part, line in pieces(text, BATCH_BYTES)
    ]


def run_batches(batches: Sequence[Batch], policies: Policies, jobs: int) -> Iterator[BatchResult]:
    if jobs < 2 or len(batches) < _LEAST_BATCHES_FOR_WORKERS:
        yield from (lint_batch(batch, policies) for batch in batches)
        return
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor

    # A forked worker has the batches in memory, so it is sent only an index. It also knows what is secret.
    given = (policies.settings, batches, None) if _FORKS else (policies.settings, (), remembered())
    context = multiprocessing.get_context("fork" if _FORKS else "spawn")
    pool = ProcessPoolExecutor(min(jobs, len(batches)), context, _start_worker, given)
    try:
        # Stopped while it starts its workers, a pool never dismisses them, and Python waits for them.
        try:
            _hold_signals(True)
            results = pool.map(_work, range(len(batches)) if _FORKS else batches)
        finally:
            _hold_signals(False)
        yield from results
    except BrokenExecutor as error:
        raise CronproofError("a worker process died, perhaps for lack of memory; try --jobs 1") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _hold_signals(is_held: bool) -> None:
    if sys.platform != "win32":
        how = signal.SIG_BLOCK if is_held else signal.SIG_UNBLOCK
        signal.pthread_sigmask(how, (signal.SIGINT, signal.SIGTERM))


def _start_worker(settings: Settings, inherited: Sequence[Batch], secrets: KnownValues | None) -> None:
    import threading

    global _worker_policies, _inherited
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _hold_signals(False)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _worker_policies, _inherited = Policies(settings), inherited
    if secrets:
        inherit(secrets)
    gc.freeze()
    gc.set_threshold(500_000)  # a batch makes much data, and next to no cycles


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers, and they would wait for work for ever."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(batch: Batch | int) -> BatchResult:
    return lint_batch(_inherited[batch] if isinstance(batch, int) else batch, _worker_policies)
