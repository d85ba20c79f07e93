"""The edits with which values written for an earlier chart deploy the same jobs with this one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cronproof.model.problems import Edit
from cronproof.support.keypaths import KeyPath, children_of, mapping_at, path_text

_BUILT_IN = ("cost-settlement-dispatcher", "cost-settlement-processor", "offboarding-retention-expiry")
_ENVIRONMENT_FILES = ("values-dev.yaml", "values-staging.yaml", "values-prod.yaml")
_SHARED_IMAGE = ("defaults", "image")


class ValuesFile(NamedTuple):
    path: str
    values: dict[str, Any]


class MigrationStep(NamedTuple):
    file: int  # its place among the layers
    path: KeyPath
    message: str
    edits: Sequence[Edit] = ()  # none if only the user can decide


def migration_steps(layers: Sequence[ValuesFile]) -> list[MigrationStep]:
    """`layers` are one release's files, in the order in which helm gets them."""
    return [*_builtin_steps(layers), *_image_steps(layers)]


def _builtin_steps(layers: Sequence[ValuesFile]) -> Iterator[MigrationStep]:
    enabled: dict[str, bool | None] = dict.fromkeys(_BUILT_IN)
    added_in: dict[str, int] = {}
    choice, chosen_in, by_default, default_in = None, 0, None, 0
    for number, (_, values) in enumerate(layers):
        for name, job in mapping_at(values, "jobs").items():
            added_in.setdefault(name, number)
            enabled[name] = job.get("enabled", enabled.get(name)) if isinstance(job, dict) else False
        if "builtinJobs" in values:
            choice, chosen_in = values["builtinJobs"], number
        if "enabled" in mapping_at(values, "defaults"):
            by_default, default_in = values["defaults"]["enabled"], number
    added = [name for name in enabled if name not in _BUILT_IN and enabled[name] is not False]
    if all(enabled[name] is not None for name in _BUILT_IN):
        return
    were_forced_on = any(map(_is_environment_file, layers))
    if by_default is False:
        if were_forced_on:
            message = (
                "the environment files of chart 0.1.0 ran the billing jobs despite defaults.enabled: false. "
                "Set `enabled` on each: true to keep it, or false to delete it"
            )
            yield MigrationStep(default_in, ("defaults", "enabled"), message)
    elif choice is None and added:
        message = (
            "builtinJobs: true keeps the chart's billing jobs, which ran beside yours; false deletes them"
        )
        edit = Edit("set", ("builtinJobs",), True)
        yield MigrationStep(max(added_in[added[0]], chosen_in), ("jobs",), message, [edit])
    elif choice is False and were_forced_on:
        message = (
            "the environment files of chart 0.1.0 ran the billing jobs despite builtinJobs: false. Set it "
            "to true to keep them, or set `enabled: false` on each to delete it"
        )
        yield MigrationStep(chosen_in, ("builtinJobs",), message)


def _is_environment_file(layer: ValuesFile) -> bool:
    return Path(layer.path).name in _ENVIRONMENT_FILES and _BUILT_IN[0] in mapping_at(layer.values, "jobs")


def _image_steps(layers: Sequence[ValuesFile]) -> Iterator[MigrationStep]:
    """A digest joins the tag that is in force where it is set. A later tag alone may be another image's."""
    tags: dict[KeyPath, str] = {}
    bare: dict[KeyPath, int] = {}
    for number, (_, values) in enumerate(layers):
        for path, image in sorted(_images(values, ()), key=lambda found: found[0] != _SHARED_IMAGE):
            if not isinstance(image.get("tag"), str | None):
                message = f"{path_text(path)}.tag is not read as text. Put it in quotes, and migrate again"
                yield MigrationStep(number, (*path, "tag"), message)
                tags[path] = ""
                continue
            if "tag" in image or any(isinstance(key, int) for key in path):  # a list is replaced whole
                tags[path] = str(image.get("tag") or "")
                bare.pop(path, None)
            shared = tags.get(_SHARED_IMAGE, "") if path[0] == "jobs" and len(path) == 3 else ""
            tag, digest = tags.get(path, shared), image.get("digest")
            if tag and digest and "@" not in str(image.get("tag")):
                joined = f"{tag.partition('@')[0]}@{digest}"
                edits = [Edit("set", (*path, "tag"), joined), Edit("set", (*path, "digest"), "")]
                bare.pop(path, None)
                yield MigrationStep(number, path, f"{path_text(path)}.tag now holds its digest", edits)
            elif image.get("tag") and "@" not in tag:
                bare[path] = number
    for path, number in bare.items():
        message = f"{path_text(path)}.tag has no digest of its own. Run `cronproof pin`, or remove the tag"
        yield MigrationStep(number, (*path, "tag"), message)


def _images(node: object, path: KeyPath) -> Iterator[tuple[KeyPath, dict[str, Any]]]:
    for key, value in children_of(node):
        if key == "image" and isinstance(value, dict) and path[-1:] != ("jobs",):
            yield (*path, key), value
        elif path or key in ("defaults", "jobs", "exporter"):
            yield from _images(value, (*path, key))
