"""The fixes of every file, less those that would change more than they mend."""

import os
from collections.abc import Collection, Sequence
from pathlib import Path

from cronproof.editing.files import EditableFile
from cronproof.editing.proof import FieldChange, Proof, all_targets_around, files_of, sifted
from cronproof.editing.text import CannotEdit
from cronproof.inputs.options import LoadOptions
from cronproof.inputs.selection import fed_by
from cronproof.inputs.source import Unit, sources_of
from cronproof.linting.fixing.bases import Bases
from cronproof.linting.fixing.file import FileFixer
from cronproof.linting.fixing.review import Reviewer
from cronproof.linting.settings import Policies
from cronproof.model.objects import is_cronjob
from cronproof.support.keypaths import KeyPath


class FixPlan:
    def __init__(
        self,
        units: Sequence[Unit],
        policies: Policies,
        *,
        unsafe: bool,
        sees_all: bool,
        writes: bool = True,
        only: Collection[str] | None = None,
    ) -> None:
        sources, self.bases = sources_of(units), Bases(units, sees_all=sees_all)
        self.reviewer = Reviewer(sources, self.bases, policies, unsafe=unsafe)
        self.fixed: list[FileFixer] = []
        self.left_alone: list[tuple[str, str]] = []  # where and why
        self.lacking_zone = 0  # files
        self._units = units
        plain = {each.file: each for each in sources if each.kind == "file" and not each.error}
        for path, source in (self.bases.files | plain).items():
            try:
                if only is None or path in only:
                    self._add(FileFixer(EditableFile(path), source, self.reviewer), writes)
            except CannotEdit as error:
                self.left_alone.append((path, str(error)))

    def _add(self, fixer: FileFixer, writes: bool) -> None:
        self.left_alone += ((f"{fixer.file.path}:{line}", reason) for line, reason in fixer.left_alone)
        self.lacking_zone += fixer.lacks_zone
        if fixer.applied:
            if writes:
                fixer.file.check_writable()
            self.fixed.append(fixer)

    def prove(self, options: LoadOptions) -> None:
        """Drops a file's fixes unless each target that reads it, rendered again, differs only in those."""
        if not self.fixed:
            return
        paths = [fixer.file.path for fixer in self.fixed]
        load = all_targets_around([self._top(), *paths], options)
        proof = Proof(lambda: fed_by([unit for unit in load() if unit.inputs], paths))
        if not proof.before.units:
            return

        def harm_of(fixers: list[FileFixer]) -> str:
            after = proof.render({fixer.file: fixer.text for fixer in fixers})
            meant = _meant(fixers)
            return proof.harm(after, (each for each in proof.changes(after) if not _is_among(each, meant)))

        unproved = {each: why for each in self.fixed if (why := proof.before.failure_with(each.file.path))}
        self.fixed, harmful = sifted([each for each in self.fixed if each not in unproved], harm_of)
        self.left_alone += ((fixer.file.path, why) for fixer, why in (unproved | harmful).items())

    def _top(self) -> str:
        """The folder that holds all that was read."""
        read = (Path(os.path.realpath(file)) for unit in self._units for file in files_of(unit))
        return os.path.relpath(os.path.commonpath([path.parent for path in read if path.is_file()]))


def _keys(path: KeyPath) -> KeyPath:
    """Without the indexes, which a patch may shift, and without a List's `items`."""
    return tuple(key for key in path[2 if path[:1] == ("items",) else 0 :] if isinstance(key, str))


def _meant(fixers: Sequence[FileFixer]) -> set[KeyPath]:
    edits = [edit for fixer in fixers for edit in fixer.edits]
    return {_keys(edit.path) for edit in edits} | {
        _keys(edit.value) for edit in edits if edit.action == "move"
    }


def _is_among(change: FieldChange, meant: set[KeyPath]) -> bool:
    keys = _keys(change.path)
    return is_cronjob(change.manifest) and any(keys[: len(path)] == path for path in meant)
