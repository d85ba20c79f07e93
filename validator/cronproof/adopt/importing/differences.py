"""How the chart's CronJob differs from the original, and which differences can stop a job."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from cronproof.adopt.importing.original import tidied
from cronproof.adopt.importing.settings import SLOT_VARIABLES, metadata_of
from cronproof.inputs.policies import facts
from cronproof.model.cronjob import CronJob, Mapping
from cronproof.registry.reference import split_reference
from cronproof.secrets import redact

_HARMLESS = re.compile(
    r"(job|pod)?([lL]abels|[aA]nnotations)\..*|.*HistoryLimit|ttlSecondsAfterFinished|volumes\.(tmp|writable-\w+)"
    r"|.*\.(imagePullPolicy|terminationMessagePolicy|privileged|fsGroupChangePolicy)"
    rf"|.*\.env\.({'|'.join(SLOT_VARIABLES)})"
)
_TAKEN_WHOLE = re.compile(r"podFailurePolicy|.*\.(seccompProfile|capabilities)|.*(env|volumes|Mounts)\..*")


class ChangedField(NamedTuple):
    field: str
    before: str  # empty if it was unset
    after: str
    risk: str  # empty if it cannot stop a job


def differences(original: CronJob, rendered: CronJob) -> list[ChangedField]:
    before, after = _behaviour(original), _behaviour(tidied(rendered, "").job)
    if before["serviceAccountName"] != after["serviceAccountName"] == rendered.name:
        after["serviceAccountName"] = "a new one"
    return [
        ChangedField(field, _shown(field, old), _shown(field, new), _risk(field))
        for field, old, new in _compared(before, after, "")
    ]


def _behaviour(job: CronJob) -> Mapping:
    """With Kubernetes' defaults filled in, and with maps in place of lists whose order means nothing."""
    pod = {key: value for key, value in job.pod.items() if not key.lower().endswith("containers")}
    fields = {**job.spec, **job.job, **pod}
    fields |= {
        # Two fields each have these names.
        "suspend": job.is_suspended,
        "jobSpec.suspend": job.job.get("suspend"),
        "activeDeadlineSeconds": job.deadline,
        "podSpec.activeDeadlineSeconds": job.pod_deadline,
        "concurrencyPolicy": job.concurrency_policy,
        "successfulJobsHistoryLimit": job.successes_kept,
        "failedJobsHistoryLimit": job.failures_kept,
        job.backoff_field: job.backoff_limit,
        "terminationGracePeriodSeconds": job.termination_grace,
        "serviceAccountName": job.service_account,
        "enableServiceLinks": job.pod.get("enableServiceLinks", True),
        "podSecurityContext": fields.pop("securityContext", {}),
        "volumes": {volume["name"]: volume for volume in job.pod.get("volumes", ())},
        "order of containers": [container.name for container in job.containers],
    }
    del fields["jobTemplate"], fields["template"]
    fields |= metadata_of(job)
    main = next(container for container in job.containers if not container.is_init)
    for container in job.containers:
        spec = container.spec
        fields["container" if container is main else f"containers[{container.name}]"] = {
            "imagePullPolicy": split_reference(spec["image"]).default_pull_policy,
            **spec,
            "env": {variable["name"]: variable for variable in spec.get("env", ())},
            "volumeMounts": {mount["mountPath"]: mount for mount in spec.get("volumeMounts", ())},
        }
    return fields


def _compared(old: Any, new: Any, field: str) -> Iterator[tuple[str, Any, Any]]:
    if old == new or (old in (None, {}) and new in (None, {})):
        return
    if all(isinstance(side, dict | None) for side in (old, new)) and not _TAKEN_WHOLE.fullmatch(field):
        old, new = old or {}, new or {}
        for key in {**old, **new}:
            yield from _compared(old.get(key), new.get(key), f"{field}.{key}" if field else key)
    else:
        yield field, old, new


def _shown(field: str, value: Any) -> str:
    if value is None:
        return ""
    if re.search(r"env\.|^volumes\.|\.volumeMounts\.|^podFailurePolicy", field):
        return "set"
    return redact(value if isinstance(value, str) else json.dumps(value))[:200] or '""'


def _risk(field: str) -> str:
    if _HARMLESS.fullmatch(field):
        return ""
    risks = facts("import")["risks"].items()
    known = (risk for pattern, risk in risks if re.search(rf"(^|\.)({pattern})($|\.)", field))
    return next(known, "the chart could not keep this as it was")
