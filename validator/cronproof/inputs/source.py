"""Units, and the pieces of text that they are made of."""

from collections.abc import Iterable, Sequence
from typing import Any, Literal, NamedTuple

from cronproof.inputs.origins.location import Origin
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import BrokenDocument, read_documents
from cronproof.inputs.reading.text import decode, read_bytes
from cronproof.inputs.reading.types import Position, ReadError
from cronproof.model.objects import is_openshift_template
from cronproof.model.unit import NO_LOOKUPS, Lookups

STDIN = "<stdin>"

UnitOrigin = Literal["file", "stdin", "cluster", "helm", "kustomize", "argo", "flux", "other"]


class Deployment(NamedTuple):
    """How a source is deployed."""

    target: str = ""  # a plain file's name in its repository, where that differs from its `file`
    environment: str = ""
    is_discovered: bool = False  # its target was found in a folder, beside all that share its files
    is_partial: bool = False  # a target that could not be rendered may complete it
    tokens: frozenset[str] = frozenset()  # placeholders that the repository's pipeline replaces


class FluxVariables(NamedTuple):
    """What Flux does with `${name}`."""

    awaited: bool = False  # it will fill in some that only the cluster knows
    unset: frozenset[str] = frozenset()  # those in scripts that it will blank


class Source(NamedTuple):
    """A piece of text that holds objects, and where it came from."""

    file: str
    kind: Literal["file", "stdin", "rendered", "cluster"]
    text: str | None = None  # None: read `file` when it is needed
    first_line: int = 1
    size: int = 0
    error: tuple[Any, str, Position] | None = None  # the rule, message and position of a failed read
    named: bool = False  # by the user, not found in a folder
    origin: Origin | None = None  # of rendered output
    namespace: str = ""  # for objects that name none
    literal: tuple[str, ...] = ()  # what would start a placeholder in a file, and here is only text
    variables: FluxVariables = FluxVariables()
    deployment: Deployment = Deployment()
    unit: str = ""  # its unit's name, unless that is the file alone
    lookups: Lookups = NO_LOOKUPS  # what its cluster said of the objects that it refers to
    live: dict[str, Any] | None = None  # the object as its cluster has it, status included

    @property
    def may_hold_cronjob(self) -> bool:
        return self.kind != "rendered" or "jobTemplate" in self.read() or "cronjob" in self.read().lower()

    @property
    def target_name(self) -> str:
        return self.unit or self.deployment.target or self.file

    @property
    def environment(self) -> str:
        return self.deployment.environment

    @property
    def is_discovered(self) -> bool:
        return self.deployment.is_discovered

    @property
    def is_partial(self) -> bool:
        return self.deployment.is_partial

    def read(self) -> str:
        """Raises ReadError."""
        if self.error:
            rule, message, position = self.error
            raise ReadError(message, position, rule)
        if self.text is not None:
            return self.text
        try:
            return decode(read_bytes(self.file))
        except OSError as error:
            raise ReadError(f"cannot open it: {error.strerror}", rule="unreadable-file") from error

    def documents(self) -> Iterable[Document]:
        try:
            text = self.read()
            documents = read_documents(text, self.first_line)
            return map(_processed, documents) if "objects" in text else documents
        except ReadError as error:
            return [BrokenDocument("", 1, error)]


def _processed(document: Document) -> Document:
    if not is_openshift_template(document.data):
        return document
    from cronproof.inputs.rendering.openshift import ProcessedTemplate

    return ProcessedTemplate(document)


class Gap(NamedTuple):
    """A definition of a CronJob, a target or a part of one that was not checked."""

    file: str
    line: int
    reason: str
    remedy: str
    # broken: it cannot be deployed. environment: a program is missing, crashed or met a limit.
    # unseen: it is out of reach, and shows no sign of a CronJob.
    kind: Literal["broken", "environment", "unchecked", "unseen"] = "unchecked"
    definition: str = ""  # tells the definition from the file's others, whatever lines move

    @property
    def blocks(self) -> bool:
        """Whether a verdict that leaves it out is incomplete."""
        return self.kind != "unseen"

    def message(self, target: str) -> str:
        if self.definition:
            return f"this CronJob was not checked: {self.reason}"
        return f"{target} {'cannot be' if self.kind == 'broken' else 'was not'} rendered: {self.reason}"


class SwitchedOn(NamedTuple):
    """A chart's CronJob that no values switch on, and that was rendered as if they did."""

    file: str
    line: int
    keys: Sequence[str]  # of the values that were set


class Unit(NamedTuple):
    """Objects that are deployed together. A plain file is a unit of its own."""

    name: str
    origin: UnitOrigin
    sources: Sequence[Source]
    gaps: Sequence[Gap] = ()
    stand_ins: Sequence[str] = ()  # the names of what was missing, and stood in for
    inputs: frozenset[str] = frozenset()  # the real paths of the files and folders that feed a target
    unread: frozenset[str] = frozenset()  # files in those folders that do not feed it
    ancestors: Sequence[str] = ()  # the names of the targets that deploy it
    switched_on: SwitchedOn | None = None
    listed: frozenset[str] = frozenset()  # its ancestors' folders, in which only `inputs` feed it
    unset_variables: Gap | None = None  # Flux's, where its version decides whether anything is applied


def sources_of(units: Iterable[Unit]) -> list[Source]:
    return [source for unit in units for source in unit.sources]


def rendered(file: str, text: str, origin: Origin, *literal: str) -> Source:
    return Source(file, "rendered", text, size=len(text), origin=origin, literal=literal)
