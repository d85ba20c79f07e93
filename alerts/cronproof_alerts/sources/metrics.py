"""Histories from the present metrics of kube-state-metrics or `cronproof exporter`, and the rules'."""

import argparse
import json
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

from cronproof.model.causes import explained, slot_in_name
from cronproof.model.grace import GRACE_ANNOTATION
from cronproof.model.history import History
from cronproof.model.live import LiveCronJob, moment
from cronproof.model.record import Author, Hold, Record, RunRecord, RunResult, ScheduleSpan, SlotSpan
from cronproof.model.runs import ORDINARY_WAITS
from cronproof.model.slots import job_name
from cronproof.schedule.times import utc_text
from cronproof.support.errors import CronproofError
from cronproof.support.words import quoted
from cronproof_alerts.series import (
    CLUSTER_LABELS,
    EXPORTER_RELEASE,
    GRACE_LABEL,
    LAST_SUCCESS,
    LATEST_RUN,
    OWED_SLOTS,
    PAUSED_UNTIL_LABEL,
)
from cronproof_alerts.sources.prometheus import TOKEN_VARIABLE, Prometheus, Sample, TimeSeries, read_token

Key = tuple[str, str]  # a namespace and a name
_EXPORTED = f'cronproof_release="{EXPORTER_RELEASE}"'
_LATEST_TIME = 2**36  # a record could not hold much more


def add_prometheus_flags(parser: argparse.ArgumentParser, purpose: str) -> None:
    add = parser.add_argument_group("from Prometheus").add_argument
    add("--prometheus", metavar="URL", help=purpose)
    add("--token-file", metavar="FILE", help=f"a bearer token (default: ${TOKEN_VARIABLE})")
    add("--ca-file", metavar="FILE", help="the CA certificates to trust, as PEM")
    add(
        "--label",
        type=_label,
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="only series with this label, such as cluster=prod",
    )


def source_from(
    args: argparse.Namespace, namespace: str | None, *, has_own_grace: bool = False
) -> "MetricsSource | None":
    if args.prometheus is None:
        if args.token_file or args.ca_file or args.label:
            raise CronproofError("--token-file, --ca-file and --label need --prometheus")
        return None
    labels = dict(args.label) | ({"namespace": namespace} if namespace else {})
    server = Prometheus(args.prometheus, read_token(args.token_file), args.ca_file)
    return MetricsSource(server, labels, has_own_grace=has_own_grace)


def _label(text: str) -> tuple[str, str]:
    if not (match := re.fullmatch(r"([a-zA-Z][a-zA-Z0-9_]*)=(.*)", text)):
        raise argparse.ArgumentTypeError(f"{quoted(text)} is not NAME=VALUE")
    return match[1], match[2]


class MetricsSource:
    def __init__(self, server: Prometheus, labels: Mapping[str, str], *, has_own_grace: bool) -> None:
        self._has_own_grace = has_own_grace
        self.name = f"Prometheus at {server.shown_url}"
        self._server = server
        matchers = {name: f"{name}={json.dumps(value, ensure_ascii=False)}" for name, value in labels.items()}
        # Without honor_labels, `namespace` is the exporter's own.
        own = matchers.pop("namespace", None)
        self._scopes = [[own, 'exported_namespace=""'], [f"exported_{own}"]] if own else [[]]
        self._matchers = list(matchers.values())
        # The server's clock, so that all the answers describe one instant.
        clock = server.query("vector(time())")
        if not clock or not (now := _time(clock[0][1])):
            raise CronproofError(f"{self.name} gave an empty answer")
        self.now = now

    def histories(self, controller_zone: str) -> Iterator[History]:
        # After an edit or a restart, the freshest series has the schedule.
        infos = [
            sample
            for metric in ("kube_cronjob_info", LAST_SUCCESS)
            for sample in self._server.query(self._selection("timestamp({})", metric), self.now)
        ]
        self._check_one_cluster(infos)
        info = {_key(labels, "cronjob"): labels for labels, _ in sorted(infos, key=lambda sample: sample[1])}
        successes = self._values("kube_cronjob_status_last_successful_time") | self._values(LAST_SUCCESS)
        slots = self._values(LATEST_RUN) | self._values("kube_cronjob_status_last_schedule_time")
        suspended = self._values("kube_cronjob_spec_suspend")
        resumes = self._values("cronjob:resumed_at:seconds")
        active, held = self._values("kube_cronjob_status_active"), self._values("cronproof:held")
        edits = self._values("cronproof:schedule_since") | self._values("cronproof_edited_at")
        dues, graces, records = self._values("cronjob:due_at:seconds"), self._graces(), self._records()
        pauses = self._annotations(PAUSED_UNTIL_LABEL) | {
            key: f"{value:.0f}" for key, value in self._values("cronproof_paused_until").items()
        }
        for key, created in self._creations(info, slots).items():
            labels, edited, resumed = info.get(key, {}), _time(edits.get(key)), resumes.get(key, 0)
            spec = {
                "schedule": labels.get("schedule", ""),
                "suspend": suspended.get(key, resumed == math.inf),
            }
            zone = "" if labels.get("timezone") == "local" else labels.get("timezone", "")
            notes = {GRACE_ANNOTATION: graces[key]} if key in graces else {}
            metadata = {"namespace": key[0], "name": key[1], "annotations": notes}
            times = {"lastSuccessfulTime": successes.get(key), "lastScheduleTime": slots.get(key)}
            status = {name: utc_text(time) for name, value in times.items() if (time := _time(value))}
            manifest = {
                "metadata": metadata | {"creationTimestamp": utc_text(created)},
                "spec": spec | {"timeZone": zone},
                "status": status | {"active": [{}] * (active.get(key, 0) > 0)},
            }
            record = records[key]
            record.add_schedule(
                ScheduleSpan(edited or created, self.now, labels.get("schedule", ""), zone, 0)
            )
            if 0 < (due := _time(dues.get(key))) <= edited:
                record.add_span(SlotSpan(due, due, "failed"))
            until = int(pauses[key]) if pauses.get(key, "").isdecimal() else 0
            if spec["suspend"]:
                author = Author("backfill" if key in held else "pause", "an operator")
                is_timed = until or key in held
                record.holds["now"] = Hold("now", self.now, until or self.now, author if is_timed else None)
            # +Inf on a job that is not suspended: the rules have yet to see the resume.
            if end := self.now if resumed == math.inf else _time(resumed):
                record.holds["last"] = Hold("last", end, end, None, end=end)
            yield History(LiveCronJob(manifest, controller_zone), record, self.now)

    def owed(self) -> dict[Key, float]:
        """As the exporter counts them."""
        return self._values(OWED_SLOTS)

    def _graces(self) -> dict[Key, str]:
        """As the page has them: a release's rules, else the annotation, else the cluster-wide rules."""
        recorded = {} if self._has_own_grace else self._values("cronjob:grace:seconds")
        released = self._values("cronjob:grace:seconds", 'cronproof_release=~".+/.+"')
        graces = {key: f"{value:.0f}" for key, value in recorded.items()} | self._annotations(GRACE_LABEL)
        return graces | {key: f"{value:.0f}" for key, value in released.items()}

    def _annotations(self, label: str) -> dict[Key, str]:
        return {
            _key(labels, "cronjob"): labels[label]
            for labels, _ in self.query("kube_cronjob_annotations", f'{label}!=""')
        }

    def _creations(self, known: Iterable[Key], slots: Mapping[Key, float]) -> dict[Key, int]:
        """Where kube_cronjob_created is denied, the creation was before every slot."""
        created: dict[Key, float] = dict.fromkeys(known, self.now)
        next_slots = self._values("kube_cronjob_next_schedule_time")
        for times in (next_slots, slots, self._values("cronproof:created_by")):
            created |= {
                key: min(created[key], time - 1) for key, time in times.items() if key in created and time > 0
            }
        created |= self._values("cronjob:settled_at:seconds", _EXPORTED)
        created |= self._values("kube_cronjob_created")
        return {key: time for key, value in created.items() if (time := _time(value))}

    def _check_one_cluster(self, samples: list[Sample]) -> None:
        for name in CLUSTER_LABELS:
            if len({labels.get(name) for labels, _ in samples} - {None}) > 1:
                raise CronproofError(f"{self.name} has several clusters; choose one with --label {name}=NAME")

    def jobs(self, cronjob: str = "", window: str = "") -> Iterator[tuple[Key, RunRecord]]:
        """Of one CronJob or of all, each with its CronJob. With a window, those that are gone too."""
        of_owner = [f"owner_name={json.dumps(cronjob)}"] if cronjob else []
        owners = self.query("kube_job_owner", 'owner_kind="CronJob"', *of_owner, window=window)
        owned = {(_key(labels, "job_name"), _key(labels, "owner_name")) for labels, _ in owners}
        of_jobs, of_pods = [], []
        if cronjob:
            by_hand = sorted(job for (_, job), _ in owned if not job.startswith(f"{cronjob}-"))
            of_jobs = [f"job_name=~{json.dumps('|'.join([f'{cronjob}-.+', *by_hand]))}"]
            of_pods = [f"pod=~{json.dumps(f'{cronjob[:57]}-.+')}"]

        def by_job(metric: str, *matchers: str) -> dict[Key, float]:
            return _highest(self.query(metric, *of_jobs, *matchers, window=window), "job_name")

        created = by_job("kube_job_status_start_time") | by_job("kube_job_created")
        completed = by_job("kube_job_status_completion_time")
        failed = by_job("kube_job_failed", 'condition="true"')
        failures = self.query("kube_job_status_failed", *of_jobs, 'reason!=""', window=window)
        reasons = {_key(labels, "job_name"): labels["reason"] for labels, value in failures if value}
        causes = self._pod_causes(*of_pods, window=window) if failed or not window else {}
        for job, owner in owned:
            if started := _time(created.get(job)):
                slot = slot_in_name(owner[1], job[1])
                run = RunRecord(job[1], slot, started, author=None if slot else Author("kubectl"))
                if job in completed:
                    run = run._replace(result="succeeded", ended=_time(completed[job]))
                elif failed.get(job):
                    run = run._replace(result="failed", why=reasons.get(job, ""))
                yield owner, explained(run, causes.get(job, ()))

    def _records(self) -> dict[Key, Record]:
        records: dict[Key, Record] = defaultdict(Record)
        for key, run in self.jobs():
            records[key].add_run(run)
        for labels, value in self.query(LATEST_RUN):
            if slot := _time(value):
                key = _key(labels, "cronjob")
                records[key].add_run(exported_run(key[1], labels, slot))
        return records

    def _pod_causes(self, *matchers: str, window: str = "") -> dict[Key, list[str]]:
        """By Job."""
        pods = self.query("kube_pod_owner", 'owner_kind="Job"', *matchers, window=window)
        job_of = {_key(labels, "pod"): _key(labels, "owner_name") for labels, _ in pods}
        metrics = {"kube_pod_status_reason": 'reason="Evicted"', "kube_pod_status_unschedulable": 'pod!=""'}
        for prefix in ("kube_pod_container_status", "kube_pod_init_container_status"):
            metrics[f"{prefix}_waiting_reason"] = f'reason!~"{"|".join(ORDINARY_WAITS)}"'
            metrics[f"{prefix}_terminated_reason"] = 'reason="OOMKilled"'
            metrics[f"{prefix}_last_terminated_reason"] = 'reason="OOMKilled"'
        causes: dict[Key, list[str]] = defaultdict(list)
        for metric, matcher in metrics.items():
            for labels, value in self.query(metric, matcher, *matchers, window=window):
                if value and (job := job_of.get(_key(labels, "pod"))):
                    causes[job].append(labels.get("reason", "Unschedulable"))
        return causes

    def query(self, metric: str, *matchers: str, window: str = "") -> list[Sample]:
        """With a window, the highest value of each series in it."""
        form = f"max_over_time({{}}{window})" if window else "{}"
        return self._server.query(self._selection(form, metric, *matchers), self.now)

    def series_over(
        self, metric: str, matcher: str, start: int, step: int, form: str = "{}"
    ) -> list[TimeSeries]:
        """The last point is now."""
        start = self.now - (max(0, self.now - start) // step + 1) * step
        series = self._server.series_over(self._selection(form, metric, matcher), start, self.now, step)
        self._check_one_cluster([(labels, 0) for labels, _ in series])
        return series

    def _selection(self, form: str, metric: str, *matchers: str) -> str:
        return " or ".join(
            form.format(f"{metric}{{{', '.join([*scope, *self._matchers, *matchers])}}}")
            for scope in self._scopes
        )

    def _values(self, metric: str, *matchers: str) -> dict[Key, float]:
        return _highest(self.query(metric, *matchers), "cronjob")


def exported_run(cronjob_name: str, labels: Mapping[str, str], slot: int) -> RunRecord:
    results: dict[str | None, RunResult] = {"succeeded": "succeeded", "failed": "failed"}
    result = results.get(labels.get("result"), "running")
    return RunRecord(job_name(cronjob_name, moment(slot)), slot, slot, result, 0, labels.get("cause", ""))


def _key(labels: Mapping[str, str], name: str) -> Key:
    namespace, value = (labels.get(f"exported_{one}") or labels.get(one, "") for one in ("namespace", name))
    return namespace, value


def _highest(samples: Iterable[Sample], name: str) -> dict[Key, float]:
    """Of several replicas, the one that is ahead."""
    return {_key(labels, name): value for labels, value in sorted(samples, key=lambda sample: sample[1])}


def _time(seconds: float | None) -> int:
    return int(seconds) if seconds is not None and 0 <= seconds < _LATEST_TIME else 0
