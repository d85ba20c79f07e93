"""The values key or the template line behind a field of a chart's output.

Helm keeps no such record, so this is a search: for the template's line by its keys, and then, unless that
line spells the value out, for the key of the values that holds it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from cronproof.inputs.origins.files import for_this_run, text_of
from cronproof.inputs.origins.location import ANY_OBJECT, Location, Span
from cronproof.inputs.origins.outline import Entry, PathStep, outline_of
from cronproof.inputs.untyped import as_text, text_at
from cronproof.support.keypaths import KeyPath, value_at

GUESSED_NAME = "release"  # of a release that nothing names

_DEFINE = re.compile(r'\{\{-?\s*define\s+"([^"]+)"')
_CALL = re.compile(r'\b(?:include|template)\s+"([^"]+)"')
_MAX_PARTS = 500  # named templates can call each other without end
_DISTINCTIVE_LENGTH = 6  # a value this long is taken for the same one even under another key

_Lines = tuple[int, ...] | None


class HelmOrigin(NamedTuple):
    template: str  # its name in the chart
    paths: Mapping[str, str]  # the chart's files that are the user's own
    values: Sequence[Span]
    declared: Location
    release: str
    # For a CronJob, the lines of its template that may have defined it. None for an object of another kind.
    defined_at: _Lines = None
    has_unknown_values: bool = False  # it was switched on, or a whole file of values is out of view
    examples: Sequence[str] = ()  # see `Release`
    fixtures: Sequence[str] = ()  # likewise
    awaits_values: bool = False  # whoever installs the chart is expected to fill in its blanks

    def files(self, line: int) -> list[str]:
        own = [self.paths[self.template]] if self.template in self.paths else []
        return [*own, *(span.file for span in self.values), self.declared.file]

    def spans(self, manifest: dict[str, Any], line: int) -> list[Span]:
        subchart = re.match(r"(?:charts/[^/]+/)*", self.template)
        names = dict.fromkeys(["values.yaml", f"{subchart[0] if subchart else ''}values.yaml"])
        return [*self.values, *(Span(self.paths[name]) for name in names if name in self.paths)]

    def traced_files(self) -> list[str]:
        return [*self.files(1), *self._helpers(), *(span.file for span in self.spans({}, 1))]

    def parts(self) -> list[Span]:
        """The lines that may have written a CronJob: its template's, and those of the templates it calls."""
        if self.template not in self.paths:
            return []
        return [span for span, _ in _parts_of(self.paths[self.template], self._helpers(), "CronJob", ())]

    def _helpers(self) -> tuple[str, ...]:
        return tuple(
            file for name, file in self.paths.items() if "templates/_" in name or name[-4:] == ".tpl"
        )

    def locations(self, manifest: dict[str, Any], line: int, path: KeyPath) -> list[Location]:
        keys = tuple(key for key in path if isinstance(key, str))
        items = tuple(
            text_at(value_at(manifest, path[: at + 1]), "name")
            for at, key in enumerate(path)
            if isinstance(key, int)
        )
        field = "".join("[*]" if isinstance(key, int) else f".{key}" for key in path)[1:]
        location, written = self.declared._replace(field=field, root=None), None
        if self.template in self.paths:
            helpers = self._helpers()
            file, written = _template_line(
                self.paths[self.template], helpers, text_at(manifest, "kind"), self.defined_at, keys, items
            )
            place = (written.line, written.column) if written else (1, 0)
            location = Location(file, *place, ANY_OBJECT, field, text_of(file))
        keys, value = _first_scalar(keys, value_at(manifest, path))
        is_own_line = written is not None and keys[-1:] == written.keys[-1:]
        if not value or not path or (written and is_own_line and written.value and "{{" not in written.value):
            return [location]
        words = frozenset(re.findall(r"\.(\w+)", written.value) if written and is_own_line else ())
        context = " ".join((text_at(manifest, "metadata", "name"), self.release, *items))
        found = _values_line(self.spans(manifest, line), keys, value, words, context)
        # A mapping's first value, such as the chart's name in its labels, may stand under any key by chance.
        if found and isinstance(value_at(manifest, path), dict) and not found.field.endswith(keys[-1]):
            found = None
        return [found, location] if found else [location]


def _first_scalar(keys: tuple[str, ...], node: Any) -> tuple[tuple[str, ...], str]:
    while node and isinstance(node, dict | list):
        key = next(iter(node)) if isinstance(node, dict) else 0
        keys, node = (*keys, key) if isinstance(key, str) else keys, value_at(node, (key,))
    return keys, as_text(node).strip().partition("\n")[0]


@for_this_run
def _template_line(
    template: str,
    helpers: tuple[str, ...],
    kind: str,
    defined_at: _Lines,
    keys: tuple[str, ...],
    items: tuple[str, ...],
) -> tuple[str, Entry | None]:
    """The line of the deepest of the keys that the template, or a named template that it calls, writes."""
    parts = _parts_of(template, helpers, kind, defined_at)
    for wanted in [keys[:length] for length in range(len(keys), 0, -1)] + [("kind",)]:
        candidates = [
            (span.file, entry)
            for span, above in parts
            for entry in outline_of(span.file).by_key.get(wanted[-1], ())
            if span.holds(entry.line) and above + entry.keys in (wanted, ("items", *wanted))
            if all(
                step.name in items or "{{" in step.name or not step.name
                for step in entry.steps
                if step.is_item
            )
        ]
        if candidates:
            return max(candidates, key=lambda each: _named_steps(each[1], items))
    return template, None


def _named_steps(entry: Entry, items: tuple[str, ...]) -> int:
    return sum(step.is_item and step.name in items for step in entry.steps)


@for_this_run
def _parts_of(
    template: str, helpers: tuple[str, ...], kind: str, defined_at: _Lines
) -> list[tuple[Span, tuple[str, ...]]]:
    """The template's documents of that kind and the named templates they call, with the keys above each."""
    defined = {name: span for file in (*helpers, template) for name, span in _definitions(file)}
    lines = text_of(template).lines
    edges = [0, *(number for number, line in enumerate(lines, 1) if line.startswith("---")), len(lines)]
    documents = [Span(template, first + 1, last) for first, last in pairwise(edges)]
    is_of_kind = re.compile(rf"""^kind: *["']?{re.escape(kind)}\b""", re.MULTILINE)
    parts: list[tuple[Span, tuple[str, ...]]]
    own = [span for span in documents if any(map(span.holds, defined_at or ()))]
    parts = [
        (span, ())
        for span in own or [span for span in documents if is_of_kind.search(_text(span))] or documents
    ]
    for span, above in parts:
        for number, line in enumerate(_text(span).split("\n"), span.first_line):
            for name in (name for name in _CALL.findall(line) if name in defined and len(parts) < _MAX_PARTS):
                part = defined[name], above + _keys_above(span, number, line)
                parts += [part] * (part not in parts)
    return parts


def _keys_above(span: Span, number: int, line: str) -> tuple[str, ...]:
    """Those under which the line puts what it calls for."""
    asked = re.search(r"indent +(\d{1,3})", line)
    indent = int(asked[1]) if asked else line.index("{{") if "{{" in line else 0
    entries = (entry for same in outline_of(span.file).by_key.values() for entry in same)
    before = [entry for entry in entries if span.first_line <= entry.line <= number and entry.column < indent]
    return max(before, key=lambda entry: entry.line).keys if before else ()


def _definitions(file: str) -> Iterator[tuple[str, Span]]:
    lines = text_of(file).lines
    starts = [(number, match[1]) for number, line in enumerate(lines, 1) if (match := _DEFINE.search(line))]
    for (first, name), (following, _) in zip(starts, [*starts[1:], (len(lines) + 1, "")], strict=False):
        yield name, Span(file, first, following - 1)


def _text(span: Span) -> str:
    return "\n".join(text_of(span.file).lines[span.first_line - 1 : span.last_line])


def _values_line(
    spans: Sequence[Span], keys: tuple[str, ...], value: str, words: frozenset[str], context: str
) -> Location | None:
    """`words` are the keys that the template's line reads. `context` has the names of the value's owners."""
    found: list[tuple[tuple[int, ...], str, Entry]] = []
    for rank, span in enumerate(spans):
        outline = outline_of(span.file)
        same = outline.by_value.get(value, [])
        parts = [
            each
            for word in sorted(words, reverse=True)  # a tie must end alike in every run
            for each in outline.by_key.get(word, ())
            if len(each.value) > 2 and each.value in value
        ]
        for entry in map(_as_parameter, same + parts):
            is_related = entry.keys[-1] == keys[-1] or entry.keys[-1] in words
            if not (span.holds(entry.line) and (is_related or len(value) >= _DISTINCTIVE_LENGTH)):
                continue
            if "matchLabels" in entry.keys and "matchLabels" not in keys:  # it repeats a label, and sets none
                continue
            strangers = sum(step.is_item and step.name not in context for step in entry.steps)
            if strangers and not (is_related and len(value) >= _DISTINCTIVE_LENGTH and entry.value == value):
                continue
            known = sum(len(step.name) for step in entry.steps[:-1] if step.name in context)
            shared = sum(ours == theirs for ours, theirs in zip(keys[::-1], entry.keys[::-1], strict=False))
            # Of an image's parts, the tag is the one to change.
            likeness = is_related, entry.value == value, known, value.endswith(entry.value), shared
            found.append(((-strangers, *likeness, -rank), span.file, entry))
    if not found:
        return None
    _, file, entry = max(found, key=lambda each: each[0])
    return Location(file, entry.line, entry.column, ANY_OBJECT, entry.field, text_of(file))


def _as_parameter(entry: Entry) -> Entry:
    """Argo CD's `parameters` spell a value's keys in its `name`."""
    if entry.keys[-2:] != ("parameters", "value"):
        return entry
    keys = tuple(entry.steps[-2].name.split("."))
    return entry._replace(steps=tuple(PathStep(key, False) for key in keys), keys=keys)
