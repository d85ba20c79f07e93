"""What a drill knows of a Job that is being run."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime

from cronproof.model.cronjob import CronJob
from cronproof.model.slots import job_name
from cronproof_e2e.clusters import Namespace, Object
from cronproof_e2e.drill.record import Attempt
from cronproof_e2e.drill.results import Log
from cronproof_e2e.drill.runners.agent import AgentClient
from cronproof_e2e.drill.runners.watch import Watch

ROLE = "cronproof/role"
KILLED = 137


@dataclass(frozen=True)
class Venue:
    """Where Jobs run."""

    namespace: Namespace
    watch: Watch
    cronjob: CronJob
    """As the cluster holds it, with its defaults, and with the proxy in front of its servers."""
    zone: str
    second_addresses: Mapping[str, str]
    """For each of the proxy's addresses, the one at which it takes a second run's calls."""
    agent: AgentClient | None
    timeout: float

    def as_second(self, pod: Object) -> Object:
        text = re.sub(
            r"\d+(?:\.\d+){3}|\b[0-9a-f]+(?::[0-9a-f]*){2,7}",
            lambda m: self.second_addresses.get(m[0], m[0]),
            json.dumps(pod),
        )
        return dict(json.loads(text))


def has_shares(cronjob: CronJob) -> bool:
    """Whether one Pod's success stands for only a part of the work."""
    return max(cronjob.parallelism, cronjob.completions or 1) > 1


class JobRun(ABC):
    """One Job of the CronJob. It starts at once, and each retry waits for `retry`."""

    def __init__(self, venue: Venue, slot: datetime, note: Callable[[str], None]) -> None:
        self._venue, self._note = venue, note
        self.name = job_name(venue.cronjob.name, slot)
        self.has_shares = has_shares(venue.cronjob)
        self.is_complete = False
        self.gave_up = ""
        """Why there will be no more retries, in the Job controller's word."""
        note(f"Job {self.name} is created for the slot {slot:%Y-%m-%d %H:%M} UTC")

    @property
    @abstractmethod
    def attempts(self) -> Sequence[Attempt]:
        """Those that have ended, but for shares that succeeded."""

    @property
    @abstractmethod
    def is_running(self) -> bool: ...

    @property
    def is_over(self) -> bool:
        return self.is_complete or bool(self.gave_up)

    @property
    def has_ended_once(self) -> bool:
        return bool(self.attempts) or self.is_over

    @property
    def ending(self) -> str:
        failures = (attempt.ending for attempt in self.attempts if attempt.code != 0)
        return next(failures, "succeeded" if self.is_complete else "lost its Pod")

    @abstractmethod
    def attend(self) -> None:
        """Do what is due. It must be called again and again while the Job runs."""

    @abstractmethod
    def retry(self, at_once: bool) -> None:
        """Let the attempts that have ended be replaced, with or without the back-off."""

    @abstractmethod
    def kill(self) -> bool:
        """Kill all that works in the Pod, as the loss of its node would. False if nothing does."""

    @abstractmethod
    def evict(self) -> bool:
        """Returns once the Pod has had SIGTERM. False if none is running."""

    @abstractmethod
    def frozen(self) -> AbstractContextManager[None]:
        """Where the cluster cannot freeze a container, this does nothing."""

    @abstractmethod
    def start_second(self) -> None:
        """A Pod that cannot be told from the Job's, as when a lost node goes on running the first."""

    @property
    @abstractmethod
    def has_second_started(self) -> bool: ...

    @property
    @abstractmethod
    def second(self) -> Attempt | None:
        """Once it has ended."""

    @abstractmethod
    def logs(self) -> Iterator[Log]:
        """They may hold secrets."""

    @abstractmethod
    def remove(self) -> None:
        """Returns when none of its processes can touch the data."""

    def wait(self, test: Callable[[], object], seconds: float | None = None) -> bool:
        def attended() -> bool:
            self.attend()
            return bool(test())

        return bool(self._venue.watch.wait(attended, self._venue.timeout if seconds is None else seconds))
