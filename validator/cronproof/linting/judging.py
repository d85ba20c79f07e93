"""All the problems of one CronJob: the schema's, then the rules', less what its ignores cover."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.reading.types import Position
from cronproof.inputs.schema import Checked, check_schema, is_below
from cronproof.linting.context import Context
from cronproof.linting.guesses import without_unlikely
from cronproof.linting.ignores import MARKER, ignores_of
from cronproof.linting.policy import Policy
from cronproof.linting.rules import SUBJECTS, catalogue
from cronproof.linting.rules.manifest import duplicate_key, invalid_ignore, unused_ignore
from cronproof.linting.rules.notes import kustomize_patch, placeholder
from cronproof.model.cronjob import SCHEDULE, CronJob
from cronproof.model.problems import Harm, Problem, Problems
from cronproof.model.unit import UnitView

_FROM_THE_INTERVAL = ("active-deadline", "starting-deadline")


class Located(NamedTuple):
    rule: str
    problem: Problem
    position: Position


class Judged(NamedTuple):
    found: list[Located]
    is_patch: bool
    ignored: int = 0


def judge(sourced: SourcedObject, unit: UnitView, policy: Policy, rule_names: Collection[str]) -> Judged:
    return judge_all([sourced], [unit], policy, rule_names)[0]


def judge_all(
    sourced: Sequence[SourcedObject], units: Sequence[UnitView], policy: Policy, rule_names: Collection[str]
) -> list[Judged]:
    checked = [check_schema(each.manifest, policy.kube_minor) for each in sourced]
    jobs = [CronJob(each.manifest) for each in checked]
    problems = list(map(_problems, sourced, units, checked, _of_rules(jobs, units, policy)))
    return [
        _located(each, job, *own, policy, rule_names)
        for each, job, own in zip(sourced, jobs, problems, strict=True)
    ]


def _located(
    sourced: SourcedObject,
    job: CronJob,
    problems: Problems,
    is_patch: bool,
    policy: Policy,
    rule_names: Collection[str],
) -> Judged:
    _, _, document, root = sourced
    active, has_ignores = policy.severities, document.mentions(MARKER)
    found = [
        Located(rule, problem, document.locate((*root, *problem.path)))
        for rule, problem in problems
        if rule in active and (has_ignores or policy.shows(rule, problem))
    ]
    if document.duplicates and "duplicate-key" in active:
        found += (
            Located("duplicate-key", problem, position)
            for problem, position in duplicate_key.check_document(
                document, root, sourced.source.origin is None
            )
            if has_ignores or policy.shows("duplicate-key", problem)
        )
    judged = Judged(found, is_patch)
    return _less_ignored(judged, job, sourced, policy, rule_names) if has_ignores else judged


def _problems(
    sourced: SourcedObject, unit: UnitView, checked: Checked, found: Problems
) -> tuple[Problems, bool]:
    """The schema's and the rules' together, and whether the object is a patch."""
    _, problems, accounted_for = checked
    problems += (
        [entry for entry in found if not is_below(entry[1].path, accounted_for)] if accounted_for else found
    )
    if sourced.source.kind == "cluster":  # the server has accepted it, and may be newer than our schema
        return [entry for entry in problems if entry[0] not in ("unknown-field", "kube-version")], False
    problems = placeholder.outside_text(problems, sourced)
    if kustomize_patch.is_patch(sourced, problems):
        return kustomize_patch.in_place_of(problems), True
    problems = problems and without_unlikely(problems, sourced, unit)
    if accounted_for and any(rule == "missing-field" for rule, _ in problems):
        # It may be a patch after all, and a default written into it would override its base.
        problems = [
            (rule, each._replace(fix=None) if each.fix and catalogue()[rule].harm != Harm.REFUSAL else each)
            for rule, each in problems
        ]
    if any(rule == "schedule-wildcard" for rule, _ in problems):
        # A deadline that fits the burst would cut the run short once the schedule is mended.
        problems = [
            (rule, each._replace(fix=None) if rule in _FROM_THE_INTERVAL else each) for rule, each in problems
        ]
    return problems, False


def _of_rules(jobs: Sequence[CronJob], units: Sequence[UnitView], policy: Policy) -> list[Problems]:
    """One rule at a time over all the jobs, which is a third quicker than one job at a time."""
    rows: list[tuple[CronJob, Context, Problems]] = [
        (job, Context(job, unit, policy), []) for job, unit in zip(jobs, units, strict=True)
    ]
    for subject in SUBJECTS:
        concerned = [row for row in rows if row[1].has(subject)]
        for name, check in policy.checks(subject) if concerned else ():
            for job, context, found in concerned:
                for problem in check(job, context):
                    found.append((name, _while_suspended(name, problem) if job.is_suspended else problem))
    return [found for _, _, found in rows]


def _while_suspended(rule: str, problem: Problem) -> Problem:
    """Such a job is often a template for runs by hand, with a schedule that only fills the field."""
    is_idle = problem.path == SCHEDULE and rule in catalogue() and catalogue()[rule].harm == Harm.MISTAKE
    return problem._replace(shown="strict") if is_idle and problem.shown == "always" else problem


def _less_ignored(
    judged: Judged, job: CronJob, sourced: SourcedObject, policy: Policy, rule_names: Collection[str]
) -> Judged:
    found, document = judged.found, sourced.document
    hidden: set[int] = set()
    about_ignores = []
    for ignore in ignores_of(job, sourced):
        rule, message = "invalid-ignore", invalid_ignore.check_ignore(ignore, rule_names, job)
        if not message:
            covered = {
                index
                for index, (name, problem, (line, _)) in enumerate(found)
                if ignore.covers(name, problem, line, job)
            }
            hidden |= covered
            if not covered and not judged.is_patch:
                lines = [document.first_line + each.position[0] for each in found if each.rule == ignore.rule]
                rule, message = "unused-ignore", unused_ignore.check_unmatched(ignore, lines, policy)
        if message:
            position = ignore.comment_position or document.locate((*sourced.root, *ignore.annotation_path))
            about_ignores.append(Located(rule, Problem(ignore.annotation_path, message), position))
    shown = [index for index, (rule, problem, _) in enumerate(found) if policy.shows(rule, problem)]
    kept = [found[index] for index in shown if index not in hidden]
    return Judged(kept + about_ignores, judged.is_patch, len(shown) - len(kept))
