"""The Node.js image: the interpreter, packages from npm and the caller's files."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.commands import run
from cronproof_e2e.images.conda import conda_image
from cronproof_e2e.images.layers import Files, installed_layer, tree_files
from cronproof_e2e.images.oci import Image
from cronproof_e2e.programs import CONDA_SETS, conda_prefix

# A name and perhaps a version. Not an option, a path or a URL.
_SPEC = re.compile(r"(?:@\w[\w.-]*/)?\w[\w.-]*(?:@[\w.^~*<>= -]+)?")
_QUIETLY = ("--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier")


def node_image(
    name: str, *, packages: Sequence[str] = (), sources: Sequence[Path] = (), architecture: str | None = None
) -> Image:
    """Node.js 22 with `packages` in /node_modules, their commands on PATH, and `sources` in /app."""
    if wrong := [spec for spec in packages if not _SPEC.fullmatch(spec)]:
        raise CronproofError(f"{wrong[0]!r} is not a package of npm: write it like bullmq@5")
    image = conda_image(name, packages=CONDA_SETS["node"], architecture=architecture)

    def install(folder: Path) -> Files:
        programs = conda_prefix("node") / "bin"
        platform = ("--os=linux", f"--cpu={image.architecture.replace('amd', 'x')}", "--libc=glibc")
        command = (programs / "npm", "install", "--prefix", folder, *platform, *_QUIETLY)
        search_path = f"{programs}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
        run(*command, "--", *packages, env={**os.environ, "PATH": search_path}, timeout=900)
        # The lock file names the temporary folder.
        return tree_files(
            folder / "node_modules", "/node_modules", lambda path: path.name == ".package-lock.json"
        )

    layers = [installed_layer(f"npm {sorted(packages)} {image.architecture}", install)] if packages else []
    env = {**image.env, "PATH": "/node_modules/.bin:/usr/local/bin:/usr/bin:/bin"}
    return replace(image, layers=[*image.layers, *layers], env=env).with_sources(sources)
