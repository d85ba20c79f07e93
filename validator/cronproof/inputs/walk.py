"""The files below a folder, in a stable order."""

import os
import stat
from collections.abc import Callable, Iterator

from cronproof.inputs.repository import git_root, is_within
from cronproof.inputs.source import Source

KUSTOMIZATION_NAMES = ("kustomization.yaml", "kustomization.yml", "Kustomization")
MANIFEST_SUFFIXES = (".yaml", ".yml", ".json")
_TOOL_FOLDERS = {".git", ".hg", ".venv", "venv", ".tox", ".terraform", "node_modules", "__pycache__"}

OnPath = Callable[[str], None]


def kustomization_in(folder: str) -> str | None:
    return next((name for name in KUSTOMIZATION_NAMES if os.path.isfile(f"{folder}/{name}")), None)  # noqa: PTH113


def walk(
    root: str,
    is_excluded: Callable[[str], bool] | None,
    on_other: OnPath | None = None,
    *,
    top: str | None = None,
    on_outside: OnPath | None = None,
) -> Iterator[Source]:
    """The YAML and JSON files. `on_other` gets every other regular file.

    It follows links that stay below `top`, the repository's root, and gives the others to `on_outside`. It
    visits each folder once, so that a loop ends.
    """
    top = top or git_root(root) or os.path.realpath(root)
    visited: set[tuple[int, int]] = set()
    waiting = [root]
    while waiting:
        folder = waiting.pop()
        try:
            status = os.stat(folder)  # noqa: PTH116
            if (status.st_dev, status.st_ino) in visited:
                continue
            visited.add((status.st_dev, status.st_ino))
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError as error:
            yield _unreadable(folder, str(error.strerror))
            continue
        children = []
        for entry in entries:
            path = entry.path.removeprefix(f".{os.sep}")
            is_manifest = entry.name.lower().endswith(MANIFEST_SUFFIXES)
            if entry.name in _TOOL_FOLDERS or (is_excluded and is_excluded(path)):
                continue
            if entry.is_symlink() and not is_within(os.path.realpath(path), top):
                if on_outside and (is_manifest or _is_folder(entry)):
                    on_outside(path)
            elif _is_folder(entry):
                if not (entry.name[0] == "." and entry.name.endswith(("_cache", "-cache"))):
                    children.append(path)
            elif is_manifest:
                yield _file(entry, path)
            elif on_other and os.path.isfile(path):  # noqa: PTH113 (it never raises)
                on_other(path)
        waiting += reversed(children)


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link to itself
        return False


def _file(entry: os.DirEntry[str], path: str) -> Source:
    try:
        status = entry.stat()
    except OSError as error:
        return _unreadable(path, str(error.strerror))
    if not stat.S_ISREG(status.st_mode):  # reading a pipe could wait for ever
        return _unreadable(path, "not a regular file")
    return Source(path, "file", size=status.st_size)


def _unreadable(path: str, reason: str) -> Source:
    return Source(path, "file", error=("unreadable-file", f"cannot open it: {reason}", (0, 0)))
