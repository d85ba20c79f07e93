"""Fix the text of one file: a document at a time, and a List an item at a time."""

from contextlib import suppress

from cronproof.editing.files import EditableFile
from cronproof.editing.text import CannotEdit
from cronproof.editing.verified import Draft, draft_of, edited
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.text import with_line_feeds
from cronproof.inputs.source import Source
from cronproof.linting.fixing.items import Items, items_of
from cronproof.linting.fixing.review import Review, Reviewer, caused
from cronproof.model.objects import objects_in
from cronproof.model.problems import Edit
from cronproof.support.keypaths import KeyPath, path_text

MAX_DOCUMENT_CHARACTERS = 2**20  # each edit reads the document again
_MAX_PASSES = 10  # one fix can uncover another


class FileFixer:
    """Works out the file's `text` with its fixes, and writes nothing."""

    def __init__(self, file: EditableFile, source: Source, reviewer: Reviewer) -> None:
        self.file, self.source, self.reviewer = file, source, reviewer
        self.applied = 0
        self.edits: list[Edit] = []
        self.left_alone: list[tuple[int, str]] = []  # line and reason
        self.lacks_zone = False
        texts = (self._fix_document(each.text, each.document) for each in file.passages)
        self.text = file.with_passages(dict(enumerate(texts)))

    def _fix_document(self, text: str, document: Document) -> str:
        is_list = any(root for root, _ in objects_in(document.data))
        if is_list and (items := items_of(text)):
            return self._fix_items(items, document.first_line)
        review = self._review(document)
        return self._fix(text, document.first_line, review) if review.edits else text

    def _fix_items(self, items: Items, line: int) -> str:
        head, _, tail = items
        parts: list[str] = []
        for item, separator in items.items:
            fixed = self._fix(head + item + tail, line)
            parts += (fixed[len(head) : len(fixed) - len(tail)], separator)
            line += with_line_feeds(item + separator).count("\n")
        return "".join((head, *parts, tail))

    def _review(self, document: Document) -> Review:
        review = self.reviewer.review(document, self.source)
        self.lacks_zone |= review.lacks_zone
        return review

    def _fix(self, text: str, first_line: int, review: Review | None = None) -> str:
        original = draft = draft_of(text)
        if original is None or draft is None or len(text) > MAX_DOCUMENT_CHARACTERS:
            reason = "it shares a line with another" if draft is None else "it is larger than 1 MiB"
            self.left_alone.append((first_line, f"this document, because {reason}"))
            return text
        review = review or self._review(draft.document)
        refused: dict[KeyPath, str] = {}
        for _ in range(_MAX_PASSES):
            before, refused = draft, {}
            draft, review = self._one_pass(draft, review, refused)
            if draft is before:
                break
        for path, reason in refused.items():
            line = first_line + original.document.locate(path)[0]
            self.left_alone.append((line, f"`{path_text(path[-2:])}`, because {reason}"))
        return draft.text

    def _one_pass(self, draft: Draft, review: Review, refused: dict[KeyPath, str]) -> tuple[Draft, Review]:
        edits = review.edits
        if len(edits) > 1 and all(edit.action == "set" for edit in edits):
            with suppress(CannotEdit):  # most often all are sound, and one reading shows it
                return self._applied(draft, review, edits)
        for edit in edits:
            try:
                if edit in review.edits:
                    draft, review = self._applied(draft, review, [edit])
            except CannotEdit as error:
                refused[edit.path] = str(error)
        return draft, review

    def _applied(self, draft: Draft, before: Review, edits: list[Edit]) -> tuple[Draft, Review]:
        """Raises CannotEdit if a rule then fires that did not, unless that rule's own fix sets it right."""
        draft = edited(draft, edits)
        after = self._review(draft.document)
        faults = caused(before, after, edits)
        remedies = [
            remedy for fault in faults if (remedy := self.reviewer.edit_for(fault, after.faults[fault]))
        ]
        if faults and len(remedies) == len(faults):
            draft = edited(draft, remedies)
            after = self._review(draft.document)
            faults = caused(before, after, edits)
        if faults:
            raise CannotEdit(f"`{faults[0].rule}` would then fire: {after.faults[faults[0]].message}")
        self.applied += len(edits)
        self.edits += (*edits, *remedies)
        return draft, after
