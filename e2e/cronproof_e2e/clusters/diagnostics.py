"""Saving what a namespace looked like when something failed."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import yaml

from cronproof.model.runs import Object, container_statuses
from cronproof.support.errors import CronproofError
from cronproof_e2e.clusters.resources import Resources

# Never Secrets: the folder is made to be uploaded.
_KINDS = (
    *("CronJob", "Job", "Pod", "Deployment", "StatefulSet"),
    *("Service", "ConfigMap", "PersistentVolumeClaim", "NetworkPolicy"),
)


def save(namespace: Resources, folder: Path) -> None:
    """Write events, objects and logs. What cannot be read goes to errors.txt, and hides no failure."""
    (folder / "logs").mkdir(parents=True, exist_ok=True)
    with _noting_errors(folder):
        events = sorted(namespace.list("Event"), key=_time)
        (folder / "events.txt").write_text("".join(map(_event_line, events)), encoding="utf-8")
    for kind in _KINDS:
        with _noting_errors(folder):
            found = namespace.list(kind)
            for subject in found:
                subject["metadata"].pop("managedFields", None)
            if found:
                (folder / f"{kind}.yaml").write_text(yaml.safe_dump_all(found), encoding="utf-8")
            if kind == "Pod":
                _save_logs(namespace, found, folder / "logs")


def _save_logs(namespace: Resources, pods: list[Object], folder: Path) -> None:
    for pod in pods:
        name = pod["metadata"]["name"]
        for status in container_statuses(pod):
            for previous in (False, True) if status["restartCount"] else (False,):
                file = folder / f"{name}.{status['name']}{'.previous' if previous else ''}.log"
                with suppress(CronproofError):  # it has not started, or is gone
                    file.write_text(namespace.logs(name, status["name"], previous=previous), encoding="utf-8")


@contextmanager
def _noting_errors(folder: Path) -> Iterator[None]:
    try:
        yield
    except CronproofError as error:
        with (folder / "errors.txt").open("a", encoding="utf-8") as file:
            print(error, file=file)


def _time(event: Object) -> str:
    return str(event.get("lastTimestamp") or event.get("eventTime") or "")


def _event_line(event: Object) -> str:
    about = f"{event['involvedObject'].get('kind')}/{event['involvedObject'].get('name')}"
    return f"{_time(event)} {event.get('type')} {event.get('reason')} {about}: {event.get('message')}\n"
