"""A file's text to its documents. One that is broken does not stop the others."""

import re
from collections.abc import Iterable, Iterator

from cronproof.inputs.reading.document import Document, YamlDocument
from cronproof.inputs.reading.types import MAX_DOCUMENT_CHARACTERS, Position, ReadError, position_at
from cronproof.support.keypaths import KeyPath

_JSON_START = re.compile(r'\s*(?:\{\s*["}]|\[)')
_HEADER = re.compile(r"((?: *+(?:#.*+)?\n)++)--- *\n")
_BARE_SEPARATOR = re.compile(r"---[ \t]*(?:#.*)?(?:\n|\Z)")
_CONFLICT = re.compile(r"(?m)^<{7}(?: |$)")
_NEXT_SEPARATOR = re.compile("\n---")  # str.find is slower here, among so many line breaks


class BrokenDocument(Document):
    def __init__(self, text: str, first_line: int, error: ReadError) -> None:
        super().__init__(text, first_line)
        self.error = error

    def locate(self, path: KeyPath) -> Position:
        return self.error.position


def read_documents(text: str, first_line: int = 1) -> Iterable[Document]:
    """Documents that hold nothing are left out."""
    if conflict := merge_conflict(text):  # its sides may span documents, so no part of the file is sure
        return [BrokenDocument(text, first_line, conflict)]
    if not _JSON_START.match(text) or "\n---" in text or len(text) > MAX_DOCUMENT_CHARACTERS:
        return _yaml_documents(text, first_line)
    from cronproof.inputs.reading.json_stream import json_documents

    try:
        return json_documents(text, first_line)
    except ReadError as error:
        # Like kubectl, try YAML too, whose flow style looks the same.
        as_yaml = [] if error.rule == "input-limit" else list(_yaml_documents(text, first_line))
        if as_yaml and not isinstance(as_yaml[0], BrokenDocument):
            return as_yaml
        return [BrokenDocument(text, first_line, error)]


def merge_conflict(text: str) -> ReadError | None:
    """The first that git has marked in the text."""
    start = _CONFLICT.search(text) if "<<<<<<<" in text else None
    middle = text.find("\n=======\n", start.start()) if start else -1
    if not start or middle < 0 or text.find("\n>>>>>>>", middle) < 0:
        return None
    message = "an unresolved merge conflict starts here, so nothing in this file was checked"
    return ReadError(message, position_at(text, start.start()))


def _yaml_documents(text: str, first_line: int) -> Iterator[Document]:
    for body, line in _split(text, first_line):
        try:
            if len(body) > MAX_DOCUMENT_CHARACTERS:
                message = f"the document is larger than the limit of {MAX_DOCUMENT_CHARACTERS >> 20} MiB"
                raise ReadError(message, rule="input-limit")
            if body.startswith("---"):
                raise ReadError(
                    "kubectl allows only a comment after `---`; start the document on the next line"
                )
            document = YamlDocument(body if body.endswith("\n") else body + "\n", line)
        except ReadError as error:
            yield BrokenDocument(body, line, error)
        else:
            if document.data is not None:
                yield document


def _split(text: str, line: int) -> Iterator[tuple[str, int]]:
    """kubectl cuts at every line that starts with `---`, before it parses anything."""
    if (header := _HEADER.match(text)) and "\n---" not in text[header.end() - 1 : header.end() + 3]:
        text = f"{header[1]}#{text[header.end(1) + 1 :]}"  # opening comments belong to the first document
    start = 0
    while start < len(text):
        if separator := _BARE_SEPARATOR.match(text, start):
            start, line = separator.end(), line + 1
            continue
        following = _NEXT_SEPARATOR.search(text, start)
        if not following:
            yield text[start:], line
            return
        body = text[start : following.start() + 1]
        yield body, line
        start, line = start + len(body), line + body.count("\n")


def pieces(text: str, size: int) -> Iterator[tuple[str, int]]:
    """Cut a long text between documents into parts of about `size`, each with its first line."""
    start, line = 0, 1
    while start < len(text):
        end = text.find("\n---", start + size) + 1 or len(text)
        yield text[start:end], line
        start, line = end, line + text.count("\n", start, end)
