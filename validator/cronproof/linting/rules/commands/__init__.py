"""What a container runs: its command line and its shell scripts."""

from collections.abc import Callable, Iterable, Iterator

from cronproof.linting.context import Check, Context
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Problem


def for_each_container(judge: Callable[[Launch], Iterable[Problem]]) -> Check:
    """The check that judges what each container runs, one at a time."""

    def check(job: CronJob, context: Context) -> Iterator[Problem]:
        for launch in context.launches:
            yield from judge(launch)

    return check
