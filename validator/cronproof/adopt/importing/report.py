"""What `import` tells the user beside the values."""

import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cronproof.adopt.importing.chart import CHART
from cronproof.adopt.importing.conversion import NO_IMAGE, Conversion
from cronproof.adopt.importing.differences import ChangedField
from cronproof.adopt.importing.gathering import Gathered
from cronproof.adopt.importing.original import Original, SecretKey
from cronproof.secrets import redact
from cronproof.support.words import count, first_few, listing

_MOST_OTHERS = 20


def report(conversion: Conversion, gathered: Gathered, release: str) -> Iterator[str]:
    total = len(conversion.originals)
    notes: dict[str, list[str]] = defaultdict(list)
    for original in conversion.originals:
        for note in dict.fromkeys(original.notes):
            notes[note].append(original.job.name)
    found = [(name, each) for name, differences in conversion.differences.items() for each in differences]
    risky, harmless = (
        [entry for entry in found if bool(entry[1].risk) is wanted] for wanted in (True, False)
    )
    others = [first_few(gathered.others, _MOST_OTHERS)] if gathered.others else []
    sections: dict[str, Iterable[str]] = {
        "These differences could stop a job that works today (--keep-behaviour avoids them)": _changes(
            risky, total
        ),
        "Other differences": _harmless(harmless, total),
        "Notes": (f"{_which(names, total)}: {note}" for note, names in notes.items()),
        "Credentials were not copied, and the jobs cannot start until you make these Secrets": _new_secrets(
            conversion.originals, gathered.namespace
        ),
        "Not imported": (f"{entry.source}: {redact(entry.message)}" for entry in gathered.left_out),
        "Not CronJobs, so keep deploying them as you do today": others,
        "Next": _next_steps(conversion, gathered.namespace, release) if total else [],
    }
    for title, lines in sections.items():
        if body := [f"  {line}" for line in lines]:
            yield from (f"{title}:", *body, "")
    left = f", and left out {len(gathered.left_out):,}" if gathered.left_out else ""
    yield f"Imported {count(total, 'CronJob')}{left}."


def _new_secrets(originals: Sequence[Original], namespace: str) -> Iterator[str]:
    """The values come from files, so that they stay out of the shell's history."""
    secrets: dict[str, dict[str, tuple[SecretKey, str]]] = defaultdict(dict)
    for original in originals:
        for each in original.secret_keys:
            secrets[each.secret].setdefault(each.key, (each, original.where))
    for secret, keys in secrets.items():
        command = f"kubectl{_in_namespace(namespace)} create secret generic {secret}"
        if any(each.has_lines for each, _ in keys.values()):
            yield f"Put each value, and nothing more, in a file of the folder {secret}/ that is named:"
            command += f" --from-file={secret}/"
        else:
            yield f"Write a line KEY=value, with no quotes, in {secret}.env for each of:"
            command += f" --from-env-file={secret}.env"
        yield from (f"  {key}, for {each.description} ({where})" for key, (each, where) in keys.items())
        yield f"Then run this, and delete what you wrote: {command}"


def _in_namespace(namespace: str) -> str:
    return f" -n {shlex.quote(namespace)}" if namespace else ""


def _changes(found: Sequence[tuple[str, ChangedField]], total: int) -> Iterator[str]:
    by_risk: dict[str, dict[ChangedField, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, difference in found:
        by_risk[difference.risk][difference].append(name)
    for risk, differences in by_risk.items():
        if risk:
            yield f"{risk[0].upper()}{risk[1:]}."
        for (field, before, after, _), names in differences.items():
            change = f"{field}: {before or 'unset'} -> {after or 'unset'}"
            yield f"{'  ' * bool(risk)}{change} ({_which(names, total)})"


def _harmless(found: Sequence[tuple[str, ChangedField]], total: int) -> Iterator[str]:
    """The chart's own labels, annotations and variables take one line for each place."""
    added: dict[str, dict[str, None]] = defaultdict(dict)
    rest = []
    for name, difference in found:
        place, _, key = difference.field.partition(".")
        if ".env." in difference.field:
            place, key = "variables", difference.field.rpartition(".")[2]
        if not difference.before and place.lower().endswith(("labels", "annotations", "variables")):
            added[place][key] = None
        else:
            rest.append((name, difference))
    yield from _changes(rest, total)
    yield from (f"{place}: the chart adds {listing(keys)}" for place, keys in added.items())


def _which(names: Sequence[str], total: int) -> str:
    return f"all {total} jobs" if len(names) == total > 2 else ", ".join(names)


def _next_steps(conversion: Conversion, namespace: str, release: str) -> Iterator[str]:
    if NO_IMAGE in conversion.unpinned:
        yield "A crontab names no image. Pass --image, or set `image` to one that has the jobs' programs."
    elif conversion.unpinned:
        yield f"The chart needs a digest for {listing(conversion.unpinned)}. Run: cronproof pin VALUES"
    where = _in_namespace(namespace)
    yield "If these CronJobs are running, first read the cut-over steps in docs/adopt.md. To install:"
    yield f"  helm upgrade --install {shlex.quote(release)} {shlex.quote(str(CHART))}{where} -f VALUES"
