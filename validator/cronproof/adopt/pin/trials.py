"""Write digests at some sites without saving them, and see which images of which targets they reach."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from cronproof.adopt.pin.sites import VersionSite
from cronproof.editing.files import EditableFile
from cronproof.editing.proof import FieldChange, Proof, changes_between
from cronproof.editing.text import CannotEdit
from cronproof.model.problems import Edit
from cronproof.registry.reference import has_valid_name, is_digest, split_reference
from cronproof.support.keypaths import KeyPath

Field = tuple[str, int, KeyPath]  # a target, the number of an object in it, and a path in that


class Trial:
    def __init__(self, proof: Proof, digests: Mapping[VersionSite, str]) -> None:
        """Raises CannotEdit."""
        self.rendering = proof.render(texts_with(digests))
        self.pinned: dict[Field, FieldChange] = {}
        unmeant = []
        for change in (*proof.changes(self.rendering), *self._in_new_targets(proof, digests)):
            if _only_pins(change):
                self.pinned[change.target, change.number, change.path] = change
            elif not _renews(change, digests):
                unmeant.append(change)
        self.harm = proof.harm(self.rendering, unmeant)

    def _in_new_targets(self, proof: Proof, digests: Mapping[VersionSite, str]) -> list[FieldChange]:
        """A chart may refuse to render without digests. Its output is compared with itself, less ours."""
        changes: list[FieldChange] = []
        for name in filter(proof.before.has_failed, self.rendering.units):
            after = [each.manifest for each in self.rendering.objects(name)]
            text = json.dumps(after)
            for site, digest in digests.items():
                text = re.sub(
                    f"@{digest[:24]}[0-9a-f]*", site.written.digest and f"@{site.written.digest}", text
                )
            changes += changes_between(name, json.loads(text), after)
        return changes


def harm_of(proof: Proof, digests: Mapping[VersionSite, str]) -> str:
    try:
        return Trial(proof, digests).harm
    except CannotEdit as error:
        return str(error)


def markers_for(sites: Sequence[VersionSite]) -> dict[VersionSite, str]:
    """A made-up digest for each, by which to know it in the output."""
    names = (repr((site.file.path, site.passage, site.edit.path)).encode() for site in sites)
    return {
        site: f"sha256:{hashlib.sha256(name).hexdigest()}" for site, name in zip(sites, names, strict=True)
    }


def texts_with(digests: Mapping[VersionSite, str]) -> dict[EditableFile, str]:
    """Raises CannotEdit."""
    edits: dict[EditableFile, dict[int, list[Edit]]] = defaultdict(lambda: defaultdict(list))
    for site, digest in digests.items():
        edits[site.file][site.passage] += site.edits(digest)
    return {file: file.edited(own) for file, own in edits.items()}


def _only_pins(change: FieldChange) -> bool:
    """Whether an image stays what it was, but for its digest. A chart may leave out the tag beside one."""
    if not (
        isinstance(change.before, str) and isinstance(change.after, str) and has_valid_name(change.after)
    ):
        return False
    old, new = split_reference(change.before), split_reference(change.after)
    is_image = old.tag or change.path[-1] in ("image", "reference")  # a version alone looks like a repository
    is_same = old.repository == new.repository and new.tag in ("", old.tag or "latest")
    return bool(is_image and is_same and is_digest(new.digest))


def _renews(change: FieldChange, digests: Mapping[VersionSite, str]) -> bool:
    """Whether a field that held the old digest already now holds the new one."""
    return isinstance(change.before, str) and any(
        site.written.digest and change.before.replace(site.written.digest, digest) == change.after
        for site, digest in digests.items()
    )
