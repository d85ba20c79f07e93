"""A key appears twice in one mapping.

kubectl silently keeps the last, even under strict validation, so a reader who stops at the first is misled.
Where a missing `---` makes a whole object vanish, it is an error. A key that has the same value twice, or
none the first time, is reported under `strict` only. So is a label, since charts override their common labels
in this way.
"""

from collections.abc import Iterator

from cronproof.inputs.objects import RUN_TOGETHER, second_object_in
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.types import Position
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import KeyPath

HARM = Harm.MISTAKE
HELP = 'keep one of the two:\n  schedule: "30 4 * * *"'


def check_objects(document: Document) -> tuple[Problem, Position] | None:
    if second := second_object_in(document):
        return Problem((), RUN_TOGETHER, "put this line between the two:\n  ---", harm=Harm.FAILURE), second
    return None


def check_document(
    document: Document, root: KeyPath, is_as_written: bool
) -> Iterator[tuple[Problem, Position]]:
    is_two_objects = second_object_in(document) is not None
    for path, first, second, is_same, was_empty in document.duplicates:
        if path[: len(root)] == root and (path[1:] or not is_two_objects):
            inner, key = path[len(root) :], str(path[-1])[:80]
            is_minor = is_same or was_empty or path[-2:-1] == ("labels",)
            effect = "repeats" if is_same else "silently replaces"
            line = document.first_line + first[0]  # one of rendered text is no line of the user's file
            message = (
                f"this `{key}` {effect} the one on line {line}"
                if is_as_written
                else f"a second `{key}` {effect} the first"
            )
            hint = f"keep one of the two:\n  {key}: ..."
            yield Problem(inner, message, hint, shown="strict" if is_minor else "always"), second
