"""A kustomization, rendered by `kustomize build` or `kubectl kustomize`."""

import json
import posixpath
import re
from collections.abc import Callable, Sequence

from cronproof.inputs.origins.files import text_of
from cronproof.inputs.origins.kustomize import KustomizeLayer, KustomizeOrigin
from cronproof.inputs.origins.location import Location, Origin
from cronproof.inputs.reading.stream import BrokenDocument, merge_conflict, read_documents
from cronproof.inputs.rendering.kustomization import Staging, first_line_with, place_of
from cronproof.inputs.rendering.outcome import Outcome
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import CannotRender, Repository
from cronproof.inputs.source import rendered
from cronproof.inputs.untyped import Data, as_json, has_mark
from cronproof.inputs.walk import kustomization_in
from cronproof.support.keypaths import list_at, mapping_at
from cronproof.support.words import first_few

_ORIGIN = re.compile(r"^    config\.kubernetes\.io/origin: \|\n((?:      .*\n)+)", re.MULTILINE)
_NO_ANNOTATIONS = re.compile(r"^  annotations:\n(?!    )", re.MULTILINE)
_DATA = re.compile(r"^data:.*\n(?: .*\n|\n)*", re.MULTILINE)
_LACKS_AN_OBJECT = re.compile(
    "no matches for|no resource matches|cannot merge|nothing selected|cannot be mapped"
)
_GO_OBJECT = re.compile(r'id resid\.ResId\{.*?Kind:"(\w+)".*?Name:"([^"]*)", Namespace:"[^"]*"\}')
_SAME_ID = re.compile(r'(.*)namespace transformation produces ID conflict: \[.*?"kind":"(\w+)"')
_ONLY_UP = re.compile(r"""^[^#]*[-\[,] *["']?(?:\./)?\.\.(?:/\.\.)*/?(?:["'\],\s]|$)""")
_REMEDY = "run `kustomize build` on it, and mend what that reports"


def render_kustomization(
    renderer: Renderer,
    repository: Repository,
    folder: str,
    declared: Location,
    outcome: Outcome,
    edit: Callable[[Data], Data] = dict,
    layers: Sequence[KustomizeLayer] = (),
    *,
    is_needed_whole: bool = False,
    matters: Callable[[bytes], bool] = has_mark,
) -> None:
    """Adds one source. `edit` is what a deployer changes, written in `layers`. Raises CannotRender.

    Nothing is built unless one of its files `matters`.
    """
    staging = Staging(renderer, outcome)
    place = staging.add(repository, folder, edit)
    is_wanted = is_needed_whole or renderer.options.is_needed_whole(outcome.inputs)
    if is_wanted or staging.has_misspelt_list or any(map(matters, staging.files.values())):
        name = None if repository.url else kustomization_in(folder)
        top = Location(repository.shown(f"{folder}/{name}")) if name else declared
        is_excluded = None if is_needed_whole else renderer.options.is_excluded
        _build(staging, place, top, [*map(KustomizeLayer, staging.layers), *layers], is_excluded)
        outcome.manifests |= staging.manifests


def with_changes(changes: Data, kustomization: Data) -> Data:
    """As a deployer edits a kustomization: it adds to lists and mappings, and replaces a text."""
    edited = dict(kustomization)
    for key, value in changes.items():
        if isinstance(value, list):
            value = list_at(kustomization, key) + value
        edited[key] = mapping_at(kustomization, key) | value if isinstance(value, dict) else value
    return edited


def json_patch(given: Data) -> Data:
    """An entry of `patches`, from one whose operations are data and not text."""
    return {"patch": as_json(given.get("patch")), "target": given.get("target")}


def patch_sources(
    renderer: Renderer, changes: Data, layers: list[KustomizeLayer], declared: Location, outcome: Outcome
) -> None:
    """Puts what has been rendered so far through kustomize. Raises CannotRender."""
    if not outcome.sources:
        return
    staging = Staging(renderer, outcome)
    for number, source in enumerate(outcome.sources):
        staging.put(f"top/{number}.yaml", source.read().encode())
        staging.made_from[f"top/{number}.yaml"] = source.origin or source.file
    resources = [posixpath.basename(name) for name in staging.files]
    staging.files["top/kustomization.yaml"] = as_json(changes | {"resources": resources}).encode()
    namespace = outcome.sources[0].namespace
    outcome.sources.clear()
    _build(staging, "top", declared, layers)
    outcome.sources[0] = outcome.sources[0]._replace(namespace=namespace)


def _build(
    staging: Staging,
    place: str,
    top: Location,
    layers: list[KustomizeLayer],
    is_excluded: Callable[[str], bool] | None = None,
) -> None:
    renderer, files = staging.renderer, staging.files
    name = f"{place}/kustomization.yaml"
    files[name] = as_json(json.loads(files[name]) | {"buildMetadata": ["originAnnotations"]}).encode()
    program = renderer.program("kustomize", "kubectl")

    def run() -> str:
        verb = "kustomize" if renderer.options.find_program("kustomize") is None else "build"
        # Every reference is known to stay in the stage. Should one slip through, git may use no transport.
        command = [program, verb, "--load-restrictor=LoadRestrictionsNone", place]
        return renderer.run(command, renderer.stage(files), {"GIT_ALLOW_PROTOCOL": "none"}, _REMEDY)

    try:
        output = renderer.cached(
            program, [place, *(part for name in sorted(files) for part in (name, files[name]))], run
        )
    except CannotRender as error:
        raise _for_lack_of_input(error, staging) or _located(error, staging) from None
    documents: list[str] = []
    made_from: list[tuple[int, str | Origin | None]] = []
    line = 1
    for document in re.split(r"^---\n", output, flags=re.MULTILINE):
        origin = _ORIGIN.search(document)
        path = origin and re.match(r" *path: (.*)", origin[1])
        resource = posixpath.normpath(f"{place}/{path[1].strip(chr(39))}") if path else ""
        if isinstance(file := staging.made_from.get(resource), str) and is_excluded and is_excluded(file):
            continue
        made_from.append((line, file))
        documents.append(_without_stood_in_data(_NO_ANNOTATIONS.sub("", _ORIGIN.sub("", document)), staging))
        line += documents[-1].count("\n") + 1
    text = "---\n".join(documents)
    origins = KustomizeOrigin(made_from, layers, staging.generator_files, top)
    staging.outcome.sources.append(rendered(top.file, text, origins, "{{"))


def _for_lack_of_input(error: CannotRender, staging: Staging) -> CannotRender | None:
    """A patch of what was left out fails, and so does a replacement from a file that got a stand-in."""
    if gaps := staging.outcome.gaps:
        return gaps.pop(0)
    lacks_an_object = staging.left_out and _LACKS_AN_OBJECT.search(str(error))
    lacks_a_key = staging.stood_in and "is missing for replacement source" in str(error)
    if error.kind != "broken" or not (lacks_an_object or lacks_a_key):
        return None
    reason = f"it needs {first_few(staging.outcome.stand_ins)}, which cannot be read here"
    return CannotRender(reason, "put it there in plain text first")


def _located(error: CannotRender, staging: Staging) -> CannotRender:
    """kustomize names a file, a field or an object at most, and the innermost of them last."""
    said = str(error)
    if "cycle detected" in said and (at := first_line_with(_ONLY_UP.search, staging.layers)):
        reason = "it includes a folder that holds it, which kustomize refuses as a cycle"
        return CannotRender(
            reason, "move the base into a folder beside the overlays, such as base/", "broken", at
        )
    # kustomize prints an object as a Go structure, and tries as a folder a file that it could not add.
    plain = _GO_OBJECT.sub(r'the \1 "\2"', said).partition(": must build at directory")[0]
    if twins := _SAME_ID.search(plain):
        plain = f"{twins[1]}`namespace` gives two objects of kind {twins[2]} the same name and namespace"
    located = error.reworded(plain.replace("repository/", ""))
    files = [file for file in staging.made_from.values() if isinstance(file, str)]
    for file in files if "yaml" in said else ():
        for broken in (
            each for each in read_documents(text_of(file).text) if isinstance(each, BrokenDocument)
        ):
            if merge_conflict(broken.text):
                located = error.reworded(str(broken.error))
            located.at = file, broken.first_line + broken.error.position[0]
            return located
    folders = re.findall(r"path '[^']*?repository/?([^']*)'", said)
    named = [file for file in staging.layers if folders and posixpath.dirname(file).endswith(folders[-1])]
    layers = named + staging.layers[::-1]
    if field := re.search(r'unknown field "([^"]+)"', said):
        located.at = place_of(field[1], layers)
    elif patch := re.search(r"(?:patch|Id) \w+\.[^/ ]+/([^. ]+)", said):
        located.at = place_of(f"name: {patch[1]}", [*layers, *reversed(files)])
    else:
        generated = _GO_OBJECT.search(said)
        located.at = place_of(f"name: {generated[2]}" if generated else "", layers)
    return located


def _without_stood_in_data(document: str, staging: Staging) -> str:
    """Its keys are not known, so no rule may take them to be absent."""
    for kind, name in staging.stood_in:
        if f"\nkind: {kind}\n" in document and re.search(
            rf"^  name: .*{re.escape(name)}", document, re.MULTILINE
        ):
            return _DATA.sub("", document)
    return document
