"""Locks between processes. The kernel releases them however their holder dies."""

import fcntl
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def is_locked(path: Path) -> bool:
    try:
        with path.open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except (FileNotFoundError, NotADirectoryError):
        pass
    return False


@contextmanager
def run_folder() -> Iterator[Path]:
    """A temporary folder. If this process is killed, the next one to ask for a folder removes it."""
    for other in Path(tempfile.gettempdir()).glob("cronproof-run-*"):
        with suppress(OSError):  # another user's
            if (other / "in-use").exists() and not is_locked(other / "in-use"):
                shutil.rmtree(other)
    with tempfile.TemporaryDirectory(prefix="cronproof-run-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        with locked(folder / "draft"):
            (folder / "draft").rename(folder / "in-use")  # never seen unlocked
            yield folder
