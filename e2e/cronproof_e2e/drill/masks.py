"""What varies between undisturbed runs, such as ids and times, and hiding just that.

A mask replaces one word at one place of a line. Every line and every other word stays, so a line that is
doubled or cut short still shows.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from cronproof_e2e.drill.effects import EffectLine, Effects

_WORD = re.compile(
    r"""(?P<time>\d{4}-\d\d-\d\d[T _-]\d\d[:-]?\d\d(?:[:-]?\d\d)?(?:[.,]\d+)?(?:Z|[+-]\d\d(?::?\d\d)?)?
      | \d\d:\d\d:\d\d(?:\.\d+)?)
    | (?P<size>\d+(?=\ bytes,\ SHA))
    | (?P<value>[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}
      | (?=[\w+-]{0,40}[A-Z])(?=[\w+-]{0,40}[a-z])[\w+-]{20,}  # base64
      | \d+\.\d+(?:e-\d+)? | \w+)
    | \n""",
    re.VERBOSE,
)
_SIZE_TOLERANCE = 0.05


class _Place(NamedTuple):
    source: str
    collection: str
    label: str
    """The last word before it that every run has, such as a field's name."""
    distance: int
    kind: str


class Masks:
    def __init__(self, samples: Sequence[Effects]) -> None:
        """Each sample is the effects of one undisturbed run."""
        self._collections = set.intersection(*({effect.collection for effect in one} for one in samples))
        self._labels: set[str] = set()
        self._varying: dict[_Place, Container[str]] = {}  # with the words that stay there
        self._sizes: dict[_Place, list[int]] = {}
        if any(one != samples[0] for one in samples):
            self._learn(samples)
        self._sources = {place.source for place in self._varying}

    @property
    def places(self) -> list[str]:
        """For people."""
        names = (
            f"{place.label or 'a value'} in {place.collection or place.source}" for place in self._varying
        )
        return sorted(set(names))

    def __call__(self, effects: Effects) -> Effects:
        masked = Effects()
        for effect, number in effects.items():
            masked[self._masked(effect) if effect.source in self._sources else effect] += number
        return masked

    def _learn(self, samples: Sequence[Effects]) -> None:
        words = ({found[0] for effect in one for found in _WORD.finditer(effect.text)} for one in samples)
        self._labels = {word for word in set.intersection(*words) if word.replace("_", "").isalpha()}
        seen = defaultdict[_Place, list[Counter[str]]](lambda: [Counter() for _ in samples])
        for index, sample in enumerate(samples):
            for effect, number in sample.items():
                for place, found in self._places(effect):
                    seen[place][index][found[0]] += number
        for place, counts in seen.items():
            stable = set.intersection(*map(set, counts))
            if all(one == counts[0] for one in counts):
                continue
            # A small number, such as a duration, may well come again by chance.
            if 2 * len(stable) <= len(counts[0]) or counts[0].keys() == stable:
                stable = {word for word in stable if not word.replace(".", "").isdecimal() or len(word) > 5}
            self._varying[place] = stable
            if place.kind == "size":
                self._sizes[place] = [int(word) for one in counts for word in one]

    def _places(self, effect: EffectLine) -> Iterator[tuple[_Place, re.Match[str]]]:
        label, distance, collection = "", 0, self._collection(effect)
        for found in _WORD.finditer(effect.text):
            if not found.lastgroup or found[0] in self._labels:
                label, distance = found[0].strip(), 0
            else:
                distance += 1
                yield _Place(effect.source, collection, label, distance, found.lastgroup), found

    def _collection(self, effect: EffectLine) -> str:
        return effect.collection if effect.collection in self._collections else ""

    def _masked(self, effect: EffectLine) -> EffectLine:
        parts, end = [], 0
        for place, found in self._places(effect):
            if (
                place in self._varying
                and found[0] not in self._varying[place]
                and self._is_usual(place, found[0])
            ):
                parts += [effect.text[end : found.start()], f"<{place.kind}>"]
                end = found.end()
        return effect._replace(text="".join(parts) + effect.text[end:], collection=self._collection(effect))

    def _is_usual(self, place: _Place, word: str) -> bool:
        """Of bytes that cannot be read, only the size shows that they were cut short."""
        if not (sizes := self._sizes.get(place)):
            return True
        return any(abs(int(word) - size) <= max(16, size * _SIZE_TOLERANCE) for size in sizes)
