"""Account for each definition of the census: it is checked, or has a gap with a cause and a remedy."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import chain
from pathlib import Path

from cronproof.inputs.census import Definition
from cronproof.inputs.objects import SourcedObject, objects_of
from cronproof.inputs.origins.files import real_path, text_of
from cronproof.inputs.origins.helm import HelmOrigin
from cronproof.inputs.origins.kustomize import KustomizeOrigin
from cronproof.inputs.origins.location import Origin, Span
from cronproof.inputs.reading.stream import BrokenDocument
from cronproof.inputs.rendering.actions import is_helper
from cronproof.inputs.rendering.chart import Chart, load_chart
from cronproof.inputs.rendering.release import Release
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.repository import CannotRender, Repository, folders_above, is_within
from cronproof.inputs.source import Gap, Source, Unit
from cronproof.inputs.targets.environments import is_example, is_local, is_production
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.targets.reach import is_uncalled, reach_of
from cronproof.inputs.targets.target import Target
from cronproof.inputs.untyped import searchable_text, text_at
from cronproof.inputs.walk import MANIFEST_SUFFIXES
from cronproof.model.objects import holds_cronjob, is_cronjob

_RENDER_IT = (
    "render it into a file, and name that under `targets` in .cronproof.yaml with `replaces`; or exclude it"
)
_LANGUAGES = {".jsonnet": "Jsonnet", ".libsonnet": "Jsonnet", ".cue": "CUE", ".dhall": "Dhall", ".nix": "Nix"}
_DEPLOYS_MORE = re.compile(r"^kind: *Application|kustomize\.toolkit\.fluxcd\.io/v", re.MULTILINE)
_NAME = re.compile(r"""\bname["']?\s*[:=]\s*(.+)""")


class Accounts:
    def __init__(self, file_index: FileIndex, targets: Sequence[Target], files: Sequence[Source]) -> None:
        """`files` are those that are to be read one by one."""
        self._index, self._targets = file_index, list(targets)
        unfinished = {
            path for each in targets if each.failure or each.outcome.gaps for path in each.outcome.inputs
        }
        file_index.definitions += (
            each._replace(form="values") for each in file_index.hints if real_path(each.file) in unfinished
        )
        _recall_retired(file_index, targets)
        self._by_path: dict[str, list[Definition]] = defaultdict(list)
        real = {file: os.path.realpath(file) for file in {each.file for each in file_index.definitions}}
        for definition in file_index.definitions:
            self._by_path[real[definition.file]].append(definition)
        self._open = set(file_index.definitions)  # not accounted for yet
        self._failures: dict[Definition, CannotRender] = {}
        self._charts = tuple(map(os.path.realpath, file_index.charts))
        self._read_by_charts: set[str] = set()
        for target in targets:
            self._settle(target)
        self._forget_charts_values()
        self._in_no_target = frozenset(self._open)
        self.files = [each for each in files if each.file not in self._read_by_charts]
        for source in (each for each in self.files if each.file in real):
            self._settle_file(source, self._by_path[real[source.file]])

    def _settle(self, target: Target) -> None:
        outcome = target.outcome
        self._open.difference_update(self._within(target.replaces) if target.replaces else ())
        if target.failure:
            return
        if target.origin == "other":
            self._open.difference_update(self._at(*target.switched_on[:2]) if target.switched_on else ())
            self._settle_by_line(target)
        else:
            for path in outcome.manifests & self._by_path.keys():
                self._settle_file(Source(self._by_path[path][0].file, "file"), self._by_path[path])
        origins = [origin for source in outcome.sources for origin in _helm_origins(source.origin)]
        for origin in (each for each in origins if each.defined_at is not None):
            self._settle_template(origin)
        if (outcome.releases or origins) and not outcome.gaps:
            spans = {span for each in origins for span in each.values}
            spans.update(span for _, release in outcome.releases for span in release.written_in)
            self._forget(
                each for each in self._in_spans([*spans, *_declaration(target)]) if each.form == "values"
            )

    def _settle_file(self, source: Source, definitions: list[Definition]) -> None:
        """The linter sees those that are objects, and reports those whose document it cannot read."""
        self._open.difference_update(each for each in definitions if each.form == "manifest")
        if inner := [each for each in definitions if each in self._open]:
            for document in source.documents():
                data, last = document.data, document.first_line + len(document.lines)
                is_seen = (isinstance(data, dict) and is_cronjob(data)) or holds_cronjob(data)
                for each in (each for each in inner if document.first_line <= each.line < last):
                    if is_seen or (isinstance(document, BrokenDocument) and each.form != "values"):
                        self._open.discard(each)

    def _settle_by_line(self, target: Target) -> None:
        for sourced in objects_of([Unit("", "other", target.outcome.sources)], holding_cronjobs=True):
            if isinstance(sourced, SourcedObject) and is_cronjob(sourced.manifest):
                self._open.difference_update(self._at(*sourced.locations(())[0][:2]))

    def _settle_template(self, origin: HelmOrigin) -> None:
        if origin.defined_at:
            own = self._by_path.get(real_path(origin.paths.get(origin.template, "")), ())
            self._open.difference_update(each for each in own if each.line in origin.defined_at)
            return
        if called := [each for each in self._in_spans(origin.parts()) if each.form == "manifest"]:
            self._open.difference_update(called)
            return
        # Its template spells out none, so a template with a computed name, a chart's file or the values do.
        files = [file for name, file in origin.paths.items() if is_helper(name) or "templates/" not in name]
        inner = [
            each for each in self._in_spans([*map(Span, files), *origin.values]) if each.form != "values"
        ]
        self._open.difference_update(inner)
        self._read_by_charts.update(each.file for each in inner if "{{" in text_of(each.file).text)

    def _forget_charts_values(self) -> None:
        """Those of a local chart only ask for what its templates define."""
        own = (each for each in self._within(self._charts) if not each.file.endswith(".gotmpl"))  # Helmfile's
        self._forget(each for each in own if each.form == "values")

    def _forget(self, definitions: Iterable[Definition]) -> None:
        if gone := set(definitions) & self._open:
            self._open -= gone
            self._index.definitions = [each for each in self._index.definitions if each not in gone]

    def switched_off(self, renderer: Renderer) -> Iterator[tuple[Target, Chart, Release, Definition]]:
        """Each definition that its chart renders without, with the release nearest to production."""
        works = [each for each in self._targets if not each.failure]
        works.sort(key=lambda each: not is_production(each.name))
        for definition in sorted(self._open):
            path = os.path.realpath(definition.file)
            if not self._index.is_chart_template(path):
                continue
            above = {path, *folders_above(path)}
            readers = (each for each in works if not above.isdisjoint(each.outcome.inputs))
            for target, chart, release in chain.from_iterable(
                _releases(each, path, renderer) for each in readers
            ):
                if path in map(real_path, chart.paths.values()):
                    self._open.discard(definition)
                    yield target, chart, release, definition
                    break

    def add_switched_on(self, targets: Sequence[Target]) -> Iterator[Target]:
        """Those that did give their CronJob."""
        for target in targets:
            origins = (origin for source in target.outcome.sources for origin in _helm_origins(source.origin))
            if not target.failure and any(origin.defined_at is not None for origin in origins):
                self._targets.append(target)
                yield target
                continue
            reason = "no values switch it on"
            reason += f", and when it is forced on, {target.failure}" if target.failure else ""
            remedy = "add a values file that switches it on, such as ci/cronjob-values.yaml; or exclude it"
            for definition in self._at(*target.declared[:2]):
                self._open.add(definition)
                self._failures[definition] = CannotRender(reason, remedy)

    def gaps_of_targets(self) -> dict[Target, list[Gap]]:
        return {target: list(dict.fromkeys(self._gaps_of(target))) for target in self._targets}

    def _gaps_of(self, target: Target) -> Iterator[Gap]:
        for failure in filter(None, (target.failure, *target.outcome.gaps)):
            yield from self._gaps(target, failure)

    def _gaps(self, target: Target, failure: CannotRender) -> Iterator[Gap]:
        """A failure counts if a CronJob is within its reach. Otherwise it is none of our business."""
        at, reason = failure.at or target.declared[:2], str(failure)
        is_whole = failure is target.failure
        paths = reach_of(target.outcome.inputs, target.repository) if is_whole else target.outcome.inputs
        reach = self._called_within(paths) + self._in_spans(_declaration(target))
        if failure.at and failure.kind != "broken" and not is_whole:
            reach = self._at(*failure.at) or reach
        unchecked = sorted((self._open - self._failures.keys()).intersection(reach))
        self._open.difference_update(unchecked)
        is_configured = not (target.parent or target.subject)
        is_asked = target.names_cronjob or failure.kind == "unchecked" or (is_whole and is_configured)
        holds = unchecked or is_asked or (is_whole and reach)
        if failure.kind == "environment":
            yield Gap(*at, reason, failure.remedy, "environment")
        elif failure.kind == "broken" and not unchecked and self._is_only_for_trying_out(target):
            yield Gap(*at, reason, failure.remedy, "unseen")
        elif failure.kind == "broken":
            below = {path for each in target.tree() for path in each.outcome.inputs}
            if (
                holds
                or reach
                or self._called_within(below)
                or "cronjob" in reason.lower()
                or _deploys_more(target, paths)
            ):
                if self._is_unused(target, paths, reach):
                    yield Gap(*at, f"nothing here deploys it, and {reason}", failure.remedy, "unseen")
                else:
                    yield Gap(*at, reason, failure.remedy, "broken")
            elif self._within(paths):  # only a library's, which it does not seem to call
                yield Gap(*at, reason, failure.remedy, "unseen")
        elif unchecked:
            reason = f"{target.name} was not rendered, as {reason}"
            yield from (self._gap(each, reason, failure.remedy) for each in unchecked)
        else:
            yield Gap(*at, reason, failure.remedy, "unchecked" if holds else "unseen")

    def _is_only_for_trying_out(self, target: Target) -> bool:
        """A laptop's values and examples are often left to be completed. The chart works with others."""
        is_guess = target.values_file and not target.parent and target.subject
        is_trial = is_guess and (
            is_local(target.environment) or is_example(target.values_file, target.subject)
        )
        return bool(is_trial) and any(
            each.subject == target.subject and not each.failure for each in self._targets
        )

    def _is_unused(self, target: Target, paths: set[str], reach: list[Definition]) -> bool:
        """Whether it is a kustomization that was only found, where Argo CD or Flux say what is deployed."""
        if target.origin != "kustomize" or not target.subject:
            return False
        deployers = [each for each in self._targets if each.parent]
        deployed = {path for each in deployers if not each.failure for path in each.outcome.manifests}
        answered = self._within(path for each in deployers for path in each.outcome.inputs if each.failure)
        names = map(target.repository.name_of, deployed)
        declaring = [path for path in paths if _DEPLOYS_MORE.search(text_of(path).text)]
        return (
            bool(deployed)
            and self._in_no_target.difference(answered).isdisjoint(reach)
            # Production is often deployed from elsewhere, and so is a bootstrap of deployers.
            and (not is_production(target.name) or any(map(is_production, names)))
            and (not declaring or not deployed.isdisjoint(declaring))
            and not any(fnmatchcase(target.name, f"*{each}") for each in self._index.scripts.kustomizations)
            # An ApplicationSet that was not worked out may deploy any folder.
            and not any(each.outcome.gaps for each in deployers if each.identity[0] == "ApplicationSet")
        )

    def unreached(self, repository: Repository, *, is_named: bool = False) -> Iterator[Unit]:
        """A unit for each file with definitions that no target accounts for.

        Where one target `is_named`, what else lies in its folder is not asked for, and is not counted.
        """
        if is_named:
            self._forget(self._open - self._failures.keys())
        for path, definitions in self._by_path.items():
            if gaps := [self._gap(each, *self._cause_of(each)) for each in definitions if each in self._open]:
                yield Unit(repository.name_of(path), "other", (), gaps, inputs=frozenset([path]))

    def _cause_of(self, definition: Definition) -> tuple[str, str]:
        file, suffix = definition.file, Path(definition.file).suffix
        if failure := self._failures.get(definition):
            return str(failure), failure.remedy
        if self._index.is_chart_template(file):
            return "no chart here renders its template", "add a chart that uses it, or exclude it"
        if definition.form == "values":
            remedy = (
                "name the chart with these values under `targets` in .cronproof.yaml, or exclude the file"
            )
            return "these values ask a chart for it, and no chart that could be rendered reads them", remedy
        if re.search(r"\bcreate\s+cronjob\s", text_of(file).text.split("\n")[: definition.line][-1]):
            remedy = "write it as a manifest, with `--dry-run=client -o yaml`; or exclude it"
            return "a command creates it", remedy
        if not file.lower().endswith(MANIFEST_SUFFIXES):
            language = _LANGUAGES.get(suffix) or f"{suffix or Path(file).name} files"
            return f"cronproof does not run {language}", _RENDER_IT
        documents = (each for each in Source(file, "file").documents() if each.first_line <= definition.line)
        kind = text_at([None, *(each.data for each in documents)][-1], "kind")
        holder = f"an object of kind {kind}" if kind else "other settings"
        return f"it is inside {holder}, from which some tool makes it", _RENDER_IT

    def _gap(self, definition: Definition, reason: str, remedy: str) -> Gap:
        """A baseline knows it by the first name that follows it."""
        following = "\n".join(text_of(definition.file).lines[definition.line - 1 :][:12])
        name = match[1].strip("\"', ")[:80] if (match := _NAME.search(following)) else "CronJob"
        return Gap(definition.file, definition.line, reason, remedy, "unchecked", name)

    def _within(self, paths: Iterable[str]) -> list[Definition]:
        """In these files and folders."""
        wanted = set(paths)
        return [
            each
            for path, definitions in self._by_path.items()
            if path in wanted or not wanted.isdisjoint(folders_above(path))
            for each in definitions
        ]

    def _called_within(self, paths: set[str]) -> list[Definition]:
        """Less what a library offers and its user does not take. If no chart takes it, it is still open."""
        return [each for each in self._within(paths) if each in self._open or not is_uncalled(each, paths)]

    def _in_spans(self, spans: Iterable[Span]) -> list[Definition]:
        return [
            each
            for span in spans
            for each in self._by_path.get(real_path(span.file), ())
            if span.holds(each.line)
        ]

    def _at(self, file: str, line: int) -> list[Definition]:
        """The first definition from that line on, or else the last before it."""
        definitions = sorted(self._by_path.get(real_path(file), ()))
        return [each for each in definitions if each.line >= line][:1] or definitions[-1:]


def _recall_retired(file_index: FileIndex, targets: Sequence[Target]) -> None:
    """A folder such as `old/` is in use if a target reaches it, even one that could not be rendered."""
    if not (retired := [each for each in file_index.set_aside if each.file in file_index.retired]):
        return
    failed = {
        path for each in targets if each.failure for path in reach_of(each.outcome.inputs, each.repository)
    }
    with_gaps = {path for each in targets if each.outcome.gaps for path in each.outcome.inputs}
    for definition in retired:
        places = {path := real_path(definition.file), *folders_above(path)}
        if places & failed or (places & with_gaps and definition.form != "manifest"):
            file_index.set_aside.remove(definition)
            file_index.definitions.append(definition)


def _helm_origins(origin: Origin | str | None) -> Iterator[HelmOrigin]:
    if isinstance(origin, HelmOrigin):
        yield origin
    elif isinstance(origin, KustomizeOrigin):
        yield from (inner for _, each in origin.made_from for inner in _helm_origins(each))


def _releases(target: Target, template: str, renderer: Renderer) -> Iterator[tuple[Target, Chart, Release]]:
    """A kustomization keeps no record of its charts' releases, so there the chart's defaults serve."""
    yield from ((target, *each) for each in target.outcome.releases)
    for folder in sorted(each for each in target.outcome.inputs if is_within(template, each)):
        with suppress(CannotRender, OSError):
            yield target, load_chart(renderer, target.repository, folder), Release()


def _declaration(target: Target) -> list[Span]:
    """The lines of the object that deploys it."""
    if not target.parent or FileIndex.is_chart_template(target.declared.file):
        return []
    file, line = target.declared[:2]
    edges = [number for number, text in enumerate(text_of(file).lines, 1) if text.startswith("---")]
    first = max((each for each in edges if each <= line), default=1)
    return [Span(file, first, *[each for each in edges if each > line][:1])]


def _deploys_more(target: Target, paths: Iterable[str]) -> bool:
    """Whether it declares Applications or Flux Kustomizations, behind which CronJobs may stand."""
    texts = [*map(searchable_text, target.deployer_texts), *(text_of(path).text for path in paths)]
    return any(map(_DEPLOYS_MORE.search, texts))
