"""A CronJob as the rules see it. The schema check has removed nulls and values of the wrong type."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from cronproof.reading.types import KeyPath
from cronproof.schedule.calendar import Gaps, nominal_gaps
from cronproof.schedule.grammar import Every, Fields, ScheduleError, parse
from cronproof.schedule.zones import Zone, load_zone, zone_names
from cronproof.shell import Script, script_of

if TYPE_CHECKING:
    from cronproof.shell.analysis import Verdict

Mapping = dict[str, Any]

SPEC: KeyPath = ("spec",)
SCHEDULE: KeyPath = (*SPEC, "schedule")
TIME_ZONE: KeyPath = (*SPEC, "timeZone")
JOB: KeyPath = (*SPEC, "jobTemplate", "spec")
POD_METADATA: KeyPath = (*JOB, "template", "metadata")
POD: KeyPath = (*JOB, "template", "spec")

EMPTY: Mapping = {}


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
        "pod_metadata",
        "pod_security",
        "scripts",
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
        self.scripts = [found for container in self.containers for found in _analysed_script(container)]
        self.timing, self.gaps = _timing(self.spec.get("schedule", ""))
        zone = self.spec.get("timeZone")
        self.zone: Zone | None = load_zone(zone) if zone in zone_names() else None

    def security_setting(self, container: Container, field: str) -> tuple[KeyPath, Any]:
        """Where the setting that applies to the container is (on the Pod, if nowhere), and its value."""
        if field in container.security:
            return (*container.path, "securityContext", field), container.security[field]
        return (*POD, "securityContext", field), self.pod_security.get(field)

    @property
    def concurrency_policy(self) -> str:
        return self.spec.get("concurrencyPolicy") or "Allow"

    @property
    def is_windows(self) -> bool:
        return "os" in self.pod and self.pod["os"].get("name") == "windows"


def _analysed_script(container: Container) -> list[tuple[Script, "Verdict"]]:
    script = script_of(container.spec, container.path)
    if script is None:
        return []
    from cronproof.shell.analysis import analyse  # many runs never need the parser

    return [(script, analyse(script.text, script.options))]


@lru_cache(maxsize=4096)
def _timing(expression: str) -> tuple[Fields | Every | None, Gaps | None]:
    try:
        timing = parse(expression)
    except ScheduleError:
        return None, None
    return timing, nominal_gaps(timing)
