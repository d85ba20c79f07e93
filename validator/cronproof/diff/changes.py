"""Which files differ between the two sides, and which of those no target accounts for."""

import filecmp
import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from cronproof.inputs.origins.files import documents_of
from cronproof.inputs.repository import Repository
from cronproof.inputs.source import Unit
from cronproof.inputs.untyped import has_mark

_SPEAKS_OF_JOBS = re.compile(r"(?im)^[^#\n]*(?:cron\w*|schedule)\W*:")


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
        changed = {str(each) for path in map(Path, self.paths) for each in (path, *path.parents)}
        return lambda inputs: self.names is None or not changed.isdisjoint(inputs)


def differing_files(old: str, new: str) -> set[str]:
    """Of two folders."""
    old_names, new_names = (set(Repository(top).names(are_files=True)) for top in (old, new))
    same, *_ = filecmp.cmpfiles(old, new, old_names & new_names, shallow=False)
    return (old_names | new_names).difference(same)


def unread_values(paths: Sequence[str], units: Sequence[Unit]) -> Iterator[str]:
    """Those of the files that look like values for a CronJob's chart, and that no target was given."""
    read = {path for unit in units for path in unit.inputs}
    for path in paths:
        if path.endswith((".yaml", ".yml")) and path not in read and (keys := _keys_of(path)):
            folders = (each for each in Path(path).parents if (each / "Chart.yaml").is_file())
            chart = next(folders, None)
            if chart and _suits(Path(path), keys, chart):
                yield path
            elif not chart and "values" in "/".join(Path(path).parts[-2:]).lower():
                yield from [path] * any(_SPEAKS_OF_JOBS.search(each.text) for each in documents_of(path))


def _keys_of(path: str) -> set[str]:
    """A manifest has none."""
    data = next((document.data for document in documents_of(path)), None)
    return set(data) if isinstance(data, dict) and "apiVersion" not in data else set()


def _suits(path: Path, keys: set[str], chart: Path) -> bool:
    defaults = chart / "values.yaml"
    if (
        path == defaults
        or path.is_relative_to(chart / "templates")
        or keys.isdisjoint(_keys_of(str(defaults)))
    ):
        return False
    return any(each.is_file() and has_mark(each.read_bytes()) for each in (chart / "templates").rglob("*"))
