"""An image for any language: packages from conda-forge, and the caller's files."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.images.base import PREFIX, compile_python, conda_platform, system_layers
from cronproof_e2e.images.layers import Files, Link, installed_layer, tree_files
from cronproof_e2e.images.oci import Image, checked
from cronproof_e2e.programs.conda import conda_install, host_platform

# A name and perhaps a version. Not a channel or a URL.
_SPEC = re.compile(r"[\w][\w.+-]*(?:\s*[=<>!~ ][\w.*,|=<>!~+ -]*)?")
_GNU_TOOLS = re.compile(r"(?:coreutils|findutils|gawk|grep|gzip|sed|tar|wget)(?![\w-])")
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
    install = partial(_installed, packages, conda_platform(architecture))
    layers = [
        *system_layers(architecture),
        installed_layer(f"conda {sorted(packages)} {architecture}", install),
    ]
    env = {"LANG": "C.UTF-8"}
    if any(re.match(r"openjdk\b", spec) for spec in packages):
        env["JAVA_HOME"] = f"{PREFIX}/lib/jvm"
    return Image(name, layers, ["sh"], env=env, architecture=architecture).with_sources(sources)


def _installed(packages: Sequence[str], platform: str, folder: Path) -> Files:
    # Debian's BusyBox `sh` runs its own tools whatever PATH holds, so bash must take its place.
    has_tools = any(_GNU_TOOLS.match(spec) for spec in packages)
    conda_install([*packages, *["bash"] * has_tools], folder, platform, runs_from=PREFIX)
    if platform == host_platform() and (python := folder / "bin/python3").exists():
        compile_python(python, {each.resolve() for each in folder.glob("lib/python3*/")}, folder, PREFIX)
    files = tree_files(folder, PREFIX, lambda path: bool(_NOT_FOR_RUNNING.match(path.as_posix())))
    if f"{PREFIX}/bin/bash" in files:
        files |= dict.fromkeys(["/bin/bash", *["/bin/sh"] * has_tools], Link(f"{PREFIX}/bin/bash"))
    return files
