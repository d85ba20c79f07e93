"""A container's variables, and the `$(NAME)` that the kubelet expands."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cronproof.linting.neighbours import data_of
from cronproof.model.cronjob import EMPTY, Container
from cronproof.model.unit import UnitView
from cronproof.support.keypaths import KeyPath

_SOURCES = (("ConfigMap", "configMapRef", "configMapKeyRef"), ("Secret", "secretRef", "secretKeyRef"))
_REFERENCE, _ESCAPE = re.compile(r"\$\$|\$\(([^)]*)\)"), re.compile(r"\$\$(){0}")
# The kubelet's own variables for Services, and those that well-known webhooks add.
_FROM_ELSEWHERE = r"(?:AWS|AZURE|DD|KUBERNETES|OTEL)_\w+|\w+_(?:SERVICE_(?:HOST|PORT\w*)|PORT_[0-9]+_\w+)"


class Variable(NamedTuple):
    path: KeyPath
    value: str | None  # None where the files do not show it, or it is a Secret's
    secret_key: str = ""


class Environment(NamedTuple):
    variables: dict[str, Variable]
    is_whole: bool  # every `envFrom` is in view

    @property
    def values(self) -> dict[str, str]:
        return {name: each.value for name, each in self.variables.items() if each.value is not None}


def imported(container: Container, unit: UnitView) -> Environment:
    """What `envFrom` brings in, before any of `env`."""
    variables, is_whole = {}, True
    for index, source in enumerate(container.spec.get("envFrom", ())):
        for kind, field, _ in _SOURCES:
            data = data_of(unit, kind, source[field].get("name", "")) if field in source else EMPTY
            is_whole &= data is not None
            for key, text in (data or EMPTY).items():
                path = (*container.path, "envFrom", index)
                variable = Variable(path, None, key) if kind == "Secret" else Variable(path, text)
                variables[source.get("prefix", "") + key] = variable
    return Environment(variables, is_whole)


def environment_of(container: Container, unit: UnitView) -> Environment:
    variables, is_whole = imported(container, unit)
    values = Environment(variables, is_whole).values
    for index, entry in enumerate(container.spec.get("env", ())):
        source, name = entry.get("valueFrom", EMPTY), entry.get("name", "")
        value = None if source else expanded(entry.get("value", ""), values)
        if key := source.get("configMapKeyRef"):
            value = (data_of(unit, "ConfigMap", key.get("name", "")) or EMPTY).get(key.get("key"))
        secret_key = source.get("secretKeyRef", EMPTY).get("key", "")
        variables[name] = Variable((*container.path, "env", index), value, secret_key)
        values[name] = f"$({name})" if value is None else value[:2000]
    return Environment(variables, is_whole)


def expanded(text: str, values: Mapping[str, str]) -> str:
    """As the kubelet does: `$$` becomes `$`, and all from `$(` to the next `)` stays unless it is a name."""
    if "$" not in text:
        return text
    pieces, done = [], 0
    for match in references_in(text):
        pieces += [text[done : match.start()], "$" if match[1] is None else values.get(match[1], match[0])]
        done = match.end()
    return "".join((*pieces, text[done:]))


def references_in(text: str) -> Iterator[re.Match[str]]:
    """Each `$$` and `$(...)` that the kubelet sees. Group 1 is None for the first."""
    end = text.rfind(")") + 1  # past it no reference closes, and looking for one would take quadratic time
    yield from _REFERENCE.finditer(text, 0, end)
    yield from _ESCAPE.finditer(text, end)


def may_come_from_elsewhere(name: str, *, is_whole: bool) -> bool:
    """Whether something out of view may set it. A name in lower case is more likely a command."""
    is_variable = re.fullmatch(r"[A-Z_][A-Z0-9_]*", name)
    return bool(is_variable and (not is_whole or re.fullmatch(_FROM_ELSEWHERE, name)))
