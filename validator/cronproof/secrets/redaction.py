"""Text and data as they may be shown."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any

from cronproof.secrets.commands import in_free_text
from cronproof.secrets.known import KnownValues, remembered
from cronproof.secrets.names import Credential, merged
from cronproof.secrets.objects import Occurrence, written_in
from cronproof.secrets.scalars import documents_in
from cronproof.secrets.sources import in_source, variable_values
from cronproof.support.keypaths import KeyPath

MASK = "********"

# Where helm, kustomize and Go's YAML parser repeat what they were given. The group stays.
_REPEATED_INPUT = (
    r"""(?:\b|(?<=\\n))((?:stringData|data|literals)\\*"?:\s*).*?(?=\n`: |\Z)""",
    r"(literal sources )\[.*?\](?=: \w+ |\Z)",
    r"(invalid literal source ).*?(?=, expected key|\Z)",
    r"(invalid utf8 bytes at line \d+: )\[[^\]]*\]",
    r"(unknown anchor |cannot (?:unmarshal|decode) !!\w+ )(?:'[^']*'|`[^`]*`)",
    r"(invalid map key: )[^\n]*",
)


def redact(text: str, known: KnownValues | None = None) -> str:
    """Free text of any length: a message, a log, a command, a URL. Call it before you cut or escape the text.

    `known` are secrets besides those that are remembered.
    """
    return _masked(text, [*_by_form(text), *remembered().find(text), *(known.find(text) if known else ())])


def redact_known(text: str, known: KnownValues) -> str:
    """Quicker, for a line whose form leaves no room for a credential."""
    return _masked(text, [*remembered().find(text), *known.find(text)])


@lru_cache(maxsize=4096)
def _by_form(text: str) -> list[Credential]:
    return merged(in_free_text(text))


def _masked(text: str, found: list[Credential]) -> str:
    """With as many lines."""
    if not found:
        return text
    for each in reversed(merged(found)):
        hidden = re.sub(r"\S(?:.*\S)?", MASK, text[each.start : each.end])
        text = text[: each.start] + hidden + text[each.end :]
    return text


def redact_data(data: Any) -> Any:
    """A copy of an object, or of any JSON, with the same shape."""
    found: dict[KeyPath, list[Credential]] = {}
    for written in written_in(data):
        found.setdefault(written.path, []).append(written.credential)
    known = KnownValues(written_in(data), data)

    def copy(node: Any, path: KeyPath) -> Any:
        if isinstance(node, dict):
            return {key: copy(value, (*path, key)) for key, value in node.items()}
        if isinstance(node, list | tuple):
            return [copy(item, (*path, index)) for index, item in enumerate(node)]
        if isinstance(node, str):
            return _masked(node, [*found.get(path, ()), *known.find(node), *remembered().find(node)])
        return MASK if path in found else node

    return copy(data, ())


class RedactedSource:
    """A YAML or JSON file, read whole, since what a line holds depends on where it is."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self._lines)]
        data, found = in_source(text)
        self._found, self._known = merged(found), KnownValues(written_in(data), data)

    def line(
        self, index: int, start: int = 0, stop: int | None = None, known: KnownValues | None = None
    ) -> str:
        """A line, or the part between two of its columns."""
        line = self._lines[index].removesuffix("\r")
        stop = len(line) if stop is None else min(stop, len(line))
        first = max(start - 1000, 0)  # with enough around the part to see a secret that it cuts
        text, offset = line[first : stop + 1000], self._starts[index] + first
        found = [*_by_form(text), *variable_values(text)]
        for values in filter(None, (self._known, known, remembered())):
            found += values.find(text)
        at = bisect_left(self._found, offset, key=lambda each: each.end)
        while at < len(self._found) and self._found[at].start < offset + len(text):
            found.append(self._found[at].shifted(-offset))
            at += 1
        inside = (each.shifted(first - start) for each in found)
        cut = [each._replace(start=max(each.start, 0), end=min(each.end, stop - start)) for each in inside]
        return _masked(line[start:stop], cut) + self._lines[index][len(line) :] * (stop == len(line))


def redact_lines(text: str) -> list[str]:
    """One for each of `text.split("\\n")`, where the text is a whole YAML or JSON file."""
    source = RedactedSource(text)
    return [source.line(index) for index in range(text.count("\n") + 1)]


def redact_error(said: str, inputs: Sequence[str]) -> str:
    """What helm or kustomize said of these files and settings, any part of which it may have quoted."""
    known = KnownValues()
    generates_secrets = any("secretGenerator" in text for text in inputs)
    for text in inputs:
        known.add(_written_in_input(text, generates_secrets))
    for pattern in _REPEATED_INPUT:
        said = re.sub(pattern, rf"\1{MASK}", said, flags=re.DOTALL)
    return redact(said, known)


@lru_cache(maxsize=2048)
def _written_in_input(text: str, generates_secrets: bool) -> list[Occurrence]:
    """A chart fails once for each stand-in of each environment, with the same files."""
    documents = [data for data, _, _ in documents_in(text)]
    found = list(written_in(documents))
    if generates_secrets and not any(isinstance(each, dict) for data in documents for each in data):
        found += written_in({"secretGenerator": {"literals": text.splitlines()}})  # such as .env
    return found
