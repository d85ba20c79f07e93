"""A CronJob with its effective values: what the API server and the controllers fill in where it is silent.

The manifest must hold no null and no value of the wrong type. The API server's answers do not, and
`inputs.schema` removes them from files. `spec`, `job` and `pod` stay as written, for rules that ask whether a
field is stated.
"""

from functools import lru_cache
from typing import Any, NamedTuple, cast

from cronproof.model.slots import DEFAULT_ZONE, schedule_of
from cronproof.schedule import Schedule
from cronproof.schedule.calendar import Gaps, nominal_gaps
from cronproof.schedule.grammar import Every, Fields, ScheduleError, parse
from cronproof.schedule.zones import Zone, load_zone, zone_names
from cronproof.support.keypaths import KeyPath

Mapping = dict[str, Any]

SPEC: KeyPath = ("spec",)
SCHEDULE: KeyPath = (*SPEC, "schedule")
TIME_ZONE: KeyPath = (*SPEC, "timeZone")
JOB: KeyPath = (*SPEC, "jobTemplate", "spec")
POD_METADATA: KeyPath = (*JOB, "template", "metadata")
POD: KeyPath = (*JOB, "template", "spec")
# The Job controller puts these on each Pod.
JOB_LABELS = (
    "job-name",
    "controller-uid",
    "batch.kubernetes.io/job-name",
    "batch.kubernetes.io/controller-uid",
)

LAST_APPLIED_ANNOTATION = "kubectl.kubernetes.io/last-applied-configuration"
RELEASE_ANNOTATION = "meta.helm.sh/release-name"  # Helm's

EMPTY: Mapping = {}

DEFAULT_BACKOFF_LIMIT = 6
DEFAULT_SUCCESSES_KEPT = 3
DEFAULT_FAILURES_KEPT = 1


class Container(NamedTuple):
    path: KeyPath
    name: str
    spec: Mapping
    security: Mapping
    is_init: bool

    @property
    def is_sidecar(self) -> bool:
        return self.is_init and self.spec.get("restartPolicy") == "Always"


class CronJob:
    """`timing`, `gaps` and `zone` are None where the schedule or zone is missing or invalid."""

    __slots__ = (
        "containers",
        "gaps",
        "job",
        "manifest",
        "metadata",
        "name",
        "namespace",
        "pod",
        "pod_labels",
        "pod_metadata",
        "pod_security",
        "spec",
        "timing",
        "zone",
    )

    def __init__(self, manifest: Mapping) -> None:
        self.manifest = manifest
        self.metadata: Mapping = manifest.get("metadata", EMPTY)
        self.name: str = self.metadata.get("name", "")
        self.namespace: str = self.metadata.get("namespace", "")
        self.spec: Mapping = manifest.get("spec", EMPTY)
        self.job: Mapping = self.spec.get("jobTemplate", EMPTY).get("spec", EMPTY)
        template = self.job.get("template", EMPTY)
        self.pod_metadata: Mapping = template.get("metadata", EMPTY)
        self.pod_labels: dict[str, str] = self.pod_metadata.get("labels", EMPTY)
        self.pod: Mapping = template.get("spec", EMPTY)
        self.pod_security: Mapping = self.pod.get("securityContext", EMPTY)
        self.containers = [
            Container(
                (*POD, group, index),
                spec.get("name", ""),
                spec,
                spec.get("securityContext", EMPTY),
                group == "initContainers",
            )
            for group in ("initContainers", "containers")
            for index, spec in enumerate(self.pod.get(group, ()))
        ]
        self.timing, self.gaps = _timing(self.spec.get("schedule", ""))
        zone = self.spec.get("timeZone")
        self.zone: Zone | None = load_zone(zone) if zone in zone_names() else None

    def security_setting(self, container: Container, field: str) -> tuple[KeyPath, Any]:
        """Where the setting that applies to the container is (on the Pod, if nowhere), and its value."""
        if field in container.security:
            return (*container.path, "securityContext", field), container.security[field]
        return (*POD, "securityContext", field), self.pod_security.get(field)

    @property
    def labels(self) -> dict[str, str]:
        return cast("dict[str, str]", self.metadata.get("labels", EMPTY))

    @property
    def annotations(self) -> dict[str, str]:
        return cast("dict[str, str]", self.metadata.get("annotations", EMPTY))

    def schedule(self, controller_zone: str = DEFAULT_ZONE) -> Schedule:
        """Raises ScheduleError."""
        return schedule_of(self.spec.get("schedule", ""), self.spec.get("timeZone") or controller_zone)

    @property
    def concurrency_policy(self) -> str:
        return self.spec.get("concurrencyPolicy") or "Allow"

    @property
    def is_suspended(self) -> bool:
        return bool(self.spec.get("suspend"))

    @property
    def starting_deadline(self) -> int | None:
        return _whole(self.spec, "startingDeadlineSeconds")

    @property
    def successes_kept(self) -> int:
        return int(self.spec.get("successfulJobsHistoryLimit", DEFAULT_SUCCESSES_KEPT))

    @property
    def failures_kept(self) -> int:
        return int(self.spec.get("failedJobsHistoryLimit", DEFAULT_FAILURES_KEPT))

    @property
    def deadline(self) -> int | None:
        """For a whole run, with its retries."""
        return _whole(self.job, "activeDeadlineSeconds")

    @property
    def pod_deadline(self) -> int | None:
        """For each Pod afresh."""
        return _whole(self.pod, "activeDeadlineSeconds")

    @property
    def ttl(self) -> int | None:
        return _whole(self.job, "ttlSecondsAfterFinished")

    @property
    def backoff_field(self) -> str:
        return "backoffLimitPerIndex" if "backoffLimitPerIndex" in self.job else "backoffLimit"

    @property
    def backoff_limit(self) -> int:
        return int(self.job.get(self.backoff_field, DEFAULT_BACKOFF_LIMIT))

    @property
    def restart_policy(self) -> str:
        return str(self.pod.get("restartPolicy", "Always"))

    @property
    def restarts_in_place(self) -> bool:
        return self.restart_policy == "OnFailure"

    @property
    def has_retries(self) -> bool:
        """With OnFailure, the Job fails as soon as the restarts reach the limit."""
        return self.backoff_limit > self.restarts_in_place

    def failure_action(self, exit_code: int) -> str:
        """What `podFailurePolicy` does with an attempt that exits so."""
        for rule in self.job.get("podFailurePolicy", EMPTY).get("rules", ()):
            codes = rule.get("onExitCodes")
            if codes and (exit_code in codes.get("values", ())) == (codes.get("operator") == "In"):
                action = rule.get("action")
                return action if action in ("FailJob", "FailIndex", "Ignore") else "Count"
        return "Count"

    @property
    def parallelism(self) -> int:
        return int(self.job.get("parallelism", 1))

    @property
    def completions(self) -> int | None:
        return _whole(self.job, "completions")

    @property
    def pods_at_once(self) -> int:
        return min(self.parallelism, self.completions or self.parallelism)

    @property
    def termination_grace(self) -> int:
        return int(self.pod.get("terminationGracePeriodSeconds", 30))

    @property
    def service_account(self) -> str:
        return service_account_of(self.pod)

    @property
    def is_windows(self) -> bool:
        return "os" in self.pod and self.pod["os"].get("name") == "windows"


def _whole(fields: Mapping, key: str) -> int | None:
    return int(fields[key]) if key in fields else None


@lru_cache(maxsize=4096)
def _timing(expression: str) -> tuple[Fields | Every | None, Gaps | None]:
    try:
        timing = parse(expression)
    except ScheduleError:
        return None, None
    return timing, nominal_gaps(timing)


def service_account_of(pod: Mapping) -> str:
    """The API server still takes the field's old name."""
    return str(pod.get("serviceAccountName") or pod.get("serviceAccount") or "default")
