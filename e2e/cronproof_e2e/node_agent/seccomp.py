"""A seccomp filter that stops chosen system calls until a listener answers. See seccomp_unotify(2)."""

import ctypes
import errno
import fcntl
import os
import select
import socket
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

libc = ctypes.CDLL(None, use_errno=True)

HAND_OVER = socket.MSG_EOR
"""The flags of the `sendmsg` that passes a listener on. No filter may stop it, as nobody listens yet."""

_SYS_SECCOMP, _IO_URING_SETUP = 317, 425
_SET_MODE_FILTER, _NEW_LISTENER, _WAIT_KILLABLE, _CONTINUE = 1, 8, 32, 1
_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_X86_64 = 0xC000003E
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _NOTIFY, _FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000
_NOTIFICATION = struct.Struct("<QIIiIQ6q")


class Condition(NamedTuple):
    """An argument has one of these bits; or, with `differs`, it is not this value."""

    argument: int
    value: int
    differs: bool = False


class SystemCall(NamedTuple):
    id: int
    pid: int
    number: int
    arguments: Sequence[int]


def install(calls: Mapping[int, Sequence[Condition]]) -> int:
    """For this thread and all that it starts. Returns the listener's descriptor."""
    # Work that goes by io_uring would be unseen. Programs do without it, as under the default profile.
    program = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, _X86_64), (_RETURN, 0, 0, _ALLOW), (_LOAD, 0, 0, 0)]
    program += [(_IF_EQUAL, 0, 1, _IO_URING_SETUP), (_RETURN, 0, 0, _FAIL | errno.ENOSYS)]
    for number, conditions in calls.items():
        block = [(_RETURN, 0, 0, _NOTIFY), (_RETURN, 0, 0, _ALLOW)]
        for argument, value, differs in conditions:
            out = len(block) - 1
            test = (_IF_EQUAL, out, 0, value) if differs else (_IF_ANY_BIT, 0, out, value)
            block[:0] = [(_LOAD, 0, 0, 16 + 8 * argument), test]
        program += [(_IF_EQUAL, 0, len(block), number), *block]
    program.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("<HBBI", *line) for line in program))
    header = struct.pack("@HP", len(program), ctypes.addressof(code))
    # Before Linux 5.19, a signal can interrupt a call that is stopped.
    for flags in (_NEW_LISTENER | _WAIT_KILLABLE, _NEW_LISTENER):
        if (listener := libc.syscall(_SYS_SECCOMP, _SET_MODE_FILTER, flags, header)) >= 0:
            return int(listener)
    raise OSError(ctypes.get_errno(), f"cannot watch system calls: {os.strerror(ctypes.get_errno())}")


def stopped_calls(listener: int) -> Iterator[SystemCall]:
    """Until the last process under the filter has gone."""
    poller = select.poll()
    poller.register(listener, select.POLLIN)
    while poller.poll()[0][1] & select.POLLIN:
        buffer = bytearray(_NOTIFICATION.size)
        try:
            fcntl.ioctl(listener, _RECEIVE, buffer)
        except (FileNotFoundError, InterruptedError):  # it was killed meanwhile
            continue
        identity, pid, _, number, _, _, *arguments = _NOTIFICATION.unpack(buffer)
        yield SystemCall(identity, pid, number, arguments)


def answer(listener: int, call_id: int, error: int = 0, result: int | None = None) -> None:
    """With neither an error nor a result, the call goes on as usual."""
    flags = _CONTINUE if not error and result is None else 0
    with suppress(OSError):  # it was killed meanwhile
        fcntl.ioctl(listener, _SEND, struct.pack("<QqiI", call_id, result or 0, -error, flags))
