"""Read the files of other tools, in which any value may be missing or of the wrong type."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import BrokenDocument, pieces, read_documents
from cronproof.inputs.reading.text import decode, read_bytes, with_line_feeds
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.repository import CannotRender
from cronproof.support.keypaths import list_at, value_at

Data = dict[str, Any]

# What a text must hold somewhere if it is to yield a CronJob, or an object that deploys something else.
DEPLOYER_MARK = re.compile(rb"argoproj\.io/v1\w*+(?!\r?\n *kind: (?!Application)\w)|toolkit\.fluxcd\.io/v")
MARK = re.compile(rb"\bCronJob\b(?! +[\w{])|jobTemplate|" + DEPLOYER_MARK.pattern)  # but not in a sentence
_COMMENT_LINE = re.compile(rb"(?m)^[ \t]*+#[^{\r\n]*+(?=[\r\n])")
# How a file starts that git-crypt, Ansible, OpenSSL (as for transcrypt), GPG, age or strongbox has encrypted.
_ENCRYPTED = (
    b"\0GITCRYPT",
    b"$ANSIBLE_VAULT",
    b"U2FsdGVkX1",
    b"-----BEGIN PGP MESSAGE",
    b"-----BEGIN AGE",
    b"age-encryption.org/",
    b"# STRONGBOX ENCRYPTED",
)


def is_encrypted(data: bytes) -> bool:
    """As a whole, so that not even its keys can be read."""
    return data.startswith(_ENCRYPTED)


def has_mark(data: bytes, mark: re.Pattern[bytes] = MARK) -> bool:
    text = as_utf8(data)
    if not any(map(text.__contains__, (b"CronJob", b"jobTemplate", b"cd.io/v", b"j.io/v"))):
        return False  # many times as quick as the pattern
    return bool(mark.search(without_comments(text)))


def searchable_text(data: bytes) -> str:
    """As `decode`, but it refuses nothing: a file that kubectl would refuse may still hold a CronJob."""
    text = data.decode(json.detect_encoding(data), "replace")
    # PowerShell's `>>` appends UTF-16 to a file of any encoding, and no one codec reads both parts.
    return with_line_feeds(text.replace("\0", ""))


def as_utf8(data: bytes) -> bytes:
    """For a search of the bytes. Only UTF-16 and UTF-32 have zeros, and need to change."""
    return searchable_text(data).encode() if b"\0" in data else data


def without_comments(text: bytes) -> bytes:
    return _COMMENT_LINE.sub(b"", text)


def texts_at(node: Any, *path: str) -> list[str]:
    return [item for item in list_at(node, *path) if isinstance(item, str)]


def text_at(node: Any, *path: str) -> str:
    return as_text(value_at(node, path))


def as_text(value: Any) -> str:
    """As Go prints a scalar."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, str | int | float) else ""


def as_json(data: Any) -> str:
    """For a YAML parser, which does not know JSON's escapes for an emoji."""
    return json.dumps(data, ensure_ascii=False)


def merged(*layers: Data) -> Data:
    """As Helm merges values: mappings key by key, and anything else whole."""
    result: Data = {}
    for layer in layers:
        for key, value in layer.items():
            both = isinstance(value, dict) and isinstance(result.get(key), dict)
            result[key] = merged(result[key], value) if both else value
    return result


def pruned(mapping: Data, is_kept: Callable[[Any], object]) -> Data:
    """Less the other values, in the mappings below it too."""
    kept = {key: value for key, value in mapping.items() if is_kept(value)}
    return {key: pruned(each, is_kept) if isinstance(each, dict) else each for key, each in kept.items()}


def bytes_of(path: str, shown: str) -> bytes:
    """Raises CannotRender."""
    try:
        if Path(path).exists() and not Path(path).is_file():  # reading a pipe could wait for ever
            raise ReadError("not a regular file")
        return read_bytes(path)
    except (OSError, ReadError) as error:
        raise CannotRender(
            f"{shown} cannot be read: {getattr(error, 'strerror', error)}",
            "add the file, or mend its name",
            "broken",
        ) from error


def text_in(content: bytes, shown: str) -> str:
    """Raises CannotRender."""
    try:
        return decode(content)
    except ReadError as error:
        raise CannotRender(f"{shown} cannot be read: {error}", "save it as UTF-8") from error


def mapping_in(content: bytes | str, shown: str) -> Data:
    """The one mapping of a file such as Chart.yaml. Raises CannotRender."""
    data = first_value_in(content, shown)
    if not isinstance(data, dict | None):
        raise CannotRender(f"{shown} does not hold a mapping", "mend the file", "broken", (shown, 1))
    return data or {}


def first_value_in(content: bytes | str, shown: str) -> Any:
    """Raises CannotRender."""
    try:
        first = next(iter(read_documents(decode(content) if isinstance(content, bytes) else content)), None)
    except ReadError as error:
        first = BrokenDocument("", 1, error)
    if isinstance(first, BrokenDocument):
        line = first.first_line + first.error.position[0]
        raise CannotRender(f"{shown}:{line}: {first.error}", "mend the file", "broken", (shown, line))
    return first and first.data


def documents_with(text: str, pattern: re.Pattern[str]) -> Iterator[Document]:
    """Parses only the documents whose text matches."""
    for piece, line in pieces(text, 1) if pattern.search(text) else ():
        if pattern.search(piece):
            yield from read_documents(piece, line)
