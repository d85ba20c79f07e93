"""From a CronJob to the settings that the chart should end up with, once its layers are merged."""

import copy
import re
from collections.abc import Iterable

from cronproof.adopt.importing.chart import chart_defaults, values_schema
from cronproof.adopt.importing.original import CannotImport
from cronproof.model.cronjob import EMPTY, Container, CronJob, Mapping
from cronproof.registry.reference import parse_reference

SLOT_VARIABLES = ("CRONJOB_NAME", "CRONJOB_SCHEDULE", "CRONJOB_TIME_ZONE", "JOB_NAME")
OTHER_CONTAINERS = ("sidecars", "initContainers", "extraContainers")

_NAMED_IN_JOB = (
    *("activeDeadlineSeconds", "backoffLimit", "ttlSecondsAfterFinished", "podFailurePolicy"),
    *("completionMode", "completions", "parallelism", "backoffLimitPerIndex", "maxFailedIndexes"),
)
_NAMED_IN_POD = (
    *("restartPolicy", "terminationGracePeriodSeconds", "serviceAccountName", "automountServiceAccountToken"),
    *("enableServiceLinks", "imagePullSecrets", "nodeSelector", "affinity", "tolerations"),
    *("priorityClassName", "volumes"),
)
_NAMED_IN_CONTAINER = (
    *("command", "args", "workingDir", "envFrom", "volumeMounts", "imagePullPolicy"),
    *("terminationMessagePolicy", "restartPolicy"),
)


def settings_of(job: CronJob, *, keep_behaviour: bool) -> Mapping:
    """Raises CannotImport."""
    regular = [container for container in job.containers if not container.is_init]
    if not regular:
        raise CannotImport("it has no container")
    if job.restart_policy == "Always":
        raise CannotImport("its restartPolicy must be Never or OnFailure")
    defaults = _kubernetes_defaults() if keep_behaviour else _fitting_defaults(job)
    main = _container(regular[0], job, defaults)
    settings = {"schedule": job.spec["schedule"], **defaults, **_without(job.spec, ["jobTemplate"])}
    settings |= {"containerName": main.pop("name"), **main}
    if not settings.keys() & {"command", "args"}:
        settings["command"] = []
    settings |= _split(_without(job.job, ["template"]), _NAMED_IN_JOB, "jobSpec")
    pod = _without(job.pod, ["containers", "initContainers", "securityContext"])
    settings |= _split(pod, _NAMED_IN_POD, "podSpec")
    settings["podSecurityContext"] = defaults["podSecurityContext"] | job.pod_security
    for key, containers in _other_containers(job, regular[1:]).items():
        settings[key] = [_container(container, job, defaults) for container in containers]
    for sidecar in settings["sidecars"]:
        del sidecar["restartPolicy"]
    settings |= metadata_of(job)
    if settings["containerName"] == "job":
        del settings["containerName"]
    always = ("command", "resources", "securityContext", "podSecurityContext")
    return copy.deepcopy({k: v for k, v in settings.items() if k in always or v not in (None, [], {})})


def metadata_of(job: CronJob) -> Mapping:
    """The labels and annotations of the CronJob, its Jobs and its Pods, under the chart's keys."""
    owners = {
        "": job.metadata,
        "job": job.spec["jobTemplate"].get("metadata", EMPTY),
        "pod": job.pod_metadata,
    }
    return {
        prefix + kind.capitalize() if prefix else kind: metadata.get(kind, {})
        for prefix, metadata in owners.items()
        for kind in ("labels", "annotations")
    }


def _kubernetes_defaults() -> Mapping:
    return {
        "permanentExitCodes": chart_defaults()["permanentExitCodes"],  # unused without a podFailurePolicy
        "timeZone": "",
        "concurrencyPolicy": "Allow",
        "successfulJobsHistoryLimit": 3,
        "failedJobsHistoryLimit": 1,
        "serviceAccountName": "default",
        "leaveUnset": values_schema()["definitions"]["job"]["properties"]["leaveUnset"]["items"]["enum"],
        "resources": {},
        "securityContext": {},
        "podSecurityContext": {},
    }


def _fitting_defaults(job: CronJob) -> Mapping:
    """The chart's, without those that are certain to clash with what the job states."""
    defaults = copy.deepcopy(chart_defaults())
    stated = [job.pod_security, *(container.security for container in job.containers)]
    if any(security.get("runAsUser") == 0 or security.get("runAsNonRoot") is False for security in stated):
        identity = ("runAsNonRoot", "runAsUser", "runAsGroup", "fsGroup", "fsGroupChangePolicy")
        defaults["podSecurityContext"] = _without(defaults["podSecurityContext"], identity)
    if job.is_windows:
        defaults |= {"podSecurityContext": {}, "securityContext": {}, "writablePaths": {}}
    if job.service_account != "default" and "automountServiceAccountToken" not in job.pod:
        defaults["leaveUnset"] = ["automountServiceAccountToken"]  # an account is named to be used
    return defaults


def _other_containers(job: CronJob, extra: list[Container]) -> dict[str, list[Container]]:
    """The chart starts `sidecars` first, so a sidecar that follows an init container stays among those."""
    init = [container for container in job.containers if container.is_init]
    leading = next((index for index, container in enumerate(init) if not container.is_sidecar), len(init))
    return dict(zip(OTHER_CONTAINERS, (init[:leading], init[leading:], extra), strict=True))


def _container(container: Container, job: CronJob, defaults: Mapping) -> Mapping:
    spec = container.spec
    rest = _without(spec, ["name", "image", "env", "resources", "securityContext"])
    return {
        "name": container.name,
        "image": image_value(spec["image"]),
        **_split(rest, _NAMED_IN_CONTAINER, "containerSpec"),
        **_variables(spec.get("env", [])),
        "resources": _resources(spec.get("resources", EMPTY), {} if "resources" in job.pod else defaults),
        "securityContext": _security(container.security, defaults["securityContext"]),
    }


def image_value(image: str) -> Mapping:
    repository, tag, digest = parse_reference(image)
    if not tag:
        return {"repository": repository, "digest": digest}
    return {"repository": repository, "tag": f"{tag}@{digest}" if digest else tag}


def _resources(stated: Mapping, defaults: Mapping) -> Mapping:
    """A default limit could fall below the job's own request, so a resource is taken whole from one side."""
    sized = {*stated.get("requests", ()), *stated.get("limits", ())}
    resources = dict(stated)
    for kind, amounts in defaults.get("resources", EMPTY).items():
        resources[kind] = _without(amounts, sized) | stated.get(kind, EMPTY)
    return {kind: amounts for kind, amounts in resources.items() if amounts}


def _security(stated: Mapping, defaults: Mapping) -> Mapping:
    added = stated.get("capabilities", EMPTY).get("add", ())
    if stated.get("privileged") or {"SYS_ADMIN", "CAP_SYS_ADMIN"} & set(added):
        defaults = _without(defaults, ["allowPrivilegeEscalation", "capabilities"])
    return defaults | stated


def _variables(env: list[Mapping]) -> Mapping:
    """As a map, which jobs can share, unless only the list gives the same values."""
    names = [variable["name"] for variable in env]
    if len(set(names)) < len(names) or any(
        name in SLOT_VARIABLES or not re.fullmatch(r"[-.\w]+", name, re.ASCII) for name in names
    ):
        return {"extraEnv": env}
    for index, variable in enumerate(env):
        if set(re.findall(r"\$\(([^)]*)\)", variable.get("value", ""))) & set(names[index + 1 :]):
            return {"extraEnv": env}  # Kubernetes leaves this reference alone; the chart would resolve it
    values = {each["name"]: each.get("value", _without(each, ["name"])) for each in env}
    return {"env": values} if values else {}


def _split(fields: Mapping, named: Iterable[str], pass_through: str) -> Mapping:
    rest = _without(fields, named)
    return _without(fields, rest) | ({pass_through: rest} if rest else {})


def _without(fields: Mapping, keys: Iterable[str]) -> Mapping:
    return {key: value for key, value in fields.items() if key not in set(keys)}
