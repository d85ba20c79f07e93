"""Watching one container's system calls: those that change a lasting volume, need the time or name a peer."""

import ctypes
import os
import socket
import struct
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cronproof_e2e.node_agent import clock, seccomp
from cronproof_e2e.node_agent.seccomp import Condition, SystemCall

_CWD, _OPENAT2, _RESOLVE_IN_ROOT = -100, 437, 0x10
_MAKES = os.O_CREAT | os.O_TRUNC
_ARCH_PRCTL, _GETTIMEOFDAY, _TIME, _CLOCK_GETTIME, _FUTEX, _NANOSLEEP = 158, 96, 201, 228, 202, 230


class _FileCall(NamedTuple):
    verb: str
    files: Sequence[tuple[int | None, int | None]]
    """For each, the argument that is its descriptor or its folder's, and the one that is its path."""
    conditions: Sequence[Condition] = ()


_FILE_CALLS = {
    # write, pwrite64, writev, sendfile, fallocate, pwritev, pwritev2; then splice, copy_file_range
    **dict.fromkeys((1, 18, 20, 40, 285, 296, 328), _FileCall("write", [(0, None)])),
    **dict.fromkeys((275, 326), _FileCall("write", [(2, None)])),
    9: _FileCall("map", [(4, None)], [Condition(2, 2), Condition(3, 1)]),  # PROT_WRITE and MAP_SHARED
    2: _FileCall("create", [(None, 0)], [Condition(1, _MAKES)]),
    85: _FileCall("create", [(None, 0)]),
    257: _FileCall("create", [(0, 1)], [Condition(2, _MAKES)]),
    _OPENAT2: _FileCall("create", [(0, 1)]),
    76: _FileCall("truncate", [(None, 0)]),
    77: _FileCall("truncate", [(0, None)]),
    82: _FileCall("rename", [(None, 0), (None, 1)]),
    **dict.fromkeys((264, 316), _FileCall("rename", [(0, 1), (2, 3)])),
    **dict.fromkeys((84, 87), _FileCall("remove", [(None, 0)])),
    263: _FileCall("remove", [(0, 1)]),
    90: _FileCall("chmod", [(None, 0)]),
    91: _FileCall("chmod", [(0, None)]),
    **dict.fromkeys((268, 452), _FileCall("chmod", [(0, 1)])),
    83: _FileCall("mkdir", [(None, 0)]),
    258: _FileCall("mkdir", [(0, 1)]),
    **dict.fromkeys((86, 88), _FileCall("link", [(None, 1)])),
    265: _FileCall("link", [(2, 3)]),
    266: _FileCall("link", [(1, 2)]),
}
_CLOCK_CALLS: dict[int, Sequence[Condition]] = {
    _ARCH_PRCTL: (),  # every program makes it as it starts, to set up its thread's storage
    **dict.fromkeys((_GETTIMEOFDAY, _TIME, _CLOCK_GETTIME), (Condition(5, clock.MARK, differs=True),)),
    _FUTEX: [Condition(1, 256), Condition(3, 0, differs=True)],  # until a time of day
    _NANOSLEEP: [Condition(1, 1)],  # until a time
}
_CONNECT, _SENDTO, _SENDMSG, _SENDMMSG = 42, 44, 46, 307
_PEER_CALLS: dict[int, Sequence[Condition]] = {
    _CONNECT: (),
    _SENDTO: [Condition(5, 0, differs=True)],  # it has an address
    _SENDMSG: [Condition(2, seccomp.HAND_OVER, differs=True)],
    _SENDMMSG: (),
}


class TraceScope(NamedTuple):
    claims: Mapping[str, str]
    """By the path at which a volume is mounted: its claim, or "" for one that does not last."""
    clock_offset: int
    with_peers: bool

    @property
    def calls(self) -> dict[int, Sequence[Condition]]:
        files = {number: call.conditions for number, call in _FILE_CALLS.items()}
        return (
            (files if any(self.claims.values()) else {})
            | (_CLOCK_CALLS if self.clock_offset else {})
            | (_PEER_CALLS if self.with_peers else {})
        )


class Tracer(threading.Thread):
    """`ask(claim, verb, paths, answer)` decides on a file operation. `tell(kind, ...)` reports the rest."""

    def __init__(
        self, listener: int, watched: TraceScope, ask: Callable[..., None], tell: Callable[..., None]
    ) -> None:
        super().__init__(daemon=True)
        self._listener, self._watched, self._ask, self._tell = listener, watched, ask, tell
        self._offset = watched.clock_offset

    def run(self) -> None:
        for call in seccomp.stopped_calls(self._listener):
            # The call itself reports a bad descriptor or address.
            with suppress(OSError, ValueError, OverflowError, struct.error):
                if call.number in _PEER_CALLS:
                    self._on_peer(call)
                elif self._on_file(call) if call.number in _FILE_CALLS else self._on_clock(call):
                    continue
            seccomp.answer(self._listener, call.id)
        listener, self._listener = self._listener, -1
        os.close(listener)

    def _on_file(self, call: SystemCall) -> bool:
        verb, files, _ = _FILE_CALLS[call.number]
        if call.number == _OPENAT2 and not _number_at(call.pid, call.arguments[2]) & _MAKES:
            return False
        paths = [_path(call, *file) for file in files]
        mounts = [point for point in self._watched.claims if PurePosixPath(paths[-1]).is_relative_to(point)]
        claim = self._watched.claims[max(mounts, key=len)] if mounts else ""
        if not claim or _is_runtime(call.pid):
            return False

        def answer(error: int) -> None:
            if self._listener >= 0:
                seccomp.answer(self._listener, call.id, error)

        self._ask(claim, verb, paths, answer)
        return True

    def _on_peer(self, call: SystemCall) -> None:
        at = call.arguments[4 if call.number == _SENDTO else 1]
        if call.number in (_SENDMSG, _SENDMMSG):
            at = _number_at(call.pid, at)
        address = _bytes_at(call.pid, at, 24) if at else b""
        family, port = int.from_bytes(address[:2], "little"), int.from_bytes(address[2:4])
        if family in (socket.AF_INET, socket.AF_INET6):
            host = socket.inet_ntop(family, address[4:8] if family == socket.AF_INET else address[8:])
            self._tell("peer", host.removeprefix("::ffff:"), port)

    def _on_clock(self, call: SystemCall) -> bool:
        if _is_runtime(call.pid):
            return False
        first, second, third, fourth, *_ = call.arguments
        if call.number == _ARCH_PRCTL:
            self._move(call.pid)
        elif call.number == _FUTEX:
            self._move_deadline(call.pid, fourth)
        elif call.number == _NANOSLEEP and not first:
            self._move_deadline(call.pid, third)
        elif call.number in (_TIME, _GETTIMEOFDAY) or (call.number == _CLOCK_GETTIME and first in (0, 5)):
            # An older static program asks the kernel, and not the vDSO.
            seconds, nanoseconds = divmod(time.time_ns() + self._offset * 10**9, 10**9)
            address, values = {
                _TIME: (first, [seconds]),
                _GETTIMEOFDAY: (first, [seconds, nanoseconds // 1000]),
                _CLOCK_GETTIME: (second, [seconds, nanoseconds]),
            }[call.number]
            if address:
                _put_numbers(call.pid, address, *values)
            seccomp.answer(self._listener, call.id, result=seconds * (call.number == _TIME))
            return True
        return False

    def _move(self, pid: int) -> None:
        try:
            clock.move(pid, self._offset)
        except (FileNotFoundError, ProcessLookupError):  # it has gone, or has no vDSO and asks the kernel
            return
        except OSError:
            self._tell("clock", False)
        else:
            self._tell("clock", True)

    def _move_deadline(self, pid: int, address: int) -> None:
        """The kernel keeps the real time. A wait that is begun again has been moved already."""
        left = _number_at(pid, address) - time.time()
        if abs(left - self._offset) < abs(left):
            _put_numbers(pid, address, _number_at(pid, address) - self._offset)


def _is_runtime(pid: int) -> bool:
    return pid == os.getpid() or Path(f"/proc/{pid}/comm").read_bytes().startswith((b"runc", b"exe\n"))


def _path(call: SystemCall, descriptor_at: int | None, path_at: int | None) -> str:
    """As the container names it, with the links to its folder followed."""
    descriptor = _CWD if descriptor_at is None else ctypes.c_int(call.arguments[descriptor_at]).value
    name = b"" if path_at is None else _bytes_at(call.pid, call.arguments[path_at], 4096).partition(b"\0")[0]
    base = (
        b"/"
        if name.startswith(b"/")
        else _link(call.pid, "cwd" if descriptor == _CWD else f"fd/{descriptor}")
    )
    if not name:
        return base.decode(errors="backslashreplace")
    folder, last = os.path.split(os.path.join(base, name).rstrip(b"/"))  # noqa: PTH118
    root = os.open(f"/proc/{call.pid}/root", os.O_PATH)
    how = struct.pack("<3Q", os.O_PATH | os.O_CLOEXEC, 0, _RESOLVE_IN_ROOT)
    if (opened := seccomp.libc.syscall(_OPENAT2, root, folder, how, ctypes.c_size_t(len(how)))) >= 0:
        folder = _link(os.getpid(), f"fd/{opened}")
        os.close(opened)
    os.close(root)
    return (folder.rstrip(b"/") + b"/" + last).decode(errors="backslashreplace")


def _link(pid: int, name: str) -> bytes:
    return bytes(Path(f"/proc/{pid}/{name}").readlink())


def _bytes_at(pid: int, address: int, size: int) -> bytes:
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:  # noqa: PTH123
        return os.pread(memory.fileno(), size, address)


def _number_at(pid: int, address: int) -> int:
    return int(struct.unpack("<q", _bytes_at(pid, address, 8))[0])


def _put_numbers(pid: int, address: int, *values: int) -> None:
    with open(f"/proc/{pid}/mem", "wb", buffering=0) as memory:  # noqa: PTH123
        os.pwrite(memory.fileno(), struct.pack(f"<{len(values)}q", *values), address)
