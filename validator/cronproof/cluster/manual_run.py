"""Start a Job from a CronJob by hand, on the record."""

import copy
import hashlib
import json
import os
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from cronproof.cluster.connection import ApiError, Connection
from cronproof.errors import CronproofError
from cronproof.schedule import Schedule, ScheduleError

Object = dict[str, Any]

REASON_ANNOTATION = "trigger.cronproof/reason"
OPERATOR_ANNOTATION = "trigger.cronproof/operator"
SLOT_VARIABLE = "CRONJOB_SLOT"


def outcome(job: Object) -> Object | None:
    """The condition that ended the Job, if one has."""
    conditions = job.get("status", {}).get("conditions") or ()
    return next(
        (c for c in conditions if c["type"] in ("Complete", "Failed") and c["status"] == "True"), None
    )


def jobs_url(namespace: str) -> str:
    return f"/apis/batch/v1/namespaces/{namespace}/jobs"


def runs_of(connection: Connection, cronjob: Object) -> list[Object]:
    """Manual ones too, which `status.active` leaves out."""
    uid = cronjob["metadata"]["uid"]
    return [
        job
        for job in connection.items(jobs_url(cronjob["metadata"]["namespace"]))
        if any(owner["uid"] == uid for owner in job["metadata"].get("ownerReferences", ()))
    ]


def operator(connection: Connection) -> str:
    """The user's name as the API server knows it."""
    for version in ("v1", "v1beta1"):  # 1.27 has only the second
        review = {"apiVersion": f"authentication.k8s.io/{version}", "kind": "SelfSubjectReview"}
        try:
            answer = connection.request(
                "POST", f"/apis/{review['apiVersion']}/selfsubjectreviews", body=review
            )
        except ApiError as error:
            if error.status != 404:
                raise
        else:
            return str(answer["status"]["userInfo"]["username"])
    raise CronproofError(
        "the cluster does not say who you are (it has no SelfSubjectReview), so nothing was started"
    )


def schedule_of(cronjob: Object) -> Schedule | None:
    try:
        return Schedule(cronjob["spec"]["schedule"], cronjob["spec"].get("timeZone") or "Etc/UTC")
    except ScheduleError:  # such as a TZ= prefix from before 1.29
        return None


def is_slot(schedule: Schedule, instant: datetime) -> bool:
    is_relative = schedule.expression.startswith("@every")
    return is_relative or next(schedule.after(instant - timedelta(seconds=1)), None) == instant


def exclusive_name(cronjob: Object, runs: Sequence[Object], now: datetime) -> str:
    """Two operators who see the same runs in one minute get the same name, so only one succeeds."""
    state = json.dumps([now.timestamp() // 60, sorted(run["metadata"]["uid"] for run in runs)])
    return _name(cronjob, hashlib.sha256(state.encode()).digest())


def unique_name(cronjob: Object) -> str:
    return _name(cronjob, os.urandom(4))


def _name(cronjob: Object, seed: bytes) -> str:
    """As long as a scheduled Job's name, but never mistaken for a slot in Unix minutes."""
    return f"{cronjob['metadata']['name']}-m{seed.hex()[:7]}"


def manual_job(cronjob: Object, name: str, reason: str, user: str, slot: datetime | None) -> Object:
    template = copy.deepcopy(cronjob["spec"]["jobTemplate"])
    metadata = template.get("metadata", {})
    annotations = metadata.get("annotations", {}) | {
        "cronjob.kubernetes.io/instantiate": "manual",
        REASON_ANNOTATION: reason,
        OPERATOR_ANNOTATION: user,
    }
    if slot:
        stamp = slot.isoformat().replace("+00:00", "Z")
        annotations["batch.kubernetes.io/cronjob-scheduled-timestamp"] = stamp
        pod = template["spec"]["template"]["spec"]
        for container in (*pod.get("initContainers", ()), *pod["containers"]):
            others = [variable for variable in container.get("env", ()) if variable["name"] != SLOT_VARIABLE]
            container["env"] = [{"name": SLOT_VARIABLE, "value": stamp}, *others]
    owner = {key: cronjob["metadata"][key] for key in ("name", "uid")}
    return {
        "apiVersion": "batch/v1",
        "kind": "Job",
        "metadata": {
            "name": name,
            "labels": metadata.get("labels", {}),
            "annotations": annotations,
            "ownerReferences": [{"apiVersion": "batch/v1", "kind": "CronJob", "controller": True, **owner}],
        },
        "spec": template["spec"],
    }
