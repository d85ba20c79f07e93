"""Under Replace, a shell as PID 1 swallows SIGTERM.

It neither stops nor passes the signal on, so the old run works on beside the new one until it is killed. A
lone command, `exec`, a trap for TERM, or an init such as tini avoids that. A script that only handles
files or calls kubectl or curl ends soon, and a run seldom lasts half a day. Where either keeps it from being
replaced, the finding is reported under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.facts import programs_that_are
from cronproof.linting.runtime.launch import Launch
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
                shown="strict" if _is_brief(launch) else "always",
            )


def _is_brief(launch: Launch) -> bool:
    if launch.job.gaps and launch.job.gaps.shortest >= 43200:
        return True
    runs_a_file = any(call.file for call in launch.calls[1:])
    if runs_a_file or launch.calls_of(*programs_that_are("dumps", "transfers")):
        return False
    return bool(launch.calls_of("kubectl", "oc", "curl", "wget")) or launch.runs_only("local")
