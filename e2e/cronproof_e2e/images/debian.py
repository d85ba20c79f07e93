"""An image from Debian's packages, made with no engine and no root."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.images.busybox import USERS_AND_TMP
from cronproof_e2e.images.layers import Files, Link, installed_layer
from cronproof_e2e.images.oci import Image, checked
from cronproof_e2e.programs.debian import unpack_system

# A name and perhaps a version. Not an option, a file or a pattern.
_SPEC = re.compile(r"[a-z0-9][a-z0-9+.-]*[a-z0-9+](?:=[\w.+:~-]+)?")
_NOT_FOR_RUNNING = re.compile(r"usr/(include|share/(doc|man|info|locale|ri|lintian))/|.*\.a$")
_MERGED_INTO_USR = ("bin", "sbin", "lib", "lib64")
_ALTERNATIVE = re.compile(r"--(?:install|slave)\s+\"?(/[^\s\"$]+)\"?\s+\S+\s+\"?(/[^\s\"$]+)")
_PATH = "/usr/local/bin:/usr/sbin:/usr/bin"


def debian_image(
    name: str, *, packages: Sequence[str], sources: Sequence[Path] = (), architecture: str | None = None
) -> Image:
    """`packages` from this machine's apt sources, with all that they need. `sources` go into /app."""
    architecture = checked(architecture)
    if wrong := [spec for spec in packages if not _SPEC.fullmatch(spec)]:
        raise CronproofError(f"{wrong[0]!r} is not a package of Debian: write it like percona-toolkit")

    def install(root: Path) -> Files:
        scripts = unpack_system(root, packages, architecture)
        found = _unpacked_files(root)
        return dict(_configured(root, found, scripts)) | found | USERS_AND_TMP

    layer = installed_layer(f"debian {sorted(packages)} {architecture}", install)
    env = {"LANG": "C.UTF-8", "PATH": _PATH}
    return Image(name, [layer], ["sh"], env=env, architecture=architecture).with_sources(sources)


def _in_usr(name: str) -> str:
    name = name.lstrip("/")
    return f"usr/{name}" if name.partition("/")[0] in _MERGED_INTO_USR else name


def _unpacked_files(root: Path) -> dict[str, bytes | Path | Link]:
    """With /bin and /lib as links into /usr, which Debian's packages count on."""
    files: dict[str, bytes | Path | Link] = {}
    for parent, folders, names in os.walk(root):
        for path in (Path(parent, name) for name in (*folders, *names)):
            if _NOT_FOR_RUNNING.match(name := _in_usr(path.relative_to(root).as_posix())):
                continue
            if path.is_symlink():
                if path.parent != root:
                    files.setdefault(name, Link(str(path.readlink())))
            elif path.is_file():
                files[name] = path
    return files | {name: Link(f"usr/{name}") for name in _MERGED_INTO_USR}


def _configured(root: Path, files: Files, scripts: Sequence[str]) -> Iterator[tuple[str, bytes | Link]]:
    """What programs need of the install scripts, which cannot run without root."""
    for script in scripts:
        for link, target in _ALTERNATIVE.findall(script.replace("\\\n", " ")):
            if _in_usr(target) in files:
                yield _in_usr(link), Link(target)
    for name in files:
        if java := re.fullmatch(r"usr/lib/jvm/[^/]+/bin/(\w+)", name):
            yield f"usr/bin/{java[1]}", Link(f"/{name}")
        elif re.fullmatch(r"usr/bin/php[\d.]+", name):
            yield "usr/bin/php", Link(f"/{name}")
        elif php := re.fullmatch(r"usr/share/php([\d.]+)-[^/]+/[^/]+/(\w+)\.ini", name):
            order = "10" if php[2] in ("mysqlnd", "pdo", "xml") else "20"  # other extensions need these
            yield f"etc/php/{php[1]}/cli/conf.d/{order}-{php[2]}.ini", Link(f"/{name}")
    roots = sorted(root.glob("usr/share/ca-certificates/*/*.crt"))
    yield "etc/ssl/certs/ca-certificates.crt", b"".join(path.read_bytes() for path in roots)
    yield "etc/nsswitch.conf", b"passwd: files\ngroup: files\nhosts: files dns\n"
    yield "var/tmp", Link("/tmp")
