"""Recognise text that some tool still has to fill in."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from cronproof.inputs.census import may_define, mentions_definition
from cronproof.inputs.reading.document import Document
from cronproof.inputs.reading.stream import BrokenDocument, merge_conflict, read_documents
from cronproof.inputs.reading.text import read_bytes
from cronproof.inputs.reading.types import ReadError
from cronproof.inputs.source import Source
from cronproof.inputs.untyped import searchable_text
from cronproof.support.keypaths import KeyPath, texts_in
from cronproof.support.lazy_regex import lazy_regex

STAND_IN = "__stand_in__"  # for a value that is not known; it reads as a placeholder
ANY_IMAGE = "image:"  # among the placeholders that a pipeline replaces: whatever stands for an image

_SUBSTITUTION = r"\$\{\{?[^{}\n]{1,200}\}\}?|\{\{[^\n]{1,300}?\}\}|<%[^\n]{1,300}?%>|#\{[\w.]{1,100}\}#?"
_PLACEHOLDER = lazy_regex(
    _SUBSTITUTION + r"|\$\(\w+\)|\$[A-Z_]{2,}|\(\([\w.-]+\)\)|(?<!\w)__\w{2,80}__|%[A-Z_]{2,}%|@[A-Z_.]{2,}@"
    r"|\b(?:REPLACE|CHANGE)_?(?:ME|WITH)\w{0,80}|\bREPLACE_(?:THIS|NAME|IMAGE|REGISTRY|TAG|SCHEDULE)\w{0,80}"
    r"|<(?!no value|nil)[A-Za-z][-\w]{1,80}>|(?i:[-_]{2}stand[-_])"  # a template may reshape our stand-in
    r"|<[A-Z]{2,40}(?: [A-Z]{1,40}){1,8}>"
    r"|<path:[^<>\s]{1,200}>"  # argocd-vault-plugin's
    r"|^\{ \w{1,80} \}$|^map\[\w{1,80}:<nil>\]$"  # in single braces, also as helm prints that unquoted
)
FILLED_IN_BY_HAND = ("REPLACE", "CHANGE")  # how those start that no deployer fills in
_VARIABLE = lazy_regex(r"\$\{[A-Z][A-Z0-9_]*(?::?[-=][^{}\n]{0,100})?\}")
# A word in capitals where YAML wants a key, left for sed to replace.
_BARE_TOKEN = r"[A-Z][A-Z0-9]*_[-A-Z0-9_]+(?:\|.*\|)?"
_WHOLE_LINE = lazy_regex(
    rf"^[ \t]*(\{{\{{.*\}}\}}|\{{%.*%\}}|%\{{.*\}}|<%.*%>|\$\{{.*\}}|{_BARE_TOKEN})[ \t]*$", re.M
)
_INLINE = lazy_regex(rf"{_SUBSTITUTION}|(?<=: ){_BARE_TOKEN}$|@[\w.]{{2,80}}@|%[A-Z_]{{2,80}}%", re.M)
_HELM_OR_JINJA = lazy_regex(r"\{\{-|\{\{ ?(?:\$?\.[A-Z]|/\*|(?:include|template|define|range|if|with) )|\{%")
_DEPLOYER = lazy_regex(r"^apiVersion:\W*(?:argoproj\.io/\w+\W+kind:\W*Application|kustomize\.toolkit)", re.M)
_FREE_TEXT_FIELDS = {"command", "args", "annotations", "httpHeaders"}
_MAX_TEMPLATE_CHARACTERS = 2**20
_LINT_THE_RESULT = (
    "lint what it renders to:\n  cronproof lint CHART_FOLDER -f values.yaml\n"
    "  RENDER_COMMAND | cronproof lint -"
)


class Unrendered(NamedTuple):
    line: int  # from 0, in the document
    message: str
    help: str = _LINT_THE_RESULT


def unrendered_reason(document: Document, source: Source) -> Unrendered | None:
    """Why a whole document cannot be checked yet, if that is so."""
    if not isinstance(document, BrokenDocument) or source.kind == "rendered" or merge_conflict(document.text):
        return None
    if document.text and "{{" in source.read() and _is_in_chart(source.file):
        line = document.text.count("\n", 0, max(document.text.find("{{"), 0))
        return Unrendered(line, "this is a template of a chart, so its CronJob was not checked")
    is_small = len(document.text) <= _MAX_TEMPLATE_CHARACTERS
    return _template_syntax(document) if is_small and document.error.rule == "yaml-syntax" else None


def _is_in_chart(file: str) -> bool:
    return any((folder / "Chart.yaml").is_file() for folder in Path(file).absolute().parents)


def is_unrelated(source: Source) -> bool:
    """Whether a broken file was only found in a folder, and neither holds nor feeds a CronJob."""
    if source.kind != "file" or source.named:
        return False
    if source.error:
        return source.error[0] == "unreadable-file" and not Path(source.file).exists()  # a dangling link
    try:
        text = source.text or searchable_text(read_bytes(source.file))
    except ReadError:  # too large to read, though not to search
        with Path(source.file).open("rb") as file:
            blocks = iter(lambda: file.read(2**24).replace(b"\0", b""), b"")
            return not any(may_define(one[-16:] + other) for one, other in pairwise(chain([b""], blocks)))
    except OSError:
        return False
    return not (mentions_definition(text) or _DEPLOYER.search(text))


def _template_syntax(document: BrokenDocument) -> Unrendered | None:
    """It is a template if it parses once the template syntax is gone, or shows a template language."""
    text = document.text
    language = _HELM_OR_JINJA.search(text)
    markers = [match for pattern in (_WHOLE_LINE, _INLINE) if (match := pattern.search(text))]
    filled = _INLINE.sub("x", _WHOLE_LINE.sub("", text))
    parts = read_documents(filled) if markers else [document]
    broken = [part for part in parts if isinstance(part, BrokenDocument)]
    # A script may hold such syntax too, so the language counts only where it came before the error.
    speaks_first = language and text.count("\n", 0, language.start()) <= document.error.position[0]
    only_moved = broken and broken[0].error.position[0] != document.error.position[0]
    if broken and not (speaks_first and (only_moved or not markers)):
        return None
    error_offset = len(text) - len(text.split("\n", document.error.position[0])[-1])
    nearby = [match for pattern in (_WHOLE_LINE, _INLINE) for match in pattern.finditer(text)]
    first = min(nearby or filter(None, [language]), key=lambda match: abs(match.start() - error_offset))
    marker = without_default(first[0].strip())
    return Unrendered(
        text.count("\n", 0, first.start()),
        f"this is an unrendered template (`{marker[:60]}`), so its CronJob was not checked",
    )


def without_default(placeholder: str) -> str:
    """A default may be a secret, as in ${PASSWORD:-hunter2} or {{ password | default("hunter2") }}."""
    placeholder = re.sub(
        r"(?s)^(\{\{.*?|\{%.*?|<%.*?)(\bdefault\b|\|\||\bor\b|(?<!%)=).*", r"\1\2 ...", placeholder
    )
    return re.sub(r"^(\$\{\w+):?[-=].*", r"\1}", placeholder).partition("|-")[0]


def statement_in(line: str) -> str | None:
    """One of Jinja's, such as `{% if private %}`."""
    match = re.search(r"\{%.{1,200}?%\}", line)
    return match[0] if match else None


def placeholder_in(value: Any) -> str | None:
    match = _PLACEHOLDER.search(value) if isinstance(value, str) and len(value) <= 10_000 else None
    return match[0] if match else None


def placeholder_for(path: KeyPath, value: Any) -> str | None:
    """A placeholder that stands for a whole mapping, list or number, and so is all of the text."""
    is_token = isinstance(value, str) and isinstance(path[-1], str) and re.fullmatch(_BARE_TOKEN, value)
    return str(value) if is_token or (value and placeholder_in(value) == value) else None


def placeholder_key(key: str | int) -> str | None:
    """Also a token with a default, as in `JOB_IMAGE|-image: busybox-|`."""
    token = re.match(r"[A-Z][A-Z0-9]*_[-A-Z0-9_]+(?=\|)", str(key))
    return token[0] if token else placeholder_in(key)


def variables(node: Any) -> Iterator[tuple[KeyPath, str]]:
    """Each `${NAME}` outside scripts and free text. Kubernetes itself never expands that form."""
    for path, text in texts_in(node):
        if "\n" not in text and (match := _VARIABLE.search(text)) and _FREE_TEXT_FIELDS.isdisjoint(path):
            yield path, match[0]
