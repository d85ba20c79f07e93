"""Values that are known to be secret, and so are hidden wherever they turn up."""

import base64
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any
from urllib.parse import quote, unquote

from cronproof.secrets.commands import in_free_text
from cronproof.secrets.names import Credential, is_secret_name, may_be_secret_name
from cronproof.secrets.objects import Occurrence, written_in
from cronproof.secrets.scalars import documents_in
from cronproof.support.lazy_regex import lazy_regex

_MOST_UNREAD = 4  # so that a program that loads input again and again does not keep it all
_SECRET_KIND = lazy_regex(r"""kind["']?: *["']?Secret\b""")
_MOST_TEXTS_KEPT = 2000
_SHORTEST = 4
_SHORTEST_PART = 6
# Hiding these wherever they occur would garble a report, and tell its reader the password.
_COMMON = lazy_regex(
    r"(?i)true|false|null|none|[0-9]{1,5}|admin|root|user|test|default|example|secret|password|token|postgres(ql)?"
    r"|mysql|mariadb|redis|mongo(db)?|minio|guest|backup|prod(uction)?|staging|service|name|value|data"
)
_STAND_IN_WORDS = lazy_regex(
    r"(?i)(?:(?:dummy|fake|sample|example|test(?:ing)?|todo|salt|here|goes|put|your|api|key|token|secret|password"
    r"|value)(?:[-_ ]|$))++|not[-_ ]used[-_ a-z]*|(?:([a-z])\1\1++)++"
)
_SETTING = lazy_regex(
    r"(?i).*(?:user|name|host|port|db|database|region|bucket|namespace|schema|env|environment|endpoint|server"
    r"|address|type|mode|level|zone|tz|path|dir|domain|project|repository|url)"
)
_PLAIN = lazy_regex(r"(?:\w+://)?/?[A-Za-z]+[0-9]{0,2}(?:[-./:_]+(?:[A-Za-z]+[0-9]{0,2}|[0-9]{1,5}))*/?")


class KnownValues:
    def __init__(self, found: Iterable[Occurrence] = (), among: Any = None) -> None:
        self._by_start: dict[str, set[str]] = {}
        self._found: dict[str, list[Credential]] = {}  # a report repeats its messages and its help
        self.add(found, among)

    def add(self, found: Iterable[Occurrence], among: Any = None) -> None:
        """`among` are the objects that hold them. To hide a word of their names would only give it away."""
        names = ""
        for written in found:
            names = names or "-".join(map(str, ("", *_names_in(among), "")))
            for value in _telling_parts(written):
                if f"-{value}-" not in names:
                    self._add_spellings(value)

    def _add_spellings(self, value: str) -> None:
        """With the spellings that it takes in JSON, a URL, YAML's single quotes and a Secret's `data`."""
        self._found.clear()
        data = value.encode(errors="replace")
        spellings = [
            value,
            json.dumps(value)[1:-1],
            quote(data, ""),
            unquote(value),
            value.replace("'", "''"),
        ]
        for each in (*spellings, base64.b64encode(data).decode() if len(value) >= _SHORTEST_PART else ""):
            if len(each) >= _SHORTEST:
                self._by_start.setdefault(each[:_SHORTEST], set()).add(each)

    def find(self, text: str) -> list[Credential]:
        """Whole values, and the start of one that a message has cut short."""
        if not self._by_start:
            return []
        if len(self._found) > _MOST_TEXTS_KEPT:
            self._found.clear()
        if text not in self._found:
            self._found[text] = self._search(text)
        return list(self._found[text])

    def _search(self, text: str) -> list[Credential]:
        found = []
        for start in range(len(text) - _SHORTEST + 1):
            for value in self._by_start.get(text[start : start + _SHORTEST], ()):
                end = start + len(value)
                if text.startswith(value, start):
                    is_inside_a_word = text[start - 1 : start].isalnum() or text[end : end + 1].isalnum()
                    if not (is_inside_a_word and (len(value) < _SHORTEST_PART or value.isalpha())):
                        found.append(Credential(start, end, "", True))
                elif (cut := text.find("...", start + _SHORTEST, end + 3)) > 0 and value.startswith(
                    text[start:cut]
                ):
                    found.append(Credential(start, cut, "", True))
        return found


def _names_in(objects: Any) -> Iterator[Any]:
    if isinstance(objects, list):
        yield from (name for each in objects for name in _names_in(each))
    elif isinstance(objects, dict) and isinstance(metadata := objects.get("metadata"), dict):
        yield from (metadata.get("name"), metadata.get("namespace"))


def _telling_parts(written: Occurrence) -> Iterator[str]:
    """A Secret also holds host names and switches, and whole files in which only a part is secret."""
    label, value = written.credential.label, written.decoded.strip()
    if written.is_encoded and len(written.value) >= 2 * _SHORTEST_PART:
        yield written.value
    is_setting = _SETTING.fullmatch(label) and not (is_secret_name(label) or may_be_secret_name(label))
    if not (_COMMON.fullmatch(value) or (is_setting and _PLAIN.fullmatch(value[:300]))):
        yield value
    parts = [value[each.start : each.end] for each in in_free_text(value[:20_000]) if each.is_certain]
    if "\n" in value:
        parts += re.findall(r"(?m)^[ \t]*(?=\S*[0-9])([\w+/=]{8,})$", value)
    yield from (part for part in parts if not _COMMON.fullmatch(part))


def is_stock(value: str) -> bool:
    """A word that anyone would try first, or one that only stands where a password goes."""
    if _STAND_IN_WORDS.fullmatch(value[:100]):
        return True
    word = re.sub("[-_]", "", value)
    owner = re.sub("(?:pass(?:word)?|secret)$", "", word)
    is_generic = owner in ("", "db", "database", "my", "some", "your", "thisisa")
    return word.isalpha() and (is_generic or bool(_COMMON.fullmatch(owner)))


def is_distinctive(key: str, value: str) -> bool:
    """Whether a manifest would not have a Secret's value by chance, as it might a host or `postgres`."""
    value = value.strip()
    if len(value) < (12 if value.isalpha() else 8):
        return False
    if is_secret_name(key) or any(each.is_certain for each in in_free_text(value[:20_000])):
        return True
    is_address = re.fullmatch(r"(\w+://)?[a-z0-9]+([-./:_][a-z0-9]+)+/?", value)
    return not is_address and any(map(str.isdigit, value))


_remembered = KnownValues()
_unread: list[Callable[[], Iterable[str]]] = []


def remember(data: Any) -> None:
    """Hide from now on the values of each Secret in these objects, and the credentials written in them."""
    _remembered.add(written_in(data), data)


def remember_later(files: Callable[[], Iterable[str]]) -> None:
    """The Secrets in these YAML texts, which are read only if something is to be shown."""
    if len(_unread) >= _MOST_UNREAD:
        remembered()
    _unread.append(files)


def remembered() -> KnownValues:
    while _unread:
        parts = (part for text in filter(has_secret, _unread.pop()()) for part in text.split("\n---"))
        for part in set(filter(has_secret, parts)):  # a chart's environments repeat most of its Secrets
            for data, _, _ in documents_in(part):
                remember(data)
    return _remembered


def has_secret(text: str) -> bool:
    return "secretGenerator" in text or ("Secret" in text and bool(_SECRET_KIND.search(text)))


def inherit(values: KnownValues) -> None:
    """For a worker process that was not forked."""
    global _remembered
    _remembered = values


def forget() -> None:
    """For a process that goes on to other input."""
    inherit(KnownValues())
    _unread.clear()
