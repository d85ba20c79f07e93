"""Running as an ordinary user, who is root only in a user namespace of the cluster's own."""

import os
import pwd
import shutil
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters.local.launch import PAUSE, NodeLaunch
from cronproof_e2e.commands import run
from cronproof_e2e.obstacles import Obstacle, install_command

ETC = Path("/etc")
SYSCTLS = Path("/proc/sys")
# Images use ids up to that of `nobody`.
NEEDED_IDS = 65535

_AS_THE_NODE = ("--user", "--map-root-user", "--net", "--mount", "--pid", "--fork", "--mount-proc")
# What forbids user namespaces: a sysctl, the value that does, and one that does not.
_SWITCHES = (
    ("kernel.apparmor_restrict_unprivileged_userns", "1", "0", "AppArmor restricts (Ubuntu 24.04 and later)"),
    ("kernel.unprivileged_userns_clone", "0", "1", "the kernel keeps for root"),
    ("user.max_user_namespaces", "0", "15000", "the kernel has turned off"),
)


def is_rootless() -> bool:
    return os.geteuid() != 0


def obstacle() -> Obstacle | None:
    if not (shutil.which("newuidmap") and shutil.which("newgidmap")):
        need = "without root it needs newuidmap, which only root can install"
        return Obstacle(need, install_command(apt="uidmap", dnf="shadow-utils"))
    if not (_range("subuid") and _range("subgid")):
        first = max(
            (start + count for kind in ("subuid", "subgid") for _, start, count in _ranges(kind)),
            default=100000,
        )
        ids = f"{first}-{first + 65535}"
        need = f"without root it needs {NEEDED_IDS} subordinate ids for you in /etc/subuid and /etc/subgid"
        return Obstacle(need, f"sudo usermod --add-subuids {ids} --add-subgids {ids} {_user_name()}")
    try:
        run("unshare", *_AS_THE_NODE, "true")
    except CronproofError as error:
        for name, forbidding, allowing, reason in _SWITCHES:
            switch = SYSCTLS / name.replace(".", "/")
            if switch.exists() and switch.read_text().strip() == forbidding:
                need = f"without root it needs user namespaces, which {reason}"
                return Obstacle(need, f"sudo sysctl -w {name}={allowing}")
        return Obstacle(f"without root it needs user namespaces, and: {str(error).splitlines()[-1]}")
    return None


def map_ids(pid: int) -> None:
    """Make the user root in that process's namespace. `unshare --map-auto` is too new for Ubuntu 22.04."""
    for program, kind, own in (("newuidmap", "subuid", os.geteuid()), ("newgidmap", "subgid", os.getegid())):
        run(program, *map(str, (pid, 0, own, 1, 1, *(_range(kind) or ()))))


def remove_tree(folder: Path) -> None:
    """What Pods wrote belongs to subordinate ids, which only the root of a user namespace may delete."""
    launch = NodeLaunch(["unshare", "--user", *PAUSE, "rm", "-rf", "--", str(folder)])
    with launch.process:
        launch.wait_for_pause()
        map_ids(launch.pid)
        launch.resume()


def _range(kind: str) -> tuple[int, int] | None:
    own = (_user_name(), str(os.geteuid()))
    return next(
        ((start, count) for who, start, count in _ranges(kind) if who in own and count >= NEEDED_IDS), None
    )


def _ranges(kind: str) -> list[tuple[str, int, int]]:
    lines = (ETC / kind).read_text().splitlines() if (ETC / kind).exists() else []
    rows = (line.strip().split(":") for line in lines)
    return [
        (row[0], int(row[1]), int(row[2]))
        for row in rows
        if len(row) == 3 and row[1].isdecimal() and row[2].isdecimal()
    ]


def _user_name() -> str:
    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return str(os.geteuid())
