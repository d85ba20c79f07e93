"""Narrow units to some targets, or to those that some changed files feed."""

import os
from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

from cronproof.inputs.git import git
from cronproof.inputs.repository import git_root
from cronproof.inputs.source import Unit
from cronproof.support.errors import CronproofError
from cronproof.support.words import count, did_you_mean, first_few, quoted


def named(units: Sequence[Unit], patterns: Sequence[str]) -> list[Unit]:
    """A target that deploys others stands for them too. Raises CronproofError if a pattern matches none."""

    def matches(unit: Unit, pattern: str) -> bool:
        return any(name == pattern or fnmatchcase(name, pattern) for name in (unit.name, *unit.ancestors))

    for pattern in patterns:
        if not any(matches(unit, pattern) for unit in units):
            hint = (
                did_you_mean(pattern, [unit.name for unit in units]) or "; `cronproof list` shows the names"
            )
            if unrendered := sum(bool(unit.gaps) for unit in units):
                hint += f" ({count(unrendered, 'target')} could not be rendered)"
            raise CronproofError(f"no target matches {quoted(pattern)}{hint}")
    return [unit for unit in units if any(matches(unit, pattern) for pattern in patterns)]


def fed_by(units: Sequence[Unit], changed: Collection[str]) -> list[Unit]:
    files = {form(file) for file in changed for form in (os.path.realpath, os.path.abspath)}
    above = {file: {str(folder) for folder in Path(file).parents} for file in files}
    gone = {file for file in files if not os.path.lexists(file)}

    def is_fed(unit: Unit) -> bool:
        if not unit.inputs:
            return os.path.realpath(unit.sources[0].file) in files
        # Of a file that is gone, no render shows whether it was read.
        folders = {False: unit.inputs - unit.listed, True: unit.inputs}
        is_in_folder = any(above[file] & folders[file in gone] for file in files - unit.unread)
        return is_in_folder or not files.isdisjoint(unit.inputs)

    return list(filter(is_fed, units))


def changed_since(revision: str, path: str) -> list[str]:
    """The files that differ from a git revision: edited, added, deleted or not yet tracked."""
    if not (root := git_root(path)):
        raise CronproofError(f"--changed-since needs a git repository, and {path} is in none")
    compared = ("--name-only", "--no-renames", "--no-ext-diff", "-z", "--end-of-options", revision, "--")
    names = git(root, "diff", *compared, failure=f"git cannot compare with {quoted(revision)}")
    names += git(root, "ls-files", "--others", "--exclude-standard", "-z")
    return [str(Path(root, name)) for name in names.split("\0") if name]


def require_rendered(unrendered: Sequence[str]) -> None:
    """Raises CronproofError if there is any such target."""
    if names := list(dict.fromkeys(unrendered)):
        raise CronproofError(f"{first_few(names)} could not be rendered, and --require-rendered is set")
