"""A copy of a container that the kubelet has made, run under runc with a new root and new empty folders."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import tempfile
import threading
import time
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from cronproof_e2e.node_agent.seccomp import libc

BUNDLES = Path("/run/containerd/io.containerd.runtime.v2.task/k8s.io")
SCRATCH = Path("/var/lib/kubelet/cronproof")
"""On disk, as the kubelet's own empty folders are. It has a folder for each Pod."""

_RUNS = Path("/run/cronproof-runs")
_RUNC = ("runc", "--root", str(_RUNS / "state"))
_CONTAINERD_STATE = "/run/containerd/runc/k8s.io"
_DETACH = 2
_LOG_BYTES = 2**16


class RuncContainer:
    def __init__(self, template: str, pod: str, renames: Mapping[str, str]) -> None:
        """`renames` turns the names and ids of the template's Pod and Job into those of this one."""
        self._id = uuid.uuid4().hex
        self._bundle, self._scratch, self._renames = _RUNS / self._id, SCRATCH / pod, renames
        for folder in (self._bundle, self._scratch):
            folder.mkdir(parents=True, exist_ok=True)
        config = json.loads((BUNDLES / template / "config.json").read_bytes())
        self.name: str = config["annotations"]["io.kubernetes.cri.container-name"]
        config["root"]["path"] = str(
            self._root(BUNDLES / template / "rootfs", config["root"].get("readonly"))
        )
        for key in ("env", "args"):
            config["process"][key] = list(map(self._renamed, config["process"][key]))
        self._renew_mounts(config)
        linux = config["linux"]
        for namespace in linux["namespaces"]:
            if namespace["type"] != "network":
                namespace.pop("path", None)
        if linux.get("cgroupsPath"):
            linux["cgroupsPath"] = f"/cronproof-{self._id}"
        linux.get("resources", {}).get("cpu", {}).pop("shares", None)  # the template asks for next to none
        (self._bundle / "config.json").write_text(json.dumps(config))
        self.pid_file = self._bundle / "pid"
        self._log = (self._bundle / "log").open("w+b")
        self.has_ended = False

    def start(self) -> None:
        files = ("--bundle", str(self._bundle), "--pid-file", str(self.pid_file))
        self._runc = os.posix_spawnp(
            "runc",
            [*_RUNC, "run", *files, self._id],
            os.environ,
            file_actions=[(os.POSIX_SPAWN_DUP2, self._log.fileno(), number) for number in (1, 2)],
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),  # Python ignores them, and the job would too
        )

    def wait(self) -> int:
        code = os.waitstatus_to_exitcode(os.waitpid(self._runc, 0)[1])
        self.has_ended = True
        return code

    def send_signal(self, number: int) -> None:
        while not self.has_ended:
            with suppress(FileNotFoundError, ProcessLookupError):  # it is starting, or ending
                os.kill(int(self.pid_file.read_text()), number)
                return
            time.sleep(0.002)

    def log(self) -> bytes:
        with suppress(ValueError, OSError):  # it has been removed
            size = os.fstat(self._log.fileno()).st_size
            return os.pread(self._log.fileno(), _LOG_BYTES, max(0, size - _LOG_BYTES))
        return b""

    def remove(self) -> None:
        self._log.close()
        libc.umount2(bytes(self._bundle / "rootfs"), _DETACH)
        shutil.rmtree(self._bundle, ignore_errors=True)

    def _renamed(self, text: str) -> str:
        for old, new in self._renames.items():
            text = text.replace(old, new)
        return text

    def _root(self, lower: Path, is_read_only: bool | None) -> Path:
        if is_read_only:
            return lower
        root, upper, work = (self._bundle / name for name in ("rootfs", "upper", "work"))
        root.mkdir()
        work.mkdir()
        _empty_like(lower, upper)
        options = f"lowerdir={lower},upperdir={upper},workdir={work}"
        for more in ("", ",userxattr"):  # the second for a node that is root only in a user namespace
            if not libc.mount(b"overlay", bytes(root), b"overlay", 0, (options + more).encode()):
                return root
        raise OSError(ctypes.get_errno(), "cannot give the container a root of its own")

    def _renew_mounts(self, config: dict[str, Any]) -> None:
        mounts = {mount["destination"]: mount for mount in config["mounts"]}
        config["hostname"] = self._renamed(Path(mounts["/etc/hostname"]["source"]).read_text().strip())
        pod_folder = Path(mounts["/etc/hosts"]["source"]).parent
        for destination, mount in mounts.items():
            source = Path(mount["source"])
            copy = self._scratch / source.name
            if destination in ("/etc/hosts", "/etc/hostname"):
                copy.write_text(self._renamed(source.read_text()))
            elif source.parent == pod_folder / "volumes/kubernetes.io~empty-dir":
                _empty_like(source, copy := self._scratch / f"{source.name}.volume")
            elif destination == "/dev/shm":
                _empty_like(source, copy)
            else:
                continue
            mount["source"] = str(copy)


def execute(
    container: str, words: Sequence[str], stdin: bytes, timeout: float, most: int
) -> tuple[int | None, bytes, bytes]:
    """In one that the kubelet runs, as containerd would. With no code if the time ran out."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        command = ["runc", "--root", _CONTAINERD_STATE, "exec", container, *words]
        with subprocess.Popen(command, stdin=given, stdout=subprocess.PIPE, stderr=errors) as process:
            assert process.stdout
            (timer := threading.Timer(timeout, process.kill)).start()
            if len(output := process.stdout.read(most + 1)) > most:
                process.kill()
        timer.cancel()
        errors.seek(0)
        return (
            None if process.returncode == -signal.SIGKILL else process.returncode,
            output,
            errors.read(most),
        )


def processes_of(container: RuncContainer | str) -> Iterator[int]:
    """Parents first. One that the kubelet runs is named by its id."""
    file = BUNDLES / container / "init.pid" if isinstance(container, str) else container.pid_file
    pending = [int(file.read_text())]
    while pending:
        yield (pid := pending.pop())
        with suppress(OSError):
            for task in Path(f"/proc/{pid}/task").iterdir():
                pending += map(int, (task / "children").read_text().split())


def _empty_like(model: Path, folder: Path) -> None:
    if not folder.exists():
        status = model.stat()
        folder.mkdir()
        os.chown(folder, status.st_uid, status.st_gid)
        folder.chmod(status.st_mode)
