"""What was edited, in words. Only the settings of the schedule are shown with their values."""

from collections.abc import Iterator
from typing import Any

from cronproof.diff.defaults import without_defaults
from cronproof.diff.model import Version
from cronproof.support.keypaths import KeyPath, differences, mapping_at
from cronproof.support.words import first_few

_FIELDS_SHOWN = 5
_TEMPLATE = ("spec", "jobTemplate")
_LEADS_ON = ("spec", "jobTemplate", "template", "metadata", "containers", "initContainers")


def edits_between(old: Version, new: Version) -> list[str]:
    before, after = _settings(old), _settings(new)
    shown = [key for key in before if before[key] != after[key]]
    edits = [f"{key}: {before[key]} -> {after[key]}" for key in shown]
    paths = [path for path in _changed_paths(old, new) if not (len(path) <= 4 and path[-1] in shown)]
    for label, is_in_template in (("the Job template, from the next run on", True), ("the CronJob", False)):
        fields = dict.fromkeys(_name(path) for path in paths if (path[:2] == _TEMPLATE) == is_in_template)
        edits += [f"{label}: {first_few(fields, _FIELDS_SHOWN)}"] if fields else []
    if old.place != new.place and {old.origin, new.origin} != {"file"}:
        edits.append(f"deployed by: {old.target} -> {new.target}")
    return edits


def is_retimed(old: Version, new: Version) -> bool:
    keys = ("schedule", "timeZone", "suspend", "startingDeadlineSeconds", "activeDeadlineSeconds")
    return any(path[-1] in keys for path in _changed_paths(old, new))


def _settings(version: Version) -> dict[str, str]:
    job = version.subject.job
    settings = {
        "schedule": job.spec.get("schedule"),
        "timeZone": job.spec.get("timeZone"),
        "suspend": str(job.is_suspended).lower(),
        "concurrencyPolicy": job.concurrency_policy,
        "startingDeadlineSeconds": job.starting_deadline,
        "activeDeadlineSeconds": job.deadline,
        "successfulJobsHistoryLimit": job.successes_kept,
        "failedJobsHistoryLimit": job.failures_kept,
    }
    return {key: "unset" if value is None else str(value) for key, value in settings.items()}


def _changed_paths(old: Version, new: Version) -> Iterator[KeyPath]:
    """Every field that differs, even one that our schema does not know."""
    is_live = old.is_live or new.is_live
    before, after = (_compared(each.raw, is_live=is_live) for each in (old, new))
    if is_live:
        before, after = without_defaults(before), without_defaults(after)
        for side in (before, after):
            side["spec"] = {key: value for key, value in side["spec"].items() if key not in _settings(old)}
    for path, _, value in differences(before, after):
        # Tools and people put labels and annotations on a live object, and a deployment leaves those.
        if not (old.is_live and path[0] == "metadata" and value is None):
            yield path


def _compared(manifest: dict[str, Any], *, is_live: bool) -> dict[str, Any]:
    """Less its name, by which it was matched, and less what a cluster gives it."""
    if not is_live:
        metadata = mapping_at(manifest, "metadata") | {"name": None, "namespace": None}
        return manifest | {"metadata": metadata, "status": None}
    metadata = {key: mapping_at(manifest, "metadata", key) for key in ("labels", "annotations")}
    return {"metadata": metadata, "spec": mapping_at(manifest, "spec")}


def _name(path: KeyPath) -> str:
    """The first key that says more than where it is."""
    keys = [key for key in path if isinstance(key, str)]
    return next((key for key in keys if key not in _LEADS_ON), keys[-1])
