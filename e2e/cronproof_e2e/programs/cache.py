"""The cache folder, shared safely between processes."""

import hashlib
import shutil
from collections.abc import Callable
from pathlib import Path

from cronproof.support.cache import cache_dir
from cronproof_e2e.locks import locked


def cached(name: str, recipe: str, build: Callable[[Path], object]) -> Path:
    """The folder that `build` fills, once for each `recipe`.

    It is built in place, because conda packages record their path. A marker tells a finished folder
    from an interrupted one.
    """
    folder = cache_dir() / f"{name}-{hashlib.sha256(recipe.encode()).hexdigest()[:10]}"
    finished = folder / ".finished"
    if finished.exists():
        return folder
    with locked(folder.parent / f"{folder.name}.lock"):
        if not finished.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            build(folder)
            finished.touch()
    return folder
