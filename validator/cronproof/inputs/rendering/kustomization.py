"""A kustomization with all that it refers to, as files to stage.

kustomize follows any address or link that it is given, so it gets only copies, in which each reference has
been replaced by one that is known to be inside.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from cronproof.inputs.origins.files import documents_of, text_of
from cronproof.inputs.origins.location import Location, Origin, Span
from cronproof.inputs.reading.stream import read_documents
from cronproof.inputs.reading.text import decode
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.rendering.chart import load_chart, remote_chart
from cronproof.inputs.rendering.fetch import fetch_file, fetch_repository, without_password
from cronproof.inputs.rendering.helm import render_release
from cronproof.inputs.rendering.outcome import Outcome
from cronproof.inputs.rendering.release import Release
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.rendering.store import digest
from cronproof.inputs.repository import OWN_RENDER, CannotRender, FailureKind, Repository
from cronproof.inputs.untyped import (
    Data,
    as_json,
    bytes_of,
    is_encrypted,
    mapping_in,
    merged,
    text_at,
    texts_at,
)
from cronproof.inputs.walk import MANIFEST_SUFFIXES, kustomization_in
from cronproof.support.keypaths import has_key, list_at, mappings_at

MAX_DEPTH = 50
MAX_BYTES = 256 * 2**20
_REMOTE = re.compile(r"[A-Za-z][-+.\w]*(?:://|::)|[-\w.]+@[-\w.]+[:/]|github\.com[/:]", re.IGNORECASE)
_GIT_ADDRESS = re.compile(r"((?:\w+://)?.+?(?:/_git/[^/]+|\.git(?=/|$)|(?<!:)(?<!/)(?=//)))/*(.*)")
_HOSTED_ADDRESS = re.compile(r"((?:\w+://)?[^/]+?[/:](?:\d+/)?[^/]+/[^/]+)/*(.*)")
_WITH_PATHS = ("patches", "patchesJson6902", "replacements")
PLUGIN_LISTS = ("generators", "transformers", "validators")
INCLUDING_LISTS = ("resources", "bases", "components")
_GENERATORS = {"secretGenerator": "Secret", "configMapGenerator": "ConfigMap"}
_PATH_LISTS = (*INCLUDING_LISTS, "crds", "configurations", "patchesStrategicMerge", *PLUGIN_LISTS)
_MAPPING_LISTS = ("helmCharts", *_WITH_PATHS, *_GENERATORS)
_ITEM_TYPES: dict[str, type] = dict.fromkeys(_PATH_LISTS, str) | dict.fromkeys(_MAPPING_LISTS, dict)
_KNOWN = (*_ITEM_TYPES, "openapi", "helmGlobals", "path", "files", "envs", "env", "paths", "targetFilePath")
_BY_LOWER_CASE = {key.lower(): key for key in _KNOWN}  # Go matches keys whatever their case


class Staging:
    def __init__(self, renderer: Renderer, outcome: Outcome) -> None:
        self.renderer, self.outcome = renderer, outcome
        self.files: dict[str, bytes] = {}
        self.made_from: dict[str, str | Origin] = {}  # a staged resource -> the user's file, or its chart
        self.layers: list[str] = []  # the user's kustomization files, in the order of their effect
        self.generator_files: list[str] = []
        self.stood_in: set[tuple[str, str]] = set()  # the kinds and names of generated objects
        self.left_out: list[str] = []  # resources that got a stand-in
        self.manifests: set[str] = set()
        self.has_misspelt_list = False  # what it names is not staged, and may be a CronJob
        self._size = 0

    def add(
        self, repository: Repository, folder: str, edit: Callable[[Data], Data] = dict, depth: int = 0
    ) -> str:
        """Stages a folder's kustomization as `edit` changes it, and gives its place. Raises CannotRender."""
        if depth > MAX_DEPTH:
            raise CannotRender(
                f"its bases nest past the limit of {MAX_DEPTH} levels", "mend the loop of bases", "broken"
            )
        place = self.place(repository, folder)
        if f"{place}/kustomization.yaml" in self.files:
            return place
        data: Data = {}
        if name := kustomization_in(folder):
            file = repository.resolve(folder, name)
            self.outcome.inputs.add(file)
            self.manifests.add(file)
            data = mapping_in(bytes_of(file, repository.shown(file)), repository.shown(file))
        elif depth or edit is dict:
            self.outcome.inputs.add(folder)
            raise CannotRender(
                f"{repository.shown(folder)} has no kustomization.yaml", "add one, or mend the path", "broken"
            )
        unknown = (key for key in map(str, data) if key.lower() not in _BY_LOWER_CASE)
        self.has_misspelt_list |= any(get_close_matches(key, INCLUDING_LISTS, cutoff=0.8) for key in unknown)
        references = _References(self, repository, folder, depth)
        try:
            rewritten = references.rewrite(edit(_with_usual_keys(data)))
        except CannotRender as error:
            if name and not repository.url and not error.at:
                error.at = place_of(references.current, [repository.shown(file)])
            raise
        self.files[f"{place}/kustomization.yaml"] = as_json(rewritten).encode()
        if name and not repository.url:
            self.layers.append(repository.shown(file))
        return place

    def place(self, repository: Repository, path: str) -> str:
        top = f"fetched-{digest([repository.root])[:8]}" if repository.url else "repository"
        return Path(top, os.path.relpath(path, repository.root)).as_posix()

    def put(self, place: str, content: bytes) -> None:
        self._size += 0 if place in self.files else len(content)
        if self._size > MAX_BYTES:
            raise CannotRender(
                f"its files are past the limit of {MAX_BYTES >> 20} MiB", "split it, or exclude it"
            )
        self.files[place] = content


class _References:
    """Those of one kustomization."""

    def __init__(self, staging: Staging, repository: Repository, folder: str, depth: int) -> None:
        self.staging, self.repository, self.folder, self.depth = staging, repository, folder, depth
        self.renderer, self.outcome = staging.renderer, staging.outcome
        self.place = staging.place(repository, folder)
        self.current = ""  # the entry in hand, for the line of an error

    def rewrite(self, data: Data) -> Data:
        for key, item_type in _ITEM_TYPES.items():
            if data.get(key) is not None and not (
                isinstance(data[key], list) and all(isinstance(each, item_type) for each in data[key])
            ):
                self.current = key
                where, items = self.repository.shown(self.folder), "paths" if item_type is str else "mappings"
                if key == "patches" and isinstance(data[key], list) and texts_at(data, key):
                    reason = f"`patches` in {where} holds bare paths, which kustomize 5 refuses"
                    raise CannotRender(reason, "write:\n  patches:\n    - path: patch.yaml", "broken")
                raise CannotRender(
                    f"`{key}` in {where} is not a list of {items}", "mend the kustomization", "broken"
                )
        new = {key: value for key, value in data.items() if key not in ("bases", "helmCharts", "helmGlobals")}
        new["resources"] = [*self._resources(texts_at(data, "resources") + texts_at(data, "bases"))]
        new["resources"] += self._inflated(data)
        if generators := texts_at(data, "generators"):
            data = data | {"generators": [each for each in generators if not self._only_decrypts(each)]}
        stagers: dict[str, Callable[[Any], Any]] = {
            "components": self._resource,
            **dict.fromkeys(("crds", "configurations"), self._file),
            "patchesStrategicMerge": lambda entry: entry if _is_inline(entry) else self._file(entry),
            **dict.fromkeys(PLUGIN_LISTS, self._plugin),
            **dict.fromkeys(_WITH_PATHS, self._with_file),
            **{key: partial(self._generator, kind) for key, kind in _GENERATORS.items()},
        }
        new |= {key: list(map(stage, list_at(data, key))) for key, stage in stagers.items() if key in data}
        if isinstance(data.get("openapi"), dict):
            new["openapi"] = self._with_file(data["openapi"])
        if any(key.lower() == "helmchartinflationgenerator" for key in data):
            raise CannotRender("helmChartInflationGenerator is not supported", "use `helmCharts` instead")
        return new

    def _from_here(self, place: str) -> str:
        return "./" + os.path.relpath(f"/{place}", f"/{self.place}")

    def _resources(self, entries: list[str]) -> Iterator[str]:
        """One that cannot be had is left out, so that the others are still checked."""
        for entry in entries:
            try:
                # Nothing stands in for what may hold CronJobs: a folder, or a file named as one.
                is_file = entry.endswith(MANIFEST_SUFFIXES) and not _REMOTE.match(entry)
                if is_file and not _may_be_a_cronjob(entry) and self._stands_in_for(entry):
                    self.staging.left_out.append(entry)
                else:
                    yield self._resource(entry)
            except CannotRender as error:
                if not (_REMOTE.match(entry) or self.repository.absent_submodule(self.folder, entry)):
                    raise
                self.outcome.gaps.append(error)

    def _resource(self, entry: str) -> str:
        self.current = entry
        if _REMOTE.match(entry) and not re.match(r"https?://[^?]*\.(?:ya?ml|json)(?:\?|$)", entry):
            url, path, revision = _git_parts(entry)
            repository = fetch_repository(self.renderer, url, revision)
            folder = repository.resolve(repository.root, path)
        elif _REMOTE.match(entry) or not Path(folder := self.repository.resolve(self.folder, entry)).is_dir():
            return self._file(entry)
        else:
            repository = self.repository
        return self._from_here(self.staging.add(repository, folder, depth=self.depth + 1))

    def _file(self, entry: str) -> str:
        self.current = entry
        if _REMOTE.match(entry):
            if not entry.startswith(("https://", "http://")):
                raise CannotRender(f"{without_password(entry)} is not a file's address", "mend it")
            self.staging.put(
                place := f"fetched/{digest([entry])[:16]}.yaml", fetch_file(self.renderer, entry)
            )
            return self._from_here(place)
        path = self.repository.resolve(self.folder, entry)
        self.outcome.inputs.add(path)
        self.staging.manifests.add(path)
        place, shown = self.staging.place(self.repository, path), self.repository.shown(path)
        if cause := self._why_out_of_view(path):
            kind: FailureKind = "unchecked" if _may_be_a_cronjob(entry) else "unsupported"
            raise CannotRender(f"{shown} {cause}", "put the file there in plain text first", kind)
        if not Path(path).exists():
            raise CannotRender(
                f"{shown} cannot be read: there is no such file", "add the file, or mend its name", "broken"
            )
        self.staging.put(place, self._content(path))
        if not self.repository.url:
            self.staging.made_from[place] = shown
        return self._from_here(place)

    def _content(self, path: str) -> bytes:
        """A base is staged for each of its overlays, and read once."""
        return self.renderer.once(("file", path), lambda: bytes_of(path, self.repository.shown(path)))

    def _with_file(self, entry: Data) -> Data:
        entry = _with_usual_keys(entry)
        return entry | {"path": self._file(text_at(entry, "path"))} if entry.get("path") else entry

    def _why_out_of_view(self, path: str) -> str:
        """It is no fault that such a file cannot be read here, since it is made ready before the build."""
        if Path(path).is_file():
            return "is encrypted" if is_encrypted(self._content(path)) else ""
        if Path(path).exists():
            return ""
        if self.repository.ignores(path):
            return "is not there, and git ignores it"
        if any(fnmatchcase(path, f"*/{each}") for each in self.renderer.made_by_scripts if each[:1] != "*"):
            return "is not there until a script makes it"
        return "is not there, only a pattern for it" if any(map(os.path.isfile, _patterns_for(path))) else ""

    def _stands_in_for(self, entry: str) -> bool:
        self.current = entry
        path = self.repository.resolve(self.folder, entry)
        if is_out_of_view := bool(self._why_out_of_view(path)):
            self.outcome.inputs.add(path)
            self.outcome.stand_ins.append(self.repository.shown(path))
        return is_out_of_view

    def _generator(self, kind: str, entry: Data) -> Data:
        def file(name: str) -> str:
            if _REMOTE.match(name):
                with suppress(CannotRender):
                    return self._file(name)
                self.outcome.stand_ins.append(without_password(name))
            elif not self._stands_in_for(name):
                path = self.repository.resolve(self.folder, name)
                self.staging.generator_files.append(self.repository.shown(path))
                return self._file(name)
            self.staging.stood_in.add((kind, text_at(entry, "name")))
            self.staging.put(place := "stand-ins/empty", b"")
            return self._from_here(place)

        entry = _with_usual_keys(entry)
        named = (text.rpartition("=") for text in texts_at(entry, "files"))
        files = [f"{key or Path(name).name}={file(name)}" for key, _, name in named]
        envs = [file(name) for name in (*texts_at(entry, "envs"), *filter(None, [text_at(entry, "env")]))]
        return {key: value for key, value in entry.items() if key != "env"} | {"files": files, "envs": envs}

    def _only_decrypts(self, entry: str) -> bool:
        """Whether it is KSOPS, and none of its files holds a CronJob. What they hold is then left out."""
        if "\n" in entry or _REMOTE.match(entry):
            return False
        shown = self.repository.shown(path := self.repository.resolve(self.folder, entry))
        configs = [each.data for each in documents_of(shown)]
        if not configs or any(text_at(each, "kind") != "ksops" for each in configs):
            return False
        files = [
            self.repository.resolve(self.folder, name) for each in configs for name in texts_at(each, "files")
        ]
        self.outcome.inputs.update([path, *files])
        self.outcome.stand_ins.append(shown)
        return not any("jobTemplate" in text_of(file).text for file in files)

    def _plugin(self, entry: str) -> str:
        """Built-in ones may name files. kustomize refuses the others, since it is not told to run them."""
        is_inline = _is_inline(entry)
        before = set(self.staging.files)
        reference = entry if is_inline else self._resource(entry)
        own = Path(os.path.normpath(f"{self.place}/{reference}")).as_posix()
        places = (self.staging.files.keys() - before) | ({own} & self.staging.files.keys())
        texts = [entry] if is_inline else [_yaml_text(self.staging.files[place]) for place in places]
        for config in (document.data for text in texts for document in read_documents(text)):
            if not has_key(config, "apiVersion") or "kustomize.config" in str(config["apiVersion"]):
                continue
            if config["apiVersion"] != "builtin" or config.get("kind") == "HelmChartInflationGenerator":
                reason = f"it needs the plugin {text_at(config, 'kind')}, and cronproof runs no plugin"
                raise CannotRender(reason, OWN_RENDER)
            for name in _files_named_by(_with_usual_keys(config)):
                if _REMOTE.match(name) or os.path.normpath(self._file(name)) != os.path.normpath(name):
                    raise CannotRender(
                        f"a plugin's settings refer to {without_password(name)}", "use a plain file"
                    )
        return reference

    def _inflated(self, data: Data) -> Iterator[str]:
        """The objects of `helmCharts`, rendered here so that the same limits hold for them."""
        home = text_at(data, "helmGlobals", "chartHome") or "charts"
        for number, entry in enumerate(mappings_at(data, "helmCharts")):
            declared = Location(
                self.repository.shown(str(Path(self.folder, kustomization_in(self.folder) or "")))
            )
            name, version, url = (text_at(entry, key) for key in ("name", "version", "repo"))
            places = [
                self.repository.resolve(self.folder, f"{home}/{each}")
                for each in (name, f"{name}-{version}/{name}")
            ]
            inner = Outcome(inputs=self.outcome.inputs, gaps=self.outcome.gaps)
            try:
                local = next((place for place in places if Path(place).is_dir()), None if url else places[0])
                if local:
                    chart = load_chart(self.renderer, self.repository, local)
                else:
                    chart = remote_chart(self.renderer, url, name, version)
                release = self._release({"namespace": data.get("namespace")} | entry, declared)
                render_release(self.renderer, chart, release, declared, inner)
            except CannotRender as error:
                self.outcome.gaps.append(error)
            for index, source in enumerate(inner.sources):
                self.staging.put(place := f"{self.place}/.helm-{number}-{index}.yaml", source.read().encode())
                self.staging.made_from[place] = source.origin or declared.file
                yield self._from_here(place)

    def _release(self, entry: Data, declared: Location) -> Release:
        names = [*filter(None, [text_at(entry, "valuesFile")]), *texts_at(entry, "additionalValuesFiles")]
        paths = [self.repository.resolve(self.folder, name) for name in names]
        self.outcome.inputs.update(paths)
        values = [bytes_of(path, self.repository.shown(path)) for path in paths]
        if isinstance(entry.get("valuesInline"), dict):
            has_file, how = bool(entry.get("valuesFile")), entry.get("valuesMerge")
            own = mapping_in(values.pop(0), names[0]) if has_file else {}
            layers = {"merge": (entry["valuesInline"], own), "replace": (entry["valuesInline"],)}
            values.insert(0, as_json(merged(*layers.get(str(how), (own, entry["valuesInline"])))).encode())
        shown = [self.repository.shown(path) for path in paths]
        spans = [Span(declared.file), *map(Span, reversed(shown))]
        shown = [""] * (len(values) - len(shown)) + shown  # `valuesInline` comes first
        name, namespace = text_at(entry, "releaseName") or "release-name", text_at(entry, "namespace")
        versions = text_at(entry, "kubeVersion"), texts_at(entry, "apiVersions")
        return Release(
            name, namespace, values, (), *versions, spans, is_needed_whole=True, values_names=shown
        )


def place_of(text: str, files: list[str]) -> tuple[str, int] | None:
    """The first line that has the text, or else the start of the first file."""
    found = first_line_with(lambda line: text and text in line.partition(" #")[0], files)
    return found or ((files[0], 1) if files else None)


def first_line_with(test: Callable[[str], object], files: list[str]) -> tuple[str, int] | None:
    lines = ((file, *each) for file in files for each in enumerate(text_of(file).lines, 1))
    return next(((file, number) for file, number, line in lines if test(line)), None)


def _may_be_a_cronjob(entry: str) -> bool:
    name = Path(entry).name.lower()
    return "cron" in name and not re.search("secret|cred|token|config|env|rbac", name)


def _patterns_for(path: str) -> Iterator[str]:
    """Such as secret.yaml.example, secret.yaml.gpg and secret.enc.yaml."""
    stem, suffix = os.path.splitext(path)  # noqa: PTH122
    for word in ("example", "sample", "template", "dist", "tpl", "tmpl", "j2", "enc", "gpg", "age", "sops"):
        yield from (f"{path}.{word}", *(f"{stem}{mark}{word}{suffix}" for mark in ".-_"))


def _is_inline(entry: str) -> bool:
    return "\n" in entry or entry.lstrip().startswith("{")


def _yaml_text(content: bytes) -> str:
    try:
        return decode(content)
    except ReadError:
        return ""  # kustomize cannot read it as YAML either


def _with_usual_keys(data: Data) -> Data:
    return {_BY_LOWER_CASE.get(key.casefold(), key): value for key, value in data.items()}


def _files_named_by(config: Data) -> Iterator[str]:
    names: list[Any] = [config.get(key) for key in ("path", "env", "targetFilePath")]
    names += [name for key in ("paths", "envs") for name in list_at(config, key)]
    names += [text.rpartition("=")[2] for text in texts_at(config, "files")]
    names += [_with_usual_keys(entry).get("path") for entry in mappings_at(config, "replacements")]
    return (name for name in names if isinstance(name, str) and name and "\n" not in name)


def _git_parts(entry: str) -> tuple[str, str, str]:
    """The repository, the folder in it and the revision."""
    address, _, query = entry.removeprefix("git::").partition("?")
    match = _GIT_ADDRESS.fullmatch(address) or _HOSTED_ADDRESS.fullmatch(address)
    url, path = match.groups() if match else (address, "")
    options = parse_qs(query)
    revision = (options.get("ref") or options.get("version") or [""])[0]
    url = f"https://{url.replace(':', '/')}" if url.lower().startswith("github.com") else url
    return url, path, revision
