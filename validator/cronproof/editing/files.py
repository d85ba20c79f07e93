"""A user's file that is to be edited, with every other byte kept."""

import codecs
import json
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cronproof.editing.text import CannotEdit, split_lines
from cronproof.editing.verified import draft_of, edited
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import read_documents
from cronproof.inputs.reading.text import decode_exactly, read_bytes, with_line_feeds
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.repository import git_root
from cronproof.model.problems import Edit
from cronproof.support.atomic import write_atomically
from cronproof.support.errors import CronproofError


class Passage(NamedTuple):
    """A document as it stands in its file, with the file's own line ends."""

    text: str
    document: Document
    lines: range  # from 0


class EditableFile:
    def __init__(self, path: str, named: Sequence[str] = ()) -> None:
        """`named` are the command's paths, which bound a tree that is not in git. Raises CannotEdit."""
        self.path = path
        if _is_linked_outside(path, named):
            raise CannotEdit("a link leads to it from inside the repository, and it is outside")
        try:
            self._data = read_bytes(path)
            self.text = decode_exactly(self._data)
        except (OSError, ReadError) as error:
            raise CannotEdit(f"it cannot be read: {getattr(error, 'strerror', error)}") from error

    @cached_property
    def passages(self) -> list[Passage]:
        lines, found = split_lines(self.text), list[Passage]()
        for document in read_documents(with_line_feeds(self.text)):
            start = document.first_line - 1
            body = document.text.rstrip("\n") + "\n" if document.is_json else document.text
            end = start + body.count("\n")
            if not found or start >= found[-1].lines.stop:  # JSON documents may share a line
                found.append(Passage("".join(lines[start:end]), document, range(start, end)))
        return found

    def with_passages(self, texts: Mapping[int, str]) -> str:
        """The file's text, with those of the numbered passages replaced."""
        lines = split_lines(self.text)
        for number in sorted(texts, reverse=True):
            span = self.passages[number].lines
            lines[span.start : span.stop] = [texts[number]]
        return "".join(lines)

    def edited(self, edits: Mapping[int, Sequence[Edit]]) -> str:
        """The file's text after the edits of each numbered passage. Raises CannotEdit."""
        texts = {}
        for number, own in edits.items():
            if not (draft := draft_of(self.passages[number].text)):
                raise CannotEdit("its document is broken, or shares a line with another")
            texts[number] = edited(draft, own).text
        return self.with_passages(texts)

    def encoded(self, text: str) -> bytes:
        if self._data.startswith(codecs.BOM_UTF16_BE):  # Python's "utf-16" writes in the machine's byte order
            return f"\ufeff{text}".encode("utf-16-be")
        return text.encode(json.detect_encoding(self._data))

    def check_writable(self) -> None:
        """Raises CannotEdit."""
        if EditableFile(os.path.realpath(self.path))._data != self._data:
            raise CannotEdit("the file was changed while cronproof worked; run the command again")
        if not os.access(self.path, os.W_OK):
            raise CannotEdit("the file is read-only")

    def save(self, text: str) -> None:
        """Raises CronproofError."""
        save_together({self: text})


def save_together(texts: Mapping[EditableFile, str]) -> None:
    """Edits that were proved together are written all or not at all. Raises CronproofError."""
    with ExitStack() as undo:
        for file, text in texts.items():
            try:
                file.check_writable()
            except CannotEdit as error:
                raise CronproofError(f"cannot write {file.path}: {error}") from error
            _write(file, text)
            undo.callback(_write, file, file.text)
        undo.pop_all()


def _write(file: EditableFile, text: str) -> None:
    try:
        write_atomically(file.path, file.encoded(text))
    except OSError as error:
        raise CronproofError(f"cannot write {file.path}: {error.strerror}") from error


def _is_linked_outside(path: str, named: Sequence[str]) -> bool:
    whole = Path(path).absolute()
    bounds = [Path.cwd(), *(Path(each).resolve() for each in named)]
    for link in (each for each in (whole, *whole.parents) if each.is_symlink()):
        folder = link.parent.resolve()
        home = git_root(str(folder)) or next((each for each in bounds if folder.is_relative_to(each)), None)
        if home and not whole.resolve().is_relative_to(home):
            return True
    return False
