"""Stand-ins for what a chart needs and the repository does not hold.

That is a value which a pipeline supplies, an encrypted file or a remote dependency. A stand-in reads as a
placeholder, so only what depends on it goes unjudged.
"""

import re
from collections.abc import Iterator
from difflib import get_close_matches

from cronproof.inputs.rendering.actions import ACTION, VALUE, ValuesPath, is_helper, path_of, templates_in
from cronproof.inputs.rendering.chart import Chart
from cronproof.inputs.rendering.release import Release, values_of
from cronproof.inputs.repository import CannotRender
from cronproof.inputs.unrendered import STAND_IN
from cronproof.inputs.untyped import text_at
from cronproof.support.keypaths import has_key, value_at

TEMPLATE_AT = re.compile(r"[-\w.]+/((?:charts/[^/\s]+/)*templates/[^\s:\"()]+)(?::(\d+))?")
_QUOTED = f'"{STAND_IN}"'.encode()
_PRINTED = re.compile(rb"(?:s?quote\s+)?\$?\.Values((?:\.\w+)+)(?:\s*\|\s*(?:s?quote|toString))*")
_SOPS_VALUE = re.compile(rb"""["']?ENC\[AES256_GCM,[^\]]*\]["']?""")
_ENCRYPTED_FILE = (
    b"\0GITCRYPT",
    b"$ANSIBLE_VAULT",
    b"U2FsdGVkX1",
    b"-----BEGIN PGP",
    b"-----BEGIN AGE",
    b"age-",
)
_CALL = re.compile(rb'\b(?:include|template)\s+"([^"]+)"([^}]*)')
_NIL = re.compile(r"at <\$?\.Values((?:\.\w+)+)>: (?:nil pointer|invalid value|wrong type for value)")
_REFUSAL = re.compile(r"execution error at \(.*?\): (.+)")
_ASKS_FOR_A_VALUE = re.compile(
    r"(?i)requir|password|secret|missing|provide|specif|suppl|empty|(?:be|please|not|must) (?:set|defin)"
)
_ONLY_MISSING = re.compile(
    r"missing propert|is required|minLength|length must be greater|got null|given: null"
)


class StandIns:
    """A chart and a release that are changed step by step, until helm renders them."""

    def __init__(self, chart: Chart, release: Release) -> None:
        self.chart, self.release = chart, release
        self.names: list[str] = []  # of what was stood in for
        self._lacks_input = bool(chart.missing)
        self._open_encrypted_values()
        if chart.missing:
            self._define_missing_templates()
        if release.is_guess and chart.marked:
            self._set(list(dict.fromkeys(self._blanks())))

    def mend(self, error: CannotRender) -> bool:
        """False if the failure is not one that missing input explains."""
        said = str(error)
        if (
            error.kind != "broken"
            or not (self.release.is_guess or self._lacks_input)
            or "parse error at" in said
        ):
            return False
        if "specifications of the schema" in said:
            problems = said.split(" - ")[1:]
            is_missing = self._lacks_input or all(map(_ONLY_MISSING.search, problems))
            return is_missing and self._edit(
                {name: b"{}" for name in self.chart.files if "values.schema" in name}
            )
        places = [self.chart.file_of(match[1]) for match in TEMPLATE_AT.finditer(said)]
        if not places or places[0] not in self.chart.files:
            return False
        is_bystander = places[0] not in self.chart.marked and not self._calls_marked(places[0])
        may_lack_anything = self._lacks_input or self.release.is_incomplete
        if nil := _NIL.search(said):
            path = self._scoped(places[-1], nil[1].encode())
            if self._is_typo(path):
                return False
            if (may_lack_anything or is_bystander or self._is_supplied(path)) and self._set([path]):
                return True
        refusal = _REFUSAL.search(said)
        if refusal and self._waive(refusal[1]):
            return True
        is_about_values = (
            nil or "nil" in said or (refusal and _ASKS_FOR_A_VALUE.search(said[refusal.start(1) :]))
        )
        if is_bystander and (is_about_values or may_lack_anything):
            self.names.append(self.chart.paths.get(places[0], places[0]))
            text = self.chart.files[places[0]]  # what it defines stays, since others may call that
            return b"define " not in text and self._edit({places[0]: b""})
        return False

    def _open_encrypted_values(self) -> None:
        values = [
            b"" if data.startswith(_ENCRYPTED_FILE) else _SOPS_VALUE.sub(_QUOTED, data)
            for data in self.release.values
        ]
        names = [*self.release.values_names, *[""] * len(values)]
        for name, before, after in zip(names, self.release.values, values, strict=False):
            if before != after:
                self._lacks_input = True
                self.names.append(f"the encrypted {name or 'values'}")
        self.release = self.release._replace(values=values)

    def _define_missing_templates(self) -> None:
        """Each gives what suits the way in which it is called: a word, a mapping or nothing."""
        texts = [self.chart.files[name] for name, _ in templates_in(self.chart.files)]
        defined = {name for text in texts for name in re.findall(rb'\b(?:define|block)\s+"([^"]+)"', text)}
        bodies: dict[bytes, bytes] = {}
        for text in texts:
            for call in (call for call in _CALL.finditer(text) if call[1] not in defined):
                is_alone = re.fullmatch(
                    rb"\s*\{\{-?\s*", text[text.rfind(b"\n", 0, call.start()) + 1 : call.start()]
                )
                if call[1].endswith(b"tplvalues.render"):  # Bitnami's, through which users' own values pass
                    bodies[call[1]] = (
                        b'{{ tpl (ternary .value (toYaml .value) (kindIs "string" .value)) .context }}'
                    )
                elif re.search(rb"(?i)labels|annotations|context|resources|affinit|merge", call[1]):
                    bodies[call[1]] = f"{STAND_IN}: {STAND_IN}".encode()
                elif is_alone or b"indent" in call[2]:
                    bodies.setdefault(call[1], b"")
                else:
                    bodies[call[1]] = STAND_IN.encode()
        if bodies:
            definitions = (b'{{- define "%s" -}}%s{{- end -}}' % each for each in sorted(bodies.items()))
            self._edit({"templates/_stand_ins.tpl": b"".join(definitions)})
            self.names += [
                f"the chart {text_at(wanted, 'name')}" for wanted, _ in self.chart.missing if wanted
            ]

    def _blanks(self) -> Iterator[ValuesPath]:
        """Values that are only ever printed, with no default or condition, and that nothing sets."""
        printed: dict[ValuesPath, bool] = {}
        tested: set[ValuesPath] = set()
        for name, _ in templates_in(self.chart.files):
            text = self.chart.files[name]
            if name not in self.chart.marked and not is_helper(name):
                continue
            for action in ACTION.finditer(text):
                if bare := _PRINTED.fullmatch(action[1]):
                    line = text[text.rfind(b"\n", 0, action.start()) + 1 : action.start()]
                    path = self._scoped(name, bare[1])
                    printed[path] = printed.get(path, False) or b"image:" in line
                elif not action[1].startswith(b"printf"):
                    tested.update(self._scoped(name, dotted) for dotted in VALUE.findall(action[1]))
                else:
                    printed |= {self._scoped(name, dotted): False for dotted in VALUE.findall(action[1])}
        values = values_of(self.chart, self.release) if printed else {}
        for path, is_image in printed.items():
            is_expected = is_image or self.release.is_incomplete or self._is_supplied(path)
            is_optional = any(
                path[:length] in tested
                for length in range(1, len(path) + 1)
                if _is_blank(value_at(values, path[:length]))
            )
            if (
                value_at(values, path) in (None, "")
                and is_expected
                and not is_optional
                and not self._is_typo(path)
            ):
                yield path

    def _is_supplied(self, path: ValuesPath) -> bool:
        return ".".join(path) in self.release.supplied or any("image" in key.lower() for key in path)

    def _is_typo(self, path: ValuesPath) -> bool:
        node = values_of(self.chart, self.release)
        for key in path:
            if not has_key(node, key):
                return isinstance(node, dict) and bool(get_close_matches(key, map(str, node), cutoff=0.85))
            node = node[key]
        return False

    def _scoped(self, template: str, dotted: bytes) -> ValuesPath:
        path = path_of(dotted)
        return path if path[0] == "global" else (*self.chart.scope_of(template), *path)

    def _calls_marked(self, template: str) -> bool:
        marked = b"".join(self.chart.marked.values())
        return any(b'define "%s"' % name in marked for name, _ in _CALL.findall(self.chart.files[template]))

    def _waive(self, message: str) -> bool:
        """`required` with this message becomes `default`, which takes the same arguments."""
        start = re.escape(re.split(r'["\\]|\d|\.\.\.', message)[0][:30].encode())
        literal = rb"""(?:"%s(?:[^"\\]|\\.)*"|`%s[^`]*`)""" % (start, start)
        texts = {name: self.chart.files[name] for name, _ in templates_in(self.chart.files)}
        for argument in (literal, rb"\(print[^()]*\)|\$\w+"):
            pattern = re.compile(rb"\brequired\s+(?:%s)" % argument)
            asking = (
                each[1]
                for text in texts.values()
                for each in ACTION.finditer(text)
                if pattern.search(each[1])
            )
            keys = [".".join(path_of(dotted)) for action in asking for dotted in VALUE.findall(action)[:1]]
            if self._edit({name: pattern.sub(b"default " + _QUOTED, text) for name, text in texts.items()}):
                self.names += keys or ["a required value"]
                return True
        if _ASKS_FOR_A_VALUE.search(message) and self._edit(
            {name: re.sub(rb"\bfail\s+" + literal, b'print ""', text) for name, text in texts.items()}
        ):
            self.names.append("a required value")
            return True
        return False

    def _set(self, paths: list[ValuesPath]) -> bool:
        values = values_of(self.chart, self.release) if paths else {}
        paths = [path for path in paths if value_at(values, path) in (None, "")]
        self.release = self.release.with_values((path, STAND_IN) for path in paths)
        self.names += map(".".join, paths)
        return bool(paths)

    def _edit(self, files: dict[str, bytes]) -> bool:
        if changed := {name: data for name, data in files.items() if self.chart.files.get(name) != data}:
            self.chart = self.chart.with_files(changed)
        return bool(changed)


def _is_blank(value: object) -> bool:
    return value in (None, "", {}, [])
