"""Whether a job works on its slot's period or the clock's.

The slot and the data are moved, and not the clock, so this works on any cluster. A missed slot and the
shared one are run on the same data. If their effects differ, the slot matters. If they do not, the job either
follows the clock or shows no period at all, and only evidence of the clock makes that a failure.
"""

import base64
import re
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from importlib import resources
from itertools import product
from typing import NamedTuple
from zoneinfo import ZoneInfo

from cronproof.model.runs import SLOT_VARIABLE, containers_of
from cronproof.model.slots import is_interval, job_name, latest_slot
from cronproof.schedule import Schedule
from cronproof.support.keypaths import value_at
from cronproof.support.words import quoted
from cronproof_e2e.clusters import Object
from cronproof_e2e.drill.dates import dates_in, undated
from cronproof_e2e.drill.drills.plan import DrillCase, Plan
from cronproof_e2e.drill.effects import Effects, describe, differences, rewritten
from cronproof_e2e.drill.results import Failed, Inconclusive, Skipped, Stop
from cronproof_e2e.drill.runners.base import ROLE
from cronproof_e2e.drill.spec.manifests import Manifest
from cronproof_e2e.drill.stage.stage import Stage
from cronproof_e2e.drill.stage.trial import DrillTrial

CLOCK_ADVICE = (
    "Take the period from the slot, which a late start or a retry does not change. A scheduled Job is named "
    "<CronJob>-<slot in Unix minutes>; pass the Pod's label batch.kubernetes.io/job-name in as JOB_NAME. "
    "Use the slot, never now(), in queries too."
)
_ZONE_ADVICE = "Turn the slot into a date in a zone that you name, such as the CronJob's, not in local time."
_SHOW_PERIOD = (
    f"print the period in `observe`, or make `reset` date its data from ${SLOT_VARIABLE}, with some due "
    "before the slot and some after."
)
_READS_CLOCK = re.compile(
    r"\bnow\s*\(|\bcurrent_(?:date|timestamp)\b|(?:\$\(|`)date\b(?![^)`]*CRONJOB_SLOT)|'(?:now|today|yesterday)'",
    re.IGNORECASE,
)
_ENV_SOURCES = {"ConfigMap": "configMapRef", "Secret": "secretRef"}
_FAR_ZONES = ("Pacific/Kiritimati", "Etc/GMT+12")  # UTC+14 and UTC-12: always on different dates
_YEAR = timedelta(weeks=52)
_LATENESS = timedelta(weeks=5)  # whole weeks keep the weekday, and five of them change the month


class _Sample(NamedTuple):
    before: Effects
    after: Effects


def missed_slot(schedule: Schedule, slot: datetime) -> datetime:
    """A slot as like `slot` as can be: five weeks earlier, or a year for a job that is not run weekly."""
    previous = latest_slot(schedule, slot - timedelta(minutes=1))
    is_frequent = previous is not None and slot - previous <= timedelta(days=8)
    target = slot - (_LATENESS if is_frequent else timedelta(days=365))
    if is_interval(schedule) or latest_slot(schedule, target) == target:
        return target
    # The hour allows for a clock change in between, which moves a local time of day in UTC.
    return latest_slot(schedule, target + timedelta(hours=1)) or target


def late_slot(trial: DrillTrial, plan: Plan) -> str:
    """The search is made once in a round, by whichever of the two drills comes first."""
    return plan.once(("period", trial.pace.is_direct), lambda: _search(trial, plan))


def _search(trial: DrillTrial, plan: Plan) -> str:
    shared = trial.subject.slot
    missed = missed_slot(trial.subject.schedule, shared)
    late_run = f"Run late for the slot of {missed:%Y-%m-%d %H:%M} UTC"
    minute = time.time() // 60
    late = _sample(trial, plan, data=missed, slot=missed)
    control = _sample(trial, plan, data=missed, slot=shared)
    expected, is_dated = plan.baseline.expected, SLOT_VARIABLE in trial.file.reset_text
    usual = _Sample(expected.seen(plan.baseline.before), expected.effects)
    # Among all that changes in a server, today's date may as well say when a thing was done.
    declared = late._replace(after=Effects({e: n for e, n in late.after.items() if e.is_declared}))
    today = _todays_date(trial, declared, (control, usual), missed)
    if today and not _READS_CLOCK.search(trial.file.reset_text):
        diff = differences(Effects(), Effects({e: n for e, n in declared.after.items() if today in e.text}))
        raise Failed(f"{late_run}, it wrote {quoted(today)}, which comes from the clock.", diff=diff)
    if late.before == late.after:
        summary = f"{late_run}, it had no effect: either nothing was due by then, or it drops a late slot."
        raise (Inconclusive if is_dated else Skipped)(summary, f"To tell, {_SHOW_PERIOD}")
    slot_shows = late.after != control.after
    if is_dated:
        # The same data, moved along with the slot, must come to the same.
        if diff := differences(undated(usual.after), undated(late.after)):
            summary = f"{late_run}, on data moved back with it, it did other work: {describe(diff)}."
            raise Failed(summary, diff=diff)
        # A label that is taken from the slot says nothing of how the data was picked.
        if undated(late.after) == undated(control.after):
            slot_shows |= _slot_picks_the_data(trial, plan, late, missed)
    if today:
        summary = f"{late_run}, it wrote {quoted(today)}, from the clock or from `reset`, which reads it too."
        raise Inconclusive(
            summary, f"In `reset`, use ${SLOT_VARIABLE} or a fixed date in place of the clock."
        )
    if not slot_shows:
        raise Skipped(
            "The job has no period: two slots gave the same effects.", f"If it has one, {_SHOW_PERIOD}"
        )
    # Had the clock's period turned between the two runs, that alone would have made them differ.
    if time.time() // 60 != minute and (
        diff := differences(late.after, _sample(trial, plan, missed, missed).after)
    ):
        raise Failed(f"{late_run} twice, it gave other effects as time passed: {describe(diff)}.", diff=diff)
    return f"{late_run}, it worked on that slot's period."


def _slot_picks_the_data(trial: DrillTrial, plan: Plan, late: _Sample, missed: datetime) -> bool:
    """Put the data a year after the slot: first in the future, and then with both in the past.

    To a job that goes by its slot, the two are the same. False if the data's dates make no difference.
    """
    ahead = _sample(trial, plan, data=trial.subject.slot + _YEAR, slot=trial.subject.slot)
    diff = differences(undated(late.after), undated(ahead.after))
    if not diff or undated(ahead.before) != undated(late.before):
        return False
    earlier = latest_slot(trial.subject.schedule, missed - _YEAR) or missed - _YEAR
    if undated(_sample(trial, plan, data=missed, slot=earlier).after) == undated(late.after):
        summary = "It treats data dated after today differently, but not data dated after its slot"
        raise Failed(f"{summary}: it goes by the clock.", diff=diff)
    return True


def _sample(trial: DrillTrial, plan: Plan, data: datetime, slot: datetime) -> _Sample:
    seen = plan.baseline.expected.seen
    before = seen(trial.reset(data) or Effects())
    run = trial.run_once(slot)
    if not run.is_complete and data != slot:
        # To refuse the data of another period is fair, if it is not by chance.
        trial.reset(data)
        if not (run := trial.run_once(slot)).is_complete:
            return _Sample(before, seen(trial.effects()))
    if not run.is_complete:
        summary = f"For the slot of {slot:%Y-%m-%d %H:%M} UTC, it {run.ending}."
        raise Inconclusive(summary, f"See its log. `reset` can date its data from ${SLOT_VARIABLE}.")
    # The Job's name holds the slot, but to record it as the run's id is not to work on its period.
    usual = job_name(trial.subject.name, trial.subject.slot)
    return _Sample(before, seen(rewritten(trial.effects(), lambda text: text.replace(run.name, usual))))


def _todays_date(trial: DrillTrial, late: _Sample, others: Sequence[_Sample], missed: datetime) -> str | None:
    """A date near today that the job writes whatever its slot and its data."""
    given = dates_in(late.before)
    elsewhere = [{instant.date() for instant in dates_in(other.after).values()} for other in others]
    is_rare = trial.subject.slot - missed > 2 * _LATENESS
    for text, instant in dates_in(late.after).items():
        # Far enough to hold "yesterday", "last week" or "last month".
        reach = timedelta(days=65 if is_rare or len(text) == len("2026-01") else 15)
        is_given = text in given or text[:10] in trial.file.reset_text
        is_given |= job_name(trial.subject.name, trial.subject.slot).endswith(text)
        is_constant = all(instant.date() in dates for dates in elsewhere)
        if abs(datetime.now(UTC) - instant) <= reach and is_constant and not is_given:
            return text
    return None


def time_zone_cases(stage: Stage, _: object) -> list[DrillCase]:
    if all(
        _sets_zone(container, stage.subject.around) for container in stage.venue.cronjob.pod["containers"]
    ):
        raise Skipped("The manifest sets TZ, so the job's local time is the same on every machine.")
    return [DrillCase(time_zone)]


def _sets_zone(container: Object, around: Sequence[Manifest]) -> bool:
    names = {entry["name"] for entry in container.get("env", ())}
    for source, manifest in product(container.get("envFrom", ()), around):
        if manifest.name == value_at(source, (_ENV_SOURCES.get(manifest.kind, ""), "name")):
            keys = [*(manifest.at("data") or ()), *(manifest.at("stringData") or ())]
            names |= {f"{source.get('prefix', '')}{key}" for key in keys}
    return "TZ" in names


def time_zone(trial: DrillTrial, plan: Plan) -> str:
    try:
        doubt = None
        late_slot(trial, plan)
    except Skipped:
        raise
    except Stop as stop:
        doubt = stop
    slot = trial.subject.slot
    zone = next(name for name in _FAR_ZONES if slot.astimezone(ZoneInfo(name)).date() != slot.date())
    # An image with no zone files would ignore TZ, and pass without having been moved.
    rules = base64.b64encode(resources.files("tzdata").joinpath("zoneinfo", zone).read_bytes()).decode()
    metadata = {"name": "cronproof-zone"}
    labelled = metadata | {"labels": {ROLE: "zone"}}  # so it is no effect of a job that writes ConfigMaps
    trial.stage.namespace.apply(
        {"apiVersion": "v1", "kind": "ConfigMap", "metadata": labelled, "binaryData": {"zone": rules}}
    )

    def move(pod: Object) -> None:
        pod.setdefault("volumes", []).append({**metadata, "configMap": metadata})
        for container in containers_of(pod):
            if not _sets_zone(container, trial.subject.around):
                container["env"] = [{"name": "TZ", "value": zone}, *container.get("env", ())]
            mounts = container.setdefault("volumeMounts", [])
            if not any(mount["mountPath"].startswith("/usr/share/zoneinfo") for mount in mounts):
                mounts.append({**metadata, "subPath": "zone", "mountPath": f"/usr/share/zoneinfo/{zone}"})

    plan.baseline.reset(trial)
    trial.note(f"local time is {zone}, where the slot falls on {slot.astimezone(ZoneInfo(zone)):%Y-%m-%d}")
    run = trial.run_once(edit=move)
    if not run.is_complete:
        raise Failed(f"With TZ={zone}, it {run.ending}.", _ZONE_ADVICE)
    if diff := plan.baseline.expected.differences(trial.effects()):
        raise Failed(
            f"With TZ={zone}, the same slot had other effects: {describe(diff)}.", _ZONE_ADVICE, diff
        )
    if doubt:
        summary = (
            f"The zone made no difference, but the period is not shown to be the slot's. {doubt.summary}"
        )
        raise type(doubt)(summary, doubt.advice, doubt.diff)
    return f"With TZ={zone}, it worked on the same period."
