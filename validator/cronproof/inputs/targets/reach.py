"""What a target that failed would have read, had it gone on."""

import os
import re
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from cronproof.inputs.census import Definition
from cronproof.inputs.origins.files import real_path, text_of
from cronproof.inputs.rendering.actions import is_helper, may_be_called
from cronproof.inputs.repository import Repository
from cronproof.inputs.walk import KUSTOMIZATION_NAMES, kustomization_in
from cronproof.support.graphs import reachable

_PATH_WORD = re.compile(r"[-\w./]*\w[-\w./]*|\.\.[./]*")


def reach_of(inputs: set[str], repository: Repository) -> set[str]:
    """A render stops at its first fault, so what its kustomizations name is followed by their text."""
    missing = {path for path in inputs if not os.path.lexists(path)}

    def files(paths: Iterable[Path]) -> Iterator[str]:
        """A folder with a kustomization stands for that file."""
        found = (real_path(path / (kustomization_in(str(path)) or "")) for path in paths)
        return filter(repository.holds, found)

    meant = files(each for path in missing for each in _respellings(Path(path)))
    return reachable([*inputs, *meant], lambda path: files(_named_in(Path(path), missing)))


def is_uncalled(definition: Definition, paths: Iterable[str]) -> bool:
    """It is a library's helper, and nothing in these files and folders asks for it."""
    if not is_helper(definition.file):
        return False
    helper = text_of(definition.file)
    offset = len("\n".join(helper.lines[: definition.line]).encode())
    files = (file for path in map(Path, paths) for file in (path, *path.rglob("*")))
    texts = (text_of(str(file)).text.encode() for file in files if file.suffix != ".md" and file.is_file())
    return not may_be_called(helper.text.encode(), offset, texts)


def _named_in(kustomization: Path, missing: set[str]) -> Iterator[Path]:
    folder = kustomization.parent
    text = text_of(str(kustomization)).text if kustomization.name in KUSTOMIZATION_NAMES else ""
    for word in set(_PATH_WORD.findall(re.sub("#.*", "", text))):
        if len(word) >= 250:
            continue
        if os.path.isfile(path := Path(real_path(folder / word))) or kustomization_in(str(path)):  # noqa: PTH113
            yield path
        elif not os.path.lexists(path) and (str(path) in missing or word.startswith(("./", "../"))):
            yield from _meant_by(word, folder, path)


def _meant_by(entry: str, folder: Path, missing: Path) -> list[Path]:
    """It is misspelt, or has the wrong number of `../`. Failing that, a base there has been renamed."""
    tail = re.sub(r"^(?:\.{0,2}/)+", "", entry)
    moved = [each / tail for each in (folder, *folder.parents) if tail and os.path.lexists(each / tail)]
    if (meant := [*moved[:1], *_respellings(missing)]) or missing.suffix:
        return meant
    return [each for each in _entries(missing.parent) if kustomization_in(str(each))]


def _respellings(missing: Path) -> Iterator[Path]:
    above = next(each for each in missing.parents if os.path.isdir(each))  # noqa: PTH112 (it never raises)
    wrong, *rest = missing.relative_to(above).parts
    stems = {each: each.stem.lower() for each in _entries(above)}
    close = get_close_matches(Path(wrong).stem.lower(), stems.values(), cutoff=0.7)
    respelt = (Path(each, *rest) for each, stem in stems.items() if stem in close)
    return filter(os.path.lexists, respelt)


def _entries(folder: Path) -> list[Path]:
    try:
        return list(folder.iterdir())
    except OSError:
        return []
