"""A container's name, ports, probes or hooks break one of the API server's conditions.

Names are unique across containers and init containers. An init container can have probes and hooks only as a
native sidecar.
"""

from collections.abc import Iterator

from cronproof.linting.context import Context
from cronproof.model.cronjob import Container, CronJob
from cronproof.model.problems import Harm, Problem
from cronproof.support.keypaths import KeyPath, value_at
from cronproof.support.words import quoted

HARM = Harm.REFUSAL
HELP = (
    "give each container and port a name of its own; "
    "for an init container with probes, add:\n  restartPolicy: Always"
)

_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")
_PROBES_AND_HOOKS = frozenset((*_PROBES, "lifecycle"))


def check(job: CronJob, context: Context) -> Iterator[Problem]:
    names = set()
    host_ports: set[object] = set()
    for container in job.containers:
        faults: list[tuple[KeyPath, str]] = []
        if container.name and container.name in names:
            faults.append((("name",), f"two containers are named {quoted(container.name)}"))
        names.add(container.name)
        if not _PROBES_AND_HOOKS.isdisjoint(container.spec):
            faults += _probe_faults(container, job.termination_grace)
        if "stopSignal" in container.spec.get("lifecycle", ()):
            faults += _stop_signal_faults(container.spec["lifecycle"]["stopSignal"], job)
        if "ports" in container.spec:
            taken = set() if container.is_init else host_ports
            faults += _port_faults(container, job.pod.get("hostNetwork", False), taken)
        for place, fault in faults:
            yield Problem((*container.path, *place), f"{fault}; the cluster refuses it")


def _probe_faults(container: Container, grace: int) -> Iterator[tuple[KeyPath, str]]:
    spec = container.spec
    for field in sorted(_PROBES_AND_HOOKS.intersection(spec)):
        if container.is_init and not container.is_sidecar:
            yield (field,), f"an init container can have `{field}` only with restartPolicy Always"
        elif field == "readinessProbe":
            if "terminationGracePeriodSeconds" in spec[field]:
                yield (field, "terminationGracePeriodSeconds"), "a readiness probe has no grace period"
        elif spec[field].get("successThreshold", 1) > 1:
            yield (field, "successThreshold"), f"`successThreshold` must be 1 in a `{field}`"
    for hook in ("postStart", "preStop"):
        place = ("lifecycle", hook, "sleep", "seconds")
        if (sleep := value_at(spec, place[:-1])) is not None and sleep.get("seconds", 0) > grace:
            yield place, f"the hook sleeps for longer than the grace period of {grace} s"


def _stop_signal_faults(signal: str, job: CronJob) -> Iterator[tuple[KeyPath, str]]:
    if "os" not in job.pod:
        yield ("lifecycle", "stopSignal"), "`stopSignal` needs the Pod's `os.name`"
    elif job.is_windows and signal not in ("SIGKILL", "SIGTERM"):
        yield ("lifecycle", "stopSignal"), "on Windows, `stopSignal` must be SIGKILL or SIGTERM"


def _port_faults(container: Container, on_host: bool, taken: set[object]) -> Iterator[tuple[KeyPath, str]]:
    names = set()
    for index, port in enumerate(container.spec["ports"]):
        if "name" in port and port["name"] in names:
            yield ("ports", index, "name"), f"two ports are named {quoted(port['name'])}"
        names.add(port.get("name"))
        number = port.get("hostPort") or (on_host and port.get("containerPort"))
        binding = (number, port.get("protocol", "TCP"), port.get("hostIP"))
        if on_host and number != port.get("containerPort") and not container.is_init:
            yield ("ports", index, "hostPort"), "with hostNetwork, `hostPort` must equal `containerPort`"
        elif number and binding in taken:
            yield ("ports", index, "hostPort"), f"host port {number} is used twice"
        taken.add(binding)
