"""What Argo CD makes of the options of an Application's source, before it runs any tool."""

import re
from collections.abc import Callable
from pathlib import Path

from cronproof.inputs.policies import facts
from cronproof.inputs.rendering.kustomize import with_changes
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.targets.deployer import Deployer
from cronproof.inputs.untyped import Data, as_text, text_at, texts_at
from cronproof.registry.reference import split_reference
from cronproof.support.keypaths import mapping_at, mappings_at

BUILT_IN_TOOLS = ("kustomize", "helm", "directory")
_VARIABLE = re.compile(r"\$(?:\{([^}]*)\}|([-*#$@!?\d]|\w+))", re.ASCII)


def normalised(source: Data) -> Data:
    """A tool's block that holds only zero values is dropped, and so does not choose the tool."""

    def is_stated(tool: str) -> bool:
        options = mapping_at(source, tool)
        return options.get("valuesObject") is not None or any(
            any(value.values()) if key == "jsonnet" and isinstance(value, dict) else value
            for key, value in options.items()
            if key not in facts("deployers")["argo-kustomize-switches"]
        )

    return {key: value for key, value in source.items() if key not in BUILT_IN_TOOLS or is_stated(key)}


def patched(data: Data, patch: Data) -> Data:
    """A JSON merge patch, in which null removes a key."""
    result = data | {
        key: patched(mapping_at(data, key), value) if isinstance(value, dict) else value
        for key, value in patch.items()
    }
    return {key: value for key, value in result.items() if key not in patch or value is not None}


def expanded(deployer: Deployer, source: Data, text: str) -> str:
    """With the build environment filled in. Any other `$name` becomes empty."""
    known = {
        "NAME": deployer.name,
        "NAMESPACE": text_at(deployer.spec, "destination", "namespace"),
        "PROJECT_NAME": text_at(deployer.spec, "project"),
        "SOURCE_PATH": text_at(source, "path"),
        "SOURCE_REPO_URL": text_at(source, "repoURL"),
        "SOURCE_TARGET_REVISION": text_at(source, "targetRevision"),
        # With letters, so that Helm does not take them for numbers.
        "REVISION": "0a" * 20,
        "REVISION_SHORT": "0a0a0a0",
        "REVISION_SHORT_8": "0a0a0a0a",
    }
    environment = {f"ARGOCD_APP_{name}": value for name, value in known.items()} | {"$": "$"}
    return _VARIABLE.sub(lambda match: environment.get(match[1] or match[2], ""), text)


def kustomize_edit(
    given: Data,
    expand: Callable[[str], str],
    broken: Callable[[str], CannotRender],
    folder: str,
    kustomization: Data,
) -> Data:
    """The kustomization after Argo CD's `kustomize edit` commands. Raises CannotRender."""
    changes = {
        key: given[key] for key in ("namePrefix", "nameSuffix", "namespace", "patches") if given.get(key)
    }
    changes["components"] = [
        each
        for each in dict.fromkeys(texts_at(given, "components"))
        if each not in texts_at(kustomization, "components")
        and (Path(folder, each).exists() or not given.get("ignoreMissingComponents"))
    ]
    for key in ("commonLabels", "commonAnnotations"):
        fill = expand if key == "commonLabels" or given.get("commonAnnotationsEnvsubst") else str
        if not (pairs := {name: fill(as_text(value)) for name, value in mapping_at(given, key).items()}):
            continue
        force, templates = f"forceC{key[1:]}", bool(given.get("labelIncludeTemplates"))
        if key == "commonLabels" and given.get("labelWithoutSelector"):
            changes["labels"] = [{"pairs": pairs, "includeTemplates": templates}]
        elif key == "commonLabels" and templates:
            raise broken("`labelIncludeTemplates` needs `labelWithoutSelector`")
        elif (taken := pairs.keys() & mapping_at(kustomization, key)) and not given.get(force):
            raise broken(f"the kustomization has {min(taken)} in `{key}` already, and `{force}` is not set")
        else:
            changes[key] = pairs
    edited = with_changes(changes, kustomization)
    if images := [expand(text) for text in texts_at(given, "images")]:
        edited["images"] = _with_images(mappings_at(kustomization, "images"), images)
    versions = {key: given[key] for key in ("kubeVersion", "apiVersions") if given.get(key)}
    if versions and (charts := mappings_at(kustomization, "helmCharts")):
        edited["helmCharts"] = [each | versions for each in charts]
    return edited


def _with_images(present: list[Data], arguments: list[str]) -> list[Data]:
    """As `kustomize edit set image [OLD=]NAME[:TAG][@DIGEST]` leaves them. `*` keeps a part."""
    before = {text_at(each, "name"): each for each in present}
    images = dict(before)
    for argument in arguments:
        old, _, new = argument.rpartition("=")
        name, tag, digest = split_reference(new)
        parts = {"name": old or name, "newName": old and name, "newTag": tag, "digest": digest}
        kept = {
            key: before.get(old or name, {}).get(key) if part == "*" else part for key, part in parts.items()
        }
        images[old or name] = {key: part for key, part in kept.items() if part}
    return [images[name] for name in sorted(images)]
