"""Flux Kustomizations, as kustomize-controller builds them."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from cronproof.inputs.policies import facts
from cronproof.inputs.rendering.kustomize import json_patch, render_kustomization, with_changes
from cronproof.inputs.rendering.outcome import Outcome
from cronproof.inputs.rendering.substitution import Refusal, Substitution
from cronproof.inputs.repository import OWN_RENDER, CannotRender
from cronproof.inputs.source import FluxVariables, Source
from cronproof.inputs.targets.deployer import Deployer, check_options, entries_of, objects_of_kind
from cronproof.inputs.targets.flux_artifacts import Artifact, artifact_of
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import Data, as_json, as_text, as_utf8, bytes_of, has_mark, text_at, texts_at
from cronproof.inputs.walk import kustomization_in
from cronproof.support.keypaths import mapping_at, mappings_at, texts_in
from cronproof.support.words import first_few

_IS_MANIFEST = re.compile(rb"""(?m)^\W{0,4}apiVersion["']?\s*:|\A\s*\{""")
_SWITCH = "kustomize.toolkit.fluxcd.io/substitute"
_FATAL = "and so applies nothing of the Kustomization"
_BY_VERSION = "and so leaves a blank or, from Flux 2.9 on, applies nothing of the Kustomization"


def target_of(deployer: Deployer) -> Target | None:
    if "sourceRef" not in deployer.spec:
        return None
    target = deployer.target("flux", partial(_render, deployer))
    target.preview = partial(_preview, deployer, target)
    return target


def _preview(deployer: Deployer, target: Target, name: str) -> list[Source]:
    outcome = Outcome()
    with suppress(CannotRender, OSError):  # its own render will say so
        _build(deployer, target, outcome, lambda content: name.encode() in content)
    return outcome.sources


def _build(deployer: Deployer, target: Target, outcome: Outcome, matters: Callable[[bytes], bool]) -> None:
    spec, path = deployer.spec, text_at(deployer.spec, "path")
    artifact = artifact_of(deployer, mapping_at(spec, "sourceRef"), deployer.namespace, path)
    repository, folder = artifact.locate(path)
    changes = {key: spec[key] for key in ("namePrefix", "nameSuffix") if spec.get(key)}
    changes |= {"namespace": spec["targetNamespace"]} if spec.get("targetNamespace") else {}
    changes |= {"patches": inline_patches(spec)} | common_metadata(spec)
    components = [repository.resolve(folder, each) for each in texts_at(spec, "components")]
    outcome.inputs.update(absent := [each for each in components if not Path(each).exists()])
    changes["components"] = [
        os.path.relpath(each, folder)
        for each in components
        if each not in absent or not spec.get("ignoreMissingComponents")
    ]
    try:
        if not kustomization_in(folder):
            outcome.inputs.add(folder)
            outcome.listed.add(folder)
            if not Path(folder).is_dir():
                raise deployer.broken(f"its path {path} does not exist", "path")
            changes["resources"] = sorted(_resources(deployer, artifact, folder))
        edit, layers = partial(_edited, changes, mappings_at(spec, "images")), deployer.layers("spec")
        render_kustomization(
            deployer.renderer, repository, folder, target.declared, outcome, edit, layers, matters=matters
        )
    except CannotRender as error:
        if error.kind == "broken" and artifact.has_foreign_parts:
            raise CannotRender(f"its source includes other repositories, and {error}", OWN_RENDER) from error
        raise
    check_options(spec, "flux-kustomization")
    ignored = sorted(filter(artifact.ignores, outcome.manifests))
    outcome.inputs.update(artifact.inputs)
    if ignored:
        raise deployer.broken(
            f"it needs {repository.shown(ignored[0])}, which its source ignores", "sourceRef"
        )


def _edited(changes: Data, images: list[Data], kustomization: Data) -> Data:
    """An image that the kustomization has keeps what Flux's entry does not give."""
    entries = [dict(each) for each in mappings_at(kustomization, "images")]
    for image in images:
        if not (entry := next((each for each in entries if each.get("name") == image.get("name")), None)):
            entries.append(entry := {"name": image.get("name")})
        entry.update({"newName": image["newName"]} if image.get("newName") else {})
        if image.get("newTag") or image.get("digest"):
            entry.update({key: text_at(image, key) for key in ("newTag", "digest")})
    return with_changes(changes, kustomization) | ({"images": entries} if images else {})


def inline_patches(given: Data) -> list[Data]:
    patches: list[Data] = [{"patch": as_json(each)} for each in mappings_at(given, "patchesStrategicMerge")]
    patches += [
        {key: each[key] for key in ("patch", "target") if key in each}
        for each in mappings_at(given, "patches")
    ]
    return patches + list(map(json_patch, mappings_at(given, "patchesJson6902")))


def common_metadata(spec: Data) -> Data:
    """As changes to a kustomization. It reaches no template, and comes too late to switch variables off."""
    transformers = [
        {
            "apiVersion": "builtin",
            "kind": kind,
            "metadata": {"name": "common"},
            key: {name: value for name, value in pairs.items() if name != _SWITCH},
            "fieldSpecs": [{"path": f"metadata/{key}", "create": True}],
        }
        for key, kind in (("labels", "LabelTransformer"), ("annotations", "AnnotationsTransformer"))
        if (pairs := mapping_at(spec, "commonMetadata", key))
    ]
    return {"transformers": [as_json(each) for each in transformers]} if transformers else {}


def _resources(deployer: Deployer, artifact: Artifact, top: str) -> Iterator[str]:
    """Flux writes a kustomization that lists every manifest, and every folder with a kustomization."""
    repository, is_excluded = artifact.repository, deployer.renderer.options.is_excluded

    def is_left_out(path: str) -> bool:
        is_by_user = is_excluded and not repository.url and is_excluded(repository.shown(path))
        return bool(is_by_user) or artifact.ignores(path)

    for folder, folders, files in os.walk(top):
        folders[:] = [name for name in folders if name != ".git"]
        if (name := kustomization_in(folder)) and not artifact.ignores(f"{folder}/{name}"):
            folders.clear()
            yield from [] if is_left_out(f"{folder}/{name}") else ["./" + os.path.relpath(folder, top)]
        elif "Chart.yaml" in files:
            folders.clear()
        else:
            for file in (f"{folder}/{name}" for name in files if name.endswith((".yaml", ".yml"))):
                if Path(file).is_file() and not is_left_out(file):
                    content = bytes_of(repository.resolve(top, file), repository.shown(file))
                    if _IS_MANIFEST.search(as_utf8(content)):
                        yield "./" + os.path.relpath(file, top)


def _render(deployer: Deployer, target: Target) -> None:
    _build(deployer, target, outcome := target.outcome, has_mark)
    if not (outcome.sources and (substitution := _substitution(deployer, target))):
        if outcome.sources and mappings_at(deployer.spec, "postBuild", "substituteFrom"):
            # They are optional and out of view, and the cluster may well have them.
            outcome.sources[0] = outcome.sources[0]._replace(variables=FluxVariables(awaited=True))
        return
    built = outcome.sources[0]
    text, in_scripts = substitution.apply(built.read()), frozenset(substitution.unset)
    refusals = {each.text: each for each in reversed(substitution.refusals) if built.may_hold_cronjob}
    outcome.gaps += [_refusal([each], built, _FATAL) for each in refusals.values() if not each.is_unset]
    if unset := sorted((each for each in refusals.values() if each.is_unset), key=lambda each: each.line):
        is_strict = _is_strict(deployer)
        if is_strict or substitution.fatal_blanks:
            outcome.gaps.append(_refusal([*substitution.fatal_blanks, *unset], built, _FATAL))
            # No cluster ever sees the blanks, so the rest is judged without them.
            substitution.values = {**substitution.values, **dict.fromkeys(each.text[2:-1] for each in unset)}
            text = substitution.apply(built.read())
        elif is_strict is None:
            outcome.unset_variables = _refusal(unset, built, _BY_VERSION)
    is_final = not substitution.awaits_values and "${" not in as_json(substitution.values)
    outcome.sources[0] = built._replace(
        text=text,
        literal=("{{", "${") if is_final else ("{{",),
        variables=FluxVariables(not is_final, in_scripts),
    )


def _substitution(deployer: Deployer, target: Target) -> Substitution | None:
    """None where Flux has no variable, and so leaves the text alone."""
    values: dict[str, str | None] = {}
    given, is_complete, may_have_more = mapping_at(deployer.spec, "postBuild"), True, False
    check_options(given, "flux-post-build")
    for reference in mappings_at(given, "substituteFrom"):
        found = deployer.find(text_at(reference, "kind"), text_at(reference, "name"), deployer.namespace)
        entries = entries_of(found.manifest) if found else {}
        values |= entries
        is_complete &= bool(entries) or (bool(reference.get("optional")) and not found)
        may_have_more |= not found
        target.outcome.inputs.update(os.path.realpath(span.file) for span in (found.spans() if found else ()))
    values |= {key: as_text(value) for key, value in mapping_at(given, "substitute").items()}
    if given and _may_be_given_sources(deployer):
        is_complete = False
    if is_complete and not values and given.get("substituteStrategy") != "Always":
        return None
    for name in (name for name in values if not re.fullmatch(r"[_A-Za-z]\w*", name, re.ASCII)):
        reason = f"Flux refuses `{name}` as the name of a variable, and so applies nothing of it"
        target.outcome.gaps.append(deployer.broken(reason, "postBuild"))
    values = {key: value and value.replace("\n", "") for key, value in values.items()}
    if (holder := deployer.sourced.source).variables.awaited or holder.kind == "file":
        # What deploys the Kustomization may fill these in first.
        values = dict.fromkeys(re.findall(r"(?<!\$)\$\{(\w+)", as_json(deployer.spec))) | values
    return Substitution(values, is_complete=is_complete, may_have_more=may_have_more)


def _may_be_given_sources(deployer: Deployer) -> bool:
    """No Kustomization in view deploys it, and one elsewhere patches variables into those that it deploys."""
    if any(each.origin == "flux" for each in deployer.parent.lineage()):
        return False

    def patchers() -> set[tuple[Path, str]]:
        """Each one's folder, and the name that its patch picks, if only one."""
        found = set()
        for each in deployer.all_of("Kustomization"):
            for patch in inline_patches(mapping_at(each.manifest, "spec")):
                text, name = as_json(patch), text_at(patch, "target", "name")
                if "postBuild" in text and "substitute" in text:
                    folder = Path(each.source.file).resolve().parent
                    found.add((folder, name if re.fullmatch(r"[-\w]+", name) else ""))
        return found

    every = deployer.renderer.once(("patchers", deployer.parent.root.repository.root), patchers)
    folders = {folder for folder, name in every if name in ("", deployer.name)}
    return bool(folders) and Path(deployer.declared.file).resolve().parent not in folders


def _is_strict(deployer: Deployer) -> bool | None:
    """Whether an unset variable fails the build, as it does from kustomize-controller 1.9 (Flux 2.9) on.

    None where the repository's manifests do not show which Flux is installed.
    """
    if "beta" in text_at(deployer.sourced.manifest, "apiVersion"):  # which that release does not serve
        return False
    text = ""
    for kind, name in facts("deployers")["flux-installers"].items():
        own = deployer.find(kind, name, "")  # failing that, any cluster's
        for each in [own] if own else deployer.all_of(kind):
            text += as_json(each.manifest) if text_at(each.manifest, "metadata", "name") == name else ""
    if gate := re.search(r"StrictPostBuildSubstitutions=(\w+)", text):
        return gate[1] == "true"
    if re.search(r'kustomize-controller:v(?:0|1\.[0-8])\.|"(?:version|tag)": "[~v]?2\.[0-8]\b', text):
        return False
    return True if re.search(r'kustomize-controller:v\d|"(?:version|tag)": "[~v]?2\.\d', text) else None


def _refusal(alike: list[Refusal], built: Source, consequence: str) -> CannotRender:
    """It is reported at the first of them."""
    refusal, names = alike[0], first_few(dict.fromkeys(f"`{each.text}`" for each in alike), 10)
    objects = [each for each in objects_of_kind([built], r"\w+") if each.document.first_line <= refusal.line]
    at = None
    for holder in objects[-1:]:
        paths = (path for path, text in texts_in(holder.manifest) if refusal.text.removesuffix("}") in text)
        at = holder.locations(next(paths, ()))[0][:2]
    lack = "has no value for" if refusal.is_unset else "cannot parse"
    remedy = "set it in `postBuild`, give it a default as in `${name:=value}`, or escape it as `$${name}`"
    return CannotRender(f"Flux {lack} {names}, {consequence}", remedy, "broken", at)
