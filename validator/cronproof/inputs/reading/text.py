"""Files to text, within the size limit."""

import json
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import BinaryIO

from cronproof.inputs.reading.types import MAX_FILE_BYTES, ReadError, position_at

# A manifest in any other encoding must not pass here and then fail to apply.
_READ_BY_KUBECTL = ("utf-8", "utf-8-sig", "utf-16")
_READ_ONLY = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_unsaved: dict[str, bytes] = {}  # by real path


@contextmanager
def as_if_saved(files: Mapping[str, bytes]) -> Iterator[None]:
    """Reading these files gives this content, so that an edit can be tried before it is written."""
    _unsaved.update({os.path.realpath(path): data for path, data in files.items()})
    try:
        yield
    finally:
        _unsaved.clear()


def read_bytes(path: str) -> bytes:
    """Raises OSError where the file cannot be opened."""
    if _unsaved and (unsaved := _unsaved.get(os.path.realpath(path))) is not None:
        return unsaved
    descriptor = os.open(path, _READ_ONLY)  # `open` doubles the cost for small files
    try:
        status = os.fstat(descriptor)
        if stat.S_ISREG(status.st_mode):
            _check_size(status.st_size)
            if len(data := os.read(descriptor, status.st_size + 1)) == status.st_size:
                return data
            os.lseek(descriptor, 0, os.SEEK_SET)  # it has changed, or does not know its size
        with open(descriptor, "rb", buffering=0, closefd=False) as stream:
            return read_stream(stream)
    finally:
        os.close(descriptor)


def read_stream(stream: BinaryIO) -> bytes:
    data = bytearray()
    while block := stream.read(2**20):
        data += block
        _check_size(len(data))
    return bytes(data)


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise ReadError(
            f"the file is larger than the limit of {MAX_FILE_BYTES >> 20} MiB", rule="input-limit"
        )


def decode_exactly(data: bytes, errors: str = "strict") -> str:
    """The text with its line ends as they are."""
    encoding = json.detect_encoding(data)
    try:
        text = data.decode(encoding, errors)
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode(encoding, "replace")
        raise ReadError(
            f"the byte 0x{error.object[error.start]:02x} is not valid {error.encoding.upper()}; "
            "save the file as UTF-8",
            position_at(before, len(before)),
        ) from None
    if encoding not in _READ_BY_KUBECTL or "\0" in text:
        raise ReadError("the file is binary, UTF-32, or UTF-16 without a byte order mark; save it as UTF-8")
    return text


def decode(data: bytes, errors: str = "strict") -> str:
    return with_line_feeds(decode_exactly(data, errors))


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
