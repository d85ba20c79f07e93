"""The files that a Flux source hands to a Kustomization or a chart."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cronproof.inputs.origins.files import text_of
from cronproof.inputs.policies import facts
from cronproof.inputs.repository import OWN_RENDER, CannotRender, Repository, is_within
from cronproof.inputs.targets.deployer import Deployer
from cronproof.inputs.untyped import Data, text_at, texts_at
from cronproof.support.keypaths import mapping_at, mappings_at

if TYPE_CHECKING:
    from pathspec.pattern import Pattern


@dataclass
class Artifact:
    repository: Repository
    root: str  # the folder that its paths count from
    spec: Data  # of its source
    inputs: set[str] = field(default_factory=set)  # the files that decide what it holds
    prefix: str = ""  # where another source includes it
    _patterns: dict[str, list["Pattern"]] = field(default_factory=dict)

    def locate(self, path: str) -> tuple[Repository, str]:
        """Raises CannotRender."""
        inside = os.path.relpath(os.path.normpath(f"/{path.lstrip('/')}"), f"/{self.prefix}")
        return self.repository, self.repository.resolve(self.root, inside)

    @property
    def has_foreign_parts(self) -> bool:
        """Whether it holds files that are not at their place in the checkout."""
        return bool(self.spec.get("include") or self.spec.get("recurseSubmodules") or self.prefix)

    def ignores(self, file: str) -> bool:
        """The last pattern that matches decides, even below a folder that is ignored."""
        if not is_within(file, self.root):
            return False
        name, sparse = os.path.relpath(file, self.root), texts_at(self.spec, "sparseCheckout")
        if sparse and not any(is_within(name, os.path.normpath(each)) for each in sparse):
            return True
        folders = [str(each) for each in reversed(Path(file).parents) if is_within(str(each), self.root)]
        lists = [(each, self._in(each)) for each in folders] + [(self.root, self._own)]
        defaults = self._defaults[any(patterns for _, patterns in lists)]
        verdicts = [
            pattern.include
            for folder, patterns in [(self.root, defaults), *lists]
            for pattern in patterns
            if pattern.match_file(file[len(folder) :].lstrip("/"))
        ]
        return bool(verdicts and verdicts[-1])

    def _in(self, folder: str) -> list["Pattern"]:
        if folder not in self._patterns:
            is_there = Path(file := f"{folder}/.sourceignore").is_file() and self.repository.holds(file)
            self.inputs.add(file)
            self._patterns[folder] = list(_parsed(text_of(file).lines)) if is_there else []
        return self._patterns[folder]

    @cached_property
    def _own(self) -> list["Pattern"]:
        return list(_parsed(text_at(self.spec, "ignore").split("\n")))

    @cached_property
    def _defaults(self) -> list[list["Pattern"]]:
        always, usual = (
            facts("deployers")[f"flux-{key}"] for key in ("always-ignored", "ignored-by-default")
        )
        return [list(_parsed(always + usual)), list(_parsed(always))]


def _parsed(lines: list[str]) -> Iterator["Pattern"]:
    from pathspec import GitIgnoreSpec

    for line in lines:
        try:
            # A pattern that ends in `/*` also takes in all that lies deeper.
            patterns = GitIgnoreSpec.from_lines(
                [f"{line}*" if line.rstrip().endswith("/*") else line]
            ).patterns
        except ValueError:
            continue  # Flux lets it match nothing
        yield from (each for each in patterns if each.include is not None)


def artifact_of(deployer: Deployer, reference: Data, namespace: str, path: str, depth: int = 0) -> Artifact:
    """The one that has `path`. Raises CannotRender."""
    kind, name = text_at(reference, "kind"), text_at(reference, "name")
    source = deployer.find(kind, name, namespace := text_at(reference, "namespace") or namespace)
    spec = mapping_at(source.manifest, "spec") if source else {}
    inputs = {os.path.realpath(span.file) for span in source.spans()} if source else set()
    whole = os.path.normpath(f"/{path.lstrip('/')}")
    for each in mappings_at(spec, "include") if depth < 5 else ():
        other, start = {"kind": kind} | mapping_at(each, "repository"), text_at(each, "fromPath")
        place = os.path.normpath(f"/{(text_at(each, 'toPath') or text_at(other, 'name')).lstrip('/')}")
        if is_within(whole, place):
            inner = artifact_of(
                deployer, other, namespace, f"{start}/{os.path.relpath(whole, place)}", depth + 1
            )
            return Artifact(inner.repository, inner.locate(start)[1], {}, inputs | inner.inputs, place[1:])
        if is_within(place, whole):
            raise CannotRender(
                f"its source includes the {kind} {text_at(other, 'name')} at {place[1:]}", OWN_RENDER
            )
    if kind == "GitRepository" and text_at(spec, "url"):
        references = (text_at(spec, "ref", key) for key in ("commit", "name", "tag", "branch"))
        repository = deployer.repository_at(text_at(spec, "url"), next(filter(None, references), ""), path)
        return Artifact(repository, repository.root, spec, inputs)
    # What `flux bootstrap` or a pipeline publishes is this repository, or a folder of it, that has the path.
    own = deployer.parent.root.repository.having(path)
    above = reversed(Path(deployer.declared.file).resolve().parents)
    for root in [
        own.root,
        *(str(each) for each in above if kind != "GitRepository" and own.holds(str(each))),
    ]:
        if Path(own.resolve(root, whole[1:])).exists() and (kind == "GitRepository" or whole != "/"):
            return Artifact(own, root, spec, inputs)
    raise CannotRender(
        f"{path or 'its path'} is not in this repository, and its {kind} {name} is remote or not in view",
        "mend the path, or run cronproof in the repository that has it",
        kind="remote",
    )
