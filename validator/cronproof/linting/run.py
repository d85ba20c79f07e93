"""One run of the linter."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from cronproof.inputs.census import NO_CENSUS, Census
from cronproof.inputs.origins.files import forget_files
from cronproof.inputs.source import Source, Unit, sources_of
from cronproof.linting.batch import Batch, BatchResult
from cronproof.linting.causes import joined
from cronproof.linting.findings import OF_THE_MACHINE, UNCHECKED_RULES, Finding, Place, Report, Summary
from cronproof.linting.members import outsiders
from cronproof.linting.parallel import batches_of, run_batches
from cronproof.linting.placing import place_note
from cronproof.linting.settings import Policies
from cronproof.support.lazy_regex import lazy_regex
from cronproof.support.words import listing

Progress = Callable[[int, int], None]
_NAMES_ITS_CAUSE = lazy_regex(r"\S+ (?:cannot be read|has no kustomization)")
_GAP_RULES = {
    "broken": "render-error",
    "environment": "unchecked-cronjob",
    "unchecked": "unchecked-cronjob",
    "unseen": "not-rendered",
}


def lint_units(
    units: Sequence[Unit],
    policies: Policies,
    jobs: int = 1,
    progress: Progress | None = None,
    census: Census = NO_CENSUS,
) -> Report:
    """Also says what was not checked."""
    forget_files()
    plain, rendered = list[Unit](), list[Unit]()
    for unit in units:
        is_rendered = (
            unit.sources and unit.sources[0].is_discovered and all(each.origin for each in unit.sources)
        )
        (rendered if is_rendered else plain).append(unit)
    results = _results_of(sources_of(plain), policies, jobs, progress)
    results += _results_of_targets(rendered, policies, jobs, progress) if rendered else []
    findings, summary, _ = _report(results, sources_of(units))
    unreadable = {
        each.source[:2] for each in findings if (each.rule, each.severity) == ("yaml-syntax", "error")
    }
    for rule, at, message, remedy, target, field in (each for unit in units for each in _about(unit)):
        if rule == "render-error" and at[:2] in unreadable:
            continue  # its cause is reported at that very line
        if severity := policies.for_file(at.file).severities.get(rule):
            note = place_note(rule, severity, at, message, remedy, target)
            reason = note.message.partition(" cannot be rendered: ")[2]
            # Equal reasons are one cause where they name the file that is absent, or stand at one line.
            cause = reason if _NAMES_ITS_CAUSE.match(reason) else f"{at.file} {at.line} {reason}"
            findings.append(note._replace(field=field, part_of=(cause, note.target) if reason else None))
    summary = summary._replace(
        unrendered=len({unit.name for unit in units if unit.gaps}),
        definitions=census.definitions,
        excluded=census.excluded,
        set_aside=len(census.set_aside),
    )
    return recounted(Report(findings, summary, census.set_aside))


def _about(unit: Unit) -> Iterator[tuple[str, Place, str, str, str, str]]:
    """The rule, place, message, remedy, target and field of each finding about the unit itself."""
    name = unit.name
    for gap in unit.gaps:
        field = OF_THE_MACHINE if gap.kind == "environment" else gap.definition or name
        yield _GAP_RULES[gap.kind], Place(gap.file, gap.line), gap.message(name), gap.remedy, name, field
    if unset := unit.unset_variables:
        yield "flux-variable", Place(unset.file, unset.line), unset.reason, unset.remedy, name, name
    if unit.stand_ins:
        more = [f"{len(unit.stand_ins) - 4} more"] if unit.stand_ins[5:] else unit.stand_ins[4:]
        message = f"{name} was rendered with a stand-in for {listing([*unit.stand_ins[:4], *more])}"
        at = next((each.file for each in unit.sources if each.may_hold_cronjob), unit.sources[0].file)
        yield "stand-in-file", Place(at, 1), message, "", name, ""
    if switched := unit.switched_on:
        how = f"with {listing(switched.keys)} set" if switched.keys else "as if they did"
        message = f"no values switch this CronJob on, so it was checked {how}"
        yield "switched-off", Place(switched.file, switched.line), message, "", name, ""


def _results_of_targets(
    units: Sequence[Unit], policies: Policies, jobs: int, progress: Progress | None
) -> Iterator[BatchResult]:
    from cronproof.inputs.rendering.store import Store
    from cronproof.linting.targets import RenderedTarget

    store = Store()
    targets = [RenderedTarget(unit, policies, store) for unit in units]
    results = {number: result for number, each in enumerate(targets) if (result := each.remembered())}
    batches = [Batch(number, each.sources) for number, each in enumerate(targets) if number not in results]
    for batch, result in zip(batches, run_batches(batches, policies, jobs), strict=True):
        targets[batch.number].remember(result)
        results[batch.number] = result
        if progress:
            progress(len(results), len(targets))
    for number, target in enumerate(targets):
        results[number].counts["other_objects"] += target.passed_over
        yield results[number]


def _results_of(
    sources: Sequence[Source], policies: Policies, jobs: int, progress: Progress | None
) -> list[BatchResult]:
    batches = batches_of(sources)
    results: list[BatchResult] = []
    for result in run_batches(batches, policies, jobs):
        results.append(result)
        if progress:
            progress(len(results), len(batches))
    # Positions and ignores are not kept, so a batch is read again if it has neighbours in another.
    again = [
        batches[number]._replace(outsiders=members)
        for number, members in outsiders([result.members for result in results])
    ]
    for batch, result in zip(again, run_batches(again, policies, jobs), strict=True):
        results[batch.number] = result
    return results


def _report(results: Sequence[BatchResult], sources: Sequence[Source]) -> Report:
    findings = _without_repeated_notes([finding for result in results for finding in result.findings])
    if needed := {place for result in results for place in result.needed_ignores}:
        findings = [
            each for each in findings if each.rule != "unused-ignore" or each.source[:2] not in needed
        ]
    counts = sum((result.counts for result in results), Counter[str]())
    files = len({source.file for source in sources if source.kind != "cluster"})
    summary = Summary(
        files, counts["cronjobs"], 0, 0, 0, counts["skipped"], counts["other_objects"], counts["ignored"]
    )
    return Report(findings, summary)


def recounted(report: Report) -> Report:
    severities = Counter(finding.severity for finding in report.findings)
    unchecked = sum(each.rule in UNCHECKED_RULES and each.severity == "error" for each in report.findings)
    return report._replace(
        summary=report.summary._replace(
            errors=severities["error"],
            warnings=severities["warning"],
            notes=severities["note"],
            unchecked=unchecked,
        )
    )


def with_parts_joined(report: Report) -> Report:
    """It comes last, since ignores and baselines excuse single parts."""
    return recounted(report._replace(findings=joined(report.findings)))


def _without_repeated_notes(findings: list[Finding]) -> list[Finding]:
    """One for each template, and one for each Kubernetes version."""
    said_of = {"unrendered-template": "file", "newer-kubernetes": "message"}
    first: dict[str, Finding] = {}
    return [
        finding
        for finding in findings
        if finding.rule not in said_of
        or first.setdefault(getattr(finding, said_of[finding.rule]), finding) is finding
    ]
