"""A chart's release: its name and values."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from cronproof.inputs.census import asks_for_cronjob
from cronproof.inputs.origins.files import for_this_run
from cronproof.inputs.origins.helm import GUESSED_NAME
from cronproof.inputs.origins.location import Span
from cronproof.inputs.reading.stream import read_documents
from cronproof.inputs.rendering.actions import ValuesPath
from cronproof.inputs.rendering.chart import Chart
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import Data, as_json, merged, searchable_text


class Release(NamedTuple):
    name: str = GUESSED_NAME
    namespace: str = ""
    values: Sequence[bytes] = ()  # the later ones win
    settings: Sequence[tuple[str, str]] = ()  # such as ("set-string", "a.b=c")
    kube_version: str = ""
    api_versions: Sequence[str] = ()
    written_in: Sequence[Span] = ()  # where the user wrote those values, the winning ones first
    is_needed_whole: bool = False  # even if it holds no CronJob
    values_names: Sequence[str] = ()  # the user's files behind the first `values`, for helm's errors
    is_guess: bool = False  # a pipeline may give it more values, so those that are missing get stand-ins
    is_incomplete: bool = False  # whoever installs it is expected to fill in every blank
    is_forced: bool = False  # we switched something on, so the chart's own checks of its values do not count
    supplied: frozenset[str] = frozenset()  # the keys that some script of the repository gives with --set
    examples: Sequence[str] = ()  # values files that are named as such, and that nothing is known to deploy
    fixtures: Sequence[str] = ()  # likewise, those of the chart's own tests

    def with_values(self, values: Iterable[tuple[ValuesPath, Any]]) -> "Release":
        layer = values_from(values)
        return self._replace(values=[*self.values, as_json(layer).encode()]) if layer else self


def values_of(chart: Chart, release: Release) -> Data:
    """What the templates see, as far as it can be read. The settings count as text."""
    named = (name for name in chart.files if name.endswith("values.yaml"))
    defaults = values_from(
        (chart.scope_of(name), layer)
        for name in sorted(named, key=len, reverse=True)
        if re.fullmatch(r"(?:charts/[^/]+/)*values\.yaml", name)
        for layer in _layers(chart.files[name])
    )
    pairs = (pair.partition("=") for _, text in release.settings for pair in re.split(r"(?<!\\),", text))
    settings = values_from((key.split("."), value) for key, _, value in pairs)
    return merged(defaults, *(layer for data in release.values for layer in _layers(data)), settings)


@for_this_run
def _layers(data: bytes) -> list[Data]:
    return [each.data for each in read_documents(searchable_text(data)) if isinstance(each.data, dict)]


def values_from(settings: Iterable[tuple[Sequence[str], Any]]) -> Data:
    """Each value under its keys. The later ones win."""
    return merged(*(_nested(path, value) for path, value in settings))


def _nested(path: Sequence[str], value: Any) -> Any:
    return {path[0]: _nested(path[1:], value)} if path else value


def stand_ins_at(paths: Iterable[ValuesPath]) -> Data:
    """A key that has others below it is a mapping."""
    return values_from((path, STAND_IN) for path in sorted(paths, key=len))


def values_ask_for_cronjob(values: object) -> bool:
    if not (isinstance(values, dict) and re.search("(?i)cron|schedule", str(values))):  # dumping is slow
        return False
    import yaml

    return asks_for_cronjob(yaml.safe_dump(values))
