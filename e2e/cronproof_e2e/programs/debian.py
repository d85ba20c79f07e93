"""Programs from Debian's or Ubuntu's packages, unpacked into the cache with no need of root."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from cronproof.support.cache import cache_dir
from cronproof.support.errors import CronproofError
from cronproof_e2e.commands import run
from cronproof_e2e.locks import locked
from cronproof_e2e.programs.cache import cached

# The host's sources and keys, with lists of our own: the host's may be stale, and only root can renew them.
_SETTINGS = """\
Dir::State::Lists "{home}/lists";
Dir::Cache "{home}";
Dir::Cache::Archives "{downloads}";
Debug::NoLocking "true";
APT::Install-Recommends "false";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
"""
_ARCHITECTURE = 'APT::Architecture "{0}";\n#clear APT::Architectures;\nAPT::Architectures {{"{0}";}};\n'


def has_apt() -> bool:
    return bool(shutil.which("apt-get") and shutil.which("dpkg-deb"))


def unpacked(package: str, architecture: str = "") -> Path:
    """The folder that holds one package's files, for this machine or for another architecture."""
    name = f"{package}:{architecture}" if architecture else package
    return cached(package, f"debian {name}", lambda folder: _unpack(folder, ["download", name], architecture))


def unpacked_with_libraries(name: str, packages: Sequence[str]) -> Path:
    """The folder that holds the packages, and those that they need and this machine lacks."""
    fetch = ["install", "--download-only", "--reinstall", "--yes", *packages]
    return cached(name, f"debian {packages}", lambda folder: _unpack(folder, fetch))


def unpack_system(folder: Path, packages: Sequence[str], architecture: str) -> list[str]:
    """The packages, all that they need, and the essential ones. Returns their install scripts, unrun."""
    fetch = ["-oDir::State::Status=/dev/null", "install", "--download-only", "--yes", "?essential", "mawk"]
    return _unpack(folder, [*fetch, *packages], architecture)


def _unpack(folder: Path, fetch: Sequence[str], architecture: str = "") -> list[str]:
    if not has_apt():
        raise CronproofError("this needs apt-get, which Debian and Ubuntu have")
    print(f"Unpacking Debian packages into {folder}", file=sys.stderr)
    home, downloads = cache_dir() / "apt" / (architecture or "native"), folder / "downloads"
    with locked(home / "lock"):
        for needed in (home / "lists", downloads):
            (needed / "partial").mkdir(parents=True, exist_ok=True)
        foreign = _ARCHITECTURE.format(architecture) if architecture else ""
        (home / "apt.conf").write_text(_SETTINGS.format(home=home, downloads=downloads) + foreign)
        apt = ("env", "--chdir", downloads, "apt-get", "-qq", "--config-file", home / "apt.conf")
        run(*apt, "update", check=False, timeout=900)  # one broken source must not stop the others
        run(*apt, *fetch, timeout=1800)
    scripts = []
    for archive in sorted(downloads.glob("*.deb")):
        run("dpkg-deb", "--extract", archive, folder)
        scripts.append(run("dpkg-deb", "--info", archive, "postinst", check=False).stdout)
    shutil.rmtree(downloads)
    return scripts
