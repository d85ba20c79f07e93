"""Flux Kustomizations."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from cronproof.inputs.rendering.kustomize import render_kustomization, with_changes
from cronproof.inputs.rendering.outcome import Outcome
from cronproof.inputs.rendering.substitution import Substitution
from cronproof.inputs.repository import CannotRender, Repository
from cronproof.inputs.source import Source
from cronproof.inputs.targets.deployer import Deployer, entries_of
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import Data, as_text, bytes_of, has_mark, text_at
from cronproof.inputs.walk import kustomization_in, walk
from cronproof.support.keypaths import mapping_at, mappings_at

_IS_MANIFEST = re.compile(rb"""(?m)^\W{0,4}apiVersion["']?\s*:|\A\s*\{""")


def target_of(deployer: Deployer) -> Target | None:
    if "sourceRef" not in deployer.spec:
        return None
    target = deployer.target("flux", partial(_render, deployer))
    target.preview = partial(_preview, deployer, target)
    return target


def source_repository(deployer: Deployer, reference: Data, namespace: str, path: str) -> Repository:
    """Raises CannotRender."""
    kind, name = text_at(reference, "kind"), text_at(reference, "name")
    source = deployer.find(kind, name, text_at(reference, "namespace") or namespace)
    spec = mapping_at(source.manifest, "spec") if source else {}
    if kind == "GitRepository" and text_at(spec, "url"):
        revision = next(
            filter(None, (text_at(spec, "ref", key) for key in ("commit", "name", "tag", "branch"))), ""
        )
        return deployer.repository_at(text_at(spec, "url"), revision, path)
    # What `flux bootstrap` or a pipeline publishes is this repository, where it has the path.
    own = deployer.parent.root.repository.having(path)
    folder = own.resolve(own.root, path.lstrip("/"))
    if Path(folder).exists() and (kind == "GitRepository" or folder != own.root):
        return own
    raise CannotRender(
        f"{path or 'its path'} is not in this repository, and its {kind} {name} is remote or not in view",
        "mend the path, or run cronproof in the repository that has it",
    )


def _preview(deployer: Deployer, target: Target, name: str) -> list[Source]:
    outcome = Outcome()
    with suppress(CannotRender, OSError):  # its own render will say so
        _build(deployer, target, outcome, lambda content: name.encode() in content)
    return outcome.sources


def _build(deployer: Deployer, target: Target, outcome: Outcome, matters: Callable[[bytes], bool]) -> None:
    spec, path = deployer.spec, text_at(deployer.spec, "path")
    repository = source_repository(deployer, mapping_at(spec, "sourceRef"), deployer.namespace, path)
    folder = repository.resolve(repository.root, path.lstrip("/"))
    changes = {
        key: spec[key]
        for key in ("namePrefix", "nameSuffix", "patches", "components", "images")
        if spec.get(key)
    }
    changes |= {"namespace": spec["targetNamespace"]} if spec.get("targetNamespace") else {}
    changes |= (
        {"labels": [{"pairs": labels}]} if (labels := mapping_at(spec, "commonMetadata", "labels")) else {}
    )
    changes |= (
        {"commonAnnotations": notes} if (notes := mapping_at(spec, "commonMetadata", "annotations")) else {}
    )
    if not kustomization_in(folder):
        outcome.inputs.add(folder)
        if not Path(folder).is_dir():
            raise CannotRender(f"its path {path} does not exist", "mend `path` in the Kustomization")
        changes["resources"] = list(_resources(deployer, repository, folder))
    edit = partial(with_changes, changes)
    layers = deployer.layers("spec")
    render_kustomization(
        deployer.renderer, repository, folder, target.declared, outcome, edit, layers, matters=matters
    )


def _render(deployer: Deployer, target: Target) -> None:
    _build(deployer, target, outcome := target.outcome, has_mark)
    if outcome.sources and (substitution := _substitution(deployer, target)):
        text = substitution.apply(outcome.sources[0].read())
        is_final = substitution.is_complete and None not in substitution.values.values()
        outcome.sources[0] = outcome.sources[0]._replace(
            text=text,
            unset_variables=frozenset(substitution.unset),
            literal=("{{", "${") if is_final else ("{{",),
            awaits_variables=not is_final,
        )


def _resources(deployer: Deployer, repository: Repository, folder: str) -> Iterator[str]:
    """Flux writes a kustomization that lists every manifest, and every folder with a kustomization."""
    is_excluded, bases = deployer.renderer.options.is_excluded, list[str]()

    def is_passed_over(path: str) -> bool:
        if Path(path).name.startswith(".") or repository.ignores(
            path + os.sep * Path(path).is_dir(), ".sourceignore"
        ):
            return True
        if is_excluded and not repository.url and is_excluded(repository.shown(path)):
            return True
        if Path(path).is_dir() and (kustomization_in(path) or not repository.holds(path)):
            bases.append(path)
            return True
        return Path(path, "Chart.yaml").is_file()

    files = [source.file for source in walk(folder, is_passed_over) if not source.file.endswith(".json")]
    for file in files:
        if _IS_MANIFEST.search(
            bytes_of(repository.resolve(folder, file), repository.shown(file)).replace(b"\0", b"")
        ):
            yield "./" + os.path.relpath(file, folder)
    yield from ("./" + os.path.relpath(base, folder) for base in bases)


def _substitution(deployer: Deployer, target: Target) -> Substitution | None:
    """None where Flux has no variable, and so leaves the text alone."""
    values: dict[str, str | None] = {}
    is_complete = True
    for reference in mappings_at(deployer.spec, "postBuild", "substituteFrom"):
        found = deployer.find(text_at(reference, "kind"), text_at(reference, "name"), deployer.namespace)
        entries = entries_of(found.manifest) if found else {}
        values |= entries
        is_complete &= bool(entries) or (bool(reference.get("optional")) and not found)
        target.outcome.inputs.update(os.path.realpath(span.file) for span in (found.spans() if found else ()))
    values |= {
        key: as_text(value) for key, value in mapping_at(deployer.spec, "postBuild", "substitute").items()
    }
    if is_complete and not values:
        return None
    return Substitution(
        {key: value and value.replace("\n", "") for key, value in values.items()}, is_complete=is_complete
    )
