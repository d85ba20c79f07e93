"""Terraform's root modules, and the charts that they install."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from cronproof.inputs.origins.location import Location, Span
from cronproof.inputs.origins.marked import Dialect, marks_in
from cronproof.inputs.rendering.release import Release
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.rendering.unknowns import UNKNOWN, is_unknown, source_of, spelled
from cronproof.inputs.repository import CannotRender, Repository
from cronproof.inputs.targets.deployer import OWN_RENDER
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.targets.installed import Installed, chart_for, stood_in
from cronproof.inputs.targets.target import Target
from cronproof.inputs.terraform.expressions import INVALID
from cronproof.inputs.terraform.functions import Encoded, documents_of
from cronproof.inputs.terraform.modules import Module
from cronproof.inputs.terraform.provider import API_VERSIONS, manifest_of
from cronproof.inputs.terraform.roots import Root, roots_among
from cronproof.inputs.terraform.syntax import Block
from cronproof.inputs.terraform.values import NotKnown, Written
from cronproof.inputs.untyped import Data, text_at
from cronproof.model.objects import objects_in
from cronproof.support.keypaths import list_at, mappings_at

# By type of resource, the argument that holds a manifest.
_MANIFESTS = {"kubernetes_manifest": "manifest", "kubectl_manifest": "yaml_body", "k8s_manifest": "content"}
_KINDS = ("CronJob", "Application", "ApplicationSet", "HelmRelease", "Kustomization")
_SETTINGS = ("set", "set_list", "set_sensitive", "set_wo")


class Instance(NamedTuple):
    module: Module
    block: Block
    address: str
    names: Mapping[str, Any]  # `each` or `count`


def found_in(file_index: FileIndex, renderer: Renderer, repository: Repository) -> Iterator[Target]:
    parsed: dict[str, Block] = {}
    for root in roots_among(file_index.others, repository):
        module = root.module(repository, parsed)
        declared = Location(repository.shown(next(iter(module.files), root.folder)))
        target = Target(_name_of(root, repository), "other", declared, repository, _nothing, root.environment)
        target.subject, outcome = root.folder, target.outcome
        try:
            for instance in _instances(module):
                if instance.block.labels[0] == "helm_release":
                    yield _release_target(renderer, instance, target)
                else:
                    _add_objects(instance, target)
        except CannotRender as error:
            outcome.gaps.append(error)
        except RecursionError:
            outcome.gaps.append(CannotRender("its expressions are nested too deeply", OWN_RENDER))
        outcome.inputs.update(module.configuration.inputs)
        outcome.gaps += module.configuration.gaps
        yield target


def _nothing(target: Target) -> None:
    """A module is evaluated when it is found, since only that shows which charts it installs."""


def _name_of(root: Root, repository: Repository) -> str:
    folder = repository.name_of(root.folder)
    return ":".join(filter(None, ("terraform" if folder == "." else folder, root.environment)))


def _instances(module: Module) -> Iterator[Instance]:
    """What `count` or `for_each` switches off is checked as if it were on."""
    for (kind, *labels), block in module.blocks.items():
        is_wanted = (
            kind == "resource" and labels[1:] and labels[0] in (*API_VERSIONS, *_MANIFESTS, "helm_release")
        )
        if is_wanted:
            for key, names in module.instances(block, at_least_one=labels[0] != "helm_release").items():
                address = f"{module.address}{'.'.join(labels)}{f'[{key}]' * (key != '')}"
                yield Instance(module, block, spelled(address), names)
        elif kind == "module" and labels:
            try:
                for key, names in module.instances(block, at_least_one=True).items():
                    yield from _instances(module.called(block, key, names))
            except NotKnown:
                source = module.value(block.attributes["source"]) if "source" in block.attributes else ""
                if re.search("(?i)cron[-_]?job", str(source)):
                    reason = f"the module {labels[0]} is not in the repository"
                    module.configuration.gaps.append(CannotRender(reason, OWN_RENDER, "unchecked", block.at))


def _add_objects(instance: Instance, target: Target) -> None:
    module, block, _, names = instance
    resource_type, outcome = block.labels[0], target.outcome
    name = ".".join(block.labels)
    if resource_type in API_VERSIONS:
        manifest: Data = manifest_of(resource_type, module.settings(block, names))
        outcome.sources.append(source_of(manifest, block.at, name, "hcl-resource"))
        return
    attribute = block.attributes.get(_MANIFESTS[resource_type])
    value = module.value(attribute, names) if attribute else None
    dialect: Dialect = "yaml" if isinstance(value, str) and not isinstance(value, Encoded) else "hcl-object"
    # The census knows if a CronJob is written in what cannot be worked out.
    with suppress(NotKnown, CannotRender, *INVALID):
        for document in [value] if isinstance(value, dict) else documents_of(value):
            for _, manifest in objects_in(document if isinstance(document, dict) else {}):
                file = os.path.realpath(marks_in(manifest).get(("kind",), block.at)[0])
                # A YAML file that is passed on as it stands is checked as a file, beside its neighbours.
                if manifest.get("kind") in _KINDS and file not in _plain_files(module):
                    if namespace := block.attributes.get("override_namespace"):
                        manifest["metadata"]["namespace"] = module.value(namespace, names)
                    outcome.sources.append(
                        source_of(manifest, block.at, name, dialect if file.endswith(".tf") else "yaml")
                    )
                    outcome.manifests.add(file)


def _plain_files(module: Module) -> set[str]:
    configuration = module.configuration
    return {
        path for path in configuration.inputs - configuration.templates if path.endswith((".yaml", ".yml"))
    }


def _release_target(renderer: Renderer, instance: Instance, root: Target) -> Target:
    module, block, address, names = instance
    given, repository = module.settings(block, names), root.repository
    texts = given["values"] if is_unknown(given.get("values")) else list_at(given, "values")
    values: list[Data] = []
    problems, stand_ins = list[CannotRender](), []
    for text in [texts] if isinstance(texts, str) else texts:
        try:
            values += [each for each in documents_of(text) if isinstance(each, dict)]
        except (NotKnown, *INVALID):
            stand_ins.append(spelled(str(text))[:80] if is_unknown(text) else "a value of `values`")
        except CannotRender as error:
            problems.append(error)
    if given.get("postrender"):
        problems.append(CannotRender("its `postrender` runs a program", OWN_RENDER))
    files = [text.file for text in texts if isinstance(text, Written) and text.file != block.at[0]]
    own_lines = Span(*block.at, block.last_line)
    release = Release(
        UNKNOWN.sub("release", text_at(given, "name")) or "release",
        stood_in(text_at(given, "namespace") or "default"),
        settings=[_setting(each) for key in _SETTINGS for each in mappings_at(given, key)],
        written_in=[own_lines, *map(Span, reversed(files))],
    )
    url, name, version = (text_at(given, key) for key in ("repository", "chart", "version"))
    local = os.path.join(module.configuration.folder, url, name)  # noqa: PTH118
    chart = partial(chart_for, renderer, repository, local, url, name, version)
    installed = Installed(renderer, chart, release, values, stand_ins, problems)
    target = Target(f"{root.name}/{address}", "other", Location(*block.at), repository, installed.render)
    target.subject, target.environment = root.subject, root.environment
    target.outcome.inputs.update(map(os.path.realpath, (*files, *module.files)))
    target.outcome.inputs.update(each for each in module.configuration.inputs if not each.endswith(".tf"))
    return target


def _setting(given: Data) -> tuple[str, str]:
    value = given.get("value")
    text = f"{{{','.join(map(str, value))}}}" if isinstance(value, list) else text_at(given, "value")
    flag = {"string": "set-string", "literal": "set-literal"}.get(text_at(given, "type"), "set")
    return flag, stood_in(f"{text_at(given, 'name')}={text}")
