"""The one loader: from what the user named (files, folders, `-`, charts, kustomizations) to units."""

import os
import stat
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from cronproof.inputs.census import NO_CENSUS, Census
from cronproof.inputs.options import DEFAULT_OPTIONS, LoadOptions
from cronproof.inputs.origins.files import forget_files
from cronproof.inputs.reading.text import decode, read_bytes, read_stream
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.repository import Repository, leads_outside
from cronproof.inputs.source import STDIN, Deployment, Gap, Source, Unit, sources_of
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.walk import kustomization_in
from cronproof.secrets.known import remember_later
from cronproof.support.errors import CronproofError


class Input(NamedTuple):
    units: list[Unit]
    census: Census = NO_CENSUS


def load_units(paths: Sequence[str], options: LoadOptions = DEFAULT_OPTIONS) -> list[Unit]:
    """Raises CronproofError where a named path cannot be opened or rendered."""
    return load_input(paths, options).units


def load_input(paths: Sequence[str], options: LoadOptions) -> Input:
    """As `load_units`, with the count of definitions."""
    forget_files()
    paths = list(dict.fromkeys(path if path == "-" else os.path.normpath(path or "''") for path in paths))
    units: list[Unit] = []
    trees = _Trees(paths, options)
    for path in paths:
        if path == "-":
            units.append(Unit(STDIN, "stdin", [_piped(STDIN, lambda: read_stream(sys.stdin.buffer))]))
        elif not (options.is_excluded and options.is_excluded(path)):
            units += _units_at(path, options, trees)
    indexes = [*(tree.file_index for tree in trees.by_root.values()), *trees.of_named_targets]
    if not any(map(is_chart, paths)):
        if options.helm.values:
            raise CronproofError("values files need a chart folder (one with Chart.yaml) among the paths")
        if options.helm.settings and not (options.discovers and any(each.charts for each in indexes)):
            raise CronproofError("--set needs a chart (a folder with Chart.yaml) in or among the paths")
    for tree in trees.by_root.values():
        units += tree.units(options, may_repeat=len(paths) > 1)
    remember_later(lambda: _texts_of(units, {file for each in indexes for file in each.without_secrets}))
    census = Census(
        sum(len(each.definitions) for each in indexes),
        sum(len(each.excluded) for each in indexes),
        [definition.file for each in indexes for definition in each.set_aside],
    )
    return Input(units, census)


def _texts_of(units: Sequence[Unit], skipped: set[str]) -> Iterator[str]:
    for source in (each for each in sources_of(units) if each.text or each.file not in skipped):
        with suppress(ReadError):  # whoever reads it for its objects reports that
            yield source.read()


def is_chart(path: str) -> bool:
    return path.endswith(".tgz") or os.path.isfile(os.path.join(path, "Chart.yaml"))  # noqa: PTH113, PTH118


class _Tree:
    """The named files and folders of one repository, which are looked at together."""

    def __init__(self, repository: Repository) -> None:
        self.repository, self.file_index = repository, FileIndex(repository)
        self.folders: list[str] = []

    def units(self, options: LoadOptions, *, may_repeat: bool) -> list[Unit]:
        file_index, targets = self.file_index, list[Unit]()
        if may_repeat:
            file_index.drop_repeats()
        files = file_index.files
        if options.discovers and (options.targets or not file_index.is_plain):
            from cronproof.inputs.targets.discovery import discovered_units

            files, targets = discovered_units(file_index, self.folders, self.repository, options)
        for link in file_index.outside:
            gap = Gap(link, 1, "it is a link that leads outside the repository", "copy it in", "unseen")
            targets.append(Unit(link, "other", (), [gap], inputs=frozenset([str(Path(link).absolute())])))
        files = [_with_tokens(each, file_index.scripts.tokens_in([each.file])) for each in files]
        return [Unit(source.target_name, "file", (source,)) for source in files] + targets


def _with_tokens(source: Source, tokens: frozenset[str]) -> Source:
    return source._replace(deployment=source.deployment._replace(tokens=tokens)) if tokens else source


class _Trees:
    def __init__(self, paths: Sequence[str], options: LoadOptions) -> None:
        self.by_root: dict[str, _Tree] = {}
        self.of_named_targets: list[FileIndex] = []
        self._by_folder: dict[str, tuple[_Tree, str]] = {}
        self._paths, self._root = paths, options.root
        self.is_outside = cache(leads_outside)

    @cached_property
    def _common(self) -> str:
        paths = [Path(path) for path in self._paths if path != "-"]
        folders = {path if path.is_dir() else path.parent for path in paths}
        return os.path.commonpath([os.path.realpath(folder) for folder in folders])

    def at(self, folder: str) -> tuple[_Tree, str]:
        """The folder's tree, and its name there. Outside git, what was named together is one repository."""
        if folder not in self._by_folder:
            repository = Repository.around(folder, self._root, self._common)
            tree = self.by_root.setdefault(repository.root, _Tree(repository))
            self._by_folder[folder] = tree, repository.name_of(os.path.realpath(folder))
        return self._by_folder[folder]


def _units_at(path: str, options: LoadOptions, trees: _Trees) -> list[Unit]:
    """A plain file or a folder only joins its tree."""
    try:
        status = os.stat(path)  # noqa: PTH116
    except (OSError, ValueError) as error:
        raise CronproofError(f"cannot open {path}: {getattr(error, 'strerror', error)}") from error
    is_folder = stat.S_ISDIR(status.st_mode)
    if (is_folder or os.path.islink(path) or trees.is_outside(os.path.dirname(path))) and leads_outside(path):  # noqa: PTH114, PTH120
        raise CronproofError(f"{path} leads outside its repository through a link; name the real path")
    if (is_chart(path) or (is_folder and kustomization_in(path))) and not _is_whole_repository(path, options):
        from cronproof.inputs.targets.discovery import named_units

        units, file_index = named_units(path, options, is_chart=is_chart(path))
        trees.of_named_targets.append(file_index)
        return units
    if not (is_folder or stat.S_ISREG(status.st_mode)):
        return [Unit(path, "stdin", [_piped(path, lambda: read_bytes(path))])]
    folder, file = (path, "") if is_folder else os.path.split(path)
    tree, name = trees.at(folder or ".")
    if is_folder:
        tree.folders.append(path)
        tree.file_index.add_folder(path, name, options)
    else:
        tree.file_index.add_file(
            Source(
                path,
                "file",
                size=status.st_size,
                named=True,
                deployment=Deployment(file if name == "." else f"{name}/{file}"),
            ),
            options,
        )
    return []


def _is_whole_repository(path: str, options: LoadOptions) -> bool:
    """`.` asks for all that is deployed, even where the folder is itself a chart or a kustomization."""
    is_top = path == "." or os.path.lexists(Path(path, ".git"))
    return options.discovers and is_top and not options.helm.values


def _piped(name: str, read: Callable[[], bytes]) -> Source:
    try:
        text = decode(read())
    except OSError as error:
        raise CronproofError(f"cannot read {name}: {error.strerror}") from error
    except ReadError as error:
        return Source(name, "stdin", error=(error.rule, str(error), error.position))
    if not text.strip():
        raise CronproofError(f"{name} is empty; did the command before the pipe fail?")
    return Source(name, "stdin", text, size=len(text))
