"""A CronJob to check, with the objects that are about to be deployed beside it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from cronproof.inputs.objects import SourcedObject, Unreadable, objects_of
from cronproof.inputs.schema import check_schema
from cronproof.inputs.source import Unit
from cronproof.linting.members import cronjob_member, other_member
from cronproof.linting.neighbours import CERTIFICATE
from cronproof.linting.rules.neighbours import KINDS
from cronproof.model.cronjob import CronJob
from cronproof.model.objects import is_cronjob
from cronproof.model.unit import Member, Members, UnitView
from cronproof.support.keypaths import mapping_at
from cronproof.support.words import listing

_CLASSES = ("PriorityClass", "RuntimeClass", "StorageClass")
_KINDS = (*KINDS, CERTIFICATE, *_CLASSES, "PersistentVolume", "ResourceQuota")


class Candidate(NamedTuple):
    job: CronJob  # with its namespace
    origin: SourcedObject
    beside: UnitView

    @property
    def is_live(self) -> bool:
        return self.origin.source.kind == "cluster"

    @property
    def is_running(self) -> bool:
        return bool(mapping_at(self.origin.source.live, "status").get("active"))

    @property
    def changes_quotas(self) -> bool:
        """Whether the files change what is allowed or counted, so that a dry run cannot tell."""
        return bool(self.beside.objects("ResourceQuota") or self.beside.objects("LimitRange"))

    def coming(self, kind: str, name: str) -> Member | None:
        return self.beside.named(kind, name)


def candidates_in(units: Sequence[Unit], namespace: str) -> Iterator[Candidate | Unreadable]:
    """`namespace` is for the objects that name none."""
    cronjobs, others = [], []
    for unit in units:
        for entry in objects_of([unit]):
            if isinstance(entry, Unreadable):
                if entry.may_hold_cronjob:
                    yield entry
            elif not is_cronjob(entry.manifest):
                others.append(entry)
            elif unit.stand_ins:
                yield Unreadable(entry.where(), f"it has no real value for {listing(unit.stand_ins)}", True)
            elif not entry.is_patch():
                cronjobs.append(entry)
    found = (
        other_member(each, (0, order), _KINDS) for order, each in enumerate(others) if "kind" in each.manifest
    )
    members = [member for member in found if member]
    jobs = [(entry, cronjob_member(entry, (0, 0))) for entry in cronjobs]
    places: dict[tuple[str, str], set[str]] = defaultdict(set)
    for _, member in jobs:
        places[member.namespace or namespace, member.name] |= {member.unit, member.group}

    @cache
    def outside(rivals: frozenset[str]) -> Members:
        kept = (each for each in members if rivals.isdisjoint((each.unit, each.group)))
        return Members(_as_applied(each, namespace) for each in kept)

    for entry, member in jobs:
        own = _as_applied(member, namespace)
        # A target, folder or file with its own copy of the job is another environment, and brings it nothing.
        rivals = frozenset(places[own.namespace, own.name] - {member.unit, member.group})
        job = CronJob(in_namespace(check_schema(entry.manifest).manifest, own.namespace))
        yield Candidate(job, entry, UnitView(own, outside(rivals), ()))


def in_namespace(manifest: dict[str, Any], namespace: str) -> dict[str, Any]:
    return manifest | {"metadata": mapping_at(manifest, "metadata") | {"namespace": namespace}}


def _as_applied(member: Member, namespace: str) -> Member:
    """All that was named goes to the one cluster, whichever folder it is in."""
    is_cluster_wide = member.kind.startswith("Cluster") or member.kind.endswith("Class")
    is_cluster_wide |= member.kind in ("Namespace", "PersistentVolume")
    return member._replace(group="", namespace="" if is_cluster_wide else member.namespace or namespace)
