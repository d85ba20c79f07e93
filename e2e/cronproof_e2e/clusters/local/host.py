"""What the local provider needs of the host, and installing it."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import NamedTuple

from cronproof.support.errors import CronproofError
from cronproof.support.words import listing
from cronproof_e2e.clusters.local import cgroups, rootless
from cronproof_e2e.commands import run
from cronproof_e2e.obstacles import Obstacle, install_command
from cronproof_e2e.programs.conda import host_platform, is_packaged
from cronproof_e2e.programs.debian import has_apt, unpacked_with_libraries

SEARCH_PATH = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])

DELEGATE = (
    "sudo mkdir -p /etc/systemd/system/user@.service.d && printf '[Service]\\nDelegate=cpu memory pids\\n' | "
    "sudo tee /etc/systemd/system/user@.service.d/delegate.conf && sudo systemctl daemon-reload"
)

_CNI_FOLDERS = ("/usr/lib/cni", "/opt/cni/bin", "/usr/libexec/cni")
_PACKAGE_OF = {
    "containerd": "containerd",
    "ctr": "containerd",
    "runc": "runc",
    "busybox": "busybox-static",
    "ip": "iproute2",
    "iptables": "iptables",
    "unshare": "util-linux",
    "setpriv": "util-linux",
    "mount": "mount",
}
_ON_FEDORA = {"iproute2": "iproute", "iptables": "iptables-nft", "mount": "util-linux"}
_CAP_SYS_ADMIN = 21


class Mode(NamedTuple):
    rootless: bool = False
    placement: cgroups.Placement = "v1"

    @property
    def has_cgroups(self) -> bool:
        return self.placement != "none"


def mode() -> Mode:
    """How a cluster would run here."""
    return Mode(rootless.is_rootless(), cgroups.choose(rootless.is_rootless()))


def program(name: str) -> str:
    return shutil.which(name, path=environment()["PATH"]) or name


def environment() -> dict[str, str]:
    """The variables that find the host's programs, and those that were unpacked in place of missing ones."""
    if not (root := _unpacked()):
        return {"PATH": SEARCH_PATH}
    folders = (root / name for name in ("bin", "usr/bin", "usr/sbin", "sbin"))
    libraries = [
        *root.glob("lib/*-linux-gnu"),
        *root.glob("usr/lib/*-linux-gnu"),
        os.environ.get("LD_LIBRARY_PATH"),
    ]
    found = {"PATH": os.pathsep.join([SEARCH_PATH, *map(str, folders)])}
    found["LD_LIBRARY_PATH"] = os.pathsep.join(map(str, filter(None, libraries)))
    for extensions in root.glob("usr/lib/*/xtables"):
        found["XTABLES_LIBDIR"] = str(extensions)
    return found


def cni_folder() -> str | None:
    return next((folder for folder in _CNI_FOLDERS if Path(folder, "bridge").exists()), None)


def cni_plugins() -> str:
    return cni_folder() or f"{_unpacked()}/usr/lib/cni"


def missing_packages() -> list[str]:
    """Judged by the programs, so Docker's containerd.io counts and is never replaced."""
    missing = {package for name, package in _PACKAGE_OF.items() if not shutil.which(name, path=SEARCH_PATH)}
    return sorted(missing if cni_folder() else missing | {"containernetworking-plugins"})


def host_obstacle() -> Obstacle | None:
    """Why this host cannot run a local cluster, whatever is unpacked."""
    if sys.platform != "linux":
        return Obstacle("it needs Linux")
    if not is_packaged("kubernetes", host_platform()):
        return Obstacle("it needs x86-64, the only Linux for which conda-forge builds Kubernetes")
    if rootless.is_rootless():
        return rootless.obstacle()
    capabilities = Path("/proc/self/status").read_text().partition("CapEff:")[2].split()[0]
    if not int(capabilities, 16) >> _CAP_SYS_ADMIN & 1:
        return Obstacle("it needs CAP_SYS_ADMIN, which an unprivileged container lacks")
    if not mode().has_cgroups:
        return Obstacle(f"as root it needs to make cgroups under {cgroups.ROOT} with cpu, memory and pids")
    return None


def obstacle() -> Obstacle | None:
    """Why a local cluster cannot start now."""
    if problem := host_obstacle():
        return problem
    if (missing := _for_the_node()) and not has_apt():
        command = install_command(dnf=" ".join(_ON_FEDORA.get(name, name) for name in missing))
        return Obstacle(f"it needs {listing(missing)}", command)
    if not mode().has_cgroups and _is_containerd_2():
        need = "with containerd 2 it needs cgroup v2, and the cpu, memory and pids controllers from systemd"
        return Obstacle(need, DELEGATE if cgroups.is_v2() and cgroups.SYSTEMD.is_dir() else "")
    return None


def _is_containerd_2() -> bool:
    """It can no longer run containers without cgroups."""
    if found := shutil.which("containerd", path=SEARCH_PATH):
        version = run(found, "--version", check=False).stdout
    else:
        version = run("apt-cache", "show", "--no-all-versions", "containerd", check=False).stdout
    return bool(re.search(r"^(containerd \S+|Version:) v?[2-9]\.", version, re.MULTILINE))


def _for_the_node() -> list[str]:
    """Images find a busybox by themselves."""
    return [package for package in missing_packages() if package != "busybox-static"]


def _unpacked() -> Path | None:
    if not (missing := _for_the_node()):
        return None
    root = unpacked_with_libraries("node", missing)
    if "iptables" in missing:  # Debian makes these links when it installs the package
        for name in product(("iptables", "ip6tables"), ("", "-save", "-restore")):
            with suppress(FileExistsError):
                (root / "usr/sbin" / "".join(name)).symlink_to("xtables-nft-multi")
    return root


def install_packages() -> str:
    """Install what is missing, where that can help, and say what was done."""
    if problem := host_obstacle():
        return f"Nothing installed: the local cluster cannot run here, as {problem}."
    missing = missing_packages()
    if not missing:
        return "The local cluster has all the packages that it needs."
    if not shutil.which("apt-get"):
        return f"Nothing installed: there is no apt-get. The local cluster needs {', '.join(missing)}."
    if rootless.is_rootless():
        return f"The local cluster's programs are in {_unpacked() or 'their usual places'}."
    print(f"Installing Debian packages for the local cluster: {' '.join(missing)}", file=sys.stderr)
    _apt_get("update")
    _apt_get("install", "--yes", "--no-install-recommends", "--no-remove", *missing)
    if "containerd" in missing and shutil.which("systemctl"):
        # The package enables its service for the next boot. Clusters run a containerd of their own.
        subprocess.run(["systemctl", "disable", "containerd"], capture_output=True, check=False)
    return f"Installed {', '.join(missing)}."


def _apt_get(*arguments: str) -> None:
    command = ["apt-get", "-qq", "-o", "DPkg::Lock::Timeout=120", *arguments]
    # SYSTEMD_OFFLINE keeps a package from starting its service.
    quiet = {"DEBIAN_FRONTEND": "noninteractive", "SYSTEMD_OFFLINE": "1"}
    variables = {**os.environ, "PATH": SEARCH_PATH, **quiet}
    if subprocess.run(command, env=variables, stdout=sys.stderr, check=False).returncode:
        raise CronproofError(f"apt-get {' '.join(arguments)} failed")
