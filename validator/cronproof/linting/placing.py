"""The one place where a problem's key path becomes a file, a line and a column."""

from collections.abc import Sequence

from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.origins.files import for_this_run, text_of
from cronproof.inputs.origins.location import Location
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import BrokenDocument
from cronproof.inputs.rendering.openshift import ProcessedTemplate
from cronproof.linting.findings import Finding, Place, Severity
from cronproof.linting.judging import Located
from cronproof.linting.rules import catalogue
from cronproof.model.objects import field_text, object_name
from cronproof.model.secrets import mask, mask_among, may_be_part_of_a_secret

_EXCERPT_WIDTH = 200
_FARTHEST_COLUMN = 100


def place(
    located: Located, severity: Severity, placed: SourcedObject, locations: Sequence[Location] = ()
) -> Finding:
    """`locations` are where the user wrote what was rendered."""
    rule, problem, (line, column) = located
    manifest, source, document, _ = placed
    if locations:
        written = Place(locations[0].file, locations[0].line, locations[0].column + 1)
        excerpt = _written_excerpt(written)
    else:
        written = Place(source.file, document.first_line + line, column + 1)
        excerpt = _excerpt(document, line, column)
    is_plain = source.kind == "file" and not isinstance(document, ProcessedTemplate)
    can_fix = problem.fix and (is_plain or (source.is_discovered and locations and locations[0].is_resource))
    return Finding(
        rule,
        severity,
        source.file,
        document.first_line + line,
        column + 1,
        object_name(manifest),
        problem.message,
        problem.help or catalogue()[rule].help,
        field_text(problem.path, manifest),
        source.kind in ("rendered", "cluster"),
        ("safe" if problem.fix and problem.fix.is_safe else "unsafe") if can_fix else None,
        *excerpt,
        source.target_name,
        written,
        source.environment,
        tuple((location.file, location.object, location.field) for location in locations)
        if locations
        else (),
    )


def place_note(
    rule: str, severity: Severity, at: Place, message: str, hint: str = "", target: str = ""
) -> Finding:
    """One that is about no object."""
    return Finding(rule, severity, *at, "", message, hint or catalogue()[rule].help, target=target, source=at)


@for_this_run
def _written_excerpt(at: Place) -> tuple[str, int]:
    return _excerpt(text_of(at.file), at.line - 1, at.column - 1)


def _excerpt(document: Document, line: int, column: int) -> tuple[str, int]:
    is_broken = isinstance(document, BrokenDocument)
    if isinstance(document, BrokenDocument) and document.error.rule != "yaml-syntax":
        return "", 0
    text = document.lines[line] if line < len(document.lines) else ""
    if is_broken and (column > _FARTHEST_COLUMN or may_be_part_of_a_secret(text, document.text)):
        return "", 0
    if column > _FARTHEST_COLUMN:  # such as JSON on one line; a key starts here, so no secret is cut open
        return _shortened("..." + mask(text[column : column + 2 * _EXCERPT_WIDTH])), 3
    shown = _shortened(mask_among(document.lines, line, 2 * _EXCERPT_WIDTH)) if text else ""
    if shown[:column] != text[:column]:
        column = min(len(mask(text[:column])), len(shown) - 1)
    return shown.rstrip(), column


def _shortened(text: str) -> str:
    return text if len(text) <= _EXCERPT_WIDTH else text[:_EXCERPT_WIDTH] + "..."
