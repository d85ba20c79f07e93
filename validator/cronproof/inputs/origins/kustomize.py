"""The patch, the setting of a kustomization or the base behind a field of kustomize's output.

kustomize says which file each object came from. The last layer that writes the value in the output set it.
"""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from cronproof.inputs.origins.files import documents_of, for_this_run
from cronproof.inputs.origins.location import ANY_OBJECT, Location, Origin, Span
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import read_documents
from cronproof.inputs.untyped import Data, text_at
from cronproof.model.objects import field_text, object_name, objects_in
from cronproof.support.keypaths import KeyPath, has_key, list_at, mapping_at, value_at

_SELECTING = ((), ("apiVersion",), ("kind",))  # a patch repeats these only to say which object it is for
_MERGE_KEYS = ("mountPath", "name", "containerPort")


class KustomizeLayer(NamedTuple):
    """A kustomization, or the part of a deployer that has the same fields."""

    file: str
    first_line: int = 0  # of its document; 0 for the file's first
    root: KeyPath = ()


class _Fragment(NamedTuple):
    """A manifest, or a patch in either form."""

    file: str
    document: Document
    root: KeyPath
    data: Any
    target: Data = {}  # noqa: RUF012
    indent: int = 0  # of an inline patch

    def location(self, path: KeyPath, *, is_resource: bool = False) -> Location:
        line, column = self.document.locate((*self.root, *path))
        name = object_name(self.data) if isinstance(self.data, dict) else ""
        place = self.document.first_line + line, column + self.indent
        field = field_text(path, self.data)
        return Location(
            self.file, *place, name or ANY_OBJECT, field, self.document, self.root, path, is_resource
        )


class KustomizeOrigin(NamedTuple):
    made_from: Sequence[tuple[int, str | Origin | None]]  # by the first line of each document
    layers: Sequence[KustomizeLayer]
    generator_files: Sequence[str]
    top: Location

    def _resource(self, line: int) -> str | Origin | None:
        return self.made_from[max(bisect_right(self.made_from, line, key=lambda each: each[0]) - 1, 0)][1]

    def files(self, line: int) -> list[str]:
        resource = self._resource(line)
        return [resource] if isinstance(resource, str) else [*resource.files(1)] if resource else []

    def spans(self, manifest: Data, line: int) -> list[Span]:
        resource, base = self._resource(line), self._base(manifest, line)
        written = [*self._patches(manifest, base), *filter(None, [base])]
        spans = [
            Span(each.file, first := each.document.first_line, first + len(each.document.lines))
            for each in written
        ]
        spans += [] if isinstance(resource, str | None) else resource.spans(manifest, 1)
        return spans + [Span(file) for file in self.generator_files]

    def traced_files(self) -> Iterator[str]:
        yield from (self.top.file, *self.generator_files, *(layer.file for layer in self.layers))
        yield from (patch.file for layer in self.layers for patch in _patches_of(layer))
        for _, resource in self.made_from:
            yield from (
                [resource] if isinstance(resource, str) else resource.traced_files() if resource else ()
            )

    def locations(self, manifest: Data, line: int, path: KeyPath) -> list[Location]:
        resource, base, value = self._resource(line), self._base(manifest, line), value_at(manifest, path)
        own, reached = _follow(base.data, manifest, path, by_place=True) if base else ((), 0)
        if base:
            below = [base.location(own, is_resource=True)]
        elif isinstance(resource, str | None):
            below = [self.top._replace(root=None)]
        else:
            below = [*resource.locations(manifest, 1, path)]
        is_as_in_base = base and reached == len(path) and value_at(base.data, own) == value
        deciding = [] if is_as_in_base else [*self._settings(path, value)]
        # A field that nothing writes belongs in the base, unless only a patch has its container.
        has_parent = not base or not any(isinstance(key, int) for key in path[reached:])
        others: list[Location] = []
        for patch in self._patches(manifest, base):
            inner, depth, written = _in_patch(patch, manifest, path)
            if depth == len(path) and value is not None:
                is_set = path not in _SELECTING and _agrees(written, value)
                (deciding if is_set else others).append(patch.location(inner))
            elif not has_parent and not any(isinstance(key, int) for key in path[depth:]):
                deciding.append(patch.location(inner))
        return [*deciding, *below, *others]

    def _base(self, manifest: Data, line: int) -> _Fragment | None:
        """Overlays add prefixes and suffixes, so the longest name that is a part of the rendered one wins."""
        file, name = self._resource(line), text_at(manifest, "metadata", "name")
        if not isinstance(file, str):
            return None
        return max(
            _objects_by_kind(file).get(text_at(manifest, "kind"), ()),
            key=lambda each: (
                len(own) if (own := text_at(each.data, "metadata", "name")) in name else 0,
                text_at(each.data, "metadata", "namespace") == text_at(manifest, "metadata", "namespace"),
            ),
            default=None,
        )

    def _patches(self, manifest: Data, base: _Fragment | None) -> Iterator[_Fragment]:
        """Those that may have been applied to the object, the last first."""
        name, kind = text_at(manifest, "metadata", "name"), text_at(manifest, "kind")
        first_name = text_at(base.data, "metadata", "name") if base else name
        for patch in (patch for layer in reversed(self.layers) for patch in reversed(_patches_of(layer))):
            own = {"kind": text_at(patch.data, "kind"), "name": text_at(patch.data, "metadata", "name")}
            selector = patch.target or own
            wanted = text_at(selector, "name")
            is_pattern = patch.target and re.search(r"[*|+(\[]", wanted)
            is_named = is_pattern or wanted in ("", name, first_name) or (first_name in wanted in name)
            if is_named and text_at(selector, "kind") in ("", kind):
                yield patch

    def _settings(self, path: KeyPath, value: Any) -> Iterator[Location]:
        """Of a kustomization itself: an image, a replacement, a namespace, a part of the name or a label."""
        text = value if isinstance(value, str) else ""
        for layer in filter(None, map(_layer, reversed(self.layers))):
            for number, image in enumerate(list_at(layer.data, "images")) if path[-1:] == ("image",) else ():
                name = text_at(image, "newName") or text_at(image, "name") or str(image).rpartition("=")[2]
                if text == name or text.startswith((f"{name}:", f"{name}@")):
                    yield layer.location(("images", number))
            for number, replacement in enumerate(list_at(layer.data, "replacements")):
                targets = list_at(replacement, "targets")
                fields = (field for target in targets for field in list_at(target, "fieldPaths"))
                if any(_is_field(str(field).split("."), path) for field in fields):
                    yield layer.location(("replacements", number))
            keys: dict[KeyPath, tuple[str, ...]] = {
                ("metadata", "name"): ("nameSuffix", "namePrefix"),
                ("metadata", "namespace"): ("namespace", "targetNamespace"),
            }
            yield from (
                layer.location((key,))
                for key in keys.get(path, ())
                if text_at(layer.data, key) and text_at(layer.data, key) in text
            )
            if path[-2:-1] in (("labels",), ("annotations",)):
                places: list[KeyPath] = [(f"common{str(path[-2]).title()}", path[-1])]
                labels = range(len(list_at(layer.data, "labels")))
                places += [("labels", number, "pairs", path[-1]) for number in labels]
                yield from (
                    layer.location(place) for place in places if text and value_at(layer.data, place) == text
                )


@for_this_run
def _objects_by_kind(file: str) -> dict[str, list[_Fragment]]:
    found: dict[str, list[_Fragment]] = {}
    for document in documents_of(file):
        for root, data in objects_in(document.data):
            found.setdefault(text_at(data, "kind"), []).append(_Fragment(file, document, root, data))
    return found


@for_this_run
def _layer(layer: KustomizeLayer) -> _Fragment | None:
    for document in documents_of(layer.file):
        if layer.first_line in (0, document.first_line):
            return _Fragment(layer.file, document, layer.root, value_at(document.data, layer.root))
    return None


@for_this_run
def _patches_of(layer: KustomizeLayer) -> list[_Fragment]:
    if not (written := _layer(layer)):
        return []
    patches = []
    for key in ("patchesStrategicMerge", "patches", "patchesJson6902"):
        for number, entry in enumerate(list_at(written.data, key)):
            text = entry if isinstance(entry, str) else text_at(entry, "path") or text_at(entry, "patch")
            file, indent = layer.file, 0
            if "\n" in text or (isinstance(entry, dict) and "patch" in entry):
                holder = written.location((key, number, "patch"))
                below = "".join(written.document.lines[holder.line - written.document.first_line + 1 :][:1])
                is_block = below.strip() == text.partition("\n")[0].strip()
                documents = list(read_documents(text, holder.line + is_block))
                indent = len(below) - len(below.lstrip()) if is_block else holder.column
            else:
                file = os.path.normpath(os.path.join(os.path.dirname(file), text))  # noqa: PTH118, PTH120
                documents = documents_of(file)
            patches += [
                _Fragment(file, each, (), each.data, mapping_at(entry, "target"), indent)
                for each in documents
            ]
    return patches


def _in_patch(patch: _Fragment, manifest: Data, path: KeyPath) -> tuple[KeyPath, int, Any]:
    """The place in the patch nearest to the path, how many of its steps that covers, and its value."""
    if not isinstance(patch.data, list):
        own, reached = _follow(patch.data, manifest, path, by_place=False)
        return own, reached, value_at(patch.data, own)
    for number in reversed(range(len(patch.data))):
        operation = patch.data[number]
        steps = [
            step.replace("~1", "/").replace("~0", "~") for step in text_at(operation, "path").split("/")[1:]
        ]
        if has_key(operation, "value") and _is_field(steps, path[: len(steps)]):
            inner, rest = value_at(manifest, path[: len(steps)]), path[len(steps) :]
            if steps[-1:] != ["-"] or _agrees(operation["value"], inner):
                own, reached = _follow(operation["value"], inner, rest, by_place=True)
                return (number, "value", *own), len(steps) + reached, value_at(operation["value"], own)
    return (), 0, None


def _is_field(steps: Sequence[str], path: KeyPath) -> bool:
    """Any way of picking an item of a list is taken to pick this one."""
    return len(steps) == len(path) and all(
        step == str(key) or (isinstance(key, int) and not step.isdigit())
        for step, key in zip(steps, path, strict=True)
    )


def _agrees(written: Any, value: Any) -> bool:
    if isinstance(written, dict) and isinstance(value, dict):
        return all(
            item == value.get(key) for key, item in written.items() if not isinstance(item, dict | list)
        )
    return bool(written == value) or (isinstance(written, list) and isinstance(value, list))


def _follow(written: Any, rendered: Any, path: KeyPath, *, by_place: bool) -> tuple[KeyPath, int]:
    """The path as it is in the file, where list items may be in another order, and how much of it exists."""
    own: list[str | int] = []
    for key in path:
        step: str | int | None = key
        item = value_at(rendered, (key,))
        merge_key = next((each for each in _MERGE_KEYS if has_key(item, each)), None)
        if isinstance(key, int) and isinstance(written, list) and merge_key:
            names = [value_at(each, (merge_key,)) for each in written]
            kept = [value_at(each, (merge_key,)) for each in rendered]
            is_renamed = by_place and len(names) == len(kept) and names[key] not in kept
            step = names.index(item[merge_key]) if item[merge_key] in names else key if is_renamed else None
        if step is None or not has_key(written, step):
            break
        own.append(step)
        written, rendered = written[step], value_at(rendered, (key,))
    return (*own, *path[len(own) :]), len(own)
