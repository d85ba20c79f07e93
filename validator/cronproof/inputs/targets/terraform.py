"""Terraform's root modules, and the charts that they install."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from cronproof.inputs.origins.location import Location, Span
from cronproof.inputs.origins.marked import Dialect, Mark, MarkedOrigin, marks_in
from cronproof.inputs.rendering.outcome import Outcome
from cronproof.inputs.rendering.release import Release
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.rendering.unknowns import UNKNOWN, is_unknown, source_of, spelled
from cronproof.inputs.repository import OWN_RENDER, CannotRender, Repository
from cronproof.inputs.source import SwitchedOn
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.targets.installed import Installed, chart_for, stood_in
from cronproof.inputs.targets.target import Target
from cronproof.inputs.terraform.expressions import INVALID
from cronproof.inputs.terraform.functions import Encoded, documents_of
from cronproof.inputs.terraform.modules import AS_IF_ON, Module
from cronproof.inputs.terraform.provider import API_VERSIONS, manifest_of
from cronproof.inputs.terraform.roots import roots_among
from cronproof.inputs.terraform.syntax import Block
from cronproof.inputs.terraform.values import NotKnown, Written
from cronproof.inputs.untyped import Data, text_at
from cronproof.model.objects import objects_in
from cronproof.support.keypaths import list_at, mappings_at

# By type of resource, the argument that holds a manifest.
_MANIFESTS = {"kubernetes_manifest": "manifest", "kubectl_manifest": "yaml_body", "k8s_manifest": "content"}
_TYPES = (*API_VERSIONS, *_MANIFESTS, "helm_release")
_KINDS = ("CronJob", "Application", "ApplicationSet", "HelmRelease", "Kustomization")
_SETTINGS = ("set", "set_list", "set_sensitive", "set_wo")


class Instance(NamedTuple):
    module: Module
    block: Block
    address: str
    names: Mapping[str, Any]  # `each` or `count`
    is_on: bool  # false where `count` or `for_each` makes none


def found_in(file_index: FileIndex, renderer: Renderer, repository: Repository) -> Iterator[Target]:
    parsed: dict[str, Block] = {}
    switched_off: dict[Mark, Target] = {}
    in_use: set[Mark] = set()
    for root in roots_among(file_index.others, repository):
        module, folder = root.module(repository, parsed), repository.name_of(root.folder)
        name = ":".join(filter(None, ("terraform" if folder == "." else folder, root.environment)))
        declared = Location(repository.shown(next(iter(module.files), root.folder)))
        target = Target(name, "other", declared, repository, _nothing, root.environment, subject=root.folder)
        outcome = target.outcome
        try:
            for instance in _instances(module):
                if instance.block.labels[0] == "helm_release":
                    yield from [_release_target(renderer, instance, target)] if instance.is_on else []
                elif instance.is_on:
                    in_use.add(instance.block.at)
                    _add_objects(instance, target)
                else:
                    switched_off.setdefault(instance.block.at, _switched_on(instance, target))
        except CannotRender as error:
            outcome.gaps.append(error)
        except RecursionError:
            outcome.gaps.append(CannotRender("its expressions are nested too deeply", OWN_RENDER))
        outcome.inputs.update(module.configuration.inputs)
        outcome.gaps += module.configuration.gaps
        yield target
    for at, target in switched_off.items():
        if at not in in_use and target.switched_on:
            target.outcome.sources *= renderer.options.switches_on
            yield target


def _nothing(target: Target) -> None:
    """A module is evaluated when it is found, since only that shows which charts it installs."""


def _switched_on(instance: Instance, root: Target) -> Target:
    target = replace(root, name=f"{root.name} ({instance.block.labels[1]} switched on)", outcome=Outcome())
    _add_objects(instance, target)
    for source in (each for each in target.outcome.sources if each.may_hold_cronjob):
        assert isinstance(source.origin, MarkedOrigin)
        target.switched_on = SwitchedOn(*source.origin.marks[0][1], ())
    target.outcome.inputs.update(instance.module.configuration.inputs)
    return target


def _instances(module: Module, is_on: bool = True) -> Iterator[Instance]:
    for (kind, *labels), block in module.blocks.items():
        if not (kind == "module" and labels) and not (
            kind == "resource" and labels[1:] and labels[0] in _TYPES
        ):
            continue
        instances = module.instances(block)
        for key, names in (instances or {0: AS_IF_ON}).items():
            address = spelled(f"{module.address}{'.'.join(labels)}{f'[{key}]' * (key != '')}")
            try:
                if kind == "module":
                    yield from _instances(module.called(block, key, names), is_on and bool(instances))
                else:
                    yield Instance(module, block, address, names, is_on and bool(instances))
            except NotKnown:
                source = module.value(block.attributes["source"]) if "source" in block.attributes else ""
                if re.search("(?i)cron[-_]?job", str(source)):
                    reason = f"the module {labels[0]} is not in the repository"
                    module.configuration.gaps.append(CannotRender(reason, OWN_RENDER, "unchecked", block.at))


def _add_objects(instance: Instance, target: Target) -> None:
    module, block, _, names, is_on = instance
    resource_type, outcome = block.labels[0], target.outcome
    name = ".".join(block.labels)
    if resource_type in API_VERSIONS:
        manifest: Data = manifest_of(resource_type, module.settings(block, names, is_assumed=not is_on))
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
    module, block, address, names, _ = instance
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
