"""What a rule may look at besides the CronJob itself."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

from cronproof.linting.runtime.containers import launches_of
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Problem
from cronproof.model.unit import UnitView

if TYPE_CHECKING:
    from cronproof.linting.policy import Policy
    from cronproof.linting.runtime.launch import Launch


class Context:
    __slots__ = ("_job", "_launches", "policy", "unit")

    def __init__(self, job: CronJob, unit: UnitView, policy: "Policy") -> None:
        self._job, self.unit, self.policy = job, unit, policy
        self._launches: list[Launch] | None = None

    @property
    def launches(self) -> list["Launch"]:
        """What each container runs. A job with no neighbours omits those of which nothing is known."""
        if self._launches is None:
            self._launches = launches_of(self._job, self.unit, every=self.unit.has_neighbours)
        return self._launches

    def has(self, subject: str) -> bool:
        """Whether the rules of this subject have anything to look at."""
        if subject == "commands":
            return bool(self.launches)
        return subject != "neighbours" or self.unit.has_neighbours


Check = Callable[[CronJob, Context], Iterable[Problem]]
