"""From units to a side of the change."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from cronproof.diff.changes import ChangedFiles
from cronproof.diff.dependencies import supplied_by
from cronproof.diff.model import Omission, Side, Supplier, Version
from cronproof.editing.proof import files_of
from cronproof.inputs.objects import Found, SourcedObject, cronjobs_of, objects_of
from cronproof.inputs.selection import fed_by
from cronproof.inputs.source import Unit
from cronproof.inputs.subjects import from_manifests
from cronproof.inputs.unrendered import placeholder_in
from cronproof.inputs.untyped import text_at
from cronproof.model.cronjob import SCHEDULE, TIME_ZONE
from cronproof.model.slots import DEFAULT_ZONE
from cronproof.simulate.manifest import NEEDED_PATHS
from cronproof.simulate.status import instant_at
from cronproof.support.keypaths import value_at

_SHELVED = (".bak", ".disabled", ".off", ".old", ".orig")  # renamed so that nothing applies it

Durations = dict[tuple[str, str], tuple[int, ...]]  # by the CronJob's namespace and name


def side_of(
    units: Sequence[Unit], changed: ChangedFiles, root: str = "", durations: Durations | None = None
) -> Side:
    """`root` is what the names of the side's targets start with, and those of the other side do not."""
    side = Side(changed.top)
    side.present = {name for name in changed.names or () if os.path.lexists(f"{changed.top}/{name}")}
    fed = {id(unit) for unit in (units if changed.names is None else fed_by(units, changed.paths))}
    for unit in units:
        place = name = unit.name.removeprefix(root).lstrip("/")
        if unit.origin in ("file", "stdin", "cluster"):
            place = posixpath.dirname(place)  # kubectl applies a folder as one
        side.places.add(place)
        files = frozenset(map(changed.name_of, files_of(unit)))
        side.files[name] = files
        side.guesses.update([] if unit.ancestors else [name])
        side.read.update(files if unit.sources and unit.origin != "file" else ())
        omissions = [
            Omission(f"{gap.file}:{gap.line}", f"{gap.message(unit.name)}; {gap.remedy}")._replace(
                blocks=gap.blocks, is_unseen=not gap.blocks
            )
            for gap in unit.gaps
        ]
        omissions += _add_cronjobs(side, unit, name, place, changed, durations or {})
        side.omissions += (each._replace(target=unit.name, is_changed=id(unit) in fed) for each in omissions)
        causes = [each.message for each in omissions if each.blocks]
        side.unread.update(product((place, *files), causes) if id(unit) in fed else ())
        _add_suppliers(side, unit, name, place)
    return side


def _add_cronjobs(
    side: Side, unit: Unit, name: str, place: str, changed: ChangedFiles, durations: Durations
) -> list[Omission]:
    by_name: dict[str, Version] = {}
    omissions = []
    for entry in cronjobs_of([unit._replace(gaps=())]):
        is_timed = not (isinstance(entry, Found) and _awaits_timing(entry))
        if is_timed:
            subjects = from_manifests([entry], zone=None, needs=NEEDED_PATHS)
        else:
            subjects = from_manifests([entry], zone=DEFAULT_ZONE, schedule="@daily")
        omissions += [Omission(each.source, each.message) for each in subjects.left_out]
        if not (isinstance(entry, Found) and subjects.usable):
            continue
        source, subject = entry.sourced.source, subjects.usable[0]
        took = durations.get((entry.job.namespace, entry.job.name), ())
        definition = changed.name_of(subject.source.rpartition(":")[0])
        if unit.origin == "other" and definition.lower().endswith(_SHELVED):
            continue
        raw = source.live or entry.sourced.manifest
        version = Version(subject, unit.name, place, unit.origin, raw, took, name, definition, is_timed)
        if source.namespace and not entry.job.namespace:
            version = version.having(metadata={"namespace": source.namespace})
        if earlier := by_name.get(version.subject.name):
            message = f"{subject.name} is there twice, and the one at {subject.source} is applied last"
            omissions.append(Omission(earlier.subject.source, message, blocks=False))
        by_name[version.subject.name] = version
    side.versions += by_name.values()
    return omissions


def _awaits_timing(found: Found) -> bool:
    values = (value_at(found.sourced.manifest, path) for path in (SCHEDULE, TIME_ZONE, *NEEDED_PATHS))
    return any(map(placeholder_in, values))


def _add_suppliers(side: Side, unit: Unit, name: str, place: str) -> None:
    for entry in objects_of([unit]):
        if isinstance(entry, SourcedObject):
            label = f"{entry.manifest.get('kind')} {text_at(entry.manifest, 'metadata', 'name')}"
            for need, namespace in supplied_by(entry.manifest):
                supplier = Supplier(label, namespace or entry.source.namespace, place, name, entry.manifest)
                side.suppliers.setdefault(need, []).append(supplier)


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
