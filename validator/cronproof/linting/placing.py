"""The one place where a problem's key path becomes a file, a line and a column, and is redacted."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.origins.files import text_of
from cronproof.inputs.origins.location import Location
from cronproof.inputs.origins.marked import MarkedOrigin
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import BrokenDocument
from cronproof.inputs.rendering.openshift import ProcessedTemplate
from cronproof.linting.findings import Finding, Place, Severity
from cronproof.linting.judging import Located
from cronproof.linting.rules import catalogue
from cronproof.model.cronjob import POD
from cronproof.model.objects import field_text, object_name
from cronproof.secrets.known import KnownValues
from cronproof.secrets.objects import in_container
from cronproof.secrets.redaction import RedactedSource, redact, redact_known
from cronproof.support.keypaths import mappings_at, value_at
from cronproof.support.lazy_regex import lazy_regex

_EXCERPT_WIDTH = 200
_FARTHEST_COLUMN = 100
# Most findings are at such a line, which spares a second reading of its document.
_PLAIN_LINE = lazy_regex(
    r"[- ]{0,80}(?:\w{1,40}:|(?:apiVersion|kind|name|schedule|timeZone|memory|cpu"
    r"""|\w+(?:Policy|Seconds|Limit)): ["']?[-\w ./*,?]{0,80}["']?|image: [-\w./:]{1,100})"""
)


def place(
    located: Located,
    severity: Severity,
    sourced: SourcedObject,
    locations: Sequence[Location],
    known: KnownValues,
    wants_excerpt: bool,
) -> Finding:
    """`locations` are where the user wrote what was rendered."""
    rule, problem, (line, column) = located
    manifest, source, document, _ = sourced
    if locations:
        written = Place(locations[0].file, locations[0].line, locations[0].column + 1)
        shown = text_of(written.file), written.line - 1, written.column - 1
    else:
        written = Place(source.file, document.first_line + line, column + 1)
        shown = document, line, column
    is_plain = source.kind == "file" and not isinstance(document, ProcessedTemplate)
    can_fix = problem.fix and (is_plain or (source.is_discovered and locations and locations[0].is_resource))
    reworded = source.origin.reworded if isinstance(source.origin, MarkedOrigin) else str
    return Finding(
        rule,
        severity,
        source.file,
        document.first_line + line,
        column + 1,
        object_name(manifest),
        reworded(redact(problem.message, known)),
        reworded(redact(problem.help, known) if problem.help else catalogue()[rule].help),
        redact_known(field_text(problem.path, manifest), known),
        source.kind in ("rendered", "cluster"),
        ("safe" if problem.fix and problem.fix.is_safe else "unsafe") if can_fix else None,
        *(_excerpt(*shown, known) if wants_excerpt else ("", 0)),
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
    help_text = redact(hint) or catalogue()[rule].help
    return Finding(rule, severity, *at, "", redact(message), help_text, target=target, source=at)


def known_in(manifest: dict[str, Any]) -> KnownValues:
    """A message may quote a credential of the job's without the words that show it to be one."""
    pod = value_at(manifest, POD)
    containers = (*mappings_at(pod, "initContainers"), *mappings_at(pod, "containers"))
    return KnownValues((found for each in containers for found in in_container(each)), manifest)


def _excerpt(document: Document, line: int, column: int, known: KnownValues) -> tuple[str, int]:
    if line >= len(document.lines) or not (text := document.lines[line]):
        return "", 0
    if isinstance(document, BrokenDocument):
        if document.error.rule != "yaml-syntax" or column > _FARTHEST_COLUMN:
            return "", 0
    elif _PLAIN_LINE.fullmatch(text):
        return redact_known(text, known).rstrip(), column
    source = _redacted(document.text)
    if column > _FARTHEST_COLUMN:  # such as JSON on one line
        return _shortened("..." + source.line(line, column, column + 2 * _EXCERPT_WIDTH, known)), 3
    shown = _shortened(source.line(line, 0, 2 * _EXCERPT_WIDTH, known))
    if shown[:column] != text[:column]:
        column = min(len(source.line(line, 0, column, known)), len(shown) - 1)
    return shown.rstrip(), column


_redacted = lru_cache(maxsize=32)(RedactedSource)


def _shortened(text: str) -> str:
    return text if len(text) <= _EXCERPT_WIDTH else text[:_EXCERPT_WIDTH] + "..."
