"""For output that has no line of the user's behind it but the one that asks for it."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from cronproof.inputs.origins.location import Location, Span
from cronproof.model.objects import field_text, object_name
from cronproof.support.keypaths import KeyPath


class DeclaredOrigin(NamedTuple):
    declared: Location
    values: Sequence[Span] = ()

    def locations(self, manifest: dict[str, Any], line: int, path: KeyPath) -> list[Location]:
        return [self.declared._replace(object=object_name(manifest), field=field_text(path, manifest))]

    def files(self, line: int) -> list[str]:
        return [self.declared.file]

    def spans(self, manifest: dict[str, Any], line: int) -> Sequence[Span]:
        return self.values

    def traced_files(self) -> list[str]:
        return [self.declared.file]
