"""What a server or a volume holds, in a form that can be compared."""

import hashlib
import zlib
from collections.abc import Mapping
from typing import NamedTuple

_LONGEST_UNPACKED = 64 * 2**20


class Item(NamedTuple):
    """A row, a key, a message, a file or an object. One that is there twice is given twice."""

    collection: str
    """What it is one of, for people: a table, a queue, `POST /v1/charges`. The same in every run."""
    fields: Mapping[str, str]
    """Whole values, however long. One that is named "" is shown with no name."""
    generated: Mapping[str, str] = {}
    """Fields that hold a serial number, each with its series. Which new number it got does not count."""


def content(data: bytes) -> str:
    """A file's bytes as a field: its text, unpacked if it is gzip, or else its size and digest."""
    prefix = ""
    if data.startswith(b"\x1f\x8b"):
        unpacker = zlib.decompressobj(wbits=31)
        try:
            unpacked = unpacker.decompress(data, _LONGEST_UNPACKED)
        except zlib.error:
            prefix = "(broken gzip) "
        else:
            if not unpacker.unconsumed_tail and not unpacker.unused_data:
                data, prefix = unpacked, "(gzip) " if unpacker.eof else "(unfinished gzip) "
    text = data.decode(errors="replace")
    if "\0" in text or "\ufffd" in text:
        text = f"({len(data)} bytes, SHA-256 {hashlib.sha256(data).hexdigest()[:16]})"
    return prefix + text
