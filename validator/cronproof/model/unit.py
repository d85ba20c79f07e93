"""What a rule sees of a unit: the objects that are deployed together with one CronJob."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from cronproof.model.checks import ClusterCheck
from cronproof.support.keypaths import value_at

T = TypeVar("T")
Lookups = Collection[ClusterCheck]
NO_LOOKUPS: Lookups = ()


class Member(NamedTuple):
    """An object of a unit. `manifest` is as the user wrote it, so any value may have the wrong type."""

    order: tuple[int, int]  # in the whole input
    kind: str
    name: str
    namespace: str
    manifest: dict[str, Any]  # empty for a CronJob
    unit: str
    group: str  # the unit, or for a plain file its folder, which `kubectl apply -f` takes whole
    file: str
    line: int  # of its document; 0 in rendered output
    scope: str  # the same for objects that are known to share a namespace

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class Members:
    """The objects of a run, indexed so that no question takes longer as the run grows."""

    def __init__(self, members: Iterable[Member] = ()) -> None:
        self.cronjobs: dict[tuple[str, str, str], Member] = {}  # the first of each name in each unit
        self.by_group: dict[tuple[str, str], list[Member]] = defaultdict(list)
        self.by_namespace: dict[tuple[str, str, str], list[Member]] = defaultdict(list)
        self.groups: set[str] = set()  # those that hold more than CronJobs
        # A group's units with such a job.
        self.holders: dict[tuple[str, str, str], set[str]] = defaultdict(set)
        self.indexes: dict[Hashable, dict[Hashable, list[Any]]] = {}
        self.by_name: dict[tuple[str, str, str], list[Member]] = defaultdict(list)
        self.by_selector: dict[str, dict[tuple[str, ...], dict[tuple[str, ...], list[Member]]]] = {}
        for member in members:
            if member.kind == "CronJob":
                self.cronjobs.setdefault((member.unit, member.scope, member.name), member)
                self.holders[member.group, member.scope, member.name].add(member.unit)
                continue
            self.by_group[member.group, member.kind].append(member)
            self.by_namespace[member.group, member.kind, member.namespace].append(member)
            self.groups.add(member.group)
            self.by_name[member.group, member.kind, member.name].append(member)
            selector = value_at(member.manifest, ("spec", "selector")) if member.kind == "Service" else None
            if selector and isinstance(selector, dict) and all(isinstance(v, str) for v in selector.values()):
                alike = self.by_selector.setdefault(member.scope, {}).setdefault(tuple(selector), {})
                alike.setdefault(tuple(selector.values()), []).append(member)


class UnitView(NamedTuple):
    """A unit from the place of one of its CronJobs. It holds only the kinds in `rules.neighbours.KINDS`."""

    own: Member
    members: Members
    lookups: Lookups  # empty unless the unit is a live cluster
    unset_variables: Collection[str] = ()  # each `${name}` that Flux would blank, in a target that it applies

    @property
    def has_neighbours(self) -> bool:
        return bool(self.unset_variables) or self.own.group in self.members.groups

    def in_namespace(self, namespace: str) -> "UnitView":
        """The same unit, seen from another namespace; from all at once for an empty name."""
        return self._replace(own=self.own._replace(namespace=namespace))

    def objects(self, kind: str) -> list[Member]:
        """Those in the job's namespace, or with none of their own."""
        own, index = self.own, self.members.by_namespace
        if not own.namespace:
            return self._in_namespace(self.everywhere(kind))
        return self._deployed(
            index.get((own.group, kind, own.namespace), []) + index.get((own.group, kind, ""), [])
        )

    def everywhere(self, kind: str) -> list[Member]:
        return self._deployed(self.members.by_group.get((self.own.group, kind), ()))

    def has_any(self, kind: str) -> bool:
        return (self.own.group, kind) in self.members.by_group

    def look_up(
        self, index: Callable[["UnitView"], Iterable[tuple[Hashable, T]]], *keys: Hashable
    ) -> list[T]:
        """What `index` files under these keys. It runs once for all jobs with the same neighbours."""
        own, members = self.own, self.members
        has_copies = members.holders.get((own.group, own.scope, own.name), {own.unit}) != {own.unit}
        view = (index, own.group, own.namespace, has_copies and (own.unit, own.scope, own.name))
        if view not in members.indexes:
            filed = members.indexes[view] = defaultdict(list)
            for key, value in index(self):
                filed[key].append(value)
        return [value for key in keys for value in members.indexes[view].get(key, ())]

    def named(self, kind: str, name: str, near: Member | None = None) -> Member | None:
        """None too where a folder has several, as it may for several environments, and none is in
        the file of `near`, which is the job by default.
        """
        found = self._in_namespace(self.namesakes(kind, name))
        found = [member for member in found if member.unit == (near or self.own).unit] or found
        return found[0] if len(found) == 1 else None

    def namesakes(self, kind: str, name: str) -> list[Member]:
        """In any namespace."""
        return self._deployed(self.members.by_name.get((self.own.group, kind, name), ()))

    def _in_namespace(self, members: Sequence[Member]) -> list[Member]:
        namespace = self.own.namespace
        return [member for member in members if not namespace or member.namespace in ("", namespace)]

    def _deployed(self, members: Sequence[Member]) -> list[Member]:
        """Without those of a file that has its own copy of the job, and so is another environment."""
        own, cronjobs = self.own, self.members.cronjobs
        return [
            each
            for each in members
            if each.unit == own.unit or (each.unit, own.scope, own.name) not in cronjobs
        ]

    @property
    def first_of_its_name(self) -> Member:
        own = self.own
        return self.members.cronjobs.get((own.unit, own.scope, own.name), own)

    def services_selecting(self, labels: Mapping[str, str]) -> list[Member]:
        """Of any unit."""
        selecting = [
            service
            for keys, by_values in self.members.by_selector.get(self.own.scope, {}).items()
            if all(key in labels for key in keys)
            for service in by_values.get(tuple(labels[key] for key in keys), ())
        ]
        # One that the job's own file or target also has is that Service in another environment.
        return (
            sorted(
                service
                for service in self._deployed(selecting)
                if service.unit == self.own.unit
                or not any(each.unit == self.own.unit for each in self.namesakes("Service", service.name))
            )
            if selecting
            else selecting
        )
