"""The script throws away the result of its last piece of work.

After `work || true` the run succeeds whatever happens. So it does after `work &` with no `wait $!`, after
`set +e`, an `if` whose branches only print, a loop whose tries run out, and `dump && upload; echo done`,
since `set -e` does not apply before `&&`. A step that is tolerated after other work is left alone, since it
may be a clean-up, unless it is the script's only dump, or the upload of a file that is then deleted. Where
the last work is a dump or a transfer, the finding is an error. A request or a pruning that the script
tolerates with `||` is reported under `strict` only.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.losses import (
    is_the_whole_job,
    that_keep_data_safe,
    tolerated_upload,
    tolerated_work,
    worst_of,
)
from cronproof.linting.runtime.steps import dumps, prunes, sends_a_file
from cronproof.model.problems import Harm, Problem
from cronproof.shell.analysis import Culprit
from cronproof.shell.calls import Call

HARM = Harm.MISTAKE
HELP = 'keep the failure:\n  /app/report || { echo "report failed"; exit 1; }'

_HOW = {
    "background": "runs in the background, and nothing waits for its result",
    "fallback": "is followed by `||` and a command that succeeds",
    "and-list": "is followed by `&&`, where `set -e` does not apply",
    "errexit-off": "runs after `set +e`, and nothing reads its result",
    "trap": "has its result replaced by a trap that exits with 0",
}


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for script, faults in launch.faults():
        if not is_the_whole_job(script, launch) or launch.container.is_init:
            continue
        if faults.discarded:
            culprit, how = faults.discarded
            message = f"{culprit.name} on line {culprit.line} of {script.name} {_HOW[how]}"
            is_best_effort = how == "fallback" and any(
                prunes(call) or (call.program in ("curl", "wget") and not sends_a_file(call))
                for call in launch.calls_of(culprit.program)
                if call.line == culprit.line
            )
            yield Problem(
                script.path,
                f"{message}, so the run succeeds if it fails",
                shown="strict" if is_best_effort else "always",
                harm=worst_of([culprit], script, launch).harm,
            )
        elif announced := that_keep_data_safe(faults.only_announced, script, launch):
            message = f"{announced[0].name} on line {announced[0].line} of {script.name} {_HOW['and-list']}"
            harm = worst_of(announced[:1], script, launch).harm
            yield Problem(script.path, f"{message}, so the script goes on if it fails", harm=harm)
        elif work := tolerated_work(script, launch):
            lost = "no backup" if dumps(work) else "its work undone"
            yield Problem(script.path, f"{_unheard(work)}, so it can succeed with {lost}")
        elif upload := tolerated_upload(script, launch):
            yield Problem(
                script.path, f"{_unheard(upload)}, and the file that it was to send is then deleted"
            )


def _unheard(call: Call) -> str:
    return f"nothing fails the run when {Culprit(call.line, call.program).name}{call.where} does"
