"""Findings with their source line, for people."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TextIO

from cronproof.linting.causes import Cause, causes_of, ranked
from cronproof.linting.findings import Finding, Report, Summary
from cronproof.linting.formats import NO_CRONJOB, location, not_rendered, subject_of
from cronproof.linting.rules import catalogue
from cronproof.support.terminal import Paint, printable, table
from cronproof.support.words import count, quoted

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_MAX_TARGETS_SHOWN = 10
_CONTAINER = re.compile(r"ontainers\[([^\]]*)\]")
_TRAILING_COMMENT = re.compile(r"\s+#[^\"']*$")


def write(report: Report, stream: TextIO) -> None:
    paint = Paint(stream)
    causes = ranked(causes_of(report.findings))
    stream.writelines(_item(item, paint) for item in _items(causes))
    if len(causes) > 1 or (causes and causes[0].reach):
        stream.write(_by_rule(causes, paint) + "\n\n")
    stream.write(summary_line(report.summary, paint) + "\n")
    fixes = Counter(str(finding.fix) for finding in report.findings)
    offers = [
        f"{fixes[kind]:,} with {flags}"
        for kind, flags in (("safe", "--fix"), ("unsafe", "--fix --unsafe-fixes"))
        if fixes[kind]
    ]
    if offers:
        stream.write(f"Fixable: {', and another '.join(offers)}.\n")


def _items(causes: Sequence[Cause]) -> Iterable[list[Cause]]:
    """One container's missing hardening is one item, and so are the targets that one remedy would render."""
    items: dict[object, list[Cause]] = {}
    containers: dict[object, str] = {}
    hardening = {name for name, rule in catalogue().items() if rule.subject == "hardening"}
    hardening -= {"plain-secret", "pod-security"}  # these are things done, not things missing

    def owner(cause: Cause) -> object:
        first = cause.first
        return first.file, first.target, first.object, first.severity, len(cause.findings)

    for cause in causes:
        if cause.first.rule in hardening and (named := _CONTAINER.search(cause.first.field)):
            containers.setdefault(owner(cause), named[1])
    for index, cause in enumerate(causes):
        key: object = index
        if cause.first.rule in hardening:  # what is set on the Pod goes with its first container
            named = _CONTAINER.search(cause.first.field)
            key = owner(cause), named[1] if named else containers.get(owner(cause))
        elif cause.first.rule == "not-rendered":
            key = cause.first.help
        items.setdefault(key, []).append(cause)
    return items.values()


def _item(causes: list[Cause], paint: Paint) -> str:
    if len(causes) == 1:
        return _cause(causes[0], paint)
    first = causes[0].first
    rules = ", ".join(dict.fromkeys(cause.first.rule for cause in causes))
    rows = [f"{each.first.source.file}:{each.first.source.line}: {each.first.message}" for each in causes]
    if first.rule == "not-rendered":
        title, hint = f"{count(len(causes), 'target')} may hold CronJobs, and were not rendered", first.help
        if (more := len(rows) - _MAX_TARGETS_SHOWN) > 1:
            rows[_MAX_TARGETS_SHOWN:] = [f"and {more:,} more, which `cronproof list` shows"]
    else:
        named = next(filter(None, (_CONTAINER.search(cause.first.field) for cause in causes)), None)
        title = f"{f'the container {quoted(named[1])}' if named else 'the Pod'} lacks hardening"
        title += f" ({subject})" if (subject := causes[0].reach or subject_of(first)) else ""
        hint = "`cronproof rules NAME` shows what to write"
    lines = [
        _head(first, rules, title, paint),
        *(f"  {paint('-->', 'blue')} {printable(row)}" for row in rows),
    ]
    return "\n".join([*lines, f"   {paint('=', 'blue')} {paint('help', 'bold')}: {printable(hint)}"]) + "\n\n"


def _head(finding: Finding, rules: str, title: str, paint: Paint) -> str:
    label = paint(f"{finding.severity}[{rules}]", "bold", _COLOURS[finding.severity])
    return f"{label}: {paint(printable(title), 'bold')}"


def _by_rule(causes: Sequence[Cause], paint: Paint) -> str:
    places: Counter[tuple[str, str]] = Counter()
    findings: Counter[tuple[str, str]] = Counter()
    for cause in causes:
        places[key := (cause.first.rule, cause.first.severity)] += 1
        findings[key] += len(cause.findings)
    head = [paint(title, "bold") for title in ("RULE", "SEVERITY", "PLACES", "FINDINGS")]
    return table([head, *([*key, f"{number:,}", f"{findings[key]:,}"] for key, number in places.items())])


def _cause(cause: Cause, paint: Paint) -> str:
    finding = cause.first
    colour, number = _COLOURS[finding.severity], finding.source.line
    margin = " " * len(str(number))
    lines = [
        _head(finding, finding.rule, finding.message, paint),
        f"{margin}{paint('-->', 'blue')} {printable(location(cause))}",
    ]
    if excerpt := finding.excerpt.replace("\t", " "):
        before, marked = (
            printable(excerpt[: finding.excerpt_column]),
            printable(excerpt[finding.excerpt_column :]),
        )
        width = max(1, len(_TRAILING_COMMENT.sub("", marked) if "#" in marked else marked))
        bar = paint(f"{margin} |", "blue")
        lines += [bar, f"{paint(f'{number} |', 'blue')} {before}{marked}"]
        lines.append(f"{bar} {' ' * len(before)}{paint('^' * width, 'bold', colour)}")
    first, *rest = map(printable, finding.help.split("\n"))
    lines.append(f"{margin} {paint('=', 'blue')} {paint('help', 'bold')}: {first}")
    lines += [f"{margin}       {paint(line, 'green')}" for line in rest]
    return "\n".join(lines) + "\n\n"


def summary_line(summary: Summary, paint: Paint) -> str:
    found = [
        count(number, noun)
        for number, noun in (
            (summary.errors, "error"),
            (summary.warnings, "warning"),
            (summary.notes, "note"),
        )
        if number
    ]
    verdict = paint(
        ", ".join(found) or "no findings",
        "bold",
        "red" if summary.errors else "yellow" if found or summary.unrendered else "green",
    )
    files = count(summary.files, "file")
    if summary.cronjobs:
        line = (
            f"Checked {count(summary.cronjobs, 'CronJob')}{f' in {files}' if summary.files else ''}: "
            f"{verdict}."
        )
    else:
        line = f"{paint(NO_CRONJOB, 'bold', 'yellow')} Read {files}{f': {verdict}' if found else ''}."
    asides = (
        (summary.unrendered, not_rendered(summary)),
        (summary.skipped, f"{count(summary.skipped, 'document')} skipped"),
        (summary.other_objects, f"{count(summary.other_objects, 'object')} of other kinds left alone"),
        (summary.ignored, f"{count(summary.ignored, 'finding')} ignored"),
        (summary.baselined, f"{count(summary.baselined, 'finding')} in the baseline"),
    )
    aside = ", ".join(text for number, text in asides if number)
    return f"{line} {aside}." if aside else line
