"""Argo CD ApplicationSets, rendered to the Applications that they make."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from cronproof.inputs.origins.declared import DeclaredOrigin
from cronproof.inputs.origins.files import text_of
from cronproof.inputs.origins.location import Span
from cronproof.inputs.policies import facts
from cronproof.inputs.rendering.go_templates import references
from cronproof.inputs.rendering.parameters import filled, flattened, missing_key, normalised, templates_in
from cronproof.inputs.rendering.release import stand_ins_at
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.source import rendered
from cronproof.inputs.targets.argo import fixed_start
from cronproof.inputs.targets.argo_options import patched
from cronproof.inputs.targets.deployer import Deployer, check_options, unknown_options
from cronproof.inputs.targets.target import Target
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import (
    Data,
    as_text,
    bytes_of,
    first_value_in,
    mapping_in,
    merged,
    pruned,
    text_at,
    texts_at,
)
from cronproof.inputs.walk import walk
from cronproof.support.keypaths import mapping_at, mappings_at

MAX_APPLICATIONS = 2000
_OVERRIDES = ("values", "valuesObject", "parameters", "patches", "components")
_STOOD_IN = re.compile("(?i)_*stand[-_]in_*")  # also after `normalize` and the like
_REMEDY = "name what it deploys under `targets` in .cronproof.yaml"


def target_of(deployer: Deployer) -> Target | None:
    return deployer.target("argo", partial(_render, deployer)) if "template" in deployer.spec else None


def _render(deployer: Deployer, target: Target) -> None:
    # Each Application answers for an option that is not known, as only it knows if it has a CronJob.
    unknown = unknown_options(deployer.spec, "argo-application-set")
    for generator in mappings_at(deployer.spec, "generators"):
        generators = _Generators(deployer, target)
        # A generator's template must have some fields, and leaves them empty where it overrides nothing.
        own = next(filter(None, (mapping_at(each, "template") for each in generator.values())), {})
        template = {
            "application": merged(
                mapping_at(deployer.spec, "template"), pruned(own, bool), {"spec": unknown}
            ),
            "patch": text_at(deployer.spec, "templatePatch"),
        }
        try:
            for made in generators.fill(template, generators.parameters(generator)):
                head = {"apiVersion": "argoproj.io/v1alpha1", "kind": "Application"}
                patch = mapping_in(made["patch"], "templatePatch")
                text = json.dumps(generators.usable(patched(made["application"], patch)) | head)
                origin = DeclaredOrigin(target.declared, [*generators.files, *deployer.spans()])
                target.outcome.sources.append(rendered(target.declared.file, text, origin))
        except CannotRender as error:
            gap = generators.unknown or error
            if gap.kind == "unsupported" and any(map(_overrides, _sources_with_cronjob(deployer))):
                gap.kind = "unchecked"  # the folder is then not deployed as it was checked
            target.names_cronjob |= gap.kind == "broken" and any(_sources_with_cronjob(deployer))
            target.outcome.gaps.append(gap)


def _sources_of(application: Data) -> list[Data]:
    return [mapping_at(application, "spec", "source"), *mappings_at(application, "spec", "sources")]


def _overrides(source: Data) -> bool:
    return any(map((mapping_at(source, "helm") | mapping_at(source, "kustomize")).get, _OVERRIDES))


def _sources_with_cronjob(deployer: Deployer) -> Iterator[Data]:
    """Those of its template whose path may lead to one."""
    for source in (each for each in _sources_of(mapping_at(deployer.spec, "template")) if each.get("path")):
        start = fixed_start(text_at(source, "path").replace("{{", "*")).lstrip("/")
        with suppress(CannotRender):
            repository = deployer.repository_at(text_at(source, "repoURL"), "", start)
            files = walk(repository.resolve(repository.root, start), None)
            if any(not each.error and "jobTemplate" in text_of(each.file).text for each in files):
                yield source


def _known(parameters: Data) -> Data:
    return pruned(parameters, lambda value: value != STAND_IN)


class _Generators:
    def __init__(self, deployer: Deployer, target: Target) -> None:
        self.deployer, self.outcome = deployer, target.outcome
        self.is_go = bool(deployer.spec.get("goTemplate"))
        self.files: list[Span] = []
        self.unknown: CannotRender | None = None  # once a generator's parameters have been stood in for

    def usable(self, application: Data) -> Data:
        """A stand-in may be among its values, but cannot say which files it reads. Raises CannotRender."""
        if not self.unknown:
            return application
        for source in _sources_of(application):
            helm = mapping_at(source, "helm")
            named = [source.get(key) for key in ("repoURL", "path", "chart")]
            named += [helm.get("valueFiles"), helm.get("fileParameters")]
            if _STOOD_IN.search(str(named + texts_at(source, "kustomize", "components"))):
                raise self.unknown
            helm.update({"releaseName": _STOOD_IN.sub("any", text_at(helm, "releaseName"))} if helm else {})
        name = _STOOD_IN.sub("any", text_at(application, "metadata", "name"))
        return merged(application, {"metadata": {"name": name}})

    def _stand_ins(self, kind: str, given: Data) -> Data:
        """For each parameter that the ApplicationSet refers to. They give way to other generators'."""
        self.unknown = CannotRender(f"its `{kind}` generator asks a cluster or a service", _REMEDY)
        text = "\n".join(templates_in(self.deployer.spec))
        names = ((name,) for name in re.findall(r"\{\{\s*([^{}\s]+)", text))
        parameters = stand_ins_at(references(text) if self.is_go else names)
        return merged(parameters, self._values(given, parameters))

    def _values(self, given: Data, parameters: Data) -> Data:
        """A generator's own `values`, which are templates."""
        values = self.fill(mapping_at(given, "values"), [parameters])[0]
        return self._shaped({"values": values}) if values else {}

    def fill(self, template: Any, parameter_sets: list[Data]) -> list[Any]:
        is_strict = "missingkey=error" in texts_at(self.deployer.spec, "goTemplateOptions")
        return filled(self.deployer.renderer, template, parameter_sets, is_go=self.is_go, is_strict=is_strict)

    def _broken(self, reason: str) -> CannotRender:
        return self.deployer.broken(reason, "generators")

    def parameters(self, generator: Data) -> list[Data]:
        found: list[Data] = []
        for kind in (key for key, given in generator.items() if key != "selector" and given is not None):
            if kind in facts("deployers")["argo-live-generators"]:
                found.append(self._stand_ins(kind, mapping_at(generator, kind)))
                continue
            check_options({kind: True}, "argo-generator")
            check_options(mapping_at(generator, kind), f"argo-{kind}-generator")
            for each in getattr(self, f"_{kind}")(mapping_at(generator, kind)):
                found += [each] if _is_selected(flattened(each), mapping_at(generator, "selector")) else []
                if len(found) > MAX_APPLICATIONS:
                    reason = f"it makes more than the limit of {MAX_APPLICATIONS:,} Applications"
                    raise CannotRender(reason, _REMEDY)
        return found

    def _shaped(self, parameters: Data) -> Data:
        return parameters if self.is_go else flattened(parameters)

    def _list(self, given: Data) -> Iterator[Data]:
        for element in mappings_at(given, "elements"):
            values = {"values": ""} | mapping_at(element, "values")
            if not self.is_go and not all(isinstance(each, str) for each in (element | values).values()):
                raise self._broken("without `goTemplate`, each value in a list's element must be a string")
            yield self._shaped(element)
        yield from mappings_at(first_value_in(text_at(given, "elementsYaml"), "elementsYaml"))

    def _matrix(self, given: Data) -> Iterator[Data]:
        if len(generators := mappings_at(given, "generators")) != 2:
            raise self._broken("a matrix needs two generators")
        firsts, second = self.parameters(generators[0]), generators[1]
        # Those of the second's `values` that need more than the first's parameters wait for its own.
        kind = next((key for key in second if mapping_at(second, key, "values")), "")
        values = mapping_at(second, kind, "values") if self.is_go else {}
        seconds = self.fill(patched(second, {kind: {"values": None}}) if values else second, firsts)
        for key, text in ((key, as_text(value)) for key, value in values.items()):
            ready = [first for first in firsts if not missing_key(text, first)]
            results = dict(zip(map(id, ready), self.fill(text, ready), strict=True))
            for first, own in zip(firsts, seconds, strict=True):
                own[kind].setdefault("values", {})[key] = results.get(id(first), text)
        for first, own in zip(firsts, seconds, strict=True):
            for other in self.parameters(own):
                if self.unknown:
                    yield merged(other, first, _known(other), _known(first))
                    continue
                clash = [key for key in first if other.get(key, first[key]) != first[key]]
                if clash and not self.is_go:
                    reason = f"both generators of a matrix give `{clash[0]}`, with different values"
                    raise self._broken(reason)
                yield merged(other, first)

    def _merge(self, given: Data) -> Iterator[Data]:
        keys, generators = texts_at(given, "mergeKeys"), mappings_at(given, "generators")
        if not keys or len(generators) < 2:
            raise self._broken("a merge needs `mergeKeys` and two generators")

        def by_key(generator: Data) -> dict[str, Data]:
            found = self.parameters(generator)
            keyed = {json.dumps([each.get(key) for key in keys]): each for each in found}
            if len(keyed) < len(found):
                raise self._broken("a generator in a merge gives the same values of `mergeKeys` twice")
            return keyed

        base, *others = map(by_key, generators)
        if self.unknown:
            raise self.unknown
        return (merged(each, *(other.get(found, {}) for other in others)) for found, each in base.items())

    def _git(self, given: Data) -> Iterator[Data]:
        is_by_file = not given.get("directories")
        patterns = mappings_at(given, "files" if is_by_file else "directories")
        included = [text_at(each, "path") for each in patterns if not each.get("exclude")]
        excluded = [text_at(each, "path") for each in patterns if each.get("exclude")]
        starts = [fixed_start(pattern).lstrip("/") for pattern in included]
        url, revision, prefix = (text_at(given, key) for key in ("repoURL", "revision", "pathParamPrefix"))
        repository = self.deployer.repository_at(url, revision, starts[0] if starts else "")
        self.outcome.inputs.update(repository.resolve(repository.root, start) for start in starts)
        for name in repository.names(are_files=is_by_file):
            is_hidden = not is_by_file and any(part.startswith(".") for part in name.split("/"))
            if is_hidden or not _matches(name, included, is_by_file) or _matches(name, excluded, is_by_file):
                continue
            contents: list[Data] = [{}]
            if is_by_file:
                shown = repository.shown(path := repository.resolve(repository.root, name))
                content = first_value_in(bytes_of(path, shown), shown)
                contents = mappings_at(content) if isinstance(content, list) else [mapping_at(content)]
                self.files += [] if repository.url else [Span(shown)]
            for content in contents:
                parameters = self._shaped(content) | self._path_parameters(name, is_by_file, prefix)
                yield parameters | self._values(given, parameters)

    def _path_parameters(self, name: str, is_file: bool, prefix: str) -> Data:
        folder = PurePosixPath(name).parent if is_file else PurePosixPath(name)
        parts: Data = {"basename": folder.name or "."}
        parts |= {"filename": PurePosixPath(name).name} if is_file else {}
        parts |= {f"{key}Normalized": normalised(value) for key, value in parts.items()}
        if self.is_go:
            path = {"path": {"path": str(folder), "segments": str(folder).split("/"), **parts}}
            return {prefix: path} if prefix else path
        stem = f"{prefix}.path" if prefix else "path"
        segments = {f"{stem}[{at}]": part for at, part in enumerate(str(folder).split("/"))}
        return {stem: str(folder), **segments, **{f"{stem}.{key}": value for key, value in parts.items()}}


def _matches(name: str, patterns: list[str], is_file: bool) -> bool:
    """For files Argo CD asks git, whose `*` crosses folders and to which a folder means all in it."""
    patterns = [each.replace("[^", "[!") for each in patterns]
    if not is_file:
        return any(fnmatchcase(name, each) and name.count("/") == each.count("/") for each in patterns)
    patterns = [PurePosixPath(each).as_posix() for each in patterns]
    return any(each == "." or name.startswith(f"{each}/") or fnmatchcase(name, each) for each in patterns)


def _is_selected(parameters: Data, selector: Data) -> bool:
    def holds(expression: Data) -> bool:
        key, operator = text_at(expression, "key"), text_at(expression, "operator")
        is_listed = parameters.get(key) in texts_at(expression, "values")
        found = is_listed if operator.endswith("In") else key in parameters
        return found == (operator in ("In", "Exists"))

    labels = mapping_at(selector, "matchLabels").items()
    return all(parameters.get(key) == as_text(value) for key, value in labels) and all(
        map(holds, mappings_at(selector, "matchExpressions"))
    )
