"""Which files differ between the two sides."""

import filecmp
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import NamedTuple

from cronproof.inputs.repository import Repository, with_folders_above


class ChangedFiles(NamedTuple):
    """As one side sees them."""

    top: str  # the real path of the side's folder
    names: Collection[str] | None = None  # from `top`. None: the sides share no tree, so all may differ

    @property
    def paths(self) -> list[str]:
        return [os.path.realpath(Path(self.top, name)) for name in self.names or ()]

    def name_of(self, path: str) -> str:
        return os.path.relpath(os.path.realpath(path), self.top)

    def feed_test(self) -> Callable[[Collection[str]], bool]:
        """Tells whether some files and folders hold a changed file."""
        changed = with_folders_above(self.paths)
        return lambda inputs: self.names is None or not changed.isdisjoint(inputs)


def differing_files(old: str, new: str) -> set[str]:
    """Of two folders."""
    old_names, new_names = (set(Repository(top).names(are_files=True)) for top in (old, new))
    same, *_ = filecmp.cmpfiles(old, new, old_names & new_names, shallow=False)
    return (old_names | new_names).difference(same)
