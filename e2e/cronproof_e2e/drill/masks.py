"""What varies between undisturbed runs, such as ids and times, and hiding just that.

A mask replaces one word at one place of a line. Every line and every other word stays, so a line that is
doubled or cut short still shows.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from cronproof_e2e.drill.dates import seconds_of
from cronproof_e2e.drill.effects import EffectLine, Effects

_WORD = re.compile(
    r"""(?P<time>\d{4}-\d\d?-\d\d?[T _-]\ ?(?:\d\d?(?::\d\d?){1,2}|\d\d-?\d\d(?:-?\d\d)?)
        (?:[.,]\d+)?(?:Z|[+-]\d\d(?::?\d\d)?)?
      | \d\d:\d\d:\d\d(?:\.\d+)?)
    | (?P<size>\d+(?=\ bytes,\ SHA))
    | (?P<value>[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}
      | (?=[\w+-]{0,40}[A-Z])(?=[\w+-]{0,40}[a-z])[\w+-]{20,}  # base64
      | \d+\.\d+(?:e-\d+)? | \w+)
    | \n""",
    re.VERBOSE,
)
_TOKEN = re.compile(r"[\w+/-]+")
_NOTHING = ("null", "none", "nil", "undefined", "nan")
_SIZE_TOLERANCE = 0.05
_REMEMBERED = 256
_SAME_SECONDS = 3600  # between undisturbed runs
_DRIFT_SECONDS = 20 * 3600  # longer than a sweep, and shorter than a day


class _Position(NamedTuple):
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
        self._varying: dict[_Position, Container[str]] = {}  # with the words that stay there
        self._sizes: dict[_Position, list[int]] = {}
        self._lengths: dict[_Position, int] = {}  # where the word is long, and always as long
        self._tokens: set[_Position] = set()  # where random text may have `-`, `+` or `/` in it
        if any(one != samples[0] for one in samples):
            self._learn(samples)
        self._sources = {place.source for place in self._varying}
        self._masked = lru_cache(_REMEMBERED)(self._mask)  # most lines come again in every trial
        self._instants = self._steady_instants(samples)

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

    def hiding_a_shift(self, effects: Effects, clock_offset: float) -> list[EffectLine]:
        """Those with a masked time far from any undisturbed run's, such as an expiry extended twice."""
        return [
            effect
            for effect in (effects if self._instants else ())
            if any(
                min(abs(time - one) for one in self._instants[key]) > _DRIFT_SECONDS + abs(clock_offset)
                for key, time in self._masked_times(effect)
                if key in self._instants
            )
        ]

    def _steady_instants(self, samples: Sequence[Effects]) -> dict[tuple[EffectLine, int], set[float]]:
        """The first sample's, where each run has about the same."""
        found = defaultdict[tuple[EffectLine, int], list[set[float]]](lambda: [set() for _ in samples])
        for index, sample in enumerate(samples):
            for key, time in (pair for effect in sample for pair in self._masked_times(effect)):
                found[key][index].add(time // 60 * 60)
        return {
            key: first
            for key, (first, *others) in found.items()
            if first
            and all(others)
            and all(min(abs(time - one) for one in first) < _SAME_SECONDS for time in set().union(*others))
        }

    def _masked_times(self, effect: EffectLine) -> Iterator[tuple[tuple[EffectLine, int], float]]:
        """Each with the line as it is compared, and its place in it."""
        for index, (place, found) in enumerate(
            self._places(effect) if effect.source in self._sources else ()
        ):
            is_masked = place in self._varying and found[0] not in self._varying[place]
            if is_masked and (time := seconds_of(found[0])) is not None:
                yield (self._masked(effect), index), time

    def _learn(self, samples: Sequence[Effects]) -> None:
        words = ({found[0] for effect in one for found in _WORD.finditer(effect.text)} for one in samples)
        steady = set.intersection(*words)
        self._labels = {word for word in steady if word.replace("_", "").isalpha()}
        self._tokens = self._token_places(samples, steady)
        seen = defaultdict[_Position, list[Counter[str]]](lambda: [Counter() for _ in samples])
        for index, sample in enumerate(samples):
            for effect, number in sample.items():
                for place, found in self._places(effect):
                    seen[place][index][found[0]] += number
        for place, counts in seen.items():
            stable = set.intersection(*map(set, counts))
            if all(one == counts[0] for one in counts):
                continue
            others = {word for one in counts for word in one} - stable
            # Among small numbers, such as durations, one may well come again by chance.
            is_chance = 2 * len(stable) <= len(counts[0]) and any(map(_is_small, others))
            if is_chance or counts[0].keys() == stable:
                stable = {word for word in stable if not _is_small(word)}
            self._varying[place] = stable
            if place.kind == "size":
                self._sizes[place] = [int(word) for one in counts for word in one]
            elif place.kind == "value" and len(lengths := set(map(len, others))) == 1 and min(lengths) > 24:
                self._lengths[place] = min(lengths)

    def _token_places(self, samples: Sequence[Effects], steady: set[str]) -> set[_Position]:
        """Those with a word in both cases of letter, and nothing joined to it that every run has."""
        random, joined = set[_Position](), set[_Position]()
        for effect in (effect for one in samples for effect in one):
            for place, found in self._places(effect):
                if place.kind == "value" and found[0] not in (found[0].lower(), found[0].upper()):
                    random.add(place)
                token = _TOKEN.match(effect.text, found.start())
                if found[0] in steady or (token and not steady.isdisjoint(re.findall(r"\w+", token[0]))):
                    joined.add(place)
        return random - joined

    def _places(self, effect: EffectLine) -> Iterator[tuple[_Position, re.Match[str]]]:
        label, distance, collection, end = "", 0, self._collection(effect), 0
        while found := _WORD.search(effect.text, end):
            if not found.lastgroup or found[0] in self._labels:
                label, distance = found[0].strip(), 0
            else:
                distance += 1
                place = _Position(effect.source, collection, label, distance, found.lastgroup)
                if place in self._tokens:
                    start = found.start()
                    found = next(one for one in _TOKEN.finditer(effect.text, end) if one.end() > start)
                yield place, found
            end = found.end()

    def _collection(self, effect: EffectLine) -> str:
        return effect.collection if effect.collection in self._collections else ""

    def _mask(self, effect: EffectLine) -> EffectLine:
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

    def _is_usual(self, place: _Position, word: str) -> bool:
        """Of bytes that cannot be read, only the size shows that they were cut short."""
        if not (sizes := self._sizes.get(place)):
            is_whole = len(word) >= self._lengths.get(place, 0) * (1 - _SIZE_TOLERANCE) - 2
            return is_whole and word.lower() not in _NOTHING
        return any(abs(int(word) - size) <= max(16, size * _SIZE_TOLERANCE) for size in sizes)


def _is_small(word: str) -> bool:
    return len(word) <= 5 and word.replace(".", "").isdecimal()
