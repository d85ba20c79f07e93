"""The folder of a local cluster. It is live exactly as long as its supervisor holds the lock in it."""

import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters.local import cgroups, rootless
from cronproof_e2e.clusters.local.host import Mode
from cronproof_e2e.locks import is_locked, locked
from cronproof_e2e.programs import cache_dir


def registry_lock() -> Path:
    """Held to make or clear a folder, so that one that is not yet locked is never taken for abandoned."""
    return cache_dir() / "clusters.lock"


@dataclass(frozen=True)
class State:
    folder: Path

    @classmethod
    def named(cls, name: str) -> "State":
        if not re.fullmatch(r"[a-z0-9][a-z0-9-]{0,39}", name):
            raise CronproofError(f"{name!r} is not a cluster name: use up to 40 of a-z, 0-9 and -")
        return cls(cache_dir() / "clusters" / name)

    @property
    def lock(self) -> Path:
        return self.folder / "lock"

    @property
    def kubeconfig(self) -> Path:
        return self.folder / "kubeconfig"

    @property
    def logs(self) -> Path:
        return self.folder / "log"

    @property
    def is_live(self) -> bool:
        return is_locked(self.lock)

    def write(self, key: str, value: object) -> None:
        draft = self.folder / f"{key}.draft"
        draft.write_text(json.dumps(value))
        draft.replace(self.folder / f"{key}.json")

    def has(self, key: str) -> bool:
        return (self.folder / f"{key}.json").exists()

    def pid(self, process: str) -> int:
        """The host's id of the `supervisor`, or of the `node`'s launcher, which is inside its namespaces."""
        return int(self._read(process))

    def cgroups(self) -> list[Path]:
        return list(map(Path, self._read("cgroups"))) if self.has("cgroups") else []

    def mode(self) -> Mode:
        return Mode(*self._read("mode")) if self.has("mode") else Mode()

    def keep_logs(self) -> Path:
        """Copy them to where they outlast the cluster, in place of those of the failure before."""
        kept = cache_dir() / "failed-start"
        shutil.rmtree(kept, ignore_errors=True)
        return Path(shutil.copytree(self.logs, kept, dirs_exist_ok=True))

    def remove(self) -> None:
        """Mounts and network devices go with the namespaces, and those go with their last process."""
        cgroups.remove(self.cgroups())
        shutil.rmtree(self.folder, ignore_errors=True)
        if self.folder.exists() and rootless.is_rootless():
            rootless.remove_tree(self.folder)

    def _read(self, key: str) -> Any:
        return json.loads((self.folder / f"{key}.json").read_text())


def all_states() -> list[State]:
    return [State(folder) for folder in sorted((cache_dir() / "clusters").glob("*/"))]


def clear_abandoned() -> None:
    with locked(registry_lock()):
        for state in all_states():
            if not state.is_live:
                state.remove()
