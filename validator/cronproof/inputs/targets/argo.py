"""Argo CD Applications, as its repo-server renders them."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from cronproof.inputs.origins.declared import DeclaredOrigin
from cronproof.inputs.origins.location import Span
from cronproof.inputs.rendering.chart import Chart, load_chart, remote_chart
from cronproof.inputs.rendering.fetch import fetch_file
from cronproof.inputs.rendering.helm import render_release
from cronproof.inputs.rendering.kustomize import render_kustomization
from cronproof.inputs.rendering.release import Release, values_ask_for_cronjob, values_from
from cronproof.inputs.rendering.set_values import escaped
from cronproof.inputs.repository import OWN_RENDER, CannotRender, Repository
from cronproof.inputs.source import Source, rendered
from cronproof.inputs.targets.argo_options import (
    BUILT_IN_TOOLS,
    expanded,
    kustomize_edit,
    normalised,
    patched,
)
from cronproof.inputs.targets.deployer import Deployer, check_options, objects_of_kind
from cronproof.inputs.targets.target import Target
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import Data, as_json, bytes_of, mapping_in, text_at, text_in, texts_at
from cronproof.inputs.walk import kustomization_in
from cronproof.support.keypaths import KeyPath, mapping_at, mappings_at, with_texts

_MAX_CHOICES = 5
_JINJA_VALUE = re.compile(r"\{\{ *[a-z_][\w.]* *(?:\|[^{}]*)?\}\}")


def target_of(deployer: Deployer) -> Target | None:
    spec = deployer.spec
    places: list[tuple[KeyPath, Data]] = [
        (("sources", at), each) for at, each in enumerate(mappings_at(spec, "sources"))
    ]
    if dry := mapping_at(spec, "sourceHydrator", "drySource"):
        places = [(("sourceHydrator", "drySource"), dry)]
    elif not places and (lone := mapping_at(spec, "source")):
        places = [(("source",), lone)]
    if not places:
        return None
    target = deployer.target("argo", partial(_render, deployer, places))
    target.names_cronjob |= any(_sets_cronjob(source) for _, source in places)
    return target


def _sets_cronjob(source: Data) -> bool:
    """Whether its `parameters` ask the chart for one."""
    parameters = mappings_at(source, "helm", "parameters")
    pairs = ((text_at(each, "name").split(".", 20), text_at(each, "value")) for each in parameters)
    return bool(parameters) and values_ask_for_cronjob(values_from(pairs))


def _render(deployer: Deployer, places: list[tuple[KeyPath, Data]], target: Target) -> None:
    references = {text_at(source, "ref"): source for _, source in places}
    wanted = [
        (at, each) for at, each in places if each.get("path") or each.get("chart") or not each.get("ref")
    ]
    sources, namespace = target.outcome.sources, text_at(deployer.spec, "destination", "namespace")
    for place, source in wanted:
        count = len(sources)
        try:
            _ApplicationSource(deployer, place, normalised(source), references, target).render()
        except CannotRender as error:
            if len(wanted) == 1:
                raise
            target.outcome.gaps.append(error)
        sources[count:] = [each._replace(namespace=namespace) for each in sources[count:]]
        if 0 < count < len(sources):
            later = {key for each in sources[count:] for key, _ in _keyed_documents(each)}
            sources[:count] = [_without(later, each) for each in sources[:count]]
    check_options(deployer.spec, "argo-application")


def _keyed_documents(source: Source) -> Iterator[tuple[tuple[str, ...], range]]:
    """What identifies each object to Argo CD, with the numbers of its lines from 0."""
    for each in objects_of_kind([source], r"\w+"):
        manifest, first = each.manifest, each.document.first_line - 1
        if not each.root and (name := text_at(manifest, "metadata", "name")):
            group = text_at(manifest, "apiVersion").rpartition("/")[0]
            namespace = text_at(manifest, "metadata", "namespace") or source.namespace
            lines = range(first, first + len(each.document.lines) - 1)
            yield (group, manifest["kind"], namespace, name), lines


def _without(keys: set[tuple[str, ...]], source: Source) -> Source:
    """Of two sources that give one object, the later wins. The other objects keep their lines."""
    if not (gone := {number for key, lines in _keyed_documents(source) if key in keys for number in lines}):
        return source
    lines = source.read().split("\n")
    return source._replace(text="\n".join("" if at in gone else line for at, line in enumerate(lines)))


class _ApplicationSource:
    def __init__(
        self, deployer: Deployer, place: KeyPath, source: Data, references: dict[str, Data], target: Target
    ) -> None:
        self.deployer, self.place, self.source, self.references = deployer, place, source, references
        self.renderer, self.outcome, self.declared = deployer.renderer, target.outcome, target.declared
        self.expanded = partial(expanded, deployer, source)

    def _broken(self, reason: str, *path: str) -> CannotRender:
        return self.deployer.broken(reason, *self.place, *path)

    def render(self) -> None:
        url, revision, path = (text_at(self.source, key) for key in ("repoURL", "targetRevision", "path"))
        if (name := text_at(self.source, "chart")) or url.startswith("oci://"):
            address = url if "://" in url else f"oci://{url}"
            name = "" if url.startswith("oci://") and url.rstrip("/").endswith(f"/{name}") else name
            chart = remote_chart(self.renderer, address, name, revision)
            if self._named_tool() not in ("", "helm"):
                raise CannotRender("cronproof reads a remote package only as a chart", OWN_RENDER)
            self._helm(chart, self.deployer.parent.repository, None)
            return
        repository = self.deployer.repository_at(url, revision, path)
        folder = repository.resolve(repository.root, path.lstrip("/"))
        if not Path(folder).is_dir():
            self.outcome.inputs.add(folder)
            raise self._broken(f"its path {path} does not exist", "path")
        for name in (".argocd-source.yaml", f".argocd-source-{self.deployer.name}.yaml"):
            if Path(file := repository.resolve(folder, name)).is_file():
                self.outcome.inputs.add(file)
                self.source = patched(self.source, mapping_in(bytes_of(file, name), repository.shown(file)))
        # Argo CD looks at the files in the order of their names, and the last that it knows decides.
        found = "kustomize" if kustomization_in(folder) else "helm" * Path(folder, "Chart.yaml").is_file()
        self.outcome.inputs.add(f"{folder}/{kustomization_in(folder)}" if found == "kustomize" else folder)
        tool = self._named_tool() or found
        self.outcome.inputs.update([folder] * (tool != found))
        if tool == "plugin":
            raise CannotRender("it needs a plugin of Argo CD, and cronproof runs no plugin", OWN_RENDER)
        if tool == "helm":
            self._helm(load_chart(self.renderer, repository, folder), repository, folder)
        elif tool == "kustomize":
            if found != tool:
                raise self._broken(f"{path} has no kustomization.yaml", "kustomize")
            given, broken = mapping_at(self.source, tool), lambda reason: self._broken(reason, "kustomize")
            edit = partial(kustomize_edit, given, self.expanded, broken, folder)
            layers = self.deployer.layers("spec", *self.place, tool)
            render_kustomization(self.renderer, repository, folder, self.declared, self.outcome, edit, layers)
        else:
            self._directory(repository, folder)

    def _named_tool(self) -> str:
        named = [tool for tool in (*BUILT_IN_TOOLS, "plugin") if self.source.get(tool) is not None]
        if named[1:]:
            raise self._broken(f"Argo CD refuses a source with both `{named[0]}` and `{named[1]}`", named[1])
        check_options(self.source, "argo-source")
        for tool in set(BUILT_IN_TOOLS).intersection(named):
            check_options(mapping_at(self.source, tool), f"argo-{tool}")
        return named[0] if named else ""

    def _helm(self, chart: Chart, repository: Repository, folder: str | None) -> None:
        helm = with_texts(mapping_at(self.source, "helm"), self._stood_in)
        if text_at(helm, "version") not in ("", "v3", "v4"):
            raise CannotRender(f"it asks for Helm {text_at(helm, 'version')}", OWN_RENDER)
        may_be_missing = bool(helm.get("ignoreMissingValueFiles"))
        entries = [
            (_is_pattern(name), list(self._files(name, chart, repository, folder, may_be_missing)))
            for name in texts_at(helm, "valueFiles")
        ]
        # A file counts once, and one that is named keeps its place though a pattern matches it.
        named = {file for is_pattern, files in entries if not is_pattern for file in files}
        files = dict.fromkeys(
            file for is_pattern, files in entries for file in files if not (is_pattern and file in named)
        )
        values, names = [content for content, _ in files], [name for _, name in files]
        inline = helm["valuesObject"] if helm.get("valuesObject") is not None else helm.get("values")
        values += [(inline if isinstance(inline, str) else as_json(inline)).encode()] if inline else []
        settings = list(map(self._setting, mappings_at(helm, "parameters")))
        for each in mappings_at(helm, "fileParameters"):
            for content, name in self._files(text_at(each, "path"), chart, repository, folder, False):
                settings.append(("set-string", f"{text_at(each, 'name')}={escaped(text_in(content, name))}"))
        switches = {"skipSchemaValidation": "skip-schema-validation", "skipTests": "skip-tests"}
        release = Release(
            text_at(helm, "releaseName") or self.deployer.name,
            text_at(helm, "namespace") or text_at(self.deployer.spec, "destination", "namespace"),
            values,
            settings + [(flag, "true") for key, flag in switches.items() if helm.get(key)],
            text_at(helm, "kubeVersion"),
            texts_at(helm, "apiVersions"),
            [*self.deployer.spans(), *(Span(name) for name in reversed(names) if name)],
            values_names=names,
        )
        render_release(self.renderer, chart, release, self.declared, self.outcome)

    def _stood_in(self, text: str) -> str:
        """An Application in a plain file may be Ansible's template. Go's expressions start with a dot."""
        if self.deployer.sourced.source.kind != "file" or not _JINJA_VALUE.fullmatch(text.strip()):
            return text
        self.outcome.stand_ins.append("the variables in its values")
        self.outcome.lacks_values = True
        return STAND_IN

    def _setting(self, parameter: Data) -> tuple[str, str]:
        """Argo CD keeps a list in braces as it is, and escapes any other comma."""
        value = self.expanded(text_at(parameter, "value"))
        if not (value.startswith("{") and value.endswith("}")):
            value = re.sub(r"(?<!\\),", r"\\,", value)
        return "set-string" if parameter.get(
            "forceString"
        ) else "set", f"{text_at(parameter, 'name')}={value}"

    def _files(
        self, entry: str, chart: Chart, repository: Repository, folder: str | None, may_be_missing: bool
    ) -> Iterator[tuple[bytes, str]]:
        """The content of each, and its name if it is the user's own."""
        reference, _, rest = entry.partition("/")
        other = self.references.get(reference[1:]) if reference.startswith("$") and reference[1:] else None
        if not other and re.fullmatch(r"\$(?!ARGOCD_)[-\w]+", reference):
            raise self._broken(f"no source has `ref: {reference[1:]}`", "helm", "valueFiles")
        name = self.expanded(f"/{rest}" if other else entry)
        if name.startswith(("https://", "http://")):
            yield fetch_file(self.renderer, name), ""
            return
        if "://" in name:
            raise CannotRender(f"its values need the Helm plugin for {name.partition(':')[0]}", OWN_RENDER)
        if other:
            url, revision = text_at(other, "repoURL"), text_at(other, "targetRevision")
            start = "" if may_be_missing else fixed_start(name)
            repository = self.deployer.repository_at(url, revision, start)
        if folder is None and not other:
            found = [(chart.files[each], "") for each in _globbed(list(chart.files), name.lstrip("/"))]
        else:
            base = repository.root if name.startswith("/") or folder is None else folder
            start = repository.resolve(base, fixed_start(name.lstrip("/")))
            self.outcome.inputs.add(start)
            paths = [start] * Path(start).exists()
            if _is_pattern(name):
                below = [str(Path(at, file)) for at, _, files in os.walk(start) for file in files]
                pattern = start + "/" + name.lstrip("/").removeprefix(fixed_start(name.lstrip("/")))
                paths = [repository.resolve(base, each) for each in _globbed(below, pattern)]
                self.outcome.inputs.update(paths)
            shown = {path: repository.shown(path) for path in paths}
            found = [(bytes_of(path, shown[path]), "" if repository.url else shown[path]) for path in paths]
        if not found and not may_be_missing:
            raise self._broken(f"its values file {entry} does not exist", "helm", "valueFiles")
        yield from found

    def _directory(self, repository: Repository, folder: str) -> None:
        given, is_excluded = mapping_at(self.source, "directory"), self.renderer.options.is_excluded
        self.outcome.listed.add(folder)
        names = []
        for at, folders, files in os.walk(folder):
            folders[:] = [name for name in folders if given.get("recurse") and name != ".git"]
            names += [Path(at, file).relative_to(folder).as_posix() for file in files]
        for name in sorted(names):
            has_suffix = name.endswith((".yaml", ".yml", ".json", ".jsonnet"))
            shown = repository.shown(file := str(Path(folder, name)))
            if (
                not (has_suffix or given.get("disableExtensionFilter"))
                or not _matches(name, text_at(given, "include") or "*")
                or _matches(name, text_at(given, "exclude"))
                or not Path(file).is_file()
                or (is_excluded and not repository.url and is_excluded(shown))
            ):
                continue
            content = bytes_of(path := repository.resolve(folder, file), shown)
            if b"+argocd:skip-file-rendering" in content:
                continue
            if name.endswith(".jsonnet"):
                self.outcome.gaps.append(CannotRender("cronproof does not run Jsonnet", OWN_RENDER))
                continue
            self.outcome.inputs.add(path)
            self.outcome.manifests.add(path)
            if repository.url:
                source = rendered(self.declared.file, text_in(content, shown), DeclaredOrigin(self.declared))
            else:
                source = Source(shown, "file", size=len(content), literal=("{{",))
            self.outcome.sources.append(source)


def _is_pattern(name: str) -> bool:
    return bool(re.search(r"[*?\[]", name))


def fixed_start(pattern: str) -> str:
    """The folders before the first wildcard, or all of a plain path."""
    return re.split(r"(?:^|/)[^/]*[*?\[{]", pattern)[0] if _is_pattern(pattern) else pattern


def _globbed(names: list[str], pattern: str) -> list[str]:
    """As the doublestar library finds them: `*` stays in a folder, whose files come before its folders."""

    def fits(parts: list[str], wanted: list[str]) -> bool:
        if wanted[:1] == ["**"]:
            rest = wanted[1:]
            return any(fits(parts[at:], rest) for at in range(len(parts) + 1))
        if not (parts and wanted):
            return parts == wanted
        return _matches(parts[0], wanted[0].replace("[^", "[!")) and fits(parts[1:], wanted[1:])

    if pattern.count("**") > _MAX_CHOICES:
        raise CannotRender(f"its pattern of files has more than {_MAX_CHOICES} `**`", "write a simpler one")
    choices = [os.path.normpath(each).split("/") for each in _choices(pattern)]
    found = (name for name in names if any(fits(name.split("/"), each) for each in choices))
    return sorted(found, key=lambda name: (name.split("/")[:-1], name))


def _matches(name: str, pattern: str) -> bool:
    return any(fnmatchcase(name, each) for each in _choices(pattern))


def _choices(pattern: str) -> list[str]:
    """The patterns that one with `{one,other}` stands for."""
    if not (choice := re.search(r"\{([^{}]*)\}", pattern)):
        return [pattern]
    if pattern.count("{") > _MAX_CHOICES:
        raise CannotRender(f"its pattern of files has more than {_MAX_CHOICES} groups", "write a simpler one")
    before, after = pattern[: choice.start()], pattern[choice.end() :]
    return [whole for each in choice[1].split(",") for whole in _choices(before + each + after)]
