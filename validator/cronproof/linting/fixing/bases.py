"""A kustomize base is judged through the overlays that use it, and edited only where that suits them all."""

import copy
import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cronproof.editing.verified import put
from cronproof.inputs.objects import SourcedObject, objects_of
from cronproof.inputs.source import Source, Unit
from cronproof.inputs.untyped import text_at
from cronproof.model.objects import is_cronjob, object_name
from cronproof.model.problems import Edit, Problem
from cronproof.support.keypaths import KeyPath, has_key, value_at

Verdict = tuple[str, Problem, bool]  # the rule, its problem, and whether the chosen profile reports it

_ABSENT: Any = object()


class Bases:
    def __init__(self, units: Sequence[Unit], *, sees_all: bool) -> None:
        """Unless the run `sees_all` the targets, another may use the base too."""
        self._uses: dict[tuple[str, str], list[tuple[SourcedObject, Any]]] = defaultdict(list)
        unseen = {path for unit in units if unit.gaps and not unit.sources for path in unit.inputs}
        rendered = [unit for unit in units if sees_all and unit.sources and unit.sources[0].is_discovered]
        for sourced in objects_of(rendered, holding_cronjobs=True):
            if isinstance(sourced, SourcedObject) and sourced.source.origin and is_cronjob(sourced.manifest):
                base = sourced.locations(())[0]
                if base.is_resource and base.document and os.path.realpath(base.file) not in unseen:
                    written = value_at(base.document.data, base.root or ())
                    self._uses[base.file, base.object].append((sourced, written))
        self.files = {file: Source(file, "file") for file, _ in self._uses}
        self.targets = {sourced.source.unit for uses in self._uses.values() for sourced, _ in uses}

    def verdicts(
        self, base: SourcedObject, judge: Callable[[SourcedObject], Sequence[Verdict]]
    ) -> Iterator[Verdict]:
        """Of every overlay, as it would be with the edits that `base` has had so far, by the base's paths."""
        uses = self._uses.get((base.source.file, object_name(base.manifest)), ())
        results = [
            use._replace(manifest=_carried(written, base.manifest, use.manifest)) for use, written in uses
        ]
        found: dict[tuple[str, KeyPath], dict[int, Verdict]] = defaultdict(dict)
        for number, result in enumerate(results):
            for rule, problem, is_reported in judge(result):
                own = _in_base(result, problem)
                found[rule, own.path][number] = rule, own, is_reported
        for by_use in found.values():
            rule, problem, _ = next(iter(by_use.values()))
            others = [result.manifest for number, result in enumerate(results) if number not in by_use]
            is_agreed = all(
                each.fix == problem.fix and is_reported for _, each, is_reported in by_use.values()
            )
            suits_all = is_agreed and problem.fix and _spares(others, base.manifest, problem.fix.edit)
            yield (
                rule,
                problem if suits_all else problem._replace(fix=None),
                any(each[2] for each in by_use.values()),
            )


def _in_base(rendered: SourcedObject, problem: Problem) -> Problem:
    """It keeps its fix only if the base decides every field that the fix touches."""

    def own(path: KeyPath) -> KeyPath | None:
        location = rendered.locations(path)[0]
        return location.path if location.is_resource else None

    path, fix = own(problem.path), problem.fix
    if fix and path and (edited := own(fix.edit.path)):
        value = own(fix.edit.value) if fix.edit.action == "move" else fix.edit.value
        if value is not None or fix.edit.action != "move":
            return problem._replace(path=path, fix=fix._replace(edit=Edit(fix.edit.action, edited, value)))
    location = next(location for location in rendered.locations(problem.path) if location.is_resource)
    return problem._replace(path=location.path, fix=None)


def _spares(overlays: Sequence[Any], base: Any, edit: Edit) -> bool:
    """Whether the overlays that do not ask for the edit overrule it."""
    if not overlays or edit.action != "set":
        return not overlays
    changed = copy.deepcopy(base)
    put(changed, edit.path, edit.value)
    return all(_carried(base, changed, overlay) == overlay for overlay in overlays)


def _carried(before: Any, after: Any, rendered: Any) -> Any:
    """The rendered value, once the base has gone from `before` to `after`. What a patch set stays."""
    if before == after:
        return rendered
    if isinstance(after, dict) and isinstance(rendered, dict):
        old = before if isinstance(before, dict) else {}
        values = {
            key: _carried(*(each.get(key, _ABSENT) for each in (old, after, rendered)))
            for key in {**rendered, **after}
        }
        return {key: value for key, value in values.items() if value is not _ABSENT}
    if all(isinstance(each, list) for each in (before, after, rendered)) and len(before) == len(after):
        places = {text_at(item, "name"): at for at, item in enumerate(before) if has_key(item, "name")}
        own = [
            places.get(text_at(item, "name"), at if len(rendered) == len(before) else None)
            for at, item in enumerate(rendered)
        ]
        return [
            item if at is None else _carried(before[at], after[at], item)
            for at, item in zip(own, rendered, strict=True)
        ]
    return after if rendered == before else rendered
