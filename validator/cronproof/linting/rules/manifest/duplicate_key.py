"""A key appears twice in one mapping.

kubectl silently keeps the last, even under strict validation, so a reader who stops at the first is misled.
Both places are reported.
"""

from collections.abc import Iterator

from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.types import Position
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import KeyPath

HARM = Harm.MISTAKE
HELP = 'keep one of the two:\n  schedule: "30 4 * * *"'


def check_document(document: Document, root: KeyPath) -> Iterator[tuple[Problem, Position]]:
    for path, first, second in document.duplicates:
        if path[: len(root)] == root:
            inner, key = path[len(root) :], str(path[-1])[:80]
            earlier, later = document.first_line + first[0], document.first_line + second[0]
            hint = f"keep one of the two:\n  {key}: ..."
            yield Problem(inner, f"this `{key}` is lost: line {later} sets it again", hint), first
            yield Problem(inner, f"this `{key}` silently replaces the one on line {earlier}", hint), second
