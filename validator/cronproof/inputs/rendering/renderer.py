"""What the renders of one run share: a scratch folder, the programs with their limits, and the cache."""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar

from cronproof.inputs.options import LoadOptions
from cronproof.inputs.reading.text import decode
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.rendering.store import Store, digest, may_be_kept
from cronproof.inputs.repository import CannotRender
from cronproof.secrets import redact_error

MAX_SECONDS = 60
MAX_OUTPUT_BYTES = 64 * 2**20
MAX_MEMORY_BYTES = 2 * 2**30
_CACHE_FORMAT = 2
# It reads which process groups start and end, and kills the rest when its input closes, as cronproof ends.
_REAPER = """while read -r event group; do
  kept=; for each in $groups; do [ "$each" = "$group" ] || kept="$kept $each"; done
  groups=$kept; [ "$event" = end ] || groups="$groups $group"
done; [ -z "$groups" ] || kill -s KILL -- $groups"""
# A program announces itself while it holds that input open, so that at no moment would it be missed.
_ANNOUNCED = ("/bin/sh", "-c", 'echo start -$$ >&0; exec "$@" </dev/null', "sh")
_HOST_TROUBLE = re.compile("no space left|too many open files|permission denied|temporarily unavailable")

_Made = TypeVar("_Made")


class Renderer(contextlib.ExitStack):
    def __init__(self, options: LoadOptions, made_by_scripts: Collection[str] = ()) -> None:
        super().__init__()
        self.options = options
        self.made_by_scripts = made_by_scripts  # patterns for the ends of files' paths
        self._made: dict[Hashable, Any] = {}
        self._locks: dict[Hashable, threading.Lock] = {}
        self._running: set[subprocess.Popen[bytes]] = set()
        self._staged: dict[str, Mapping[str, bytes]] = {}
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
        raise CannotRender(f"{missing} on PATH", f"install {names[0]}", "environment")

    def stage(self, files: Mapping[str, bytes]) -> Path:
        """A new folder that holds these files and nothing else."""
        scratch = self.once("scratch", lambda: self.enter_context(tempfile.TemporaryDirectory("-cronproof")))
        folder = Path(tempfile.mkdtemp(dir=scratch)).resolve()
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        self._staged[str(folder)] = files
        return folder

    def cached(self, program: str, inputs: Iterable[bytes | str], make: Callable[[], str]) -> str:
        """The output of `make`, kept between runs under a digest of all its inputs. A failure is not kept."""
        status = Path(program).stat()
        parts = [f"{_CACHE_FORMAT} {program} {status.st_mtime_ns} {status.st_size}", *inputs]
        key = digest(parts)
        if not may_be_kept(parts):
            return self.once(key, make)
        return str(self.once(key, lambda: self._store.get(key) or self._entry(key, make))["output"])

    def _entry(self, key: str, make: Callable[[], str]) -> dict[str, Any]:
        self._store.put(key, entry := {"output": make()})
        return entry

    def run(self, command: Sequence[str], folder: Path, environment: Mapping[str, str], remedy: str) -> str:
        """The program's output. Raises CannotRender."""
        name = Path(command[0]).name
        reaper = self.once("reaper", self._start_reaper)
        with tempfile.TemporaryFile() as errors:
            try:
                process = subprocess.Popen(
                    [*_ANNOUNCED, *command] if reaper else command,
                    cwd=folder,
                    env={**os.environ, **environment},
                    stdin=reaper or subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=errors,
                    process_group=0,  # so that what it starts ends with it
                )
            except (OSError, ValueError) as error:
                raise CannotRender(f"{name} cannot be run: {error}", remedy, "environment") from error
            output, limit = self._within_limits(process)
            errors.seek(0)
            said = errors.read(2**16).decode(errors="replace")
        if not limit and re.search("out of memory|cannot allocate memory", said):
            limit = f"{MAX_MEMORY_BYTES >> 30} GiB of memory"
        if limit:
            raise CannotRender(
                f"{name} went past the limit of {limit}",
                "mend the loop, or exclude the target",
                "environment",
            )
        if process.returncode:
            said = redact_error(said, list(self._inputs_of(command, folder)))
            reason = f"{name} failed: {_gist(said, folder) or f'exit code {process.returncode}'}"
            is_refusal = process.returncode == 1 and said and not _HOST_TROUBLE.search(said)
            raise CannotRender(reason, remedy, "broken" if is_refusal else "environment")
        return output.decode(errors="replace").replace("\r\n", "\n")

    def _inputs_of(self, command: Sequence[str], folder: Path) -> Iterator[str]:
        """What an error may quote: the settings, and the files that are not a chart's templates."""
        for word in (str(folder), *command):
            if word.startswith("--set"):
                yield json.dumps(dict([word.partition("=")[2].partition("=")[::2]]))
            for name, content in self._staged.get(word, {}).items():
                if "templates/" not in name and b"CustomResourceDefinition" not in content:
                    with contextlib.suppress(ReadError):
                        yield decode(content)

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
            with contextlib.suppress(OSError):
                if reaper := self._made["reaper"]:
                    reaper.write(b"end -%d\n" % process.pid)
        if len(output) > MAX_OUTPUT_BYTES:
            return b"", f"{MAX_OUTPUT_BYTES >> 20} MiB of output"
        return output, f"{MAX_SECONDS} s" if time.monotonic() - started >= MAX_SECONDS else ""

    def _start_reaper(self) -> IO[bytes] | None:
        """Its input, or None where there is no shell."""
        quiet, command = subprocess.DEVNULL, ["/bin/sh", "-c", _REAPER]
        try:
            reaper = subprocess.Popen(
                command, 0, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
            )
        except OSError:
            return None
        return self.enter_context(reaper).stdin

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
    text = re.sub(r"&\{0x[ 0-9a-fx]+\}", "", text)  # Go's pointers differ from run to run
    return text if len(text) <= 600 else f"{text[:200]} ... {text[-400:]}"
