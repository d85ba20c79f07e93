"""Words follow the script of `sh -c`, and the script never reads them.

Only the first word after `-c` is the script. The rest become `$0`, `$1` and so on, so the program runs
without its options, and a second command never runs.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell import SHELLS
from cronproof.shell.variables import reads_arguments

HARM = Harm.MISTAKE
HELP = 'put the whole command line in one item:\n  command: ["/bin/sh", "-c", "/app/report --once"]'


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    script = launch.inline
    if script is None or script.path == launch.path_of(len(launch.words) - 1):
        return
    if reads_arguments(script.code) or launch.calls_of("getopts", ".", "source"):
        return
    index = next(index for index in range(len(launch.words)) if launch.path_of(index) == script.path) + 1
    extra = launch.words[index:]
    is_a_name = len(extra) == 1 and (
        extra[0] in ("", "-", "--", "_") or extra[0].rpartition("/")[2] in SHELLS
    )
    if not is_a_name:
        message = "only the first item after `-c` is the script, so this one and any after it are dropped"
        yield Problem(launch.path_of(index), message)
