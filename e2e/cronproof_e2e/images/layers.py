"""Reproducible image layers, stored in the cache under their digest."""

import hashlib
import io
import os
import tarfile
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from cronproof.support.errors import CronproofError
from cronproof_e2e.locks import locked
from cronproof_e2e.programs import cache_dir

# Raise it when a change to this package changes what a cached recipe gives.
RECIPE_VERSION = 2

NOT_SOURCE = {"__pycache__", ".git", ".venv", ".mypy_cache", ".pytest_cache", ".ruff_cache"}


@dataclass(frozen=True)
class Link:
    """A symbolic link in a layer."""

    target: str


Files = Mapping[str, bytes | Path | Link]


@dataclass(frozen=True)
class Layer:
    """An uncompressed tar file: it only crosses a local socket, so compression would be wasted time."""

    path: Path

    @property
    def digest(self) -> str:
        return f"sha256:{self.path.stem}"


def make_layer(files: Files) -> Layer:
    """A layer of files by their path in the image. Programs and scripts are made executable."""
    store = cache_dir() / "layers"
    store.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=store) as scratch:
        draft = Path(scratch) / "layer"
        _write_tar(files, draft)
        with draft.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        return Layer(draft.replace(store / f"{digest}.tar"))


def cached_layer(recipe: str, files: Callable[[], Files]) -> Layer:
    """The layer of `files`, which is called once for each `recipe`."""
    store = cache_dir() / "layers"
    pointer = store / (hashlib.sha256(f"{RECIPE_VERSION} {recipe}".encode()).hexdigest() + ".recipe")
    with locked(pointer.with_suffix(".lock")):
        if not pointer.exists():
            name = make_layer(files()).path.name
            pointer.unlink(missing_ok=True)
            pointer.symlink_to(name)
    return Layer(store / pointer.readlink())


def installed_layer(recipe: str, install: Callable[[Path], Files]) -> Layer:
    """A `cached_layer` of what `install` puts in an empty folder."""
    cache_dir().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_dir()) as scratch:
        return cached_layer(recipe, lambda: install(Path(scratch)))


def source_paths(sources: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """Each file or folder with its place in the image: in /app, under its own name."""
    for source in sources:
        if not source.exists():
            raise CronproofError(f"cannot put {source} in an image: it does not exist")
        yield source, f"/app/{Path(os.path.normpath(source.absolute())).name}"


def folder_files(folder: Path, destination: str) -> dict[str, Path]:
    """The files under `folder`, without caches and version control, by their path under `destination`."""
    if not folder.is_dir():
        raise CronproofError(f"cannot put {folder} in an image: it is not a folder")
    return {
        f"{destination}/{path.relative_to(folder).as_posix()}": path
        for path in sorted(folder.rglob("*"))
        if path.is_file() and NOT_SOURCE.isdisjoint(path.relative_to(folder).parts)
    }


def tree_files(folder: Path, destination: str, is_left_out: Callable[[Path], bool]) -> dict[str, Path | Link]:
    """Links within the folder stay links, as node_modules needs. A link that leaves it gives its file."""
    root, files = folder.resolve(), dict[str, Path | Link]()
    for parent, folders, names in os.walk(root):
        inside = Path(parent).relative_to(root)
        folders[:] = [name for name in folders if not is_left_out(inside / name)]
        for name in (*folders, *names):
            path, in_image = root / inside / name, f"{destination}/{(inside / name).as_posix()}"
            if is_left_out(inside / name):
                continue
            if path.is_symlink() and (real := Path(os.path.realpath(path))).is_relative_to(root):
                files[in_image] = Link(os.path.relpath(real, parent))
            elif path.is_file():
                files[in_image] = path
            elif path.is_symlink() and path.is_dir():
                raise CronproofError(f"cannot put {path} in an image: it links to a folder outside {root}")
    return files


def _write_tar(files: Files, target: Path) -> None:
    entries = {PurePosixPath(name.lstrip("/")): content for name, content in files.items()}
    folders = {parent for name in entries for parent in name.parents[:-1]}
    with tarfile.open(target, "w", format=tarfile.PAX_FORMAT) as tar:
        for name in sorted(folders | entries.keys()):
            if ".." in name.parts:
                raise CronproofError(f"the path {name} leads out of the image")
            entry, content = tarfile.TarInfo(str(name)), entries.get(name)
            if content is None:
                entry.type, entry.mode = tarfile.DIRTYPE, 0o1777 if str(name) == "tmp" else 0o755
                tar.addfile(entry)
            elif isinstance(content, Link):
                entry.type, entry.linkname, entry.mode = tarfile.SYMTYPE, content.target, 0o777
                tar.addfile(entry)
            else:
                data = _read(content)
                entry.size = len(data)
                entry.mode = 0o755 if data.startswith((b"\x7fELF", b"#!")) else 0o644
                tar.addfile(entry, io.BytesIO(data))


def _read(content: bytes | Path) -> bytes:
    try:
        return content if isinstance(content, bytes) else content.read_bytes()
    except OSError as error:
        raise CronproofError(f"cannot put {error.filename} in an image: {error.strerror}") from error
