"""A slot that never runs, as after an outage: Kubernetes starts only the latest one that it missed."""

from datetime import datetime, timedelta

from cronproof.model.slots import is_interval, latest_slot
from cronproof_e2e.drill.dates import undated
from cronproof_e2e.drill.drills.plan import Plan
from cronproof_e2e.drill.effects import Effects, describe, differences
from cronproof_e2e.drill.results import Failed, Inconclusive, Noted, Skipped
from cronproof_e2e.drill.stage.trial import DrillTrial

ADVICE = (
    "Take everything that is open up to the slot, or carry on from a stored high-water mark. Do not work out "
    "the start as the slot less one interval. If a run should keep to its own period, remove `catchUp`."
)


def skipped_slot(trial: DrillTrial, plan: Plan) -> str:
    is_judged, slot = trial.file.catch_up, trial.subject.slot
    unproven = Inconclusive if is_judged else Skipped
    if not (skipped := _slot_before(trial)):
        raise unproven("The schedule has no earlier slot to skip.")
    which = f"the slot of {skipped:%Y-%m-%d %H:%M} UTC"

    def effects_of(run_slot: datetime) -> Effects:
        if not (run := trial.run_once(run_slot)).is_complete:
            summary = f"With the data as it is before {which}, the job {run.ending}."
            raise (Failed if is_judged and is_skipping else Inconclusive)(summary)
        return seen(trial.effects())

    is_skipping, seen = False, plan.baseline.expected.seen
    if seen(trial.reset(skipped) or Effects()) == effects_of(skipped):
        advice = "Have `reset` date its data from $CRONJOB_SLOT, so that every slot has work."
        raise unproven(f"There was nothing to do in {which}, so to skip it shows nothing.", advice)
    both = effects_of(slot)
    trial.reset(skipped)
    trial.note(f"{which} is skipped")
    is_skipping = True
    alone = effects_of(slot)
    # An effect may carry the period of the run that made it.
    if not differences(undated(both), undated(alone)):
        return f"With {which} skipped, the next run did its work."
    if not is_judged:
        summary = "The job keeps to its own period, so a slot that is missed needs a backfill."
        raise Noted(summary, "If it is meant to catch up by itself, add `catchUp: true`.")
    diff = differences(both, alone)
    raise Failed(f"With {which} skipped, the next run did not do its work: {describe(diff)}.", diff=diff)


def _slot_before(trial: DrillTrial) -> datetime | None:
    schedule, slot = trial.subject.schedule, trial.subject.slot
    if is_interval(schedule):
        return (slot - max(next(schedule.after(slot)) - slot, timedelta(minutes=1))).replace(second=0)
    return latest_slot(schedule, slot - timedelta(minutes=1))
