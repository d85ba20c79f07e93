"""The jobs to import from manifests, targets or a cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from cronproof.adopt.importing.comments import comments_in_manifest
from cronproof.adopt.importing.credentials import SecretEntry, secret_entries
from cronproof.adopt.importing.original import CannotImport, Original, tidied
from cronproof.inputs.objects import Found, SourcedObject, Unreadable, cronjobs_of, objects_of
from cronproof.inputs.source import Unit
from cronproof.inputs.subjects import LeftOut, schedule_problem, zone_problem
from cronproof.model.objects import is_cronjob, object_name
from cronproof.support.errors import CronproofError
from cronproof.support.keypaths import value_at
from cronproof.support.words import first_few


@dataclass
class Gathered:
    originals: list[Original] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    others: list[str] = field(default_factory=list)  # objects that are not CronJobs, as Kind/name
    secrets: list[SecretEntry] = field(default_factory=list)
    namespace: str = ""

    def add(self, entry: Original | LeftOut) -> None:
        if isinstance(entry, LeftOut):
            self.left_out.append(entry)
        else:
            self.originals.append(entry)


def gather(units: Sequence[Unit], namespace: str | None, only: Sequence[str]) -> Gathered:
    gathered = Gathered()
    firsts: dict[str, tuple[Unit, str]] = {}
    chosen = list(_chosen(units, namespace, only, gathered))
    namespaces = sorted({found.job.namespace for _, found in chosen} - {""})
    if len(namespaces) > 1:
        some = first_few(namespaces, 4)
        raise CronproofError(
            f"a release has one namespace, and these CronJobs are in {some}; pick one with -n"
        )
    gathered.namespace = namespace or "".join(namespaces)
    for unit, found in chosen:
        name, where = found.job.name, found.sourced.where()
        try:
            original = _checked(found)
            if name in firsts and firsts[name][0] is not unit and unit.origin not in ("file", "stdin"):
                raise CronproofError(
                    f"{name} is in both {firsts[name][0].name} and {unit.name}; pick one with --target"
                )
            if name in firsts:
                raise CannotImport(f"the CronJob at {firsts[name][1]} has the same name")
            firsts[name] = unit, where
            gathered.add(original)
        except CannotImport as refusal:
            gathered.add(LeftOut(where, f"{name or 'a CronJob'}: {refusal}", True))
    beside = {id(unit) for unit, _ in chosen}
    nearby = [unit for unit in units if id(unit) in beside or unit.origin == "file"]
    manifests = [entry.manifest for entry in objects_of(nearby) if isinstance(entry, SourcedObject)]
    gathered.secrets = secret_entries(manifests)
    gathered.others = [
        f"{manifest['kind']}/{object_name(manifest).rpartition('/')[2]}"
        for manifest in manifests
        if "kind" in manifest and object_name(manifest) and not is_cronjob(manifest)
    ]
    return gathered


def is_chosen(name: str, only: Sequence[str]) -> bool:
    return not only or any(fnmatchcase(name, pattern) for pattern in only)


def _chosen(
    units: Sequence[Unit], namespace: str | None, only: Sequence[str], gathered: Gathered
) -> Iterator[tuple[Unit, Found]]:
    for unit in units:
        for entry in cronjobs_of([unit]):
            if isinstance(entry, Unreadable):
                gathered.add(LeftOut(entry.where, entry.reason, True))
            elif is_chosen(entry.job.name, only) and (
                not namespace or entry.job.namespace in ("", namespace)
            ):
                yield unit, entry


def _checked(found: Found) -> Original:
    if found.schema_problems:
        path, message = found.schema_problems[0]
        raise CannotImport(f"{message} ({found.sourced.where(path)})")
    if not found.job.name:
        raise CannotImport("it has no name")
    live = found.sourced.source.live or found.sourced.manifest
    if owner := value_at(live, ("metadata", "ownerReferences", 0)):
        raise CannotImport(
            f"it belongs to the {owner.get('kind')} {owner.get('name')}, which would undo a change"
        )
    original = tidied(found.job, found.sourced.where())
    if found.sourced.source.kind in ("file", "stdin") and not found.sourced.root:
        original.comments += comments_in_manifest(found.sourced.document.text)
    spec = original.job.spec
    if problem := schedule_problem(spec.get("schedule", "")) or zone_problem(spec.get("timeZone", "UTC")):
        raise CannotImport(problem)
    return original
