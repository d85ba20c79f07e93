"""The Python image: the interpreter, packages from pip and the caller's source, a layer each."""

import hashlib
import json
import re
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.commands import run
from cronproof_e2e.images.base import PREFIX, compile_python, linux_prefix, prefix_files, system_layers
from cronproof_e2e.images.layers import (
    Files,
    Layer,
    Link,
    cached_layer,
    folder_files,
    installed_layer,
    source_paths,
)
from cronproof_e2e.images.oci import MACHINES, Image, checked
from cronproof_e2e.programs import CONDA_SETS, conda_program
from cronproof_e2e.programs.conda import GLIBC

_PYTHON = "python3.12"
_UNUSED = (
    *("site-packages", "test", "idlelib", "tkinter", "_tkinter", "turtle", "lib2to3", "ensurepip"),
    *("pydoc_data", "config-", "_test", "__pycache__", "_sysconfigdata_"),
)
# A manylinux wheel may count on finding these beside glibc.
_SYSTEM_LIBRARIES = ("libstdc++.so.6", "libgcc_s.so.1", "libz.so.1")
# pip goes through sh where the interpreter's path is long or has a space.
_SHEBANG = re.compile(rb"\A#!(?:/bin/sh\n'''exec' .*\n' '''|.*python.*)")
# `--platform` chooses wheels, but pip still judges markers such as `sys_platform == "linux"` by this machine.
_PIP = """
import json, runpy, sys
from pip._vendor.packaging import markers
environment = {**markers.default_environment(), **json.loads(sys.argv.pop(1))}
markers.default_environment = environment.copy
runpy.run_module("pip", run_name="__main__")
"""


def python_image(
    name: str, *, packages: Sequence[str] = (), sources: Sequence[Path] = (), architecture: str | None = None
) -> Image:
    """Python 3.12 with the wheels that pip finds for `packages`.

    Each file or folder of `sources` is copied into /app under its own name. /app is the working directory
    and is on the import path.
    """
    architecture = checked(architecture)
    interpreter = cached_layer(f"{CONDA_SETS['python']} {architecture}", lambda: _interpreter(architecture))
    layers = [*system_layers(architecture), interpreter]
    if packages:
        recipe = f"{_PYTHON} pip with scripts {sorted(map(_identity, packages))} {architecture}"
        layers.append(installed_layer(recipe, partial(_installed, packages, MACHINES[architecture])))
    if sources:
        layers.append(_source_layer(sources))
    env = {"PYTHONPATH": "/app", "PYTHONUNBUFFERED": "1", "LANG": "C.UTF-8"}
    return Image(
        name, layers, ["python"], env=env, workdir="/app" if sources else "/", architecture=architecture
    )


def _interpreter(architecture: str) -> Files:
    prefix = linux_prefix("python", architecture)
    library = prefix / "lib" / _PYTHON
    paths = [
        *(
            path
            for path in library.rglob("*")
            if not any(part.startswith(_UNUSED) for part in path.relative_to(library).parts)
        ),
        *library.glob("_sysconfigdata_*.py"),
        *prefix.glob("share/zoneinfo/**/*"),
        prefix / "bin" / _PYTHON,
        prefix / "ssl/cert.pem",
    ]
    links = {f"{PREFIX}/bin/{name}": Link(_PYTHON) for name in ("python", "python3")}
    runtime = linux_prefix("libstdcxx", architecture, ["libstdcxx"])
    files = prefix_files(runtime, [runtime / "lib/libstdc++.so.6"]) | prefix_files(prefix, paths)
    links |= {f"/lib64/{name}": Link(f"{PREFIX}/lib/{name}") for name in _SYSTEM_LIBRARIES}
    return {**_with_bytecode(files), **links}


def _identity(package: str) -> str:
    """A wheel on disk can change under the same name."""
    if package.endswith(".whl") and Path(package).is_file():
        return hashlib.sha256(Path(package).read_bytes()).hexdigest()
    if package.startswith((".", "/")):
        raise CronproofError(f"{package} is neither a requirement nor a wheel: give a folder as a source")
    return package


def _installed(packages: Sequence[str], machine: str, folder: Path) -> Files:
    # Wheels are chosen for the image's glibc, which may be older than this machine's.
    tags = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(5, int(GLIBC[2:]) + 1))]
    system = {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": machine}
    install = (conda_program("python"), "-I", "-c", _PIP, json.dumps(system), "install", "--target", folder)
    wheels = ("--only-binary=:all:", *(f"--platform={tag}_{machine}" for tag in tags))
    run(*install, "--quiet", "--no-compile", *wheels, "--", *packages, timeout=900)
    site = f"{PREFIX}/lib/{_PYTHON}/site-packages"
    files = {}
    for name, path in folder_files(folder, site).items():
        # Scripts name this machine's interpreter, and RECORD holds their hashes.
        if name.startswith(f"{site}/bin/"):
            script = _SHEBANG.sub(f"#!{PREFIX}/bin/python".encode(), path.read_bytes())
            files[PREFIX + name.removeprefix(site)] = script
        elif not name.endswith(".dist-info/RECORD"):
            files[name] = path.read_bytes()
    return _with_bytecode(files)


def _source_layer(sources: Sequence[Path]) -> Layer:
    paths: dict[str, Path] = {}
    for source, target in source_paths(sources):
        paths.update(folder_files(source, target) if source.is_dir() else {target: source})
    files = {name: path.read_bytes() for name, path in paths.items()}
    content = [(name, hashlib.sha256(data).hexdigest()) for name, data in sorted(files.items())]
    return cached_layer(f"{_PYTHON} source {content}", lambda: _with_bytecode(files))


def _with_bytecode(files: Mapping[str, bytes]) -> dict[str, bytes]:
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            if name.endswith(".py"):
                path = Path(folder + name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
        compile_python(conda_program("python"), [Path(folder)], Path(folder), "/")
        compiled = {f"/{path.relative_to(folder)}": path.read_bytes() for path in Path(folder).rglob("*.pyc")}
    return {**files, **compiled}
