"""Every CronJob in every target, and an account of what is left out."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from cronproof.inputs.census import Census
from cronproof.inputs.objects import SourcedObject, Unreadable, objects_of
from cronproof.inputs.source import Unit
from cronproof.inputs.untyped import text_at
from cronproof.model.objects import is_cronjob
from cronproof.support.words import count, first_few


class Listed(NamedTuple):
    name: str
    namespace: str | None
    target: str
    schedule: str | None
    zone: str | None
    file: str
    line: int


class Unlisted(NamedTuple):
    target: str
    file: str
    line: int
    reason: str
    blocks: bool = True  # false for what shows no sign of a CronJob


def inventory(units: Sequence[Unit]) -> tuple[list[Listed], list[Unlisted]]:
    cronjobs, unlisted = [], []
    for unit in units:
        unlisted += [
            Unlisted(unit.name, gap.file, gap.line, f"{gap.reason}; {gap.remedy}", gap.blocks)
            for gap in unit.gaps
        ]
        for entry in objects_of([unit._replace(gaps=())], holding_cronjobs=True):
            if isinstance(entry, Unreadable):
                file, _, line = entry.where.rpartition(":")
                unlisted += [Unlisted(unit.name, file, int(line), entry.reason)] * entry.may_hold_cronjob
            elif is_cronjob(entry.manifest) and not entry.is_patch():
                cronjobs.append(_listed(entry, unit.name))
    return cronjobs, unlisted


def sentences(census: Census, unseen: Sequence[str], unchecked: int) -> list[str]:
    """What was left out. `unseen` are the targets that were not rendered and show no sign of a CronJob."""
    said = []
    if census.excluded:
        said.append(f"The configuration excludes {count(census.excluded, 'definition')} of a CronJob.")
    if census.set_aside:
        folders = [os.path.dirname(file) or file for file in census.set_aside]  # noqa: PTH120
        said.append(
            f"Set aside as vendored, archived or test files: {count(len(folders), 'definition')} "
            f"of a CronJob, in {first_few(dict.fromkeys(folders))}. Name a folder to have it checked."
        )
    if targets := dict.fromkeys(unseen):
        what = count(len(targets), "target")
        said.append(f"Not rendered, with no sign of an unchecked CronJob: {what} ({first_few(targets)}).")
    if unchecked:
        what = "1 definition or target" if unchecked == 1 else f"{unchecked:,} definitions or targets"
        found = f" The files hold {count(census.definitions, 'definition')} in all."
        said.append(f"Incomplete: {what} went unchecked." + found * bool(census.definitions))
    return said


def _listed(sourced: SourcedObject, target: str) -> Listed:
    manifest, location = sourced.manifest, sourced.locations(())[0]
    return Listed(
        text_at(manifest, "metadata", "name"),
        text_at(manifest, "metadata", "namespace") or sourced.source.namespace or None,
        target,
        text_at(manifest, "spec", "schedule") or None,
        text_at(manifest, "spec", "timeZone") or None,
        location.file,
        location.line,
    )
