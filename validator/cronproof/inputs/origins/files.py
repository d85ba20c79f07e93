"""The user's files, each read once in a run."""

import os
from collections.abc import Callable
from functools import _lru_cache_wrapper, cache
from typing import Any, TypeVar

from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import read_documents
from cronproof.inputs.reading.text import decode, read_bytes
from cronproof.inputs.reading.types import ReadError

_Result = TypeVar("_Result")
_caches: list["_lru_cache_wrapper[Any]"] = []


def for_this_run(function: Callable[..., _Result]) -> "_lru_cache_wrapper[_Result]":
    """A cache of something read from files, which may change before the next run in this process."""
    _caches.append(cached := cache(function))
    return cached


real_path = for_this_run(os.path.realpath)


def forget_files() -> None:
    for cached in _caches:
        cached.cache_clear()


@for_this_run
def text_of(file: str) -> Document:
    """The whole file as lines, not parsed. It is empty if it cannot be read."""
    try:
        return Document(decode(read_bytes(file)), 1)
    except (OSError, ValueError, ReadError):
        return Document("", 1)


@for_this_run
def documents_of(file: str) -> list[Document]:
    return [document for document in read_documents(text_of(file).text) if document.data is not None]
