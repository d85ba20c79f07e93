"""The report for a terminal."""

import textwrap
from collections.abc import Callable, Iterator

from cronproof.support.terminal import printable
from cronproof.support.words import count, duration
from cronproof_e2e.drill.effects import Difference
from cronproof_e2e.drill.results import VERDICTS, Report, Result

Painter = Callable[..., str]

VERDICT_COLOURS = {
    "pass": "green",
    "partial": "yellow",
    "fail": "red",
    "inconclusive": "yellow",
    "skipped": "dim",
}
_TOTALS = {
    "pass": "passed",
    "partial": "partial",
    "fail": "failed",
    "inconclusive": "inconclusive",
    "skipped": "skipped",
}
_WIDTH = 100
_DIFF_LINES = 5  # of each kind
_LOG_LINES = 6


def _plain(text: str, *_: str) -> str:
    return text


def text_report(report: Report, paint: Painter = _plain) -> str:
    lines = [paint(printable(heading(report)), "bold")]
    everything = [report.undisturbed, *report.results]
    for result in everything:
        if has_evidence(result):
            title = paint(
                f"{result.verdict.upper()} {label(report, result)}", "bold", VERDICT_COLOURS[result.verdict]
            )
            lines += ["", title, *evidence(result, paint)]
    lines.append("")
    if report.undisturbed.verdict != "pass":  # no drill was run, and the totals count them
        everything = [report.undisturbed]
    width = max(len(label(report, result)) for result in everything)
    verdict_width = max(len(result.verdict) for result in everything)
    for result in everything:
        verdict = paint(result.verdict.ljust(verdict_width), VERDICT_COLOURS[result.verdict])
        text = f"{result.summary} {'' if has_evidence(result) else result.advice}"
        indent = width + verdict_width + 4
        first, *rest = _wrapped(text, " " * indent)
        lines += [f"{label(report, result):{width}}  {verdict}  {first[indent:]}", *rest]
    lines += ["", *(paint(line, "dim") for note in report.notes for line in _wrapped(note, ""))]
    return "\n".join([*lines, paint(totals(report), "bold"), ""])


def heading(report: Report) -> str:
    return f"CronJob {report.cronjob}, slot {report.slot:%Y-%m-%d %H:%M} UTC, seed {report.seed}"


def totals(report: Report) -> str:
    parts = [f"{report.total(verdict)} {_TOTALS[verdict]}" for verdict in VERDICTS if report.total(verdict)]
    return f"{', '.join(parts)} in {duration(report.seconds)}"


def label(report: Report, result: Result) -> str:
    """With the seed, where a drill was run in several rounds."""
    is_repeated = sum(other.drill == result.drill for other in report.results) > 1
    return f"{result.drill} (seed {result.seed})" if is_repeated else result.drill


def has_evidence(result: Result) -> bool:
    return result.verdict in ("fail", "inconclusive") and bool(result.timeline or result.diff)


def again(result: Result) -> str:
    """The command for the point that the summary tells of, or for the whole drill."""
    telling = (cell for cell in result.points if cell.verdict == result.verdict != "pass")
    summary = " ".join(result.summary.split())
    return next((cell.command for cell in telling if summary.startswith(cell.summary)), result.command)


def counts(difference: Difference) -> str:
    """Only where the kind does not say it all."""
    if max(difference.expected, difference.found) == 1:
        return ""
    return f"{count(difference.found, 'time')}, not {difference.expected}"


def evidence(result: Result, paint: Painter = _plain) -> Iterator[str]:
    yield from _wrapped(result.summary, "  ")
    if result.diff:
        yield from ("", paint("  Effects", "bold"), *_diff(result, paint))
    if result.timeline:
        yield from ("", paint("  Timeline", "bold"))
        yield from (f"  {moment.seconds:6.1f} s  {_quoted(moment.text)}" for moment in result.timeline)
    for log in result.logs[-3:]:
        yield from ("", paint(f"  Log of {printable(log.source)}", "bold"))
        lines = log.text.split("\n")
        yield from ["    ..."] * (len(lines) > _LOG_LINES)
        yield from (f"    {printable(line[:200])}" for line in lines[-_LOG_LINES:])
    if result.advice:
        yield from ("", paint("  Usual remedy" if result.verdict == "fail" else "  What to do", "bold"))
        yield from _wrapped(result.advice, "    ")
    if result.command:
        yield from ("", paint("  Run it again", "bold"), f"    {printable(again(result))}")


def _diff(result: Result, paint: Painter) -> Iterator[str]:
    for kind, sign, colour in (
        ("missing", "-", "red"),
        ("doubled", "+", "yellow"),
        ("unexpected", "+", "cyan"),
    ):
        found = [difference for difference in result.diff if difference.kind == kind]
        for difference in found[:_DIFF_LINES]:
            note = f"  ({counts(difference)})" if counts(difference) else ""
            yield f"    {paint(f'{sign} {kind:10}', colour)}  {printable(difference.line[:300])}{note}"
        if len(found) > _DIFF_LINES:
            yield f"      and {len(found) - _DIFF_LINES:,} more {kind}"


def _quoted(prose: str) -> str:
    """Code is marked with backticks, which a terminal would only show."""
    return printable(prose).replace("`", '"')


def _wrapped(text: str, indent: str) -> list[str]:
    wrapper = textwrap.TextWrapper(_WIDTH - len(indent), break_long_words=False, break_on_hyphens=False)
    return [indent + line for paragraph in text.split("\n") for line in wrapper.wrap(_quoted(paragraph))]
