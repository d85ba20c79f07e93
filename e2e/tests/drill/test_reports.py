import io
import json
import re
from dataclasses import replace
from datetime import UTC, datetime
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

from cronproof_e2e.drill import Report, Result
from cronproof_e2e.drill.effects import differences, printed
from cronproof_e2e.drill.reports.data import json_report, junit_report
from cronproof_e2e.drill.reports.html import html_report
from cronproof_e2e.drill.reports.progress import Progress
from cronproof_e2e.drill.reports.text import text_report
from cronproof_e2e.drill.results import Cell, Log, Moment

MARKUP = '<img src="x">]]>\x1b[2J&'
FAILURE = Result(
    "repeat",
    "fail",
    f"summary {MARKUP}",
    "the remedy",
    command=f"again {MARKUP}",
    diff=differences(printed("row 10\nrow 9\nkept\n"), printed(f"kept\r\nrow 9\nrow 9\n\n{MARKUP}")),
    timeline=[Moment(1.5, f"moment {MARKUP}")],
    logs=[Log(f"pod {MARKUP}", f"logged {MARKUP}")],
)
REPORT = Report(
    f"file {MARKUP}",
    "payouts",
    datetime(2026, 1, 31, tzinfo=UTC),
    7,
    "local",
    Result("undisturbed", "pass", "stable"),
    [
        FAILURE,
        Result("hang", "skipped", "not named", "add hang"),
        Result("sigterm", "inconclusive", "missed"),
    ],
    [f"note {MARKUP}"],
)


def test_text_has_all_the_evidence_and_no_control_character():
    text = text_report(REPORT)
    for part in ("- missing     row 10", "+ doubled     row 9  (2 times, not 1)", "+ unexpected  <img"):
        assert part in text
    for part in (
        "1.5 s  moment",
        "logged",
        "the remedy",
        "again",
        "add hang",
        "1 failed, 1 inconclusive, 1 skipped",
    ):
        assert part in text
    assert "kept" not in text
    assert "\x1b" not in text


def test_json():
    data = json.loads(json_report(REPORT))
    assert list(data) == [
        *("file", "cronjob", "slot", "seed", "provider", "seconds", "passed", "summary", "notes"),
        *("undisturbed", "results"),
    ]
    assert data["summary"] == {"pass": 0, "partial": 0, "fail": 1, "inconclusive": 1, "skipped": 1}
    assert (data["slot"], data["seed"], data["passed"]) == ("2026-01-31T00:00:00Z", 7, False)
    result = data["results"][0]
    assert list(result) == [
        *("drill", "verdict", "summary", "advice", "seed", "seconds", "trials"),
        *("command", "diff", "timeline", "logs"),
    ]
    assert result["diff"][1] == {"kind": "doubled", "line": "row 9", "expected": 1, "found": 2}
    assert (list(result["timeline"][0]), list(result["logs"][0])) == (["seconds", "text"], ["source", "text"])


def test_junit_counts_inconclusive_as_an_error():
    cases = ElementTree.fromstring(junit_report(REPORT)).iter("testcase")
    assert [case[0].tag for case in cases] == ["system-out", "failure", "skipped", "error"]


def test_html_keeps_text_as_text():
    tags, texts = set(), []
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed(html_report(REPORT))
    assert tags.isdisjoint({"img", "script", "link"})
    assert sum('<img src="x">' in text for text in texts) == 9


def test_a_sweep_has_a_grid_and_a_command_for_each_cell():
    cells = [
        Cell(1, "connecting", "pass", "", "again --at 1"),
        Cell(7, f"step {MARKUP}", "fail", "Doubled.", "again --at 7"),
    ]
    swept = Result(
        "sigkill", "fail", "Doubled. More.", command="again", timeline=FAILURE.timeline, points=cells
    )
    report = replace(REPORT, results=[FAILURE, swept, Result("hang", "pass", "Fine.", points=cells[:1])])
    page = html_report(report)
    assert re.findall(r'aria-label="(.*?)"', page) == [
        *("sigkill at point 1: pass", "hang at point 1: pass", "sigkill at point 7: fail")
    ]
    assert set(re.findall(r'href="#(cell-.*?)"', page)) == set(re.findall(r'id="(cell-.*?)"', page))
    assert "<img" not in page
    assert "Run it again\n    again --at 7" in text_report(report)
    assert json.loads(json_report(report))["results"][1]["points"][1] == cells[1]._asdict()


@pytest.mark.parametrize(
    ("verdicts", "code"),
    [("pass skipped", 0), ("pass fail inconclusive", 1), ("pass inconclusive", 2), ("skipped", 2)],
)
def test_exit_code(verdicts, code):
    assert (
        replace(REPORT, results=[Result("hang", verdict, "") for verdict in verdicts.split()]).exit_code
        == code
    )


def test_a_terminal_redraws_the_steps(monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    stream = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    progress = Progress(stream)
    progress.step("repeat", "first")
    progress.step("hang", "waiting")
    progress.finish(FAILURE)
    last = stream.getvalue().rpartition("\x1b[2K")[2]
    assert "fail" in last
    assert "hang: waiting" in last
    assert "first" not in last


@pytest.mark.parametrize("write", [text_report, json_report, junit_report, html_report])
def test_a_sweep_that_was_cut_short_says_so_and_is_no_pass(write):
    report = replace(
        REPORT,
        results=[Result("repeat", "pass", "Nothing changed."), Result("sigkill", "partial", "at 2 of 9")],
    )
    assert (report.exit_code, bool(re.search(r'partial(?!": \d|, \.)', write(report)))) == (2, True)
