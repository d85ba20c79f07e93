"""A shell pipe hides the failure of any stage but its last.

`pg_dump | gzip` succeeds with an empty backup. Pipes in conditions, after `echo`, ending in `|| true`, or
whose result the script tests are left alone, and so is everything after the script sources a file. Where the
step is a dump or a transfer, and nothing later could notice its failure, the finding is an error. A step that
only prepares another, such as `name=$(...)`, and a query whose answer is only filtered, such as
`kubectl get pods | grep Error`, are reported under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.losses import worst_of
from cronproof.model.problems import Harm, Problem

HARM = Harm.MISTAKE
HELP = (
    "turn on pipefail, which bash and BusyBox's sh have:\n"
    '  command: ["/bin/bash", "-euo", "pipefail", "-c", "..."]'
)


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for script, faults in launch.faults():
        if faults.unguarded_pipes:
            culprit, harm, shown = worst_of(faults.unguarded_pipes, script, launch)
            yield Problem(
                script.path,
                f"without pipefail, the pipe on line {culprit.line} "
                f"of {script.name} succeeds even if {culprit.name} fails",
                shown=shown,
                harm=harm,
            )
