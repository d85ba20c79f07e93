"""Moving one process's wall clock, whatever its language, by rewriting its own copy of the vDSO.

Time namespaces leave the wall clock alone, and libfaketime misses static programs.
"""

import ctypes
import os
import struct
from functools import cache
from pathlib import Path

MARK = 0x43504B21
"""Our code puts this in the sixth argument, which tells its system calls from the program's own."""

_SLOT = 64  # bytes for each function's new code, in the padding at the vDSO's end


def move(pid: int, seconds: int) -> None:
    """0 puts it back. Children that are forked later inherit it. Raises OSError."""
    start, end = _vdso(pid)
    descriptor = os.open(f"/proc/{pid}/mem", os.O_WRONLY)
    try:
        for number, (name, code) in enumerate(_code(seconds).items(), 1):
            offset, original = _entry(name)
            place = end - number * _SLOT
            jump = b"\xe9" + struct.pack("<i", place - (start + offset + 5))
            os.pwrite(descriptor, code, place)
            os.pwrite(descriptor, jump if seconds else original, start + offset)
    finally:
        os.close(descriptor)


def _code(seconds: int) -> dict[str, bytes]:
    """Each makes the real system call, and adds to the seconds that it gives."""
    amount = struct.pack("<i", seconds).hex()

    def call(number: int) -> str:  # mov r9d, MARK; mov eax, number; syscall; xor r9d, r9d
        return f"41b9 {struct.pack('<I', MARK).hex()} b8 {struct.pack('<I', number).hex()} 0f05 4531c9"

    listings = {
        # Unless it failed, if the clock is REALTIME (0) or REALTIME_COARSE (5): add [rsi], amount
        "clock_gettime": f"{call(228)} 85c0 7510 85ff 7405 83ff05 7507 488106 {amount} c3",
        # Unless it failed or rdi is null: add [rdi], amount
        "gettimeofday": f"{call(96)} 85c0 750c 4885ff 7407 488107 {amount} c3",
        # add rax, amount; unless rdi is null: mov [rdi], rax
        "time": f"{call(201)} 4805 {amount} 4885ff 7403 488907 c3",
    }
    return {name: bytes.fromhex(listing) for name, listing in listings.items()}


@cache
def _entry(name: str) -> tuple[int, bytes]:
    """Where a function begins, and its first bytes. Every process has the same vDSO as this one."""
    address = ctypes.cast(ctypes.CDLL("linux-vdso.so.1")[f"__vdso_{name}"], ctypes.c_void_p).value or 0
    return address - _vdso(os.getpid())[0], ctypes.string_at(address, 5)


def _vdso(pid: int) -> tuple[int, int]:
    for line in Path(f"/proc/{pid}/maps").read_bytes().splitlines():
        if line.endswith(b" [vdso]"):
            start, end = line.split()[0].split(b"-")
            return int(start, 16), int(end, 16)
    raise ProcessLookupError(f"process {pid} has no vDSO")
