"""Argo CD Applications."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path

from cronproof.inputs.origins.declared import DeclaredOrigin
from cronproof.inputs.origins.location import Span
from cronproof.inputs.rendering.chart import Chart, load_chart, remote_chart
from cronproof.inputs.rendering.fetch import fetch_file
from cronproof.inputs.rendering.helm import Release, escaped, render_release
from cronproof.inputs.rendering.kustomize import render_kustomization, with_changes
from cronproof.inputs.repository import CannotRender, Repository
from cronproof.inputs.source import Source
from cronproof.inputs.targets.deployer import Deployer
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import Data, as_json, bytes_of, mapping_in, merged, text_at, texts_at
from cronproof.inputs.walk import kustomization_in, walk
from cronproof.support.keypaths import KeyPath, list_at, mapping_at, mappings_at

_OWN_RENDER = "render it yourself, and name the file under `targets` in .cronproof.yaml"


def target_of(deployer: Deployer) -> Target | None:
    spec = deployer.spec
    places: list[tuple[KeyPath, Data]] = [
        (("sources", at), each) for at, each in enumerate(mappings_at(spec, "sources"))
    ]
    lone = mapping_at(spec, "source") or mapping_at(spec, "sourceHydrator", "drySource")
    places = places or ([(("source",), lone)] if lone else [])
    return deployer.target("argo", partial(_render, deployer, places)) if places else None


def _render(deployer: Deployer, places: list[tuple[KeyPath, Data]], target: Target) -> None:
    references = {text_at(source, "ref"): source for _, source in places}
    wanted = [
        (place, source)
        for place, source in places
        if source.get("path") or source.get("chart") or not source.get("ref")
    ]
    for place, source in wanted:
        try:
            _Source(deployer, source, references, target).render(place)
        except CannotRender as error:
            if len(wanted) == 1:
                raise
            target.outcome.gaps.append(error)
    namespace = text_at(deployer.spec, "destination", "namespace")
    target.outcome.sources[:] = [each._replace(namespace=namespace) for each in target.outcome.sources]


class _Source:
    def __init__(self, deployer: Deployer, source: Data, references: dict[str, Data], target: Target) -> None:
        self.deployer, self.source, self.references, self.target = deployer, source, references, target
        self.renderer, self.outcome = deployer.renderer, target.outcome

    def render(self, place: KeyPath) -> None:
        url, revision, path = (text_at(self.source, key) for key in ("repoURL", "targetRevision", "path"))
        if (name := text_at(self.source, "chart")) or url.startswith("oci://"):
            address = url if "://" in url else f"oci://{url}"
            name = "" if url.startswith("oci://") and url.rstrip("/").endswith(f"/{name}") else name
            self._helm(
                remote_chart(self.renderer, address, name, revision), self.deployer.parent.repository, None
            )
            return
        repository = self.deployer.repository_at(url, revision, path)
        folder = repository.resolve(repository.root, path.lstrip("/"))
        if not Path(folder).is_dir():
            self.outcome.inputs.add(folder)
            raise CannotRender(f"its path {path} does not exist", "mend `path` in the Application")
        for name in (".argocd-source.yaml", f".argocd-source-{self.deployer.name}.yaml"):
            if Path(file := repository.resolve(folder, name)).is_file():
                self.outcome.inputs.add(file)
                self.source = merged(self.source, mapping_in(bytes_of(file, name), repository.shown(file)))
        if self.source.get("plugin") is not None:
            raise CannotRender("it needs a plugin of Argo CD, and cronproof runs no plugin", _OWN_RENDER)
        is_open = not any(self.source.get(tool) for tool in ("helm", "kustomize", "directory"))
        if self.source.get("helm") or (is_open and Path(folder, "Chart.yaml").is_file()):
            self.outcome.inputs.add(folder)
            self._helm(load_chart(self.renderer, repository, folder), repository, folder)
        elif self.source.get("kustomize") or (is_open and kustomization_in(folder)):
            edit, layers = (
                partial(with_changes, self._kustomize_changes()),
                self.deployer.layers("spec", *place, "kustomize"),
            )
            render_kustomization(
                self.renderer, repository, folder, self.target.declared, self.outcome, edit, layers
            )
        else:
            self._directory(repository, folder)

    def _helm(self, chart: Chart, repository: Repository, folder: str | None) -> None:
        helm = mapping_at(self.source, "helm")
        values, names = [], []
        for name in texts_at(helm, "valueFiles"):
            for content, shown in self._files(
                self._expanded(name), chart, repository, folder, bool(helm.get("ignoreMissingValueFiles"))
            ):
                values.append(content)
                names.append(shown)
        # Argo CD reads `values` only where there is no `valuesObject`.
        inline = helm["valuesObject"] if helm.get("valuesObject") is not None else helm.get("values")
        values += [(inline if isinstance(inline, str) else as_json(inline)).encode()] if inline else []
        settings = [
            (
                "set-string" if each.get("forceString") else "set",
                f"{text_at(each, 'name')}={self._parameter(text_at(each, 'value'))}",
            )
            for each in mappings_at(helm, "parameters")
        ]
        for each in mappings_at(helm, "fileParameters"):
            for content, _ in self._files(text_at(each, "path"), chart, repository, folder, False):
                settings.append(
                    ("set-string", f"{text_at(each, 'name')}={escaped(content.decode(errors='replace'))}")
                )
        release = Release(
            text_at(helm, "releaseName") or self.deployer.name,
            text_at(helm, "namespace") or text_at(self.deployer.spec, "destination", "namespace"),
            values,
            settings + [("skip-schema-validation", "true")] * bool(helm.get("skipSchemaValidation")),
            text_at(helm, "kubeVersion"),
            texts_at(helm, "apiVersions"),
            [*self.deployer.spans(), *(Span(name) for name in reversed(names) if name)],
            values_names=names,
        )
        render_release(self.renderer, chart, release, self.target.declared, self.outcome)

    def _parameter(self, value: str) -> str:
        """Argo CD keeps a list in braces as it is, and escapes any other comma."""
        value = self._expanded(value)
        return value if value.startswith("{") and value.endswith("}") else re.sub(r"(?<!\\),", r"\\,", value)

    def _expanded(self, text: str) -> str:
        known = {
            "NAME": self.deployer.name,
            "NAMESPACE": text_at(self.deployer.spec, "destination", "namespace"),
            "PROJECT_NAME": text_at(self.deployer.spec, "project"),
            "SOURCE_PATH": text_at(self.source, "path"),
            "SOURCE_REPO_URL": text_at(self.source, "repoURL"),
            "SOURCE_TARGET_REVISION": text_at(self.source, "targetRevision"),
        }
        return re.sub(r"\$(\{)?ARGOCD_APP_(\w+)(?(1)\})", lambda match: known.get(match[2], "0" * 7), text)

    def _files(
        self, name: str, chart: Chart, repository: Repository, folder: str | None, may_be_missing: bool
    ) -> Iterator[tuple[bytes, str]]:
        """The content of each, and its name if it is the user's own."""
        if name.startswith(("https://", "http://")):
            yield fetch_file(self.renderer, name), ""
            return
        if "://" in name:
            raise CannotRender(f"its values need the Helm plugin for {name.partition(':')[0]}", _OWN_RENDER)
        reference, _, rest = name.partition("/")
        if reference.startswith("$"):
            if not (other := self.references.get(reference[1:])):
                raise CannotRender(f"no source has `ref: {reference[1:]}`", "mend the Application")
            url, revision = text_at(other, "repoURL"), text_at(other, "targetRevision")
            repository, name = (
                self.deployer.repository_at(url, revision, "" if may_be_missing else rest),
                f"/{rest}",
            )
        elif folder is None:
            if (inside := name.removeprefix("./").lstrip("/")) in chart.files:
                yield chart.files[inside], ""
            elif not may_be_missing:
                raise CannotRender(f"the chart has no {name}", "mend `valueFiles` in the Application")
            return
        base = repository.root if name.startswith("/") or folder is None else folder
        is_pattern = bool(re.search(r"[*?\[]", name))
        for each in sorted(map(str, _globbed(base, name.lstrip("/")))) if is_pattern else [name.lstrip("/")]:
            path = repository.resolve(base, each)
            self.outcome.inputs.add(path)
            if Path(path).exists() or not may_be_missing:
                yield bytes_of(path, repository.shown(path)), "" if repository.url else repository.shown(path)

    def _kustomize_changes(self) -> Data:
        given = mapping_at(self.source, "kustomize")
        keys = (
            "namePrefix",
            "nameSuffix",
            "namespace",
            "commonLabels",
            "commonAnnotations",
            "patches",
            "components",
        )
        changes = {key: given[key] for key in keys if given.get(key)}
        if given.get("labelWithoutSelector") and "commonLabels" in changes:
            labels = {
                "pairs": changes.pop("commonLabels"),
                "includeTemplates": bool(given.get("labelIncludeTemplates")),
            }
            changes["labels"] = [labels]
        return changes | {"images": [_image(self._expanded(str(text))) for text in list_at(given, "images")]}

    def _directory(self, repository: Repository, folder: str) -> None:
        given, others = mapping_at(self.source, "directory"), list[str]()
        is_excluded = self.renderer.options.is_excluded
        self.outcome.inputs.add(folder)

        def is_read(file: str) -> bool:
            name = Path(file).relative_to(folder).as_posix()
            is_near = (bool(given.get("recurse")) or "/" not in name) and not name.startswith("helmfile")
            return (
                is_near
                and _matches(name, text_at(given, "include") or "*")
                and not _matches(name, text_at(given, "exclude"))
            )

        def is_passed_over(path: str) -> bool:
            return Path(path).is_dir() and not (given.get("recurse") and repository.holds(path))

        for found in walk(folder, is_passed_over, others.append):
            shown = repository.shown(found.file)
            if (
                not is_read(found.file)
                or found.error
                or (is_excluded and not repository.url and is_excluded(shown))
            ):
                continue
            content = bytes_of(path := repository.resolve(folder, found.file), shown)
            if b"+argocd:skip-file-rendering" in content:
                continue
            self.outcome.manifests.add(path)
            if repository.url:
                origin, text = DeclaredOrigin(self.target.declared), content.decode(errors="replace")
                self.outcome.sources.append(
                    Source(origin.declared.file, "rendered", text, size=found.size, origin=origin)
                )
            else:
                self.outcome.sources.append(found._replace(file=shown, literal=("{{",)))
        if any(file.endswith(".jsonnet") and is_read(file) for file in others):
            self.outcome.gaps.append(CannotRender("cronproof does not run Jsonnet", _OWN_RENDER))


def _globbed(folder: str, pattern: str) -> list[Path]:
    try:
        return list(Path(folder).glob(pattern))
    except ValueError as error:
        raise CannotRender(f"{pattern} is not a usable pattern: {error}", "mend `valueFiles`") from error


def _matches(name: str, pattern: str) -> bool:
    """A glob that may hold `{one,other}`."""
    if choice := re.search(r"\{([^{}]*)\}", pattern):
        if pattern.count("{") > 5:
            raise CannotRender("its pattern of files has more than 5 groups", "write a simpler one")
        before, after = pattern[: choice.start()], pattern[choice.end() :]
        return any(_matches(name, before + each.strip() + after) for each in choice[1].split(","))
    return fnmatchcase(name, pattern)


def _image(text: str) -> Data:
    """As `kustomize edit set image` reads it: [OLD=]NAME[:TAG][@DIGEST]."""
    old, _, new = text.rpartition("=")
    tagged, _, digest = new.partition("@")
    name, tag = tagged.rsplit(":", 1) if ":" in tagged.rpartition("/")[2] else (tagged, "")
    parts = {"name": old or name, "newName": old and name, "newTag": tag, "digest": digest}
    return {key: value for key, value in parts.items() if value and value != "*"}
