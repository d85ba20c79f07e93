"""From an index of folders to units: the rendered targets, and the plain files that none of them uses."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path

from cronproof.inputs.options import LoadOptions
from cronproof.inputs.origins.files import real_path, text_of
from cronproof.inputs.origins.location import Location
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import Repository, is_within
from cronproof.inputs.source import Deployment, Gap, Source, Unit
from cronproof.inputs.targets import charts, configured, helmfile, overlays, unfilled
from cronproof.inputs.targets.accounts import Accounts
from cronproof.inputs.targets.choice import deployed
from cronproof.inputs.targets.environments import may_be_production
from cronproof.inputs.targets.expansion import Expansion
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.targets.target import Target
from cronproof.inputs.targets.templates import found_in as text_templates
from cronproof.inputs.unrendered import FILLED_IN_BY_HAND
from cronproof.inputs.untyped import bytes_of
from cronproof.support.errors import CronproofError

_MANIFEST = re.compile(r"""^["']?(?:kind|apiVersion)["']?\s*:|"apiVersion"|jobTemplate|\A\Z""", re.MULTILINE)


def _terraform_modules(file_index: FileIndex, renderer: Renderer, repository: Repository) -> Iterator[Target]:
    if any(file.endswith((".tf", ".tofu")) for file in file_index.others):
        from cronproof.inputs.targets import terraform

        yield from terraform.found_in(file_index, renderer, repository)


FINDERS: tuple[Callable[[FileIndex, Renderer, Repository], Iterator[Target]], ...] = (
    charts.found_in,
    overlays.found_in,
    text_templates,
    _terraform_modules,
    helmfile.found_in,
)


def named_units(path: str, options: LoadOptions, *, is_chart: bool) -> tuple[list[Unit], FileIndex]:
    """A chart or a kustomization that the user named, and what it deploys. Raises CronproofError."""
    repository, real = Repository.around(path, options.root, None), os.path.realpath(path)
    file_index = FileIndex(repository)
    if Path(path).is_dir() and options.discovers:
        file_index.add_folder(path, repository.name_of(real), options)
    with Renderer(options, file_index.scripts.written) as renderer:
        if is_chart:
            root = charts.chart_target(renderer, repository, real, options.helm, is_named=True)
        else:
            root = overlays.overlay_target(renderer, repository, real, is_named=True)
        Expansion(renderer).expand([root])
        if failure := root.failure or next(iter(root.outcome.gaps), None):
            raise CronproofError(f"{path} cannot be rendered: {failure}\nhelp: {failure.remedy}")
        targets = list(root.tree())
        accounts = Accounts(file_index, targets, ())
        if is_chart and not (options.helm.values or options.helm.settings):  # which would say what is wanted
            targets += _switched_on(accounts, renderer)
    units = _units(targets, accounts.gaps_of_targets(), file_index, is_discovered=False)
    return [*units, *accounts.unreached(repository, is_named=True)], file_index


def _switched_on(accounts: Accounts, renderer: Renderer) -> list[Target]:
    switched = [charts.switched_on_target(renderer, *each) for each in accounts.switched_off(renderer)]
    if not renderer.options.switches_on:
        return []
    Expansion(renderer, follows=False).expand(switched)
    return list(accounts.add_switched_on(switched))


def discovered_units(
    file_index: FileIndex, folders: Sequence[str], repository: Repository, options: LoadOptions
) -> tuple[list[Source], list[Unit]]:
    """The files to judge alone; the targets, and the definitions that none reaches. Raises CronproofError."""
    real_folders = [os.path.realpath(folder) for folder in folders]
    templates = tuple(os.path.normpath(f"{chart}/templates") + os.sep for chart in file_index.charts)
    with Renderer(options, file_index.scripts.written) as renderer:
        roots = list(configured.named_for(real_folders, renderer, repository))
        roots += (target for finder in FINDERS for target in finder(file_index, renderer, repository))
        roots += (
            _file_of_deployers(each, repository)
            for each in file_index.deployers
            if not each.file.startswith(templates)
        )
        targets = deployed(roots, Expansion(renderer))
        for target in targets:
            target.failure = unfilled.failure_of(target, _tokens_of(target, file_index))
        targets = _less_needless_defaults(targets)
        targets = [each for each in targets if each.parent or not (each.origin == "file" and each.subject)]
        files = list(_left_over(file_index, targets, templates))
        accounts = Accounts(file_index, targets, files)
        targets += _switched_on(accounts, renderer)
    units = _units(targets, accounts.gaps_of_targets(), file_index, is_discovered=True)
    return accounts.files, [*units, *accounts.unreached(repository)]


def _less_needless_defaults(targets: list[Target]) -> list[Target]:
    """A chart's defaults need not render alone, if an environment that may be production completes them.

    chart-testing's values say that the chart expects some, and excuse only a lack of values.
    """
    environments = [each for each in targets if each.values_file]
    tested = {each.subject for each in environments if is_within(each.values_file, f"{each.subject}/ci")}
    completed = {
        each.subject
        for each in environments
        if may_be_production(each.environment) and not is_within(each.values_file, f"{each.subject}/ci")
    }

    def is_needless(root: Target) -> bool:
        if root.values_file or not root.failure:
            return False
        return root.subject in completed or (root.subject in tested and root.failure.kind != "broken")

    return [each for each in targets if not is_needless(each.root)]


def _file_of_deployers(source: Source, repository: Repository) -> Target:
    def render(target: Target) -> None:
        target.outcome.inputs.add(target.subject)
        target.outcome.sources.append(source)

    path = os.path.realpath(source.file)
    target = Target(repository.name_of(path), "file", Location(source.file), repository, render, subject=path)
    target.deployer_texts = [bytes_of(path, source.file) if source.size < 2**20 else b" "]
    return target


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
    of_rendered_charts = tuple(
        prefix
        for chart, prefix in zip(file_index.charts, templates, strict=True)
        if not read.isdisjoint(
            (real := real_path(chart), str(Path(real).parent.parent))
        )  # or its parent chart
    )
    failed_templates = tuple(set(templates).difference(of_rendered_charts))
    rendered_folders = tuple(prefix.removesuffix(f"templates{os.sep}") for prefix in of_rendered_charts)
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


def _units(
    targets: list[Target], gaps: Mapping[Target, list[Gap]], file_index: FileIndex, *, is_discovered: bool
) -> list[Unit]:
    names = _unique_names(targets)
    units = []
    for target in targets:
        outcome, name = target.outcome, names[target]
        deployment = Deployment("", target.environment, is_discovered, tokens=_tokens_of(target, file_index))
        literal = FILLED_IN_BY_HAND if target.parent else ()
        sources = [
            each._replace(unit=name, deployment=deployment, literal=(*each.literal, *literal))
            for each in outcome.sources
        ]
        lineage, unset = list(target.lineage()), outcome.unset_variables
        inputs = frozenset(path for each in lineage for path in each.outcome.inputs)
        units.append(
            Unit(
                name,
                target.origin,
                sources,
                gaps[target],
                [] if target.failure or not sources else list(dict.fromkeys(outcome.stand_ins)),
                inputs,
                frozenset(path for each in lineage for path in each.outcome.unread) - inputs,
                [names.get(each, each.name) for each in lineage[1:]],
                target.switched_on,
                frozenset(path for each in lineage[1:] for path in each.outcome.listed) - outcome.inputs,
                Gap(*(unset.at or target.declared[:2]), str(unset), unset.remedy) if unset else None,
            )
        )
    return units


def _tokens_of(target: Target, file_index: FileIndex) -> frozenset[str]:
    """The placeholders that scripts replace in its files. A deployer reads git as it is."""
    files = chain(
        [target.declared.file], target.outcome.inputs, (each.file for each in target.outcome.sources)
    )
    return frozenset() if target.parent else file_index.scripts.tokens_in(files)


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
        each: bool(each.failure or each.outcome.gaps or (each.outcome.sources and not each.children))
        for each in targets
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
