"""Helm charts, as targets of their own: once with each environment's values."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from cronproof.inputs.census import Definition
from cronproof.inputs.options import HelmOptions
from cronproof.inputs.origins.helm import GUESSED_NAME, HelmOrigin
from cronproof.inputs.origins.location import Location, Origin, Span
from cronproof.inputs.reading.text import read_bytes
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.rendering.actions import is_helper
from cronproof.inputs.rendering.chart import Chart, load_chart
from cronproof.inputs.rendering.fetch import download
from cronproof.inputs.rendering.helm import render_release
from cronproof.inputs.rendering.release import Release
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.rendering.switches import switched_on
from cronproof.inputs.repository import CannotRender, Repository, folders_above, is_within, leads_outside
from cronproof.inputs.source import SwitchedOn
from cronproof.inputs.targets.environments import (
    are_only_test_values,
    environments_of,
    is_example,
    is_fixture,
    is_production,
)
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import DEPLOYER_MARK, bytes_of, has_mark, mapping_in


def found_in(file_index: FileIndex, renderer: Renderer, repository: Repository) -> Iterator[Target]:
    folders = [
        each for each in dict.fromkeys(map(os.path.realpath, file_index.charts)) if not _is_library(each)
    ]
    subchart_homes = {str(Path(folder, "charts")) for folder in folders}
    charts = {}
    for folder in folders:
        charts[folder] = Chart()
        with suppress(CannotRender, OSError):  # its render will say so
            charts[folder] = load_chart(renderer, repository, repository.resolve(folder, "."))
    helm, supplied = renderer.options.helm, frozenset(file_index.scripts.set_keys)
    for folder, environments in environments_of(charts, file_index).items():
        is_subchart = not subchart_homes.isdisjoint([folder, *folders_above(folder)])
        if is_subchart and not environments:
            continue
        texts = [text for text in charts[folder].marked.values() if has_mark(text, DEPLOYER_MARK)]
        awaits_a_file = _awaits_a_file(folder, file_index, repository)
        is_a_test = are_only_test_values(environments, file_index)
        needs_defaults = not is_subchart and not any(map(is_production, environments))
        for environment, files in [*environments.items(), *[("", [])] * needs_defaults]:
            options = helm._replace(values=files)
            target = chart_target(
                renderer,
                repository,
                folder,
                options,
                environment,
                supplied=supplied,
                awaits_a_file=awaits_a_file,
                is_a_test=is_a_test,
            )
            target.subject, target.values_file = folder, os.path.realpath(files[-1]) if files else ""
            target.deployer_texts = texts
            yield target


def _awaits_a_file(folder: str, file_index: FileIndex, repository: Repository) -> bool:
    """A script gives helm values from the chart's folder, such as secrets, that git is told to leave out."""
    for pattern in file_index.scripts.values_files:
        path = Path(folder, pattern.rpartition("/")[2])
        is_meant = "*" not in pattern and path.as_posix().endswith(f"/{pattern}")
        if is_meant and not os.path.lexists(path) and repository.ignores(str(path)):
            return True
    return False


def switched_on_target(
    renderer: Renderer, like: Target, chart: Chart, release: Release, at: Definition
) -> Target:
    """A release of `like`, with one more CronJob switched on, and less those that it had already."""
    template = next(
        name for name, file in chart.paths.items() if os.path.realpath(file) == os.path.realpath(at.file)
    )

    def render(target: Target) -> None:
        changed_chart, changed_release, keys = switched_on(chart, release, template, at.line)
        target.switched_on = SwitchedOn(at.file, at.line, keys)
        target.outcome.inputs.update(like.outcome.inputs)
        render_release(renderer, changed_chart, changed_release, like.declared, target.outcome)
        target.outcome.gaps.clear()  # `like` reports them

        def is_wanted(origin: Origin | None) -> bool:
            assert isinstance(origin, HelmOrigin)
            is_own = at.line in (origin.defined_at or ()) and origin.template == template
            if origin.defined_at == () and is_helper(template):
                parts = origin.parts()
                return len(parts) < 2 or any(span.file == at.file and span.holds(at.line) for span in parts)
            return origin.defined_at is None or is_own

        target.outcome.sources = [each for each in target.outcome.sources if is_wanted(each.origin)]

    name = f"{like.name} ({Path(template).stem.lstrip('_')} switched on)"
    return Target(name, "helm", Location(at.file, at.line), like.repository, render, like.environment)


def _is_library(folder: str) -> bool:
    try:
        return mapping_in(bytes_of(str(Path(folder, "Chart.yaml")), ""), "").get("type") == "library"
    except CannotRender:
        return False


def chart_target(
    renderer: Renderer,
    repository: Repository,
    path: str,
    helm: HelmOptions,
    environment: str = "",
    *,
    is_named: bool = False,
    supplied: frozenset[str] | None = None,
    awaits_a_file: bool = False,
    is_a_test: bool = False,
) -> Target:
    """The values of a chart that `is_named` come from the command line, and may be anywhere.

    One that was only found has the keys that are `supplied` by the repository's scripts.
    """
    declared = Location(repository.shown(path if Path(path).is_file() else str(Path(path, "Chart.yaml"))))
    name = ":".join(filter(None, (repository.name_of(path), environment))).removeprefix(".:")
    render = partial(_render, renderer, path, helm, is_named, supplied, awaits_a_file, is_a_test)
    return Target(name, "helm", declared, repository, render, environment)


def _render(
    renderer: Renderer,
    path: str,
    helm: HelmOptions,
    is_named: bool,
    supplied: frozenset[str] | None,
    awaits_a_file: bool,
    is_a_test: bool,
    target: Target,
) -> None:
    repository, outcome = target.repository, target.outcome
    outcome.inputs.add(path)
    if is_named:
        outcome.inputs.update(map(os.path.realpath, helm.values))
        shown: Sequence[str] = helm.values
        values = [_named_values(name) for name in helm.values]
    else:
        paths = [repository.resolve(path, name) for name in helm.values]
        outcome.inputs.update(paths)
        shown = [repository.shown(each) for each in paths]
        values = list(map(bytes_of, paths, shown))
    # Examples and chart-testing's values need only make the chart render, and may leave its blanks.
    samples = (is_within(each, f"{path}/ci") or is_example(each, path) for each in helm.values)
    release = Release(
        helm.release or GUESSED_NAME,
        helm.namespace or "",
        values,
        [("set", setting) for setting in helm.settings],
        written_in=[Span(file) for file in reversed(shown) if Path(file).is_file()],
        is_needed_whole=is_named,
        values_names=shown,
        is_guess=supplied is not None,
        is_incomplete=supplied is not None and (awaits_a_file or all(samples)),
        supplied=supplied or frozenset(),
        examples=[each for each in shown if supplied is not None and is_example(each, path)],
        fixtures=[each for each in shown if supplied is not None and (is_a_test or is_fixture(each, path))],
    )
    chart = load_chart(renderer, repository, repository.resolve(path, "."))
    render_release(renderer, chart, release, target.declared, outcome)


def _named_values(name: str) -> bytes:
    """As for helm, it may be a pipe or an address."""
    if leads_outside(name):
        raise CannotRender(f"{name} leads outside its repository through a link", "name the real path")
    try:
        if name.startswith(("https://", "http://")):
            return download(name)
        return read_bytes("/dev/stdin" if name == "-" else name)
    except (OSError, ReadError) as error:
        reason = f"cannot open {name}: {getattr(error, 'strerror', error)}"
        raise CannotRender(reason, "mend the name") from error
