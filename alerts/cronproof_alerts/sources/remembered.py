"""What Prometheus remembers of a CronJob, from kube-state-metrics or from `cronproof exporter`."""

import json
import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from cronproof.model.evidence import LOOK_BACK
from cronproof.model.history import History
from cronproof.model.record import Record, RunRecord, ScheduleSpan, SlotSpan
from cronproof.support.errors import CronproofError
from cronproof.support.words import quoted
from cronproof_alerts.series import LAST_SUCCESS, LATEST_RUN
from cronproof_alerts.sources.metrics import MetricsSource, exported_run

_MAX_POINTS = 10_000  # Prometheus allows a series 11,000
_LONGEST_SCRAPE_INTERVAL = 120
_TIME_TO_SHOW = 30  # for a new Job to reach the metrics


def recall(source: MetricsSource, history: History, since: int | None = None) -> Record:
    live, record = history.live, Record()
    since = max(live.created, min(since or source.now, source.now - LOOK_BACK))
    current = history.record.schedules[-1]
    for span in schedules(source, live.name, since):
        # The metrics do not say from when an interval counts.
        record.add_schedule(span._replace(anchor=current.anchor * (span.expression == current.expression)))
    if not record.schedules:
        raise CronproofError(f"{source.name} has no metrics of {quoted(live.name)} in that time")
    for run in (*runs(source, live.name, since), *_exported_runs(source, live.name, since)):
        if run.started >= live.origin:
            record.add_run(run)
    slots = History(live, record, history.now).slots(max(since, source.now - LOOK_BACK), source.now)
    for slot, why in unstarted(source, live.name, [slot.time for slot in slots]).items():
        record.add_span(SlotSpan(slot, slot, "skipped", why))
    return record


def schedules(source: MetricsSource, name: str, since: int) -> Iterator[ScheduleSpan]:
    seen = sorted(
        (int(scraped), labels.get("schedule", ""), labels.get("timezone", "local"))
        for metric in ("kube_cronjob_info", LAST_SUCCESS)
        for labels, values in source.series_over(
            metric, _own(name), since, _step(source, since), "timestamp({})"
        )
        for scraped in values.values()
        if scraped >= since
    )
    for (expression, zone), group in groupby(seen, lambda sample: sample[1:]):
        times = [sample[0] for sample in group]
        yield ScheduleSpan(times[0], times[-1], expression, "" if zone == "local" else zone, 0)


def runs(source: MetricsSource, name: str, since: int) -> Iterator[RunRecord]:
    window = f"[{max(60, source.now - since + 1)}s]"
    return (run for _, run in source.jobs(name, window) if run.result != "running")


def unstarted(source: MetricsSource, name: str, slots: Sequence[int]) -> dict[int, str]:
    """The slots that still had no Job when the next one came, with the reason."""
    if not slots:
        return {}

    def highest(metric: str, form: str = "{}") -> dict[int, float]:
        series = source.series_over(metric, _own(name), slots[0], step, form)
        return dict(sorted(sample for _, values in series for sample in values.items()))

    step = _step(source, slots[0])
    last_slots = highest("kube_cronjob_status_last_schedule_time")
    active, suspended = highest("kube_cronjob_status_active"), highest("kube_cronjob_spec_suspend")
    scraped = highest("kube_cronjob_spec_suspend", "timestamp({})")
    times, found = sorted(scraped.keys() & suspended.keys()) if last_slots else [], {}
    for slot, following in pairwise(slots):
        if not (index := bisect_left(times, following)):
            continue
        # A scrape just before the next slot shows no Job yet, and the next change shows that none came.
        before = times[index - 1]
        is_close = scraped[before] >= max(slot + _TIME_TO_SHOW, following - step - _LONGEST_SCRAPE_INTERVAL)
        later = (
            last_slots[times[n]] for n in range(index, len(times)) if last_slots.get(times[n], 0) >= slot
        )
        if is_close and last_slots.get(before, 0) < slot and next(later, None) != slot:
            found[slot] = (
                "the CronJob was suspended"
                if suspended[before]
                else "an earlier run was still active"
                if active.get(before)
                else "no Job was started"
            )
    return found


def _exported_runs(source: MetricsSource, name: str, since: int) -> Iterator[RunRecord]:
    for labels, values in source.series_over(LATEST_RUN, _own(name), since, _step(source, since)):
        for slot in {int(value) for value in values.values() if 0 < value < 2**36}:
            if (run := exported_run(name, labels, slot)).result != "running":
                yield run


def _own(name: str) -> str:
    return f"cronjob={json.dumps(name)}"


def _step(source: MetricsSource, since: int) -> int:
    return max(2, math.ceil((source.now - since) / _MAX_POINTS))
