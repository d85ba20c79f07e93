"""What the ready-made images stand on: glibc, and files taken from a conda prefix."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from cronproof_e2e.commands import run
from cronproof_e2e.images import elf
from cronproof_e2e.images.busybox import busybox_layer
from cronproof_e2e.images.layers import Files, Layer, Link, cached_layer
from cronproof_e2e.images.oci import MACHINES
from cronproof_e2e.programs import conda_prefix
from cronproof_e2e.programs.conda import GLIBC

PREFIX = "/usr/local"


def conda_platform(architecture: str) -> str:
    return "linux-64" if architecture == "amd64" else f"linux-{MACHINES[architecture]}"


def linux_prefix(name: str, architecture: str, specs: Sequence[str] = ()) -> Path:
    return conda_prefix(name, specs, conda_platform(architecture))


def system_layers(architecture: str) -> list[Layer]:
    return [busybox_layer(architecture), _glibc_layer(architecture)]


def _glibc_layer(architecture: str) -> Layer:
    spec = f"sysroot_{conda_platform(architecture)}={GLIBC}"

    def files() -> Files:
        sysroot = (
            linux_prefix("glibc", architecture, [spec]) / f"{MACHINES[architecture]}-conda-linux-gnu/sysroot"
        )
        locale = sysroot / "usr/lib/locale/C.utf8"
        return {
            **{f"lib64/{path.name}": elf.stripped(path.read_bytes()) for path in sysroot.glob("lib64/*.so*")},
            **{str(path.relative_to(sysroot)): path for path in locale.rglob("*") if path.is_file()},
            "lib": Link("lib64"),
            "etc/nsswitch.conf": b"passwd: files\ngroup: files\nhosts: files dns\n",
        }

    return cached_layer(spec, files)


def prefix_files(prefix: Path, paths: Iterable[Path]) -> dict[str, bytes]:
    """The given files of a conda prefix and the libraries that they need, moved to /usr/local."""
    files: dict[str, bytes] = {}
    pending = [path for path in paths if path.is_file()]
    while pending:
        path = pending.pop()
        name = f"{PREFIX}/{path.relative_to(prefix)}"
        if name not in files:
            data = path.read_bytes()
            libraries = (prefix / "lib" / library for library in elf.needed_libraries(data))
            pending += [library for library in libraries if library.exists()]  # the rest is glibc
            files[name] = _relocated(elf.stripped(data), prefix)
    return files


def compile_python(python: Path, folders: Iterable[Path], root: Path, root_in_image: str) -> None:
    """On a read-only root, Python would otherwise compile every module at every start.

    A file that does not compile is left to fail where it is imported.
    """
    options = ("-qqf", "--invalidation-mode=unchecked-hash", "-s", root, "-p", root_in_image)
    env = {"PATH": os.defpath, "PYTHONHASHSEED": "0"}
    run(python, "-Bm", "compileall", *options, *folders, env=env, check=False, timeout=900)


def _relocated(data: bytes, prefix: Path) -> bytes:
    """conda writes its prefix into files. In a program, the C string has to keep its length."""
    old, new = bytes(prefix), PREFIX.encode()
    if not elf.is_elf(data):
        return data.replace(old, new)
    return re.sub(
        re.escape(old) + b"[^\0]*", lambda text: text[0].replace(old, new).ljust(len(text[0]), b"\0"), data
    )
