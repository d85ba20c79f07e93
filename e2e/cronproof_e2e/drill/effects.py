"""What a run leaves behind, as lines, and how two sets of them differ."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple

from cronproof.support.words import count, listing
from cronproof_e2e.drill.items import Item

IGNORED = "<ignored>"
_REMOVED = " (removed)"


class EffectLine(NamedTuple):
    text: str
    source: str = ""
    """The server or the claim that holds it."""
    collection: str = ""
    """Such as its table or its file. Empty for a line that `observe` printed."""
    is_declared: bool = True
    """The drill file asks for it, by `observe` or `fakes`."""
    is_judged: bool = True
    """False for one that `observe` could have printed. It shows only what `observe` is blind to."""


Effects = Counter[EffectLine]
"""The order of rows is rarely the job's doing."""


@dataclass(frozen=True)
class Difference:
    line: str
    expected: int
    found: int

    @property
    def kind(self) -> str:
        if self.found < self.expected:
            return "missing"
        return "doubled" if self.expected else "unexpected"


def printed(output: str, source: str = "") -> Effects:
    return Counter(EffectLine(line.rstrip(), source) for line in output.split("\n") if line.strip())


def changes(
    source: str, before: Sequence[Item], after: Sequence[Item], bookkeeping: Sequence[str] = ()
) -> Iterator[EffectLine]:
    """One effect for each item that is new, changed or gone."""
    old, new = (_by_collection(source, items, bookkeeping) for items in (before, after))
    serials = {(series, item.fields.get(name)) for item in before for name, series in item.generated.items()}
    generated = {item.collection: item.generated for item in after}
    for collection in old.keys() | new.keys():
        added, gone = new[collection] - old[collection], old[collection] - new[collection]
        # An item is known by its first field, if that tells it from the others.
        width = 0 if old[collection].total() == new[collection].total() == 1 else 1
        keys = Counter(fields[:width] for fields in old[collection].elements()) if gone else Counter()
        changed = {f[:width] for f in added} & {f[:width] for f in gone if keys[f[:width]] == 1}
        for fields in added.elements():
            shown = (
                (name, "<new>" if series and value.isdecimal() and (series, value) not in serials else value)
                for name, value in fields
                for series in [generated[collection].get(name)]
            )
            yield _effect(source, collection, " (changed)" * (fields[:width] in changed), shown)
        for fields in gone.elements():
            if fields[:width] not in changed:
                yield _effect(source, collection, _REMOVED, fields)


def rewritten(effects: Effects, change: Callable[[str], str]) -> Effects:
    return Counter(effect._replace(text=change(effect.text)) for effect in effects.elements())


def differences(expected: Effects, found: Effects) -> list[Difference]:
    unequal = [effect for effect in expected.keys() | found.keys() if expected[effect] != found[effect]]
    unequal.sort(key=lambda effect: re.sub(r"\d+", lambda digits: digits[0].zfill(20), effect.text[:1000]))
    return [Difference(effect.text, expected[effect], found[effect]) for effect in unequal]


def repeats(earlier: Effects, later: Effects) -> bool:
    """An item cannot be removed twice, so two such lines that look alike are of two items."""
    return any(later[one] > number for one, number in earlier.items() if f"{_REMOVED}: " not in one.text)


def describe(diff: Iterable[Difference]) -> str:
    """Such as `3 lines missing and 1 line doubled`."""
    totals = Counter(difference.kind for difference in diff)
    return listing(f"{count(total, 'line')} {kind}" for kind, total in sorted(totals.items()))


_Fields = tuple[tuple[str, str], ...]


def _by_collection(
    source: str, items: Sequence[Item], left_out: Sequence[str]
) -> dict[str, Counter[_Fields]]:
    found = defaultdict[str, Counter[_Fields]](Counter)
    for collection, fields, _ in items:
        name = f"{source}/{collection.lstrip('/')}"
        if not any(pattern == source or fnmatchcase(name, pattern) for pattern in left_out):
            pairs = (p for p in fields.items() if not any(fnmatchcase(f"{name}.{p[0]}", x) for x in left_out))
            found[collection][tuple(pairs)] += 1
    return found


def _effect(source: str, collection: str, how: str, fields: Iterable[tuple[str, str]]) -> EffectLine:
    values = " ".join(f"{name}={value}" if name else value for name, value in fields)
    return EffectLine(f"{source} {collection}{how}: {values}", source, collection, is_declared=False)
