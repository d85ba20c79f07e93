"""The bottom layer of each ready-made image: busybox's shell and tools, the users, and /tmp."""

import os
import re
import shutil
import tarfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.images import elf
from cronproof_e2e.images.layers import Layer, Link, make_layer
from cronproof_e2e.images.oci import USER_ID
from cronproof_e2e.images.pulled import pulled_image
from cronproof_e2e.programs import cached
from cronproof_e2e.programs.debian import has_apt, unpacked

# conda-forge has no busybox. This variant of the official image is statically linked.
IMAGE = "docker.io/library/busybox:1.36.1-musl"
VARIABLE = "CRONPROOF_BUSYBOX_IMAGE"

_PASSWD = f"""\
root:x:0:0::/root:/bin/sh
nonroot:x:{USER_ID}:{USER_ID}::/tmp:/bin/sh
nobody:x:65534:65534::/tmp:/bin/sh
"""
USERS_AND_TMP = {
    "etc/passwd": _PASSWD.encode(),
    "etc/group": f"root:x:0:\nnonroot:x:{USER_ID}:\nnogroup:x:65534:\n".encode(),
    "tmp/.keep": b"",
}


@cache
def busybox_layer(architecture: str) -> Layer:
    program = static_busybox(architecture)
    return make_layer(
        {
            **{f"bin/{name}": Link("busybox") for name in applets(program)},
            "bin/busybox": program,
            "usr/bin/env": Link("/bin/busybox"),
            **USERS_AND_TMP,
        }
    )


def applets(program: bytes) -> list[str]:
    """What `busybox --list` prints, from its sorted table of names: this machine may not run it."""
    names: list[str] = []
    table = re.search(rb"\[\0\[\[\0(?:[\w.-]+\0)+", program)
    for name in table[0].decode().split("\0") if table else ():
        if names and name <= names[-1]:
            break
        names.append(name)
    if "sh" not in names:
        raise CronproofError("cannot tell which tools this busybox has")
    return names


def static_busybox(architecture: str) -> bytes:
    if reference := os.environ.get(VARIABLE):
        return _from_image(reference, architecture)
    if (found := shutil.which("busybox")) and _suits(program := Path(found).read_bytes(), architecture):
        return program
    if not has_apt():
        return _from_image(IMAGE, architecture)
    try:
        return next(unpacked("busybox-static", architecture).glob("**/bin/busybox")).read_bytes()
    except CronproofError as error:
        raise CronproofError(f"{error}\nTo take busybox from a registry, set {VARIABLE}={IMAGE}") from error


def _suits(program: bytes, architecture: str) -> bool:
    return (
        elf.is_elf(program)
        and elf.architecture(program) == architecture
        and not elf.needed_libraries(program)
    )


def _from_image(reference: str, architecture: str) -> bytes:
    def extract(folder: Path) -> None:
        for layer in reversed(pulled_image(reference, architecture).layers):
            with suppress(KeyError, tarfile.TarError), tarfile.open(layer.path) as tar:
                file = tar.extractfile({entry.name.removeprefix("./"): entry for entry in tar}["bin/busybox"])
                if file and _suits(program := file.read(), architecture):
                    (folder / "busybox").write_bytes(program)
                    return
        raise CronproofError(f"{reference} has no statically linked /bin/busybox for {architecture}")

    return (cached("busybox", f"{reference} {architecture}", extract) / "busybox").read_bytes()
