"""Where the secrets are in the text of a YAML or JSON file, even a broken one or a template."""

import re
from collections.abc import Iterator
from typing import Any

from cronproof.schedule.zones import zone_names
from cronproof.secrets.commands import in_free_text
from cronproof.secrets.names import FILLED_IN, Credential, looks_like_a_key, without_references
from cronproof.secrets.objects import written_in
from cronproof.secrets.scalars import documents_in
from cronproof.support.lazy_regex import lazy_regex

_SCALAR = r"""("(?:[^"\\]|\\.)*+"?|'(?:[^']|'')*+'?|[^\s|>].*)"""
_VALUE = lazy_regex(rf"""\b(?:value["']?[ \t]*:|(?:value|default) += (?="))[ \t]*{_SCALAR}""")
_ANY_VALUE = lazy_regex(
    r"""(?m)^[- \t]*+(?!["']?(?:apiVersion|kind|name|namespace|type)["']?:[^=\n]*$)"""
    r"""(?:["']?[-\w./]+["']?:(?:[ \t]+|$))?+(.+)"""
)
_HOLDS_SECRETS = lazy_regex(r"""kind["']?: *["']?Secret\b|secretGenerator|stringData""")
_SPEAKS_OF_SECRETS = lazy_regex(
    r"(?i)passw|secret(?!KeyRef|Ref|Name|s:)|token(?!: )|credential|_key|_pass|private"
)
_IS_NO_YAML = lazy_regex(
    r"(?m)\{[{%]|^(?:resource|variable|locals|module)\b.*\{$"
)  # a template, or Terraform
_UNKEYED_LINE = lazy_regex(r"""(?m)^[- \t]*+(?!["']?[-\w./]+["']?:(?:\s|$)|#|\{\{|[\]{}, ]*$)(.+)""")
_UNDER_A_NAME = lazy_regex(
    r"(?im)name: .*(?:pass|secret|token|key).*\n[ \t]*(?!valueFrom|key:|optional:|name:)"
    r"\w+: +(.+(?:\n(?![- \t]*\w+:).+)*)"
    r"|^([ \t]*)value: *[|>].*\n(?P<block>(?:\2[ \t].*\n?)+)"
)


def in_source(text: str) -> tuple[list[Any], list[Credential]]:
    """The file's data, and what to hide in its text."""
    documents, found = [], list[Credential]()
    for data, start, broken in documents_in(text):
        documents.append(data)
        found += (each for written in written_in(data) for each in written.places_in(text))
        found += (each.shifted(start) for each in _in_broken(broken or ""))
    return documents, found


def _in_broken(text: str) -> Iterator[Credential]:
    """Where a syntax error leaves a line's place unknown, one that might continue a secret is hidden too."""
    patterns = [_UNDER_A_NAME]
    if _HOLDS_SECRETS.search(text):
        patterns.append(_ANY_VALUE)
    elif _IS_NO_YAML.search(text):
        yield from in_free_text(text)
    elif _SPEAKS_OF_SECRETS.search(text):
        patterns.append(_UNKEYED_LINE)
    for pattern in patterns:
        for match in pattern.finditer(text):
            if not _is_harmless(match[match.lastindex or 0]):
                yield Credential(*match.span(match.lastindex or 0), "", False)
    for word in re.finditer(r"[\w!#^&*+]{8,}", text):
        if looks_like_a_key(word[0]):
            yield Credential(*word.span(), "", False)


def variable_values(line: str) -> Iterator[Credential]:
    """Any variable may hold a secret under a name that does not say so."""
    for match in _VALUE.finditer(line):
        value = match[1] if match[1][0] in "\"'" else match[1].partition(" #")[0]
        if not _is_harmless(value):
            yield Credential(match.start(1), match.start(1) + len(value), "", False)


def _is_harmless(value: str) -> bool:
    value = without_references(value).strip("\"', ")
    is_plain = re.fullmatch(rf"true|false|yes|no|on|off|[-0-9.]{{1,4}}|[{{}}\[\]|>{FILLED_IN}\s]*", value)
    is_placeholder = re.fullmatch(r"[A-Z]+[0-9]?(?:_[A-Z]+)+", value)
    return bool(is_plain or is_placeholder) or value in zone_names()
