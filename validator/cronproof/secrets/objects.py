"""Credentials in Kubernetes objects, Helm values, or any other parsed YAML."""

import base64
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from cronproof.secrets.commands import in_command, in_nested_script, in_value
from cronproof.secrets.names import Credential, is_secret_name, merged
from cronproof.secrets.scalars import documents_in
from cronproof.secrets.signs import is_ordinary
from cronproof.support.keypaths import KeyPath, children_of
from cronproof.support.lazy_regex import lazy_regex

_MAX_DEPTH = 100
# The kubelet makes one `$` of two. These are expansions of the same length, so that no place moves.
_ESCAPED_DOLLAR = lazy_regex(r"(?:(?<!\w)|(?<=\s-\w))\$\$([({]|(?=[A-Za-z_]))")
_UNESCAPED = {"": "$_", "{": "${_", "(": "$( "}
_SECRET_FIELDS = ("data", "stringData")
_COMMAND_FIELDS = ("command", "args")
# Kubernetes' own words for the name of a Secret, and for what merely looks random.
_NAMES = {"name", "secretName", "uid", "generateName", "namespace", "digest", "tag", "kind", "apiVersion"}


class Occurrence(NamedTuple):
    path: KeyPath
    text: Any  # the scalar at that path
    credential: Credential
    is_encoded: bool = False  # in base64, as under a Secret's `data`

    @property
    def value(self) -> str:
        return str(self.text)[self.credential.start : self.credential.end]

    @property
    def decoded(self) -> str:
        """Empty if it is not text."""
        try:
            return base64.b64decode(self.value).decode() if self.is_encoded else self.value
        except ValueError:
            return ""

    def places_in(self, source: str) -> list[Credential]:
        """For data that `documents_in` read. With escapes or folded lines in it, it is the whole scalar."""
        whole = self.text.start, self.text.end
        places = [each.span() for each in re.compile(re.escape(self.value)).finditer(source, *whole)]
        return [self.credential._replace(start=start, end=end) for start, end in places or [whole]]


def written_in(data: Any) -> Iterator[Occurrence]:
    """Every value of a Secret, and each credential anywhere else."""
    return _walk(data, ())


def in_container(container: dict[str, Any]) -> Iterator[Occurrence]:
    """In what it runs, and in its variables."""
    places = _words_of(container)
    command = " ".join([str(word) for _, word in places])
    if not is_ordinary(command):
        yield from _in_arguments(places)
    for index, variable in enumerate(env if isinstance(env := container.get("env"), list) else ()):
        if isinstance(variable, dict) and isinstance(value := variable.get("value"), str):
            for credential in in_setting(str(variable.get("name")), value, command if "$" in command else ""):
                yield Occurrence(("env", index, "value"), value, credential)


def _words_of(container: dict[str, Any]) -> list[tuple[KeyPath, Any]]:
    """`command` and `args` are one list to the program."""
    places: list[tuple[KeyPath, Any]] = []
    for field in _COMMAND_FIELDS:
        if isinstance(words := container.get(field), list):
            places += [((field, at), word) for at, word in enumerate(words) if isinstance(word, str | int)]
    return places


def _in_arguments(places: list[tuple[KeyPath, Any]]) -> Iterator[Occurrence]:
    for index, credential in _in_command(tuple(str(word) for _, word in places)) if places else ():
        yield Occurrence(*places[index], credential)


@lru_cache(maxsize=1024)
def _in_command(words: tuple[str, ...]) -> list[tuple[int, Credential]]:
    return list(in_command([_ESCAPED_DOLLAR.sub(lambda match: _UNESCAPED[match[1]], word) for word in words]))


@lru_cache(maxsize=4096)
def in_setting(name: str, value: str, read_by: str = "") -> list[Credential]:
    found = in_value(name, value, read_by=read_by)
    if "\n" in value or value.startswith('{"'):  # a script, a patch, a chart's values or a whole object
        found += in_nested_script(value) or ()
        inside = [data for data, _, _ in documents_in(value) if data and not isinstance(data[0], str)]
        found += (each for written in written_in(inside) for each in written.places_in(value))
    return merged(found)


def _walk(node: Any, path: KeyPath, name: str = "") -> Iterator[Occurrence]:
    if isinstance(node, str | int | float) and not isinstance(node, bool):
        yield from (Occurrence(path, node, each) for each in in_setting(name, str(node)))
    elif isinstance(node, dict | list | tuple) and len(path) < _MAX_DEPTH:
        if isinstance(node, dict):
            yield from _in_mapping(node, path)
        else:
            is_plural = re.search(r"(?i)(?:password|token|api_?key)s$", name)
            for index, item in enumerate(node):
                yield from _walk(item, (*path, index), name[:-1] if is_plural else "")


def _in_mapping(node: dict[Any, Any], path: KeyPath) -> Iterator[Occurrence]:
    yield from (each._replace(path=(*path, *each.path)) for each in _in_arguments(_words_of(node)))
    is_secret = str(node.get("kind")).lower() == "secret"
    variable = node.get("name") if isinstance(node.get("name"), str) else None
    for key, value in node.items():
        field, here = str(key).strip(), (*path, key)
        if (is_secret and field in _SECRET_FIELDS) or (field == "literals" and "secretGenerator" in path):
            yield from _all_of(value, here, field)
        elif (key in _COMMAND_FIELDS and isinstance(value, list)) or (
            field.endswith("KeyRef")
            and isinstance(value, dict)
            and value.keys() <= {"name", "key", "optional"}
        ):
            continue
        elif field == "value" or (
            variable and is_secret_name(variable) and "env" in path[-2:] and field != "name"
        ):
            # Beside a variable's name, any other key may be a misspelt `value`.
            for item_path, item in _scalars(value, here, 1 if field == "valueFrom" else 3):
                yield from _walk(item, item_path, str(variable or (path or [""])[-1]))
        else:
            yield from _walk(value, here, "name" if field in _NAMES else field)


def _scalars(node: Any, path: KeyPath, depth: int = 3) -> Iterator[tuple[KeyPath, Any]]:
    if isinstance(node, dict | list) and depth:
        for key, item in children_of(node):
            yield from _scalars(item, (*path, key), depth - 1)
    elif isinstance(node, str | int | float):
        yield path, node


def _all_of(node: Any, path: KeyPath, field: str) -> Iterator[Occurrence]:
    for here, value in _scalars(node, path):
        text, label, start = str(value), str(here[-1]), 0
        if field == "literals" and "=" in text.rstrip("="):
            label = text.partition("=")[0]
            start = len(label) + 1
        yield Occurrence(here, value, Credential(start, len(text), label, True), field == "data")
