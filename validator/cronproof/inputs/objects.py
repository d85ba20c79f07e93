"""The objects of some units, for commands that use them rather than check them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cronproof.inputs.census import mentions_definition
from cronproof.inputs.origins.location import Location, Span
from cronproof.inputs.origins.marked import MarkedOrigin
from cronproof.inputs.patches import role_of
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import BrokenDocument
from cronproof.inputs.reading.types import Position
from cronproof.inputs.schema import check_schema
from cronproof.inputs.source import Source, Unit
from cronproof.inputs.unrendered import is_unrelated, unrendered_reason
from cronproof.model.cronjob import POD, CronJob
from cronproof.model.objects import field_text, is_cronjob, object_name, objects_in
from cronproof.support.keypaths import KeyPath, has_key, mapping_at, mappings_at, value_at


def _is_merged_by_the_server(manifest: dict[str, Any]) -> bool:
    """Argo CD or Flux is told to apply it over another's object, and it lacks more than a slip would."""
    annotations = mapping_at(manifest, "metadata", "annotations")
    if not (
        "ServerSideApply=true" in str(annotations.get("argocd.argoproj.io/sync-options"))
        or str(annotations.get("kustomize.toolkit.fluxcd.io/ssa")).lower() == "merge"
    ):
        return False
    pod = value_at(manifest, POD)
    has_image = any("image" in each for each in mappings_at(pod, "containers"))
    return is_cronjob(manifest) and not has_image and not has_key(pod, "restartPolicy")


class SourcedObject(NamedTuple):
    manifest: dict[str, Any]  # empty for a document that is not a mapping
    source: Source
    document: Document
    root: KeyPath  # of the object in the document

    def locations(self, path: KeyPath) -> Sequence[Location]:
        """Where the user wrote a field, or would write it. The first is the one that decides."""
        manifest, source, document, root = self
        if source.origin:
            return source.origin.locations(manifest, document.first_line, path)
        line, column = document.locate((*root, *path))
        name, field = object_name(manifest), field_text(path, manifest)
        return [
            Location(source.file, document.first_line + line, column, name, field, document, root, path, True)
        ]

    def spans(self) -> Sequence[Span]:
        """Where the values that the object hands on to a chart may have been written."""
        manifest, source, document, _ = self
        if source.origin:
            return source.origin.spans(manifest, document.first_line)
        return [Span(source.file, document.first_line, document.first_line + len(document.lines))]

    def files(self) -> Sequence[str]:
        """Those that define the object."""
        source = self.source
        return (
            (source.file, *source.origin.files(self.document.first_line)) if source.origin else (source.file,)
        )

    def is_patch(self) -> bool:
        """Whether a kustomization applies it as one, or it has a mark that only a patch can have."""
        source, mentions = self.source, self.document.mentions
        if _is_merged_by_the_server(self.manifest):
            return True
        if (source.kind != "file" or source.unit) and not isinstance(source.origin, MarkedOrigin):
            return False
        role = role_of(source.file, is_doubtful=not (mentions("restartPolicy") and mentions("schedule")))
        return (
            role == "patch"
            if role
            else mentions("$") and (mentions("$patch:") or mentions("$setElementOrder/"))
        )

    def where(self, path: KeyPath = ()) -> str:
        location = self.locations(path)[0]
        return f"{location.file}:{location.line}"


class Found(NamedTuple):
    job: CronJob
    sourced: SourcedObject
    schema_problems: list[tuple[KeyPath, str]]  # `job` lacks the values that had the wrong type


class Unreadable(NamedTuple):
    where: str
    reason: str
    is_template: bool  # not broken, only unrendered
    may_hold_cronjob: bool = True


RUN_TOGETHER = "a `---` is missing before this object, so it silently replaces the one above"


def second_object_in(document: Document) -> Position | None:
    """Where it starts, if a CronJob and another object share the document."""
    if not document.duplicates:
        return None
    repeated = {each.path[0]: each.second for each in reversed(document.duplicates) if not each.path[1:]}
    is_two = {"kind", "metadata"} <= repeated.keys() and mentions_definition(document.text)
    return min(repeated.values()) if is_two else None


def objects_of(
    units: Iterable[Unit], *, holding_cronjobs: bool = False
) -> Iterator[SourcedObject | Unreadable]:
    """`holding_cronjobs` spares the reading of rendered output that has none."""
    for unit in units:
        for gap in unit.gaps:
            reason = f"{gap.message(unit.name)}; {gap.remedy}"
            yield Unreadable(f"{gap.file}:{gap.line}", reason, True)
        yield from _objects_in(each for each in unit.sources if not holding_cronjobs or each.may_hold_cronjob)


def _objects_in(sources: Iterable[Source]) -> Iterator[SourcedObject | Unreadable]:
    for source in sources:
        for document in source.documents():
            if unrendered := unrendered_reason(document, source):
                where = f"{source.file}:{document.first_line + unrendered.line}"
                yield Unreadable(where, unrendered.message, True, mentions_definition(document.text))
            elif isinstance(document, BrokenDocument):
                line = document.first_line + document.error.position[0]
                if not is_unrelated(source):
                    yield Unreadable(f"{source.file}:{line}", str(document.error), False)
            else:
                if second := second_object_in(document):
                    yield Unreadable(f"{source.file}:{document.first_line + second[0]}", RUN_TOGETHER, False)
                data = document.data if isinstance(document.data, dict) else {}
                yield from (
                    SourcedObject(manifest, source, document, root) for root, manifest in objects_in(data)
                )


def cronjobs_of(units: Iterable[Unit]) -> Iterator[Found | Unreadable]:
    for entry in objects_of(units, holding_cronjobs=True):
        if isinstance(entry, Unreadable):
            if entry.may_hold_cronjob:
                yield entry
        elif is_cronjob(entry.manifest):
            checked = check_schema(entry.manifest)
            # A cluster has accepted it, and may be newer than our schema.
            problems = [] if entry.source.kind == "cluster" else checked.problems
            yield Found(CronJob(checked.manifest), entry, [(each.path, each.message) for _, each in problems])
