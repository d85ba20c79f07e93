"""Account for every image of every CronJob: compare it with its registry, and write the digest."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from cronproof.adopt.pin.search import ABOUT_JOBS, Search
from cronproof.adopt.pin.sites import VersionSite, sites_in
from cronproof.adopt.pin.trials import Field, Trial, harm_of, markers_for, texts_with
from cronproof.editing.files import save_together
from cronproof.editing.proof import Rendering, sifted
from cronproof.editing.text import CannotEdit
from cronproof.inputs.objects import SourcedObject, Unreadable, objects_of
from cronproof.inputs.options import LoadOptions
from cronproof.inputs.selection import fed_by
from cronproof.model.cronjob import POD
from cronproof.model.objects import is_cronjob
from cronproof.registry.client import Registries, RegistryError
from cronproof.registry.reference import ImageReference, InvalidReference, parse_reference, split_reference
from cronproof.support.keypaths import KeyPath, list_at, value_at

State = Literal["unpinned", "moved", "current", "not checked"]

_PLACEHOLDER = re.compile(r"\{\{|\$[{(A-Za-z]|^<.*>$|__\w+__")
_NO_SITE = "it is not written in a YAML value below the named paths; add the digest by hand"
_NO_CHART = "its chart is not in view, so the edit has no proof; use --fetch, or `pin CHART -f VALUES`"


class ImageStatus(NamedTuple):
    where: str
    state: State
    image: str = ""
    digest: str = ""  # the tag's, today
    obstacle: str = ""  # why it was not checked, or why the digest cannot be written


class _Use(NamedTuple):
    """An image, and the site that decides its version."""

    where: str
    image: ImageReference
    site: VersionSite | None
    obstacle: str = ""


def pin(paths: Sequence[str], options: LoadOptions, *, write: bool) -> list[ImageStatus]:
    """Raises CronproofError."""
    pinner = _Pinner(Search(paths, options), verifies_digests=not write)
    uses = list(dict.fromkeys(pinner.uses()))
    wanted = pinner.wanted(uses)
    if write:
        pinner.write(wanted)
    return list(dict.fromkeys([*pinner.unread(), *map(pinner.status, uses)]))


class _Pinner:
    def __init__(self, search: Search, *, verifies_digests: bool) -> None:
        self._verifies_digests = verifies_digests
        self._search, self._proof, self._registries = search, search.proof, Registries()
        # Asked once, so that a tag that moves meanwhile is pinned alike everywhere.
        self._answers: dict[tuple[str, str], str | RegistryError] = {}
        self._refused: dict[VersionSite, str] = {}
        self._sites = [
            site
            for file in search.files
            for site in sites_in(file, keeps_digest_keys=search.keeps_digest_keys(file))
        ]
        markers = markers_for(self._harmless(self._promising()))
        self._probe = Trial(self._proof, markers)
        by_marker = {marker: site for site, marker in markers.items()}
        self._deciders = {
            field: site
            for field, change in self._probe.pinned.items()
            if (site := by_marker.get(split_reference(change.after).digest))
        }

    def _promising(self) -> list[VersionSite]:
        """Each trial is a render, so sites that resemble no CronJob's image are left out."""
        images = [split_reference(text) for _, _, text in self._images(self._proof.before)]
        parts = {part for each in images for part in (each.basename, each.tag, each.digest)} - {""}
        return [
            site
            for site in self._sites
            if not parts.isdisjoint((site.written.basename, site.written.tag, site.written.digest))
            or self._proof.before.failure_with(site.file.path)
        ]

    def _harmless(self, sites: list[VersionSite]) -> list[VersionSite]:
        kept: list[VersionSite] = []
        while sites:
            kept, refused = sifted(sites, lambda some: harm_of(self._proof, markers_for(some)), kept)
            self._refused |= refused
            sites = [site.otherwise for site in refused if site.otherwise]
        return kept

    def _images(self, rendering: Rendering) -> Iterator[tuple[Field, SourcedObject, str]]:
        for name, unit in rendering.units.items():
            is_wanted = self._search.covers(unit) and any(each.may_hold_cronjob for each in unit.sources)
            for number, sourced in enumerate(rendering.objects(name) if is_wanted else ()):
                for path in _image_paths(sourced):
                    yield (name, number, path), sourced, value_at(sourced.manifest, path)

    def uses(self) -> Iterator[_Use]:
        for field, sourced, text in self._images(self._probe.rendering):
            if site := self._deciders.get(field):
                yield _Use(site.where, self._image_at(field), site)
            elif site := self._refused_site(field[0], image := split_reference(text)):
                yield _Use(site.where, image, site)
            else:
                yield _Use(sourced.where(field[2]), image, None, _NO_SITE)
        yield from self._unrendered_uses()

    def _image_at(self, field: Field) -> ImageReference:
        image, site = split_reference(self._probe.pinned[field].before), self._deciders[field]
        return image._replace(tag=image.tag or site.written.tag)

    def _refused_site(self, target: str, image: ImageReference) -> VersionSite | None:
        unit = self._probe.rendering.units[target]
        alike = [
            site
            for site in self._refused
            if site.written.tag == image.tag and fed_by([unit], [site.file.path])
        ]
        return max(alike, key=lambda site: site.written.basename == image.basename, default=None)

    def _unrendered_uses(self) -> Iterator[_Use]:
        """In the values of a chart that is out of reach, only an edit that keeps a value's form is made."""
        units, deciding = self._probe.rendering.units.values(), set(self._deciders.values())
        declared = {(gap.file, gap.line) for unit in units if not unit.sources for gap in unit.gaps}
        rendered = [unit for unit in units if unit.sources and unit.inputs]
        strays = [file for file in self._search.strays if not fed_by(rendered, [file.path])]
        for site in self._sites:
            text, _, lines = site.file.passages[site.passage]
            is_release = any(file == site.file.path and line - 1 in lines for file, line in declared)
            is_wanted = site.file in strays or (is_release and ABOUT_JOBS.search(text))
            if is_wanted and site not in deciding and not site.is_in_cronjob:
                if not site.cleared and (site.written.digest or (site.is_whole and site.written.tag)):
                    yield _Use(site.where, site.written, site)
                else:
                    failure = site.file in strays and self._probe.rendering.failure_with(site.file.path)
                    yield _Use(
                        site.where, site.written, None, f"{_NO_CHART}. {failure}" if failure else _NO_CHART
                    )

    def unread(self) -> Iterator[ImageStatus]:
        for unit in filter(self._search.covers, self._probe.rendering.units.values()):
            if not (self._search.is_guessed(unit) and not unit.sources):
                blocking = unit._replace(gaps=[gap for gap in unit.gaps if gap.blocks])
                for entry in objects_of([blocking], holding_cronjobs=True):
                    if isinstance(entry, Unreadable) and entry.may_hold_cronjob:
                        yield ImageStatus(entry.where, "not checked", obstacle=entry.reason)

    def wanted(self, uses: Sequence[_Use]) -> dict[VersionSite, str]:
        """The digests to write."""
        reached: dict[VersionSite, list[ImageReference]] = defaultdict(list)
        for field, decider in self._deciders.items():
            reached[decider].append(self._image_at(field))
        wanted = {}
        for use in uses:
            status, site = self.status(use), use.site
            if site and status.state in ("unpinned", "moved") and site not in self._refused:
                wanted[site] = status.digest
                if objection := self._objection(site, status.digest, reached[site]):
                    self._refused[site] = objection
        return {site: digest for site, digest in wanted.items() if site not in self._refused}

    def _objection(self, site: VersionSite, digest: str, images: Sequence[ImageReference]) -> str:
        """A site that serves several images takes a digest only if they all have it."""
        if (
            site.is_in_cronjob
            and site.is_whole
            and {each.repository for each in images} - {site.written.repository}
        ):
            return "an overlay renames the image; give its `images` entry a newTag"
        # The defaults may be no target, and would be left with the digest of an environment's repository.
        is_default = Path(site.file.path).name == "values.yaml"
        if is_default and images and not any(_is_spelt_at(site, each) for each in images):
            return f"it stands beside {site.written.repository}; set the tag where the repository is changed"
        if others := [each for each in images if self._look_up(each) != digest]:
            return f"the same value also gives the version of {others[0].tagged}"
        return self._probe.rendering.failure_with(site.file.path) if images else ""

    def write(self, wanted: dict[VersionSite, str]) -> None:
        for file in dict.fromkeys(site.file for site in wanted):
            try:
                file.check_writable()
            except CannotEdit as error:
                self._refused |= {site: str(error) for site in wanted if site.file is file}
        sites = [site for site in wanted if site not in self._refused]
        kept, refused = sifted(sites, lambda some: self._harm({site: wanted[site] for site in some}))
        self._refused |= refused
        save_together(texts_with({site: wanted[site] for site in kept}))

    def _harm(self, digests: dict[VersionSite, str]) -> str:
        """With one site left out, another may reach an image that it did not reach in the probe."""
        try:
            trial = Trial(self._proof, digests)
        except CannotEdit as error:
            return str(error)
        for field, change in trial.pinned.items():
            image = self._image_at(field) if field in self._deciders else split_reference(change.before)
            if self._look_up(image) != split_reference(change.after).digest:
                return f"it would give {image.tagged} in {change.target} the digest of another image"
        return trial.harm

    def status(self, use: _Use) -> ImageStatus:
        image, answer = use.image, self._look_up(use.image)
        if isinstance(answer, RegistryError):
            shown = "" if _has_login(image) else image.tagged
            return ImageStatus(use.where, "not checked", shown, obstacle=str(answer))
        if answer == image.digest:
            return ImageStatus(use.where, "current", image.tagged, answer)
        obstacle = self._refused.get(use.site, "") if use.site else use.obstacle
        return ImageStatus(use.where, "moved" if image.digest else "unpinned", image.tagged, answer, obstacle)

    def _look_up(self, image: ImageReference) -> str | RegistryError:
        if not image.repository:
            return RegistryError(f"its repository is written elsewhere, and {_NO_CHART}")
        if _PLACEHOLDER.search(str(image)):
            return RegistryError("it holds a placeholder")
        if _has_login(image):
            return RegistryError("what follows the image's @ is no digest; a login belongs in a pull secret")
        if image.digest and not (image.tag or self._verifies_digests):
            return image.digest  # there is no tag to follow
        key = image.full_repository, image.tag or image.digest or "latest"
        if key not in self._answers:
            try:
                if image.digest and not image.tag:  # it cannot move, but it can be gone
                    self._answers[key] = self._registries.manifest(parse_reference(str(image))).digest
                else:
                    self._answers[key] = self._registries.digest(parse_reference(image.tagged))
            except (InvalidReference, RegistryError) as error:
                self._answers[key] = RegistryError(str(error))
        return self._answers[key]


def _is_spelt_at(site: VersionSite, image: ImageReference) -> bool:
    """Another value of the same file, such as `global.imageRegistry`, may replace the registry."""
    host, _, path = image.repository.partition("/")
    written = site.written.repository
    return written in image.repository or (written.endswith(f"/{path}") and host in site.file.text)


def _has_login(image: ImageReference) -> bool:
    """In `user:password@host/app`, the password stands where a tag does."""
    return bool(image.digest) and not re.fullmatch(r"sha\d+:[^/@]*", image.digest)


def _image_paths(sourced: SourcedObject) -> Iterator[KeyPath]:
    if not is_cronjob(sourced.manifest) or sourced.is_patch():
        return
    pod = value_at(sourced.manifest, POD)
    for key, tail in (
        ("initContainers", ("image",)),
        ("containers", ("image",)),
        ("volumes", ("image", "reference")),
    ):
        for index, item in enumerate(list_at(pod, key)):
            if isinstance(value_at(item, tail), str):
                yield (*POD, key, index, *tail)
