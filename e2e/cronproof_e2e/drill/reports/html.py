"""The report as one HTML file, with no script and nothing to fetch."""

import re
from pathlib import Path

from cronproof.support.terminal import printable
from cronproof.support.words import duration
from cronproof_e2e.drill.reports import text
from cronproof_e2e.drill.results import Cell, Report


def _grid(report: Report) -> dict[tuple[int, str], dict[int, Cell]]:
    """For each point and its step, the cells of the drills by their place among the results."""
    rows: dict[tuple[int, str], dict[int, Cell]] = {}
    for place, result in enumerate(report.results, 1):
        for cell in result.points:
            rows.setdefault((cell.point, cell.step), {})[place] = cell
    return dict(sorted(rows.items()))


def _printable(value: object) -> str:
    return "\n".join(map(printable, str(value).split("\n")))


def _prose(sentences: str) -> object:
    from markupsafe import Markup, escape

    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(_printable(sentences)))))


def html_report(report: Report) -> str:
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if hasattr(value, "__html__") else _printable(value),
        trim_blocks=True,
    )
    templates.filters["prose"] = _prose
    return (
        templates.get_template("report.html").render(
            report=report, grid=_grid(report), text=text, duration=duration
        )
        + "\n"
    )
