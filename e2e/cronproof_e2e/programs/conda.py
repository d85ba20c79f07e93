"""Programs from conda-forge."""

import asyncio
import platform
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from cronproof.support.cache import cache_dir
from cronproof.support.errors import CronproofError, needs_extra
from cronproof_e2e.commands import run
from cronproof_e2e.programs.cache import cached

KUBERNETES = "1.34.3"

CONDA_SETS: dict[str, tuple[str, ...]] = {
    "helm": ("kubernetes-helm=3.19.0",),
    "helm4": ("kubernetes-helm=4.2.0",),
    "kubectl": (f"kubernetes-client={KUBERNETES}",),
    "kustomize": ("kustomize=5.8.1",),
    "kubernetes": (
        f"kubernetes-server={KUBERNETES}",
        f"kubernetes-node={KUBERNETES}",
        "etcd=3.4.16",
        "coredns=1.8.4",
    ),
    "postgresql": ("postgresql=17.10",),
    "redis": ("redis-server=7.2.11",),
    "python": ("python=3.12.13", "pip"),
    "mysql": ("mysql-server=8.4.2", "mysql-client=8.4.2"),
    "mongodb": ("mongodb=7.0.34",),
    "rabbitmq": ("rabbitmq-server=4.2.5",),
    "node": ("nodejs=22",),
    "go": ("go-nocgo=1.26.3",),
    "actionlint": ("actionlint=1.7.12",),
    "trivy": ("trivy=0.70.0",),
}

GLIBC = "2.34"  # that of the images

# conda-forge builds the other sets for all of linux-64, linux-aarch64, osx-64 and osx-arm64.
_ONLY_FOR = {"kubectl": ("linux-64", "osx-arm64"), "kubernetes": ("linux-64",)}
# What packages may count on, on a machine that is not this one.
_SYSTEMS = {
    "linux": {"__unix": "0", "__linux": "5.10", "__glibc": GLIBC},
    "osx": {"__unix": "0", "__osx": "13"},
}


def host_platform() -> str:
    """conda's name for this kind of machine."""
    machine = platform.machine()
    return f"{'osx' if sys.platform == 'darwin' else 'linux'}-{'64' if machine == 'x86_64' else machine}"


def is_packaged(name: str, target: str) -> bool:
    return target in _ONLY_FOR.get(name, (target,))


def conda_prefix(name: str, specs: Sequence[str] = (), target: str = "") -> Path:
    """The folder that holds one of CONDA_SETS, or the given packages, for this machine or for `target`."""
    wanted, foreign = list(specs or CONDA_SETS[name]), "" if target == host_platform() else target

    def install(prefix: Path) -> None:
        print(f"Fetching {', '.join(wanted)} from conda-forge into {prefix}", file=sys.stderr)
        if shutil.which("micromamba") and not foreign:
            _with_micromamba(wanted, prefix)
        else:
            conda_install(wanted, prefix, foreign)

    return cached(name, " ".join([*wanted, foreign]).strip(), install)


def conda_program(name: str, program: str = "") -> Path:
    return conda_prefix(name) / "bin" / (program or name)


def conda_solve(specs: Sequence[str], target: str = "") -> list[Any]:
    """The records of the packages that `specs` come to, on this machine or on the platform `target`."""
    with _using_rattler(specs) as rattler:
        system = rattler.VirtualPackage.detect()
        if target:
            system = [
                rattler.GenericVirtualPackage(
                    rattler.PackageName(name), rattler.Version(version), rattler.BuildString("0")
                )
                for name, version in _SYSTEMS[target.partition("-")[0]].items()
            ]
        options = {
            "gateway": _gateway(rattler, cache_dir()),
            "platforms": [target or host_platform(), "noarch"],
        }
        return list(asyncio.run(rattler.solve(["conda-forge"], specs, virtual_packages=system, **options)))


def conda_install(
    specs: Sequence[str], prefix: Path, target: str = "", *, runs_from: str | None = None
) -> None:
    """Unpack packages. No script of theirs runs. `runs_from` is where the folder will be in use."""
    records = conda_solve(specs, target)
    with _using_rattler(specs) as rattler:
        installing = rattler.install(
            records,
            prefix,
            cache_dir=cache_dir() / "rattler/packages",
            platform=rattler.Subdir(target or host_platform()),
            alternative_target_prefix=runs_from,
            execute_link_scripts=False,
            show_progress=False,
        )
        asyncio.run(installing)


def _with_micromamba(specs: list[str], prefix: Path) -> None:
    prefix.rmdir()  # micromamba refuses a folder that it did not make
    create = ("micromamba", "create", "--yes", "--quiet", "--root-prefix", cache_dir() / "mamba")
    run(*create, "--prefix", prefix, "--override-channels", "--channel", "conda-forge", *specs, timeout=3600)


@cache
def _gateway(rattler: Any, folder: Path) -> Any:
    """It holds the channel's index, which is slow to read."""
    return rattler.Gateway(cache_dir=folder / "rattler/repodata")


@contextmanager
def _using_rattler(specs: Sequence[str]) -> Iterator[Any]:
    with needs_extra("drill"):
        import rattler
    try:
        yield rattler
    except Exception as error:  # rattler's errors share no base class
        raise CronproofError(f"cannot fetch {', '.join(specs)} from conda-forge: {error}") from error
