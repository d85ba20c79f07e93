"""Stand-ins for what a chart needs and the repository does not hold.

That is a value which a pipeline supplies, an encrypted file or a remote dependency. A stand-in reads as a
placeholder, so only what depends on it goes unjudged.
"""

import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from typing import Any, Literal

from cronproof.inputs.origins.files import for_this_run
from cronproof.inputs.rendering import waivers
from cronproof.inputs.rendering.actions import (
    ACTION,
    CALL,
    VALUE,
    ValuesPath,
    clauses_around,
    is_helper,
    path_of,
    templates_in,
)
from cronproof.inputs.rendering.chart import Chart
from cronproof.inputs.rendering.release import Release, values_of
from cronproof.inputs.rendering.waivers import QUOTED_STAND_IN, Files
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import is_encrypted, text_at
from cronproof.support.keypaths import has_key, value_at

_Use = Literal["printed", "image", "formatted", "tested"]

TEMPLATE_AT = re.compile(r"(?<![-\w./\"])[-\w.]+/((?:charts/[^/\s]+/)*templates/[^\s:\"()]+)(?::(\d+))?")
_PRINTED = re.compile(rb"(?:s?quote\s+)?\$?\.Values((?:\.\w+)+)(?:\s*\|\s*(?:s?quote|toString))*")
_SOPS_VALUE = re.compile(rb"""["']?ENC\[AES256_GCM,[^\]]*\]["']?""")
_NIL = re.compile(r"at <\$?\.Values((?:\.\w+)+)>: (?:nil pointer|invalid value|wrong type for value)")
_REFUSAL = re.compile(r"execution error at \(.*?\): (.+)")
_ASKS_FOR_A_VALUE = re.compile(
    r"(?i)requir|password|secret|missing|provide|specif|suppl|empty|(?:be|please|not|must) (?:set|defin)"
)
_ONLY_MISSING = re.compile(
    r"missing propert|is required|minLength|length must be greater|got null|given: null"
)
_SCHEMA_PATH = re.compile(r"at '/([^']*)'|([\w.]+):")  # as helm words it from 3.18.5, and before
_LACKS_A_VALUE = re.compile(r"nil pointer|untyped nil|of nil|invalid value|got interface|on zero Value|: EOF")
_MEETS_A_STAND_IN = re.compile(r"can't evaluate field|can't iterate|wrong type for value|incompatible types")
_MEETS_TEXT = re.compile(rf"(?:type|got) string|iterate over {STAND_IN}")
_OF_THE_CLUSTER = re.compile(rb"\.Release\.(?:Name|IsUp)|\.Capabilities\b|\blookup\s")
_COMPARED = re.compile(rb'(?:else +)?if +(?:eq|ne) +\$?\.Values\.[\w.]+ +"[^"]+"\s*')
_STOPPED_AT = re.compile(r"at <([^\s>]{1,80}?)(?:\.\.\.|[\s>])")
_TOKEN_FOR_A_VERSION = re.compile(rb"""(?m)^version: *["']?(?:[$@%#_<{]|[A-Z]{3}).*""")
_FILLED_IN_LATER = re.compile(rb"""(?m)^(.*?: +)(?:\$?\{\{.*\}\}|@[\w.]+@|%\w+%).*$|^\s*\{[{%].*[%}]\}\s*$""")


class StandIns:
    """A chart and a release that are changed step by step, until helm renders them."""

    def __init__(self, chart: Chart, release: Release) -> None:
        self.chart, self.release = chart, release
        self.names: list[str] = []  # of what was stood in for
        self._values: list[str] = []  # those of them that are values
        self._lacks_input = bool(chart.missing)
        self._has_passed_a_guard = False  # what follows may count on the value that it asked for
        self.lacks_a_file = any(map(is_encrypted, [chart.files.get("values.yaml", b""), *release.values]))
        self._open_encrypted_values()
        if chart.missing and self._edit(waivers.missing_templates(chart.files)):
            self.names += [f"the chart {text_at(wanted, 'name')}" for wanted, _ in chart.missing if wanted]
        if release.is_guess and any(b"jobTemplate" in text for text in chart.marked.values()):
            self._set(list(dict.fromkeys(self._blanks())))

    def mend(self, error: CannotRender) -> bool:
        """False if the failure is not one that missing input explains."""
        said = str(error)
        if "requires kubeVersion" in said and not self.release.kube_version:  # the version is helm's guess
            unbound = re.sub(rb'(?m)(^|")kubeVersion\b', rb"\1unusedVersion", self.chart.files["Chart.yaml"])
            return self._edit({"Chart.yaml": unbound})
        if "chart.metadata.version" in said and self.release.is_guess:  # a pipeline may write it
            numbered = _TOKEN_FOR_A_VERSION.sub(b"version: 0.0.0", self.chart.files["Chart.yaml"])
            return self._edit({"Chart.yaml": numbered})
        if (
            error.kind != "broken"
            or not (self.release.is_guess or self._lacks_input)
            or "parse error at" in said
        ):
            return False
        if unparsed := re.search(r"failed to parse values-(\d+)\.yaml", said):
            return self._fill_in_values(int(unparsed[1]) - 1)
        if "cannot load values.yaml" in said:
            self.names.append("the variables in its values")
            return self._edit({"values.yaml": _filled_in(self.chart.files.get("values.yaml", b""))})
        if "specifications of the schema" in said:
            is_missing = (
                self._lacks_input
                or self.release.is_forced
                or all(map(self._is_missing, said.split(" - ")[1:]))
            )
            return is_missing and self._edit(
                {name: b"{}" for name in self.chart.files if "values.schema" in name}
            )
        places = list(TEMPLATE_AT.finditer(said))
        return bool(places) and self._mend_template(said, places)

    def to_blame_for(self, said: str) -> list[str]:
        """The values whose stand-in, which is text, may itself have stopped helm."""
        expression = said.rpartition(" at <")[2].partition(">: ")[0]
        if named := re.findall(r"\.Values\.([\w.]+)", expression):
            return [
                value
                for value in self._values
                if any(f".{value}".endswith(f".{each}") or each.startswith(f"{value}.") for each in named)
            ]
        return self._values if expression and _MEETS_TEXT.search(said) else []

    def may_explain(self, said: str) -> bool:
        """Whether helm may have stopped for want of values that a pipeline gives, not for a wrong one."""
        if refusal := _REFUSAL.search(said):
            return self._is_about_a_lack(refusal[1], list(TEMPLATE_AT.finditer(said)))
        return self._has_passed_a_guard and bool(_LACKS_A_VALUE.search(said))

    def reads_a_misspelt_value(self) -> bool:
        """Whether a template of a CronJob asks for a key that is a slip for one in the values."""
        values = values_of(self.chart, self.release)
        return any(
            _is_typo(self._scoped(name, dotted), values)
            for name, text in self.chart.marked.items()
            for dotted, _ in _uses_in(text)
        )

    def _is_about_a_lack(self, message: str, places: list[re.Match[str]]) -> bool:
        """A chart's `fail` asks for a value, meets a stand-in, or stands behind a test of a blank one."""
        if STAND_IN in message or _ASKS_FOR_A_VALUE.search(message):
            return True
        if not (places and places[-1][2]):
            return False
        text = self.chart.files.get(name := self.chart.file_of(places[-1][1]), b"")
        offset = sum(map(len, text.splitlines(keepends=True)[: int(places[-1][2])]))
        guards = clauses_around(text, max(text.rfind(b"fail", 0, offset), 0))[-1:]
        values = values_of(self.chart, self.release)
        read = (self._scoped(name, each) for guard in guards for each in VALUE.findall(guard.expression))
        return any(_is_blank(value := value_at(values, path)) or value == STAND_IN for path in read)

    def _mend_template(self, said: str, places: list[re.Match[str]]) -> bool:
        """`places` lead from the template that helm was rendering to the line at which it stopped."""
        outer, inner = self.chart.file_of(places[0][1]), self.chart.file_of(places[-1][1])
        if outer not in self.chart.files:
            return False
        is_bystander = outer not in self.chart.marked and not self._calls_marked(outer)
        may_lack_anything = self._lacks_input or self.release.is_incomplete
        if nil := _NIL.search(said):
            path = self._scoped(inner, nil[1].encode())
            if _is_typo(path, values_of(self.chart, self.release)):
                return False
            if (may_lack_anything or is_bystander or self._is_supplied(path)) and self._set([path]):
                return True
        refusal = _REFUSAL.search(said)
        if refusal and self._waive(refusal[1]):
            return True
        is_about_values = (
            nil or "nil" in said or (refusal and _ASKS_FOR_A_VALUE.search(said[refusal.start(1) :]))
        )
        # What a template defines stays, since others may call that.
        if (
            is_bystander
            and (is_about_values or may_lack_anything)
            and b"define " not in self.chart.files[outer]
        ):
            self.names.append(self.chart.paths.get(outer, outer))
            return self._edit({outer: b""})
        is_made_up = may_lack_anything and (self.names or self.release.is_forced)
        lacks = may_lack_anything or b"lookup " in self.chart.files.get(inner, b"")
        is_explained = _LACKS_A_VALUE.search(said) or (is_made_up and _MEETS_A_STAND_IN.search(said))
        if not (lacks and is_explained and places[-1][2] and (starts := _STOPPED_AT.findall(said))):
            return False
        if not is_made_up and self._misspells_a_key(starts[-1]):
            return False
        self.names.append(f"{self.chart.paths.get(inner, inner)}:{places[-1][2]}")
        return self._edit(waivers.without_action(self.chart.files, inner, int(places[-1][2]), starts[-1]))

    def _is_missing(self, problem: str) -> bool:
        """Whether a schema's complaint is of a value that nothing sets."""
        at = _SCHEMA_PATH.match(problem)
        path = tuple(re.split("[./]", at[1] or at[2] or "")) if at else ()
        value = value_at(values_of(self.chart, self.release), path) if any(path) else None
        return bool(_ONLY_MISSING.search(problem)) or value in ("", STAND_IN)

    def _fill_in_values(self, number: int) -> bool:
        """A values file that is no YAML until a pipeline has filled in its `{{ name }}`."""
        values = list(self.release.values)
        before, values[number] = values[number], _filled_in(values[number])
        self.release = self.release._replace(values=values)
        self.names.append("the variables in its values")
        return values[number] != before

    def _open_encrypted_values(self) -> None:
        if is_encrypted(self.chart.files.get("values.yaml", b"")):
            self._lacks_input = self._edit({"values.yaml": b""})
            self.names.append("the encrypted values.yaml")
        values = [
            b"" if is_encrypted(data) else _SOPS_VALUE.sub(QUOTED_STAND_IN, data)
            for data in self.release.values
        ]
        names = [*self.release.values_names, *[""] * len(values)]
        for name, before, after in zip(names, self.release.values, values, strict=False):
            if before != after:
                self._lacks_input = True
                self.names.append(f"the encrypted {name or 'values'}")
        self.release = self.release._replace(values=values)

    def _blanks(self) -> Iterator[ValuesPath]:
        """Values that are only ever printed, with no default or condition, or that only a script sets."""
        printed: dict[ValuesPath, bool] = {}
        tested: set[ValuesPath] = set()
        for name, _ in templates_in(self.chart.files):
            if name in self.chart.marked or is_helper(name):
                scope = self.chart.scope_of(name)
                for dotted, use in _uses_in(self.chart.files[name]):
                    path = _scoped(scope, dotted)
                    if use == "tested":
                        tested.add(path)
                    else:
                        printed[path] = use == "image" or (use == "printed" and printed.get(path, False))
        values = values_of(self.chart, self.release) if printed else {}
        for path, is_image in printed.items():
            is_expected = is_image or self.release.is_incomplete or self._is_supplied(path)
            is_optional = ".".join(path) not in self.release.supplied and any(
                path[:length] in tested
                for length in range(1, len(path) + 1)
                if _is_blank(value_at(values, path[:length]))
            )
            if (
                value_at(values, path) in (None, "")
                and is_expected
                and not is_optional
                and not _is_typo(path, values)
            ):
                yield path

    def _is_supplied(self, path: ValuesPath) -> bool:
        return ".".join(path) in self.release.supplied or any("image" in key.lower() for key in path)

    def _misspells_a_key(self, expression: str) -> bool:
        """For a path that starts inside a loop, where any key of the values may be meant."""
        keys = set(re.findall(r"(\w+)': ", str(values_of(self.chart, self.release))))
        return any(
            _is_slip(word, keys) for word in re.findall(r"\.([a-z]\w*)", expression) if word not in keys
        )

    def _scoped(self, template: str, dotted: bytes) -> ValuesPath:
        return _scoped(self.chart.scope_of(template), dotted)

    def _calls_marked(self, template: str) -> bool:
        marked = b"".join(self.chart.marked.values())
        return any(b'define "%s"' % name in marked for name, _ in CALL.findall(self.chart.files[template]))

    def _waive(self, message: str) -> bool:
        edited, keys = waivers.without_required(self.chart.files, message)
        if not edited:
            asks = STAND_IN in message or _ASKS_FOR_A_VALUE.search(message)
            asking = message.partition(STAND_IN)[0] if asks else ""
            edited, lacking = waivers.without_failures(self.chart.files, asking, self._is_guessed)
            # Left blank, the value that the chart has just asked for would be reported as missing.
            if self._set([self._scoped(*each) for each in lacking]):
                return True
            self._has_passed_a_guard |= bool(edited)
        self.names += (keys or ["a required value"]) * bool(edited)
        return self._edit(edited)

    def _is_guessed(self, template: str, conditions: bytes) -> bool:
        """Whether they stand on the release's name, the cluster, or values that are left to the installer."""
        values = values_of(self.chart, self.release)
        is_blank = any(
            value_at(values, path) in (None, "", STAND_IN)
            for path in (self._scoped(template, each) for each in VALUE.findall(conditions))
            if self.release.is_incomplete or self._is_supplied(path)
        )
        return self.release.is_forced or is_blank or bool(_OF_THE_CLUSTER.search(conditions))

    def _set(self, paths: list[ValuesPath]) -> bool:
        values = values_of(self.chart, self.release) if paths else {}
        paths = [path for path in paths if value_at(values, path) in (None, "")]
        self.release = self.release.with_values((path, STAND_IN) for path in paths)
        self.names += map(".".join, paths)
        self._values += map(".".join, paths)
        return bool(paths)

    def _edit(self, files: Files) -> bool:
        if changed := {name: data for name, data in files.items() if self.chart.files.get(name) != data}:
            self.chart = self.chart.with_files(changed)
        return bool(changed)


@for_this_run
def _uses_in(template: bytes) -> list[tuple[bytes, _Use]]:
    """Each mention of a value, in order. It is kept, since each release of each chart asks of a library."""
    uses: list[tuple[bytes, _Use]] = []
    for action in ACTION.finditer(template) if b".Values" in template else ():
        if bare := _PRINTED.fullmatch(action[1]):
            uses.append((bare[1], "image" if b"image:" in waivers.line_before(action) else "printed"))
        elif not _COMPARED.fullmatch(action[1]):  # to ask which one it is does not make a value optional
            is_formatted = action[1].startswith(b"printf")
            uses += ((each, "formatted" if is_formatted else "tested") for each in VALUE.findall(action[1]))
    return uses


def _filled_in(values: bytes) -> bytes:
    return _FILLED_IN_LATER.sub(lambda at: at[1] + QUOTED_STAND_IN if at[1] else b"", values)


def _scoped(scope: ValuesPath, dotted: bytes) -> ValuesPath:
    path = path_of(dotted)
    return path if path[0] == "global" else (*scope, *path)


def _is_typo(path: ValuesPath, node: Any) -> bool:
    for key in path:
        if not has_key(node, key):
            return isinstance(node, dict) and _is_slip(key, list(map(str, node)))
        node = node[key]
    return False


def _is_slip(key: str, known: Collection[str]) -> bool:
    is_shuffled = any(sorted(each.lower()) == sorted(key.lower()) for each in known)
    return is_shuffled or bool(get_close_matches(key, known, cutoff=0.85))


def _is_blank(value: object) -> bool:
    return value in (None, "", {}, [])
