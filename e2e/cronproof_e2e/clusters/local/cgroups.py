"""A cluster's cgroups: a child of the caller's in each hierarchy, so Pods stay inside the caller's limits."""

import os
import signal
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from cronproof_e2e.waiting import wait_until

ROOT = Path("/sys/fs/cgroup")


def obstacle(root: Path = ROOT) -> str | None:
    if (root / "cgroup.controllers").exists():
        return "it needs cgroup v1 or hybrid, and this host has only cgroup v2 (use kind)"
    if not (root / "memory").is_dir():
        return f"it needs the memory cgroup at {root / 'memory'}"
    return None


def hierarchies() -> dict[str, str]:
    """This process's cgroup in each v1 hierarchy, by the hierarchy's controllers."""
    fields = (line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines())
    return {controllers: path for _, controllers, path in fields if controllers}


def mount_point(controllers: str) -> Path:
    return ROOT / controllers.removeprefix("name=")


def plan(name: str) -> list[Path]:
    parents = (mount_point(controllers) / path.lstrip("/") for controllers, path in hierarchies().items())
    return [parent / name for parent in parents if parent.is_dir()]


def create(group: Path, cpu_shares: int) -> None:
    group.mkdir()
    for setting in ("cpuset.cpus", "cpuset.mems"):
        if (group / setting).exists():
            (group / setting).write_text((group.parent / setting).read_text())
    if (group / "cpu.shares").exists():
        (group / "cpu.shares").write_text(str(cpu_shares))


def enter(group: Path) -> None:
    (group / "cgroup.procs").write_text("0")


def remove(groups: Iterable[Path]) -> None:
    """Kill what is left in the groups, and remove them."""
    left = list(groups)

    def all_gone() -> bool:
        left[:] = [group for group in left if not _try_remove(group)]
        return not left

    wait_until(all_gone, "the cluster's cgroups to empty")


def _try_remove(group: Path) -> bool:
    for folder, _, _ in os.walk(group, topdown=False):
        with suppress(OSError):
            if (state := Path(folder, "freezer.state")).exists():
                state.write_text("THAWED")  # a frozen process does not die
            for pid in map(int, Path(folder, "cgroup.procs").read_text().split()):
                if pid > 0:
                    os.kill(pid, signal.SIGKILL)
            Path(folder).rmdir()
    return not group.exists()
