"""From units to a side of the change."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from cronproof.diff.model import Side, Version
from cronproof.inputs.objects import Found, SourcedObject, cronjobs_of, objects_of
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.source import Unit
from cronproof.inputs.subjects import LeftOut, from_manifests
from cronproof.simulate.manifest import NEEDED_PATHS
from cronproof.simulate.status import instant_at
from cronproof.support.keypaths import value_at

Durations = dict[tuple[str, str], tuple[int, ...]]  # by the CronJob's namespace and name


def side_of(units: Sequence[Unit], root: str = "", durations: Durations | None = None) -> Side:
    """`root` is what the names of the side's targets start with, and those of the other side do not."""
    side = Side()
    for unit in units:
        place = unit.name.removeprefix(root).lstrip("/")
        if unit.origin in ("file", "stdin", "cluster"):
            place = posixpath.dirname(place)  # kubectl applies a folder as one
        side.places.add(place)
        by_name: dict[str, Version] = {}
        for entry in cronjobs_of([unit]):
            subjects = from_manifests([entry], zone=None, needs=NEEDED_PATHS)
            side.left_out += subjects.left_out
            if not (isinstance(entry, Found) and subjects.usable):
                side.unread.add((place, _content(unit)))
                continue
            raw = entry.placed.source.live or entry.placed.manifest
            took = (durations or {}).get((entry.job.namespace, entry.job.name), ())
            subject = subjects.usable[0]
            if earlier := by_name.get(subject.name):
                message = f"{subject.name} is there twice, and the one at {subject.source} is applied last"
                side.left_out.append(LeftOut(earlier.subject.source, message, False))
            by_name[subject.name] = Version(subject, unit.name, place, unit.origin, raw, took)
        side.versions += by_name.values()
    return side


def _content(unit: Unit) -> object:
    """Equal on both sides only for a file that has not changed, and so has not taken in a CronJob."""
    with suppress(ReadError):
        if unit.origin == "file" and not unit.gaps:
            return tuple(source.read() for source in unit.sources)
    return object()


def saved_jobs(units: Sequence[Unit]) -> Iterable[dict[str, Any]]:
    """Those in the output of `kubectl get cronjobs,jobs -o yaml`."""
    plain = [unit for unit in units if unit.origin in ("file", "stdin")]
    manifests = (entry.manifest for entry in objects_of(plain) if isinstance(entry, SourcedObject))
    return (manifest for manifest in manifests if manifest.get("kind") == "Job")


def durations_of(jobs: Iterable[dict[str, Any]]) -> Durations:
    durations: Durations = defaultdict(tuple)
    for job in jobs:
        owner = value_at(job, ("metadata", "ownerReferences", 0))
        start, end = (instant_at(job, "status", key) for key in ("startTime", "completionTime"))
        if start and end and value_at(owner, ("kind",)) == "CronJob":  # only a success has a completionTime
            namespace = str(value_at(job, ("metadata", "namespace")) or "")
            durations[namespace, str(owner.get("name"))] += (end - start,)
    return durations
