"""Whether a kustomization lists a file as a patch or as a resource."""

import os
import re
from pathlib import Path

from cronproof.inputs.origins.files import documents_of, for_this_run
from cronproof.inputs.repository import git_root
from cronproof.inputs.untyped import text_at
from cronproof.inputs.walk import KUSTOMIZATION_NAMES, kustomization_in, walk
from cronproof.support.keypaths import list_at

_FOLDERS_ABOVE = 3
_ROLES = {"resources": "resource", "patchesStrategicMerge": "patch", "patches": "patch"}


def role_of(file: str, *, is_doubtful: bool) -> str | None:
    """`patch` or `resource`. Only for a doubtful file is the whole repository searched."""
    folder, _, name = file.replace("\\", "/").rpartition("/")
    name = re.sub(r"(?<=\.yaml)\.\w+$", "", name)  # patch.yaml.example has the role of its file
    if (role := _nearby_roles(folder).get(name)) or not is_doubtful:
        return role
    root = git_root(folder)
    return _all_roles(root).get(Path(file).resolve()) if root else None


@for_this_run
def _nearby_roles(folder: str) -> dict[str, str]:
    here = Path(folder).resolve()
    listed = [entry for above in (here, *here.parents[:_FOLDERS_ABOVE]) for entry in _listed_by(above)]
    return {path.name: role for path, role in reversed(listed) if path.parent == here}


@for_this_run
def _all_roles(root: str) -> dict[Path, str]:
    others: list[str] = []
    files = [source.file for source in walk(root, None, others.append)] + others
    folders = (Path(file).parent for file in files if file.rpartition(os.sep)[2] in KUSTOMIZATION_NAMES)
    return dict(entry for folder in folders for entry in _listed_by(folder))


@for_this_run
def _listed_by(folder: Path) -> list[tuple[Path, str]]:
    name = kustomization_in(str(folder))
    return [
        (Path(os.path.realpath(folder / path)), role)
        for document in (documents_of(str(folder / name)) if name else ())
        for key, role in _ROLES.items()
        for entry in list_at(document.data, key)
        if (path := entry if isinstance(entry, str) else text_at(entry, "path")).isprintable()
        and len(path) < 250
    ]
