"""From a recorded trial to its verdict. Nothing here knows of a cluster, or reads a clock."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from cronproof.support.words import duration, listing
from cronproof_e2e.drill.dates import undated
from cronproof_e2e.drill.effects import Difference, EffectLine, Effects, describe, differences
from cronproof_e2e.drill.masks import Masks
from cronproof_e2e.drill.protocols.base import generalised, names_a_lock
from cronproof_e2e.drill.record import Step, TrialRecord
from cronproof_e2e.drill.results import Failed, Inconclusive, Stop

_GRACE_ADVICE = (
    "Handle SIGTERM: finish the current item, then exit with 143. As PID 1, a process with no handler "
    "ignores the signal, and a shell does not pass it on: start the program with `exec`."
)
_SIGTERM_ADVICE = "When SIGTERM stops the job with work left, exit with 143. Exit 0 says that all is done."
_ALWAYS_ADVICE = (
    "Others can see what a run leaves behind until its retry comes. Write under a temporary name and rename "
    "it when it is whole, or make the changes in one transaction."
)
_SWALLOWED_ADVICE = (
    "Check the outcome of every call and write, an HTTP status too. Mark an item as done only after its call "
    "has succeeded, and if any item is left over, exit with an error so that Kubernetes retries."
)
_BLIND_ADVICE = (
    "Print it in `observe`, or remove `observe` to have all that changes judged. If it is no effect, such as "
    "a count of attempts, name it under `bookkeeping`."
)


class Expectation:
    """What the undisturbed runs show to be right."""

    def __init__(self, clean: Sequence[TrialRecord], guarantee: Mapping[str, str] = {}) -> None:
        self.clean, self.guarantee = clean, guarantee
        self._leases = [step for record in clean for step in record.steps if step.request.lease]
        drafts = [_drafts(record.steps) for record in clean]
        self._draft_masks = Masks(drafts)
        kept = {path for record in clean for effect in record.effects for path in self._paths(effect)}
        self._drafts = {form for one in drafts for form in self._forms(one)} - kept
        self.masks = Masks([self._lasting(record.effects) for record in clean])
        self.effects = self.seen(clean[0].effects)
        self.unjudged = [self.seen(record.effects, is_judged=False) for record in clean]

    def seen(self, effects: Effects, is_judged: bool = True) -> Effects:
        """As they are compared."""
        return self.masks(self._counted(effects, is_judged))

    def agree_but_for_dates(self, right: Effects, found: Effects) -> bool:
        """A mask can break a date up, and a random number can look like one, so either may go first."""
        views: tuple[Callable[[Effects], Effects], ...] = (
            lambda effects: undated(self.seen(effects)),
            lambda effects: self._undated_masks(undated(self._counted(effects))),
        )
        return any(not self.breaches(view(right), view(found)) for view in views)

    @cached_property
    def _undated_masks(self) -> Masks:
        return Masks([undated(self._counted(record.effects)) for record in self.clean])

    def _counted(self, effects: Effects, is_judged: bool = True) -> Effects:
        return Effects({e: n for e, n in self._lasting(effects).items() if e.is_judged == is_judged})

    def breaches(self, expected: Effects, found: Effects) -> list[Difference]:
        """The differences that `guarantee` does not allow."""
        allowed = Effects(found)
        for effect, number in expected.items():
            promise = self.guarantee.get(effect.source)
            if promise == ("at-least-once" if found[effect] > number else "at-most-once"):
                allowed[effect] = number
        return differences(expected, allowed)

    def differences(self, effects: Effects) -> list[Difference]:
        return self.breaches(self.effects, self.seen(effects))

    def shifts(self, record: TrialRecord) -> list[Difference]:
        lines = self.masks.hiding_a_shift(self._counted(record.effects), record.clock_offset)
        return [Difference(line.text, 0, 1) for line in lines if self._is_exact(line.source)]

    def _is_exact(self, source: str) -> bool:
        return self.guarantee.get(source, "exactly-once") == "exactly-once"

    def _lasting(self, effects: Effects) -> Effects:
        """A lock that runs out is no effect, and nor is a draft that a dead attempt left lying."""
        kept = (e for e in effects if not self._is_lock(e) and self._drafts.isdisjoint(self._paths(e)))
        return Effects({effect: effects[effect] for effect in kept})

    def _is_lock(self, effect: EffectLine) -> bool:
        table = effect.collection.rpartition(".")[2]
        return any(
            generalised(lease.name) == effect.collection
            if lease.name
            else names_a_lock(_subject_of(table)) and table in step.request.text
            for step in self._leases
            if step.target == effect.source and (lease := step.request.lease) and lease.is_certain
        )

    def _paths(self, effect: EffectLine) -> Iterator[tuple[EffectLine, int]]:
        path = PurePosixPath(effect.collection)
        paths = (path, *path.parents) if path.is_absolute() else ()
        return self._forms(EffectLine(str(one), effect.source) for one in paths)

    def _forms(self, paths: Iterable[EffectLine]) -> Iterator[tuple[EffectLine, int]]:
        """Where a draft's whole name is random, only its length tells it from a file that stays."""
        for path in paths:
            (masked,) = self._draft_masks(Effects([path]))
            yield from ((masked, 0), (masked, len(path.text)))


def check(record: TrialRecord, expected: Expectation, alternatives: Sequence[Effects] = ()) -> Stop | None:
    """None for a pass. `alternatives` are right in place of the usual effects, whatever their dates."""
    when = f"When {record.fault}"
    if record.outstayed:
        summary = f"{when}, it outstayed its grace period of {duration(record.outstayed)}, and was killed."
        return Failed(summary, _GRACE_ADVICE)
    if record.broken_invariant:
        return Failed(f"{when}, {record.broken_invariant}", _ALWAYS_ADVICE)
    if record.claimed is not None and (diff := expected.differences(record.claimed)):
        summary = f"{when}, it exited with 0 on SIGTERM, which claims success, with {describe(diff)}."
        return Failed(summary, _SIGTERM_ADVICE, diff)
    right = expected.seen(alternatives[0]) if alternatives else expected.effects
    diff = expected.breaches(right, expected.seen(record.effects))
    if any(expected.agree_but_for_dates(one, record.effects) for one in alternatives):
        diff = []
    elif not alternatives:
        diff = diff or expected.shifts(record)
    if record.gave_up:
        return Failed(f"{when}, no retry succeeded and the Job failed ({record.gave_up}).", diff=diff)
    if record.was_told and len(record.attempts) == 1 and left_undone(diff, record):
        summary = f"{when}, it exited with 0, which claims success, with {describe(diff)}."
        return Failed(summary, _SWALLOWED_ADVICE, diff)
    if diff:
        retried = ", and it was retried" * (len(record.attempts) > 1)
        return Failed(
            f"{when}{retried}, the effects differ from those of one run: {describe(diff)}.", diff=diff
        )
    return None if alternatives else _blind_spot(record, expected)


def _subject_of(table: str) -> str:
    """What its rows are: `job_locks` and `lock_keys` hold locks, and `lease_payments` does not."""
    name = re.sub(r"(?i)_(?:table|keys?|entry|entries|holders?|records?|state)$", "", table)
    return name.rpartition("_")[2]


def left_undone(diff: Sequence[Difference], record: TrialRecord) -> list[Difference]:
    """An item that was left shows as a line that is missing, or as one that is still there."""
    before = {effect.text for effect in record.before}
    return [one for one in diff if one.kind == "missing" or one.line in before]


def _blind_spot(record: TrialRecord, expected: Expectation) -> Stop | None:
    first, *others = expected.unjudged
    found = expected.seen(record.effects, is_judged=False)
    # Where undisturbed runs disagree even so, a run can be held only to their number of lines.
    unsteady = {effect.collection for other in others for effect in (first - other) + (other - first)}
    sizes = [Counter(effect.collection for effect in one.elements()) for one in (first, *others)]
    counted = {name for name in unsteady if len({size[name] for size in sizes}) == 1}
    first, found = (
        Effects(
            e._replace(text=f"{e.source} {e.collection}: <varies>") if e.collection in counted else e
            for e in one.elements()
            if e.collection not in unsteady - counted
        )
        for one in (first, found)
    )
    if not (diff := expected.breaches(first, found)):
        return None
    lines = {line.line for line in diff}
    places = sorted({f"{e.source}/{e.collection.lstrip('/')}" for e in first | found if e.text in lines})
    blind = f"`observe` printed the same as after one run, but it cannot see {listing(places[:5])}"
    return Inconclusive(f"When {record.fault}, {blind}: {describe(diff)}.", _BLIND_ADVICE, diff)


def _drafts(steps: Sequence[Step]) -> Effects:
    """The paths that a run makes, and then renames or removes."""
    made: set[str] = set()
    drafts = Effects()
    for step in (step for step in steps if step.is_file):
        if step.request.verb in ("create", "mkdir", "link"):
            made.add(step.request.values[0])
        elif step.request.verb in ("rename", "remove") and step.request.values[0] in made:
            drafts[EffectLine(step.request.values[0], step.target)] = 1
    return drafts
