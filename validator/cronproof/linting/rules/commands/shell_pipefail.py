"""A shell pipe hides the failure of any stage but its last.

`pg_dump | gzip` succeeds with an empty backup. Pipes in conditions that move no data, after `echo`, ending in
`|| true`, or whose result the script tests are left alone, and so is everything after the script sources a
file. Where the step is a dump or a transfer, and nothing later could notice its failure, the finding is an
error. A dump is also followed into a script that is handed to another shell, as by `kubectl exec` or ssh. A
step that only prepares another, such as `name=$(...)`, and a query whose answer is only filtered, such as
`kubectl get pods | grep Error`, are reported under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.losses import dump_lost_within, that_move_data, worst_of
from cronproof.model.problems import Harm, Problem
from cronproof.shell import SHELLS

HARM = Harm.MISTAKE
HELP = "start the script with this line, under bash or BusyBox's sh:\n  set -eo pipefail"

_HANDS_ON_A_SCRIPT = ("kubectl", "oc", "ssh", "su", *SHELLS)
_UNDER_DASH = "`sh` here has no pipefail, so run the script with bash, and start it with:\n  set -eo pipefail"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for script, faults in launch.faults():
        if pipes := faults.unguarded_pipes + that_move_data(faults.asked_pipes, script, launch):
            culprit, harm, shown = worst_of(pipes, script, launch)
            yield Problem(
                script.path,
                f"without pipefail, the pipe on line {culprit.line} "
                f"of {script.name} can succeed even if {culprit.name} fails",
                _UNDER_DASH if script.shell == "sh" and launch.image.sh == "old-dash" else "",
                shown=shown,
                harm=harm,
            )
    for call in launch.calls_of(*_HANDS_ON_A_SCRIPT):
        if lost := dump_lost_within(call, launch):
            dump, harm = lost
            yield Problem(
                launch.place(call),
                f"`{call.program}`{call.where} starts a shell of its own without pipefail, "
                f"so the pipe there can succeed even if `{dump}` fails",
                "give the option to that shell, since it is not inherited:\n  bash -o pipefail -c '...'",
                harm=harm,
            )
            return
