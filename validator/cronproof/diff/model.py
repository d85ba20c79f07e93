"""What is compared, and what the comparison finds."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from cronproof.inputs.subjects import ScheduledJob
from cronproof.model.cronjob import CronJob
from cronproof.model.objects import object_name
from cronproof.schedule.zones import Zone
from cronproof.support.keypaths import mapping_at

Kind = Literal[
    "runs-at-once",
    "slot-repeated",
    "slot-skipped",
    "run-killed",
    "deadline-exceeded",
    "containers-merged",
    "dependency-removed",
    "removed",
    "renamed",
    "added",
    "suspended",
]


class Version(NamedTuple):
    """A CronJob on one side of the change."""

    subject: ScheduledJob
    target: str
    place: str  # the same on both sides for the same target, or for the same folder of plain files
    origin: str  # of its unit
    raw: dict[str, Any]  # with the status and metadata that a cluster gave it
    durations: tuple[int, ...] = ()  # of its successful Jobs, where those are in view
    unit: str = ""  # its name, as the other side would spell it
    definition: str = ""  # the file that defines it, from the side's folder
    is_timed: bool = True  # False: a placeholder decides when it runs, and `subject` has a made-up schedule

    @property
    def is_live(self) -> bool:
        """From a cluster, or from a file that was saved from one."""
        return self.origin == "cluster" or "uid" in mapping_at(self.raw, "metadata")

    def having(self, **parts: dict[str, object]) -> "Version":
        manifest = self.subject.job.manifest
        manifest = manifest | {key: manifest.get(key, {}) | fields for key, fields in parts.items()}
        return self._replace(subject=self.subject._replace(name=object_name(manifest), job=CronJob(manifest)))


class Need(NamedTuple):
    kind: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


class Supplier(NamedTuple):
    """An object that is, or makes, what a job may need."""

    name: str  # with its kind
    namespace: str
    place: str
    unit: str
    manifest: dict[str, Any]


class Omission(NamedTuple):
    """Something that was not compared."""

    source: str
    message: str
    blocks: bool = True  # it holds or feeds a CronJob, so no verdict is whole without it
    target: str = ""
    is_changed: bool = True
    is_unseen: bool = False  # it is out of reach, and shows no sign of a CronJob


class ChangedFile(NamedTuple):
    text: str = ""
    is_read: bool = False  # by a target
    is_for_remote_chart: bool = False
    is_encrypted: bool = False


@dataclass
class Side:
    """Files are named from the side's folder."""

    top: str = ""
    versions: list[Version] = field(default_factory=list)
    suppliers: dict[Need, list[Supplier]] = field(default_factory=dict)
    omissions: list[Omission] = field(default_factory=list)
    places: set[str] = field(default_factory=set)
    # The places that have changed and may hold more than was seen, and the files that feed them, with why.
    unread: set[tuple[str, str]] = field(default_factory=set)
    files: dict[str, frozenset[str]] = field(default_factory=dict)  # that feed each unit
    guesses: set[str] = field(default_factory=set)  # units that no other deploys
    read: set[str] = field(default_factory=set)  # the files of its rendered targets
    present: set[str] = field(default_factory=set)  # the changed files that exist on this side
    changed: dict[str, ChangedFile] = field(default_factory=dict)  # those of them that may hold settings
    chart_keys: dict[str, set[str]] = field(default_factory=dict)  # of the values of charts with a CronJob

    def hidden_from(self, other: "Side") -> set[str]:
        """The places and files in which this side may have what only the other shows."""
        return {name for name, _ in self.unread - other.unread}

    def leftovers(self, other: "Side") -> set[str]:
        """Units that stand alone here only because what deploys their files on the other side does not."""
        own = self.present - other.present
        return {
            name
            for name in self.guesses - other.files.keys()
            if self.files[name] & other.read and not self.files[name] & own
        }


class Effect(NamedTuple):
    kind: Kind
    slot: int | None
    message: str

    @property
    def is_hazard(self) -> bool:
        return self.kind not in ("added", "suspended")


class Start(NamedTuple):
    slot: int
    at: int


class Forecast(NamedTuple):
    last_slot: int | None  # before the change; None if it has not run, or not for some time
    is_assumed: bool  # that it ran in each slot
    before: list[Start]  # the next runs without the change
    after: list[Start]
    effects: list[Effect]

    @property
    def gap(self) -> int | None:
        return self.after[0].at - self.last_slot if self.after and self.last_slot is not None else None


class Window(NamedTuple):
    start: int
    end: int
    effects: list[Effect]  # of deploying at its start


@dataclass
class Change:
    name: str
    target: str
    source: str
    zone: Zone  # in which to show times
    edits: list[str] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    forecast: Forecast | None = None
    windows: list[Window] = field(default_factory=list)
    looked_until: int | None = None  # for windows

    @property
    def is_hazard(self) -> bool:
        return any(effect.is_hazard for effect in self.effects)

    def is_always_risky(self, now: int) -> bool:
        return now + sum(end - start for start, end, _ in self.windows) == self.looked_until


@dataclass
class Comparison:
    at: int | None  # the moment of deployment, if it was given
    now: int
    changes: list[Change]
    unchanged: int
    omissions: list[Omission]

    @property
    def is_complete(self) -> bool:
        return not any(each.blocks for each in self.omissions)

    @property
    def exit_code(self) -> int:
        if any(change.is_hazard for change in self.changes):
            return 1
        return 0 if self.is_complete else 2
