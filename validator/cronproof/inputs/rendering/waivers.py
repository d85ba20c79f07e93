"""Edits to our copy of a chart's templates, which let helm go on where input is missing.

Each function gives the templates that it changed. No edit moves a line, so helm's errors stay true.
"""

import re
from collections.abc import Callable, Mapping

from cronproof.inputs.rendering.actions import (
    ACTION,
    VALUE,
    clauses_around,
    is_helper,
    path_of,
    templates_in,
    undefined_calls,
)
from cronproof.inputs.unrendered import STAND_IN

Files = Mapping[str, bytes]

QUOTED_STAND_IN = f'"{STAND_IN}"'.encode()
_OF_A_WORD = rb"(?:\.(?:image|host|port)|[nN]ame(?:space)?|[vV]ersion|Key|Host|Port)$"
_FAIL = re.compile(rb"(?:^|(?<=[(|])|(?<=\| ))fail\b")
_LACKS = re.compile(rb"\b(?:not|empty)\s+\$?\.Values((?:\.\w+)+)")
_HEAD = re.compile(rb"((?:else\s+)?(?:if|with|range)\s+)?((?:\$\w+[\s,]*)+:?=\s*)?")


def missing_templates(files: Files) -> Files:
    """Each gives what suits the way in which it is called: a word, a mapping or nothing."""
    bodies: dict[bytes, bytes] = {}
    for template, call in undefined_calls(files):
        is_alone = re.fullmatch(rb"\s*\{\{-?\s*", line_before(call))
        is_a_word = is_helper(template) and re.search(_OF_A_WORD, call[1])  # it may be all of a helper's body
        if call[1].endswith(b"tplvalues.render"):  # Bitnami's, through which users' own values pass
            bodies[call[1]] = b'{{ tpl (ternary .value (toYaml .value) (kindIs "string" .value)) .context }}'
        elif call[1].endswith(b"cronjob.apiVersion"):
            bodies[call[1]] = b"batch/v1"
        elif re.search(rb"(?i)labels|annotations|context|resources|affinit|merge", call[1]):
            bodies[call[1]] = f"{STAND_IN}: {STAND_IN}".encode()
        elif (is_alone and not is_a_word) or b"indent" in call[2]:
            bodies.setdefault(call[1], b"")
        else:
            bodies[call[1]] = STAND_IN.encode()
    definitions = b"".join(b'{{- define "%s" -}}%s{{- end -}}' % each for each in sorted(bodies.items()))
    return {"templates/_stand_ins.tpl": definitions} if bodies else {}


def without_required(files: Files, message: str) -> tuple[Files, list[str]]:
    """`required` with this message becomes `default`, which takes the same arguments. Also gives its keys."""
    for argument in (_literal(message), rb"\(print[^()]*\)|[$.][\w.]+"):
        pattern = re.compile(rb"\brequired\s+(?:%s)" % argument)
        texts = {name: files[name] for name, _ in templates_in(files) if pattern.search(files[name])}
        actions = (each[1] for text in texts.values() for each in ACTION.finditer(text))
        read = (dotted for action in filter(pattern.search, actions) for dotted in VALUE.findall(action)[:1])
        if texts:
            edited = {name: pattern.sub(b"default " + QUOTED_STAND_IN, text) for name, text in texts.items()}
            return edited, [".".join(path_of(dotted)) for dotted in read]
    return {}, []


def without_failures(
    files: Files, message: str, is_moot: Callable[[str, bytes], bool]
) -> tuple[Files, list[tuple[str, bytes]]]:
    """Less each `fail` with this message, or whose template and conditions make it moot.

    Also gives the values for whose lack the message is given, each with its template.
    """
    edited, says_it = {}, re.compile(_literal(message))
    lacking: list[tuple[str, bytes]] = []
    for name, _ in templates_in(files):
        text = files[name]
        actions = ACTION.finditer(text) if b"fail" in text else ()
        for action in reversed([each for each in actions if _FAIL.search(each[1])]):
            conditions = b" ".join(each.expression for each in clauses_around(text, action.start()))
            if asks := message and says_it.search(action[1]):
                lacking += ((name, dotted) for dotted in _LACKS.findall(conditions)[-1:])
            if asks or is_moot(name, conditions):
                edited[name] = text = _replaced(text, action, _FAIL.sub(b"trunc 0", action[1]))
    return edited, lacking


def without_action(files: Files, name: str, line: int, start: str) -> Files:
    """The action on that line, in which helm stopped at `start`, gives a stand-in or skips its block."""
    text = files.get(name, b"")
    for action in ACTION.finditer(text):
        first, breaks = text.count(b"\n", 0, action.start()) + 1, action[1].count(b"\n")
        if first <= line <= first + breaks and start.encode() in action[1]:
            head = _HEAD.match(action[1])
            assert head
            is_block = not head[2] and (not line_before(action).strip() or b"indent" in action[1])
            result = b"list" if head[1] else b'""' if is_block else QUOTED_STAND_IN
            return {name: _replaced(text, action, head[0] + result + b"\n" * breaks)}
    return {}


def line_before(match: re.Match[bytes]) -> bytes:
    return match.string[match.string.rfind(b"\n", 0, match.start()) + 1 : match.start()]


def _replaced(text: bytes, action: re.Match[bytes], body: bytes) -> bytes:
    return text[: action.start(1)] + body + text[action.end(1) :]


def _literal(message: str) -> bytes:
    """A pattern for the string in a template from which this message came."""
    start = re.escape(re.split(r'["\\]|\d|\.\.\.', message)[0][:30].encode())
    return rb"""(?:"%s(?:[^"\\]|\\.)*"|`%s[^`]*`)""" % (start, start)
