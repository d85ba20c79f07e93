"""What a container runs: its command line and its shell scripts."""

from collections.abc import Callable, Iterable

from cronproof.linting.context import Check, Context
from cronproof.linting.runtime.launch import Launch
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Problem


def for_each_container(judge: Callable[[Launch], Iterable[Problem]]) -> Check:
    """The check that judges what each container runs, one at a time."""

    def check(job: CronJob, context: Context) -> list[Problem]:
        problems = []
        for launch in context.launches:
            for problem in judge(launch):
                problems.append(_in_its_script(problem, launch))
        return problems

    return check


def _in_its_script(problem: Problem, launch: Launch) -> Problem:
    """A mounted script is mended once, however many jobs run it."""
    named = {script.file for script in launch.scripts if script.file and script.name in problem.message}
    for call in launch.calls if named else ():
        if call.file and (file := launch.file(call.file)) and file.key in named:
            return problem._replace(mended_in=f"{file.source.kind} {file.source.name}")
    return problem
