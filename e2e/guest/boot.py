"""Boot Debian's kernel with only cgroup v2 in QEMU, and run check.py in each way that a cluster can start.

The guest has no network. It sees this machine's files read-only, under an overlay in its own memory.
"""

import argparse
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters.local import host
from cronproof_e2e.commands import run
from cronproof_e2e.images import busybox_image, python_image
from cronproof_e2e.images.busybox import static_busybox
from cronproof_e2e.obstacles import install_command
from cronproof_e2e.programs import cache_dir, conda_prefix
from cronproof_e2e.programs.debian import unpacked

HERE = Path(__file__).absolute().parent
CASES = ("root", "root-systemd", "rootless-systemd", "rootless")
MODULES = ("virtio_pci", "9pnet_virtio", "9p", "overlay")
NEEDS = {
    "qemu-system-x86_64": "qemu-system-x86",
    "systemd-run": "systemd",
    "dbus-daemon": "dbus",
    "newuidmap": "uidmap",
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"{', '.join(CASES)} (default: all)")
    cases = parser.parse_args().cases or CASES
    if unknown := set(cases).difference(CASES):
        parser.error(f"there is no case {unknown.pop()!r}")
    missing = [package for program, package in NEEDS.items() if not shutil.which(program)]
    if missing := missing + host.missing_packages():
        raise CronproofError(
            f"the guest needs more packages: {install_command(apt=' '.join(missing)) or missing}"
        )
    with tempfile.TemporaryDirectory() as folder:
        kernel, initrd = prepare(Path(folder), [case for case in CASES if case in cases])
        passed = boot(kernel, initrd)
    for case in cases:
        print(f"{case}: {'passed' if case in passed else 'FAILED'}")
    return 0 if passed.issuperset(cases) else 1


def prepare(folder: Path, cases: list[str]) -> tuple[Path, Path]:
    package = re.search(
        r"linux-image-\d\S+", run("apt-cache", "depends", "linux-image-amd64", check=False).stdout
    )
    if not package:
        raise CronproofError("apt offers no linux-image-amd64: this needs Debian, after `apt-get update`")
    system, version = unpacked(package[0]), package[0].removeprefix("linux-image-")
    modules = next(system.glob(f"**/lib/modules/{version}"))
    root = folder / "root"
    (root / "bin").mkdir(parents=True)
    (busybox := root / "bin/busybox").write_bytes(static_busybox("amd64"))
    busybox.chmod(0o755)
    if not (modules / "modules.dep").exists():
        run(busybox, "depmod", "-b", modules.parents[2], version)
    lines = (modules / "modules.dep").read_text().splitlines()
    wanted = (line for line in lines if Path(line.partition(":")[0]).name.partition(".")[0] in MODULES)
    for name in {"modules.dep", *" ".join(wanted).replace(":", "").split()}:
        (target := root / "lib/modules" / version / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(modules / name, target)
    busybox_image()  # the guest cannot fetch what these two are made from
    python_image("drill-proxy")
    settings = {
        "MODULES": modules,
        "PYTHON": sys.executable,
        "PYTHON_HOME": sys.base_prefix,
        "HERE": HERE,
        "CACHE": cache_dir(),
        "PROGRAMS": conda_prefix("kubernetes"),
        "CASES": " ".join(cases),
    }
    (root / "settings").write_text(
        "".join(f"{key}={shlex.quote(str(value))}\n" for key, value in settings.items())
    )
    shutil.copy(HERE / "init.sh", root / "init")
    (root / "init").chmod(0o755)
    run("env", "--chdir", root, "sh", "-c", "find . | bin/busybox cpio -o -H newc >../initrd")
    return next(system.glob("boot/vmlinuz-*")), folder / "initrd"


def boot(kernel: Path, initrd: Path) -> set[str]:
    """The cases that passed."""
    command = [
        *("qemu-system-x86_64", "-accel", "tcg", "-cpu", "Nehalem", "-m", "6G"),
        # The guest's clock counts instructions, so Kubernetes' own deadlines hold however slow the host is.
        *("-icount", "shift=0"),
        *("-nic", "none", "-display", "none", "-serial", "stdio", "-no-reboot"),
        *("-kernel", str(kernel), "-initrd", str(initrd)),
        *("-append", "console=ttyS0 quiet panic=-1 mitigations=off cgroup_no_v1=all"),
        *("-virtfs", "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"),
    ]
    passed = set()
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, errors="replace"
    ) as guest:
        try:
            for line in guest.stdout or ():
                print(line, end="", flush=True)
                passed.update(re.findall(r"^PASSED (\S+)", line))
        finally:
            guest.kill()
    return passed


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CronproofError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
