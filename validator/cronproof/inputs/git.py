"""Questions for git."""

import os
import re
from pathlib import Path

from cronproof.support.errors import CronproofError

# In a hook, these would lead git back to the user's repository and its index.
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


def git(folder: Path | str, *arguments: str, failure: str = "") -> str:
    """Its output. Raises CronproofError."""
    import subprocess

    command = ["git", "--no-optional-locks", "-C", str(folder), *arguments]
    own = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
    try:
        done = subprocess.run(command, capture_output=True, env=own | {"GIT_LFS_SKIP_SMUDGE": "1"})
    except OSError as error:
        raise CronproofError(f"cannot run git: {error.strerror}") from error
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip()
        raise CronproofError(f"{failure or f'git {arguments[0]} failed'}: {said}")
    return os.fsdecode(done.stdout).rstrip("\n")


def remotes_of(root: str) -> list[str]:
    """The addresses of those that are not local."""
    try:
        listed = git(root, "config", "--get-regexp", r"^remote\..*\.url$")
    except CronproofError:
        return []
    urls = (line.partition(" ")[2] for line in listed.splitlines())
    return [url for url in urls if re.match(r"(?!file:)[^/]{2,}:", url)]
