"""Under Replace, a shell as PID 1 swallows SIGTERM.

It neither stops nor passes the signal on, so the old run works on beside the new one until it is killed.
A lone command, `exec`, a trap for TERM, or an init such as tini avoids that.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.MISTAKE
HELP = "let the program take the shell's place:\n  - |\n    set -eu\n    prepare\n    exec /app/job"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for launch in context.launches:
        job = launch.job
        if job.concurrency_policy == "Replace" and not (
            job.pod.get("shareProcessNamespace") or job.pod.get("hostPID")
        ):
            for script, faults in launch.faults():
                if script.is_pid_1 and faults.swallows_sigterm:
                    message = (
                        f"{script.shell} as PID 1 ignores SIGTERM, "
                        "so under Replace the old run goes on beside the new one"
                    )
                    yield Problem(script.path, message)
