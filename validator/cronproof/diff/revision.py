"""A git revision as a folder."""

import os
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof.support.words import quoted


def repository_root(folder: Path) -> Path:
    return Path(_git(folder, "rev-parse", "--show-toplevel")).resolve()


def commit_of(root: Path, revision: str) -> str:
    try:
        return _git(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}")
    except CronproofError as error:
        message = f"git has no revision {quoted(revision)}; in a shallow clone, fetch it first"
        raise CronproofError(message) from error


@contextmanager
def checked_out(root: Path, commit: str) -> Iterator[None]:
    """Works in a copy of the repository at `commit`. The repository itself is only read."""
    objects = (root / _git(root, "rev-parse", "--git-path", "objects")).resolve()
    with tempfile.TemporaryDirectory(prefix="cronproof-") as folder:
        copy = Path(folder).resolve() / root.name
        _git(copy.parent, "init", "--quiet", "--template=", str(copy))
        (copy / ".git/objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        _git(copy, "read-tree", "--reset", "-u", commit)
        for remote in _git(root, "remote").split():  # by these, Argo CD's and Flux's sources are recognised
            _git(copy, "config", f"remote.{remote}.url", _git(root, "remote", "get-url", remote))
        with chdir(copy):
            yield


def _git(folder: Path, *arguments: str) -> str:
    # In a hook, these would lead git back to the user's repository and its index.
    own = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
    env = {name: value for name, value in os.environ.items() if name not in own} | {
        "GIT_LFS_SKIP_SMUDGE": "1"
    }
    try:
        done = subprocess.run(["git", "-C", folder, *arguments], capture_output=True, env=env, check=False)
    except OSError as error:
        raise CronproofError(f"--against needs git: {error.strerror}") from error
    if done.returncode:
        raise CronproofError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return os.fsdecode(done.stdout).rstrip("\n")
