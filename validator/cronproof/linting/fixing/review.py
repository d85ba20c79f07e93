"""Which fixes a document asks for, and what the rules say of it before and after them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.reading.document import Document
from cronproof.inputs.source import Source
from cronproof.linting.fixing.bases import Bases, Verdict
from cronproof.linting.judging import judge
from cronproof.linting.members import cronjob_member, other_member
from cronproof.linting.rules import catalogue
from cronproof.linting.settings import Policies
from cronproof.linting.tracing import trace
from cronproof.model.objects import is_cronjob, objects_in
from cronproof.model.problems import Edit, Harm, Problem
from cronproof.model.unit import NO_LOOKUPS, Member, Members, UnitView
from cronproof.support.keypaths import KeyPath

# Mending a field's name or type lets the rules see what is in it. Of these, that is no harm done.
_ONLY_UNCOVERED = (Harm.OMISSION, Harm.TEAM_RULE, Harm.EXPOSURE)


class Fault(NamedTuple):
    rule: str
    path: KeyPath  # in the document


class Review(NamedTuple):
    faults: dict[Fault, Problem]  # under every rule that the configuration leaves on
    edits: list[Edit]  # for what the chosen profile reports
    lacks_zone: bool


class Reviewer:
    """A fix is judged by all the rules, whatever the profile, and with the job's neighbours in view."""

    def __init__(self, sources: Sequence[Source], bases: Bases, policies: Policies, *, unsafe: bool) -> None:
        self.policies, self.unsafe, self._bases = policies, unsafe, bases
        self._strict = Policies(policies.settings._replace(profile="strict"))
        self._members = Members(_members_of(sources, policies))

    def review(self, document: Document, source: Source) -> Review:
        is_base = source is self._bases.files.get(source.file)
        faults, lacks_zone = {}, False
        edits: list[Edit] = []
        for root, manifest in objects_in(document.data):
            sourced = SourcedObject(manifest, source, document, root)
            if not is_cronjob(manifest):
                continue
            verdicts = self._bases.verdicts(sourced, self._judge) if is_base else self._judge(sourced)
            for rule, problem, is_reported in verdicts:
                faults[fault := Fault(rule, (*root, *problem.path))] = problem
                if is_reported:
                    lacks_zone |= rule == "time-zone" and not self.policies.settings.zone_for_fixes
                    edits += filter(None, [self.edit_for(fault, problem)])
        return Review(faults, sorted(edits, key=lambda edit: edit.action != "move"), lacks_zone)

    def _judge(self, sourced: SourcedObject) -> list[Verdict]:
        policy, strict = self.policies.for_file(*sourced.files()), self._strict.for_file(*sourced.files())
        unit = UnitView(cronjob_member(sourced, (0, 0)), self._members, NO_LOOKUPS)
        found = judge(sourced, unit, strict, self.policies.rule_names).found
        if sourced.source.origin:
            found = [
                located for located, _ in trace(found, sourced, unit, strict, self.policies.rule_names).found
            ]
        return [(rule, problem, policy.shows(rule, problem)) for rule, problem, _ in found]

    def edit_for(self, fault: Fault, problem: Problem) -> Edit | None:
        """With its paths from the top of the document."""
        if not (problem.fix and (problem.fix.is_safe or self.unsafe)):
            return None
        root, (action, path, value) = fault.path[: len(fault.path) - len(problem.path)], problem.fix.edit
        return Edit(action, (*root, *path), (*root, *value) if action == "move" else value)


def caused(before: Review, after: Review, edits: Sequence[Edit]) -> list[Fault]:
    """The faults that the edits brought in."""
    mends = any(edit.action != "set" for edit in edits)
    harmless = (Harm.NOTE, *(_ONLY_UNCOVERED if mends else ()))
    known = {fault.rule for fault in before.faults} if mends else set()  # a move changes their paths
    return [
        fault
        for fault, problem in after.faults.items()
        if fault not in before.faults
        and fault.rule not in known
        and not (mends and problem.shown == "strict")
        and (catalogue()[fault.rule].harm if fault.rule in catalogue() else Harm.TEAM_RULE) not in harmless
    ]


def _members_of(sources: Sequence[Source], policies: Policies) -> Iterator[Member]:
    for number, source in enumerate(sources):
        for document in source.documents():
            for root, manifest in objects_in(document.data):
                sourced, order = (
                    SourcedObject(manifest, source, document, root),
                    (number, document.first_line),
                )
                if is_cronjob(manifest):
                    yield cronjob_member(sourced, order)
                elif "kind" in manifest and (member := other_member(sourced, order, policies.kinds)):
                    yield member
