"""Kustomizations that no other includes, as targets of their own."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from cronproof.inputs.origins.location import Location
from cronproof.inputs.rendering.kustomization import INCLUDING_LISTS, PLUGIN_LISTS
from cronproof.inputs.rendering.kustomize import render_kustomization
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import CannotRender, Repository
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import DEPLOYER_MARK, bytes_of, has_mark, mapping_in, text_at, texts_at
from cronproof.inputs.walk import kustomization_in
from cronproof.support.graphs import reachable


def found_in(file_index: FileIndex, renderer: Renderer, repository: Repository) -> Iterator[Target]:
    includes: dict[str, list[str]] = {}
    others = set()
    for file in file_index.kustomizations:
        folder, data = os.path.realpath(Path(file).parent), {}
        with suppress(CannotRender):  # its render will say so
            data = mapping_in(bytes_of(file, file), file)
        listed = (entry for key in (*INCLUDING_LISTS, *PLUGIN_LISTS) for entry in texts_at(data, key))
        entries = filter(str.isprintable, listed)
        includes[folder] = [os.path.realpath(Path(folder, entry)) for entry in entries]
        if data.get("kind") == "Component" or "fluxcd.io" in text_at(data, "apiVersion"):
            others.add(folder)
    deployers = {os.path.realpath(source.file) for source in file_index.deployers}
    included = {path for paths in includes.values() for path in paths}
    reached: set[str] = set()
    # Bases that only include each other come last, so that their loop is reported.
    for folder in sorted(includes.keys() - others, key=lambda folder: (folder in included, folder)):
        if folder not in reached:
            below = reachable(includes[folder], lambda path: includes.get(path, ()))
            reached |= below
            target = overlay_target(renderer, repository, folder)
            target.subject = os.path.realpath(Path(folder, kustomization_in(folder) or ""))
            texts = (bytes_of(path, path) for path in sorted(below & deployers))
            target.deployer_texts = [text for text in texts if has_mark(text, DEPLOYER_MARK)]
            if folder not in included or folder in below:
                yield target


def overlay_target(
    renderer: Renderer, repository: Repository, folder: str, *, is_named: bool = False
) -> Target:
    def render(target: Target) -> None:
        inside = repository.resolve(folder, ".")
        render_kustomization(renderer, repository, inside, declared, target.outcome, is_needed_whole=is_named)

    declared = Location(repository.shown(str(Path(folder, kustomization_in(folder) or ""))))
    return Target(repository.name_of(folder), "kustomize", declared, repository, render)
