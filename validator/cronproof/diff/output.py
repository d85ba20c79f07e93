"""A comparison as text, Markdown or JSON."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from cronproof.diff.model import Change, Comparison, Effect, Forecast, Omission, Start
from cronproof.schedule.times import readable, utc_text
from cronproof.support.terminal import Paint, printable
from cronproof.support.words import count, duration, first_few, listing

_MOST_WINDOWS = 8
_MOST_IN_MARKDOWN = 60  # GitHub refuses a comment of over 65,536 characters


def as_text(comparison: Comparison, paint: Paint) -> Iterator[str]:
    for change in comparison.changes:
        yield paint(printable(change.name), "bold") + paint(printable(f"  in {change.target}"), "dim")
        for label, lines in _facts(change, comparison):
            for index, line in enumerate(lines):
                yield f"  {'' if index else label:<10}{printable(line)}"
        for effect in change.effects:
            kind = paint(effect.kind, "red" if effect.is_hazard else "green")
            yield f"  {kind}: {printable(effect.message)}"
        yield from (f"  note: {printable(note)}" for note in change.notes)
        yield ""
    yield from (printable(f"{subject}: not compared: {why}") for subject, why in _omissions(comparison))
    yield _summary(comparison)


def as_markdown(comparison: Comparison) -> Iterator[str]:
    yield from ("### What deploying this does to the CronJobs", "", _summary(comparison))
    if not comparison.is_complete:  # the Action looks for this, since a hazard takes the exit code
        yield from ("", "**The comparison is incomplete.**")
    for change in comparison.changes[:_MOST_IN_MARKDOWN]:
        yield from ("", f"#### {_escaped(change.name)} in {_escaped(change.target)}", "")
        for effect in change.effects:
            yield f"- **{'Hazard, ' * effect.is_hazard}{effect.kind}:** {_escaped(effect.message)}"
        yield from (f"- Note: {_escaped(note)}" for note in change.notes)
        if facts := list(_facts(change, comparison)):
            yield from ("", "| | |", "|---|---|")
            yield from (f"| {label} | {'<br>'.join(map(_escaped, lines))} |" for label, lines in facts)
    if (rest := len(comparison.changes) - _MOST_IN_MARKDOWN) > 0:
        yield from ("", f"{count(rest, 'more change')} not shown. Hazards come first.")
    if omissions := list(_omissions(comparison))[:_MOST_IN_MARKDOWN]:
        yield from ("", "#### Not compared", "")
        yield from (f"- {_escaped(subject)}: {_escaped(why)}" for subject, why in omissions)


def _omissions(comparison: Comparison) -> Iterator[tuple[str, str]]:
    """Remote charts with no sign of a CronJob take one line, as does all that the change leaves alone."""
    changed = [each for each in comparison.omissions if each.is_changed]
    yield from ((each.source, each.message) for each in changed if not each.is_unseen)
    yield from _folded([each for each in changed if each.is_unseen], "changed target")
    yield from _folded([each for each in comparison.omissions if not each.is_changed], "unchanged target")


def _folded(omissions: Sequence[Omission], noun: str) -> Iterator[tuple[str, str]]:
    ordered = sorted(omissions, key=lambda each: not each.blocks)
    if names := list(dict.fromkeys(each.target for each in ordered)):
        blocking = len({each.target for each in omissions if each.blocks})
        why = (
            f"{blocking:,} with an unchecked CronJob" if blocking else "what was left out need not be checked"
        )
        if all(each.is_unseen for each in omissions):
            why = "what is out of reach shows no sign of a CronJob"
        yield f"{count(len(names), noun)} ({first_few(names)})", f"{why}; `cronproof list` says more"


def as_json(comparison: Comparison) -> str:
    document = {
        "at": _stamp(comparison.at),
        "changes": [_change_json(change) for change in comparison.changes],
        "unchanged": comparison.unchanged,
        "left_out": [
            {
                "source": each.source,
                "message": each.message,
                "changed": each.is_changed,
                "blocks": each.blocks,
            }
            for each in comparison.omissions
        ],
    }
    return json.dumps(document, indent=2)


def _change_json(change: Change) -> dict[str, Any]:
    forecast = change.forecast
    before, after = (forecast.before, forecast.after) if forecast else ([], [])
    return {
        "object": change.name,
        "target": change.target,
        "effects": [_effect_json(effect) for effect in change.effects],
        "edits": change.edits,
        "notes": change.notes,
        "before": [{"slot": utc_text(slot), "start": utc_text(start)} for slot, start in before],
        "after": [{"slot": utc_text(slot), "start": utc_text(start)} for slot, start in after],
        "gap_seconds": forecast.gap if forecast else None,
        "windows": [
            {"from": utc_text(start), "to": utc_text(end), "kinds": [effect.kind for effect in effects]}
            for start, end, effects in change.windows
        ],
    }


def _effect_json(effect: Effect) -> dict[str, Any]:
    kind, slot, message = effect
    return {"kind": kind, "slot": _stamp(slot), "message": message, "hazard": effect.is_hazard}


def _stamp(instant: int | None) -> str | None:
    return None if instant is None else utc_text(instant)


def _facts(change: Change, comparison: Comparison) -> Iterator[tuple[str, list[str]]]:
    if change.edits:
        yield "Changes", change.edits
    if change.forecast:
        yield from _runs(change, change.forecast)
    if change.looked_until is not None:
        yield "Risky", list(_windows(change, comparison.now, change.looked_until))


def _runs(change: Change, forecast: Forecast) -> Iterator[tuple[str, list[str]]]:
    def listed(starts: Sequence[Start]) -> list[str]:
        times = [(readable(slot, change.zone), readable(at, change.zone)) for slot, at in starts]
        return [slot if slot == at else f"{at}, for the slot of {slot}" for slot, at in times] or ["no run"]

    last, is_assumed, before, after, _ = forecast
    if before == after and change.edits:
        yield "Next run", [f"{listed(after)[0]}, as before"]
        return
    if last is not None:
        yield "Last run", [readable(last, change.zone) + " (assumed)" * is_assumed]
    if last is not None or change.edits:
        yield "Before", listed(before)
    yield "After", listed(after)
    if last is not None and forecast.gap is not None:
        usual = f", in place of {duration(before[0].at - last)}" if before else ""
        yield "Gap", [f"{duration(forecast.gap)} across the change{usual}"]


def _windows(change: Change, now: int, until: int) -> Iterator[str]:
    for start, end, effects in change.windows[:_MOST_WINDOWS]:
        kinds = listing(effect.kind for effect in effects)
        yield f"{readable(start, change.zone)} to {readable(end, change.zone)}: {kinds}"
    if (rest := len(change.windows) - _MOST_WINDOWS) > 0:
        yield f"and {count(rest, 'more window')} up to {readable(until, change.zone)}"
    elif not change.is_always_risky(now):
        yield f"at no {'other ' * bool(change.windows)}time up to {readable(until, change.zone)}"
    else:
        yield "so there is no safe moment in this cycle of the schedules"


def _summary(comparison: Comparison) -> str:
    hazards = sum(change.is_hazard for change in comparison.changes)
    moment = f"Deployed at {readable(comparison.at)}: " if comparison.at is not None else ""
    parts = [f"{count(len(comparison.changes), 'CronJob')} changed, {hazards or 'none'} with a hazard"]
    parts += [f"{comparison.unchanged:,} unchanged"]
    parts += [f"{len(comparison.omissions):,} not compared"] if comparison.omissions else []
    return f"{moment}{'; '.join(parts)}."


def _escaped(text: str) -> str:
    """So that users' text makes no markup, link or mention."""
    text = re.sub(r"[\\`*_\[\]<|#&~$]", r"\\\g<0>", printable(text))
    return text.replace("@", "@<!---->")
