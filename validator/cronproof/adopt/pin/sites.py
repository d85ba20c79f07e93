"""The scalars of a file that may give an image its version. Only a render shows which of them do."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import yaml

from cronproof.editing.files import EditableFile
from cronproof.editing.text import CannotEdit, Node, Text
from cronproof.inputs.reading.stream import BrokenDocument
from cronproof.model.objects import is_cronjob, objects_in
from cronproof.model.problems import Edit
from cronproof.registry.reference import ImageReference, has_valid_name, split_reference
from cronproof.support.keypaths import KeyPath

_IMAGE_KEY = re.compile(r"(?i).*image(?:_?(?:name|ref|url))?|reference")
_TAG_KEY = re.compile(r"(?i).*(?:tag|image[._]?version)")
_VERSION = re.compile(r"\w[-.\w]*(?:@\S+)?")

_Entries = dict[str, tuple[KeyPath, Node]]


class VersionSite(NamedTuple):
    """One way to write one image's digest."""

    file: EditableFile
    passage: int
    line: int
    written: ImageReference  # as far as this mapping alone gives it
    edit: Edit  # the digest follows its value
    cleared: KeyPath = ()  # a `digest` key that must give way
    is_whole: bool = False  # it holds the repository too
    is_in_cronjob: bool = False
    otherwise: "VersionSite | None" = None  # to try if this way does harm

    @property
    def where(self) -> str:
        return f"{self.file.path}:{self.line}"

    def edits(self, digest: str) -> list[Edit]:
        cleared = [Edit("respell", self.cleared, "")] if self.cleared else []
        return [self.edit._replace(value=self.edit.value + digest), *cleared]


def sites_in(file: EditableFile, *, keeps_digest_keys: bool = True) -> Iterator[VersionSite]:
    """Unless it `keeps_digest_keys`, a digest moves from its own key to the end of the tag."""
    for number, (text, document, _) in enumerate(file.passages):
        if isinstance(document, BrokenDocument) or not re.search("(?i)image|tag", text):
            continue
        try:
            root = Text(text).root
        except CannotEdit:
            continue  # the image is then reported as written nowhere that can be edited
        has_cronjob = any(is_cronjob(manifest) for _, manifest in objects_in(document.data))
        blank = VersionSite(file, number, document.first_line, ImageReference(""), Edit("set", ()))
        seen: set[int] = set()
        for path, entries in _mappings(root, (), set()):
            finder = _Mapping(blank._replace(is_in_cronjob=has_cronjob), path, entries, seen)
            yield from finder.sites(keeps_digest_keys)


def _mappings(node: Node, path: KeyPath, visited: set[int]) -> Iterator[tuple[KeyPath, _Entries]]:
    if id(node) in visited or not isinstance(node, yaml.CollectionNode):
        return
    visited.add(id(node))
    if isinstance(node, yaml.MappingNode):
        children = [(str(key.value), value) for key, value in node.value]
        yield path, {key: ((*path, key), value) for key, value in children}
    else:
        children = list(enumerate(node.value))  # type: ignore[arg-type]
    for key, child in children:
        yield from _mappings(child, (*path, key), visited)


class _Mapping(NamedTuple):
    blank: VersionSite
    path: KeyPath
    entries: _Entries
    seen: set[int]  # scalars, which an alias brings up again

    def sites(self, keeps_digest_keys: bool) -> Iterator[VersionSite]:
        for key, (_, node) in self.entries.items():
            # A JSON patch and Argo CD's parameters name the field beside its value.
            name = self._text("path") or self._text("name") if key == "value" else key
            if not (text := self._text(key)) or id(node) in self.seen:
                continue
            if _IMAGE_KEY.fullmatch(name) and has_valid_name(text):
                self.seen.add(id(node))
                yield from self._whole(key, split_reference(text))
            elif _TAG_KEY.fullmatch(name) and _VERSION.fullmatch(text):
                self.seen.add(id(node))
                yield self._in_parts(key, keeps_digest_keys)
        if "digest" in self.entries and not (self._text("tag") or self._text("newTag")):
            yield self._digest_key(ImageReference(self._repository(), "", self._text("digest")), "digest")

    def _whole(self, key: str, image: ImageReference) -> Iterator[VersionSite]:
        if image.tag or not image.digest:
            prefix = f"{image.repository}:{image.tag or 'latest'}@"
            yield self._at(key, image, prefix)._replace(is_whole=True)

    def _in_parts(self, key: str, keeps_digest_keys: bool) -> VersionSite:
        """The digest goes after the tag, so that the two change together, unless it has a key already."""
        tag, _, digest = self._text(key).partition("@")
        image = ImageReference(self._repository(), tag, digest or self._text("digest"))
        after_tag = self._at(key, image, f"{tag}@")
        if key not in ("tag", "newTag"):
            return after_tag
        if not self._text("digest"):
            return after_tag._replace(otherwise=None if digest else self._digest_key(image, key))
        if keeps_digest_keys and not digest:
            return self._digest_key(image, "digest")
        return after_tag._replace(cleared=self.entries["digest"][0])

    def _digest_key(self, image: ImageReference, beside: str) -> VersionSite:
        edit = Edit("respell" if self._text("digest") else "set", (*self.path, "digest"), "")
        return self._at(beside, image, "")._replace(edit=edit)

    def _at(self, key: str, image: ImageReference, prefix: str) -> VersionSite:
        path, node = self.entries[key]
        line = self.blank.line + node.start_mark.line
        return self.blank._replace(line=line, written=image, edit=Edit("respell", path, prefix))

    def _repository(self) -> str:
        name = self._text("repository") or self._text("newName") or self._text("name")
        return "/".join(filter(None, (self._text("registry"), name))) if name else ""

    def _text(self, key: str) -> str:
        """As written, so that the tag 1.10 keeps its zero."""
        node = self.entries[key][1] if key in self.entries else None
        is_text = isinstance(node, yaml.ScalarNode) and (node.style or node.value not in ("~", "null"))
        return str(node.value) if node and is_text else ""
