"""All that the job can change: putting it back, and reading the effects."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from cronproof_e2e.drill.effects import IGNORED, EffectLine, Effects, changes, printed, rewritten
from cronproof_e2e.drill.items import Item
from cronproof_e2e.drill.proxy.proxy import Proxy
from cronproof_e2e.drill.servers.base import Server
from cronproof_e2e.drill.spec.drillfile import PodCommand
from cronproof_e2e.drill.spec.subject import Subject
from cronproof_e2e.drill.stage.surroundings import Surroundings
from cronproof_e2e.drill.stage.volumes import Volume
from cronproof_e2e.drill.stage.workers import WorkerActivity, WorkerWait

_SIGN_ON_SECONDS = 2  # Celery looks for other workers for one
_FIRST_QUIET_SECONDS = (5, 3)  # after the first runs, which show how long a worker's task takes


class Data:
    def __init__(
        self,
        subject: Subject,
        around: Surroundings,
        proxy: Proxy,
        servers: Mapping[str, Server],
        volumes: Sequence[Volume],
        namespace: str,
    ) -> None:
        """The snapshot is taken here, after `setup` and one `reset`."""
        self._subject, self._file, self._around, self._proxy = subject, subject.file, around, proxy
        self._servers, self._namespace = list(servers.values()), namespace
        self._stores: list[Server | Volume] = [*self._servers, *volumes]
        self.names = {store.name for store in self._stores}
        """Of the servers and claims that the drill can read by itself."""
        self._first_waits, self._longest_task = iter(_FIRST_QUIET_SECONDS), 0.0
        around.run_all(self._file.reset, subject.slot)
        self._await_workers(_SIGN_ON_SECONDS)
        self._longest_task = 0.0  # signing on was no task
        for store in self._stores:
            store.snapshot()
        self._before = self._saved = self._items()
        self.is_repeatable = True
        """The last whole `reset` left these stores just as the snapshot has them."""

    def reset(self, slot: datetime, by_snapshot: bool = False) -> Effects | None:
        """Returns what `observe` then prints, or None `by_snapshot`, where that is known."""
        self._await_workers()
        for store in self._stores:
            store.restore()
        commands = [one for one in self._file.reset if not (by_snapshot and self._target(one) in self.names)]
        self._around.run_all(commands, slot)
        self._before = self._saved if by_snapshot and not commands else self._items()
        self.is_repeatable = not any(self._changes(self._saved, self._before))
        return None if by_snapshot else self._cleaned(self._printed(slot))

    def effects(self, slot: datetime) -> Effects:
        self._proxy.drain()
        self._await_workers(next(self._first_waits, 0))
        found = Effects([*self._changes(self._before, self._items()), *self._unobserved_writes()])
        return self._cleaned(self._printed(slot) + found)

    def _unobserved_writes(self) -> Iterator[EffectLine]:
        """To a Service that nothing reads. If the job writes to no other, that one passes them on."""
        steps = (*self._proxy.first.steps, *self._proxy.second.steps)
        writes = [step for step in steps if step.request.commits and step.is_answered]
        read = {*self.names, *self._file.bookkeeping, *self._file.workers}
        for command in self._file.observe:
            read |= {*re.findall(r"[-\w]+", command.text), *self._services_of(command)}
        if any(step.target in read for step in writes):
            for target, request in (
                (step.target, step.request) for step in writes if step.target not in read
            ):
                yield EffectLine(
                    f"{target} calls: {request.text}", target, "calls", is_declared=False, is_judged=False
                )

    def _items(self) -> list[list[Item]]:
        return [list(store.items()) for store in self._stores]

    def _changes(self, before: list[list[Item]], after: list[list[Item]]) -> Iterator[EffectLine]:
        for store, old, new in zip(self._stores, before, after, strict=True):
            is_declared = store.name in self._file.fakes
            # No command can print what a server holds that has no Pod.
            is_judged = not self._file.observe or (isinstance(store, Server) and not store.pod_ports())
            for effect in changes(store.name, old, new, self._file.bookkeeping) if old != new else ():
                yield effect._replace(is_declared=is_declared, is_judged=is_judged)

    def _printed(self, slot: datetime) -> Effects:
        outputs = (
            printed(self._around.run_all([one], slot), self._target(one)) for one in self._file.observe
        )
        return sum(outputs, Effects())

    def _services_of(self, command: PodCommand) -> Iterator[str]:
        """Those that lead to the Pod in which it runs."""
        pods = self._around.ready_pods(self._subject.target(command))
        for service in self._subject.services:
            if any(pod in pods for pod in self._around.pods(service.at("spec", "selector") or {})):
                yield service.name

    def _target(self, command: PodCommand) -> str:
        return self._subject.target(command).name

    def _cleaned(self, effects: Effects) -> Effects:
        effects = rewritten(effects, lambda text: text.replace(self._namespace, "<namespace>"))
        for index, pattern in enumerate(self._file.ignore):
            for effect in effects:
                values = effect.text.partition(": ")[2] if effect.collection else effect.text
                if effect.is_judged and _erases(pattern, values):
                    message = "this erases a whole effect; match only the part that varies"
                    raise self._file.error(("ignore", index), message)
            effects = rewritten(effects, lambda text: pattern.sub(IGNORED, text))  # noqa: B023
        return effects

    def _await_workers(self, least_quiet: float = 0) -> None:
        if self._file.workers:
            before, wait = self._items(), WorkerWait(least_quiet, self._longest_task)
            self._around.await_(
                lambda: wait.is_over(self._worker_activity(before)),
                "the workers to drain the queues",
                lambda: wait.reason,
            )
            self._longest_task = wait.longest_task

    def _worker_activity(self, before: list[list[Item]]) -> WorkerActivity:
        """The queues are read first and the effects last, so that no task slips between the two."""
        backlog = sum(server.backlog() for server in self._servers)
        is_busy = any(server.has_busy_worker() for server in self._servers)
        writes = [step for step in self._proxy.traffic["other"].steps if step.request.commits]
        return WorkerActivity(
            time.monotonic(),
            backlog,
            is_busy,
            Effects(self._changes(before, self._items())),
            unread_writes={step.request.shape for step in writes if step.target not in self.names},
            other_writes={step.request.shape for step in writes if step.target in self.names},
        )


def _erases(pattern: re.Pattern[str], values: str) -> bool:
    """What is left of bytes that cannot be read is their size."""
    left = re.sub(
        r"\((?:\w+ )?(?:gzip|bzip2|xz)\)|bytes, SHA-256|(?:expires|access)=\S+|\w+=",
        "",
        pattern.sub("", values),
    )
    return bool(pattern.search(values)) and not re.search(r"\w", left)
