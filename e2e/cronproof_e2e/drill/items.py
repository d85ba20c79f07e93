"""What a server or a volume holds, in a form that can be compared."""

import bz2
import hashlib
import io
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

_LONGEST_UNPACKED, _MOST_STREAMS = 64 * 2**20, 200
_PACKINGS: dict[bytes, tuple[str, Callable[[], Any]]] = {
    b"\x1f\x8b": ("gzip", partial(zlib.decompressobj, wbits=31)),
    b"BZh": ("bzip2", bz2.BZ2Decompressor),
    b"\xfd7zXZ": ("xz", lzma.LZMADecompressor),
}


class Item(NamedTuple):
    """A row, a key, a message, a file or an object. One that is there twice is given twice."""

    collection: str
    """What it is one of, for people: a table, a queue, `POST /v1/charges`. The same in every run."""
    fields: Mapping[str, str]
    """Whole values, however long. One that is named "" is shown with no name."""
    generated: Mapping[str, str] = {}
    """Fields that hold a serial number, each with its series. Which new number it got does not count."""


def content(data: bytes, opens_archives: bool = True) -> str:
    """A file's bytes as a field: its text, unpacked if it is packed, or else its size and digest."""
    data, prefix = _unpacked(data)
    if opens_archives and (members := _members(data)):
        return prefix + "\n".join(f"{name}: {content(one, False)}" for name, one in sorted(members))
    text = data.decode(errors="replace")
    if "\0" in text or "\ufffd" in text:
        text = f"({len(data)} bytes, SHA-256 {hashlib.sha256(data).hexdigest()[:16]})"
    return prefix + text


def _unpacked(data: bytes) -> tuple[bytes, str]:
    """With a word on how it was packed. A file that is appended to has one stream after another."""
    for magic, (name, new_unpacker) in _PACKINGS.items():
        rest, whole = data, b""
        for _ in range(_MOST_STREAMS):  # each copies the rest
            if not rest.startswith(magic) or len(whole) >= _LONGEST_UNPACKED:
                break
            unpacker = new_unpacker()
            try:
                whole += unpacker.decompress(rest, _LONGEST_UNPACKED)
            except (zlib.error, lzma.LZMAError, OSError):
                return data, f"(broken {name}) "
            if len(whole) < _LONGEST_UNPACKED and not (rest := unpacker.unused_data):
                return whole, f"({name}) " if unpacker.eof else f"(unfinished {name}) "
    return data, ""


def _members(data: bytes) -> list[tuple[str, bytes]]:
    """Of a whole archive. Its own bytes vary with the files' times, and a tar's size is rounded up."""
    with suppress(Exception):  # it is cut short, encrypted, or only looks like one
        if data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(data)) as zipped:
                if sum(one.file_size for one in zipped.infolist()) <= _LONGEST_UNPACKED:
                    return [(one.filename, zipped.read(one)) for one in zipped.infolist()]
        elif data[257:262] == b"ustar" and data.endswith(bytes(2 * tarfile.BLOCKSIZE)):
            with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
                if sum(one.size for one in tar) <= _LONGEST_UNPACKED:
                    return [
                        (one.name, file.read() if (file := one.isfile() and tar.extractfile(one)) else b"")
                        for one in tar.getmembers()
                    ]
    return []
