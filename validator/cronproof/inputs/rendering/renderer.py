"""What the renders of one run share: a scratch folder, the programs with their limits, and the cache."""

import contextlib
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from cronproof.inputs.options import LoadOptions
from cronproof.inputs.rendering.store import Store, digest
from cronproof.inputs.repository import CannotRender
from cronproof.model.secrets import mask

MAX_SECONDS = 60
MAX_OUTPUT_BYTES = 64 * 2**20
MAX_MEMORY_BYTES = 2 * 2**30
_CACHE_FORMAT = 1

_Made = TypeVar("_Made")


class Refused(CannotRender):
    """The program ran to its end and gave an error, which it will do again for the same input."""


class Renderer(contextlib.ExitStack):
    def __init__(self, options: LoadOptions) -> None:
        super().__init__()
        self.options = options
        self._made: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        self._running: set[subprocess.Popen[bytes]] = set()
        self._is_stopped = False
        self._store = Store()

    def once(self, key: Hashable, make: Callable[[], _Made]) -> _Made:
        """Makes a thing once in a run, however many threads ask."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                self._made[key] = make()
        made: _Made = self._made[key]
        return made

    def program(self, *names: str) -> str:
        """The first of them that is installed. Raises CannotRender."""
        for name in names:
            if found := self.once(("program", name), lambda: self.options.find_program(name)):  # noqa: B023
                return str(Path(found).absolute())
        missing = f"{names[0]} is not" if len(names) == 1 else f"neither {' nor '.join(names)} is"
        raise CannotRender(f"{missing} on PATH", f"install {names[0]}")

    def stage(self, files: Mapping[str, bytes]) -> Path:
        """A new folder that holds these files and nothing else."""
        scratch = self.once("scratch", lambda: self.enter_context(tempfile.TemporaryDirectory("-cronproof")))
        folder = Path(tempfile.mkdtemp(dir=scratch)).resolve()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        return folder

    def cached(self, program: str, inputs: Iterable[bytes | str], make: Callable[[], str]) -> str:
        """The output of `make`, or its refusal, kept between runs under a digest of all its inputs."""
        status = Path(program).stat()
        key = digest([f"{_CACHE_FORMAT} {program} {status.st_mtime_ns} {status.st_size}", *inputs])
        entry = self.once(key, lambda: self._store.get(key) or self._entry(key, make))
        if "output" not in entry:
            raise Refused(*entry["refusal"])
        return str(entry["output"])

    def _entry(self, key: str, make: Callable[[], str]) -> dict[str, Any]:
        entry: dict[str, Any]
        try:
            entry = {"output": make()}
        except Refused as refusal:
            entry = {"refusal": [str(refusal), refusal.remedy]}
        self._store.put(key, entry)
        return entry

    def run(self, command: Sequence[str], folder: Path, environment: Mapping[str, str], remedy: str) -> str:
        """The program's output. Raises CannotRender."""
        name = Path(command[0]).name
        with tempfile.TemporaryFile() as errors:
            try:
                process = subprocess.Popen(
                    command,
                    cwd=folder,
                    env={**os.environ, **environment},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    process_group=0,  # so that what it starts ends with it
                )
            except (OSError, ValueError) as error:
                raise CannotRender(f"{name} cannot be run: {error}", remedy) from error
            output, limit = self._within_limits(process)
            errors.seek(0)
            said = errors.read(2**16).decode(errors="replace")
        if not limit and re.search("out of memory|cannot allocate memory", said):
            limit = f"{MAX_MEMORY_BYTES >> 30} GiB of memory"
        if limit:
            raise CannotRender(
                f"{name} went past the limit of {limit}", "mend the loop, or exclude the target"
            )
        if process.returncode:
            kind = Refused if process.returncode == 1 else CannotRender
            raise kind(f"{name} failed: {_gist(said, folder) or f'exit code {process.returncode}'}", remedy)
        return output.decode(errors="replace").replace("\r\n", "\n")

    def _within_limits(self, process: "subprocess.Popen[bytes]") -> tuple[bytes, str]:
        if sys.platform == "linux":
            import resource

            with contextlib.suppress(OSError, ValueError):  # it has ended, or has a lower limit already
                resource.prlimit(process.pid, resource.RLIMIT_DATA, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))
        started, timer = time.monotonic(), threading.Timer(MAX_SECONDS, _kill, [process])
        self._running.add(process)
        timer.start()
        try:
            assert process.stdout
            with process.stdout:
                output = b"" if self._is_stopped else process.stdout.read(MAX_OUTPUT_BYTES + 1)
            if len(output) <= MAX_OUTPUT_BYTES and not self._is_stopped:
                process.wait()
        finally:
            timer.cancel()
            _kill(process)
            process.wait()
            self._running.discard(process)
        if len(output) > MAX_OUTPUT_BYTES:
            return b"", f"{MAX_OUTPUT_BYTES >> 20} MiB of output"
        return output, f"{MAX_SECONDS} s" if time.monotonic() - started >= MAX_SECONDS else ""

    def stop(self) -> None:
        """Ends the programs that other threads are waiting for."""
        self._is_stopped = True
        for process in list(self._running):
            _kill(process)


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:
        with contextlib.suppress(OSError):
            os.killpg(process.pid, 9) if hasattr(os, "killpg") else process.kill()


def _gist(said: str, folder: Path) -> str:
    """The error, without the warnings before it or the scratch folder's name."""
    start = said.lower().find("error:")
    text = " ".join(said[start + 6 if start >= 0 else 0 :].split("Use --debug")[0].split())
    text = re.sub(re.escape(str(folder.parent)) + r"/tmp\w+/?", "", text)
    return mask(text if len(text) <= 600 else f"{text[:200]} ... {text[-400:]}")
