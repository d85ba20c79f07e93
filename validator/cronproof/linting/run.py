"""One run of the linter."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from cronproof.inputs.origins.files import forget_files
from cronproof.inputs.source import Source, Unit, sources_of
from cronproof.linting.batch import Batch, BatchResult
from cronproof.linting.findings import Finding, Place, Report, Summary
from cronproof.linting.members import outsiders
from cronproof.linting.parallel import batches_of, run_batches
from cronproof.linting.placing import place_note
from cronproof.linting.settings import Policies
from cronproof.support.words import listing

Progress = Callable[[int, int], None]


def lint_units(
    units: Sequence[Unit], policies: Policies, jobs: int = 1, progress: Progress | None = None
) -> Report:
    """Also says which targets were not rendered."""
    forget_files()
    plain, rendered = list[Unit](), list[Unit]()
    for unit in units:
        is_rendered = (
            unit.sources and unit.sources[0].is_discovered and all(each.origin for each in unit.sources)
        )
        (rendered if is_rendered else plain).append(unit)
    results = _results_of(sources_of(plain), policies, jobs, progress)
    results += _results_of_targets(rendered, policies, jobs, progress) if rendered else []
    findings, summary = _report(results, sources_of(units))
    notes = []
    gaps = [(unit.name, gap) for unit in units for gap in unit.gaps]
    for name, gap in gaps:
        message = f"{name} was not rendered: {gap.reason}"
        notes.append(("not-rendered", Place(gap.file, gap.line), message, gap.remedy, name))
    for unit in (unit for unit in units if unit.stand_ins):
        message = f"{unit.name} was rendered with an empty {listing(unit.stand_ins)}, which git ignores"
        notes.append(("stand-in-file", Place(unit.sources[0].file, 1), message, "", unit.name))
    for name, template in ((unit.name, unit.switched_off) for unit in units if unit.switched_off):
        message = "no target's values switch this CronJob on, so it was not checked"
        notes.append(("switched-off", Place(*template), message, "", name))
    for rule, at, *words in notes:
        if severity := policies.for_file(at.file).severities.get(rule):
            findings.append(place_note(rule, severity, at, *words))
    return recounted(findings, summary._replace(unrendered=len({name for name, _ in gaps})))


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
    return recounted(findings, summary)


def recounted(findings: list[Finding], summary: Summary) -> Report:
    severities = Counter(finding.severity for finding in findings)
    return Report(
        findings,
        summary._replace(
            errors=severities["error"], warnings=severities["warning"], notes=severities["note"]
        ),
    )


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
