"""The job writes to a place that is read-only.

With `readOnlyRootFilesystem`, even `/tmp` needs a volume, and a ConfigMap or Secret is always mounted
read-only. In a public image, only root can write in `/root` or `/usr/local/bin`. Redirections, common tools
such as `mktemp`, `tee`, `cp` and `tar`, and the output options in `policies/programs.yaml` are followed. A
write whose failure the script tolerates is left alone, and so is a `chmod` that fails without effect.
"""

import re
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.files import absolute
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.writes import writes_of
from cronproof.model.problems import Harm, Problem
from cronproof.shell.calls import Call
from cronproof.support.words import quoted

HARM = Harm.LIKELY_FAILURE
HELP = (
    "mount an emptyDir there:\n  volumeMounts:\n    - {name: tmp, mountPath: /tmp}\n"
    "  volumes:\n    - {name: tmp, emptyDir: {sizeLimit: 64Mi}}"
)

_WRITABLE = r"/(?:dev|proc|sys|run|var/run)(?:/|$)|/etc/(?:hosts|resolv.conf)$"
_ROOTS_OWN = r"/(?:root|usr/(?:local/)?s?bin)(?=/|$)"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    for call, target in writes_of(launch):
        if not call.is_tested and (cause := _why_read_only(target, launch)):
            file = launch.file(target) if call.program == "chmod" else None
            if file and file.mode & 0o111 and _goes_on_after(call, launch):
                continue
            part_of = (f"mode {file.source.path}", target) if file else None
            yield Problem(launch.place(call), f"the command{call.where} writes to {cause}", part_of=part_of)
            return


def _goes_on_after(call: Call, launch: Launch) -> bool:
    is_alone = sum(each.script is call.script and each.line == call.line for each in launch.calls) == 1
    hidden = (faults.hidden_failures for script, faults in launch.faults() if script is call.script)
    return is_alone and any((call.line, call.program) in each for each in hidden)


def _why_read_only(target: str, launch: Launch) -> str | None:
    known, has_variable, _ = target.partition("$")
    if known in ("", "/"):
        return None
    container = launch.container
    is_root_read_only = container.security.get("readOnlyRootFilesystem")
    path = absolute(container, known)
    if path is None:
        return (
            "its working folder, on a read-only root filesystem"
            if is_root_read_only and not launch.mount_paths
            else None
        )
    is_above_a_mount = any(
        f"{folder}/".startswith(path if has_variable else f"{path}/") for folder in launch.mount_paths
    )
    if mount := launch.mount(path):
        is_refused = mount.is_read_only and not (is_above_a_mount and has_variable)
        return (
            f"the volume {quoted(mount.spec.get('name', ''))}, which is mounted read-only"
            if is_refused
            else None
        )
    if launch.user and launch.image.name and not is_above_a_mount and (folder := re.match(_ROOTS_OWN, path)):
        return f"{quoted(folder[0])}, which belongs to root, as the user {launch.user}"
    if not is_root_read_only or is_above_a_mount or re.match(_WRITABLE, path):
        return None
    return f"{quoted('/' + path.split('/')[1])}, but the root filesystem is read-only and no volume is there"
