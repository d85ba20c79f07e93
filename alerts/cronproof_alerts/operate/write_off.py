"""Give up owed slots, on the record."""

from itertools import groupby

from cronproof.model.history import Slot
from cronproof.model.record import Author, SlotSpan
from cronproof_alerts.operate.handle import CronJobHandle


def unsettled(job: CronJobHandle, first: int, last: int) -> list[Slot]:
    return [slot for slot in job.history.unsettled() if first <= slot.time <= last]


def write_off(job: CronJobHandle, author: Author, first: int, last: int) -> list[Slot]:
    slots: list[Slot] = []

    def edit() -> None:
        slots[:] = unsettled(job, first, last)
        groups = [
            list(group) for _, group in groupby(slots, lambda slot: job.record.span_at(slot.time) or slot)
        ]
        for group in groups:
            job.record.add_span(SlotSpan(group[0].time, group[-1].time, "written off", f"by {author}"))

    job.save(edit)
    return slots
