"""Every CronJob in every target, and the targets that could not be rendered."""

from collections.abc import Sequence
from typing import NamedTuple

from cronproof.inputs.objects import SourcedObject, Unreadable, objects_of
from cronproof.inputs.source import Unit
from cronproof.inputs.untyped import text_at
from cronproof.model.objects import is_cronjob


class Listed(NamedTuple):
    name: str
    namespace: str | None
    target: str
    schedule: str | None
    zone: str | None
    file: str
    line: int


class Unrendered(NamedTuple):
    target: str
    file: str
    line: int
    reason: str


def inventory(units: Sequence[Unit]) -> tuple[list[Listed], list[Unrendered]]:
    cronjobs, unrendered = [], []
    for unit in units:
        unrendered += [
            Unrendered(unit.name, gap.file, gap.line, f"{gap.reason}; {gap.remedy}") for gap in unit.gaps
        ]
        for entry in objects_of([unit._replace(gaps=())], holding_cronjobs=True):
            if isinstance(entry, Unreadable):
                file, _, line = entry.where.rpartition(":")
                unrendered += [Unrendered(unit.name, file, int(line), entry.reason)] * entry.may_hold_cronjob
            elif is_cronjob(entry.manifest) and not entry.is_patch():
                cronjobs.append(_listed(entry, unit.name))
    return cronjobs, unrendered


def _listed(placed: SourcedObject, target: str) -> Listed:
    manifest, location = placed.manifest, placed.locations(())[0]
    return Listed(
        text_at(manifest, "metadata", "name"),
        text_at(manifest, "metadata", "namespace") or placed.source.namespace or None,
        target,
        text_at(manifest, "spec", "schedule") or None,
        text_at(manifest, "spec", "timeZone") or None,
        location.file,
        location.line,
    )
