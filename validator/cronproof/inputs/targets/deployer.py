"""An object that deploys something else, such as an Argo CD Application, with what surrounds it."""

import base64
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from cronproof.inputs.census import asks_for_cronjob
from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.origins.files import text_of
from cronproof.inputs.origins.kustomize import KustomizeLayer
from cronproof.inputs.origins.location import Location, Span
from cronproof.inputs.policies import facts
from cronproof.inputs.reading.text import decode
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.rendering.fetch import fetch_repository
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import OWN_RENDER, CannotRender, Repository
from cronproof.inputs.source import Source, UnitOrigin
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import Data, as_text, documents_with, text_at
from cronproof.inputs.walk import walk
from cronproof.model.objects import objects_in
from cronproof.support.keypaths import mapping_at


def unknown_options(given: Data, part: str) -> Data:
    """`part` is a key of `options` in policies/deployers.yaml."""
    return {key: value for key, value in given.items() if key not in facts("deployers")["options"][part]}


def check_options(given: Data, part: str) -> None:
    """An option from a later release, or a slip of the pen, may change what is deployed."""
    if unknown := [key for key, value in unknown_options(given, part).items() if value]:
        raise CannotRender(
            f"cronproof does not know its option `{unknown[0]}`", f"mend the name, or {OWN_RENDER}"
        )


def objects_of_kind(sources: Sequence[Source], kinds: str) -> Iterator[SourcedObject]:
    """`kinds` is a pattern."""
    found = objects_with(sources, re.compile(rf"""kind["']?\s*:\s*["']?(?:{kinds})\b"""))
    return (each for each in found if re.fullmatch(kinds, text_at(each.manifest, "kind")))


def objects_with(sources: Sequence[Source], pattern: re.Pattern[str]) -> Iterator[SourcedObject]:
    """Those of the documents whose text matches."""
    for source in sources:
        try:
            documents = list(documents_with(source.read(), pattern))
        except ReadError:
            continue  # the linter reports it
        for document in documents:
            for root, manifest in objects_in(document.data):
                yield SourcedObject(manifest, source, document, root)


@dataclass
class Deployer:
    sourced: SourcedObject
    parent: Target
    renderer: Renderer
    kind: str  # as it should be spelt

    @property
    def name(self) -> str:
        metadata = mapping_at(self.sourced.manifest, "metadata")
        return text_at(metadata, "name") or text_at(metadata, "generateName").rstrip("-.") or "unnamed"

    @property
    def namespace(self) -> str:
        return text_at(self.sourced.manifest, "metadata", "namespace") or self.sourced.source.namespace

    @property
    def spec(self) -> Data:
        return mapping_at(self.sourced.manifest, "spec")

    @cached_property
    def declared(self) -> Location:
        return self.sourced.locations(())[0]

    def target(self, origin: UnitOrigin, render: Callable[[Target], None]) -> Target:
        parent, declared = self.parent, self.declared._replace(document=None, root=None)
        target = Target(self.name, origin, declared, parent.repository, render, parent.environment, parent)
        reads = [self.spec.get(key) for key in ("source", "sources", "path", "chart", "generators")]
        target.identity = self.kind, self.name, json.dumps(reads, sort_keys=True)
        target.namespace, target.names_cronjob = self.namespace, asks_for_cronjob(self.sourced.document.text)
        return target

    def broken(self, reason: str, *path: str | int) -> CannotRender:
        """A fault at a field of its `spec`, for which it deploys nothing."""
        at = self.sourced.locations(("spec", *path))[0]
        return CannotRender(reason, f"mend the {self.kind}", kind="broken", at=at[:2])

    def spans(self) -> Sequence[Span]:
        """Where the values that it gives a chart were written."""
        return self.sourced.spans()

    def layers(self, *path: str | int) -> list[KustomizeLayer]:
        """Its part that has a kustomization's fields, if the user wrote that in a plain file."""
        location = self.declared
        if not location.document or location.root is None:
            return []
        return [KustomizeLayer(location.file, location.document.first_line, (*location.root, *path))]

    def repository_at(self, url: str, revision: str, path: str) -> Repository:
        """For this repository it is the working tree, whatever the revision. Raises CannotRender."""
        own = self.parent.root.repository.having(path)
        return own if not url or own.is_at(url, path) else fetch_repository(self.renderer, url, revision)

    def find(self, kind: str, name: str, namespace: str) -> SourcedObject | None:
        """An object that its cluster gets too; failing that, the one nearest in the repository."""

        def is_wanted(each: SourcedObject) -> bool:
            own = text_at(each.manifest, "metadata", "namespace")
            return text_at(each.manifest, "metadata", "name") == name and (
                not namespace or own in ("", namespace)
            )

        def distance(each: SourcedObject) -> int:
            return -len(os.path.commonpath([os.path.realpath(each.source.file), here]))

        here = os.path.realpath(self.declared.file)
        if found := next(filter(is_wanted, self._in_its_cluster(kind, name)), None):
            return found
        nearest = sorted(filter(is_wanted, self.all_of(kind)), key=distance)
        is_tied = any(
            distance(each) == distance(nearest[0]) and each.manifest != nearest[0].manifest
            for each in nearest
        )
        return nearest[0] if nearest and not is_tied else None  # a tie is between two clusters' copies

    def _in_its_cluster(self, kind: str, name: str) -> Iterator[SourcedObject]:
        """What its ancestors deploy, and then the settings that their other children do."""
        for target in self.parent.lineage():
            yield from self.renderer.once((target, kind), partial(_deployed_by, target, kind))
        if kind in ("ConfigMap", "Secret"):
            for sibling in (child for target in self.parent.lineage() for child in target.children):
                yield from self.renderer.once((sibling, kind, name), partial(_previewed, sibling, kind, name))

    def all_of(self, kind: str) -> list[SourcedObject]:
        """In the repository's plain files."""
        key = "anywhere", self.parent.root.repository.root, kind
        return self.renderer.once(key, lambda: self._anywhere(re.escape(kind)))

    def _anywhere(self, pattern: str) -> list[SourcedObject]:
        repository = self.parent.root.repository
        if repository.is_unbounded:
            return []
        files = self.renderer.once(
            ("files", repository.root), lambda: list(walk(repository.shown(repository.root), None))
        )
        readable = (source for source in files if not source.error and repository.holds(source.file))
        return list(
            objects_of_kind([each._replace(text=text_of(each.file).text) for each in readable], pattern)
        )


def _deployed_by(target: Target, kind: str) -> list[SourcedObject]:
    return list(objects_of_kind(target.outcome.sources, re.escape(kind)))


def _previewed(target: Target, kind: str, name: str) -> list[SourcedObject]:
    return list(objects_of_kind(target.preview(name), kind)) if target.preview else []


def entries_of(manifest: Data) -> dict[str, str | None]:
    """Of a ConfigMap or a Secret. None stands for a value that is encrypted."""
    entries: dict[str, str | None] = {}
    for key, value in mapping_at(manifest, "data").items():
        try:
            if manifest["kind"] == "Secret":
                value = decode(base64.b64decode("".join(str(value).split()), validate=True))
            entries[key] = as_text(value)
        except (ValueError, ReadError):
            entries[key] = None
    entries |= {key: as_text(value) for key, value in mapping_at(manifest, "stringData").items()}
    return {key: None if value is None or "ENC[AES" in value else value for key, value in entries.items()}
