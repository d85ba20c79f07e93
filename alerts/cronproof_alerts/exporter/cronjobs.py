"""Each CronJob with its due time, and the resumes, edits and skipped slots that only a watcher sees."""

import json
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cronproof.inputs.reading.text import decode
from cronproof.inputs.reading.types import ReadError
from cronproof.model.evidence import bring_up_to_date, note_watched
from cronproof.model.grace import DEFAULT_GRACE, GRACE_ANNOTATION, parse_grace
from cronproof.model.history import History
from cronproof.model.live import LiveCronJob
from cronproof.model.record import Record
from cronproof.model.record_format import RECORD_ANNOTATION, record_in, text_of
from cronproof.model.runs import Object
from cronproof.model.slots import DEFAULT_ZONE
from cronproof.support.atomic import write_atomically
from cronproof.support.errors import CronproofError
from cronproof_alerts.exporter.mirror import log

_SPANS_REMEMBERED = 20


class WatchedCronJob(NamedTuple):
    namespace: str
    name: str
    schedule: str
    zone: str
    version: str
    changes: int  # differs after an edit, a pause or a command
    settled: int
    last_success: int
    due: int
    edited: int
    resumed: int
    is_silenced: bool
    paused_until: int
    grace: int
    last_slot: int
    next_slot: int  # the first after that one
    awaited: int  # the first that is still to get a Job, and that no success or edit has made void
    is_active: bool
    forbids: bool
    owed: int


class WatchedCronJobs:
    def __init__(self, grace: int = DEFAULT_GRACE, zone: str = DEFAULT_ZONE) -> None:
        self._grace, self.zone, self._lock = grace, zone, threading.Lock()
        self.by_uid: dict[str, WatchedCronJob] = {}
        self.memories: dict[str, str] = {}
        """The part of each record that the due time needs, and what is yet to be stored. Text is smallest."""
        self.remembered_until = 0.0
        """The memories hold every change up to this time."""

    def observe(self, item: Object, now: int, after_gap: bool) -> WatchedCronJob:
        live = LiveCronJob(item, self.zone)
        with self._lock:
            record, before = self.memory(live), self.by_uid.get(live.uid)
            if record.schedules and after_gap:
                note_watched(record, live, live.last_slot, max(record.seen, int(self.remembered_until)))
            elif before:
                # A watch may lag, and a slot may fall between an edit and the news of it.
                is_edited = before.schedule != live.spec["schedule"]
                edited = live.changed("schedule", counts_deployments=True) if is_edited else 0
                until = edited if 0 < record.seen <= edited <= now else now
                note_watched(record, live, before.last_slot or live.created, until)
            with suppress(CronproofError):  # the recorder reports a damaged record
                written = record_in(live.annotations.get(RECORD_ANNOTATION), live)
                record.merge(Record(schedules=written.schedules, holds=written.holds))
            bring_up_to_date(record, live, (), now)
            return self._keep(History(live, record, now), before.owed if before else 0, record)

    def learn(self, history: History, owed: int, is_stored: bool) -> bool:
        """From the whole record. False if the watch has not seen the same version of the CronJob."""
        live = history.live
        with self._lock:
            if (
                live.uid not in self.by_uid
                or self.by_uid[live.uid].version != live.metadata["resourceVersion"]
            ):
                return False
            self._keep(history, owed, Record() if is_stored else self.memory(live))
            return True

    def memory(self, live: LiveCronJob) -> Record:
        try:
            return record_in(self.memories.get(live.uid), live)
        except CronproofError:  # from a damaged state file
            return Record()

    def forget(self, uid: str) -> None:
        self.memories.pop(uid, None)
        self.by_uid.pop(uid, None)

    def _keep(self, history: History, owed: int, unstored: Record) -> WatchedCronJob:
        live, record, grace = history.live, history.record, self._grace
        spans = unstored.spans[-_SPANS_REMEMBERED:]
        self.memories[live.uid] = text_of(
            Record(spans, {}, record.schedules[-3:], record.holds, record.seen), live
        )
        with suppress(ValueError):
            grace = grace if (own := parse_grace(live.annotations.get(GRACE_ANNOTATION))) is None else own
        self.by_uid[live.uid] = watched = WatchedCronJob(
            namespace=sys.intern(live.namespace),
            name=live.name,
            schedule=sys.intern(live.spec["schedule"]),
            zone=sys.intern(live.spec.get("timeZone") or "local"),
            version=live.metadata.get("resourceVersion", ""),
            changes=hash((live.metadata.get("generation"), live.annotations.get(RECORD_ANNOTATION))),
            settled=live.settled,
            last_success=live.last_success,
            due=history.due(grace),
            edited=history.edited,
            resumed=history.resumed,
            is_silenced=history.is_silenced,
            paused_until=record.pause.until if record.pause else 0,
            grace=grace,
            last_slot=live.last_slot,
            next_slot=live.slot_after(live.anchor),
            awaited=live.slot_after(max(live.anchor, live.settled, history.edited)),
            is_active=bool(live.active),
            forbids=live.concurrency_policy == "Forbid",
            owed=owed,
        )
        return watched

    def load(self, path: Path) -> None:
        try:
            document = json.loads(decode(path.read_bytes()))
            self.remembered_until, self.memories = float(document["time"]), dict(document["records"])
        except FileNotFoundError:
            pass
        except (OSError, ReadError, ValueError, TypeError, LookupError) as error:
            log.warning("cannot read %s, so earlier resumes and edits are inferred: %r", path, error)

    def save(self, path: Path) -> None:
        write_atomically(
            str(path), json.dumps({"time": self.remembered_until, "records": self.memories.copy()}).encode()
        )
