"""An image for any language: packages from conda-forge, and the caller's files."""

import os
import re
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.commands import run
from cronproof_e2e.images.base import PREFIX, conda_platform, system_layers
from cronproof_e2e.images.layers import Layer, Link, cached_layer, tree_files
from cronproof_e2e.images.oci import Image, checked
from cronproof_e2e.programs import cache_dir
from cronproof_e2e.programs.conda import conda_install, host_platform

# A name and perhaps a version. Not a channel or a URL.
_SPEC = re.compile(r"[\w][\w.+-]*(?:\s*[=<>!~ ][\w.*,|=<>!~+ -]*)?")
_NOT_FOR_RUNNING = re.compile(
    r"(conda-meta|include|man|share/(man|doc|info|ri|gir-1\.0)|lib/jvm/jmods)$|.*\.a$"
)


def conda_image(
    name: str, *, packages: Sequence[str], sources: Sequence[Path] = (), architecture: str | None = None
) -> Image:
    """`packages`, such as `nodejs=22`, with all that they need, in /usr/local.

    Each file or folder of `sources` is copied into /app, the working directory, under its own name.
    """
    architecture = checked(architecture)
    if wrong := [spec for spec in packages if not _SPEC.fullmatch(spec)]:
        raise CronproofError(f"{wrong[0]!r} is not a package of conda-forge: write it like nodejs=22")
    layers = [*system_layers(architecture), _packages_layer(packages, architecture)]
    env = {"LANG": "C.UTF-8"}
    if any(re.match(r"openjdk\b", spec) for spec in packages):
        env["JAVA_HOME"] = f"{PREFIX}/lib/jvm"
    return Image(name, layers, ["sh"], env=env, architecture=architecture).with_sources(sources)


def _packages_layer(packages: Sequence[str], architecture: str) -> Layer:
    cache_dir().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=cache_dir()) as scratch:

        def files() -> dict[str, Path | Link]:
            conda_install(packages, Path(scratch), conda_platform(architecture), runs_from=PREFIX)
            if conda_platform(architecture) == host_platform():
                _compile_python(Path(scratch))
            found = tree_files(
                Path(scratch), PREFIX, lambda path: bool(_NOT_FOR_RUNNING.match(path.as_posix()))
            )
            return found | (
                {"/bin/bash": Link(f"{PREFIX}/bin/bash")} if f"{PREFIX}/bin/bash" in found else {}
            )

        return cached_layer(f"conda {sorted(packages)} {architecture}", files)


def _compile_python(prefix: Path) -> None:
    """A container cannot keep its byte code, so a program such as `aws` would be compiled in every trial."""
    if (python := prefix / "bin/python3").exists():
        options = ("-qqf", "--invalidation-mode=unchecked-hash", "-s", prefix, "-p", PREFIX)
        env = {"PATH": os.defpath, "PYTHONHASHSEED": "0"}
        folders = {folder.resolve() for folder in prefix.glob("lib/python3*/")}
        run(python, "-Bm", "compileall", *options, *folders, env=env, check=False, timeout=900)
