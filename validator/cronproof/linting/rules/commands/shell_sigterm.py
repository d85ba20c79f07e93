"""Under Replace, a shell as PID 1 swallows SIGTERM.

It neither stops nor passes the signal on, so the old run works on beside the new one until it is killed. A
lone command, `exec`, a trap for TERM, or an init such as tini avoids that. Unless the script dumps or
transfers data, or runs a file, this is reported under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.losses import moves_data
from cronproof.model.problems import Harm, Problem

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
                shown="always" if _may_run_long(launch) else "strict",
            )


def _may_run_long(launch: Launch) -> bool:
    return any(call.file or moves_data(call) for call in launch.calls if call.script)
