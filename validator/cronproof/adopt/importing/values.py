"""From each job's merged settings to one values file, with what the jobs share under `defaults`."""

import re
from collections.abc import Sequence
from typing import Any

import yaml

from cronproof.adopt.importing.chart import builtin_jobs, chart_defaults
from cronproof.adopt.importing.settings import OTHER_CONTAINERS
from cronproof.inputs.reading.scalars import resolve
from cronproof.model.cronjob import EMPTY, Mapping

# A job should be readable alone.
_NEVER_SHARED = {"schedule", "command", "args", "image", "suspend", "containerName", "fullnameOverride"}
_TAKEN_WHOLE = {"affinity", "podFailurePolicy"}
_INHERITED = ("resources", "securityContext", "imagePullPolicy")
_LONGEST_INDEXED_NAME = 48
_OTHER_BREAKS = "[\x85\u2028\u2029]"


def values_of(jobs: dict[str, Mapping]) -> Mapping:
    """`jobs` holds the settings by the CronJob's name."""
    all_settings = list(jobs.values())
    shared = _shared(chart_defaults(), [_shareable(settings) for settings in all_settings])
    if len(jobs) == 1 and "leaveUnset" in all_settings[0]:
        shared["leaveUnset"] = all_settings[0]["leaveUnset"]
    values: Mapping = {"builtinJobs": False, "namePrefix": ""}
    images = [settings["image"] for settings in all_settings]
    if image := images[0] if len(images) == 1 else _usual(images):
        values["image"] = image
    if defaults := _patch(chart_defaults(), shared):
        values["defaults"] = defaults
    values["jobs"] = {}
    for name, settings in jobs.items():
        own = _patch(shared, settings)
        if settings["image"] == image:
            del own["image"]
        for kind in OTHER_CONTAINERS:
            if kind in own:
                own[kind] = [_container(each, settings, shared, kind) for each in own[kind]]
        key = _key(name, settings, {*jobs, *values["jobs"]})
        values["jobs"][key] = own if key == name else {"fullnameOverride": name, **own}
    return values


def _shareable(settings: Mapping) -> Mapping:
    """Other containers start from their own job's settings, so they stay with it."""
    return {key: value for key, value in settings.items() if key not in {*_NEVER_SHARED, *OTHER_CONTAINERS}}


def _shared(base: Mapping, jobs: Sequence[Mapping], parent: str = "") -> Mapping:
    """What to have under `defaults`: the keys of `base` that most jobs keep, and those that all jobs have."""
    shared = {}
    for key in {**base, **jobs[0]}:
        values = [job[key] for job in jobs if key in job]
        if not (len(values) * 2 > len(jobs) if key in base else len(values) == len(jobs) > 1):
            continue
        if parent != "env" and key not in _TAKEN_WHOLE and all(isinstance(each, dict) for each in values):
            inner = _shared(base.get(key, EMPTY), values, key)
            if inner or key in base:
                shared[key] = inner
        elif key == "envFrom" or key in _TAKEN_WHOLE:  # a job's own would add to it
            if values.count(values[0]) == len(values):
                shared[key] = values[0]
        elif (usual := _usual(values)) is not None or key in base:
            shared[key] = base[key] if usual is None else usual
    return shared


def _usual(values: Sequence[Any]) -> Any:
    """The value that most jobs have, if at least two do."""
    return next((value for value in values if values.count(value) > max(1, len(values) // 2)), None)


def _patch(below: Mapping, wanted: Mapping, parent: str = "") -> Mapping:
    """The layer that turns `below` into `wanted`."""
    patch: Mapping = {}
    for key, value in wanted.items():
        if key in below and below[key] == value:
            continue
        merges = parent != "env" and isinstance(value, dict) and isinstance(below.get(key), dict)
        patch[key] = _patch(below[key], value, key) if merges else value
    return patch | {key: None for key in below if key not in wanted}


def _container(wanted: Mapping, job: Mapping, shared: Mapping, kind: str) -> Mapping:
    inherited = {key: job[key] for key in _INHERITED if key in job}
    if kind != "initContainers" or "restartPolicy" in wanted:
        # It starts from the resources of `defaults` or, without any, of the job. Rely on neither.
        inherited["resources"] = {
            group: dict.fromkeys([*shared["resources"].get(group, ()), *job["resources"].get(group, ())])
            for group in ("requests", "limits")
            if group in shared["resources"] or group in job["resources"]
        }
    own = _patch(inherited, wanted)
    if wanted["image"] == job["image"]:
        del own["image"]
    return own


def _key(name: str, settings: Mapping, taken: set[str]) -> str:
    """The job's name, unless the chart would refuse it, shorten it or merge it with a built-in job."""
    is_cut = settings.get("completionMode") == "Indexed" and len(name) > _LONGEST_INDEXED_NAME
    key = name.replace(".", "-")[: _LONGEST_INDEXED_NAME - 4 if is_cut else None].rstrip("-")
    while key in builtin_jobs() or (key != name and key in taken):
        key += "-own"
    return key


class _ValuesDumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_text(self, text: str) -> yaml.Node:
        # Helm reads more words as numbers and booleans than PyYAML does.
        needs_quotes = resolve(text) != text or re.search(f"{_OTHER_BREAKS}|^[-+.]?[0-9]", text)
        style = "|" if "\n" in text and not re.search(_OTHER_BREAKS, text) else '"' if needs_quotes else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)

    def represent_items(self, items: list[Any]) -> yaml.Node:
        is_short = all(isinstance(item, str | int) for item in items) and len(repr(items)) < 80
        return self.represent_sequence("tag:yaml.org,2002:seq", items, is_short and "\\n" not in repr(items))


_ValuesDumper.add_representer(str, _ValuesDumper.represent_text)
_ValuesDumper.add_representer(list, _ValuesDumper.represent_items)


def values_text(values: Mapping) -> str:
    return yaml.dump(values, Dumper=_ValuesDumper, sort_keys=False, allow_unicode=True, width=2**20)
