"""A chart's environment files, recognised by their keys wherever they lie."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from cronproof.inputs.origins.files import text_of
from cronproof.inputs.rendering.actions import VALUE, path_of
from cronproof.inputs.rendering.chart import Chart
from cronproof.inputs.repository import is_within
from cronproof.inputs.targets.file_index import FileIndex
from cronproof.inputs.untyped import searchable_text

_Keys = set[tuple[str, ...]]

# Helm's and chart-testing's own conventions, which need no other evidence.
_CONVENTIONAL = re.compile(r"values[-._](?!schema\.)[^/]+\.ya?ml|ci/[^/]+-values\.ya?ml")
_NO_VALUES = re.compile(
    r"(?:^|/)(?:templates|crds|\.github)/|(?:^|/)(?:Chart|requirements|\.[^/]*|helmfile[^/]*|(?:docker-)?compose[^/]*)\.ya?ml$"
)
_OBJECT = re.compile(r"^apiVersion:", re.MULTILINE)
_KEY = re.compile(r"""^( *)["']?([\w][-\w./]*)["']?:(?:\s|$)""", re.MULTILINE)
_PRODUCTION = re.compile(r"(?i)(?<!non[-_])(?<!pre[-_])(?<![a-z])(?:prod|production|prd|live)(?![a-z])")
_ENVIRONMENT_WORD = re.compile(
    r"(?i)values|(?<![a-z])(?:env|prod|prd|live|stag|dev|uat|qa|test|sandbox|helm)"
)
_SHARED = re.compile(r"(?:^|[-/])(?:common|base|shared|globals?|defaults?)$")
_FILLER = re.compile(r"(?i)(?:^|[-._])values?(?:[-._]|$)")
_LEAST_KNOWN_INSIDE, _LEAST_KNOWN_OUTSIDE = 0.5, 0.7  # of a file's keys, in the chart's folder and elsewhere


def is_production(environment: str) -> bool:
    return bool(_PRODUCTION.search(environment))


def environments_of(charts: Mapping[str, Chart], file_index: FileIndex) -> dict[str, dict[str, list[str]]]:
    """For each chart's folder: its environments by name, each with its files, the winning one last."""
    files: dict[str, dict[str, str]] = {folder: {} for folder in charts}
    known = {folder: _keys_known_to(chart) for folder, chart in charts.items()}
    homes = sorted(map(os.path.realpath, file_index.charts), key=len, reverse=True)
    candidates = (each.file for each in file_index.files if each.file.endswith("ml") and not each.error)
    for file in candidates if charts else ():
        path = os.path.join(os.path.realpath(Path(file).parent), Path(file).name)  # noqa: PTH118
        home = next((folder for folder in homes if is_within(path, folder)), "")
        if owner := _inside(file, path, home, charts, known) if home else _outside(file, path, charts, known):
            files[owner].setdefault(os.path.realpath(path), path)  # a link to another counts once
    return {folder: _layered(_named(folder, sorted(own.values()))) for folder, own in files.items()}


def _inside(file: str, path: str, home: str, charts: Mapping[str, Chart], known: Mapping[str, _Keys]) -> str:
    name = Path(path).relative_to(home).as_posix()
    if home not in charts or name == "values.yaml" or _NO_VALUES.search(name):
        return ""
    if _CONVENTIONAL.fullmatch(name):
        return home
    if name in charts[home].files and not _ENVIRONMENT_WORD.search(name):
        return ""  # a template may read it
    return home if _share_known(_keys_of_file(file), known[home]) >= _LEAST_KNOWN_INSIDE else ""


def _outside(file: str, path: str, charts: Mapping[str, Chart], known: Mapping[str, _Keys]) -> str:
    """The chart that knows most of its keys; of equals, the one that its path names, and then the nearest."""
    if _NO_VALUES.search(file) or not (keys := _keys_of_file(file)):
        return ""
    if len(keys) < 3 and not _ENVIRONMENT_WORD.search(file):
        return ""
    scores = {
        folder: (
            share,
            bool(re.search(rf"(?<![a-z]){re.escape(Path(folder).name)}(?![a-z])", file)),
            len(os.path.commonpath([path, folder])),
        )
        for folder in charts
        if (share := _share_known(keys, known[folder])) >= _LEAST_KNOWN_OUTSIDE
    }
    ranked = sorted(scores, key=lambda folder: (scores[folder][1], scores[folder]), reverse=True)
    is_tied = len(ranked) > 1 and scores[ranked[0]] == scores[ranked[1]]
    return ranked[0] if ranked and not is_tied else ""


def _keys_of_file(file: str) -> _Keys:
    text = text_of(file).text
    return set() if _OBJECT.search(text) else set(_keys_in(text.partition("\nsops:")[0]))


def _keys_in(text: str) -> Iterator[tuple[str, ...]]:
    """Those of the first two levels. The text is not parsed, so that a broken file is recognised too."""
    top, inner = "", 0
    for indent, key in _KEY.findall(text):
        if not indent:
            top, inner = key, 0
            yield (key,)
        elif len(indent) == (inner := inner or len(indent)):
            yield top, key


def _keys_known_to(chart: Chart) -> _Keys:
    keys = set(_keys_in(searchable_text(chart.files.get("values.yaml", b""))))
    for name, data in chart.files.items():
        if name.startswith("templates/"):
            paths = [path_of(dotted) for dotted in set(VALUE.findall(data))]
            keys.update(path[:length] for path in paths for length in (1, 2))
            keys.update((path[0], "*") for path in paths if len(path) == 1)  # it is read whole
    subcharts = [alias.split("/")[1] for alias in chart.aliases]
    return keys | {key for name in ("global", *subcharts) for key in ((name,), (name, "*"))}


def _share_known(keys: _Keys, known: _Keys) -> float:
    """The lower of the shares at the top level and at both levels."""
    top = [key in known for key in keys if len(key) == 1]
    both = [key in known or (key[0], "*") in known for key in keys]
    return min(sum(top) / len(top), sum(both) / len(both)) if top else 0


def _named(folder: str, paths: list[str]) -> dict[str, str]:
    """By the file's name less the word "values", with as many of the folders above it as it takes."""

    def spellings(path: str) -> list[str]:
        stem = _FILLER.sub("-", Path(path).stem).strip("-")
        parts = [*Path(os.path.relpath(path, folder)).parent.parts, stem]
        parts = [part for part in parts if part not in ("", "..", Path(folder).name)] or ["values"]
        return [
            *("/".join(parts[-length:]) for length in range(1, len(parts) + 1)),
            os.path.relpath(path, folder),
        ]

    options = {path: spellings(path) for path in paths}
    return {
        next(
            name for name in own if name == own[-1] or sum(name in each for each in options.values()) == 1
        ): path
        for path, own in options.items()
    }


def _layered(files: dict[str, str]) -> dict[str, list[str]]:
    """A file such as `common.yaml` lies beneath the others of its folder, or of the folders below it."""
    shared = [path for name, path in files.items() if _SHARED.search(name)]
    own = {name: path for name, path in files.items() if path not in shared} or files
    return {
        name: [*(each for each in shared if each != path and is_within(path, str(Path(each).parent))), path]
        for name, path in own.items()
    }
