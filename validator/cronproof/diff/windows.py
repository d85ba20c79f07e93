"""The stretches of time in which deploying has a hazard."""

from itertools import islice, pairwise, takewhile

from cronproof.diff.forecast import Rollout
from cronproof.diff.model import Window
from cronproof.schedule import Schedule, fire_times
from cronproof.schedule.grammar import Every, parse
from cronproof.schedule.search import HOUR
from cronproof.schedule.zones import DAY
from cronproof.simulate.model import Spec

MAX_MOMENTS = 200


def risky_windows(rollout: Rollout, now: int) -> tuple[list[Window], int]:
    """Over one cycle of both schedules, with the time up to which they were sought."""
    specs = rollout.old_spec, rollout.new_spec
    end = now + max(map(_cycle, specs))
    moments = {now, end}
    for spec in specs:  # the outcome changes only at a slot, and when a slot's starting deadline passes
        for delay in {0, spec.starting_deadline or 0} if not spec.schedule.startswith("@every") else ():
            later = (slot + delay for slot in fire_times(Schedule(spec.schedule, spec.zone), now - delay))
            moments.update(islice(takewhile(end.__gt__, later), MAX_MOMENTS))
    edges = sorted(moments)[: MAX_MOMENTS + 1]
    windows: list[Window] = []
    for start, stop in pairwise(edges):
        if hazards := [effect for effect in rollout.at(start).effects if effect.is_hazard]:
            last = windows[-1] if windows else None
            if last and last.end == start and [e.kind for e in last.effects] == [e.kind for e in hazards]:
                windows[-1] = last._replace(end=stop)
            else:
                windows.append(Window(start, stop, hazards))
    return windows, edges[-1]


def _cycle(spec: Spec) -> int:
    timing = parse(spec.schedule)
    if isinstance(timing, Every):
        return timing.seconds
    lengths = (
        (len(timing.months) < 12, 366 * DAY),
        (len(timing.days) < 31, 31 * DAY),
        (len(timing.weekdays) < 7, 7 * DAY),
        (len(timing.hours) < 24, DAY),
    )
    return next((length for is_restricted, length in lengths if is_restricted), HOUR)
