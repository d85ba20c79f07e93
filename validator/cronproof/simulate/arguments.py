"""The durations, times and events of the command line."""

import argparse
import re
import time
from collections.abc import Sequence

from cronproof.inputs.subjects import schedule_problem
from cronproof.model.slots import NEVER
from cronproof.schedule.times import parse_instant, readable
from cronproof.schedule.zones import Zone
from cronproof.simulate.model import Failure, Scenario, ScheduleEdit, TimeSpan, merged
from cronproof.support.durations import DURATION, parse_duration
from cronproof.support.errors import CronproofError
from cronproof.support.words import quoted


def parse_range(text: str) -> tuple[int, int]:
    """`5m`, or `2m..8m`."""
    bounds = re.split(r"\.\.|(?<=.)-", text, maxsplit=1)
    shortest, longest = (parse_duration(bound, "--duration", 1) for bound in (bounds[0], bounds[-1]))
    if shortest > longest:
        raise CronproofError(f"--duration {quoted(text)}: the shorter one goes first")
    return shortest, longest


def scenario_from(args: argparse.Namespace, zone: Zone) -> Scenario:
    now = int(time.time()) if args.cluster else int(time.time()) // 60 * 60  # a live status is of this second
    start = now if args.start is None else parse_instant(args.start, zone, "--from")
    window = _TimeReader(start, start + parse_duration(args.length, "--for", 1), zone)
    return Scenario(
        window.start,
        window.end,
        pod_delay=parse_duration(args.pod_delay, "--pod-delay"),
        stop_delay=parse_duration(args.stop_delay, "--stop-delay"),
        outages=merged(window.span(text, "--outage") for text in args.outage),
        suspensions=tuple(window.span(text, "--suspend") for text in args.suspend),
        resumes=tuple(window.instant(text, "--resume") for text in args.resume),
        faults=(*window.faults(args.fail, "--fail"), *window.faults(args.hang, "--hang")),
        manual_runs=tuple(window.instant(text, "--manual") for text in args.manual),
        edits=tuple(map(window.edit, args.edit)),
    )


class _TimeReader:
    """Reads times that are either dates or durations since the window's start."""

    def __init__(self, start: int, end: int, zone: Zone) -> None:
        self.start, self.end, self.zone = start, end, zone

    def _time(self, text: str, flag: str) -> int:
        if re.match(r"\s*[0-9]{4}-", text):
            return parse_instant(text, self.zone, flag)
        if not DURATION.fullmatch(text.strip()):
            raise CronproofError(
                f"{flag} {quoted(text)}: expected a time since --from, such as 90m, or a date, such as "
                "2027-03-27T22:00; a span is START..END"
            )
        return self.start + parse_duration(text, flag)

    def instant(self, text: str, flag: str) -> int:
        instant = self._time(text, flag)
        if not self.start <= instant <= self.end:
            edges = f"{readable(self.start, self.zone)} to {readable(self.end, self.zone)}"
            raise CronproofError(f"{flag} {quoted(text)} is outside the window, {edges}")
        return instant

    def span(self, text: str, flag: str) -> TimeSpan:
        """With no end, it lasts for good."""
        start, is_span, end = text.partition("..")
        if not is_span:
            raise CronproofError(
                f"{flag} {quoted(text)}: expected START..END, as in 2h..3h, or START.. for good"
            )
        span = TimeSpan(self.instant(start, flag), self._time(end, flag) if end else NEVER)
        if span.end <= span.start:
            raise CronproofError(f"{flag} {quoted(text)}: the end must come after the start")
        return span

    def faults(self, texts: Sequence[str], flag: str) -> list[Failure]:
        faults = []
        for text in texts:
            when, limited, attempts = text.partition("=")
            if limited and not re.fullmatch(r"[1-9][0-9]{0,8}", attempts):
                raise CronproofError(f"{flag} {quoted(text)}: after = comes a number of attempts, as in 1h=2")
            start, end = self.span(when, flag) if ".." in when else (self.instant(when, flag), None)
            faults.append(Failure(start, end, flag == "--hang", int(attempts or NEVER)))
        return faults

    def edit(self, text: str) -> ScheduleEdit:
        when, separated, schedule = text.partition("=")
        if not separated:
            raise CronproofError(f"--edit {quoted(text)}: expected TIME=SCHEDULE, as in '2h=*/10 * * * *'")
        if problem := schedule_problem(schedule):
            raise CronproofError(f"--edit: {problem}")
        return ScheduleEdit(self.instant(when, "--edit"), schedule)
