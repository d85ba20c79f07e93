"""Lint a batch of sources: one core's piece of work."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from cronproof.inputs.census import mentions_definition
from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.origins.location import Location
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import BrokenDocument, merge_conflict
from cronproof.inputs.source import Source
from cronproof.inputs.unrendered import is_unrelated, unrendered_reason
from cronproof.inputs.untyped import text_at
from cronproof.linting.causes import fault_of
from cronproof.linting.findings import Finding, Severity
from cronproof.linting.guesses import hedged
from cronproof.linting.judging import Located, judge_all
from cronproof.linting.members import cronjob_member, other_member
from cronproof.linting.placing import known_in, place
from cronproof.linting.policy import Policy
from cronproof.linting.rules.manifest import duplicate_key
from cronproof.linting.rules.validation import api_version
from cronproof.linting.settings import Policies, Settings
from cronproof.linting.tracing import trace
from cronproof.model.objects import is_cronjob, objects_in
from cronproof.model.problems import Problem
from cronproof.model.unit import Member, Members, UnitView
from cronproof.secrets.known import KnownValues
from cronproof.secrets.redaction import redact

_TOGETHER = 128  # objects that are judged side by side; a List may hold thousands

_Entry = tuple[SourcedObject, Member | Located]


class Batch(NamedTuple):
    number: int
    sources: Sequence[Source]
    outsiders: Sequence[Member] = ()  # the objects of other batches, known from an earlier pass


class BatchResult(NamedTuple):
    findings: list[Finding]
    counts: Counter[str]
    members: list[Member]
    needed_ignores: set[tuple[str, int]]  # by file and line; they cover something in rendered output


def lint_batch(batch: Batch, policies: Policies) -> BatchResult:
    """Reads everything first, so that a CronJob is judged with the objects that come after it too."""
    result = BatchResult([], Counter(), [], set())
    entries = list(_read(batch, policies, result))
    members = Members(sorted([*result.members, *batch.outsiders]) if batch.outsiders else result.members)
    for start in range(0, len(entries), _TOGETHER):
        for policy, alike in groupby(
            entries[start : start + _TOGETHER], lambda each: policies.for_file(*each[0].files())
        ):
            _lint_entries(list(alike), members, policy, policies, result)
    return result


def _lint_entries(
    entries: list[_Entry], members: Members, policy: Policy, policies: Policies, result: BatchResult
) -> None:
    jobs = [(sourced, entry) for sourced, entry in entries if isinstance(entry, Member)]
    units = [
        UnitView(entry, members, sourced.source.lookups, sourced.source.variables.unset)
        for sourced, entry in jobs
    ]
    judgements = zip(
        units, judge_all([sourced for sourced, _ in jobs], units, policy, policies.rule_names), strict=True
    )
    for sourced, entry in entries:
        source = sourced.source
        found: list[tuple[Located, Sequence[Location]]]
        if isinstance(entry, Member):
            unit, judged = next(judgements)
            result.counts["skipped" if judged.is_patch else "cronjobs"] += 1
            result.counts["ignored"] += judged.ignored
            if source.origin:
                found, needed_ignores, ignored = trace(
                    judged.found, sourced, unit, policy, policies.rule_names
                )
                result.needed_ignores.update(needed_ignores)
                result.counts["ignored"] += ignored
            else:
                found = [(located, ()) for located in judged.found]
        else:
            found = [(entry, sourced.locations(()) if source.origin else ())]
            result.counts["skipped"] += 1
        if not found:
            continue
        known = known_in(sourced.manifest)
        for located, locations in sorted(found, key=lambda each: each[0].position) if found[1:] else found:
            if severity := policy.severities.of(located.rule, located.problem):
                result.findings.append(
                    _finding(located, severity, sourced, locations, known, policies.settings)
                )


def _finding(
    located: Located,
    severity: Severity,
    sourced: SourcedObject,
    locations: Sequence[Location],
    known: KnownValues,
    settings: Settings,
) -> Finding:
    finding = place(located, severity, sourced, locations, known, settings.wants_excerpts)
    if settings.wants_faults and (fault := fault_of(located.rule, located.problem, sourced.manifest)):
        finding = finding._replace(fault=fault)
    problem, source = located.problem, sourced.source
    if problem.harm:
        finding = finding._replace(harm=problem.harm.value)
    if problem.part_of:
        # The document's line tells apart the namesakes in one file.
        job = f"{source.target_name} {source.file} {sourced.document.first_line} {sourced.root}"
        whole, part = (redact(each, known) for each in problem.part_of)
        finding = finding._replace(part_of=(f"{job} {whole}", part))
    if problem.mended_in:
        among = source.unit or PurePath(source.file).parent
        namespace = text_at(sourced.manifest, "metadata", "namespace")
        finding = finding._replace(mended_in=redact(f"{among} {namespace} {problem.mended_in}", known))
    return hedged(finding, problem, sourced, locations) if locations else finding


def _read(batch: Batch, policies: Policies, result: BatchResult) -> Iterator[_Entry]:
    """Each CronJob, and each document that may hide one. Fills `result.members`."""
    members = result.members
    for source in batch.sources:
        for document in source.documents():
            if (unrendered := unrendered_reason(document, source)) or isinstance(document, BrokenDocument):
                if not unrendered:
                    if not is_unrelated(source):
                        yield SourcedObject({}, source, document, ()), _broken(document)
                elif mentions_definition(document.text):
                    problem = Problem((), unrendered.message, unrendered.help)
                    found = Located("unrendered-template", problem, (unrendered.line, 0))
                    yield SourcedObject({}, source, document, ()), found
                continue
            if run_together := duplicate_key.check_objects(document):
                yield SourcedObject({}, source, document, ()), Located("duplicate-key", *run_together)
            for root, manifest in list(objects_in(document.data)) or [((), {})]:
                sourced, order = SourcedObject(manifest, source, document, root), (batch.number, len(members))
                if is_cronjob(manifest):
                    members.append(cronjob_member(sourced, order))
                    yield sourced, members[-1]
                elif hidden := api_version.check_other(manifest or document.data):
                    yield sourced._replace(manifest={}), Located("api-version", hidden, document.locate(root))
                elif "kind" in manifest:
                    result.counts["other_objects"] += 1
                    if member := other_member(sourced, order, policies.kinds):
                        members.append(member)


def _broken(document: Document) -> Located:
    assert isinstance(document, BrokenDocument)
    problem = Problem((), str(document.error))
    if merge_conflict(document.text):
        problem = Problem((), problem.message, "keep one side of each conflict, and delete git's markers")
    return Located(document.error.rule, problem, document.error.position)
