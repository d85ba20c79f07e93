"""A run that is killed just before midnight, and retried just after."""

import time
from datetime import UTC, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo, available_timezones

from cronproof_e2e.drill.drills.baseline import CleanRuns
from cronproof_e2e.drill.drills.midwork import catch
from cronproof_e2e.drill.drills.plan import DrillCase, Plan, at_each
from cronproof_e2e.drill.drills.points import Point
from cronproof_e2e.drill.drills.signals import kill_and_recover
from cronproof_e2e.drill.effects import Effects, repeats
from cronproof_e2e.drill.results import Inconclusive, OutOfReach, Partial, Skipped
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import DrillTrial

ADVICE = (
    "A retry can come on another day than the first attempt. Make keys, names and periods from the slot or "
    "from the item, and never from the clock."
)
_NEXT = timedelta(days=1, hours=1)  # within which the next midnight comes
_STALE = "See its log. If it is meant to refuse a run that late, name this drill under `skip`."
_UNMOVED = "Run this drill on the local provider, or name it under `skip`."


def midnights(now: datetime, zone: str) -> list[datetime]:
    """The next one, and the one that ends its month."""
    day = (
        (now + timedelta(minutes=10))
        .astimezone(ZoneInfo(zone))
        .replace(hour=0, minute=0, second=0, microsecond=0)
    )
    return sorted({day + timedelta(days=1), (day.replace(day=1) + timedelta(days=32)).replace(day=1)})


def midnight_cases(stage: Stage, baseline: CleanRuns) -> list[DrillCase]:
    if not stage.venue.agent:
        raise Partial("On this cluster, the program's clock cannot be moved.", _UNMOVED)
    if not (points := [p for p in baseline.points if p.step and (p.step.request.commits or p.number == 1)]):
        raise Skipped("The job takes no step that the drill can see.")
    local = {
        stage.subject.settings.variables.get("TZ", ""),
        stage.subject.schedule.zone,
    } & available_timezones()
    now = datetime.now(UTC)
    instants = {one.astimezone(UTC): one for zone in ("UTC", *sorted(local)) for one in midnights(now, zone)}
    # A month's end is a midnight too, so there one turn of each loop is enough.
    return [
        case
        for midnight in instants.values()
        for case in at_each(
            (p for p in points if p.stands_for_loop or midnight - now < _NEXT),
            _midnight,
            midnight=midnight,
        )
    ]


def _midnight(trial: DrillTrial, plan: Plan, point: Point, midnight: datetime) -> str:
    def offset(seconds: float) -> int:
        return round(midnight.timestamp() + seconds - time.time())

    def pass_midnight(trial: DrillTrial) -> None:
        if offset(0) > trial.stage.clock_offset:
            has_moved = trial.stage.move_clock(offset(10))
            trial.note(f"the clock is moved to {midnight:%Y-%m-%d %H:%M %Z}")
            if not has_moved or (trial.stage.venue.agent and trial.stage.venue.agent.has_missed_a_clock):
                raise Partial("The clock of one of the programs could not be moved.", _UNMOVED)

    def right_effects() -> list[Effects]:
        """Those of a run on that evening; or with those of the next day's run, if it repeats none of them."""
        (aside := trial.aside()).reset(clock=offset(-lead))
        if not aside.run_once().is_complete:
            return []
        evening = aside.effects()
        pass_midnight(aside)
        aside.run_once()
        both = aside.effects()
        return [evening] if repeats(expected.seen(evening), expected.seen(both)) else [evening, both]

    expected, lead = plan.baseline.expected, 60 + 3 * plan.baseline.run_seconds
    when = f"at {midnight:%Y-%m-%d %H:%M %Z}"
    if not (right := plan.once((midnight, expected), right_effects)):
        if offset(0) < _NEXT.total_seconds():
            trial.reset(clock=offset(-lead))
            trial.run_once()  # for its log
            raise Inconclusive(
                f"Even undisturbed, it fails when it is run just before midnight, {when}.", _STALE
            )
        return f"It refuses to be run as late as {midnight:%Y-%m-%d}, so the month's end was left out."
    trial.before_retry = partial(pass_midnight, trial)
    try:
        caught = catch(trial, plan, point, clock=offset(-lead))
    except OutOfReach:
        if not trial.misses:
            raise
        return f"It takes other steps {when}, so some points were not struck then."
    kill_and_recover(trial, plan, caught, f" and midnight passed, {when}")
    plan.judge(trial, right)
    return ""
