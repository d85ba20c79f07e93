"""Changed files that may feed a CronJob in a way that no render shows."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from cronproof.diff.changes import ChangedFiles
from cronproof.diff.model import ChangedFile, Omission, Side, Version
from cronproof.inputs.reading.text import read_bytes
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.rendering.unknowns import spelled, unknown
from cronproof.inputs.source import Unit
from cronproof.inputs.targets.environments import TIMING_KEY
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import as_json, searchable_text

_SETTINGS_FILE = re.compile(
    r"(?i)\.(?:ya?ml|json|toml|env|tf|tfvars|hcl|properties|ini|sh)\b|(?:^|/)Makefile$"
)
_ASSIGNMENT = re.compile(r"""([-\s]*+)(?:export |\{%-? set )?["']?([\w.-]++)["']?\s*[:?]?[:=](.*)""")
_CRON_EXPRESSION = re.compile(r"@(?:every|[a-z]+ly)\b|(?:[-\d*/,?]+ +){3}[-\w*/,?]+ +[-\w*/,?]")
_PLACEHOLDER = re.compile(r"\$\{\{?([^{}]+)\}|\{\{(.+?)\}\}")
_SET_FLAG = re.compile(r"""--set(?:-[a-z]+)?[ =]+((?:"[^"]*"|'[^']*'|[^\s"'])+)""")
_STATEMENT = ("{%", "<%", "%{")


class _Setting(NamedTuple):
    keys: tuple[str, ...]
    value: str

    @property
    def is_schedule(self) -> bool:
        return bool(
            re.search("(?i)cron|schedul", " ".join((*self.keys, self.value)))
            and _CRON_EXPRESSION.search(self.value[:500])
        )


def add_changed_files(side: Side, paths: Iterable[str], changed: ChangedFiles, units: Sequence[Unit]) -> None:
    """While the side's files are there. `paths` are those of the changed files that the user asked about."""
    inputs = {unit.name: unit.inputs for unit in units}
    read = {path for unit in units for path in unit.inputs}
    remote = set[str]()
    for unit in units:
        if unseen := [os.path.realpath(gap.file) for gap in unit.gaps if not gap.blocks]:
            remote.update(unseen, unit.inputs.difference(*(inputs.get(name, ()) for name in unit.ancestors)))
    stood_in = " ".join(name for unit in units for name in unit.stand_ins if "encrypted" in name)
    for path in paths:
        is_read = path in read or (
            path.endswith("/values.yaml") and Path(path).with_name("Chart.yaml").exists()
        )
        if is_read or _SETTINGS_FILE.search(changed.name_of(path)):
            is_encrypted = path in read and Path(path).name in stood_in
            file = ChangedFile(_text_of(Path(path)), is_read, path in remote, is_encrypted)
            side.changed[changed.name_of(path)] = file
    for name in {name for unit in {each.unit for each in side.versions} for name in side.files[unit]}:
        if defaults := _text_of(Path(changed.top, name, "values.yaml")):
            side.chart_keys[name] = _top_keys(_settings_in(defaults))


def unseen_changes(old: Side, new: Side, edited: Collection[str]) -> Iterator[Omission]:
    """`edited` are the files that define a CronJob whose change is reported."""
    names = sorted(old.changed | new.changed)
    awaiting = [(job, found) for job in new.versions if names and (found := _placeholders_of(job))]
    for name in names:
        edit = _FileEdit(name, *(side.changed.get(name, ChangedFile()) for side in (old, new)))
        source = os.path.relpath(Path(new.top, name))
        feeds = {unit for unit, files in new.files.items() if name in files}
        reached = [job for job, found in awaiting if job.unit not in feeds and edit.assigns(found)]
        reached += (
            job
            for job, found in awaiting
            if job.unit in feeds
            and job.origin == "other"
            and job.definition not in edited
            and edit.rewrites(found)
        )
        reached += (job for job in new.versions if job.unit in feeds and edit.may_reach_encrypted(job))
        if reached:
            what = f"it may change a value of {reached[0].subject.name} that only its deployment knows"
            yield Omission(source, f"{what}; render both sides yourself, and compare the results")
        elif edit.file.is_for_remote_chart and edit.moves_schedule:
            yield Omission(source, "a schedule changes in a remote chart's values; pass --fetch to render it")
        elif key := edit.timing_set_for(old.chart_keys | new.chart_keys):
            yield Omission(source, f"its `--set {key}` changes; give that value under `targets` instead")
        elif edit.is_of_unread_values(old.chart_keys | new.chart_keys):
            yield Omission(
                source, "it looks like a CronJob's values, and no target reads it; name it under `targets`"
            )


class _FileEdit:
    def __init__(self, name: str, before: ChangedFile, after: ChangedFile) -> None:
        self._path, self.file = PurePosixPath(name), after if after.text else before
        had, has = (Counter(_settings_in(each.text)) for each in (before, after))
        self._settings = [*(had - has), *(has - had)]
        self._set_by_flags = {key for key, _ in _set_in(before.text) ^ _set_in(after.text)}
        self.moves_schedule = any(each.is_schedule for each in self._settings)
        self._has_schedule = any(each.is_schedule for each in had + has)
        self._is_manifest = bool(re.search(r'(?m)^(?: *")?apiVersion\b', self.file.text))
        keys = {each.keys for each in self._settings if not self._is_manifest}
        self._assigned = {_variable(" ".join(each[start:])) for each in keys for start in range(len(each))}

    def assigns(self, placeholders: Collection[str]) -> bool:
        """As a file of variables does, of which we do not know who reads it."""
        return not (self.file.is_read or self._assigned.isdisjoint(placeholders))

    def rewrites(self, placeholders: Collection[str]) -> bool:
        """A template or a module can change an expression and keep its placeholder."""
        return not self._assigned.isdisjoint(placeholders) or any(
            value.startswith(_STATEMENT) or _variable(value) in placeholders for _, value in self._settings
        )

    def may_reach_encrypted(self, job: Version) -> bool:
        """sops leaves the keys readable, so a render shows where its values go."""
        return self.file.is_encrypted and ("ENC[" not in self.file.text or STAND_IN in as_json(job.raw))

    def timing_set_for(self, charts: Mapping[str, set[str]]) -> str | None:
        """A chart's key that decides when its CronJob runs, and that a script now gives helm otherwise."""
        known = set[str]().union(*charts.values())
        keys = (key for key in self._set_by_flags if key.partition(".")[0] in known)
        return min(filter(TIMING_KEY.search, keys), default=None)

    def is_of_unread_values(self, charts: Mapping[str, set[str]]) -> bool:
        path, keys = self._path, _top_keys(self._settings)
        if self.file.is_read or self._is_manifest or not (keys and re.search(r"\.ya?ml\b", path.name)):
            return False
        return (self._has_schedule and "values" in str(path).lower()) or any(
            keys & known and (self.moves_schedule or path.is_relative_to(chart))
            for chart, known in charts.items()
            if "templates" not in path.parts
        )


def _text_of(path: Path) -> str:
    try:
        return searchable_text(read_bytes(str(path))) if path.is_file() else ""
    except (OSError, ReadError):  # its target reports that
        return ""


def _set_in(text: str) -> set[tuple[str, str]]:
    flags = (re.sub("[\"']", "", flag) for flag in _SET_FLAG.findall(re.sub(r"(?m)^[ \t]*#.*", "", text)))
    return {pair for flag in flags for pair in re.findall(r"([-\w.]+)=((?:\\,|[^,])*)", flag)}


def _top_keys(settings: Iterable[_Setting]) -> set[str]:
    return {each.keys[0] for each in settings if each.keys}


def _settings_in(text: str) -> Iterator[_Setting]:
    """Each line, under the keys above it. It goes by indentation alone, so that it suits any language."""
    above: list[tuple[int, str]] = []
    for line in (each for each in text.split("\n") if each.strip()[:1] not in ("", "#")):
        match = _ASSIGNMENT.match(line)
        column = len(match[1]) if match else len(line) - len(line.lstrip()) + 1
        above = [each for each in above if each[0] < column] + ([(column, match[2])] if match else [])
        yield _Setting(tuple(key for _, key in above), (match[3] if match else line).strip())


def _variable(expression: str) -> str:
    """As a placeholder spells it, less Terraform's scope."""
    return re.sub("^(?:VAR|LOCAL)_", "", spelled(unknown(expression))[2:-1])


def _placeholders_of(job: Version) -> set[str]:
    """In a file or a chart's output, those in a script are the script's own."""
    text = as_json(job.raw.get("spec"))
    if job.origin != "other":
        text = re.sub(r'"(?:command|args|annotations)": [\[{](?:"(?:[^"\\]|\\.)*"|[,: ])*[\]}]', "", text)
    return {_variable(re.split(r"\||:?[-=]", "".join(each))[0]) for each in _PLACEHOLDER.findall(text)}
