"""Render every target again with edits that are not yet saved, to see all that they would change."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from cronproof.editing.files import EditableFile
from cronproof.inputs import load_units
from cronproof.inputs.objects import SourcedObject, objects_of
from cronproof.inputs.options import NO_HELM_OPTIONS, LoadOptions
from cronproof.inputs.reading.text import as_if_saved
from cronproof.inputs.repository import git_root, with_folders_above
from cronproof.inputs.selection import fed_by
from cronproof.inputs.source import Gap, Unit
from cronproof.model.objects import object_name
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import KeyPath, differences, path_text

Texts = Mapping[EditableFile, str]
Load = Callable[[], list[Unit]]
_Item = TypeVar("_Item")


class FieldChange(NamedTuple):
    target: str
    number: int  # of the object in the target, since its name may be what changes
    manifest: dict[str, Any]
    path: KeyPath
    before: Any
    after: Any

    def __str__(self) -> str:
        """Without the values, which may be secret."""
        if not self.path:
            return f"which objects {self.target} deploys"
        owner = f"{self.manifest.get('kind')} {object_name(self.manifest)}".strip()
        return f"{path_text(self.path)} of {owner} in {self.target}"


class Rendering:
    """Every target, as it would be if the files had these texts."""

    def __init__(self, load: Load, texts: Texts) -> None:
        self.texts = texts
        edited = {os.path.realpath(file.path) for file in texts}
        with as_if_saved({file.path: file.encoded(text) for file, text in texts.items()}):
            self.units = {unit.name: unit for unit in load()}
            self._objects = {
                name: _objects_in(unit)
                for name, unit in self.units.items()
                if edited and any(os.path.realpath(source.file) in edited for source in unit.sources)
            }

    def objects(self, target: str) -> list[SourcedObject]:
        if target not in self._objects:
            self._objects[target] = _objects_in(self.units[target]) if target in self.units else []
        return self._objects[target]

    def has_failed(self, target: str) -> bool:
        return target in self.units and bool(self.units[target].gaps) and not self.units[target].sources

    def failure_with(self, file: str) -> str:
        """Why a target that reads the file itself was not rendered, so that an edit of it has no proof."""
        for unit in (unit for name, unit in self.units.items() if self.has_failed(name)):
            if unit.origin == "other" and unit.inputs == {os.path.realpath(file)}:
                continue  # the file itself under another name, which nothing else reads
            inherited = (self.units[name].inputs for name in unit.ancestors if name in self.units)
            if (own := unit.inputs.difference(*inherited)) and fed_by([unit._replace(inputs=own)], [file]):
                gap = unit.gaps[0]
                return f"{unit.name} reads it, and was not rendered: {gap.reason}; {gap.remedy}"
        return ""


class Proof:
    def __init__(self, load: Load) -> None:
        self._load = load
        self.before = Rendering(load, {})
        self._unsteady: dict[frozenset[EditableFile], set[tuple[str, int, KeyPath]]] = {}

    def render(self, texts: Texts) -> Rendering:
        return Rendering(self._load, texts) if texts else self.before

    def changes(self, after: Rendering) -> Iterator[FieldChange]:
        """In the targets that could be rendered before."""
        for name, unit in after.units.items():
            old = self.before.units.get(name)
            is_same = old and [each.text for each in old.sources] == [each.text for each in unit.sources]
            is_edited = name in after._objects
            if old and not self.before.has_failed(name) and (is_edited or not is_same):
                pair = ([each.manifest for each in side.objects(name)] for side in (self.before, after))
                yield from changes_between(name, *pair)

    def harm(self, after: Rendering, unmeant: Iterable[FieldChange]) -> str:
        """What is wrong with a rendering in which these changes were not asked for, if anything."""
        for name, old in self.before.units.items():
            new = after.units.get(name)
            if new and len(new.gaps) > len(old.gaps):
                return f"{name} would no longer render: {new.gaps[-1].reason}"
            if not new and old.origin != "file" and old.sources:
                return f"{name} would no longer be deployed"
        for change in unmeant:
            if (change.target, change.number, change.path) not in self._unsteady_fields(after.texts):
                return f"it would also change {change}"
        return ""

    def _unsteady_fields(self, files: Iterable[EditableFile]) -> set[tuple[str, int, KeyPath]]:
        """Those that a blank line changes too, such as a chart's random passwords."""
        if (key := frozenset(files)) not in self._unsteady:
            changes = self.changes(self.render({file: file.text + "\n" for file in key}))
            self._unsteady[key] = {
                (each.target, each.number, each.path)
                for each in changes
                if str(each.before).strip() != str(each.after).strip()  # not a copy of the file itself
            }
        return self._unsteady[key]


def changes_between(target: str, before: Sequence[Any], after: Sequence[Any]) -> Iterator[FieldChange]:
    if len(before) != len(after):
        yield FieldChange(target, 0, {}, (), None, None)
        return
    for number, (old, new) in enumerate(zip(before, after, strict=True)):
        yield from (FieldChange(target, number, old, *each) for each in differences(old, new))


def sifted(
    items: Sequence[_Item], harm_of: Callable[[list[_Item]], str], kept: Sequence[_Item] = ()
) -> tuple[list[_Item], dict[_Item, str]]:
    """The edits that do no harm together, and what each of the others does. Most often one try shows it."""
    if not items or not (harm := harm_of([*kept, *items])):
        return [*kept, *items], {}
    if len(items) == 1:
        return list(kept), {items[0]: harm}
    kept, first = sifted(items[: len(items) // 2], harm_of, kept)
    kept, second = sifted(items[len(items) // 2 :], harm_of, kept)
    return kept, first | second


def all_targets_around(paths: Sequence[str], options: LoadOptions) -> Load:
    """Those of the paths' whole repositories, since a file may feed a target that was not named."""
    roots = dict.fromkeys(os.path.relpath(root) for path in paths if (root := git_root(path)))
    found = options._replace(helm=NO_HELM_OPTIONS)

    def load() -> list[Unit]:
        units = load_units(list(roots), found) if roots else []
        if options.helm.values or options.helm.settings:
            return units + named_targets(paths, options)
        read = with_folders_above(os.path.realpath(each) for unit in units for each in files_of(unit))
        return units + named_targets([path for path in paths if os.path.realpath(path) not in read], found)

    return load


def files_of(unit: Unit) -> Iterable[str]:
    return {*unit.inputs, *(source.file for source in unit.sources if source.kind == "file")}


def named_targets(paths: Sequence[str], options: LoadOptions) -> list[Unit]:
    """One that cannot be rendered is a unit with a gap, as it is when it is found in a folder."""
    try:
        return load_units(paths, options) if paths else []
    except CronproofError as error:
        reason, _, remedy = str(error).partition("\nhelp: ")
        inputs = frozenset(map(os.path.realpath, (*paths, *options.helm.values)))
        return [Unit(f"{paths[0]} as named", "other", (), [Gap(paths[0], 1, reason, remedy)], inputs=inputs)]


def _objects_in(unit: Unit) -> list[SourcedObject]:
    """Less those that only deploy others, whose effect the other targets show."""
    return [
        each
        for each in objects_of([unit])
        if isinstance(each, SourcedObject) and is_workload_or_setting(each.manifest)
    ]


def is_workload_or_setting(manifest: dict[str, Any]) -> bool:
    kind, group = manifest.get("kind"), str(manifest.get("apiVersion"))
    is_deployer = kind in ("Kustomization", "Component", "HelmRelease", "Application", "ApplicationSet")
    return bool(kind) and not (is_deployer and ("." in group or kind == "Kustomization"))
