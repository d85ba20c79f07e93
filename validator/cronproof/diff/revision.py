"""A git revision as a folder."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from cronproof.diff.changes import ChangedFiles
from cronproof.inputs.git import git
from cronproof.inputs.repository import is_within
from cronproof.support.errors import CronproofError
from cronproof.support.words import quoted

_DEPENDENCY_LISTS = ("Chart.yaml", "Chart.lock", "requirements.yaml", "requirements.lock")


def repository_root(folder: Path) -> Path:
    return Path(git(folder, "rev-parse", "--show-toplevel")).resolve()


def commit_of(root: Path, revision: str) -> str:
    try:
        return git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    except CronproofError as error:
        message = f"git has no revision {quoted(revision)}; in a shallow clone, fetch it first"
        raise CronproofError(message) from error


@contextmanager
def checked_out(root: Path, commit: str) -> Iterator[None]:
    """Works in a copy of the repository at `commit`. The repository itself is only read."""
    objects = (root / git(root, "rev-parse", "--git-path", "objects")).resolve()
    with tempfile.TemporaryDirectory(prefix="cronproof-") as folder:
        copy = Path(folder).resolve() / root.name
        git(copy.parent, "init", "--quiet", "--template=", str(copy))
        (copy / ".git/objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        git(copy, "read-tree", "--reset", "-u", commit)
        for remote in git(root, "remote").split():  # by these, Argo CD's and Flux's sources are recognised
            git(copy, "config", f"remote.{remote}.url", git(root, "remote", "get-url", remote))
        with chdir(copy):
            yield


def copy_unversioned(inputs: Iterable[str], changed: ChangedFiles, copy: Path) -> None:
    """Gives the copy what the working tree's targets read and no revision holds, unless it has changed.

    That is a submodule, an ignored file or a dependency that helm has downloaded.
    """
    root, holds_change, names = Path(changed.top), changed.feed_test(), set(changed.paths)
    for path in (Path(each) for each in inputs if is_within(each, changed.top)):
        archives = [
            each
            for each in path.glob("charts/**/*.tgz")
            if names.isdisjoint(str(each.parents[1] / name) for name in _DEPENDENCY_LISTS)
        ]
        for each in (path, *archives):
            place = copy / each.relative_to(root)
            is_absent = not any(place.iterdir()) if place.is_dir() else not os.path.lexists(place)
            is_changed = holds_change([str(each)]) or not names.isdisjoint(map(str, each.parents))
            if is_absent and each.exists() and not is_changed:
                place.parent.mkdir(parents=True, exist_ok=True)
                if each.is_dir():
                    shutil.copytree(each, place, symlinks=True, dirs_exist_ok=True)
                else:
                    shutil.copyfile(each, place)
