"""Helm charts, as targets of their own: once with each environment's values."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from cronproof.inputs.options import HelmOptions
from cronproof.inputs.origins.location import Location, Span
from cronproof.inputs.reading.text import read_bytes
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.rendering.chart import ENVIRONMENT_FILE, load_chart
from cronproof.inputs.rendering.fetch import download
from cronproof.inputs.rendering.helm import Release, render_release
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import CannotRender, Repository, is_within
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import DEPLOYER_MARK, bytes_of, has_mark, mapping_in


def found_in(file_index: FileIndex, renderer: Renderer, repository: Repository) -> Iterator[Target]:
    folders = list(dict.fromkeys(map(os.path.realpath, file_index.charts)))
    subchart_homes = [str(Path(folder, "charts")) for folder in folders]
    for shown in file_index.charts:
        folder = os.path.realpath(shown)
        files = environment_files(folder, renderer, repository)
        is_subchart = any(is_within(folder, home) for home in subchart_homes)
        if folder not in folders or (is_subchart and not files) or _is_library(folder):
            continue
        folders.remove(folder)  # a link may lead to it again
        texts = []
        with suppress(CannotRender, OSError):
            marked = load_chart(renderer, repository, repository.resolve(folder, ".")).marked
            texts = [text for text in marked.values() if has_mark(text, DEPLOYER_MARK)]
        # A repository that is one chart has its defaults to fall back on.
        defaults = [("", "")] if not files or folder == repository.root else []
        for environment, file in [*files.items(), *defaults]:
            helm = renderer.options.helm._replace(values=[file] if file else [])
            target = chart_target(renderer, repository, folder, helm, environment)
            target.subject, target.values_file = folder, file and os.path.realpath(file)
            target.deployer_texts = texts
            yield target


def environment_files(folder: str, renderer: Renderer, repository: Repository) -> dict[str, str]:
    """By the environment's name. A file that is a link to another counts once."""
    by_real_path: dict[str, tuple[str, str]] = {}
    is_excluded = renderer.options.is_excluded
    for path in sorted(Path(folder).glob("values*")) + sorted(Path(folder).glob("ci/*")):
        match = ENVIRONMENT_FILE.fullmatch(path.relative_to(folder).as_posix())
        if match and not (is_excluded and is_excluded(repository.shown(str(path)))):
            taken = [name for name, _ in by_real_path.values()]
            name = match[1] or match[2]
            by_real_path.setdefault(os.path.realpath(path), (match[0] if name in taken else name, str(path)))
    return dict(by_real_path.values())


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
) -> Target:
    """The values of a chart that `is_named` come from the command line, and may be anywhere."""
    declared = Location(repository.shown(path if Path(path).is_file() else str(Path(path, "Chart.yaml"))))
    name = ":".join(filter(None, (repository.name_of(path), environment))).removeprefix(".:")
    render = partial(_render, renderer, path, helm, is_named)
    return Target(name, "helm", declared, repository, render, environment)


def _render(renderer: Renderer, path: str, helm: HelmOptions, is_named: bool, target: Target) -> None:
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
    release = Release(
        helm.release or "release",
        helm.namespace or "",
        values,
        [("set", setting) for setting in helm.settings],
        written_in=[Span(file) for file in reversed(shown) if Path(file).is_file()],
        is_needed_whole=is_named,
        values_names=shown,
    )
    chart = load_chart(renderer, repository, repository.resolve(path, "."))
    render_release(renderer, chart, release, target.declared, outcome)


def _named_values(name: str) -> bytes:
    """As for helm, it may be a pipe or an address."""
    try:
        if name.startswith(("https://", "http://")):
            return download(name)
        return read_bytes("/dev/stdin" if name == "-" else name)
    except (OSError, ReadError) as error:
        reason = f"cannot open {name}: {getattr(error, 'strerror', error)}"
        raise CannotRender(reason, "mend the name") from error
