"""Write a file so that a reader, or a crash, sees the old content or the new."""

import contextlib
import os
import shutil
from pathlib import Path


def write_atomically(path: str, data: bytes) -> None:
    """Writes through a link of either kind, and keeps the mode and owner. Raises OSError."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():  # such as /dev/stdout, which must not be replaced
        Path(path).write_bytes(data)
        return
    temporary = target.with_name(f".cronproof-{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as file:
            if target.exists():
                shutil.copymode(target, temporary)
                with contextlib.suppress(PermissionError, AttributeError):
                    os.chown(temporary, target.stat().st_uid, target.stat().st_gid)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if not target.exists() or target.stat().st_nlink == 1:
            temporary.replace(target)
            return
    finally:
        temporary.unlink(missing_ok=True)
    _overwrite(target, data)  # a new file in its place would leave its other names behind


def _overwrite(target: Path, data: bytes) -> None:
    """The file grows first, so that a full disk stops the write before any old byte is lost."""
    size = target.stat().st_size
    try:
        with target.open("ab") as file:
            file.write(b"\n" * (len(data) - size))
            file.flush()
            os.fsync(file.fileno())
    except OSError:
        os.truncate(target, size)
        raise
    with target.open("r+b") as file:
        file.write(data)
        file.truncate()
