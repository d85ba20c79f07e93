"""Make edits in a document's text, and keep them only if it then reads as the old data with those changes."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from cronproof.editing.edits import apply_edit
from cronproof.editing.text import CannotEdit
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import BrokenDocument, read_documents
from cronproof.inputs.reading.text import with_line_feeds
from cronproof.model.problems import Edit
from cronproof.support.keypaths import KeyPath, differences, has_key, value_at


class Draft(NamedTuple):
    text: str  # with the file's own line ends
    document: Document


def draft_of(text: str) -> Draft | None:
    """None unless the text is one sound document."""
    documents = list(read_documents(with_line_feeds(text)))
    is_sound = len(documents) == 1 and not isinstance(documents[0], BrokenDocument)
    return Draft(text, documents[0]) if is_sound else None


def edited(draft: Draft, edits: Sequence[Edit]) -> Draft:
    """Raises CannotEdit."""
    text, document = draft
    for edit in edits:
        text = apply_edit(text, edit, is_json=document.is_json)
    result = draft_of(text)
    if result and len(result.document.duplicates) == len(document.duplicates):
        expected = json.loads(json.dumps(document.data))  # a copy that shares nothing
        for edit in edits:
            _change(expected, edit, result.document.data)
        if result.document.data == expected:
            return result
    raise CannotEdit("the edit would change something else too")


def _change(data: Any, edit: Edit, result: Any) -> None:
    if edit.action == "set":
        put(data, edit.path, edit.value)
    elif edit.action == "respell":
        old = value_at(data, edit.path)
        for path, before, after in list(differences(data, result)):
            if (before, after) == (old, edit.value):
                put(data, path, after)
    elif edit.action == "quote":
        put(data, edit.path, str(value_at(result, edit.path)))
    elif has_key(holder := value_at(data, edit.path[:-1]), edit.path[-1]):
        put(data, edit.value, holder.pop(edit.path[-1]))


def put(node: Any, path: KeyPath, value: Any) -> None:
    for key in path[:-1]:
        if value_at(node, (key,)) is None:
            node[key] = {}
        node = node[key]
    node[path[-1]] = value
