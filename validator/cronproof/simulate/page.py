"""The one-file HTML page. Users' text travels only in its JSON, and the script shows it only as text."""

import base64
import hashlib
from pathlib import Path
from typing import Any

from cronproof.model.cronjob import LAST_APPLIED_ANNOTATION
from cronproof.model.slots import NEVER
from cronproof.schedule.times import readable
from cronproof.secrets import redact, redact_data
from cronproof.simulate.load import Demand, amount
from cronproof.simulate.model import OUTCOMES, Timeline
from cronproof.simulate.report import ACROSS_CRONJOBS, LOAD_TITLES, Simulation, tally
from cronproof.simulate.study import Played
from cronproof.support.words import count

_ASSETS = Path(__file__).parent / "assets"
_SCRIPTS = ("base.js", "charts.js", "tables.js", "main.js")
_MAX_SAMPLES = 10_080  # a week of minutes
_MAX_ANNOTATION = 500


def page(report: Simulation) -> str:
    from jinja2 import Environment

    environment = Environment(autoescape=True, keep_trailing_newline=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["sha256"] = _hash
    script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
    template = environment.from_string(_asset("page.html"))
    return template.render(style=_asset("page.css"), script=script, data=_data(report))


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("ascii")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _data(report: Simulation) -> dict[str, Any]:
    scenario, zone, first = report.scenario, report.zone, report.played[0].case
    timelines = {timeline: index for index, timeline in enumerate(dict.fromkeys(t for _, t in report.played))}
    kinds: dict[tuple[str, str, int, bool], int] = {}
    encoded = [_timeline(timeline, scenario.start, kinds) for timeline in timelines]
    # The view takes in the runs that end soon after the window, and not one that takes ten times as long.
    reach = scenario.end + (scenario.end - scenario.start) // 4
    ends = (run.end or 0 for timeline in timelines for run in timeline.runs[-50:])
    last = min(reach, max(scenario.end, -(-max(ends, default=0) // 60) * 60))
    if report.demand:
        title, lines = count(len(report.played), "CronJob"), [f"{report.window}.", f"{report.durations}."]
    else:
        title = first.subject.name or first.description
        schedule = f"{first.spec.schedule} in {first.spec.zone}"
        lines = [
            f"{first.description} ({schedule})." if first.subject.name else f"{schedule}.",
            f"{first.settings.capitalize()}.",
            f"{report.window}.",
        ]
    changes = zone.transitions(scenario.start, scenario.end + 366 * 86400)
    return {
        "title": title,
        "subtitle": " ".join(lines),
        "notes": report.notes,
        "leftOut": [f"{entry.source}: {redact(entry.message)}" for entry in report.subjects.left_out],
        "start": scenario.start,
        "end": scenario.end,
        "last": last,
        "zone": zone.info.key,
        "offsets": [
            [0, zone.offset(scenario.start)],
            *([each.instant, each.offset_after] for each in changes),
        ],
        "events": [[start, end and min(end, last), label] for start, end, label in report.events()],
        "outcomes": OUTCOMES,
        "kinds": list(kinds),
        "timelines": encoded,
        "rows": [_row(report, played, timelines[played.timeline]) for played in report.played],
        "fleet": report.demand and _fleet(report, report.demand, last),
    }


def _timeline(
    timeline: Timeline, origin: int, kinds: dict[tuple[str, str, int, bool], int]
) -> dict[str, Any]:
    """Four small numbers a run: time since the run before, wait, length (-1 for none) and its kind."""
    numbers: list[int] = []
    retried: dict[int, list[int]] = {}
    previous = origin
    for run in timeline.runs:
        due, start, end = run.due, run.start, run.end
        kind = kinds.setdefault((run.outcome, run.reason, run.attempts, run.slot is None), len(kinds))
        if start is None:
            numbers += (due - previous, -1, -1, kind)
        else:
            if len(run.pods) > 2:
                retried[len(numbers) // 4] = [instant - start for instant in run.pods[1:-1]]
            numbers += (due - previous, start - due, -1 if end is None else end - start, kind)
        previous = due
    return {
        "runs": numbers,
        "backoffs": retried,
        "counts": timeline.counts,
        "suspensions": [[start, None if end >= NEVER else end] for start, end in timeline.suspensions],
        "overdue": [[start, None if end >= NEVER else end] for start, end in timeline.overdue],
    }


def _row(report: Simulation, played: Played, timeline_index: int) -> dict[str, Any]:
    case, timeline = played
    facts = [
        ("Schedule", f"{case.description} ({case.spec.schedule} in {case.spec.zone})"),
        ("Settings", f"{case.spec.policy}, {case.settings}"),
        ("Alert", report.alert(played)),
    ]
    if case.subject.source:
        pods, cpu, memory = case.load
        requests = f"{count(pods, 'Pod')}, {amount('cpu', cpu)}, {amount('memory', memory)}"
        facts += [("A run requests", requests), ("Source", case.subject.source)]
    facts += [("Note", note) for note in case.notes(report.scenario) if report.demand]
    annotations = case.subject.job.annotations
    facts += [
        (str(key)[:_MAX_ANNOTATION], str(value)[:_MAX_ANNOTATION])
        for key, value in redact_data(annotations).items()
        # It repeats the whole manifest, with any secrets in its environment, and pages get passed around.
        if key != LAST_APPLIED_ANNOTATION
    ]
    return {
        "label": case.subject.name if report.demand else case.spec.policy,
        "schedule": case.spec.schedule,
        "summary": tally(timeline) or report.why_empty(played),
        "facts": facts,
        "timeline": timeline_index,
    }


def _fleet(report: Simulation, demand: Demand, last: int) -> dict[str, Any]:
    start, spread = report.scenario.start, report.spread
    step = 60 * max(1, round((last - start) / 60 / _MAX_SAMPLES))
    buckets = (last - start) // step + 1
    now = demand.sampled(start, step, buckets)
    then = spread.demand.sampled(start, step, buckets) if spread else None
    return {
        "step": step,
        "remark": ACROSS_CRONJOBS,
        "loads": [
            {
                "name": name,
                "title": LOAD_TITLES[name],
                "peak": amount(name, peak.value),
                "peakAt": peak.at if peak.value else None,
                "when": readable(peak.at, report.zone) if peak.value else "",
                "lowered": spread and amount(name, spread.demand.peaks[name].value),
                "samples": now[place],
                "spreadSamples": then and then[place],
            }
            for place, (name, peak) in enumerate(demand.peaks.items())
        ],
        "moves": [
            [
                before.case.subject.name,
                before.case.spec.schedule,
                after.case.spec.schedule,
                after.case.description,
            ]
            for before, after in (spread.moves if spread else ())
        ],
        "advice": "Played again with all of these changes, the fleet has the lower peaks shown above. "
        "Check first that no job has to follow another."
        if spread
        else report.why_no_spread,
    }
