"""Manifests that some tool fills in first: files of any suffix, Ansible's tasks and here-documents."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile, zip_longest
from typing import Any

from cronproof.inputs.census import Definition
from cronproof.inputs.origins.files import text_of
from cronproof.inputs.origins.location import Location
from cronproof.inputs.origins.marked import marks_in
from cronproof.inputs.reading.stream import BrokenDocument, pieces
from cronproof.inputs.rendering.outcome import Outcome
from cronproof.inputs.rendering.renderer import Renderer
from cronproof.inputs.rendering.text_template import fillings
from cronproof.inputs.rendering.unknowns import source_of, values_in
from cronproof.inputs.repository import OWN_RENDER, CannotRender, Repository
from cronproof.inputs.source import Source
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.targets.target import Target
from cronproof.inputs.walk import MANIFEST_SUFFIXES
from cronproof.model.objects import is_cronjob, objects_in
from cronproof.support.keypaths import mapping_at

MAX_TURNS = 32
MAX_TAGS = 3000
_OPENING = re.compile(r"\{[{%#]|<[%<]|[$%]\{")
_HERE_DOCUMENT = re.compile(
    r"""<<-? *(["']?)(\w+)\1[^\n]*\n(.{0,50000}?\n)[ \t]*\2$""", re.DOTALL | re.MULTILINE
)
_YTT_VALUE = re.compile(r"(?m)^[ -]*\w+: #@ ")
_TASK = re.compile(r" *(?:resource_)?definition: *(?:[|>][-+]?)? *")
_PROGRAM = re.compile(r"(?i)\.(?:tf|tofu|hcl|py|go|[jt]sx?|rb|java|kt|rs|cs|\w+sonnet|cue|dhall|nix|star)$")
_SHELL_VARIABLE = re.compile(r"(?<![\\$])\$([A-Za-z_]\w*)")


def found_in(file_index: FileIndex, renderer: Renderer, repository: Repository) -> Iterator[Target]:
    by_file = defaultdict[str, list[Definition]](list)
    candidates = {*file_index.others, *file_index.templates}
    for definition in file_index.definitions:
        if definition.form == "nested" or (definition.form != "values" and definition.file in candidates):
            by_file[definition.file].append(definition)
    # What looks like a chart's values may be the variables that a template loops over.
    settings = [
        (key[0], os.path.realpath(each.file))
        for each in file_index.definitions
        if each.form == "values" and (key := re.match(r"\w+_\w+", text_of(each.file).lines[each.line - 1]))
    ]
    charts = tuple("" if each == "." else each + os.sep for each in file_index.charts)
    for file, definitions in by_file.items():
        text = text_of(file).text
        is_helms = file_index.is_chart_template(file) or (file.startswith(charts) and ".Values" in text)
        if is_helms or _PROGRAM.search(file):
            continue
        if len(_OPENING.findall(text)) > MAX_TAGS:
            target = _target(file, "", repository)
            reason = f"it has more than the limit of {MAX_TAGS:,} tags"
            target.outcome.gaps.append(CannotRender(reason, OWN_RENDER, "unchecked"))
            yield from [] if file.lower().endswith(MANIFEST_SUFFIXES) else [target]
            continue
        for target in _targets(file, list(_templates_in(file, definitions)), repository):
            target.replaces = [
                path for key, path in settings if re.search(rf"\{{[{{%].{{0,200}}\b{key}\b", text)
            ]
            yield target


def _target(file: str, suffix: str, repository: Repository) -> Target:
    path = os.path.realpath(file)
    outcome = Outcome(inputs={path}, manifests={path})
    name = repository.name_of(path) + suffix
    return Target(name, "other", Location(file), repository, lambda _: None, subject=path, outcome=outcome)


def _templates_in(file: str, definitions: Sequence[Definition]) -> Iterator[tuple[str, int]]:
    """Each with its first line."""
    document = text_of(file)
    embedded = [each for each in _embedded(document.text, document.lines) if "CronJob" in each[0]]
    if embedded and not re.search(r"(?m)^kind: *[\"']?CronJob", _HERE_DOCUMENT.sub("", document.text)):
        yield from embedded
    elif not file.lower().endswith(MANIFEST_SUFFIXES):
        yield from [(document.text, 1)] * any(
            each.form == "manifest" or ".json" in file for each in definitions
        )
    elif _YTT_VALUE.search(document.text):  # which is sound YAML, with the value in a comment
        yield document.text, 1
    elif _OPENING.search(document.text) and any(
        isinstance(each, BrokenDocument) and "CronJob" in each.text
        for each in Source(file, "file").documents()
    ):
        gaps: list[CannotRender] = []
        objects = [
            each for text in islice(_fillings(document.text), 1) for each in _objects(text, (file, 1), gaps)
        ]
        yield from [(document.text, 1)] if objects and not gaps else []  # or else its syntax may be at fault


def _embedded(text: str, lines: Sequence[str]) -> Iterator[tuple[str, int]]:
    for match in _HERE_DOCUMENT.finditer(text) if "<<" in text else ():
        body = match[3] if match[1] else re.sub(r"\\([$`\\])", r"\1", _SHELL_VARIABLE.sub(r"${\1}", match[3]))
        yield _dedented(body.split("\n")), text.count("\n", 0, match.start(3)) + 1
    for number, line in enumerate(lines if "definition:" in text else (), 1):
        if _TASK.fullmatch(line):
            deeper = " " * (len(line) - len(line.lstrip()) + 1)
            inner = takewhile(lambda each: each.startswith(deeper) or not each.strip(), lines[number:])  # noqa: B023
            yield _dedented(list(inner)), number + 1


def _dedented(lines: list[str]) -> str:
    kind = next((each for each in lines if re.match(r"\s*(?:apiVersion|kind):", each)), "")
    indent = kind[: len(kind) - len(kind.lstrip())]
    return "\n".join(each.removeprefix(indent) for each in lines)


def _targets(file: str, templates: list[tuple[str, int]], repository: Repository) -> Iterator[Target]:
    """One for the first branch of each condition, and more for CronJobs that differ in other branches."""
    seen = set[object]()
    for turn, texts in enumerate(zip_longest(*(_fillings(text) for text, _ in templates))):
        target = _target(file, f" (branch {turn + 1})" * bool(turn), repository)
        outcome, gaps, is_new = target.outcome, list[CannotRender](), not turn
        for filling, (_, first_line) in zip(texts, templates, strict=True):
            for manifest in _objects(filling, (file, first_line), gaps) if filling else ():
                source = source_of(manifest, (file, first_line))
                if source.text not in seen or not is_cronjob(manifest):
                    outcome.sources.append(source)
                    is_new |= is_cronjob(manifest)
                    seen.add(source.text)
        if turn == MAX_TURNS:
            gaps.append(CannotRender(f"it has more than {MAX_TURNS} ways to branch", OWN_RENDER, "unchecked"))
        outcome.gaps += [each for each in gaps if each.at not in seen]
        seen.update(each.at for each in gaps)
        yield from [target] if is_new or outcome.gaps else []


def _fillings(text: str) -> Iterator[tuple[str, list[int]]]:
    with suppress(RecursionError):  # its CronJob is then unchecked
        yield from islice(fillings(text), MAX_TURNS + 1)


def _objects(filling: tuple[str, list[int]], at: tuple[str, int], gaps: list[CannotRender]) -> Iterator[Any]:
    text, lines = filling
    for piece, first in pieces(text, 0):

        def mark(line: int, first: int = first - 1) -> tuple[str, int]:
            return at[0], at[1] + lines[min(first + line, len(lines) - 1)]

        try:
            for value in values_in(piece, mark):
                yield from (each for _, each in objects_in(mapping_at(value)) if marks_in(each))
        except CannotRender as error:
            kind = re.search(r"kind\W+CronJob", piece)
            at_kind = mark(piece.count("\n", 0, kind.start())) if kind else None
            reason = f"{error} (line {error.at[1]})" if error.at else str(error)
            gaps += [CannotRender(reason, error.remedy, "unchecked", at_kind)] if kind else []
