"""The script uses a feature of bash, but a smaller shell runs it.

`/bin/sh` is dash in Debian and Ubuntu images, and BusyBox's shell in Alpine. Neither has arrays or `<<<`.
dash also lacks `[[` and `source`, and before Debian 13 it had no `pipefail`. A `#!/bin/bash` line has no
effect in `sh -c` or `sh FILE`. The shell of each public image is listed in `policies/images.yaml`. A script
that first tests which shell it has is left alone. `pipefail` ends the script at once, so it is an error where
the tag names its system.

dash reads `work &> log` as `work &` and then `> log`, so the work runs in the background and counts as a
success. For a dump or a transfer that is an error. Where the image's `sh` is not known, it is reported under
`strict` only. BusyBox has `&>`, but not `&>>`.
"""

from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.facts import base_named_in
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.steps import moves_data
from cronproof.model.problems import Harm, Problem
from cronproof.shell import Script
from cronproof.shell.dialects import first_lacking

HARM = Harm.LIKELY_FAILURE
HELP = 'run it with bash, in an image that has it:\n  command: ["/bin/bash", "-c", "..."]'


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for script in launch.scripts:
        shell = _dialect(script, launch)
        is_unknown = script.shell == "sh" and not launch.image.sh
        if (is_unknown or (shell or "").endswith("dash")) and not _tests_its_shell(launch):
            yield from _backgrounded(script, launch, is_sure=not is_unknown)
        if shell and not _tests_its_shell(launch):
            is_given = shell == "old-dash" and "pipefail" in script.options
            if lacking := ("`pipefail`", 0) if is_given else first_lacking(script.code, shell):
                feature, line = lacking
                name = "BusyBox's shell" if shell == "busybox" else "dash"
                use = f"line {line} of {script.name} uses" if line else "its options ask for"
                is_fatal = feature == "`pipefail`" and _is_base_fixed(launch)
                yield Problem(
                    script.path,
                    f"`{script.shell}` here is {name}, and {use} {feature}, which it lacks",
                    harm=Harm.FAILURE if is_fatal and _is_sure_to_run(script, line, launch) else None,
                )


def _is_base_fixed(launch: Launch) -> bool:
    """A tag that does not name its system's release moves on to newer ones."""
    return launch.image.is_checked and base_named_in(launch.image.tag) not in ("", "slim", "debian", "ubuntu")


def _is_sure_to_run(script: Script, line: int, launch: Launch) -> bool:
    calls = (call for call in launch.calls_of("set") if call.script is script and call.line == line)
    return not line or any(not call.is_conditional for call in calls)


def _backgrounded(script: Script, launch: Launch, *, is_sure: bool) -> Iterator[Problem]:
    own = (call for call in launch.calls if call.script is script)
    if calls := [call for call in own if any(operator in ("&>", "&>>") for operator, _ in call.redirects)]:
        call = max(calls, key=moves_data)
        yield Problem(
            script.path,
            f"`{script.shell}` here {'is' if is_sure else 'may be'} dash, where `&>` on line {call.line} of "
            f"{script.name} starts the command in the background, and it counts as a success",
            "redirect both streams as every shell does:\n  work > FILE 2>&1",
            shown="always" if is_sure else "strict",
            harm=Harm.SILENT_LOSS if is_sure and moves_data(call) else None,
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
