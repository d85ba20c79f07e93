"""A shell pipe hides the failure of any stage but its last.

`pg_dump | gzip` succeeds with an empty backup. Pipes in conditions, after `echo`, or ending in `|| true` are
left alone, and so is everything after the script sources a file.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Harm, Problem

HARM = Harm.MISTAKE
HELP = (
    "use a shell that has pipefail (bash, or BusyBox sh):\n"
    '  command: ["/bin/bash", "-euo", "pipefail", "-c", "..."]'
)


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    for launch in context.launches:
        for script, verdict in launch.verdicts():
            if culprit := verdict.unguarded_pipe:
                yield Problem(
                    script.path,
                    f"without pipefail, the pipe on line {culprit.line} "
                    f"of {script.name} succeeds even if {culprit.name} fails",
                )
