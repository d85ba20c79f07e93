"""A job on its way into the chart."""

import copy
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from cronproof.inputs.policies import facts
from cronproof.model.cronjob import RELEASE_ANNOTATION, CronJob
from cronproof.registry.reference import ImageReference, InvalidReference, parse_reference
from cronproof.schedule.dialects import split_zone_prefix


class CannotImport(Exception):
    """Why a job cannot be imported."""


class Comment(NamedTuple):
    key: str  # the field or variable that it describes; empty for the whole job
    text: str


class SecretKey(NamedTuple):
    """One that the user has to make."""

    secret: str
    key: str
    description: str  # of where its value is in the input
    has_lines: bool


@dataclass
class Original:
    job: CronJob
    where: str
    notes: list[str] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    secret_name: str = ""  # for its credentials, where that is not the job's own name
    secret_keys: list[SecretKey] = field(default_factory=list)


def tidied(job: CronJob, where: str) -> Original:
    """The same job, with one spelling for each thing that has several. Raises CannotImport."""
    manifest, notes = _without_nulls(copy.deepcopy(job.manifest)), []
    job = CronJob(manifest)
    if manifest.get("apiVersion") != "batch/v1":
        notes.append(f"Its apiVersion was {manifest.get('apiVersion')}, and is now batch/v1.")
    if prefixed := split_zone_prefix(job.spec.get("schedule", "")):
        job.spec["timeZone"], job.spec["schedule"] = prefixed
        notes.append("The zone in front of its schedule has moved to timeZone.")
    if release := job.annotations.get(RELEASE_ANNOTATION):
        notes.append(
            f"It belongs to the Helm release {release}, which will delete it on an upgrade that no longer "
            "has it. First annotate it with helm.sh/resource-policy=keep."
        )
    if "cronproof/paused-until" in job.annotations and job.spec.pop("suspend", False):
        notes.append("It is paused. The values leave `suspend` out, so it stays paused until you resume it.")
    if job.is_suspended:
        notes.append("It is suspended, and every upgrade will suspend it again until you remove `suspend`.")
    for group in (job.labels, job.annotations):
        for key in [key for key in group if key.startswith(tuple(facts("import")["tracking"]))]:
            del group[key]
            if key.startswith("helm.sh/") and key != "helm.sh/chart":
                notes.append(f"Its {key} was left out.")
    if account := job.pod.pop("serviceAccount", ""):
        job.pod["serviceAccountName"] = job.pod.get("serviceAccountName") or account
    for volume in job.pod.get("volumes", ()):
        if len(volume) == 1:
            volume["emptyDir"] = {}
    for container in job.containers:
        container.spec["image"] = str(image := _image(container.spec.get("image", "")))
        if container.spec.get("imagePullPolicy") == image.default_pull_policy:
            del container.spec["imagePullPolicy"]
        for variable in container.spec.get("env", ()):
            if "valueFrom" in variable:
                variable.pop("value", None)
            else:
                variable.setdefault("value", "")
        if not container.is_init:
            container.spec.pop("restartPolicy", None)
    job.job.pop("manualSelector", None)  # the API server allows only false
    # The API server writes these into every live object, so they are not a choice to preserve.
    filled_in = {"suspend": False} | {key: each for key, each in facts("api-defaults").items() if each}
    for fields in (job.spec, job.job, job.pod, *(container.spec for container in job.containers)):
        for key in [key for key, value in fields.items() if value in ("", [], {}, filled_in.get(key))]:
            del fields[key]
    return Original(CronJob(manifest), where, notes)


def _image(text: str) -> ImageReference:
    try:
        reference = parse_reference(text)
    except InvalidReference as error:
        raise CannotImport(f"its image {error}") from error
    return reference if reference.tag or reference.digest else reference._replace(tag="latest")


def _without_nulls(node: Any, key: str = "") -> Any:
    if isinstance(node, list):
        return [_without_nulls(item) for item in node]
    if not isinstance(node, dict):
        return node
    if key in ("labels", "annotations"):
        return {name: value or "" for name, value in node.items()}
    return {name: _without_nulls(value, name) for name, value in node.items() if value is not None}
