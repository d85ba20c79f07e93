"""One thing that is deployed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from cronproof.inputs.origins.location import Location
from cronproof.inputs.rendering.outcome import Outcome
from cronproof.inputs.repository import CannotRender, Repository
from cronproof.inputs.source import Source, SwitchedOn, UnitOrigin


@dataclass(eq=False)
class Target:
    name: str
    origin: UnitOrigin
    declared: Location
    repository: Repository  # the one that declares it
    render: Callable[["Target"], None]  # fills `outcome`, or raises CannotRender
    environment: str = ""
    parent: "Target | None" = None
    identity: tuple[str, ...] = ()  # the kind and name of the object that declares it, and what that reads
    namespace: str = ""  # of that object
    names_cronjob: bool = False  # that object asks for one

    # A target that was found in the folder is a guess, which gives way to one that reads its `subject`.
    subject: str = ""  # a chart's folder, a kustomization's file or a file of deployers
    values_file: str = ""
    deployer_texts: list[bytes] = field(default_factory=list)  # its files that declare further targets

    # What it deploys before variables are filled in, if one of its files has the given name in it.
    preview: Callable[[str], list[Source]] | None = None

    replaces: Sequence[str] = ()  # the files and folders that the configuration says it was made from
    switched_on: SwitchedOn | None = None
    outcome: Outcome = field(default_factory=Outcome)
    failure: CannotRender | None = None
    children: list["Target"] = field(default_factory=list)

    def lineage(self) -> Iterator["Target"]:
        """Itself, and then its ancestors."""
        target: Target | None = self
        while target:
            yield target
            target = target.parent

    @property
    def root(self) -> "Target":
        return self.parent.root if self.parent else self

    def tree(self) -> Iterator["Target"]:
        yield self
        for child in self.children:
            yield from child.tree()
