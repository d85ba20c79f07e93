"""From an index of folders to units: the rendered targets, and the plain files that none of them uses."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from cronproof.inputs.options import LoadOptions
from cronproof.inputs.origins.files import text_of
from cronproof.inputs.origins.kustomize import KustomizeOrigin
from cronproof.inputs.origins.location import Location
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import Repository
from cronproof.inputs.source import Deployment, Gap, Source, Unit
from cronproof.inputs.targets import charts, configured, overlays, unsupported
from cronproof.inputs.targets.choice import deployed
from cronproof.inputs.targets.expansion import Expansion
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import bytes_of
from cronproof.inputs.walk import kustomization_in
from cronproof.support.errors import CronproofError

_MANIFEST = re.compile(r"""^["']?(?:kind|apiVersion)["']?\s*:|"apiVersion"|jobTemplate|\A\Z""", re.MULTILINE)
_CRONJOB_TEMPLATE = re.compile(r"""(?m)^kind: *["']?CronJob\b""")

FINDERS: tuple[Callable[[FileIndex, Renderer, Repository], Iterator[Target]], ...] = (
    charts.found_in,
    overlays.found_in,
    unsupported.found_in,
)


def named_units(path: str, options: LoadOptions, *, is_chart: bool) -> list[Unit]:
    """A chart or a kustomization that the user named, and what it deploys. Raises CronproofError."""
    repository, real = Repository.around(path, options.root, None), os.path.realpath(path)
    with Renderer(options) as renderer:
        if is_chart:
            root = charts.chart_target(renderer, repository, real, options.helm, is_named=True)
        else:
            root = overlays.overlay_target(renderer, repository, real, is_named=True)
        Expansion(renderer).expand([root])
    _check_rendered([root], path, is_whole=True)
    return _units(list(root.tree()), is_discovered=False)


def discovered_units(
    file_index: FileIndex, folders: Sequence[str], repository: Repository, options: LoadOptions
) -> tuple[list[Source], list[Unit]]:
    """The files to judge alone, and the targets. Raises CronproofError."""
    real_folders = [os.path.realpath(folder) for folder in folders]
    templates = tuple(os.path.normpath(f"{chart}/templates") + os.sep for chart in file_index.charts)
    with Renderer(options) as renderer:
        roots = list(configured.named_for(real_folders, renderer, repository))
        roots += (target for finder in FINDERS for target in finder(file_index, renderer, repository))
        roots += (
            _file_of_deployers(each, repository)
            for each in file_index.deployers
            if not each.file.startswith(templates)
        )
        targets = _less_needless_defaults(deployed(roots, Expansion(renderer)))
    for folder, real in () if options.is_implied else zip(folders, real_folders, strict=True):
        subjects = (real, str(Path(real, kustomization_in(real) or "")))
        _check_rendered([each for each in targets if each.subject in subjects], folder, is_whole=False)
    targets = [each for each in targets if each.parent or not (each.origin == "file" and each.subject)]
    return list(_left_over(file_index, targets, templates)), [
        *_units(targets, is_discovered=True),
        *_switched_off(file_index, targets, templates),
    ]


def _less_needless_defaults(targets: list[Target]) -> list[Target]:
    """A chart's defaults count until a real environment renders. If only test values do, they may fail."""
    works = [each for each in targets if each.values_file and not each.failure]
    tested = {each.subject for each in works}
    deployed = {each.subject for each in works if Path(each.values_file).parent.name != "ci"}

    def is_needless(root: Target) -> bool:
        return not root.values_file and root.subject in (tested if root.failure else deployed)

    return [each for each in targets if not is_needless(each.root)]


def _check_rendered(targets: list[Target], path: str, *, is_whole: bool) -> None:
    """What the user named must not pass unseen."""
    failures = [
        each.failure or (each.outcome.gaps[0] if is_whole and each.outcome.gaps else None) for each in targets
    ]
    if failures and all(failures) and (failure := failures[0]):
        raise CronproofError(f"{path} cannot be rendered: {failure}\nhelp: {failure.remedy}")


def _file_of_deployers(source: Source, repository: Repository) -> Target:
    def render(content: Source, target: Target) -> None:
        target.outcome.inputs.add(target.subject)
        target.outcome.sources.append(content)

    path = os.path.realpath(source.file)
    texts = [bytes_of(path, source.file) if source.size < 2**20 else b" "]
    return Target(
        repository.name_of(path),
        "file",
        Location(source.file),
        repository,
        partial(render, source),
        subject=path,
        deployer_texts=texts,
    )


def _inputs(targets: list[Target], *, failed: bool) -> set[str]:
    return {path for each in targets if bool(each.failure) == failed for path in each.outcome.inputs}


def _left_over(file_index: FileIndex, targets: list[Target], templates: tuple[str, ...]) -> Iterator[Source]:
    used = {
        path
        for each in targets
        if not each.failure or each.origin == "other"
        for path in each.outcome.manifests
    }
    unfinished, read = _inputs(targets, failed=True), _inputs(targets, failed=False)
    failed_templates = tuple(
        prefix
        for chart, prefix in zip(file_index.charts, templates, strict=True)
        if read.isdisjoint(
            (real := os.path.realpath(chart), str(Path(real).parent.parent))
        )  # or its parent chart
    )
    chart_folders = tuple(prefix.removesuffix(f"templates{os.sep}") for prefix in templates)
    rendered_folders = tuple(
        folder
        for folder, prefix in zip(chart_folders, templates, strict=True)
        if prefix not in failed_templates
    )
    for source in file_index.files:
        if source.file.startswith(templates):
            # Of a chart that did not render, the templates that are plain YAML can still be checked.
            if source.file.startswith(failed_templates) and "{{" not in text_of(source.file).text:
                yield source
        elif source.file.startswith(rendered_folders) and not (
            source.error or _MANIFEST.search(text_of(source.file).text)
        ):
            continue  # values, dashboards and the like, which helm has read if they matter
        elif not (used or unfinished) or (path := os.path.realpath(source.file)) not in used:
            is_partial = bool(unfinished) and path in unfinished
            yield source._replace(deployment=source.deployment._replace(is_partial=is_partial))


def _switched_off(file_index: FileIndex, targets: list[Target], templates: tuple[str, ...]) -> Iterator[Unit]:
    """The CronJob templates of which no target made anything."""
    sources = [source for each in targets for source in each.outcome.sources if source.may_hold_cronjob]
    made = {source.file for source in sources}
    made.update(*(each.origin.traced_files() for each in sources if isinstance(each.origin, KustomizeOrigin)))
    works = _inputs(targets, failed=False) - _inputs(targets, failed=True)
    rendered = tuple(
        prefix
        for chart, prefix in zip(file_index.charts, templates, strict=True)
        if os.path.realpath(chart) in works
    )
    for source in file_index.files:
        is_idle = (
            source.file.startswith(rendered) and source.file not in made and Path(source.file).name[0] != "_"
        )
        if is_idle and (kind := _CRONJOB_TEMPLATE.search(text := text_of(source.file).text)):
            at, inputs = (
                (source.file, text.count("\n", 0, kind.start()) + 1),
                frozenset([os.path.realpath(source.file)]),
            )
            yield Unit(source.target_name, "helm", (), inputs=inputs, switched_off=at)


def _units(targets: list[Target], *, is_discovered: bool) -> list[Unit]:
    names = _unique_names(targets)
    units = []
    for target in targets:
        outcome, name, declared = target.outcome, names[target], target.declared
        failures = [*filter(None, [target.failure]), *outcome.gaps]
        gaps = dict.fromkeys(Gap(*declared[:2], str(each), each.remedy) for each in failures)
        sources = [
            each._replace(unit=name, deployment=Deployment("", target.environment, is_discovered))
            for each in outcome.sources
        ]
        lineage = list(target.lineage())
        units.append(
            Unit(
                name,
                target.origin,
                sources,
                list(gaps),
                [] if target.failure or not sources else list(dict.fromkeys(outcome.stand_ins)),
                frozenset(path for each in lineage for path in each.outcome.inputs),
                frozenset(path for each in lineage for path in each.outcome.unread),
                [names.get(each, each.name) for each in lineage[1:]],
            )
        )
    return units


def _unique_names(targets: list[Target]) -> dict[Target, str]:
    """A deployer's own name, after its environment. Where that is not enough, after where it comes from."""

    def spellings(target: Target) -> list[str]:
        if not target.parent:
            return [target.name]
        own, root = "/".join(filter(None, (target.environment, target.name))), target.root
        top = root.name.rpartition(".")[0] if root.origin == "file" else root.name
        kind, namespace = target.identity[0], target.namespace
        return [
            own,
            f"{top}/{target.name}",
            f"{top}/{namespace or target.parent.name}/{target.name}",
            f"{top}/{target.parent.name}/{kind}/{target.name}",
        ]

    # One that only deploys others seldom has anything to report, so it gives way to a namesake.
    is_leaf = {
        target: bool(
            target.failure or target.outcome.gaps or (target.outcome.sources and not target.children)
        )
        for target in targets
    }
    uses = Counter(name for target in targets if is_leaf[target] for name in set(spellings(target)))
    taken: Counter[str] = Counter()
    names = {}
    for target in sorted(targets, key=lambda each: not is_leaf[each]):
        options = spellings(target)
        name = next(
            (each for each in options if uses[each] <= is_leaf[target] and each not in taken), options[-1]
        )
        taken[name] += 1
        names[target] = name if taken[name] == 1 else f"{name}#{taken[name]}"
    return names
