"""Trace the problems of a rendered CronJob to the user's files, and apply the ignores that are written there.

kustomize drops comments, and one ignore in a base or a template serves many objects. So an ignore is unused
only if no object needs it.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from cronproof.inputs.objects import SourcedObject
from cronproof.inputs.origins.helm import HelmOrigin
from cronproof.inputs.origins.location import Location
from cronproof.inputs.reading.types import Position
from cronproof.inputs.schema import check_schema
from cronproof.inputs.source import Source
from cronproof.linting.ignores import MARKER, comment_ignores, ignores_of
from cronproof.linting.judging import Located, judge
from cronproof.linting.policy import Policy
from cronproof.linting.rules.values import retyped_value, unread_value
from cronproof.model.cronjob import CronJob
from cronproof.model.unit import UnitView
from cronproof.support.keypaths import KeyPath, value_at

_ABOUT_IGNORES = ("invalid-ignore", "unused-ignore")


class Traced(NamedTuple):
    found: list[tuple[Located, Sequence[Location]]]
    needed_ignores: set[tuple[str, int]]  # by file and line
    ignored: int


def trace(
    found: list[Located], sourced: SourcedObject, unit: UnitView, policy: Policy, rule_names: Collection[str]
) -> Traced:
    kept, needed = [], set()
    traced = [
        (each, _locations(sourced, each.problem.path, each.position if each.rule in _ABOUT_IGNORES else None))
        for each in found
    ] + list(_about_values(sourced, unit, policy))
    for located, locations in traced:
        if comments := _covering_comments(located.rule, locations):
            needed |= comments
        elif located.rule == "unknown-field" and isinstance(sourced.source.origin, HelmOrigin):
            kept.append((located, _key_first(located.problem.path, locations)))
        else:
            kept.append((located, locations))
    ignored = len(traced) - len(kept)
    if sourced.document.mentions("ignore") and sourced.document.mentions(MARKER):
        idle = {located.position for located in found if located.rule == "unused-ignore"}
        for ignore in ignores_of(CronJob(check_schema(sourced.manifest).manifest), sourced):
            position = ignore.comment_position or sourced.document.locate(
                (*sourced.root, *ignore.annotation_path)
            )
            if position not in idle:
                needed.add(_locations(sourced, ignore.annotation_path, position)[0][:2])
    base = sourced.locations(())[0]
    if base.is_resource and base.document and base.document.mentions(MARKER):
        kept = [each for each in kept if not (each[0].rule in _ABOUT_IGNORES and each[1][0].is_resource)]
        kept += _about_ignores_in(base, unit, policy, rule_names)
    return Traced(kept, needed, ignored)


def _key_first(path: KeyPath, locations: Sequence[Location]) -> Sequence[Location]:
    """A wrong key that the template spells out is mended there, wherever its value comes from."""
    *values, template = locations
    lines = template.document.lines if template.document else ()
    is_spelt = any(line.lstrip("- ").startswith(f"{path[-1]}:") for line in lines[template.line - 1 :][:1])
    return [template, *values] if is_spelt else locations


def _about_values(
    sourced: SourcedObject, unit: UnitView, policy: Policy
) -> Iterator[tuple[Located, Sequence[Location]]]:
    if isinstance(origin := sourced.source.origin, HelmOrigin):
        for rule, problems in (
            ("retyped-value", retyped_value.check_values(sourced.manifest, origin, unit)),
            ("unread-value", unread_value.check_values(sourced.manifest, origin)),
        ):
            for problem, location in problems:
                if policy.shows(rule, problem):
                    yield Located(rule, problem, (0, 0)), [location]


def _locations(sourced: SourcedObject, path: KeyPath, comment: Position | None) -> Sequence[Location]:
    """A comment has no key path, so it is found in its template by its text."""
    locations = sourced.locations(path)
    if comment and not path and locations[0].document:
        text, lines = sourced.document.lines[comment[0]][comment[1] :], locations[0].document.lines
        number = next((number for number, line in enumerate(lines) if line.endswith(text)), None)
        if number is not None:
            return [locations[0]._replace(line=number + 1, column=len(lines[number]) - len(text))]
    return locations


def _covering_comments(rule: str, locations: Sequence[Location]) -> set[tuple[str, int]]:
    return {
        (location.file, document.first_line + ignore.comment_position[0])
        for location in locations
        if (document := location.document) and document.mentions(MARKER)
        for ignore in comment_ignores(document, location.root or ())
        if ignore.rule == rule and ignore.has_reason and ignore.comment_position
        if location.line - document.first_line in (ignore.lines or ())
    }


def _about_ignores_in(
    base: Location, unit: UnitView, policy: Policy, rule_names: Collection[str]
) -> Iterator[tuple[Located, Sequence[Location]]]:
    """A base is judged alone too, since its ignore may excuse what every overlay then mends."""
    document, root = base.document, base.root or ()
    assert document
    alone = SourcedObject(value_at(document.data, root), Source(base.file, "file"), document, root)
    for located in judge(alone, unit, policy, rule_names).found:
        if located.rule in _ABOUT_IGNORES:
            line, column = located.position
            location = alone.locations(located.problem.path)[0]._replace(
                line=document.first_line + line, column=column
            )
            yield located._replace(position=(0, 0)), [location]
