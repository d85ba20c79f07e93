"""Runs: the Jobs of a CronJob, how one is made, and how it ended."""

import copy
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from cronproof.model.cronjob import EMPTY, CronJob

Object = dict[str, Any]

SLOT_ANNOTATION = "batch.kubernetes.io/cronjob-scheduled-timestamp"
SLOT_VARIABLE = "CRONJOB_SLOT"
MANUAL = {"cronjob.kubernetes.io/instantiate": "manual"}  # the annotation of `kubectl create job --from`

# A container that waits for one of these reasons is on its way.
ORDINARY_WAITS = ("ContainerCreating", "PodInitializing")


def stamp(instant: datetime) -> str:
    """As the API server writes a time."""
    return instant.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def job_from(
    cronjob: CronJob, name: str, *, slot: datetime | None = None, annotations: Mapping[str, str] = EMPTY
) -> Object:
    """The Job that the controller would make. A CronJob that is in a cluster owns it."""
    template = copy.deepcopy(cronjob.spec["jobTemplate"])
    written = template.get("metadata", EMPTY)
    slot_annotation = {SLOT_ANNOTATION: stamp(slot)} if slot else {}
    metadata = {
        "name": name,
        "labels": written.get("labels", {}),
        "annotations": {**written.get("annotations", EMPTY), **annotations, **slot_annotation},
    }
    if uid := cronjob.metadata.get("uid"):
        owner = {"apiVersion": "batch/v1", "kind": "CronJob", "name": cronjob.name, "uid": uid}
        metadata["ownerReferences"] = [owner | {"controller": True}]
    return {"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": template["spec"]}


def set_slot_variable(job: Object, slot: datetime) -> None:
    """Tells each container its slot, which the name of a Job made by hand does not."""
    for container in containers_of(job["spec"]["template"]["spec"]):
        others = [variable for variable in container.get("env", ()) if variable["name"] != SLOT_VARIABLE]
        container["env"] = [{"name": SLOT_VARIABLE, "value": stamp(slot)}, *others]


def condition(subject: Object, kind: str) -> Object | None:
    """The condition of that type, if it is true."""
    conditions = (subject.get("status") or EMPTY).get("conditions") or ()
    return next((entry for entry in conditions if (entry["type"], entry["status"]) == (kind, "True")), None)


def outcome(job: Object) -> Object | None:
    """The condition that ended the Job, if one has."""
    return condition(job, "Complete") or condition(job, "Failed")


def container_statuses(pod: Object) -> list[Object]:
    status = pod.get("status") or EMPTY
    return [*status.get("initContainerStatuses", ()), *status.get("containerStatuses", ())]


def containers_of(pod_spec: Object) -> list[Object]:
    return [*pod_spec.get("initContainers", ()), *pod_spec["containers"]]


def container_id(status: Object) -> str:
    """As its runtime knows it."""
    return str(status["containerID"].partition("://")[2])


def has_ended(pod: Object) -> bool:
    return pod.get("status", {}).get("phase") in ("Succeeded", "Failed")
