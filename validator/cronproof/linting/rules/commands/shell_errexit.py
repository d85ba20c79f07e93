"""A script of several commands hides the failure of any but its last.

`migrate; echo done` always succeeds, and a loop of dumps has the status of its last. Commands that are
followed by `||`, or whose `$?` decides more than what is printed, are left alone. A `#!/bin/sh -e` line has
no effect in `sh -c`. Scripts that are mounted from a ConfigMap in view are read too. Where the step is a dump
or a transfer, and nothing later could notice its failure, the finding is an error. These are reported under
`strict` only: a step that prepares another, such as `mkdir` or `name=$(...)`; one that sweeps up old backups,
logs or finished Pods; one that scales or stops an object as the last command does another; a change to the
cluster, where the script then asks how things stand and can fail; and any in a script whose pipe is already
an error.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.losses import that_move_data, worst_of
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call

HARM = Harm.MISTAKE
HELP = "stop at the first failure:\n  - |\n    set -eu\n    ..."

_APART = "`set -e` does not apply before `&&`, so also give each step a line:\n  set -eu\n  first\n  second"
_WITH_A_TRAP = (
    "start with `set -e`, and move the last command into a trap, so that the sidecar stops all the same:\n"
    "  set -eu\n  trap 'touch /tmp/done' EXIT"
)
_KEEP_GOING = (
    "start with `set -e`; or, to try every step and still fail the run, keep the status:\n"
    "  failed=0\n  work a || failed=1\n  work b || failed=1\n  exit $failed"
)


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for script, faults in launch.faults():
        if hidden := faults.hidden_failures + that_move_data(faults.hidden_by_a_loop, script, launch):
            # `set -e` alone does nothing for a pipe's early stage, which is shell-pipefail's to report.
            piped = set(faults.unguarded_pipes)
            own = [each for each in hidden if each not in piped]
            culprit, harm, shown = worst_of(own or hidden, script, launch)
            # The help of shell-pipefail's error turns on both options.
            is_covered = bool(not harm and piped and worst_of(faults.unguarded_pipes, script, launch).harm)
            yield Problem(
                script.path,
                f"without `set -e`, {script.name} goes on and can succeed "
                f"after {culprit.name} fails on its line {culprit.line}",
                _help(culprit.program, launch, culprit in faults.before_and),
                shown=shown if own and not is_covered else "strict",
                harm=harm,
            )


def _help(program: str, launch: Launch, is_before_and: bool) -> str:
    if launch.calls and _must_run(launch.calls[-1], launch):
        return _WITH_A_TRAP
    if is_before_and:
        return _APART
    return _KEEP_GOING if _is_one_of_a_series(program, launch) else ""


def _must_run(last: Call, launch: Launch) -> bool:
    """It tells a sidecar to stop, and without it the Job would never end."""
    is_a_flag = (last.program == "touch" or last.words[1:2] == ("touch",)) and len(launch.job.containers) > 1
    return is_a_flag or any(word.endswith("quitquitquit") for word in last.words)


def _is_one_of_a_series(program: str, launch: Launch) -> bool:
    """The script only runs one program for several items, which need not wait for each other's success."""
    steps = [call for call in launch.calls if call.script and call.program not in ("", "echo")]
    return len(steps) > 1 and all(call.program == program for call in steps)
