"""Something could not be checked, and may or may not be a fault.

A script does not parse, though it has no plain syntax error. Or, with `--cluster`, the user may not read a
kind of object, or what a command needs is not known.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import CronJob
from cronproof.model.problems import Problem

HELP = "to see your rights in the cluster:\n  kubectl auth can-i --list"


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    if reasons := [found.message for found in context.unit.lookups if found.result == "not made"]:
        yield Problem(
            ("metadata", "name"), f"not checked in the cluster: {'; '.join(dict.fromkeys(reasons))}"
        )
    for script in (script for launch in context.launches for script in launch.unparsed):
        from cronproof.shell.errors import syntax_error  # a job without a script needs no parser

        if script.shell == "zsh" or not syntax_error(script.code):
            message = f"{script.name} could not be parsed, so its commands were not checked"
            yield Problem(script.path, message, "check it with the shell itself:\n  sh -n script.sh")
