"""The job runs a file from a ConfigMap or Secret that cannot be executed.

Such files are mounted with the mode 0644 unless `defaultMode` says otherwise, and `chmod` cannot change them.
A script that the runtime starts itself also needs a `#!` line with no Windows line end. One that is mounted
at its own path needs a `subPath`.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.launch import Launch
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import quoted

HARM = Harm.FAILURE
HELP = "make it executable, in the volume:\n  configMap:\n    name: scripts\n    defaultMode: 0555"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for call in launch.calls:
        if _is_a_folder(call.file, launch):
            message = f"a whole volume is mounted at {quoted(call.file or '')}, so that is a folder"
            yield Problem(launch.place(call), message, "mount the one file:\n  subPath: run.sh")
            return
        file = launch.file(call.words[0]) if call.words and "/" in call.words[0] else None
        if file is None or call.is_tested or call.is_conditional:
            continue
        name = f"{quoted(file.key)} of the {file.source.kind} {quoted(file.source.name)}"
        if not file.mode & _execute_bits(launch):
            who = " by a user other than root" if file.mode & 0o111 else ""
            message = f"{name} has the mode {file.mode:04o}, so it cannot be executed{who}"
            yield Problem(file.mode_path, message, part_of=(f"mode {file.source.path}", name))
        elif (
            file.text
            and not file.text.startswith("#!")
            and not call.script
            and call.words[0] == launch.argv[0]
            and launch.command
        ):
            message = f"{name} does not start with `#!`, so the runtime fails with `exec format error`"
            yield Problem(launch.place(call), message, "start the script with:\n  #!/bin/sh")
        elif file.text and re.match(r"#!.*\r\n", file.text):
            message = f"the `#!` line of {name} ends in CRLF, so its interpreter is not found"
            yield Problem(launch.place(call), message, "save the script with Unix line ends")
        else:
            continue
        return


def _is_a_folder(path: str | None, launch: Launch) -> bool:
    mount = launch.mount(path) if path and path in launch.mount_paths else None
    is_whole = mount and mount.spec.keys().isdisjoint(("subPath", "subPathExpr"))
    return bool(mount and is_whole and not mount.volume.keys().isdisjoint(("configMap", "secret")))


def _execute_bits(launch: Launch) -> int:
    """The files belong to root. An `fsGroup` adds permission to read them, not to execute them."""
    return 0o011 if launch.user else 0o111
