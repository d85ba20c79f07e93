"""Under Replace, a shell as PID 1 swallows SIGTERM.

It neither stops nor passes the signal on, so the old run works on beside the new one until it is killed. A
lone command, `exec`, a trap for TERM, or an init such as tini avoids that. So does bash, from 5.1 on, where
the only work is its last command. Few runs last until they are replaced, so it is reported under `strict`
only.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.facts import programs_that_are
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell import Script
from cronproof.shell.syntax import parse_script

HARM = Harm.MISTAKE
HELP = "let the program take the shell's place:\n  - |\n    set -eu\n    prepare\n    exec /app/job"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    pod = launch.job.pod
    if launch.job.concurrency_policy != "Replace" or pod.get("shareProcessNamespace") or pod.get("hostPID"):
        return
    for script, faults in launch.faults():
        if script.is_pid_1 and faults.swallows_sigterm:
            yield Problem(
                script.path,
                f"{script.shell} as PID 1 ignores SIGTERM, "
                "so under Replace the old run goes on beside the new one",
                shown="never" if _hands_over(script, launch) else "strict",
            )


def _hands_over(script: Script, launch: Launch) -> bool:
    """bash gives way to the last command of `-c`, if that stands alone and no trap is left to run."""
    calls = [call for call in launch.calls if call.script is script]
    if script.shell != "bash" or script.file or not calls:
        return False
    *earlier, last = calls
    brief = programs_that_are("built-in") | {"", "cd", "date", "echo", "export", "set"}
    statement = parse_script(script.code)[-1]
    stands_alone = len(statement.commands) == 1 and statement.commands[0].kind == "simple"
    return (
        stands_alone
        and not (last.redirects or last.is_background)
        and all(call.program in brief for call in earlier)
    )
