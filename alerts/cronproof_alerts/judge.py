"""How a CronJob stands, and why, from its history. Pure."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from cronproof.model.grace import GRACE_ANNOTATION, parse_grace
from cronproof.model.history import History, Slot
from cronproof.model.overdue import overdue_at
from cronproof.model.record import RunRecord
from cronproof.model.slots import NEVER
from cronproof.schedule import ScheduleError
from cronproof.schedule.times import utc_text
from cronproof.support.words import count, duration

JobState = Literal["overdue", "unknown", "failing", "behind", "due", "running", "suspended", "never", "ok"]

# The controller and the exporter each take a moment to show a new Job.
_TIME_TO_START = 120


class Standing(NamedTuple):
    history: History
    state: JobState
    grace: int
    reason: str = ""
    due: int = NEVER
    unsettled: Sequence[Slot] | None = None
    """The slots that are owed or in doubt. None where they are not looked for."""
    owes: bool = False

    @property
    def is_pause_expired(self) -> bool:
        pause = self.history.record.pause
        return pause is not None and pause.until < self.history.now

    @property
    def needs_action(self) -> bool:
        return self.state == "overdue" or self.owes or self.is_pause_expired


def judge(history: History, default_grace: int, refusal: str = "") -> Standing:
    """`refusal` is why the controller could not make a Job, where that is known."""
    standing = _by_schedule(history, default_grace, refusal)
    return standing._replace(reason=_joined(standing.reason, *_holds(history)))


def with_debts(standing: Standing, unsettled: Sequence[Slot]) -> Standing:
    """A later success ends `overdue`, but does not do the work of the slots before it."""
    remarks = []
    for slots, verb in (
        ([slot for slot in unsettled if slot.is_owed], ("is", "are")),
        ([slot for slot in unsettled if slot.is_in_doubt], ("may be", "may be")),
    ):
        if slots:
            first = utc_text(slots[0].time)
            several = f"{len(slots):,} slots {verb[1]} owed, from {first}"
            remarks.append(several if slots[1:] else f"the slot {first} {verb[0]} owed")
    return owing(standing._replace(unsettled=unsettled), _joined(*remarks))


def owing(standing: Standing, remark: str) -> Standing:
    if not remark:
        return standing
    state: JobState = "behind" if standing.state == "ok" else standing.state
    return standing._replace(state=state, reason=_joined(standing.reason, remark), owes=True)


def roughly(seconds: float) -> str:
    """In its two largest units."""
    unit = 3600 if seconds >= 86400 else 60 if seconds >= 3600 else 1
    return duration(max(0, seconds) // unit * unit)


def _by_schedule(history: History, grace: int, refusal: str) -> Standing:
    live, now = history.live, history.now
    try:
        own = parse_grace(live.annotations.get(GRACE_ANNOTATION))
        grace = grace if own is None else own
        live.schedule(live.controller_zone)
    except (ValueError, ScheduleError) as error:
        if not history.is_silenced:
            subject = "cannot read the schedule: " * isinstance(error, ScheduleError)
            return Standing(history, "unknown", grace, f"{subject}{error}")
    if history.is_silenced:
        return Standing(history, "suspended", grace)
    if (due := history.due(grace)) == NEVER:
        return Standing(history, "never", grace, "the schedule never occurs")
    if due > now:
        failure = _last_failure(history)
        return Standing(history, "failing" if failure else "ok", grace, failure and f"Job {failure}", due)
    is_overdue = now > overdue_at(due, history.resumed, grace)
    if causes := _joined(*_causes(history, due, is_overdue, refusal)):
        summary = f"due {roughly(now - due)} ago" + ("" if live.last_success else ", never succeeded")
        return Standing(history, "overdue" if is_overdue else "failing", grace, f"{summary}: {causes}", due)
    if history.record.active or live.active:
        return Standing(history, "running", grace, due=due)
    return Standing(history, "due", grace, "its Job has yet to start", due)


def _last_failure(history: History) -> str:
    """A success for another slot, or of a run that began earlier, does not make up for it."""
    ended = [run for run in history.runs if run.result in ("succeeded", "failed")]
    if not ended:
        return ""
    last = ended[-1]
    latest_end = max(last.started, *(run.ended for run in ended))
    if last.result == "failed" and history.live.last_success <= latest_end:
        slots = history.slots(last.slot, last.slot) if last.slot else []
        is_written_off = any(slot.state == "written off" for slot in slots)
        return "" if is_written_off else f"{last.name} failed{_details(last)}"
    latest = history.slots(history.live.last_slot, history.live.last_slot)
    failed = [slot.runs[-1] for slot in latest if slot.state == "failed" and slot.runs]
    return f"{failed[0].name} failed{_details(failed[0])}" if failed else ""


def _causes(history: History, due: int, is_overdue: bool, refusal: str) -> Iterator[str]:
    live, now = history.live, history.now
    failed = [run for run in history.runs if run.result == "failed" and run.started >= live.settled]
    going = next((run for run in history.runs if run.result == "running"), None)
    if failed:
        several = f", the last of {count(len(failed), 'failed Job')}" if len(failed) > 1 else ""
        yield f"Job {failed[-1].name} failed{_details(failed[-1])}{several}"
    if going and (failed or going.why or is_overdue or going.started < due):
        yield f"Job {going.name} is unfinished after {roughly(now - going.started)}{_details(going)}"
    has_waited = now - max(due, history.resumed) > _TIME_TO_START
    if refusal and not going:
        yield f"no Job could be made ({refusal})"
    elif not (failed or going) and ((has_waited and not live.active) or is_overdue):
        yield "its Job cannot be found" if live.last_slot >= due else "no Job was started"


def _holds(history: History) -> Iterator[str]:
    for hold in history.record.open_holds:
        left = hold.until - history.now
        if hold.author:
            end = (
                f"for another {roughly(left)}" if left >= 0 else f"and the pause expired {roughly(-left)} ago"
            )
            yield f"{hold} {end}"


def _details(run: RunRecord) -> str:
    return f" ({run.why})" if run.why else ""


def _joined(*remarks: str) -> str:
    return "; ".join(filter(None, remarks))
