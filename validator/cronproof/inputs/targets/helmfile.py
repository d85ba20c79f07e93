"""Helmfile's releases, in each of its environments. Nothing that a helmfile asks to run is run."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from cronproof.inputs.census import may_define
from cronproof.inputs.origins.files import text_of
from cronproof.inputs.origins.location import Location, Span
from cronproof.inputs.rendering.chart import Chart
from cronproof.inputs.rendering.kustomize import json_patch, patch_sources
from cronproof.inputs.rendering.release import Release
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.rendering.set_values import escaped
from cronproof.inputs.repository import OWN_RENDER, CannotRender, FailureKind, Repository, is_within
from cronproof.inputs.targets.deployer import check_options
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.targets.helmfile_states import (
    HelmfileEnvironment,
    HelmfileRelease,
    are_files_optional,
    needs_its_files,
)
from cronproof.inputs.targets.helmfile_templates import Templates
from cronproof.inputs.targets.installed import Installed, chart_for
from cronproof.inputs.targets.target import Target
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import Data, as_json, as_text, text_at, texts_at
from cronproof.support.keypaths import list_at, mapping_at, mappings_at

_FILE = re.compile(r"\.ya?ml(?:\.gotmpl)?$|helmfile\.gotmpl$")
_STATE = re.compile(r"^(?:releases:[\s\S]*?(?:chart|inherit|<<):|helmfiles:|bases:)", re.MULTILINE)
_COMPUTED_ENVIRONMENTS = re.compile(r"^environments:\s*\{\{-? *if", re.MULTILINE)


def found_in(file_index: FileIndex, renderer: Renderer, repository: Repository) -> Iterator[Target]:
    files = {
        os.path.realpath(each)
        for each in file_index.others
        if _FILE.search(each) and _STATE.search(text_of(each).text)
    }
    defining = [each.file for each in file_index.definitions]
    charts = [
        each
        for each in file_index.charts
        if any(file.startswith(each.removeprefix(".")) for file in defining)
    ]
    asking = [os.path.realpath(each.file) for each in file_index.hints if each.file.endswith(".gotmpl")]
    found: dict[str, list[Target]] = {}
    included: set[str] = set()
    for file in sorted(
        files, key=lambda each: (not Path(each).name.startswith("helmfile"), each.count("/"), each)
    ):
        if file not in included:
            environments = list(_environments(file, renderer, repository))
            included.update(
                each for environment, _ in environments for each in environment.files if each != file
            )
            found[file] = [
                target for each in environments for target in _targets(file, *each, charts, asking)
            ]
    return (target for file, targets in found.items() if file not in included for target in targets)


def _environments(
    file: str, renderer: Renderer, repository: Repository
) -> Iterator[tuple[HelmfileEnvironment, list[HelmfileRelease]]]:
    """`default` counts if it is declared, or if no other is."""

    def read(name: str) -> tuple[HelmfileEnvironment, list[HelmfileRelease]]:
        environment = HelmfileEnvironment(name, Templates(renderer, repository, {file}))
        return environment, list(environment.releases(file, {}))

    default = read("default")
    names = default[0].names
    if any(_COMPUTED_ENVIRONMENTS.search(text_of(each).text) for each in default[0].files):
        names = names | {name: None for name in read(STAND_IN)[0].names if name != STAND_IN}
    for name in names or ["default"]:
        yield default if name == "default" else read(name)


def _targets(
    root: str,
    environment: HelmfileEnvironment,
    releases: list[HelmfileRelease],
    charts: list[str],
    asking: list[str],
) -> Iterator[Target]:
    """`charts` are the local ones that define a CronJob, and `asking` the templates of values for one."""
    templates, shown_name = environment.templates, environment.name * (environment.name != "default")
    repository = templates.repository
    prefix = ":".join(filter(None, (repository.name_of(root), shown_name)))

    def target_at(file: str, line: int, name: str) -> Target:
        declared = Location(repository.shown(file), line)
        target = Target(name, "other", declared, repository, lambda _: None, shown_name, subject=file)
        target.outcome.inputs.update(templates.inputs)
        return target

    for file, error in environment.failures:
        target, text = target_at(file, 1, prefix), text_of(file).text
        target.outcome.inputs.update(each for each in asking if is_within(each, str(Path(root).parent)))
        is_asked = re.search("(?i)cronjob", text) or any(Path(each).resolve().name in text for each in charts)
        may_install = charts and ("{{" in text or "helmfiles:" in text)
        kind: FailureKind = "unchecked" if is_asked or may_install else "unsupported"
        kind = error.kind if error.kind == "environment" else kind
        target.outcome.gaps.append(CannotRender(str(error), error.remedy, kind, error.at))
        yield target
    for release in releases:
        name, lines = text_at(release.settings, "name"), text_of(release.file).lines
        named = re.compile(rf"""\bname: *["']?{re.escape(name)}["']?\s*(?:[,}}#]|$)""")
        start = next((at for at, line in enumerate(lines) if line.startswith("releases:")), 0)
        line = next((at for at in range(start, len(lines)) if named.search(lines[at])), start) + 1
        target = target_at(release.file, line, f"{prefix}/{name}")
        target.render = partial(
            _render, release, Templates(templates.renderer, repository, target.outcome.inputs)
        )
        yield target


def _render(release: HelmfileRelease, templates: Templates, target: Target) -> None:
    settings, state, context, file, _ = release
    folder, repository = str(Path(file).parent), templates.repository
    local = Path(folder, text_at(settings, "chart") or text_at(settings, "directory"))
    if local.is_dir() and not (local / "Chart.yaml").exists() and repository.holds(str(local)):
        return  # manifests or a kustomization, which are checked where they lie
    values, files, unknown, problems = list[Data](), list[str](), list[str](), list(release.problems)
    if needs_its_files(settings, state):
        named = [*list_at(settings, "valuesTemplate"), *list_at(settings, "values")]
        problems += templates.missing(named, folder, file)
    is_optional = are_files_optional(settings, state)
    entries = [each for key in ("valuesTemplate", "values", "secrets") for each in list_at(settings, key)]
    if _has_no_cronjob(release, entries, templates, str(local), target):
        return
    for entry in entries:
        try:
            for path, layer in templates.values(entry, folder, context):
                values += [layer or {}]
                files += [repository.shown(path)] if path else []
                is_absent = is_optional and not path and not re.search(f"{STAND_IN}|::|://", str(entry))
                unknown += [str(entry)] * (layer is None and not is_absent)
        except CannotRender as error:
            problems.append(error.reworded(f"{entry}: {error}"))
    post_renderer = settings.get("postRenderer") or text_at(state, "helmDefaults", "postRenderer")
    try:
        check_options(settings | {"postRenderer": post_renderer}, "helmfile-release")
    except CannotRender as error:
        problems.append(error)
    skips_schema = any(
        each.get("skipSchemaValidation") for each in (settings, mapping_at(state, "helmDefaults"))
    )
    helm = Release(
        text_at(settings, "name").replace(STAND_IN, "release"),
        text_at(settings, "namespace"),
        settings=[
            *_set_flags(settings, templates, folder),
            *[("skip-schema-validation", "true")] * bool(skips_schema),
        ],
        kube_version=text_at(settings, "kubeVersion") or text_at(state, "kubeVersion"),
        api_versions=texts_at(settings, "apiVersions") or texts_at(state, "apiVersions"),
        written_in=[*map(Span, reversed(files)), Span(*target.declared[:2])],
    )
    chart = partial(_chart, release, templates, str(local))
    Installed(templates.renderer, chart, helm, values, unknown, problems).render(target)
    if patches := list(_patches(release, templates)) if target.outcome.sources else []:
        patch_sources(templates.renderer, {"patches": patches}, [], target.declared, target.outcome)


def _has_no_cronjob(
    release: HelmfileRelease, entries: list[Any], templates: Templates, local: str, target: Target
) -> bool:
    """Whether that shows without filling in its templates of values, each of which costs a run of helm."""
    folder, names = str(Path(release.file).parent), [each for each in entries if isinstance(each, str)]
    try:
        texts = [text_of(path).text for name in names for path in templates.paths(folder, name)]
        chart = _chart(release, templates, local, target)
    except CannotRender:
        return False
    target.outcome.inputs.update(chart.folders)
    text = "\n".join([*texts, str(release.settings)])
    sets = (each for key in ("setTemplate", "set") for each in mappings_at(release.settings, key))
    reads_more = "readFile" in text or any("file" in each for each in sets)
    is_in_view = not (chart.missing or reads_more or any("*" in name for name in names))
    has_sign = chart.marked or may_define(text.encode(errors="replace")) or "CronJob" in str(release.context)
    return is_in_view and not (has_sign or templates.renderer.options.is_needed_whole(target.outcome.inputs))


def _chart(release: HelmfileRelease, templates: Templates, local: str, target: Target) -> Chart:
    name, url = text_at(release.settings, "chart"), ""
    for entry in mappings_at(release.state, "repositories"):
        if name.startswith(prefix := f"{text_at(entry, 'name')}/") and not url:
            name, url = name.removeprefix(prefix), "oci://" * bool(entry.get("oci")) + text_at(entry, "url")
    version = text_at(release.settings, "version")
    return chart_for(templates.renderer, templates.repository, local, url, name, version, target)


def _set_flags(settings: Data, templates: Templates, folder: str) -> Iterator[tuple[str, str]]:
    for key, flag in (("setTemplate", "set"), ("set", "set"), ("setString", "set-string")):
        for entry in mappings_at(settings, key):
            name = text_at(entry, "name")
            value = re.sub(r"(?s)^(?:secret)?ref\+.*", STAND_IN, text_at(entry, "value"))
            if value:
                yield flag, f"{name}={re.sub('([{},])', lambda each: chr(92) + each[1], value)}"
            elif entry.get("file"):
                texts = [text_of(path).text for path in templates.paths(folder, text_at(entry, "file"))]
                yield "set-string", f"{name}={escaped(texts[0]) if texts else STAND_IN}"
            elif items := list_at(entry, "values"):
                yield flag, f"{name}={{{','.join(escaped(as_text(each)) for each in items)}}}"


def _patches(release: HelmfileRelease, templates: Templates) -> Iterator[Data]:
    for key in ("strategicMergePatches", "jsonPatches"):
        for entry in list_at(release.settings, key):
            for _, patch in templates.values(entry, str(Path(release.file).parent), release.context):
                if patch is None:
                    raise CannotRender(f"its patch {entry} cannot be read", OWN_RENDER)
                yield json_patch(patch) if key == "jsonPatches" else {"patch": as_json(patch)}
