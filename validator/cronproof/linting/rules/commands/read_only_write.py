"""The job writes to a place that is read-only.

With `readOnlyRootFilesystem`, even `/tmp` needs a volume, and a ConfigMap or Secret is always mounted
read-only. A public image's home is on that root too. In a public image, only root can write in `/root` or
`/usr/local/bin`. Redirections, common tools such as `mktemp`, `cp`, `sed -i` and `tar`, and the output
options in `policies/programs.yaml` are followed. A write whose failure the script tolerates is left alone,
and so is a `chmod` of a file that is already executable, if the script goes on.
"""

import re
from collections import Counter
from collections.abc import Iterator

from cronproof.linting.rules.commands import for_each_container
from cronproof.linting.runtime.files import absolute
from cronproof.linting.runtime.launch import Launch
from cronproof.linting.runtime.writes import writes_of
from cronproof.model.problems import Harm, Problem
from cronproof.support.words import quoted

HARM = Harm.LIKELY_FAILURE
HELP = (
    "mount an emptyDir there:\n  volumeMounts:\n    - {name: tmp, mountPath: /tmp}\n"
    "  volumes:\n    - {name: tmp, emptyDir: {sizeLimit: 64Mi}}"
)

_FOR_CHMOD = "drop the chmod, and set the mode in the volume:\n  defaultMode: 0555"
_WRITABLE = r"/(?:dev|proc|sys|run|var/run|vault/secrets)(?:/|$)|/etc/(?:hosts|resolv.conf)$"
_ROOTS_OWN = r"/(?:root|usr/(?:local/)?s?bin)(?=/|$)"


@for_each_container
def check(launch: Launch) -> Iterator[Problem]:
    survived = _lone_hidden_failures(launch) if launch.calls_of("chmod") else set()
    for call, target in writes_of(launch):
        if not call.is_tested and (cause := _why_read_only(target, launch)):
            file = launch.file(target) if call.program == "chmod" else None
            if file and file.mode & 0o111 and (id(call.script), call.line) in survived:
                continue
            part_of = (f"mode {file.source.path}", target) if file else None
            message = f"the command{call.where} writes to {cause}"
            yield Problem(launch.place(call), message, _FOR_CHMOD if file else "", part_of=part_of)
            return


def _is_home_read_only(launch: Launch) -> bool:
    """A public image has its home on the root filesystem, unless the job moves it."""
    may_be_moved = (
        "HOME" in launch.environment.variables or launch.has_word("^HOME=") or not launch.environment.is_whole
    )
    has_volume = any(re.match(r"/(?:root|home|\.)|.*/\.\w", folder) for folder in launch.mount_paths)
    return bool(launch.image.name and launch.container.security.get("readOnlyRootFilesystem")) and not (
        may_be_moved or has_volume
    )


def _lone_hidden_failures(launch: Launch) -> set[tuple[int, int]]:
    """The scripts and lines that hold one command, which the script goes on after."""
    counts = Counter((id(call.script), call.line) for call in launch.calls)
    hidden = {
        (id(script), each.line) for script, faults in launch.faults() for each in faults.hidden_failures
    }
    return {place for place in hidden if counts[place] == 1}


def _why_read_only(target: str, launch: Launch) -> str | None:
    if target.startswith("~"):
        return "its home folder, on a read-only root filesystem" if _is_home_read_only(launch) else None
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
