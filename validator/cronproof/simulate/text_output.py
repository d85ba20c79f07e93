"""The terminal's timeline, comparison and fleet table."""

from collections.abc import Iterator, Sequence, Sized
from datetime import datetime
from itertools import groupby

from cronproof.model.slots import NEVER
from cronproof.schedule.times import readable
from cronproof.simulate.load import Demand, amount
from cronproof.simulate.model import Outcome, Run, Timeline
from cronproof.simulate.report import ACROSS_CRONJOBS, LOAD_TITLES, Event, Simulation, tally
from cronproof.support.terminal import Paint, printable, table
from cronproof.support.words import count, duration

MAX_ROWS = 60
_BAR_WIDTH = 30
_COLOURS: dict[Outcome, str] = {"on time": "green", "late": "yellow", "overlapping": "magenta"}
_COLOURS |= {"skipped": "cyan"}


class TextReport:
    def __init__(self, report: Simulation, paint: Paint, every_row: bool) -> None:
        self.report, self.paint = report, paint
        self.max_rows = NEVER if every_row else MAX_ROWS
        self.clock = "%H:%M"
        # Across a clock change, only the zone's abbreviation tells two equal times apart.
        self.suffix = " %Z" if report.zone.transitions(report.scenario.start, report.scenario.end) else ""

    def lines(self) -> Iterator[str]:
        report = self.report
        if report.demand:
            yield from self._fleet(report.demand)
            return
        case = report.played[0].case
        if case.subject.name:
            yield f"{self.paint(printable(case.subject.name), 'bold')}  {printable(case.subject.source)}"
        yield f"{self.paint(case.description, 'bold')} ({printable(case.spec.schedule)} in {case.spec.zone})"
        yield case.settings.capitalize() if report.compares else f"{case.spec.policy}, {case.settings}"
        yield report.window
        yield from (f"Note: {printable(note)}" for note in report.notes)
        yield ""
        timelines = [timeline for _, timeline in report.played]
        if not any(timeline.runs for timeline in timelines):
            yield report.why_empty(report.played[0])
            return
        times = (at for each in timelines for run in each.runs for at in (run.slot, run.start, run.end))
        self.clock += ":%S" if any(at and at % 60 for at in times) else ""
        yield from self._comparison() if report.compares else self._timeline(timelines[0])
        yield ""
        for played in report.played:
            label = f"{played.case.spec.policy}: " if report.compares else ""
            yield f"{label}{tally(played.timeline)}. {report.alert(played)}"

    def _timeline(self, timeline: Timeline) -> Iterator[str]:
        entries = self._abridged(timeline.runs)
        shown = [entry for entry in entries[: self.max_rows] if isinstance(entry, Run)]
        is_cut = len(entries) > self.max_rows
        first = shown[0].due
        last = max(first + 1, *(run.end or run.start or run.due for run in shown))
        rows = [["Slot", "Start", "End", "", "Outcome", "Why"]]
        remarks: dict[int, list[str]] = {}
        events = sorted(self._events(timeline), reverse=True)
        for entry in entries[: self.max_rows]:
            if isinstance(entry, int):
                remarks.setdefault(len(rows), []).append(f"... {entry:,} more of the same")
                continue
            while events and events[-1][0] <= entry.due:
                remarks.setdefault(len(rows), []).append(events.pop()[1])
            times = [self._time(at, entry.due) for at in (entry.start, entry.end)]
            bar = self.paint(_bar(entry, first, last), _COLOURS.get(entry.outcome, "red"))
            rows.append([self._slot(entry), *times, f"|{bar}|", self._outcome(entry), entry.reason])
        remarks.setdefault(len(rows), []).extend([] if is_cut else [text for _, text in reversed(events)])
        for index, line in enumerate([*table(rows).split("\n"), None]):
            yield from (self.paint(remark, "dim") for remark in remarks.get(index, ()))
            if line is not None:
                yield line
        if is_cut:
            rest = sum(entry if isinstance(entry, int) else 1 for entry in entries[self.max_rows :])
            yield f"... and {rest:,} more; --all lists every slot"

    def _abridged(self, runs: Sequence[Run]) -> list[Run | int]:
        """In a long list, the middle of a stretch of like runs becomes its count."""
        if len(runs) <= self.max_rows:
            return list(runs)
        entries: list[Run | int] = []
        for _, group in groupby(runs, lambda run: (run.outcome, run.reason)):
            alike = list(group)
            entries += [*alike[:3], len(alike) - 4, alike[-1]] if len(alike) > 6 else alike
        return entries

    def _events(self, timeline: Timeline) -> Iterator[tuple[int, str]]:
        events = [*self.report.events(), *(Event(*span, "suspended") for span in timeline.suspensions)]
        events += [Event(*span, "CronJobOverdue fires") for span in timeline.overdue]
        for start, end, label in events:
            until = "" if end is None or end >= NEVER else f" until {self._time(end, start)}"
            yield start, f"-- {self._date_time(start)}: {printable(label)}{until}"

    def _comparison(self) -> Iterator[str]:
        played = self.report.played
        columns = [{(run.due, run.slot is None): run for run in timeline.runs} for _, timeline in played]
        keys = sorted({key for column in columns for key in column})
        rows = [["Slot", *(case.spec.policy for case, _ in played)]]
        for key in keys[: self.max_rows]:
            runs = [column.get(key) for column in columns]
            rows.append([self._slot(next(filter(None, runs))), *(self._cell(run) for run in runs)])
        yield table(rows)
        yield from self._rest(keys, "slot")

    def _rest(self, rows: Sized, noun: str) -> Iterator[str]:
        if len(rows) > self.max_rows:
            yield f"... and {len(rows) - self.max_rows:,} more; --all lists every {noun}"

    def _cell(self, run: Run | None) -> str:
        if run is None or run.start is None:
            return self._outcome(run) if run else ""
        end = self._time(run.end, run.due) if run.end else "never"
        return f"{self._time(run.start, run.due)}-{end} {self._outcome(run)}"

    def _fleet(self, demand: Demand) -> Iterator[str]:
        report, spread = self.report, self.report.spread
        title = self.paint(count(len(report.played), "CronJob"), "bold")
        yield f"{title}. {report.window}. {report.durations}."
        yield ""
        # The troubled ones first, so that a cut list keeps them.
        ranked = sorted(
            report.played, key=lambda each: each.timeline.counts["on time"] == len(each.timeline.runs)
        )
        rows = [["CronJob", "Schedule", "Zone", "Policy", "Slots", "CronJobOverdue"]]
        for case, timeline in ranked[: self.max_rows]:
            alert = f"fires {self._date_time(timeline.overdue[0].start)}" if timeline.overdue else "silent"
            zone = case.spec.zone + (" (assumed)" if case.subject.zone_is_assumed else "")
            names = [printable(case.subject.name), printable(case.spec.schedule)]
            rows.append([*names, zone, case.spec.policy, tally(timeline) or "none", alert])
        yield table(rows)
        yield from self._rest(ranked, "CronJob")
        yield from (f"Note: {printable(note)}" for note in report.notes[: self.max_rows])
        yield ""
        rows = [["", "Peak", "First at", "With the suggestions" if spread else ""]]
        for name, peak in demand.peaks.items():
            lowered = amount(name, spread.demand.peaks[name].value) if spread else ""
            at = readable(peak.at, report.zone) if peak.value else "-"
            rows.append([LOAD_TITLES[name], amount(name, peak.value), at, lowered])
        yield from (table(rows), ACROSS_CRONJOBS, "")
        if not spread:
            yield report.why_no_spread
            return
        rows = [["Move", "From", "To"]]
        for before, after in spread.moves[: self.max_rows]:
            texts = before.case.subject.name, before.case.spec.schedule, after.case.spec.schedule
            rows.append([printable(text) for text in texts])
        yield table(rows)
        yield from self._rest(spread.moves, "suggestion")

    def _outcome(self, run: Run) -> str:
        text: str = run.outcome
        if run.outcome == "late" and run.start:
            text += f" by {duration(run.start - run.due)}"
        return self.paint(text, _COLOURS.get(run.outcome, "red"))

    def _slot(self, run: Run) -> str:
        return self._date_time(run.due) + (" manual" if run.slot is None else "")

    def _local(self, instant: int) -> datetime:
        return datetime.fromtimestamp(instant, self.report.zone.info)

    def _date_time(self, instant: int) -> str:
        return self._local(instant).strftime(f"%m-%d {self.clock}{self.suffix}")

    def _time(self, instant: int | None, beside: int) -> str:
        if instant is None:
            return "-"
        moment = self._local(instant)
        same_day = moment.date() == self._local(beside).date()
        return moment.strftime(self.clock if same_day else f"%m-%d {self.clock}")


def _bar(run: Run, first: int, last: int) -> str:
    """Dots while the slot waits, then the run; `x` where it was lost."""

    def column(instant: int) -> int:
        return min((instant - first) * _BAR_WIDTH // (last - first), _BAR_WIDTH - 1)

    if run.start is None:
        return (" " * column(run.due) + "x").ljust(_BAR_WIDTH)
    start = column(run.start)
    end = _BAR_WIDTH if run.end is None or run.end >= last else column(run.end)
    tip = ">" if run.end is None else "=" if run.outcome in _COLOURS else "x"
    return ((" " * column(run.due)).ljust(start, ".") + "=" * (end - start - 1) + tip).ljust(_BAR_WIDTH)
