"""Findings for people: specific harm first, with its source line, and then a table of what is only absent."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TextIO

from cronproof.linting.causes import Cause, causes_of, harm_of
from cronproof.linting.findings import Finding, Report, Summary
from cronproof.linting.formats import NO_CRONJOB, accounting_lines, location
from cronproof.model.problems import MAX_TRIED_FIXES, Harm
from cronproof.support.terminal import Paint, printable, table
from cronproof.support.words import count

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}  # the worst first
_ABSENCES = (Harm.OMISSION, Harm.EXPOSURE)
_LISTED = ("unchecked-cronjob", "stand-in-file")
_MAX_UNFOLDED = 3  # a table of so few would be no shorter
_MAX_LINES = 10
_TRAILING_COMMENT = re.compile(r"\s+#[^\"']*$")


def write(report: Report, stream: TextIO, *, shows_all: bool = False) -> None:
    paint = Paint(stream)
    causes = sorted(causes_of(each for each in report.findings if each.rule != "not-rendered"), key=_rank)
    hidden: list[Cause]
    if shows_all:
        blocks, hidden = [_in_full(cause, paint) for cause in causes], []
    elif report.summary.errors:
        blocks, hidden = _failing(causes, paint)
    else:
        blocks, hidden = _passing(causes, paint)
    stream.writelines(blocks)
    last = [summary_line(report.summary, paint), *map(printable, accounting_lines(report))]
    if hidden and not report.summary.errors:
        rules = list(dict.fromkeys(cause.first.rule for cause in hidden))
        more = f" and {len(rules) - 5} more" if rules[6:] else ""
        last.append(f"--all shows the details of {', '.join(rules[:5] if more else rules)}{more}.")
    elif offers := _offers(report):
        last.append(offers)
    stream.write("\n".join(last) + "\n")


def _is_absence(cause: Cause) -> bool:
    return harm_of(cause.first) in _ABSENCES


def _rank(cause: Cause) -> tuple[bool, bool, int, int]:
    first = cause.first
    severity = list(_COLOURS).index(first.severity)
    return first.severity == "note", _is_absence(cause), severity, list(Harm).index(harm_of(first))


def _failing(causes: Sequence[Cause], paint: Paint) -> tuple[list[str], list[Cause]]:
    absent = list(filter(_is_absence, causes))
    folded = absent if len(absent) > _MAX_UNFOLDED else []
    shown = [cause for cause in causes if not (folded and _is_absence(cause))]
    return [*_items(shown, paint), *([_table(folded, paint)] if folded else [])], folded


def _passing(causes: Sequence[Cause], paint: Paint) -> tuple[list[str], list[Cause]]:
    """One line for each warning of specific harm, and for a note or two. The rest is only named."""
    specific = [cause for cause in causes if not _is_absence(cause)]
    if len(specific) > 2:
        specific = [cause for cause in specific if cause.first.severity == "warning"][:_MAX_LINES]
    lines = [f"{_head(each.first, f'{_place(each)}: {each.first.message}', paint)}\n" for each in specific]
    return lines, list(causes)


def _place(cause: Cause) -> str:
    return f"{cause.first.source.file}:{cause.first.source.line}"


def _items(causes: Sequence[Cause], paint: Paint) -> Iterator[str]:
    """The CronJobs that were not checked for one reason are one item, and so are the notes on stand-ins."""
    items: dict[object, list[Cause]] = {}
    for index, cause in enumerate(causes):
        key = (cause.first.rule, cause.first.help) if cause.first.rule in _LISTED else index
        items.setdefault(key, []).append(cause)
    for alike in items.values():
        yield _in_full(alike[0], paint) if len(alike) == 1 else _listed(alike, paint)


def _listed(causes: Sequence[Cause], paint: Paint) -> str:
    rows = [f"{_place(each)}: {each.first.message}" for each in causes]
    if (more := len(rows) - _MAX_LINES) > 1:
        rows[_MAX_LINES:] = [f"and {more:,} more, which --all shows"]
    if causes[0].first.rule == "stand-in-file":
        what = "targets were rendered with stand-ins"
    elif any(each.first.field == each.first.target for each in causes):
        what = "definitions or targets could not be checked"
    else:
        what = "CronJob definitions could not be checked"
    lines = [
        _head(causes[0].first, f"{len(causes):,} {what}", paint),
        *(f"  {paint('-->', 'blue')} {printable(row)}" for row in rows),
    ]
    return "\n".join([*lines, *_help(causes[0].first, "  ", paint)]) + "\n\n"


def _table(causes: Sequence[Cause], paint: Paint) -> str:
    by_rule: dict[tuple[str, str], list[Cause]] = {}
    for cause in causes:
        by_rule.setdefault((cause.first.rule, cause.first.severity), []).append(cause)
    rows = [[paint(title, "bold") for title in ("RULE", "SEVERITY", "PLACES", "THE FIRST")]]
    for (rule, severity), alike in by_rule.items():
        fault = re.split(r", so |: ", alike[0].first.message)[0]
        first = printable(f"{_place(alike[0])}: {fault}")
        rows.append([rule, paint(severity, _COLOURS[severity]), f"{len(alike):,}", first])
    return f"{table(rows)}\n--all shows each of these places, and what to write there.\n\n"


def _head(finding: Finding, title: str, paint: Paint) -> str:
    label = paint(f"{finding.severity}[{finding.rule}]", "bold", _COLOURS[finding.severity])
    return f"{label}: {paint(printable(title), 'bold')}"


def _in_full(cause: Cause, paint: Paint) -> str:
    finding = cause.first
    colour, number = _COLOURS[finding.severity], finding.source.line
    margin = " " * len(str(number))
    lines = [
        _head(finding, finding.message, paint),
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
    return "\n".join([*lines, *_help(finding, margin, paint)]) + "\n\n"


def _help(finding: Finding, margin: str, paint: Paint) -> list[str]:
    first, *rest = map(printable, finding.help.split("\n"))
    return [
        f"{margin} {paint('=', 'blue')} {paint('help', 'bold')}: {first}",
        *(f"{margin}       {paint(line, 'green')}" for line in rest),
    ]


def _offers(report: Report) -> str:
    fixes = Counter(str(finding.fix) for finding in report.findings)
    bound = "up to " if report.summary.cronjobs > MAX_TRIED_FIXES else ""
    offers = [
        f"{fixes[kind]:,} with {flags}"
        for kind, flags in (("safe", "--fix"), ("unsafe", "--fix --unsafe-fixes"))
        if fixes[kind]
    ]
    return f"Fixable: {bound}{', and another '.join(offers)}." if offers else ""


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
        (summary.skipped, f"{count(summary.skipped, 'document')} skipped"),
        (summary.other_objects, f"{count(summary.other_objects, 'object')} of other kinds left alone"),
        (summary.ignored, f"{count(summary.ignored, 'finding')} ignored"),
        (summary.baselined, f"{count(summary.baselined, 'finding')} in the baseline"),
    )
    aside = ", ".join(text for number, text in asides if number)
    return f"{line} {aside}." if aside else line
