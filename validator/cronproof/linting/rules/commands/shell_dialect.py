"""The script uses a feature of bash, but a smaller shell runs it.

`/bin/sh` is dash in Debian and Ubuntu images, and BusyBox's shell in Alpine. Neither has arrays or `<<<`.
dash also lacks `[[` and `source`, and before Debian 13 it had no `pipefail`. A `#!/bin/bash` line has no
effect in `sh -c` or `sh FILE`. The shell of each public image is listed in `policies/images.yaml`. A script
that first tests which shell it has is left alone.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.shell import Script
from cronproof.shell.dialects import first_lacking

HARM = Harm.LIKELY_FAILURE
HELP = 'run it with bash, in an image that has it:\n  command: ["/bin/bash", "-c", "..."]'


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for script in launch.scripts:
        shell = _dialect(script, launch)
        if shell and not _tests_its_shell(launch):
            is_given = shell == "old-dash" and "pipefail" in script.options
            if lacking := ("`pipefail`", 0) if is_given else first_lacking(script.code, shell):
                feature, line = lacking
                name = "BusyBox's shell" if shell == "busybox" else "dash"
                use = f"line {line} of {script.name} uses" if line else "its options ask for"
                yield Problem(
                    script.path, f"`{script.shell}` here is {name}, and {use} {feature}, which it lacks"
                )


def _tests_its_shell(launch: Launch) -> bool:
    tries = (call for call in launch.calls_of("set") if "pipefail" in call.words or call.words[1:] == ("-o",))
    return "BASH_VERSION" in launch.variables.named or any(
        call.is_tested or call.is_captured or call.redirects for call in tries
    )


def _dialect(script: Script, launch: Launch) -> str | None:
    sh = launch.image.sh
    if script.shell == "sh" or (script.shell == "dash" and sh.endswith("dash")):
        return sh if sh in ("busybox", "dash", "old-dash") else None
    return {"ash": "busybox", "dash": "dash"}.get(script.shell)
