"""Switch on a chart's CronJob that its values leave off.

The values that the conditions around it name are set, so that the objects beside it come on too. A condition
can be any expression, so each is also replaced by its wanted result in our copy of the template, and an
empty loop gets one item.
"""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from cronproof.inputs.rendering.actions import (
    ACTION,
    VALUE,
    Clause,
    ValuesPath,
    clauses_around,
    is_helper,
    path_of,
    templates_in,
)
from cronproof.inputs.rendering.chart import Chart
from cronproof.inputs.rendering.release import Release, values_from, values_of
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import Data, mapping_in, pruned, text_at, texts_at
from cronproof.support.keypaths import mappings_at, value_at

_LOOP = re.compile(rb"(?:(\$\w+\s*,\s*)?(\$\w+)\s*:=\s*)?\$?\.Values((?:\.\w+)+)")
_COMPARISON = re.compile(rb'\beq\s+\(?\$?\.Values((?:\.\w+)+)[^"()]*\)?\s*"([^"]*)"')
_NEGATED = re.compile(rb"\b(?:not|empty)\s+\(?\$?\.Values((?:\.\w+)+)")
_OPTIONAL = re.compile(rb"^(?:else +)?(?:if|with|range)\b|\b(?:default|coalesce|toYaml|toJson)\b")
_MAX_CALL_DEPTH = 3


def switched_on(chart: Chart, release: Release, template: str, line: int) -> tuple[Chart, Release, list[str]]:
    """With the keys that were set."""
    values = values_of(chart, release)
    wanted = dict[ValuesPath, Any]()
    edited = _other_subcharts(chart, template)
    lines = chart.files[template].splitlines(keepends=True)
    if re.match(rb"kind:.*\{\{", lines[line - 1]):  # the conditions that matter stand around its own fields
        lines[line - 1] = b"kind: CronJob\n" if _is_balanced(lines[line - 1]) else lines[line - 1]
        chart = chart.with_files({template: b"".join(lines)})
        line += next((at for at, text in enumerate(lines[line:], 1) if b"jobTemplate" in text), 0)
    for name, at in _way_to(chart, template, sum(map(len, lines[: line - 1])), 0):
        text, scope = chart.files[name], chart.scope_of(name)
        wanted |= dict.fromkeys(_conditions_of_subcharts(chart, name), True)
        clauses = clauses_around(text, at)
        for clause in reversed(clauses):
            wanted |= dict(_values_for(clause, text, value_at(values, scope) or {}, scope))
        edited[name] = _forced(text, clauses)
    wanted = {path: value for path, value in wanted.items() if value_at(values, path) != value}
    release = release.with_values(wanted.items())._replace(is_guess=True, is_incomplete=True, is_forced=True)
    return chart.with_files(edited), release, sorted(map(".".join, wanted))


def _other_subcharts(chart: Chart, template: str) -> dict[str, bytes]:
    """Their templates, emptied: an umbrella chart is rendered once for each CronJob that is off."""
    others = (name for name, folder in templates_in(chart.files) if not template.startswith(folder))
    return {name: b"" for name in others if b"define" not in chart.files[name] and not is_helper(template)}


def _is_balanced(line: bytes) -> bool:
    return not clauses_around(line, len(line)) and line.count(b"{{") == line.count(b"}}")


def _forced(text: bytes, clauses: Sequence[Clause]) -> bytes:
    """A condition is forced wherever it is repeated, since the parts of one object must agree."""
    loops = [each for each in clauses if each.keyword in (b"range", b"with") and each.must_hold]
    for clause in reversed(loops):
        variables, _, subject = clause.expression.rpartition(b":=")
        item = _sample(text[clause.start :], variables.rpartition(b",")[2].strip())
        sample = b"(fromJson %s)" % json.dumps(json.dumps(item)).encode()
        if clause.keyword == b"range":
            sample = (b'(dict "%s" ' % STAND_IN.encode() if b"," in variables else b"(list ") + sample + b")"
        forced = b"%s default %s (%s)" % (variables + b":=" * bool(variables), sample, subject)
        text = text[: clause.start] + forced + text[clause.start + len(clause.expression) :]
    for clause in (each for each in clauses if each.keyword == b"if" and b":=" not in each.expression):
        result = (b"true" if clause.must_hold else b"false") + b"\n" * clause.expression.count(b"\n")
        text = re.sub(rb"(?<=\bif)\s+%s(?=\s*-?\}\})" % re.escape(clause.expression), b" " + result, text)
    return text


def _way_to(chart: Chart, template: str, offset: int, depth: int) -> Iterator[tuple[str, int]]:
    """The place, and if that is in a named template, a call of it."""
    yield template, offset
    around = clauses_around(chart.files[template], offset)
    if around and around[0].keyword == b"define" and depth < _MAX_CALL_DEPTH:
        call = re.compile(rb"(?:include|template)\s+" + re.escape(around[0].expression))
        for name, _ in templates_in(chart.files):
            if name != template and (found := call.search(chart.files[name])):
                yield from _way_to(chart, name, found.start(), depth + 1)
                return


def _conditions_of_subcharts(chart: Chart, template: str) -> Iterator[ValuesPath]:
    scope = chart.scope_of(template)
    folders = re.findall(r"charts/[^/]+/", template.partition("templates/")[0])
    for depth, key in enumerate(scope):
        for name in ("Chart.yaml", "requirements.yaml"):
            declared = mapping_in(chart.files.get("".join(folders[:depth]) + name, b""), name)
            for dependency in mappings_at(declared, "dependencies"):
                if key == (text_at(dependency, "alias") or text_at(dependency, "name")):
                    if condition := text_at(dependency, "condition").partition(",")[0].strip():
                        yield *scope[:depth], *condition.split(".")
                    yield from (("tags", tag) for tag in texts_at(dependency, "tags")[:1])


def _values_for(
    clause: Clause, text: bytes, values: Data, scope: ValuesPath
) -> Iterator[tuple[ValuesPath, Any]]:
    if not clause.must_hold:
        return
    if clause.keyword != b"if":
        if (loop := _LOOP.fullmatch(clause.expression)) and not (now := value_at(values, path_of(loop[3]))):
            item = _sample(text[clause.start :], loop[2] or b"")
            is_list = clause.keyword == b"range" and (isinstance(now, list) or not (loop[1] or now == {}))
            sample = [item] if is_list else {STAND_IN: item} if clause.keyword == b"range" else item
            yield (*scope, *path_of(loop[3])), sample
        return
    compared, negated = dict(_COMPARISON.findall(clause.expression)), _NEGATED.findall(clause.expression)
    for dotted in VALUE.findall(clause.expression):
        now = value_at(values, path := path_of(dotted))
        is_switch = isinstance(now, bool) or (now is None and re.search("(?i)enable|create", path[-1]))
        if dotted in compared:
            yield (*scope, *path), compared[dotted].decode(errors="replace")
        elif is_switch:
            yield (*scope, *path), dotted not in negated
        elif now == "" and dotted not in negated:
            yield (*scope, *path), STAND_IN


def _sample(body: bytes, variable: bytes) -> Data:
    """An item with a stand-in for each field that the loop's body prints and cannot do without."""
    field = re.compile(rb"(?<![\w)$.])(?:%s)?((?:\.[a-z]\w*)+)" % re.escape(variable))
    fields: dict[ValuesPath, Any] = {}
    for action in ACTION.finditer(body):
        for path in map(path_of, field.findall(action[1])):
            if path[-1] == "enabled":
                fields[path] = True
            elif _OPTIONAL.search(action[1]) and path[-1] not in ("schedule", "name"):
                fields[path] = None
            else:
                fields.setdefault(path, STAND_IN)
    given = ((path, fields[path]) for path in sorted(fields, key=len))
    return pruned(values_from([(("name",), STAND_IN), *given]), lambda value: value is not None)
