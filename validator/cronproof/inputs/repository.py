"""The tree that a target may read, and the names under which its files are shown."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Literal

from cronproof.inputs.git import remotes_of
from cronproof.inputs.origins.files import real_path
from cronproof.inputs.reading.text import decode, read_bytes
from cronproof.inputs.reading.types import ReadError
from cronproof.support.words import quoted

# broken: the user's own files cannot be deployed. environment: a program is missing, crashed or met a limit.
# unchecked: what is left out asks for a CronJob. Of the other two, only the census can tell.
FailureKind = Literal["broken", "environment", "unchecked", "remote", "unsupported"]

_TOP_FILES = ("Chart.yaml", "kustomization.yaml", "kustomization.yml")
OWN_RENDER = "render it yourself, and name the file under `targets` in .cronproof.yaml"


class CannotRender(Exception):
    """Its text finishes the sentence "it was not rendered, because ...". `at` is the line at fault."""

    def __init__(
        self, reason: str, remedy: str, kind: FailureKind = "unsupported", at: tuple[str, int] | None = None
    ) -> None:
        super().__init__(reason)
        self.remedy, self.kind, self.at = remedy, kind, at

    def reworded(self, reason: str) -> "CannotRender":
        return CannotRender(reason, self.remedy, self.kind, self.at)


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def folders_above(path: str) -> Iterator[str]:
    """The nearest first. It is many times as quick as `Path.parents`."""
    while path := path.rpartition(os.sep)[0]:
        yield path


def with_folders_above(paths: Iterable[str]) -> set[str]:
    return {each for path in paths for each in (path, *folders_above(path))}


def git_root(path: str) -> str | None:
    here = Path(path).resolve()
    return next((str(folder) for folder in (here, *here.parents) if os.path.lexists(folder / ".git")), None)


def leads_outside(path: str) -> bool:
    """Whether the path starts in a git repository, and a link takes it out."""
    written = Path(os.path.abspath(path))  # noqa: PTH100 (it resolves ".." but no link)
    top = next((folder for folder in written.parents if os.path.lexists(folder / ".git")), None)
    return top is not None and not is_within(os.path.realpath(path), os.path.realpath(top))


class Repository:
    """Its methods take and give real, absolute paths, apart from `shown` and `name_of`."""

    def __init__(self, root: str, named: str = "", url: str = "") -> None:
        self.root = root
        self.url = url  # of one that was fetched
        self._inner: Repository | None = None
        self._named, self._real_named = named, os.path.realpath(named)

    @classmethod
    def around(cls, named: str, root: str | None, bound: str | None) -> "Repository":
        """`root` is the configuration's. Outside git it is `bound`, or the working folder if that holds it.

        With no `bound`, an overlay that was named may reach its base wherever that is.
        """
        real, here = os.path.realpath(named), str(Path.cwd())
        outer = (here if is_within(bound, here) else bound) if bound else Path(real).anchor
        in_git = git_root(real)
        # A stranger's configuration may narrow the repository, and never widen it.
        is_narrower = root and is_within(real, root) and is_within(root, in_git or root)
        repository = cls(root if root and is_narrower else in_git or outer, named)
        if bound and not in_git and repository.root == outer != bound:
            repository._inner = cls(bound, named)
        return repository

    def having(self, path: str) -> "Repository":
        """Outside git, a deployer's path may count from the named folder or from the working folder."""
        return self._inner if self._inner and self._inner.is_at("", path) else self

    def resolve(self, folder: str, reference: str) -> str:
        """Raises CannotRender where the path, or a link on it, leads outside or into an absent submodule."""
        path: str = "" if "\0" in reference else real_path(Path(folder, reference))
        if not is_within(path, self.root):
            raise CannotRender(
                f"{quoted(reference)} leads outside the repository",
                "move it into the repository, or render it yourself and name the file under `targets`",
            )
        if absent := self.absent_submodule(folder, reference):
            reason = f"the submodule {self.name_of(absent)} is not checked out"
            raise CannotRender(reason, "run `git submodule update --init`", "remote")
        return path

    def absent_submodule(self, folder: str, reference: str) -> str | None:
        """The one that the path leads into. A CI job's checkout leaves them out, unless told otherwise."""
        path = os.path.normpath(f"{folder}/{reference}")
        return next((each for each in self._absent_submodules if is_within(path, each)), None)

    @cached_property
    def _absent_submodules(self) -> list[str]:
        with suppress(OSError, ReadError):
            if (file := Path(self.root, ".gitmodules")).is_file() and self.holds(str(file)):
                names = re.findall(r'(?m)^[ \t]*path *= *"?([^"\n]*[^"\s/])', decode(read_bytes(str(file))))
                folders = (Path(self.root, name) for name in names)
                return [str(each) for each in folders if not next(each.glob("*"), None)]
        return []

    def holds(self, path: str) -> bool:
        return is_within(os.path.realpath(path), self.root)

    @property
    def is_unbounded(self) -> bool:
        return self.root == Path(self.root).anchor

    def names(self, *, are_files: bool) -> list[str]:
        """Of all its files, or all its folders, from the root."""
        found = []
        for folder, folders, files in () if self.is_unbounded else os.walk(self.root):
            folders[:] = [name for name in folders if name not in (".git", "node_modules")]
            found += [
                Path(folder, name).relative_to(self.root).as_posix()
                for name in (files if are_files else folders)
            ]
        return sorted(found)

    def name_of(self, path: str) -> str:
        """The same in every checkout."""
        base = str(Path.cwd()) if self.is_unbounded else self.root
        return os.path.relpath(path, base).replace(os.sep, "/")

    def shown(self, path: str) -> str:
        """As the user would write it, given how they named the input."""
        if self.url:
            return f"{self.url}//{self.name_of(path)}"
        if is_within(path, self._real_named):
            return os.path.normpath(self._named + os.sep + path[len(self._real_named) :])
        return path if Path(self._named).is_absolute() else os.path.relpath(path)

    def is_at(self, url: str, path: str) -> bool:
        """Whether a deployer that reads `path` from `url` reads this repository.

        A fork or a mirror keeps only the last part of the address, so there the path must exist too. A
        checkout with no remote has only the path to go by, and every repository has a top.
        """
        if url and not self._remotes and not path.strip("./"):
            is_namesake = Path(self.root).name.lower().endswith(_last_parts(url)[-1])
            return is_namesake or any(Path(self.root, name).exists() for name in _TOP_FILES)
        known = [_last_parts(remote) for remote in self._remotes] if url else []
        if known and _last_parts(url) in known:
            return True
        may_be_a_fork = not known or _last_parts(url)[-1] in [parts[-1] for parts in known]
        return may_be_a_fork and os.path.lexists(Path(self.root, path.lstrip("/")))

    @cached_property
    def _remotes(self) -> list[str]:
        if self.url:
            return [self.url]
        return remotes_of(self.root) if os.path.lexists(Path(self.root, ".git")) else []

    def ignores(self, path: str) -> bool:
        """Whether a .gitignore in one of the folders above the path names it."""
        from pathspec import GitIgnoreSpec

        for folder in (folder for folder in Path(path).parents if is_within(str(folder), self.root)):
            if (file := folder / ".gitignore").is_file() and self.holds(str(file)):
                with suppress(OSError, ReadError, ValueError, re.error):
                    patterns = GitIgnoreSpec.from_lines(decode(read_bytes(str(file))).splitlines())
                    if (verdict := patterns.check_file(os.path.relpath(path, folder)).include) is not None:
                        return verdict
        return False


def _last_parts(url: str) -> list[str]:
    return re.split("[/:]", url.strip().rstrip("/").lower().removesuffix(".git"))[-2:]
